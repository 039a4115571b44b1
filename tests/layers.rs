//! Holds the arrows between the layers of docs/architecture.md one-way.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::in_package;

/// Each layer, and those that it may use. A longer name comes before one that it starts with.
const LAYERS: &[(&str, &[&str])] = &[
    ("core", &[]),
    ("engine", &["core"]),
    ("kinds/whole_run", &["core", "engine"]),
    ("kinds/style", &["core", "engine"]),
    ("kinds/race", &["core", "engine"]),
    ("kinds/board", &["core", "engine", "kinds/whole_run"]),
    ("kinds/reference", &["core", "engine", "kinds/whole_run"]),
    ("kinds", &["core", "engine", "kinds/whole_run", "kinds/style", "kinds/race", "kinds/board", "kinds/reference"]),
    ("repair", &["core", "engine", "kinds", "kinds/race"]),
    ("render", &["core"]),
    ("course", &["core", "engine", "kinds", "repair", "render"]),
    ("games", &["core"]),
    ("cli", &["core", "engine", "kinds", "kinds/race", "kinds/reference", "repair", "render", "course", "games"]),
];

fn layer_of(path: &str) -> Option<&'static (&'static str, &'static [&'static str])> {
    LAYERS.iter().find(|(layer, _)| format!("{path}/").starts_with(&format!("{layer}/")))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// The paths in a file's product code that lead to a layer that it may not use. Tests may use any.
fn trespasses(file: &str, text: &str) -> Vec<String> {
    let (own, allowed) = layer_of(file.trim_end_matches(".rs")).unwrap_or_else(|| panic!("{file} is in no layer"));
    let module: Vec<&str> = file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let paths = regex::Regex::new(r"\b(crate::|(?:super::)+)([\w:]*)").unwrap();
    let target = |found: regex::Captures| {
        let up = found[1].matches("super").count();
        let base = &module[..if up == 0 { 0 } else { module.len().saturating_sub(up) }];
        base.iter().copied().chain(found[2].split("::")).collect::<Vec<_>>().join("/")
    };
    let is_allowed = |layer: &str| layer == *own || allowed.contains(&layer);
    let forbidden = |path: &String| layer_of(path).is_none_or(|(layer, _)| !is_allowed(layer));
    paths.captures_iter(product).map(target).filter(forbidden).collect()
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let mut wrong = Vec::new();
    for path in sources(&in_package("src")) {
        let file = path.strip_prefix(in_package("src")).unwrap().to_str().unwrap().replace('\\', "/");
        if file.ends_with(".rs")
            && !file.contains("tests")
            && !["lib.rs", "fuzz.rs"].contains(&&*file)
            && !file.starts_with("bin/")
            && !file.starts_with("engine/clock/shim/")
        // A crate of its own, which build.rs compiles.
        {
            let found = trespasses(&file, &fs::read_to_string(&path).unwrap());
            wrong.extend(found.iter().map(|target| format!("{file} uses {target}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_arrow_upwards_or_sideways_is_found() {
    assert_eq!(trespasses("engine/probe/run.rs", "use crate::kinds::Spec; use crate::core::Place;"), ["kinds/Spec"]);
    assert_eq!(trespasses("kinds/race/mod.rs", "use super::style::RULES;"), ["kinds/style/RULES"]);
    assert_eq!(
        trespasses("course/mod.rs", "use crate::kinds::Spec; use crate::kinds::board::Board;"),
        ["kinds/board/Board"]
    );
}

#[test]
fn each_module_of_course_uses_only_those_before_it() {
    let top = fs::read_to_string(in_package("src/course/mod.rs")).unwrap();
    let declared = regex::Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    let order = Vec::from_iter(declared.captures_iter(&top).map(|found| found[1].to_owned()));
    assert!(order.len() > 10);
    for (at, module) in order.iter().enumerate() {
        let named = format!(r"::(?:\{{[^;]*\b)?{module}\b");
        let from_above = files_with(&format!("course{named}")).into_iter();
        let from_beside =
            files_with(&format!("super{named}")).into_iter().filter(|file| file.matches('/').count() == 1);
        for file in from_above.chain(from_beside) {
            let user = file.strip_prefix("course/").and_then(|file| file.split(['/', '.']).next());
            assert!(!order[..at].iter().any(|earlier| Some(&**earlier) == user), "{file} uses {module}");
        }
    }
}

/// The product's files, from `src`, in which the pattern matches.
fn files_with(pattern: &str) -> Vec<String> {
    let (pattern, top) = (regex::Regex::new(pattern).unwrap(), in_package("src"));
    let matches = |path: &PathBuf| {
        let text = fs::read_to_string(path).unwrap_or_default();
        pattern.is_match(text.split("#[cfg(test)]\nmod tests {").next().unwrap())
    };
    let names = sources(&top).into_iter().filter(matches);
    let names = names.map(|path| path.strip_prefix(&top).unwrap().to_str().unwrap().replace('\\', "/"));
    let mut names: Vec<String> = names.filter(|name| name.ends_with(".rs") && !name.contains("tests")).collect();
    names.sort();
    names
}

#[test]
fn only_the_output_of_a_command_or_a_file_is_a_witness_by_itself() {
    assert_eq!(files_with(r"\brecorded\("), ["engine/runner/output.rs", "kinds/race/watch/output.rs"]);
}

#[test]
fn the_words_of_a_finding_are_read_only_to_be_shown() {
    let readers = files_with(r"\b(finding|found|old|new)\s*\.(message|expected|actual)\b");
    let decides =
        |file: &&String| !["render/", "course/", "engine/verdict/claim.rs"].iter().any(|own| file.starts_with(own));
    assert!(readers.iter().any(|file| file.starts_with("render/")));
    assert_eq!(Vec::from_iter(readers.iter().filter(decides)), [""; 0]);
}
