//! Puts one tick's dice to the engine's explorer.
//!
//! Starting a run costs far more than a tick does. So the ticks that the explorer asks for are collected and played in
//! one run, and the tree is then grown again, until it asks for no more.

use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;

use super::odds::{TickQuestion, TickResult};
use crate::engine::dice::tree::{Branch, Care, Die, Explorer, Glance, Subject, Tree};
use crate::engine::probe::{Address, Dice, Draw, Faces, Rest, Stack, TickScript};

/// Where the first tapes put the next die, as a share of its faces. The extremes tell one range of distances from
/// another.
const LEVELS: [f64; 3] = [0.001, 0.999, 0.437];
/// Later tapes go on in steps of the golden section, which spreads any number of them evenly.
const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;
/// Sampling is quicker than listing a tree that takes more ticks, or more runs, than this.
const MOST_TICKS: usize = 25_000;
const MOST_BATCHES: usize = 100;
/// A failed tick with this many draws was drawing without end.
const ENDLESS_DRAWS: usize = 200;

/// The faces of the first dice that are not pinned, and the tape for the others.
type Asked = (Vec<u64>, u64);

pub struct Listing<'a> {
    question: &'a TickQuestion,
    played: HashMap<Asked, (TickResult, Glance)>,
    waiting: IndexSet<Asked>,
    sites: IndexSet<Stack>,
    batches: usize,
}

impl<'a> Listing<'a> {
    pub fn new(question: &'a TickQuestion) -> Self {
        Listing { question, played: HashMap::new(), waiting: IndexSet::new(), sites: IndexSet::new(), batches: 0 }
    }

    /// The tree, or the ticks that must be played first.
    pub fn grow(&mut self, care: Care) -> Result<Tree, Vec<TickScript>> {
        let Ok(tree) = Explorer::default().grow(self, &Branch::ROOT, care);
        if self.is_spent() {
            self.waiting.clear();
        }
        let script = |(faces, tape): &Asked| self.script(faces, faces, *tape);
        if self.waiting.is_empty() { Ok(tree) } else { Err(self.waiting.iter().map(script).collect()) }
    }

    /// Takes the trials for the ticks that `grow` asked for.
    pub fn learn(&mut self, trials: &mut impl Iterator<Item = TickResult>) {
        self.batches += 1;
        for (asked, trial) in std::mem::take(&mut self.waiting).into_iter().zip(trials) {
            let is_endless = trial.fault.is_some() && trial.draws.len() > ENDLESS_DRAWS;
            let later = free_draws(self.question, &trial).skip(asked.0.len()).filter(|_| !is_endless);
            let die = |draw: &Draw| Die { faces: draw.faces, site: self.sites.insert_full(draw.stack.clone()).0 };
            let later: Vec<Die> = later.map(die).collect();
            let mut future = DefaultHasher::new();
            (trial.results, &later).hash(&mut future);
            self.played.insert(asked, (trial, Glance { next: later.first().copied(), future: future.finish() }));
        }
    }

    /// The tick of a leaf.
    pub fn trial(&self, faces: &[u64]) -> &TickResult {
        &self.played[&(faces.to_vec(), 0)].0
    }

    /// `faces` at the addresses of the dice that are rolled on the way to `branch`.
    pub fn addressed(&self, branch: &[u64], faces: &[u64]) -> Faces {
        let Some((_, before)) = branch.split_last() else { return Faces::new() };
        let addresses = free_draws(self.question, self.trial(before)).map(|draw| -> Address { draw.address });
        addresses.zip(faces.iter().copied()).collect()
    }

    pub fn script(&self, branch: &[u64], faces: &[u64], tape: u64) -> TickScript {
        let faces = self.question.pinned.clone().into_iter().chain(self.addressed(branch, faces)).collect();
        let level = LEVELS.get(tape as usize).copied().unwrap_or((tape as f64 * GOLDEN_SECTION).fract());
        TickScript { values: self.question.values.clone(), dice: Dice { faces, rest: Rest::Level(level) } }
    }
}

impl Subject for Listing<'_> {
    type Error = Infallible;
    const IS_BATCHED: bool = true;

    fn glance(&mut self, faces: &[u64], tape: u64) -> Result<Option<Glance>, Infallible> {
        let mut asked = (faces.to_vec(), 0);
        let mut glance = self.played.get(&asked).map(|(_, glance)| *glance);
        // A tick that rolls no more dice is the same on every tape.
        if tape > 0 && glance.is_some_and(|first| first.next.is_some()) {
            asked.1 = tape;
            glance = self.played.get(&asked).map(|(_, glance)| *glance);
        }
        self.waiting.extend(glance.is_none().then_some(asked));
        Ok(glance)
    }

    fn is_spent(&self) -> bool {
        self.played.len() + self.waiting.len() > MOST_TICKS || self.batches > MOST_BATCHES
    }

    fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }
}

fn free_draws<'t>(question: &'t TickQuestion, trial: &'t TickResult) -> impl Iterator<Item = &'t Draw> {
    trial.draws.iter().filter(|draw| !question.pinned.contains_key(&draw.address))
}
