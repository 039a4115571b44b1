//! `racecheck check` in every format, and the Gradescope package, with the real binary and a real JDK.

#[path = "../common/browser.rs"]
mod browser;
#[path = "../common/mod.rs"]
mod common;

mod command_line;
mod fixes;
mod formats;
mod gradescope;
mod page;
mod repeatable;
#[cfg(unix)]
mod watch;

use std::path::{Path, PathBuf};

use common::{in_package, racecheck, reference_with};
use serde_json::Value;

const REFERENCE: &str = "fixtures/reference/TortoiseAndHare.java";

/// Markup, a terminal escape and workflow commands, as a Java string would hold them.
const AWKWARD: &str = r"Hare wins. </pre><img src=x onerror=alert(1)>]]>&\007 ##[error]x\033[2J\n::error::forged";

/// Saves a program with a wrong tie, a wrong move table and [`AWKWARD`] for the hare's win.
fn save_faulty(folder: &Path) -> PathBuf {
    let source = reference_with(&[
        (
            "if (tortoisePosition > harePosition) {",
            "if (tortoisePosition >= harePosition) { // <script>alert(2)</script>",
        ),
        ("randomBetween(1, 5)", "randomBetween(1, 4)"),
        ("Hare wins. Yuch!", AWKWARD),
    ]);
    std::fs::create_dir_all(folder).unwrap();
    let path = folder.join("TortoiseAndHare.java");
    std::fs::write(&path, source).unwrap();
    path
}

/// The report on [`save_faulty`]'s program.
fn faulty_report(format: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    stdout(racecheck().arg("check").arg(save_faulty(folder.path())).args(["--format", format]).assert().code(1))
}

fn stdout(done: assert_cmd::assert::Assert) -> String {
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

/// Parses JSON that must follow the published schema of that name.
fn following(schema: &str, json: &str) -> Value {
    let schema = std::fs::read(in_package(&format!("spec/{schema}.schema.json"))).unwrap();
    let validator = jsonschema::validator_for(&serde_json::from_slice(&schema).unwrap()).unwrap();
    let value = serde_json::from_str(json).unwrap();
    validator.validate(&value).unwrap();
    assert!(!validator.is_valid(&serde_json::json!({"score": 1})), "the schema accepts anything");
    value
}
