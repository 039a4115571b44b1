//! Faults of the drawing.

use super::case::{Case, Findings};
use super::course::{Course, Shared, Spot};
use super::layout::Flaw;
use super::statistics::Shortfall;
use crate::kinds::race::rules::drawing::{
    LETTER_MISPLACED, LETTER_MISSING, LETTER_REPEATED, LETTERS_SWAPPED, SHARED_SQUARE,
};

/// How a program that never draws the shared mark shows a shared square, as far as `case` tells.
pub fn shared_style(case: &Case) -> Shared {
    let frames = || case.courses.iter().flat_map(|course| &course.race.frames);
    if frames().any(|frame| frame.flaw == Some(Flaw::OtherMark)) {
        return Shared::Marked;
    }
    let (mut meetings, mut side_by_side) = (Shortfall::default(), false);
    for (_, before, after) in case.courses.iter().flat_map(|course| course.ticks()) {
        if let ([Some(a), Some(b)], [Some(to_a), Some(to_b)]) = (before, after) {
            let meets = |(step, chance): (&i64, &f64)| chance * case.tables[1].chance(b, |to| to == (a + step).max(1));
            meetings.record(case.tables[0].odds.iter().map(meets).sum(), false);
            side_by_side |= to_a.abs_diff(to_b) == 1;
        }
    }
    let abreast = |spots: [Spot; 2]| matches!(spots, [Spot::On(1), Spot::On(2)] | [Spot::On(2), Spot::On(1)]);
    let starts_abreast = case.spec.output.start_frame && case.courses.iter().all(|course| abreast(course.spots[0]));
    let loses_letter = |course: &Course| {
        course.race.frames.split_last().is_some_and(|(_, rest)| rest.iter().any(|frame| frame.columns.contains(&None)))
    };
    if case.courses.iter().any(loses_letter) {
        Shared::Hidden
    } else if side_by_side && (starts_abreast || meetings.is_proven()) {
        Shared::SideBySide
    } else {
        Shared::Marked
    }
}

/// The last frame of a course that shows a shared square wrongly. Its first would often be the start, which says least.
fn last_shared<'a>(course: &'a Course<'a>) -> Option<(&'a Course<'a>, usize)> {
    let shared = |spots: &[Spot; 2]| spots.iter().any(|spot| matches!(spot, Spot::Under(_) | Spot::Unclear));
    Some((course, course.spots.iter().rposition(shared)?))
}

pub fn check(case: &Case, found: &mut Findings) {
    let (spec, first) = (case.spec, &case.courses[0]);
    let letter = |racer: usize| spec.racer(racer).letter;
    let shared = &spec.output.shared;
    if case.reading.swapped {
        let message = format!("{} is drawn as {} and {} as {}", case.name(0), letter(1), case.name(1), letter(0));
        found.once(&LETTERS_SWAPPED, message, |charge| first.at_ending(spec, charge));
    }
    if let Some(racer) = case.reading.pushes.iter().position(|&pushes| pushes) {
        let message =
            format!("{} is drawn one square too far on whenever {} is to its left", letter(1 - racer), letter(racer));
        let pushed = |spots: &[Spot; 2]| spots[racer].square() < spots[1 - racer].square();
        let frame = first.spots.iter().position(pushed).unwrap_or(0);
        found.once(&LETTER_MISPLACED, message, |charge| first.at_frame(spec, charge, frame));
    }
    if let Some((course, frame, Flaw::Repeated(racer))) = case.find_flaw(|flaw| matches!(flaw, Flaw::Repeated(_))) {
        let message = format!("{} is drawn more than once in one frame", letter(racer));
        found.once(&LETTER_REPEATED, message, |charge| course.at_frame(spec, charge, frame));
    } else if let Some((course, frame, flaw)) = case.find_flaw(|flaw| flaw != Flaw::Skipped) {
        let message = match flaw {
            Flaw::OtherMark => format!("A shared square is drawn with another mark; expected {shared}"),
            _ => format!("{shared} is drawn together with a racer's own letter; it should stand alone"),
        };
        found.once(&SHARED_SQUARE, message, |charge| course.at_frame(spec, charge, frame));
    }
    let unmarked = match case.reading.shared {
        Shared::Marked => None,
        Shared::Hidden => Some(format!("a letter vanishes; expected {shared}")),
        Shared::SideBySide => Some(format!("the letters are drawn side by side; expected {shared}")),
        Shared::Elsewhere => Some(format!("{shared} is not drawn on that square")),
    };
    if let Some(how) = unmarked
        && let Some((course, frame)) = case.courses.iter().filter_map(last_shared).min_by_key(|(_, frame)| *frame == 0)
    {
        let message = format!("When both racers share a square {how}");
        found.once(&SHARED_SQUARE, message, |charge| course.at_frame(spec, charge, frame));
    }
    if case.layout.lanes.is_some() && !spec.output.lanes {
        let message = format!("Each racer has a line of its own; expected one track, with {shared} on a shared square");
        found.once(&SHARED_SQUARE, message, |charge| first.at_frame(spec, charge, 0));
    }

    let frames = || case.courses.iter().flat_map(|course| &course.race.frames);
    let total = frames().count();
    let drawn_alone = |racer: usize| {
        frames().any(|frame| frame.columns[racer].is_some_and(|own| frame.columns[1 - racer] != Some(own)))
    };
    if frames().filter(|frame| matches!(frame.flaw, Some(Flaw::Repeated(_)))).count() * 5 > total {
        found.illegible = Some("The racers cannot be followed, because their letters are drawn more than once.");
    } else if let Some(racer) = (0..2).find(|&racer| !drawn_alone(racer) && drawn_alone(1 - racer) && total > 20) {
        found.charges.retain(|charge| charge.rule.id != SHARED_SQUARE.id);
        let frame = first.race.frames.iter().position(|frame| frame.columns[racer].is_none()).unwrap_or(0);
        let message = format!("{} is never drawn on the track", letter(racer));
        found.once(&LETTER_MISSING, message, |charge| first.at_frame(spec, charge, frame));
        found.illegible = Some("The race cannot be followed, because one racer is never drawn.");
    } else if let Some((course, frame, racer)) = case.find(|spot| spot == Spot::Missing) {
        let message =
            format!("{} is missing from a frame although {} is on the track", letter(racer), case.name(racer));
        found.once(&LETTER_MISSING, message, |charge| course.at_frame(spec, charge, frame));
    }
}
