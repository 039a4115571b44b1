//! What is settled about a program's offers before any reading is tried.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::learn::SampleRun;
use super::{Allowance, Basis, Key, Lexicon, PlacedOffer};
use crate::engine::runner::LaterDice;
use crate::kinds::reference::guide::Guide;
use crate::kinds::reference::machine::Said;

/// A number that is the same in fewer runs may be so by chance.
const STEADY_RUNS: i32 = 12;

/// By trial and key, the offers that are the same in every random run, with the number of those runs.
pub fn steady_keys(samples: &[SampleRun]) -> HashMap<(usize, usize), i32> {
    let mut runs: HashMap<usize, i32> = HashMap::new();
    let mut met: HashMap<(usize, usize), (Vec<_>, i32)> = HashMap::new();
    // Where all runs of a trial have one length, a line that only changes its place is left to chance too.
    let mut lengths: HashMap<usize, HashSet<usize>> = HashMap::new();
    for SampleRun { transcript, .. } in samples {
        lengths.entry(transcript.plan.trial).or_default().insert(transcript.lines.len());
    }
    for sample in samples.iter().filter(|sample| matches!(sample.transcript.plan.then, LaterDice::Seed(_))) {
        let trial = sample.transcript.plan.trial;
        *runs.entry(trial).or_default() += 1;
        let has_one_length = lengths[&trial].len() == 1;
        let mut values: HashMap<usize, Vec<_>> = HashMap::new();
        for (key, candidate) in sample.keys.iter().zip(&sample.candidates) {
            values.entry(*key).or_default().push((&candidate.offer.said, has_one_length.then_some(candidate.line)));
        }
        for (key, values) in values {
            let (first, count) = met.entry((trial, key)).or_insert_with(|| (values.clone(), 0));
            *count += i32::from(*first == values);
        }
    }
    met.into_iter()
        .filter(|((trial, _), (_, count))| *count == runs[trial])
        .map(|(at, (_, count))| (at, count))
        .collect()
}

/// The offers of a line that every run prints alike before it reads its input, such as a menu of the values.
pub fn prompts<'s>(samples: &'s [SampleRun<'s>], guide: &Guide) -> impl Iterator<Item = usize> + use<'s> {
    let opening = guide.opening();
    let prompted = |sample: &'s SampleRun<'s>| {
        let all = sample.keys.iter().zip(&sample.candidates);
        let early = all.filter(|(_, own)| {
            sample.transcript.prompts > 0 && sample.transcript.lines[own.line].asked <= sample.transcript.early_prompts
        });
        early.map(|(key, own)| (*key, &own.offer.said))
    };
    let is_everywhere = move |offer: &(usize, &Said)| {
        Some(offer.1) != opening.as_ref() && samples.iter().all(|sample| prompted(sample).any(|own| own == *offer))
    };
    samples.iter().take(1).flat_map(prompted).filter(is_everywhere).map(|(key, _)| key)
}

/// The numbers that the dice never change, such as a count of steps, where nothing says that they are a fact that they do.
pub fn echoes(samples: &[SampleRun], steady: &HashMap<(usize, usize), i32>, guide: &Guide) -> Vec<usize> {
    let mut is_left_to_chance: HashMap<(usize, &str), bool> = HashMap::new();
    // By key: whether it was steady wherever the fact is not, if it came there.
    let mut is_an_echo: HashMap<usize, bool> = HashMap::new();
    for sample in samples {
        let trial = sample.transcript.plan.trial;
        for (&key, PlacedOffer { offer, .. }) in sample.keys.iter().zip(&sample.candidates) {
            let fact = offer.said.fact();
            let varies =
                *is_left_to_chance.entry((trial, fact)).or_insert_with(|| guide.is_one_of_several(trial, fact));
            if varies && !offer.cued && !offer.said.numbers().is_empty() {
                *is_an_echo.entry(key).or_insert(true) &=
                    steady.get(&(trial, key)).is_some_and(|runs| *runs >= STEADY_RUNS);
            }
        }
    }
    is_an_echo.into_iter().filter(|(_, is_an_echo)| *is_an_echo).map(|(key, _)| key).collect()
}

/// For a word that only echoes the input: the offers that the dice change, if every run has one that they do not.
pub fn strays(lexicon: &Lexicon, samples: &[SampleRun], guide: &Guide) -> Vec<usize> {
    let (mut first, mut varies) = (HashMap::new(), HashMap::<usize, bool>::new());
    let mut strays = Vec::new();
    for fact in guide.echoed_words(lexicon.spec) {
        let after_input = |sample: &SampleRun, own: &PlacedOffer| {
            own.offer.fact == fact && sample.transcript.lines[own.line].asked > sample.transcript.early_prompts
        };
        let offers = |sample: &'_ SampleRun| {
            let own = sample.keys.iter().zip(&sample.candidates).filter(|(_, own)| after_input(sample, own));
            Vec::from_iter(own.map(|(key, own)| (*key, own.offer.said.clone())))
        };
        for sample in samples {
            for (key, said) in offers(sample) {
                let is_other = *first.entry((sample.transcript.plan.trial, key)).or_insert(said.clone()) != said;
                *varies.entry(key).or_default() |= is_other;
            }
        }
        if samples.iter().all(|sample| offers(sample).iter().any(|(key, _)| !varies[key])) {
            strays.extend(samples.iter().flat_map(offers).map(|(key, _)| key).filter(|key| varies[key]));
        }
    }
    strays
}

/// One of the spec's phrases is a fact if it comes only in some runs, and is always the last word on its subject until
/// the next input.
pub fn beyond_doubt(samples: &[SampleRun], varying: &HashSet<usize>, keys: usize) -> Vec<Option<bool>> {
    let mut is_final: Vec<Option<bool>> = vec![None; keys];
    for sample in samples.iter().filter(|sample| sample.transcript.came_to_an_end()) {
        let all = || sample.keys.iter().zip(&sample.candidates);
        let phrases: Vec<_> = all().filter(|(_, candidate)| candidate.offer.basis == Basis::Phrase).collect();
        for &(&key, phrase) in &phrases {
            let is_steady = |key: usize| !varying.contains(&key);
            let asked = |line: usize| sample.transcript.lines[line].asked;
            let is_last = sample.transcript.lines[phrase.line].dice == sample.transcript.dice.len()
                && !phrases.iter().any(|&(&other_key, other)| {
                    let is_same_fact = other.offer.fact == phrase.offer.fact;
                    let overrules = other.line > phrase.line
                        && asked(other.line) == asked(phrase.line)
                        && is_same_fact
                        && !is_steady(other_key);
                    other.offer.said != phrase.offer.said && (other.line == phrase.line || overrules)
                });
            is_final[key] = Some(is_final[key].unwrap_or(true) && is_last && !is_steady(key));
        }
    }
    is_final.into_iter().map(|is_final| is_final.filter(|is_final| *is_final)).collect()
}

/// For each key, those that would take the same number for another fact. A game has too many numbers to allow that.
pub fn rivals(lexicon: &Lexicon, keys: &IndexSet<Key>) -> Vec<Vec<usize>> {
    let is_a_number = |key: &Key| lexicon.spec.facts[key.fact].numbers() > 0;
    let (mut by_token, token) = (HashMap::<Key, Vec<usize>>::new(), |key: &Key| Key { fact: 0, ..*key });
    let is_a_game = lexicon.spec.is_a_game();
    for (index, key) in keys.iter().enumerate().filter(|(_, key)| is_a_game && is_a_number(key)) {
        by_token.entry(token(key)).or_default().push(index);
    }
    keys.iter().map(|key| by_token.get(&token(key)).filter(|_| is_a_number(key)).cloned().unwrap_or_default()).collect()
}

/// The variables that ever hold what an unprinted fact cannot be.
pub fn other_variables(lexicon: &Lexicon, samples: &[SampleRun]) -> Vec<usize> {
    let Some(Allowance::Unprinted(fact)) = lexicon.allowance else { return Vec::new() };
    let possible = HashSet::<&Said>::from_iter(lexicon.spec.machines().flat_map(|machine| machine.said()));
    let all = samples.iter().flat_map(|sample| sample.keys.iter().zip(&sample.candidates));
    all.filter(|(_, own)| own.offer.fact == fact && !possible.contains(&own.offer.said)).map(|(key, _)| *key).collect()
}
