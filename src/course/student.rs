//! A student, their attempts, and what the checker made of each.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::files::AttemptFiles;
use super::words::{digest, loose_id, squeezed};
use super::{dates, names};
use crate::core::report::Report;
use crate::engine::words::Meanings;

/// The stamp of a student who has no attempt.
pub const NOTHING_HANDED_IN: &str = "none";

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
    /// The id of the student whose attempts these are, if a `row` decision has lent them.
    #[serde(skip)]
    pub lender: Option<String>,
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
    /// When the first part of its program came, if that was in several.
    #[serde(with = "dates::saved")]
    pub begun: Option<DateTime>,
    pub lateness: Lateness,
    /// Moodle's worksheet has said how late it is. A later or earlier worksheet may be about other work.
    pub has_status: bool,
    /// What such a worksheet says instead.
    pub other_status: Option<String>,
    /// Canvas's number for its newest file, which gives the order of attempts that have no time.
    pub sequence: Option<u64>,
    /// The platform does not count it as handed in, in these words.
    pub draft: Option<String>,
    /// What a person should know about it.
    pub doubts: Vec<String>,
    /// What the student wrote beside it.
    pub comment: String,
    /// Its name: a digest of its files and its time.
    pub stamp: String,
    /// The stamp that it had while it was only recovered from an earlier version's results.
    pub former_stamp: Option<String>,
    /// Counts the runs that brought this student new work. An earlier attempt may arrive later.
    pub arrival: usize,
    /// It came with `regrade`, so the class's own download may lack it.
    pub is_added: bool,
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
    /// The name and the stored copy of each file that a person may have to read.
    pub attachments: Vec<(String, String)>,
    pub fingerprint: Option<String>,
    /// The stored report, if it was checked.
    pub report: Option<String>,
    /// The answers to its questions that the report was made with.
    #[serde(skip_serializing_if = "Meanings::is_empty")]
    pub means: Meanings,
    /// The stored reports that asked those questions, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asking_reports: Vec<String>,
    /// Why there is no report.
    pub unchecked: Option<(GradeStatus, String)>,
    /// What was left out or chosen on the way.
    pub doubts: Vec<String>,
    /// Enough of the report to work out the grade.
    #[serde(skip)]
    pub brief: Option<Arc<Report>>,
}

impl Work {
    /// Without what the checker made of it.
    pub fn unread(&self) -> Work {
        let Work { sources, files, attachments, doubts, .. } = self.clone();
        Work { sources, files, attachments, doubts, ..Work::default() }
    }

    /// Those of `answers` that its report still asks for.
    pub fn answers_among(&self, answers: &Meanings) -> Meanings {
        let reports = self.brief.iter().flat_map(|own| own.mended.iter().map(|copy| &copy.report).chain([&**own]));
        let asked = reports.flat_map(|report| &report.questions).filter(|asked| self.means.of(&asked.words).is_none());
        asked.filter_map(|asked| Some((asked.words.clone(), answers.of(&asked.words)?.to_owned()))).collect()
    }

    /// Whether one of its questions has been answered, or an answer changed, since it was checked.
    pub fn is_behind(&self, answers: &Meanings) -> bool {
        self.means.iter().any(|(words, meaning)| answers.of(words) != Some(meaning))
            || !self.answers_among(answers).is_empty()
    }
}

/// In the order in which they need a person.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GradeStatus {
    /// The checker or the machine failed on this submission.
    Error,
    Undecided,
    NoProgram,
    NoFile,
    Graded,
    #[default]
    Absent,
    Excused,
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

    /// That of the attempt that arrived last, which also tells which others had come in.
    pub fn stamp(&self) -> &str {
        self.attempts.iter().max_by_key(|attempt| attempt.arrival).map_or(NOTHING_HANDED_IN, |attempt| &attempt.stamp)
    }

    /// Where there is a choice, it also names the attempt that counts.
    pub fn stamp_with(&self, counted: Option<usize>) -> String {
        match counted.filter(|_| self.attempts.len() > 1) {
            Some(index) => format!("{}-{}", self.stamp(), self.attempts[index].stamp),
            None => self.stamp().to_owned(),
        }
    }

    pub fn attempt_named(&self, stamp: &str) -> Option<usize> {
        let bears = |attempt: &StudentAttempt| attempt.stamp == stamp || attempt.former_stamp.as_deref() == Some(stamp);
        // A recovered attempt's files are not as they were handed in, so its stamp cannot be worked out again.
        let may_bear = |attempt: &StudentAttempt| attempt.is_recovered() && stamp != NOTHING_HANDED_IN;
        self.attempts.iter().rposition(bears).or_else(|| self.attempts.iter().position(may_bear))
    }

    /// The attempts that had come in when the student had that stamp.
    pub fn attempts_at(&self, stamp: &str) -> Vec<usize> {
        let Some(last) = self.attempt_named(stamp) else { return Vec::new() };
        let order = |index: usize| (self.attempts[index].arrival, index);
        (0..self.attempts.len()).filter(|index| order(*index) <= order(last)).collect()
    }

    /// Whether their latest attempt is another than when they had that stamp.
    pub fn has_changed_since(&self, stamp: &str) -> bool {
        match self.attempts.len().checked_sub(1) {
            Some(latest) => !self.attempts_at(stamp).contains(&latest),
            None => stamp != NOTHING_HANDED_IN,
        }
    }

    pub fn add_alias(&mut self, alias: &str) {
        if !alias.is_empty() && alias != self.id && self.aliases.iter().all(|known| known != alias) {
            self.aliases.push(alias.to_owned());
        }
    }
}

impl StudentAttempt {
    pub fn is_recovered(&self) -> bool {
        self.origin.is_empty()
    }

    pub fn restamp(&mut self) {
        let time = self.submitted.map(dates::show).unwrap_or_default();
        let files = self.handed.read().0.into_iter().map(|entry| entry.bytes);
        self.stamp = stamp_of(files.chain([time.into_bytes()]));
    }
}

/// It starts with a letter, so that no spreadsheet takes it for a number.
pub fn stamp_of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    format!("s{}", &digest(parts)[..10])
}

impl GradeStatus {
    pub fn name(self) -> &'static str {
        match self {
            GradeStatus::Error => "error",
            GradeStatus::Undecided => "undecided",
            GradeStatus::NoProgram => "no-program",
            GradeStatus::NoFile => "no-file",
            GradeStatus::Graded => "graded",
            GradeStatus::Absent => "absent",
            GradeStatus::Excused => "excused",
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

pub fn unknown_student(id: &str, students: &[Student]) -> String {
    if id.is_empty() {
        return "it names no student".into();
    }
    let is_near = |known: &str| strsim::normalized_damerau_levenshtein(&squeezed(id), &squeezed(known)) > 0.7;
    let near = students.iter().find(|student| is_near(&student.id) || is_near(&student.name));
    let advice = near.map_or(String::new(), |student| format!("; is {} meant?", student.id));
    format!("there is no student \"{id}\" in the download or the gradebook{advice}")
}
