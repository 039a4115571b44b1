//! One student's row: their report, after overrides and lateness.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::DateTime;

use super::dates;
use super::download::{Attempt, Student};
use super::review::{Decision, Subject, Value};
use super::words::{count, points, sentence};
use crate::core::LateBase;
use crate::core::late;
use crate::core::report::Report;
use crate::kinds::Spec;
use crate::render::Adjustment;

/// In the order in which they need a person.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The checker or the machine failed on this submission.
    Error,
    Undecided,
    NoProgram,
    NoFile,
    Graded,
    #[default]
    Absent,
    Excused,
}

/// Small enough to keep for every student; reports and sources are not.
#[derive(Default)]
pub struct Grade {
    pub id: String,
    pub name: String,
    /// Its name under `students/` and `sources/`.
    pub folder: String,
    pub has_report: bool,
    pub status: Status,
    pub submitted: Option<DateTime>,
    /// Unknown without a deadline or a time.
    pub days_late: Option<u32>,
    /// In the spec's order; `None` while undecided.
    pub items: Vec<Option<f64>>,
    /// Before lateness, and without undecided points.
    pub raw_score: Option<f64>,
    /// Only once nothing is undecided.
    pub score: Option<f64>,
    /// What a person has yet to look at.
    pub concerns: BTreeMap<Subject, Vec<String>>,
    /// A person has signed this submission off.
    pub accepted: bool,
    /// Changes when the student hands in something else.
    pub stamp: String,
    /// The rules that cost points.
    pub faults: BTreeSet<String>,
    pub fingerprint: Option<String>,
    /// The names of the files under `sources/`.
    pub sources: Vec<String>,
    /// The stored reports that it rests on.
    pub keys: Vec<String>,
    pub warnings: Vec<String>,
}

/// What turns a report into a grade.
pub struct Policy<'a> {
    pub spec: &'a Spec,
    pub due: Option<DateTime>,
    pub decisions: &'a [Decision],
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Error => "error",
            Status::Undecided => "undecided",
            Status::NoProgram => "no-program",
            Status::NoFile => "no-file",
            Status::Graded => "graded",
            Status::Absent => "absent",
            Status::Excused => "excused",
        }
    }
}

impl Grade {
    pub fn new(student: &Student, stamp: String, spec: &Spec) -> Grade {
        let items = vec![None; spec.items.len()];
        Grade { id: student.id.clone(), name: student.name.clone(), stamp, items, ..Grade::default() }
    }

    pub fn label(&self) -> String {
        if self.name.is_empty() || self.name == self.id {
            self.id.clone()
        } else {
            format!("{} ({})", self.name, self.id)
        }
    }

    pub fn needs_review(&self) -> bool {
        !self.concerns.is_empty()
    }

    /// Asks a person to look at the submission as a whole, unless one has.
    pub fn doubt(&mut self, why: impl Into<String>) {
        if !self.accepted {
            self.ask(Subject::Total, why);
        }
    }

    fn ask(&mut self, subject: Subject, why: impl Into<String>) {
        self.concerns.entry(subject).or_default().push(sentence(&why.into()));
    }
}

impl Policy<'_> {
    pub fn value(&self, subject: Subject) -> Option<Value> {
        let about = self.decisions.iter().filter(|decision| decision.subject == subject);
        about.map(|decision| decision.value).find(|value| *value != Value::Unset)
    }

    fn points(&self, subject: Subject) -> Option<f64> {
        if let Some(Value::Points(points)) = self.value(subject) { Some(points) } else { None }
    }

    /// Scores `grade`, and returns what its student must be told beyond the report.
    pub fn apply(&self, grade: &mut Grade, attempt: Option<&Attempt>, report: Option<&Report>) -> Option<Adjustment> {
        self.check_stamps(grade);
        let mut lines = Vec::new();
        self.score_items(grade, report, &mut lines);
        if let Some(attempt) = attempt {
            grade.submitted = attempt.submitted;
            grade.days_late = self.days_late(grade, attempt, &mut lines);
        }
        let (max, policy) = (f64::from(self.spec.max_score()), &self.spec.late);
        let days = grade.days_late.unwrap_or(0);
        let earned = grade.raw_score.unwrap_or(0.0);
        let mut final_score = late::apply(earned, max, days, policy);
        if let Some(total) = self.points(Subject::Total) {
            (final_score, grade.status) = (total, Status::Graded);
            lines.push(format!("Your instructor set the final score to {}.", points(total)));
        } else if days > 0 && grade.raw_score.is_some() {
            let base = if policy.of == LateBase::Max { "the full score" } else { "the points earned" };
            let (late, rate) = (count(days as usize, "day"), points(policy.percent_per_day));
            let (from, to) = (points(earned), points(final_score));
            lines.push(format!("{late} late, at {rate}% of {base} a day: {from} becomes {to}."));
        }
        grade.score = (grade.status == Status::Graded).then_some(final_score);
        for decision in self.decisions.iter().filter(|decision| !decision.comment.is_empty()) {
            let about = match decision.subject {
                Subject::Item(index) => format!(" on \"{}\"", self.spec.items[index].title),
                _ => String::new(),
            };
            lines.push(format!("Your instructor's comment{about}: {}", decision.comment));
        }
        (!lines.is_empty()).then_some(Adjustment { final_score, lines, ..Adjustment::default() })
    }

    /// An extension is given for work yet to come; any other decision is about the work that was seen.
    fn check_stamps(&self, grade: &mut Grade) {
        for decision in self.decisions.iter().filter(|decision| decision.subject != Subject::Extension) {
            if decision.stamp.as_ref().is_some_and(|stamp| *stamp != grade.stamp) {
                let (id, place, stamp) = (&grade.id, &decision.place, &grade.stamp);
                let why = format!(
                    "The submission of {id} has changed since {place} was decided. That row still applies: change it, \
                     or confirm it by writing {stamp} under submission."
                );
                grade.warnings.push(why.clone());
                grade.ask(decision.subject, why);
            } else if decision.value != Value::Unset && [Subject::Total, Subject::RawScore].contains(&decision.subject)
            {
                grade.accepted = true;
            }
        }
    }

    fn score_items(&self, grade: &mut Grade, report: Option<&Report>, lines: &mut Vec<String>) {
        let whole_is_set = self.points(Subject::Total).or(self.points(Subject::RawScore)).is_some();
        let mut decided = None;
        for (index, (id, item)) in self.spec.items.iter().enumerate() {
            let checked = report.and_then(|report| report.items.iter().find(|checked| checked.id == *id));
            let set = self.points(Subject::Item(index));
            if let Some(set) = set {
                lines.push(format!("Your instructor set \"{}\" to {} of {}.", item.title, points(set), item.points));
            } else if let Some(checked) = checked.filter(|checked| checked.undecided > 0 && !whole_is_set) {
                let reason = checked.undecided_reason.as_deref().unwrap_or_default();
                grade.ask(Subject::Item(index), format!("Undecided. {reason}"));
            }
            let score = set.or(checked.map(|checked| f64::from(checked.score)));
            grade.items[index] = score.filter(|_| set.is_some() || checked.is_some_and(|item| item.undecided == 0));
            decided = score.map(|score| score + decided.unwrap_or(0.0)).or(decided);
        }
        if let Some(report) = report {
            let explains_item = |why| report.items.iter().any(|item| item.undecided_reason.as_ref() == Some(why));
            report.review.iter().filter(|why| !explains_item(why)).for_each(|why| grade.doubt(why));
            let charged = report.items.iter().flat_map(|item| &item.findings).filter(|finding| finding.points > 0);
            grade.faults = charged.map(|finding| finding.rule.clone()).collect();
            grade.status = Status::Undecided;
        }
        let set = self.points(Subject::RawScore);
        lines.extend(set.map(|set| format!("Your instructor set the points earned to {}.", points(set))));
        grade.raw_score = set.or(decided);
        if set.is_some() || grade.items.iter().all(Option::is_some) {
            grade.status = Status::Graded;
        }
    }

    fn days_late(&self, grade: &mut Grade, attempt: &Attempt, lines: &mut Vec<String>) -> Option<u32> {
        let extension = self.value(Subject::Extension);
        let due = match extension {
            Some(Value::Date(date)) => Some(date),
            Some(Value::Count(days)) => self.due.map(|due| due.saturating_add(i64::from(days).days())),
            _ => self.due,
        };
        if let Some(Value::Count(days)) = self.value(Subject::DaysLate) {
            lines.push(format!("Your instructor counted {} late.", count(days as usize, "day")));
            return Some(days);
        }
        if let (Some(submitted), Some(due)) = (attempt.submitted, due) {
            lines.extend(extension.map(|_| format!("You had an extension until {}.", dates::show(due))));
            return Some(late::days_late(dates::instant(submitted), dates::instant(due), &self.spec.late));
        }
        if extension.is_some() {
            let lacking = if due.is_none() { "there is no --due to add it to" } else { "the download has no time" };
            grade.warnings.push(format!("The extension of {} has no effect: {lacking}.", grade.id));
        }
        if attempt.marked_late && self.value(Subject::DaysLate).is_none() && self.points(Subject::Total).is_none() {
            grade.ask(
                Subject::DaysLate,
                "Marked late, but the download does not say by how much. Nothing is taken off.",
            );
        }
        None
    }
}
