//! For tests that interrupt racecheck.
#![cfg(unix)]

/// A background job, or one under nohup, inherits ignored signals, and racecheck rightly keeps them so.
pub fn heed_signals(command: &mut std::process::Command) -> &mut std::process::Command {
    use std::os::unix::process::CommandExt;
    // SAFETY: only system calls between fork and exec, which neither allocate nor lock.
    unsafe {
        command.pre_exec(|| {
            for signal in [libc::SIGINT, libc::SIGHUP, libc::SIGTERM] {
                libc::signal(signal, libc::SIG_DFL);
            }
            Ok(())
        })
    }
}
