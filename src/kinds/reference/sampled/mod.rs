//! Compares a program with the solution on samples of their runs, where the odds are too many to list.

mod columns;
mod features;
mod judge;
mod same_dice;
mod series;
mod telling;

use std::collections::HashMap;
use std::rc::Rc;

use self::columns::SampleSheet;
use self::judge::SampleJudge;
use self::series::ValueKind;
pub use self::series::{SampledRun, SolutionReader};
use super::measure::Flaw;
use super::reading::Lexicon;
use super::rules::{RULES, WRONG_LENGTH};
use super::spec::{Fact, Reference};
use crate::engine::probe::Halt;
use crate::engine::runner::{Finish, Player, Result, RunPlan, Transcript, UNLOGGED_DICE};
use crate::engine::verdict::Scorecard;
use crate::kinds::whole_run::{self, PROGRAM_FAILS};

/// For all trials of the solution together, counted in short runs. A program may take some times as much.
const WORK: usize = 1800;
const MORE_WORK: usize = 3;
/// Fewer runs of a trial could not show even a count that is always wrong.
const FEWEST_RUNS: usize = 40;
const MOST_WORK: usize = 40_000;
/// The solution's dice are not the program's, so that the two samples are independent.
const SOLUTION_SEEDS: u64 = RunPlan::SCALED_SEEDS;
/// Runs of each trial that are looked at before the rest are made.
const FIRST_RUNS: usize = 8;

pub fn measure(player: &mut Player, lexicon: &Lexicon, trial: usize) -> std::result::Result<Vec<SampledRun>, Flaw> {
    player.allow_simulations();
    let (start, mut runs) = (player.spent(), Vec::new());
    while runs.len() < FEWEST_RUNS || player.spent() - start < WORK / lexicon.spec.trials.len() {
        let run = player.play(RunPlan::seeded(trial, SOLUTION_SEEDS + runs.len() as u64))?;
        match &run.finish {
            Finish::Failed(fault) => return Err(Flaw::Fails(fault.clone())),
            Finish::Stopped => return Err(Flaw::Endless(UNLOGGED_DICE)),
            _ if player.spent() - start > MOST_WORK => return Err(Flaw::TooSlow),
            _ => runs.push(run),
        }
    }
    let again = player.play_at(&runs[0].plan, runs[1].plan.clock())?;
    let (mut first, mut varies) = (HashMap::new(), HashMap::<usize, bool>::new());
    for line in runs.iter().flat_map(|run| &run.lines) {
        *varies.entry(line.site).or_default() |= *first.entry(line.site).or_insert(line.id) != line.id;
    }
    let reader = SolutionReader::new(lexicon);
    let read = |run: &Transcript| reader.run(run, &|site| varies.get(&site) != Some(&true));
    if read(&again) != read(&runs[0]) {
        return Err(Flaw::Uncontrolled);
    }
    Ok(runs.iter().map(|run| read(run)).collect())
}

/// Returns a run that may only need other input to tell its facts, if there is one.
pub fn judge(player: &mut Player, lexicon: &Lexicon, card: &mut Scorecard) -> Result<Option<RunPlan>> {
    let spec = lexicon.spec;
    player.allow_simulations();
    card.leave_out(&[&WRONG_LENGTH]);
    let mut runs = samples(player, spec, FIRST_RUNS)?;
    while player.learn_pause(&runs)? {
        runs = samples(player, spec, FIRST_RUNS)?;
    }
    let ordinary = runs[runs.len() - 1].clone();
    player.keep("ordinary", &ordinary.plan)?;
    if let Some(waiting) = runs.iter().find(|run| run.finish == Finish::AwaitsInput && run.dice.is_empty()) {
        card.unknown(
            &[whole_run::RULES, RULES].concat(),
            "The program asks for input that the assignment does not give it.",
        );
        return Ok(Some(waiting.plan.clone()));
    } else if ordinary.finish == Finish::Stopped {
        let message =
            format!("The program never ends: it is still drawing random numbers after {UNLOGGED_DICE} of them");
        let claim = PROGRAM_FAILS.claim(ordinary.grounds.clone(), message).hint(whole_run::ENDLESS_HINT);
        let claim = claim.near(ordinary.dice.last().and_then(|(die, _)| player.place(die.site)));
        card.forfeit(
            &[whole_run::RULES, RULES].concat(),
            player.show(claim, "endless", &ordinary, ordinary.lines.len())?,
        );
        return Ok(None);
    }
    runs = samples(player, spec, usize::MAX)?;
    whole_run::judge_samples(player, &runs, card)?;
    let is_as_the_first = |run: &Rc<Transcript>| run.is_over() && run.prints_as(&runs[run.plan.trial]);
    if runs.iter().all(is_as_the_first) {
        return whole_run::never_varies(player, &ordinary, RULES, card).map(|()| None);
    }
    if let Some(failure) = whole_run::judge_failures(player, runs.iter(), card)? {
        // The runs that are left are no fair sample, so they can show neither a fault nor its absence.
        match runs.iter().any(|run| run.came_to_an_end()) {
            true => card.unknown(RULES, "The values cannot be checked while some runs fail."),
            false => card.forfeit(RULES, failure),
        }
    } else if runs.iter().all(|run| run.came_to_an_end()) {
        SampleJudge { spec, sheet: &SampleSheet::new(lexicon, &runs), player }.judge(card)?;
    }
    Ok(None)
}

/// As many of each trial as the solution has, up to `most`. They end with any that was stopped.
fn samples(player: &mut Player, spec: &Reference, most: usize) -> Result<Vec<Rc<Transcript>>> {
    let wanted =
        Vec::from_iter(spec.trials.iter().map(|trial| spec.measured(trial).map_or(0, |own| own.runs.len()).min(most)));
    let (start, mut runs) = (player.spent(), Vec::<Rc<Transcript>>::new());
    for seed in 0..wanted.iter().copied().max().unwrap_or_default() {
        for trial in (0..wanted.len()).filter(|trial| seed < wanted[*trial]) {
            runs.push(player.play(RunPlan::seeded(trial, seed as u64))?);
            if runs[runs.len() - 1].finish == Finish::Stopped {
                return Ok(runs);
            }
        }
        let has_hung = runs.iter().any(|run| run.failure().is_some_and(|fault| fault.exception.is_empty()));
        match player.spent() - start {
            spent if has_hung || spent > MORE_WORK * WORK && seed >= FEWEST_RUNS => break,
            spent if spent > MORE_WORK * MOST_WORK => return Err(Halt::Exhausted),
            _ => {}
        }
    }
    Ok(runs)
}

/// What the solution's runs have of one fact.
pub fn summary(fact: &Fact, all: &[&Vec<f64>]) -> String {
    let lengths = telling::spread(&Vec::from_iter(all.iter().map(|series| series.len() as f64)), 3);
    let values = Vec::from_iter(all.iter().copied().flatten().copied());
    let distinct = std::collections::BTreeSet::from_iter(values.iter().map(|value| value.to_bits())).len();
    match fact.value_kind() {
        ValueKind::Numbers if all.iter().all(|series| series.len() == 1) => {
            format!("it is {}", telling::spread(&values, 3))
        }
        ValueKind::Numbers => format!("a run has {lengths} values, which are {}", telling::spread(&values, 3)),
        _ => format!("a run has {lengths} of {distinct} different values"),
    }
}
