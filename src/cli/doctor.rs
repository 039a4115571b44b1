//! `racecheck doctor`

use std::io::Write;

use indexmap::IndexSet;

use super::ExitReason;
use crate::core::Limits;
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::engine::java::{self, Compiled, Compiler, Jdk};
use crate::engine::sandbox::Protection;

#[derive(clap::Args)]
pub struct DoctorArguments {}

pub fn run(_arguments: &DoctorArguments) -> Result<ExitReason> {
    let protection = Protection::in_force()?;
    let mut rejected = IndexSet::new();
    let jdk = Jdk::find_noting(&mut rejected);
    match &jdk {
        Ok(jdk) => {
            row("JDK", &format!("{} in {}", jdk.version, jdk.home.display()));
            rejected.iter().for_each(|reason| row("Not used", reason));
        }
        Err(_) => row("JDK", "none that can be used"),
    }
    row("Cache", &cache());
    show(&protection);
    try_compiling(&jdk?)?;
    row("Trial", "a small program compiled under these protections");
    row("Ready", "to check your own program and to grade a class");
    Ok(ExitReason::Success)
}

fn row(label: &str, text: &str) {
    // A closed pipe is no fault of the machine's.
    let _ = writeln!(anstream::stdout(), "{label:<11}{text}");
}

fn cache() -> String {
    let instead = "so every run is slower; set RACECHECK_CACHE to a folder of yours";
    match java::cache_folder() {
        None => format!("none, {instead}"),
        Some(folder) => match std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
            Ok(_) => folder.display().to_string(),
            Err(_) => format!("{} cannot be written, {instead}", folder.display()),
        },
    }
}

fn show(protection: &Protection) {
    let limits = if cfg!(windows) { "CPU time, wall time, memory" } else { "CPU time, wall time, memory, threads" };
    row("Limits", &format!("{limits}, output and file size"));
    row("Java", "a listed part of it: no network, no processes, no reflection, no files outside the run's folder");
    row("System", &protection.describe());
    if let Some(setting) = &protection.lowered_by {
        row("Lowered", &format!("by {setting}"));
    }
}

fn try_compiling(jdk: &Jdk) -> Result<()> {
    let file = SourceFile { name: "Trial.java".into(), saved_as: "Trial.java".into(), text: "class Trial {}".into() };
    match Compiler::new(jdk, &Limits::default())?.compile(&[file])? {
        Compiled::Classes(_) => Ok(()),
        Compiled::Errors(errors) => {
            let messages: Vec<_> = errors.into_iter().map(|error| error.message).collect();
            Err(Error::Machine(format!("the JDK cannot compile an empty class: {}", messages.join("; "))))
        }
    }
}
