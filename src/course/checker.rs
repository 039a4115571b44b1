//! Takes one student from their files to the checker's reports.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::folder::ResultsFolder;
use super::folder::store::{self, Store, StoredReport};
use super::student::GradeStatus;
use super::student::{Student, StudentAttempt, Work};
use super::words::{capitalised, digest, sentence};
use crate::core::error::{Error, Result};
use crate::engine::source::fingerprint;
use crate::engine::submission::{Submission, SubmittedFile};
use crate::kinds::{Grader, Spec};
use crate::repair;

/// More than a person would open. The rest are still in the download.
const MOST_ATTACHMENTS: usize = 20;

/// Shared by the threads that grade.
pub struct AttemptChecker<'a> {
    spec: &'a Spec,
    output: &'a ResultsFolder,
    /// Stored reports are not used.
    afresh: bool,
    /// The fingerprints of what the students were given.
    starters: Vec<String>,
    /// A digest of the build, the JDK and the spec, so that a stored report is used only while they are the same.
    checker_digest: String,
    /// Started by the first submission that has no stored report.
    grader: OnceLock<Result<Grader<'a>>>,
    pub checked: AtomicUsize,
}

impl<'a> AttemptChecker<'a> {
    pub fn new(spec: &'a Spec, output: &'a ResultsFolder, afresh: bool, starters: Vec<String>) -> Result<Self> {
        let checker_digest = store::checker(spec)?;
        Ok(AttemptChecker {
            spec,
            output,
            afresh,
            starters,
            checker_digest,
            grader: OnceLock::new(),
            checked: AtomicUsize::new(0),
        })
    }

    /// Checks every attempt, since any may turn out to count. Fails only if the whole run must stop.
    pub fn check_student(&self, student: &Student) -> Result<Student> {
        let mut student = student.clone();
        for attempt in &mut student.attempts {
            let (mut work, submission) = self.unpack(attempt)?;
            if let Some(submission) = submission {
                self.check(&submission, &mut work)?;
            }
            attempt.work = work;
        }
        Ok(student)
    }

    /// From the download if that is open, and otherwise as it was kept.
    fn unpack(&self, attempt: &StudentAttempt) -> Result<(Work, Option<Submission>)> {
        if !attempt.handed.is_open() {
            let kept = attempt.work.sources.as_ref().map(|key| Store::of(self.output).submission(key)).transpose()?;
            let unchecked = attempt.work.unchecked.clone().filter(|_| kept.is_none());
            return Ok((Work { unchecked, report: None, fingerprint: None, ..attempt.work.clone() }, kept));
        }
        let (entries, mut doubts) = attempt.handed.read();
        let mut attachments = self.keep(entries.iter().filter(|entry| entry.path.to_lowercase().ends_with(".pdf")))?;
        let opened = if entries.is_empty() {
            Err(match doubts.pop() {
                Some(why) => (GradeStatus::NoProgram, why),
                None => (GradeStatus::NoFile, "No file was attached; the work may have been typed in.".into()),
            })
        } else {
            unless_it_panics(|| Submission::from_entries(entries, &self.spec.sought())).map_err(unchecked)
        };
        Ok(match opened {
            Ok(submission) => {
                doubts.extend_from_slice(&submission.notes);
                let sources = Some(Store::put_submission(self.output, &submission)?);
                (
                    Work {
                        sources,
                        attachments,
                        files: submission.files.iter().map(|file| file.name.clone()).collect(),
                        doubts,
                        ..Work::default()
                    },
                    Some(submission),
                )
            }
            Err(why) => {
                attachments = self.keep(attempt.handed.read().0.iter())?;
                (Work { unchecked: Some(why), attachments, doubts, ..Work::default() }, None)
            }
        })
    }

    /// Stores the files that a person may have to grade from, and returns their names and keys.
    fn keep<'f>(&self, files: impl Iterator<Item = &'f SubmittedFile>) -> Result<Vec<(String, String)>> {
        let stored = |file: &SubmittedFile| Ok((file.path.clone(), Store::put_bytes(self.output, &file.bytes)?));
        files.take(MOST_ATTACHMENTS).map(stored).collect()
    }

    fn check(&self, submission: &Submission, work: &mut Work) -> Result<()> {
        if !self.starters.is_empty() && self.starters.contains(&fingerprint(submission)) {
            work.unchecked = Some((GradeStatus::NoFile, "It holds only the starter code.".into()));
            return Ok(());
        }
        let key = digest([&self.checker_digest].into_iter().chain(&work.sources));
        let stored = match Store::of(self.output).get(&key).filter(|_| !self.afresh) {
            Some(stored) => {
                tracing::debug!("using the stored report, since the sources, the spec and the checker are unchanged");
                stored
            }
            None => {
                let grader = self.grader()?;
                let stored = match unless_it_panics(|| {
                    Ok(StoredReport::new(repair::grade(grader, submission)?, fingerprint(submission)))
                }) {
                    Ok(stored) => stored,
                    Err(error) => {
                        work.unchecked = Some(unchecked(error));
                        return Ok(());
                    }
                };
                self.checked.fetch_add(1, Ordering::Relaxed);
                Store::put(self.output, &key, &stored)?;
                stored
            }
        };
        (work.report, work.fingerprint) = (Some(key), Some(stored.fingerprint));
        work.brief = Some(Arc::new(stored.report.brief()));
        Ok(())
    }

    fn grader(&self) -> Result<&Grader<'a>> {
        self.grader.get_or_init(|| Grader::new(self.spec)).as_ref().map_err(|error| match error {
            Error::Input(why) => Error::Input(why.clone()),
            Error::Machine(why) => Error::Machine(why.clone()),
        })
    }
}

/// Why an attempt has no report.
fn unchecked(error: Error) -> (GradeStatus, String) {
    match error {
        Error::Input(why) => (GradeStatus::NoProgram, sentence(&capitalised(&why))),
        Error::Machine(why) => (GradeStatus::Error, why),
    }
}

/// A bug that one submission brings out must not cost the rest of the class their grades.
fn unless_it_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Machine("a bug in racecheck".into())))
}
