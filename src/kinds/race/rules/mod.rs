//! Rules turn evidence into charges; the scorecard prices them. Each is written once, for steered and watched races.

pub mod behaviour;
mod boundaries;
mod case;
mod confirm;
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
mod move_arms;
mod move_rows;
mod moves;
pub mod output;
mod race;
mod random;
mod results;
mod running;
pub mod seen;
mod showing;
mod start;
pub mod trackless;
mod verdicts;

pub use case::RaceCase;
pub use java::Java;
pub(super) use random::RANDOM_SEED;

use super::steer::Testability;
use crate::engine::probe::End;
use crate::engine::verdict::{Rule, Scorecard};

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
    let blame = |evidence: &_| behaviour::blame(&RaceCase::new(java.spec, evidence, Some(java)));
    let mut results = Vec::new();
    match (java.study.evidence(java.spec, blame), &java.study.shape) {
        (Some(evidence), _) => {
            let case = RaceCase::new(java.spec, &evidence, Some(java));
            results = behaviour::judge(&case, card);
            confirm::against_the_unaltered_program(&case, card);
        }
        (None, Testability::Untestable(reason)) => {
            // The banner comes before anything that could not be tested.
            let run = &java.study.sample.run;
            let has_begun = run.end == End::RunsFreely || run.draws().next().is_some();
            card.extend(running::banner(&java).into_iter().filter(|_| has_begun && !run.output.is_empty()));
            card.unknown(&behaviour::racing_rules(), reason);
            constructor::judge(&java, card);
            return card.stop(reason);
        }
        (None, Testability::Broken) => running::fails_at_once(&java, card),
        (None, _) => running::without_dice(&java, card),
    }
    constructor::judge(&java, card);
    running::judge_ordinary_run(&java, &results, card);
    seen::hide_echoes(card);
    if matches!(java.study.shape, Testability::Racing(_, Some(_))) {
        card.stop(verdicts::NOT_STEERED);
    }
    let race_loop = java.study.race_loop.map(|point| java.program.points[point].place.clone());
    card.revise(|claim| Some(claim.in_loop(race_loop.clone())));
}
