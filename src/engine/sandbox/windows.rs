//! Job objects on Windows, which gets the limits and no confinement.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, io, ptr};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_ACTIVE_PROCESS,
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JOBOBJECTINFOCLASS,
    JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, DETACHED_PROCESS, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_VM_READ,
};

use super::watch::{Budget, MEGABYTE, Usage};
use super::{Cause, Protection};
use crate::core::error::Result;

/// A job's limit counts what is committed, and runtimes commit far more than they touch.
const UNTOUCHED_BYTES: u64 = 2048 * MEGABYTE;

/// By the number of their leader, for the handler of Ctrl-C.
static JOBS: Mutex<BTreeMap<u32, Arc<JobObject>>> = Mutex::new(BTreeMap::new());

#[link(name = "ntdll")]
unsafe extern "system" {
    /// `ResumeThread` needs a handle that `Command` keeps to itself.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// Without these, a JVM finds neither the system's libraries nor a temporary folder.
pub fn clean_environment() -> Vec<(&'static str, OsString)> {
    ["SystemRoot", "TEMP", "TMP"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))).collect()
}

/// Makes the command wait for its job, and keeps the console's Ctrl-C from it.
pub fn prepare(command: &mut Command, budget: &Budget, _: &Protection, _: Option<&[PathBuf]>) -> Result<()> {
    // Other commands keep the console, or each program that they start would open a window.
    command.creation_flags(CREATE_SUSPENDED | if budget.alone { DETACHED_PROCESS } else { CREATE_NEW_PROCESS_GROUP });
    Ok(())
}

/// Keeps Ctrl-C, Ctrl-Break and the closing of the console's window from the command.
pub fn detach(command: &mut Command) {
    command.creation_flags(DETACHED_PROCESS);
}

/// The janitor has no jobs and needs none: Windows ends them when we end.
pub fn kill_group(id: u32) {
    jobs().get(&id).inspect(|job| job.kill());
}

pub fn cause(status: ExitStatus) -> Cause {
    Cause::Exited(status.code().unwrap_or(-1))
}

fn jobs() -> MutexGuard<'static, BTreeMap<u32, Arc<JobObject>>> {
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process and all that it starts.
pub struct ProcessGroup {
    pub leader: process::Child,
    job: Arc<JobObject>,
}

impl ProcessGroup {
    pub fn new(mut leader: process::Child, budget: &Budget) -> io::Result<ProcessGroup> {
        let job = Arc::new(JobObject::running(&leader, budget).inspect_err(|_| drop(leader.kill()))?);
        jobs().insert(leader.id(), Arc::clone(&job));
        Ok(ProcessGroup { leader, job })
    }

    pub fn leader_has_exited(&mut self) -> bool {
        !matches!(self.leader.try_wait(), Ok(None))
    }

    /// A job does not count threads, so each process counts as one.
    pub fn usage(&self, _leader_only: bool) -> Usage {
        let account: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION = self.job.query(JobObjectBasicAccountingInformation);
        let members: ProcessIdList = self.job.query(JobObjectBasicProcessIdList);
        let ids = members.ids.as_flattened().iter().take(members.listed as usize);
        Usage {
            cpu: Duration::from_nanos((account.TotalUserTime + account.TotalKernelTime) as u64 * 100),
            memory_bytes: ids.filter_map(|&id| resident_bytes(id as u32)).sum(),
            threads: account.ActiveProcesses.into(),
            awake: None,
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        jobs().remove(&self.leader.id());
    }
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for 1,024.
#[derive(Default)]
#[repr(C)]
struct ProcessIdList {
    assigned: u32,
    listed: u32,
    ids: [[usize; 32]; 32],
}

struct JobObject(OwnedHandle);

impl JobObject {
    /// Takes in a suspended process and lets it run, so that nothing that it starts is outside.
    fn running(leader: &process::Child, budget: &Budget) -> io::Result<JobObject> {
        // SAFETY: the call returns a handle that is ours, or null.
        let job = JobObject(unsafe { owned(CreateJobObjectW(ptr::null(), ptr::null())) }?);
        let limits = limits_behind(budget);
        let (handle, size) = (job.0.as_raw_handle(), size_of_val(&limits) as u32);
        // SAFETY: both handles are open, and the structure has the size that is given.
        let held = unsafe {
            SetInformationJobObject(handle, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size) != 0
                && AssignProcessToJobObject(handle, leader.as_raw_handle()) != 0
        };
        if !held {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(leader.as_raw_handle()) } {
            0.. => Ok(job),
            status => Err(io::Error::other(format!("Windows did not let it start (status {status:#x})"))),
        }
    }

    fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    fn query<T: Default>(&self, class: JOBOBJECTINFOCLASS) -> T {
        let mut answer = T::default();
        let (job, size) = (self.0.as_raw_handle(), size_of::<T>() as u32);
        // SAFETY: the handle is open, and the structure holds only numbers and has the size that is given.
        unsafe { QueryInformationJobObject(job, class, (&raw mut answer).cast(), size, ptr::null_mut()) };
        answer
    }
}

/// The system's limits lie behind the watcher's, which can name the one that was passed.
fn limits_behind(budget: &Budget) -> JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
        | JOB_OBJECT_LIMIT_ACTIVE_PROCESS
        | JOB_OBJECT_LIMIT_JOB_MEMORY;
    let processes = if budget.alone { 1 } else { budget.threads.saturating_add(1) };
    limits.BasicLimitInformation.ActiveProcessLimit = processes.try_into().unwrap_or(u32::MAX);
    limits.JobMemoryLimit = budget.memory_bytes.saturating_add(UNTOUCHED_BYTES).try_into().unwrap_or(usize::MAX);
    limits
}

fn resident_bytes(id: u32) -> Option<u64> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the first call returns a handle that is ours, or null. The structure has the size that is given.
    let read = unsafe {
        let process = owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ, 0, id)).ok()?;
        K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size_of_val(&counters) as u32)
    };
    (read != 0).then_some(counters.WorkingSetSize as u64)
}

/// # Safety
/// `handle` is null, or open and nobody else's.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    unsafe { HandleOrNull::from_raw_handle(handle) }.try_into().map_err(|_| io::Error::last_os_error())
}
