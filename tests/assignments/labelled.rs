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
    slow: bool,
}

pub fn source(assignment: &str, base: &str, edits: &[(&str, &str)]) -> String {
    edited(fs::read_to_string(in_package(&format!("fixtures/assignments/{assignment}/{base}.java"))).unwrap(), edits)
}

impl Case {
    fn mistake(&self, report: &Value) -> Option<String> {
        let texts = |field: &str| Vec::from_iter(findings(report).iter().map(|found| found[field].as_str().unwrap()));
        let (rules, messages) = (BTreeSet::from_iter(texts("rule").into_iter().map(String::from)), texts("message"));
        let lost = report["max"].as_f64().unwrap() - report["score"].as_f64().unwrap();
        let is_right = rules == self.finds
            && rules.is_disjoint(&self.spares)
            && (report["undecided"] != 0) == self.undecided
            && self.loses.is_none_or(|points| points == lost)
            && Regex::new(&self.says).unwrap().is_match(&messages.join("\n"));
        (!is_right).then(|| format!("lost {lost} to {rules:?}: {messages:#?} {}", report["review"]))
    }
}

pub fn assert_graded_as_labelled(assignment: &str, spec: &str, slow: bool) {
    let text = fs::read_to_string(in_package(&format!("fixtures/assignments/{assignment}/cases.toml"))).unwrap();
    let mut cases: BTreeMap<String, Case> = toml::from_str(&text).unwrap();
    cases.retain(|_, case| case.slow == slow);
    let program = |(name, case): (&String, &Case)| {
        let edits: Vec<(&str, &str)> = case.edits.iter().map(|(old, new)| (&**old, &**new)).collect();
        (name.clone(), vec![source(assignment, &case.base, &edits)])
    };
    let reports = grade_all(Some(spec), cases.iter().map(program));
    let wrong = reports.iter().filter_map(|(name, report)| Some(format!("{name} {}", cases[name].mistake(report)?)));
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
