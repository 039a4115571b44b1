//! Works out which parts of a program's lines are the facts: the reading under which it agrees best with the solution.
//!
//! It is a beam search. Each kind of offer is decided when it is first met, and holds for all runs from then on.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexSet;

use super::priors::{beyond_doubt, echoes, other_variables, prompts, rivals, steady_keys, strays};
use super::{Allowance, Basis, FactReader, Key, Lexicon, Outline, PlacedOffer, ReadingStyle, candidates};
use crate::engine::runner::Transcript;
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
/// What a failed run takes from a reading's progress. At the first price, the fewest failures win.
const COSTS_OF_A_FAILURE: [usize; 2] = [1 << 20, 8];
const ALTERNATIVES: usize = 3;

pub struct Learnt {
    /// The best, and then any others that fail no run.
    pub readers: Vec<FactReader>,
    /// The share of the runs that the best does not fit.
    pub failing: f64,
    /// Higher for a better reading of the same runs.
    pub merit: i64,
}

#[derive(Clone, Default)]
struct PartialReading {
    chosen: Vec<Option<bool>>,
    failures: usize,
    /// Of each failure.
    cost: usize,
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

pub(super) struct SampleRun<'a> {
    outline: &'a Outline<'a>,
    pub transcript: &'a Transcript,
    pub candidates: Vec<PlacedOffer>,
    pub keys: Vec<usize>,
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
    let mut samples: Vec<SampleRun> = transcripts.iter().map(Rc::as_ref).map(sample).collect();
    if lexicon.spec.any_order {
        // A run whose values are all alike fits more readings than the beam holds, so the most telling runs go first.
        let values = |sample: &SampleRun| {
            HashSet::<_>::from_iter(sample.candidates.iter().map(|own| own.offer.said.value())).len()
        };
        samples.sort_by_cached_key(|sample| std::cmp::Reverse(values(sample)));
    }
    let may_be_steady = lexicon.allowance == Some(Allowance::NeverVaries);
    let steady = if may_be_steady { HashMap::new() } else { steady_keys(&samples) };
    // What varies in another trial may be a fact with wrong odds.
    let met = samples.iter().flat_map(|sample| sample.keys.iter().map(|&key| (sample.transcript.plan.trial, key)));
    let varying = HashSet::<usize>::from_iter(met.filter(|at| !steady.contains_key(at)).map(|(_, key)| key));
    let mut chosen = beyond_doubt(&samples, &varying, keys.len());
    prompts(&samples, guide)
        .chain(echoes(&samples, &steady, guide))
        .chain(other_variables(lexicon, &samples))
        .chain(strays(lexicon, &samples, guide))
        .for_each(|key| chosen[key] = Some(false));
    let rivals = rivals(lexicon, &keys);
    let search = |cost: usize| {
        let mut beam = vec![PartialReading { chosen: chosen.clone(), cost, ..PartialReading::default() }];
        for sample in &samples {
            let start = guide.start(sample.transcript.plan.trial);
            beam.iter_mut().for_each(|attempt| (attempt.place, attempt.last) = (RunPlace::At(start), None));
            for index in 0..sample.candidates.len() {
                let key = sample.keys[index];
                let runs =
                    steady.get(&(sample.transcript.plan.trial, key)).copied().filter(|_| !varying.contains(&key));
                advance(&mut beam, guide, sample, index, runs, &rivals[key]);
            }
            for attempt in beam.iter_mut().filter(|_| sample.transcript.came_to_an_end()) {
                match (attempt.place, attempt.last) {
                    (RunPlace::At(node), _) => {
                        attempt.failures += usize::from(guide.choice(node, &Said::end()).is_none())
                    }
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
        beam
    };
    // Where no reading fits most runs, the fewest failures are had by skipping the lines in which the fault shows. In a
    // game, they are had by leaving the measured part.
    let [strict, lenient] = COSTS_OF_A_FAILURE;
    let beam = (!lexicon.spec.is_a_game()).then(|| search(strict)).filter(|beam| 2 * beam[0].failures <= samples.len());
    let mut beam = beam.unwrap_or_else(|| search(lenient));
    // A reading that fits every run is the one, unless it has only dodged the measured part.
    let fewest_misfits = beam[0].misfits;
    beam.sort_by_key(|attempt| attempt.failures > 0 || attempt.misfits > fewest_misfits);
    let offers = samples.iter().flat_map(|sample| &sample.candidates);
    let labelled = HashSet::<Key>::from_iter(offers.filter(|own| own.offer.cued && own.offer.sole).map(|own| own.key));
    let reader = |attempt: &PartialReading| {
        let all = || keys.iter().zip(&attempt.chosen);
        let found = HashSet::<usize>::from_iter(all().filter(|(_, on)| **on == Some(true)).map(|(key, _)| key.fact));
        // Where every run goes wrong before it comes to a fact, there are only the cues to go by.
        let by_cue = |key: &Key| {
            (labelled.contains(key) && !found.contains(&key.fact) && !lexicon.spec.is_a_game()).then_some(true)
        };
        FactReader::Learnt(style, all().filter_map(|(key, on)| Some((*key, on.or_else(|| by_cue(key))?))).collect())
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
    fn merit(&self) -> i64 {
        self.progress as i64 - (self.cost * (self.failures + self.misfits)) as i64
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
