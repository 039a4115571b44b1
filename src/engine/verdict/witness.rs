//! What a verdict rests on.

use crate::core::Certainty;

/// Evidence that a rule holds or is broken. Only the engine makes one: when it has read source, run a program, finished
/// a tree of dice or done a statistical test.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Witness(Sighted);

/// What was seen, for the log.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::engine) enum Sighted {
    Source { files: usize },
    Compilation { errors: usize },
    Run { dice: usize, bytes: usize },
    Output { bytes: usize },
    Tree { leaves: usize },
    Test { trials: u64, false_alarms: f64 },
}

/// Why there is no witness: a loose match, an answer that the checker made up, or a limit of the checker's own.
#[derive(Debug, Clone, PartialEq)]
pub struct Guess(String);

/// Evidence says of itself which of the two it is.
pub type Grounds = Result<Witness, Guess>;

impl Witness {
    pub(in crate::engine) fn new(sighted: Sighted) -> Witness {
        Witness(sighted)
    }

    pub fn certainty(self) -> Certainty {
        if matches!(self.0, Sighted::Test { .. }) { Certainty::Tested } else { Certainty::Proven }
    }

    /// A verdict with two premises is as certain as the weaker.
    pub fn and(self, other: Witness) -> Witness {
        if other.certainty() > self.certainty() { other } else { self }
    }
}

impl From<Witness> for Grounds {
    fn from(witness: Witness) -> Grounds {
        Ok(witness)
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
