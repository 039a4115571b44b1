//! The seccomp filters.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::io;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};

/// Stands for the child's process id, which is known only after the fork.
const OWN_PID: u32 = 0x7ace_c4ec;

/// What a JVM may call with any arguments. Landlock decides which paths the file calls reach.
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_close, SYS_dup, SYS_dup3,
    SYS_pipe2, SYS_fsync, SYS_fdatasync, SYS_ftruncate, SYS_unlinkat, SYS_renameat2, SYS_getdents64, SYS_getcwd,
    SYS_chdir, SYS_fchdir, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_readlinkat,
    SYS_faccessat, SYS_faccessat2,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync, SYS_membarrier,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_getpriority, SYS_getcpu,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
    SYS_restart_syscall,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups,
    SYS_getrusage, SYS_getrandom, SYS_sysinfo, SYS_uname,
    SYS_execve, SYS_exit, SYS_exit_group,
];

/// Older forms of the same calls.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_arch_prctl, SYS_access, SYS_stat, SYS_lstat, SYS_readlink, SYS_unlink, SYS_rename, SYS_renameat, SYS_getdents,
    SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_time, SYS_getrlimit,
];
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[];

pub fn available() -> bool {
    // SAFETY: a kernel with filters answers EFAULT to the null pointer, and installs nothing.
    let answer = super::checked(unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, 0_usize) });
    TargetArch::try_from(ARCH).is_ok() && answer.is_err_and(|error| error.raw_os_error() == Some(EFAULT))
}

pub struct SyscallFilter(BpfProgram);

type SyscallRules = BTreeMap<i64, Vec<SeccompRule>>;

impl SyscallFilter {
    /// Allows what a JVM needs. All else fails with ENOSYS, on which the C library tries an older call.
    pub fn for_jvm() -> Result<SyscallFilter, BackendError> {
        let thread = CLONE_THREAD as u64;
        // Before ABI 3, Landlock lets a file that is opened only for reading be truncated.
        let opening = |flags| {
            let writing = |mode| when(&[(flags, MaskedEq(O_ACCMODE as u64), mode)]);
            [when(&[(flags, MaskedEq(O_TRUNC as u64), 0)]), writing(O_WRONLY as u32), writing(O_RDWR as u32)]
        };
        let conditional = [
            (SYS_openat, Vec::from(opening(2))),
            #[cfg(target_arch = "x86_64")]
            (SYS_open, Vec::from(opening(1))),
            (SYS_clone, vec![when(&[(0, MaskedEq(thread), thread as u32)])]),
            (SYS_kill, vec![when(&[(0, Eq, OWN_PID)])]),
            (SYS_tgkill, vec![when(&[(0, Eq, OWN_PID)])]),
            (SYS_prlimit64, vec![when(&[(0, Eq, 0)])]),
            (SYS_prctl, vec![when(&[(0, Eq, PR_SET_NAME as u32)]), when(&[(0, Eq, PR_GET_NAME as u32)])]),
            (SYS_ioctl, vec![when(&[(1, Eq, FIONREAD as u32)]), when(&[(1, Eq, TCGETS as u32)])]),
            // Neither F_SETOWN nor F_SETOWN_EX, which would have the kernel signal another process.
            (SYS_fcntl, vec![when(&[(1, Ne, 8), (1, Ne, 15)])]),
            // The JDK's file channels make a pair at start-up. It reaches nothing but itself.
            (SYS_socketpair, vec![when(&[(0, Eq, AF_UNIX as u32), (1, MaskedEq(0xf), SOCK_STREAM as u32)])]),
        ];
        let mut rules = unconditional(&[ALLOWED, ALLOWED_HERE].concat());
        for (call, cases) in conditional {
            rules.insert(call as _, cases.into_iter().collect::<Result<_, _>>()?);
        }
        SyscallFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))
    }

    /// Makes leaving the process group a call that succeeds and does nothing, so that killing the group kills all.
    pub fn keeping_the_group() -> Result<SyscallFilter, BackendError> {
        SyscallFilter::new(unconditional(&[SYS_setsid, SYS_setpgid]), SeccompAction::Errno(0), SeccompAction::Allow)
    }

    fn new(
        rules: SyscallRules,
        matched: SeccompAction,
        otherwise: SeccompAction,
    ) -> Result<SyscallFilter, BackendError> {
        SeccompFilter::new(rules, otherwise, matched, ARCH.try_into()?)?.try_into().map(SyscallFilter)
    }

    /// Safe between fork and exec.
    pub fn enter(&mut self) -> io::Result<()> {
        for instruction in self.0.iter_mut().filter(|instruction| instruction.k == OWN_PID) {
            instruction.k = std::process::id();
        }
        seccompiler::apply_filter(&self.0).map_err(|_| io::Error::last_os_error())
    }
}

fn unconditional(calls: &[c_long]) -> SyscallRules {
    calls.iter().map(|&call| (call as _, Vec::new())).collect()
}

/// A rule that holds if each numbered argument compares so with its value.
fn when(conditions: &[(u8, SeccompCmpOp, u32)]) -> Result<SeccompRule, BackendError> {
    let conditions = conditions.iter().map(|(argument, comparison, value)| {
        SeccompCondition::new(*argument, SeccompCmpArgLen::Dword, comparison.clone(), u64::from(*value))
    });
    SeccompRule::new(conditions.collect::<Result<_, _>>()?)
}
