//! The slow commands: fixes, the slowest fixture's check, and drafting a term's assignments.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::cost::{self, Cost, Round};
use crate::table::Table;
use crate::{Outcome, baseline};

const ROUNDS: usize = 3;

/// A title, a fixture, the edit that makes it faulty, the options of `check`, and the target.
type Check = (&'static str, &'static str, [&'static str; 2], &'static str, f64);

const CHECKS: [Check; 4] = [
    (
        "--fix, obstacle-race",
        "assignments/obstacle-race/Grid.java",
        ["+= 10", "+= 9"],
        "--fix --spec obstacle-race",
        5.0,
    ),
    ("--fix, random-walk", "assignments/random-walk/Solution.java", ["(4)", "(5)"], "--fix --spec random-walk", 5.0),
    ("--fix, a long track", "students/long-track/TortoiseAndHare.java", ["", ""], "--fix", 5.0),
    ("A long track", "students/long-track/TortoiseAndHare.java", ["", ""], "", 1.5),
];

/// Each with the options of `spec new`, and the arguments of the baseline.
const TERM: [(&str, &[&str], &[&str]); 16] = [
    ("blackjack", &["--answers", "hit,stay"], &[]),
    ("coupon", &[], &["10"]),
    ("deck-of-cards", &[], &[]),
    ("dice-table", &[], &[]),
    ("die-class", &["--driver", "Driver.java", "--arguments", "2", "--arguments", "5"], &["5"]),
    ("discrete-distribution", &["--arguments", "20 1 2 5", "--arguments", "3 4 4"], &["3", "4", "4"]),
    ("gambler", &[], &["5", "10", "100"]),
    ("guess-hints", &["--answers", "1..100"], &[]),
    ("leap-year", &[], &["2000"]),
    ("magic8", &[], &[]),
    ("monty-hall", &[], &[]),
    ("nim", &["--answers", "0..50"], &[]),
    ("password", &[], &["8"]),
    ("pick-a-card", &[], &[]),
    ("slot-machine", &["--answers", "1..10,y,n"], &[]),
    ("subtraction-quiz", &["--answers", "0..9"], &[]),
];

pub fn measure(racecheck: &Path, folder: &Path, table: &mut Table) -> Outcome<()> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    for (title, fixture, [old, new], options, most) in CHECKS {
        let file = folder.join(Path::new(fixture).file_name().unwrap_or_default());
        fs::write(&file, fs::read_to_string(fixtures.join(fixture))?.replace(old, new))?;
        let check = || check(racecheck, &file, &Vec::from_iter(options.split_whitespace()), None);
        let baseline = || baseline::cost_of_files(std::slice::from_ref(&file), &["12"], &"\n".repeat(300));
        let rounds = (0..ROUNDS).map(|number| Round::take(number, check, baseline)).collect::<Outcome<Vec<_>>>()?;
        table.ratio(title, &rounds, Some(most));
    }
    let mut peak: Option<f64> = None;
    for (name, options, arguments) in TERM {
        let (own, out) = (fixtures.join("term").join(name), folder.join(name));
        let names = if options.contains(&"--driver") { &["Driver.java", "Die.java"][..] } else { &["Solution.java"] };
        let files: Vec<PathBuf> = names.iter().map(|name| own.join(name)).collect();
        // A measured solution is cached by its text.
        let solution = folder.join(names[names.len() - 1]);
        fs::write(&solution, fs::read_to_string(&files[names.len() - 1])? + &format!("// {}", rand::random::<u64>()))?;
        let baseline = || baseline::cost_of_files(&files, arguments, &"1\n".repeat(20));

        let mut new = Command::new(racecheck);
        new.current_dir(&own).args(["spec", "new", "--from"]).args([&solution, &out]).args(options);
        let drafted = Round::take(0, || Ok(cost::of_command(&mut new, None)?.0), baseline)?;
        table.ratio(&format!("{name}, spec new"), &[drafted], Some(15.0));

        let spec = out.join("spec.toml").display().to_string();
        let checked = Round::take(
            1,
            || check(racecheck, &solution, &["--spec", &spec], Some(Duration::from_millis(50))),
            baseline,
        )?;
        table.ratio(&format!("{name}, check"), &[checked], Some(3.0));
        peak = peak.into_iter().chain(checked.side.peak_mb).reduce(f64::max);
    }
    table.row("A term's checks, all processes, MB", peak, Some(400.0), "the highest");
    Ok(())
}

fn check(racecheck: &Path, file: &Path, options: &[&str], sampling: Option<Duration>) -> Outcome<Cost> {
    let mut command = Command::new(racecheck);
    Ok(cost::of_command(command.arg("check").arg(file).args(["--min-score", "0"]).args(options), sampling)?.0)
}
