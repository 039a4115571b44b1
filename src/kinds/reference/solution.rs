//! Compiles and measures an instructor's solution, in the sandbox, and keeps the result for the next time.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::experiments::FactLab;
use super::measure::{Flaw, measure};
use super::reading::Lexicon;
use super::spec::{MEASURED_VERSION, Measured, MeasuredTrial, Reference};
use crate::core::Limits;
use crate::core::error::{Error, Result};
use crate::engine::java::{Compiled, Compiler, Jdk, cache_folder};
use crate::engine::probe::{Detail, Probe, Program};
use crate::engine::runner::{Player, RunPlan, Runner, Trial};
use crate::engine::source::{Facts, Sought};
use crate::engine::submission::Submission;
use crate::engine::words::Meanings;

/// For all trials together.
const RUNS: usize = 40_000;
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
    pub fn compile(source: &Submission, limits: &Limits) -> Result<Solution> {
        let (name, jdk) = (source.files[0].saved_as.clone(), Jdk::find()?);
        let refuse = |why: String| Error::Input(format!("the solution {name} {why}"));
        let classes = match Compiler::new(&jdk, limits)?.compile(&source.files)? {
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
        let mut program = Program::read(&classes, facts.race_class().map_or("", |class| &class.name))
            .map_err(|why| refuse(format!("cannot be prepared for testing: {}", why.0)))?;
        program.resources = source.resources.clone();
        let [cpu_seconds, wall_seconds] = [limits.cpu_seconds, limits.wall_seconds].map(|limit| limit * MORE_TIME);
        Ok(Solution { name, program, jdk, limits: Limits { cpu_seconds, wall_seconds, ..limits.clone() } })
    }

    pub(super) fn player(&self, trials: &[Trial]) -> Result<Player<'_>> {
        Player::new(
            Runner::new(&self.program, &self.limits, Probe::start(&self.jdk, &self.limits)?),
            trials.to_vec(),
            Detail::Pieces,
        )
        .ok_or_else(|| Error::Input(format!("the solution {} has no main method", self.name)))
    }

    pub(super) fn refusal(&self, trial: &Trial, flaw: &Flaw) -> Error {
        let with = Some(trial.describe()).filter(|with| !with.is_empty()).map(|with| format!("with {with}, "));
        Error::Input(format!("{}the solution {} {}", with.unwrap_or_default(), self.name, flaw.describe(&self.limits)))
    }

    pub fn measure(&self, spec: &Reference) -> Result<Measured> {
        let mut player = self.player(&spec.trials)?;
        let mut lab = FactLab::new(&mut player, Lexicon::new(spec, Meanings::default()));
        let mut trials = Vec::new();
        for (index, trial) in spec.trials.iter().enumerate() {
            let runs = RUNS.saturating_sub(lab.player.spent()).max(RUNS / 10) / (spec.trials.len() - index);
            let refuse = |flaw: Flaw| self.refusal(trial, &flaw);
            let states = measure(&mut lab, index, runs).map_err(refuse)?;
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
            });
        }
        let said = || trials.iter().flat_map(|trial| trial.states.said());
        if let Some(id) = spec.facts.keys().find(|id| !said().any(|said| said.fact() == *id)) {
            let lines: Vec<&str> = trials[trials.len() - 1].sample.lines().take(12).collect();
            return Err(Error::Input(format!(
                "the solution {} prints no line that matches the fact `{id}`. One run begins:\n  {}",
                self.name,
                lines.join("\n  ")
            )));
        }
        let facts = spec.facts.keys().cloned().collect();
        Ok(Measured { version: MEASURED_VERSION, facts, any_order: spec.any_order, trials })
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

/// Measures the solution, unless that has been done for the same source, facts and limits.
pub fn measured(source: &Submission, spec: &Reference, limits: &Limits) -> Result<Measured> {
    let stored = store(source, spec, limits);
    let known = stored.as_ref().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
    if let Some(measured) = known {
        return Ok(measured);
    }
    let measured = Solution::compile(source, limits)?.measure(spec)?;
    // Without a cache it is only slower.
    let _ = stored.map(|path| keep(&measured, path));
    Ok(measured)
}

fn store(source: &Submission, spec: &Reference, limits: &Limits) -> Option<PathBuf> {
    let texts: Vec<&String> = source.files.iter().map(|file| &file.text).collect();
    // The measuring itself is part of the key, so that no other build's results are taken for this one's.
    let method = [
        include_str!("measure.rs"),
        include_str!("reading/offers.rs"),
        include_str!("reading/statements.rs"),
        include_str!("reading/tokens.rs"),
        env!("CARGO_PKG_VERSION"),
    ];
    let key =
        serde_json::to_vec(&(method, texts, &source.resources, &spec.facts, &spec.trials, spec.any_order, limits))
            .ok()?;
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
