//! The helper that draws a number between two limits, and the seeding of the generator.

use super::case::percent;
use super::java::Java;
use super::{Rule, Scorecard};
use crate::core::Urgency;
use crate::core::Value;
use crate::core::prose::ranges;
use crate::engine::probe::{FaultKind, LimitOrder};
use crate::engine::verdict::Claim;
use crate::kinds::race::steer::{HelperCall, HelperOdds};

pub static RULES: &[&Rule] = &[&RANDOM_BROKEN, &RANDOM_UNUSED, &RANDOM_RANGE, &RANDOM_UNEVEN, &RANDOM_SEED];

/// A race that rolls so many dice without the helper does not need it.
const MANY_DRAWS: usize = 60;

pub static RANDOM_BROKEN: Rule = Rule {
    id: "random-broken",
    urgency: Urgency::Hides,
    about: "The helper ignores its arguments, is not random, crashes or hangs.",
    hint: "The result must be random, and must depend on both limits.",
};

pub static RANDOM_UNUSED: Rule = Rule {
    id: "random-unused",
    urgency: Urgency::Behaviour,
    about: "The helper is never called.",
    hint: "Use the helper wherever a move needs a random number.",
};

pub static RANDOM_RANGE: Rule = Rule {
    id: "random-range",
    urgency: Urgency::Hides,
    about: "The helper leaves out a value between its limits, or returns one outside them.",
    hint: "Count how many values lie between the limits, both included, and compare that with how many your \
        formula can give.",
};

pub static RANDOM_UNEVEN: Rule = Rule {
    id: "random-uneven",
    urgency: Urgency::Hides,
    about: "The helper returns the right values with unequal chances.",
    hint: "Rounding and remainders favour some values. Each value needs an equal share of the random range.",
};

pub static RANDOM_SEED: Rule = Rule {
    id: "random-seed",
    urgency: Urgency::Behaviour,
    about: "A generator has a constant seed, two get the same one, or one is seeded from the clock for each draw. \
            Seeding once from the clock is free.",
    hint: "The same seed always gives the same numbers. One generator without a seed is all that a race needs.",
};

pub fn judge(java: &Java, card: &mut Scorecard) {
    let of_the_helper = [&RANDOM_BROKEN, &RANDOM_UNUSED, &RANDOM_RANGE, &RANDOM_UNEVEN];
    if !java.spec.class.iter().flat_map(|class| class.methods.values()).any(|method| method.does == "random") {
        card.leave_out(&of_the_helper);
    }
    let (Some(point), Some(helper)) = (java.study.roles.random, &java.study.helper) else { return };
    let (name, place, run) = (java.name(point), Some(java.method_place(point)), &java.study.ordinary.run);
    let both_move = java.study.roles.moves.iter().flatten().all(|&method| run.visits[method] > 0);
    if !java.program.method(point).called || run.visits[point] == 0 && both_move && run.draws().count() > MANY_DRAWS {
        card.file(java.claim(&RANDOM_UNUSED, format!("{name} is never called by the race")).at(place));
    } else if let Some(exit) = &helper.exit {
        let claim = java.claim(&RANDOM_BROKEN, format!("{name} ends the whole program with System.exit"));
        card.file(claim.fails_at(java.program.place_of(exit)));
    } else if helper.calls.is_empty() {
        card.unknown(&[&RANDOM_RANGE], &format!("{name} cannot be called on its own with two limits."));
    } else if helper.is_home_made() {
        card.unknown(&[&RANDOM_RANGE], &format!("{name} makes its own random numbers, which cannot be controlled."));
    } else {
        let claim = fault(java, name, helper);
        // They are tried in this order, and the first that is broken speaks for the rest.
        let in_order = [&RANDOM_UNUSED, &RANDOM_BROKEN, &RANDOM_RANGE, &RANDOM_UNEVEN].into_iter();
        let held = Vec::from_iter(in_order.take_while(|rule| claim.as_ref().is_none_or(|claim| !claim.is(rule))));
        card.holds(&held, helper.calls[0].odds.witness.map_or_else(|| java.study.sample.run.grounds(), Ok));
        card.extend(claim.map(|claim| claim.or_near(place)));
    }
}

fn fault(java: &Java, name: &str, helper: &HelperOdds) -> Option<Claim> {
    let tolerance = java.spec.tolerances.odds;
    let wrong: Vec<&HelperCall> =
        helper.calls.iter().filter(|call| !call.odds.fit(&call.expected(), tolerance)).collect();
    let written = |call: &HelperCall| match helper.order {
        LimitOrder::LowFirst => format!("{name}({}, {})", call.low, call.high),
        LimitOrder::HighFirst => format!("{name}({}, {})", call.high, call.low),
    };
    let returned = |call: &HelperCall| -> Vec<i64> { call.odds.chances.keys().copied().collect() };
    let compared = |claim: Claim, call: &HelperCall| {
        claim.compare(Value::Numbers((call.low..=call.high).collect()), Value::Numbers(returned(call)))
    };
    let first = *wrong.first()?;

    if let Some((call, fault)) = wrong.iter().find_map(|call| Some((call, call.odds.failure.as_ref()?))) {
        let always = helper.calls.iter().all(|call| call.odds.chances.is_empty());
        let rule = if always || fault.kind != FaultKind::Crash { &RANDOM_BROKEN } else { &RANDOM_RANGE };
        return Some(java.claim(rule, format!("{} {}", written(call), fault.what)).fails_at(fault.place.clone()));
    }
    if helper.calls.iter().all(|call| call.odds.chances.len() == 1) {
        let message = format!("{} always returns {}", written(first), ranges(&returned(first)));
        return Some(compared(java.claim(&RANDOM_BROKEN, message), first));
    }
    if helper.calls.iter().all(|call| returned(call) == returned(first)) {
        let message =
            format!("{name} ignores its arguments: it returns {} whatever the limits are", ranges(&returned(first)));
        return Some(compared(java.claim(&RANDOM_BROKEN, message), first));
    }
    for call in &wrong {
        let outside: Vec<i64> =
            returned(call).into_iter().filter(|value| !(call.low..=call.high).contains(value)).collect();
        let absent: Vec<i64> = (call.low..=call.high).filter(|value| !call.odds.chances.contains_key(value)).collect();
        let faults = [("can return", outside), ("never returns", absent)];
        let faults = faults
            .iter()
            .filter(|(_, values)| !values.is_empty())
            .map(|(verb, values)| format!("{verb} {}", ranges(values)));
        let faults = faults.collect::<Vec<_>>().join(", and ");
        if !faults.is_empty() {
            return Some(compared(java.claim(&RANDOM_RANGE, format!("{} {faults}", written(call))), call));
        }
    }
    let by_chance = |a: &(&i64, &f64), b: &(&i64, &f64)| a.1.total_cmp(b.1);
    let (rare, common) = (first.odds.chances.iter().min_by(by_chance)?, first.odds.chances.iter().max_by(by_chance)?);
    let actual = format!("{} in {} of calls but {} in {}", rare.0, percent(*rare.1), common.0, percent(*common.1));
    let expected = format!("each value in {} of calls", percent(1.0 / first.odds.chances.len() as f64));
    Some(
        java.claim(&RANDOM_UNEVEN, format!("{} returns {actual}", written(first)))
            .compare(Value::Described(expected), Value::Described(actual)),
    )
}
