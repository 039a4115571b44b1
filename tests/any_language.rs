//! Real Python and C programs through `racecheck check --`, and their output through `--transcript`.

mod common;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use common::{findings, in_package, racecheck, tortoise_hare};
use predicates::str::contains;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    program: String,
    #[serde(default)]
    edits: Vec<(String, String)>,
    #[serde(default)]
    limits: String,
    seconds: Option<u32>,
    clock: Option<Clock>,
    #[serde(default)]
    charged: BTreeSet<String>,
    #[serde(default)]
    says: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Clock {
    Real,
    Own,
}

fn report(command: &mut assert_cmd::Command) -> Value {
    let done = command.output().unwrap();
    serde_json::from_slice(&done.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&done.stderr)))
}

fn charged(report: &Value) -> BTreeSet<String> {
    let costly = findings(report).into_iter().filter(|finding| finding["points"] != 0);
    costly.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

/// The interpreter itself, for a version manager's wrapper takes longer to start than a race to run.
fn python() -> String {
    let name = if cfg!(windows) { "python" } else { "python3" };
    let done = Command::new(name).args(["-c", "import sys; print(sys.executable)"]).output().expect("Python 3");
    String::from_utf8(done.stdout).unwrap().trim().to_owned()
}

impl Case {
    fn grade(&self, python: &str) -> Value {
        let folder = tempfile::tempdir().unwrap();
        let mut source = fs::read_to_string(in_package("fixtures/languages").join(&self.program)).unwrap();
        for (old, new) in &self.edits {
            assert!(source.contains(old), "{}: nothing to replace for {old:?}", self.name);
            source = source.replace(old, new);
        }
        fs::write(folder.path().join(&self.program), source).unwrap();
        let (spec, language) = self.program.split_once('.').unwrap();
        let file = in_package(&format!("fixtures/specs/{spec}.toml"));
        let base = if file.exists() { file.to_str().unwrap() } else { spec };
        let limited = format!("format = 1\nextends = {base:?}\n[limits]\n{}", self.limits);
        fs::write(folder.path().join("spec.toml"), limited).unwrap();
        let command = if language == "c" {
            let mut compiler = Command::new("cc");
            assert!(compiler.args([&self.program, "-o", "race"]).current_dir(&folder).status().unwrap().success());
            vec!["./race"]
        } else {
            vec![python, "-S", &self.program]
        };
        let budget = format!("{}s", self.seconds.unwrap_or(600));
        let options = ["check", "--spec", "spec.toml", "--format", "json", "--budget", &budget, "--"];
        let real_time = if self.clock == Some(Clock::Real) { "1" } else { "" };
        report(racecheck().env("RACECHECK_REAL_TIME", real_time).current_dir(&folder).args(options).args(command))
    }

    fn complaint(&self, python: &str) -> Option<String> {
        let report = self.grade(python);
        let decided = self.seconds.is_some() || report["undecided"] == 0;
        let right = charged(&report) == self.charged && decided && report.to_string().contains(&self.says);
        let messages: Vec<_> =
            findings(&report).iter().map(|finding| [&finding["rule"], &finding["message"]]).collect();
        (!right).then(|| format!("{}: {messages:?} {} {}", self.name, report["review"], report["notes"]))
    }
}

fn grade_cases(wanted: impl Fn(&Case) -> bool) {
    let text = fs::read_to_string(in_package("fixtures/languages/cases.toml")).unwrap();
    let possible = |case: &Case| cfg!(all(target_os = "linux", target_env = "gnu")) || case.clock != Some(Clock::Own);
    let cases: Vec<_> =
        toml::from_str::<Cases>(&text).unwrap().case.into_iter().filter(possible).filter(wanted).collect();
    let python = python();
    let complaints: Vec<_> = cases.iter().filter_map(|case| case.complaint(&python)).collect();
    assert!(!cases.is_empty() && complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn correct_programs_get_full_marks() {
    grade_cases(|case| case.charged.is_empty() && case.seconds.is_none());
}

#[test]
fn slow_and_repeating_programs_are_not_charged() {
    grade_cases(|case| case.charged.is_empty() && case.seconds.is_some());
}

#[test]
fn faults_are_charged_to_their_cause() {
    grade_cases(|case| !case.charged.is_empty());
}

#[test]
fn the_port_gets_full_marks_on_the_items_that_output_shows() {
    let options = ["check", "--format", "json", "--budget", "600s", "--", env!("CARGO_BIN_EXE_tortoise-hare")];
    let report = report(racecheck().args(options));
    assert_eq!((&report["score"], &report["max"]), (&50.into(), &50.into()), "{report}");
    assert!(findings(&report).is_empty(), "{report}");
    assert!(report["odds"].as_array().unwrap().iter().all(|odds| odds["samples"].as_u64() >= Some(3000)));
}

#[test]
fn a_command_that_does_not_exist_is_a_wrong_call() {
    racecheck().args(["check", "--", "./no-such-race"]).assert().code(2).stderr(contains("no-such-race"));
}

fn race(seed: u32) -> String {
    String::from_utf8(tortoise_hare().args(["--seed", &seed.to_string()]).output().unwrap().stdout).unwrap()
}

fn transcript(bytes: impl Into<Vec<u8>>) -> Value {
    report(racecheck().args(["check", "--format", "json", "--transcript", "-"]).write_stdin(bytes))
}

#[test]
fn one_race_leaves_the_odds_undecided_however_often_it_is_repeated() {
    let (once, repeated) = (transcript(race(1)), transcript(race(1).repeat(30)));
    assert_eq!((&once["score"], &once["undecided"]), (&30.into(), &20.into()));
    assert!(once["review"][0].as_str().unwrap().contains(&format!("there were {}", once["odds"][0]["samples"])));
    assert_eq!((&repeated["odds"], &repeated["undecided"]), (&once["odds"], &once["undecided"]));
}

#[test]
fn many_races_in_one_transcript_decide_everything() {
    assert_eq!(transcript((0..40).map(race).collect::<String>())["score"], 50);
}

#[test]
fn a_transcripts_fault_has_its_line_number_however_it_was_saved() {
    let text = race(1).replace("Yuch!", "Yuck!");
    let clean = transcript(text.clone());
    assert_eq!(findings(&clean)[0]["line"], text.lines().position(|line| line.contains("Yuck")).unwrap() + 1);
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.replace('\n', "\r\n").into_bytes(), utf16, format!("{text}$ exit\n").into_bytes()] {
        assert_eq!(transcript(saved), clean);
    }
}

#[test]
fn source_code_is_no_transcript() {
    for program in ["languages/csc221.py", "languages/deitel.c", "reference/TortoiseAndHare.java"] {
        let path = in_package("fixtures").join(program);
        racecheck().args(["check", "--transcript"]).arg(path).assert().code(2).stderr(contains("holds no race"));
    }
}
