//! What a finding rests on. A guess may excuse, never accuse.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most false alarms that all the statistical tests of one grading may give together.
pub const FALSE_ALARMS: f64 = 1e-4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// Read in the source, or seen in a run that the program can make.
    #[default]
    Proven,
    /// Shown by statistics, with under 1 false alarm in 10,000 gradings.
    Tested,
}

/// What a charge needs. Nothing turns a [`Guess`] into one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Witness(Certainty);

/// A loose match, a likely layout, an invented answer or a limit of the checker's own.
#[derive(Debug, Clone, PartialEq)]
pub struct Guess(String);

/// Evidence says of itself which of the two it is.
pub type Grounds = Result<Witness, Guess>;

impl Witness {
    /// For the source, the spec's exact words, a variable that was read, an exception or a finished tree of dice.
    pub const PROVEN: Witness = Witness(Certainty::Proven);

    /// For a statistical test that accuses a correct program at this rate.
    pub const fn tested(false_alarms: f64) -> Witness {
        assert!(false_alarms <= FALSE_ALARMS, "the test is too weak to charge on");
        Witness(Certainty::Tested)
    }

    pub fn certainty(self) -> Certainty {
        self.0
    }
}

impl Guess {
    /// `reason` is a sentence that tells the student why the points are undecided.
    pub fn new(reason: impl Into<String>) -> Guess {
        Guess(reason.into())
    }

    pub fn reason(&self) -> &str {
        &self.0
    }
}
