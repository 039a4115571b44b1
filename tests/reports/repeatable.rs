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

/// With one job, each program gets the JVM of the one before it.
#[test]
fn a_report_is_the_same_alone_and_in_any_order() {
    let students = std::fs::read_dir(in_package("fixtures/students")).unwrap().map(|entry| entry.unwrap().path());
    let files = BTreeSet::from_iter(students.map(|own| own.join("TortoiseAndHare.java")).filter(|file| file.exists()));
    let files = Vec::from_iter(files.into_iter().step_by(7));
    assert!(files.len() > 5);
    let alone = Vec::from_iter(files.iter().map(|file| check(file, &[])));
    for is_reversed in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let name = |number: usize| format!("s{:02}", if is_reversed { files.len() - number } else { number });
        for (number, file) in files.iter().enumerate() {
            let own = folder.path().join("class").join(name(number));
            std::fs::create_dir_all(&own).unwrap();
            std::fs::copy(file, own.join("TortoiseAndHare.java")).unwrap();
        }
        racecheck().current_dir(&folder).args(["grade", "class", "--out", "out", "--jobs", "1"]).assert().success();
        for (number, expected) in alone.iter().enumerate() {
            let report =
                std::fs::read(folder.path().join(format!("out/students/{}/report.json", name(number)))).unwrap();
            assert_eq!(&serde_json::from_slice::<serde_json::Value>(&report).unwrap(), expected, "{:?}", files[number]);
        }
    }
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
