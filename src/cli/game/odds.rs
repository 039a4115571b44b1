//! `tortoise-hare odds`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Stop;
use crate::games::port::odds::ExactOdds;
use crate::kinds::Spec;
use crate::kinds::race::RaceSpec;

const EXAMPLES: &str = "\
Examples:
  tortoise-hare odds --max-iterations 200
  tortoise-hare odds --spec next-term.toml --json";

/// Smaller chances are within the error of the calculation.
const SMALLEST_SHOWN: f64 = 1e-15;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct OddsArguments {
    /// A built-in spec's name, or a spec file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
    spec: String,
    /// The tick at which the race times out [default: the spec's first limit, if it has one]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_iterations: Option<u64>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &OddsArguments, out: &mut impl Write) -> Result<(), Stop> {
    let spec = Spec::load(&arguments.spec)?.race_spec()?;
    let limit = arguments.max_iterations.or(spec.race.tick_limits.first().map(|&limit| limit as u64));
    let odds = ExactOdds::of(spec.race.squares, [0, 1].map(|racer| spec.racers[racer].step_odds()), limit)?;
    if arguments.json {
        writeln!(out, "{:#}", as_json(&spec, limit, &odds))?;
    } else {
        write_table(&spec, limit, &odds, out)?;
    }
    Ok(())
}

fn as_json(spec: &RaceSpec, limit: Option<u64>, odds: &ExactOdds) -> Value {
    let by_racer = |chances: [f64; 2]| spec.racers.keys().zip(chances).collect::<Value>();
    json!({
        "schema": 1,
        "spec": spec.name,
        "max_iterations": limit,
        "finishes": by_racer(odds.finishes_alone),
        "tie": odds.tie,
        "timeout": odds.timeout(),
        "timeout_ahead": by_racer(odds.leads_at_timeout),
        "timeout_level": odds.level_at_timeout,
        "mean_ticks": odds.mean_ticks,
    })
}

fn write_table(spec: &RaceSpec, limit: Option<u64>, odds: &ExactOdds, out: &mut impl Write) -> io::Result<()> {
    let names = || spec.racers.values().map(|racer| &racer.name);
    let mut rows: Vec<_> = names().map(|name| format!("{name} finishes")).zip(odds.finishes_alone).collect();
    rows.push(("Tie".into(), odds.tie));
    if limit.is_some() {
        rows.push(("Timeout".into(), odds.timeout()));
        rows.extend(names().map(|name| format!("  {name} ahead")).zip(odds.leads_at_timeout));
        rows.push(("  level".into(), odds.level_at_timeout));
    }
    let width = rows.iter().map(|(ending, _)| ending.chars().count()).max().unwrap_or_default();

    let limit = limit.map_or("no tick limit".into(), |limit| format!("tick limit {limit}"));
    writeln!(out, "{}: {} squares, {limit}\n", spec.name, spec.race.squares)?;
    writeln!(out, "{:width$}  Chance", "Ending")?;
    for (ending, chance) in rows {
        writeln!(out, "{ending:width$}  {}", describe(chance))?;
    }
    let mean = odds.mean_ticks;
    writeln!(out, "\nMean length: {} ticks", if mean < 1e9 { format!("{mean:.4}") } else { format!("{mean:.4e}") })
}

/// The figure, and beside it a form that is easier to picture.
fn describe(chance: f64) -> String {
    match chance {
        0.0 => "0".into(),
        ..SMALLEST_SHOWN => format!("under {SMALLEST_SHOWN:e}"),
        ..1e-7 => format!("{:12}  1 in {:.1e}", format!("{chance:.4e}"), 1.0 / chance),
        ..1e-4 => format!("{:12}  1 in {:.0}", format!("{chance:.7e}"), 1.0 / chance),
        ..1e-2 => format!("{chance:.10}  1 in {:.0}", 1.0 / chance),
        _ => format!("{chance:.10}  {:.2}%", 100.0 * chance),
    }
}
