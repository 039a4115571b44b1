//! `racecheck replay`

use std::path::PathBuf;

use super::{ExitReason, complain, print};
use crate::core::error::{Error, Result};

use crate::engine::submission::Submission;
use crate::kinds::{Grader, Spec, running};
use crate::render::{log_line, printable};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  racecheck replay TortoiseAndHare.java tie\n  racecheck replay TortoiseAndHare.java timeout-hare"
)]
pub struct ReplayArguments {
    /// A .java file, a folder or a zip
    path: PathBuf,
    /// The scenario that a finding names, such as tortoise-wins, tie, timeout-level or ordinary
    scenario: String,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
    spec: String,
    /// Let the program use all of Java, as `check --unconfined` does
    #[arg(long)]
    unconfined: bool,
}

pub fn run(arguments: &ReplayArguments) -> Result<ExitReason> {
    let spec = super::load_spec(&arguments.spec)?.unconfined(arguments.unconfined);
    let submission = Submission::open(&arguments.path, &spec.sought())?;
    let (report, runs) =
        super::waiting::during("Running the program", || Grader::new(&spec)?.grade_with_scenarios(&submission))?;
    if !running::compiles(&report) {
        return Err(Error::Input("the program does not compile; `racecheck check` shows why".to_owned()));
    } else if runs.is_empty() {
        return Err(Error::Input(format!("there is no run to replay. {}", report.review.join(" "))));
    }
    let Some((_, run)) = runs.iter().find(|(name, _)| name.eq_ignore_ascii_case(arguments.scenario.trim())) else {
        let names: Vec<&str> = runs.iter().map(|(name, _)| name.as_str()).collect();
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
