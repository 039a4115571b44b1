//! The values of one fact in one run, and how they are read from the solution.

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::engine::runner::output::without_escapes;
use crate::engine::runner::{LinePiece, Transcript};
use crate::kinds::reference::reading::Lexicon;
use crate::kinds::reference::reading::tokens::{LineToken, Pattern, spanned};
use crate::kinds::reference::spec::{Fact, LETTERS, LIST};

/// A word is its index among the fact's, and a letter its code.
pub type Series = Vec<f64>;

/// One for each fact.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SampledRun(pub Vec<Series>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueKind {
    Numbers,
    Words,
    Letters,
}

impl Fact {
    pub fn value_kind(&self) -> ValueKind {
        match self.lines.iter().any(|line| line.contains(LETTERS)) {
            true => ValueKind::Letters,
            false if self.words.is_empty() => ValueKind::Numbers,
            false => ValueKind::Words,
        }
    }

    /// One value of a series, as it is printed.
    pub fn show(&self, value: f64) -> String {
        match self.value_kind() {
            ValueKind::Numbers => shortened(value, 6),
            ValueKind::Words => self.words.get_index(value as usize).map_or(String::new(), |(word, _)| word.clone()),
            ValueKind::Letters => format!("'{}'", char::from_u32(value as u32).unwrap_or('?')),
        }
    }
}

/// To so many digits, but with all those before the point.
pub fn shortened(value: f64, digits: i32) -> String {
    let scale = 10_f64.powi((digits - 1 - value.abs().max(0.01).log10().floor() as i32).max(0));
    ((value * scale).round() / scale + 0.0).to_string()
}

pub fn value_of(lexicon: &Lexicon, fact: usize, token: &LineToken) -> Option<f64> {
    let (words, value) = (&lexicon.spec.facts[fact].words, lexicon.value_of(fact, token)?);
    if words.is_empty() { value.parse().ok() } else { words.get_index_of(value).map(|index| index as f64) }
}

enum SolutionLine {
    Values(Pattern),
    List(Pattern),
    Letters(Regex),
}

/// Reads lines that are worded as the spec says.
pub struct SolutionReader<'a> {
    lexicon: &'a Lexicon<'a>,
    lines: Vec<(usize, SolutionLine)>,
}

impl<'a> SolutionReader<'a> {
    pub fn new(lexicon: &'a Lexicon<'a>) -> Self {
        let form = |line: &String| match line.split_once(LETTERS) {
            Some((before, after)) => {
                let [before, after] =
                    [before, after].map(|text| regex::escape(text).replace(r"\{\*\}", r"\S+?").replace(' ', r"\s*"));
                Regex::new(&format!(r"^\s*{before}(.*){after}\s*$")).ok().map(SolutionLine::Letters)
            }
            None if line.contains(LIST) => Some(SolutionLine::List(Pattern::new(&line.replace(LIST, "{} *")))),
            None => Some(SolutionLine::Values(Pattern::new(line))),
        };
        let facts = lexicon.spec.facts.values().enumerate();
        let mut lines = Vec::from_iter(
            facts.flat_map(|(index, fact)| fact.lines.iter().filter_map(form).map(move |line| (index, line))),
        );
        lines.sort_by_key(|(_, form)| matches!(form, SolutionLine::Letters(_)));
        SolutionReader { lexicon, lines }
    }

    pub fn run(&self, run: &Transcript, steady: &dyn Fn(usize) -> bool) -> SampledRun {
        let mut all = vec![Series::new(); self.lexicon.spec.facts.len()];
        for line in &run.lines {
            let read = self.line(&line.text, &line.pieces).into_iter();
            // A string that has no words beside it would match a title too.
            let own = read.filter(|(fact, _)| {
                self.lexicon.spec.facts[*fact].value_kind() != ValueKind::Letters || !steady(line.site)
            });
            own.for_each(|(fact, values)| all[fact].extend(values));
        }
        SampledRun(all)
    }

    pub fn line(&self, text: &str, pieces: &[LinePiece]) -> Vec<(usize, Series)> {
        let tokens = Vec::from_iter(spanned(text, pieces).into_iter().map(|(token, _)| token));
        let mut found: Vec<(usize, Series)> = Vec::new();
        for (fact, form) in &self.lines {
            let value = |token: &LineToken| value_of(self.lexicon, *fact, token);
            let values = match form {
                SolutionLine::Values(pattern) => pattern
                    .values(&tokens, &|token| value(token).is_some())
                    .map(|own| own.into_iter().filter_map(value).collect()),
                SolutionLine::List(pattern) => pattern.values(&tokens, &|token| value(token).is_some()).map(|own| {
                    tokens.iter().skip_while(|token| !std::ptr::eq(*token, own[0])).filter_map(value).collect()
                }),
                SolutionLine::Letters(_) if !found.is_empty() => None,
                SolutionLine::Letters(pattern) => {
                    pattern.captures(&without_escapes(text)).map(|parts| letters(&parts[1]))
                }
            };
            if found.iter().all(|(read, _)| read != fact) {
                found.extend(values.map(|values| (*fact, values)));
            }
        }
        found
    }
}

pub fn letters(text: &str) -> Series {
    text.chars().filter(|letter| !letter.is_whitespace()).map(|letter| f64::from(u32::from(letter))).collect()
}

impl From<SampledRun> for String {
    fn from(run: SampledRun) -> String {
        let written = |series: &Series| Vec::from_iter(series.iter().map(f64::to_string)).join(" ");
        Vec::from_iter(run.0.iter().map(written)).join("|")
    }
}

impl TryFrom<String> for SampledRun {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let number = |value: &str| value.parse().ok().filter(|value: &f64| value.is_finite());
        let all = text.split('|').map(|series| series.split_whitespace().map(number).collect::<Option<Series>>());
        all.collect::<Option<_>>().map(SampledRun).ok_or("these measured runs are damaged; pack the spec again")
    }
}
