//! One student's row: their report, after decisions and lateness.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;

use super::ledger::DecisionSubject;
use super::student::{GradeStatus, Student};
use super::words::{points, sentence};
use crate::core::Points;
use crate::core::report::WordsInQuestion;

/// In a question's stamp, what follows this names the cell of the gradebook that it is about.
pub const CELL_MARK: char = '~';

/// Small enough to keep for every student; reports and sources are not.
#[derive(Default)]
pub struct Grade {
    pub id: String,
    pub name: String,
    pub label: String,
    /// Its name under `students/` and `sources/`.
    pub folder: String,
    /// The index of the attempt that counts.
    pub attempt: Option<usize>,
    pub status: GradeStatus,
    pub submitted: Option<DateTime>,
    /// Unknown without a deadline or a time.
    pub days_late: Option<u32>,
    /// It is late, or may turn out to be.
    pub may_be_late: bool,
    /// In the spec's order; `None` while undecided.
    pub items: Vec<Option<f64>>,
    /// What the findings leave of each item, whatever a person gave it.
    pub uncharged: Vec<Points>,
    /// Before lateness, and without undecided points.
    pub raw_score: Option<f64>,
    /// What the work comes to with every undecided point, were there no `raw_score`.
    pub earned: Points,
    /// The same after lateness, were there no `total`.
    pub after_lateness: Points,
    /// Only once nothing is undecided.
    pub score: Option<f64>,
    /// What a person has yet to look at.
    pub concerns: BTreeMap<DecisionSubject, Vec<String>>,
    /// Those of the concerns that one answer settles for the whole class.
    pub questions: Vec<WordsInQuestion>,
    /// A person has signed this submission off.
    pub accepted: bool,
    /// Changes when the student hands in something else, or another attempt counts.
    pub stamp: String,
    /// The rules that cost points, and how many.
    pub faults: BTreeMap<String, Points>,
    pub waived: BTreeSet<String>,
    /// The decisions that apply, in words.
    pub decisions: Vec<String>,
    /// The rows of the gradebook that take this grade.
    pub rows: Vec<usize>,
    /// Why it may not go into the gradebook yet.
    pub withheld: Option<&'static str>,
    /// Their cell holds a grade that racecheck did not write, and nobody has said to replace it.
    pub keeps_cell: bool,
    /// The stamp of that grade.
    pub cell_stamp: String,
    pub warnings: Vec<String>,
}

impl Grade {
    pub fn new(student: &Student, attempt: Option<usize>) -> Grade {
        Grade {
            id: student.id.clone(),
            name: student.name.clone(),
            label: student.label(),
            folder: student.folder.clone(),
            stamp: student.stamp_with(attempt),
            attempt,
            ..Grade::default()
        }
    }

    /// The score, or the status in its place.
    pub fn outcome(&self) -> String {
        self.score.map_or_else(|| self.status.name().to_owned(), points)
    }

    /// Names what a question is about, so that a late answer is not taken for one about something newer.
    pub fn stamp_for(&self, subject: &DecisionSubject) -> String {
        match subject {
            DecisionSubject::Replace => format!("{}{CELL_MARK}{}", self.stamp, self.cell_stamp),
            _ => self.stamp.clone(),
        }
    }

    pub fn has_report(&self) -> bool {
        self.attempt.is_some()
    }

    pub fn needs_review(&self) -> bool {
        !self.concerns.is_empty()
    }

    /// Asks a person to look at the submission as a whole, unless one has.
    pub fn doubt(&mut self, why: impl Into<String>) {
        if !self.accepted {
            // A total is final, so offering one for late work would drop the penalty unasked.
            self.ask(if self.may_be_late { DecisionSubject::RawScore } else { DecisionSubject::Total }, why);
        }
    }

    pub fn ask(&mut self, subject: DecisionSubject, why: impl Into<String>) {
        self.concerns.entry(subject).or_default().push(sentence(&why.into()));
    }

    /// Without the questions about words.
    pub fn own_concerns(&self) -> impl Iterator<Item = (&DecisionSubject, &Vec<String>)> {
        self.concerns.iter().filter(|(subject, _)| !matches!(subject, DecisionSubject::Means(_)))
    }
}

/// Each question about words once, with how many students wait for its answer, the commonest first.
pub fn words_in_question<'a>(grades: impl IntoIterator<Item = &'a Grade>) -> Vec<(&'a WordsInQuestion, usize)> {
    let mut asked = BTreeMap::new();
    for question in grades.into_iter().flat_map(|grade| &grade.questions) {
        asked.entry(&question.words).or_insert((question, 0)).1 += 1;
    }
    let mut asked = Vec::from_iter(asked.into_values());
    asked.sort_by_key(|(_, students)| std::cmp::Reverse(*students));
    asked
}

/// Students without a score come first, then the lowest scores, and those who handed in nothing last.
pub fn by_urgency(grades: &[Grade]) -> Vec<&Grade> {
    let mut sorted: Vec<&Grade> = grades.iter().collect();
    sorted.sort_by(|a, b| a.status.cmp(&b.status).then(a.score.unwrap_or(0.0).total_cmp(&b.score.unwrap_or(0.0))));
    sorted
}
