//! Traces wrong step odds back to the rows of a move table.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::case::signed;
use super::move_arms;
use crate::core::Place;
use crate::core::report::{MoveRow, RacerOdds, StepOdds};
use crate::kinds::race::counting::ENOUGH_MOVES;
use crate::kinds::race::evidence::{Arm, Odds};
use crate::kinds::race::spec::{Move, Racer};

pub struct WrongRows<'a> {
    /// The fewest changes that would give the measured odds.
    pub causes: usize,
    /// Every row that may be among them.
    pub rows: Vec<&'a str>,
    /// Whether the selector seems to have a value too many or too few.
    spare_face: bool,
    /// The line that is wrong, if the branches of the code show it.
    pub place: Option<Place>,
}

impl<'a> WrongRows<'a> {
    pub fn of(racer: &'a Racer, odds: &Odds, tolerance: f64) -> WrongRows<'a> {
        if odds.samples.is_some_and(|samples| samples < ENOUGH_MOVES) {
            return WrongRows { causes: 1, rows: Vec::new(), spare_face: false, place: None };
        }
        let expected = racer.step_odds();
        let wanted = |step: i64| expected.get(&step).copied().unwrap_or(0.0);
        let slack = |step: i64| odds.slack(wanted(step), tolerance);
        let error = |step: i64| Some(odds.chance(step) - wanted(step)).filter(|error| error.abs() > slack(step));
        let steps: BTreeSet<i64> = expected.keys().chain(odds.chances.keys()).copied().collect();
        let rows: Vec<&Move> = racer.moves.iter().filter(|row| row.percent > 0.0).collect();
        // What the other rows promise and the odds lack.
        let shortfall = |wrong: &[usize], scale: f64| -> f64 {
            let promised = |step: i64| -> f64 {
                let right = (0..rows.len()).filter(|at| !wrong.contains(at) && rows[*at].steps().contains(&step));
                right.map(|at| rows[at].percent / 100.0 / rows[at].steps().count() as f64).sum()
            };
            steps.iter().map(|&step| (scale * promised(step) - odds.chance(step) - slack(step)).max(0.0)).sum()
        };
        let misfit = |at: usize| {
            rows[at].steps().filter(|&step| error(step).is_some()).count() as f64 / rows[at].steps().count() as f64
        };
        let wrong_rows = |scale: f64| {
            let mut wrong: Vec<usize> = Vec::new();
            while shortfall(&wrong, scale) > 0.0 {
                let cost = |&at: &usize| {
                    (
                        shortfall(&[wrong.as_slice(), &[at]].concat(), scale),
                        -misfit(at),
                        Reverse(rows[at].steps().count()),
                    )
                };
                let unblamed = (0..rows.len()).filter(|at| !wrong.contains(at));
                let Some(worst) =
                    unblamed.min_by(|a, b| cost(a).partial_cmp(&cost(b)).unwrap_or(std::cmp::Ordering::Equal))
                else {
                    break;
                };
                wrong.push(worst);
            }
            wrong
        };
        let wrong = wrong_rows(1.0);
        // A selector with a value too many or too few scales every row alike, but for the row that loses the value.
        let scales: Vec<f64> = expected
            .keys()
            .filter(|&&step| error(step).is_some())
            .map(|&step| odds.chance(step) / wanted(step))
            .collect();
        let is_shared = |scale: f64| {
            expected.keys().filter(|&&step| (odds.chance(step) - scale * wanted(step)).abs() <= slack(step)).count() * 2
                > expected.len()
        };
        let rescaled = scales.iter().filter(|&&scale| (0.8..1.25).contains(&scale) && is_shared(scale));
        let fewest = rescaled.map(|&scale| (wrong_rows(scale).len() + usize::from(scale < 1.0)).max(1)).min();
        if let Some(causes) = fewest.filter(|&causes| causes < wrong.len()) {
            return WrongRows { causes, rows: Vec::new(), spare_face: true, place: None };
        }
        let would_do = |at: usize| wrong.len() == 1 && shortfall(&[at], 1.0) == 0.0 && misfit(at) > 0.0;
        let has_gained = |at: usize| rows[at].steps().all(|step| error(step).is_some_and(|error| error > 0.0));
        let named = (0..rows.len()).filter(|&at| wrong.contains(&at) || would_do(at) || has_gained(at));
        WrongRows {
            causes: wrong.len().max(1),
            rows: named.map(|at| rows[at].name.as_str()).collect(),
            spare_face: false,
            place: None,
        }
    }

    /// Where the branches of the code are known, they tell better than the odds alone which rows are wrong.
    pub fn by_arms(self, racer: &'a Racer, arms: &[Arm]) -> WrongRows<'a> {
        match move_arms::blame(racer, arms) {
            Some(blame) if self.spare_face => WrongRows { place: arms[0].selector.clone().or(blame.place), ..self },
            Some(blame) => WrongRows { rows: blame.rows, place: blame.place, ..self },
            None => self,
        }
    }

    pub fn advice(&self) -> String {
        match (self.spare_face, self.rows.as_slice()) {
            (true, _) => " (count the values that the random number can have)".to_owned(),
            (false, []) => String::new(),
            (false, rows) => format!(" (look at: {})", rows.join(", ")),
        }
    }
}

/// Measured beside expected odds, for the report.
pub fn odds_table(racer: &Racer, odds: &Odds, wrong_rows: &[&str]) -> RacerOdds {
    let expected = racer.step_odds();
    let rounded = |chance: f64| (chance * 1e7).round() / 1e7;
    let steps: BTreeSet<i64> = expected.keys().chain(odds.chances.keys()).copied().collect();
    let steps = steps.into_iter().map(|step| StepOdds {
        step,
        label: None,
        expected: rounded(expected.get(&step).copied().unwrap_or(0.0)),
        measured: rounded(odds.chance(step)),
    });
    let row = |row: &Move| {
        let step =
            if row.from == row.to { signed(row.from) } else { format!("{} to {}", signed(row.from), signed(row.to)) };
        MoveRow {
            name: row.name.clone(),
            chance: rounded(row.percent / 100.0),
            step,
            is_wrong: wrong_rows.contains(&&*row.name),
        }
    };
    RacerOdds {
        racer: racer.name.clone(),
        samples: odds.samples,
        replaced: None,
        steps: steps.filter(|row| row.expected + row.measured > 0.0).collect(),
        moves: racer.moves.iter().map(row).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::race::spec::RaceSpec;

    fn blamed(spec: &str, change: impl Fn(&mut Vec<Move>)) -> (usize, String) {
        let spec = RaceSpec::load(spec).unwrap();
        let mut student = spec.racer(0).clone();
        change(&mut student.moves);
        let blame = WrongRows::of(spec.racer(0), &Odds { chances: student.step_odds(), ..Odds::default() }, 1e-6);
        (blame.causes, blame.rows.join(" "))
    }

    #[test]
    fn each_changed_row_is_named() {
        assert_eq!(blamed("csc221", |moves| moves[1].to = -5), (1, "slip".into()));
        assert_eq!(blamed("csc221", |moves| (moves[0].to, moves[1].to) = (4, -7)), (2, "jump slip".into()));
    }

    #[test]
    fn two_rows_that_would_each_explain_the_odds_are_both_named() {
        assert_eq!(blamed("csc221", |moves| moves[2].from = 1), (1, "walk sleep".into()));
    }

    #[test]
    fn a_share_moved_between_rows_is_one_cause() {
        assert_eq!(
            blamed("csc221", |moves| (moves[0].percent, moves[1].percent) = (30.0, 40.0)),
            (1, "jump slip".into())
        );
    }

    #[test]
    fn one_selector_value_too_many_is_one_cause() {
        let eleven_values = |moves: &mut Vec<Move>| {
            moves.push(Move { name: "no case".into(), percent: 10.0, from: 0, to: 0 });
            moves.iter_mut().for_each(|row| row.percent /= 1.1);
        };
        assert_eq!(["csc221", "deitel"].map(|spec| blamed(spec, eleven_values).0), [1, 1]);
    }
}
