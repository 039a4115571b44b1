//! Tests that hold their false-alarm rate however and whenever the sampling stops.
//!
//! Each gives the logarithm of an e-value: a likelihood ratio whose mean is at most 1 for a correct program.
//! By Ville's inequality it ever reaches 1/α with a chance of at most α.

use std::collections::BTreeMap;

use statrs::function::gamma::ln_gamma;

use crate::core::Witness;
use crate::kinds::race::spec::{Move, Racer};

/// The false-alarm rate of the test of one racer's odds.
const ODDS_ALARMS: f64 = 4e-5;
/// The rate of each other test. A grading makes nine at most, so that all add up to less than 1 in 10,000.
const OTHER_ALARMS: f64 = 2e-6;
pub const BY_ODDS: Witness = Witness::tested(ODDS_ALARMS);
pub const BY_COUNTING: Witness = Witness::tested(OTHER_ALARMS);
/// With this many moves, a 10-point shift in one share is caught 99 times in 100.
pub const ENOUGH_MOVES: u64 = 3200;
/// The shift, in percentage points, that the test of the odds is tuned to.
const SHIFT: f64 = 10.0;

pub type Counts = BTreeMap<i64, u64>;

pub struct OddsTest {
    odds: BTreeMap<i64, f64>,
    /// Likely mistakes: the logarithms of each one's weight, and of its likelihood ratio for each step.
    rivals: Vec<(f64, Vec<f64>)>,
}

impl OddsTest {
    pub fn new(racer: &Racer) -> Self {
        let odds = racer.step_odds();
        let mut rivals = Vec::new();
        for (weight, tables) in [(0.7, shifted_tables(racer)), (0.15, resized_tables(racer))] {
            let tables: Vec<_> = tables.iter().map(Racer::step_odds).collect();
            // The harder a mistake is to see, the more of the weight it needs.
            let gap = |theirs: &BTreeMap<i64, f64>| -> f64 {
                odds.iter().map(|(step, chance)| (theirs.get(step).unwrap_or(&0.0) - chance).powi(2) / chance).sum()
            };
            let need = |theirs| Some(gap(theirs)).filter(|&gap| gap > 1e-9).map_or(0.0, |gap| gap.powi(-2));
            let all_needs: f64 = tables.iter().map(need).sum();
            for theirs in tables.iter().filter(|&theirs| need(theirs) > 0.0) {
                let ratios = odds.iter().map(|(step, chance)| (theirs.get(step).unwrap_or(&0.0) / chance).ln());
                rivals.push(((weight * need(theirs) / all_needs).ln(), ratios.collect()));
            }
        }
        Self { odds, rivals }
    }

    /// Whether the counts of the table's own steps refute its odds.
    pub fn refuted_by(&self, counts: &Counts) -> bool {
        let counts: Vec<f64> =
            self.odds.keys().map(|step| counts.get(step).map_or(0.0, |&count| count as f64)).collect();
        let total =
            |logs: &[f64]| counts.iter().zip(logs).filter(|(n, _)| **n > 0.0).map(|(n, log)| n * log).sum::<f64>();
        let own = total(&self.odds.values().map(|chance| chance.ln()).collect::<Vec<_>>());
        // Any other table at all, near to ours or far from it.
        let any_table = [10.0, 100.0, 1000.0].map(|closeness| {
            let prior = self.odds.values().map(|chance| chance * closeness);
            0.05_f64.ln() + dirichlet(counts.iter().copied().zip(prior)) - own
        });
        let rivals = self.rivals.iter().map(|(weight, ratios)| weight + total(ratios));
        ln_sum(rivals.chain(any_table)) > -ODDS_ALARMS.ln()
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

/// Tests whether an event, whose chance is known at each trial, happens far less often than it should.
#[derive(Default)]
pub struct Shortfall {
    pub seen: u64,
    pub expected: f64,
    logs: [f64; 3],
}

impl Shortfall {
    /// The rivals' odds of the event, relative to the true odds.
    const RIVALS: [f64; 3] = [0.0, 0.1, 0.3];

    pub fn record(&mut self, chance: f64, happened: bool) {
        if chance <= 0.0 || chance >= 1.0 - 1e-9 {
            return;
        }
        self.seen += u64::from(happened);
        self.expected += chance;
        for (log, rival) in self.logs.iter_mut().zip(Self::RIVALS) {
            *log += (if happened { rival } else { 1.0 } / (1.0 - chance + chance * rival)).ln();
        }
    }

    pub fn is_proven(&self) -> bool {
        let evidence = ln_sum(self.logs.into_iter()) - (Self::RIVALS.len() as f64).ln();
        evidence > -OTHER_ALARMS.ln() && (self.seen as f64) < 0.6 * self.expected
    }
}

/// Whether the two steps of a tick depend on each other, whatever each racer's own odds are.
pub fn are_dependent(pairs: &[[i64; 2]]) -> bool {
    // Directions alone show it in few ticks; whole steps show it even where the directions happen to be unrelated.
    let views: [fn(i64) -> i64; 2] = [i64::signum, |step| step.clamp(-6, 6)];
    let evidence = views.map(|view| {
        let side = (view(i64::MAX) * 2 + 1) as usize;
        let mut cells = vec![0.0; side * side];
        let mut margins = [vec![0.0; side], vec![0.0; side]];
        for pair in pairs {
            let [a, b] = pair.map(|step| (view(step) + view(i64::MAX)) as usize);
            cells[a * side + b] += 1.0;
            margins[0][a] += 1.0;
            margins[1][b] += 1.0;
        }
        // No two independent racers are likelier to give these pairs than those with the very odds measured.
        let seen = margins.iter().flatten().filter(|&&count| count > 0.0);
        let independent: f64 = seen.map(|count| count * (count / pairs.len() as f64).ln()).sum();
        dirichlet(cells.into_iter().map(|count| (count, 0.3))) - independent - 2_f64.ln()
    });
    ln_sum(evidence.into_iter()) > -OTHER_ALARMS.ln()
}

/// The log likelihood of a sequence with these counts, averaged over a Dirichlet prior with these weights.
fn dirichlet(cells: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (mut log, mut counts, mut weights) = (0.0, 0.0, 0.0);
    for (count, weight) in cells {
        log += ln_gamma(count + weight) - ln_gamma(weight);
        (counts, weights) = (counts + count, weights + weight);
    }
    log + ln_gamma(weights) - ln_gamma(weights + counts)
}

/// The logarithm of a sum of numbers that are given as logarithms.
fn ln_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    if top.is_finite() { top + logs.map(|log| (log - top).exp()).sum::<f64>().ln() } else { top }
}
