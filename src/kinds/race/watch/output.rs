//! What one run printed, and how the run ended.

use crate::engine::runner::output::recorded;
use crate::engine::verdict::Grounds;
use crate::kinds::race::evidence::{Failure, Origin, Source};

pub struct Output {
    pub text: String,
    pub exit: Exit,
    pub source: Source,
    pub origin: Origin,
    /// For `racecheck replay`.
    pub name: String,
    /// Whether it read something that we typed, and may have taken that as a wish for another race.
    pub was_answered: bool,
}

#[derive(Debug, Clone)]
pub enum Exit {
    Returned,
    /// A transcript, which may stop anywhere and hold any number of runs.
    Saved,
    /// We stopped it: the time was up, or we had seen enough.
    Stopped,
    /// It drew no track after this question, which we may have answered wrongly.
    Asked(String),
    Failed(Failure),
}

impl Output {
    pub fn by_chance(text: String, exit: Exit, source: Source) -> Output {
        Output { text, exit, source, origin: Origin::Chance, name: String::new(), was_answered: false }
    }

    pub fn grounds(&self) -> Grounds {
        if let Source::Probe(run) = &self.source { run.grounds() } else { Ok(recorded(&self.text)) }
    }

    /// Without a last line that we cut short: half a track would show a racer missing.
    pub(super) fn whole_lines(&self) -> &str {
        match self.exit {
            Exit::Stopped => &self.text[..self.text.rfind(['\n', '\r']).map_or(0, |last| last + 1)],
            _ => &self.text,
        }
    }

    /// Whether the program, or whoever saved its output, broke off in the middle of the last line.
    pub(super) fn breaks_off(&self) -> bool {
        matches!(self.exit, Exit::Saved | Exit::Failed(_)) && !self.text.ends_with(['\n', '\r'])
    }
}
