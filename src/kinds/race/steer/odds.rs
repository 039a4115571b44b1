//! Measures the chance of each result of one tick: exactly where the dice can be listed, else by sampling.

use super::lab::{RaceLab, Result};
use super::listing::Listing;
use crate::engine::dice::tree::{Care, Tree, spot_checks};
use crate::engine::probe::{Dice, Draw, Faces, Fault, Script, Setup, Tick, TickScript};
use crate::kinds::race::evidence::Odds;
use crate::kinds::race::spec::RaceSpec;

/// Ticks with other faces that a tree must predict.
const CHECKS: usize = 40;
/// A rarer leaf is a double of exactly 0.0 or the like, which no table is about.
const NEGLIGIBLE: f64 = 1e-7;
/// For dice that cannot be listed.
const SAMPLES: i64 = 20_000;

const TICKS_IN_A_RUN: usize = 4000;

/// What one tick did.
#[derive(Debug, Clone)]
pub struct TickResult {
    pub draws: Vec<Draw>,
    /// Each racer's step, or first the helper's value. `None` where the tick failed.
    pub results: [Option<i64>; 2],
    pub fault: Option<Fault>,
}

impl TickResult {
    pub fn steps(&self) -> Option<[i64; 2]> {
        Some([self.results[0]?, self.results[1]?])
    }
}

pub struct TickQuestion {
    /// What each tick starts from.
    pub values: Vec<Option<i64>>,
    /// Dice that are held still, because they are the other racer's.
    pub pinned: Faces,
    /// The result that is asked about.
    pub slot: usize,
}

/// Dice that give a known result.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KnownDice {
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
    pub paths: Vec<KnownDice>,
    /// With their chances, if the dice were listed.
    pub leaves: Vec<(f64, KnownDice)>,
}

impl Measure {
    pub fn fits(&self, spec: &RaceSpec, racer: usize) -> bool {
        self.odds.fit(&spec.racer(racer).step_odds(), spec.tolerances.odds)
    }

    fn add(&mut self, lab: &RaceLab, slot: usize, chance: f64, trial: &TickResult, faces: &Faces) {
        self.rolls_dice |= !faces.is_empty();
        let Some(value) = trial.results[slot] else {
            self.odds.failing += chance;
            self.odds.failure = self.odds.failure.take().or_else(|| Some(lab.failure(trial.fault.as_ref()?, None)));
            return;
        };
        *self.odds.chances.entry(value).or_default() += chance;
        let other = trial.results[1 - slot];
        self.leaves
            .extend(self.odds.samples.is_none().then(|| (chance, KnownDice { value, other, faces: faces.clone() })));
        let mut alike = self.paths.iter().filter(|path| path.value == value && path.other == other);
        if self.paths.len() < 200 && alike.clone().count() < 6 && !alike.any(|path| path.faces.keys().eq(faces.keys()))
        {
            self.paths.push(KnownDice { value, other, faces: faces.clone() });
        }
    }
}

/// Reads a tick, given its script and the tick after it if the program got that far.
type Read<'a> = dyn Fn(&TickScript, &Tick, Option<&Tick>) -> TickResult + 'a;

/// A way to play single ticks.
pub struct TickPlayer<'a> {
    pub setup: &'a Setup,
    pub read: Box<Read<'a>>,
}

impl TickPlayer<'_> {
    /// Plays as many ticks in each run as the program lasts.
    pub fn play(&self, lab: &mut RaceLab, ticks: &[TickScript]) -> Result<Vec<TickResult>> {
        let mut trials = Vec::with_capacity(ticks.len());
        let mut at_once = TICKS_IN_A_RUN;
        while trials.len() < ticks.len() {
            let next = &ticks[trials.len()..ticks.len().min(trials.len() + at_once)];
            let run = lab.run(Script { keep_output: false, ..lab.script(self.setup, next.to_vec()) })?;
            // A loop may go round again to print the result.
            let last_roll = run.ticks.iter().rposition(|tick| !tick.draws.is_empty()).filter(|_| run.finished());
            let played = run.ticks.windows(2).take(last_roll.map_or(usize::MAX, |last| last + 1));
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

    pub fn measure(&self, lab: &mut RaceLab, questions: &[TickQuestion]) -> Result<Vec<Measure>> {
        let mut listings: Vec<Listing> = questions.iter().map(Listing::new).collect();
        let trees = self.list(lab, &mut listings, questions, Care::Thorough)?;
        let mut all = Vec::new();
        for (index, (question, mut tree)) in questions.iter().zip(trees).enumerate() {
            if tree.is_none() {
                tree = self.list(lab, &mut listings[index..=index], &questions[index..=index], Care::Fine)?.remove(0);
            }
            let Some(tree) = tree else {
                all.push(self.sample(lab, question)?);
                continue;
            };
            let mut measure =
                Measure { odds: Odds { witness: tree.witness(), ..Odds::default() }, ..Measure::default() };
            for leaf in tree.leaves.iter().filter(|leaf| leaf.chance > NEGLIGIBLE.min(lab.spec.tolerances.odds / 10.0))
            {
                let (listing, faces) = (&listings[index], leaf.faces());
                measure.add(lab, question.slot, leaf.chance, listing.trial(&faces), &listing.addressed(&faces, &faces));
            }
            all.push(measure);
        }
        Ok(all)
    }

    /// The trees that could be finished, and that pass their spot checks.
    fn list(
        &self,
        lab: &mut RaceLab,
        listings: &mut [Listing],
        questions: &[TickQuestion],
        care: Care,
    ) -> Result<Vec<Option<Tree>>> {
        let mut trees: Vec<Option<Tree>> = listings.iter().map(|_| None).collect();
        loop {
            let mut ticks = Vec::new();
            for (listing, tree) in listings.iter_mut().zip(&mut trees).filter(|(_, tree)| tree.is_none()) {
                *tree = listing.grow(care).map_err(|missing| ticks.extend(missing)).ok();
            }
            if ticks.is_empty() {
                break;
            }
            let mut trials = self.play(lab, &ticks)?.into_iter();
            listings.iter_mut().for_each(|listing| listing.learn(&mut trials));
        }
        let (mut ticks, mut expected) = (Vec::new(), Vec::new());
        for (index, (listing, tree)) in listings.iter().zip(&mut trees).enumerate() {
            tree.take_if(|tree| tree.unexplored > NEGLIGIBLE);
            let leaves =
                Vec::from_iter(tree.iter().flat_map(|tree| &tree.leaves).filter(|leaf| leaf.chance > NEGLIGIBLE));
            for (leaf, faces) in spot_checks(&leaves, CHECKS, 1) {
                ticks.push(listing.script(&leaves[leaf].faces(), &faces, 0));
                expected.push((index, listing.trial(&leaves[leaf].faces())));
            }
        }
        for (trial, (index, expected)) in self.play(lab, &ticks)?.iter().zip(expected) {
            trees[index].take_if(|_| trial.results[questions[index].slot] != expected.results[questions[index].slot]);
        }
        Ok(trees)
    }

    fn sample(&self, lab: &mut RaceLab, question: &TickQuestion) -> Result<Measure> {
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
pub fn random_ticks(question: &TickQuestion, count: i64) -> Vec<TickScript> {
    let dice = |seed: i64| Dice { faces: question.pinned.clone(), ..Dice::seeded(seed) };
    (0..count).map(|seed| TickScript { values: question.values.clone(), dice: dice(seed) }).collect()
}
