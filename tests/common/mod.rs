//! Shared by the tests that run the real binaries.
#![allow(dead_code, reason = "each test binary compiles this file, and uses only a part of it")]

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

pub fn racecheck() -> Command {
    Command::new(env!("CARGO_BIN_EXE_racecheck"))
}

pub fn tortoise_hare() -> Command {
    Command::new(env!("CARGO_BIN_EXE_tortoise-hare"))
}

/// A path from the top of the package.
pub fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The reference solution with exact text edits.
pub fn reference_with(edits: &[(&str, &str)]) -> String {
    edited(fs::read_to_string(in_package("fixtures/reference/TortoiseAndHare.java")).unwrap(), edits)
}

/// Each edit must apply.
pub fn edited(text: String, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text, |text, (old, new)| {
        assert!(text.contains(old), "nothing to replace for {old:?}");
        text.replace(old, new)
    })
}

/// The JSON reports of many programs, each given as its name and its sources. They share a compiler, as a class does.
/// `spec` is a built-in's name, or the name of a file in fixtures/specs.
pub fn grade_all(spec: Option<&str>, programs: impl Iterator<Item = (String, Vec<String>)>) -> Vec<(String, Value)> {
    let folder = tempfile::tempdir().unwrap();
    let (class, out) = (folder.path().join("class"), folder.path().join("results"));
    let mut names = Vec::new();
    for (name, sources) in programs {
        fs::create_dir_all(class.join(&name)).unwrap();
        for (index, source) in sources.iter().enumerate() {
            fs::write(class.join(&name).join(format!("File{index}.java")), source).unwrap();
        }
        names.push(name);
    }
    let spec = spec.unwrap_or("csc221");
    let file = in_package(&format!("fixtures/specs/{spec}.toml"));
    let spec = if file.exists() { file } else { spec.into() };
    racecheck().arg("grade").arg(class).arg("--out").arg(&out).arg("--spec").arg(spec).assert().success();
    let report = |name: &str| fs::read(out.join("students").join(name).join("report.json")).unwrap();
    names.into_iter().map(|name| (name.clone(), serde_json::from_slice(&report(&name)).unwrap())).collect()
}

/// The JSON report of `racecheck check PATH`.
pub fn check(path: &Path, more_arguments: &[&str]) -> Value {
    let done = racecheck().arg("check").arg(path).args(["--format", "json"]).args(more_arguments).output().unwrap();
    serde_json::from_slice(&done.stdout)
        .unwrap_or_else(|_| panic!("no report for {}: {}", path.display(), String::from_utf8_lossy(&done.stderr)))
}

/// The JSON report for a source saved as TortoiseAndHare.java.
pub fn check_source(source: &str, more_arguments: &[&str]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("TortoiseAndHare.java");
    fs::write(&path, source).unwrap();
    check(&path, more_arguments)
}

/// What a report says, short enough to compare with its snapshot.
pub fn digest(name: &str, report: &Value) -> String {
    let mut text = format!("{name}: {} of {}\n", report["score"], report["max"]);
    for item in report["items"].as_array().unwrap() {
        for found in item["findings"].as_array().unwrap() {
            let [rule, message] = ["rule", "message"].map(|field| found[field].as_str().unwrap());
            let near = found.get("near_line").map(|line| format!("near {line}"));
            let place = near.unwrap_or_else(|| format!("line {}", found["line"]));
            text += &format!("  -{} {rule}, {place}: {message}\n", found["points"]);
        }
        if let Some(reason) = item["undecided_reason"].as_str() {
            text += &format!("  ?{} {}: {reason}\n", item["undecided"], item["id"].as_str().unwrap());
        }
    }
    let review = report["review"].as_array().unwrap().iter();
    review.fold(text, |text, reason| text + "  review: " + reason.as_str().unwrap() + "\n")
}

/// Every finding of a report, notes included.
pub fn findings(report: &Value) -> Vec<&Value> {
    report["items"].as_array().unwrap().iter().flat_map(|item| item["findings"].as_array().unwrap()).collect()
}
