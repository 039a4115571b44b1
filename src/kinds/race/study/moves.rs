//! Measures each racer's steps in the middle of the track, and learns the dice that steer it.

use std::collections::BTreeMap;

use super::lab::{Lab, Result};
use super::odds::{Odds, Path, Question, Rig, Trial, random_ticks};
use super::plan::Steering;
use super::positions::Gauge;
use super::roles::common_method;
use crate::engine::probe::{Address, Dice, Draw, Faces, Fault, PointId, Setup, Stack, Tick, TickScript};
use crate::kinds::race::spec::RaceSpec;

const SAMPLES: i64 = 48;
const MOST_DICE: usize = 24;

/// A way of running the program in which both positions can be read and written.
#[derive(Debug, Clone)]
pub struct Course {
    pub setup: Setup,
    pub gauges: [Gauge; 2],
    pub start: [i64; 2],
}

impl Course {
    /// What the positions hold on these squares.
    pub fn values(&self, squares: [i64; 2]) -> Vec<Option<i64>> {
        [0, 1].map(|racer| Some(self.gauges[racer].value(squares[racer]))).to_vec()
    }
}

pub struct Moves {
    pub odds: [Odds; 2],
    /// The draw that decides both racers' moves.
    pub shared_draw: Option<Stack>,
    /// Whether a racer's move also moves the other.
    pub trespasses: [bool; 2],
    /// The method, if any, that rolls all of a racer's dice and none of the other's.
    pub methods: [Option<PointId>; 2],
    pub steering: Option<Steering>,
}

impl Moves {
    pub fn fits(&self, spec: &RaceSpec, racer: usize) -> bool {
        self.odds[racer].fit(&spec.racer(racer).step_odds(), spec.tolerances.odds)
    }
}

/// The furthest that any racer slips and jumps.
pub fn reach(spec: &RaceSpec) -> (i64, i64) {
    let steps = spec.racers.values().flat_map(|racer| racer.step_odds().into_keys());
    steps.fold((0, 0), |(back, forward), step| (back.max(-step), forward.max(step)))
}

/// Where steps are measured: clear of the start, yet well before a finish that comes too early.
pub fn home(spec: &RaceSpec) -> [i64; 2] {
    let (back, forward) = reach(spec);
    let last = spec.race.squares - forward - 1;
    [0, 3].map(|ahead| (2 * back + 1 + ahead).min(last).max(1))
}

pub fn measure(lab: &mut Lab, course: &Course) -> Result<Moves> {
    let (home, program, roles) = (home(lab.spec), lab.program, lab.roles.clone());
    let drawing = roles.draw.filter(|method| !lab.drivers.contains(method));
    let strikes = |fault: &Fault, racer: usize| {
        let running = program.methods_at(fault);
        let elsewhere = [drawing, roles.moves[1 - racer]].iter().flatten().any(|method| running.contains(method));
        !elsewhere || roles.moves[racer].is_some_and(|own| running.contains(&own))
    };
    let read_from = |squares: [i64; 2]| {
        move |tick: &Tick, next: Option<&Tick>| {
            let step = |racer: usize| Some(course.gauges[racer].square(next?.values[racer]?) - squares[racer]);
            let results =
                [0, 1].map(|racer| step(racer).filter(|_| !tick.faults.iter().any(|fault| strikes(fault, racer))));
            let fault = tick.faults.iter().find(|fault| strikes(fault, 0) || strikes(fault, 1)).cloned();
            Trial { draws: tick.draws.clone(), results, fault }
        }
    };
    let rig = Rig { setup: &course.setup, read: &read_from(home) };
    let values = course.values(home);
    let question = |slot: usize, pinned: Faces| Question { values: values.clone(), pinned, slot };

    let ticks = random_ticks(&question(0, Faces::new()), SAMPLES);
    let samples = rig.play(lab, &ticks)?;
    let dice = Ownership::find(lab, &rig, &ticks, &samples)?;
    let questions = [0, 1].map(|racer| question(racer, dice.pins(1 - racer, &samples)));
    let mut measured = rig.measure(lab, &questions)?;
    let mut odds = [measured.remove(0), measured.remove(0)];

    let effects = |odds: &Odds| -> BTreeMap<i64, Faces> {
        odds.paths.iter().rev().filter_map(|path| Some((path.other?, path.faces.clone()))).collect()
    };
    let trespasses = [0, 1].map(|racer| dice.shared.is_none() && effects(&odds[racer]).len() > 1);
    // The victim is measured while the trespasser leaves it alone, if it ever does.
    for victim in (0..2).filter(|victim| trespasses[1 - victim]) {
        let (table, tolerance) = (lab.spec.racer(victim).step_odds(), lab.spec.tolerances.odds);
        if !odds[victim].fit(&table, tolerance) {
            let others: Vec<Question> =
                effects(&odds[1 - victim]).into_values().take(16).map(|pins| question(victim, pins)).collect();
            if let Some(right) = rig.measure(lab, &others)?.into_iter().find(|odds| odds.fit(&table, tolerance)) {
                odds[victim] = right;
            }
        }
    }

    // Tried from other squares, dice drop out if their step only looks like one, as `position = 3` does.
    let away = [home[0] + 1, home[1] - 1];
    let rig = Rig { setup: &course.setup, read: &read_from(away) };
    let steering = if dice.shared.is_some() {
        entangled(&samples, &odds)
    } else {
        verified(lab, &rig, &course.values(away), &odds)?
    };
    let methods = [0, 1].map(|racer| dice.method_of(lab, racer, &samples));
    Ok(Moves { odds, shared_draw: dice.shared, trespasses, methods, steering })
}

/// Which dice move which racer.
struct Ownership {
    moves: BTreeMap<Address, [bool; 2]>,
    shared: Option<Stack>,
}

impl Ownership {
    fn find(lab: &mut Lab, rig: &Rig, ticks: &[TickScript], samples: &[Trial]) -> Result<Ownership> {
        let mut rolled: BTreeMap<Address, Vec<(usize, &Draw)>> = BTreeMap::new();
        for (index, trial) in samples.iter().enumerate() {
            trial
                .draws
                .iter()
                .take(4 * MOST_DICE)
                .for_each(|draw| rolled.entry(draw.address).or_default().push((index, draw)));
        }
        let inside =
            |draw: &Draw| lab.roles.moves.map(|role| lab.program.methods_on(&draw.stack).any(|on| Some(on) == role));
        let mut moves: BTreeMap<Address, [bool; 2]> =
            rolled.iter().map(|(&address, rolls)| (address, inside(rolls[0].1))).collect();
        if !(moves.values().any(|of| *of == [true, false]) && moves.values().any(|of| *of == [false, true])) {
            moves.values_mut().for_each(|of| *of = [false; 2]);
        }

        // Dice outside the move methods are changed one at a time, to see who feels it.
        let mut unknown: Vec<_> =
            rolled.iter().filter(|(address, _)| moves[*address][0] == moves[*address][1]).collect();
        unknown.sort_by_key(|(_, rolls)| std::cmp::Reverse(rolls.len()));
        let changed: Vec<(usize, &Draw)> =
            unknown.iter().take(MOST_DICE).flat_map(|(_, rolls)| rolls.iter().copied()).collect();
        let change = |(turn, &(index, draw)): (u64, &(usize, &Draw))| {
            let further = 1 + (turn + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) % (draw.faces - 1).max(1);
            TickScript {
                dice: ticks[index].dice.with(draw.address, (draw.face + further) % draw.faces),
                ..ticks[index].clone()
            }
        };
        let trials = rig.play(lab, &(0..).zip(&changed).map(change).collect::<Vec<_>>())?;
        moves.extend(unknown.iter().map(|(address, _)| (**address, [false; 2])));
        for (trial, (index, draw)) in trials.iter().zip(changed) {
            for racer in 0..2 {
                let felt =
                    trial.results[racer].zip(samples[index].results[racer]).is_some_and(|(now, before)| now != before);
                moves.entry(draw.address).or_default()[racer] |= felt;
            }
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

    fn is_only_for(&self, racer: usize, draw: &Draw) -> bool {
        self.moves.get(&draw.address).is_some_and(|of| of[racer] && !of[1 - racer])
    }

    /// Holds a racer to its simplest move.
    fn pins(&self, racer: usize, samples: &[Trial]) -> Faces {
        let own = |trial: &Trial| -> Faces {
            trial
                .draws
                .iter()
                .filter(|draw| self.is_only_for(racer, draw))
                .map(|draw| (draw.address, draw.face))
                .collect()
        };
        let simplest = samples
            .iter()
            .min_by_key(|trial| (trial.fault.is_some(), own(trial).len(), trial.results[racer].map(i64::abs)));
        samples.iter().filter(|_| self.shared.is_some()).chain(simplest).flat_map(own).collect()
    }

    fn method_of(&self, lab: &Lab, racer: usize, samples: &[Trial]) -> Option<PointId> {
        let stacks = |racer: usize| -> Vec<&[usize]> {
            let draws = samples.iter().flat_map(|trial| &trial.draws);
            draws.filter(|draw| self.is_only_for(racer, draw)).map(|draw| &*draw.stack).collect()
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

/// Keeps the paths that still give their step when both racers are steered at once.
fn verified(lab: &mut Lab, rig: &Rig, values: &[Option<i64>], odds: &[Odds; 2]) -> Result<Option<Steering>> {
    let simplest = |racer: usize| odds[racer].paths.iter().min_by_key(|path| (path.faces.len(), path.value.abs()));
    let (Some(first), Some(second)) = (simplest(0), simplest(1)) else { return Ok(None) };
    let pairs: Vec<(usize, [&Path; 2])> = (odds[0].paths.iter().map(|path| (0, [path, second])))
        .chain(odds[1].paths.iter().map(|path| (1, [first, path])))
        .collect();
    let script = |(_, pair): &(usize, [&Path; 2])| {
        let faces = pair.iter().flat_map(|path| path.faces.clone()).collect();
        TickScript { values: values.to_vec(), dice: Dice::showing(faces) }
    };
    let trials = rig.play(lab, &pairs.iter().map(script).collect::<Vec<_>>())?;
    let mut paths = [Vec::new(), Vec::new()];
    for ((racer, pair), trial) in pairs.iter().zip(trials) {
        if trial.results == pair.map(|path| Some(path.value)) {
            paths[*racer].push(pair[*racer].clone());
        }
    }
    // Where a sampled move depends on more than its dice, a few paths come true by luck.
    let reliable = |racer: usize| {
        paths[racer].len() * if odds[racer].samples.is_some() { 1 } else { 100 } >= odds[racer].paths.len()
    };
    Ok((reliable(0) && reliable(1)).then(|| Steering { slips: paths.clone(), paths, entangled: false }))
}

/// With one draw for both, only pairs of steps can be had. One pair that goes forward will do.
fn entangled(samples: &[Trial], odds: &[Odds; 2]) -> Option<Steering> {
    let forward = samples.iter().filter_map(|trial| Some(([trial.results[0]?, trial.results[1]?], trial)));
    let (steps, trial) =
        forward.filter(|(steps, _)| steps[0] > 0 && steps[1] > 0).min_by_key(|(steps, _)| steps[0] + steps[1])?;
    let faces: Faces = trial.draws.iter().map(|draw| (draw.address, draw.face)).collect();
    let paths = steps.map(|value| vec![Path { value, other: None, faces: faces.clone() }]);
    Some(Steering { paths, slips: [0, 1].map(|racer| odds[racer].paths.clone()), entangled: true })
}
