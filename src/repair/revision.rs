//! A changed program, kept as edits of the student's own text so that any one of them can be left out again.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use similar::{DiffTag, TextDiff};

use super::edit::{line_end, line_start, one_line};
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
    /// What they do, in a sentence.
    pub words: String,
    pub edits: Vec<Edit>,
    /// It is one of many small changes that might help, and nothing in the finding calls for it.
    pub is_guess: bool,
    pub new_file_name: Option<(usize, String)>,
}

impl Patch {
    pub fn new(words: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Patch {
        Patch { words: words.into(), edits: edits.into_iter().collect(), is_guess: false, new_file_name: None }
    }
}

#[derive(Debug, Clone)]
pub struct Revision {
    /// The program after the edits.
    pub files: Vec<SourceFile>,
    original: Rc<[SourceFile]>,
    /// In the order of the original text, and apart from each other.
    edits: Vec<KeptEdit>,
    patches: Vec<AppliedPatch>,
}

#[derive(Debug, Clone)]
struct KeptEdit {
    edit: Edit,
    /// Indices into [`Revision::patches`]. There are several if a later patch changed what an earlier one wrote.
    made_by: Vec<usize>,
}

#[derive(Debug, Clone)]
struct AppliedPatch {
    /// `None` once one of its edits is left out, because the sentence may then be untrue.
    words: Option<String>,
    is_guess: bool,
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
        next.patches.push(AppliedPatch { words: Some(patch.words.clone()), is_guess: patch.is_guess });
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

    fn without(&self, index: usize) -> Revision {
        let mut smaller = self.clone();
        for patch in smaller.edits.remove(index).made_by {
            smaller.patches[patch].words = None;
        }
        for (file, original) in smaller.files.iter_mut().zip(self.original.iter()) {
            file.text.clone_from(&original.text);
        }
        for KeptEdit { edit, .. } in smaller.edits.iter().rev() {
            smaller.files[edit.file].text.replace_range(edit.range.clone(), &edit.text);
        }
        smaller
    }

    /// Leaves out one edit after another for as long as the rest `suffices`. Each edit of the result is needed.
    pub fn smallest(mut self, mut suffices: impl FnMut(&Revision) -> Result<bool>) -> Result<Revision> {
        let mut index = 0;
        while self.edits.len() > 1 && index < self.edits.len() {
            let smaller = self.without(index);
            if suffices(&smaller)? {
                // An edit that was needed may have been needed only beside this one, so all are tried again.
                (self, index) = (smaller, 0);
            } else {
                index += 1;
            }
        }
        Ok(self)
    }

    pub fn patch_count(&self) -> usize {
        self.patches.len()
    }

    pub fn has_guess(&self) -> bool {
        self.edits.iter().flat_map(|kept| &kept.made_by).any(|patch| self.patches[*patch].is_guess)
    }

    /// What the edits do, in the order in which they were made.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = IndexSet::new();
        for (index, patch) in self.patches.iter().enumerate() {
            let own = self.edits.iter().filter(|kept| kept.made_by.contains(&index));
            sentences.extend(own.map(|kept| patch.words.clone().unwrap_or_else(|| self.spelt_out(&kept.edit))));
        }
        sentences.into_iter().collect()
    }

    fn spelt_out(&self, Edit { file, range, text }: &Edit) -> String {
        let source = &self.original[*file].text;
        if range.is_empty() && text.contains('\n') {
            return format!("Add {}", one_line(text));
        } else if text.is_empty() {
            return format!("Remove {}", one_line(&source[range.clone()]));
        }
        let (start, end) = (line_start(source, range.start), line_end(source, range.end));
        let changed = [&source[start..range.start], text, &source[range.end..end]].concat();
        format!("Change {} to {}", one_line(&source[start..end]), one_line(&changed))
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
    fn a_needless_edit_is_left_out_and_its_sentence_with_it() {
        let exchange = Patch::new("Exchange a and b.", [edit(0..1, "b"), edit(7..8, "a")]);
        let guess = Patch { is_guess: true, ..Patch::new("Write 3.", [edit(11..12, "3")]) };
        let both = revision_of("a = 1;\nb = 2;\n").patched(&exchange).patched(&guess);
        assert_eq!((both.files[0].text.as_str(), both.has_guess()), ("b = 1;\na = 3;\n", true));
        assert_eq!(both.sentences(), ["Exchange a and b.", "Write 3."]);

        let smallest = both.smallest(|smaller| Ok(smaller.files[0].text.starts_with('b'))).unwrap();
        assert_eq!((smallest.files[0].text.as_str(), smallest.has_guess()), ("b = 1;\nb = 2;\n", false));
        assert_eq!(smallest.sentences(), ["Change a = 1; to b = 1;"]);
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
