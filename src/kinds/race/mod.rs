//! Grades a race of two racers: by steering its dice or, failing that, by watching its output.

mod observed;
mod rules;
mod spec;
mod study;
#[cfg(test)]
mod tests;
mod transcript;

use std::collections::BTreeMap;

pub use observed::{grade_command, grade_transcript};
pub use rules::GROUPS;
pub use spec::{Bounds, Output, RaceSpec, Racer};
pub use study::Study;

use crate::core::Scorecard;
use crate::engine::probe::{Halt, Probe, Program};
use crate::engine::source::Facts;
use rules::Case;
use transcript::Reader;

/// Grades the Java programs of one assignment.
pub struct Referee {
    spec: RaceSpec,
    reader: Reader,
}

impl Referee {
    pub fn new(spec: RaceSpec) -> Referee {
        Referee { reader: Reader::new(&spec), spec }
    }

    pub fn study(&self, program: &Program, probe: Probe) -> Result<Study, Halt> {
        study::study(study::Lab::new(&self.spec, program, &self.reader, probe))
    }

    /// The student's name for each required method that was found.
    pub fn method_names(&self, facts: &Facts, program: &Program, study: &Study) -> BTreeMap<String, String> {
        rules::methods::names(&Case { spec: &self.spec, facts, program, study })
    }

    pub fn judge(&self, facts: &Facts, program: &Program, study: &Study, card: &mut Scorecard) {
        rules::behaviour::judge(&Case { spec: &self.spec, facts, program, study }, card);
    }
}
