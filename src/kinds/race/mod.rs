//! Grades a race of two racers. Evidence is gathered by steering its dice or by watching its output, and one set of
//! rules judges it.

mod evidence;
mod from_output;
mod reading;
mod rules;
mod spec;
mod statistics;
mod steer;
mod table;
#[cfg(test)]
mod tests;
mod watch;

use std::collections::BTreeMap;

pub use from_output::{grade_command, grade_transcript};
pub use rules::GROUPS;
pub use spec::{Bounds, Output, RaceSpec, Racer};
pub use steer::Study;

use crate::core::Scorecard;
use crate::engine::probe::{Halt, Probe, Program};
use crate::engine::source::Facts;
use reading::Reader;
use rules::Java;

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
        steer::study(steer::Lab::new(&self.spec, program, &self.reader, probe))
    }

    /// The student's name for each required method that was found.
    pub fn method_names(&self, facts: &Facts, program: &Program, study: &Study) -> BTreeMap<String, String> {
        rules::methods::names(&Java { spec: &self.spec, facts, program, study })
    }

    pub fn judge(&self, facts: &Facts, program: &Program, study: &Study, card: &mut Scorecard) {
        rules::judge_java(Java { spec: &self.spec, facts, program, study }, card);
    }
}
