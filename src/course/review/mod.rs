//! `review.csv`: written with what needs a person, and read back with what they decided.

mod decision;
mod files;
pub mod journal;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

pub use self::decision::{Decision, DecisionSubject, DecisionValue};
pub use self::files::Review;
use super::grade::Grade;
use super::output::tables;
use super::settings::Scheme;
use super::sheet::{SheetRow, Spreadsheet};
use super::student::{Student, Students};
use super::words::{digest, number, squeezed};
use crate::core::error::{Error, Result};
use serde::{Deserialize, Serialize};

/// Stands for the class in the place of a student.
pub const EVERYONE: &str = "*";
const FORMAT: u32 = 1;
const COLUMNS: [&str; 8] = ["student", "name", "item", "value", "comment", "why", "submission", "format"];

/// Everything that the overrides files and the review page say.
#[derive(Clone, Default)]
pub struct Overrides {
    /// By student id.
    pub decisions: HashMap<String, Vec<Decision>>,
    /// The student, subject and stamp of every row without a value, so that no question is asked twice.
    asked: HashSet<(String, DecisionSubject, String)>,
    pub warnings: Vec<String>,
}

/// A decision as a person writes it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DecisionText {
    pub item: String,
    pub value: String,
    pub comment: String,
}

/// One file's rows, by the names of their columns.
struct OverridesTable {
    sheet: Spreadsheet,
    headings: Vec<String>,
}

impl Overrides {
    pub fn of(&self, id: &str) -> &[Decision] {
        self.decisions.get(id).map_or(&[], Vec::as_slice)
    }

    /// Adds one file, which has the last word over those before it. Returns how many of its rows decide something.
    pub fn read(&mut self, path: &Path, students: &Students, scheme: &Scheme) -> Result<usize> {
        let table = OverridesTable::open(path, scheme)?;
        let mut own: BTreeMap<String, Vec<Decision>> = BTreeMap::new();
        for row in &table.sheet.rows {
            let cell = |name| table.cell(row, name);
            let error = |what: String| table.sheet.error(row, &what);
            table.check_format(row)?;
            let written = DecisionText { item: cell("item"), value: cell("value"), comment: cell("comment") };
            let stamp = cell("submission").to_lowercase();
            if let (Some(student), Ok(subject), "") =
                (students.find(&cell("student")), written.subject(scheme), &*written.value)
            {
                self.asked.insert((student.id.clone(), subject, stamp.clone()));
            }
            if (written.value.is_empty() && written.comment.is_empty()) || squeezed(&written.value) == "value" {
                continue;
            }
            let (id, mut decision) = written.decision(&cell("student"), students, scheme).map_err(error)?;
            check_comment(&written.value, &written.comment).map_err(error)?;
            decision.stamp = Some(stamp).filter(|stamp| !stamp.is_empty());
            (decision.place, decision.file) =
                (table.sheet.place(row), path.file_name().map(|name| name.to_string_lossy().into()));
            decision.key = digest([&written.item, &written.value, &written.comment]);
            let earlier = own.entry(id.clone()).or_default();
            if let Some(other) = earlier.iter().find(|other| other.contradicts(&decision)) {
                let item = decision.subject.name(scheme);
                return Err(error(format!("{item} of {id} has another value in {}; keep one of them", other.place)));
            }
            earlier.push(decision);
        }
        let count = own.values().map(Vec::len).sum();
        own.into_iter().for_each(|(id, decisions)| self.add(id, decisions));
        Ok(count)
    }

    fn add(&mut self, id: String, decisions: Vec<Decision>) {
        let all = self.decisions.entry(id).or_default();
        let mut own: Vec<Decision> = Vec::new();
        for new in decisions {
            for old in all.iter().filter(|old| old.contradicts(&new)) {
                self.warnings.push(format!("{} is used in place of {}.", new.place, old.place));
            }
            // One file's adjustments add up, but a copy of a row in another file is the same adjustment.
            let is_adjustment = new.subject == DecisionSubject::Adjust;
            let repeats = |old: &Decision| {
                old.subject == new.subject && old.value == new.value && (is_adjustment || old.comment == new.comment)
            };
            all.retain(|old| !old.rivals(&new) && !repeats(old));
            own.retain(|old| is_adjustment || (!old.rivals(&new) && !repeats(old)));
            own.push(new);
        }
        all.append(&mut own);
    }

    /// A file with a row for each open question that no overrides file holds yet, and the number of those rows.
    pub fn questions(&self, grades: &[&Grade], scheme: &Scheme) -> (Vec<u8>, usize) {
        let mut rows = Vec::new();
        for grade in grades {
            for (subject, reasons) in &grade.concerns {
                if !self.asked.contains(&(grade.id.clone(), subject.clone(), grade.stamp.clone())) {
                    let why = [reasons.join(" "), subject.advice(grade, scheme)].join(" ");
                    let (item, format) = (subject.name(scheme), FORMAT.to_string());
                    rows.push([&*grade.id, &grade.name, &item, "", "", &why, &grade.stamp, &format].map(str::to_owned));
                }
            }
        }
        (tables::csv(COLUMNS, &rows), rows.len())
    }
}

impl DecisionText {
    fn subject(&self, scheme: &Scheme) -> std::result::Result<DecisionSubject, String> {
        match (&*self.item, &*self.value) {
            ("" | "comment", "") => Ok(DecisionSubject::Total),
            ("", _) => Err("it has a value but no item".to_owned()),
            (item, _) => DecisionSubject::parse(item, scheme),
        }
    }

    /// With the student's own id. The caller says where it stands and which work it is about.
    pub fn decision(
        &self,
        id: &str,
        students: &Students,
        scheme: &Scheme,
    ) -> std::result::Result<(String, Decision), String> {
        let student = students.find(id);
        if student.is_none() && id.trim_start_matches('\'') != EVERYONE {
            return Err(unknown_student(id, students.all));
        }
        let (subject, value) = self.subject(scheme)?.read(&self.value, student, students, scheme)?;
        let (comment, place, key) = (self.comment.clone(), String::new(), String::new());
        let decision = Decision { subject, value, comment, stamp: None, basis: None, place, file: None, key };
        Ok((student.map_or(EVERYONE, |student| &student.id).to_owned(), decision))
    }
}

impl OverridesTable {
    fn open(path: &Path, scheme: &Scheme) -> Result<OverridesTable> {
        let has = |cells: &[String], name: &str| cells.iter().any(|cell| squeezed(cell) == name);
        let is_header = |cells: &[String]| ["student", "item", "value"].iter().all(|name| has(cells, name));
        let sheet = Spreadsheet::open(path, &[&is_header], "the columns student, item and value, as in review.csv")?;
        let headings = sheet.headings().into_iter().map(|heading| squeezed(&heading));
        let headings = Vec::from_iter(headings.map(|name| if name == "comments" { "comment".into() } else { name }));
        for (index, heading) in headings.iter().enumerate() {
            let problem = if COLUMNS.contains(&heading.as_str()) && headings[..index].contains(heading) {
                format!("has two columns called {heading}; keep one")
            } else if !heading.is_empty()
                && DecisionSubject::parse(heading, scheme).is_ok_and(|subject| subject.is_never_a_column())
            {
                format!("has a column {heading}, which would not be read; write that under item, in a row of its own")
            } else {
                continue;
            };
            return Err(Error::Input(format!("{} {problem}", sheet.name)));
        }
        Ok(OverridesTable { sheet, headings })
    }

    fn cell(&self, row: &SheetRow, name: &str) -> String {
        let column = self.headings.iter().position(|heading| heading == name);
        column.map_or_else(String::new, |column| self.sheet.cell(row, column))
    }

    fn check_format(&self, row: &SheetRow) -> Result<()> {
        match number(&self.cell(row, "format")) {
            Some(format) if format > f64::from(FORMAT) => Err(self.sheet.error(
                row,
                &format!("it is in format {format}, and this racecheck reads format {FORMAT}; use a newer racecheck"),
            )),
            _ => Ok(()),
        }
    }
}

fn check_comment(value: &str, comment: &str) -> std::result::Result<(), String> {
    if comment.contains(char::REPLACEMENT_CHARACTER) {
        Err("the comment is not in UTF-8, so its student would see it garbled; save the file as CSV UTF-8".into())
    } else if number(comment).is_none() {
        Ok(())
    } else if value.is_empty() {
        Err(format!("{comment} stands under comment; move it to value"))
    } else {
        Err(format!("the comment is only a number; if {value},{comment} is meant, write {value}.{comment}"))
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
