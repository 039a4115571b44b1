//! The numbers that sum up one run's values of a fact. Runs are independent and the values within one need not be, so it
//! is these that are compared.

use std::collections::BTreeSet;

use super::series::{Series, ValueKind};
use crate::engine::statistics::same_source;
use crate::engine::verdict::Witness;

const MOST_POSITIONS: usize = 64;
/// Of a longer list, only the first places are compared value by value.
const PLACES_BY_VALUE: usize = 4;
/// With more different values than these, none is counted by itself.
const MOST_VALUES: usize = 130;
const MOST_NUMBERS: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    Length,
    /// 1 if no value has a fraction.
    Whole,
    Distinct,
    Total,
    At(usize),
    Count(f64),
    IsAt(usize, f64),
    /// How many values equal the one before them.
    Repeats,
    Least,
    Most,
}

/// The solution's runs of one trial, and the program's.
pub struct TrialSeries {
    pub due: Vec<Series>,
    pub own: Vec<Series>,
}

pub struct Difference {
    pub trial: usize,
    pub feature: Feature,
    /// The solution's values and the program's.
    pub samples: [Vec<f64>; 2],
    pub witness: Witness,
}

impl Feature {
    pub fn of(self, series: &[f64]) -> Option<f64> {
        let count = |count: usize| Some(count as f64);
        match self {
            Feature::Length => count(series.len()),
            Feature::Whole => count(series.iter().all(|value| value.fract() == 0.0).into()),
            Feature::Distinct => count(BTreeSet::from_iter(series.iter().map(|value| value.to_bits())).len()),
            Feature::Total => Some(series.iter().sum()),
            Feature::At(index) => series.get(index).copied(),
            Feature::Count(value) => count(series.iter().filter(|own| **own == value).count()),
            Feature::IsAt(index, value) => count((*series.get(index)? == value).into()),
            Feature::Repeats => count(series.windows(2).filter(|pair| pair[0] == pair[1]).count()),
            Feature::Least => series.iter().copied().reduce(f64::min),
            Feature::Most => series.iter().copied().reduce(f64::max),
        }
    }
}

impl TrialSeries {
    fn values(&self) -> impl Iterator<Item = f64> {
        self.due.iter().chain(&self.own).flatten().copied()
    }

    /// How far rounding may have moved a value: half of the last digit that each side shows, if the solution has fractions.
    pub fn slack(&self) -> f64 {
        let half_digit = |all: &[Series]| {
            let fits =
                |scale: &f64| all.iter().flatten().all(|value| ((value * scale).round() - value * scale).abs() < 1e-4);
            0.5 / (0..6).map(|digits| 10_f64.powi(digits)).find(fits).unwrap_or(1e6)
        };
        let has_fractions = self.due.iter().flatten().any(|value| value.fract() != 0.0);
        if has_fractions { half_digit(&self.due).max(half_digit(&self.own)) + 1e-6 } else { 0.0 }
    }

    fn features(&self, kind: ValueKind, may_round: bool) -> Vec<Feature> {
        let longest = self.due.iter().map(Vec::len).max().unwrap_or_default();
        let (is_a_list, is_numeric, is_exact) = (longest > 1, kind == ValueKind::Numbers, self.slack() == 0.0);
        let values = BTreeSet::from_iter(self.values().map(f64::to_bits));
        let values = Vec::from_iter(
            values
                .iter()
                .filter(|_| is_exact && values.len() <= if is_numeric { MOST_NUMBERS } else { MOST_VALUES })
                .map(|bits| f64::from_bits(*bits)),
        );
        let mut all = vec![Feature::Length];
        all.extend((is_numeric && !may_round).then_some(Feature::Whole));
        all.extend((is_a_list && is_exact).then_some(Feature::Distinct));
        all.extend((is_a_list && is_numeric).then_some(Feature::Total));
        all.extend((0..longest.min(MOST_POSITIONS)).filter(|_| is_numeric).map(Feature::At));
        all.extend(
            values
                .iter()
                .filter(|_| is_a_list || !is_numeric || values.len() <= MOST_NUMBERS / 4)
                .map(|value| Feature::Count(*value)),
        );
        if is_a_list {
            let places = (0..longest.min(PLACES_BY_VALUE)).chain([longest - 1]).filter(|_| !is_numeric);
            all.extend(places.flat_map(|index| values.iter().map(move |value| Feature::IsAt(index, *value))));
            all.extend(is_exact.then_some(Feature::Repeats));
            all.extend([Feature::Least, Feature::Most].into_iter().filter(|_| is_numeric));
        }
        all
    }
}

/// All the tests together give no more than `false_alarms`. With `may_round`, whole numbers may stand for fractions.
/// A test that finds nothing gives only its witness.
pub fn tests(
    trials: Vec<TrialSeries>,
    kind: ValueKind,
    may_round: bool,
    false_alarms: f64,
) -> impl Iterator<Item = Result<Witness, Difference>> {
    let share = false_alarms / trials.len() as f64;
    trials.into_iter().enumerate().flat_map(move |(trial, both)| {
        let (features, slack) = (both.features(kind, may_round), both.slack());
        let (rate, longest) = (share / features.len() as f64, both.due.iter().map(Vec::len).max().unwrap_or(1));
        features.into_iter().map(move |feature| {
            let samples =
                [&both.due, &both.own].map(|runs| Vec::from_iter(runs.iter().filter_map(|series| feature.of(series))));
            let slack = match feature {
                Feature::Total => slack * longest as f64,
                Feature::At(_) | Feature::Least | Feature::Most => slack,
                _ => 0.0,
            };
            let outcome = same_source([&samples[0], &samples[1]], slack, rate);
            if outcome.is_refuted {
                Err(Difference { trial, feature, samples, witness: outcome.witness })
            } else {
                Ok(outcome.witness)
            }
        })
    })
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub fn deviation(values: &[f64]) -> f64 {
    let middle = mean(values);
    mean(&Vec::from_iter(values.iter().map(|value| (value - middle).powi(2)))).sqrt()
}

/// By how much each of `own` is more than its fellow, if that is a whole number and always the same.
pub fn shift(due: &[f64], own: &[f64]) -> Option<f64> {
    let by = own.first()? - due.first()?;
    (due.len() == own.len() && by.fract() == 0.0 && due.iter().zip(own).all(|(due, own)| own - due == by)).then_some(by)
}

impl Difference {
    /// By how much a number that varies is off in every run, as it can be only on the solution's own dice.
    pub fn shift(&self) -> Option<f64> {
        let [due, own] = &self.samples;
        shift(due, own).filter(|_| deviation(due) > 1e-9)
    }

    /// What never varies in the solution makes the plainest finding, and then what lies furthest from its values.
    pub fn plainness(&self) -> (bool, i64) {
        let [due, own] = &self.samples;
        let is_plain = matches!(self.feature, Feature::Length | Feature::Whole)
            || self.shift().is_some()
            || deviation(due) < 1e-9 && self.feature != Feature::Repeats;
        (
            is_plain,
            if is_plain {
                0
            } else {
                ((mean(due) - mean(own)).abs() / deviation(due).max(deviation(own)).max(1.0) * 1e3) as i64
            },
        )
    }
}
