//! Traces wrong step odds back to the rows of a move table.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::core::report::{RacerOdds, StepOdds};
use crate::kinds::race::spec::{Move, Racer};

/// The fewest rows that, changed, would give the measured odds; none if the odds are right.
/// `slack` says how far a measurement may be from a given chance.
pub fn wrong_rows<'a>(racer: &'a Racer, measured: &BTreeMap<i64, f64>, slack: impl Fn(f64) -> f64) -> Vec<&'a Move> {
    let expected = racer.step_odds();
    let got = |step: i64| measured.get(&step).copied().unwrap_or(0.0);
    let wanted = |step: i64| expected.get(&step).copied().unwrap_or(0.0);
    let error = |step: i64| Some(got(step) - wanted(step)).filter(|error| error.abs() > slack(wanted(step)));
    let steps: BTreeSet<i64> = expected.keys().chain(measured.keys()).copied().collect();
    if steps.iter().all(|&step| error(step).is_none()) {
        return Vec::new();
    }
    let rows: Vec<&Move> = racer.moves.iter().filter(|row| row.percent > 0.0).collect();
    let others_give = |wrong: &[&Move], step: i64| -> f64 {
        let right =
            rows.iter().filter(|row| row.steps().contains(&step) && !wrong.iter().any(|w| std::ptr::eq(**row, *w)));
        right.map(|row| row.percent / 100.0 / row.steps().count() as f64).sum()
    };
    let shortfall = |wrong: &[&Move]| -> f64 {
        let lacking = |step: i64| others_give(wrong, step) - got(step) - slack(wanted(step));
        steps.iter().map(|&step| lacking(step).max(0.0)).sum()
    };

    // Take out rows until what the others promise is all there. Of two that would do, blame the one that fits worse.
    let misfit =
        |row: &Move| row.steps().filter(|&step| error(step).is_some()).count() as f64 / row.steps().count() as f64;
    let mut wrong: Vec<&Move> = Vec::new();
    while wrong.is_empty() || shortfall(&wrong) > 0.0 {
        let cost =
            |row: &Move| (shortfall(&[wrong.as_slice(), &[row]].concat()), -misfit(row), Reverse(row.steps().count()));
        let unblamed = rows.iter().filter(|row| !wrong.iter().any(|w| std::ptr::eq(**row, *w)));
        let Some(worst) = unblamed.min_by(|a, b| cost(a).partial_cmp(&cost(b)).unwrap_or(std::cmp::Ordering::Equal))
        else {
            break;
        };
        wrong.push(worst);
    }

    // One value too many in the selector thins every other row alike: that is one cause.
    let thins_the_others = |row: &&&Move| {
        let outside: Vec<i64> = steps.iter().copied().filter(|step| !row.steps().contains(step)).collect();
        let scale =
            outside.iter().map(|&step| got(step)).sum::<f64>() / outside.iter().map(|&step| wanted(step)).sum::<f64>();
        scale > 0.5 && outside.iter().all(|&step| (got(step) - scale * wanted(step)).abs() <= slack(wanted(step)))
    };
    if wrong.len() > 1
        && let Some(row) = rows.iter().filter(thins_the_others).min_by_key(|row| row.steps().count())
    {
        return vec![row];
    }
    rows.into_iter().filter(|row| wrong.iter().any(|w| std::ptr::eq(*row, *w))).collect()
}

/// Measured beside expected odds, for the report. `samples` is `None` for exact odds.
pub fn odds_table(racer: &Racer, measured: &BTreeMap<i64, f64>, samples: Option<u64>) -> RacerOdds {
    let expected = racer.step_odds();
    let chance = |odds: &BTreeMap<i64, f64>, step: i64| (odds.get(&step).copied().unwrap_or(0.0) * 1e7).round() / 1e7;
    let steps: BTreeSet<i64> = expected.keys().chain(measured.keys()).copied().collect();
    let rows = steps.into_iter().map(|step| StepOdds {
        step,
        label: None,
        expected: chance(&expected, step),
        measured: chance(measured, step),
    });
    RacerOdds {
        racer: racer.name.clone(),
        samples,
        steps: rows.filter(|row| row.expected + row.measured > 0.0).collect(),
        moves: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::race::spec::RaceSpec;

    fn blamed(change: impl Fn(&mut Vec<Move>)) -> Vec<String> {
        let spec = RaceSpec::load("csc221").unwrap();
        let mut student = spec.racer(0).clone();
        change(&mut student.moves);
        wrong_rows(spec.racer(0), &student.step_odds(), |_| 1e-6).iter().map(|row| row.name.clone()).collect()
    }

    #[test]
    fn a_right_table_has_no_wrong_row() {
        assert!(blamed(|moves| moves.reverse()).is_empty());
    }

    #[test]
    fn each_changed_row_is_named() {
        assert_eq!(blamed(|moves| moves[1].to = -5), ["slip"]);
        assert_eq!(blamed(|moves| moves[2].from = 1), ["walk"]);
        assert_eq!(blamed(|moves| (moves[3].from, moves[3].to) = (2, 2)), ["sleep"]);
        assert_eq!(blamed(|moves| (moves[0].to, moves[1].to) = (4, -7)), ["jump", "slip"]);
    }

    #[test]
    fn a_share_moved_between_rows_is_one_cause() {
        assert_eq!(blamed(|moves| (moves[0].percent, moves[1].percent) = (30.0, 40.0)), ["jump"]);
    }

    #[test]
    fn one_selector_value_too_many_is_one_cause() {
        let eleven_values = |moves: &mut Vec<Move>| {
            moves[3].percent += 10.0;
            moves.iter_mut().for_each(|row| row.percent /= 1.1);
        };
        assert_eq!(blamed(eleven_values), ["sleep"]);
    }
}
