//! Asks the real `racecheck` for its verdict on a program.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;

use crate::Outcome;
use crate::styles::CLASS;

#[derive(Default)]
pub struct Verdict {
    pub charged: BTreeSet<String>,
    pub undecided: bool,
    /// A line for each charge and each undecided item.
    pub findings: Vec<String>,
    /// The lines that the charges mark.
    pub marked: Vec<usize>,
}

#[derive(Deserialize)]
struct Report {
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    undecided: u32,
    undecided_reason: Option<String>,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    rule: String,
    points: u32,
    message: String,
    line: Option<usize>,
}

pub fn verdict(racecheck: &Path, source: &str) -> Outcome<Verdict> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join(format!("{CLASS}.java"));
    std::fs::write(&file, source)?;
    let done = Command::new(racecheck).arg("check").arg(&file).args(["--format", "json"]).output();
    let done = done.map_err(|error| format!("cannot start {}: {error}", racecheck.display()))?;
    let Ok(report) = serde_json::from_slice::<Report>(&done.stdout) else {
        // A checker that fails has decided nothing, which counts against it.
        let failure = format!("no report ({}): {}", done.status, String::from_utf8_lossy(&done.stderr).trim());
        return Ok(Verdict { undecided: true, findings: vec![failure], ..Verdict::default() });
    };

    let mut verdict = Verdict::default();
    for Item { id, undecided, undecided_reason, findings } in report.items {
        for Finding { rule, points, message, line } in findings.into_iter().filter(|finding| finding.points > 0) {
            let place = line.map_or(String::new(), |line| format!(" at line {line}"));
            verdict.findings.push(format!("{id} -{points} {rule}{place}: {message}"));
            verdict.marked.extend(line);
            verdict.charged.insert(id.clone());
        }
        if undecided > 0 {
            verdict.findings.push(format!("{id} undecided: {}", undecided_reason.unwrap_or_default()));
            verdict.undecided = true;
        }
    }
    Ok(verdict)
}
