//! Measures the moves and plays the scenarios, in the program's own loop or, where that is broken, without it.

use super::finish::{self, Finish};
use super::lab::{Lab, Result};
use super::moves::{self, Course, Moves};
use super::odds::Odds;
use super::roles::common_method;
use super::scenarios::Scenarios;
use super::track::Track;
use super::{Sample, isolate, positions};
use crate::engine::probe::{Fault, FaultKind, PointId, Run, Script, Setup, Watch};

/// A loop that stops sooner cannot be measured in.
const SHORTEST_RACE: usize = 4;
const APART_TICKS: usize = 100;

pub struct Racing {
    /// With a correct random helper in place, if the program's own is faulty.
    pub moves: Moves,
    /// With the program's own faulty helper, where `moves` do not fit the table.
    pub as_written: Option<[Odds; 2]>,
    /// How often a tick calls each move method, where that is not once and the steps show it.
    pub calls_per_tick: [Option<f64>; 2],
    /// Methods that fail whenever they are called.
    pub always_failing: Vec<(PointId, Fault)>,
    /// Races in the program's own loop.
    pub looped: Option<Track>,
    /// The members called one by one, where the loop does not show what they do.
    pub apart: Option<Track>,
}

/// `None` if the racers' positions cannot be found.
pub fn examine(lab: &mut Lab, setup: &Setup, sample: &Sample) -> Result<Option<Racing>> {
    lab.roles.draw = lab.roles.draw.or_else(|| drawing_method(lab, sample));
    let mut always_failing = Vec::new();
    let mut in_loop = None;
    if setup.tick.is_some() && !moves_before_the_loop(&sample.run) && !takes_several_rounds(&sample.run) {
        let setup = without_failing(lab, setup, &sample.run, &mut always_failing);
        if sample.run.ticks.len() >= SHORTEST_RACE || lab.roles.moves.contains(&None) {
            in_loop = course(lab, setup, &sample.run)?;
        }
    }
    let lasted = sample.run.ticks.len() >= SHORTEST_RACE;
    if setup.tick.is_some() && in_loop.is_none() && lasted {
        return Ok(None);
    }
    let Some(mut graded) =
        in_loop.clone().map_or_else(|| apart_course(lab, setup, &mut always_failing), |course| Ok(Some(course)))?
    else {
        return Ok(None);
    };
    // A race that ends at once may still go on when the racers are steered.
    if in_loop.is_none() && setup.tick.is_some() {
        let setup = Setup { watch: graded.setup.watch.clone(), muted: graded.setup.muted.clone(), ..setup.clone() };
        in_loop = Some(Course { setup, ..graded.clone() });
    }
    in_loop = match in_loop {
        Some(course) if lasts(lab, &course)? => Some(course),
        _ => None,
    };

    let mut moves = moves::measure(lab, in_loop.as_ref().unwrap_or(&graded))?;
    let steered = isolate::untangle(lab, in_loop.as_ref().unwrap_or(&graded), &mut moves)?;
    let looped = if in_loop.is_some() { play_in_loop(lab, &steered, &moves)? } else { None };
    let calls_per_tick =
        [0, 1].map(|racer| irregular_calls(lab, &sample.run, &moves, racer).filter(|_| in_loop.is_some()));
    let frames = looped.iter().flat_map(Track::all_frames).filter(|(_, frame)| !frame.marks.is_empty());
    let undrawn =
        frames.filter(|(race, frame)| frame.tick.is_some_and(|tick| tick + 1 < race.turns.len())).count() < 20;
    let mut apart = None;
    if let Some(course) = &in_loop {
        graded = course.clone();
        let fields = course.gauges.iter().all(|gauge| !gauge.path.starts_with("local:"));
        let members = callable_members(lab);
        if (undrawn || calls_per_tick != [None; 2]) && fields && !members.is_empty() {
            let course =
                Course { setup: Setup { apart: members, tick: setup.tick, ..course.setup.clone() }, ..course.clone() };
            let measured = moves::measure(lab, &course)?;
            apart = play_apart(lab, &course, &measured)?;
            if calls_per_tick != [None; 2] && callable_moves(lab) {
                (moves, graded) = (Moves { shared_draw: moves.shared_draw, ..measured }, course);
            }
        }
    } else {
        apart = play_apart(lab, &steered, &moves)?;
    }
    for racer in 0..2 {
        lab.roles.moves[racer] = lab.roles.moves[racer].or(moves.methods[racer]);
    }

    let as_written = if graded.setup.ideal.is_some() && !(0..2).all(|racer| moves.fits(lab.spec, racer)) {
        graded.setup.ideal = None;
        Some(moves::measure(lab, &graded)?.odds)
    } else {
        None
    };
    Ok(Some(Racing { moves, as_written, calls_per_tick, always_failing, looped, apart }))
}

fn course(lab: &mut Lab, setup: Setup, sample: &Run) -> Result<Option<Course>> {
    Ok(positions::locate(lab, &setup, sample)?.map(|(gauges, start)| {
        let watch = Watch::Paths(gauges.iter().map(|gauge| gauge.path.clone()).collect());
        Course { setup: Setup { watch, ..setup }, gauges, start }
    }))
}

/// Whether the loop keeps going while the racers are held in the middle of the track.
fn lasts(lab: &mut Lab, course: &Course) -> Result<bool> {
    let values = course.values(moves::home(lab.spec));
    let ticks = super::odds::random_ticks(&super::odds::Question { values, pinned: Default::default(), slot: 0 }, 24);
    for some in ticks.chunks(SHORTEST_RACE) {
        if lab.run(Script { keep_output: false, ..lab.script(&course.setup, some.to_vec()) })?.ticks.len()
            > SHORTEST_RACE
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The method that prints the track, or else one that fails in every tick without rolling a die.
fn drawing_method(lab: &Lab, sample: &Sample) -> Option<PointId> {
    let run = &sample.run;
    let rolling: Vec<PointId> = run.draws().take(200).flat_map(|draw| lab.program.methods_on(&draw.stack)).collect();
    let eligible = |point: &PointId| !lab.drivers.contains(point) && !rolling.contains(point);
    let tracks = sample.lines.iter().filter(|line| line.track.is_some()).take(200);
    let stacks: Vec<&[usize]> = tracks.map(|line| run.printed_by(line.offset)).collect();
    common_method(lab.program, &stacks, |method| eligible(&method.point)).or_else(|| {
        let failing = run.faults().filter_map(|fault| lab.blame(fault)).find(eligible)?;
        (stacks.len() < 2 && run.faults().count() + 1 >= run.ticks.len()).then_some(failing)
    })
}

/// Whether dice that move the racers are also rolled before the loop, so that no tick is the first.
fn moves_before_the_loop(run: &Run) -> bool {
    let in_loop = |site: Option<&usize>| {
        run.ticks.iter().take(20).flat_map(|tick| &tick.draws).any(|draw| draw.stack.last() == site)
    };
    let moved = run.ticks.first().is_some_and(|tick| tick.offset > 0) && run.prelude.draws.len() > 1;
    moved && run.prelude.draws.iter().all(|draw| in_loop(draw.stack.last()))
}

/// Whether a tick is spread over rounds of the loop, some of which roll nothing, as in a state machine.
fn takes_several_rounds(run: &Run) -> bool {
    let racing = &run.ticks[..run.ticks.iter().rposition(|tick| !tick.draws.is_empty()).unwrap_or(0)];
    let idle = racing.iter().filter(|tick| tick.draws.is_empty() && tick.faults.is_empty()).count();
    idle >= SHORTEST_RACE && idle * 5 >= racing.len()
}

/// Leaves out members that fail in every tick: there is nothing more to learn from them, and hangs are slow.
fn without_failing(lab: &Lab, setup: &Setup, sample: &Run, failing: &mut Vec<(PointId, Fault)>) -> Setup {
    let mut setup = setup.clone();
    for point in [lab.roles.draw, lab.roles.moves[0], lab.roles.moves[1]].into_iter().flatten() {
        let faults: Vec<&Fault> = sample.faults().filter(|fault| lab.blame(fault) == Some(point)).collect();
        let Some(&first) = faults.first().filter(|_| faults.len() >= sample.visits[point].max(2)) else { continue };
        let method = lab.program.method(point);
        // A drawing may crash only because a racer is off the track, and may count the ticks as well.
        if lab.roles.draw == Some(point) && (first.kind == FaultKind::Crash || method.writes_fields) {
            continue;
        }
        failing.push((point, first.clone()));
        setup.muted.extend(Some(point).filter(|_| method.returns_nothing()));
    }
    setup
}

fn callable(lab: &Lab, role: Option<PointId>) -> Option<PointId> {
    role.filter(|&point| {
        let method = lab.program.method(point);
        method.takes_nothing() && method.returns_nothing() && !lab.drivers.contains(&point)
    })
}

fn callable_moves(lab: &Lab) -> bool {
    lab.roles.moves.iter().all(|&role| role.is_none() || callable(lab, role).is_some())
}

fn callable_members(lab: &Lab) -> Vec<PointId> {
    [lab.roles.moves[0], lab.roles.moves[1], lab.roles.draw]
        .into_iter()
        .filter_map(|role| callable(lab, role))
        .collect()
}

fn apart_course(lab: &mut Lab, setup: &Setup, failing: &mut Vec<(PointId, Fault)>) -> Result<Option<Course>> {
    let members = callable_members(lab);
    if members.is_empty() || !callable_moves(lab) {
        return Ok(None);
    }
    let setup = Setup { apart: members.clone(), contained: members, watch: Watch::Everything, ..setup.clone() };
    let sample = lab.run(Script { max_ticks: APART_TICKS, ..lab.script(&setup, Vec::new()) })?;
    let setup = without_failing(lab, &setup, &sample, failing);
    course(lab, setup, &sample)
}

fn irregular_calls(lab: &Lab, sample: &Run, moves: &Moves, racer: usize) -> Option<f64> {
    let ticks = sample.ticks.iter().filter(|tick| !tick.draws.is_empty()).count().max(1);
    let calls = sample.visits[lab.roles.moves[racer]?];
    let moved_elsewhere = calls == 0 && moves.odds[racer].chances.len() > 1;
    (calls.abs_diff(ticks) > 1 && !moved_elsewhere && !moves.fits(lab.spec, racer)).then(|| calls as f64 / ticks as f64)
}

fn play_in_loop(lab: &mut Lab, course: &Course, moves: &Moves) -> Result<Option<Track>> {
    let Some(steering) = &moves.steering else { return Ok(None) };
    let finish = [finish::find(lab, course, steering, 0)?, finish::find(lab, course, steering, 1)?];
    let mut scenarios = Scenarios::new(lab, course, steering, finish);
    let limit = scenarios.timeouts()?;
    let timeouts = std::mem::take(&mut scenarios.races);
    scenarios.finishes()?;
    scenarios.overshoots()?;
    scenarios.slips()?;
    let races = scenarios.races.into_iter().chain(timeouts).collect();
    let track = Track::new(lab.spec, races, Some(finish), course);
    let can_finish = [0, 1].map(|racer| !steering.forward(racer).is_empty());
    let lacks_a_move = lab.roles.moves.iter().flatten().any(|method| course.setup.muted.contains(method));
    Ok(Some(Track { limit, can_finish, lacks_a_move, ..track }))
}

fn play_apart(lab: &mut Lab, course: &Course, moves: &Moves) -> Result<Option<Track>> {
    let Some(steering) = &moves.steering else { return Ok(None) };
    let mut scenarios = Scenarios::new(lab, course, steering, [Finish::Never; 2]);
    scenarios.finishes()?;
    scenarios.slips()?;
    let mut races = scenarios.races;
    races.iter_mut().for_each(|race| race.name.push_str("-apart"));
    Ok(Some(Track::new(lab.spec, races, None, course)))
}
