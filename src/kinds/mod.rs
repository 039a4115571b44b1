//! The spec file, and the kinds of grading that it names. They all charge one scorecard.

pub mod board;
mod grader;
pub mod kit;
#[cfg(test)]
mod manual;
mod members;
mod mutants;
pub mod race;
pub mod reference;
pub mod running;
mod spec;
pub mod style;
mod whole_run;

pub use grader::{Grader, grade_command, grade_transcript};
pub use members::{RequiredMembers, Signature};
pub use mutants::{Mutant, grade_mutants};
pub use spec::Spec;

use crate::engine::verdict::Rule;

/// The rules, under their headings in docs/rules.md.
fn groups() -> impl Iterator<Item = (&'static str, &'static [&'static Rule])> {
    let general =
        [("The source", style::RULES), ("Required members", members::RULES), ("Running at all", running::RULES)];
    general.into_iter().chain(race::GROUPS.iter().copied()).chain([
        ("Any whole run", whole_run::RULES),
        ("Against a solution", reference::RULES),
        ("A race over a board", board::RULES),
    ])
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    groups().flat_map(|(_, rules)| rules).copied()
}
