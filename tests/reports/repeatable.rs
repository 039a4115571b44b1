//! The same program always gets the same report, and each run behind it can be printed again.

use std::collections::BTreeSet;
use std::path::Path;

use predicates::str::contains;

use crate::common::{check, findings, in_package, racecheck};
use crate::{REFERENCE, save_faulty, stdout};

fn replay(path: &Path, scenario: &str) -> String {
    stdout(racecheck().arg("replay").arg(path).arg(scenario).assert().success())
}

#[test]
fn twenty_gradings_give_the_same_bytes() {
    let grade = |_| {
        let folder = tempfile::tempdir().unwrap();
        stdout(racecheck().arg("check").arg(save_faulty(folder.path())).args(["--format", "json"]).assert().code(1))
    };
    assert_eq!((0..20).map(grade).collect::<BTreeSet<_>>().len(), 1);
}

#[test]
fn each_of_the_six_endings_is_replayed() {
    let (tortoise, hare, tie) = ("TORTOISE WINS!!! YAY!!!", "Hare wins. Yuch!", "It's a tie");
    for (scenario, result) in [
        ("tortoise-wins", tortoise),
        ("hare-wins", hare),
        ("tie", tie),
        ("timeout-tortoise", tortoise),
        ("timeout-hare", hare),
        ("timeout-level", tie),
    ] {
        let output = replay(&in_package(REFERENCE), scenario);
        let last: Vec<&str> = output.lines().rev().take(3).collect();
        assert!(output.starts_with("ON YOUR MARK"), "{scenario}");
        assert_eq!((last[1], last[2] == "Time Out!"), (result, scenario.starts_with("timeout")), "{scenario}");
    }
}

#[test]
fn a_replay_holds_the_lines_that_its_finding_quotes() {
    let folder = tempfile::tempdir().unwrap();
    let path = save_faulty(folder.path());
    let report = check(&path, &[]);
    let finding = findings(&report).into_iter().find(|finding| finding["rule"] == "tie-not-announced").unwrap();
    let quoted: Vec<&str> = finding["excerpt"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    let output = replay(&path, finding["scenario"].as_str().unwrap());
    let printed: Vec<&str> = output.lines().map(str::trim_end).collect();
    assert!(quoted.len() > 3 && printed.ends_with(&quoted), "{quoted:#?}");
}

#[test]
fn an_unknown_scenario_is_a_wrong_call_that_lists_the_known_ones() {
    let mut command = racecheck();
    command.arg("replay").arg(in_package(REFERENCE)).arg("draw").assert().code(2).stderr(contains("timeout-level"));
}
