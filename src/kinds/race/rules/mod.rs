//! Rules turn evidence into charges; the scorecard prices them.

pub mod behaviour;
pub mod boundaries;
mod case;
pub mod constructor;
pub mod drawing;
mod ending;
mod liberties;
mod messages;
pub mod methods;
mod move_rows;
pub mod moves;
pub mod output;
pub mod race;
pub mod random;
mod running;
mod verdicts;

pub use crate::core::{Charge, Rule, Scorecard};
pub use case::Case;

/// The rules, under their headings in docs/rules.md.
pub static GROUPS: &[(&str, &[&Rule])] = &[
    ("Simulating at all", running::RULES),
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
