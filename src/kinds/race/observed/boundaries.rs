//! Faults at the two ends of the track.

use super::case::{Case, Findings};
use super::course::{Course, Shared, Spot};
use super::statistics::Shortfall;
use super::table::Table;
use crate::kinds::race::rules::boundaries::{OVERSHOOT, START_SQUARE, START_WALL};
use crate::kinds::race::rules::drawing::LETTER_MISSING;
use crate::kinds::race::rules::race::RACES_ON;

/// So many races that a correct program's first moves differ in some.
pub const MANY_RACES: usize = 25;

/// `sound` tells the racers whose moves are right in the middle of the track; the others' would echo here.
pub fn check(case: &Case, tables: &[Table; 2], sound: [bool; 2], finish: i64, found: &mut Findings) {
    let starts_unseen = check_start(case, tables, sound, found);
    let off_track = |spot: Spot| spot == Spot::Behind || spot.square().is_some_and(|square| square < 1);
    if let Some((course, frame, racer)) = case.find(off_track).filter(|_| !starts_unseen) {
        let what = if course.spots[frame][racer] == Spot::Behind { "vanishes" } else { "is drawn off the start" };
        let message =
            format!("{} {what} after a slip near the start; it should be on the first square", case.name(racer));
        found.once(&START_WALL, message, |charge| course.at_frame(case.spec, charge, frame));
    }
    for racer in (0..2).filter(|&racer| sound[racer] && !starts_unseen) {
        check_slips(case, racer, finish, found);
    }
    if finish <= case.spec.race.squares && !found.has(&[&RACES_ON]) {
        check_overshoot(case, finish, found);
    }
}

/// Returns whether the racers start where they are not drawn.
fn check_start(case: &Case, tables: &[Table; 2], sound: [bool; 2], found: &mut Findings) -> bool {
    let first = &case.courses[0];
    for (racer, table) in tables.iter().enumerate() {
        let (name, spot) = (case.name(racer), first.spots[0][racer]);
        let always = case.courses.iter().all(|course| course.spots[0][racer] == spot);
        if always && spot == Spot::Behind && (case.courses.len() > 2 || case.spec.output.start_frame) {
            let message = format!("{name} is not on the track in the first frame; it should be on the first square");
            found.once(&START_SQUARE, message, |charge| first.at_frame(case.spec, charge, 0));
            return true;
        }
        let varies = table.chance(1, |to| Some(to) == spot.square()) <= 0.6;
        let fixed = always && case.courses.len() >= MANY_RACES && varies && sound[racer];
        // The first frame shows the start, or the first move from it.
        let wrong = |course: &Course| {
            let square = course.spots[0][racer].square().filter(|&square| square > 1)?;
            (fixed || sound[racer] && !table.landings(1).any(|to| to == square)).then_some(square)
        };
        if let Some((course, square)) = case.courses.iter().find_map(|course| Some((course, wrong(course)?))) {
            let message = format!("{name} is first seen on square {square}, so it did not start on the first square");
            found.once(&START_SQUARE, message, |charge| course.at_frame(case.spec, charge, 0));
        }
    }
    false
}

fn check_slips(case: &Case, racer: usize, finish: i64, found: &mut Findings) {
    let (table, name) = (&case.tables[racer], case.name(racer));
    let (mut held, mut leaves) = (Shortfall::default(), Shortfall::default());
    let mut examples = [None; 2];
    for course in &case.courses {
        for (frame, before, after) in course.ticks() {
            let (Some(from), Some(to)) = (before[racer], after[racer]) else { continue };
            if from - table.back >= 1 || from < 1 || super::moves::is_home(course.spots[frame][1 - racer], finish) {
                continue;
            }
            if to <= from.max(2) && !table.landings(from).any(|square| square == to) {
                let message =
                    format!("{name} goes from square {from} to {to}; a slip from there should end on square 1");
                found.once(&START_WALL, message, |charge| course.at_frame(case.spec, charge, frame));
            } else if from == 1 {
                leaves.record(table.chance(from, |to| to > 1), to > 1);
                examples[0] = examples[0].or((to == 1).then_some((course, frame)));
            } else {
                held.record(table.chance(from, |to| to == 1), to == 1);
                examples[1] = examples[1].or((to <= from).then_some((course, frame)));
            }
        }
    }
    let faults = [
        (leaves, "leaves the first square", "it lingers behind the start"),
        (held, "slips back to the first square", "slips stop short of it"),
    ];
    for ((test, event, cause), example) in faults.into_iter().zip(examples) {
        if let Some((course, frame)) = example.filter(|_| test.is_proven() && case.reading.shared == Shared::Marked) {
            let message =
                format!("{name} {event} {} times where about {:.0} are due: {cause}", test.seen, test.expected);
            found.once(&START_WALL, message, |charge| course.at_frame(case.spec, charge, frame));
        }
    }
}

fn check_overshoot(case: &Case, finish: i64, found: &mut Findings) {
    let (spec, squares) = (case.spec, case.spec.race.squares);
    if let Some((course, frame, racer)) = case.find(|spot| spot.square().is_some_and(|square| square > squares)) {
        let square = course.spots[frame][racer].square().unwrap_or_default();
        let message = format!("{} is drawn on square {square}, past the last square ({squares})", case.name(racer));
        found.once(&OVERSHOOT, message, |charge| course.at_frame(spec, charge, frame));
    }
    let Some((course, frame, racer)) = case.find(|spot| spot == Spot::Beyond) else { return };
    let vanishings = case.courses.iter().filter(|course| course.last().contains(&Spot::Beyond)).count();
    let letter = spec.racer(racer).letter;
    if vanishings >= MANY_RACES && finish == squares && case.find(|spot| spot == Spot::On(squares)).is_none() {
        let message = format!("{letter} is never drawn on the last square ({squares}), so the winner vanishes");
        found.once(&LETTER_MISSING, message, |charge| course.at_frame(spec, charge, frame));
    } else {
        let message = format!("{letter} vanishes when {} jumps past the last square ({squares})", case.name(racer));
        found.once(&OVERSHOOT, message, |charge| course.at_frame(spec, charge, frame));
    }
}
