//! Job objects on Windows, which gets the limits and no confinement.

use std::ffi::OsString;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command, ExitStatus};
use std::time::Duration;
use std::{env, io, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use super::watch::{Budget, Usage};
use super::{Cause, Protection};
use crate::core::error::Result;

/// Without these, a JVM finds neither the system's libraries nor a temporary folder.
pub fn clean_environment() -> Vec<(&'static str, OsString)> {
    ["SystemRoot", "TEMP", "TMP"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))).collect()
}

/// The watcher alone holds the limits.
pub fn prepare(command: &mut Command, _: &Budget, _: &Protection, _: Option<&[PathBuf]>) -> Result<()> {
    detach(command);
    Ok(())
}

/// Keeps the console's Ctrl-C from the command.
pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Windows ends each job itself when we end.
pub fn kill_group(_id: u32) {}

pub fn cause(status: ExitStatus) -> Cause {
    Cause::Exited(status.code().unwrap_or(-1))
}

/// A process and all that it starts.
pub struct Group {
    leader: process::Child,
    job: OwnedHandle,
}

impl Group {
    pub fn new(mut leader: process::Child) -> io::Result<Group> {
        let job = job_holding(&mut leader).inspect_err(|_| drop(leader.kill()))?;
        Ok(Group { leader, job })
    }

    pub fn id(&self) -> u32 {
        self.leader.id()
    }

    pub fn leader_has_exited(&mut self) -> bool {
        !matches!(self.leader.try_wait(), Ok(None))
    }

    /// A job does not count threads, so each process counts as one.
    pub fn usage(&self, _leader_only: bool) -> Usage {
        let account: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION = self.query(JobObjectBasicAccountingInformation);
        let peaks: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = self.query(JobObjectExtendedLimitInformation);
        Usage {
            cpu: Duration::from_nanos((account.TotalUserTime + account.TotalKernelTime) as u64 * 100),
            memory_bytes: peaks.PeakJobMemoryUsed as u64,
            threads: account.ActiveProcesses.into(),
            awake: None,
        }
    }

    pub fn kill(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.leader.wait()
    }

    fn query<T: Default>(&self, class: JOBOBJECTINFOCLASS) -> T {
        let mut answer = T::default();
        let (job, size) = (self.job.as_raw_handle(), size_of::<T>() as u32);
        // SAFETY: the handle is open, and the structure holds only numbers and has the size that is given.
        unsafe { QueryInformationJobObject(job, class, (&raw mut answer).cast(), size, ptr::null_mut()) };
        answer
    }
}

fn job_holding(leader: &mut process::Child) -> io::Result<OwnedHandle> {
    // SAFETY: the call returns a handle that is ours, or null.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (handle, size) = (job.as_raw_handle(), size_of_val(&limits) as u32);
    // SAFETY: both handles are open, and the structure has the size that is given.
    let held = unsafe {
        SetInformationJobObject(handle, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size) != 0
            && AssignProcessToJobObject(handle, leader.as_raw_handle()) != 0
    };
    let error = io::Error::last_os_error();
    // A process that has already ended cannot join a job, and need not.
    if held || leader.try_wait()?.is_some() { Ok(job) } else { Err(error) }
}
