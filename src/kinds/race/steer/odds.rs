//! Measures the chance of each result of one tick: exactly where the dice can be listed, else by sampling.

use super::lab::{Lab, Result};
use super::tree::{Grower, Node};
use crate::engine::probe::{Dice, Draw, Faces, Fault, Script, Setup, Tick, TickScript};
use crate::kinds::race::evidence::Odds;
use crate::kinds::race::spec::RaceSpec;

/// Random ticks that a tree must predict.
const CHECKS: i64 = 40;
const SAMPLES: i64 = 20_000;

const TICKS_IN_A_RUN: usize = 4000;

/// What one tick did.
#[derive(Debug, Clone)]
pub struct Trial {
    pub draws: Vec<Draw>,
    /// Each racer's step, or first the helper's value. `None` where the tick failed.
    pub results: [Option<i64>; 2],
    pub fault: Option<Fault>,
}

impl Trial {
    pub fn steps(&self) -> Option<[i64; 2]> {
        Some([self.results[0]?, self.results[1]?])
    }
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
pub struct Measure {
    pub odds: Odds,
    pub rolls_dice: bool,
    /// One for each result of each branch of the code.
    pub paths: Vec<Path>,
}

impl Measure {
    pub fn fits(&self, spec: &RaceSpec, racer: usize) -> bool {
        self.odds.fit(&spec.racer(racer).step_odds(), spec.tolerances.odds)
    }

    fn add(&mut self, lab: &Lab, slot: usize, chance: f64, trial: &Trial, faces: &Faces) {
        self.rolls_dice |= !faces.is_empty();
        let Some(value) = trial.results[slot] else {
            self.odds.failing += chance;
            self.odds.failure = self.odds.failure.take().or_else(|| Some(lab.failure(trial.fault.as_ref()?, None)));
            return;
        };
        *self.odds.chances.entry(value).or_default() += chance;
        let other = trial.results[1 - slot];
        let mut alike = self.paths.iter().filter(|path| path.value == value && path.other == other);
        if self.paths.len() < 200 && alike.clone().count() < 6 && !alike.any(|path| path.faces.keys().eq(faces.keys()))
        {
            self.paths.push(Path { value, other, faces: faces.clone() });
        }
    }
}

/// Reads a tick, given its script and the tick after it if the program got that far.
type Read<'a> = dyn Fn(&TickScript, &Tick, Option<&Tick>) -> Trial + 'a;

/// A way to play single ticks.
pub struct Rig<'a> {
    pub setup: &'a Setup,
    pub read: Box<Read<'a>>,
}

impl Rig<'_> {
    /// Plays as many ticks in each run as the program lasts.
    pub fn play(&self, lab: &mut Lab, ticks: &[TickScript]) -> Result<Vec<Trial>> {
        let mut trials = Vec::with_capacity(ticks.len());
        let mut at_once = TICKS_IN_A_RUN;
        while trials.len() < ticks.len() {
            let next = &ticks[trials.len()..ticks.len().min(trials.len() + at_once)];
            let run = lab.run(Script { keep_output: false, ..lab.script(self.setup, next.to_vec()) })?;
            // A loop may go round again to print the result.
            let last_roll = run.ticks.iter().rposition(|tick| !tick.draws.is_empty()).filter(|_| run.finished());
            let played = run.ticks.windows(2).take(last_roll.map_or(usize::MAX, |last| last + 1));
            // It may also be left and entered again, with a round in which nothing is rolled.
            let pause = run
                .ticks
                .windows(2)
                .position(|pair| !pair[0].draws.is_empty() && pair[1].draws.is_empty() && pair[1].faults.is_empty());
            let played = played.take(pause.map_or(usize::MAX, |last| last + 1));
            trials.extend(next.iter().zip(played).map(|(script, pair)| (self.read)(script, &pair[0], Some(&pair[1]))));
            // A later tick that fails is played again first, since its number may be to blame and not its dice.
            if run.ticks.len() < 2 {
                trials.push((self.read)(&next[0], run.ticks.last().unwrap_or(&run.prelude), None));
            }
            at_once = (2 * run.ticks.len()).clamp(16, TICKS_IN_A_RUN);
        }
        trials.truncate(ticks.len());
        Ok(trials)
    }

    pub fn measure(&self, lab: &mut Lab, questions: &[Question]) -> Result<Vec<Measure>> {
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
                Some(tree) => {
                    tree.leaves().into_iter().fold(Measure::default(), |mut measure, (chance, trial, faces)| {
                        // A double is exactly 0.0 once in 2^53 rolls, which no table is about.
                        if chance > precision {
                            measure.add(lab, question.slot, chance, trial, faces);
                        }
                        measure
                    })
                }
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

    fn sample(&self, lab: &mut Lab, question: &Question) -> Result<Measure> {
        let mut measure =
            Measure { odds: Odds { samples: Some(SAMPLES as u64), ..Odds::default() }, ..Measure::default() };
        for trial in self.play(lab, &random_ticks(question, SAMPLES))? {
            let own = trial.draws.iter().filter(|draw| !question.pinned.contains_key(&draw.address));
            measure.add(
                lab,
                question.slot,
                1.0 / SAMPLES as f64,
                &trial,
                &own.map(|draw| (draw.address, draw.face)).collect(),
            );
        }
        Ok(measure)
    }
}

/// Tick `n` has the dice of seed `n`.
pub fn random_ticks(question: &Question, count: i64) -> Vec<TickScript> {
    let dice = |seed: i64| Dice { faces: question.pinned.clone(), ..Dice::seeded(seed) };
    (0..count).map(|seed| TickScript { values: question.values.clone(), dice: dice(seed) }).collect()
}
