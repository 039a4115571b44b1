//! Reads a program's output as banner, frames and verdicts.

mod context;
mod messages;
#[cfg(test)]
mod tests;
mod track;
pub mod words;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::kinds::race::spec::RaceSpec;
use context::Draft;
pub use messages::asks_to_play_again;
use messages::{Messages, Said};
use track::Tracks;

/// One line of output and what it means.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Line {
    /// The byte offset of its start in the input.
    pub offset: usize,
    /// Without its line end and terminal escapes.
    pub text: String,
    pub track: Option<Track>,
    /// The different results that it announces.
    pub verdicts: Vec<Verdict>,
    pub timeout: bool,
    /// The time that it gives for the whole race.
    pub elapsed: Option<i64>,
    /// Whether it numbers a frame, in any words.
    pub header: bool,
    /// Whether it is a row of punctuation. A track with visible filler and nobody on it is one too.
    pub ruler: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// By racer index.
    Winner(usize),
    Tie,
}

/// A drawing of the track, or of one lane.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Track {
    /// From left to right; never empty.
    pub marks: Vec<Mark>,
    /// In chars, without label, borders and annotation.
    pub width: usize,
    /// The commonest char between the marks.
    pub filler: Option<char>,
    pub bordered: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    pub who: Who,
    /// In chars from 0, counted after any label or left border.
    pub column: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Who {
    Racer(usize),
    Both,
}

pub struct Reader {
    tracks: Tracks,
    messages: Messages,
}

impl Reader {
    pub fn new(spec: &RaceSpec) -> Self {
        Self { tracks: Tracks::new(spec), messages: Messages::new(spec) }
    }

    /// Splits at `\n`, `\r\n` and a bare `\r`. Give it a whole run where there is one: the neighbours of a line
    /// tell a legend from a lane, and a frame's "Time: 12" from the time of the race.
    pub fn lines(&self, output: &str) -> Vec<Line> {
        let mut drafts: Vec<Draft> = Vec::new();
        let mut chars = Vec::new();
        for (offset, raw) in split(output) {
            let text = without_escapes(raw).into_owned();
            let mut draft = Draft { line: Line { offset, ..Line::default() }, said: Said::default(), label: None };
            if let Some(drawing) = self.tracks.read(&text, &mut chars) {
                draft.said = self.messages.read(&drawing.annotation);
                draft.line.header = drawing.label.as_ref().is_some_and(|label| label.numbered);
                (draft.line.track, draft.label) = (Some(drawing.track), drawing.label);
            } else if is_ruler(&text) {
                draft.line.ruler = true;
            } else if drafts.last().is_some_and(|last| last.said.winner_follows) {
                draft.said = self.messages.read(&format!("winner {text}"));
            } else {
                draft.said = self.messages.read(&text);
            }
            draft.line.text = text;
            drafts.push(draft);
        }
        context::settle(drafts)
    }
}

impl Line {
    /// Whether it is part of the announcement of a result.
    pub fn announces(&self) -> bool {
        !self.verdicts.is_empty() || self.timeout || self.elapsed.is_some()
    }
}

fn split(output: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut offset = 0;
    output.split_inclusive('\n').flat_map(|line| line.split_inclusive('\r')).filter_map(move |piece| {
        let start = offset;
        offset += piece.len();
        // A terminal turns "\r\n" into "\r\r\n", which is still one line end.
        let rest_of_line_end = matches!(piece, "\n" | "\r") && output[..start].ends_with('\r');
        (!rest_of_line_end).then(|| (start, piece.trim_end_matches(['\r', '\n'])))
    })
}

fn without_escapes(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])?").expect("a valid pattern")
    });
    if text.contains('\x1b') { ESCAPE.replace_all(text, "") } else { Cow::Borrowed(text) }
}

fn is_ruler(text: &str) -> bool {
    let text = text.trim();
    text.chars().nth(4).is_some() && !text.chars().any(char::is_alphanumeric) && !text.starts_with('!')
}
