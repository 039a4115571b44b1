//! How a letter moves in an unsteered race. A variable that is taken for a position must have moved the same way.

use crate::kinds::race::reading::{Line, Who};
use crate::kinds::race::spec::RaceSpec;

/// So many steps in a row do not agree by chance.
const STRETCH: usize = 8;
const FEWEST_STRETCHES: usize = 8;
/// The last step is cut short by the finish, and an example may precede the first.
const MOST_ODD_STEPS: usize = 2;

pub struct Trail {
    /// Without the ticks in which it stood still, so that it does not matter when or how often the track is drawn.
    steps: Vec<i64>,
}

impl Trail {
    /// `None` unless the letter moves just as its racer may.
    pub fn of(spec: &RaceSpec, lines: &[Line], racer: usize) -> Option<Trail> {
        let tracks = || lines.iter().filter(|line| line.is_track());
        let only_mark = |track: &Line| {
            let mut marks = track.marks.iter().filter(|mark| mark.who != Who::Racer(1 - racer));
            marks.next().copied().filter(|_| marks.next().is_none())
        };
        let marks = || tracks().filter_map(only_mark);
        if marks().filter(|mark| mark.who != Who::Both).count() * 4 < tracks().count() {
            return None;
        }
        let columns: Vec<i64> = marks().map(|mark| mark.column).collect();
        let (table, wall) = (spec.racer(racer).step_odds(), columns.iter().min()?);
        let fits = |cell: &i64| {
            let is_legal = |step: i64| step == 0 || step % cell == 0 && table.contains_key(&(step / cell));
            columns.windows(2).filter(|pair| pair[1] != *wall && !is_legal(pair[1] - pair[0])).count() <= MOST_ODD_STEPS
        };
        let shortest = steps(columns.iter().copied()).into_iter().map(i64::abs).min()?;
        let cell = (1..=shortest).find(fits)?;
        Some(Trail { steps: steps(columns.iter().map(|column| column / cell)) })
    }

    pub fn is_long_enough(&self) -> bool {
        self.stretches().count() >= FEWEST_STRETCHES
    }

    /// Whether a variable that went through these squares is what the letter shows.
    pub fn shows(&self, squares: &[i64]) -> bool {
        // Behind the start, a letter is drawn on the first square or not at all.
        let squares = || squares.iter().copied();
        let views = [steps(squares()), steps(squares().map(|at| at.max(1))), steps(squares().filter(|&at| at >= 1))];
        let seen = |stretch: &&[i64]| views.iter().any(|view| view.windows(STRETCH).any(|other| other == *stretch));
        self.is_long_enough() && self.stretches().filter(seen).count() * 8 >= self.stretches().count()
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
