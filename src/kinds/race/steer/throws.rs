//! The dice that give each pair of steps.

use std::collections::BTreeMap;

use super::lab::{RaceLab, Result};
use super::moves::{Placement, home};
use super::odds::{KnownDice, Measure, TickResult};
use super::ownership::Ownership;
use crate::engine::probe::{Address, Dice, Faces, TickScript};

/// All the dice of one tick.
#[derive(Debug, Clone, Default)]
pub struct Throw {
    pub steps: [i64; 2],
    pub faces: Faces,
    /// The dice that each racer's step depends on.
    pub own: [Vec<Address>; 2],
}

pub struct Steering {
    /// One for each pair of steps, the calmest first. Never empty.
    pub throws: Vec<Throw>,
    /// One for each step of each branch of a racer's code.
    pub branches: [Vec<Throw>; 2],
}

impl Steering {
    pub fn new(throws: impl Iterator<Item = Throw>, branches: [Vec<Throw>; 2]) -> Option<Steering> {
        let mut distinct = BTreeMap::new();
        for throw in throws.chain(branches.iter().flatten().cloned()) {
            distinct.entry((throw.steps[0].abs() + throw.steps[1].abs(), throw.steps)).or_insert(throw);
        }
        (!distinct.is_empty()).then(|| Steering { throws: distinct.into_values().collect(), branches })
    }

    /// Puts the racers' paths together, and keeps the throws that give the same steps from other squares too.
    pub fn learn(
        lab: &mut RaceLab,
        placement: &Placement,
        dice: &Ownership,
        measures: &[Measure; 2],
        samples: Vec<TickResult>,
    ) -> Result<Option<Steering>> {
        let paths = measures.each_ref().map(|measure| {
            let mut paths: Vec<&KnownDice> = measure.paths.iter().collect();
            paths.sort_by_key(|path| (path.faces.len(), path.value.abs()));
            paths
        });
        let agree = |a: &KnownDice, b: &KnownDice| {
            a.faces.iter().all(|(die, face)| b.faces.get(die).is_none_or(|other| other == face))
        };
        let joined = |own: &KnownDice, other: Option<&&KnownDice>| -> Faces {
            other.into_iter().chain([&own]).flat_map(|path| path.faces.clone()).collect()
        };
        let branches = [0, 1].map(|racer| {
            let with_simplest = |own: &&KnownDice| joined(own, paths[1 - racer].iter().find(|other| agree(own, other)));
            paths[racer].iter().map(with_simplest).collect::<Vec<Faces>>()
        });
        let mut pairs: BTreeMap<[i64; 2], Faces> = BTreeMap::new();
        for (first, second) in paths[0].iter().flat_map(|first| paths[1].iter().map(move |second| (first, second))) {
            if pairs.len() < 400 && agree(first, second) {
                pairs.entry([first.value, second.value]).or_insert_with(|| joined(first, Some(second)));
            }
        }
        let rig = placement.rig(lab);
        let home = home(lab.spec);
        let tick = |squares: [i64; 2], faces: &Faces| TickScript {
            values: placement.values(squares),
            dice: Dice::showing(faces.clone()),
        };
        let planned: Vec<TickScript> =
            branches.iter().flatten().chain(pairs.values()).map(|faces| tick(home, faces)).collect();
        let throw = |trial: &TickResult| {
            let own = |racer: usize| {
                trial.draws.iter().map(|draw| draw.address).filter(|&die| !dice.is_only_for(1 - racer, die)).collect()
            };
            let faces = trial.draws.iter().map(|draw| (draw.address, draw.face)).collect();
            Some(Throw { steps: trial.steps()?, faces, own: [own(0), own(1)] })
        };
        let mut throws: Vec<Option<Throw>> = rig.play(lab, &planned)?.iter().map(throw).collect();
        for sample in samples.iter().filter_map(throw) {
            if throws.iter().flatten().all(|known| known.steps != sample.steps) {
                throws.push(Some(sample));
            }
        }
        // Dice drop out if their step only looks like one, as `position = 3` does.
        let again: Vec<TickScript> =
            throws.iter().flatten().map(|throw| tick([home[0] + 1, home[1] - 1], &throw.faces)).collect();
        let mut trials = rig.play(lab, &again)?.into_iter();
        for throw in &mut throws {
            throw.take_if(|throw| trials.next().and_then(|trial| trial.steps()) != Some(throw.steps));
        }
        // Where a move depends on more than its dice, a few throws come true by luck.
        let is_exact = measures.iter().all(|measure| measure.odds.samples.is_none());
        if throws.iter().flatten().count() * if is_exact { 20 } else { 1 } < again.len() {
            return Ok(None);
        }
        let mut throws = throws.into_iter();
        let branches = branches.map(|branches| throws.by_ref().take(branches.len()).flatten().collect());
        Ok(Steering::new(throws.flatten(), branches))
    }
}
