//! Which layers of confinement this machine offers.

use crate::core::error::{Error, Result};

/// Lowers the confinement, to try what an older kernel would give.
const VARIABLE: &str = "RACECHECK_CONFINEMENT";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Protection {
    /// The Landlock ABI in use, or 0 for none.
    pub landlock: u32,
    pub seccomp: bool,
    /// The setting that lowered it, such as `RACECHECK_CONFINEMENT=none`.
    pub lowered_by: Option<String>,
}

impl Protection {
    /// `Err` if the variable names no level.
    pub fn in_force() -> Result<Protection> {
        #[cfg(target_os = "linux")]
        let offered = super::linux::offered();
        #[cfg(not(target_os = "linux"))]
        let offered = Protection { landlock: 0, seccomp: false, lowered_by: None };
        offered.lowered_to(&std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy())
    }

    pub(super) fn lowered_to(self, level: &str) -> Result<Protection> {
        let (landlock, seccomp) = match (level, level.strip_prefix("landlock-").map(str::parse)) {
            ("", _) => return Ok(self),
            ("none", _) => (0, false),
            ("seccomp", _) => (0, true),
            (_, Some(Ok(abi))) => (abi, true),
            _ => {
                return Err(Error::Input(format!(
                    "{VARIABLE} is {level:?}; unset it, or use none, seccomp or landlock-N"
                )));
            }
        };
        Ok(Protection {
            landlock: self.landlock.min(landlock),
            seccomp: self.seccomp && seccomp,
            lowered_by: Some(format!("{VARIABLE}={level}")),
        })
    }

    pub fn describe(&self) -> String {
        let landlock = format!("Landlock (ABI {}) guards files", self.landlock);
        let seccomp = "seccomp guards the network and processes";
        match (self.landlock > 0, self.seccomp) {
            (true, true) => format!("beneath that, {landlock}, and {seccomp}"),
            (false, true) => format!("beneath that, {seccomp}; there is no Landlock for files"),
            (true, false) => format!("beneath that, {landlock}; there is no seccomp for the network"),
            (false, false) => "adds no confinement beneath that".into(),
        }
    }
}
