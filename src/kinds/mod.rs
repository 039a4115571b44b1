//! The spec file, and the kinds of grading that it names. They all charge one scorecard.

mod grader;
#[cfg(test)]
mod manual;
pub mod race;
pub mod running;
mod spec;
pub mod style;

pub use grader::{Evidence, Grader, grade_command, grade_transcript};
pub use spec::Spec;

use crate::core::Rule;

/// The rules, under their headings in docs/rules.md.
fn groups() -> impl Iterator<Item = (&'static str, &'static [&'static Rule])> {
    [("The source", style::RULES), ("Running at all", running::RULES)].into_iter().chain(race::GROUPS.iter().copied())
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    groups().flat_map(|(_, rules)| rules).copied()
}
