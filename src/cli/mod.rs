//! The command lines: arguments in, exit codes out.

mod check;
mod doctor;
mod game;
mod grade;
mod package;
mod replay;
mod spec;

pub use game::tortoise_hare;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use crate::report::printable;

/// Grades tortoise and hare races, with the program's dice under control.
#[derive(Parser)]
#[command(name = "racecheck", version)]
struct Racecheck {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Grade one submission
    Check(check::Arguments),
    /// Print the run behind a finding
    Replay(replay::Arguments),
    /// Grade a whole class from an LMS download
    Grade(grade::Arguments),
    /// List, show or verify assignment specs
    Spec(spec::Arguments),
    /// Build an autograder for a platform
    Package(package::Arguments),
    /// Say which JDK and protections are in force
    Doctor(doctor::Arguments),
}

/// The exit codes that scripts rely on.
#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    FellShort = 1,
    BadInput = 2,
    MachineFailed = 3,
}

/// The `racecheck` program.
pub fn racecheck() -> ExitCode {
    crate::sandbox::init();
    let outcome = match Racecheck::parse().command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Grade(arguments) => grade::run(&arguments),
        Command::Spec(arguments) => spec::run(&arguments),
        Command::Package(arguments) => package::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
    };
    let exit = outcome.unwrap_or_else(|error| {
        anstream::eprintln!("error: {}", printable(&error.to_string()));
        match error {
            Error::Input(_) => Exit::BadInput,
            Error::Machine(_) => Exit::MachineFailed,
        }
    });
    ExitCode::from(exit as u8)
}

/// Writes to standard output, without styles where they are not wanted. A reader that has left is no error.
fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
