//! The instructor's own gradebook: who is in it, and the same file with one column filled.

mod enrol;
mod fill;
mod layout;
pub mod worksheet;

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::fill::{Extent, GradebookFill};
use self::layout::GradebookLayout;
use super::download::{Download, Platform};
use super::sheet::Spreadsheet;
use super::words::{loose_id, number, squeezed};
use crate::core::error::{Error, Result};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GradebookOptions {
    pub path: PathBuf,
    pub column: Option<String>,
    pub out_of: Option<f64>,
    pub feedback: bool,
    pub keep_grades: bool,
}

pub struct Gradebook {
    options: GradebookOptions,
    sheet: Spreadsheet,
    layout: GradebookLayout,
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

    /// With the gradebook's own extension, unless that is a workbook's.
    pub fn upload_name(&self, extent: Extent) -> String {
        let own = self.options.path.extension().filter(|_| !self.sheet.is_workbook);
        let stem = if extent == Extent::Whole { "upload" } else { "upload-column" };
        format!("{stem}.{}", own.map_or("csv".into(), |ending| ending.to_string_lossy()))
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
