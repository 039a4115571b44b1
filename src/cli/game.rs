//! The `tortoise-hare` command line.

mod delay;
mod ludo;
mod odds;
mod table;

pub use table::race_of;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use super::{ExitReason, complain};
use crate::core::error::Error;
use crate::games::port::api::{JavaRandom, TortoiseAndHare};
use crate::kinds::Spec;

const EXAMPLES: &str = "\
Examples:
  tortoise-hare --delay 50ms          Watch a race
  tortoise-hare --seed 42             The race that Java runs with new Random(42)
  tortoise-hare --spec deitel         The race of another spec
  tortoise-hare odds --spec deitel    The exact chance of each ending
  tortoise-hare ludo                  Play the obstacle race";

/// Runs the race between the tortoise and the hare.
#[derive(Parser)]
#[command(name = "tortoise-hare", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct GameArguments {
    /// Any Java long; the same seed gives the same race [default: a new one each time]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// The race to run: a built-in spec's name, or a spec file
    #[arg(long, value_name = "NAME|FILE")]
    spec: Option<String>,
    /// How many races of that spec to run; about 100 make a transcript that shows the odds
    #[arg(long, value_name = "N", requires = "spec")]
    races: Option<u32>,
    /// The tick at which the race times out [default: 2000, or the spec's first limit]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_iterations: Option<u32>,
    /// A pause before each tick, such as 50ms or 0.5s
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true, value_parser = delay::parse)]
    delay: Option<Duration>,
    #[command(subcommand)]
    command: Option<GameCommand>,
}

#[derive(Subcommand)]
enum GameCommand {
    /// Work out the exact chance of each ending
    Odds(odds::OddsArguments),
    /// Play the obstacle race
    Ludo(ludo::LudoArguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(tortoise-hare completions bash)")]
    Completions { shell: Shell },
}

/// Why a mode ended early. A failed write stays an `io::Error`, so that a closed pipe can be told from a fault.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Refused(#[from] Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The `tortoise-hare` program.
pub fn tortoise_hare() -> ExitCode {
    let exit = match run(GameArguments::parse()) {
        Ok(()) => ExitReason::Success,
        Err(Stop::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitReason::Success,
        Err(stop) => {
            complain("error", &stop.to_string());
            if matches!(stop, Stop::Refused(Error::Input(_))) {
                ExitReason::BadInput
            } else {
                ExitReason::MachineFailed
            }
        }
    };
    ExitCode::from(exit as u8)
}

fn race(arguments: &GameArguments, out: &mut impl Write) -> Result<(), Stop> {
    let (mut seed, delay) = (arguments.seed.unwrap_or_else(rand::random), arguments.delay.unwrap_or_default());
    let Some(spec) = &arguments.spec else {
        let limit = arguments.max_iterations.unwrap_or(TortoiseAndHare::MAX_ITERATIONS);
        return Ok(TortoiseAndHare::new(JavaRandom::new(seed))
            .with_max_iterations(limit)
            .with_delay(delay)
            .run(out)?);
    };
    let mut race = race_of(&Spec::load(spec)?.race_spec()?);
    race.limit = arguments.max_iterations.map(u64::from).or(race.limit);
    for _ in 0..arguments.races.unwrap_or(1) {
        race.run(JavaRandom::new(seed), delay, out)?;
        // Neighbouring seeds would start their races alike.
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    }
    Ok(())
}

fn run(arguments: GameArguments) -> Result<(), Stop> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    match arguments.command {
        None => race(&arguments, &mut out)?,
        Some(GameCommand::Odds(arguments)) => odds::run(&arguments, &mut out)?,
        Some(GameCommand::Ludo(arguments)) => ludo::run(&arguments, &mut out)?,
        Some(GameCommand::Completions { shell }) => {
            // `generate` panics on a failed write, so it gets memory to write to.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut GameArguments::command(), "tortoise-hare", &mut script);
            out.write_all(&script)?;
        }
    }
    Ok(out.flush()?)
}
