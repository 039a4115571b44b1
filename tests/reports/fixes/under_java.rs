//! Runs the fixes that `check --fix` offers under plain `java`, and judges their output with no help from the checker.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use crate::common::{check, edited, findings, in_package};

/// Several times what the longest sound runs print, so a program that prints this much is endless.
const MOST_OUTPUT: u64 = 40 << 20;

type Judgement = Result<(), String>;

/// An assignment, a correct solution of it, and a judge of many runs of a program.
struct Assignment {
    spec: &'static str,
    solution: &'static str,
    class: &'static str,
    /// The number of runs, and then the program's own arguments.
    arguments: &'static [&'static str],
    judge: fn(&[&str]) -> Judgement,
}

#[derive(PartialEq)]
enum Offer {
    Expected,
    /// No small edit is known to fix it. Any fix that is offered must still be right.
    Optional,
}

impl Assignment {
    fn judge_under_java(&self, source: &str) -> Judgement {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(format!("{}.java", self.class));
        fs::write(&path, source).unwrap();
        let mut javac = Command::new("javac");
        javac.arg("-d").arg(folder.path()).arg(&path).arg(in_package("tests/reports/fixes/Repeat.java"));
        assert!(javac.status().unwrap().success(), "{source}");

        let mut java = Command::new("java");
        java.arg("-cp").arg(folder.path()).args(["Repeat", self.class]).args(self.arguments);
        let mut child = java.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut output = String::new();
        child.stdout.take().unwrap().take(MOST_OUTPUT).read_to_string(&mut output).unwrap();
        if output.len() as u64 == MOST_OUTPUT {
            child.kill().unwrap();
        }
        require(child.wait().unwrap().success(), "it crashes or never ends")?;
        let output = output.replace('\r', "");
        let runs: Vec<&str> = output.split_terminator("END OF RUN\n").collect();
        assert_eq!(runs.len().to_string(), self.arguments[0]);
        (self.judge)(&runs)
    }

    fn try_fixes(&self, faults: &[(Offer, &[(&str, &str)])]) {
        let solution = fs::read_to_string(in_package(self.solution)).unwrap();
        for (offer, edits) in faults {
            let faulty = edited(solution.clone(), edits);
            assert!(self.judge_under_java(&faulty).is_err(), "the judge misses {edits:?}");

            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(format!("{}.java", self.class));
            fs::write(&path, &faulty).unwrap();
            let report = check(&path, &["--fix", "--spec", self.spec]);
            let diffs = findings(&report).into_iter().filter_map(|finding| finding["fix"]["diff"].as_str());
            let diffs: BTreeSet<&str> = diffs.collect();
            assert!(!diffs.is_empty() || *offer == Offer::Optional, "no fix for {edits:?}: {report}");
            for diff in diffs {
                assert_eq!(self.judge_under_java(&applied(diff, &faulty)), Ok(()), "{edits:?} gets\n{diff}");
            }
        }
    }
}

/// Applies the unified diff of one file.
fn applied(diff: &str, source: &str) -> String {
    let old: Vec<&str> = source.lines().collect();
    let (mut new, mut next) = (Vec::new(), 0);
    for line in diff.lines().skip(2) {
        let (mark, text) = line.split_at(1);
        if mark == "@" {
            let start = numbers(text)[0].unsigned_abs() as usize - 1;
            new.extend(&old[next..start]);
            next = start;
        }
        if mark == " " || mark == "-" {
            assert_eq!(old[next], text);
            next += 1;
        }
        if mark == " " || mark == "+" {
            new.push(text);
        }
    }
    new.extend(&old[next..]);
    new.join("\n")
}

fn numbers(text: &str) -> Vec<i64> {
    text.split(|letter: char| !letter.is_ascii_digit() && letter != '-').filter_map(|word| word.parse().ok()).collect()
}

fn require(is_so: bool, otherwise: &str) -> Judgement {
    if is_so { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// Allows six standard deviations, which a sound program exceeds twice in a thousand million tries.
fn comes_with_chance<T: PartialEq>(all: &[T], value: T, chance: f64) -> bool {
    let (count, due) = (all.iter().filter(|other| **other == value).count() as f64, all.len() as f64 * chance);
    (count - due).abs() <= 6.0 * (due * (1.0 - chance)).sqrt()
}

fn judge_craps(games: &[&str]) -> Judgement {
    let mut all_rolls = Vec::new();
    for game in games {
        let rolls = numbers(game);
        let (decisive, won) = match rolls[0] {
            7 | 11 => (Some(0), true),
            2 | 3 | 12 => (Some(0), false),
            point => ((1..rolls.len()).find(|at| [point, 7].contains(&rolls[*at])), rolls.last() == Some(&point)),
        };
        require(decisive == Some(rolls.len() - 1), &format!("it stops at the wrong roll in {game}"))?;
        let verdicts: Vec<&str> = game.lines().filter(|line| line.starts_with("You")).collect();
        require(verdicts == [if won { "You win" } else { "You lose" }], &format!("the verdict is wrong in {game}"))?;
        all_rolls.extend(rolls);
    }
    let is_fair = |total: i64| comes_with_chance(&all_rolls, total, (6 - (total - 7).abs()) as f64 / 36.0);
    require((2..=12).all(is_fair), "the dice are not fair")
}

#[test]
fn fixes_of_craps_play_the_game_right() {
    let craps = Assignment {
        spec: "craps",
        solution: "fixtures/assignments/craps/Solution.java",
        class: "Solution",
        arguments: &["5000"],
        judge: judge_craps,
    };
    craps.try_fixes(&[
        (Offer::Expected, &[("point && total != 7", "point || total != 7")]),
        (Offer::Expected, &[(" || point == 12", "")]),
        (Offer::Expected, &[("point && total", "point && total != 11 && total")]),
        (Offer::Expected, &[("int total;", "int total, left = 4;"), ("total != 7)", "total != 7 && --left > 0)")]),
        (Offer::Expected, &[("won ? ", "!won ? ")]),
        (Offer::Optional, &[("won = total == point;", "return;")]),
    ]);
}

const WALK_STEPS: usize = 5;

fn judge_walks(walks: &[&str]) -> Judgement {
    let mut steps = Vec::new();
    for walk in walks {
        let lines: Vec<Vec<i64>> = walk.lines().map(numbers).collect();
        let (distance, places) = lines.split_last().ok_or("it prints nothing")?;
        require(places.len() == WALK_STEPS + 1 && places[0] == [0, 0], &format!("the positions are wrong in {walk}"))?;
        let squared: i64 = places[WALK_STEPS].iter().map(|coordinate| coordinate * coordinate).sum();
        require(*distance == [squared], &format!("the distance is wrong in {walk}"))?;
        steps.extend(places.windows(2).map(|pair| (pair[1][0] - pair[0][0], pair[1][1] - pair[0][1])));
    }
    let ways = [(0, 1), (0, -1), (1, 0), (-1, 0)];
    require(steps.iter().all(|step| ways.contains(step)), "a step is not one unit long")?;
    require(ways.iter().all(|way| comes_with_chance(&steps, *way, 0.25)), "the directions are not equally likely")
}

#[test]
fn fixes_of_the_random_walk_walk_right() {
    let walk = Assignment {
        spec: "random-walk",
        solution: "fixtures/assignments/random-walk/Solution.java",
        class: "Solution",
        arguments: &["2000", "5"],
        judge: judge_walks,
    };
    walk.try_fixes(&[
        (Offer::Expected, &[("step++", "step--")]),
        (Offer::Expected, &[("int step = 0", "int step = 1")]),
        (Offer::Expected, &[("y--", "y++")]),
        (Offer::Expected, &[("nextInt(4)", "nextInt(3)")]),
        (Offer::Optional, &[("x * x + y * y", "n")]),
    ]);
}

const SQUARES: i64 = 100;

fn judge_races(races: &[&str]) -> Judgement {
    let mut hare_steps = BTreeSet::new();
    for race in races {
        let is_track = |line: &&str| line.len() as i64 == SQUARES && !line.starts_with('-');
        let square = |track: &str, letter| track.find([letter, 'B']).map(|column| column as i64 + 1);
        let frames = race.lines().filter(is_track).map(|track| square(track, 'T').zip(square(track, 'H')));
        let frames: Vec<(i64, i64)> = frames.collect::<Option<_>>().ok_or("a racer is off the track")?;
        let end = frames.iter().position(|(tortoise, hare)| *tortoise.max(hare) == SQUARES);
        require(end == Some(frames.len() - 1), "it does not stop at the finish")?;
        let result = match frames[frames.len() - 1] {
            (SQUARES, SQUARES) => "It's a tie",
            (SQUARES, _) => "TORTOISE WINS!!! YAY!!!",
            _ => "Hare wins. Yuch!",
        };
        let ending = format!("-\n{result}\nTime Elapsed = {} seconds\n", frames.len() - 1);
        require(race.ends_with(&ending), "the result or the time is wrong")?;
        hare_steps.extend(frames.windows(2).map(|pair| pair[1].1 - pair[0].1));
    }
    require(hare_steps.into_iter().eq(-7..=5), "the hare's steps are not those of its table")
}

#[test]
fn fixes_of_the_race_run_it_right() {
    let race = Assignment {
        spec: "csc221",
        solution: "fixtures/reference/TortoiseAndHare.java",
        class: "TortoiseAndHare",
        arguments: &["40"],
        judge: judge_races,
    };
    race.try_fixes(&[
        (Offer::Expected, &[("!someoneFinished() && ", "!someoneFinished() || ")]),
        (Offer::Expected, &[("Math.max(1, Math.min(harePosition, MAX_MOVES))", "Math.min(harePosition, MAX_MOVES)")]),
        (Offer::Expected, &[("harePosition -= randomBetween(1, 7)", "harePosition += randomBetween(1, 7)")]),
        (Offer::Expected, &[("high - low + 1", "high - low")]),
        (Offer::Expected, &[("\" + iteration + \" seconds", "\" + (iteration + 1) + \" seconds")]),
    ]);
}
