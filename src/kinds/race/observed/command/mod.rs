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

use super::grading::Gauge;
use super::run::{End, Run};
use crate::core::error::{Error, Result};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::Reader;
use session::{Program, Recording};

/// How many runs of a program that sleeps go side by side, and how far apart they start.
const MOST_AT_ONCE: usize = 16;
const STAGGER: Duration = Duration::from_millis(250);
/// The pause after a run that repeats another: a seed from the clock needs a new second.
const CLOCK_PAUSE: Duration = Duration::from_millis(200);
/// A program that prints nothing new for this long has a fixed seed.
const FIXED_SEED_AFTER: Duration = Duration::from_secs(3);
/// All runs together.
const MOST_BYTES: usize = 32 << 20;

/// What a console has to show after a short wait.
enum Shown {
    Output(Vec<u8>),
    Errors(Vec<u8>),
    Nothing,
    Closed,
}

/// The different runs of a command.
#[derive(Default)]
pub struct Sample {
    pub runs: Vec<Run>,
    /// How many more printed the very same text as one of them.
    pub repeats: usize,
    outputs: HashSet<String>,
    bytes: usize,
    repeating_since: Option<Instant>,
    gauge: Gauge,
}

pub fn sample(spec: &RaceSpec, command: &[OsString], budget: Duration) -> Result<Sample> {
    let (name, arguments) = command.split_first().ok_or_else(|| Error::Input("no command follows --".into()))?;
    let reader = Reader::new(spec);
    let program = Program::new(name, arguments, spec, &reader);
    let mut sample = Sample::default();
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
                scope.spawn(move || sender.send(program.record()));
                (running, last_start) = (running + 1, now);
            }
            let mut done = began.elapsed() >= budget;
            if let Ok(recording) = receiver.recv_timeout(Duration::from_millis(20)) {
                running -= 1;
                match recording.map(|recording| sample.add(&reader, recording)) {
                    Ok(true) => {}
                    Ok(false) => next_start = Instant::now() + CLOCK_PAUSE,
                    Err(failed) => error = Some(failed),
                }
                done |= error.is_some() || !stopping && sample.is_enough(spec);
            }
            program.stop.fetch_or(done, Relaxed);
        }
    })?;
    Ok(sample)
}

impl Sample {
    /// Returns whether the run was new.
    fn add(&mut self, reader: &Reader, Recording { output, errors, end }: Recording) -> bool {
        if self.outputs.contains(&output) {
            self.repeats += usize::from(end != End::Stopped);
            self.repeating_since.get_or_insert_with(Instant::now);
            return false;
        }
        self.runs.push(Run::new(reader, &output, end).with_errors(&errors));
        self.bytes += output.len();
        self.outputs.insert(output);
        self.repeating_since = None;
        true
    }

    fn is_enough(&mut self, spec: &RaceSpec) -> bool {
        let at_limit = self.runs.last().is_some_and(|run| matches!(run.end, End::Hung(_) | End::Flooded(_)));
        let fixed_seed = self.repeats >= 3 && self.repeating_since.is_some_and(|at| at.elapsed() >= FIXED_SEED_AFTER);
        let never_draws = self.runs.len() + self.repeats >= 3 && !self.runs.iter().any(Run::has_track);
        at_limit || fixed_seed || never_draws || self.bytes >= MOST_BYTES || self.gauge.is_full(spec, &self.runs)
    }
}
