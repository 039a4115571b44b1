//! The race loop and its endings.

use super::case::Part;
use super::ending::Ending;
use super::{Case, Charge, Rule, Scorecard, boundaries};
use crate::engine::probe::{End, Fault};
use crate::kinds::race::study::{Finish, Race, Racing, Track};

pub static RULES: &[&Rule] = &[
    &RACE_MISSING,
    &RACE_BREAKS,
    &RACE_REPEATS,
    &RACER_NOT_MOVED,
    &SHARED_DRAW,
    &ENDS_EARLY,
    &RACES_ON,
    &TICK_LIMIT,
    &WRONG_WINNER,
    &TIE_NOT_ANNOUNCED,
    &TIMEOUT_VERDICT,
    &TIMEOUT_NOT_ANNOUNCED,
    &TIMEOUT_AFTER_FINISH,
];

pub static RACE_MISSING: Rule = Rule {
    id: "race-missing",
    about: "No race is run: there is no loop that moves the racers, or it never starts. Members that exist are \
        still tested on their own.",
    hint: "Check that a loop moves both racers, and that its condition is true when the race begins.",
};

pub static RACE_BREAKS: Rule = Rule {
    id: "race-breaks",
    about: "The race itself crashes or hangs, and no move, drawing or end of the track is to blame.",
    hint: "Go to the marked line and work out the values that its variables hold when it is reached.",
};

pub static RACE_REPEATS: Rule = Rule {
    id: "race-repeats",
    about: "The program runs the race again without being asked. A replay prompt is free.",
    hint: "Count the places that start a race. Creating an object runs its constructor.",
};

pub static RACER_NOT_MOVED: Rule = Rule {
    id: "racer-not-moved",
    about: "A racer is left out of a tick, or moved more than once in it.",
    hint: "Every round of the race loop needs one move of each racer.",
};

pub static SHARED_DRAW: Rule = Rule {
    id: "shared-draw",
    about: "One random number decides both racers' moves, so they are not independent.",
    hint: "Each racer needs a random number of its own in every tick.",
};

pub static ENDS_EARLY: Rule = Rule {
    id: "ends-early",
    about: "The race stops before anyone has finished and before any tick limit.",
    hint: "Check every way out of the race loop: its condition, and each break or return.",
};

pub static RACES_ON: Rule = Rule {
    id: "races-on",
    about: "The race goes on after a racer has reached the finish.",
    hint: "The loop must stop as soon as either racer is home. Try its condition by hand with one racer home \
        and the other not.",
};

pub static TICK_LIMIT: Rule = Rule {
    id: "tick-limit",
    about: "The tick limit is missing, or is none of those that the assignment allows.",
    hint: "Count the ticks, one for each round of the race loop, and stop the loop when the count reaches the \
        limit.",
};

pub static WRONG_WINNER: Rule = Rule {
    id: "wrong-winner",
    about: "A racer finishes alone and is not announced as the one winner.",
    hint: "Follow your result code by hand with the final squares shown here. Exactly one result must be \
        printed.",
};

pub static TIE_NOT_ANNOUNCED: Rule = Rule {
    id: "tie-not-announced",
    about: "Both racers finish in one tick and the one result is not a tie. If they pass the line by different \
        amounts, the further may win.",
    hint: "Both racers move before anyone is judged. Think about which case your result code has to test first.",
};

pub static TIMEOUT_VERDICT: Rule = Rule {
    id: "timeout-verdict",
    about: "After a timeout the leader is not announced as the one winner. When they are level, any one result \
        will do.",
    hint: "Nobody is at the finish after a timeout, so the result has to compare the racers with each other.",
};

pub static TIMEOUT_NOT_ANNOUNCED: Rule = Rule {
    id: "timeout-not-announced",
    about: "The race stops at the tick limit without saying so.",
    hint: "Work out the exact value of your counter when the loop stops, and compare it with the test that \
        guards the message.",
};

pub static TIMEOUT_AFTER_FINISH: Rule = Rule {
    id: "timeout-after-finish",
    about: "A timeout is announced although a racer finished in time.",
    hint: "Print the timeout message only when the loop stopped with nobody home.",
};

pub fn breaks(case: &Case, fault: &Fault) -> Charge {
    RACE_BREAKS
        .charge(crate::core::Witness::PROVEN, format!("The program {}", case.trouble(fault)))
        .at(fault.place.clone())
}

/// For a program whose loop cannot be steered. `sound` tells whose move is right.
pub fn without_scenarios(case: &Case, sound: [bool; 2], card: &mut Scorecard) {
    let (study, run) = (case.study, &case.study.sample.run);
    let ticks = run.ticks.iter().filter(|tick| !tick.draws.is_empty()).count();
    let charge = if let Some(fault) = run.fatal().filter(|fault| case.part(fault) == Part::Race) {
        breaks(case, fault)
    } else if study.race_loop.is_none() && run.fatal().is_none() {
        RACE_MISSING
            .charge(crate::core::Witness::PROVEN, "No race is run: no loop ever moves the racers")
            .at(case.loop_place())
    } else if ticks < 4 && run.finished() && sound == [true; 2] {
        ENDS_EARLY
            .charge(
                crate::core::Witness::PROVEN,
                format!("The race stops after tick {ticks}, with nobody at the finish"),
            )
            .at(case.loop_place())
    } else {
        let reason = "The race could not be steered into its endings.";
        return card.items_of(RULES).iter().for_each(|item| card.undecided(item, reason));
    };
    card.add(case.shown_in_ordinary_run(charge));
}

/// Faults in how the loop runs and stops.
pub fn loop_faults(case: &Case, racing: &Racing, track: &Track, ends: &boundaries::Charged) -> Vec<Charge> {
    let repeats = (case.study.main.is_some() && case.study.ordinary.run.end == End::Restarted).then(|| {
        case.shown_in_ordinary_run(
            RACE_REPEATS.charge(crate::core::Witness::PROVEN, "When the race is over, it starts all over again"),
        )
    });
    let shared = racing.moves.shared_draw.as_ref().map(|stack| {
        let message = format!("One random number moves both {} and {}", case.the(0), case.the(1));
        let in_loop = stack
            .iter()
            .rposition(|&site| case.study.drivers.contains(&case.program.method(case.program.sites[site].point).point));
        SHARED_DRAW
            .charge(crate::core::Witness::PROVEN, message)
            .at(case.program.place_of(&stack[..in_loop.map_or(stack.len(), |at| at + 1)]))
    });
    let faults = [repeats, shared, not_moved(case, racing, track), stops_wrongly(case, track, ends)];
    faults.into_iter().flatten().map(|charge| charge.or_at(case.loop_place())).collect()
}

fn not_moved(case: &Case, racing: &Racing, track: &Track) -> Option<Charge> {
    if let Some((racer, calls)) = (0..2).find_map(|racer| Some((racer, racing.calls_per_tick[racer]?))) {
        let how_often = match calls {
            0.0 => "is never called by the race loop".to_owned(),
            ..1.0 => "is not called in every tick".to_owned(),
            _ => "is called more than once in a tick".to_owned(),
        };
        return Some(
            RACER_NOT_MOVED.charge(crate::core::Witness::PROVEN, format!("{} {how_often}", case.mover(racer))),
        );
    }
    track.races.iter().find_map(|race| {
        let turns = Ending::deciding_turn(case, track, race).map_or(race.turns.len(), |turn| turn + 1);
        let (index, racer) =
            (0..turns.min(race.turns.len())).flat_map(|index| [(index, 0), (index, 1)]).find(|&(index, racer)| {
                let turn = &race.turns[index];
                // Where a tie may go to the first racer, the second need not move once the first is home.
                let settled = case.spec.race.tie_may_go_to.as_deref() == Some(case.spec.racer_id(1 - racer))
                    && index + 1 == turns;
                turn.skipped[racer] && !settled && race.run.ticks[index].faults.is_empty()
            })?;
        let other = race.turns[index].after[1 - racer];
        let message = format!(
            "{} gets no move in the tick in which {} goes to square {other}",
            case.titled(racer),
            case.the(1 - racer)
        );
        Some(case.shown(RACER_NOT_MOVED.charge(crate::core::Witness::PROVEN, message), race, Some(index)))
    })
}

fn stops_wrongly(case: &Case, track: &Track, ends: &boundaries::Charged) -> Option<Charge> {
    let stuck_short = |finish: &Finish| matches!(finish, Finish::Stuck(square) if *square < case.last_square(track));
    let stuck = track.finish.iter().flatten().any(stuck_short);
    track.races.iter().find_map(|race| {
        let Some(turn) = Ending::deciding_turn(case, track, race) else {
            let (ticks, last) = (race.turns.len(), race.turns.len().checked_sub(1));
            if track.limit.is_some_and(|limit| ticks >= limit && !breaks_instead_of_timing_out(case, race))
                || case.edge(track, race, last).is_some() && race.run.fatal().is_some()
            {
                return None;
            }
            let charge = match race.run.fatal() {
                Some(fault) => Some(breaks(case, fault)).filter(|_| case.part(fault) == Part::Race)?,
                None if race.run.finished() => ENDS_EARLY.charge(
                    crate::core::Witness::PROVEN,
                    format!("The race stops after tick {ticks}, when {}", case.standing(race.end)),
                ),
                None => return None,
            };
            return Some(case.shown(charge, race, Some(ticks)));
        };
        let overshot = race
            .turns
            .get(turn)
            .is_some_and(|turn| (0..2).any(|racer| turn.aim(racer) > case.finish_square(track, racer)));
        (race.turns.len() > turn + 1 && !stuck && !(overshot && (ends.overshoot || ends.finish))).then(|| {
            let message = format!("The race goes on when {}", case.standing(race.turns[turn].after));
            case.shown(RACES_ON.charge(crate::core::Witness::PROVEN, message), race, Some(turn + 2))
        })
    })
}

fn is_right_limit(case: &Case, limit: usize) -> bool {
    case.spec.race.tick_limits.iter().any(|allowed| allowed.abs_diff(limit) <= case.spec.tolerances.ticks)
}

/// Whether what stopped a race with nobody home was a crash or a hang, long before or after any limit.
pub fn breaks_instead_of_timing_out(case: &Case, race: &Race) -> bool {
    race.run.fatal().is_some() && !is_right_limit(case, race.turns.len())
}

pub fn limit_fault(case: &Case, track: &Track) -> Option<Charge> {
    let allowed = &case.spec.race.tick_limits;
    let expected = allowed.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ");
    let mut holds = track
        .races
        .iter()
        .filter(|race| race.name.starts_with("timeout-") && Ending::deciding_turn(case, track, race).is_none());
    let (race, message) = match track.limit {
        None if allowed.is_empty() => return None,
        Some(limit)
            if holds.clone().any(|race| race.turns.len() == limit && breaks_instead_of_timing_out(case, race)) =>
        {
            return None;
        }
        Some(limit) if allowed.is_empty() => {
            (holds.next()?, format!("The race gives up after {limit} ticks; it should go on until a racer finishes"))
        }
        Some(limit) if !is_right_limit(case, limit) => {
            (holds.next()?, format!("The race times out after {limit} ticks; expected {expected}"))
        }
        _ => {
            let race = holds.find(|race| race.run.end == End::CutShort)?;
            (race, format!("The race is still going after {} ticks; expected a limit of {expected}", race.turns.len()))
        }
    };
    Some(case.shown(
        TICK_LIMIT.charge(crate::core::Witness::PROVEN, message).at(case.loop_place()),
        race,
        Some(race.turns.len()),
    ))
}
