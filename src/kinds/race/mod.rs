//! Grades a race of two racers. Evidence is gathered by steering its dice or by watching its output, and one set of
//! rules judges it.

mod counting;
mod evidence;
mod from_output;
mod reading;
mod rules;
mod spec;

mod steer;
mod table;
#[cfg(test)]
mod tests;
mod watch;

use std::collections::BTreeMap;

pub use from_output::{grade_command, grade_transcript};
pub use rules::GROUPS;
pub use spec::{Bounds, RaceSpec, Racer, Wordings};

use crate::engine::runner::{Result, Runner};
use crate::engine::source::Facts;
use crate::engine::verdict::Scorecard;
use reading::RaceReader;
use rules::Java;
use steer::Study;

/// Grades the Java programs of one assignment.
pub struct RaceGrader {
    spec: RaceSpec,
    reader: RaceReader,
}

impl RaceGrader {
    pub fn new(spec: RaceSpec) -> RaceGrader {
        RaceGrader { reader: RaceReader::new(&spec), spec }
    }

    /// Does all the experiments. Of the rules, only that of the seeds is judged on the way.
    pub fn study<'a>(&'a self, runner: Runner<'a>, card: &mut Scorecard) -> Result<Study<'a>> {
        steer::study(steer::RaceLab::new(&self.spec, &self.reader, runner), card)
    }

    /// The student's name for each required method that was found.
    pub fn method_names(&self, study: &Study) -> BTreeMap<String, String> {
        rules::methods::names(&self.spec, study)
    }

    pub fn judge(&self, facts: &Facts, study: &Study, card: &mut Scorecard) {
        rules::judge_java(Java { spec: &self.spec, facts, program: study.program, study }, card);
    }
}
