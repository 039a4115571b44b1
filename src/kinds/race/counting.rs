//! How a race's counted moves are tested: at what rates, and against which likely mistakes.

use std::collections::BTreeMap;

use super::spec::{Move, Racer};
use crate::engine::statistics::{Tally, TestOutcome};

/// The false-alarm rate of the test of one racer's odds.
const ODDS_ALARMS: f64 = 4e-5;
/// The rate of each other test. A grading makes nine at most, so that all add up to less than 1 in 10,000.
pub const OTHER_ALARMS: f64 = 2e-6;
/// With this many moves, a 10-point shift in one share is caught 99 times in 100.
pub const ENOUGH_MOVES: u64 = 3200;
/// The shift, in percentage points, that the test of the odds is tuned to.
const SHIFT: f64 = 10.0;
/// The shares of the test's power that go to a wrong share and to a wrong distance. The rest is for any other table.
const FOR_SHIFTED: f64 = 0.7;
const FOR_RESIZED: f64 = 0.15;

pub type Counts = BTreeMap<i64, u64>;

pub struct OddsTest {
    steps: Vec<i64>,
    tally: Tally,
}

impl OddsTest {
    pub fn new(racer: &Racer) -> Self {
        let (steps, chances): (Vec<i64>, _) = racer.step_odds().into_iter().unzip();
        let rivals = |tables: Vec<Racer>| {
            let chances =
                |odds: BTreeMap<i64, f64>| steps.iter().map(|step| odds.get(step).copied().unwrap_or(0.0)).collect();
            tables.iter().map(Racer::step_odds).map(chances).collect()
        };
        let tally = Tally::new(chances).suspecting(FOR_SHIFTED, rivals(shifted_tables(racer)));
        OddsTest { tally: tally.suspecting(FOR_RESIZED, rivals(resized_tables(racer))), steps }
    }

    /// Only the table's own steps are counted.
    pub fn test(&mut self, counts: &Counts) -> TestOutcome {
        self.tally.counts = self.steps.iter().map(|step| counts.get(step).copied().unwrap_or(0)).collect();
        self.tally.test(ODDS_ALARMS)
    }
}

/// Every table with one share up or down by [`SHIFT`], at the cost of one other row or of all in proportion.
pub fn shifted_tables(racer: &Racer) -> Vec<Racer> {
    let rows = 0..racer.moves.len();
    let mut tables = Vec::new();
    for row in rows.clone() {
        let mut add = |change: &dyn Fn(usize, f64) -> f64| {
            let mut table = racer.clone();
            table.moves.iter_mut().enumerate().for_each(|(at, row)| row.percent = change(at, row.percent));
            if table.moves.iter().all(|row| (0.0..=100.0).contains(&row.percent)) {
                tables.push(table);
            }
        };
        let rest = 100.0 - racer.moves[row].percent;
        for shift in [SHIFT, -SHIFT].into_iter().filter(|_| rest > 0.0) {
            add(&|at, share| if at == row { share + shift } else { share * (rest - shift) / rest });
        }
        for other in rows.clone().filter(|&other| other != row) {
            add(&|at, share| share + SHIFT * (f64::from(at == row) - f64::from(at == other)));
        }
    }
    tables
}

/// Every table with one end of one row's distances off by one.
fn resized_tables(racer: &Racer) -> Vec<Racer> {
    let changes = (0..racer.moves.len()).flat_map(|row| [(row, 1, 0), (row, -1, 0), (row, 0, 1), (row, 0, -1)]);
    let resized = |(row, by_from, by_to): (usize, i64, i64)| {
        let mut table = racer.clone();
        let Move { from, to, .. } = &mut table.moves[row];
        (*from, *to) = (*from + by_from, *to + by_to);
        table
    };
    changes.map(resized).collect()
}
