//! How a program turns squares into columns.

use std::collections::BTreeMap;

use super::{Mark, Who};

/// A line with more letters holds several frames, or a trail.
const MOST_WITH_LABELS: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// The column of square 1 for each letter. They differ only between lanes.
    pub margins: [i64; 2],
    pub cell: i64,
    /// Whether columns count from the end of a label whose width varies.
    pub after_label: bool,
    /// Whether each racer has the other's letter.
    pub swapped: bool,
    /// The square of each column, where posts on the track make the cells uneven.
    pub uneven: BTreeMap<i64, i64>,
}

impl Layout {
    pub fn plain(margin: i64) -> Layout {
        Layout { margins: [margin; 2], cell: 1, after_label: false, swapped: false, uneven: BTreeMap::new() }
    }

    pub fn column(&self, mark: &Mark) -> i64 {
        mark.column - if self.after_label { mark.label } else { 0 }
    }

    /// Each mark with its square. A letter beside the track is a label if its racer is on the track too.
    pub fn place_all(&self, marks: &[Mark], squares: i64) -> Vec<(Who, i64)> {
        let placed: Vec<(Who, i64)> = marks.iter().map(|mark| self.place(mark)).collect();
        if placed.len() > MOST_WITH_LABELS {
            return placed;
        }
        let is_on = |square: i64| (1..=squares).contains(&square);
        let is_drawn = |who: Who| placed.iter().any(|&(other, at)| is_on(at) && (other == who || other == Who::Both));
        placed.iter().copied().filter(|&(who, square)| is_on(square) || who == Who::Both || !is_drawn(who)).collect()
    }

    /// Whom a mark stands for, and on which square.
    pub fn place(&self, mark: &Mark) -> (Who, i64) {
        let column = self.column(mark);
        // The shared mark may be longer than a letter, and then start earlier in its cell.
        let (who, from_margin) = match mark.who {
            Who::Racer(letter) => (Who::Racer(letter ^ usize::from(self.swapped)), column - self.margins[letter]),
            Who::Both => (Who::Both, column - self.margins[0] + self.cell - 1),
        };
        let listed = self.uneven.range(column..).next().map(|(_, &square)| square);
        let beyond = self.uneven.last_key_value().map(|(last, square)| square + (column - last) / self.cell);
        (who, listed.or(beyond).unwrap_or(from_margin.div_euclid(self.cell) + 1))
    }
}

/// The cell width and margin that put most of these squares in their columns, and how many they do.
pub fn fit_columns(seen: &[(i64, i64)]) -> (i64, i64, usize) {
    let width = |pair: &[(i64, i64)]| {
        let (squares, columns) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
        (squares * columns > 0 && columns % squares == 0).then(|| columns / squares)
    };
    let cell = commonest(seen.windows(2).filter_map(width)).unwrap_or(1);
    let margins = || seen.iter().map(|(square, column)| column - cell * (square - 1));
    let margin = commonest(margins()).unwrap_or(0);
    (cell, margin, margins().filter(|&each| each == margin).count())
}

/// The least of the items that come up most often.
pub fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_insert(0_usize) += 1;
    }
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(item, _)| item)
}
