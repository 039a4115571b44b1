//! Lists every way through one tick's dice.
//!
//! Starting a run costs far more than a tick does. So the tree is grown in rounds: each round walks as far as the
//! known trials allow and notes the missing ones, which are then played in a single run.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::odds::{Question, Trial};
use crate::engine::dice::pieces::{Piece, Search};
use crate::engine::probe::{Address, Dice, Draw, Faces, Rest, TickScript};

/// Where the dice that are not being tried land. The extremes tell one range of distances from another.
const LEVELS: [f64; 3] = [0.001, 0.999, 0.437];
/// Every face of a die this small is followed to its end.
const FOLLOWED_IN_FULL: u64 = 12;
const DEEPEST: usize = 10;
const MOST_TRIALS: usize = 25_000;
/// A failed trial with this many draws was drawing without end.
const ENDLESS_DRAWS: usize = 200;

type Choices = Vec<(Address, u64)>;

pub enum Node {
    Leaf {
        trial: Rc<Trial>,
        faces: Faces,
    },
    /// A face without a child is rejected, and the die is rolled again.
    Die {
        address: Address,
        pieces: Vec<Piece>,
        children: BTreeMap<u64, Node>,
    },
}

impl Node {
    /// Each leaf with its chance.
    pub fn leaves(&self) -> Vec<(f64, &Trial, &Faces)> {
        match self {
            Node::Leaf { trial, faces } => vec![(1.0, trial, faces)],
            Node::Die { pieces, children, .. } => {
                let mut counts: BTreeMap<u64, f64> = BTreeMap::new();
                for (face, count) in
                    pieces.iter().flat_map(Piece::counts).filter(|(face, _)| children.contains_key(face))
                {
                    *counts.entry(face).or_default() += count as f64;
                }
                let accepted: f64 = counts.values().sum();
                let below = |(face, count): (u64, f64)| {
                    let leaves = children[&face].leaves().into_iter();
                    leaves.map(move |(chance, trial, faces)| (chance * count / accepted, trial, faces))
                };
                counts.into_iter().flat_map(below).collect()
            }
        }
    }

    /// The trial that these draws should repeat.
    pub fn predict(&self, draws: &[Draw]) -> Option<&Trial> {
        match self {
            Node::Leaf { trial, .. } => Some(trial),
            Node::Die { address, pieces, children } => {
                let rolls = draws.iter().skip_while(|draw| draw.address != *address);
                let stand_ins = rolls.map_while(|draw| pieces.iter().find_map(|piece| piece.stand_in(draw.face)));
                stand_ins.into_iter().find_map(|face| children.get(&face))?.predict(draws)
            }
        }
    }
}

pub struct Grower<'a> {
    question: &'a Question,
    precision: f64,
    /// Takes less on trust, for when the first tree mispredicts.
    pub thorough: bool,
    trials: HashMap<(Choices, usize), Option<Rc<Trial>>>,
    missing: Vec<(Choices, usize)>,
    hopeless: bool,
}

impl<'a> Grower<'a> {
    pub fn new(question: &'a Question, precision: f64) -> Self {
        Grower { question, precision, thorough: false, trials: HashMap::new(), missing: Vec::new(), hopeless: false }
    }

    /// The tree, or the ticks that must be played first. No ticks means that the dice are too many to list.
    pub fn grow(&mut self) -> Result<Node, Vec<TickScript>> {
        self.node(&Vec::new()).ok_or_else(|| {
            if self.hopeless {
                self.missing.clear();
            }
            let script = |(choices, level): &(Choices, usize)| {
                let faces = self.question.pinned.clone().into_iter().chain(choices.iter().copied()).collect();
                TickScript {
                    values: self.question.values.clone(),
                    dice: Dice { faces, rest: Rest::Level(LEVELS[*level]) },
                }
            };
            self.missing.iter().map(script).collect()
        })
    }

    /// Takes the trials for the ticks that `grow` asked for.
    pub fn learn(&mut self, trials: &mut impl Iterator<Item = Trial>) {
        self.trials.extend(self.missing.drain(..).zip(trials.map(|trial| Some(Rc::new(trial)))));
    }

    fn trial(&mut self, choices: &Choices, level: usize) -> Option<Rc<Trial>> {
        self.hopeless |= self.trials.len() > MOST_TRIALS;
        if self.hopeless {
            return None;
        }
        let missing = &mut self.missing;
        let ask = |key: &(Choices, usize)| {
            missing.push(key.clone());
            None
        };
        self.trials.entry((choices.clone(), level)).or_insert_with_key(ask).clone()
    }

    fn free_draws<'t>(&self, trial: &'t Trial, choices: &Choices) -> Vec<&'t Draw> {
        if trial.fault.is_some() && trial.draws.len() > ENDLESS_DRAWS {
            return Vec::new();
        }
        let chosen = |draw: &Draw| choices.iter().any(|(address, _)| *address == draw.address);
        trial.draws.iter().filter(|draw| !self.question.pinned.contains_key(&draw.address) && !chosen(draw)).collect()
    }

    fn signature(&mut self, choices: &Choices) -> Option<u64> {
        let first = self.trial(choices, 0)?;
        let levels = if self.free_draws(&first, choices).is_empty() { 1 } else { LEVELS.len() };
        let trials: Vec<Option<Rc<Trial>>> = (0..levels).map(|level| self.trial(choices, level)).collect();
        let mut hasher = DefaultHasher::new();
        for trial in trials {
            let trial = trial?;
            trial.results.hash(&mut hasher);
            self.free_draws(&trial, choices).iter().for_each(|draw| (draw.address, draw.faces).hash(&mut hasher));
        }
        Some(hasher.finish())
    }

    fn node(&mut self, choices: &Choices) -> Option<Node> {
        let trial = self.trial(choices, 0)?;
        let Some(&die) = self.free_draws(&trial, choices).first() else {
            return Some(Node::Leaf { faces: choices.iter().copied().collect(), trial });
        };
        let with = |face: u64| [choices.as_slice(), &[(die.address, face)]].concat();
        let grid = match (self.thorough, choices.is_empty()) {
            (false, false) => 23,
            (false, true) | (true, false) => 101,
            (true, true) => 1009,
        };
        let search = Search { grid, precision: self.precision };
        let mut pieces = search.pieces(die.faces, &mut |face| self.signature(&with(face)))?;
        self.hopeless |= pieces.is_empty() || choices.len() == DEEPEST;
        if die.faces > FOLLOWED_IN_FULL && !(self.thorough && pieces.len() <= 2) {
            let stand_ins = pieces.iter_mut().flat_map(|piece| &mut piece.like);
            let signed: Vec<(Option<u64>, &mut u64)> =
                stand_ins.map(|face| (self.signature(&with(*face)), face)).collect();
            let mut first_of_its_kind = HashMap::new();
            for (signature, face) in signed {
                *face = *first_of_its_kind.entry(signature?).or_insert(*face);
            }
        }

        let stand_ins = pieces.iter().flat_map(|piece| &piece.like);
        let next: BTreeMap<u64, Option<Rc<Trial>>> =
            stand_ins.map(|&face| (face, self.trial(&with(face), 0))).collect();
        let mut accepted = Vec::new();
        for (&face, trial) in &next {
            let following = self.free_draws(trial.as_ref()?, &with(face));
            if !following.first().is_some_and(|again| again.stack == die.stack && again.faces == die.faces) {
                accepted.push(face);
            }
        }
        // If every face leads to the same die again, the rolls are being combined and not rejected.
        if accepted.is_empty() {
            accepted.extend(next.keys());
        }
        let children: Vec<Option<(u64, Node)>> =
            accepted.iter().map(|&face| Some((face, self.node(&with(face))?))).collect();
        Some(Node::Die { address: die.address, pieces, children: children.into_iter().collect::<Option<_>>()? })
    }
}
