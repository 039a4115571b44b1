//! Rules turn evidence into charges; the scorecard prices them.

pub mod behaviour;
pub mod boundaries;
mod case;
pub mod constructor;
pub mod drawing;
mod ending;
mod liberties;
#[cfg(test)]
mod manual;
mod messages;
pub mod methods;
mod move_rows;
pub mod moves;
pub mod output;
pub mod race;
pub mod random;
pub mod running;
mod scorecard;
pub mod source;
mod verdicts;

pub use case::Case;
pub use scorecard::{Charge, Scorecard};

/// One kind of fault. The spec says which item pays for it, and how much.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// What it charges for and what it leaves alone, for docs/rules.md.
    pub about: &'static str,
    /// Points a beginner the right way without giving the solution.
    pub hint: &'static str,
}

/// The rules, under their headings in docs/rules.md.
static GROUPS: &[(&str, &[&Rule])] = &[
    ("The source", source::RULES),
    ("Running at all", running::RULES),
    ("Required methods", methods::RULES),
    ("Where the race is run", constructor::RULES),
    ("The race and its endings", race::RULES),
    ("Start and finish", boundaries::RULES),
    ("Random numbers", random::RULES),
    ("The drawing", drawing::RULES),
    ("Moves", moves::RULES),
    ("Output", output::RULES),
    ("Free readings", liberties::RULES),
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| *rules).copied()
}
