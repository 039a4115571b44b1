//! `racecheck spec`

use std::path::{Path, PathBuf};

use super::{Exit, print};
use crate::core::error::Result;
use crate::engine::submission::Submission;
use crate::kinds::Grader;
use crate::kinds::Spec;
use crate::render::{Feedback, printable};

const EXAMPLES: &str = "\
Examples:
  racecheck spec show deitel > ours.toml
  racecheck spec verify ours.toml --solution Race.java

A spec may also extend another and hold only what differs:
  extends = \"csc221\"
  race.squares = 60
  race.tick_limits = [500]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the built-in specs
    List,
    /// Print a spec in full, to read or to edit
    Show {
        /// A built-in name or a TOML file
        #[arg(value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
        spec: String,
    },
    /// Underline the mistakes in a spec
    Verify {
        /// A TOML file or a built-in name
        #[arg(value_name = "FILE")]
        spec: String,
        /// Also grade your own solution, which should get full marks
        #[arg(long, value_name = "PATH")]
        solution: Option<PathBuf>,
    },
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    match &arguments.action {
        Action::List => list()?,
        Action::Show { spec } => print(&Spec::standalone_text(spec)?)?,
        Action::Verify { spec, solution } => return verify(spec, solution.as_deref()),
    }
    Ok(Exit::Success)
}

fn list() -> Result<()> {
    for name in Spec::built_in_names() {
        let spec = Spec::load(name)?;
        let default = if name == Spec::DEFAULT { " (the default)" } else { "" };
        print(&format!("{name}  {}: {}{default}\n", spec.title, summary(&spec)))?;
    }
    Ok(())
}

fn verify(name_or_path: &str, solution: Option<&Path>) -> Result<Exit> {
    let spec = Spec::load(name_or_path)?;
    let race = spec.race_spec()?;
    let racers = format!("{} against {}", race.racers[0].name, race.racers[1].name);
    print(&printable(&format!("{name_or_path} is a valid spec: {racers}, {}.\n", summary(&spec))))?;
    let Some(solution) = solution else { return Ok(Exit::Success) };

    let submission = Submission::open(solution, &spec.sought())?;
    let report = Grader::new(&spec)?.grade(&submission)?;
    let path = solution.to_string_lossy();
    let feedback = Feedback { path: &path, spec: name_or_path, ..Feedback::new(&report, &submission.files) };
    print(&format!("\n{}", feedback.styled_text()))?;
    if report.is_faultless() {
        return Ok(Exit::Success);
    }
    print("\nThe solution does not get full marks, so it or the spec needs a change.\n")?;
    Ok(Exit::FellShort)
}

fn summary(spec: &Spec) -> String {
    let points = format!("{} points in {} items", spec.max_score(), spec.items.len());
    let Ok(spec) = spec.race_spec() else { return points };
    let limits: Vec<String> = spec.race.tick_limits.iter().map(usize::to_string).collect();
    let limit = if limits.is_empty() { "no tick limit".to_owned() } else { format!("{} ticks", limits.join(" or ")) };
    format!("{} squares, {limit}, {points}", spec.race.squares)
}
