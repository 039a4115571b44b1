//! Process groups and resource limits on Linux and macOS.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{self, Command, ExitStatus};

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

#[cfg(target_os = "linux")]
use super::linux as system;
#[cfg(target_os = "macos")]
use super::macos as system;
use super::watch::{Budget, MEGABYTE, Usage};
use super::{Cause, Limit, Protection};
use crate::core::error::Result;

/// Thread stacks count in full as data, though little of them is ever touched.
const STACKS_BYTES: u64 = 1024 * MEGABYTE;
const OPEN_FILES: u64 = 128;

pub fn clean_environment() -> Vec<(&'static str, OsString)> {
    let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
    vec![("LC_ALL", locale.into()), ("TZ", "UTC".into()), ("MALLOC_ARENA_MAX", "2".into())]
}

/// Makes the command lead a session of its own, with the kernel's limits behind the watcher's.
pub fn prepare(
    command: &mut Command,
    budget: &Budget,
    protection: &Protection,
    readable: Option<&[PathBuf]>,
) -> Result<()> {
    let mut limits = vec![(Resource::Core, 0, 0), (Resource::Fsize, budget.file_bytes, budget.file_bytes)];
    if !budget.renewable {
        let seconds = budget.cpu.as_secs();
        limits.push((Resource::Cpu, seconds.saturating_add(1), seconds.saturating_add(2)));
    }
    if budget.alone {
        limits.push((Resource::Nofile, OPEN_FILES, OPEN_FILES));
        // Not for other commands: sanitizers and some runtimes map far more than they use.
        if cfg!(target_os = "linux") {
            let bytes = budget.memory_bytes.saturating_add(STACKS_BYTES);
            limits.push((Resource::Data, bytes, bytes));
        }
    }
    let enter = move || {
        rustix::process::setsid()?;
        for &(resource, soft, hard) in &limits {
            let ceiling = rustix::process::getrlimit(resource).maximum.unwrap_or(i64::MAX as u64);
            let limit = Rlimit { current: Some(soft.min(ceiling)), maximum: Some(hard.min(ceiling)) };
            rustix::process::setrlimit(resource, limit)?;
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(enter) };
    system::confine(command, protection, readable)
}

/// Keeps the terminal's signals from the command.
pub fn detach(command: &mut Command) {
    command.process_group(0);
}

pub fn kill_group(id: u32) {
    if let Some(leader) = Pid::from_raw(id as i32).filter(|leader| !leader.is_init()) {
        let _ = rustix::process::kill_process_group(leader, Signal::KILL);
    }
}

pub fn cause(status: ExitStatus) -> Cause {
    match status.signal() {
        Some(libc::SIGXCPU) => Cause::Limit(Limit::Cpu),
        Some(libc::SIGXFSZ) => Cause::Limit(Limit::FileSize),
        Some(signal) => Cause::Killed(signal),
        None => Cause::Exited(status.code().unwrap_or(-1)),
    }
}

/// A process and all that it starts.
pub struct ProcessGroup {
    pub leader: process::Child,
}

impl ProcessGroup {
    pub fn new(leader: process::Child, _: &Budget) -> io::Result<ProcessGroup> {
        Ok(ProcessGroup { leader })
    }

    /// Does not reap the leader, so that the group's number stays ours until it is killed.
    pub fn leader_has_exited(&mut self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(rustix::process::waitid(WaitId::Pid(Pid::from_child(&self.leader)), options), Ok(None))
    }

    pub fn usage(&self, leader_only: bool) -> Usage {
        system::usage(self.leader.id(), leader_only)
    }
}
