//! Finds out how the program is started and where its race loop is.

use std::collections::BTreeSet;

use crate::engine::runner::main_methods;
use indexmap::IndexMap;

use super::lab::{RaceLab, Result};
use crate::engine::probe::{End, LimitOrder, Method, PointId, Program, Run, Script, Setup};

const DRAWS: usize = 300;
const FEW_LINES: usize = 40;
/// A race can break in its first ticks by bad luck.
const SEEDS: i64 = 4;
const ROUNDS_OF_A_RACE: usize = 3;
const MOST_IDLE_ROUNDS: usize = 3;
const MOST_LAUNCHES: usize = 7;

pub struct RaceLoop {
    /// Its `tick` is `None` if no way of starting the program runs a race.
    pub setup: Setup,
    pub run: Run,
}

/// The method that `java` would start on any JDK.
pub fn main_method(program: &Program) -> Option<PointId> {
    main_methods(program).into_iter().find(|&point| is_main(program.method(point)))
}

pub fn is_main(method: &Method) -> bool {
    method.name == "main" && method.is_static && method.descriptor == "([Ljava/lang/String;)V"
}

/// Ways to start a race, likeliest first. The later ones get past a `main` that is empty or missing.
fn launches(program: &Program) -> Vec<PointId> {
    let rank = |method: &Method| {
        let own = method.class == program.race_class;
        if is_main(method) {
            Some(u8::from(!own))
        } else if own && method.is_constructor() && method.takes_nothing() {
            Some(2)
        } else if method.name == "main" {
            Some(3)
        } else {
            (own && method.is_named() && method.takes_nothing() && !method.called).then_some(4)
        }
    };
    let mut ranked: Vec<(u8, PointId)> =
        program.methods.iter().filter_map(|method| Some((rank(method)?, method.point))).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, point)| point).collect()
}

/// `ideal` puts a correct random helper in the place of the program's own.
pub fn survey(lab: &mut RaceLab, ideal: Option<LimitOrder>) -> Result<RaceLoop> {
    let mut ways = launches(lab.program);
    ways.retain(|&point| !lab.roles.moves.contains(&Some(point)) && lab.roles.random != Some(point));
    let mut ways: Vec<Vec<PointId>> = ways.into_iter().take(MOST_LAUNCHES).map(|point| vec![point]).collect();
    if ways.is_empty() {
        ways.push(Vec::new());
    }
    let mut fallback: Option<RaceLoop> = None;
    for launch in ways {
        let setup = Setup { launch, random_helper: lab.roles.random, ideal, ..Setup::default() };
        for seed in 1..=SEEDS {
            let script = Script { seed, max_draws: DRAWS, ..lab.script(&setup, Vec::new()) };
            let mut run = lab.run(script.clone())?;
            // A die for each square of the scenery uses them up within the first few frames.
            if run.end == End::CutShort && run.line_starts.len() < FEW_LINES {
                run = lab.run(Script { max_draws: 20 * DRAWS, ..script })?;
            }
            // Threads that take turns have no one loop whose rounds are the ticks.
            let (tick, drew) =
                (race_loop(lab, &run).filter(|_| !run.several_threads_drew), run.draws().next().is_some());
            let convincing = tick.is_some_and(|tick| run.visits[tick] >= ROUNDS_OF_A_RACE);
            if convincing || fallback.as_ref().is_none_or(|kept| kept.setup.tick.is_none() && tick.is_some()) {
                fallback = Some(RaceLoop { setup: Setup { tick, ..setup.clone() }, run });
            }
            if convincing || !drew {
                break;
            }
        }
        if fallback.as_ref().is_some_and(|kept| kept.setup.tick.is_some()) {
            break;
        }
    }
    let mut survey = fallback.expect("there is at least one way, and it was tried");
    lab.drivers = drivers(lab.program, &survey);
    if survey.setup.tick.is_some() {
        survey.setup.idle_rounds = idle_rounds(lab, &survey.setup)?;
    }
    Ok(survey)
}

/// How many rounds pass without a roll, in a loop that rolls in all later ones.
fn idle_rounds(lab: &mut RaceLab, setup: &Setup) -> Result<usize> {
    let run =
        lab.run(Script { max_ticks: 2 * MOST_IDLE_ROUNDS, keep_output: false, ..lab.script(setup, Vec::new()) })?;
    let rolled: Vec<bool> = run.ticks.iter().rev().skip(1).rev().map(|tick| !tick.draws.is_empty()).collect();
    let idle = rolled.iter().position(|&rolled| rolled).filter(|&idle| !rolled[idle..].contains(&false));
    Ok(idle.filter(|&idle| idle <= MOST_IDLE_ROUNDS).unwrap_or(0))
}

/// The outermost loop, or repeatedly called method, in which nearly all dice are rolled.
fn race_loop(lab: &RaceLab, run: &Run) -> Option<PointId> {
    let program = lab.program;
    let members = [lab.roles.random, lab.roles.moves[0], lab.roles.moves[1]];
    let mut draws_in: IndexMap<PointId, usize> = IndexMap::new();
    for draw in run.draws() {
        let around = program.points_on(&draw.stack).into_iter().take_while(|&point| !members.contains(&Some(point)));
        for point in around.collect::<indexmap::IndexSet<PointId>>() {
            *draws_in.entry(point).or_default() += 1;
        }
    }
    let draws = run.draws().count();
    let is_loop = |point: PointId| program.points[point].parent.is_some();
    draws_in.retain(|&point, count| {
        *count * 10 >= draws * 9 && (is_loop(point) || !program.method(point).is_constructor())
    });

    // A loop that plays several races has a much busier loop inside it, which does the printing.
    let prints = |point: PointId| {
        let lines = run.line_starts.iter().filter(|(_, stack)| program.points_on(stack).contains(&point));
        let lines = lines.count();
        // It may print without ending its lines. Beside scenery, the moves would have dice outside it.
        let has_all_dice = run.draws().all(|draw| program.points_on(&draw.stack).contains(&point));
        let prints_between_dice =
            || BTreeSet::from_iter(run.draws().map(|draw| draw.offset)).len() * 2 > run.visits[point];
        lines * 2 > run.line_starts.len() && (lines * 8 > run.visits[point] || has_all_dice && prints_between_dice())
    };
    let mut points: Vec<PointId> = draws_in.into_keys().collect();
    // The start may be drawn by code that later runs inside the loop, so the last die tells the nesting.
    let nesting = run.draws().last().map_or(Vec::new(), |draw| program.points_on(&draw.stack));
    points.sort_by_key(|point| nesting.iter().position(|each| each == point).unwrap_or(usize::MAX));
    let holds_races = |at: usize| {
        let busier = |&inner: &PointId| is_loop(inner) && run.visits[inner] >= 4 * run.visits[points[at]];
        points[at + 1..].iter().any(|inner| busier(inner) && prints(*inner))
    };
    let repeated = (0..points.len()).find(|&at| run.visits[points[at]] >= ROUNDS_OF_A_RACE && !holds_races(at));
    let short_loop = points.iter().position(|&point| is_loop(point));
    // In a race of one or two ticks, only a helper method is entered often.
    let helper_in_short_loop = |at: &usize| !is_loop(points[*at]) && short_loop.is_some_and(|outer| outer < *at);
    repeated.filter(|at| !helper_in_short_loop(at) || draws >= DRAWS / 4).or(short_loop).map(|at| points[at])
}

fn drivers(program: &Program, survey: &RaceLoop) -> Vec<PointId> {
    let Some(tick) = survey.setup.tick else { return survey.setup.launch.clone() };
    let racing = survey.run.draws().find(|draw| program.points_on(&draw.stack).contains(&tick));
    let holder = program.method(tick).point;
    let outer =
        racing.into_iter().flat_map(|draw| program.methods_on(&draw.stack)).take_while(|&method| method != holder);
    outer.chain([holder]).collect()
}
