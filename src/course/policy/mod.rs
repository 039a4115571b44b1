//! Turns reports into grades: waivers, then items' scores, the late penalty, and adjustments last. It does no I/O.

mod attempts;
mod lateness;
mod rulings;

use super::class::ClassRecord;
use super::grade::{Grade, GradeStatus};
use super::review::{Decision, DecisionSubject, DecisionValue, EVERYONE, Overrides};
use super::student::{Student, StudentAttempt};
use super::words::{change, count, points, sentence};
use crate::core::report::Report;
use crate::core::{LateBase, Points, late};
use crate::render::{Adjustment, Comment};

/// One student, and what has been decided about them.
pub struct Policy<'a> {
    class: &'a ClassRecord,
    student: &'a Student,
    pub decisions: Vec<&'a Decision>,
    /// Decisions that no longer apply, because the student has handed in new work since.
    pub lapsed: Vec<&'a Decision>,
    pub of_the_class: &'a [Decision],
}

/// One attempt, as it stands after every decision.
pub struct GradedAttempt {
    pub grade: Grade,
    pub report: Report,
    pub adjustment: Adjustment,
    /// The score if every undecided point were given.
    at_most: f64,
}

impl<'a> Policy<'a> {
    pub fn new(class: &'a ClassRecord, student: &'a Student, overrides: &'a Overrides) -> Self {
        let has_lapsed = |decision: &&Decision| {
            decision.stamp.as_ref().is_some_and(|stamp| match decision.subject {
                DecisionSubject::Total | DecisionSubject::RawScore | DecisionSubject::Item(_) => {
                    student.was_absent_at(stamp)
                }
                DecisionSubject::Line(..) | DecisionSubject::Reviewed | DecisionSubject::Mend => {
                    student.has_changed_since(stamp)
                }
                _ => false,
            })
        };
        let (lapsed, decisions) = overrides.of(&student.id).iter().partition(has_lapsed);
        let of_the_class = if student.attempts.is_empty() { &[] } else { overrides.of(EVERYONE) };
        Policy { class, student, decisions, lapsed, of_the_class }
    }

    fn value(&self, subject: &DecisionSubject) -> Option<&'a DecisionValue> {
        let about = self.decisions.iter().filter(|decision| decision.subject == *subject);
        about
            .map(|decision| &decision.value)
            .find(|value| !matches!(value, DecisionValue::Unset | DecisionValue::Unclear(_)))
    }

    fn points(&self, subject: &DecisionSubject) -> Option<f64> {
        if let Some(DecisionValue::Points(points)) = self.value(subject) { Some(*points) } else { None }
    }

    fn all(&self) -> impl Iterator<Item = &'a Decision> {
        self.of_the_class.iter().chain(self.decisions.iter().copied())
    }

    /// What the student is shown for the attempt that counts, given its whole report.
    pub fn tell(&self, grade: &Grade, report: Option<&Report>) -> GradedAttempt {
        let mut marked = self.mark(grade.attempt, report);
        let (attempts, number) = (self.student.attempts.len(), grade.attempt.map_or(0, |index| index + 1));
        if attempts > 1 {
            marked.report.notes.push(format!("This is attempt {number} of {attempts}."));
        }
        // Once a person has decided, the student is no longer told to wait for one.
        if grade.status == GradeStatus::Excused || (grade.accepted && grade.score.is_some()) {
            marked.report.review.clear();
        }
        marked.report.needs_review = !marked.report.review.is_empty();
        marked
    }

    pub fn mark(&self, index: Option<usize>, checked: Option<&Report>) -> GradedAttempt {
        let attempt = index.map(|index| &self.student.attempts[index]);
        let mut grade = Grade { attempt: index, ..Grade::new(self.student) };
        let mut lines = Vec::new();
        self.check_decisions(&mut grade);
        let mut late_lines = Vec::new();
        if let Some(attempt) = attempt {
            grade.submitted = attempt.submitted;
            grade.days_late = self.days_late(&mut grade, attempt, &mut late_lines);
            // No penalty follows a total that is already set.
            grade.may_be_late =
                (grade.may_be_late || grade.days_late > Some(0)) && self.points(&DecisionSubject::Total).is_none();
        }
        let mut report = self.rule_on(&mut grade, attempt, checked, &mut lines);
        lines.append(&mut late_lines);
        let (final_score, at_most) = self.final_score(&mut grade, &report, &mut lines);
        grade.score = (grade.status == GradeStatus::Graded).then_some(final_score);
        attempt.iter().for_each(|attempt| self.raise_doubts(&mut grade, attempt, &report));

        let excused = self.student.enrolment.excused || self.value(&DecisionSubject::Excuse).is_some();
        if excused {
            grade.status = GradeStatus::Excused;
            grade.score.take_if(|_| !self.student.enrolment.excused);
            lines = vec!["Your instructor has excused you from this assignment.".to_owned()];
            rulings::close_undecided(&mut report);
        }
        let comments = self.add_comments(&mut lines, attempt, &grade);
        let out_of = self.class.book.as_ref().and_then(|book| book.total).filter(|_| grade.score.is_some());
        GradedAttempt {
            grade,
            report,
            adjustment: Adjustment { final_score, lines, excused, out_of, comments },
            at_most,
        }
    }

    /// Points out the decisions that were about other work, or that could mean two things.
    fn check_decisions(&self, grade: &mut Grade) {
        let (id, stamp, scheme) = (&self.student.id, self.student.stamp(), &self.class.scheme);
        grade.decisions = self.all().map(|decision| decision.describe(scheme)).collect();
        // A review of earlier work has lapsed, so this one was made with the older decisions in view.
        let is_confirmed = self.value(&DecisionSubject::Reviewed).is_some();
        for decision in &self.decisions {
            let (place, subject) = (&decision.place, &decision.subject);
            let is_stale =
                !is_confirmed && decision.stamp.as_ref().is_some_and(|stamp| self.student.has_changed_since(stamp));
            if let DecisionValue::Unclear(amount) = decision.value {
                let is_meant = |other: &&Decision| {
                    [DecisionValue::Change(amount), DecisionValue::Change(0.0)].contains(&other.value)
                };
                if !self.decisions.iter().any(is_meant) {
                    let why = format!(
                        "{place} gives {} of {id} as {}, which could be a score or a change, so it was not applied. \
                         For a score, leave out the sign there; for a change, use adjust.",
                        subject.name(scheme),
                        change(amount)
                    );
                    grade.warnings.push(why.clone());
                    grade.ask(DecisionSubject::Adjust, why);
                }
            } else if is_stale && subject.is_about_the_work() {
                let why = format!(
                    "The submission of {id} has changed since {place} was decided. That decision still applies: \
                     change it, or confirm it on the review page or by writing {stamp} under submission."
                );
                grade.warnings.push(why.clone());
                grade.ask(subject.clone(), why);
            } else if decision.value != DecisionValue::Unset {
                grade.accepted |=
                    [DecisionSubject::Total, DecisionSubject::RawScore, DecisionSubject::Reviewed].contains(subject);
            }
        }
    }

    fn final_score(&self, grade: &mut Grade, report: &Report, lines: &mut Vec<String>) -> (f64, f64) {
        let (max, policy) = (f64::from(self.class.scheme.max()), &self.class.scheme.late);
        let (days, earned) = (grade.days_late.unwrap_or(0), grade.raw_score.unwrap_or(0.0));
        let mut score = late::apply(earned, max, days, policy);
        let at_most =
            grade.raw_score.map_or(0.0, |_| late::apply(earned + f64::from(report.undecided), max, days, policy));
        if let Some(total) = self.points(&DecisionSubject::Total) {
            (score, grade.status) = (total, GradeStatus::Graded);
            lines.push(format!("Your instructor set the final score to {}.", points(total)));
            if earned > max / 2.0 && total > 0.0 && total <= max / 10.0 {
                // A spreadsheet drops the plus of `+3`.
                let (id, total, earned) = (&grade.id, points(total), points(earned));
                grade
                    .warnings
                    .push(format!("The total of {id} is {total} in place of {earned}. To add points, use adjust."));
            }
        } else if days > 0 && grade.raw_score.is_some() {
            let base = if policy.of == LateBase::Max { "the full score" } else { "the points earned" };
            let (late, rate) = (count(days as usize, "day"), points(policy.percent_per_day));
            let (from, to) = (points(earned), points(score));
            lines.push(format!("{late} late, at {rate}% of {base} a day: {from} becomes {to}."));
        }
        let mut adjusted = score;
        for decision in self.all() {
            if let DecisionValue::Change(amount) = decision.value
                && amount != 0.0
            {
                adjusted += amount;
                lines.push(format!("Your instructor adjusted the score by {}.", change(amount)));
            }
        }
        let adjusted = f64::from(Points::nearest(adjusted));
        if adjusted > max && self.decisions.iter().any(|decision| decision.subject == DecisionSubject::Adjust) {
            grade.warnings.push(format!("Adjustments take {} to {}, past full marks.", grade.id, points(adjusted)));
        }
        (adjusted, at_most)
    }

    fn raise_doubts(&self, grade: &mut Grade, attempt: &StudentAttempt, report: &Report) {
        match &attempt.work.unchecked {
            Some((status, why)) => {
                if *status == GradeStatus::Error {
                    grade.warnings.push(format!("The checker failed on the submission of {}: {why}", grade.id));
                }
                grade.doubt(why);
            }
            None => {
                let explains_item = |why| report.items.iter().any(|item| item.undecided_reason.as_ref() == Some(why));
                report.review.iter().filter(|why| !explains_item(why)).for_each(|why| grade.doubt(why));
            }
        }
        attempt.doubts.iter().chain(&attempt.work.doubts).chain(&self.student.twin).for_each(|why| grade.doubt(why));
        if let Some(status) = attempt.draft.as_ref().filter(|_| !grade.accepted) {
            grade.doubt(format!("It was never handed in: its status is \"{status}\". Does the draft count?"));
            grade.withheld = Some("Left as they were, drafts");
        }
    }

    /// Adds the instructor's comments to `lines`, but returns those that belong beside a line of the source.
    fn add_comments(&self, lines: &mut Vec<String>, attempt: Option<&StudentAttempt>, grade: &Grade) -> Vec<Comment> {
        let (mut comments, files) = (Vec::new(), attempt.map_or(&[][..], |attempt| &attempt.work.files));
        for decision in self.all().filter(|decision| !decision.comment.is_empty()) {
            let about = match &decision.subject {
                DecisionSubject::Line(name, line) => {
                    match files.iter().find(|file| name.is_empty() || file.eq_ignore_ascii_case(name)) {
                        Some(file) => {
                            comments.push(Comment { file: file.clone(), line: *line, text: decision.comment.clone() });
                            continue;
                        }
                        None => format!(" on {}", decision.subject.name(&self.class.scheme)),
                    }
                }
                DecisionSubject::Waive(rule) if !grade.waived.contains(rule) => continue,
                DecisionSubject::Waive(rule) => format!(" on {rule}"),
                DecisionSubject::Item(index) => format!(" on \"{}\"", self.class.scheme.items[*index].title),
                _ => String::new(),
            };
            lines.push(format!("Your instructor's comment{about}: {}", decision.comment));
        }
        comments.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        comments
    }

    fn mention_lapsed(&self, grade: &mut Grade) {
        for decision in self.lapsed.iter().filter(|decision| decision.subject != DecisionSubject::Reviewed) {
            let (what, place) = (decision.describe(&self.class.scheme), &decision.place);
            let why =
                sentence(&format!("{place} ({what}) no longer applies, since {} has handed in new work", grade.id));
            match decision.value {
                DecisionValue::Points(points) if points > 0.0 => grade.doubt(&why),
                _ => {}
            }
            grade.warnings.push(why);
        }
    }
}
