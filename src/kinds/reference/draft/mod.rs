//! Drafts a spec from a solution: guesses its input and its facts, and measures them.

mod facts;
mod lines;
mod names;
mod sequences;
mod statements;
mod text;
mod trials;

use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexMap;

use self::facts::SolutionRuns;
use super::answers::{self, parse_answers};
use super::measure::Flaw;
use super::solution::{Solution, store};
use super::spec::Reference;
use crate::core::Limits;
use crate::core::error::{Error, Result};
use crate::engine::runner::{Finish, Player, RunPlan, Transcript, Trial, UNLOGGED_DICE};
use crate::engine::submission::{Provided, Submission};

/// What finding the facts may take, counted in short runs.
const WORK: usize = 1500;
const FEWEST_RUNS_OF_A_TRIAL: usize = 20;
/// With more dice than this before a line, in the mean, their faces are not listed.
const MOST_DICE_FOR_A_LINE: f64 = 6.0;
/// A call that prints more different lines than this prints real numbers, or totals.
const MOST_FORMS: usize = 600;
/// The comparison may take thousands of runs.
const CPU_SECONDS: u64 = 30;

/// What the instructor has said. Whatever is left out is guessed.
#[derive(Default)]
pub struct DraftOptions {
    pub name: String,
    /// The paths from the spec's folder.
    pub solution: String,
    pub provided_paths: Vec<String>,
    pub provided: Provided,
    pub driver: Option<String>,
    /// By class, the signatures that the driver needs.
    pub members: IndexMap<String, Vec<String>>,
    pub trials: Vec<Trial>,
    pub answers: Option<String>,
}

pub struct Draft {
    pub text: String,
    /// Lines that vary and that no fact covers.
    pub uncovered: Vec<String>,
}

pub fn draft(source: &Submission, options: &DraftOptions) -> Result<Draft> {
    let (limits, driver) = (Limits { cpu_seconds: CPU_SECONDS, ..Limits::default() }, options.driver.as_deref());
    let solution = Solution::compile(source, &options.provided, driver, &limits)?;
    let mut player = solution.player(&options.trials)?;
    player.allow_simulations();
    let halted = |halt| solution.refusal(&Trial::default(), &Flaw::Halted(halt));
    let (starts, list) = input(&mut player, options).map_err(halted)?;
    let trials = match &list {
        Some(list) => {
            answers::trials(&mut player, &starts, &parse_answers(list).map_err(Error::Input)?).map_err(halted)?
        }
        None => starts.clone(),
    };
    let transcripts = samples(&solution, &mut player, &trials)?;
    let sources = options.provided.beside(&source.files);
    let driver = driver.and_then(|class| sources.iter().find(|file| file.name == format!("{class}.java")));
    let runs = SolutionRuns { transcripts: &transcripts, player: &player, sources: &sources, driver };
    let attempt = |sampled: bool| {
        let found = runs.facts(sampled);
        if found.facts.is_empty() {
            return Err(Error::Input(nothing_to_compare(&transcripts, &found.uncovered)));
        }
        let (driver, answers, any_order) = (options.driver.clone(), list.clone(), sampled || !found.repeats);
        let mut reference =
            Reference { driver, answers, sampled, any_order, ..Reference::new(starts.clone(), found.facts) };
        let (written, store) = (reference.clone(), store(source, &options.provided, &reference, &limits));
        solution.measure_into(&mut reference, store)?;
        Ok(Draft { text: text::write(options, &written, &reference), uncovered: found.uncovered })
    };
    let has_dice = transcripts.iter().any(|run| !run.dice.is_empty());
    let sampled = has_dice && (is_out_of_reach(&transcripts) || !sequences::find(&runs).0.is_empty());
    // Samples show nothing of how a game follows from its answers.
    let may_switch = has_dice && (sampled || list.is_none());
    attempt(sampled).or_else(|error| if may_switch { attempt(!sampled).map_err(|_| error) } else { Err(error) })
}

/// The trials, and the answers that go on from them.
fn input(player: &mut Player, options: &DraftOptions) -> crate::engine::runner::Result<(Vec<Trial>, Option<String>)> {
    let starts = if options.trials.is_empty() { trials::arguments(player)? } else { options.trials.clone() };
    if options.answers.is_some() || starts.iter().any(|trial| !trial.typed.is_empty()) {
        return Ok((starts, options.answers.clone()));
    }
    player.retype(starts.clone());
    let firsts = (0..FEWEST_RUNS_OF_A_TRIAL as u64).map(|seed| player.play(RunPlan::seeded(0, seed)));
    if firsts.collect::<crate::engine::runner::Result<Vec<_>>>()?.iter().all(|run| run.prompts == 0) {
        return Ok((starts, None));
    }
    Ok(match trials::typed(player, &starts)? {
        Some(trials) => (trials, None),
        None => (starts.clone(), Some(trials::answer_list(player, &starts[0])?)),
    })
}

fn samples(solution: &Solution, player: &mut Player, trials: &[Trial]) -> Result<Vec<Rc<Transcript>>> {
    player.retype(trials.to_vec());
    let (start, mut transcripts) = (player.spent(), Vec::<Rc<Transcript>>::new());
    for seed in 0.. {
        for (index, trial) in trials.iter().enumerate() {
            let run = player
                .play(RunPlan::seeded(index, seed as u64))
                .map_err(|halt| solution.refusal(trial, &Flaw::Halted(halt)))?;
            match &run.finish {
                Finish::Failed(fault) => return Err(solution.refusal(trial, &Flaw::Fails(fault.clone()))),
                Finish::Stopped => return Err(solution.refusal(trial, &Flaw::Endless(UNLOGGED_DICE))),
                _ => transcripts.push(run),
            }
        }
        let is_enough = seed >= FEWEST_RUNS_OF_A_TRIAL && player.spent() - start > WORK;
        if is_enough || seed > 0 && transcripts.iter().all(|run| run.dice.is_empty()) {
            break;
        }
    }
    Ok(transcripts)
}

fn is_out_of_reach(transcripts: &[Rc<Transcript>]) -> bool {
    let longest_silence = |run: &&Rc<Transcript>| {
        let dice = Vec::from_iter([0].into_iter().chain(run.lines.iter().map(|line| line.dice)));
        dice.windows(2).map(|pair| pair[1].saturating_sub(pair[0])).max().unwrap_or_default() as f64
    };
    let has_long_silences = |trial: usize| {
        let own = Vec::from_iter(transcripts.iter().filter(|run| run.plan.trial == trial));
        own.iter().map(longest_silence).sum::<f64>() > MOST_DICE_FOR_A_LINE * own.len() as f64
    };
    let lines = HashSet::<_>::from_iter(
        transcripts
            .iter()
            .flat_map(|run| &run.lines)
            .filter(|line| line.text.contains('.'))
            .map(|line| (line.site, line.id)),
    );
    let has_many_forms = |site: usize| lines.iter().filter(|(own, _)| *own == site).count() > MOST_FORMS;
    HashSet::<usize>::from_iter(transcripts.iter().map(|run| run.plan.trial)).into_iter().any(has_long_silences)
        || HashSet::<usize>::from_iter(lines.iter().map(|(site, _)| *site)).into_iter().any(has_many_forms)
}

fn nothing_to_compare(transcripts: &[Rc<Transcript>], uncovered: &[String]) -> String {
    match uncovered.first() {
        Some(line) => format!("the solution's line \"{line}\" varies, but holds no value that can be compared"),
        None if transcripts.iter().all(|run| run.finish == Finish::AwaitsInput) => {
            "the solution asks for input that could not be guessed; give it with --answers or --typed".to_owned()
        }
        None if transcripts.iter().all(|run| run.dice.is_empty()) => {
            "the solution draws no random number that can be controlled, and prints the same in every trial; give it \
             several with --answers or --arguments"
                .to_owned()
        }
        None => "the solution prints the same whatever its dice show, so it has no facts".to_owned(),
    }
}
