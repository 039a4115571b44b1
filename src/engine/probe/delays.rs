//! Finds loops that only pass the time, and cuts them to one round.

use std::collections::BTreeSet;
use std::ops::Range;

use ristretto_classfile::ConstantPool;
use ristretto_classfile::attributes::Instruction::{self, *};

use super::code::{self, Callee};
use super::counting::{self, LoopEnd};
use super::program::Point;
use super::{FaultKind, PointId, Program, Run};

/// A loop that takes fewer rounds each time may be searching a track.
const FEWEST_ROUNDS: usize = 2000;
/// One that uses arrays may be filling or searching a whole board.
const FEWEST_ROUNDS_OVER_ARRAYS: usize = 40_000;
/// A run this long is stopped and searched, since a delay within the limit on steps can still take up all the CPU time.
pub const STEPS_OF_A_SLOW_RUN: usize = 12_000_000;
/// Sleeps are free, but each costs this many steps (java/Calls.java).
const STEPS_PER_WAIT: usize = 200;
/// What one trial, and all together, may take. A unit is about the time of one round of an empty loop.
const WORK_OF_A_TRIAL: usize = 110_000_000;
const WORK_OF_ALL_TRIALS: usize = 170_000_000;
const WORK_OF_A_CALL: usize = 10;
const INSTRUCTIONS_PER_WORK: usize = 16;

/// A loop that rolls nothing, prints nothing and calls none of the program's code.
#[derive(Debug, Clone, Copy)]
pub struct Idle {
    loop_end: LoopEnd,
    /// How many rounds make it a delay.
    long: usize,
    work_per_round: usize,
}

impl Idle {
    pub fn of(code: &[Instruction], pool: &ConstantPool, (head, last): (usize, usize)) -> Option<Idle> {
        let body = code.get(head..=last)?;
        let callees =
            body.iter().filter_map(code::called).map(|index| code::callee(pool, index).filter(only_passes_time));
        let callees: Vec<Callee> = callees.collect::<Option<_>>()?;
        let has = |opcodes: [Instruction; 2]| {
            body.iter().any(|each| (opcodes[0].code()..=opcodes[1].code()).contains(&each.code()))
        };
        if body.iter().any(|each| matches!(each, Invokedynamic(_))) {
            return None;
        }
        let long = if has([Iaload, Saload]) || has([Iastore, Sastore]) {
            FEWEST_ROUNDS_OVER_ARRAYS
        } else if callees.iter().any(|callee| callee.name == "sleep") {
            FEWEST_ROUNDS_OVER_ARRAYS / STEPS_PER_WAIT
        } else {
            FEWEST_ROUNDS
        };
        let work_per_round = 1 + WORK_OF_A_CALL * callees.len() + body.len() / INSTRUCTIONS_PER_WORK;
        let loop_end = counting::loop_end(code, pool, (head, last));
        (loop_end != LoopEnd::Waits).then_some(Idle { loop_end, long, work_per_round })
    }
}

fn only_passes_time(callee: &Callee) -> bool {
    match callee.owner.as_str() {
        "java/lang/Math" | "java/lang/StrictMath" => callee.name != "random",
        "java/lang/Thread" | "java/util/concurrent/TimeUnit" => {
            matches!(&*callee.name, "yield" | "onSpinWait" | "sleep")
        }
        "java/lang/Integer" | "java/lang/Long" | "java/lang/Double" | "java/lang/Float" => true,
        _ => false,
    }
}

/// A run in which a loop and those inside it take no steps. It is cut short once they have ended a long stint.
#[derive(Debug, Clone, Default)]
pub struct DelayTrial {
    pub loops: Range<PointId>,
    pub long: usize,
    pub most_rounds: usize,
    /// Unless 0, any run is cut short after so many steps in all.
    pub most_steps: usize,
}

/// What is known of one program's delays.
#[derive(Default)]
pub struct Delays {
    pub cut: BTreeSet<PointId>,
    tried: BTreeSet<PointId>,
    work_done: usize,
    /// Whether a run has been slow with no delay to blame.
    pub slow_anyway: bool,
}

impl Delays {
    /// Cuts the delays that `run` shows, and says whether there were any. `try_out` repeats the run as a trial.
    pub fn learn<E>(
        &mut self,
        program: &Program,
        run: &Run,
        mut try_out: impl FnMut(&DelayTrial) -> Result<Run, E>,
    ) -> Result<bool, E> {
        let (known, mut point) = (self.cut.len(), 0);
        while point < program.points.len() {
            let loops = point..program.end_of(point);
            let nest: Option<Vec<Idle>> = program.points[loops.clone()].iter().map(|point| point.idle).collect();
            let Some(nest) = nest else {
                point += 1;
                continue;
            };
            point = loops.end;
            if !self.cut.contains(&loops.start) && self.is_delay(program, run, &loops, &nest, &mut try_out)? {
                self.cut.extend(loops);
            }
        }
        self.cut.extend((0..program.points.len()).filter(|&point| counts_in_vain(program, run, point)));
        Ok(self.cut.len() > known)
    }

    fn is_delay<E>(
        &mut self,
        program: &Program,
        run: &Run,
        loops: &Range<PointId>,
        nest: &[Idle],
        try_out: &mut impl FnMut(&DelayTrial) -> Result<Run, E>,
    ) -> Result<bool, E> {
        let Idle { long, work_per_round, .. } = nest[0];
        let rounds = |run: &Run| run.visits[loops.clone()].iter().sum::<usize>();
        let stopped_in = |run: &Run| {
            let mut endless = run.faults().filter(|fault| matches!(fault.kind, FaultKind::Hang | FaultKind::Flood));
            endless.any(|fault| fault.point.is_some_and(|point| loops.contains(&point)))
        };
        let entries = program.points[loops.start].parent.map_or(1, |around| run.visits[around].max(1));
        // A short loop may also be blamed, if it happens to be running as the steps run out.
        let is_long = rounds(run) / entries >= long;
        if !stopped_in(run) {
            return Ok(is_long);
        } else if is_long && nest.iter().all(|each| each.loop_end == LoopEnd::CountsToABound) {
            return Ok(true);
        }
        let work = WORK_OF_A_TRIAL.min(WORK_OF_ALL_TRIALS.saturating_sub(self.work_done));
        if work == 0 || !self.tried.insert(loops.start) {
            return Ok(false);
        }
        let tried =
            try_out(&DelayTrial { loops: loops.clone(), long, most_rounds: work / work_per_round, most_steps: 0 })?;
        self.work_done += rounds(&tried) * work_per_round;
        Ok(tried.outlasted_trial)
    }
}

/// Whether a loop that calls other code, such as an empty method, was seen to count far and do next to nothing.
fn counts_in_vain(program: &Program, run: &Run, point: PointId) -> bool {
    let Point { counted: true, idle: None, parent: Some(around), .. } = program.points[point] else { return false };
    // One that is run once and ends may be filling a table.
    let is_long = run.visits[around] > 1 && run.visits[point] / run.visits[around] >= FEWEST_ROUNDS_OVER_ARRAYS
        || run.spins.iter().any(|&(spun, rounds)| spun == point && rounds >= FEWEST_ROUNDS);
    is_long
        && run.visits[point] > run.output.len()
        && run.faults().all(|fault| fault.kind != FaultKind::Flood)
        && run.draws().all(|draw| !program.points_on(&draw.stack).contains(&point))
}

/// Makes every jump back to the head of one of `loops` lead on instead. The instructions keep their indexes.
pub fn cut(code: &mut [Instruction], loops: impl Iterator<Item = (usize, usize)>) {
    // Outer loops come first, so the exit of an inner one no longer leads to an outer head.
    for (head, last) in loops {
        let jumps = |at: usize| code::targets(&code[at], at);
        let exit = (head..=last).flat_map(jumps).find(|target| !(head..=last).contains(target));
        let exit = exit.filter(|_| code::compared(&code[last]).is_none() || jumps(last) != [head]);
        for (at, instruction) in code.iter_mut().enumerate().take(last + 1).skip(head) {
            match (exit, code::compared(instruction)) {
                (None, Some(operands)) if code::targets(instruction, at) == [head] => {
                    *instruction = if operands == 2 { Pop2 } else { Pop }
                }
                _ => {
                    let onward = |target| Some(if target == head { exit.unwrap_or(at + 1) } else { target });
                    code::retarget(instruction, at, at, onward);
                }
            }
        }
    }
}
