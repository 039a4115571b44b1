//! Which attempt counts, and what is asked about the student rather than about one attempt.

use super::{GradedAttempt, Policy};
use crate::course::grade::{Grade, GradeStatus};
use crate::course::review::{DecisionSubject, DecisionValue};
use crate::course::settings::CountedAttempt;
use crate::course::words::points;

impl Policy<'_> {
    pub fn grade(&self) -> Grade {
        let mut grade = if self.student.attempts.is_empty() { self.grade_absent() } else { self.grade_attempts() };
        self.mention_lapsed(&mut grade);
        let enrolment = &self.student.enrolment;
        grade.rows.clone_from(&enrolment.rows);
        if grade.status == GradeStatus::Excused {
            grade.concerns.retain(|subject, _| *subject == DecisionSubject::Excuse);
        }
        match (&enrolment.doubt, self.value(&DecisionSubject::Row)) {
            (_, Some(DecisionValue::Students(_))) => {}
            (Some(why), None) => {
                grade.ask(DecisionSubject::Row, why);
                grade.withheld = Some("Left as they were, until you say whose row is whose");
            }
            _ if grade.rows.len() > 1 => grade.withheld = Some("Left as they were, in several rows of the gradebook"),
            _ => {}
        }
        grade
    }

    /// Each attempt's grade, were it the one that counts.
    pub fn marks(&self) -> Vec<GradedAttempt> {
        let attempts = self.student.attempts.iter().enumerate();
        attempts.map(|(index, attempt)| self.mark(Some(index), attempt.work.brief.as_deref())).collect()
    }

    fn grade_absent(&self) -> Grade {
        let mut grade = self.mark(None, None).grade;
        grade.doubt("In the gradebook, but not in the download.");
        self.student.enrolment.hint.iter().for_each(|hint| grade.doubt(hint));
        grade
    }

    fn grade_attempts(&self) -> Grade {
        let mut marks = self.marks();
        let (attempts, counted) = (marks.len(), self.class.settings.counted);
        let chosen = match self.value(&DecisionSubject::Attempt) {
            Some(DecisionValue::Count(number)) => Some((*number as usize).min(attempts) - 1),
            _ => None,
        };
        let greatest = |rank: &dyn Fn(&GradedAttempt) -> (Option<f64>, f64)| {
            (0..attempts)
                .max_by(|a, b| rank(&marks[*a]).partial_cmp(&rank(&marks[*b])).unwrap_or(a.cmp(b)))
                .unwrap_or(0)
        };
        let index = chosen.unwrap_or_else(|| match counted {
            CountedAttempt::Latest => attempts - 1,
            CountedAttempt::First => 0,
            CountedAttempt::Best => greatest(&|marked| (marked.grade.score, marked.at_most)),
        });
        let rival = greatest(&|marked| (None, marked.at_most));
        let is_open = chosen.is_none() && attempts > 1;
        let question = (is_open && counted != CountedAttempt::First && marks[rival].at_most > marks[index].at_most)
            .then(|| {
                let [own, other] = [index, rival].map(|index| marks[index].prospect());
                format!("Attempt {} of {attempts} counts, and {own}. Attempt {} {other}.", index + 1, rival + 1)
            });
        let mut grade = marks.swap_remove(index).grade;
        match question {
            Some(why) if !grade.accepted => grade.ask(DecisionSubject::Attempt, why),
            _ if is_open && grade.needs_review() => {
                grade
                    .doubt(format!("This is attempt {} of {attempts}; the item \"attempt\" picks another.", index + 1));
            }
            _ => {}
        }
        grade
    }
}

impl GradedAttempt {
    /// Completes "The attempt ...".
    pub fn prospect(&self) -> String {
        match (self.grade.score, self.grade.raw_score) {
            (Some(score), _) => format!("scores {}", points(score)),
            (None, Some(_)) => format!("may score up to {}", points(self.at_most)),
            (None, None) => "has no score".to_owned(),
        }
    }
}
