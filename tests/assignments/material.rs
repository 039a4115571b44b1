//! `spec kit`, `tortoise-hare --spec`, and what students see of an assignment.

use std::fs;

use predicates::str::contains;
use serde_json::Value;
use tempfile::tempdir;

use crate::common::{check, findings, in_package, racecheck, tortoise_hare};
use crate::labelled::source;

#[test]
fn a_kit_has_the_rules_and_a_starter_but_no_solution() {
    let kits = [
        ("craps", "Craps", "| The rolls | 40 |"),
        ("obstacle-race", "ObstacleRace", "goes 2 portals on"),
        ("csc221", "TortoiseAndHare", "100 squares"),
    ];
    for (name, class, rule) in kits {
        let folder = tempdir().unwrap();
        racecheck().args(["spec", "kit", name, "--out"]).arg(folder.path()).assert().success();
        let read = |file: &str| fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(read("handout.md").contains(rule), "{}", read("handout.md"));
        assert!(read("handout.md").contains(read("sample.txt").lines().next().unwrap().trim_end()));
        let report = check(&folder.path().join(format!("starter/{class}.java")), &["--spec", name]);
        assert!(!report.to_string().contains("does-not-compile") && report["score"].as_f64() < Some(50.0), "{report}");
    }
}

#[test]
fn a_kit_overwrites_nothing() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("sample.txt"), "mine").unwrap();
    racecheck()
        .args(["spec", "kit", "craps", "--out"])
        .arg(folder.path())
        .assert()
        .code(2)
        .stderr(contains("there already"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_race_of_a_spec_scores_full_marks_as_a_transcript() {
    for spec in ["csc221", "deitel", in_package("fixtures/specs/meadow.toml").to_str().unwrap()] {
        let graded = |races: &str, exit_code: i32| -> Value {
            let race = tortoise_hare().args(["--spec", spec, "--seed", "1", "--races", races]).assert().success();
            let mut check = racecheck();
            check.args(["check", "--transcript", "-", "--format", "json", "--spec", spec]);
            let done = check.write_stdin(race.get_output().stdout.clone()).assert().code(exit_code);
            serde_json::from_slice(&done.get_output().stdout).unwrap()
        };
        // One race is too short to show the odds.
        assert!(findings(&graded("1", 4)).is_empty(), "{spec}");
        let report = graded("200", 0);
        assert_eq!(report["score"], report["max"], "{spec}: {report}");
    }
}

#[test]
fn the_solution_of_the_obstacle_race_prints_the_classic_text() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("Solution.java");
    fs::write(&path, source("obstacle-race", "Solution", &[("new Random()", "new Random(5)")])).unwrap();
    let java = assert_cmd::Command::new("java").arg(path).write_stdin("\n".repeat(200)).assert().success();
    let printed = String::from_utf8_lossy(&java.get_output().stdout).replace('\r', "");
    tortoise_hare().args(["ludo", "--classic", "--auto", "--seed", "5"]).assert().stdout(printed);
}

#[test]
fn a_finding_has_a_line_a_chart_and_a_replay_and_is_the_same_every_time() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("Solution.java");
    fs::write(&path, source("random-walk", "Solution", &[("nextInt(4)", "nextInt(5)")])).unwrap();
    let report = check(&path, &["--spec", "random-walk"]);
    let finding = &report["items"][1]["findings"][0];
    assert!(finding["line"] == 11 && finding["certainty"] == "proven", "{finding}");
    let bars = report["odds"][0]["steps"].as_array().unwrap();
    assert!(bars.iter().any(|bar| bar["label"] == "west" && bar["measured"] == 0.4), "{bars:?}");
    let mut replay = racecheck();
    replay.arg("replay").arg(&path).args([finding["scenario"].as_str().unwrap(), "--spec", "random-walk"]);
    replay.assert().success().stdout("(0, 0)\n(-1, 0)\nSquared distance: 1\n");
    assert_eq!(check(&path, &["--spec", "random-walk"]), report);
}
