//! The instructor's own gradebook: who is in it, and the same file with one column filled.

mod fill;
mod layout;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

pub use self::fill::Filled;
use self::layout::Layout;
use super::download::{Download, Platform, Student, Students};
use super::sheet::{Row, Sheet};
use super::words::{number, some_of, squeezed};
use crate::core::error::{Error, Result};

const EXCUSED: [&str; 3] = ["ex", "excused", "exempt"];
/// What stands in the place of an id in a row that sums up the others.
const FOOTERS: [&str; 8] = ["", "total", "totals", "sum", "average", "mean", "median", "pointspossible"];

pub struct Options {
    pub path: PathBuf,
    pub column: Option<String>,
    pub out_of: Option<f64>,
    pub feedback: bool,
    pub keep_grades: bool,
}

pub struct Gradebook<'a> {
    options: &'a Options,
    sheet: Sheet,
    layout: Layout,
    key: usize,
    /// What the grade column is out of, where that is known.
    total: Option<f64>,
    /// Indexes into the sheet's rows, by the student's id.
    rows: HashMap<String, Vec<usize>>,
    pub warnings: Vec<String>,
}

impl<'a> Gradebook<'a> {
    /// Adds the gradebook's other students to the download's, and the names that the download lacks.
    pub fn open(options: &'a Options, download: &mut Download) -> Result<Self> {
        let wanted = "a column of students, such as Username or ID, and one of grades";
        let in_any_language = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        let sheet = Sheet::open(&options.path, &[&layout::is_header, &in_any_language], wanted)?;
        let layout = Layout::find(&sheet, download, options.column.as_deref())?;
        let total = match (options.out_of, &layout.total) {
            (None, Some(written)) => Some(number(written).ok_or_else(|| {
                Error::Input(format!("{}: the column's total, \"{written}\", is unclear; give --out-of", sheet.name))
            })?),
            (given, _) => given,
        };
        let mut book = Gradebook { options, sheet, layout, key: 0, total, rows: HashMap::new(), warnings: Vec::new() };
        book.key = book.key_column(download)?;
        book.enrol(download);
        book.check_column(download);
        Ok(book)
    }

    pub fn excuses(&self, id: &str) -> bool {
        let excused = |row| EXCUSED.contains(&squeezed(&self.sheet.cell(row, self.layout.grade)).as_str());
        self.rows.get(id).is_some_and(|rows| rows.iter().any(|row| excused(&self.sheet.rows[*row])))
    }

    /// `upload`, with the gradebook's own extension.
    pub fn upload_name(&self) -> String {
        format!("upload.{}", self.options.path.extension().map_or("csv".into(), |ending| ending.to_string_lossy()))
    }

    fn id(&self, row: &Row, column: usize) -> String {
        let cell = self.sheet.cell(row, column);
        let is_moodle_key = self.layout.platform == Platform::Moodle && self.layout.key == Some(column);
        layout::participant(&cell).filter(|_| is_moodle_key).unwrap_or(&cell).to_owned()
    }

    /// The platform's own id column or, for a download from elsewhere, the column that names most of its students.
    fn key_column(&self, download: &Download) -> Result<usize> {
        let (sheet, layout) = (&self.sheet, &self.layout);
        let students = Students::new(&download.students);
        let matches = |column| sheet.rows.iter().filter(|row| students.find(&self.id(row, column)).is_some()).count();
        let columns = match layout.key.filter(|_| layout.platform == download.platform) {
            Some(key) => key..key + 1,
            None => 0..sheet.headings().len(),
        };
        let columns = columns.filter(|column| *column != layout.grade && !layout.grade_columns.contains(column));
        let best = columns.rev().max_by_key(|column| (matches(*column), layout.key == Some(*column)));
        best.filter(|column| matches(*column) > 0).ok_or_else(|| {
            let ids = some_of(download.students.iter().map(|student| &student.id), 3);
            let name = &sheet.name;
            Error::Input(format!("{name} lists none of the students in the download ({ids}); is it another class's?"))
        })
    }

    fn enrol(&mut self, download: &mut Download) {
        let (students, heading) = (Students::new(&download.students), &self.sheet.headings()[self.key]);
        let mut absent = Vec::new();
        let (mut names, mut respelt, mut late) = (HashMap::new(), Vec::new(), HashSet::new());
        for (index, row) in self.sheet.rows.iter().enumerate() {
            let written = self.id(row, self.key);
            if written.is_empty() || written == *heading {
                continue;
            }
            let name = Vec::from_iter(self.layout.names.iter().map(|column| self.sheet.cell(row, *column))).join(" ");
            let id = match students.find(&written) {
                Some(student) => student.id.clone(),
                None if FOOTERS.contains(&squeezed(&written).as_str()) => continue,
                None if self.rows.contains_key(&written) => written.clone(),
                None => {
                    absent.push(Student { id: written.clone(), name: name.clone(), attempts: Vec::new() });
                    written.clone()
                }
            };
            if id.starts_with('0') && written.len() < id.len() {
                respelt.push(format!("{written} for {id}"));
            }
            let status = self.layout.status.map(|column| self.sheet.cell(row, column)).unwrap_or_default();
            if status.split_whitespace().any(|word| word.eq_ignore_ascii_case("late")) {
                late.insert(id.clone());
            }
            names.insert(id.clone(), name);
            self.rows.entry(id).or_default().push(index);
        }
        if !respelt.is_empty() {
            let ids = some_of(respelt, 5);
            self.warnings
                .push(format!("The gradebook has lost leading zeros ({ids}), so the LMS may refuse those rows."));
        }
        for student in &mut download.students {
            if let Some(latest) = student.attempts.last_mut() {
                latest.marked_late |= late.contains(&student.id);
            }
            let lacks_name = download.platform == Platform::Canvas || [&student.id, ""].contains(&&*student.name);
            if let Some(name) = names.remove(&student.id).filter(|name| lacks_name && !name.trim().is_empty()) {
                student.name = name;
            }
        }
        download.students.extend(absent);
        download.students.sort_by(|a, b| a.id.cmp(&b.id));
    }

    fn check_column(&mut self, download: &Download) {
        let heading = &self.sheet.headings()[self.layout.grade];
        let is_named = |name: &String| squeezed(name) == squeezed(layout::title(heading));
        if let Some(name) = download.assignments.first()
            && self.layout.platform == Platform::Blackboard
            && self.options.column.is_none()
            && !download.assignments.iter().any(is_named)
        {
            self.warnings.push(format!("The download is of \"{name}\", but the only grade column is \"{heading}\"."));
        }
        if self.layout.platform == Platform::Plain && heading.to_lowercase().contains("[total pts") {
            self.warnings.push(format!("\"{heading}\" lacks its |id, so Blackboard would make a new column of it."));
        }
        if ["Percentage]", "Letter]", "Incomplete]", "Text]"].iter().any(|display| heading.contains(display)) {
            self.warnings.push(format!("\"{heading}\" is not shown as a score, but is filled with points."));
        }
        if self.total.take_if(|total| *total == 0.0).is_some() {
            self.warnings.push(format!("\"{heading}\" is out of 0 points, so scores are not scaled; see --out-of."));
        }
        if self.options.feedback && self.layout.feedback.is_none() {
            let advice = match self.layout.platform {
                Platform::Blackboard => "download the one column with \"Include comments\"",
                Platform::Moodle => "turn on the assignment's \"Feedback comments\"",
                _ => "hand back the reports in students/",
            };
            self.warnings.push(format!("The gradebook has no feedback column for --feedback to fill: {advice}."));
        }
    }
}
