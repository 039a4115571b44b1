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

    /// What is not confined, if anything.
    pub fn gap(&self) -> Option<&'static str> {
        match (self.landlock > 0, self.seccomp) {
            (true, true) => None,
            (false, true) => Some("programs can read and write your files"),
            (true, false) => Some("programs can use the network and start other programs"),
            (false, false) => Some("programs can read and write your files and use the network"),
        }
    }

    /// How to close the gap.
    pub fn remedy(&self) -> String {
        match &self.lowered_by {
            _ if !cfg!(target_os = "linux") => "grade on Linux, in a virtual machine or a container if need be".into(),
            Some(setting) => format!("remove {setting} from the environment"),
            None if self.landlock == 0 => "use Linux 5.13 or later with landlock in the lsm= boot option; \
                in a container, its runtime must allow the landlock system calls"
                .into(),
            None => "use a kernel built with CONFIG_SECCOMP_FILTER, on x86-64, ARM64 or RISC-V".into(),
        }
    }
}

/// `Err` says what is missing of file and network confinement on this machine.
pub fn confines_files_and_network() -> std::result::Result<(), String> {
    let protection = Protection::in_force().map_err(|error| error.to_string())?;
    protection.gap().map_or(Ok(()), |gap| Err(format!("{gap} (to confine them, {})", protection.remedy())))
}
