//! One run of a command: records what it prints and answers its prompts.

use std::ffi::{OsStr, OsString};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::prompts::{ENTER, Prompt};
use super::{Console, ConsoleEvent};
use crate::core::error::Result;
use crate::engine::clock::RunClock;
use crate::engine::probe::FaultKind;
use crate::engine::sandbox::{Cause, Job, Limit};
use crate::kinds::race::evidence::{Failure, RacePart, Source};
use crate::kinds::race::reading::{Line, RaceReader};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::watch::{Exit, Output};

/// After this much silence the last line is read as a prompt.
const QUIET: Duration = Duration::from_millis(2);
/// After this much, the program may be waiting for Enter without saying so. Longer than the usual sleep of a tick.
const PATIENCE: Duration = Duration::from_millis(1500);
/// An answer that is not read in this time is taken back, so that it cannot answer a later prompt.
const OFFER: Duration = Duration::from_millis(40);
/// A program whose pauses in one run add up to this is worth running several times at once.
const SLOW: Duration = Duration::from_millis(200);
const TAIL_BYTES: usize = 4096;
const ERROR_LINES: usize = 5;
/// No track is nearly as long as this many bytes.
const ENDLESS_LINE: usize = 100_000;

/// What the runs of one command share.
pub struct CommandSetup<'a> {
    name: &'a OsStr,
    arguments: &'a [OsString],
    spec: &'a RaceSpec,
    reader: &'a RaceReader,
    pub stop: AtomicBool,
    pub sleeps: AtomicBool,
    runs: AtomicU64,
    /// For each stage, whether a run has read a line there that it did not ask for.
    waits_unprompted: [AtomicBool; 4],
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    BeforeRace,
    Racing,
    Decided,
    /// The time is printed too, or none is due.
    Finished,
}

/// An answer that is typed, and not yet known to be read.
struct TypedAnswer {
    made: Instant,
    prompt: Option<Prompt>,
    stage: Stage,
}

pub struct Recording {
    pub output: String,
    /// The end of its standard error.
    pub errors: String,
    pub end: Exit,
    was_answered: bool,
}

struct Session<'a> {
    program: &'a CommandSetup<'a>,
    console: Console,
    output: Vec<u8>,
    /// Standard error since the last output or answer. Python's prompts go there.
    errors: Vec<u8>,
    last_heard: Instant,
    paused: Duration,
    /// When to answer next, and how many answers were read since the program last printed.
    next_answer: Option<Instant>,
    answers: usize,
    offer: Option<TypedAnswer>,
    /// The last question that it asked and we could only guess at.
    guessed: Option<String>,
    was_answered: bool,
}

impl<'a> CommandSetup<'a> {
    pub fn new(name: &'a OsStr, arguments: &'a [OsString], spec: &'a RaceSpec, reader: &'a RaceReader) -> Self {
        let (stop, sleeps, runs, waits_unprompted) = Default::default();
        Self { name, arguments, spec, reader, stop, sleeps, runs, waits_unprompted }
    }

    pub fn record(&self) -> Result<Recording> {
        let (console, [stdin, stdout, stderr]) = Console::open()?;
        let (program, args) = (self.name.to_owned(), self.arguments.to_vec());
        let clock = RunClock::for_run(self.runs.fetch_add(1, Relaxed));
        let environment = clock.environment();
        let mut child =
            Job { program, args, folder: ".".into(), environment, stdin, stdout, stderr }.start(&self.spec.limits)?;
        let (began, mut session) = (Instant::now(), Session::new(self, console));
        let mut cause = None;
        let mut end = loop {
            let shown = session.console.read(if session.last_heard.elapsed() < OFFER { QUIET } else { OFFER / 4 })?;
            let (closed, silent) = (matches!(shown, ConsoleEvent::Closed), matches!(shown, ConsoleEvent::Nothing));
            session.hear(shown);
            if session.output.len() as u64 > self.spec.limits.output_mb.saturating_mul(1 << 20) {
                let limit = self.spec.limits.output_mb;
                let part = if session.output.iter().rev().take(ENDLESS_LINE).any(|byte| b"\r\n".contains(byte)) {
                    RacePart::Race
                } else {
                    RacePart::Drawing
                };
                break failure(FaultKind::Flood, part, format!("prints without end (more than {limit} MB)"));
            } else if let Some(cause) = cause.filter(|_| closed || silent) {
                // Only now, for it may have printed between our last read and its end.
                break self.end(cause, session.last_heard.elapsed() * 2 > began.elapsed());
            } else if closed || silent {
                cause = child.try_finish().map(|ending| ending.cause);
            }
            if cause.is_none() && self.stop.load(Relaxed) {
                break Exit::Stopped;
            } else if cause.is_none() && closed {
                std::thread::sleep(QUIET / 4);
            } else if cause.is_none() && silent && session.is_done_else_answer() {
                break Exit::Returned;
            }
        };
        session.settle_offer();
        let (output, errors) = (text(&session.output), text(&session.errors));
        if let Some(question) = session.guessed
            && !self.reader.lines(&output).iter().any(Line::is_track)
        {
            end = Exit::Asked(question);
        }
        Ok(Recording { output, errors, end, was_answered: session.was_answered })
    }

    fn stage(&self, recent: &str) -> Stage {
        let lines = self.reader.lines(recent);
        let Some(track) = lines.iter().rposition(Line::is_track) else { return Stage::BeforeRace };
        let timed = self.spec.output.elapsed.is_none() || lines[track..].iter().any(|line| line.elapsed.is_some());
        match lines[track..].iter().any(|line| !line.verdicts.is_empty()) {
            false => Stage::Racing,
            true if timed => Stage::Finished,
            true => Stage::Decided,
        }
    }

    fn end(&self, cause: Cause, fell_silent: bool) -> Exit {
        match cause {
            Cause::Exited(0) => Exit::Returned,
            Cause::Exited(code) => failure(FaultKind::Crash, RacePart::Race, format!("stops with exit code {code}")),
            Cause::Killed(signal) => {
                failure(FaultKind::Crash, RacePart::Race, format!("crashes ({})", Console::signal_name(signal)))
            }
            // It was still racing, and only slow: some sleep by spinning.
            Cause::Limit(Limit::Cpu | Limit::Wall) if !fell_silent => Exit::Stopped,
            Cause::Limit(limit) => {
                failure(FaultKind::Hang, RacePart::Race, format!("is stopped at {}", limit.describe(&self.spec.limits)))
            }
        }
    }
}

impl<'a> Session<'a> {
    fn new(program: &'a CommandSetup<'a>, console: Console) -> Self {
        Self {
            program,
            console,
            output: Vec::new(),
            errors: Vec::new(),
            last_heard: Instant::now(),
            paused: Duration::ZERO,
            next_answer: None,
            answers: 0,
            offer: None,
            guessed: None,
            was_answered: false,
        }
    }

    fn hear(&mut self, shown: ConsoleEvent) {
        let (ConsoleEvent::Output(bytes) | ConsoleEvent::Errors(bytes)) = &shown else { return };
        self.settle_offer();
        if matches!(shown, ConsoleEvent::Output(_)) {
            if !self.output.is_empty() && self.last_heard.elapsed() >= QUIET {
                self.paused += self.last_heard.elapsed();
                self.program.sleeps.fetch_or(self.paused >= SLOW, Relaxed);
            }
            self.output.extend(bytes);
        } else {
            self.errors.extend(bytes);
            self.errors.drain(..self.errors.len().saturating_sub(TAIL_BYTES));
        }
        (self.last_heard, self.next_answer, self.answers) = (Instant::now(), None, 0);
    }

    /// Call when the program is silent. Returns true if its race is over, and it only lingers or offers another.
    fn is_done_else_answer(&mut self) -> bool {
        if self.offer.as_ref().is_some_and(|offer| offer.made.elapsed() >= OFFER) {
            self.settle_offer();
        }
        let (now, silence) = (Instant::now(), self.last_heard.elapsed());
        if self.offer.is_some() || self.next_answer.is_some_and(|due| now < due) {
            return false;
        }
        let (recent, errors) = (text(tail(&self.output)), text(&self.errors));
        let prompt = Prompt::ending(&errors).filter(|_| !errors.ends_with('\n')).or_else(|| Prompt::ending(&recent));
        let may_wait = self.program.waits_unprompted.iter().any(|waits| waits.load(Relaxed));
        if prompt.is_none() && !may_wait && silence < PATIENCE {
            self.next_answer = Some(self.last_heard + PATIENCE);
            return false;
        }
        let stage = self.program.stage(&recent);
        let offers_replay = stage >= Stage::Decided && prompt.as_ref().is_some_and(|prompt| prompt.offers_replay);
        // What reads like a question may be a remark, with the time still to come.
        let lingers = silence >= PATIENCE * 2;
        if offers_replay && (lingers || stage == Stage::Finished) || lingers && stage == Stage::Finished {
            self.program.sleeps.fetch_or(lingers, Relaxed);
            return true;
        }
        // In the middle of a line it is more likely held up than waiting.
        let settled = recent.is_empty() || recent.ends_with(['\n', '\r']) || silence >= OFFER;
        let expected = self.program.waits_unprompted[stage as usize].load(Relaxed) && settled;
        if !offers_replay && (prompt.is_some() || expected || silence >= PATIENCE) {
            self.console.type_line(prompt.as_ref().map_or(ENTER, |prompt| prompt.answer(self.answers)));
            self.offer = Some(TypedAnswer { made: now, prompt, stage });
        }
        self.next_answer = Some(now + OFFER * 2);
        false
    }

    /// If the program read our answer, shows that as a terminal would: the prompt, and the end of its line.
    fn settle_offer(&mut self) {
        let Some(TypedAnswer { prompt, stage, .. }) = self.offer.take() else { return };
        if self.console.take_back() {
            return;
        }
        if self.output.last().is_some_and(|last| !b"\r\n".contains(last)) {
            self.output.push(b'\n');
        }
        match prompt {
            Some(prompt) => {
                if !std::mem::take(&mut self.errors).is_empty() {
                    self.output.extend(format!("{}\n", prompt.text).bytes());
                }
                self.guessed = (prompt.answer(self.answers) != ENTER).then_some(prompt.text).or(self.guessed.take());
            }
            None => self.program.waits_unprompted[stage as usize].store(true, Relaxed),
        }
        self.answers += 1;
        self.was_answered = true;
    }
}

impl Recording {
    pub fn into_output(self) -> Output {
        let errors: Vec<String> =
            self.errors.lines().filter(|line| !line.trim().is_empty()).map(String::from).collect();
        let source = Source::Command(errors[errors.len().saturating_sub(ERROR_LINES)..].into());
        Output { was_answered: self.was_answered, ..Output::by_chance(self.output, self.end, source) }
    }
}

fn failure(kind: FaultKind, part: RacePart, what: String) -> Exit {
    Exit::Failed(Failure { what, kind, part, place: None, fatal: true, turn: None })
}

/// The last whole lines.
fn tail(bytes: &[u8]) -> &[u8] {
    if bytes.len() <= TAIL_BYTES {
        return bytes;
    }
    let tail = &bytes[bytes.len() - TAIL_BYTES..];
    &tail[tail.iter().position(|&byte| byte == b'\n').unwrap_or(0)..]
}

fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
