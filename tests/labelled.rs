//! Grades the model-labelled programs in fixtures/styles and fixtures/students with the real binary.

mod common;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use common::{in_package, racecheck};
use serde::Deserialize;
use serde_json::Value;

const JOBS: usize = 2;

/// A student's `expected.toml`. The default is a correct csc221 program.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    /// A built-in's name, or the name of a file in fixtures/specs.
    spec: Option<String>,
    loses: Vec<String>,
    /// Items that the rubric allows to be charged or not.
    #[serde(default)]
    may_lose: Vec<String>,
    why: Vec<String>,
}

#[test]
fn every_correct_style_gets_full_marks() {
    assert_verdicts("fixtures/styles", |folder| {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let spec = ["deitel", "meadow"].into_iter().find(|spec| name.starts_with(spec));
        Expected { spec: spec.map(String::from), ..Expected::default() }
    });
}

#[test]
fn every_student_loses_exactly_the_labelled_items() {
    assert_verdicts("fixtures/students", |folder| {
        let text = std::fs::read_to_string(folder.join("expected.toml")).unwrap();
        toml::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
    });
}

/// Grades each folder under `parent`, and lists all wrong verdicts at once.
fn assert_verdicts(parent: &str, label: fn(&Path) -> Expected) {
    // The two tests take turns, so that no more than JOBS programs are graded at a time.
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());

    let entries = std::fs::read_dir(in_package(parent)).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty(), "no programs in {parent}");
    let waiting = Mutex::new(folders.iter());
    let next = || waiting.lock().unwrap().next();
    let wrong = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..JOBS {
            scope.spawn(|| {
                while let Some(folder) = next() {
                    let expected = label(folder);
                    let mistakes = mistakes(folder, &expected);
                    if !mistakes.is_empty() {
                        let labels = expected.why.iter().map(|why| format!("label: {why}"));
                        let lines: Vec<String> = mistakes.into_iter().chain(labels).collect();
                        let name = folder.file_name().unwrap().display();
                        wrong.lock().unwrap().push(format!("{name}\n    {}", lines.join("\n    ")));
                    }
                }
            });
        }
    });
    drop(turn);

    let mut wrong = wrong.into_inner().unwrap();
    wrong.sort();
    assert!(wrong.is_empty(), "{} of {} verdicts are wrong:\n{}", wrong.len(), folders.len(), wrong.join("\n"));
}

/// Each way in which the program's report differs from its label.
fn mistakes(folder: &Path, expected: &Expected) -> Vec<String> {
    let mut command = racecheck();
    command.arg("check").arg(folder).args(["--format", "json"]);
    if let Some(spec) = &expected.spec {
        let file = in_package(&format!("fixtures/specs/{spec}.toml"));
        command.arg("--spec").arg(if file.exists() { file } else { spec.into() });
    }
    let done = command.output().unwrap();
    let Ok(report) = serde_json::from_slice::<Value>(&done.stdout) else {
        return vec![format!("no report: {}", String::from_utf8_lossy(&done.stderr).trim())];
    };

    let items = report["items"].as_array().unwrap();
    let labelled = expected.loses.iter().chain(&expected.may_lose);
    let absent = labelled.filter(|id| items.iter().all(|item| item["id"] != id.as_str()));
    let mut mistakes: Vec<String> = absent.map(|id| format!("{id} is not in the report")).collect();
    for item in items {
        let id = item["id"].as_str().unwrap().to_owned();
        let findings = item["findings"].as_array().unwrap().iter().filter(|finding| finding["points"] != 0);
        let charges: Vec<String> = findings.map(|found| format!("{} {}", found["rule"], found["message"])).collect();
        if item["undecided"] != 0 {
            mistakes.push(format!("{id} is undecided: {}", item["undecided_reason"]));
        } else if charges.is_empty() && expected.loses.contains(&id) {
            mistakes.push(format!("{id} should lose points"));
        }
        if !charges.is_empty() && !expected.loses.contains(&id) && !expected.may_lose.contains(&id) {
            mistakes.push(format!("{id} should not lose points: {}", charges.join("; ")));
        }
    }
    mistakes
}
