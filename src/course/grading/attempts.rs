//! Which attempt counts, and what is asked about the student rather than about one attempt.

use super::policy::{GradedAttempt, Policy};
use crate::course::grade::Grade;
use crate::course::ledger::{DecisionSubject, DecisionValue};
use crate::course::settings::CountedAttempt;
use crate::course::words::points;

impl Policy<'_> {
    /// Without what depends on the rest of the class: their rows, and what the gradebook holds there.
    pub(super) fn grade(&self) -> Grade {
        let counted = self.counted_among(&Vec::from_iter(0..self.student.attempts.len()));
        let (policy, mut grade) = (self.on(counted), self.grade_of(counted));
        policy.question_decisions(&mut grade, || match counted {
            Some(index) => format!("By itself, the work that counts now {}.", self.mark_alone(index).prospect()),
            None => "Nothing of theirs is left to grade.".to_owned(),
        });
        match counted {
            Some(index) => self.question_choice(index, &mut grade),
            None => {
                grade.doubt("In the gradebook, but not in the download.");
                self.student.enrolment.hint.iter().for_each(|hint| grade.doubt(hint));
            }
        }
        grade
    }

    /// Were that attempt the one that counts.
    pub fn grade_of(&self, attempt: Option<usize>) -> Grade {
        self.mark(attempt, attempt.and_then(|index| self.student.attempts[index].work.brief.as_deref())).grade
    }

    /// With only the scores that were given to it.
    pub fn mark_alone(&self, attempt: usize) -> GradedAttempt {
        self.alone_on(attempt).mark_narrowed(Some(attempt), self.student.attempts[attempt].work.brief.as_deref())
    }

    /// The one that would count if there were only these.
    pub fn counted_among(&self, attempts: &[usize]) -> Option<usize> {
        let rank = |index: &usize| {
            let marked = self.mark_alone(*index);
            (marked.grade.score, marked.at_most)
        };
        self.chosen().filter(|chosen| attempts.contains(chosen)).or_else(|| match self.class.settings.counted {
            CountedAttempt::Latest => attempts.last().copied(),
            CountedAttempt::First => attempts.first().copied(),
            CountedAttempt::Best => {
                attempts.iter().copied().max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(a.cmp(b)))
            }
        })
    }

    fn chosen(&self) -> Option<usize> {
        let Some(DecisionValue::Count(number)) = self.value(&DecisionSubject::Attempt) else { return None };
        (*number as usize).min(self.student.attempts.len()).checked_sub(1)
    }

    fn question_choice(&self, index: usize, grade: &mut Grade) {
        let attempts = self.student.attempts.len();
        if attempts == 1 || self.chosen().is_some() || grade.accepted {
            return;
        }
        let marks = Vec::from_iter((0..attempts).map(|index| self.mark_alone(index)));
        let rival = (0..attempts).max_by(|a, b| marks[*a].at_most.total_cmp(&marks[*b].at_most)).unwrap_or(index);
        if self.class.settings.counted != CountedAttempt::First && marks[rival].at_most > marks[index].at_most {
            let [own, other] = [index, rival].map(|index| marks[index].prospect());
            let why = format!("Attempt {} of {attempts} counts, and {own}. Attempt {} {other}.", index + 1, rival + 1);
            grade.ask(DecisionSubject::Attempt, why);
        } else if grade.concerns.keys().any(DecisionSubject::is_a_score) {
            grade.doubt(format!("This is attempt {} of {attempts}; the item \"attempt\" picks another.", index + 1));
        }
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
