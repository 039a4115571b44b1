//! Reads what a process group uses on macOS, which gets the limits and no confinement.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use libc::{c_int, pid_t, proc_taskinfo};

use super::Protection;
use super::watch::Usage;
use crate::core::error::Result;

/// More members than this are over any limit on threads.
const MEMBERS: usize = 4096;

#[repr(C)]
struct Timebase {
    numerator: u32,
    denominator: u32,
}

unsafe extern "C" {
    fn mach_timebase_info(timebase: *mut Timebase) -> c_int;
}

pub fn confine(_: &mut Command, _: &Protection, _: Option<&[PathBuf]>) -> Result<()> {
    Ok(())
}

/// Always the whole group, for nothing here keeps a JVM from starting processes.
pub fn usage(leader: u32, _leader_only: bool) -> Usage {
    let mut usage = Usage::default();
    for task in members(leader as pid_t).into_iter().filter_map(task) {
        usage.cpu += duration(task.pti_total_user + task.pti_total_system);
        usage.memory_bytes += task.pti_resident_size;
        usage.threads += task.pti_threadnum as u64;
        usage.awake = Some(usage.awake == Some(true) || task.pti_numrunning > 0);
    }
    usage
}

fn members(group: pid_t) -> Vec<pid_t> {
    let mut members: Vec<pid_t> = vec![0; MEMBERS];
    // SAFETY: the buffer has the size that is given.
    unsafe { libc::proc_listpgrppids(group, members.as_mut_ptr().cast(), size_of_val(&members[..]) as c_int) };
    members.retain(|&member| member > 0);
    members
}

fn task(process: pid_t) -> Option<proc_taskinfo> {
    let size = size_of::<proc_taskinfo>() as c_int;
    // SAFETY: the structure holds only numbers, and has the size that is given.
    unsafe {
        let mut task: proc_taskinfo = std::mem::zeroed();
        (libc::proc_pidinfo(process, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size) == size).then_some(task)
    }
}

/// The kernel counts in ticks, which are nanoseconds only on Intel processors.
fn duration(ticks: u64) -> Duration {
    let mut timebase = Timebase { numerator: 1, denominator: 1 };
    // SAFETY: the structure has the layout that the call fills in.
    unsafe { mach_timebase_info(&raw mut timebase) };
    Duration::from_nanos(ticks) * timebase.numerator / timebase.denominator.max(1)
}
