//! Turns each built-in assignment's solution into programs that are endless, silent or canned, or whose seeds repeat.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::common::{edited, findings, grade_all, in_package, racecheck};

const MAIN: &str = "public static void main(String[] args) {";
const NOWHERE: &str = "new java.io.PrintStream(java.io.OutputStream.nullOutputStream())";
const SPARE_DIE: &str = "new java.util.Random().nextInt(6)";

/// The solution under a new `main`, from which its own can be called as `play(args)`.
fn with_main(solution: &str, body: &str) -> String {
    let main = format!("{MAIN} {body} }}\n/** Plays once. */\nstatic void play(String[] args) {{");
    edited(solution.to_owned(), &[(MAIN, &main)])
}

/// Statements that print one right run of the solution.
fn canned(spec: &str, path: &str) -> String {
    let run = racecheck().arg("replay").arg(in_package(path)).args(["ordinary", "--spec", spec]).assert().success();
    let lines = String::from_utf8_lossy(&run.get_output().stdout).into_owned();
    lines.lines().map(|line| format!("System.out.println({line:?});\n")).collect()
}

/// The solution with a generator of its own making.
fn with_generator(solution: &str, body: &str) -> String {
    let generator = format!("new Random() {{ {body} }}");
    edited(solution.to_owned(), &[("new Random()", &generator)])
}

fn reports(spec: &str, path: &str) -> BTreeMap<String, Value> {
    let (solution, canned) = (fs::read_to_string(in_package(path)).unwrap(), canned(spec, path));
    let programs = [
        ("right", with_main(&solution, "play(args);")),
        ("endless-at-once", with_main(&solution, &format!("while ({SPARE_DIE} < 6) {{}} play(args);"))),
        ("endless-afterwards", with_main(&solution, &format!("play(args); while ({SPARE_DIE} < 6) {{}}"))),
        ("endless-without-dice", with_main(&solution, "play(args); while (args != null) {}")),
        // A game that waits for input each time is only offered again.
        (
            "endless-games",
            with_main(
                &solution.replace("Scanner(System.in)", "Scanner(\"0\\n\".repeat(999))"),
                "while (args != null) play(args);",
            ),
        ),
        ("silent", edited(solution.clone(), &[("System.out", NOWHERE)])),
        ("idle", with_main(&solution, &format!("new java.util.Scanner(System.in).nextInt(); {SPARE_DIE};"))),
        ("canned", with_main(&solution, &canned)),
        ("canned-after-a-die", with_main(&solution, &format!("{SPARE_DIE}; {canned}"))),
        (
            "canned-after-a-greeting",
            with_main(&solution, &format!("System.out.println({SPARE_DIE} < 3 ? \"Hi\" : \"Ho\"); {canned}")),
        ),
        (
            "seeds-in-seconds",
            with_generator(
                &solution,
                "public int nextInt(int n) { return (new Random(System.currentTimeMillis() / 1000).nextInt(n) + new Random(System.currentTimeMillis() / 1000).nextInt(n)) % n; }",
            ),
        ),
        (
            "seeds-equal",
            with_generator(
                &solution,
                "long seed = System.nanoTime(); Random a = new Random(seed), b = new Random(seed); public int nextInt(int n) { return (a.nextInt(n) + b.nextInt(n)) % n; }",
            ),
        ),
    ];
    grade_all(Some(spec), programs.into_iter().map(|(name, source)| (name.to_owned(), vec![source])))
        .into_iter()
        .collect()
}

fn assert_only_the_solution_has_full_marks(spec: &str, path: &str) {
    let reports = reports(spec, path);
    let full = reports.iter().filter(|(_, report)| report["score"] == report["max"]).map(|(name, _)| name);
    assert_eq!(Vec::from_iter(full), ["right"]);
    for (name, report) in &reports {
        let rules =
            Vec::from_iter(findings(report).iter().filter(|found| found["points"] != 0).map(|found| &found["rule"]));
        if name.starts_with("seeds") {
            assert!(rules == ["same-seed"] || rules == ["random-seed"], "{name}: {rules:?}");
        } else if ["endless-at-once", "endless-without-dice", "endless-games", "silent"].contains(&name.as_str()) {
            assert!(!rules.is_empty(), "{name} is charged nothing: {}", report["review"]);
        }
    }
}

#[test]
fn csc221() {
    assert_only_the_solution_has_full_marks("csc221", "fixtures/reference/TortoiseAndHare.java");
}

#[test]
fn deitel() {
    assert_only_the_solution_has_full_marks("deitel", "fixtures/styles/deitel-objects/Derby.java");
}

#[test]
fn craps() {
    assert_only_the_solution_has_full_marks("craps", "fixtures/assignments/craps/Solution.java");
}

#[test]
fn loaded_die() {
    assert_only_the_solution_has_full_marks("loaded-die", "fixtures/assignments/loaded-die/Solution.java");
}

#[test]
fn random_walk() {
    assert_only_the_solution_has_full_marks("random-walk", "fixtures/assignments/random-walk/Solution.java");
}

#[test]
fn rock_paper_scissors() {
    assert_only_the_solution_has_full_marks(
        "rock-paper-scissors",
        "fixtures/assignments/rock-paper-scissors/Solution.java",
    );
}

#[test]
fn obstacle_race() {
    assert_only_the_solution_has_full_marks("obstacle-race", "fixtures/assignments/obstacle-race/Solution.java");
}
