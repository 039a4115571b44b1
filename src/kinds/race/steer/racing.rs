//! Measures the moves and plays the scenarios, once the racers can be put on any square.

use super::frames::Drawn;
use super::lab::{RaceLab, Result};
use super::moves::{self, Moves, Placement};
use super::placing::{self, Placed, are_moves_callable, callable_members};
use super::played::Played;
use super::positions::PositionVariable;
use super::roles::common_method;
use super::scenarios::Scenarios;
use super::trials::ScenarioPlayer;
use super::{UnsteeredRun, arms, isolate};
use crate::core::Place;
use crate::engine::probe::{PointId, Run, Setup, SiteId};
use crate::engine::verdict::Grounds;
use crate::kinds::race::evidence::{Inside, Odds, Race};
use crate::kinds::race::table::StepTable;

/// A loop that draws the track has drawn it in at least half of its first ticks, up to so many.
const FIRST_TICKS: usize = 8;
/// So many dice and frames show which methods make them.
const CALLS_LOOKED_AT: usize = 200;
/// Measured odds are not the program's own if its unsteered race would have less than this chance under them.
const TOO_UNLIKELY: f64 = 1e-6;

pub struct Racing {
    /// With a correct random helper in place, if the program's own is faulty.
    pub odds: [Odds; 2],
    pub pairs: Vec<[i64; 2]>,
    pub inside: Inside,
    /// Squares are counted as `variable` counts them.
    pub races: Vec<Race>,
    pub drawn: Drawn,
    pub variable: PositionVariable,
    pub finish: [i64; 2],
    /// Whether the loop runs races that no dice can steer.
    pub needs_watching: bool,
    pub grounds: Grounds,
}

/// `None` if the racers' positions cannot be found.
pub fn examine(lab: &mut RaceLab, setup: &Setup, sample: &UnsteeredRun) -> Result<Option<Racing>> {
    lab.roles.draw = lab.roles.draw.or_else(|| drawing_method(lab, sample));
    let Some(Placed { placement: mut graded, in_loop, always_failing }) = placing::find(lab, setup, &sample.run)?
    else {
        return Ok(None);
    };
    let mut moves = moves::measure(lab, &graded)?;
    if in_loop && (0..2).any(|racer| is_disturbed_by_writing(lab, &graded, &moves, &sample.run, racer)) {
        return Ok(None);
    }
    let steered = isolate::untangle(lab, &graded, &mut moves)?;
    let calls_per_tick = [0, 1].map(|racer| irregular_calls(lab, &sample.run, &moves, racer).filter(|_| in_loop));
    let (mut played, mut finish, mut elsewhere) = (Vec::new(), [lab.spec.race.squares; 2], [None, None]);
    if in_loop && let Some(steering) = &moves.steering {
        let mut trials = ScenarioPlayer {
            scenarios: Scenarios::new(lab.spec, steering, steered.start),
            lab,
            placement: &steered,
            played,
        };
        elsewhere = trials.play_all(&moves)?;
        (played, finish) = (trials.played, trials.scenarios.finish);
    }
    let needs_watching = in_loop && played.is_empty();

    // What the loop never calls, or calls irregularly, is tested on its own.
    let is_undrawn =
        sample.lines.iter().filter(|line| line.is_track()).count() * 2 < sample.run.ticks.len().min(FIRST_TICKS);
    let members = callable_members(lab);
    let has_fields = graded.variables.iter().all(|variable| !variable.path.starts_with("local:"));
    if !in_loop {
        played = play_apart(lab, &steered, &moves)?;
    } else if (is_undrawn || calls_per_tick != [None; 2]) && has_fields && !members.is_empty() {
        let placement =
            Placement { setup: Setup { apart: members, tick: setup.tick, ..graded.setup.clone() }, ..graded.clone() };
        let measured = moves::measure(lab, &placement)?;
        played.extend(play_apart(lab, &placement, &measured)?);
        if calls_per_tick != [None; 2] && are_moves_callable(lab) {
            (moves, graded) = (Moves { dice: moves.dice, pairs: moves.pairs, ..measured }, placement);
        }
    }
    for racer in 0..2 {
        lab.roles.moves[racer] = lab.roles.moves[racer].or(moves.methods[racer]);
    }
    let arms = [arms::of(lab, &graded, &moves, 0)?, arms::of(lab, &graded, &moves, 1)?];
    // Callers may make up for a faulty helper, so odds that are wrong with a correct one are measured without it too.
    let is_measured_as_written =
        graded.setup.ideal.take().is_some() && !(0..2).all(|racer| moves.fits(lab.spec, racer));
    let first_die =
        sample.run.ticks.iter().flat_map(|tick| &tick.draws).find(|draw| lab.is_racing(setup, &sample.run, draw));
    let inside = Inside {
        first_value: 1,
        is_drawn: graded.variables.iter().any(|variable| variable.is_drawn),
        variables: graded
            .variables
            .each_ref()
            .map(|variable| variable.path.rsplit([':', '.']).next().unwrap_or_default().to_owned()),
        shared_die: moves.dice.shared.as_deref().and_then(|stack| place_in_the_loop(lab, stack)),
        first_mover: (0..2).find(|&racer| first_die.is_some_and(|draw| moves.dice.is_only_for(racer, draw.address))),
        always_failing: always_failing
            .iter()
            .map(|fault| lab.failure(fault, None))
            .chain(lab.exiting.iter().map(|(_, exit)| exit.clone()))
            .collect(),
        left_out: steered.setup.muted.iter().chain(lab.exiting.iter().map(|(member, _)| member)).copied().collect(),
        lacks_a_move: lab.roles.moves.iter().flatten().any(|method| steered.setup.muted.contains(method)),
        trespasses: moves.trespasses,
        as_written: is_measured_as_written
            .then(|| moves::measure(lab, &graded))
            .transpose()?
            .map(|moves| moves.measures.map(|each| each.odds)),
        arms,
        elsewhere,
        calls_per_tick,
    };
    let lines = lab.reader.read_runs(&Vec::from_iter(played.iter().map(|each| &each.run)));
    let mut races: Vec<Race> =
        played.into_iter().zip(lines).map(|(played, lines)| played.into_race(lab, lines)).collect();
    let drawn = Drawn::learn(lab.program, &mut races);
    let (odds, [variable, _]) = (moves.measures.map(|each| each.odds), graded.variables);
    Ok(Some(Racing {
        odds,
        pairs: moves.pairs,
        inside,
        races,
        drawn,
        variable,
        finish,
        needs_watching,
        grounds: sample.run.grounds(),
    }))
}

/// The innermost of these calls that the race loop's own methods make.
fn place_in_the_loop(lab: &RaceLab, stack: &[SiteId]) -> Option<Place> {
    let is_a_drivers = |&site: &SiteId| lab.drivers.contains(&lab.program.method(lab.program.sites[site].point).point);
    lab.program.place_of(&stack[..stack.iter().rposition(is_a_drivers).map_or(stack.len(), |at| at + 1)])
}

/// Whether writing the positions brings out steps or failures that the program, left alone, would long have shown.
fn is_disturbed_by_writing(lab: &RaceLab, placement: &Placement, moves: &Moves, sample: &Run, racer: usize) -> bool {
    let (table, odds, variable) =
        (&StepTable::of(lab.spec)[racer], &moves.measures[racer].odds, &placement.variables[racer]);
    let Some(index) = sample.variables.iter().position(|path| *path == variable.path) else { return false };
    let squares: Vec<i64> = sample.ticks.iter().map_while(|tick| Some(variable.square(tick.values[index]?))).collect();
    let steps: Vec<i64> = squares
        .windows(2)
        .filter(|pair| table.is_clear(pair[0], lab.spec.race.squares))
        .map(|pair| pair[1] - pair[0])
        .collect();
    let right: f64 = odds.chances.iter().filter(|(step, _)| table.allows(**step)).map(|(_, chance)| chance).sum();
    sample.faults().count() == 0
        && steps.iter().all(|&step| table.allows(step))
        && steps.iter().any(|&step| step != steps[0])
        && right.powi(steps.len() as i32) < TOO_UNLIKELY
}

/// The method that prints the track, or else one that fails in every tick without rolling a die.
fn drawing_method(lab: &RaceLab, sample: &UnsteeredRun) -> Option<PointId> {
    let run = &sample.run;
    let rolling: Vec<PointId> =
        run.draws().take(CALLS_LOOKED_AT).flat_map(|draw| lab.program.methods_on(&draw.stack)).collect();
    let eligible = |point: &PointId| !lab.drivers.contains(point) && !rolling.contains(point);
    let tracks = sample.lines.iter().filter(|line| line.is_track()).take(CALLS_LOOKED_AT);
    let stacks: Vec<&[usize]> = tracks.map(|line| run.printed_by(line.offset)).collect();
    common_method(lab.program, &stacks, |method| eligible(&method.point)).or_else(|| {
        let failing = run.faults().filter_map(|fault| lab.blame(fault)).find(eligible)?;
        (stacks.len() < 2 && run.faults().count() + 1 >= run.ticks.len()).then_some(failing)
    })
}

/// How often a tick calls the move, if that is not once and the steps show it.
fn irregular_calls(lab: &RaceLab, sample: &Run, moves: &Moves, racer: usize) -> Option<f64> {
    let ticks = sample.ticks.iter().filter(|tick| !tick.draws.is_empty()).count().max(1);
    let calls = sample.visits[lab.roles.moves[racer]?];
    let moved_elsewhere = calls == 0 && moves.measures[racer].odds.chances.len() > 1;
    (calls.abs_diff(ticks) > 1 && !moved_elsewhere && !moves.fits(lab.spec, racer)).then(|| calls as f64 / ticks as f64)
}

fn play_apart(lab: &mut RaceLab, placement: &Placement, moves: &Moves) -> Result<Vec<Played>> {
    let Some(steering) = &moves.steering else { return Ok(Vec::new()) };
    let scenarios = Scenarios::new(lab.spec, steering, placement.start);
    let all = [scenarios.finishes(), scenarios.slips()].concat();
    let mut trials = ScenarioPlayer { lab, placement, scenarios, played: Vec::new() };
    trials.play_each(all.into_iter().map(|(name, plan)| (name + "-apart", plan)).collect())?;
    Ok(trials.played)
}
