//! Puts facts, histories and chances into a beginner's words.

use super::guide::Choice;
use super::machine::Said;
use super::mismatch::{Mismatch, MismatchKind};
use super::odds::Gap;
use super::spec::Reference;
use crate::core::Value;
use crate::core::prose::{capitalised, listed, percents};
use crate::core::report::{RacerOdds, StepOdds};

const LISTED: usize = 6;
const CHARTED: usize = 24;

pub struct Wording<'a>(pub &'a Reference);

impl Wording<'_> {
    pub fn value(&self, said: &Said) -> String {
        match said.numbers().len() {
            _ if said.is_end() => "the end".to_owned(),
            0 => said.value().replace(['-', '_'], " "),
            1 => said.value().to_owned(),
            _ => format!("({})", said.value().replace(',', ", ")),
        }
    }

    /// The name of the change from the last value, if the spec has one for it.
    fn change(&self, said: &Said, history: &[Said]) -> Option<String> {
        let last = history.iter().rfind(|earlier| earlier.fact() == said.fact())?.numbers();
        let change: Vec<f64> = said.numbers().iter().zip(last).map(|(now, last)| now - last).collect();
        let mut changes = self.0.facts.get(said.fact())?.changes.iter();
        changes.find(|(_, by)| by.iter().map(|&by| by as f64).eq(change.iter().copied())).map(|(name, _)| name.clone())
    }

    /// Such as `With the argument 2, after position (0, 0), then (0, 1), `; or nothing. It tells only the
    /// lines that had been `typed` by then.
    pub fn setting(&self, trial: usize, typed: usize, history: &[Said]) -> String {
        let told = |same: &[Said]| {
            let (name, values) =
                (self.0.name_of(same[0].fact()), Vec::from_iter(same.iter().map(|said| self.value(said))));
            match &values[..] {
                [only] if history.len() == 1 && same[0].numbers().len() == 1 && !self.0.any_order => {
                    format!("a first {name} of {only}")
                }
                [first, between @ .., last] if between.len() > 2 => {
                    format!("{name} {first}, then {} more, then {last}", between.len())
                }
                _ => format!("{name} {}", values.join(", then ")),
            }
        };
        let mut parts: Vec<String> = history.chunk_by(|a, b| a.fact() == b.fact()).map(told).collect();
        if parts.len() > LISTED {
            parts.splice(..parts.len() - LISTED + 1, ["some earlier lines".to_owned()]);
        }
        let with = Some(self.0.trials[trial].up_to(typed).describe())
            .filter(|with| !with.is_empty())
            .map(|with| format!("with {with}, "));
        let after = (!parts.is_empty()).then(|| format!("after {}, ", listed(&parts, "and")));
        with.into_iter().chain(after).collect()
    }

    /// Such as `2 to 12`, or `rock, paper or scissors`.
    fn values(&self, choices: &[&Choice]) -> String {
        let values: Vec<String> = choices.iter().map(|choice| self.value(&choice.said)).collect();
        let numbers: Vec<f64> = choices.iter().flat_map(|choice| choice.said.numbers()).collect();
        let is_range = numbers.len() == values.len() && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
        match &values[..] {
            [first, _, .., last] if is_range => format!("{first} to {last}"),
            _ if values.len() > LISTED => {
                format!("{} or one of {} more", values[..LISTED].join(", "), values.len() - LISTED)
            }
            _ => listed(&values, "or"),
        }
    }

    /// The message, what was expected and what came.
    pub fn mismatch(&self, mismatch: &Mismatch, kind: &MismatchKind) -> (String, Value, Value) {
        let got = &mismatch.got().said;
        let wanted = match kind {
            MismatchKind::Wrong(fact) | MismatchKind::Missing(fact) | MismatchKind::StopsEarly(fact) => fact,
            _ => mismatch.expected[0].said.fact(),
        };
        let choices: Vec<&Choice> = mismatch.expected.iter().filter(|choice| choice.said.fact() == wanted).collect();
        let (name, values, value) = (self.0.name_of(wanted), self.values(&choices), self.value(got));
        let (other, should) = (self.0.name_of(got.fact()), format!("the {name} should be {values}"));
        let expected = if wanted.is_empty() { "the end".to_owned() } else { format!("{name} {values}") };
        let actual = if got.is_end() { value.clone() } else { format!("{other} {value}") };
        let instead = if got.is_end() { "yours ends".to_owned() } else { format!("yours gives the {actual}") };
        let complaint = match kind {
            MismatchKind::Wrong(_) => format!("{should}; yours is {value}"),
            MismatchKind::Missing(_) => format!("{should}; yours prints none"),
            MismatchKind::StopsEarly(_) => format!("another {name} should come; {instead}"),
            MismatchKind::GoesOn(_) if wanted.is_empty() => {
                format!("the program should end; yours goes on to another {other}")
            }
            MismatchKind::GoesOn(_) => format!("{should}; yours goes on to another {other}"),
            MismatchKind::Extra(_) if mismatch.history().iter().any(|said| said.fact() == got.fact()) => {
                format!("yours prints another {other}, {value}")
            }
            MismatchKind::Extra(_) => format!("the program should end; {instead}"),
        };
        let run = &mismatch.reading.transcript;
        let setting = self.setting(run.plan.trial, run.typed_before(mismatch.got().line), &mismatch.history());
        let whole = |said: &Said| said.value().parse::<i64>().ok();
        let numbers = choices.iter().map(|choice| whole(&choice.said)).collect::<Option<Vec<i64>>>();
        let (expected, found) = match (kind, numbers.as_deref(), whole(got)) {
            (MismatchKind::Wrong(_), Some(&[only]), Some(got)) => (Value::Number(only), Value::Number(got)),
            (MismatchKind::Wrong(_), Some(several), Some(got)) => {
                (Value::Numbers(several.to_vec()), Value::Number(got))
            }
            _ => (Value::Described(expected), Value::Described(actual)),
        };
        (capitalised(&(setting + &complaint)), expected, found)
    }

    pub fn gap(&self, gap: &Gap, typed: usize) -> (String, Value, Value) {
        let [often, seldom] = [gap.most(1.0), gap.most(-1.0)];
        let miss = |index: usize| (gap.measured[index] - gap.choices[index].chance).abs();
        let index = if gap.measured[seldom] == 0.0 || miss(seldom) > miss(often) + 1e-7 { seldom } else { often };
        let (said, expected, measured) = (&gap.choices[index].said, gap.choices[index].chance, gap.measured[index]);
        let [due, actual] = percents(expected, measured);
        let subject = match self.change(said, &gap.history) {
            Some(change) => change,
            None if said.is_end() => self.value(said),
            None => format!("the {} {}", self.0.name_of(said.fact()), self.value(said)),
        };
        let comes = if measured == 0.0 { "never comes".to_owned() } else { format!("comes {actual} of the time") };
        let (setting, counted) = match gap.samples {
            Some(samples) => (String::new(), format!(" (counted over {samples} tries)")),
            None => (self.setting(gap.trial, typed, &gap.history), String::new()),
        };
        let message = capitalised(&format!("{setting}{subject} {comes}{counted}; expected {due}"));
        (message, Value::Chance(expected), Value::Chance(measured))
    }

    /// `None` if there are too many values to draw.
    pub fn chart(&self, gap: &Gap) -> Option<RacerOdds> {
        let bar = |(index, (choice, &measured)): (usize, (&Choice, &f64))| {
            let number = Some(choice.said.value()).and_then(|value| value.parse().ok());
            let label = self.change(&choice.said, &gap.history).unwrap_or_else(|| self.value(&choice.said));
            let measured = (measured * 1e9).round() / 1e9;
            StepOdds { step: number.unwrap_or(index as i64), label: Some(label), expected: choice.chance, measured }
        };
        let steps: Vec<StepOdds> = gap.choices.iter().zip(&gap.measured).enumerate().map(bar).collect();
        (steps.len() <= CHARTED).then(|| RacerOdds {
            racer: capitalised(&self.0.name_of(gap.fact())),
            samples: gap.samples,
            replaced: None,
            moves: Vec::new(),
            steps,
        })
    }
}
