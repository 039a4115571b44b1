//! `spec new`, `spec verify` and `spec pack`, as an instructor uses them.

use std::fs;
use std::path::Path;

use assert_cmd::assert::Assert;
use predicates::str::contains;
use tempfile::{TempDir, tempdir};

use crate::common::{in_package, racecheck};
use crate::labelled::{assert_graded_as_labelled, source};

fn spec(folder: &Path, arguments: &[&str]) -> Assert {
    racecheck().current_dir(folder).arg("spec").args(arguments).assert()
}

/// A folder with this solution, and with a spec.toml that has these lines after those that name it.
fn assignment(extends: &str, solution: &str, more: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("Solution.java"), solution).unwrap();
    let text = format!("extends = \"{extends}\"\nreference.solution = \"Solution.java\"\n{more}");
    fs::write(folder.path().join("spec.toml"), text).unwrap();
    folder
}

fn draft(name: &str) -> (TempDir, Assert) {
    let (folder, solution) = (tempdir().unwrap(), in_package(&format!("fixtures/assignments/{name}/Solution.java")));
    let drafted = spec(folder.path(), &["new", name, "--from", solution.to_str().unwrap()]).success();
    (folder, drafted)
}

#[test]
fn a_draft_of_pig_grades_from_its_pack_alone() {
    let (folder, drafted) = draft("pig");
    // The chance of losing a turn that holds at 20.
    drafted.stdout(contains("0 62.5%"));
    spec(folder.path(), &["pack", "pig/spec.toml", "--out", "pig.toml"]).success();
    fs::remove_dir_all(folder.path().join("pig")).unwrap();
    let pack = folder.path().join("pig.toml");
    let text = fs::read_to_string(&pack).unwrap();
    assert!(["nextInt", "Solution", "while"].iter().all(|code| !text.contains(code)), "{text}");
    assert_graded_as_labelled("pig", pack.to_str().unwrap(), false);
}

#[test]
#[ignore = "slow"]
fn a_draft_of_monty_hall_finds_its_own_inputs() {
    let (folder, _) = draft("monty-hall");
    let path = folder.path().join("monty-hall/spec.toml");
    assert!(fs::read_to_string(&path).unwrap().contains(r#"typed = ["3", "n"]"#));
    assert_graded_as_labelled("monty-hall", path.to_str().unwrap(), false);
}

#[test]
fn verify_shows_the_facts_and_the_slips_that_would_pass() {
    let solution = source("loaded-die", "Solution", &[("int eighth", "System.out.println(\"Try \" + 1);\nint eighth")]);
    let folder = assignment("loaded-die", &solution, "");
    let verified = spec(folder.path(), &["verify", "spec.toml"]).success().stdout(contains("<- face = "));
    verified
        .stdout(contains("5 12.5%, 6 37.5%"))
        .stdout(contains("3 would lose points"))
        .stdout(contains("\"Try \" + 2"));
}

#[test]
fn a_faulty_solution_stops_everything_with_its_cause() {
    let faults = [
        ("int eighth", "int eighth eighth", "does not compile: Solution.java:5"),
        ("Math.min(eighth, 6)", "6 / (eighth - 1)", "crashes with ArithmeticException"),
        ("int eighth", "while (args.length == 0) {} int eighth", "never ends"),
        ("new Random().nextInt(8)", "(int) (System.currentTimeMillis() % 8)", "cannot be controlled"),
        ("new Random()", "new Random(3)", "always seeds its generator with 3"),
        ("You rolled", "Face", "prints no line that matches the fact `face`"),
    ];
    for (old, new, cause) in faults {
        let folder = assignment("loaded-die", &source("loaded-die", "Solution", &[(old, new)]), "");
        let mut grade = racecheck();
        grade.current_dir(folder.path()).args(["grade", ".", "--spec", "spec.toml", "--out", "results"]);
        grade.assert().code(2).stderr(contains(cause));
        assert!(!folder.path().join("results").exists());
    }
}

#[test]
fn a_spec_may_fix_the_words_of_a_fact() {
    let spec = in_package("fixtures/assignments/worded-die/spec.toml");
    assert_graded_as_labelled("worded-die", spec.to_str().unwrap(), false);
}

#[test]
fn a_spec_that_cannot_work_is_refused() {
    let mistakes = [
        ("craps", "reference.trials = [{ arguments = ['3'] }]", "this trial has not been measured"),
        ("craps", "reference.measured.version = 3", "packed in version 3"),
        ("craps", "reference.facts.roll.lines = ['Rolled']", "needs `lines`"),
        ("craps", "race.squares = 70", "just one of"),
        ("obstacle-race", "board.block = 30", "a whole number of blocks"),
        ("obstacle-race", "board.specials.mine.symbol = '**'", "look the same"),
        ("obstacle-race", "board.racers.rabbit.reactions.mine.again = true", "might never end"),
    ];
    for (base, line, message) in mistakes {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("a.toml"), format!("extends = '{base}'\n{line}")).unwrap();
        spec(folder.path(), &["verify", "a.toml"]).code(2).stderr(contains(message));
    }
}

/// With UPDATE_MEASURED set, it rewrites spec/measured instead.
#[test]
#[ignore = "slow"]
fn the_built_in_measurements_are_those_of_the_solutions() {
    for name in ["craps", "loaded-die", "random-walk", "rock-paper-scissors"] {
        let folder = assignment(name, &source(name, "Solution", &[]), "");
        spec(folder.path(), &["pack", "spec.toml", "--out", "pack.toml"]).success();
        let pack = fs::read_to_string(folder.path().join("pack.toml")).unwrap();
        let measured = &pack[pack.find("[reference.measured]").unwrap()..];
        let text = format!("\n# Measured from a solution by `racecheck spec pack`. It is not for editing.\n{measured}");
        let path = in_package(&format!("spec/measured/{name}.toml"));
        if std::env::var_os("UPDATE_MEASURED").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap() == text, "{name} differs; run this test with UPDATE_MEASURED=1");
    }
}

#[test]
fn a_drafted_win_is_known_in_any_tense_but_not_with_any_prize() {
    let folder = tempdir().unwrap();
    let save = |name: &str, results: &str| {
        let source = format!(
            r#"public class {name} {{ public static void main(String[] args) {{
                int coin = (int) (Math.random() * 2);
                System.out.println("Coin: " + coin);
                System.out.println(coin == 1 ? {results});
            }} }}"#
        );
        fs::write(folder.path().join(format!("{name}.java")), source).unwrap();
    };
    save("Solution", r#""You win!" : "You lose.""#);
    save("Backwards", r#""You lost." : "You won!""#);
    save("Prizes", r#""You win a bike!" : "You win a turnip!""#);
    spec(folder.path(), &["new", "coin", "--from", "Solution.java"]).success();
    let check =
        |file: &str| racecheck().current_dir(folder.path()).args(["check", file, "--spec", "coin/spec.toml"]).assert();
    check("Backwards.java").code(1).stdout(contains("[fact-wrong]"));
    check("Prizes.java")
        .code(4)
        .stdout(contains("? / 40  40 undecided"))
        .stdout(contains("It is not clear what the line \"You win a"));
}
