//! Traces a crash, a hang or endless output to its cause.

use super::case::{Case, Findings};
use super::course::Course;
use super::run::{End, Run};
use super::table::Table;
use crate::kinds::race::rules::boundaries::{OVERSHOOT, START_WALL};
use crate::kinds::race::rules::drawing::DRAWING_BROKEN;
use crate::kinds::race::rules::moves::MOVE_BROKEN;
use crate::kinds::race::rules::race::{RACE_BREAKS, RACES_ON, TICK_LIMIT};

/// No track is nearly as long as this many bytes.
const ENDLESS_LINE: usize = 100_000;

pub fn check(case: &Case, tables: &[Table; 2], found: &mut Findings) {
    let broke = |course: &&Course| {
        let race = course.race;
        // Races that follow each other without end are charged as repeats.
        let repeats = !race.first_of_run && matches!(race.run.end, End::Flooded(_));
        race.last_of_run && !race.is_over() && race.run.end.failure().is_some() && !repeats
    };
    let broken: Vec<_> = case.courses.iter().filter(broke).collect();
    let Some(course) = broken.first() else { return };
    let run = course.race.run;
    let how = run.end.failure().unwrap_or_default();
    let always = |near: &dyn Fn(i64, &Table) -> bool| {
        let is_near =
            |course: &Course, racer: usize| course.last()[racer].square().is_none_or(|from| near(from, &tables[racer]));
        found.illegible.is_none() && broken.iter().all(|course| is_near(course, 0) || is_near(course, 1))
    };
    // Everybody is near the start at first, so a failure at a fixed tick says nothing about the wall.
    let at_varying_ticks = broken.iter().any(|other| other.spots.len() != course.spots.len());
    let finishes = case.courses.iter().any(|other| other.race.is_over());
    let (rule, when) = if matches!(run.end, End::Flooded(_)) {
        if found.has(&[&RACES_ON, &TICK_LIMIT, &MOVE_BROKEN]) {
            return found.notes.push(format!("The program {how}."));
        }
        if draws_without_end(run) {
            (&DRAWING_BROKEN, "in one line".into())
        } else {
            (&RACE_BREAKS, "and the race never ends".into())
        }
    } else if always(&|from, table| from + table.ahead > case.spec.race.squares) && finishes {
        (&OVERSHOOT, "when a racer jumps past the finish".into())
    } else if always(&|from, table| from - table.back < 1)
        && at_varying_ticks
        && broken.len() >= 5
        && found.too_few != [None; 2]
    {
        (&START_WALL, "when a racer slips behind the start".into())
    } else {
        (&RACE_BREAKS, format!("after {} frames", course.spots.len()))
    };
    let message = format!("The program {how}, {when}");
    found.charges.retain(|charge| charge.rule.id != rule.id);
    found.once(rule, message, |charge| run.at_last_words(course.at_frame(case.spec, charge, course.spots.len() - 1)));
}

pub fn draws_without_end(run: &Run) -> bool {
    run.lines.last().is_some_and(|line| line.text.len() > ENDLESS_LINE)
}
