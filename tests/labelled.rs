//! Grades the model-labelled programs in fixtures/styles and fixtures/students with the real binary.

mod common;
#[path = "common/label.rs"]
mod label;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use common::{digest, grade_all, in_package};
use label::Label;
use serde_json::Value;

#[test]
fn every_correct_style_gets_full_marks() {
    assert_verdicts("fixtures/styles");
}

#[test]
fn every_student_loses_exactly_the_labelled_items() {
    assert_verdicts("fixtures/students");
}

/// Grades each folder under `parent`, and lists all wrong verdicts at once.
fn assert_verdicts(parent: &str) {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let name = |folder: &Path| folder.file_name().unwrap().display().to_string();
    let folders: BTreeMap<String, (Label, PathBuf)> =
        entries(&in_package(parent)).map(|folder| (name(&folder), (Label::of(&folder), folder))).collect();
    assert!(!folders.is_empty(), "no programs in {parent}");
    let sources = |folder: &Path| {
        let java = entries(folder).filter(|file| file.extension().is_some_and(|extension| extension == "java"));
        java.map(|file| fs::read_to_string(file).unwrap()).collect()
    };

    let (mut wrong, mut digests) = (Vec::new(), String::new());
    for spec in folders.values().map(|(expected, _)| expected.spec.as_deref()).collect::<BTreeSet<_>>() {
        let chosen = folders.iter().filter(|(_, (expected, _))| expected.spec.as_deref() == spec);
        for (name, report) in grade_all(spec, chosen.map(|(name, (_, folder))| (name.clone(), sources(folder)))) {
            let (expected, _) = &folders[&name];
            digests += &digest(&name, &report);
            let mistakes = mistakes(&report, expected);
            if !mistakes.is_empty() {
                wrong.push(format!("{name}: {mistakes:#?}, labelled {:#?}", expected.why));
            }
        }
    }
    assert!(wrong.is_empty(), "{} of {} verdicts are wrong:\n{}", wrong.len(), folders.len(), wrong.join("\n"));
    insta::assert_snapshot!(parent.replace("fixtures/", ""), digests);
}

/// Each way in which a report differs from its label.
fn mistakes(report: &Value, expected: &Label) -> Vec<String> {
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
