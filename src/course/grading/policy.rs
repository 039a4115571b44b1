//! Which decisions apply to one student, and to each of their attempts.

use crate::core::report::Report;
use crate::course::class::ClassRecord;
use crate::course::grade::Grade;
use crate::course::ledger::{Decision, DecisionSubject, DecisionValue, Decisions, EVERYONE};
use crate::course::student::{NOTHING_HANDED_IN, Student};
use crate::render::Adjustment;

/// One student, and what has been decided about them.
#[derive(Clone)]
pub struct Policy<'a> {
    pub(super) class: &'a ClassRecord,
    pub student: &'a Student,
    pub decisions: Vec<&'a Decision>,
    /// Decisions that do not apply, because they were about other work.
    pub lapsed: Vec<&'a Decision>,
    pub of_the_class: &'a [Decision],
    /// Without those that come with a group's work.
    own: &'a [Decision],
    /// What the ledger wants a person to see, each with the number of the entry that brought it about.
    pub(super) doubts: Vec<&'a (usize, String)>,
}

/// One attempt, as it stands after every decision.
pub struct GradedAttempt {
    pub grade: Grade,
    pub report: Report,
    pub adjustment: Adjustment,
    /// The score if every undecided point were given.
    pub(super) at_most: f64,
}

impl<'a> Policy<'a> {
    pub fn new(class: &'a ClassRecord, student: &'a Student, in_force: &'a Decisions) -> Self {
        let own = in_force.of(&student.id);
        // What was decided about a group's work holds for each member, unless they have a decision of their own.
        let is_passed_on = |lent: &&Decision| {
            let is_personal =
                [DecisionSubject::Row, DecisionSubject::Excuse, DecisionSubject::Replace].contains(&lent.subject);
            !is_personal && !own.iter().any(|own| own.rivals(lent) && own.value != DecisionValue::Accepted)
        };
        let lent = student.lender.iter().flat_map(|lender| in_force.of(lender)).filter(is_passed_on);
        let was_for_absence = |decision: &&Decision| {
            let has_handed_in = !student.attempts.is_empty() && student.lender.is_none();
            decision.subject.is_a_score() && decision.grounds.submission == NOTHING_HANDED_IN && has_handed_in
        };
        let (lapsed, decisions) = lent.chain(own).partition(was_for_absence);
        let everyone = (!student.attempts.is_empty()).then_some(EVERYONE);
        let ids = everyone.into_iter().chain(student.lender.as_deref()).chain([student.id.as_str()]);
        let of_the_class = everyone.map_or(&[][..], |id| in_force.of(id));
        Policy {
            class,
            student,
            decisions,
            lapsed,
            of_the_class,
            own,
            doubts: ids.flat_map(|id| in_force.doubts_of(id)).collect(),
        }
    }

    /// As it stands if that attempt counts. A score that was given to another goes on applying, with a question.
    pub fn on(&self, attempt: Option<usize>) -> Policy<'a> {
        self.narrowed(|decision| {
            let only_agrees = decision.value == DecisionValue::Accepted
                && (decision.subject.is_a_score() || decision.subject == DecisionSubject::Reviewed);
            match only_agrees {
                true => !self.is_outdated(decision, attempt),
                false => !decision.subject.is_of_one_attempt() || self.is_about(decision, attempt),
            }
        })
    }

    /// The same without the scores of other attempts, to compare it with those.
    pub(super) fn alone_on(&self, attempt: usize) -> Policy<'a> {
        self.on(Some(attempt))
            .narrowed(|decision| !decision.subject.is_a_score() || self.is_about(decision, Some(attempt)))
    }

    fn narrowed(&self, applies: impl Fn(&Decision) -> bool) -> Policy<'a> {
        let (decisions, lapsed): (_, Vec<_>) = self.decisions.iter().partition(|decision| applies(decision));
        Policy { decisions, lapsed: [&self.lapsed[..], &lapsed].concat(), doubts: self.doubts.clone(), ..*self }
    }

    pub fn is_own(&self, decision: &Decision) -> bool {
        self.own.element_offset(decision).is_some()
    }

    /// As if nothing had been decided about them.
    pub(super) fn undecided(&self) -> Policy<'a> {
        Policy { lapsed: Vec::new(), ..self.narrowed(|_| false) }
    }

    pub fn is_about(&self, decision: &Decision, attempt: Option<usize>) -> bool {
        match &decision.grounds.attempt {
            Some(stamp) => {
                let mut stamps = decision.grounds.earlier_attempts.iter().chain([stamp]);
                attempt.is_some() && stamps.any(|stamp| self.student.attempt_named(stamp) == attempt)
            }
            None => attempt.is_none(),
        }
    }

    /// Whether it was about another attempt, or later work has come that nobody has passed over.
    pub fn is_outdated(&self, decision: &Decision, attempt: Option<usize>) -> bool {
        let is_overtaken = |decision: &Decision| self.student.has_changed_since(&decision.grounds.submission);
        match decision.subject {
            DecisionSubject::Attempt => is_overtaken(decision),
            _ if !self.is_about(decision, attempt) => true,
            _ => is_overtaken(decision) && self.decision(&DecisionSubject::Attempt).is_none_or(is_overtaken),
        }
    }

    /// The one that gives it a value, or else one that agrees with it.
    pub fn decision(&self, subject: &DecisionSubject) -> Option<&'a Decision> {
        let about = self.decisions.iter().copied().filter(|decision| decision.subject == *subject);
        let said = about.filter(|decision| !matches!(decision.value, DecisionValue::Unset | DecisionValue::Unclear(_)));
        said.max_by_key(|decision| (decision.sets_a_value(), decision.number))
    }

    pub(super) fn value(&self, subject: &DecisionSubject) -> Option<&'a DecisionValue> {
        self.decision(subject).map(|decision| &decision.value)
    }

    pub(super) fn points(&self, subject: &DecisionSubject) -> Option<f64> {
        if let Some(DecisionValue::Points(points)) = self.value(subject) { Some(*points) } else { None }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'a Decision> {
        self.of_the_class.iter().chain(self.decisions.iter().copied())
    }
}
