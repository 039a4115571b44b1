//! Runs that the solution cannot make, and what kind of fault each shows.

use std::collections::HashSet;
use std::rc::Rc;

use super::guide::{Choice, Guide};
use super::machine::Said;
use super::reading::{FactReading, Seen};
use super::rules::{FACT_EXTRA, FACT_MISSING, FACT_WRONG, WRONG_LENGTH};
use crate::engine::runner::Finish;
use crate::engine::verdict::Rule;

#[derive(Debug, Clone)]
pub struct Mismatch {
    pub reading: Rc<FactReading>,
    /// The index of the first fact that is wrong.
    pub at: usize,
    pub expected: Rc<[Choice]>,
    /// Whether it ends at a prompt at which right runs end too, and which so offers another game.
    pub offers_another_game: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum MismatchKind {
    /// Each of these has the fact's id.
    Wrong(String),
    Missing(String),
    Extra(String),
    /// A fact that comes again and again does so too often, or not often enough.
    GoesOn(String),
    StopsEarly(String),
}

impl MismatchKind {
    pub fn rule(&self) -> &'static Rule {
        match self {
            MismatchKind::Wrong(_) => &FACT_WRONG,
            MismatchKind::Missing(_) => &FACT_MISSING,
            MismatchKind::Extra(_) => &FACT_EXTRA,
            MismatchKind::GoesOn(_) | MismatchKind::StopsEarly(_) => &WRONG_LENGTH,
        }
    }

    /// The fact that is to blame, or nothing for the loop around the facts.
    pub fn cause(&self) -> &str {
        if self.rule().id == WRONG_LENGTH.id { "" } else { self.fact() }
    }

    pub fn fact(&self) -> &str {
        let (MismatchKind::Wrong(fact)
        | MismatchKind::Missing(fact)
        | MismatchKind::Extra(fact)
        | MismatchKind::GoesOn(fact)
        | MismatchKind::StopsEarly(fact)) = self;
        fact
    }
}

impl Mismatch {
    pub fn find(guide: &Guide, reading: Rc<FactReading>) -> Option<Mismatch> {
        let (at, node) = guide.follow(reading.transcript.plan.trial, reading.said());
        let expected = guide.choices(node.filter(|_| at < reading.facts.len())?);
        Some(Mismatch { reading, at, expected, offers_another_game: false })
    }

    pub fn got(&self) -> &Seen {
        &self.reading.facts[self.at]
    }

    /// Whether the program asks for input where a fact is due.
    pub fn waits_for_input(&self) -> bool {
        // A prompt before each roll may come before each game too.
        let needs_no_die = self.expected.len() == 1 && !self.reading.transcript.dice.is_empty();
        self.got().said.is_end()
            && self.reading.transcript.finish == Finish::AwaitsInput
            && !(self.offers_another_game && needs_no_die)
    }

    /// How many dice were rolled between the last right fact and the wrong one.
    pub fn dice_between(&self) -> usize {
        self.reading.dice_for(self.at)
    }

    pub fn history(&self) -> Vec<Said> {
        self.reading.said().take(self.at).cloned().collect()
    }

    /// `repeats` tells the facts that the solution may print more than once.
    pub fn kind(&self, repeats: &HashSet<String>) -> MismatchKind {
        let got = self.got().said.fact().to_owned();
        let wanted: Vec<&str> = self.expected.iter().map(|choice| choice.said.fact()).collect();
        let came_before = |fact: &str| self.reading.said().take(self.at).any(|said| said.fact() == fact);
        let comes_later = |fact: &str| self.reading.said().skip(self.at).any(|said| said.fact() == fact);
        let loops = |fact: &str| repeats.contains(fact) && came_before(fact);
        let first = wanted.iter().find(|fact| !fact.is_empty()).map(|fact| (*fact).to_owned());
        match first {
            _ if wanted.contains(&got.as_str()) => MismatchKind::Wrong(got),
            Some(fact) if loops(&fact) && loops(&got) => MismatchKind::Missing(fact),
            _ if loops(&got) => MismatchKind::GoesOn(got),
            // It has entered a loop that it should have passed by.
            Some(fact) if repeats.contains(&got) && comes_later(&fact) => MismatchKind::GoesOn(got),
            // A program that has rolled on has not stopped, but has left that unsaid.
            Some(fact) if loops(&fact) && self.dice_between() > 0 => MismatchKind::Missing(fact),
            Some(fact) if loops(&fact) => MismatchKind::StopsEarly(fact),
            Some(fact) if !came_before(&got) => MismatchKind::Missing(fact),
            _ => MismatchKind::Extra(got),
        }
    }
}
