//! The README's commands do what it shows, and the manual's links lead somewhere.
#![cfg(unix)]

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use common::in_package;
use regex::Regex;

/// Runs a line as a shell would, beside the fixtures and with both programs installed.
fn run(line: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    Command::new("cp").arg("-R").arg(in_package("fixtures")).arg(folder.path()).assert().success();
    let binaries = Path::new(env!("CARGO_BIN_EXE_racecheck")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let done = Command::new("sh").args(["-c", line]).current_dir(folder.path()).env("PATH", path).output().unwrap();
    (done.status.code(), String::from_utf8(done.stdout).unwrap())
}

fn readme_blocks(language: &str) -> Vec<String> {
    let readme = fs::read_to_string(in_package("README.md")).unwrap();
    let block = Regex::new(&format!("(?s)```{language}\n(.*?)```")).unwrap();
    block.captures_iter(&readme).map(|found| found[1].to_owned()).collect()
}

#[test]
fn the_readmes_commands_succeed() {
    let lines = readme_blocks("sh").concat().replace("cargo run --", "racecheck");
    // `.ci/run` runs the other cargo commands.
    let commands: Vec<&str> = lines.lines().filter(|line| !line.starts_with("cargo")).collect();
    assert!(commands.len() > 5);
    for command in commands {
        let (code, output) = run(command);
        // On a busy machine, a command's time may be up before its odds are known.
        let ran_out_of_time = code == Some(4) && output.contains("usable moves");
        assert!(
            (code == Some(0) || ran_out_of_time) && !output.is_empty(),
            "{command} exited with {code:?}:\n{output}"
        );
    }
}

#[test]
fn the_readmes_output_is_real() {
    let blocks = readme_blocks("console");
    assert_eq!(blocks.len(), 2);
    for block in blocks {
        let (command, shown) = block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let (_, output) = run(command);
        shown.split("...\n").for_each(|part| assert!(output.contains(part), "{part}\nis not in\n{output}"));
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let docs = fs::read_dir(in_package("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let link = Regex::new(r#"(?:\]\(|src=")([^#)":]*)(?:#([^)]+))?[)"]"#).unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(in_package)) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target: PathBuf = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_heading = |wanted: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            assert!(target.exists() && found.get(2).is_none_or(has_heading), "{}: {}", page.display(), &found[0]);
        }
    }
}
