//! Holds each claim to what the program does when nothing in it is cut short or replaced.
//!
//! A run is a function of its script. So the race behind a claim is the unaltered program's up to the first method that
//! was cut short, and the unaltered program fails right there.

use super::boundaries::{self, OVERSHOOT, START_WALL};
use super::case::{RaceCase, TrackEnd};
use super::drawing::{self, DRAWING_CRASH};
use super::race::{RACE_BREAKS, RACES_ON};
use super::{Scorecard, moves, random};
use crate::core::Urgency;
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::{Failure, Race, RacePart};

pub fn against_the_unaltered_program(case: &RaceCase, card: &mut Scorecard) {
    let Some(java) = case.java else { return };
    let failure_before = |claim: &Claim| {
        let (name, tick) = claim.moment().filter(|_| !claim.is_failure_at(None))?;
        let race = case.evidence.races.iter().find(|race| race.name == name)?;
        // The test that should end a race is made as the next round of the loop begins.
        let is_in_the_test = |failure: &Failure| {
            claim.is(&RACES_ON) && failure.part == RacePart::Race && failure.turn == tick.map(|tick| tick + 1)
        };
        let is_earlier = |failure: &&Failure| !failure.fatal && (failure.turn <= tick || is_in_the_test(failure));
        Some((race, race.failures.iter().find(is_earlier)?))
    };
    // A racer that a charged fault has put in the wrong place may make any code fail.
    let misplacing = [moves::RULES, boundaries::RULES, drawing::RULES, random::RULES].concat();
    let is_cause = |claim: &&Claim| failure_before(claim).is_none() && misplacing.iter().any(|rule| claim.is(rule));
    let (has_cause, charged) = (card.charges().any(|claim| is_cause(&claim)), Vec::from_iter(card.charges().cloned()));
    let is_paid =
        |failure: &Failure| has_cause || charged.iter().any(|claim| claim.is_failure_at(failure.place.as_ref()));

    let helper = java.study.roles.random.filter(|_| java.study.replaces_helper);
    let helper = helper.map(|method| format!("a correct {} in place of yours", java.name(method)));
    let left_out = case.inside().into_iter().flat_map(|inside| &inside.left_out);
    let left_out: Vec<String> = left_out.map(|&method| format!("{} left out", java.name(method))).collect();
    let mut crash = None;
    card.revise(|claim| {
        let is_steered =
            claim.moment().is_some_and(|(name, _)| case.evidence.races.iter().any(|race| race.name == name));
        let mut changes = Vec::from_iter(helper.clone().filter(|_| is_steered || claim.is(&moves::MOVE_ODDS)));
        changes.extend(left_out.iter().filter(|_| is_steered).cloned());
        match failure_before(&claim) {
            // A text is the same however the program came to print it.
            _ if claim.urgency() >= Urgency::Wording => return Some(claim),
            Some((race, failure)) if !is_paid(failure) && !misplacing.iter().any(|rule| claim.is(rule)) => {
                crash.get_or_insert((race, failure));
                return None;
            }
            Some((_, failure)) => changes.push(set_aside(failure)),
            None => {}
        }
        Some(if changes.is_empty() { claim } else { claim.seen_with(&changes.join(" and ")) })
    });
    card.extend(crash.map(|(race, failure)| failure_claim(case, race, failure)));
}

fn set_aside(failure: &Failure) -> String {
    let line = failure.place.as_ref().map_or(String::new(), |place| format!(" at line {}", place.line));
    format!("the failure{line} set aside, where the program {}", failure.what)
}

fn failure_claim(case: &RaceCase, race: &Race, failure: &Failure) -> Claim {
    let state = race.after(failure.turn);
    let rule = match (case.edge_in(race, failure.turn), failure.part) {
        (Some(TrackEnd::Start(_)), _) => &START_WALL,
        (Some(TrackEnd::Finish(_)), _) => &OVERSHOOT,
        (None, RacePart::Drawing) => &DRAWING_CRASH,
        (None, _) if case.course.may_be_won(&state) => &OVERSHOOT,
        (None, _) => &RACE_BREAKS,
    };
    let message = format!("When {}, the program {}", case.standing(&state), failure.what);
    case.seen(rule, message, race, failure.turn).fails_at(failure.place.clone())
}
