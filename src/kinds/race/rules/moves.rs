//! Each racer's table of moves.

use super::boundaries::MissedAim;
use super::case::{RaceCase, percent, signed};
use super::move_rows::{WrongRows, odds_table};
use super::{Rule, Scorecard, finish};
use crate::core::Urgency;
use crate::core::report::RacerOdds;
use crate::engine::probe::FaultKind;
use crate::engine::statistics::Shortfall;
use crate::engine::verdict::Claim;
use crate::engine::verdict::Witness;
use crate::kinds::race::counting::{ENOUGH_MOVES, OTHER_ALARMS, OddsTest};
use crate::kinds::race::evidence::{Elsewhere, Odds, Origin, RacePart, Source, Span, State};
use crate::kinds::race::steer::home;

pub static RULES: &[&Rule] = &[&MOVE_BROKEN, &MOVE_ODDS];

pub static MOVE_BROKEN: Rule = Rule {
    id: "move-broken",
    urgency: Urgency::Hides,
    about: "A move crashes or hangs in the middle of the track, or never moves its racer.",
    hint: "Follow the move by hand for each random number, and check that it changes this racer's position.",
};

pub static MOVE_ODDS: Rule = Rule {
    id: "move-odds",
    urgency: Urgency::Behaviour,
    about: "The chances of the steps differ from the table, both as written and with a correct random helper in \
        place. Each wrong row is charged.",
    hint: "List the random numbers that lead to each move, and the distances that each can give.",
};

/// Returns whether nothing is wrong with the racer's move in the middle of the track.
pub fn judge(case: &RaceCase, racer: usize, drawing_is_sound: bool, card: &mut Scorecard) -> bool {
    let table = case.spec.racer(racer);
    let as_written = case.inside().and_then(|inside| inside.as_written.as_ref());
    let versions = || [&case.evidence.odds].into_iter().chain(as_written).map(|odds| &odds[racer]);
    // A drawing that loses letters hides some steps and not others.
    let is_biased = case.inside().is_none() && !drawing_is_sound;
    let right = versions().find(|odds| fit(case, racer, odds, is_biased).0);
    let odds = right.unwrap_or(&case.evidence.odds[racer]);
    let witness = fit(case, racer, odds, is_biased).1;
    card.apply_only_in(&[0, 1].map(|racer| case.spec.racer(racer).item.as_str()), RULES);
    if odds.samples != Some(0) {
        let is_as_written = as_written.is_some_and(|own| std::ptr::eq(odds, &own[racer]));
        let helper = case.java.filter(|java| java.study.replaces_helper && !is_as_written);
        let replaced = helper.and_then(|java| Some(java.name(java.study.roles.random?).to_owned()));
        let wrong = if right.is_some() { Vec::new() } else { wrong_rows(case, racer, odds).rows };
        card.odds(RacerOdds { replaced, ..odds_table(table, odds, &wrong) });
    }
    let claim = if right.is_some() {
        never_leaves(case, racer).or_else(|| out_of_place(case, racer))
    } else if let Some(cause) = doubt(case, racer) {
        card.unknown_in(&table.item, &format!("The odds of {} cannot be judged, because {cause}.", case.the(racer)));
        return false;
    } else {
        // A correct helper may clear a row, but never adds one.
        let causes =
            versions().map(|odds| WrongRows::of(table, odds, case.spec.tolerances.odds).causes).min().unwrap_or(1);
        broken(case, racer).or_else(|| Some(wrong_odds(case, racer, odds, "").times(causes as f64)))
    };
    if let Some(samples) = odds.samples.filter(|&samples| samples < ENOUGH_MOVES && claim.is_none()) {
        let reason =
            format!("{}'s odds need {ENOUGH_MOVES} usable moves; there were {samples}.{}", table.name, advice(case));
        card.unknown_in(&table.item, &reason);
    }
    // A move that is broken has no odds to speak of.
    if let Some(witness) = witness.filter(|_| claim.as_ref().is_none_or(|claim| !claim.is(&MOVE_BROKEN))) {
        card.holds_in(&table.item, RULES, witness);
    }
    let Some(claim) = claim else { return true };
    card.file(claim.paid_by(&table.item).or_near(case.move_place(racer)));
    false
}

/// Whether the odds are the table's, and the witness of that verdict.
fn fit(case: &RaceCase, racer: usize, odds: &Odds, is_biased: bool) -> (bool, Option<Witness>) {
    /// How far counted chances may be out if the drawing hides some steps.
    const BIAS: f64 = 0.02;
    let table = &case.tables[racer];
    let Some(samples) = odds.samples else { return (odds.fit(&table.odds, case.spec.tolerances.odds), odds.witness) };
    let counts = odds.chances.iter().map(|(&step, chance)| (step, (chance * samples as f64).round() as u64)).collect();
    let is_legal = odds.failing == 0.0 && odds.chances.keys().all(|&step| table.allows(step));
    let test = OddsTest::new(case.spec.racer(racer)).test(&counts);
    (is_legal && (is_biased && odds.fit(&table.odds, BIAS) || !test.is_refuted), Some(test.witness))
}

/// How to get more moves counted.
fn advice(case: &RaceCase) -> &'static str {
    match case.evidence.races.first().map(|race| &race.source) {
        Some(Source::File(_)) => " Put more races in the transcript.",
        Some(Source::Command(_)) if matches!(&case.evidence.races[..], [only] if only.finished()) => {
            " Every run printed the same race."
        }
        Some(Source::Command(_)) if case.evidence.races.iter().any(|race| !race.is_over()) => {
            " A longer --budget gives more."
        }
        _ => "",
    }
}

/// Why wrong odds may not be the move's fault.
fn doubt(case: &RaceCase, racer: usize) -> Option<&'static str> {
    let (java, odds) = (case.java?, &case.evidence.odds[racer]);
    let has_faulty_helper =
        java.study.helper.as_ref().is_some_and(|helper| !helper.is_right(case.spec.tolerances.odds));
    let Some(inside) = case.inside() else {
        return has_faulty_helper.then_some("its callers may make up for the faulty random helper");
    };
    let is_irreplaceable =
        java.study.roles.random.is_some_and(|helper| java.program.method(helper).descriptor != "(II)I");
    let reach = case.tables[0].ahead.max(case.tables[1].ahead);
    if case.course.finish[racer] <= home(case.spec)[racer] + reach && odds.chances.len() > 1 {
        Some("the track is too short")
    } else if is_irreplaceable && has_faulty_helper {
        Some("the faulty random helper cannot be replaced")
    } else if inside.calls_per_tick[racer].is_some()
        && case.evidence.races.iter().all(|race| race.origin != Origin::Apart)
    {
        Some("the race does not make that move once in each tick")
    } else {
        (odds.failing > 0.0 && odds.failure.is_none()).then_some("the race ends while they are measured")
    }
}

fn broken(case: &RaceCase, racer: usize) -> Option<Claim> {
    let (inside, odds) = (case.inside()?, &case.evidence.odds[racer]);
    let always = inside.always_failing.iter().find(|failure| failure.part == RacePart::Move(racer));
    let serious = odds.failure.as_ref().filter(|failure| failure.kind != FaultKind::Crash || odds.chances.is_empty());
    if let Some(failure) = always.or(serious) {
        return Some(
            case.claim(&MOVE_BROKEN, format!("{} {}", case.mover(racer), failure.what)).fails_at(failure.place.clone()),
        );
    }
    let instead = if inside.trespasses[racer] { format!(", but moves {}", case.the(1 - racer)) } else { String::new() };
    odds.chances
        .keys()
        .eq(&[0])
        .then(|| case.claim(&MOVE_BROKEN, format!("{} never moves {}{instead}", case.mover(racer), case.the(racer))))
}

/// Steps are not counted next to the start, so a racer that stays there has none.
fn never_leaves(case: &RaceCase, racer: usize) -> Option<Claim> {
    let mut leaves = Shortfall::default();
    for (_, _, turn) in case.evidence.turns().filter(|(race, _, turn)| race.origin == Origin::Chance && turn.seen) {
        let (from, _) = turn.stride(racer).filter(|(from, to)| from == to)?;
        leaves.record(case.tables[racer].chance(from, |to| to != from), false);
    }
    let (race, witness) = (case.evidence.races.first()?, leaves.refutation(OTHER_ALARMS)?);
    Some(case.seen_at_end(&MOVE_BROKEN, format!("{} never leaves its square", case.titled(racer)), race).given(witness))
}

/// A move that fits the table where it was measured, but does something else as well or elsewhere.
fn out_of_place(case: &RaceCase, racer: usize) -> Option<Claim> {
    let Some(inside) = case.inside() else { return illegal_step(case, racer) };
    if inside.trespasses[racer] {
        let claim = case.claim(&MOVE_ODDS, format!("{} also moves {}", case.mover(racer), case.the(1 - racer)));
        return Some(claim.hint("Check which position each line changes."));
    }
    let is_held_back = finish::stuck(case).is_some_and(|stray| stray.racer == racer);
    let is_its_own = !inside.trespasses[1 - racer] && inside.calls_per_tick[racer].is_none() && !is_held_back;
    let claim = match inside.elsewhere[racer].as_ref().filter(|_| is_its_own) {
        Some(Elsewhere { from, odds, race, turn }) => {
            let race = case.evidence.races.iter().find(|each| each.name == *race)?;
            let when = format!(" when {}", case.standing(&State::resting(from.map(Span::of))));
            case.shown(wrong_odds(case, racer, odds, &when), race, race.turns[*turn].lines.end, Some(*turn))
        }
        None => MissedAim::all(case)
            .find(|stray| is_its_own && stray.racer == racer && stray.near(case).is_none())?
            .claim(case, &MOVE_ODDS),
    };
    Some(claim.hint("The chances of the moves are the same on every square, whoever is ahead."))
}

/// A step between two frames that neither the table nor an end of the track explains.
fn illegal_step(case: &RaceCase, racer: usize) -> Option<Claim> {
    let (table, finish) = (&case.tables[racer], case.course.finish[racer].min(case.course.last));
    let (race, index, (from, to)) = case.evidence.turns().find_map(|(race, index, turn)| {
        let is_judged = (index > 0 || race.pictures_start) && !case.course.is_home(&turn.state(), 1 - racer);
        let is_illegal =
            |&(from, to): &(i64, i64)| is_judged && !table.allows(to - from) && !table.may_be_held(from, to, finish);
        Some((race, index, turn.stride(racer).filter(is_illegal)?))
    })?;
    let message = format!(
        "{} goes from square {from} to {to}, a step of {} that no move allows",
        case.titled(racer),
        signed(to - from)
    );
    Some(case.seen(&MOVE_ODDS, message, race, Some(index)).racer(&case.spec.racer(racer).name))
}

fn wrong_rows<'a>(case: &RaceCase<'a>, racer: usize, odds: &Odds) -> WrongRows<'a> {
    let (table, arms) = (case.spec.racer(racer), case.inside().map_or(&[][..], |inside| &inside.arms[racer]));
    WrongRows::of(table, odds, case.spec.tolerances.odds).by_arms(table, arms)
}

fn wrong_odds(case: &RaceCase, racer: usize, odds: &Odds, when: &str) -> Claim {
    if let Some(claim) = illegal_step(case, racer).filter(|_| case.inside().is_none()) {
        return claim;
    }
    let (table, expected) = (case.spec.racer(racer), &case.tables[racer].odds);
    let wanted = |step: &i64| expected.get(step).copied().unwrap_or(0.0);
    // Rounded, so that equal errors go by their order and not by the last bits of a sum.
    let error = |step: &&i64| ((odds.chance(**step) - wanted(step)).abs() * 1e6).round() as i64;
    let worst = expected.keys().chain(odds.chances.keys()).max_by_key(error).unwrap_or(&0);
    let (step, due) = (signed(*worst), percent(wanted(worst)));
    let symptom = match (&odds.failure, odds.samples) {
        (Some(failure), _) => format!("in {} of ticks the move {}", percent(odds.failing), failure.what),
        (None, Some(samples)) => format!(
            "a step of {step} happens in {:.1}% of {samples} moves; expected {due}",
            odds.chance(*worst) * 100.0
        ),
        (None, None) => {
            format!("a step of {step} happens in {} of ticks; expected {due}", percent(odds.chance(*worst)))
        }
    };
    let rows = wrong_rows(case, racer, odds);
    let advice = rows.advice();
    let claim = case
        .claim(&MOVE_ODDS, format!("The odds of {} do not fit the table{when}{advice}: {symptom}", case.the(racer)));
    let claim = odds
        .failure
        .iter()
        .fold(claim.racer(&table.name).at(rows.place).near(case.move_place(racer)), |claim, failure| {
            claim.fails_at(failure.place.clone())
        });
    fit(case, racer, odds, false).1.into_iter().fold(claim, Claim::given)
}
