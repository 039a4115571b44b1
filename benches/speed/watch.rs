//! Keeps `racecheck check --watch` running, and saves one submission after another under it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::Outcome;
use crate::class::Submission;
use crate::cost::{self, Cost};

/// Nobody saves again at once, and the checker starts its next JVM meanwhile. Neither side is timed while it does.
const EDITING: Duration = Duration::from_secs(1);

pub struct Watch {
    checker: Child,
    output: BufReader<ChildStdout>,
    file: PathBuf,
}

impl Watch {
    /// Watches the folder of `first`, and returns when that has been checked.
    pub fn start(program: &Path, first: &Submission) -> Outcome<Watch> {
        let folder = first.file.parent().ok_or("a submission lies in a folder")?;
        let mut command = Command::new(program);
        let mut checker = command.arg("check").arg(folder).arg("--watch").stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(checker.stdout.take().expect("it is piped"));
        let mut watch = Watch { checker, output, file: first.file.clone() };
        watch.report()?;
        std::thread::sleep(EDITING);
        Ok(watch)
    }

    /// From the save to the end of the report, which is also given.
    pub fn save(&mut self, next: &Submission) -> Outcome<(Cost, String)> {
        let (cost, report) = cost::of(|| {
            fs::remove_file(&self.file)?;
            self.file.set_file_name(next.file.file_name().unwrap_or_default());
            fs::copy(&next.file, &self.file)?;
            self.report()
        })?;
        std::thread::sleep(EDITING);
        // CPU time is known only of a process that has ended.
        Ok((Cost { cpu_seconds: None, ..cost }, report))
    }

    fn report(&mut self) -> Outcome<String> {
        let mut report = String::new();
        while !report.contains("\nWatching for the next save") {
            if self.output.read_line(&mut report)? == 0 {
                return Err(format!("racecheck check --watch ended after this:\n{report}").into());
            }
        }
        Ok(report)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = (self.checker.kill(), self.checker.wait());
    }
}
