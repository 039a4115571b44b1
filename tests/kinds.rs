//! Holds the checker to the programs in fixtures/kinds, each of a kind that is easy to grade wrongly.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use common::{digest, edited, findings, grade_all, in_package};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    case: Vec<Case>,
}

/// fixtures/kinds/README.md explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    base: String,
    edits: Vec<(String, String)>,
    spec: Option<String>,
    #[serde(default)]
    loses: BTreeSet<String>,
    #[serde(default)]
    may_lose: BTreeSet<String>,
    #[serde(default)]
    undecided: BTreeSet<String>,
    score: Option<(u64, u64)>,
    says: Option<String>,
    never_says: Option<String>,
}

impl Case {
    fn source(&self, folder: &Path) -> String {
        let edits: Vec<(&str, &str)> = self.edits.iter().map(|(old, new)| (&**old, &**new)).collect();
        edited(fs::read_to_string(folder.join(&self.base)).unwrap(), &edits)
    }

    /// Each way in which a report differs from the label.
    fn mistakes(&self, report: &Value) -> Vec<String> {
        let mut mistakes = Vec::new();
        let (mut lost, mut total) = (BTreeSet::new(), 0);
        for item in report["items"].as_array().unwrap() {
            let id = item["id"].as_str().unwrap().to_owned();
            let [score, undecided, max] = ["score", "undecided", "max"].map(|field| item[field].as_u64().unwrap());
            total += score;
            if (undecided > 0) != self.undecided.contains(&id) && !self.may_lose.contains(&id) {
                mistakes.push(format!("{id} has {undecided} points undecided"));
            }
            if score + undecided < max {
                lost.insert(id);
            }
        }
        let allowed = &self.loses | &self.may_lose;
        mistakes.extend(lost.difference(&allowed).map(|id| format!("{id} is wrongly charged")));
        mistakes.extend(self.loses.difference(&lost).map(|id| format!("{id} should lose points")));
        if let Some((low, high)) = self.score.filter(|&(low, high)| !(low..=high).contains(&total)) {
            mistakes.push(format!("the score should be {low} to {high}"));
        }
        let text = json!(findings(report)).to_string();
        let is_said = |pattern: &&String| Regex::new(pattern).unwrap().is_match(&text);
        mistakes.extend(self.says.iter().filter(|it| !is_said(it)).map(|it| format!("nothing matches {it:?}")));
        mistakes.extend(self.never_says.iter().filter(is_said).map(|it| format!("a finding matches {it:?}")));
        mistakes
    }
}

/// Grades the group in one batch for each spec, and lists all wrong verdicts at once.
fn assert_graded_as_labelled(group: &str) {
    let folder = in_package("fixtures/kinds").join(group);
    let cases = toml::from_str::<Group>(&fs::read_to_string(folder.join("cases.toml")).unwrap()).unwrap().case;
    let mut by_spec: BTreeMap<Option<String>, Vec<&Case>> = BTreeMap::new();
    for case in &cases {
        assert_eq!(case.name.starts_with("ok-"), case.loses.is_empty(), "{} is misnamed", case.name);
        let beside = case.spec.as_ref().filter(|spec| spec.ends_with(".toml"));
        let spec = beside.map(|file| folder.join(file).display().to_string()).or(case.spec.clone());
        by_spec.entry(spec).or_default().push(case);
    }

    let (mut wrong, mut digests) = (Vec::new(), BTreeMap::new());
    for (spec, cases) in by_spec {
        let programs = cases.iter().map(|case| (case.name.clone(), vec![case.source(&folder)]));
        for (case, (name, report)) in cases.iter().zip(grade_all(spec.as_deref(), programs)) {
            let (digest, mistakes) = (digest(&name, &report), case.mistakes(&report));
            if !mistakes.is_empty() {
                wrong.push(format!("{digest}  but {}", mistakes.join("; ")));
            }
            assert!(digests.insert(name, digest).is_none(), "two cases are named {}", case.name);
        }
    }
    assert!(wrong.is_empty(), "{} of {} verdicts are wrong:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
    insta::assert_snapshot!(group, digests.into_values().collect::<String>());
}

macro_rules! groups {
    ($($group:ident),*) => {
        $(#[test]
        fn $group() {
            assert_graded_as_labelled(stringify!($group));
        })*
    };
}

groups!(guesses, shapes, frames, causes, misses, running);
