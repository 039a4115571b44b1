//! How many faults get a fix, how long that takes, and whether the oracle accepts what was fixed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

use crate::Outcome;
use crate::mutate::Program;
use crate::oracle::{self, Label};
use crate::styles::CLASS;

/// The urgencies of findings that are about a program's form, and not its behaviour.
const FORM: [&str; 3] = ["compiling", "form", "comments"];

/// Runs `racecheck fix` on each faulty mutant. Tells whether the oracle accepts every copy that got full marks.
pub fn of_mutants(racecheck: &Path, programs: &[Program]) -> Outcome<bool> {
    let labelled = programs.iter().zip(oracle::label(programs)?);
    let faulty: Vec<&Program> =
        labelled.filter(|(_, label)| matches!(label, Label::Faulty { .. })).map(|(program, _)| program).collect();
    let (mut titles, mut copies) = (Vec::new(), Vec::new());
    for program in &faulty {
        let folder = tempfile::tempdir()?;
        let (name, out) = (format!("{CLASS}.java"), folder.path().join("fixed"));
        fs::write(folder.path().join(&name), &program.source)?;
        let done = Command::new(racecheck).arg("fix").arg(folder.path().join(&name)).arg("--out").arg(&out).output()?;
        let source = fs::read_to_string(out.join(&name))?;
        if done.status.success() && source != program.source {
            titles.push(program.title());
            copies.push(Program { style: program.style, source, edit: None });
        } else {
            println!("NOT FIXED  {}", program.title());
        }
    }
    let answers = titles.iter().zip(oracle::answers(&copies, "first")?);
    let rejected: Vec<_> = answers.filter(|(_, answer)| !answer.starts_with("harmless")).collect();
    rejected.iter().for_each(|(title, answer)| println!("STILL FAULTY  {title}: {}", answer.replace('\n', " ")));
    println!("Faulty mutants fixed: {}", share(copies.len(), faulty.len()));
    println!("Fixed mutants that the oracle accepts: {}", share(copies.len() - rejected.len(), copies.len()));
    Ok(rejected.is_empty() && !copies.is_empty())
}

/// Runs `check --fix` on each folder in `parent`. An `expected.toml` in it may name its spec.
pub fn of_folders(racecheck: &Path, parent: &Path) -> Outcome<()> {
    let mut folders = fs::read_dir(parent)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<PathBuf>>>()?;
    folders.sort();
    // For each program, whether each of its behavioural findings has a fix.
    let (mut programs, mut seconds): (Vec<Vec<bool>>, Vec<f64>) = Default::default();
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        let label: toml::Table = fs::read_to_string(folder.join("expected.toml")).unwrap_or_default().parse()?;
        let spec = label.get("spec").and_then(toml::Value::as_str).unwrap_or("csc221");
        let started = Instant::now();
        let options = ["--fix", "--format", "json", "--spec", spec];
        let done = Command::new(racecheck).arg("check").arg(folder).args(options).output()?;
        let report: Value = serde_json::from_slice(&done.stdout)
            .map_err(|_| format!("no report for {}: {}", folder.display(), String::from_utf8_lossy(&done.stderr)))?;
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let mut charged: Vec<Value> = list(&report["items"]).iter().flat_map(|item| list(&item["findings"])).collect();
        charged.retain(|finding| finding["points"] != 0);
        charged.dedup_by(|later, kept| later["message"] == kept["message"]);
        let fixes = charged.iter().filter(|finding| finding["fix"].is_object()).count();
        seconds.extend(std::iter::repeat_n(started.elapsed().as_secs_f64() / fixes as f64, fixes));
        charged.retain(|finding| FORM.iter().all(|urgency| finding["urgency"] != *urgency));
        for finding in charged.iter().filter(|finding| finding["fix"].is_null()) {
            println!("NO FIX  {}: {} {}", folder.display(), finding["rule"], finding["message"]);
        }
        programs.push(charged.iter().map(|finding| finding["fix"].is_object()).collect());
    }
    let fixed = |has_fix: Vec<&bool>| share(has_fix.iter().filter(|has_fix| ***has_fix).count(), has_fix.len());
    println!("Behavioural findings with a fix: {}", fixed(programs.iter().flatten().collect()));
    let single = programs.iter().filter(|findings| findings.len() == 1);
    println!("Programs with one such finding that get a fix: {}", fixed(single.flatten().collect()));
    seconds.sort_by(f64::total_cmp);
    let median = seconds.get(seconds.len() / 2).ok_or("no program got a fix")?;
    println!("Median time for a fix, with the first grading and failed searches: {median:.1} s");
    Ok(())
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole}, {:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}
