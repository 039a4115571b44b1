//! Runs a command again and again, until its races say enough or the time is up.

mod prompts;
mod session;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix::Console;
#[cfg(windows)]
use windows::Console;

use std::collections::HashSet;
use std::ffi::OsString;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::{Exit, Output};
use crate::core::error::{Error, Result};
use crate::engine::probe::FaultKind;
use crate::kinds::race::reading::{Line, RaceReader};
use crate::kinds::race::spec::RaceSpec;
use session::CommandSetup;

/// How many runs of a program that sleeps go side by side, and how far apart they start.
const MOST_AT_ONCE: usize = 16;
const STAGGER: Duration = Duration::from_millis(250);
/// The pause after a run that repeats another: a seed from the clock needs a new second.
const CLOCK_PAUSE: Duration = Duration::from_millis(200);
/// A program that prints nothing new for this long has a fixed seed.
const FIXED_SEED_AFTER: Duration = Duration::from_secs(3);

/// What a console has to show after a short wait.
enum ConsoleEvent {
    Output(Vec<u8>),
    Errors(Vec<u8>),
    Nothing,
    Closed,
}

/// The different runs of a command.
#[derive(Default)]
pub struct CommandRuns {
    pub outputs: Vec<Output>,
    /// How many more printed the very same text as one of them.
    pub repeats: usize,
    texts: HashSet<String>,
    draws: bool,
    repeating_since: Option<Instant>,
}

pub fn sample(
    spec: &RaceSpec,
    command: &[OsString],
    budget: Duration,
    mut is_full: impl FnMut(&[Output]) -> bool,
) -> Result<CommandRuns> {
    let (name, arguments) = command.split_first().ok_or_else(|| Error::Input("no command follows --".into()))?;
    let reader = RaceReader::new(spec);
    let program = CommandSetup::new(name, arguments, spec, &reader);
    let mut sample = CommandRuns::default();
    let (sender, receiver) = mpsc::channel();
    let began = Instant::now();
    thread::scope(|scope| {
        let (mut running, mut next_start, mut last_start) = (0, began, began);
        let mut error = None;
        loop {
            let (now, stopping) = (Instant::now(), program.stop.load(Relaxed));
            let has_room =
                running == 0 || program.sleeps.load(Relaxed) && running < MOST_AT_ONCE && now >= last_start + STAGGER;
            if stopping && running == 0 {
                return error.map_or(Ok(()), Err);
            } else if !stopping && has_room && now >= next_start {
                let (sender, program) = (sender.clone(), &program);
                scope.spawn(move || drop(sender.send(program.record())));
                (running, last_start) = (running + 1, now);
            }
            let mut done = began.elapsed() >= budget;
            if let Ok(recording) = receiver.recv_timeout(Duration::from_millis(20)) {
                running -= 1;
                match recording.map(|recording| sample.add(&reader, recording.into_output())) {
                    Ok(true) => {}
                    Ok(false) => next_start = Instant::now() + CLOCK_PAUSE,
                    Err(failed) => error = Some(failed),
                }
                done |= error.is_some() || !stopping && (sample.is_hopeless() || is_full(&sample.outputs));
            }
            program.stop.fetch_or(done, Relaxed);
        }
    })?;
    Ok(sample)
}

impl CommandRuns {
    /// Returns whether the run was new.
    fn add(&mut self, reader: &RaceReader, output: Output) -> bool {
        if !self.texts.insert(output.text.clone()) {
            self.repeats += usize::from(!matches!(output.exit, Exit::Stopped));
            self.repeating_since.get_or_insert_with(Instant::now);
            return false;
        }
        self.draws = self.draws || reader.lines(&output.text).iter().any(Line::is_track);
        self.outputs.push(output);
        self.repeating_since = None;
        true
    }

    /// Whether more runs would tell nothing new.
    fn is_hopeless(&self) -> bool {
        let is_at_a_limit =
            |output: &Output| matches!(&output.exit, Exit::Failed(failure) if failure.kind != FaultKind::Crash);
        let has_fixed_seed =
            self.repeats >= 3 && self.repeating_since.is_some_and(|at| at.elapsed() >= FIXED_SEED_AFTER);
        self.outputs.last().is_some_and(is_at_a_limit)
            || has_fixed_seed
            || !self.draws && self.outputs.len() + self.repeats >= 3
    }
}
