//! Limits and confinement for child processes.

mod child;
mod cleanup;
mod protection;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod watch;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub use child::Child;
pub use cleanup::{TempFolder, Unfinished, init};
pub use protection::Protection;

use crate::core::Limits;
use crate::core::error::{Error, Result};
use watch::Budget;

/// How a child ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ending {
    pub cause: Cause,
    /// The last few thousand bytes, if standard error was a pipe.
    pub stderr: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Exited(i32),
    Limit(Limit),
    /// By this signal, and not for a limit.
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no signals"))]
    Killed(i32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Cpu,
    Wall,
    /// One file, or all that the run's folder holds.
    FileSize,
    Memory,
    Threads,
    /// Every thread slept for seconds while a reply was due.
    Blocked,
}

impl Limit {
    /// "the limit of 8 s of CPU time"
    pub fn describe(self, limits: &Limits) -> String {
        let (amount, unit) = match self {
            Limit::Cpu => (limits.cpu_seconds, "s of CPU time"),
            Limit::Wall => (limits.wall_seconds, "s of wall time"),
            Limit::FileSize => (limits.file_mb, "MB of files"),
            Limit::Memory => (limits.heap_mb, "MB of memory"),
            Limit::Threads => (limits.threads, "threads"),
            Limit::Blocked => {
                return format!("the limit of {} s with every thread waiting", watch::BLOCKED_AFTER.as_secs());
            }
        };
        format!("the limit of {amount} {unit}")
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.cause {
            Cause::Exited(code) => write!(f, "exit code {code}")?,
            Cause::Limit(limit) => write!(f, "stopped at a limit: {limit:?}")?,
            Cause::Killed(signal) => write!(f, "killed by signal {signal}")?,
        }
        match self.stderr.trim() {
            "" => Ok(()),
            stderr => write!(f, "\n{stderr}"),
        }
    }
}

/// A command that the user names. It gets the limits and the user's environment, and is not confined.
pub struct Job {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub folder: PathBuf,
    /// Added to the user's.
    pub environment: Vec<(&'static str, OsString)>,
    pub stdin: Stdio,
    pub stdout: Stdio,
    /// If piped, its tail is kept for [`Ending::stderr`].
    pub stderr: Stdio,
}

impl Job {
    pub fn start(self, limits: &Limits) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command.args(self.args).current_dir(self.folder).stdin(self.stdin).stdout(self.stdout).stderr(self.stderr);
        command.envs(self.environment);
        let budget = Budget::new(limits);
        platform::prepare(&mut command, &budget, &Protection::in_force()?, None)?;
        Child::spawn(command, budget, None).map_err(|error| {
            let message = format!("cannot run {}: {error}", self.program.display());
            match error.kind() {
                std::io::ErrorKind::NotFound | std::io::ErrorKind::PermissionDenied => Error::Input(message),
                _ => Error::Machine(message),
            }
        })
    }
}

/// A program that runs in a fresh folder with a clean environment, and talks over pipes.
pub struct Isolated {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub folder: TempFolder,
    /// What it may read besides its folder and the system's libraries. `None` leaves our own tools unconfined.
    pub readable: Option<Vec<PathBuf>>,
    pub protection: Protection,
    /// Whether it serves many requests, each with a budget of its own: see [`Child::renew_budget`].
    pub renewable: bool,
}

impl Isolated {
    pub fn start(self, limits: &Limits) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command.args(self.args).current_dir(self.folder.path()).env_clear().envs(platform::clean_environment());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let budget = Budget { renewable: self.renewable, alone: self.readable.is_some(), ..Budget::new(limits) };
        platform::prepare(&mut command, &budget, &self.protection, self.readable.as_deref())?;
        Child::spawn(command, budget, Some(self.folder))
            .map_err(|error| Error::Machine(format!("cannot run {}: {error}", self.program.display())))
    }
}
