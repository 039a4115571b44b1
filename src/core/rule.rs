//! Rules, and the charges that they make.

use super::report::{Finding, Replay};
use super::{Place, Urgency, Witness};

/// One kind of fault. The spec says which item pays for it, and how much.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub urgency: Urgency,
    /// What it charges for and what it leaves alone, for docs/rules.md.
    pub about: &'static str,
    /// Points a beginner the right way without giving the solution.
    pub hint: &'static str,
}

/// A fault that has been found but not yet priced.
#[derive(Debug, Clone)]
pub struct Charge {
    pub rule: &'static Rule,
    pub(super) item: Option<String>,
    pub(super) times: f64,
    pub(super) finding: Finding,
}

impl Rule {
    pub fn charge(&'static self, witness: Witness, message: impl Into<String>) -> Charge {
        let finding = Finding {
            rule: self.id.to_owned(),
            certainty: witness.certainty(),
            urgency: self.urgency,
            message: message.into(),
            ..Finding::default()
        };
        Charge { rule: self, item: None, times: 1.0, finding }
    }
}

impl Charge {
    /// Adds a premise. A charge is as certain as its weakest one.
    pub fn given(mut self, witness: Witness) -> Self {
        self.finding.certainty = self.finding.certainty.max(witness.certainty());
        self
    }

    /// Picks the item that pays, for a rule that several items list.
    pub fn paid_by(mut self, item: &str) -> Self {
        self.item = Some(item.to_owned());
        self
    }

    /// Scales the price: a share of it, or several causes at once.
    pub fn times(mut self, times: f64) -> Self {
        self.times = times;
        self
    }

    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        if let Some(place) = place.into() {
            (self.finding.file, self.finding.line) = (Some(place.file), Some(place.line));
        }
        self
    }

    /// The place to show if there is no better one yet.
    pub fn or_at(self, place: impl Into<Option<Place>>) -> Self {
        if self.finding.line.is_some() { self } else { self.at(place) }
    }

    pub fn compare(mut self, expected: impl Into<String>, actual: impl Into<String>) -> Self {
        (self.finding.expected, self.finding.actual) = (Some(expected.into()), Some(actual.into()));
        self
    }

    pub fn scenario(mut self, name: &str) -> Self {
        self.finding.scenario = Some(name.to_owned());
        self
    }

    pub fn excerpt(mut self, lines: Vec<String>) -> Self {
        self.finding.excerpt = lines;
        self
    }

    pub fn replay(mut self, replay: Replay) -> Self {
        self.finding.replay = Some(replay);
        self
    }

    pub fn racer(mut self, name: &str) -> Self {
        self.finding.racer = Some(name.to_owned());
        self
    }

    /// Replaces the rule's general hint with one for this very fault.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.finding.hint = hint.into();
        self
    }
}
