//! Finds the two variables that hold the racers' positions.
//!
//! A position keeps a value that is written to it. Which racer it belongs to is put to a vote of its name, the letter
//! that follows it, the steps that it takes and the method that changes it, since a fault can falsify any one of them.

use std::collections::BTreeSet;

use super::lab::{RaceLab, Result};
use super::trail::Trail;
use crate::engine::probe::{Dice, Run, Script, Setup, TickScript, Watch};
use crate::kinds::race::reading::{Line, Mark, Verdict, Who, fit_columns};
use crate::kinds::race::spec::Racer;

const MOST_CANDIDATES: usize = 12;
const TICKS: i64 = 60;
/// Each tick is played twice, from squares this far apart.
const SHIFT: i64 = 5;
/// Of those pairs of ticks. A copy agrees when the step happens to be `SHIFT`.
const KEPT_BEYOND_CHANCE: usize = 10;
const SAMPLE_BYTES: usize = 40_000;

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

struct PositionCandidate {
    variable: PositionVariable,
    /// Whether it changed after the first tick of the sample.
    changes: bool,
    keeps_values: bool,
    /// Whether it keeps them in some ticks, which no mere copy of a position does.
    sometimes_keeps: bool,
    /// Whether a letter follows it in the sample, by steps that the racer's table does not have.
    strays: bool,
    /// Whether each racer's letter left its trail in the sample.
    shown: [bool; 2],
    counts_ticks: bool,
    named: [bool; 2],
    drawn: [bool; 2],
    /// Whether it was ahead when this racer was announced as the winner.
    won: [bool; 2],
    fit: [f64; 2],
    moved_by: [bool; 2],
}

impl PositionCandidate {
    fn votes(&self, racer: usize) -> f64 {
        let weighted = [
            (self.keeps_values, 2.0),
            (!self.keeps_values && (self.sometimes_keeps || self.strays), 2.0),
            (self.counts_ticks, -2.5),
            (self.named[racer], 1.0),
            (self.drawn[racer], 1.0),
            (self.won[racer], 1.0),
            (self.drawn.contains(&true), 3.0),
            (self.shown.contains(&true), 2.0),
            (self.changes && self.fit[racer] > self.fit[1 - racer] + 0.02, 1.1),
            (self.moved_by[racer], 0.8),
        ];
        weighted.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<f64>() + self.fit[racer].exp()
    }
}

/// `sample` is a run of `setup` that watched every variable. Returns the variables, and the squares at the start.
pub fn locate(lab: &mut RaceLab, setup: &Setup, sample: &Run) -> Result<Option<([PositionVariable; 2], [i64; 2])>> {
    let history = |index: usize| -> Vec<i64> { sample.ticks.iter().map_while(|tick| tick.values[index]).collect() };
    let histories: Vec<(&String, Vec<i64>)> =
        sample.variables.iter().zip(0..).map(|(path, at)| (path, history(at))).collect();
    let varies = |values: &[i64]| values.windows(2).any(|pair| pair[0] != pair[1]);
    let mut starts = BTreeSet::from([0, 1]);
    starts.extend(histories.iter().filter(|(_, values)| varies(values)).map(|(_, values)| values[0]));
    let mut likely: Vec<_> =
        histories.iter().filter(|(_, values)| values.first().is_some_and(|at| starts.contains(at))).collect();
    likely.sort_by_key(|(path, values)| {
        let different = values.iter().collect::<BTreeSet<_>>().len().min(4);
        (std::cmp::Reverse(different), !lab.spec.racers.values().any(|racer| names(lab, path, racer)))
    });

    // What a drawing printed before it failed tells little.
    let is_drawing_left_out = lab.roles.draw.is_some_and(|method| setup.muted.contains(&method));
    let lines = lab
        .reader
        .lines(&sample.output[..sample.output.floor_char_boundary(if is_drawing_left_out { 0 } else { SAMPLE_BYTES })]);
    let ticks_read = lines.last().map_or(0, |last| sample.ticks.partition_point(|tick| tick.offset <= last.offset));
    let trails = [0, 1].map(|racer| Trail::of(lab.spec, &lines, racer));
    let mut candidates = Vec::new();
    for (path, values) in likely.into_iter().take(MOST_CANDIDATES) {
        let direction = if values[0] > lab.spec.race.squares / 2 { -1 } else { 1 };
        let variable = PositionVariable { path: (*path).clone(), direction, origin: values[0], is_drawn: false };
        let squares: Vec<i64> = values.iter().map(|&value| variable.square(value)).collect();
        let changes = varies(&values[1..]) || values.len() < 4 && varies(values);
        let candidate = examine(lab, setup, variable, changes)?;
        let strays = !candidate.keeps_values && (0..2).any(|racer| strays(lab, sample, &lines, racer, &squares));
        let shown = trails.each_ref().map(|trail| trail.as_ref().is_some_and(|trail| trail.shows(&squares)));
        // Writing to a position leaves stale letters in a track array, so the sample has its say too.
        let is_followed = |racer: usize| {
            candidate.keeps_values
                && (0..2).any(|ahead| {
                    follows(sample, &lines, racer, &squares[ahead..ticks_read.clamp(ahead, squares.len())])
                })
        };
        let drawn = [0, 1].map(|racer| candidate.drawn[racer] || is_followed(racer));
        candidates.push(PositionCandidate { strays, shown, drawn, ..candidate });
    }
    let Some(mut chosen) = best_pair(&candidates) else { return Ok(None) };
    let closing =
        lab.reader.lines(&sample.output[sample.output.floor_char_boundary(sample.output.len().saturating_sub(600))..]);
    if let Some(&[Verdict::Winner(winner)]) =
        closing.iter().map(|line| line.verdicts.as_slice()).rfind(|said| !said.is_empty())
    {
        let reached = |index: usize| {
            let variable = &candidates[index].variable;
            histories
                .iter()
                .find(|(path, _)| **path == variable.path)
                .and_then(|(_, values)| values.last())
                .map(|&value| variable.square(value))
        };
        let leader = usize::from(reached(chosen[1]) > reached(chosen[0]));
        candidates[chosen[leader]].won[winner] = true;
        candidates[chosen[1 - leader]].won[1 - winner] = true;
        chosen = best_pair(&candidates).unwrap_or(chosen);
    }
    let votes = |[a, b]: [usize; 2]| candidates[a].votes(0) + candidates[b].votes(1);
    if votes(chosen) - votes([chosen[1], chosen[0]]) < 2.0 {
        find_movers(lab, setup, &mut candidates)?;
        chosen = best_pair(&candidates).unwrap_or(chosen);
    }

    let pair = chosen.map(|index| &candidates[index]);
    let believable = |racer: usize| {
        let candidate = pair[racer];
        let holds_state = candidate.keeps_values || candidate.sometimes_keeps || candidate.strays;
        let by_itself = holds_state && candidate.changes && !candidate.counts_ticks;
        let stands_still = |racer: usize| columns_visited(&lines, racer) <= 3;
        if candidate.changes {
            by_itself || candidate.drawn.contains(&true) || candidate.keeps_values && candidate.named[racer]
        } else {
            stands_still(racer)
                || (candidate.named[racer] || candidate.drawn.contains(&true)) && stands_still(1 - racer)
        }
    };
    // A lead or a total also keeps its value, but letters that race by the rules go their own way.
    if let [Some(first), Some(second)] = &trails
        && let long = [first, second].map(Trail::is_long_enough)
        && (0..2).any(|racer| long[racer] && pair.iter().all(|candidate| !candidate.shown[racer]))
    {
        return Ok(None);
    }
    if !(believable(0) && believable(1) && pair.iter().any(|one| one.keeps_values || one.sometimes_keeps)) {
        return Ok(None);
    }
    // Until more is known, square 1 is where the hindmost racer starts.
    let direction = pair.iter().map(|candidate| candidate.variable.direction).max().unwrap_or(1);
    let origin = direction * (direction * pair[0].variable.origin).min(direction * pair[1].variable.origin);
    let variables = pair.map(|candidate| PositionVariable {
        path: candidate.variable.path.clone(),
        direction,
        origin,
        is_drawn: candidate.drawn.contains(&true) || candidate.shown.contains(&true),
    });
    let start = [0, 1].map(|racer| variables[racer].square(pair[racer].variable.origin));
    Ok(Some((variables, start)))
}

fn best_pair(candidates: &[PositionCandidate]) -> Option<[usize; 2]> {
    let pairs = (0..candidates.len()).flat_map(|a| (0..candidates.len()).filter(move |&b| b != a).map(move |b| [a, b]));
    let votes = |&[a, b]: &[usize; 2]| {
        let level = candidates[a].variable.origin == candidates[b].variable.origin;
        candidates[a].votes(0) + candidates[b].votes(1) + if level { 0.3 } else { 0.0 }
    };
    pairs.rev().max_by(|a, b| votes(a).total_cmp(&votes(b)))
}

/// Writes to the variable before each tick, and sees what follows.
fn examine(lab: &mut RaceLab, setup: &Setup, variable: PositionVariable, changes: bool) -> Result<PositionCandidate> {
    let placed = |tick: i64| lab.spec.race.squares / 6 + tick / 2 % 7 + tick % 2 * SHIFT;
    let placed: Vec<i64> = (0..TICKS).map(placed).collect();
    let script = |(tick, &square): (i64, &i64)| TickScript {
        values: vec![Some(variable.value(square))],
        dice: Dice::seeded(tick / 2),
    };
    let setup = Setup { watch: Watch::Paths(vec![variable.path.clone()]), ..setup.clone() };
    let run = lab.run(lab.script(&setup, (0..).zip(&placed).map(script).collect()))?;
    let reached: Vec<i64> = run.ticks.iter().skip(1).map_while(|tick| Some(variable.square(tick.values[0]?))).collect();
    let steps: Vec<i64> = reached.iter().zip(&placed).map(|(to, from)| to - from).collect();
    let (kept, pairs) = (steps.chunks_exact(2).filter(|pair| pair[0] == pair[1]).count(), steps.len() / 2);
    let keeps_values = pairs > 0 && kept * 10 >= pairs * 7;
    let sometimes_keeps = kept >= KEPT_BEYOND_CHANCE;

    let lines = lab.reader.lines(&run.output);
    let drawn = [0, 1].map(|racer| follows(&run, &lines, racer, &placed) || follows(&run, &lines, racer, &reached));
    let fit = [0, 1].map(|racer| {
        let table = lab.spec.racer(racer).step_odds();
        let likelihoods = steps.iter().map(|step| (table.get(step).copied().unwrap_or(0.0) + 0.003).ln());
        if steps.is_empty() { f64::MIN } else { likelihoods.sum::<f64>() / steps.len() as f64 }
    });
    let counts_ticks = steps.len() > 4 && steps.iter().all(|&step| step == steps[0] && step != 0) && keeps_values;
    let named = [0, 1].map(|racer| names(lab, &variable.path, lab.spec.racer(racer)));
    Ok(PositionCandidate {
        variable,
        changes,
        keeps_values,
        sometimes_keeps,
        strays: false,
        shown: [false; 2],
        counts_ticks,
        named,
        drawn,
        won: [false; 2],
        fit,
        moved_by: [false; 2],
    })
}

/// A variable that keeps nothing may only mirror the position of a correct program, but not if it moves like this.
fn strays(lab: &RaceLab, sample: &Run, lines: &[Line], racer: usize, squares: &[i64]) -> bool {
    let (table, middle) = (lab.spec.racer(racer).step_odds(), 3..lab.spec.race.squares - 1);
    let illegal = |pair: &[i64]| pair[0] >= 1 && middle.contains(&pair[1]) && !table.contains_key(&(pair[1] - pair[0]));
    let drawn = lines.last().map_or(0, |last| sample.ticks.partition_point(|tick| tick.offset <= last.offset));
    let squares = &squares[..drawn.min(squares.len())];
    squares.windows(2).any(illegal) && (0..2).any(|ahead| follows(sample, lines, racer, &squares[ahead..]))
}

/// Whether, tick after tick, a racer's letter is drawn at a fixed distance from `squares`.
fn follows(run: &Run, lines: &[Line], racer: usize, squares: &[i64]) -> bool {
    let ticks = squares.len().min(run.ticks.len().saturating_sub(1));
    let mut marks: Vec<(usize, &Mark)> = Vec::new();
    for line in lines {
        let tick = run.ticks.partition_point(|tick| tick.offset <= line.offset).wrapping_sub(1);
        let own = line.marks.iter().filter(|mark| tick < ticks && mark.who != Who::Racer(1 - racer));
        marks.extend(own.rev().take(2).map(|mark| (tick, mark)));
    }
    let agreeing = |label: i64| {
        let seen: Vec<(i64, i64)> =
            marks.iter().map(|(tick, mark)| (squares[*tick], mark.column - label * mark.label)).collect();
        fit_columns(&seen).2
    };
    let distinct: BTreeSet<&i64> = squares.iter().take(ticks).collect();
    distinct.len() >= 4 && agreeing(0).max(agreeing(1)) * 10 >= ticks * 7
}

/// Leaves out each move method in turn, to see which variable then stands still.
fn find_movers(lab: &mut RaceLab, setup: &Setup, candidates: &mut [PositionCandidate]) -> Result<()> {
    let watch = Watch::Paths(candidates.iter().map(|candidate| candidate.variable.path.clone()).collect());
    for racer in 0..2 {
        let Some(method) = lab.roles.moves[racer] else { continue };
        let setup =
            Setup { watch: watch.clone(), muted: [setup.muted.as_slice(), &[method]].concat(), ..setup.clone() };
        let run = lab.run(Script { max_ticks: 30, keep_output: false, ..lab.script(&setup, Vec::new()) })?;
        for (index, candidate) in candidates.iter_mut().enumerate() {
            let values: BTreeSet<Option<i64>> = run.ticks.iter().skip(1).map(|tick| tick.values[index]).collect();
            candidate.moved_by[racer] = candidate.changes && values.len() == 1;
        }
    }
    Ok(())
}

fn columns_visited(lines: &[Line], racer: usize) -> usize {
    let marks = lines.iter().flat_map(|line| &line.marks);
    marks.filter(|mark| mark.who == Who::Racer(racer)).map(|mark| mark.column).collect::<BTreeSet<_>>().len()
}

/// Whether a word of the variable's path is the racer's letter, or starts like one of its names.
fn names(lab: &RaceLab, path: &str, racer: &Racer) -> bool {
    let path = path.strip_prefix(&lab.program.race_class).unwrap_or(path);
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(path.chars()).zip(path.chars()) {
        if letter.is_uppercase() && !before.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    let start = |text: &str| text.to_lowercase().chars().take(3).collect::<String>();
    let known: Vec<String> =
        racer.aliases.iter().chain([&racer.name, &racer.letter.to_string()]).map(|name| start(name)).collect();
    spaced.split(|letter: char| !letter.is_alphabetic()).any(|word| known.contains(&start(word)))
}
