//! Works out which parts of a program's lines are the facts: the reading under which it agrees best with the solution.
//!
//! It is a beam search. Each kind of offer is decided when it is first met, and holds for all runs from then on.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexSet;

use super::{Allowance, Basis, FactReader, Key, Lexicon, Outline, PlacedOffer, ReadingStyle, candidates};
use crate::engine::runner::{LaterDice, Transcript};
use crate::kinds::reference::guide::{Guide, Node};
use crate::kinds::reference::machine::Said;
use crate::kinds::whole_run::was_cut_off;

const BEAM: usize = 300;
const KEPT_BETWEEN_RUNS: usize = 80;
/// A reading with so many more failed runs than the best is given up.
const HOPELESS: usize = 12;
/// A guess that contradicts the solution was a wrong guess, so it counts as so many failed runs.
const WRONG_GUESS: usize = 5;
/// An offer that never varies is not a fact that would be so steady by less than this chance.
const TOO_STEADY: f64 = 1e-6;
/// A number that is the same in fewer runs may be so by chance.
const STEADY_RUNS: i32 = 12;
/// A run that fails takes so much from a reading's progress.
const COST_OF_A_FAILURE: usize = 8;
const ALTERNATIVES: usize = 3;

/// How far the runs fit. Counting failures alone would favour a reading that skips the lines in which a fault shows.
pub type Merit = isize;

pub struct Learnt {
    /// The best, and then any others that fail no run.
    pub readers: Vec<FactReader>,
    /// The share of the runs that the best does not fit.
    pub failing: f64,
    /// Higher for a better reading of the same runs.
    pub merit: Merit,
}

#[derive(Clone, Default)]
struct PartialReading {
    chosen: Vec<Option<bool>>,
    failures: usize,
    /// The runs that do not fit the outline, which may lack a rare case.
    misfits: usize,
    /// Two for each fact that fits, and one for each that is only of the right kind.
    progress: usize,
    /// How far-fetched its choices are.
    strain: usize,
    place: RunPlace,
    last: Option<usize>,
}

/// Where a reading stands in the present run.
#[derive(Clone, Copy, Default, PartialEq)]
enum RunPlace {
    At(Node),
    /// Past what was measured, where there is only the outline to go by.
    Beyond,
    /// There is no more to check.
    #[default]
    Done,
}

struct SampleRun<'a> {
    outline: &'a Outline<'a>,
    transcript: &'a Transcript,
    candidates: Vec<PlacedOffer>,
    keys: Vec<usize>,
}

/// If the program `is_endless`, no reading makes a right run of a random one that was stopped.
pub fn learn(
    lexicon: &Lexicon,
    guide: &Guide,
    transcripts: &[Rc<Transcript>],
    style: ReadingStyle,
    is_endless: bool,
) -> Learnt {
    let (mut keys, outline) = (IndexSet::<Key>::new(), guide.outline());
    let sample = |transcript| {
        let candidates = candidates(lexicon, transcript, style);
        let keys = candidates.iter().map(|candidate| keys.insert_full(candidate.key).0).collect();
        SampleRun { outline: &outline, transcript, candidates, keys }
    };
    let samples: Vec<SampleRun> = transcripts.iter().map(Rc::as_ref).map(sample).collect();
    let may_be_steady = lexicon.allowance == Some(Allowance::NeverVaries);
    let steady = if may_be_steady { HashMap::new() } else { steady_keys(&samples) };
    // What varies in another trial may be a fact with wrong odds.
    let met = samples.iter().flat_map(|sample| sample.keys.iter().map(|&key| (sample.transcript.plan.trial, key)));
    let varying = HashSet::<usize>::from_iter(met.filter(|at| !steady.contains_key(at)).map(|(_, key)| key));
    let mut chosen = beyond_doubt(&samples, &varying, keys.len());
    prompts(&samples, guide)
        .chain(echoes(&samples, &steady, guide))
        .chain(strays(lexicon, &samples, guide))
        .for_each(|key| chosen[key] = Some(false));
    let rivals = rivals(lexicon, &keys);
    let mut beam = vec![PartialReading { chosen, ..PartialReading::default() }];
    for sample in &samples {
        let start = guide.start(sample.transcript.plan.trial);
        beam.iter_mut().for_each(|attempt| (attempt.place, attempt.last) = (RunPlace::At(start), None));
        for index in 0..sample.candidates.len() {
            let key = sample.keys[index];
            let runs = steady.get(&(sample.transcript.plan.trial, key)).copied().filter(|_| !varying.contains(&key));
            advance(&mut beam, guide, sample, index, runs, &rivals[key]);
        }
        for attempt in beam.iter_mut().filter(|_| sample.transcript.came_to_an_end()) {
            match (attempt.place, attempt.last) {
                (RunPlace::At(node), _) => attempt.failures += usize::from(guide.choice(node, &Said::end()).is_none()),
                (RunPlace::Beyond, Some(last)) if sample.transcript.is_over() => {
                    attempt.misfits +=
                        usize::from(!sample.outline.allows(&sample.candidates[last].offer.said, &Said::end()));
                }
                _ => {}
            }
        }
        if is_endless && was_cut_off(sample.transcript) {
            beam.iter_mut()
                .for_each(|attempt| attempt.failures += usize::from(matches!(attempt.place, RunPlace::At(_))));
        }
        keep_best(&mut beam, KEPT_BETWEEN_RUNS);
    }
    // A reading that fits every run is the one, unless it has only dodged the measured part.
    let fewest_misfits = beam[0].misfits;
    beam.sort_by_key(|attempt| attempt.failures > 0 || attempt.misfits > fewest_misfits);
    let reader = |attempt: &PartialReading| {
        FactReader::Learnt(
            style,
            keys.iter().zip(&attempt.chosen).filter_map(|(key, on)| Some((*key, (*on)?))).collect(),
        )
    };
    let others = beam[1..]
        .iter()
        .filter(|attempt| attempt.failures == 0 && attempt.misfits <= fewest_misfits)
        .take(ALTERNATIVES);
    Learnt {
        readers: beam[..1].iter().chain(others).map(reader).collect(),
        failing: ((beam[0].failures + beam[0].misfits) as f64 / transcripts.len().max(1) as f64).min(1.0),
        merit: beam[0].merit(),
    }
}

/// For each key, those that would take the same number for another fact. A game has too many numbers to allow that.
fn rivals(lexicon: &Lexicon, keys: &IndexSet<Key>) -> Vec<Vec<usize>> {
    let is_a_number = |key: &Key| lexicon.spec.facts[key.fact].numbers() > 0;
    let (mut by_token, token) = (HashMap::<Key, Vec<usize>>::new(), |key: &Key| Key { fact: 0, ..*key });
    let is_a_game = lexicon.spec.is_a_game();
    for (index, key) in keys.iter().enumerate().filter(|(_, key)| is_a_game && is_a_number(key)) {
        by_token.entry(token(key)).or_default().push(index);
    }
    keys.iter().map(|key| by_token.get(&token(key)).filter(|_| is_a_number(key)).cloned().unwrap_or_default()).collect()
}

fn advance(
    beam: &mut Vec<PartialReading>,
    guide: &Guide,
    sample: &SampleRun,
    index: usize,
    steady_runs: Option<i32>,
    rivals: &[usize],
) {
    let (key, offer) = (sample.keys[index], &sample.candidates[index].offer);
    let mut forks = Vec::new();
    for attempt in beam.iter_mut().filter(|attempt| attempt.place != RunPlace::Done) {
        match attempt.chosen[key] {
            Some(true) => attempt.take(guide, sample, index),
            Some(false) => {}
            // The outline can refute a choice, but fits too many to make one.
            None if attempt.place == RunPlace::Beyond => attempt.place = RunPlace::Done,
            None if rivals.iter().any(|rival| attempt.chosen[*rival] == Some(true)) => {
                attempt.chosen[key] = Some(false)
            }
            None => {
                let RunPlace::At(node) = attempt.place else { continue };
                let may_be_fact = match guide.choice(node, &offer.said) {
                    Some(choice) => steady_runs.is_none_or(|runs| choice.chance.powi(runs) > TOO_STEADY),
                    None => offer.basis != Basis::Guess,
                };
                if may_be_fact {
                    let mut fork = attempt.clone();
                    fork.chosen[key] = Some(true);
                    fork.strain += match offer.basis {
                        Basis::Phrase => 0,
                        Basis::Guess => 3 - usize::from(offer.hinted),
                        Basis::Value if offer.cued => 0,
                        Basis::Value if offer.contested => 4,
                        Basis::Value => 2 - usize::from(offer.sole),
                    };
                    fork.take(guide, sample, index);
                    forks.push(fork);
                }
                attempt.chosen[key] = Some(false);
                attempt.strain += usize::from(offer.basis == Basis::Phrase || offer.cued);
            }
        }
    }
    beam.append(&mut forks);
    if beam.len() > BEAM {
        keep_best(beam, BEAM);
    }
}

impl PartialReading {
    fn merit(&self) -> Merit {
        self.progress as isize - (COST_OF_A_FAILURE * (self.failures + self.misfits)) as isize
    }

    fn take(&mut self, guide: &Guide, sample: &SampleRun, index: usize) {
        let (candidate, last) = (&sample.candidates[index], self.last.map(|last| &sample.candidates[last]));
        if candidate.restates(last, sample.transcript) {
            return;
        }
        let said = &candidate.offer.said;
        // Any line can be guessed to fit, so a guess earns nothing but the failure that it averts.
        let gain = if candidate.offer.is_taken_on_trust() { 0 } else { 2 };
        self.last = Some(index);
        let RunPlace::At(node) = self.place else {
            if !last.is_some_and(|last| sample.outline.allows(&last.offer.said, said)) {
                (self.place, self.misfits) = (RunPlace::Done, self.misfits + 1);
            }
            return;
        };
        let choices = guide.choices(node);
        if let Some(choice) = choices.iter().find(|choice| choice.said == *said) {
            (self.place, self.progress) = (choice.next.map_or(RunPlace::Beyond, RunPlace::At), self.progress + gain);
        } else {
            self.place = RunPlace::Done;
            self.failures += if candidate.offer.basis == Basis::Guess { WRONG_GUESS } else { 1 };
            self.progress += usize::from(choices.iter().any(|choice| choice.said.fact() == said.fact()));
        }
    }
}

fn keep_best(beam: &mut Vec<PartialReading>, most: usize) {
    beam.sort_by_key(|attempt| (std::cmp::Reverse(attempt.merit()), attempt.strain));
    let fewest = beam[0].failures + beam[0].misfits;
    beam.truncate(most);
    beam.retain(|attempt| attempt.failures + attempt.misfits <= fewest + HOPELESS);
}

/// By trial and key, the offers that are the same in every random run, with the number of those runs.
fn steady_keys(samples: &[SampleRun]) -> HashMap<(usize, usize), i32> {
    let mut runs: HashMap<usize, i32> = HashMap::new();
    let mut met: HashMap<(usize, usize), (Vec<_>, i32)> = HashMap::new();
    for sample in samples.iter().filter(|sample| matches!(sample.transcript.plan.then, LaterDice::Seed(_))) {
        let trial = sample.transcript.plan.trial;
        *runs.entry(trial).or_default() += 1;
        let mut values: HashMap<usize, Vec<_>> = HashMap::new();
        for (key, candidate) in sample.keys.iter().zip(&sample.candidates) {
            values.entry(*key).or_default().push(&candidate.offer.said);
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
fn prompts<'s>(samples: &'s [SampleRun<'s>], guide: &Guide) -> impl Iterator<Item = usize> + use<'s> {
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
fn echoes(samples: &[SampleRun], steady: &HashMap<(usize, usize), i32>, guide: &Guide) -> Vec<usize> {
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
fn strays(lexicon: &Lexicon, samples: &[SampleRun], guide: &Guide) -> Vec<usize> {
    let (mut first, mut varies) = (HashMap::new(), HashMap::<usize, bool>::new());
    let mut strays = Vec::new();
    let echoes =
        lexicon.spec.facts.iter().enumerate().filter(|(_, (id, fact))| !fact.words.is_empty() && guide.is_settled(id));
    for (fact, _) in echoes {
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
fn beyond_doubt(samples: &[SampleRun], varying: &HashSet<usize>, keys: usize) -> Vec<Option<bool>> {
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
