//! The Landlock ruleset.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

/// The newest ABI whose rights we know.
const NEWEST: ABI = ABI::V10;

/// Where the dynamic loader and shared libraries are.
const LIBRARIES: &[&str] =
    &["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store", "/gnu/store", "/home/linuxbrew/.linuxbrew/Cellar"];

const SYSTEM_FILES: &[&str] = &[
    "/etc/ld.so.cache",
    "/etc/crypto-policies",
    "/usr/share/crypto-policies",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
];

/// The ABI that both the kernel and we know, or 0.
pub fn abi() -> u32 {
    const VERSION: u32 = 1;
    // SAFETY: with this flag the call only reports a number.
    let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, VERSION) };
    u32::try_from(abi).unwrap_or(0).min(NEWEST as u32)
}

/// Denies all that the ABI can deny, but for running `program`, reading `readable` and working in `folder`.
pub fn ruleset(abi: u32, program: &Path, folder: &Path, readable: &[PathBuf]) -> io::Result<OwnedFd> {
    let abi = ABI::from(abi as i32);
    let read = AccessFs::ReadFile | AccessFs::ReadDir;
    // No folders or links: a flat folder can always be measured and removed.
    let work = read | AccessFs::WriteFile | AccessFs::MakeReg | AccessFs::RemoveFile | AccessFs::Truncate;
    let build = || -> Result<Option<OwnedFd>, RulesetError> {
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
        if !AccessNet::from_all(abi).is_empty() {
            ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
        }
        if !Scope::from_all(abi).is_empty() {
            ruleset = ruleset.scope(Scope::from_all(abi))?;
        }
        let ruleset = ruleset
            .create()?
            .add_rules(path_beneath_rules(LIBRARIES, read | AccessFs::Execute))?
            .add_rules(path_beneath_rules([program], read | AccessFs::Execute))?
            .add_rules(path_beneath_rules(SYSTEM_FILES, read))?
            .add_rules(path_beneath_rules(readable, read))?
            .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile))?
            .add_rules(path_beneath_rules([folder], work & AccessFs::from_all(abi)))?;
        Ok(ruleset.into())
    };
    build().map_err(io::Error::other)?.ok_or_else(|| io::Error::other("the kernel made no Landlock ruleset"))
}

/// Safe between fork and exec.
pub fn enter(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    super::checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
}
