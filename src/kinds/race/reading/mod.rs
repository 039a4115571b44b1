//! Reads a program's output as lines, tracks and results.

mod context;
mod layout;
mod marks;
mod messages;
#[cfg(test)]
mod tests;
mod tracks;

use std::collections::HashMap;
use std::rc::Rc;

use super::spec::RaceSpec;
use crate::engine::probe::Run;
use crate::engine::runner::output::{self, LINE_ENDS, without_escapes};
pub use crate::engine::words::Verdict;
pub use layout::{Layout, commonest, fit_columns};
use marks::{Marks, Sighting};
pub use messages::asks_to_play_again;
use messages::{LineMeaning, Messages};
pub use tracks::{Drawing, Lanes};

/// One line of output and what it may mean.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Line {
    /// The byte offset of its start in the output.
    pub offset: usize,
    /// As an editor counts it.
    pub number: u32,
    /// Without its line end and terminal escapes.
    pub text: String,
    /// From left to right. Empty unless the line looks like a track.
    pub marks: Vec<Mark>,
    /// The characters that it is made of, besides its marks. Lines of one track share them.
    pub shape: Rc<str>,
    /// The different results that it seems to announce.
    pub verdicts: Vec<Verdict>,
    pub timeout: bool,
    /// The time that it gives for the whole race.
    pub elapsed: Option<i64>,
    /// The number that it gives a frame, in any words.
    pub header: Option<i64>,
    /// Whether it is a row of punctuation. A track with visible filler and nobody on it is one too.
    pub ruler: bool,
    /// Whether the next line follows it on the screen, with no line end between.
    pub runs_on: bool,
}

/// A racer's letter, or the mark for a shared square.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mark {
    pub who: Who,
    /// In chars from 0.
    pub column: i64,
    /// Where the last word or number before the line's first mark ends.
    pub label: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Who {
    Racer(usize),
    Both,
}

pub struct RaceReader {
    marks: Marks,
    messages: Messages,
}

impl RaceReader {
    pub fn new(spec: &RaceSpec) -> Self {
        Self { marks: Marks::new(spec), messages: Messages::new(spec) }
    }

    pub fn lines(&self, output: &str) -> Vec<Line> {
        self.read(&[output]).remove(0)
    }

    /// Give it all that a program printed: what a track looks like is learnt from the lines that move.
    pub fn read(&self, outputs: &[&str]) -> Vec<Vec<Line>> {
        self.read_cut(&Vec::from_iter(outputs.iter().map(|text| (*text, Vec::new()))))
    }

    /// A frame is what a tick printed, so where the ticks leave their lines open, each tick begins a new one.
    pub fn read_runs(&self, runs: &[&Run]) -> Vec<Vec<Line>> {
        let open_heads = |run: &Run| {
            let mut heads = Vec::from_iter(run.ticks.iter().map(|tick| tick.offset));
            heads.dedup();
            heads.retain(|&at| {
                run.output.get(..at).is_some_and(|before| !before.is_empty() && !before.ends_with(LINE_ENDS))
            });
            heads
        };
        let heads = Vec::from_iter(runs.iter().map(|run| open_heads(run)));
        let ticks: usize = runs.iter().map(|run| run.ticks.len().saturating_sub(1)).sum();
        let is_usual = heads.iter().map(Vec::len).sum::<usize>() * 5 >= ticks.max(2) * 4;
        let cut = runs.iter().zip(heads).map(|(run, heads)| (&*run.output, if is_usual { heads } else { Vec::new() }));
        self.read_cut(&Vec::from_iter(cut))
    }

    /// Each output comes with the offsets at which a line is to begin, besides those after its line ends.
    fn read_cut(&self, outputs: &[(&str, Vec<usize>)]) -> Vec<Vec<Line>> {
        let mut sightings: Vec<Sighting> = Vec::new();
        let mut known: HashMap<&str, usize> = HashMap::new();
        let mut look = |raw| {
            let at = *known.entry(raw).or_insert_with(|| {
                sightings.push(self.marks.find(without_escapes(raw).into_owned(), [0, 0]));
                sightings.len() - 1
            });
            sightings[at].times += 1;
            at
        };
        let split: Vec<Vec<_>> = outputs
            .iter()
            .map(|(text, cuts)| {
                cut_lines(text, cuts)
                    .map(|(offset, number, raw, is_open)| (offset, number, look(raw), is_open))
                    .collect()
            })
            .collect();
        self.marks.find_beside_borders(&mut sightings);
        let tracks = tracks::among(&sightings);
        let read = |(sighting, is_track): (Sighting, bool)| {
            let ruler = !is_track && is_ruler(&sighting.text);
            let words = &sighting.text[if is_track { sighting.end } else { 0 }..];
            // A bare number after a track may be a square as well as a tick.
            let says_something = words.contains(if is_track { char::is_alphabetic } else { char::is_alphanumeric });
            let mut said = if says_something { self.messages.read(words) } else { LineMeaning::default() };
            // Without a line end, the winner's letter runs into the result.
            let start = words.trim_start_matches(|c: char| !c.is_alphanumeric());
            let is_silent = |said: &LineMeaning| said.verdicts.is_empty() && !said.timeout;
            if is_silent(&said) && (is_track || start.len() < words.len()) {
                let shorter = std::iter::successors(Some(start), |rest| rest.strip_prefix(self.marks.letters));
                said = shorter
                    .skip(1)
                    .take(2)
                    .map(|rest| self.messages.read(rest))
                    .find(|own| !is_silent(own))
                    .unwrap_or(said);
            }
            let marks = if is_track { sighting.marks } else { Vec::new() };
            (Line { text: sighting.text, marks, shape: sighting.shape, ruler, ..Line::default() }, said)
        };
        let read: Vec<(Line, LineMeaning)> = sightings.into_iter().zip(tracks).map(read).collect();
        let settle = |places: Vec<(usize, u32, usize, bool)>| {
            let mut lines: Vec<(Line, LineMeaning)> = Vec::with_capacity(places.len());
            for (offset, number, at, runs_on) in places {
                let (line, mut said) = read[at].clone();
                if lines.last().is_some_and(|(_, last)| last.winner_follows) && !line.is_track() {
                    said = self.messages.read(&format!("winner {}", line.text));
                }
                lines.push((Line { offset, number, runs_on, ..line }, said));
            }
            context::settle(lines)
        };
        split.into_iter().map(settle).collect()
    }
}

impl Line {
    pub fn is_track(&self) -> bool {
        !self.marks.is_empty()
    }

    /// Whether it seems to be part of the announcement of a result.
    pub fn announces(&self) -> bool {
        !self.verdicts.is_empty() || self.timeout || self.elapsed.is_some()
    }

    /// Its text for a quotation: the end of it, if a track comes first.
    pub fn words(&self) -> &str {
        let text = if self.is_track() {
            self.text.rsplit("   ").find(|part| !part.trim().is_empty()).unwrap_or_default()
        } else {
            &self.text
        };
        text[..text.floor_char_boundary(200)].trim()
    }

    pub fn is_prose(&self) -> bool {
        !self.is_track() && !self.ruler && self.header.is_none() && self.text.contains(char::is_alphabetic)
    }
}

/// With the offset and number of each, and whether it was cut off from the next.
fn cut_lines<'t>(text: &'t str, cuts: &'t [usize]) -> impl Iterator<Item = (usize, u32, &'t str, bool)> {
    output::lines(text).flat_map(move |(start, number, line)| {
        let end = start + line.len();
        let inside = &cuts[cuts.partition_point(|cut| *cut <= start)..];
        let inside = &inside[..inside.partition_point(|cut| *cut < end)];
        let pieces = [start].into_iter().chain(inside.iter().copied()).zip(inside.iter().copied().chain([end]));
        pieces.map(move |(from, to)| (from, number, &text[from..to], to < end))
    })
}

fn is_ruler(text: &str) -> bool {
    let text = text.trim();
    text.chars().nth(4).is_some() && !text.chars().any(char::is_alphanumeric) && !text.starts_with('!')
}
