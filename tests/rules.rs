//! Holds every rule to the faulty programs and innocent near misses in fixtures/rules.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;

use common::{digest, edited, findings, grade_all, in_package};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// How far a faulty twin may be from its near miss, for each rule that it breaks.
const NEAR_TOKENS: usize = 10;

/// fixtures/rules/README.md explains the keys.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    base: Option<String>,
    from: Option<String>,
    edits: Vec<(String, String)>,
    spec: Option<String>,
    finds: BTreeSet<String>,
    spares: BTreeSet<String>,
    loses: Option<u64>,
    undecided: u64,
    says: String,
}

/// A file's cases, each with what it takes `from` another filled in.
fn cases(file: &str) -> BTreeMap<String, Case> {
    let text = fs::read_to_string(in_package(&format!("fixtures/rules/{file}.toml"))).unwrap();
    let written: BTreeMap<String, Case> = toml::from_str(&text).unwrap();
    let filled_in = |case: Case| {
        let Some(name) = &case.from else { return case };
        let origin = written.get(name).unwrap_or_else(|| panic!("{file}.toml has no {name}")).clone();
        assert!(origin.from.is_none() && case.base.is_none() && case.spec.is_none(), "a case misuses {name}");
        Case { base: origin.base, spec: origin.spec, edits: [origin.edits, case.edits].concat(), ..case }
    };
    written.iter().map(|(name, case)| (name.clone(), filled_in(case.clone()))).collect()
}

impl Case {
    fn base_source(&self) -> String {
        let folder = self.base.as_ref().map_or("fixtures/reference".into(), |base| format!("fixtures/styles/{base}"));
        fs::read_to_string(fs::read_dir(in_package(&folder)).unwrap().next().unwrap().unwrap().path()).unwrap()
    }

    fn source(&self) -> String {
        let edits: Vec<(&str, &str)> = self.edits.iter().map(|(old, new)| (&**old, &**new)).collect();
        edited(self.base_source(), &edits)
    }

    fn mistake(&self, report: &Value) -> Option<String> {
        let charged: Vec<&Value> = findings(report).into_iter().filter(|finding| finding["points"] != 0).collect();
        let text = |finding: &Value, field: &str| finding[field].as_str().unwrap().to_owned();
        let rules: BTreeSet<String> = charged.iter().map(|finding| text(finding, "rule")).collect();
        let lost = report["max"].as_u64().unwrap() - report["score"].as_u64().unwrap();
        let messages: Vec<String> = charged.iter().map(|finding| text(finding, "message")).collect();
        let is_right = rules == self.finds
            && report["undecided"] == self.undecided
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

/// The rules of the cases that tests/assignments grades.
fn assignment_cases() -> impl Iterator<Item = Case> {
    let folders = fs::read_dir(in_package("fixtures/assignments")).unwrap();
    let texts = folders.filter_map(|folder| fs::read_to_string(folder.unwrap().path().join("cases.toml")).ok());
    texts.flat_map(|text| toml::from_str::<BTreeMap<String, toml::Table>>(&text).unwrap().into_values()).map(
        |mut case| {
            case.retain(|key, _| ["finds", "spares"].contains(&key));
            case.try_into().unwrap()
        },
    )
}

/// docs/rules.md lists the rules, and a test of its own keeps it complete.
#[test]
fn every_rule_has_a_faulty_program_and_a_near_miss() {
    let page = fs::read_to_string(in_package("docs/rules.md")).unwrap();
    let rules: BTreeSet<&str> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let cases: Vec<Case> = FILES.iter().flat_map(|file| cases(file).into_values()).chain(assignment_cases()).collect();
    let found: BTreeSet<&str> = cases.iter().flat_map(|case| &case.finds).map(String::as_str).collect();
    let spared: BTreeSet<&str> = cases.iter().flat_map(|case| &case.spares).map(String::as_str).collect();
    assert_eq!(rules.symmetric_difference(&found).collect::<Vec<_>>(), [&""; 0], "faulty programs");
    assert_eq!(rules.symmetric_difference(&spared).collect::<Vec<_>>(), [&""; 0], "near misses");
    assert!(cases.iter().all(|case| case.finds.is_disjoint(&case.spares)));
}

#[test]
fn every_near_miss_is_near_a_faulty_twin() {
    let mut far = Vec::new();
    for cases in FILES.iter().map(|file| cases(file)) {
        for (name, case) in &cases {
            for rule in &case.spares {
                let twins = cases.values().filter(|twin| twin.from.as_ref() == Some(name) && twin.finds.contains(rule));
                let gaps: Vec<_> = twins
                    .map(|twin| gap(&case.base_source(), &case.source(), &twin.source(), twin.finds.len()))
                    .collect();
                if !gaps.contains(&None) {
                    far.push(format!("{name} has no near twin for {rule}: {gaps:?}"));
                }
            }
        }
    }
    assert!(far.is_empty(), "{}", far.join("\n"));
}

#[test]
fn nearness_needs_a_small_edit_where_the_innocent_program_differs() {
    let base = "int a = 1;\nint b = 2;\nint c = 3;";
    let innocent = base.replace("= 1", "= 3 - 2");
    let gap_to = |innocent: &str, old, new| gap(base, innocent, &innocent.replace(old, new), 1);
    assert_eq!(gap_to(&innocent, "3 - 2", "3 + 2"), None);
    assert_eq!(gap_to(base, "= 1", "= 5"), Some(Gap::Elsewhere));
    assert_eq!(gap_to(&innocent, "c = 3", "c = 4"), Some(Gap::Elsewhere));
    assert_eq!(gap_to(&innocent, "3 - 2", "3 - 2 + f(4, 5, 6, 7)"), Some(Gap::Tokens(11)));
}

/// Why a faulty program is not near an innocent one.
#[derive(Debug, PartialEq)]
enum Gap {
    Tokens(usize),
    /// The fault is on lines that the innocent program shares with its base.
    Elsewhere,
}

fn gap(base: &str, innocent: &str, faulty: &str, faults: usize) -> Option<Gap> {
    let skirting: BTreeSet<usize> = changes(innocent, base).into_iter().flat_map(|change| change.lines).collect();
    let changes = changes(innocent, faulty);
    let distinct: BTreeSet<_> = changes.iter().map(|change| (&change.old, &change.new)).collect();
    let tokens = distinct.iter().map(|(old, new)| old.len().max(new.len())).sum();
    if tokens > NEAR_TOKENS * faults {
        return Some(Gap::Tokens(tokens));
    }
    let in_place = changes.iter().filter(|change| !change.lines.is_disjoint(&skirting));
    (in_place.count() < faults).then_some(Gap::Elsewhere)
}

/// A run of tokens that is replaced by another.
struct Change<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    /// Where it is in the old text. An insertion is on the lines of both its neighbours.
    lines: BTreeSet<usize>,
}

fn changes<'a>(old: &'a str, new: &'a str) -> Vec<Change<'a>> {
    let token = Regex::new(r"\w+|\S").unwrap();
    let tokens = |text: &'a str| -> (Vec<usize>, Vec<&'a str>) {
        let lines = text.lines().enumerate();
        lines.flat_map(|(number, line)| token.find_iter(line).map(move |found| (number, found.as_str()))).unzip()
    };
    let ((lines, old), (_, new)) = (tokens(old), tokens(new));
    let steps = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().map(|step| step.as_tag_tuple());
    let change = |(_, from, to): (DiffTag, Range<usize>, Range<usize>)| {
        let place =
            if from.is_empty() { from.start.saturating_sub(1)..old.len().min(from.end + 1) } else { from.clone() };
        Change { old: old[from].to_vec(), new: new[to].to_vec(), lines: lines[place].iter().copied().collect() }
    };
    steps.filter(|(tag, ..)| *tag != DiffTag::Equal).map(change).collect()
}
