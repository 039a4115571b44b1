//! Finds the square on which the program itself ends the race.

use super::lab::{Lab, Result};
use super::moves::{Course, home};
use super::plan::{Plan, Steering};
use super::race::Race;
use super::scenarios::ordered;

/// How many times the length of the track is searched.
const FURTHEST: i64 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    At(i64),
    /// The racer cannot get past this square, and the race goes on.
    Stuck(i64),
    Never,
}

impl Finish {
    pub fn square(self) -> Option<i64> {
        if let Finish::At(square) = self { Some(square) } else { None }
    }

    pub fn renumbered(self, by: i64) -> Finish {
        match self {
            Finish::At(square) => Finish::At(square + by),
            Finish::Stuck(square) => Finish::Stuck(square + by),
            Finish::Never => Finish::Never,
        }
    }
}

pub fn find(lab: &mut Lab, course: &Course, steering: &Steering, racer: usize) -> Result<Finish> {
    let (last, home) = (lab.spec.race.squares, home(lab.spec));
    let mut land_on = |square: i64| -> Result<Finish> {
        let mut plan = Plan::new(steering, course.start, ordered(racer, square, last));
        plan.land_on(ordered(racer, square, home[1 - racer]));
        let race = Race::play(lab, course, "", &plan.linger())?;
        let stopped = race.turns.len() < 2 && (race.run.finished() || race.run.fatal().is_some());
        Ok(match race.turns.first().map(|turn| turn.after[racer]) {
            _ if stopped => Finish::At(square),
            Some(reached) if reached < square => Finish::Stuck(reached),
            _ => Finish::Never,
        })
    };
    // The usual places first: a test for equality ends the race on one square only.
    let (mut goes_on, mut ends) = (home[racer], None);
    let far = (1..=FURTHEST.ilog2()).map(|doublings| last << doublings);
    for square in [last - 2, last - 1, last, last + 1, last + 2].into_iter().chain(far) {
        match land_on(square)? {
            Finish::Never => goes_on = square,
            Finish::At(_) => ends = Some(square),
            stuck => return Ok(stuck),
        }
        if ends.is_some() {
            break;
        }
    }
    let Some(mut ends) = ends else { return Ok(Finish::Never) };
    while ends - goes_on > 1 {
        let between = (goes_on + ends) / 2;
        match land_on(between)? {
            Finish::Never => goes_on = between,
            Finish::At(_) => ends = between,
            stuck => return Ok(stuck),
        }
    }
    Ok(Finish::At(ends))
}
