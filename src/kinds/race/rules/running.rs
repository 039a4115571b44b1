//! Whether the program runs a race at all.

use super::{Case, Rule, Scorecard};
use crate::engine::probe::{Effect, End};

pub static RULES: &[&Rule] = &[&NOT_SIMULATED];

pub static NOT_SIMULATED: Rule = Rule {
    id: "not-simulated",
    about: "The program prints the same race without drawing any random number. It loses the items that need a \
        race.",
    hint: "The moves must come from random numbers drawn while the program runs.",
};

/// Whatever its parts score, a person should see a program that does not simply work.
pub fn review_ordinary_run(case: &Case, card: &mut Scorecard) {
    let ordinary = &case.study.ordinary;
    let announced = ordinary.lines.iter().any(|line| !line.verdicts.is_empty());
    let background = || ordinary.run.faults().find(|fault| fault.effect == Effect::Background);
    if let Some(fault) = ordinary.run.fatal().or_else(background) {
        let who = if fault.effect == Effect::Background { "A thread of an ordinary run" } else { "An ordinary run" };
        let place =
            fault.place.as_ref().map_or(String::new(), |place| format!(", at {} line {}", place.file, place.line));
        card.review(format!("{who} {}{place}.", case.trouble(fault)));
    } else if !announced && ordinary.run.end == End::CutShort {
        card.review("An ordinary run goes on and on without a result.");
    } else if !announced {
        card.review("An ordinary run ends without a result.");
    }
}
