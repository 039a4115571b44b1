//! Plays a program from its `main`, unaltered, with dice that are chosen in the order in which it rolls them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::transcript::Transcriber;
use super::{Listener, Result, Runner, Transcript, main_methods};
use crate::core::Place;
use crate::engine::dice::Stream;
use crate::engine::probe::{Detail, FaultKind, Halt, Run, Script, Setup};
use crate::engine::verdict::{Claim, Grounds};

/// How many dice a tape holds.
pub const TAPE_LENGTH: usize = 64;
/// A random run is stopped after so many dice.
const MOST_DICE: usize = 3000;
/// For a simulation: the dice that are logged, and how many more it may roll.
const LOGGED_DICE: usize = 100;
pub const UNLOGGED_DICE: usize = 20_000_000;
/// So many steps, bytes of output or prompts take about as long as starting a run.
const STEPS_PER_RUN: u64 = 40_000;
const BYTES_PER_RUN: u64 = 20_000;
const PROMPTS_PER_RUN: u64 = 10;
/// The most prompts that may come before the one for which a trial has its lines.
const EARLY_PROMPTS: usize = 3;
/// A loop that has run out of steps gets this many times more, once, in case it is only slow.
const PATIENCE: u64 = 30;
const TOLD_INPUTS: usize = 8;
/// The lines of a run that a finding shows.
pub const EXCERPT_LINES: usize = 6;

/// One way to start the program.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Trial {
    pub arguments: Vec<String>,
    /// The lines to type.
    pub typed: Vec<String>,
}

/// The dice after the chosen ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LaterDice {
    /// A few that are the same wherever they start. The run is stopped after them.
    Tape(u64),
    /// Random ones, to the end of any ordinary run.
    Seed(u64),
}

/// All that decides one run.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RunPlan {
    pub trial: usize,
    pub faces: Vec<u64>,
    pub then: LaterDice,
}

pub struct Player<'a> {
    pub runner: Runner<'a>,
    /// The runs that findings name.
    pub scenarios: Vec<(String, Run)>,
    trials: Vec<Trial>,
    script: Script,
    transcripts: HashMap<RunPlan, Rc<Transcript>>,
    transcriber: Transcriber,
    was_patient: bool,
}

impl RunPlan {
    /// From this seed on, each die is one share scaled to its faces, so dice with different numbers of faces fall alike.
    pub const SCALED_SEEDS: u64 = (1 << 63) / 1000 + 1;

    pub fn taped(trial: usize, faces: &[u64], tape: u64) -> RunPlan {
        RunPlan { trial, faces: faces.to_vec(), then: LaterDice::Tape(tape) }
    }

    pub fn seeded(trial: usize, seed: u64) -> RunPlan {
        RunPlan { trial, faces: Vec::new(), then: LaterDice::Seed(seed * 1000 + trial as u64) }
    }

    /// The same, with random dice after the chosen ones.
    pub fn at_random(&self) -> RunPlan {
        let (LaterDice::Tape(seed) | LaterDice::Seed(seed)) = self.then;
        RunPlan { then: LaterDice::Seed(seed), ..self.clone() }
    }

    /// Random runs start at random times, so that a program that takes its luck from the clock has some.
    pub fn clock(&self) -> i64 {
        match self.then {
            LaterDice::Tape(_) => Script::CLOCK,
            LaterDice::Seed(seed) => Script::CLOCK + Stream::new(seed).below(1 << 32) as i64,
        }
    }
}

impl<'a> Player<'a> {
    /// `None` for a program without `main`.
    pub fn new(runner: Runner<'a>, trials: Vec<Trial>, detail: Detail) -> Option<Self> {
        let launch = vec![*main_methods(runner.program).first()?];
        let script =
            Script::new(Setup { launch, detail, asks_anew_after_dice: true, ..Setup::default() }, runner.limits);
        let (scenarios, transcripts, transcriber) = Default::default();
        Some(Player { runner, scenarios, trials, script, transcripts, transcriber, was_patient: false })
    }

    /// From now on, a random run may roll as many dice as a simulation does, and only its first are known.
    pub fn allow_simulations(&mut self) {
        self.script.unlogged_draws = UNLOGGED_DICE;
        self.transcripts.clear();
    }

    /// Starts over with runs that tell more, or less.
    pub fn tell(&mut self, detail: Detail) {
        self.script.setup.detail = detail;
        self.transcripts.clear();
    }

    /// Starts over with other input.
    pub fn retype(&mut self, trials: Vec<Trial>) {
        self.trials = trials;
        self.transcripts.clear();
    }

    pub fn trial(&self, index: usize) -> &Trial {
        &self.trials[index]
    }

    /// The work so far, counted in short runs.
    pub fn spent(&self) -> usize {
        let work = self.runner.work;
        (work.runs + work.steps / STEPS_PER_RUN + work.bytes / BYTES_PER_RUN + work.prompts / PROMPTS_PER_RUN) as usize
    }

    /// Where a line was printed, or a die rolled.
    pub fn place(&self, site: usize) -> Option<Place> {
        self.runner.program.place_of(&self.transcriber.sites[site])
    }

    pub fn play(&mut self, plan: RunPlan) -> Result<Rc<Transcript>> {
        if let Some(transcript) = self.transcripts.get(&plan) {
            return Ok(transcript.clone());
        }
        let transcript = Rc::new(self.play_at(&plan, plan.clock())?);
        self.transcripts.insert(plan, transcript.clone());
        Ok(transcript)
    }

    /// A fresh run, whatever was played before.
    pub fn play_at(&mut self, plan: &RunPlan, clock: i64) -> Result<Transcript> {
        let run = self.run(Script { clock, ..self.script(plan) })?;
        Ok(self.transcriber.transcribe(plan.clone(), &run))
    }

    pub fn script(&self, plan: &RunPlan) -> Script {
        let Trial { arguments, typed } = self.trials[plan.trial].clone();
        let mut script =
            Script { arguments, typed, faces: plan.faces.clone(), clock: plan.clock(), ..self.script.clone() };
        match plan.then {
            LaterDice::Tape(tape) => {
                let mut random = Stream::new(tape);
                script.faces.extend((0..TAPE_LENGTH).map(|_| random.face()));
                (script.max_draws, script.unlogged_draws) = (script.faces.len(), 0);
            }
            LaterDice::Seed(seed) => {
                let logged = if script.unlogged_draws > 0 { LOGGED_DICE } else { MOST_DICE };
                (script.seed, script.max_draws) = (seed as i64, plan.faces.len() + logged);
            }
        }
        script
    }

    pub fn run(&mut self, mut script: Script) -> Result<Run> {
        let run = self.runner.run(&script)?;

        if run.fatal().is_some_and(|fault| fault.kind == FaultKind::Hang) && !self.was_patient {
            self.was_patient = true;
            script.max_steps *= PATIENCE;
            if self.runner.run(&script)?.fatal().is_none() {
                return Err(Halt::Exhausted);
            }
        }
        Ok(run)
    }

    /// Looks for an answer to the prompt at which this run waits. If there is one, all runs start over.
    pub fn learn_answer(&mut self, plan: &RunPlan, listener: &impl Listener) -> Result<bool> {
        let script = self.script(plan);
        let stopped = self.run(script.clone())?;
        let is_new = self.runner.learn_answer(&script, &stopped, listener)?;
        if is_new {
            self.transcripts.clear();
        }
        Ok(is_new)
    }

    /// Looks for a "Press Enter" in the middle of a game, among the prompts at which these runs wait. If there is one,
    /// all runs start over.
    pub fn learn_pause(&mut self, runs: &[Rc<Transcript>]) -> Result<bool> {
        let mut tried = HashSet::new();
        for run in runs.iter().filter(|run| run.waits_at.is_some_and(|prompt| tried.insert(prompt))) {
            let script = self.script(&run.plan);
            let stopped = self.run(script.clone())?;
            // A game whose answers have run out waits at its own question, where Enter may count as one of them.
            let has_taken_answers = stopped.prompts.iter().any(|own| own.is_typed && Some(own.address) == run.waits_at);
            if !has_taken_answers && self.runner.learn_pause(&script, &stopped)? {
                self.transcripts.clear();
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Looks for answers to prompts that take the lines which are meant for a later one. All runs then start over.
    pub fn learn_early_answers(&mut self, listener: &impl Listener) -> Result<bool> {
        let is_alike = |trial: &Trial| trial.arguments == self.trials[0].arguments;
        let other = self.trials.iter().position(|trial| is_alike(trial) && trial.typed != self.trials[0].typed);
        let Some(other) = other.filter(|_| !self.runner.keyboard.has_answers()) else { return Ok(false) };
        let scripts = [0, other].map(|trial| self.script(&RunPlan::taped(trial, &[], 0)));
        let is_new = self.runner.learn_early_answers(&scripts, listener, EARLY_PROMPTS)?;
        if is_new {
            self.transcripts.clear();
        }
        Ok(is_new)
    }

    /// For a claim.
    pub fn qualify(&self, grounds: Grounds) -> Grounds {
        self.runner.keyboard.qualify(grounds)
    }

    /// The run once more, with the code that it passes. `None` if the code is too long to be traced.
    pub fn trace(&mut self, plan: &RunPlan) -> Result<Option<Run>> {
        self.runner.trace(&self.script(plan))
    }

    /// Lets a run that was stopped go on for as long as the probe allows any, without its output.
    pub fn prolong(&mut self, plan: &RunPlan) -> Result<Run> {
        let Script { max_draws, max_steps, .. } = self.script;
        self.runner.run(&Script { max_draws, max_steps: max_steps * PATIENCE, keep_output: false, ..self.script(plan) })
    }

    /// Plays it once more, and keeps it for `racecheck replay`.
    pub fn keep(&mut self, name: &str, plan: &RunPlan) -> Result<()> {
        let run = self.run(self.script(plan))?;
        self.scenarios.retain(|(earlier, _)| earlier != name);
        self.scenarios.push((name.to_owned(), run));
        Ok(())
    }

    /// Rests the claim on a run, with that run's last lines up to `line`.
    pub fn show(&mut self, claim: Claim, name: &str, transcript: &Transcript, line: usize) -> Result<Claim> {
        let end = transcript.lines.len().min(line + 1);
        self.show_lines(claim, name, transcript, end.saturating_sub(EXCERPT_LINES)..end)
    }

    /// Each line that the run was given, with how much had been printed by then.
    pub fn typed_in(&self, run: &Run, trial: usize) -> Vec<(usize, String)> {
        let mut own = self.trials[trial].typed.iter();
        let typed = run.prompts.iter().map_while(|prompt| {
            let text = if prompt.is_typed { own.next() } else { self.runner.keyboard.answers.get(&prompt.address) };
            Some((prompt.offset, text?.clone()))
        });
        typed.collect()
    }

    /// As they look at the keyboard, with what was typed.
    pub fn show_lines(&mut self, claim: Claim, name: &str, run: &Transcript, lines: Range<usize>) -> Result<Claim> {
        self.keep(name, &run.plan)?;
        let typed = self.scenarios.last().map(|(_, kept)| self.typed_in(kept, run.plan.trial)).unwrap_or_default();
        let mut excerpt = Vec::new();
        for index in lines {
            let (line, next) = (&run.lines[index], run.lines.get(index + 1).map_or(usize::MAX, |next| next.asked));
            excerpt.push(line.text.trim_end().to_owned());
            for (offset, text) in typed.iter().take(next).skip(line.asked).filter(|(_, text)| !text.is_empty()) {
                let prompt = excerpt.pop_if(|last| *offset == line.end && *last == line.text.trim_end());
                excerpt.push(prompt.map_or(text.clone(), |prompt| format!("{prompt} {text}")));
            }
        }
        Ok(claim.given(self.qualify(run.grounds.clone())).scenario(name).excerpt(excerpt))
    }
}

impl Trial {
    /// With only so many of its lines.
    pub fn up_to(&self, lines: usize) -> Trial {
        Trial { arguments: self.arguments.clone(), typed: self.typed.iter().take(lines).cloned().collect() }
    }

    /// Such as `the argument 5 and the input 1`, or nothing.
    pub fn describe(&self) -> String {
        let part = |what: &str, texts: &[String]| {
            let shown = |text: &String| if text.is_empty() { "Enter".to_owned() } else { text.clone() };
            let more = if texts.len() > TOLD_INPUTS { " and more" } else { "" };
            let plural = if texts.len() > 1 { "s" } else { "" };
            (!texts.is_empty()).then(|| {
                format!(
                    "the {what}{plural} {}{more}",
                    texts.iter().take(TOLD_INPUTS).map(shown).collect::<Vec<_>>().join(", ")
                )
            })
        };
        // Enter that is held down is not worth telling.
        let presses = self.typed.iter().rev().take_while(|line| line.is_empty()).count();
        let typed = &self.typed[..self.typed.len() - if presses > 3 { presses } else { 0 }];
        let parts = [part("argument", &self.arguments), part("input", typed)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" and ")
    }
}
