//! Takes one attempt from its report to its score, and to what the student is told.

use super::policy::{GradedAttempt, Policy};
use super::rulings;
use crate::core::report::Report;
use crate::core::{LateBase, Points, late};
use crate::course::grade::Grade;
use crate::course::ledger::{DecisionSubject, DecisionValue};
use crate::course::student::{GradeStatus, StudentAttempt};
use crate::course::words::{change, count, points};
use crate::render::{Adjustment, Comment};

impl Policy<'_> {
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
        self.on(index).mark_narrowed(index, checked)
    }

    /// For a policy that holds only the decisions which apply to that attempt.
    pub(super) fn mark_narrowed(&self, index: Option<usize>, checked: Option<&Report>) -> GradedAttempt {
        let attempt = index.map(|index| &self.student.attempts[index]);
        let mut grade = Grade::new(self.student, index);
        let mut lines = Vec::new();
        let told = self
            .all()
            .filter(|decision| !matches!(decision.subject, DecisionSubject::Note | DecisionSubject::Means(_)));
        grade.decisions = told.map(|decision| decision.describe(&self.class.scheme)).collect();
        grade.accepted = self.accepted_at(index).is_some();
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

    fn final_score(&self, grade: &mut Grade, report: &Report, lines: &mut Vec<String>) -> (f64, f64) {
        let (max, policy) = (f64::from(self.class.scheme.max()), &self.class.scheme.late);
        let (days, earned) = (grade.days_late.unwrap_or(0), grade.raw_score.unwrap_or(0.0));
        let mut score = late::apply(earned, max, days, policy);
        let best = self.points(&DecisionSubject::RawScore).unwrap_or(grade.earned.into());
        grade.after_lateness = Points::nearest(late::apply(best, max, days, policy));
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
        (Points::nearest(adjusted).into(), at_most)
    }

    /// Adds the instructor's comments to `lines`, but returns those that belong beside a line of the source.
    fn add_comments(&self, lines: &mut Vec<String>, attempt: Option<&StudentAttempt>, grade: &Grade) -> Vec<Comment> {
        let (mut comments, files) = (Vec::new(), attempt.map_or(&[][..], |attempt| &attempt.work.files));
        for decision in self.all().filter(|decision| !decision.comment.is_empty() && !decision.subject.is_private()) {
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
}
