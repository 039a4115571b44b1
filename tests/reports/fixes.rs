//! `check --fix`, `fix`, and programs that nearly compile.

mod under_java;

use std::fs;
use std::path::{Path, PathBuf};

use predicates::str::contains;
use serde_json::Value;

use crate::common::{check, check_source, findings, racecheck, reference_with};
use crate::{following, stdout};

const SHORT_JUMP: (&str, &str) = ("randomBetween(1, 5)", "randomBetween(1, 4)");
const WRONG_WORDS: (&str, &str) = ("Hare wins. Yuch!", "Hare wins!");
const NO_SEMICOLON: (&str, &str) = ("iteration++;", "iteration++");

fn save(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

fn finding<'a>(report: &'a Value, rule: &str) -> &'a Value {
    findings(report)
        .into_iter()
        .find(|finding| finding["rule"] == rule)
        .unwrap_or_else(|| panic!("no {rule}: {report}"))
}

/// The lines that a diff adds.
fn added(diff: &Value) -> Vec<&str> {
    let lines = diff.as_str().unwrap().lines().skip(2);
    lines.filter_map(|line| line.strip_prefix('+')).map(str::trim).collect()
}

#[test]
fn each_finding_gets_its_own_fix_and_a_comment_gets_none() {
    let folder = tempfile::tempdir().unwrap();
    let source = reference_with(&[SHORT_JUMP, WRONG_WORDS, ("/** Starts one race. */", "")]);
    let path = save(folder.path(), "Race (2).java", &source);
    let run = |format| stdout(racecheck().arg("check").arg(&path).args(["--fix", "--format", format]).assert().code(1));

    let report = following("report", &run("json"));
    let (odds, words) = (finding(&report, "move-odds"), finding(&report, "wording"));
    assert_eq!(added(&odds["fix"]["diff"]), ["harePosition += randomBetween(1, 5);"]);
    assert_eq!(added(&words["fix"]["diff"]), ["System.out.println(\"Hare wins. Yuch!\");"]);
    assert_eq!([&odds["fix"]["points"], &words["fix"]["points"]], [&odds["points"], &words["points"]]);
    assert!(finding(&report, "javadoc-missing")["fix"].is_null());
    assert_eq!(odds["file"], "Race (2).java");
    assert!(source.lines().nth(odds["line"].as_u64().unwrap() as usize - 1).unwrap().contains(SHORT_JUMP.1));

    let text = run("text");
    assert_eq!(text.split_whitespace().collect::<String>().matches("verifiedbyregrading").count(), 2, "{text}");
    assert!(!text.contains("TortoiseAndHare.java"), "{text}");
    assert_eq!(fs::read_to_string(&path).unwrap(), source);
}

#[test]
fn two_lines_in_other_words_and_a_missing_banner_get_a_fix_each() {
    let banner = ["ON YOUR MARK, GET SET", "BANG !!!!!", "AND THEY'RE OFF !!!!!"];
    let banner = banner.map(|line| format!("System.out.println(\"{line}\");"));
    let mut edits = vec![WRONG_WORDS, ("Time Elapsed = ", "Time elapsed: ")];
    edits.extend(banner.iter().map(|line| (line.as_str(), "")));
    let report = check_source(&reference_with(&edits), &["--fix"]);
    let charged = findings(&report).into_iter().filter(|found| found["points"] != 0);
    let mut fixes: Vec<String> = charged.map(|found| added(&found["fix"]["diff"]).concat()).collect();
    fixes.sort();
    let time = "System.out.println(\"Time Elapsed = \" + iteration + \" seconds\");";
    assert_eq!(fixes, ["System.out.println(\"Hare wins. Yuch!\");", &banner.concat(), time]);
}

#[test]
fn a_fix_has_no_edit_that_it_can_do_without() {
    // The remedy takes the seed from every generator, but this one moves nobody.
    let spare = "new Random(7);\n    private Random unused() { return new Random(8); }";
    let report = check_source(&reference_with(&[("new Random();", spare)]), &["--fix"]);
    assert_eq!(added(&finding(&report, "random-seed")["fix"]["diff"]), ["private final Random random = new Random();"]);
}

#[test]
fn code_that_a_fix_moves_is_not_left_in_its_old_place_too() {
    let banner = ["ON YOUR MARK, GET SET", "BANG !!!!!", "AND THEY'RE OFF !!!!!"];
    let banner = banner.map(|line| format!("System.out.println(\"{line}\");\n        ")).concat();
    let in_main = format!("{banner}new TortoiseAndHare();");
    let report = check_source(&reference_with(&[(&banner, ""), ("new TortoiseAndHare();", &in_main)]), &["--fix"]);
    let diff = finding(&report, "banner-outside-constructor")["fix"]["diff"].as_str().unwrap();
    let bangs = |mark| diff.lines().filter(|line| line.starts_with(mark) && line.contains("BANG")).count();
    assert_eq!(bangs('+'), bangs('-'), "{diff}");
}

#[test]
fn another_assignment_gets_fixes_too() {
    let folder = tempfile::tempdir().unwrap();
    let walk = |west: &str, test: &str| {
        let source = format!(
            r#"public class Walk {{
                public static void main(String[] args) {{
                    int x = 0, y = 0;
                    System.out.println("(0, 0)");
                    for (int step = 0; step {test} Integer.parseInt(args[0]); step++) {{
                        double chance = Math.random();
                        if (chance < 0.25) x++;
                        else if (chance < 0.5) {west};
                        else if (chance < 0.75) y++;
                        else y--;
                        System.out.println("(" + x + ", " + y + ")");
                    }}
                    System.out.println("squared distance = " + (x * x + y * y));
                }}
            }}"#
        );
        check(&save(folder.path(), "Walk.java", source), &["--fix", "--spec", "random-walk"])
    };
    let (lopsided, long) = (walk("x++", "<"), walk("x--", "<="));
    assert!(added(&finding(&lopsided, "fact-odds")["fix"]["diff"]).concat().ends_with("x--;"), "{lopsided}");
    assert!(added(&finding(&long, "wrong-length")["fix"]["diff"]).concat().contains("step < Integer"), "{long}");
}

#[test]
fn a_slip_is_named_at_its_line_and_no_fix_is_shown_unasked() {
    let slip = "return low + (int) Math.random() * (high - low + 1);";
    let source = reference_with(&[("return low + random.nextInt(high - low + 1);", slip)]);
    let report = check_source(&source, &[]);
    let named = findings(&report).into_iter().find(|found| found["hint"].as_str().unwrap().contains("cast (int)"));
    let line = named.unwrap_or_else(|| panic!("{report}"))["line"].as_u64().unwrap();
    assert_eq!(source.lines().nth(line as usize - 1).unwrap().trim(), slip);
    assert!(findings(&report).iter().all(|found| found["fix"].is_null()));
}

#[test]
fn fix_mends_a_copy_byte_for_byte_and_replaces_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let as_windows_saves = |source: String| [b"// Andr\xE9\r\n", source.replace('\n', "\r\n").as_bytes()].concat();
    let faulty = as_windows_saves(reference_with(&[SHORT_JUMP, WRONG_WORDS, NO_SEMICOLON]));
    let path = save(folder.path(), "project/src/TortoiseAndHare.java", &faulty);
    save(folder.path(), "project/notes.txt", "Mine");
    let fix = |from: &str, to: &str| racecheck().current_dir(folder.path()).args(["fix", from, "--out", to]).assert();

    fix("project", "fixed").code(0).stdout(contains("Score: 100 / 100"));
    let copy = fs::read(folder.path().join("fixed/src/TortoiseAndHare.java")).unwrap();
    assert!(copy == as_windows_saves(reference_with(&[])), "{}", String::from_utf8_lossy(&copy));
    assert_eq!(fs::read(folder.path().join("fixed/notes.txt")).unwrap(), b"Mine");

    fix("project", "project").code(2).stderr(contains("new folder"));
    assert_eq!(fs::read(&path).unwrap(), faulty);
}

#[test]
fn a_program_that_nearly_compiles_keeps_its_score_unless_the_spec_prices_the_repair() {
    let folder = tempfile::tempdir().unwrap();
    let path = save(folder.path(), "TortoiseAndHare.java", reference_with(&[NO_SEMICOLON, WRONG_WORDS]));
    let report = check(&path, &[]);
    assert_eq!([&report["score"], &report["mended"]["report"]["score"]], [35, 99]);
    assert_eq!(added(&report["mended"]["diff"]), [NO_SEMICOLON.0]);
    finding(&report["mended"]["report"], "wording");

    let spec = save(folder.path(), "kind.toml", "extends = \"csc221\"\n[items.race.rules]\ndoes-not-compile = 5\n");
    let priced = check(&path, &["--spec", spec.to_str().unwrap()]);
    assert_eq!([&priced["score"], &finding(&priced, "does-not-compile")["points"]], [94, 5]);
}

#[test]
fn a_spec_can_withhold_fixes_and_its_file_is_named_in_the_replay_command() {
    let folder = tempfile::tempdir().unwrap();
    let no_tie = ("tortoisePosition > harePosition", "tortoisePosition >= harePosition");
    save(folder.path(), "Race.java", reference_with(&[no_tie]));
    save(folder.path(), "fall.toml", "extends = \"csc221\"\nwithhold_fixes = true\n");
    let run = |line: &str| racecheck().current_dir(folder.path()).args(line.split(' ')).assert();

    let text = stdout(run("check Race.java --fix --spec fall.toml").code(1).stderr(contains("withholds fixes")));
    assert!(!text.contains("Fix:"), "{text}");
    let replay = text.lines().find_map(|line| line.split_once("Watch it: racecheck ")).unwrap().1;
    run(replay).success().stdout(contains("TORTOISE WINS"));
    run("fix Race.java --out fixed --spec fall.toml").code(2).stderr(contains("withholds fixes"));
    assert!(!folder.path().join("fixed").exists());
}

#[test]
fn a_limit_is_fixed_in_a_move_that_goes_through_an_object() {
    let source =
        fs::read_to_string(crate::common::in_package("fixtures/styles/helper-objects/TortoiseAndHare.java")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path =
        save(folder.path(), "TortoiseAndHare.java", source.replace("randomBetween(1, 6)", "randomBetween(2, 6)"));
    let output = stdout(racecheck().arg("check").arg(&path).args(["--fix", "--format", "json"]).assert().code(1));
    let report = following("report", &output);
    assert_eq!(finding(&report, "move-odds")["fix"]["summary"], "Change randomBetween(2, 6) to randomBetween(1, 6).");
}

#[test]
fn an_edit_may_reach_into_a_longer_file() {
    let folder = tempfile::tempdir().unwrap();
    let racer = |name: &str, steps: &str| {
        format!(
            "class {name} {{ int at = 1; int[] steps = {{{steps}}};
                void go() {{ at += steps[(int) (Math.random() * 10)]; if (at < 0) at = 1; if (at > 70) at = 70; }} }}"
        )
    };
    save(folder.path(), "Slow.java", racer("Slow", "3, 3, 3, 3, 3, -6, -6, 1, 1, 1"));
    save(folder.path(), "Quick.java", "\n".repeat(2000) + &racer("Quick", "0, 0, 9, 9, -12, 1, 1, 1, -2, -2"));
    let race = r#"public class Race { public static void main(String[] args) {
        Slow t = new Slow();
        Quick h = new Quick();
        System.out.println("BANG !!!!!\nAND THEY'RE OFF !!!!!");
        while (t.at < 70 && h.at < 70) {
            t.go();
            h.go();
            for (int i = 1; i <= 70; i++) System.out.print(i == t.at ? i == h.at ? "OUCH!!!" : "T" : i == h.at ? "H" : " ");
            System.out.println();
        }
        System.out.println(t.at >= 70 ? "TORTOISE WINS!!! YAY!!!" : "Hare wins. Yuch.");
    } }"#;
    save(folder.path(), "Race.java", race);
    let checked = racecheck().arg("check").arg(folder.path()).args(["--spec", "deitel", "--fix"]).assert();
    checked.code(1).stdout(contains("Put a racer that slips below 1 back on 1."));
}
