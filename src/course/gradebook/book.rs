//! The gradebook's file, and the column that is to be filled.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::layout::{self, GradebookLayout};
use crate::core::error::{Error, Result};
use crate::course::download::{Download, Platform};
use crate::course::settings::GradebookOptions;
use crate::course::sheet::Spreadsheet;
use crate::course::words::{loose_id, number, squeezed};

/// Canvas's importer takes a column with any of these in its heading for one of its own sums, and drops it.
const RESERVED_BY_CANVAS: [&str; 9] = [
    "Current Score",
    "Current Points",
    "Current Grade",
    "Final Score",
    "Final Points",
    "Final Grade",
    "Override Score",
    "Override Grade",
    "Override Status",
];

static CLOCK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]:[0-9]{2}").unwrap());

/// How much of the gradebook an upload holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Only the cells that were filled, so that nothing older than the LMS's own grades goes back to it.
    Column,
}

pub struct Gradebook {
    pub(super) options: GradebookOptions,
    pub(super) sheet: Spreadsheet,
    pub(super) layout: GradebookLayout,
    /// The column that students are matched on.
    pub key: usize,
    /// What the grade column is out of, where that is known.
    pub total: Option<f64>,
    pub warnings: Vec<String>,
}

pub fn sheet(options: &GradebookOptions, bytes: Vec<u8>) -> Result<Spreadsheet> {
    let wanted = "a column of students, such as Username or ID, and one of grades";
    let in_any_language = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
    Spreadsheet::parse(options.path.display().to_string(), bytes, &[&layout::is_header, &in_any_language], wanted)
}

/// The cells that may be students' ids.
pub fn ids(sheet: &Spreadsheet) -> HashSet<String> {
    let headings = sheet.headings();
    let is_id = |column: &usize| *column == 0 || layout::names_an_id(&headings[*column]);
    let columns = (0..headings.len()).filter(is_id);
    columns.flat_map(|column| sheet.rows.iter().map(move |row| loose_id(&sheet.cell(row, column)))).collect()
}

impl Gradebook {
    pub fn new(options: &GradebookOptions, sheet: Spreadsheet, download: &Download) -> Result<Self> {
        let layout = GradebookLayout::find(&sheet, download, options.column.as_deref())?;
        let total = match (options.out_of, &layout.total) {
            (None, Some(written)) => Some(number(written).ok_or_else(|| {
                Error::Input(format!("{}: the column's total, \"{written}\", is unclear; give --out-of", sheet.name))
            })?),
            (given, _) => given,
        };
        let mut book = Gradebook { options: options.clone(), sheet, layout, key: 0, total, warnings: Vec::new() };
        book.check_column(download);
        Ok(book)
    }

    pub fn is_of_another_assignment_than(&self, other: &Gradebook) -> bool {
        let title = |book: &Gradebook| squeezed(layout::title(&book.sheet.headings()[book.layout.grade]));
        // Moodle's worksheet has no title, but it has the time of each submission.
        let times = |book: &Gradebook| {
            let cells = book
                .sheet
                .rows
                .iter()
                .flat_map(|row| (1..book.sheet.headings().len()).map(move |column| (row, column)));
            let cells = cells.map(|(row, column)| [0, column].map(|column| book.sheet.cell(row, column)));
            HashSet::<_>::from_iter(
                cells.filter(|[_, cell]| book.layout.platform == Platform::Moodle && CLOCK.is_match(cell)),
            )
        };
        let (own, others) = (times(self), times(other));
        title(self) != title(other) || (others.len() > 1 && own.is_disjoint(&others))
    }

    /// With the gradebook's own extension, unless that is a workbook's.
    pub fn upload_name(&self, extent: Extent) -> String {
        let own = self.options.path.extension().filter(|_| !self.sheet.is_workbook);
        let stem = if extent == Extent::Whole { "upload" } else { "upload-column" };
        format!("{stem}.{}", own.map_or("csv".into(), |ending| ending.to_string_lossy()))
    }

    fn check_column(&mut self, download: &Download) {
        let heading = &self.sheet.headings()[self.layout.grade];
        if let [used, others @ ..] = &self.sheet.alike_sheets[..] {
            let others = others.join("; ");
            self.warnings.push(format!("Only {used} is filled. To fill another, save it by itself: {others}."));
        }
        let is_reserved = |words: &&str| self.layout.platform == Platform::Canvas && heading.contains(words);
        for words in Vec::from_iter(RESERVED_BY_CANVAS.into_iter().filter(is_reserved)) {
            self.sheet.hyphenate(self.layout.grade, words);
            self.warnings.push(format!(
                "Canvas drops a column with \"{words}\" in its heading, so the upload has a hyphen there. \
                 The column is still known by its number."
            ));
        }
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
