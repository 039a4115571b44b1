//! `review.csv`: written with what needs a person, and read back with what they decided.

mod decision;
mod files;

use std::collections::{HashMap, HashSet};
use std::path::Path;

pub use self::decision::{Decision, Subject, Value};
pub use self::files::Review;
use super::download::{Student, Students};
use super::grade::Grade;
use super::output::tables;
use super::sheet::{Row, Sheet};
use super::words::{number, squeezed};
use crate::core::error::{Error, Result};
use crate::kinds::Spec;

const FORMAT: u32 = 1;
const COLUMNS: [&str; 8] = ["student", "name", "item", "value", "comment", "why", "submission", "format"];

/// Everything that the overrides files say.
#[derive(Default)]
pub struct Overrides {
    /// By student id.
    pub decisions: HashMap<String, Vec<Decision>>,
    /// The student, subject and stamp of every row, decided or not, so that no question is asked twice.
    asked: HashSet<(String, Subject, String)>,
    pub warnings: Vec<String>,
}

/// One file's rows, by the names of their columns.
struct Table {
    sheet: Sheet,
    headings: Vec<String>,
}

impl Overrides {
    /// Adds one file, which has the last word over those before it. Returns how many of its rows decide something.
    pub fn read(&mut self, path: &Path, students: &[Student], spec: &Spec) -> Result<usize> {
        let (table, by_id) = (Table::open(path, spec)?, Students::new(students));
        let mut own: HashMap<String, Vec<Decision>> = HashMap::new();
        for row in &table.sheet.rows {
            let cell = |name| table.cell(row, name);
            let error = |what: String| table.sheet.error(row, &what);
            table.check_format(row)?;
            let student = by_id.find(&cell("student")).ok_or_else(|| unknown_student(&cell("student"), students));
            let subject = match cell("item") {
                item if !item.is_empty() => Subject::parse(&item, spec),
                _ if cell("value").is_empty() => Ok(Subject::Total),
                _ => Err("it has a value but no item".to_owned()),
            };
            let stamp = cell("submission").to_lowercase();
            if let (Ok(student), Ok(subject)) = (&student, &subject) {
                self.asked.insert((student.id.clone(), *subject, stamp.clone()));
            }
            let (value, comment) = (cell("value"), cell("comment"));
            if (value.is_empty() && comment.is_empty()) || squeezed(&value) == "value" {
                continue;
            }
            let (student, subject) = (student.map_err(error)?, subject.map_err(error)?);
            check_comment(&value, &comment).map_err(error)?;
            let value = subject.value(&value, student, spec).map_err(error)?;
            let stamp = Some(stamp).filter(|stamp| !stamp.is_empty());
            let decision = Decision { subject, value, comment, stamp, place: table.sheet.place(row) };
            let earlier = own.entry(student.id.clone()).or_default();
            if let Some(other) = earlier.iter().find(|other| contradicts(other, &decision)) {
                let (item, id) = (subject.name(spec), &student.id);
                return Err(error(format!("{item} of {id} has another value in {}; keep one of them", other.place)));
            }
            earlier.push(decision);
        }
        let mut own = Vec::from_iter(own);
        own.sort_by(|a, b| a.0.cmp(&b.0));
        let count = own.iter().map(|(_, decisions)| decisions.len()).sum();
        own.into_iter().for_each(|(id, decisions)| self.add(id, decisions));
        Ok(count)
    }

    fn add(&mut self, id: String, decisions: Vec<Decision>) {
        let all = self.decisions.entry(id).or_default();
        for new in decisions {
            for old in all.iter().filter(|old| contradicts(old, &new)) {
                self.warnings.push(format!("{} is used in place of {}.", new.place, old.place));
            }
            let replaces = |old: &Decision| {
                let repeats = old.value == new.value && old.comment == new.comment;
                old.subject == new.subject && (repeats || ![old.value, new.value].contains(&Value::Unset))
            };
            all.retain(|old| !replaces(old));
            all.push(new);
        }
    }

    /// A file with a row for each open question that no overrides file holds yet, and the number of those rows.
    pub fn questions(&self, grades: &[&Grade], spec: &Spec) -> (Vec<u8>, usize) {
        let mut rows = Vec::new();
        for grade in grades {
            for (subject, reasons) in &grade.concerns {
                if !self.asked.contains(&(grade.id.clone(), *subject, grade.stamp.clone())) {
                    let why = [reasons.join(" "), subject.advice(grade, spec)].join(" ");
                    let (item, format) = (subject.name(spec), FORMAT.to_string());
                    rows.push([&grade.id, &grade.name, item, "", "", &why, &grade.stamp, &format].map(str::to_owned));
                }
            }
        }
        (tables::csv(COLUMNS, &rows), rows.len())
    }
}

impl Table {
    fn open(path: &Path, spec: &Spec) -> Result<Table> {
        let has = |cells: &[String], name: &str| cells.iter().any(|cell| squeezed(cell) == name);
        let is_header = |cells: &[String]| ["student", "item", "value"].iter().all(|name| has(cells, name));
        let sheet = Sheet::open(path, &[&is_header], "the columns student, item and value, as in review.csv")?;
        let headings = sheet.headings().into_iter().map(|heading| squeezed(&heading));
        let headings = Vec::from_iter(headings.map(|name| if name == "comments" { "comment".into() } else { name }));
        for (index, heading) in headings.iter().enumerate() {
            let problem = if COLUMNS.contains(&heading.as_str()) && headings[..index].contains(heading) {
                format!("has two columns called {heading}; keep one")
            } else if !heading.is_empty() && Subject::parse(heading, spec).is_ok() {
                format!("has a column {heading}, which would not be read; write that under item, in a row of its own")
            } else {
                continue;
            };
            return Err(Error::Input(format!("{} {problem}", sheet.name)));
        }
        Ok(Table { sheet, headings })
    }

    fn cell(&self, row: &Row, name: &str) -> String {
        let column = self.headings.iter().position(|heading| heading == name);
        column.map_or_else(String::new, |column| self.sheet.cell(row, column))
    }

    fn check_format(&self, row: &Row) -> Result<()> {
        match number(&self.cell(row, "format")) {
            Some(format) if format > f64::from(FORMAT) => Err(self.sheet.error(
                row,
                &format!("it is in format {format}, and this racecheck reads format {FORMAT}; use a newer racecheck"),
            )),
            _ => Ok(()),
        }
    }
}

fn contradicts(a: &Decision, b: &Decision) -> bool {
    a.subject == b.subject && a.value != b.value && ![a.value, b.value].contains(&Value::Unset)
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

fn unknown_student(id: &str, students: &[Student]) -> String {
    if id.is_empty() {
        return "it names no student".into();
    }
    let is_near = |known: &str| strsim::normalized_damerau_levenshtein(&squeezed(id), &squeezed(known)) > 0.7;
    let near = students.iter().find(|student| is_near(&student.id) || is_near(&student.name));
    let advice = near.map_or(String::new(), |student| format!("; is {} meant?", student.id));
    format!("there is no student \"{id}\" in the download or the gradebook{advice}")
}
