//! The output of one run, and how the run ended.

use std::ops::Range;

use crate::core::Charge;
use crate::core::Place;
use crate::kinds::race::transcript::{Line, Reader};

const EXCERPT_LINES: usize = 9;
const ERROR_LINES: usize = 5;
const EXCERPT_WIDTH: usize = 400;

pub struct Run {
    pub lines: Vec<Line>,
    pub end: End,
    /// The last lines of its standard error.
    pub errors: Vec<String>,
    /// The transcript's name, and the offset of each of its line feeds.
    file: Option<(String, Vec<usize>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum End {
    Exited,
    /// A transcript, which may stop anywhere and hold any number of runs.
    Saved,
    /// We stopped it: the time was up, or we had seen enough.
    Stopped,
    /// It drew no track after this question, which we may have answered wrongly.
    Asked(String),
    /// Each holds a phrase that follows "The program".
    Crashed(String),
    Hung(String),
    Flooded(String),
}

impl Run {
    pub fn new(reader: &Reader, mut output: &str, end: End) -> Self {
        if end == End::Stopped {
            // Half a track would show a racer missing.
            output = &output[..output.rfind(['\n', '\r']).map_or(0, |last| last + 1)];
        }
        let mut lines = reader.lines(output);
        if let Some(last) =
            lines.last_mut().filter(|last| end.failure().is_some() && !output[last.offset..].contains(['\n', '\r']))
            && !output[..last.offset].ends_with('\r')
        {
            // It broke off in the middle of this line.
            last.track = None;
        }
        Self { lines, end, errors: Vec::new(), file: None }
    }

    pub fn with_errors(self, errors: &str) -> Self {
        let lines: Vec<_> = errors.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(ERROR_LINES)..];
        Self { errors: last.iter().map(|line| shortened(line)).collect(), ..self }
    }

    pub fn has_track(&self) -> bool {
        self.lines.iter().any(|line| line.track.is_some())
    }

    /// Attaches the last that the program printed, its error message included.
    pub fn at_last_words(&self, charge: Charge) -> Charge {
        let output = &self.lines[self.lines.len().saturating_sub(EXCERPT_LINES - self.errors.len())..];
        let excerpt = output.iter().map(|line| shortened(&line.text)).chain(self.errors.iter().cloned());
        self.locate(charge, self.lines.len().saturating_sub(1)).excerpt(excerpt.collect())
    }

    pub fn saved(reader: &Reader, name: &str, text: &str) -> Self {
        let line_feeds = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let mut run = Self { file: Some((name.to_owned(), line_feeds)), ..Self::new(reader, text, End::Saved) };
        // It may have been cut off in the middle of a track.
        run.lines.pop_if(|last| last.track.is_some() && !last.announces() && !text.ends_with(['\n', '\r']));
        run
    }

    /// Attaches the lines up to `line` and, for a transcript, its place.
    pub fn locate(&self, charge: Charge, line: usize) -> Charge {
        self.locate_within(charge, line, (line + 1).saturating_sub(EXCERPT_LINES)..line + 1)
    }

    /// The same, with the lines around `line` that lie `within`.
    pub fn locate_within(&self, charge: Charge, line: usize, within: Range<usize>) -> Charge {
        let end = within.end.min(line + EXCERPT_LINES / 2).min(self.lines.len());
        let shown = &self.lines[within.start.max(end.saturating_sub(EXCERPT_LINES)).min(end)..end];
        let excerpt = shown.iter().map(|line| shortened(&line.text)).collect();
        let place = self.file.as_ref().zip(self.lines.get(line)).map(|((file, line_feeds), printed)| {
            // Editors count line feeds, unless the file has none.
            let above =
                if line_feeds.is_empty() { line } else { line_feeds.partition_point(|&at| at < printed.offset) };
            Place { file: file.clone(), line: above as u32 + 1 }
        });
        charge.excerpt(excerpt).at(place)
    }
}

fn shortened(line: &str) -> String {
    line.trim_end().chars().take(EXCERPT_WIDTH).collect()
}

impl End {
    pub fn failure(&self) -> Option<&str> {
        match self {
            End::Crashed(how) | End::Hung(how) | End::Flooded(how) => Some(how),
            End::Exited | End::Saved | End::Stopped | End::Asked(_) => None,
        }
    }
}
