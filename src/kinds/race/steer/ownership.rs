//! Which dice move which racer.

use std::collections::BTreeMap;

use super::lab::{RaceLab, Result};
use super::odds::{TickPlayer, TickResult};
use super::roles::common_method;
use crate::engine::probe::{Address, Draw, Faces, PointId, Stack, TickScript};

const MOST_DICE: usize = 24;
/// How many ticks are played again to see whether anybody feels the dice of one call.
const TRIES: usize = 24;

#[derive(Default)]
pub struct Ownership {
    moves: BTreeMap<Address, [bool; 2]>,
    /// A die of nearly every tick that both racers feel.
    pub shared: Option<Stack>,
}

/// Whether a die is rolled inside each racer's move method.
fn inside(lab: &RaceLab, draw: &Draw) -> [bool; 2] {
    lab.roles.moves.map(|role| lab.program.methods_on(&draw.stack).any(|on| Some(on) == role))
}

/// Some other face than the one that it showed.
fn turned(draw: &Draw, turn: u64) -> u64 {
    let further = 1 + (turn + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) % (draw.faces - 1).max(1);
    (draw.face + further) % draw.faces
}

fn felt(trial: &TickResult, sample: &TickResult, racer: usize) -> bool {
    trial.results[racer].zip(sample.results[racer]).is_some_and(|(now, before)| now != before)
}

/// The calls outside the move methods whose dice nobody feels, as when they draw scenery.
pub fn idle_dice(
    lab: &mut RaceLab,
    rig: &TickPlayer,
    ticks: &[TickScript],
    samples: &[TickResult],
) -> Result<Vec<Stack>> {
    let outside = samples.iter().flat_map(|trial| &trial.draws).filter(|draw| inside(lab, draw) == [false; 2]);
    let stacks: indexmap::IndexSet<Stack> = outside.map(|draw| draw.stack.clone()).collect();
    let mut idle = Vec::new();
    for stack in stacks.into_iter().take(MOST_DICE) {
        let rolling = (0..samples.len()).filter(|&index| samples[index].draws.iter().any(|draw| draw.stack == stack));
        let chosen: Vec<usize> = rolling.cycle().take(TRIES).collect();
        let change = |(turn, &index): (u64, &usize)| {
            let mut tick = ticks[index].clone();
            // A rare move most likely hangs on the first face or the last.
            let face = |draw: &Draw| [0, draw.faces - 1].get(turn as usize % 6).copied().unwrap_or(turned(draw, turn));
            let own = samples[index].draws.iter().filter(|draw| draw.stack == stack);
            tick.dice.faces.extend(own.map(|draw| (draw.address, face(draw))));
            tick
        };
        let trials = rig.play(lab, &(0..).zip(&chosen).map(change).collect::<Vec<_>>())?;
        if trials.iter().zip(chosen).all(|(trial, index)| trial.results == samples[index].results) {
            idle.push(stack);
        }
    }
    Ok(idle)
}

impl Ownership {
    pub fn find(
        lab: &mut RaceLab,
        rig: &TickPlayer,
        ticks: &[TickScript],
        samples: &[TickResult],
    ) -> Result<Ownership> {
        let mut rolled: BTreeMap<Address, Vec<(usize, &Draw)>> = BTreeMap::new();
        for (index, trial) in samples.iter().enumerate() {
            trial
                .draws
                .iter()
                .take(4 * MOST_DICE)
                .for_each(|draw| rolled.entry(draw.address).or_default().push((index, draw)));
        }
        let mut moves: BTreeMap<Address, [bool; 2]> =
            rolled.iter().map(|(&address, rolls)| (address, inside(lab, rolls[0].1))).collect();
        if !(moves.values().any(|of| *of == [true, false]) && moves.values().any(|of| *of == [false, true])) {
            moves.values_mut().for_each(|of| *of = [false; 2]);
        }
        // Dice outside the move methods are changed one at a time, to see who feels it.
        let mut unknown: Vec<_> =
            rolled.iter().filter(|(address, _)| moves[*address][0] == moves[*address][1]).collect();
        unknown.sort_by_key(|(_, rolls)| std::cmp::Reverse(rolls.len()));
        let changed: Vec<(usize, &Draw)> =
            unknown.iter().take(MOST_DICE).flat_map(|(_, rolls)| rolls.iter().copied()).collect();
        let change = |(turn, &(index, draw)): (u64, &(usize, &Draw))| TickScript {
            dice: ticks[index].dice.with(draw.address, turned(draw, turn)),
            ..ticks[index].clone()
        };
        let trials = rig.play(lab, &(0..).zip(&changed).map(change).collect::<Vec<_>>())?;
        moves.extend(unknown.iter().map(|(address, _)| (**address, [false; 2])));
        for (trial, (index, draw)) in trials.iter().zip(changed) {
            (0..2)
                .for_each(|racer| moves.entry(draw.address).or_default()[racer] |= felt(trial, &samples[index], racer));
        }
        let always = |of: [bool; 2]| {
            rolled.iter().find(|(address, rolls)| moves[*address] == of && rolls.len() * 10 >= samples.len() * 9)
        };
        let has_selector = [always([true, false]).is_some(), always([false, true]).is_some()];
        let shared =
            always([true, true]).filter(|_| has_selector == [false; 2]).map(|(_, rolls)| rolls[0].1.stack.clone());
        if has_selector[0] != has_selector[1] {
            // A die that both feel is the selector of a racer whose move touches the other.
            moves.values_mut().filter(|of| **of == [true; 2]).for_each(|of| *of = has_selector.map(|has| !has));
        }
        Ok(Ownership { moves, shared })
    }

    pub fn is_only_for(&self, racer: usize, address: Address) -> bool {
        self.moves.get(&address).is_some_and(|of| of[racer] && !of[1 - racer])
    }

    /// Holds a racer to its simplest move.
    pub fn pins(&self, racer: usize, samples: &[TickResult]) -> Faces {
        let own = |trial: &TickResult| -> Faces {
            let own = trial.draws.iter().filter(|draw| self.is_only_for(racer, draw.address));
            own.map(|draw| (draw.address, draw.face)).collect()
        };
        let simplest = samples
            .iter()
            .min_by_key(|trial| (trial.fault.is_some(), own(trial).len(), trial.results[racer].map(i64::abs)));
        samples.iter().filter(|_| self.shared.is_some()).chain(simplest).flat_map(own).collect()
    }

    /// The method, if any, that rolls all of a racer's dice and none of the other's.
    pub fn method_of(&self, lab: &RaceLab, racer: usize, samples: &[TickResult]) -> Option<PointId> {
        let stacks = |racer: usize| -> Vec<&[usize]> {
            let draws = samples.iter().flat_map(|trial| &trial.draws);
            draws.filter(|draw| self.is_only_for(racer, draw.address)).map(|draw| &*draw.stack).collect()
        };
        let others: Vec<PointId> =
            stacks(1 - racer).into_iter().flat_map(|stack| lab.program.methods_on(stack)).collect();
        common_method(lab.program, &stacks(racer), |method| {
            !others.contains(&method.point)
                && !lab.drivers.contains(&method.point)
                && lab.roles.random != Some(method.point)
        })
    }
}
