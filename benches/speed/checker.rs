//! Runs `racecheck`, and sees that it graded: a checker could be quick by giving up.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::Outcome;
use crate::class::Submission;
use crate::cost::{self, Cost};
use crate::watch::Watch;

pub struct Checker {
    pub program: PathBuf,
    pub jobs: usize,
    pub graded: usize,
    pub misgraded: usize,
}

fn spec(submission: &Submission) -> impl Iterator<Item = &'static str> {
    submission.assignment.into_iter().flat_map(|assignment| ["--spec", assignment.spec])
}

impl Checker {
    pub fn check(&mut self, submission: &Submission, sampling: Option<Duration>) -> Outcome<Cost> {
        let mut command = Command::new(&self.program);
        command.arg("check").arg(&submission.file).args(["--format", "json", "--min-score", "0"]);
        command.args(spec(submission));
        let (cost, report) = cost::of_command(&mut command, sampling)?;
        self.count_json(submission, &serde_json::from_slice(&report)?);
        Ok(cost)
    }

    pub fn recheck(&mut self, watch: &mut Watch, submission: &Submission) -> Outcome<Cost> {
        let (cost, report) = watch.save(submission)?;
        self.count(submission, report.contains("\nScore: 100 / 100"), report.contains("undecided"));
        Ok(cost)
    }

    pub fn grade(&mut self, folder: &Path, submissions: &[Submission]) -> Outcome<Cost> {
        let out = folder.with_extension("results");
        let mut command = Command::new(&self.program);
        command.arg("grade").arg(folder).arg("--out").arg(&out).args(["--jobs", &self.jobs.to_string()]);
        command.args(spec(&submissions[0]));
        let (cost, _) = cost::of_command(&mut command, Some(Duration::from_millis(100)))?;
        for submission in submissions {
            let path = out.join("students").join(&submission.student).join("report.json");
            let report = std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
            self.count_json(submission, &serde_json::from_slice(&report)?);
        }
        Ok(cost)
    }

    fn count_json(&mut self, submission: &Submission, report: &Value) {
        self.count(submission, report["score"] == report["max"], report["undecided"] != 0);
    }

    fn count(&mut self, submission: &Submission, has_full_marks: bool, has_undecided: bool) {
        self.graded += 1;
        self.misgraded += usize::from(has_undecided || has_full_marks != submission.is_correct);
    }
}
