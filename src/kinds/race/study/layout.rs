//! Learns how the program turns squares into columns.

use std::collections::BTreeMap;

use super::frames::{Frame, State};
use crate::kinds::race::transcript::{Mark, Who};

pub const WIDEST_CELL: i64 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// The column of square 1.
    pub margin: i64,
    pub cell: i64,
    /// Whether each racer has the other's letter.
    pub swapped: bool,
}

impl Layout {
    const PLAIN: Layout = Layout { margin: 0, cell: 1, swapped: false };

    /// The layout that explains most of the frames.
    pub fn fit(frames: &[&Frame]) -> Layout {
        let apart = || frames.iter().filter(|frame| frame.states[0].at[0] != frame.states[0].at[1]).step_by(3);
        let mut votes: BTreeMap<(i64, i64, bool), usize> = BTreeMap::new();
        for frame in apart() {
            for mark in frame.marks.iter().rev().take(4) {
                let Who::Racer(letter) = mark.who else { continue };
                for (cell, racer) in (1..=WIDEST_CELL).flat_map(|cell| [(cell, 0), (cell, 1)]) {
                    let margin = mark.column as i64 - cell * (frame.states[0].at[racer] - 1);
                    *votes.entry((margin, cell, racer != letter)).or_default() += 1;
                }
            }
        }
        let mut ranked: Vec<_> = votes.into_iter().collect();
        ranked.sort_by_key(|(_, votes)| std::cmp::Reverse(*votes));
        let likely = ranked.into_iter().take(4).map(|((margin, cell, swapped), _)| Layout { margin, cell, swapped });
        let explained = |layout: &Layout| -> usize {
            let right = |frame: &Frame, state: &State| {
                layout.marks(state.at).iter().filter(|mark| frame.marks.contains(mark)).count()
            };
            apart().map(|frame| frame.states.iter().map(|state| right(frame, state).pow(2)).max().unwrap_or(0)).sum()
        };
        likely.rev().chain([Layout::PLAIN]).max_by_key(explained).unwrap_or(Layout::PLAIN)
    }

    pub fn square_at(&self, column: usize) -> i64 {
        (column as i64 - self.margin).div_euclid(self.cell) + 1
    }

    pub fn letter_of(&self, racer: usize) -> Who {
        Who::Racer(if self.swapped { 1 - racer } else { racer })
    }

    /// What a frame with the racers on these squares holds.
    pub fn marks(&self, squares: [i64; 2]) -> Vec<Mark> {
        let mark = |who: Who, square: i64| {
            Some(Mark { who, column: usize::try_from(self.margin + self.cell * (square - 1)).ok()? })
        };
        if squares[0] == squares[1] {
            mark(Who::Both, squares[0]).into_iter().collect()
        } else {
            (0..2).filter_map(|racer| mark(self.letter_of(racer), squares[racer])).collect()
        }
    }
}
