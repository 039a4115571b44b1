//! `racecheck replay`

use std::path::PathBuf;

use super::{ExitReason, complain, print};
use crate::core::error::{Error, Result};
use crate::engine::source::Facts;
use crate::engine::submission::Submission;
use crate::kinds::Spec;
use crate::kinds::{Evidence, Grader};
use crate::render::{log_line, printable};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  racecheck replay TortoiseAndHare.java tie\n  racecheck replay TortoiseAndHare.java timeout-hare"
)]
pub struct Arguments {
    /// A .java file, a folder or a zip
    path: PathBuf,
    /// The scenario that a finding names, such as tortoise-wins, tie, timeout-level or ordinary
    scenario: String,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
    spec: String,
}

pub fn run(arguments: &Arguments) -> Result<ExitReason> {
    let spec = Spec::load(&arguments.spec)?;
    let submission = Submission::open(&arguments.path, &spec.sought())?;
    let facts = Facts::read(&submission, &spec.sought());
    let evidence = Grader::new(&spec)?.examine(&submission, &facts)?;
    let runs = match &evidence {
        Evidence::Studied(_, study) => study.runs(),
        Evidence::Compared(_, study) => study.runs(),
        Evidence::Halted(_, reason) => return Err(Error::Input(format!("there is no run to replay. {reason}"))),
        Evidence::Rejected(_) => {
            return Err(Error::Input("the program does not compile; `racecheck check` shows why".to_owned()));
        }
    };
    let Some((_, run)) = runs.iter().find(|(name, _)| name.eq_ignore_ascii_case(arguments.scenario.trim())) else {
        let names: Vec<&str> = runs.iter().map(|(name, _)| *name).collect();
        return Err(Error::Input(format!(
            "this program has no scenario {}; it has {}",
            arguments.scenario,
            names.join(", ")
        )));
    };
    print(&run.output.lines().map(|line| log_line(&printable(line)) + "\n").collect::<String>())?;

    if let Some(fault) = run.faults().next() {
        let line =
            fault.place.as_ref().map_or(String::new(), |place| format!(" at {} line {}", place.file, place.line));
        let sequel = if run.fatal().is_some() { "" } else { "; the run went on without the rest of that method" };
        complain("note", &format!("the program {}{line}{sequel}", fault.describe(&spec.limits)));
    } else if !run.finished() {
        complain("note", "the run was stopped here; the program itself would go on");
    }
    Ok(ExitReason::Success)
}
