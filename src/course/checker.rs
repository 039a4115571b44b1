//! Takes one student from their files to the checker's reports.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::folder::ResultsFolder;
use super::folder::store::{self, Store, StoredReport};
use super::student::GradeStatus;
use super::student::{Student, StudentAttempt, Work};
use super::words::{capitalised, digest, sentence};
use crate::core::error::{Error, Result};
use crate::engine::source::fingerprint;
use crate::engine::submission::{Submission, SubmittedFile};
use crate::engine::words::Meanings;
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
    /// The sources that were graded in this run.
    checked: Mutex<HashSet<Option<String>>>,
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
            checked: Mutex::default(),
        })
    }

    /// Checks every attempt, since any may turn out to count. Fails only if the whole run must stop.
    pub fn check_student(&self, student: &Student) -> Result<Student> {
        let mut student = student.clone();
        for attempt in &mut student.attempts {
            let (mut work, submission) = self.unpack(attempt)?;
            if let Some(submission) = submission {
                self.check(&submission, &mut work, &Meanings::default())?;
            }
            attempt.work = work;
        }
        Ok(student)
    }

    /// Checks again each attempt that `answers` bear on.
    pub fn apply_answers(&self, student: &Student, answers: &Meanings) -> Result<Student> {
        let mut student = student.clone();
        for work in student.attempts.iter_mut().map(|attempt| &mut attempt.work).filter(|work| work.is_behind(answers))
        {
            if work.asking_reports.first().or(work.report.as_ref()) != Some(&self.key(work, &Meanings::default())) {
                return Err(Error::Input(format!(
                    "the spec or racecheck has changed since the class was graded; run `racecheck regrade {}`",
                    self.output.root().display()
                )));
            }
            let submission = Store::of(self.output).submission(work.sources.as_deref().unwrap_or_default())?;
            *work = work.unread();
            self.check(&submission, work, answers)?;
        }
        Ok(student)
    }

    /// How many submissions had no stored report.
    pub fn checked(self) -> usize {
        self.checked.into_inner().unwrap_or_else(PoisonError::into_inner).len()
    }

    /// From the download if that is open, and otherwise as it was kept.
    fn unpack(&self, attempt: &StudentAttempt) -> Result<(Work, Option<Submission>)> {
        if !attempt.handed.is_open() {
            let kept = attempt.work.sources.as_ref().map(|key| Store::of(self.output).submission(key)).transpose()?;
            let unchecked = attempt.work.unchecked.clone().filter(|_| kept.is_none());
            return Ok((Work { unchecked, ..attempt.work.unread() }, kept));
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

    /// Only answers to its own questions are used, so that one about another student's words changes nothing here.
    fn check(&self, submission: &Submission, work: &mut Work, answers: &Meanings) -> Result<()> {
        if !self.starters.is_empty() && self.starters.contains(&fingerprint(submission)) {
            work.unchecked = Some((GradeStatus::NoFile, "It holds only the starter code.".into()));
            return Ok(());
        }
        let key = self.key(work, &work.means);
        let stored = match Store::of(self.output).get(&key).filter(|_| !self.afresh) {
            Some(stored) => {
                tracing::debug!("using the stored report, since the sources, the spec and the checker are unchanged");
                stored
            }
            None => {
                let grader = self.grader()?.knowing(&work.means);
                let mut report = match unless_it_panics(|| repair::grade(&grader, submission)) {
                    Ok(report) => report,
                    Err(error) => {
                        *work = Work { unchecked: Some(unchecked(error)), ..work.unread() };
                        return Ok(());
                    }
                };
                // `replay` knows only the spec, and would not find a run that an answer has brought to light.
                let findings = report.items.iter_mut().flat_map(|item| &mut item.findings);
                findings.filter(|_| !work.means.is_empty()).for_each(|finding| finding.scenario = None);
                self.checked.lock().unwrap_or_else(PoisonError::into_inner).insert(work.sources.clone());
                let stored = StoredReport::new(report, fingerprint(submission));
                Store::put(self.output, &key, &stored)?;
                stored
            }
        };
        work.asking_reports.extend(work.report.replace(key));
        (work.fingerprint, work.brief) = (Some(stored.fingerprint), Some(Arc::new(stored.report.brief())));
        let further = work.answers_among(answers);
        if further.is_empty() {
            return Ok(());
        }
        work.means = work.means.and(&further);
        self.check(submission, work, answers)
    }

    fn key(&self, work: &Work, means: &Meanings) -> String {
        let answers = means.iter().flat_map(|(words, meaning)| [words, meaning]);
        digest([&self.checker_digest].into_iter().chain(&work.sources).chain(answers))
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
