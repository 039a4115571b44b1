//! Runs a student's program when the instructor asks to see more of it. No grade depends on these runs.

use std::collections::HashSet;
use std::process::{Command, Stdio};

use askama::Template;

use super::query::PageQuery;
use super::refusal::{Answer, Refusal};
use super::state::ServerState;
use super::view::ClassView;
use crate::core::error::{Error, Result};
use crate::core::report::{Finding, Fix, Report};
use crate::course::folder::students::source_names;
use crate::engine::sandbox::TempFolder;
use crate::engine::submission::Submission;
use crate::engine::words::Meanings;
use crate::kinds::Grader;
use crate::repair;

/// Of a longer run, this many lines are shown from each end.
const LINES_AT_AN_END: usize = 500;

#[derive(Template)]
#[template(path = "course/server/templates/fixes.html")]
pub struct Fixes(Report);

impl Fixes {
    /// A spec that withholds fixes does so from students only.
    pub fn find(view: &ClassView, means: &Meanings, submission: &Submission) -> Result<Fixes> {
        let spec = view.class.settings.load_spec()?;
        let grader = Grader::new(&spec)?.knowing(means);
        let mut report = repair::grade(&grader, submission)?;
        repair::add_fixes(&grader, submission, &mut report).map(|()| Fixes(report))
    }

    /// Each fault once, however many items it is listed under.
    fn fixes(&self) -> Vec<(&Finding, Option<&Fix>)> {
        let mut told = HashSet::new();
        let findings = self.0.items.iter().flat_map(|item| &item.findings);
        let faults = findings.filter(|finding| finding.points > 0 && told.insert((&finding.rule, &finding.message)));
        faults.map(|finding| (finding, finding.fix.as_ref())).collect()
    }
}

impl ServerState {
    /// What `racecheck replay` prints.
    pub(super) fn output(&self, view: &ClassView, submission: &Submission, scenario: &str) -> Result<String> {
        let folder = TempFolder::new()?;
        for (name, file) in source_names(submission.files.iter().map(|file| &file.name)).iter().zip(&submission.files) {
            std::fs::write(folder.path().join(name), &file.text)?;
        }
        for (name, bytes) in &submission.resources {
            let path = folder.path().join("resources").join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| std::fs::write(&path, bytes))?;
        }
        let mut replay = Command::new(std::env::current_exe()?);
        replay
            .arg("replay")
            .arg(format!("--spec={}", view.class.settings.spec))
            .args(view.class.settings.unconfined.then_some("--unconfined"))
            .arg("--")
            .arg(folder.path())
            .arg(scenario);
        let done = replay.stdin(Stdio::null()).output()?;
        let [printed, remarks] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if !done.status.success() {
            return Err(Error::Input(remarks.trim().trim_start_matches("error: ").to_owned()));
        }
        let mut lines = Vec::from_iter(printed.lines().chain(remarks.lines()).map(String::from));
        if let Some(left_out @ 1..) = lines.len().checked_sub(2 * LINES_AT_AN_END) {
            lines.splice(LINES_AT_AN_END..LINES_AT_AN_END + left_out, [format!("[{left_out} lines left out]")]);
        }
        Ok(lines.join("\n"))
    }

    /// One attempt's program. With `mends`, one that does not compile is mended first.
    pub(super) fn runnable(&self, view: &ClassView, choice: &PageQuery, mends: bool) -> Answer<Submission> {
        let work = &view.attempt(choice)?.work;
        let program = self.store().submission(work.sources.as_ref().ok_or_else(|| Refusal::missing("program"))?)?;
        if !mends || work.brief.as_ref().is_none_or(|report| report.mended.is_none()) {
            return Ok(program);
        }
        let spec = view.class.settings.load_spec()?;
        Ok(repair::mended_copy(&Grader::new(&spec)?, &program)?.unwrap_or(program))
    }
}
