//! A racer's steps and their chances.

use std::collections::BTreeMap;

use super::spec::RaceSpec;

#[derive(Debug, Clone)]
pub struct StepTable {
    pub odds: BTreeMap<i64, f64>,
    /// The longest slip, as a distance.
    pub back: i64,
    pub ahead: i64,
}

impl StepTable {
    pub fn of(spec: &RaceSpec) -> [StepTable; 2] {
        [0, 1].map(|racer| StepTable::new(spec.racer(racer).step_odds()))
    }

    pub fn new(odds: BTreeMap<i64, f64>) -> Self {
        let (back, ahead) = odds.keys().fold((0, 0), |(back, ahead), &step| (back.max(-step), ahead.max(step)));
        Self { odds, back, ahead }
    }

    pub fn allows(&self, step: i64) -> bool {
        self.odds.contains_key(&step)
    }

    /// Where a move from `square` may end, before the finish holds it back.
    pub fn landings(&self, square: i64) -> impl Iterator<Item = i64> {
        self.odds.keys().map(move |step| (square + step).max(1))
    }

    /// The chance that a move from `square` ends on a square that is `wanted`.
    pub fn chance(&self, square: i64, wanted: impl Fn(i64) -> bool) -> f64 {
        self.odds.iter().filter(|(step, _)| wanted((square + *step).max(1))).map(|(_, chance)| chance).sum()
    }

    /// Whether no move from `square` meets an end of the track.
    pub fn is_clear(&self, square: i64, finish: i64) -> bool {
        square - self.back >= 1 && square + self.ahead < finish
    }

    /// Whether an end of the track may be what took a racer `from` one square `to` another.
    pub fn may_be_held(&self, from: i64, to: i64, finish: i64) -> bool {
        from - self.back < 1 && to <= from.max(2)
            || from + self.ahead >= finish && to >= from
            || from >= finish
            || from < 1
    }
}
