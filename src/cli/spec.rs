//! `racecheck spec`

mod kit;
mod learn;
mod new;
mod verify;

use std::path::{Path, PathBuf};

use super::{ExitReason, print};
use crate::core::error::{Error, Result};
use crate::kinds::Spec;

const EXAMPLES: &str = "\
Examples:
  racecheck spec show deitel > ours.toml
  racecheck spec verify ours.toml --solution Race.java
  racecheck spec new pig --from Pig.java
  racecheck spec new die --from Die.java --driver Driver.java --arguments 6
  racecheck spec new guess --from Guess.java --answers 1..100
  racecheck spec pack pig/spec.toml --out pig.toml
  racecheck spec kit pig/spec.toml --out handout
  racecheck spec learn results --into ours.toml

A spec may also extend another and hold only what differs:
  extends = \"csc221\"
  race.squares = 60
  race.tick_limits = [500]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SpecArguments {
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
    /// Draft a spec from your solution to any assignment
    New(new::NewSpecArguments),
    /// Underline the mistakes in a spec, and show what it reads and what it would miss
    Verify {
        /// A TOML file or a built-in name
        #[arg(value_name = "FILE")]
        spec: String,
        /// Also grade your own solution, which should get full marks
        #[arg(long, value_name = "PATH")]
        solution: Option<PathBuf>,
    },
    /// Write one file for students to use as --spec, which holds no solution
    Pack {
        /// A TOML file or a built-in name
        spec: String,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Replace the file if it is there
        #[arg(long)]
        force: bool,
    },
    /// Write a handout with the rubric, a starter file and a sample run
    Kit {
        /// A TOML file or a built-in name
        spec: String,
        /// The folder to write them in
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Save into a spec what you said that students' words mean
    Learn {
        /// The results of `racecheck grade`
        #[arg(value_name = "DIR")]
        results: PathBuf,
        /// The spec's file, which is made if it is not there [default: the one that the class was graded on]
        #[arg(long, value_name = "FILE")]
        into: Option<PathBuf>,
    },
}

pub fn run(arguments: &SpecArguments) -> Result<ExitReason> {
    match &arguments.action {
        Action::List => list()?,
        Action::Show { spec } => print(&Spec::standalone_text(spec)?)?,
        Action::Verify { spec, solution } => return verify::run(spec, solution.as_deref()),
        Action::New(arguments) => new::run(arguments)?,
        Action::Pack { spec, out, force } => pack(spec, out, *force)?,
        Action::Kit { spec, out } => kit::run(spec, out)?,
        Action::Learn { results, into } => learn::run(results, into.as_deref())?,
    }
    Ok(ExitReason::Success)
}

fn list() -> Result<()> {
    for name in Spec::built_in_names() {
        let spec = Spec::load(name)?;
        let default = if name == Spec::DEFAULT { " (the default)" } else { "" };
        print(&format!("{name}  {}: {}{default}\n", spec.title, summary(&spec)))?;
    }
    Ok(())
}

fn pack(name_or_path: &str, out: &Path, force: bool) -> Result<()> {
    let text = super::waiting::during("Measuring the solution", || Spec::standalone_text(name_or_path))?;
    let coverage = Spec::load(name_or_path)?.reference.map(|reference| reference.coverage() + "\n");
    super::refuse_to_replace(out, force || std::fs::read(out).is_ok_and(|old| old == text.as_bytes()))?;
    write(out, &text)?;
    let out = out.display();
    verify::say(&format!(
        "{}Wrote {out}, which holds no solution. Students run: racecheck check FILE --spec {out}",
        coverage.unwrap_or_default()
    ))
}

/// Leaves a file that says something else as it is.
fn write_new(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    if std::fs::read(path).is_ok_and(|old| old != text.as_ref()) {
        return Err(Error::Input(format!("{} is there already; move it, or name another place", path.display())));
    }
    write(path, text)
}

fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    let written = std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| std::fs::write(path, text));
    written.map_err(|error| Error::Input(format!("cannot write {}: {error}", path.display())))
}

fn summary(spec: &Spec) -> String {
    let points = format!("{} points in {} items", spec.max_score(), spec.items.len());
    let Ok(spec) = spec.race_spec() else { return points };
    let limits: Vec<String> = spec.race.tick_limits.iter().map(usize::to_string).collect();
    let limit = if limits.is_empty() { "no tick limit".to_owned() } else { format!("{} ticks", limits.join(" or ")) };
    format!("{} squares, {limit}, {points}", spec.race.squares)
}
