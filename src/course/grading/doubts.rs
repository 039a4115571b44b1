//! What a person is asked: about the work, and about decisions whose grounds have changed.

use super::policy::Policy;
use crate::core::Points;
use crate::core::report::Report;
use crate::course::grade::Grade;
use crate::course::ledger::{Decision, DecisionSubject, DecisionValue, ScoreBasis};
use crate::course::student::{GradeStatus, StudentAttempt};
use crate::course::words::{change, points};

impl Policy<'_> {
    /// The number of the last decision by which a person signed that attempt off.
    pub(super) fn accepted_at(&self, attempt: Option<usize>) -> Option<usize> {
        let signs_off = |decision: &&&Decision| {
            [DecisionSubject::Total, DecisionSubject::RawScore, DecisionSubject::Reviewed].contains(&decision.subject)
                && matches!(decision.value, DecisionValue::Accepted | DecisionValue::Points(_))
                && !self.is_outdated(decision, attempt)
        };
        self.decisions.iter().filter(signs_off).map(|decision| decision.number).max()
    }

    /// What `grade` comes to without a person's score for that subject.
    pub fn basis(&self, subject: &DecisionSubject, grade: &Grade) -> Option<ScoreBasis> {
        let scheme = &self.class.scheme;
        let (points, out_of) = match subject {
            DecisionSubject::Item(index) => (grade.uncharged[*index], scheme.items[*index].points),
            DecisionSubject::RawScore => (grade.earned, scheme.max()),
            DecisionSubject::Total => (grade.after_lateness, scheme.max()),
            DecisionSubject::Adjust => (Points::ZERO, scheme.max()),
            _ => return None,
        };
        Some(ScoreBasis { points, out_of })
    }

    pub(super) fn raise_doubts(&self, grade: &mut Grade, attempt: &StudentAttempt, report: &Report) {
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
        attempt.doubts.iter().chain(&attempt.work.doubts).chain(self.open_twin()).for_each(|why| grade.doubt(why));
        if let Some(status) = attempt.draft.as_ref().filter(|_| !grade.accepted) {
            grade.doubt(format!("It was never handed in: its status is \"{status}\". Does the draft count?"));
            grade.withheld = Some("Left as they were, drafts");
        }
    }

    /// Whose program theirs is the same as, unless a person has judged each such pair.
    fn open_twin(&self) -> Option<&String> {
        let twin = self.student.twin.as_ref()?;
        let owner = self.student.lender.as_ref().unwrap_or(&self.student.id);
        let others = self.class.copies.twins_of(owner, self.class.students());
        let is_judged = |other: &&str| self.value(&DecisionSubject::Copy((*other).to_owned())).is_some();
        (others.is_empty() || !others.iter().all(is_judged)).then_some(twin)
    }

    /// For the attempt that counts. `alone` says what that comes to without the scores of other attempts.
    pub(super) fn question_decisions(&self, grade: &mut Grade, alone: impl Fn() -> String) {
        let (id, scheme) = (&self.student.id, &self.class.scheme);
        let mut questions = Vec::new();
        let review = self.decision(&DecisionSubject::Reviewed);
        for decision in self.all() {
            // A decision of the group or the class is confirmed for one student by their review, and so is an
            // adjustment, since a second row would add to it.
            let is_own = self.is_own(decision);
            let seen = review.filter(|review| !is_own && review.number > decision.number).unwrap_or(decision);
            let is_asked_itself = is_own && decision.subject != DecisionSubject::Adjust;
            let subject = if is_asked_itself { decision.subject.clone() } else { DecisionSubject::Reviewed };
            let is_about_work = decision.subject.is_doubted_by_new_work() && !decision.grounds.submission.is_empty();
            if let DecisionValue::Unclear(amount) = decision.value {
                questions.extend(self.unclear(decision, amount).map(|why| (DecisionSubject::Adjust, why)));
            } else if is_about_work && self.is_outdated(seen, grade.attempt) {
                let (what, alone) = (decision.cited(scheme), alone());
                let why = format!("The submission of {id} has changed since {what}, which still applies. {alone}");
                questions.push((subject, why));
            } else {
                questions.extend(self.changed_basis(decision, seen, grade).map(|why| (subject, why)));
            }
        }
        for (subject, why) in questions {
            grade.warnings.push(why.clone());
            grade.ask(subject, why);
        }
        let seen = self.accepted_at(grade.attempt).unwrap_or(0);
        for (_, why) in self.doubts.iter().filter(|(since, _)| *since > seen) {
            grade.warnings.push(why.clone());
            grade.ask(DecisionSubject::Reviewed, why);
        }
        for verdict in self.decisions.iter().filter(|verdict| verdict.number > seen) {
            if let (DecisionSubject::Copy(other), DecisionValue::Accepted) = (&verdict.subject, &verdict.value) {
                let subject = if grade.may_be_late { DecisionSubject::RawScore } else { DecisionSubject::Total };
                grade.ask(subject, format!("You marked it as a copy of {other}. No score was changed for that."));
            }
        }
        self.mention_lapsed(grade);
    }

    fn unclear(&self, decision: &Decision, amount: f64) -> Option<String> {
        let is_meant =
            |other: &&Decision| [DecisionValue::Change(amount), DecisionValue::Change(0.0)].contains(&other.value);
        (!self.decisions.iter().any(is_meant)).then(|| {
            format!(
                "For {}, {} could be a score or a change, so it was not applied. For a score, leave out the sign; \
                 for a change of {}, use adjust.",
                self.student.id,
                decision.cited(&self.class.scheme),
                change(amount)
            )
        })
    }

    /// A score does not say which finding or late day it forgave, so only a person can tell what it should be once
    /// those have changed. `seen` is the decision that last had it in view.
    fn changed_basis(&self, decision: &Decision, seen: &Decision, grade: &Grade) -> Option<String> {
        let (scheme, subject) = (&self.class.scheme, &decision.subject);
        let then = seen.grounds.bases.get(&subject.name(scheme)).filter(|_| decision.sets_a_value())?;
        let now = self.basis(subject, grade).filter(|now| now != then)?;
        let what = decision.cited(scheme);
        if then.out_of != now.out_of && decision.value != DecisionValue::Points(0.0) {
            return Some(format!("{what} was decided out of {}, and that is now {}.", then.out_of, now.out_of));
        }
        let DecisionValue::Points(set) = decision.value else { return None };
        let carried = (set + f64::from(now.points) - f64::from(then.points)).clamp(0.0, now.out_of.into());
        let has_changed = grade.has_report() && points(carried) != points(set) && then.out_of == now.out_of;
        has_changed.then(|| {
            format!(
                "{what} was decided when the work of {} came to {} there. It now comes to {}: the same allowance \
                 would make it {}.",
                grade.id,
                then.points,
                now.points,
                points(carried)
            )
        })
    }

    fn mention_lapsed(&self, grade: &mut Grade) {
        for decision in &self.lapsed {
            let what = decision.cited(&self.class.scheme);
            let why =
                format!("{what} no longer applies, since it was about other work of {} than counts now.", grade.id);
            match (&decision.subject, &decision.value) {
                (DecisionSubject::Reviewed | DecisionSubject::DaysLate | DecisionSubject::Copy(_), _) => continue,
                (subject, DecisionValue::Accepted) if subject.is_a_score() => continue,
                (_, DecisionValue::Points(points)) if *points > 0.0 => grade.doubt(&why),
                _ => {}
            }
            grade.warnings.push(why);
        }
    }
}
