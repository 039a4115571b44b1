//! `tortoise-hare ludo`.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Stop, delay};
use crate::games::ludo::{Classic, GamePrinter, LudoGame, LudoRules, Plain, Simulation};
use crate::games::port::api::JavaRandom;

const EXAMPLES: &str = "\
Examples:
  tortoise-hare ludo                           Enter plays a round, q leaves
  tortoise-hare ludo --auto --delay 1s         Watch a game
  tortoise-hare ludo --show-rules > my.toml    Start rules of your own
  tortoise-hare ludo --rules my.toml --simulate 100000";

const MAX_GAMES: u64 = 1_000_000_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct LudoArguments {
    /// Any Java long; the same seed gives the same game [default: a new one each time]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Play without waiting for Enter
    #[arg(long)]
    auto: bool,
    /// With --auto, a pause before each round, such as 500ms
    #[arg(long, value_name = "DURATION", requires = "auto", allow_hyphen_values = true, value_parser = delay::parse)]
    delay: Option<Duration>,
    /// Print the original Java program's text
    #[arg(long)]
    classic: bool,
    /// Play by the rules in this file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Print the built-in rules file
    #[arg(long, exclusive = true)]
    show_rules: bool,
    /// Play N games unseen, and report the wins and the lengths
    #[arg(long, value_name = "N", conflicts_with_all = ["classic", "delay"], allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_GAMES))]
    simulate: Option<u64>,
    /// With --simulate, print JSON instead of a table
    #[arg(long, requires = "simulate", conflicts_with_all = ["classic", "delay"])]
    json: bool,
}

pub fn run(arguments: &LudoArguments, out: &mut impl Write) -> Result<(), Stop> {
    if arguments.show_rules {
        return Ok(out.write_all(LudoRules::BUILT_IN.as_bytes())?);
    }
    let rules = arguments.rules.as_deref().map_or_else(|| Ok(LudoRules::built_in()), LudoRules::read)?;
    // Short enough to type in again.
    let seed = arguments.seed.unwrap_or_else(|| rand::random::<u32>().into());

    if let Some(games) = arguments.simulate {
        let simulation = Simulation::run(&rules, seed, games)?;
        if arguments.json {
            return Ok(writeln!(out, "{:#}", as_json(&rules, seed, &simulation))?);
        }
        return Ok(write_table(&rules, seed, &simulation, out)?);
    }
    let game = LudoGame::new(&rules, JavaRandom::new(seed));
    // Players make no choices, so a rehearsal finds an endless game before anyone sits through it.
    game.clone().play_out(|_| {})?;
    let view: &dyn GamePrinter = if arguments.classic { &Classic } else { &Plain { seed } };
    Ok(play(game, view, arguments, out)?)
}

fn play(mut game: LudoGame, view: &dyn GamePrinter, arguments: &LudoArguments, out: &mut impl Write) -> io::Result<()> {
    view.start(&game, out)?;
    let winner = loop {
        if !go_on(arguments, out)? {
            return Ok(());
        }
        let events = game.play_round();
        view.round(&game, &events, out)?;
        if let Some(winner) = game.winner() {
            break winner;
        }
    };
    // The original notices the end only at the next Enter.
    if arguments.classic && !go_on(arguments, out)? {
        return Ok(());
    }
    view.end(&game, winner, out)
}

/// Waits for the next round, and tells whether the player wants it.
fn go_on(arguments: &LudoArguments, out: &mut impl Write) -> io::Result<bool> {
    if arguments.auto {
        out.flush()?;
        std::thread::sleep(arguments.delay.unwrap_or_default());
        return Ok(true);
    }
    let prompting = !arguments.classic && io::stdin().is_terminal() && io::stdout().is_terminal();
    if prompting {
        write!(out, "\nEnter plays a round, q leaves: ")?;
    }
    out.flush()?;
    let Some(answer) = read_answer()? else {
        if prompting {
            writeln!(out)?;
        }
        return Ok(false);
    };
    Ok(!["q", "quit", "exit"].contains(&answer.trim().to_lowercase().as_str()))
}

/// The start of the next line of input, or `None` at the end.
fn read_answer() -> io::Result<Option<String>> {
    const LONGEST: u64 = 80;
    let mut input = io::stdin().lock();
    let mut line = Vec::new();
    if input.by_ref().take(LONGEST).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(String::from_utf8_lossy(&line).into_owned()))
}

fn as_json(rules: &LudoRules, seed: i64, simulation: &Simulation) -> Value {
    let wins: Value = rules.animals.iter().zip(&simulation.wins).map(|(animal, &wins)| (&animal.name, wins)).collect();
    json!({
        "schema": 1,
        "seed": seed,
        "games": simulation.games,
        "draws": simulation.draws,
        "wins": wins,
        "rounds": {
            "mean": simulation.mean_rounds(),
            "min": simulation.percentile(0),
            "median": simulation.percentile(50),
            "p90": simulation.percentile(90),
            "p99": simulation.percentile(99),
            "max": simulation.percentile(100),
        },
    })
}

fn write_table(rules: &LudoRules, seed: i64, simulation: &Simulation, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "Games: {} (seed {seed})\n", simulation.games)?;
    writeln!(out, "{:16} {:>10} {:>8}", "Animal", "Wins", "Share")?;
    for (animal, &wins) in rules.animals.iter().zip(&simulation.wins) {
        writeln!(out, "{:16} {wins:10} {:7.2}%", animal.name, 100.0 * wins as f64 / simulation.games as f64)?;
    }
    writeln!(out, "\n{:16} {:>10}", "Race length", "Rounds")?;
    writeln!(out, "{:16} {:10.2}", "mean", simulation.mean_rounds())?;
    for (label, percent) in [("shortest", 0), ("median", 50), ("90% within", 90), ("99% within", 99), ("longest", 100)]
    {
        writeln!(out, "{label:16} {:10}", simulation.percentile(percent))?;
    }
    Ok(())
}
