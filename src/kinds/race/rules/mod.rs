//! Rules turn evidence into charges; the scorecard prices them. Each is written once, for steered and watched races.

pub mod behaviour;
mod boundaries;
mod case;
mod claim;
mod constructor;
mod course;
mod drawing;
mod ending;
mod finish;
mod java;
mod liberties;
mod looping;
mod messages;
pub mod methods;
mod move_rows;
mod moves;
pub mod output;
mod race;
mod random;
mod results;
mod running;
mod showing;
mod start;
pub mod trackless;
mod verdicts;

pub use case::Case;
pub use java::Java;

use super::steer::Shape;
use crate::core::{Rule, Scorecard};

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

pub fn judge_java(java: Java, card: &mut Scorecard) {
    methods::judge(&java, card);
    random::judge(&java, card);
    let blame = |evidence: &_| behaviour::blame(&Case::new(java.spec, evidence, Some(java)));
    let mut results = Vec::new();
    match (java.study.evidence(java.spec, blame), &java.study.shape) {
        (Some(evidence), _) => results = behaviour::judge(&Case::new(java.spec, &evidence, Some(java)), card),
        (None, Shape::Untestable(reason)) => return claim::leave_undecided(&behaviour::racing_rules(), reason, card),
        (None, Shape::Broken) => running::fails_at_once(&java, card),
        (None, _) => running::without_dice(&java, card),
    }
    claim::file(constructor::judge(&java), card);
    running::judge_ordinary_run(&java, &results, card);
}
