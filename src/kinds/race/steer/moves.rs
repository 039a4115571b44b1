//! Measures each racer's steps in the middle of the track.
//!
//! Racers are put there by writing their positions. That only teaches us the dice: the races that findings show are
//! then run by those dice alone.

use std::collections::BTreeMap;

use super::lab::{RaceLab, Result};
use super::odds::{Measure, TickPlayer, TickQuestion, TickResult, random_ticks};
use super::ownership::{self, Ownership};
use super::positions::PositionVariable;
use super::throws::Steering;
use crate::engine::probe::{Faces, Fault, PointId, Setup, Tick, TickScript};
use crate::kinds::race::counting::ENOUGH_MOVES;
use crate::kinds::race::evidence::Odds;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::table::StepTable;

const SAMPLES: i64 = 48;
/// Enough to tell whether one racer's step gives away the other's.
const PAIRS: i64 = 800;
const COUNTED_AT_ONCE: usize = 200;

/// A way of running the program in which both positions can be read and written.
#[derive(Debug, Clone)]
pub struct Placement {
    pub setup: Setup,
    pub variables: [PositionVariable; 2],
    pub start: [i64; 2],
    /// How many first rounds roll dice, but only count down or set the start.
    pub warm_ups: usize,
}

impl Placement {
    /// What the positions hold on these squares.
    pub fn values(&self, squares: [i64; 2]) -> Vec<Option<i64>> {
        [0, 1].map(|racer| Some(self.variables[racer].value(squares[racer]))).to_vec()
    }

    pub fn squares(&self, values: &[Option<i64>]) -> Option<[i64; 2]> {
        Some([self.variables[0].square((*values.first()?)?), self.variables[1].square((*values.get(1)?)?)])
    }

    /// Reads a tick that began with its positions written as each racer's step.
    pub fn rig<'a>(&'a self, lab: &RaceLab<'a>) -> TickPlayer<'a> {
        let (program, roles, idle) = (lab.program, lab.roles.clone(), lab.idle_dice.clone());
        let drawing = roles.draw.filter(|method| !lab.drivers.contains(method));
        let strikes = move |fault: &Fault, racer: usize| {
            let running = program.methods_at(fault);
            let elsewhere = [drawing, roles.moves[1 - racer]].iter().flatten().any(|method| running.contains(method));
            !elsewhere || roles.moves[racer].is_some_and(|own| running.contains(&own))
        };
        let read = move |script: &TickScript, tick: &Tick, next: Option<&Tick>| {
            let (from, to) = (self.squares(&script.values), next.and_then(|next| self.squares(&next.values)));
            let step = |racer: usize| Some(to?[racer] - from?[racer]);
            let results =
                [0, 1].map(|racer| step(racer).filter(|_| !tick.faults.iter().any(|fault| strikes(fault, racer))));
            let fault = tick.faults.iter().find(|fault| strikes(fault, 0) || strikes(fault, 1)).cloned();
            TickResult {
                draws: tick.draws.iter().filter(|draw| !idle.contains(&draw.stack)).cloned().collect(),
                results,
                fault,
            }
        };
        TickPlayer { setup: &self.setup, read: Box::new(read) }
    }
}

#[derive(Default)]
pub struct Moves {
    /// Whether a step depends on more than the squares and the dice of its tick.
    pub remembers: bool,
    pub measures: [Measure; 2],
    pub dice: Ownership,
    /// What holds the other racer still while each is measured.
    pub pins: [Faces; 2],
    /// Both steps of random ticks.
    pub pairs: Vec<[i64; 2]>,
    /// Whether a racer's move also moves the other.
    pub trespasses: [bool; 2],
    /// The method, if any, that rolls all of a racer's dice and none of the other's.
    pub methods: [Option<PointId>; 2],
    pub steering: Option<Steering>,
}

impl Moves {
    pub fn fits(&self, spec: &RaceSpec, racer: usize) -> bool {
        self.measures[racer].fits(spec, racer)
    }
}

/// Where steps are measured: clear of the start, yet well before a finish that comes too early.
pub fn home(spec: &RaceSpec) -> [i64; 2] {
    let [first, second] = StepTable::of(spec);
    let last = spec.race.squares - first.ahead.max(second.ahead) - 1;
    [0, 3].map(|ahead| (2 * first.back.max(second.back) + 1 + ahead).min(last).max(1))
}

pub fn measure(lab: &mut RaceLab, placement: &Placement) -> Result<Moves> {
    let values = placement.values(home(lab.spec));
    let question = |slot: usize, pinned: Faces| TickQuestion { values: values.clone(), pinned, slot };
    let ticks = random_ticks(&question(0, Faces::new()), SAMPLES);
    let rig = placement.rig(lab);
    let mut samples = rig.play(lab, &ticks)?;
    let again = rig.play(lab, &ticks.iter().rev().cloned().collect::<Vec<_>>())?;
    if samples.iter().zip(again.iter().rev()).filter(|(first, second)| first.results != second.results).count() > 1 {
        return count(lab, &rig, &question(0, Faces::new()));
    }
    let idle = ownership::idle_dice(lab, &rig, &ticks, &samples)?;
    samples.iter_mut().for_each(|trial| trial.draws.retain(|draw| !idle.contains(&draw.stack)));
    lab.idle_dice.extend(idle);
    let rig = placement.rig(lab);
    let dice = Ownership::find(lab, &rig, &ticks, &samples)?;
    let pins = [0, 1].map(|racer| dice.pins(1 - racer, &samples));
    let mut measured = rig.measure(lab, &[0, 1].map(|racer| question(racer, pins[racer].clone())))?;
    let mut measures = [measured.remove(0), measured.remove(0)];
    let effects = |measure: &Measure| -> BTreeMap<i64, Faces> {
        measure.paths.iter().rev().filter_map(|path| Some((path.other?, path.faces.clone()))).collect()
    };
    let trespasses = [0, 1].map(|racer| dice.shared.is_none() && effects(&measures[racer]).len() > 1);
    // The victim is measured while the trespasser leaves it alone, if it ever does.
    for victim in (0..2).filter(|victim| trespasses[1 - victim]) {
        if !measures[victim].fits(lab.spec, victim) {
            let others: Vec<TickQuestion> =
                effects(&measures[1 - victim]).into_values().take(16).map(|pins| question(victim, pins)).collect();
            if let Some(right) = rig.measure(lab, &others)?.into_iter().find(|measure| measure.fits(lab.spec, victim)) {
                measures[victim] = right;
            }
        }
    }
    let methods = [0, 1].map(|racer| dice.method_of(lab, racer, &samples));
    let mut pairs = Vec::new();
    if dice.shared.is_some() {
        samples = rig.play(lab, &random_ticks(&question(0, Faces::new()), PAIRS))?;
        pairs.extend(samples.iter().filter_map(TickResult::steps));
    }
    let steering = Steering::learn(lab, placement, &dice, &measures, samples)?;
    Ok(Moves { remembers: false, measures, dice, pins, pairs, trespasses, methods, steering })
}

/// Steps that remember earlier ticks can only be counted, and cannot be steered.
fn count(lab: &mut RaceLab, rig: &TickPlayer, question: &TickQuestion) -> Result<Moves> {
    let (tables, mut trials) = (StepTable::of(lab.spec), Vec::<TickResult>::new());
    let steps = |trials: &[TickResult], racer: usize| {
        trials.iter().filter_map(|trial| trial.results[racer]).collect::<Vec<i64>>()
    };
    for ticks in random_ticks(question, ENOUGH_MOVES as i64).chunks(COUNTED_AT_ONCE) {
        trials.extend(rig.play(lab, ticks)?);
        // Steps that pile up end a run within a few ticks, so more of them would be slow to get.
        if (0..2).all(|racer| steps(&trials, racer).iter().any(|&step| !tables[racer].allows(step))) {
            break;
        }
    }
    let measures =
        [0, 1].map(|racer| Measure { odds: Odds::counted(steps(&trials, racer).into_iter()), ..Measure::default() });
    Ok(Moves { remembers: true, measures, ..Moves::default() })
}
