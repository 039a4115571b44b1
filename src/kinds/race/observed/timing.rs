//! Counts ticks, and holds the frames and the time line to that count.

use std::ops::RangeInclusive;

use super::case::{Case, Findings};
use super::course::Course;
use super::layout::Flaw;
use super::moves::{Steps, is_home};
use crate::kinds::race::rules::boundaries::{FINISH_SQUARE, START_SQUARE};
use crate::kinds::race::rules::output::{FRAME_MISSING, WRONG_TIME};
use crate::kinds::race::rules::race::{ENDS_EARLY, RACES_ON};

/// How many ticks the race may have had. With `finish`, the last frame shows whether one more was left undrawn.
pub fn ticks(case: &Case, course: &Course, finish: Option<i64>) -> RangeInclusive<usize> {
    let drawn = course.spots.len();
    let (fewest, most) = match first_move_shown(case) {
        Some(_) => (drawn, drawn),
        // Both may have stayed where they were in the first tick.
        None if !case.spec.output.start_frame && case.courses.len() < 12 => (drawn - 1, drawn),
        None => (drawn - 1, drawn - 1),
    };
    let home = |finish: i64| course.last().iter().any(|&spot| is_home(spot, finish));
    let within_reach = |finish: i64| {
        (0..2).any(|racer| course.last()[racer].square().is_none_or(|from| from + case.tables[racer].ahead >= finish))
    };

    let draws_last =
        |finish: i64| case.courses.iter().any(|other| other.last().iter().any(|&spot| is_home(spot, finish)));
    let (sure, maybe) = match finish {
        Some(finish) if home(finish) => (0, 0),
        Some(finish)
            if within_reach(finish) && !course.race.timed_out() && !draws_last(finish) && !at_a_limit(case, most) =>
        {
            (1, 1)
        }
        _ => (0, 1),
    };
    fewest + sure..=most + maybe + usize::from(course.race.drawn_again)
}

pub fn near_limit(case: &Case, course: &Course, limit: usize) -> bool {
    let (ticks, slack) = (ticks(case, course, None), case.spec.tolerances.ticks);
    limit + slack >= *ticks.start() && limit <= ticks.end() + slack
}

fn at_a_limit(case: &Case, ticks: usize) -> bool {
    case.spec.race.tick_limits.iter().any(|limit| limit.abs_diff(ticks) <= case.spec.tolerances.ticks + 1)
}

/// A race whose first frame shows that the racers have already moved.
fn first_move_shown<'a>(case: &'a Case) -> Option<&'a Course<'a>> {
    case.courses.iter().find(|course| course.spots[0].iter().any(|spot| spot.square().is_some_and(|square| square > 1)))
}

fn printed_times(course: &Course) -> Vec<(usize, i64)> {
    let lines = &course.race.run.lines;
    course.race.ending().filter_map(|line| Some((line, lines[line].elapsed?))).collect()
}

/// Whether the time line counts far more ticks than were drawn, and the steps are too long for one tick each.
pub fn draws_some_ticks_only(case: &Case, steps: &Steps) -> bool {
    let thin = |course: &Course| {
        printed_times(course).iter().any(|&(_, time)| time as f64 > 1.2 * course.spots.len() as f64 + 2.0)
    };
    steps.illegal.iter().all(Option::is_some) && case.courses.iter().any(thin)
}

pub fn check_frames(case: &Case, steps: &Steps, found: &mut Findings) {
    let spec = case.spec;
    if let Some((course, frame, _)) = case.find_flaw(|flaw| flaw == Flaw::Skipped) {
        found.once(&FRAME_MISSING, "A tick is not drawn", |charge| course.at_frame(spec, charge, frame));
    } else if draws_some_ticks_only(case, steps) {
        found
            .once(&FRAME_MISSING, "Only some of the ticks are drawn", |charge| case.courses[0].at_ending(spec, charge));
    }
}

pub fn check_time(case: &Case, finish: i64, found: &mut Findings) {
    let spec = case.spec;
    if let Some(course) = first_move_shown(case).filter(|_| spec.output.start_frame && !found.has(&[&START_SQUARE])) {
        let message = "The start is not drawn: in the first frame the racers have already moved";
        found.once(&FRAME_MISSING, message, |charge| course.at_frame(spec, charge, 0));
    }
    // Each of these loses frames or blurs the end, so that the ticks cannot be counted.
    let uncountable = found.has(&[&FINISH_SQUARE, &RACES_ON, &ENDS_EARLY, &START_SQUARE]) || case.loses_frames(found);
    if uncountable || spec.output.elapsed.is_none() {
        return;
    }
    for course in case.courses.iter().filter(|course| course.race.is_over()) {
        let (ticks, times) = (ticks(case, course, Some(finish)), printed_times(course));
        let right = |&(_, time): &(usize, i64)| usize::try_from(time).is_ok_and(|time| ticks.contains(&time));
        if let Some(&(line, time)) = times.last().filter(|_| !times.iter().any(right)) {
            let count = if time > *ticks.end() as i64 { ticks.end() } else { ticks.start() };
            let message = format!("You print a time of {time}, but the racers moved {count} times");
            found.once(&WRONG_TIME, message, |charge| {
                course.race.run.locate(charge.compare(count.to_string(), time.to_string()), line)
            });
        }
    }
}
