//! The command lines: arguments in, exit codes out.

mod check;
mod completions;
mod doctor;
mod fix;
mod game;
mod grade;
mod package;
mod regrade;
mod replay;
mod review;
mod spec;
mod verbose;
mod waiting;

pub use game::tortoise_hare;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::core::error::{Error, Result};
use crate::kinds::Spec;
use crate::render::{log_line, printable};

const EXAMPLES: &str = "\
Examples:
  racecheck check TortoiseAndHare.java         Your score, and what to fix
  racecheck replay TortoiseAndHare.java tie    What it prints when the race is tied
  racecheck check -- python3 race.py           A program in another language
  racecheck grade download.zip --out results   A whole class
  racecheck review results                     Decide what needs a person
  racecheck spec new pig --from Pig.java       An assignment of your own
  racecheck doctor                             Is this machine ready?

Each command has more: racecheck check --help";

/// Grades students' random Java programs, with their dice under control.
#[derive(Parser)]
#[command(name = "racecheck", version, after_help = EXAMPLES)]
struct Racecheck {
    #[command(subcommand)]
    command: Command,
    /// Say on standard error what was chosen on the way, and why
    #[arg(short, long, global = true, display_order = 100)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Grade one submission
    Check(check::CheckArguments),
    /// Write a copy with the fixes that a regrade has verified
    Fix(fix::Arguments),
    /// Print the run behind a finding
    Replay(replay::ReplayArguments),
    /// Grade a whole class from an LMS download
    Grade(grade::GradeArguments),
    /// Grade a class again with its remembered settings, adding late work
    Regrade(regrade::RegradeArguments),
    /// Decide what needs a person, in your browser
    Review(review::ReviewArguments),
    /// Draft, show, verify or hand out an assignment
    Spec(spec::SpecArguments),
    /// Build an autograder for a platform
    Package(package::PackageArguments),
    /// Say which JDK and protections are in force
    Doctor(doctor::DoctorArguments),
    /// Print a shell's completion script
    Completions(completions::CompletionsArguments),
}

/// The exit codes that scripts rely on.
#[derive(Clone, Copy)]
enum ExitReason {
    Success = 0,
    FellShort = 1,
    BadInput = 2,
    MachineFailed = 3,
    /// The pass mark is reached only by counting points that the checker could not decide.
    Undecided = 4,
}

/// The `racecheck` program.
pub fn racecheck() -> ExitCode {
    crate::engine::sandbox::init();
    let arguments = Racecheck::parse();
    if arguments.verbose {
        verbose::start();
    }
    let outcome = match arguments.command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Fix(arguments) => fix::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Grade(arguments) => grade::run(&arguments),
        Command::Regrade(arguments) => regrade::run(&arguments),
        Command::Review(arguments) => review::run(&arguments),
        Command::Spec(arguments) => spec::run(&arguments),
        Command::Package(arguments) => package::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    let exit = outcome.unwrap_or_else(|error| {
        complain("error", &error.to_string());
        match error {
            Error::Input(_) => ExitReason::BadInput,
            Error::Machine(_) => ExitReason::MachineFailed,
        }
    });
    ExitCode::from(exit as u8)
}

/// The first use of a spec that names a solution takes as long as measuring that.
fn load_spec(name_or_path: &str) -> Result<Spec> {
    waiting::during("Measuring the solution", || Spec::load(name_or_path))
}

/// Writes to standard error. A message may quote a student's file names.
fn complain(level: &str, message: &str) {
    for line in printable(&format!("{level}: {message}")).lines() {
        // With standard error gone, the exit code is all that can be said.
        let _ = writeln!(std::io::stderr(), "{}", log_line(line));
    }
}

/// Writes to standard output, without styles where they are not wanted. A reader that has left is no error.
fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn positive(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|total: &f64| total.is_finite() && *total > 0.0).ok_or("give a number above 0")
}

fn refuse_to_replace(out: &std::path::Path, force: bool) -> Result<()> {
    match force || out.symlink_metadata().is_err() {
        true => Ok(()),
        false => Err(Error::Input(format!(
            "{} is there already; name another file, or add --force to replace it",
            out.display()
        ))),
    }
}
