//! Holds every rule to the faulty programs and innocent near misses in fixtures/rules.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use common::{digest, edited, findings, grade_all, in_package};
use serde::Deserialize;
use serde_json::Value;

/// fixtures/rules/README.md explains the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    base: Option<String>,
    edits: Vec<(String, String)>,
    spec: Option<String>,
    finds: BTreeSet<String>,
    spares: BTreeSet<String>,
    loses: Option<u64>,
    says: String,
}

fn cases(file: &str) -> BTreeMap<String, Case> {
    toml::from_str(&fs::read_to_string(in_package(&format!("fixtures/rules/{file}.toml"))).unwrap()).unwrap()
}

impl Case {
    fn source(&self) -> String {
        let folder = self.base.as_ref().map_or("fixtures/reference".into(), |base| format!("fixtures/styles/{base}"));
        let file = fs::read_dir(in_package(&folder)).unwrap().next().unwrap().unwrap().path();
        let edits: Vec<(&str, &str)> = self.edits.iter().map(|(old, new)| (&**old, &**new)).collect();
        edited(fs::read_to_string(file).unwrap(), &edits)
    }

    fn mistake(&self, report: &Value) -> Option<String> {
        let charged: Vec<&Value> = findings(report).into_iter().filter(|finding| finding["points"] != 0).collect();
        let text = |finding: &Value, field: &str| finding[field].as_str().unwrap().to_owned();
        let rules: BTreeSet<String> = charged.iter().map(|finding| text(finding, "rule")).collect();
        let lost = report["max"].as_u64().unwrap() - report["score"].as_u64().unwrap();
        let messages: Vec<String> = charged.iter().map(|finding| text(finding, "message")).collect();
        let is_right = rules == self.finds
            && report["undecided"] == 0
            && self.loses.is_none_or(|points| points == lost)
            && messages.concat().contains(&self.says)
            && charged.iter().all(|finding| finding["hint"] != "");
        (!is_right).then(|| format!("lost {lost} to {rules:?}: {messages:#?} {}", report["review"]))
    }
}

fn assert_graded_as_labelled(file: &str) {
    let cases = cases(file);
    let (mut wrong, mut digests) = (Vec::new(), String::new());
    for spec in cases.values().map(|case| case.spec.as_deref()).collect::<BTreeSet<_>>() {
        let chosen = cases.iter().filter(|(_, case)| case.spec.as_deref() == spec);
        for (name, report) in grade_all(spec, chosen.map(|(name, case)| (name.clone(), vec![case.source()]))) {
            digests += &digest(&name, &report);
            wrong.extend(cases[&name].mistake(&report).map(|mistake| format!("{name} {mistake}")));
        }
    }
    assert!(wrong.is_empty(), "{} of {} are wrong:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
    insta::assert_snapshot!(file, digests);
}

macro_rules! fixture_files {
    ($($file:ident),*) => {
        const FILES: &[&str] = &[$(stringify!($file)),*];
        $(#[test]
        fn $file() {
            assert_graded_as_labelled(stringify!($file));
        })*
    };
}

fixture_files!(source, members, race, output, priced);

/// docs/rules.md lists the rules, and a test of its own keeps it complete.
#[test]
fn every_rule_has_a_faulty_program_and_a_near_miss() {
    let page = fs::read_to_string(in_package("docs/rules.md")).unwrap();
    let rules: BTreeSet<&str> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let cases: Vec<Case> = FILES.iter().flat_map(|file| cases(file).into_values()).collect();
    let found: BTreeSet<&str> = cases.iter().flat_map(|case| &case.finds).map(String::as_str).collect();
    let spared: BTreeSet<&str> = cases.iter().flat_map(|case| &case.spares).map(String::as_str).collect();
    assert_eq!(rules.symmetric_difference(&found).collect::<Vec<_>>(), [&""; 0], "faulty programs");
    assert_eq!(rules.symmetric_difference(&spared).collect::<Vec<_>>(), [&""; 0], "near misses");
    assert!(cases.iter().all(|case| case.finds.is_disjoint(&case.spares)));
}
