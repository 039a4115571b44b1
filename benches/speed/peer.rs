//! `check50`, the checker that many courses hand out, with the checks in the folder of that name.

use std::path::Path;
use std::process::Command;

use crate::class::Submission;
use crate::cost::{self, Cost};
use crate::{Outcome, baseline};

/// Its name and version, if it is installed.
pub fn version() -> Option<String> {
    let answer = Command::new("check50").arg("--version").output().ok().filter(|answer| answer.status.success())?;
    Some(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
}

/// Fails unless both checks pass, so it takes a correct submission.
pub fn check(submission: &Submission) -> Outcome<Cost> {
    let checks = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed/check50");
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(baseline::jdk_tools().into_iter().chain(std::env::split_paths(&inherited)))?;
    let mut command = Command::new("check50");
    // With --dev it stays off the network.
    command.arg("--dev").arg(checks).args(["--output", "json"]);
    command.env("MAIN_CLASS", &submission.main_class).env("PATH", path).env("PYTHONDONTWRITEBYTECODE", "1");
    command.current_dir(submission.file.parent().ok_or("a submission lies in a folder")?);
    Ok(cost::of_command(&mut command, None)?.0)
}
