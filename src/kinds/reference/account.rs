//! Tells an instructor what was read from the solution, and with which odds.

use std::collections::{HashSet, VecDeque};

use super::guide::Guide;
use super::machine::{Machine, Said};
use super::reading::Lexicon;
use super::sampled::{self, SolutionReader};
use super::spec::Reference;
use super::wording::Wording;
use crate::core::prose::{capitalised, percents};
use crate::engine::runner::LinePiece;
use crate::engine::words::Meanings;

const MOST_VALUES: usize = 16;
const MOST_LINES: usize = 14;

impl Reference {
    /// One run of the last trial, with how it was started.
    pub fn sample(&self) -> (String, &str) {
        let trial = &self.trials[self.trials.len() - 1];
        (trial.describe(), self.measured(trial).map_or("", |measured| &measured.sample))
    }

    /// Each line of the sample, with the facts that are read from it.
    pub fn sample_as_read(&self) -> Vec<(&str, String)> {
        let lexicon = Lexicon::new(self, Meanings::default());
        let reader = SolutionReader::new(&lexicon);
        let read = |line| {
            if self.sampled {
                let facts = reader
                    .line(line, &[LinePiece::WHOLE])
                    .into_iter()
                    .filter_map(|(fact, _)| self.facts.get_index(fact));
                return (line, Vec::from_iter(facts.map(|(id, _)| id.as_str())).join(", "));
            }
            let told = |(_, said): &(usize, Said)| format!("{} = {}", said.fact(), Wording(self).value(said));
            (line, lexicon.parse_text(line, &[LinePiece::WHOLE]).exact.iter().map(told).collect::<Vec<_>>().join(", "))
        };
        let mut lines: Vec<(&str, String)> = self.sample().1.lines().map(read).collect();
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES / 2..lines.len() - MOST_LINES / 2, [("...", String::new())]);
        }
        lines
    }

    /// How much of the solution's behaviour is known.
    pub fn coverage(&self) -> String {
        if self.sampled {
            let runs: usize = self.trials.iter().filter_map(|trial| Some(self.measured(trial)?.runs.len())).sum();
            return format!(
                "The solution's odds are too many to list, so programs are compared with {runs} of its runs."
            );
        } else if !self.has_dice() {
            return format!(
                "The solution leaves nothing to chance, so programs are compared on {} trials.",
                self.trials.len()
            );
        }
        let states: usize = self.machines().map(|machine| machine.0.len()).sum();
        let states = if states == 1 { "1 state".to_owned() } else { format!("{states} states") };
        match self.machines().all(Machine::is_whole) {
            true => format!("The solution's behaviour is known in full: {states}."),
            false => format!(
                "The solution has too many states to measure them all. Programs are led through the {states} that \
                 were measured, which include whole runs."
            ),
        }
    }

    /// The odds of a fact, in the last trial that has it: over the whole run, or else where it first has a choice.
    pub fn odds_of(&self, fact: &str) -> String {
        if let Some((index, _, own)) = self.facts.get_full(fact).filter(|_| self.sampled) {
            let runs = self.measured(&self.trials[self.trials.len() - 1]).into_iter().flat_map(|trial| &trial.runs);
            let summary = sampled::summary(own, &Vec::from_iter(runs.map(|run| &run.0[index])));
            return capitalised(&(Wording(self).setting(self.trials.len() - 1, usize::MAX, &[]) + &summary));
        }
        let tells = |machine: &Machine| machine.said().any(|said| said.fact() == fact);
        let Some((trial, machine)) = self.machines().enumerate().filter(|(_, machine)| tells(machine)).last() else {
            return String::new();
        };
        let (history, mut odds) = match machine.is_whole() && !machine.repeats(fact) {
            true => (Vec::new(), overall(machine, fact)),
            false => first_choice(machine, fact),
        };
        odds.sort_by(|a, b| a.0.natural_order(&b.0));
        let wording = Wording(self);
        let told = |(said, chance): &(Said, f64)| format!("{} {}", wording.value(said), percents(*chance, 0.0)[0]);
        let more = odds.len().checked_sub(MOST_VALUES + 1).map(|more| format!("and {} more", more + 1));
        let values: Vec<String> = odds.iter().take(MOST_VALUES).map(told).chain(more).collect();
        let first = if machine.repeats(fact) && history.is_empty() { "at first, " } else { "" };
        capitalised(&format!(
            "{}{first}the odds are: {}",
            wording.setting(trial, usize::MAX, &history),
            values.join(", ")
        ))
    }
}

fn overall(machine: &Machine, fact: &str) -> Vec<(Said, f64)> {
    let mut odds = indexmap::IndexMap::new();
    let mut weights = vec![0.0; machine.0.len()];
    weights[0] = 1.0;
    for _ in 0..10_000 {
        for state in 0..weights.len() {
            let weight = std::mem::take(&mut weights[state]);
            for edge in machine.0[state].iter().filter(|_| weight > 0.0) {
                edge.to.iter().for_each(|&to| weights[to] += weight * edge.chance);
                for said in edge.says.iter().filter(|said| said.fact() == fact) {
                    *odds.entry(said.clone()).or_default() += weight * edge.chance;
                }
            }
        }
        if weights.iter().sum::<f64>() < 1e-9 {
            break;
        }
    }
    odds.into_iter().collect()
}

/// The shortest history after which the fact has several values; failing that, after which it has one.
fn first_choice(machine: &Machine, fact: &str) -> (Vec<Said>, Vec<(Said, f64)>) {
    let guide = Guide::new(vec![machine]);
    let (mut waiting, mut seen) = (VecDeque::from([(guide.start(0), Vec::new())]), HashSet::new());
    let mut certain = None;
    while let Some((node, history)) = waiting.pop_front().filter(|_| seen.len() < 50_000) {
        let choices = guide.choices(node);
        let own = choices.iter().filter(|choice| choice.said.fact() == fact);
        let odds: Vec<(Said, f64)> = own.map(|choice| (choice.said.clone(), choice.chance)).collect();
        match odds.len() {
            0 => {}
            1 => certain = certain.or(Some((history.clone(), odds))),
            _ => return (history, odds),
        }
        for choice in choices.iter() {
            let next = choice.next.filter(|next| seen.insert(*next));
            waiting.extend(next.map(|next| (next, [&history, std::slice::from_ref(&choice.said)].concat())));
        }
    }
    certain.unwrap_or_default()
}
