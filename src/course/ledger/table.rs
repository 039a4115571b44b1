//! Reads the rows of `review.csv`, or of any table that is laid out like it.

use std::collections::HashMap;
use std::path::Path;

use super::decision::{Decision, DecisionText, EVERYONE};
use super::subject::{DecisionSubject, MEANS};
use crate::core::error::{Error, Result};
use crate::course::settings::Scheme;
use crate::course::sheet::{self, SheetRow, Spreadsheet};
use crate::course::student::Students;
use crate::course::words::{digest, number, squeezed};

pub const FORMAT: u32 = 1;
pub const COLUMNS: [&str; 8] = ["student", "name", "item", "value", "comment", "why", "submission", "format"];

/// A row with a value or a comment.
#[derive(Clone)]
pub struct DecisionRow {
    pub student: String,
    pub decision: Decision,
    /// Empty unless it answers a question, or a person has filled it in.
    pub submission: String,
    /// The question that it answers.
    pub why: String,
    /// Its file's name.
    pub file: String,
    /// Its file's path and its number there.
    pub place: String,
    /// What `decisions.json` called it in format 1.
    pub key: String,
}

/// By student, subject and stamp, the `why` of each row without a value, so that no question is asked twice.
pub type OpenRows = HashMap<(String, DecisionSubject, String), Vec<String>>;

/// One sheet's rows, by the names of their columns.
struct OverridesTable {
    sheet: Spreadsheet,
    headings: Vec<String>,
}

/// The rows that decide something, from every sheet of the file. The others are added to `open`.
pub fn read(
    path: &Path,
    file: &str,
    students: &Students,
    scheme: &Scheme,
    open: &mut OpenRows,
) -> Result<Vec<DecisionRow>> {
    let has = |cells: &[String], name: &str| cells.iter().any(|cell| squeezed(cell) == name);
    let is_header = |cells: &[String]| ["student", "item", "value"].iter().all(|name| has(cells, name));
    let wanted = "the columns student, item and value, as in review.csv";
    let (mut rows, mut by_student) = (Vec::<DecisionRow>::new(), HashMap::<String, Vec<usize>>::new());
    for sheet in Spreadsheet::parse_all(path.display().to_string(), sheet::read(path)?, &[&is_header], wanted)? {
        let table = OverridesTable::new(sheet, scheme)?;
        for row in &table.sheet.rows {
            let cell = |name| table.cell(row, name);
            let error = |what: String| table.sheet.error(row, &what);
            table.check_format(row)?;
            let mut written = DecisionText { item: cell("item"), value: cell("value"), comment: cell("comment") };
            if written.subject(scheme) == Ok(DecisionSubject::Means(String::new())) {
                written.item = format!("{MEANS} {}", cell("name").trim_start_matches('\''));
            }
            let submission = cell("submission").to_lowercase();
            if let (Ok(subject), "") = (written.subject(scheme), &*written.value) {
                let id = students.find(&cell("student")).map_or(EVERYONE, |student| &student.id);
                open.entry((id.to_owned(), subject, submission.clone())).or_default().push(cell("why"));
            }
            if (written.value.is_empty() && written.comment.is_empty()) || squeezed(&written.value) == "value" {
                continue;
            }
            let (student, decision) = written.decision(&cell("student"), students, scheme).map_err(error)?;
            check_comment(&written.value, &written.comment).map_err(error)?;
            // `ok` keeps a value, and an answer about other work is no second value for this.
            let clashes = |other: &DecisionRow| {
                let are_apart = [&other.submission, &submission].iter().all(|stamp| !stamp.is_empty())
                    && other.submission != submission;
                let one_keeps = other.decision.sets_a_value() != decision.sets_a_value();
                other.decision.contradicts(&decision) && !are_apart && !one_keeps
            };
            let earlier = by_student.entry(student.clone()).or_default();
            if let Some(other) = earlier.iter().map(|at| &rows[*at]).find(|other| clashes(other)) {
                let item = decision.subject.name(scheme);
                return Err(error(format!(
                    "{item} of {student} has another value in {}; keep one of them",
                    other.place
                )));
            }
            earlier.push(rows.len());
            let (place, key) = (table.sheet.place(row), digest([&written.item, &written.value, &written.comment]));
            rows.push(DecisionRow {
                student,
                decision,
                submission,
                why: cell("why"),
                file: file.to_owned(),
                place,
                key,
            });
        }
    }
    Ok(rows)
}

impl OverridesTable {
    fn new(sheet: Spreadsheet, scheme: &Scheme) -> Result<OverridesTable> {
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
