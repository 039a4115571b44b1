//! Finds a count that is off by less than two samples can show, by giving the program the solution's own dice.

use std::collections::HashSet;

use super::SOLUTION_SEEDS;
use super::columns::{SampleColumn, SampleSheet};
use super::features::{Difference, Feature, shift};
use super::judge::{SampleJudge, Shown};
use super::series::ValueKind;
use crate::engine::runner::{Result, RunPlan};
use crate::engine::statistics::always_shifted;
use crate::engine::verdict::Scorecard;

/// A program that uses its dice in another way than the solution parts from it within so many runs.
const FIRST_RUNS: usize = 8;
/// This test's share of the false alarms of a fact.
const SHARE: f64 = 0.01;

impl SampleJudge<'_, '_, '_> {
    /// Charges the fact, which this `column` seemed to give rightly, if it is always off by the same. Returns whether.
    pub fn charge_a_shift(&mut self, fact: usize, column: &SampleColumn, card: &mut Scorecard) -> Result<bool> {
        let (trial, subject) = (self.spec.trials.len() - 1, self.subject(fact));
        let solution = self.due(fact).swap_remove(trial);
        if subject.kind != ValueKind::Numbers || solution.iter().any(|series| series.len() != 1) {
            return Ok(false);
        }
        let (due, calls) = (solution.concat(), calls_of(self.sheet, column));
        let Some(witness) = always_shifted(&due, self.rate() * SHARE).refutation() else { return Ok(false) };
        for count in [FIRST_RUNS, due.len()] {
            let play = |seed: usize| self.player.play(RunPlan::seeded(trial, SOLUTION_SEEDS + seed as u64));
            let runs = (0..count).map(play).collect::<Result<Vec<_>>>()?;
            let sheet = SampleSheet::new(self.sheet.lexicon, &runs);
            let off = |own: SampleColumn| Some((shift(&due[..count], &own.series().concat())?, own));
            let steady = Vec::from_iter(sheet.columns(fact).into_iter().filter_map(off));
            // Beside the right number, a program may print any other.
            let is_right = steady.iter().any(|(by, _)| *by == 0.0);
            let Some((_, column)) =
                steady.into_iter().find(|(_, own)| !is_right && calls_of(&sheet, own).is_subset(&calls))
            else {
                return Ok(false);
            };
            if count == due.len() {
                let series = column.series();
                let difference =
                    Difference { trial, feature: Feature::At(0), samples: [due, series.concat()], witness };
                let shown = Shown { fact, subject, difference, column, series };
                SampleJudge { spec: self.spec, sheet: &sheet, player: self.player }.charge(&shown, card)?;
                break;
            }
        }
        Ok(true)
    }
}

/// Those that print its values.
fn calls_of(sheet: &SampleSheet, column: &SampleColumn) -> HashSet<usize> {
    let runs = column.runs.iter().zip(sheet.runs);
    runs.flat_map(|(cells, run)| cells.iter().map(|cell| run.lines[cell.line].site_at(cell.at))).collect()
}
