//! Measures the moves and plays the scenarios, in the program's own loop or, where that is broken, without it.

use super::frames::Drawn;
use super::lab::{RaceLab, Result};
use super::moves::{self, Moves, Placement};
use super::played::Played;
use super::positions::PositionVariable;
use super::roles::common_method;
use super::scenarios::Scenarios;
use super::trials::ScenarioPlayer;
use super::{UnsteeredRun, isolate, positions};
use crate::engine::probe::{Fault, FaultKind, PointId, Run, Script, Setup, Watch};
use crate::engine::verdict::Grounds;
use crate::kinds::race::evidence::{Inside, Odds, Race};
use crate::kinds::race::table::StepTable;

/// A loop that stops sooner cannot be measured in.
const SHORTEST_RACE: usize = 4;
const APART_TICKS: usize = 100;
/// So many first ticks do not end alike by chance.
const OPENINGS: i64 = 24;
const MOST_WARM_UPS: usize = 10;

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
    let mut always_failing = Vec::new();
    let mut in_loop = None;
    let lasted = sample.run.ticks.len() >= SHORTEST_RACE;
    if setup.tick.is_some() && !takes_several_rounds(&sample.run) {
        let setup = without_failing(lab, setup, &sample.run, &mut always_failing);
        if lasted || lab.roles.moves.contains(&None) {
            in_loop = placement(lab, setup, &sample.run)?
                .map(|placement| from_first_move(lab, placement))
                .transpose()?
                .flatten();
        }
    }
    let mut graded = match &in_loop {
        Some(placement) => placement.clone(),
        None if setup.tick.is_some() && lasted => return Ok(None),
        None => match apart_placement(lab, setup, &mut always_failing)? {
            Some(placement) => placement,
            None => return Ok(None),
        },
    };
    // A race that ends at once may still go on when the racers are steered.
    if in_loop.is_none() && setup.tick.is_some() {
        let setup = Setup { watch: graded.setup.watch.clone(), muted: graded.setup.muted.clone(), ..setup.clone() };
        in_loop = Some(Placement { setup, ..graded.clone() });
    }
    if let Some(placement) = in_loop.take()
        && lasts(lab, &placement)?
    {
        graded = placement.clone();
        in_loop = Some(placement);
    }
    let mut moves = moves::measure(lab, &graded)?;
    if in_loop.is_some() && (0..2).any(|racer| is_belied(lab, &graded, &moves, &sample.run, racer)) {
        return Ok(None);
    }
    let steered = isolate::untangle(lab, &graded, &mut moves)?;
    let calls_per_tick =
        [0, 1].map(|racer| irregular_calls(lab, &sample.run, &moves, racer).filter(|_| in_loop.is_some()));
    let (mut played, mut finish, mut elsewhere) = (Vec::new(), [lab.spec.race.squares; 2], [None, None]);
    if let (Some(_), Some(steering)) = (&in_loop, &moves.steering) {
        let mut trials = ScenarioPlayer {
            scenarios: Scenarios::new(lab.spec, steering, steered.start),
            lab,
            placement: &steered,
            played,
        };
        elsewhere = trials.play_all(&moves)?;
        (played, finish) = (trials.played, trials.scenarios.finish);
    }
    let needs_watching = in_loop.is_some() && played.is_empty();
    let is_undrawn = sample.lines.iter().filter(|line| line.is_track()).count() * 2 < sample.run.ticks.len().min(8);
    let members = callable_members(lab);
    let has_fields = graded.variables.iter().all(|variable| !variable.path.starts_with("local:"));
    if in_loop.is_none() {
        played = play_apart(lab, &steered, &moves)?;
    } else if (is_undrawn || calls_per_tick != [None; 2]) && has_fields && !members.is_empty() {
        let placement =
            Placement { setup: Setup { apart: members, tick: setup.tick, ..graded.setup.clone() }, ..graded.clone() };
        let measured = moves::measure(lab, &placement)?;
        played.extend(play_apart(lab, &placement, &measured)?);
        if calls_per_tick != [None; 2] && callable_moves(lab) {
            (moves, graded) = (Moves { dice: moves.dice, pairs: moves.pairs, ..measured }, placement);
        }
    }
    for racer in 0..2 {
        lab.roles.moves[racer] = lab.roles.moves[racer].or(moves.methods[racer]);
    }
    let has_echo = graded.setup.ideal.take().is_some() && !(0..2).all(|racer| moves.fits(lab.spec, racer));
    let first_die =
        sample.run.ticks.iter().flat_map(|tick| &tick.draws).find(|draw| lab.is_racing(setup, &sample.run, draw));
    let in_the_loop = |stack: &[usize]| {
        let last = stack
            .iter()
            .rposition(|&site| lab.drivers.contains(&lab.program.method(lab.program.sites[site].point).point));
        lab.program.place_of(&stack[..last.map_or(stack.len(), |at| at + 1)])
    };
    let inside = Inside {
        first_value: 1,
        is_drawn: graded.variables.iter().any(|variable| variable.is_drawn),
        variables: graded
            .variables
            .each_ref()
            .map(|variable| variable.path.rsplit([':', '.']).next().unwrap_or_default().to_owned()),
        shared_die: moves.dice.shared.as_deref().and_then(in_the_loop),
        first_mover: (0..2).find(|&racer| first_die.is_some_and(|draw| moves.dice.is_only_for(racer, draw.address))),
        always_failing: always_failing
            .iter()
            .map(|fault| lab.failure(fault, None))
            .chain(lab.exiting.iter().map(|(_, exit)| exit.clone()))
            .collect(),
        left_out: steered.setup.muted.iter().chain(lab.exiting.iter().map(|(member, _)| member)).copied().collect(),
        lacks_a_move: lab.roles.moves.iter().flatten().any(|method| steered.setup.muted.contains(method)),
        trespasses: moves.trespasses,
        as_written: has_echo
            .then(|| moves::measure(lab, &graded))
            .transpose()?
            .map(|moves| moves.measures.map(|each| each.odds)),
        elsewhere,
        calls_per_tick,
    };
    let lines = lab.reader.read(&played.iter().map(|each| each.run.output.as_str()).collect::<Vec<_>>());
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

fn placement(lab: &mut RaceLab, setup: Setup, sample: &Run) -> Result<Option<Placement>> {
    Ok(positions::locate(lab, &setup, sample)?.map(|(variables, start)| {
        let watch = Watch::Paths(variables.iter().map(|variable| variable.path.clone()).collect());
        Placement { setup: Setup { watch, ..setup }, variables, start, warm_ups: 0 }
    }))
}

/// Passes over first rounds that move nobody. `None` if a move comes before the loop, so no tick is the first.
fn from_first_move(lab: &mut RaceLab, mut placement: Placement) -> Result<Option<Placement>> {
    let mut openings: Vec<Vec<Option<[i64; 2]>>> = Vec::new();
    let mut first_varied = None;
    for seed in 1..=OPENINGS {
        let run = lab.run(Script {
            seed,
            max_ticks: MOST_WARM_UPS + 2,
            keep_output: false,
            ..lab.script(&placement.setup, Vec::new())
        })?;
        openings.push(run.ticks.iter().map(|tick| placement.squares(&tick.values)).collect());
        first_varied = (0..MOST_WARM_UPS + 2)
            .find(|&tick| openings.iter().any(|squares| squares.get(tick) != openings[0].get(tick)));
        match first_varied {
            Some(0) => return Ok(None),
            Some(1) if run.prelude.draws.is_empty() || seed > OPENINGS / 2 => break,
            _ => {}
        }
    }
    if let Some((rounds, &Some(start))) =
        first_varied.and_then(|tick| Some((tick - 1, openings[0].get(tick - 1)?))).filter(|(rounds, _)| *rounds > 0)
    {
        placement.setup.idle_rounds += rounds;
        (placement.start, placement.warm_ups) = (start, rounds);
    }
    Ok(Some(placement))
}

/// Whether writing the positions brings out steps or failures that the program, left alone, would long have shown.
fn is_belied(lab: &RaceLab, placement: &Placement, moves: &Moves, sample: &Run, racer: usize) -> bool {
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
        && right.powi(steps.len() as i32) < 1e-6
}

/// Whether the loop keeps going while the racers are held in the middle of the track.
fn lasts(lab: &mut RaceLab, placement: &Placement) -> Result<bool> {
    let values = placement.values(moves::home(lab.spec));
    let ticks =
        super::odds::random_ticks(&super::odds::TickQuestion { values, pinned: Default::default(), slot: 0 }, 24);
    for some in ticks.chunks(SHORTEST_RACE) {
        if lab.run(Script { keep_output: false, ..lab.script(&placement.setup, some.to_vec()) })?.ticks.len()
            > SHORTEST_RACE
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The method that prints the track, or else one that fails in every tick without rolling a die.
fn drawing_method(lab: &RaceLab, sample: &UnsteeredRun) -> Option<PointId> {
    let run = &sample.run;
    let rolling: Vec<PointId> = run.draws().take(200).flat_map(|draw| lab.program.methods_on(&draw.stack)).collect();
    let eligible = |point: &PointId| !lab.drivers.contains(point) && !rolling.contains(point);
    let tracks = sample.lines.iter().filter(|line| line.is_track()).take(200);
    let stacks: Vec<&[usize]> = tracks.map(|line| run.printed_by(line.offset)).collect();
    common_method(lab.program, &stacks, |method| eligible(&method.point)).or_else(|| {
        let failing = run.faults().filter_map(|fault| lab.blame(fault)).find(eligible)?;
        (stacks.len() < 2 && run.faults().count() + 1 >= run.ticks.len()).then_some(failing)
    })
}

/// Whether a tick is spread over rounds of the loop, some of which roll nothing, as in a state machine.
fn takes_several_rounds(run: &Run) -> bool {
    let racing = &run.ticks[..run.ticks.iter().rposition(|tick| !tick.draws.is_empty()).unwrap_or(0)];
    let idle = racing.iter().filter(|tick| tick.draws.is_empty() && tick.faults.is_empty()).count();
    idle >= SHORTEST_RACE && idle * 5 >= racing.len()
}

/// Leaves out members that fail in every tick: there is nothing more to learn from them, and hangs are slow.
fn without_failing(lab: &RaceLab, setup: &Setup, sample: &Run, failing: &mut Vec<Fault>) -> Setup {
    let mut setup = setup.clone();
    for point in [lab.roles.draw, lab.roles.moves[0], lab.roles.moves[1]].into_iter().flatten() {
        let faults: Vec<&Fault> = sample.faults().filter(|fault| lab.blame(fault) == Some(point)).collect();
        let Some(&first) = faults.first().filter(|_| faults.len() >= sample.visits[point].max(2)) else { continue };
        let method = lab.program.method(point);
        // A drawing may crash only because a racer is off the track, and may count the ticks as well.
        if lab.roles.draw == Some(point) && (first.kind == FaultKind::Crash || method.writes_fields) {
            continue;
        }
        failing.push(first.clone());
        setup.muted.extend(Some(point).filter(|_| method.returns_nothing()));
    }
    setup
}

fn callable(lab: &RaceLab, role: Option<PointId>) -> Option<PointId> {
    role.filter(|&point| {
        let method = lab.program.method(point);
        method.takes_nothing() && method.returns_nothing() && !lab.drivers.contains(&point)
    })
}

fn callable_moves(lab: &RaceLab) -> bool {
    lab.roles.moves.iter().all(|&role| role.is_none() || callable(lab, role).is_some())
}

fn callable_members(lab: &RaceLab) -> Vec<PointId> {
    [lab.roles.moves[0], lab.roles.moves[1], lab.roles.draw]
        .into_iter()
        .filter_map(|role| callable(lab, role))
        .collect()
}

fn apart_placement(lab: &mut RaceLab, setup: &Setup, failing: &mut Vec<Fault>) -> Result<Option<Placement>> {
    let members = callable_members(lab);
    if members.is_empty() || !callable_moves(lab) {
        return Ok(None);
    }
    let setup = Setup { apart: members.clone(), contained: members, watch: Watch::Everything, ..setup.clone() };
    let sample = lab.run(Script { max_ticks: APART_TICKS, ..lab.script(&setup, Vec::new()) })?;
    let setup = without_failing(lab, &setup, &sample, failing);
    placement(lab, setup, &sample)
}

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
