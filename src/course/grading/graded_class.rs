//! Every student's grade, and where it goes in the gradebook.

use std::sync::Arc;

use super::policy::Policy;
use super::roll::Roll;
use crate::course::class::ClassRecord;
use crate::course::grade::Grade;
use crate::course::gradebook::{cell_of, is_same_grade};
use crate::course::ledger::{DecisionSubject, DecisionValue, Decisions, GradeMove, Ledger};
use crate::course::student::{GradeStatus, Student, Students, stamp_of};

const WHOSE_ROW: &str = "Left as they were, until you say whose row is whose";

pub struct GradedClass {
    pub class: Arc<ClassRecord>,
    pub ledger: Ledger,
    pub decisions: Decisions,
    pub roll: Roll,
    /// In the order of the students.
    pub grades: Vec<Grade>,
}

impl GradedClass {
    pub fn new(class: Arc<ClassRecord>, ledger: Ledger) -> GradedClass {
        let students = Students::new(class.students());
        let decisions = Decisions::in_force(&ledger, &students, &class.scheme);
        let roll = Roll::new(&students, &decisions);
        let mut graded = GradedClass { class, ledger, decisions, roll, grades: Vec::new() };
        graded.grades = (0..graded.class.students().len()).map(|index| graded.grade(index)).collect();
        graded
    }

    /// With the attempts that they are graded on, which may be their group's.
    pub fn student(&self, index: usize) -> &Student {
        self.roll.student(self.class.students(), index)
    }

    pub fn students(&self) -> impl Iterator<Item = (&Student, &Grade)> {
        self.grades.iter().enumerate().map(|(index, grade)| (self.student(index), grade))
    }

    pub fn policy(&self, index: usize) -> Policy<'_> {
        Policy::new(&self.class, self.student(index), &self.decisions)
    }

    /// How many students have a report that does not yet follow the answers to its questions.
    pub fn behind(&self) -> usize {
        let answers = self.decisions.meanings();
        let is_behind = |student: &&Student| student.attempts.iter().any(|attempt| attempt.work.is_behind(&answers));
        self.class.students().iter().filter(is_behind).count()
    }

    /// Whose grade is another in `after`, which is of the same class.
    pub fn moves_to(&self, after: &GradedClass) -> Vec<GradeMove> {
        let both = self.grades.iter().zip(&after.grades);
        let moves =
            both.map(|(old, new)| GradeMove { student: new.label.clone(), from: old.outcome(), to: new.outcome() });
        moves.filter(|one| one.from != one.to).collect()
    }

    fn grade(&self, index: usize) -> Grade {
        let policy = self.policy(index);
        let (mut grade, enrolment) = (policy.grade(), &policy.student.enrolment);
        if grade.status == GradeStatus::Excused {
            grade.concerns.retain(|subject, _| *subject == DecisionSubject::Excuse);
            grade.questions.clear();
        }
        // A group's attempt is chosen once, for the student who handed it in.
        if let Some(lender) = &policy.student.lender {
            for why in grade.concerns.remove(&DecisionSubject::Attempt).into_iter().flatten() {
                grade.ask(DecisionSubject::Reviewed, format!("{why} To choose another, decide that for {lender}."));
            }
        }
        let (given, ruling) = (self.roll.rows(index), policy.value(&DecisionSubject::Row));
        grade.rows = given.unwrap_or(&enrolment.rows).to_vec();
        if let Some(why) = self.roll.dispute(index).or(enrolment.doubt.as_ref().filter(|_| ruling.is_none())) {
            grade.ask(DecisionSubject::Row, why);
            grade.withheld = Some(WHOSE_ROW);
        } else if given.is_some_and(<[usize]>::is_empty) {
            grade.withheld = Some("Entered in the rows that you named");
        } else if given.is_none() && grade.rows.len() > 1 {
            grade.withheld = Some("Left as they were, in several rows of the gradebook");
        }
        self.protect_cell(&policy, &mut grade);
        grade
    }

    /// A grade that racecheck did not write stays, unless a person who has seen it says otherwise.
    fn protect_cell(&self, policy: &Policy, grade: &mut Grade) {
        let class = &self.class;
        let total = class.book.as_ref().and_then(|book| book.total);
        let Some((old, new)) = class.others_grade(&grade.rows).zip(cell_of(grade, total, class.scheme.max().into()))
        else {
            return;
        };
        grade.cell_stamp = stamp_of([&old]);
        let answer = policy
            .decision(&DecisionSubject::Replace)
            .filter(|answer| answer.grounds.cell.as_ref() == Some(&grade.cell_stamp));
        match answer.map(|answer| &answer.value) {
            _ if is_same_grade(&old, &new) => {}
            Some(DecisionValue::Accepted) => {}
            Some(_) => grade.keeps_cell = true,
            None if class.settings.replace_grades => {}
            None => {
                grade.keeps_cell = true;
                grade.ask(DecisionSubject::Replace, "The gradebook holds a grade that racecheck did not write.");
                grade.ask(DecisionSubject::Replace, format!("It is {old}, and would become {new}."));
            }
        }
    }
}
