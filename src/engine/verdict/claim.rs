//! Rules, and the claim that one is broken.

use super::{Grounds, Guess};
use crate::core::report::{Finding, Replay};
use crate::core::{Place, Urgency, Value};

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

/// A fault that a rule has seen. It is charged if it has a witness, and leaves its item undecided if it has a guess.
#[derive(Debug, Clone)]
pub struct Claim {
    pub(super) rule: &'static Rule,
    pub(super) grounds: Grounds,
    pub(super) item: Option<String>,
    pub(super) times: f64,
    pub(super) finding: Finding,
    tick: Option<usize>,
    is_a_failure: bool,
}

impl Rule {
    pub fn claim(&'static self, grounds: impl Into<Grounds>, message: impl Into<String>) -> Claim {
        let (rule, message) = (self.id.to_owned(), message.into());
        let finding = Finding { rule, urgency: self.urgency, message, ..Finding::default() };
        Claim { rule: self, grounds: grounds.into(), item: None, times: 1.0, finding, tick: None, is_a_failure: false }
    }
}

impl Claim {
    pub fn is(&self, rule: &Rule) -> bool {
        self.rule.id == rule.id
    }

    pub fn urgency(&self) -> Urgency {
        self.finding.urgency
    }

    pub fn has_witness(&self) -> bool {
        self.grounds.is_ok()
    }

    /// Adds a premise.
    pub fn given(mut self, premise: impl Into<Grounds>) -> Self {
        self.grounds = self.grounds.and_then(|witness| Ok(witness.and(premise.into()?)));
        self
    }

    /// Takes its witness away.
    pub fn doubted(self, reason: impl Into<String>) -> Self {
        self.given(Err(Guess::new(reason)))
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

    /// The line that is wrong.
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        if let Some(place) = place.into() {
            (self.finding.file, self.finding.line) = (Some(place.file.clone()), Some(place.line));
            self.finding.values.near = Some(place);
        }
        self
    }

    /// Where the fault showed. That line may be right, so it is not marked, but the search for the cause starts there.
    pub fn near(mut self, place: impl Into<Option<Place>>) -> Self {
        self.finding.values.near = place.into().or(self.finding.values.near);
        self
    }

    /// The same, if no place is known yet.
    pub fn or_near(self, place: impl Into<Option<Place>>) -> Self {
        if self.finding.values.near.is_some() { self } else { self.near(place) }
    }

    /// The program crashes, hangs or exits there. Whatever the rule, that is the first thing to fix.
    pub fn fails_at(mut self, place: Option<Place>) -> Self {
        (self.is_a_failure, self.finding.urgency) = (true, Urgency::Stops);
        self.at(place)
    }

    /// Whether it is about a crash or a hang at this place.
    pub fn is_failure_at(&self, place: Option<&Place>) -> bool {
        let is_there =
            |place: &Place| self.finding.file.as_ref() == Some(&place.file) && self.finding.line == Some(place.line);
        self.is_a_failure && place.is_none_or(is_there)
    }

    pub fn compare(mut self, expected: Value, found: Value) -> Self {
        (self.finding.expected, self.finding.actual) = (Some(expected.beside(&found)), Some(found.beside(&expected)));
        (self.finding.values.expected, self.finding.values.found) = (Some(expected), Some(found));
        self
    }

    /// The numbers that led up to the fault.
    pub fn after(mut self, numbers: Vec<i64>) -> Self {
        self.finding.values.given = numbers;
        self
    }

    pub fn in_loop(mut self, race_loop: Option<Place>) -> Self {
        self.finding.values.race_loop = race_loop;
        self
    }

    /// Names the run that shows the fault.
    pub fn scenario(mut self, name: &str) -> Self {
        self.finding.scenario = Some(name.to_owned());
        self
    }

    /// The tick of that run in which the fault is decided. `None` is before the first.
    pub fn in_tick(mut self, tick: Option<usize>) -> Self {
        self.tick = tick;
        self
    }

    /// The run that shows the fault, and the tick.
    pub fn moment(&self) -> Option<(&str, Option<usize>)> {
        Some((self.finding.scenario.as_deref()?, self.tick))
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

    /// Says what the checker had changed in the program when it saw the fault.
    pub fn seen_with(mut self, change: &str) -> Self {
        self.finding.message += &format!(" (seen with {change})");
        self
    }

    /// Replaces the rule's general hint with one for this very fault.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.finding.hint = hint.into();
        self
    }
}
