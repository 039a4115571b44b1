//! Finds the two variables that hold the racers' positions.
//!
//! A fault can falsify any one clue to a position, so the pair is chosen by a vote of all the clues in `candidate`. The
//! vote only says where to steer. What is charged must still be seen in a race.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use tracing::debug;

use super::candidate::{PositionCandidate, WatchedRun, is_named_after};
use super::lab::{RaceLab, Result};
use crate::engine::probe::{Run, Script, Setup, Watch};
use crate::kinds::race::reading::Verdict;

/// Each candidate costs a run.
const MOST_CANDIDATES: usize = 12;
/// A variable that takes this many values is as likely to be a position as one that takes more.
const ENOUGH_VALUES: usize = 4;
/// The end of the output that holds the result.
const CLOSING_BYTES: usize = 600;
/// Racers start on the same square, so two variables that start alike break a tie.
const VOTES_FOR_A_LEVEL_START: f64 = 0.3;
/// If swapping the racers costs fewer votes than two clues give, it is worth two more runs to tell them apart.
const CLEAR_LEAD: f64 = 2.0;
/// Enough ticks for a racer that moves at all to have moved.
const TICKS_WITHOUT_A_MOVE: usize = 30;

/// Reads a variable as a square.
#[derive(Debug, Clone)]
pub struct PositionVariable {
    pub path: String,
    /// -1 if it counts down to the finish.
    pub direction: i64,
    /// Its value on square 1.
    pub origin: i64,
    /// Whether a letter was seen to follow it.
    pub is_drawn: bool,
}

impl PositionVariable {
    pub fn square(&self, value: i64) -> i64 {
        self.direction * (value - self.origin) + 1
    }

    pub fn value(&self, square: i64) -> i64 {
        self.origin + self.direction * (square - 1)
    }
}

/// `sample` is a run of `setup` that watched every variable. Returns the positions, and the squares at the start.
pub fn locate(lab: &mut RaceLab, setup: &Setup, sample: &Run) -> Result<Option<([PositionVariable; 2], [i64; 2])>> {
    let watched = WatchedRun::new(lab, setup, sample);
    let mut candidates = Vec::new();
    for (path, values) in likely_variables(lab, sample) {
        candidates.push(PositionCandidate::examine(lab, setup, &watched, path, &values)?);
    }
    let Some(mut chosen) = best_pair(&candidates) else { return Ok(None) };
    if let Some(winner) = announced_winner(lab, sample) {
        let leader = usize::from(candidates[chosen[1]].last_square > candidates[chosen[0]].last_square);
        candidates[chosen[leader]].won[winner] = true;
        candidates[chosen[1 - leader]].won[1 - winner] = true;
        chosen = best_pair(&candidates).unwrap_or(chosen);
    }
    if votes(&candidates, chosen) - votes(&candidates, [chosen[1], chosen[0]]) < CLEAR_LEAD {
        find_movers(lab, setup, &mut candidates)?;
        chosen = best_pair(&candidates).unwrap_or(chosen);
    }
    let pair = chosen.map(|index| &candidates[index]);
    let is_believed = watched.bears_out(pair);
    debug!("the likeliest positions are {:?}; believed: {is_believed}", pair.map(|one| &one.variable.path));
    Ok(is_believed.then(|| on_one_scale(pair)))
}

/// The variables that start where a racer might, each with its value in every tick, the likeliest first.
fn likely_variables<'r>(lab: &RaceLab, sample: &'r Run) -> Vec<(&'r str, Vec<i64>)> {
    let history = |index: usize| -> Vec<i64> { sample.ticks.iter().map_while(|tick| tick.values[index]).collect() };
    let mut all: Vec<(&str, Vec<i64>)> =
        sample.variables.iter().zip(0..).map(|(path, at)| (&**path, history(at))).collect();
    let different = |values: &[i64]| BTreeSet::from_iter(values).len();
    // A racer that never moves starts at 0 or 1, or where its rival does.
    let mut starts = BTreeSet::from([0, 1]);
    starts.extend(all.iter().filter(|(_, values)| different(values) > 1).map(|(_, values)| values[0]));
    all.retain(|(_, values)| values.first().is_some_and(|first| starts.contains(first)));
    all.sort_by_key(|(path, values)| {
        let is_named = lab.spec.racers.values().any(|racer| is_named_after(lab, path, racer));
        Reverse((different(values).min(ENOUGH_VALUES), is_named))
    });
    all.truncate(MOST_CANDIDATES);
    all
}

fn announced_winner(lab: &RaceLab, sample: &Run) -> Option<usize> {
    let closing =
        &sample.output[sample.output.floor_char_boundary(sample.output.len().saturating_sub(CLOSING_BYTES))..];
    match lab.reader.lines(closing).iter().rfind(|line| !line.verdicts.is_empty())?.verdicts[..] {
        [Verdict::Winner(winner)] => Some(winner),
        _ => None,
    }
}

/// For these two candidates as the first racer's position and the second's.
fn votes(candidates: &[PositionCandidate], pair: [usize; 2]) -> f64 {
    let [first, second] = pair.map(|index| &candidates[index]);
    let start_level = first.variable.origin == second.variable.origin;
    first.votes(0) + second.votes(1) + if start_level { VOTES_FOR_A_LEVEL_START } else { 0.0 }
}

fn best_pair(candidates: &[PositionCandidate]) -> Option<[usize; 2]> {
    let pairs = (0..candidates.len()).flat_map(|a| (0..candidates.len()).filter(move |&b| b != a).map(move |b| [a, b]));
    pairs.rev().max_by(|a, b| votes(candidates, *a).total_cmp(&votes(candidates, *b)))
}

/// Leaves out each move method in turn, to see which variable then stands still.
fn find_movers(lab: &mut RaceLab, setup: &Setup, candidates: &mut [PositionCandidate]) -> Result<()> {
    let watch = Watch::Paths(candidates.iter().map(|candidate| candidate.variable.path.clone()).collect());
    for racer in 0..2 {
        let Some(method) = lab.roles.moves[racer] else { continue };
        let setup =
            Setup { watch: watch.clone(), muted: [setup.muted.as_slice(), &[method]].concat(), ..setup.clone() };
        let script = Script { max_ticks: TICKS_WITHOUT_A_MOVE, keep_output: false, ..lab.script(&setup, Vec::new()) };
        let run = lab.run(script)?;
        for (index, candidate) in candidates.iter_mut().enumerate() {
            let values: BTreeSet<Option<i64>> = run.ticks.iter().skip(1).map(|tick| tick.values[index]).collect();
            candidate.moved_by[racer] = candidate.changes && values.len() == 1;
        }
    }
    Ok(())
}

/// Counts both from where the hindmost racer starts. Which square that really is gets settled once races are seen.
fn on_one_scale(pair: [&PositionCandidate; 2]) -> ([PositionVariable; 2], [i64; 2]) {
    let direction = pair[0].variable.direction.max(pair[1].variable.direction);
    let origin = direction * (direction * pair[0].variable.origin).min(direction * pair[1].variable.origin);
    let variables = pair.map(|candidate| PositionVariable { direction, origin, ..candidate.variable.clone() });
    let start = [0, 1].map(|racer| variables[racer].square(pair[racer].variable.origin));
    (variables, start)
}
