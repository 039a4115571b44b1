//! Puts two samples that differ into a beginner's words, and into a chart.

use super::features::{Difference, Feature, mean};
use super::series::{ValueKind, shortened};
use crate::core::prose::{capitalised, percents};
use crate::core::report::{RacerOdds, StepOdds};

const BARS: usize = 12;

/// What a series is of.
pub struct SeriesName<'a> {
    pub name: String,
    pub kind: ValueKind,
    pub is_a_list: bool,
    pub show: Box<dyn Fn(f64) -> String + 'a>,
}

/// Such as `always 4`, or `about 667 (from 620 to 712)`.
pub fn spread(values: &[f64], digits: i32) -> String {
    let [least, most] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or_default());
    match least == most {
        true => format!("always {}", shortened(least, 6)),
        false => format!(
            "about {} (from {} to {})",
            shortened(mean(values), digits),
            shortened(least, 4),
            shortened(most, 4)
        ),
    }
}

impl SeriesName<'_> {
    fn of(&self, feature: Feature) -> String {
        let name = &self.name;
        let part = if self.kind == ValueKind::Letters { "character" } else { "value" };
        match feature {
            Feature::Length => format!("the number of {part}s of the {name}"),
            Feature::Distinct => format!("the number of different {part}s of the {name}"),
            Feature::Total => format!("the sum of all values of the {name}"),
            Feature::At(index) | Feature::IsAt(index, _) if self.is_a_list => {
                format!("{part} {} of the {name}", index + 1)
            }
            Feature::Count(value) if self.is_a_list => {
                format!("the number of times that the {name} has {}", (self.show)(value))
            }
            Feature::Repeats => format!("the number of {part}s of the {name} that repeat the one before"),
            Feature::Least => format!("the lowest value of the {name}"),
            Feature::Most => format!("the highest value of the {name}"),
            Feature::Whole | Feature::At(_) | Feature::IsAt(..) | Feature::Count(_) => format!("the {name}"),
        }
    }

    /// The complaint, what was expected and what was found.
    pub fn tell(&self, difference: &Difference) -> [String; 3] {
        let (subject, [due, own]) = (self.of(difference.feature), &difference.samples);
        let [due_share, own_share] = percents(mean(due), mean(own));
        let share_of = |value: f64| {
            let value = (self.show)(value);
            [
                format!("{subject} should be {value} in about {due_share} of runs; yours is in {own_share}"),
                due_share.clone(),
                own_share.clone(),
            ]
        };
        match difference.feature {
            Feature::Whole if mean(own) > mean(due) => {
                [format!("{subject} has lost its fraction"), "a number with decimals".into(), "a whole number".into()]
            }
            Feature::Whole => [
                format!("{subject} should be a whole number"),
                "a whole number".into(),
                "a number with decimals".into(),
            ],
            Feature::IsAt(_, value) => share_of(value),
            Feature::Count(value) if !self.is_a_list => share_of(value),
            Feature::Count(value) if mean(own) == 0.0 || mean(due) == 0.0 => {
                let (name, value, [due, own]) = (
                    &self.name,
                    (self.show)(value),
                    [due, own].map(|counts| format!("{} times in a run", shortened(mean(counts), 2))),
                );
                let complaint = if own.starts_with("0 ") {
                    format!("the {name} never has {value}")
                } else {
                    format!("the {name} should never have {value}")
                };
                [complaint, due, own]
            }
            _ => {
                let digits =
                    (3..7).find(|digits| shortened(mean(due), *digits) != shortened(mean(own), *digits)).unwrap_or(3);
                let [due, own] = [due, own].map(|values| spread(values, digits));
                let complaint = match difference.shift() {
                    Some(by) => {
                        format!("{subject} is always {} too {}", by.abs(), if by < 0.0 { "low" } else { "high" })
                    }
                    None => format!("{subject} should be {}; yours is {own}", due.trim_start_matches("always ")),
                };
                [complaint, due, own]
            }
        }
    }

    /// Both distributions. `None` for a feature that is only true or false.
    pub fn chart(&self, Difference { feature, samples, .. }: &Difference) -> Option<RacerOdds> {
        if matches!(feature, Feature::Whole | Feature::IsAt(..))
            || matches!(feature, Feature::Count(_)) && !self.is_a_list
        {
            return None;
        }
        let mut starts = samples.concat();
        starts.sort_by(f64::total_cmp);
        starts.dedup();
        let (least, most, is_binned) = (*starts.first()?, *starts.last()?, starts.len() > BARS);
        if is_binned {
            let rough = (most - least) / BARS as f64;
            let unit = 10_f64.powf(rough.log10().floor());
            let width = [1.0, 2.0, 5.0, 10.0].map(|times| times * unit).into_iter().find(|width| *width >= rough)?;
            starts = (0..)
                .map(|bar| ((least / width).floor() + f64::from(bar)) * width)
                .take_while(|start| *start <= most)
                .collect();
        }
        let bar = |(index, start): (usize, &f64)| {
            let end = starts.get(index + 1).copied().unwrap_or(f64::INFINITY);
            let [expected, measured] = samples.each_ref().map(|all| {
                all.iter().filter(|value| (*start..end).contains(*value)).count() as f64 / all.len().max(1) as f64
            });
            let label = format!("{}{}", if is_binned { "from " } else { "" }, shortened(*start, 6));
            StepOdds { step: index as i64, label: Some(label), expected, measured }
        };
        Some(RacerOdds {
            racer: capitalised(&self.of(*feature)),
            samples: Some(samples[1].len() as u64),
            replaced: None,
            moves: Vec::new(),
            steps: starts.iter().enumerate().map(bar).collect(),
        })
    }
}
