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

/// Every rule, in the order of docs/rules.md.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    let files = [
        source::RULES,
        running::RULES,
        methods::RULES,
        constructor::RULES,
        race::RULES,
        boundaries::RULES,
        random::RULES,
        drawing::RULES,
        moves::RULES,
        output::RULES,
        liberties::RULES,
    ];
    files.into_iter().flatten().copied()
}
