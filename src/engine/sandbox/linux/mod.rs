//! Confinement on Linux: Landlock for files, seccomp for the rest, and no capabilities.

mod files;
mod syscalls;
mod usage;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Signal, getpid, getppid};

pub use usage::usage;

use super::Protection;
use crate::core::error::{Error, Result};

pub fn offered() -> Protection {
    Protection { landlock: files::abi(), seccomp: syscalls::available(), lowered_by: None }
}

/// Ties the command's life to the thread that starts it and, given what it may read, confines it.
pub fn confine(command: &mut Command, protection: &Protection, readable: Option<&[PathBuf]>) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| Error::Machine(format!("cannot set up the sandbox: {error}"));
    let ruleset = match (readable, command.get_current_dir()) {
        (Some(readable), Some(folder)) if protection.landlock > 0 => {
            let program = Path::new(command.get_program());
            Some(files::ruleset(protection.landlock, program, folder, readable).map_err(|error| failed(&error))?)
        }
        _ => None,
    };
    let filter =
        if readable.is_some() { syscalls::SyscallFilter::for_jvm } else { syscalls::SyscallFilter::keeping_the_group };
    let mut filter = protection.seccomp.then(filter).transpose().map_err(|error| failed(&error))?;
    let confined = readable.is_some();
    let parent = getpid();
    let enter = move || {
        if confined {
            shed_privileges()?;
        }
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() != Some(parent) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        ruleset.as_ref().map_or(Ok(()), files::enter)?;
        filter.as_mut().map_or(Ok(()), syscalls::SyscallFilter::enter)
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

/// Gives up inherited descriptors and root's powers, but for the one that finds a JDK in another user's home.
fn shed_privileges() -> io::Result<()> {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    const DAC_READ_SEARCH: u32 = 1 << 2;
    let mut header = [CAPABILITY_VERSION_3, 0];
    // Effective, permitted and inheritable, for the low and then the high 32 capabilities.
    let mut sets = [0_u32; 6];
    // SAFETY: both arrays have the layout that the kernel expects, and outlive the calls.
    unsafe {
        // Kernels before 5.11 lack it, and offer no file confinement either.
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
        checked(libc::syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()))?;
        sets = [sets[0] & DAC_READ_SEARCH, sets[1] & DAC_READ_SEARCH, 0, 0, 0, 0];
        checked(libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()))?;
        checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize).into())
    }
}

fn checked(returned: libc::c_long) -> io::Result<()> {
    if returned < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
