//! Finds what varies in a solution's output, and makes facts of it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use crate::engine::runner::output::without_escapes;
use crate::engine::runner::{PrintedLine, Transcript};
use crate::kinds::reference::reading::tokens::{LineToken, spanned};
use crate::kinds::reference::spec::Fact;

const SMALL_WORDS: [&str; 16] =
    ["a", "an", "the", "is", "are", "was", "of", "to", "at", "on", "you", "your", "and", "it", "its", "has"];

pub struct Found {
    pub facts: IndexMap<String, Fact>,
    /// Whether any of them comes more than once in a run.
    pub repeats: bool,
}

/// Lines that differ only in some values.
#[derive(Default)]
struct LineKind {
    example: String,
    /// The words and numbers of the example, with their places in it.
    tokens: Vec<(LineToken, Range<usize>)>,
    /// The run of each line, and its own words and numbers.
    lines: Vec<(usize, Vec<LineToken>)>,
    /// The sum of the lines' places in their runs, each from 0 to 1.
    lateness: f64,
}

impl LineKind {
    fn runs(&self) -> BTreeSet<usize> {
        self.lines.iter().map(|(run, _)| *run).collect()
    }

    fn repeats(&self) -> bool {
        self.runs().len() < self.lines.len()
    }

    fn values(&self, slot: usize) -> IndexSet<&str> {
        self.lines.iter().filter_map(|(_, tokens)| tokens[slot].word().or(tokens[slot].number())).collect()
    }

    fn slots(&self) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(|&slot| self.tokens[slot].0.number().is_some() || self.values(slot).len() > 1)
    }

    /// A counter, or an echo of the input, is the same in every run of a trial.
    fn is_random(&self, slot: usize, transcripts: &[Rc<Transcript>]) -> bool {
        let mut first: HashMap<(usize, usize), &LineToken> = HashMap::new();
        let mut lines = self.lines.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.iter().enumerate());
        lines.any(|(nth, (run, tokens))| {
            **first.entry((transcripts[*run].plan.trial, nth)).or_insert(&tokens[slot]) != tokens[slot]
        })
    }

    /// With `{}` for the slots that are `own`.
    fn pattern(&self, own: &[usize]) -> String {
        let mut text = self.example.replace(['*', '{', '}'], " ");
        for slot in self.slots().collect::<Vec<_>>().into_iter().rev() {
            text.replace_range(self.tokens[slot].1.clone(), if own.contains(&slot) { "{}" } else { "{*}" });
        }
        without_escapes(&text).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The last telling word before the slot, or else the first after it.
    fn label(&self, slot: usize) -> Option<&str> {
        let slots: Vec<usize> = self.slots().collect();
        let places = (0..slot).rev().chain(slot + 1..self.tokens.len()).filter(|at| !slots.contains(at));
        places.filter_map(|at| self.tokens[at].0.word()).find(|word| !SMALL_WORDS.contains(word))
    }

    /// Whether only a comma or a space lies between a number and the one before it, as in `(3, 4)`.
    fn continues(&self, slot: usize) -> bool {
        let [before, own] = [&self.tokens[slot - 1], &self.tokens[slot]];
        let mut between = self.example[before.1.end..own.1.start].chars();
        before.0.number().is_some() && own.0.number().is_some() && between.all(|mark| ", ".contains(mark))
    }
}

pub fn find(transcripts: &[Rc<Transcript>]) -> Found {
    let mut shapes = shapes(transcripts);
    shapes.sort_by(|a, b| (a.lateness / a.lines.len() as f64).total_cmp(&(b.lateness / b.lines.len() as f64)));
    let mut found = Found { facts: IndexMap::new(), repeats: false };
    for group in alternatives(&shapes, transcripts) {
        let before = found.facts.len();
        let one_number = |shape: &&LineKind| match shape.slots().collect::<Vec<_>>()[..] {
            [slot] => shape.tokens[slot].0.number().map(|_| slot),
            _ => None,
        };
        match group[..] {
            [shape] => add_values(&mut found.facts, shape, transcripts),
            _ => {
                let numbered: Vec<(&LineKind, usize)> =
                    group.iter().filter_map(|s| Some((*s, one_number(s)?))).collect();
                let values: IndexSet<&str> = numbered.iter().flat_map(|(shape, slot)| shape.values(*slot)).collect();
                if numbered.len() < group.len() || values.len() < 2 {
                    add(&mut found.facts, "result", statements(&group));
                }
                if values.len() > 1 {
                    let lines = numbered.iter().map(|(shape, slot)| shape.pattern(&[*slot])).collect();
                    let label = numbered[0].0.label(numbered[0].1).unwrap_or("number");
                    add(&mut found.facts, label, Fact { lines, ..Fact::default() });
                }
            }
        }
        found.repeats |= found.facts.len() > before && group.iter().any(|shape| shape.repeats());
    }
    found
}

fn shapes(transcripts: &[Rc<Transcript>]) -> Vec<LineKind> {
    let words = |line: &PrintedLine| {
        Vec::from_iter(spanned(&line.text, &line.pieces).into_iter().filter(|(token, _)| !token.is_mark()))
    };
    let kinds =
        |tokens: &[(LineToken, Range<usize>)]| Vec::from_iter(tokens.iter().map(|(token, _)| token.word().is_some()));
    let wording = |tokens: &[(LineToken, Range<usize>)]| {
        tokens.iter().map(|(token, _)| token.word().unwrap_or("#")).collect::<Vec<_>>().join(" ")
    };
    let lines = || {
        transcripts
            .iter()
            .enumerate()
            .flat_map(|(run, transcript)| transcript.lines.iter().enumerate().map(move |line| (run, line)))
    };
    // A call that fills in words gives one shape, unless it only picks one of two sentences, or ends the run with one.
    let mut by_call: HashMap<(usize, Vec<bool>), (IndexSet<String>, bool)> = HashMap::new();
    // A call that is handed whole sentences, as from a list of answers, fills in no words.
    let mut sentences: HashMap<usize, HashSet<Vec<String>>> = HashMap::new();
    for (run, (index, line)) in lines() {
        let tokens = words(line);
        let piece_of =
            |(_, at): &(LineToken, Range<usize>)| line.pieces.partition_point(|piece| piece.start <= at.start);
        let phrases = tokens.chunk_by(|a, b| piece_of(a) == piece_of(b)).filter(|piece| piece.len() > 1);
        sentences.entry(line.site).or_default().insert(phrases.map(wording).collect());
        let (wordings, goes_on) = by_call.entry((line.site, kinds(&tokens))).or_default();
        wordings.insert(wording(&tokens));
        *goes_on |= index + 1 < transcripts[run].lines.len();
    }
    let mut shapes: IndexMap<String, LineKind> = IndexMap::new();
    for (run, (index, line)) in lines() {
        let tokens = words(line);
        let (wordings, goes_on) = &by_call[&(line.site, kinds(&tokens))];
        let fills_in = wordings.len() > if *goes_on { 2 } else { 4 } && sentences[&line.site].len() == 1;
        let key = if fills_in { format!("{} {:?}", line.site, kinds(&tokens)) } else { wording(&tokens) };
        let own = tokens.iter().map(|(token, _)| token.clone()).collect();
        let example = || line.text.to_string();
        let shape = shapes.entry(key).or_insert_with(|| LineKind { example: example(), tokens, ..LineKind::default() });
        shape.lines.push((run, own));
        shape.lateness += (index + 1) as f64 / transcripts[run].lines.len() as f64;
    }
    shapes.into_values().filter(|shape| !shape.tokens.is_empty()).collect()
}

/// Lines of which a run has one at most stand together, and so do wordy lines that take turns throughout.
fn alternatives<'s>(shapes: &'s [LineKind], transcripts: &[Rc<Transcript>]) -> Vec<Vec<&'s LineKind>> {
    let mut groups: Vec<Vec<&LineKind>> = Vec::new();
    let is_bare = |shape: &LineKind| !shape.slots().any(|slot| shape.is_random(slot, transcripts));
    let is_steady = |shape: &LineKind| {
        let mut counts = vec![0; transcripts.len()];
        shape.lines.iter().for_each(|(run, _)| counts[*run] += 1);
        let mut first = HashMap::new();
        transcripts
            .iter()
            .zip(counts)
            .all(|(transcript, count)| *first.entry(transcript.plan.trial).or_insert(count) == count)
    };
    for shape in shapes.iter().rev().filter(|shape| !is_bare(shape) || !is_steady(shape)) {
        let fits = |other: &&LineKind| match (shape.repeats(), other.repeats()) {
            (false, false) => shape.runs().is_disjoint(&other.runs()),
            (true, true) => is_bare(shape) && is_bare(other),
            _ => false,
        };
        match groups.iter_mut().find(|group| group.iter().all(fits)) {
            Some(group) => group.push(shape),
            None => groups.push(vec![shape]),
        }
    }
    groups.reverse();
    groups
}

fn statements(group: &[&LineKind]) -> Fact {
    let mut says = IndexMap::new();
    for shape in group {
        let words = |shape: &LineKind| {
            Vec::from_iter(shape.tokens.iter().filter_map(|(token, _)| token.word().map(String::from)))
        };
        let is_telling = |word: &String| {
            !SMALL_WORDS.contains(&word.as_str()) && !group.iter().all(|other| words(other).contains(word))
        };
        let name: Vec<String> = words(shape).into_iter().filter(is_telling).take(2).collect();
        let name = if name.is_empty() { "plain".to_owned() } else { name.join("-") };
        says.insert(unused(&says, &name), vec![shape.pattern(&[])]);
    }
    says.sort_keys();
    Fact { says, ..Fact::default() }
}

fn add_values(facts: &mut IndexMap<String, Fact>, shape: &LineKind, transcripts: &[Rc<Transcript>]) {
    let is_word = |slot: &usize| shape.tokens[*slot].0.word().is_some();
    let slots: Vec<usize> = shape.slots().filter(|slot| is_word(slot) || shape.is_random(*slot, transcripts)).collect();
    for own in slots.chunk_by(|before, slot| before + 1 == *slot && shape.continues(*slot)) {
        let mut words: IndexMap<String, Vec<String>> = IndexMap::new();
        words.extend(
            shape.values(own[0]).iter().filter(|_| is_word(&own[0])).map(|word| ((*word).to_owned(), Vec::new())),
        );
        words.sort_keys();
        let label = shape.label(own[0]).or(shape.tokens[0].0.word().filter(|_| own[0] > 0));
        let follows_label = own[0] > 0 && shape.tokens[own[0] - 1].0.word() == label;
        let cues = label.filter(|_| follows_label).map(String::from).into_iter().collect();
        add(facts, label.unwrap_or("value"), Fact { lines: vec![shape.pattern(own)], cues, words, ..Fact::default() });
    }
}

fn add(facts: &mut IndexMap<String, Fact>, label: &str, fact: Fact) {
    let id = unused(facts, if label == "program" { "value" } else { label });
    facts.insert(id.clone(), Fact { item: id, ..fact });
}

fn unused<T>(taken: &IndexMap<String, T>, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !taken.contains_key(name)).unwrap_or_default()
}
