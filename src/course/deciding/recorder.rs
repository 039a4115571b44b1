//! Works out what a new decision is about, from the class and the decisions that came before it.

use crate::course::class::ClassRecord;
use crate::course::grade::CELL_MARK;
use crate::course::grading::{Policy, Roll};
use crate::course::ledger::{
    Decision, DecisionGrounds, DecisionSubject, DecisionValue, Decisions, EntryAction, EntryState, Ledger,
    RecordedDecision, RowOrigin, ScoreBasis,
};
use crate::course::student::{Student, Students, stamp_of};

pub struct Recorder<'a> {
    class: &'a ClassRecord,
    pub students: Students<'a>,
    pub decisions: Decisions,
    roll: Roll,
}

impl<'a> Recorder<'a> {
    pub fn new(class: &'a ClassRecord, ledger: &Ledger) -> Self {
        let students = Students::new(class.students());
        let decisions = Decisions::in_force(ledger, &students, &class.scheme);
        Recorder { roll: Roll::new(&students, &decisions), class, students, decisions }
    }

    /// With the attempts that they are graded on. `None` for the class.
    pub fn student(&self, id: &str) -> Option<&Student> {
        self.students.position(id).map(|index| self.roll.student(self.students.all, index))
    }

    /// `stamp` names the work that the person had in view: a student's stamp, or a grade's.
    pub fn record(&self, id: &str, decision: &Decision, stamp: &str) -> RecordedDecision {
        let scheme = &self.class.scheme;
        let mut recorded =
            RecordedDecision { student: id.to_owned(), written: decision.written(scheme), ..Default::default() };
        let Some(index) = self.students.position(id) else {
            let basis = ScoreBasis { points: Default::default(), out_of: scheme.max() };
            recorded.about.bases.extend(decision.sets_a_value().then(|| (recorded.written.item.clone(), basis)));
            return recorded;
        };
        let student = self.roll.student(self.students.all, index);
        let policy = Policy::new(self.class, student, &self.decisions);
        let (stamp, cell) =
            stamp.split_once(CELL_MARK).map_or((stamp, None), |(work, cell)| (work, Some(cell.to_owned())));
        let (submission, named) = stamp.split_once('-').map_or((stamp, None), |(all, one)| (all, Some(one)));
        let attempt = attempt_meant(&policy, decision, submission, named);
        let vanished = named.or((submission != student.stamp() && submission.starts_with('s')).then_some(submission));
        recorded.about = DecisionGrounds {
            submission: submission.to_owned(),
            was_lent: student.lender.is_some(),
            attempt: attempt.map(|index| &*student.attempts[index].stamp).or(vanished).map(String::from),
            ..DecisionGrounds::default()
        };
        let (policy, grade) = (policy.on(attempt), policy.grade_of(attempt));
        let is_ok = decision.value == DecisionValue::Accepted;
        let kept = policy
            .decision(&decision.subject)
            .filter(|old| is_ok && old.sets_a_value() && !old.subject.is_private() && policy.is_own(old));
        recorded.keeps = kept.map(|old| old.number);
        let scores = match decision.subject {
            DecisionSubject::Reviewed => {
                let scored = policy.decisions.iter().filter(|old| old.sets_a_value()).map(|old| &old.subject);
                scored.chain([&DecisionSubject::Adjust]).collect()
            }
            _ => Vec::from_iter((decision.sets_a_value() || kept.is_some()).then_some(&decision.subject)),
        };
        recorded.about.bases.extend(
            scores.into_iter().filter_map(|subject| Some((subject.name(scheme), policy.basis(subject, &grade)?))),
        );
        if decision.subject == DecisionSubject::Replace {
            let shown = self.class.others_grade(self.roll.rows(index).unwrap_or(&student.enrolment.rows));
            recorded.about.cell = cell.or(shown.map(|shown| stamp_of([shown])));
        }
        recorded
    }

    /// What the attempt with that stamp comes to now, without a person's score for `subject`.
    pub(super) fn basis(&self, id: &str, attempt: Option<&str>, subject: &DecisionSubject) -> Option<ScoreBasis> {
        let policy = Policy::new(self.class, self.student(id)?, &self.decisions);
        policy.basis(subject, &policy.grade_of(attempt.and_then(|stamp| policy.student.attempt_named(stamp))))
    }

    /// Adds an entry, so that it bears on those that are recorded after it. Returns its number.
    pub fn enter(
        &mut self,
        ledger: &mut Ledger,
        summary: String,
        decisions: Vec<RecordedDecision>,
        row: Option<RowOrigin>,
    ) -> usize {
        let moves_rows =
            decisions.iter().any(|recorded| recorded.written.subject(&self.class.scheme) == Ok(DecisionSubject::Row));
        let is_copy = row.as_ref().is_some_and(|row| row.repeats.is_some());
        let entry = ledger.add(summary, EntryAction::Decide { decisions, row });
        if let Some(state) = EntryState::new(entry).filter(|_| !is_copy) {
            self.decisions.add(&state, &self.students, &self.class.scheme);
        }
        if moves_rows {
            self.roll = Roll::new(&self.students, &self.decisions);
        }
        entry.number
    }
}

/// `named` is the stamp of the attempt that counted when the question was asked.
fn attempt_meant(policy: &Policy, decision: &Decision, submission: &str, named: Option<&str>) -> Option<usize> {
    let seen = policy.student.attempts_at(submission);
    match (&decision.subject, &decision.value, named) {
        (DecisionSubject::Attempt, DecisionValue::Count(number), _) => {
            let index = *number as usize - 1;
            seen.get(index).copied().or(policy.student.attempts.len().checked_sub(1).map(|last| index.min(last)))
        }
        (_, _, Some(stamp)) => policy.student.attempt_named(stamp),
        (DecisionSubject::DaysLate, ..) => {
            let counted = policy.counted_among(&seen);
            counted.into_iter().chain(seen.into_iter().rev()).find(|index| policy.may_be_late(*index)).or(counted)
        }
        _ => policy.counted_among(&seen),
    }
}
