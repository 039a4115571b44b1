//! Compiles and measures an instructor's solution, in the sandbox, and keeps the result for the next time.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::answers::{self, parse_answers};
use super::experiments::FactLab;
use super::machine::Machine;
use super::measure::{Flaw, measure};
use super::reading::Lexicon;
use super::sampled;
use super::spec::{MEASURED_VERSION, Measured, MeasuredTrial, Reference};
use crate::core::Limits;
use crate::core::error::{Error, Result};
use crate::engine::java::{Compiled, Compiler, Jdk, cache_folder};
use crate::engine::probe::{Detail, Probe, Program};
use crate::engine::runner::{Player, RunPlan, Runner, Trial};
use crate::engine::source::{Facts, Sought};
use crate::engine::submission::{Provided, Submission};
use crate::engine::words::Meanings;

/// For all trials together.
const RUNS: usize = 40_000;
/// A game has more states than any budget would cover.
const RUNS_FOR_A_GAME: usize = 14_000;
/// A trial whose first games all end gets so many times the runs of one whose answers run out.
const WEIGHT_OF_A_WHOLE_GAME: usize = 6;
const FIRST_GAMES: u64 = 4;
/// Measuring takes many times the runs that grading does.
const MORE_TIME: u64 = 30;

/// A solution that compiles.
pub struct Solution {
    name: String,
    program: Program,
    jdk: Jdk,
    limits: Limits,
}

impl Solution {
    pub fn compile(
        source: &Submission,
        provided: &Provided,
        driver: Option<&str>,
        limits: &Limits,
    ) -> Result<Solution> {
        let (name, jdk) = (source.files[0].saved_as.clone(), Jdk::find()?);
        let refuse = |why: String| Error::Input(format!("the solution {name} {why}"));
        let classes = match Compiler::new(&jdk, limits)?.providing(provided).compile(&source.files)? {
            Compiled::Classes(classes) => classes,
            Compiled::Errors(errors) => {
                let place = errors.first().and_then(|error| error.place.as_ref());
                let place = place.map_or(String::new(), |place| format!("{}:{}: ", place.file, place.line));
                return Err(refuse(format!(
                    "does not compile: {place}{}",
                    errors.first().map_or("", |error| &error.message)
                )));
            }
        };
        let facts = Facts::read(source, &Sought::default());
        let program = Program::read(&classes, driver.unwrap_or(facts.race_class().map_or("", |class| &class.name)))
            .map_err(|why| refuse(format!("cannot be prepared for testing: {}", why.0)))?
            .of(source, provided);
        let [cpu_seconds, wall_seconds] = [limits.cpu_seconds, limits.wall_seconds].map(|limit| limit * MORE_TIME);
        let limits = Limits { cpu_seconds, wall_seconds, ..limits.clone() };
        Ok(Solution { name, program, jdk, limits })
    }

    pub(super) fn player(&self, trials: &[Trial]) -> Result<Player<'_>> {
        Player::new(
            Runner::new(&self.program, &self.limits, Probe::start(&self.jdk, &self.limits)?),
            trials.to_vec(),
            Detail::Pieces,
        )
        .ok_or_else(|| {
            Error::Input(format!(
                "the solution {} has no main method; to grade a class, name a driver that uses it",
                self.name
            ))
        })
    }

    pub(super) fn refusal(&self, trial: &Trial, flaw: &Flaw) -> Error {
        let with = Some(trial.describe()).filter(|with| !with.is_empty()).map(|with| format!("with {with}, "));
        Error::Input(format!("{}the solution {} {}", with.unwrap_or_default(), self.name, flaw.describe(&self.limits)))
    }

    pub(super) fn measure_into(&self, spec: &mut Reference, store: Option<PathBuf>) -> Result<()> {
        let measured = self.measure(spec)?;
        // Without a cache it is only slower.
        let _ = store.map(|path| keep(&measured, path));
        spec.take_on(measured);
        Ok(())
    }

    fn measure(&self, spec: &Reference) -> Result<Measured> {
        let mut player = self.player(&spec.trials)?;
        let mut spec = spec.clone();
        if let Some(list) = &spec.answers {
            let halted = |halt| self.refusal(&Trial::default(), &Flaw::Halted(halt));
            spec.trials = answers::trials(&mut player, &spec.trials, &parse_answers(list).map_err(Error::Input)?)
                .map_err(halted)?;
            player.retype(spec.trials.clone());
        }
        let (spec, is_a_game) = (&spec, spec.answers.is_some() && !spec.sampled);
        let mut lab = FactLab::new(&mut player, Lexicon::new(spec, Meanings::default()));
        let (mut trials, mut weights) = (Vec::new(), Vec::new());
        for (index, trial) in spec.trials.iter().enumerate() {
            let run = |seed| lab.player.play(RunPlan::seeded(index, seed));
            let runs =
                (0..if is_a_game { FIRST_GAMES } else { 0 }).map(run).collect::<std::result::Result<Vec<_>, _>>();
            let runs = runs.map_err(|halt| self.refusal(trial, &Flaw::Halted(halt)))?;
            weights.push(if runs.iter().all(|run| run.is_over()) { WEIGHT_OF_A_WHOLE_GAME } else { 1 });
        }
        for (index, trial) in spec.trials.iter().enumerate() {
            let all = if is_a_game { RUNS_FOR_A_GAME } else { RUNS };
            let left = all.saturating_sub(lab.player.spent()).max(all / 10);
            let runs = left * weights[index] / weights[index..].iter().sum::<usize>();
            let refuse = |flaw: Flaw| self.refusal(trial, &flaw);
            let (states, runs) = match spec.sampled {
                true => (Machine::default(), sampled::measure(lab.player, &lab.lexicon, index).map_err(refuse)?),
                false => (measure(&mut lab, index, runs, is_a_game).map_err(refuse)?, Vec::new()),
            };
            if !self.program.reads_real_clock
                && let Some(seed) = constant_seed(lab.player, index).map_err(refuse)?
            {
                return Err(Error::Input(format!(
                    "the solution {} always seeds its generator with {seed}; remove the seed",
                    self.name
                )));
            }
            let sample = sample(lab.player, index).map_err(refuse)?;
            trials.push(MeasuredTrial {
                arguments: trial.arguments.clone(),
                typed: trial.typed.clone(),
                sample,
                states,
                runs,
            });
        }
        let said = || trials.iter().flat_map(|trial| trial.states.said());
        let is_sampled = |index: usize| trials.iter().flat_map(|trial| &trial.runs).any(|run| !run.0[index].is_empty());
        let is_told = |(index, id): &(usize, &String)| is_sampled(*index) || said().any(|said| said.fact() == *id);
        if let Some((_, id)) = spec.facts.keys().enumerate().find(|fact| !is_told(fact)) {
            let lines: Vec<&str> = trials[trials.len() - 1].sample.lines().take(12).collect();
            return Err(Error::Input(format!(
                "the solution {} prints no line that matches the fact `{id}`. One run begins:\n  {}",
                self.name,
                lines.join("\n  ")
            )));
        }
        let facts = spec.facts.keys().cloned().collect();
        // Only samples need the newer version, so other packs can be read by any release.
        Ok(Measured {
            version: if spec.sampled { MEASURED_VERSION } else { 1 },
            facts,
            any_order: spec.any_order,
            trials,
        })
    }
}

fn constant_seed(player: &mut Player, trial: usize) -> std::result::Result<Option<i64>, Flaw> {
    let mut seed = |run| {
        Ok::<_, Flaw>(player.run(player.script(&RunPlan::seeded(trial, run)))?.seeds.first().map(|(seed, _)| *seed))
    };
    let (first, second) = (seed(0)?, seed(1)?);
    Ok(first.filter(|_| first == second))
}

/// A run that is longer than most, with what was typed in it, as it looks on the screen.
fn sample(player: &mut Player, trial: usize) -> std::result::Result<String, Flaw> {
    let mut transcripts =
        (0..9).map(|seed| player.play(RunPlan::seeded(trial, seed))).collect::<std::result::Result<Vec<_>, _>>()?;
    transcripts.sort_by_key(|transcript| transcript.lines.len());
    let plan = &transcripts[5].plan;
    let run = player.run(player.script(plan))?;
    let mut screen = run.output.clone();
    for (question, typed) in run.prompts.iter().zip(&player.trial(trial).typed).rev() {
        screen.insert_str(question.offset, &format!("{typed}\n"));
    }
    Ok(screen)
}

/// Measures the solution, unless that has been done for the same source, facts and limits. The spec's answers become trials.
pub fn add_measurements(spec: &mut Reference, source: &Submission, provided: &Provided, limits: &Limits) -> Result<()> {
    let driver = spec.driver.clone();
    let stored = store(source, provided, spec, limits);
    match stored.as_ref().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()) {
        Some(measured) => spec.take_on(measured),
        None => Solution::compile(source, provided, driver.as_deref(), limits)?.measure_into(spec, stored)?,
    }
    Ok(())
}

impl Reference {
    fn take_on(&mut self, measured: Measured) {
        (self.answers, self.trials) = (None, measured.trials.iter().map(MeasuredTrial::trial).collect());
        self.measured = Some(measured);
    }
}

pub(super) fn store(source: &Submission, provided: &Provided, spec: &Reference, limits: &Limits) -> Option<PathBuf> {
    let texts: Vec<&String> = source.files.iter().map(|file| &file.text).collect();
    // The measuring itself is part of the key, so that no other build's results are taken for this one's.
    let method = [
        include_str!("answers.rs"),
        include_str!("deferral.rs"),
        include_str!("measure.rs"),
        include_str!("sampled/mod.rs"),
        include_str!("sampled/series.rs"),
        include_str!("reading/offers.rs"),
        include_str!("reading/statements.rs"),
        include_str!("reading/tokens.rs"),
        env!("CARGO_PKG_VERSION"),
    ];
    let asked = Reference { solution: None, measured: None, ..spec.clone() };
    let key = serde_json::to_vec(&(method, texts, &source.resources, provided, asked, limits)).ok()?;
    let name: String = Sha256::digest(key).iter().take(16).map(|byte| format!("{byte:02x}")).collect();
    Some(cache_folder()?.join("measured").join(name).with_extension("json"))
}

fn keep(measured: &Measured, path: PathBuf) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(measured)?)?;
    draft.persist(&path)?;
    Ok(())
}
