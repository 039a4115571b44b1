//! A student, their attempts, and what the checker made of each.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::download::AttemptFiles;
use super::grade::GradeStatus;
use super::words::loose_id;
use super::{dates, names};
use crate::core::report::Report;

const NOTHING_HANDED_IN: &str = "none";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// Other ids that a table may know them by.
    pub aliases: Vec<String>,
    /// The team whose work they share.
    pub team: Option<String>,
    /// Oldest first. Only a student who is not in the download has none.
    pub attempts: Vec<StudentAttempt>,
    /// Its name under `students/` and `sources/`.
    pub folder: String,
    pub enrolment: Enrolment,
    /// Whose program theirs is the same as, in a sentence.
    pub twin: Option<String>,
}

/// What the gradebook says of a student.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Enrolment {
    /// Indexes into its rows.
    pub rows: Vec<usize>,
    pub excused: bool,
    /// Why their row is not certain.
    pub doubt: Option<String>,
    /// Why they may have handed in nothing of their own.
    pub hint: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StudentAttempt {
    /// On the LMS's wall clock.
    #[serde(with = "dates::saved")]
    pub submitted: Option<DateTime>,
    pub lateness: Lateness,
    /// The platform does not count it as handed in, in these words.
    pub draft: Option<String>,
    /// What a person should know about it.
    pub doubts: Vec<String>,
    /// What the student wrote beside it.
    pub comment: String,
    /// Changes when the student hands in something else.
    pub stamp: String,
    /// The name of the download that it came in. Empty if it was recovered from an earlier version's results.
    pub origin: String,
    pub work: Work,
    /// Its files, if its download is open.
    #[serde(skip)]
    pub handed: AttemptFiles,
}

/// What is known of lateness other than the time of handing in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lateness {
    #[default]
    Unmarked,
    /// The platform calls it late, without saying by how much.
    Marked,
    Seconds(i64),
    /// As an earlier run counted them, extensions included.
    Days(u32),
    /// It came after the rest, with no time.
    Undated,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// The stored sources, if there is a program.
    pub sources: Option<String>,
    /// The names of their files.
    pub files: Vec<String>,
    pub fingerprint: Option<String>,
    /// The stored report, if it was checked.
    pub report: Option<String>,
    /// Why there is none.
    pub unchecked: Option<(GradeStatus, String)>,
    /// What was left out or chosen on the way.
    pub doubts: Vec<String>,
    /// Enough of the report to work out the grade.
    #[serde(skip)]
    pub brief: Option<Arc<Report>>,
}

/// Looks students up by id.
pub struct Students<'a> {
    pub all: &'a [Student],
    by_id: HashMap<String, Vec<usize>>,
    by_alias: HashMap<String, Vec<usize>>,
}

impl Student {
    pub fn label(&self) -> String {
        if self.has_name() { format!("{} ({})", self.name, self.id) } else { self.id.clone() }
    }

    pub fn has_name(&self) -> bool {
        !self.name.is_empty() && self.name != self.id
    }

    /// That of the latest attempt.
    pub fn stamp(&self) -> &str {
        self.attempts.last().map_or(NOTHING_HANDED_IN, |attempt| &attempt.stamp)
    }

    /// Whether a decision with that stamp was made before they had handed anything in, and now they have.
    pub fn was_absent_at(&self, stamp: &str) -> bool {
        stamp == NOTHING_HANDED_IN && !self.attempts.is_empty()
    }

    /// Whether a decision with that stamp is about other work than their latest.
    pub fn has_changed_since(&self, stamp: &str) -> bool {
        let is_recovered = self.attempts.last().is_some_and(|attempt| attempt.origin.is_empty());
        stamp != self.stamp() && (!is_recovered || self.was_absent_at(stamp))
    }

    pub fn add_alias(&mut self, alias: &str) {
        if !alias.is_empty() && alias != self.id && self.aliases.iter().all(|known| known != alias) {
            self.aliases.push(alias.to_owned());
        }
    }
}

impl Enrolment {
    /// An excuse outlasts the gradebook that gave it.
    pub fn forget_gradebook(&mut self) {
        *self = Enrolment { excused: self.excused, ..Enrolment::default() };
    }
}

impl<'a> Students<'a> {
    pub fn new(all: &'a [Student]) -> Self {
        let mut students = Students { all, by_id: HashMap::new(), by_alias: HashMap::new() };
        for (index, student) in all.iter().enumerate() {
            students.by_id.entry(loose_id(&student.id)).or_default().push(index);
            for alias in &student.aliases {
                let holders = students.by_alias.entry(loose_id(alias)).or_default();
                holders.extend((holders.last() != Some(&index)).then_some(index));
            }
        }
        students
    }

    /// The student with that very id, or the only one whose id or alias a spreadsheet could have changed into it.
    pub fn position(&self, id: &str) -> Option<usize> {
        let loose = loose_id(id);
        match &self.by_id.get(&loose).or_else(|| self.by_alias.get(&loose))?[..] {
            [only] => Some(*only),
            several => several.iter().copied().find(|index| self.all[*index].id == id),
        }
    }

    pub fn find(&self, id: &str) -> Option<&'a Student> {
        self.position(id).map(|index| &self.all[index])
    }

    /// By id, or else the only student with that name.
    pub fn position_of_either(&self, id_or_name: &str) -> Option<usize> {
        self.position(id_or_name).or_else(|| {
            let key = names::key(id_or_name);
            let mut named = (0..self.all.len()).filter(|index| names::key(&self.all[*index].name) == key);
            named.next().filter(|_| !key.is_empty() && named.next().is_none())
        })
    }
}
