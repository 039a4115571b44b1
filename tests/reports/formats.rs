use std::fs;

use regex::Regex;

use crate::common::{findings, in_package, racecheck};
use crate::{REFERENCE, faulty_report, following, save_faulty, stdout};

#[test]
fn text_shows_the_line_the_odds_and_a_replay_command_that_works() {
    let folder = tempfile::tempdir().unwrap();
    save_faulty(&folder.path().join("my work"));
    let text = stdout(racecheck().current_dir(&folder).args(["check", "my work"]).assert().code(1));
    assert!(text.starts_with("Score: 93 / 100"), "{text}");
    for part in ["TortoiseAndHare.java:", "^^^^", "Expected:", "Hint:", "never happens", r"\u{7}"] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
    assert!(!text.contains(['\x1b', '\x07']));

    assert!(text.contains("racecheck replay 'my work' tie\n"), "{text}");
    let replay = stdout(racecheck().current_dir(&folder).args(["replay", "my work", "tie"]).assert().success());
    assert!(replay.contains("TORTOISE WINS"));
}

#[test]
fn colour_is_only_ours_and_follows_the_environment() {
    let folder = tempfile::tempdir().unwrap();
    let path = save_faulty(folder.path());
    let text = |no_color| {
        stdout(racecheck().arg("check").arg(&path).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).assert())
    };
    let (coloured, plain) = (text(""), text("1"));
    assert!(coloured.contains('\x1b') && !plain.contains('\x1b'));
    assert_eq!(Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&coloured, ""), plain);
}

#[test]
fn json_follows_its_schema_and_adds_up() {
    let report = following("report", &faulty_report("json"));
    let charged: u64 = findings(&report).iter().map(|finding| finding["points"].as_u64().unwrap()).sum();
    assert_eq!((report["score"].as_u64(), charged), (Some(93), 7));
    assert!(findings(&report).iter().any(|finding| finding["replay"].is_object()));
}

#[test]
fn junit_fails_the_items_that_lost_points() {
    let xml = faulty_report("junit");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let all = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    assert_eq!(all("testcase").count(), 13);
    let failed: Vec<_> = all("failure").map(|failure| failure.parent().unwrap().attribute("name").unwrap()).collect();
    assert_eq!(failed, ["The race and its endings [race]", "The hare's move [hare-move]", "Output [output]"]);
    assert!(all("failure").next_back().unwrap().text().unwrap().contains("onerror=alert(1)>]]>&"));
}

#[test]
fn the_students_workflow_annotates_the_file_where_it_lies() {
    let workflow = fs::read_to_string(in_package(".github/examples/racecheck.yml")).unwrap();
    let arguments = workflow.split_once("run: racecheck ").unwrap().1.split_whitespace();
    let (repository, runner) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let saved = save_faulty(&repository.path().join("src/a, b"));
    fs::rename(&saved, saved.with_file_name("Race (1).java")).unwrap();
    let summary = runner.path().join("summary.md");
    fs::write(&summary, "An earlier step\n").unwrap();

    let mut step = racecheck();
    step.current_dir(&repository).env("GITHUB_WORKSPACE", repository.path()).env("GITHUB_STEP_SUMMARY", &summary);
    let log = stdout(step.args(arguments).assert().code(1));

    let errors: Vec<_> = log.lines().filter(|line| line.trim_start().starts_with("::error")).collect();
    assert_eq!(errors.len(), 3, "{log}");
    assert!(errors.iter().all(|line| line.starts_with("::error file=src/a%2C b/Race (1).java,line=")), "{log}");
    assert!(log.contains(r"##\[error]x") && !log.contains("##["), "{log}");
    assert!(fs::read_to_string(summary).unwrap().starts_with("An earlier step\n## racecheck: 93 / 100\n"));
}

#[test]
fn a_correct_program_raises_no_alarm_on_github() {
    let mut check = racecheck();
    check.arg("check").arg(in_package(REFERENCE)).args(["--format", "GitHub"]).env_remove("GITHUB_STEP_SUMMARY");
    let log = stdout(check.assert().success());
    let commands: Vec<_> = log.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands, ["::notice title=racecheck::Score: 100 / 100"]);
}
