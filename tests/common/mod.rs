//! Shared by the tests that run the real binaries.
#![allow(dead_code)]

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

/// The reference solution with exact text edits, each of which must apply.
pub fn reference_with(edits: &[(&str, &str)]) -> String {
    let text = std::fs::read_to_string(in_package("fixtures/reference/TortoiseAndHare.java")).unwrap();
    edits.iter().fold(text, |text, (old, new)| {
        assert!(text.contains(old), "nothing to replace for {old:?}");
        text.replace(old, new)
    })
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
    std::fs::write(&path, source).unwrap();
    check(&path, more_arguments)
}

/// Every finding of a report, notes included.
pub fn findings(report: &Value) -> Vec<&Value> {
    report["items"].as_array().unwrap().iter().flat_map(|item| item["findings"].as_array().unwrap()).collect()
}
