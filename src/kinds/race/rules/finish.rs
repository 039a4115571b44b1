//! Faults at the finish.

use super::boundaries::{Ends, FINISH_SQUARE, MissedAim, OVERSHOOT};
use super::case::{RaceCase, TrackEnd};
use crate::core::Value;
use crate::core::prose::on_square;
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::{Race, Span, State};
use crate::kinds::race::reading::Who;

pub fn square(ends: &Ends) -> Option<Claim> {
    let (case, course) = (ends.case, &ends.case.course);
    let compared = |claim: Claim, square: i64| claim.compare(Value::Square(course.last), Value::Square(square));
    if let Some(racer) = (0..2).find(|&racer| course.wins_alone[racer] && course.finish[racer] != course.last) {
        let own = course.finish[racer];
        let who = if course.finish[0] == course.finish[1] { "a racer".to_owned() } else { case.the(racer) };
        let message =
            format!("The race ends when {who} reaches square {own}; expected {}{}", course.last, case.numbering());
        let furthest = |race: &Race| race.turns.iter().map(|turn| turn.after[racer].high).max().unwrap_or(0);
        let ends_there = |race: &&Race| race.is_over() && race.last().at[racer].holds(own);
        let shows_it = case.looped().filter(|race| furthest(race) >= own.min(course.last));
        let race = shows_it.min_by_key(|race| (race.grounds.is_err(), !ends_there(race)))?;
        let claim = compared(case.seen_at_end(&FINISH_SQUARE, message, race), own).near(case.loop_place());
        return Some(course.tested.into_iter().fold(claim, Claim::given));
    }
    if let Some(stray) = stuck(case).filter(|stray| ends.sound[stray.racer]) {
        let message = format!(
            "{} can never get past square {}; the finish is {}{}",
            case.titled(stray.racer),
            stray.landed,
            course.last,
            case.numbering()
        );
        return Some(
            compared(case.seen(&FINISH_SQUARE, message, stray.race, Some(stray.turn)), stray.landed)
                .near(case.move_place(stray.racer)),
        );
    }
    Some(ends.stray_near(TrackEnd::Finish)?.claim(case, &FINISH_SQUARE))
}

/// A step that is held back on the furthest square that its racer ever reaches, short of the finish.
pub fn stuck<'a>(case: &'a RaceCase) -> Option<MissedAim<'a>> {
    let furthest =
        [0, 1].map(|racer| case.evidence.turns().filter_map(|(_, _, turn)| turn.stride(racer)).map(|(_, to)| to).max());
    let is_held = |stray: &MissedAim| stray.landed < stray.aim && Some(stray.landed) == furthest[stray.racer];
    MissedAim::all(case).find(|stray| is_held(stray) && !case.course.wins_alone[stray.racer])
}

pub fn overshoot(ends: &Ends) -> Option<Claim> {
    let (case, course) = (ends.case, &ends.case.course);
    let claim = |racer: usize, outcome: String| format!("When {} jumps past the finish, {outcome}", case.the(racer));
    let lands_safely = |racer: usize| {
        let square = Span::of(course.finish[racer].min(course.last));
        let mut landings = case
            .evidence
            .turns()
            .filter(|(_, _, turn)| turn.aim[racer] == square && case.edge(&turn.state()).is_none());
        landings.all(|(race, index, _)| {
            !race.fails_in(Some(index)) && (index + 1 < race.turns.len() || !race.fails_in(Some(index + 1)))
        })
    };
    let is_judged = |racer: usize| course.wins_alone[racer] || !case.evidence.is_sharp;
    let past_safe_finish = |edge: TrackEnd| {
        if let TrackEnd::Finish(racer) = edge {
            Some(racer).filter(|&racer| is_judged(racer) && lands_safely(racer))
        } else {
            None
        }
    };
    if let Some((race, failure, racer)) = ends.failure_at(past_safe_finish) {
        return Some(
            case.seen(&OVERSHOOT, claim(racer, format!("the program {}", failure.what)), race, failure.turn)
                .fails_at(failure.place.clone()),
        );
    }
    for (race, index, turn) in
        case.evidence.turns().filter(|(race, index, turn)| turn.seen && !race.fails_in(Some(*index)))
    {
        let falls_short = |racer: usize| {
            turn.aim[racer].low > course.finish[racer] && turn.after[racer].high < course.finish[racer].min(course.last)
        };
        if let Some(racer) = (0..2).find(|&racer| ends.sound[racer] && course.wins_alone[racer] && falls_short(racer)) {
            let outcome = format!("it ends {}", on_square(turn.after[racer].high));
            return Some(case.seen(&OVERSHOOT, claim(racer, outcome), race, Some(index)).near(case.move_place(racer)));
        }
    }
    // A racer that cannot end the race is seen past the finish only because the race goes on.
    let is_past = |state: &State, racer: usize| course.wins_alone[racer] && state.past(racer, course.finish[racer]);
    let lines = [course.finish[0], course.finish[1], course.last];
    let (race, frame, racer) = ends.hidden_letter(is_past, *lines.iter().min()?..=*lines.iter().max()?)?;
    let letter = frame.marks.iter().find(|(who, _)| *who == Who::Racer(racer));
    let actual = letter.map_or("not drawn".to_owned(), |(_, square)| format!("drawn {}", on_square(*square)));
    let goes_on = if course.goes_on(race) { ", and the race goes on" } else { "" };
    let claim = case.seen_in(&OVERSHOOT, claim(racer, format!("its letter is {actual}{goes_on}")), race, frame);
    Some(
        claim
            .compare(Value::Described(format!("drawn on square {}", course.last)), Value::Described(actual))
            .near(case.move_place(racer)),
    )
}
