//! Steers a program whose positions cannot be read: the dice between two frames are what moved the letters.

use std::rc::Rc;

use super::lab::{RaceLab, Result};
use super::scenarios::{Scenario, Scenarios};
use super::throws::{Steering, Throw};
use crate::engine::probe::{End, FaultKind, Run, Script, Setup, Watch};
use crate::kinds::race::evidence::{Evidence, Origin, Race, Source, exactly};
use crate::kinds::race::table::StepTable;
use crate::kinds::race::watch::{Exit, Output, Watched};

/// Enough to judge the odds by, although moves near the start cannot be used. Short races need more runs.
const FRAMES_FOR_ODDS: usize = 16_000;
const RUNS: std::ops::Range<usize> = 32..256;
const FEW_RUNS: usize = 6;
/// What is enough for everything but the odds.
const FRAMES_FOR_STEERING: usize = 3000;

pub fn by_chance(lab: &mut RaceLab, setup: &Setup, seed: i64) -> Result<Run> {
    play(lab, setup, seed, Vec::new())
}

fn play(lab: &mut RaceLab, setup: &Setup, seed: i64, faces: Vec<u64>) -> Result<Run> {
    let script = super::unsteered(lab, &Setup { watch: Watch::Nothing, ..setup.clone() });
    // A round of the loop need not be a tick.
    let max_ticks = script.max_ticks * 8;
    let max_draws = script.max_draws.min(6 * script.max_ticks) + faces.len();
    // A method that is cut short would leave a frame out, and there is nothing else to count the ticks by.
    lab.run_as_written(Script { seed, clock: Script::CLOCK + seed * 7_654_321, faces, max_ticks, max_draws, ..script })
}

fn output(lab: &RaceLab, run: Run, name: String, origin: Origin) -> Output {
    // A question after a result offers another race, which we did not mean to ask for.
    let mut asked = run.prompts.iter().map(|question| run.output.floor_char_boundary(question.offset));
    let first_die = run.draws().next().map_or(usize::MAX, |draw| draw.offset);
    let result =
        || lab.reader.lines(&run.output).into_iter().find(|line| line.offset >= first_die && !line.verdicts.is_empty());
    let cut = (run.end == End::CutShort && !run.prompts.is_empty())
        .then(result)
        .flatten()
        .and_then(|result| asked.find(|&at| at > result.offset));
    let exit = match run.fatal() {
        Some(fault) if !fault.is_a_gap() => Exit::Failed(lab.failure(fault, Some(0))),
        None if run.finished() || cut.is_some() => Exit::Returned,
        _ => Exit::Stopped,
    };
    let text = run.output[..cut.unwrap_or(run.output.len())].to_owned();
    Output { text, exit, was_answered: !run.prompts.is_empty(), source: Source::Probe(Rc::new(run)), origin, name }
}

pub fn examine(lab: &mut RaceLab, setup: &Setup, needs_odds: bool) -> Result<Watched> {
    let (mut outputs, mut frames) = (Vec::<Output>::new(), 0);
    let enough = if needs_odds { FRAMES_FOR_ODDS } else { FRAMES_FOR_STEERING };
    while outputs.len() < RUNS.start || outputs.len() < RUNS.end && frames < enough {
        let seed = outputs.len() as i64 + 1;
        let run = by_chance(lab, setup, seed)?;
        let is_slow_to_fail = run.fatal().is_some_and(|fault| fault.kind != FaultKind::Crash);
        frames += run.draws().count().div_ceil(4).max(run.ticks.len().min(run.draws().count() / 2));
        outputs.push(output(lab, run, format!("chance-{seed}"), Origin::Chance));
        if is_slow_to_fail && outputs.len() >= FEW_RUNS {
            break;
        }
    }
    let watched = Watched::new(lab.spec, lab.reader, &outputs);
    let tables = StepTable::of(lab.spec);
    let is_legal = |racer: usize, (from, to): (i64, i64)| tables[racer].landings(from).any(|each| each == to);
    let illegal = |evidence: &Evidence| {
        let strides = evidence
            .turns()
            .flat_map(|(_, _, turn)| (0..2).filter_map(move |racer| Some((racer, turn.stride(racer)?))));
        strides.filter(|&(racer, stride)| !is_legal(racer, stride)).count().saturating_sub(watched.frames() / 20)
    };
    let evidence = watched.likeliest(lab.spec, illegal);
    let Some((steering, opening, start)) = learn(lab, &evidence, &tables) else { return Ok(watched) };
    let scenarios = Scenarios::new(lab.spec, &steering, start);
    let mut play_each = |lab: &mut RaceLab, all: Vec<Scenario>| -> Result<Option<Output>> {
        let mut last = None;
        for (name, mut plan) in all.into_iter().filter(|(_, plan)| plan.is_on_foot()) {
            plan.linger();
            let faces = opening.iter().chain(plan.ticks.iter().flat_map(|(_, throw)| throw.faces.values()));
            let run = play(lab, setup, 0, faces.copied().collect())?;
            outputs.push(output(lab, run.clone(), name.clone(), Origin::Steered));
            last = Some(output(lab, run, name, Origin::Steered));
        }
        Ok(last)
    };
    play_each(
        lab,
        [scenarios.finishes(), scenarios.overshoots(), scenarios.slips(), Vec::from_iter(scenarios.dead_heat())]
            .concat(),
    )?;
    let (name, plan) = scenarios.endless();
    let planned = plan.ticks.len();
    let endless = play_each(lab, vec![(name, plan)])?.filter(|endless| matches!(endless.exit, Exit::Returned));
    let ticks =
        endless.map(|endless| Watched::new(lab.spec, lab.reader, &[endless]).frames()).filter(|&ticks| ticks < planned);
    if let Some(ticks) = ticks {
        // The frames leave the limit in doubt by a tick or two, so the racers arrive early and wait.
        let others = scenarios.timeouts(ticks.saturating_sub(3)).into_iter().skip(1);
        play_each(lab, others.map(|(_, scenario)| scenario).collect())?;
    }
    Ok(Watched::new(lab.spec, lab.reader, &outputs))
}

/// The throws, the dice up to the first frame of one race, and the squares in that frame.
fn learn(lab: &RaceLab, evidence: &Evidence, tables: &[StepTable; 2]) -> Option<(Steering, Vec<u64>, [i64; 2])> {
    let dice = |race: &Race, lines: std::ops::RangeInclusive<usize>| -> Vec<u64> {
        let Source::Probe(run) = &race.source else { return Vec::new() };
        let after = lines.start().checked_sub(1).map(|line| race.lines[line].offset);
        let draws = run.draws().skip_while(|draw| Some(draw.offset) <= after);
        draws.take_while(|draw| draw.offset <= race.lines[*lines.end()].offset).map(|draw| draw.face).collect()
    };
    let mut throws: Vec<Throw> = Vec::new();
    for (race, _, turn) in evidence.turns().filter(|(_, index, turn)| *index > 0 && !turn.lines.is_empty()) {
        let step = |racer: usize| {
            turn.stride(racer)
                .filter(|(from, _)| tables[racer].is_clear(*from, lab.spec.race.squares))
                .map(|(from, to)| to - from)
        };
        if let Some(steps) =
            step(0).zip(step(1)).map(<[i64; 2]>::from).filter(|steps| throws.iter().all(|known| known.steps != *steps))
        {
            let faces = (0..).zip(dice(race, turn.lines.start..=turn.lines.end - 1)).collect();
            throws.push(Throw { steps, faces, ..Throw::default() });
        }
    }
    throws.retain(|throw| !throw.faces.is_empty());
    throws.sort_by_key(|throw| throw.steps[0].abs() + throw.steps[1].abs());
    let branches = [0, 1].map(|racer| {
        let mut steps = std::collections::BTreeSet::new();
        throws.iter().filter(|throw| throw.steps[1 - racer] >= 0 && steps.insert(throw.steps[racer])).cloned().collect()
    });
    let (race, first) = evidence.races.iter().find_map(|race| Some((race, race.frames.first()?)))?;
    Some((Steering::new(throws.into_iter(), branches)?, dice(race, 0..=first.line), exactly(first.state.at)?))
}
