//! A changed program, kept as edits of the student's own text so that any one of them can be left out again.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use similar::{DiffTag, TextDiff};

use crate::core::SourceFile;
use crate::core::error::Result;

#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub file: usize,
    pub range: Range<usize>,
    pub text: String,
}

/// Edits that are tried together.
#[derive(Debug, Clone)]
pub struct Patch {
    /// What they do, in a sentence that stays true if some of them are left out.
    pub words: String,
    pub edits: Vec<Edit>,
    /// It is one of many small changes that might help, and nothing in the finding calls for it.
    pub is_guess: bool,
    /// Its edits count as one, and are kept or left out together.
    pub is_indivisible: bool,
    pub new_file_name: Option<(usize, String)>,
}

impl Patch {
    pub fn new(words: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Patch {
        Patch {
            words: words.into(),
            edits: edits.into_iter().collect(),
            is_guess: false,
            is_indivisible: false,
            new_file_name: None,
        }
    }

    /// For one change that takes several edits, as when code is moved or exchanged. Half of a move may pass a
    /// regrade, but it leaves the code there twice.
    pub fn indivisible(words: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Patch {
        Patch { is_indivisible: true, ..Patch::new(words, edits) }
    }
}

#[derive(Debug, Clone)]
pub struct Revision {
    /// The program after the edits.
    pub files: Vec<SourceFile>,
    original: Rc<[SourceFile]>,
    /// In the order of the original text, and apart from each other.
    edits: Vec<KeptEdit>,
    patches: Vec<Patch>,
}

#[derive(Debug, Clone)]
struct KeptEdit {
    edit: Edit,
    /// Indices into [`Revision::patches`]. There are several if a later patch changed what an earlier one wrote.
    made_by: Vec<usize>,
}

impl Revision {
    pub fn of(files: &[SourceFile]) -> Revision {
        Revision { files: files.to_vec(), original: files.into(), edits: Vec::new(), patches: Vec::new() }
    }

    /// The offsets of `patch` are those of [`Self::files`]. Of two of its edits that overlap, only the first is made.
    pub fn patched(&self, patch: &Patch) -> Revision {
        let mut edits: Vec<&Edit> = patch.edits.iter().collect();
        edits.sort_by_key(|edit| (edit.file, edit.range.start, edit.range.end));
        edits.dedup_by(|later, kept| later == kept || later.file == kept.file && later.range.start < kept.range.end);

        let mut next = self.clone();
        // From the end backwards, so that no edit moves the text of one that is still to come.
        edits.into_iter().rev().for_each(|edit| next.make(edit));
        next.patches.push(patch.clone());
        if let Some((file, name)) = &patch.new_file_name {
            next.files[*file].name.clone_from(name);
        }
        next
    }

    /// Changes the current text, and records that as an edit of the original, merged with those that it overlaps.
    fn make(&mut self, new: &Edit) {
        let mut index = self.edits.partition_point(|kept| kept.edit.file < new.file);
        let mut made_by = vec![self.patches.len()];
        // `span` is the current text that the merged edit covers. The growths are what earlier edits have added to it.
        let (mut span, mut growth_before, mut growth_within) = (new.range.clone(), 0, 0);
        while let Some(old) = self.edits.get(index).map(|kept| &kept.edit).filter(|old| old.file == new.file) {
            let start = old.range.start.saturating_add_signed(growth_before + growth_within);
            let (end, growth) = (start + old.text.len(), old.text.len() as isize - old.range.len() as isize);
            if end <= new.range.start {
                growth_before += growth;
                index += 1;
            } else if start < new.range.end {
                growth_within += growth;
                span = span.start.min(start)..span.end.max(end);
                made_by.extend(self.edits.remove(index).made_by);
            } else {
                break;
            }
        }
        let current = &mut self.files[new.file].text;
        let text = [&current[span.start..new.range.start], &new.text, &current[new.range.end..span.end]].concat();
        current.replace_range(new.range.clone(), &new.text);

        let start = span.start.saturating_add_signed(-growth_before);
        let range = start..span.end.saturating_add_signed(-growth_before - growth_within);
        if self.original[new.file].text[range.clone()] != text {
            self.edits.insert(index, KeptEdit { edit: Edit { file: new.file, range, text }, made_by });
        }
    }

    fn without(&self, is_left_out: impl Fn(&KeptEdit) -> bool) -> Revision {
        let mut smaller = self.clone();
        smaller.edits.retain(|kept| !is_left_out(kept));
        for (file, original) in smaller.files.iter_mut().zip(self.original.iter()) {
            file.text.clone_from(&original.text);
        }
        for KeptEdit { edit, .. } in smaller.edits.iter().rev() {
            smaller.files[edit.file].text.replace_range(edit.range.clone(), &edit.text);
        }
        smaller
    }

    /// This revision without each of its patches in turn, and then without each single edit.
    fn smaller_ones(&self) -> Vec<Revision> {
        let is_divisible = |kept: &&KeptEdit| kept.made_by.iter().all(|patch| !self.patches[*patch].is_indivisible);
        let by_patch = (0..self.patches.len()).map(|patch| self.without(|kept| kept.made_by.contains(&patch)));
        let by_edit = self.edits.iter().filter(is_divisible).map(|one| self.without(|kept| kept.edit == one.edit));
        by_patch.chain(by_edit).filter(|smaller| (1..self.edits.len()).contains(&smaller.edits.len())).collect()
    }

    /// Leaves out edits for as long as the rest `suffices`. Each edit of the result is needed.
    pub fn smallest(self, mut suffices: impl FnMut(&Revision) -> Result<bool>) -> Result<Revision> {
        let mut smallest = self;
        // An edit may have been needed only beside one that is now left out, so each success starts the list again.
        'again: loop {
            for smaller in smallest.smaller_ones() {
                if suffices(&smaller)? {
                    smallest = smaller;
                    continue 'again;
                }
            }
            return Ok(smallest);
        }
    }

    pub fn patch_count(&self) -> usize {
        self.patches.len()
    }

    pub fn has_guess(&self) -> bool {
        self.edits.iter().flat_map(|kept| &kept.made_by).any(|patch| self.patches[*patch].is_guess)
    }

    /// What the edits do, in the order in which they were made.
    pub fn sentences(&self) -> Vec<String> {
        let is_kept = |patch: &usize| self.edits.iter().any(|kept| kept.made_by.contains(patch));
        let kept = (0..self.patches.len()).filter(is_kept);
        kept.map(|patch| self.patches[patch].words.clone()).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// A unified diff.
    pub fn diff(&self) -> String {
        let diff = |(old, new): (&SourceFile, &SourceFile)| {
            let [from, to] = ["a", "b"].map(|side| format!("{side}/{}", old.saved_as));
            TextDiff::from_lines(&old.text, &new.text).unified_diff().context_radius(2).header(&from, &to).to_string()
        };
        self.original.iter().zip(&self.files).map(diff).collect()
    }
}

/// The line of `old` that became `line` of `new`, or the one before which it was added. Both count from 1.
pub fn line_before(old: &str, new: &str, line: u32) -> u32 {
    let index = (line as usize).saturating_sub(1);
    let diff = TextDiff::from_lines(old, new);
    let found = diff.ops().iter().map(|op| op.as_tag_tuple()).find(|(_, _, new)| new.contains(&index));
    let index = match found {
        Some((DiffTag::Insert, old, _)) => old.start,
        Some((_, old, new)) => (old.start + index - new.start).min(old.end - 1),
        None => index,
    };
    (index + 1).min(old.lines().count().max(1)) as u32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn revision_of(text: &str) -> Revision {
        Revision::of(&[SourceFile { name: "A.java".into(), saved_as: "A.java".into(), text: text.into() }])
    }

    fn edit(range: Range<usize>, text: &str) -> Edit {
        Edit { file: 0, range, text: text.into() }
    }

    #[test]
    fn needless_edits_are_left_out_but_never_half_of_an_exchange() {
        let smallest = |first: Patch| {
            let guess = Patch { is_guess: true, ..Patch::new("Write 3.", [edit(11..12, "3")]) };
            let both = revision_of("a = 1; b = 2;").patched(&first).patched(&guess);
            assert_eq!((both.files[0].text.as_str(), both.has_guess()), ("b = 1; a = 3;", true));
            let mut smallest = both.smallest(|smaller| Ok(smaller.files[0].text.starts_with('b'))).unwrap();
            assert_eq!((smallest.sentences(), smallest.has_guess()), (vec![first.words], false));
            smallest.files.remove(0).text
        };
        let edits = [edit(0..1, "b"), edit(7..8, "a")];
        assert_eq!(smallest(Patch::new("Use other names.", edits.clone())), "b = 1; b = 2;");
        assert_eq!(smallest(Patch::indivisible("Exchange a and b.", edits)), "b = 1; a = 2;");
    }

    #[test]
    fn a_line_of_a_mended_copy_leads_back_to_the_students_own() {
        let lines = [1, 2, 3, 4].map(|line| line_before("a\nb\nc\n", "import\na\nb;\nc\n", line));
        assert_eq!(lines, [1, 1, 2, 3]);
    }

    proptest! {
        #[test]
        fn the_kept_edits_lead_from_the_original_to_the_result(
            changes in prop::collection::vec((0..40_usize, 0..6_usize, "[A-C]{0,4}"), 1..8),
        ) {
            let original = "abcdefghijklmnopqrst";
            let (mut revision, mut expected) = (revision_of(original), original.to_owned());
            for (start, length, text) in changes {
                let start = start % (expected.len() + 1);
                let range = start..(start + length).min(expected.len());
                expected.replace_range(range.clone(), &text);
                revision = revision.patched(&Patch::new("", [edit(range, &text)]));
            }
            let mut rebuilt = original.to_owned();
            for KeptEdit { edit, .. } in revision.edits.iter().rev() {
                rebuilt.replace_range(edit.range.clone(), &edit.text);
            }
            prop_assert_eq!([&rebuilt, &revision.files[0].text], [&expected; 2]);
        }
    }
}
