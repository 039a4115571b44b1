//! Sorts a solution's lines into kinds, and tells what varies in each.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use crate::engine::runner::output::without_escapes;
use crate::engine::runner::{PrintedLine, Transcript};
use crate::kinds::reference::reading::tokens::{LineToken, spanned};

/// Lines that differ only in some values.
pub struct LineKind {
    pub example: PrintedLine,
    /// The words and numbers of the example, with their places in it.
    pub tokens: Vec<(LineToken, Range<usize>)>,
    pub lines: Vec<LineInRun>,
    /// The mean of the lines' places in their runs, each from 0 to 1.
    pub lateness: f64,
}

pub struct LineInRun {
    pub run: usize,
    pub trial: usize,
    pub index: usize,
    /// How many lines had been typed by then, and how many dice rolled.
    pub turn: [usize; 2],
    /// Its words and numbers.
    pub values: Vec<String>,
    /// Whether a line is typed straight after it.
    pub is_answered: bool,
}

pub fn words_of(line: &PrintedLine) -> Vec<(LineToken, Range<usize>)> {
    spanned(&line.text, &line.pieces).into_iter().filter(|(token, _)| !token.is_mark()).collect()
}

pub fn text_of(token: &LineToken) -> &str {
    token.word().or(token.number()).unwrap_or_default()
}

/// In the order in which they mostly come.
pub fn kinds(transcripts: &[Rc<Transcript>], is_wanted: impl Fn(&PrintedLine) -> bool) -> Vec<LineKind> {
    let wording = |tokens: &[(LineToken, Range<usize>)]| {
        Vec::from_iter(tokens.iter().map(|(token, _)| token.word().unwrap_or("#"))).join(" ")
    };
    let runs = transcripts.iter().enumerate();
    let lines = runs
        .flat_map(|(run, transcript)| transcript.lines.iter().enumerate().map(move |(index, line)| (run, index, line)));
    let lines = Vec::from_iter(
        lines.filter(|(.., line)| is_wanted(line)).map(|(run, index, line)| (run, index, line, words_of(line))),
    );
    // A call that fills in words gives one kind, unless it only picks one of two sentences, or ends the run with one.
    let mut by_call: HashMap<(usize, usize), (IndexSet<String>, bool)> = HashMap::new();
    // A call that is handed whole sentences, as from a list of answers, fills in no words.
    let mut sentences: HashMap<usize, HashSet<Vec<String>>> = HashMap::new();
    for (run, index, line, tokens) in &lines {
        let piece_of =
            |(_, at): &(LineToken, Range<usize>)| line.pieces.partition_point(|piece| piece.start <= at.start);
        let phrases = tokens.chunk_by(|a, b| piece_of(a) == piece_of(b)).filter(|piece| piece.len() > 1);
        sentences.entry(line.site).or_default().insert(phrases.map(wording).collect());
        let (wordings, goes_on) = by_call.entry((line.site, tokens.len())).or_default();
        wordings.insert(wording(tokens));
        *goes_on |= index + 1 < transcripts[*run].lines.len();
    }
    // More sentences than words are put together from those words, wherever that was done.
    let combines = |all: &IndexSet<String>| {
        all.len() > HashSet::<&str>::from_iter(all.iter().flat_map(|own| own.split(' '))).len()
    };
    let combining =
        HashSet::<_>::from_iter(by_call.iter().filter(|(_, (all, _))| combines(all)).map(|(call, _)| *call));
    let mut kinds: IndexMap<String, LineKind> = IndexMap::new();
    for (run, index, line, tokens) in lines.into_iter().filter(|(.., tokens)| !tokens.is_empty()) {
        let (transcript, (wordings, goes_on)) = (&transcripts[run], &by_call[&(line.site, tokens.len())]);
        let is_patterned = sentences[&line.site].len() == 1 || combining.contains(&(line.site, tokens.len()));
        let fills_in = wordings.len() > if *goes_on { 2 } else { 4 } && is_patterned;
        let key = if fills_in { format!("{} {}", line.site, tokens.len()) } else { wording(&tokens) };
        let values = tokens.iter().map(|(token, _)| text_of(token).to_owned()).collect();
        let is_answered = transcript.lines.get(index + 1).map_or(transcript.prompts, |next| next.asked) > line.asked;
        let kind = kinds.entry(key).or_insert_with(|| LineKind {
            example: line.clone(),
            tokens,
            lines: Vec::new(),
            lateness: 0.0,
        });
        let turn = [line.asked, line.dice];
        kind.lines.push(LineInRun { run, trial: transcript.plan.trial, index, turn, values, is_answered });
        kind.lateness += ((index + 1) as f64 / transcript.lines.len() as f64 - kind.lateness) / kind.lines.len() as f64;
    }
    let mut kinds = Vec::from_iter(kinds.into_values());
    kinds.sort_by(|a, b| a.lateness.total_cmp(&b.lateness));
    kinds
}

impl LineKind {
    pub fn runs(&self) -> BTreeSet<usize> {
        self.lines.iter().map(|line| line.run).collect()
    }

    pub fn turns(&self) -> BTreeSet<(usize, [usize; 2])> {
        self.lines.iter().map(|line| (line.run, line.turn)).collect()
    }

    pub fn repeats(&self) -> bool {
        self.runs().len() < self.lines.len()
    }

    pub fn values(&self, slot: usize) -> IndexSet<&str> {
        self.lines.iter().map(|line| line.values[slot].as_str()).collect()
    }

    pub fn is_numeric(&self, slot: usize) -> bool {
        self.lines.iter().all(|line| !line.values[slot].starts_with(char::is_alphabetic))
    }

    /// The places of its numbers, and of the words that are not always the same.
    pub fn slots(&self) -> Vec<usize> {
        let varies = |slot: usize| self.lines.iter().any(|line| line.values[slot] != self.lines[0].values[slot]);
        (0..self.tokens.len()).filter(|&slot| self.tokens[slot].0.number().is_some() || varies(slot)).collect()
    }

    /// Each line, with how many of its kind came before it in its run.
    pub fn counted(&self) -> impl Iterator<Item = (usize, &LineInRun)> {
        self.lines.chunk_by(|a, b| a.run == b.run).flat_map(|run| run.iter().enumerate())
    }

    /// Whether it differs between runs that `group` puts together. A counter does not.
    pub fn varies(&self, slot: usize, group: fn(&LineInRun) -> usize) -> bool {
        let mut first = HashMap::new();
        self.counted()
            .any(|(nth, line)| **first.entry((group(line), nth)).or_insert(&line.values[slot]) != line.values[slot])
    }

    /// Whether two slots have the same values, and each is as often the lower.
    pub fn are_alike(&self, [one, other]: [usize; 2]) -> bool {
        let orders = self.lines.iter().map(|line| line.values[one].cmp(&line.values[other]) as i64);
        self.values(one) == self.values(other) && (orders.sum::<i64>().pow(2) as usize) < 16 * self.lines.len()
    }

    pub fn is_a_prompt(&self) -> bool {
        let text = self.example.text.trim_end();
        self.lines.iter().all(|line| line.is_answered) && (text.contains('?') || text.ends_with([':', ')', ']', '>']))
    }

    /// With `{}` for the slots that are `own`, from the token `start` on.
    pub fn pattern(&self, own: &[usize], start: usize) -> String {
        let mut text = self.example.text.replace(['*', '{', '}'], " ");
        let slots = IndexSet::<usize>::from_iter(self.slots().into_iter().chain(own.iter().copied()));
        for slot in (start..self.tokens.len()).rev().filter(|slot| slots.contains(slot)) {
            text.replace_range(self.tokens[slot].1.clone(), if own.contains(&slot) { "{}" } else { "{*}" });
        }
        tidied(&text[if start == 0 { 0 } else { self.tokens[start].1.start }..])
    }

    /// Whether only a comma or a space lies between a number and the one before it, as in `(3, 4)`.
    pub fn continues(&self, slot: usize) -> bool {
        let mut between = self.example.text[self.tokens[slot - 1].1.end..self.tokens[slot].1.start].chars();
        self.is_numeric(slot - 1) && self.is_numeric(slot) && between.all(|mark| ", ".contains(mark))
    }
}

pub fn tidied(text: &str) -> String {
    Vec::from_iter(without_escapes(text).split_whitespace()).join(" ")
}
