//! The spec file, and the kinds of grading that it names. They all charge one scorecard.

mod grader;
pub mod kit;
#[cfg(test)]
mod manual;
mod mutants;
pub mod race;
pub mod reference;
pub mod running;
mod spec;
pub mod style;

pub use grader::{Evidence, Grader, grade_command, grade_transcript};
pub use mutants::{Mutant, grade_mutants};
pub use spec::Spec;

use crate::core::Rule;

/// The rules, under their headings in docs/rules.md.
fn groups() -> impl Iterator<Item = (&'static str, &'static [&'static Rule])> {
    let general = [("The source", style::RULES), ("Running at all", running::RULES)];
    general
        .into_iter()
        .chain(race::GROUPS.iter().copied())
        .chain([("Against a solution", reference::RULES), ("A race over a board", reference::board::RULES)])
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    groups().flat_map(|(_, rules)| rules).copied()
}
