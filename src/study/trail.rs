//! How a letter moves in an unsteered race. A variable that is taken for a position must have moved the same way.

use std::collections::BTreeSet;

use super::layout::WIDEST_CELL;
use crate::spec::Spec;
use crate::transcript::{Line, Who};

/// So many steps in a row do not agree by chance.
const STRETCH: usize = 8;
const FEWEST_STRETCHES: usize = 8;

pub struct Trail {
    /// Without the ticks in which it stood still, so that it does not matter when or how often the track is drawn.
    steps: Vec<i64>,
}

impl Trail {
    /// `None` unless the letter moves as a racer may, for long enough to tell. Then the drawing may be at fault.
    pub fn of(spec: &Spec, lines: &[Line], racer: usize) -> Option<Trail> {
        let column = |line: &Line| {
            let mark = line.track.as_ref()?.marks.iter().find(|mark| mark.who != Who::Racer(1 - racer))?;
            Some(mark.column as i64)
        };
        let columns = steps(lines.iter().filter_map(column));
        let legal: BTreeSet<i64> = spec.racers.values().flat_map(|racer| racer.step_odds().into_keys()).collect();
        let in_squares = |cell: i64| {
            let fitting = columns.iter().filter(|&step| step % cell == 0 && legal.contains(&(step / cell)));
            (fitting.count() * 10 >= columns.len() * 8).then(|| columns.iter().map(|step| step / cell).collect())
        };
        let trail = Trail { steps: (1..=WIDEST_CELL).rev().find_map(in_squares)? };
        (trail.stretches().count() >= FEWEST_STRETCHES).then_some(trail)
    }

    /// Whether a variable that went through these squares is what the letter shows.
    pub fn shows(&self, squares: &[i64]) -> bool {
        // Behind the start, a letter is drawn on the first square or not at all.
        let squares = || squares.iter().copied();
        let views = [steps(squares()), steps(squares().map(|at| at.max(1))), steps(squares().filter(|&at| at >= 1))];
        let seen = |stretch: &&[i64]| views.iter().any(|view| view.windows(STRETCH).any(|other| other == *stretch));
        self.stretches().filter(seen).count() * 8 >= self.stretches().count()
    }

    /// Each goes both ways, which a running total of jumps or slips does not.
    fn stretches(&self) -> impl Iterator<Item = &[i64]> {
        let goes = |stretch: &[i64], sign: i64| stretch.iter().any(|step| step.signum() == sign);
        self.steps.windows(STRETCH).filter(move |stretch| goes(stretch, 1) && goes(stretch, -1))
    }
}

fn steps(squares: impl Iterator<Item = i64>) -> Vec<i64> {
    let squares: Vec<i64> = squares.collect();
    squares.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step != 0).collect()
}
