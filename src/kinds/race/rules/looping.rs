//! Faults in how the race loop runs and stops.

use super::boundaries::Charged;
use super::case::RaceCase;
use super::course::is_right_limit;
use super::finish;
use super::race::{ENDS_EARLY, RACE_BREAKS, RACE_REPEATS, RACER_NOT_MOVED, RACES_ON, SHARED_DRAW, TICK_LIMIT};
use crate::core::Value;
use crate::core::prose::on_square;
use crate::engine::probe::{self, FaultKind};
use crate::engine::statistics::{Shortfall, independence};
use crate::engine::verdict::Claim;
use crate::kinds::race::counting::OTHER_ALARMS;
use crate::kinds::race::evidence::{Origin, Race, RaceEnd, RacePart, Source};

/// `count_is_lost` if the ticks may be counted by a member that fails or is left out.
pub fn claims(case: &RaceCase, ends: &Charged, sound: [bool; 2], count_is_lost: bool) -> Vec<Claim> {
    let races_on = races_on(case, ends);
    // A loop that joins its tests wrongly goes on past the finish and past the limit alike.
    let limit = limit(case).filter(|_| case.course.limit.is_some() || !count_is_lost && races_on.is_none());
    // A loop that only counts has one wrong condition, in which the count stands for the finish.
    let only_counts = case.spec.race.tick_limits.is_empty() || case.java.is_some_and(|java| java.loop_only_counts());
    let begun_again = begun_again(case);
    let limit = limit.filter(|_| !(races_on.is_some() && only_counts) && begun_again.is_none());
    let is_endless = races_on.is_some() || limit.is_some() || sound != [true; 2];
    let not_moved = not_moved(case).or_else(|| {
        (0..2).filter(|&racer| sound[racer] && races_on.is_none()).find_map(|racer| left_out_at_the_end(case, racer))
    });
    let claims = [
        begun_again.or_else(|| repeats(case)),
        shared_draw(case),
        not_moved,
        stops_too_soon(case, is_endless).or(races_on),
        limit,
    ];
    claims.into_iter().flatten().map(|claim| claim.or_near(case.loop_place())).collect()
}

fn begun_again(case: &RaceCase) -> Option<Claim> {
    let race =
        case.looped().find(|race| race.end == RaceEnd::BegunAgain && case.course.deciding_turn(race).is_none())?;
    let message = format!("After {} ticks with nobody home, the race starts all over again", race.ticks.low);
    let hint = "The positions are set to the start inside a loop. Set them once, and go on until a racer finishes.";
    Some(case.seen_at_end(&RACE_REPEATS, message, race).hint(hint))
}

fn repeats(case: &RaceCase) -> Option<Claim> {
    let message = "When the race is over, it starts all over again";
    match case.java.filter(|_| case.evidence.is_sharp) {
        Some(java) => (java.study.main.is_some() && java.study.ordinary.run.end == probe::End::Restarted)
            .then(|| java.seen_in_ordinary_run(&RACE_REPEATS, message)),
        None => case
            .looped()
            .find(|race| race.end == RaceEnd::Repeated)
            .map(|race| case.seen_at_end(&RACE_REPEATS, message, race)),
    }
}

fn shared_draw(case: &RaceCase) -> Option<Claim> {
    let message = format!(
        "One random number moves both {} and {}: the step of one gives away the step of the other",
        case.the(0),
        case.the(1)
    );
    let place = case.inside().and_then(|inside| inside.shared_die.clone());
    let witness = independence(&case.evidence.pairs, OTHER_ALARMS).refutation()?;
    Some(case.claim(&SHARED_DRAW, message).given(witness).at(place))
}

fn not_moved(case: &RaceCase) -> Option<Claim> {
    if let Some((racer, calls)) = (0..2).find_map(|racer| Some((racer, case.inside()?.calls_per_tick[racer]?))) {
        let how_often = match calls {
            0.0 => "is never called by the race loop",
            ..1.0 => "is not called in every tick",
            _ => "is called more than once in a tick",
        };
        return Some(case.claim(&RACER_NOT_MOVED, format!("{} {how_often}", case.mover(racer))));
    }
    case.looped().filter(|race| race.grounds.is_ok()).find_map(|race| {
        let deciding = case.course.deciding_turn(race);
        let turns = (0..deciding.map_or(race.turns.len(), |turn| turn + 1)).flat_map(|index| [(index, 0), (index, 1)]);
        let mut skipped =
            turns.filter(|&(index, racer)| race.turns[index].skipped[racer] && !race.fails_in(Some(index)));
        let (index, racer) =
            skipped.find(|&(index, racer)| Some(index) != deciding || !need_not_move_last(case, racer))?;
        let other = on_square(race.turns[index].after[1 - racer].low);
        let message =
            format!("{} gets no move in the tick in which {} lands {other}", case.titled(racer), case.the(1 - racer));
        Some(case.seen(&RACER_NOT_MOVED, message, race, Some(index)))
    })
}

/// Where a tie may go to the other racer, the race is settled once that one is home.
fn need_not_move_last(case: &RaceCase, racer: usize) -> bool {
    case.spec.race.tie_may_go_to.as_deref() == Some(case.spec.racer_id(1 - racer))
}

/// From frames alone, a skipped last move shows only in that the racer stands still then.
fn left_out_at_the_end(case: &RaceCase, racer: usize) -> Option<Claim> {
    let (table, mut moves, mut example) = (&case.tables[racer], Shortfall::default(), None);
    for race in case.looped().filter(|race| race.origin == Origin::Chance && !need_not_move_last(case, racer)) {
        let Some(turn) = case.course.deciding_turn(race).map(|turn| &race.turns[turn]) else { continue };
        let Some((from, to)) = turn.stride(racer).filter(|_| case.course.is_home(&turn.state(), 1 - racer)) else {
            continue;
        };
        // A step that cannot be 0 has a chance of 1, which no test would count.
        moves.record(table.chance(from, |to| to != from).min(0.9), to != from);
        example = example.or((to == from).then_some(race));
    }
    let message = format!("{} does not move in the tick in which {} finishes", case.titled(racer), case.the(1 - racer));
    Some(case.seen_at_end(&RACER_NOT_MOVED, message, example?).given(moves.refutation(OTHER_ALARMS)?))
}

fn races_on(case: &RaceCase, ends: &Charged) -> Option<Claim> {
    let course = &case.course;
    let is_stuck = finish::stuck(case).is_some();
    case.looped().filter(|race| course.goes_on(race) && !is_stuck).find_map(|race| {
        let turn = course.deciding_turn(race)?;
        let state = race.after(Some(turn));
        let is_an_echo = (ends.overshoot || ends.finish) && (0..2).any(|racer| state.past(racer, course.finish[racer]));
        (!is_an_echo).then(|| {
            case.seen(&RACES_ON, format!("The race goes on when {}", case.standing(&state)), race, Some(turn + 2))
                .in_tick(Some(turn))
        })
    })
}

/// Whether what stopped a race with nobody home was a crash or a hang, long before or after any limit.
pub fn breaks_instead_of_timing_out(case: &RaceCase, race: &Race) -> bool {
    race.fatal().is_some() && !is_right_limit(case.spec, race.ticks)
}

/// A race that `is_endless` for a known cause is bound to print too much.
fn stops_too_soon(case: &RaceCase, is_endless: bool) -> Option<Claim> {
    let course = &case.course;
    case.looped().filter(|race| race.is_over() && course.deciding_turn(race).is_none()).find_map(|race| {
        let state = race.last();
        if let Some(failure) = race.fatal() {
            let is_its_own = failure.part == RacePart::Race
                && case.edge_in(race, failure.turn).is_none()
                && !(is_endless && failure.kind == FaultKind::Flood);
            let claim = || {
                case.seen_at_end(&RACE_BREAKS, format!("The program {}", failure.what), race)
                    .fails_at(failure.place.clone())
            };
            return (is_its_own && (!course.is_at_limit(race) || breaks_instead_of_timing_out(case, race))).then(claim);
        }
        // A program whose loop runs too far may still end some races on the true finish.
        if course.is_at_limit(race)
            || course.may_be_won(&state)
            || state.at.iter().any(|square| square.high >= course.last)
        {
            return None;
        }
        let exit =
            if let Source::Probe(run) = &race.source { case.java.and_then(|java| java.exit_place(run)) } else { None };
        let stops = if exit.is_some() { "System.exit stops the race" } else { "The race stops" };
        let message = format!(
            "{stops} after tick {}, when {}",
            race.ticks.low,
            case.standing(&race.after(race.sure_turns().checked_sub(1)))
        );
        Some(case.seen_at_end(&ENDS_EARLY, message, race).at(exit))
    })
}

fn limit(case: &RaceCase) -> Option<Claim> {
    let (course, allowed) = (&case.course, &case.spec.race.tick_limits);
    let expected = allowed.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ");
    let mut unwon = case.looped().filter(|race| course.deciding_turn(race).is_none());
    let (race, message) = match course.limit {
        Some(limit) if is_right_limit(case.spec, limit) => return None,
        Some(limit) => {
            let race = unwon.find(|race| race.finished() && course.is_at_limit(race))?;
            let due = if allowed.is_empty() {
                "it should go on until a racer finishes".to_owned()
            } else {
                format!("expected {expected}")
            };
            (race, format!("The race is stopped after {} ticks; {due}", limit.low))
        }
        None => {
            let longest = (allowed.iter().max()? + case.spec.tolerances.ticks) as i64;
            let race = case.looped().find(|race| race.ticks.low > longest && !course.goes_on(race))?;
            (race, format!("The race is still going after {} ticks; expected a limit of {expected}", race.ticks.low))
        }
    };
    let due = if allowed.is_empty() {
        Value::described("no limit")
    } else {
        Value::Numbers(allowed.iter().map(|&limit| limit as i64).collect())
    };
    let found = course.limit.map_or(Value::described("no limit"), |limit| Value::Number(limit.low));
    let hint =
        if allowed.is_empty() { "This race has no limit. Only a racer at the finish may end the loop." } else { "" };
    Some(case.seen_at_end(&TICK_LIMIT, message, race).compare(due, found).hint(hint))
}
