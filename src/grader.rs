//! Takes one Java submission from its sources to its report.

use crate::error::Result;
use crate::report::Report;
use crate::rules::Scorecard;
use crate::spec::Spec;
use crate::submission::Submission;

/// Holds what submissions may share: the JDK and a warm compiler. Safe to use from several threads.
pub struct Grader<'a> {
    spec: &'a Spec,
}

impl<'a> Grader<'a> {
    pub fn new(spec: &'a Spec) -> Result<Self> {
        Ok(Self { spec })
    }

    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        let mut card = Scorecard::new(self.spec);
        submission.notes.iter().for_each(|note| card.note(note));
        for item in self.spec.items.keys() {
            card.undecided(item, "The program was not run.");
        }
        Ok(card.finish())
    }
}
