//! Runs a compiled program with its dice under control. It reports what happened and judges nothing.

mod allowed;
mod code;
mod counting;
mod delays;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod helper;
mod instrument;
mod pool;
mod powers;
mod program;
mod redirect;
mod run;
mod script;
mod sharing;
mod spots;
mod stand_ins;
mod statics;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::path::PathBuf;

pub use pool::ProbePool;
pub use powers::{Power, PowerUse};
pub use program::{Method, PointId, Program, SiteId, Unreadable};
pub use run::{Draw, Effect, End, Fault, FaultKind, Run, Stack, Tick};
pub use script::{Address, Detail, Dice, Faces, LimitOrder, MOST_DRAWS, Rest, Script, Setup, TickScript, Watch};
pub use spots::{CodeSpot, Passage, SpotKind};

use crate::core::error::Result;
use crate::engine::java::Jdk;
use crate::engine::sandbox::{Child, Ending, Isolated};

use delays::{DelayTrial, Delays, STEPS_OF_A_SLOW_RUN};
use helper::HELPER;
use wire::WireWriter;

const READY: u8 = 0;
const LOAD: u8 = 1;
const RUN: u8 = 2;
/// The classes of earlier programs take up memory until a full collection.
const MOST_PROGRAMS: usize = 64;
/// Room in a reply for everything but the output.
const REPLY_OVERHEAD: u64 = 64 << 20;

const OPTIONS: &[&str] = &[
    // A small nursery is used over and over, where a large one keeps touching fresh memory.
    "-XX:NewSize=4m",
    // A program is run many times, so its code is worth compiling soon.
    "-XX:Tier3InvocationThreshold=60",
    "-XX:Tier3MinInvocationThreshold=30",
    "-XX:Tier3CompileThreshold=500",
    "-XX:Tier3BackEdgeThreshold=3000",
];

/// Why the probe can tell no more.
#[derive(Debug)]
pub enum Halt {
    /// The JVM ended before it was given any of the program.
    NeverStarted(Ending),
    /// The JVM ended, for instance at a limit.
    Ended(Ending),
    /// Something other than the probe wrote to its pipe.
    Garbled,
    Unreadable(Unreadable),
    /// The program has used up the steps that one grading may take. The JVM can still be used.
    Exhausted,
}

/// A JVM for one program at a time.
pub struct Probe {
    jvm: Child,
    /// The program's working folder.
    folder: PathBuf,
    limits: crate::core::Limits,
    /// The race loop, the detail and the number of delays for which the classes in the JVM were rewritten, once there are any.
    loaded: Option<(Option<PointId>, Detail, usize)>,
    delays: Delays,
    has_greeted: bool,
    /// How many programs it has run before this one.
    predecessors: usize,
    /// Whether every run so far has left it as it was.
    is_spotless: bool,
}

impl Probe {
    /// Needs no classes yet, so the JVM can start while the compiler works.
    pub fn start(jdk: &Jdk, limits: &crate::core::Limits) -> Result<Probe> {
        let command = jdk.command(&HELPER, limits, OPTIONS)?;
        let folder = command.folder.path().to_owned();
        let jvm = Isolated { renewable: true, ..command }.start(limits)?;
        let (loaded, delays, has_greeted, predecessors) = Default::default();
        Ok(Probe { jvm, folder, limits: limits.clone(), loaded, delays, has_greeted, predecessors, is_spotless: true })
    }

    pub fn is_fresh(&self) -> bool {
        self.predecessors == 0
    }

    /// Whether what it has seen of its present program may be an earlier one's doing.
    pub fn is_suspect(&self) -> bool {
        !self.is_fresh() && !self.is_spotless
    }

    /// Makes it ready for another program, unless `last` may have left something behind.
    pub fn after(self, last: &Program) -> Option<Probe> {
        let is_fit = self.is_spotless && last.leaves_no_trace && !self.limits.is_unconfined;
        self.jvm.renew_budget();
        let next = Probe { loaded: None, delays: Delays::default(), predecessors: self.predecessors + 1, ..self };
        (is_fit && next.predecessors < MOST_PROGRAMS).then_some(next)
    }

    /// Lets it wait for a program as long as it takes, unless it has ended.
    pub fn idling(mut self) -> Option<Probe> {
        self.jvm.expecting_reply(false);
        self.jvm.try_finish().is_none().then_some(self)
    }

    pub fn run(&mut self, program: &Program, script: &Script) -> std::result::Result<Run, Halt> {
        loop {
            let cut = self.delays.cut.clone();
            let most_steps =
                if script.setup.skips_delays && !self.delays.slow_anyway { STEPS_OF_A_SLOW_RUN } else { 0 };
            let run = self.run_once(program, script, &cut, &DelayTrial { most_steps, ..DelayTrial::default() })?;
            if !script.setup.skips_delays {
                return Ok(run);
            }
            let mut delays = std::mem::take(&mut self.delays);
            let found = delays.learn(program, &run, |trial| self.run_once(program, script, &cut, trial));
            self.delays = delays;
            match (found?, most_steps > 0 && run.steps > most_steps as u64) {
                (true, _) => {}
                (false, true) => self.delays.slow_anyway = true,
                (false, false) => return Ok(run),
            }
        }
    }

    fn run_once(
        &mut self,
        program: &Program,
        script: &Script,
        cut: &BTreeSet<PointId>,
        trial: &DelayTrial,
    ) -> std::result::Result<Run, Halt> {
        let run =
            self.reply(program, script, cut, trial).and_then(|reply| Run::read(&reply, program).ok_or(Halt::Garbled));
        self.is_spotless &= run.as_ref().is_ok_and(sharing::is_spotless);
        run
    }

    fn reply(
        &mut self,
        program: &Program,
        script: &Script,
        cut: &BTreeSet<PointId>,
        trial: &DelayTrial,
    ) -> std::result::Result<Vec<u8>, Halt> {
        if !std::mem::replace(&mut self.has_greeted, true) && !self.is_ready() {
            return Err(Halt::NeverStarted(self.jvm.finish()));
        }
        if self.loaded.is_none() || program.may_write_files {
            self.lay_out(program).map_err(|why| Halt::Unreadable(Unreadable(format!("a data file: {why}"))))?;
        }
        let mut request = WireWriter::default();
        let wanted = Some((script.setup.tick, script.setup.detail, cut.len()));
        if self.loaded != wanted {
            request.byte(LOAD);
            program.write(&script.setup, cut, !self.limits.is_unconfined, &mut request).map_err(Halt::Unreadable)?;
            self.loaded = wanted;
        }
        let token: i64 = rand::random();
        request.byte(RUN).long(token);
        script.write(program, &self.limits, trial, &mut request);
        self.jvm.expecting_reply(true);
        let reply = self.exchange(&request.into_bytes(), token);
        self.jvm.expecting_reply(false);
        match reply {
            Ok(reply) => reply.ok_or(Halt::Garbled),
            Err(_) => Err(Halt::Ended(self.jvm.finish())),
        }
    }

    /// Leaves only the data files in the folder, since a run must not depend on what an earlier one saved.
    fn lay_out(&self, program: &Program) -> std::io::Result<()> {
        for left in std::fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()) {
            // Windows keeps a file that is still open.
            let _ = std::fs::remove_file(&left).or_else(|_| std::fs::remove_dir_all(&left));
        }
        program.resources.iter().try_for_each(|(name, bytes)| {
            let path = self.folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| std::fs::write(&path, bytes))
        })
    }

    fn is_ready(&mut self) -> bool {
        let mut greeting = [0];
        self.jvm.stdout.as_mut().is_some_and(|output| output.read_exact(&mut greeting).is_ok()) && greeting == [READY]
    }

    /// `None` if what comes back is not the probe's reply.
    fn exchange(&mut self, request: &[u8], token: i64) -> std::io::Result<Option<Vec<u8>>> {
        let (Some(input), Some(output)) = (&mut self.jvm.stdin, &mut self.jvm.stdout) else {
            return Err(std::io::ErrorKind::BrokenPipe.into());
        };
        input.write_all(request)?;
        let (mut echoed, mut length) = ([0; 8], [0; 4]);
        output.read_exact(&mut echoed)?;
        if i64::from_be_bytes(echoed) != token {
            return Ok(None);
        }
        output.read_exact(&mut length)?;
        let length = u32::from_be_bytes(length);
        if u64::from(length) > (self.limits.output_mb << 20) + REPLY_OVERHEAD {
            return Ok(None);
        }
        let mut reply = vec![0; length as usize];
        output.read_exact(&mut reply)?;
        Ok(Some(reply))
    }
}
