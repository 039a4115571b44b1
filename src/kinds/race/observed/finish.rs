//! Finds the square on which a program's races are won.

use std::collections::BTreeSet;

use super::case::{Case, Findings};
use super::course::{Course, Spot};
use super::endings::verdicts;
use super::moves::is_home;
use super::statistics::Shortfall;
use super::table::Table;
use super::timing::near_limit;
use crate::kinds::race::rules::boundaries::FINISH_SQUARE;
use crate::kinds::race::rules::race::RACES_ON;

/// The square on which the program's races are won. Charges a wrong one, and a race that goes on past it.
pub fn own_finish(case: &Case, tables: &[Table; 2], found: &mut Findings) -> i64 {
    let (spec, squares) = (case.spec, case.spec.race.squares);
    // The furthest square from which a race went on.
    let went_on = case.courses.iter().flat_map(|course| {
        let spots = course.spots[..course.spots.len() - 1].iter().enumerate();
        spots.flat_map(move |(at, spots)| {
            (0..2).filter_map(move |racer| Some((spots[racer].rank(spec)?, course, at, racer)))
        })
    });
    let Some(passed) = went_on.clone().map(|(square, ..)| square).max() else { return squares };
    let at_limit = |course: &Course| spec.race.tick_limits.iter().any(|&limit| near_limit(case, course, limit));
    let won: Vec<_> = case.courses.iter().filter(|c| c.race.is_over() && !c.race.timed_out() && !at_limit(c)).collect();
    let last = |course: &Course, racer: usize| course.last()[racer].rank(spec);
    let reaches =
        |course: &Course, racer, goal| last(course, racer).is_none_or(|from| from + tables[racer].ahead >= goal);
    let one_line_explains_all = won.iter().all(|course| (0..2).any(|racer| reaches(course, racer, passed + 1)));

    let own = if let Some((_, course, frame, racer)) = went_on.clone().find(|(square, ..)| *square >= squares) {
        let wins_alone = won.iter().any(|c| reaches(c, racer, passed + 1) && !reaches(c, 1 - racer, squares));
        let one_tick_late =
            won.iter().all(|c| c.find(|spot| is_home(spot, squares)).is_none_or(|(at, _)| at + 2 == c.spots.len()));
        if !one_line_explains_all || !wins_alone || one_tick_late && won.len() > 5 {
            let message = format!("The race goes on after {} has reached square {squares}", case.name(racer));
            found.once(&RACES_ON, message, |charge| course.at_frame(spec, charge, frame + 1));
            return squares;
        }
        passed + 1
    } else {
        let leader = |course: &&Course| last(course, 0).max(last(course, 1)).unwrap_or(squares);
        let stops_short = won.iter().any(|course| !(0..2).any(|racer| reaches(course, racer, squares)));
        // A program draws its last frame or it does not, at least for one result.
        let result = |course: &Course| verdicts(spec, course.race.ending_lines());
        let drawn_home: BTreeSet<_> = won.iter().filter(|c| leader(c) >= squares).map(|c| result(c)).collect();
        let drawn_short = won.iter().any(|course| leader(course) < squares && drawn_home.contains(&result(course)));
        let clear_line = won.iter().all(|course| leader(course) > passed);
        let explained = one_line_explains_all && passed + 1 < squares && won.len() > 1;
        if !explained || !(stops_short || drawn_short && clear_line || never_next_to_finish(case, &won)) {
            return squares;
        }
        let shown = won.iter().map(leader).min().filter(|_| clear_line);
        let unshown = passed.max(won.iter().map(leader).max().unwrap_or(0)) + 1;
        shown.unwrap_or(unshown).min(squares - 1)
    };
    let example = won.iter().find(|course| (0..2).all(|racer| last(course, racer) != Some(squares))).unwrap_or(&won[0]);
    let message = format!("The race is won on square {own}, counting the start as 1; expected square {squares}");
    found.once(&FINISH_SQUARE, message, |charge| {
        example.at_ending(spec, charge.compare(squares.to_string(), own.to_string()))
    });
    own
}

/// Where the last frame is not drawn, a finish that comes too soon shows only in that nobody ever stands just before
/// the true one.
fn never_next_to_finish(case: &Case, won: &[&Course]) -> bool {
    let (mut landings, next_to_finish) = (Shortfall::default(), case.spec.race.squares - 1);
    for course in case.courses.iter().filter(|_| !won.is_empty()) {
        let over = won.iter().any(|other| std::ptr::eq(*other, course))
            && !course.last().iter().any(|&s| is_home(s, next_to_finish));
        for (at, spots) in course.spots.iter().enumerate().take(course.spots.len() - usize::from(!over)) {
            let [Some(a), Some(b)] = spots.map(Spot::square) else { continue };
            let chance = |racer: usize, from, goal| case.tables[racer].chance(from, |to| to < goal);
            let both_short_of = |goal| chance(0, a, goal) * chance(1, b, goal);
            if a.max(b) + case.tables[0].ahead.max(case.tables[1].ahead) >= next_to_finish {
                let next = course.spots.get(at + 1).filter(|_| at + 2 < course.spots.len() || !course.race.is_over());
                let landed = next.is_some_and(|spots| spots.contains(&Spot::On(next_to_finish)));
                landings.record(both_short_of(next_to_finish + 1) - both_short_of(next_to_finish), landed);
            }
        }
    }
    landings.is_proven()
}
