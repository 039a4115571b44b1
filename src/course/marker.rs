//! Takes one student from their files to their row and their reports.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::download::{Attempt, Download, Student};
use super::grade::{Grade, Policy, Status};
use super::gradebook::Gradebook;
use super::output::Output;
use super::output::store::{Store, Stored};
use super::review::{Overrides, Subject, Value};
use super::words::{capitalised, digest, sentence};
use super::{Counted, Options, dates};
use crate::core::Scorecard;
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::engine::submission::Submission;
use crate::kinds::Grader;
use crate::kinds::Spec;
use crate::render::{Adjustment, Feedback};

const NOTHING_HANDED_IN: &str = "none";

/// Shared by the threads that grade.
pub struct Marker<'a> {
    pub spec: &'a Spec,
    pub options: &'a Options,
    pub download: &'a Download,
    pub gradebook: Option<&'a Gradebook<'a>>,
    pub overrides: &'a Overrides,
    pub output: &'a Output,
    pub store: Store<'a>,
    /// Started by the first submission that has no stored report.
    pub grader: OnceLock<Result<Grader<'a>>>,
    pub checked: AtomicUsize,
}

/// One attempt, graded.
struct Marked {
    number: usize,
    grade: Grade,
    report: Report,
    files: Vec<SourceFile>,
    adjustment: Option<Adjustment>,
}

/// Why an attempt has no report.
struct Unchecked(Status, String);

impl<'a> Marker<'a> {
    /// Fails only if the whole run must stop.
    pub fn mark(&self, student: &Student, folder: &str) -> Result<Grade> {
        let decisions = self.overrides.decisions.get(&student.id).map_or(&[][..], Vec::as_slice);
        let policy = Policy { spec: self.spec, due: self.options.due, decisions };
        let mut grade = match student.attempts.last() {
            Some(latest) => self.mark_handed_in(student, folder, &self.stamp(latest), &policy)?,
            None => {
                let mut grade = Grade::new(student, NOTHING_HANDED_IN.into(), self.spec);
                policy.apply(&mut grade, None, None);
                grade.doubt("In the gradebook, but not in the download.");
                grade
            }
        };
        if self.gradebook.is_some_and(|gradebook| gradebook.excuses(&student.id)) {
            grade.status = Status::Excused;
            grade.concerns.clear();
        }
        folder.clone_into(&mut grade.folder);
        Ok(grade)
    }

    fn mark_handed_in(&self, student: &Student, folder: &str, stamp: &str, policy: &Policy) -> Result<Grade> {
        let attempts = student.attempts.len();
        let (first, last) = match (policy.value(Subject::Attempt), self.options.counted) {
            (Some(Value::Count(number)), _) => (number as usize, number as usize),
            (_, Counted::Latest) => (attempts, attempts),
            (_, Counted::First) => (1, 1),
            (_, Counted::Best) => (1, attempts),
        };
        let mut best = self.mark_attempt(student, last, stamp, policy)?;
        let (mut keys, mut open) = (best.grade.keys.clone(), best.is_open());
        for number in (first..last).rev() {
            let other = self.mark_attempt(student, number, stamp, policy)?;
            keys.extend(other.grade.keys.iter().cloned());
            open |= other.is_open();
            if other.grade.score > best.grade.score {
                best = other;
            }
        }
        let Marked { number, mut grade, mut report, files, adjustment } = best;
        if attempts > 1 {
            report.notes.push(format!("This is attempt {number} of {attempts}."));
            if open && grade.score.is_some() {
                grade.doubt("Another attempt has undecided points, and might be the best.");
            } else if grade.needs_review() && policy.value(Subject::Attempt).is_none() {
                grade.doubt(format!("This is attempt {number} of {attempts}; the item \"attempt\" picks another."));
            }
        }
        let shown = settled(&report, &grade);
        let feedback = Feedback { adjustment: adjustment.as_ref(), ..Feedback::new(&shown, &files) };
        self.output.write_reports(folder, &grade.label(), &feedback, &report)?;
        Ok(Grade { keys, has_report: true, sources: self.output.write_sources(folder, &files)?, ..grade })
    }

    fn mark_attempt(&self, student: &Student, number: usize, stamp: &str, policy: &Policy) -> Result<Marked> {
        let attempt = &student.attempts[number - 1];
        let mut grade = Grade::new(student, stamp.to_owned(), self.spec);
        let (entries, mut left_out) = self.download.read(attempt);
        let (checked, files) = if entries.is_empty() {
            let unchecked = match left_out.pop() {
                Some(why) => Unchecked(Status::NoProgram, why),
                None => Unchecked(Status::NoFile, "No file was attached; the work may have been typed in.".into()),
            };
            (Err(unchecked), Vec::new())
        } else {
            match unless_it_panics(|| Submission::from_entries(entries, &self.spec.sought())) {
                Ok(submission) => {
                    left_out.extend_from_slice(&submission.notes);
                    (self.check(&submission, &mut grade)?, submission.files)
                }
                Err(error) => (Err(error.into()), Vec::new()),
            }
        };
        if let Err(Unchecked(status, _)) = checked {
            grade.status = status;
        }
        let adjustment = policy.apply(&mut grade, Some(attempt), checked.as_ref().ok());
        let report = checked.unwrap_or_else(|Unchecked(status, why)| {
            if status == Status::Error {
                grade.warnings.push(format!("The checker failed on the submission of {}: {why}", student.id));
            }
            grade.doubt(&why);
            // What went wrong on the instructor's machine is not for the student.
            self.blank_report(if status == Status::Error {
                "The checker failed; this is not your fault."
            } else {
                &why
            })
        });
        attempt.doubts.iter().chain(&left_out).for_each(|why| grade.doubt(why));
        Ok(Marked { number, grade, report, files, adjustment })
    }

    fn check(&self, submission: &Submission, grade: &mut Grade) -> Result<std::result::Result<Report, Unchecked>> {
        let key = self.store.key(submission);
        let stored = match self.store.get(&key).filter(|_| !self.options.regrade) {
            Some(stored) => stored,
            None => {
                let grader = self.grader()?;
                let fingerprint = || crate::engine::source::fingerprint(submission);
                let stored = match unless_it_panics(|| Ok(Stored::new(grader.grade(submission)?, fingerprint()))) {
                    Ok(stored) => stored,
                    Err(error) => return Ok(Err(error.into())),
                };
                self.checked.fetch_add(1, Ordering::Relaxed);
                self.store.put(&key, &stored)?;
                stored
            }
        };
        grade.keys.push(key);
        grade.fingerprint = Some(stored.fingerprint);
        Ok(Ok(stored.report))
    }

    fn grader(&self) -> Result<&Grader<'a>> {
        self.grader.get_or_init(|| Grader::new(self.spec)).as_ref().map_err(|error| match error {
            Error::Input(why) => Error::Input(why.clone()),
            Error::Machine(why) => Error::Machine(why.clone()),
        })
    }

    fn blank_report(&self, why: &str) -> Report {
        let mut card = Scorecard::new(self.spec.rubric());
        self.spec.items.keys().for_each(|item| card.undecided(item, why));
        card.finish()
    }

    /// Starts with a letter, so that no spreadsheet takes it for a number.
    fn stamp(&self, attempt: &Attempt) -> String {
        let time = attempt.submitted.map(dates::show).unwrap_or_default();
        let files = self.download.read(attempt).0.into_iter().map(|entry| entry.bytes);
        format!("s{}", &digest(files.chain([time.into_bytes()]))[..10])
    }
}

impl Marked {
    fn is_open(&self) -> bool {
        [Status::Undecided, Status::Error].contains(&self.grade.status)
    }
}

impl From<Error> for Unchecked {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(why) => Unchecked(Status::NoProgram, sentence(&capitalised(&why))),
            Error::Machine(why) => Unchecked(Status::Error, why),
        }
    }
}

/// Once a person has decided, the student is no longer told to wait for one.
fn settled(report: &Report, grade: &Grade) -> Report {
    let mut shown = report.clone();
    if grade.score.is_some() && (grade.accepted || !grade.needs_review()) {
        (shown.undecided, shown.needs_review, shown.review) = (Default::default(), false, Vec::new());
        for reason in shown.items.iter_mut().filter_map(|item| item.undecided_reason.as_mut()) {
            *reason = format!("{} Your instructor has decided these points.", sentence(reason));
        }
    }
    shown
}

/// A bug that one submission brings out must not cost the rest of the class their grades.
fn unless_it_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Machine("a bug in racecheck".into())))
}
