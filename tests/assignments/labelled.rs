//! Grades the model-labelled programs in fixtures/assignments. Its README explains the keys of a case.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::common::{edited, findings, grade_all, in_package};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    base: String,
    edits: Vec<(String, String)>,
    finds: BTreeSet<String>,
    spares: BTreeSet<String>,
    undecided: bool,
    loses: Option<f64>,
    says: String,
    never_says: Option<String>,
    asks: Option<BTreeSet<String>>,
    marks: Option<String>,
    faulty: bool,
    slow: bool,
}

fn folder(assignment: &str) -> String {
    if assignment.starts_with("term/") {
        format!("fixtures/{assignment}")
    } else {
        format!("fixtures/assignments/{assignment}")
    }
}

pub fn source(assignment: &str, base: &str, edits: &[(&str, &str)]) -> String {
    edited(fs::read_to_string(in_package(&format!("{}/{base}.java", folder(assignment)))).unwrap(), edits)
}

impl Case {
    fn mistake(&self, report: &Value, source: &str) -> Option<String> {
        let texts = |field: &str| Vec::from_iter(findings(report).iter().map(|found| found[field].as_str().unwrap()));
        let rules = BTreeSet::from_iter(texts("rule").into_iter().map(String::from));
        let lost = report["max"].as_f64().unwrap() - report["score"].as_f64().unwrap();
        let questions = report["questions"].as_array().into_iter().flatten();
        let asked = BTreeSet::from_iter(questions.map(|question| question["words"].as_str().unwrap().to_owned()));
        let marked =
            findings(report).first().and_then(|found| source.lines().nth(found["line"].as_u64()? as usize - 1));
        let told = [texts("message"), texts("hint")].concat().join("\n");
        let is_charged = lost > report["undecided"].as_f64().unwrap();
        if self.faulty {
            return (!is_charged).then(|| format!("is not charged: {}", report["review"]));
        }
        let is_right = rules == self.finds
            && rules.is_disjoint(&self.spares)
            && (report["undecided"] != 0) == self.undecided
            && self.loses.is_none_or(|points| points == lost)
            && self.asks.as_ref().is_none_or(|words| *words == asked)
            && self.marks.as_ref().is_none_or(|code| marked.is_some_and(|line| line.contains(code)))
            && self.never_says.as_ref().is_none_or(|words| !Regex::new(words).unwrap().is_match(&told))
            && Regex::new(&self.says).unwrap().is_match(&told);
        (!is_right)
            .then(|| format!("lost {lost} to {rules:?}: {told}\nat {marked:?}, asking {asked:?} {}", report["review"]))
    }
}

pub fn assert_graded_as_labelled(assignment: &str, spec: &str, slow: bool) {
    let text = fs::read_to_string(in_package(&format!("{}/cases.toml", folder(assignment)))).unwrap();
    let mut cases: BTreeMap<String, Case> = toml::from_str(&text).unwrap();
    cases.retain(|_, case| case.slow == slow);
    let program = |case: &Case| {
        let edits: Vec<(&str, &str)> = case.edits.iter().map(|(old, new)| (&**old, &**new)).collect();
        source(assignment, &case.base, &edits)
    };
    let reports = grade_all(Some(spec), cases.iter().map(|(name, case)| (name.clone(), vec![program(case)])));
    let wrong = reports
        .iter()
        .filter_map(|(name, report)| Some(format!("{name} {}", cases[name].mistake(report, &program(&cases[name]))?)));
    let wrong: Vec<String> = wrong.collect();
    assert!(
        !cases.is_empty() && wrong.is_empty(),
        "{} of {} are wrong:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n")
    );
}

#[test]
fn craps() {
    assert_graded_as_labelled("craps", "craps", false);
}

#[test]
fn loaded_die() {
    assert_graded_as_labelled("loaded-die", "loaded-die", false);
}

#[test]
fn random_walk() {
    assert_graded_as_labelled("random-walk", "random-walk", false);
}

#[test]
fn rock_paper_scissors() {
    assert_graded_as_labelled("rock-paper-scissors", "rock-paper-scissors", false);
}

#[test]
fn obstacle_race() {
    assert_graded_as_labelled("obstacle-race", "obstacle-race", false);
}

#[test]
#[ignore = "slow"]
fn obstacle_race_in_more_shapes() {
    assert_graded_as_labelled("obstacle-race", "obstacle-race", true);
}
