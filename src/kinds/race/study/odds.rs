//! Measures the chance of each result of one tick: exactly where the dice can be listed, else by sampling.

use std::collections::BTreeMap;

use super::lab::{Lab, Result};
use super::tree::{Grower, Node};
use crate::engine::probe::{Dice, Draw, Faces, Fault, Script, Setup, Tick, TickScript};

/// Random ticks that a tree must predict.
const CHECKS: i64 = 40;
const SAMPLES: i64 = 20_000;
/// A correct table fails a sampled measurement about once in ten million.
const STANDARD_ERRORS: f64 = 6.0;
const TICKS_IN_A_RUN: usize = 4000;

/// What one tick did.
#[derive(Debug, Clone)]
pub struct Trial {
    pub draws: Vec<Draw>,
    /// Each racer's step, or first the helper's value. `None` where the tick failed.
    pub results: [Option<i64>; 2],
    pub fault: Option<Fault>,
}

pub struct Question {
    /// What each tick starts from.
    pub values: Vec<Option<i64>>,
    /// Dice that are held still, because they are the other racer's.
    pub pinned: Faces,
    /// The result that is asked about.
    pub slot: usize,
}

/// Dice that give a known result.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Path {
    pub value: i64,
    /// The other result in that tick.
    pub other: Option<i64>,
    pub faces: Faces,
}

#[derive(Debug, Clone, Default)]
pub struct Odds {
    /// They add up to less than 1 if some ticks fail.
    pub chances: BTreeMap<i64, f64>,
    pub failure: f64,
    pub fault: Option<Fault>,
    /// `None` if the chances are exact.
    pub samples: Option<u64>,
    pub rolls_dice: bool,
    /// One for each result of each branch of the code.
    pub paths: Vec<Path>,
}

impl Odds {
    /// How far a measurement may be from `chance`.
    pub fn slack(&self, chance: f64, tolerance: f64) -> f64 {
        let error = self.samples.map_or(0.0, |samples| (chance * (1.0 - chance) / samples as f64).sqrt());
        tolerance + STANDARD_ERRORS * error
    }

    pub fn fit(&self, expected: &BTreeMap<i64, f64>, tolerance: f64) -> bool {
        let chance = |odds: &BTreeMap<i64, f64>, value: &i64| odds.get(value).copied().unwrap_or(0.0);
        let near = |value: &i64| {
            let wanted = chance(expected, value);
            (chance(&self.chances, value) - wanted).abs() <= self.slack(wanted, tolerance)
        };
        self.failure <= tolerance && expected.keys().chain(self.chances.keys()).all(near)
    }

    fn add(&mut self, slot: usize, chance: f64, trial: &Trial, faces: &Faces) {
        self.rolls_dice |= !faces.is_empty();
        let Some(value) = trial.results[slot] else {
            self.failure += chance;
            self.fault = self.fault.take().or_else(|| trial.fault.clone());
            return;
        };
        *self.chances.entry(value).or_default() += chance;
        let other = trial.results[1 - slot];
        let mut alike = self.paths.iter().filter(|path| path.value == value && path.other == other);
        if self.paths.len() < 200 && alike.clone().count() < 6 && !alike.any(|path| path.faces.keys().eq(faces.keys()))
        {
            self.paths.push(Path { value, other, faces: faces.clone() });
        }
    }
}

/// A way to play single ticks.
pub struct Rig<'a> {
    pub setup: &'a Setup,
    /// Reads a tick, given the one after it if the program got that far.
    pub read: &'a dyn Fn(&Tick, Option<&Tick>) -> Trial,
}

impl Rig<'_> {
    /// Plays as many ticks in each run as the program lasts.
    pub fn play(&self, lab: &mut Lab, ticks: &[TickScript]) -> Result<Vec<Trial>> {
        let mut trials = Vec::with_capacity(ticks.len());
        let mut at_once = TICKS_IN_A_RUN;
        while trials.len() < ticks.len() {
            let next = ticks[trials.len()..].iter().take(at_once).cloned().collect();
            let run = lab.run(Script { keep_output: false, ..lab.script(self.setup, next) })?;
            // A loop may go round again to print the result.
            let last_roll = run.ticks.iter().rposition(|tick| !tick.draws.is_empty()).filter(|_| run.finished());
            let played = run.ticks.windows(2).take(last_roll.map_or(usize::MAX, |last| last + 1));
            trials.extend(played.map(|pair| (self.read)(&pair[0], Some(&pair[1]))));
            // A later tick that fails is played again first, since its number may be to blame and not its dice.
            if run.ticks.len() < 2 {
                trials.push((self.read)(run.ticks.last().unwrap_or(&run.prelude), None));
            }
            at_once = (2 * run.ticks.len()).clamp(16, TICKS_IN_A_RUN);
        }
        trials.truncate(ticks.len());
        Ok(trials)
    }

    pub fn measure(&self, lab: &mut Lab, questions: &[Question]) -> Result<Vec<Odds>> {
        let precision = (lab.spec.tolerances.odds / 10.0).clamp(1e-12, 1e-7);
        let mut growers: Vec<Grower> = questions.iter().map(|question| Grower::new(question, precision)).collect();
        let checks: Vec<TickScript> = questions.iter().flat_map(|question| random_ticks(question, CHECKS)).collect();
        let checks = self.play(lab, &checks)?;
        let trees = self.grow(lab, &mut growers)?;

        let mut all = Vec::new();
        for (index, (question, mut tree)) in questions.iter().zip(trees).enumerate() {
            let predicts = |tree: &Node| {
                let result = |trial: &Trial| trial.results[question.slot];
                let mut own = checks.iter().skip(index * CHECKS as usize).take(CHECKS as usize);
                own.all(|trial| tree.predict(&trial.draws).map(result) == Some(result(trial)))
            };
            if tree.as_ref().is_some_and(|tree| !predicts(tree)) {
                growers[index].thorough = true;
                tree = self.grow(lab, &mut growers[index..=index])?.remove(0).filter(predicts);
            }
            all.push(match tree {
                Some(tree) => tree.leaves().into_iter().fold(Odds::default(), |mut odds, (chance, trial, faces)| {
                    // A double is exactly 0.0 once in 2^53 rolls, which no table is about.
                    if chance > precision {
                        odds.add(question.slot, chance, trial, faces);
                    }
                    odds
                }),
                None => self.sample(lab, question)?,
            });
        }
        Ok(all)
    }

    fn grow(&self, lab: &mut Lab, growers: &mut [Grower]) -> Result<Vec<Option<Node>>> {
        let mut trees: Vec<Option<Node>> = growers.iter().map(|_| None).collect();
        loop {
            let mut ticks = Vec::new();
            for (grower, tree) in growers.iter_mut().zip(&mut trees).filter(|(_, tree)| tree.is_none()) {
                *tree = grower.grow().map_err(|missing| ticks.extend(missing)).ok();
            }
            if ticks.is_empty() {
                return Ok(trees);
            }
            let mut trials = self.play(lab, &ticks)?.into_iter();
            growers.iter_mut().for_each(|grower| grower.learn(&mut trials));
        }
    }

    fn sample(&self, lab: &mut Lab, question: &Question) -> Result<Odds> {
        let mut odds = Odds { samples: Some(SAMPLES as u64), ..Odds::default() };
        for trial in self.play(lab, &random_ticks(question, SAMPLES))? {
            let own = trial.draws.iter().filter(|draw| !question.pinned.contains_key(&draw.address));
            odds.add(question.slot, 1.0 / SAMPLES as f64, &trial, &own.map(|draw| (draw.address, draw.face)).collect());
        }
        Ok(odds)
    }
}

/// Tick `n` has the dice of seed `n`.
pub fn random_ticks(question: &Question, count: i64) -> Vec<TickScript> {
    let dice = |seed: i64| Dice { faces: question.pinned.clone(), ..Dice::seeded(seed) };
    (0..count).map(|seed| TickScript { values: question.values.clone(), dice: dice(seed) }).collect()
}
