//! Decides what goes into each cell of the gradebook, and says what stays out.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::book::{Extent, Gradebook};
use super::worksheet;
use crate::course::download::Platform;
use crate::course::grade::Grade;
use crate::course::student::GradeStatus;
use crate::course::words::{count, number, points};

/// Excel holds 32,767 characters in a cell.
const MAX_FEEDBACK_BYTES: usize = 30_000;
/// Moodle strips markup from a worksheet, so a report is known again by its first and last words.
const BEGINS: &str = "[racecheck report]";
const ENDS: &str = "[end of racecheck report]";

/// With its markup, without it, and without it from a version that wrote no such words.
static EARLIER_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let marked = r"(?:<pre[^<>]*>)?\[racecheck\s+report\].*\[end\s+of\s+racecheck\s+report\](?:</pre>)?";
    let unmarked = r"(?:<pre>)?Score: [0-9.]+ / [0-9.]+\s+\([^()]+\)(?:.*Score: [0-9.]+ / [0-9.]+|.* ok\b)(?:</pre>)?";
    Regex::new(&format!(r"(?s-u)<pre class=.racecheck.>.*?</pre>|{marked}|{unmarked}")).unwrap()
});

/// What goes into the gradebook.
pub struct GradebookFill<'a> {
    /// By row.
    pub(super) cells: BTreeMap<usize, (&'a Grade, String)>,
    /// Students, under a heading that says why they are listed.
    pub lists: BTreeMap<&'static str, Vec<String>>,
    pub summary: String,
    /// How many students have a score that nobody has reviewed.
    pub unreviewed: usize,
}

impl Gradebook {
    /// `hold` leaves out the scores that need review.
    pub fn fill<'a>(&self, grades: &'a [Grade], max: f64, hold: bool) -> GradebookFill<'a> {
        let mut claims: HashMap<usize, usize> = HashMap::new();
        grades.iter().flat_map(|grade| &grade.rows).for_each(|row| *claims.entry(*row).or_default() += 1);
        let mut filled =
            GradebookFill { cells: BTreeMap::new(), lists: BTreeMap::new(), summary: String::new(), unreviewed: 0 };
        for grade in grades {
            let mut list = |heading, entry| filled.lists.entry(heading).or_default().push(entry);
            if grade.rows.is_empty() && grade.has_report() {
                list(grade.withheld.unwrap_or("In the download but not in the gradebook"), grade.label.clone());
            }
            for &row in &grade.rows {
                let old = self.shown(row);
                let cell = self.cell_for(grade, row, max).and_then(|cell| match claims[&row] {
                    1 => Ok(cell),
                    _ => Err("Left as they were, in a row that was given to several students"),
                });
                filled.unreviewed += usize::from(cell.is_ok() && grade.needs_review());
                match cell {
                    Err(why) => list(why, grade.label.clone()),
                    Ok(_) if hold && grade.needs_review() => {
                        list("Held until you have reviewed them", grade.label.clone())
                    }
                    Ok(cell) => {
                        if is_grade(&old) && !is_same_grade(&old, &cell) {
                            list("Replaced an earlier grade", format!("{}: {old} to {cell}", grade.id));
                        }
                        if grade.needs_review() {
                            list("Filled, but marked for review", grade.label.clone());
                        }
                        filled.cells.insert(row, (grade, cell));
                    }
                }
            }
        }
        filled.lists.values_mut().for_each(Vec::dedup);
        let headings = self.sheet.headings();
        let (column, key) = (&headings[self.layout.grade], &headings[self.key]);
        let scaled = match self.total {
            None => format!(" out of {} (it names no total; see --out-of)", points(max)),
            Some(total) if total != max => format!(", scaled to {}", points(total)),
            Some(_) => String::new(),
        };
        let cells = count(filled.cells.len(), "cell");
        GradebookFill { summary: format!("{cells} of \"{column}\" filled{scaled}, matched on \"{key}\""), ..filled }
    }

    /// `report_of` fetches a student's report as text; only one is held at a time.
    pub fn write(
        &self,
        filled: &GradebookFill,
        extent: Extent,
        report_of: impl Fn(&Grade) -> io::Result<String>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let decimal_mark = self.decimal_mark();
        let changes = |row| {
            let Some((grade, score)) = filled.cells.get(&row) else { return Ok(Vec::new()) };
            let mut changes = vec![(self.layout.grade, score.replace('.', decimal_mark).into_bytes())];
            if let Some(column) = self.layout.feedback.filter(|_| self.options.feedback && grade.has_report()) {
                let earlier = self.sheet.undecoded(&self.sheet.rows[row], column);
                changes.push((column, feedback(&earlier, &report_of(grade)?)));
                let format = self.layout.feedback_format;
                let unset = format.filter(|column| self.sheet.cell(&self.sheet.rows[row], *column) != "HTML");
                changes.extend(unset.map(|column| (column, b"SMART_TEXT".to_vec())));
                changes.sort();
            }
            Ok(changes)
        };
        if extent == Extent::Whole {
            return self.sheet.write(out, changes);
        }
        // Canvas keeps the column's total in a row without an id.
        let is_about_columns = |row: usize| {
            self.layout.platform == Platform::Canvas && self.sheet.cell(&self.sheet.rows[row], self.key).is_empty()
        };
        let rows = (0..self.sheet.rows.len()).filter(|row| filled.cells.contains_key(row) || is_about_columns(*row));
        let mut columns = self.layout.own_columns(self.key, self.sheet.headings().len());
        let is_feedback = |column: &usize| [self.layout.feedback, self.layout.feedback_format].contains(&Some(*column));
        columns.retain(|column| self.options.feedback || !is_feedback(column));
        self.sheet.write_part(out, (&Vec::from_iter(rows), &columns), changes)
    }

    /// What goes into a row's cell, or why nothing does.
    fn cell_for(&self, grade: &Grade, row: usize, max: f64) -> Result<String, &'static str> {
        if let Some(why) = grade.withheld {
            return Err(why);
        }
        if self.excuses(row) {
            return Err("Left as they were, excused");
        }
        let new = cell_of(grade, self.total, max).ok_or(match grade.status {
            GradeStatus::Absent => "Left as they were, in the gradebook but not in the download",
            _ => "Left as they were, undecided",
        })?;
        if grade.status == GradeStatus::Excused && self.layout.platform != Platform::Canvas {
            Err("Excused here; an upload cannot say so, so excuse them in the LMS too")
        } else if self.is_locked(row) {
            Err("Left as they were, locked in the gradebook")
        } else if grade.keeps_cell {
            Err("Left as they were, graded already")
        } else {
            Ok(new)
        }
    }

    pub(super) fn is_locked(&self, row: usize) -> bool {
        self.layout
            .changeable
            .is_some_and(|column| worksheet::is_locked(&self.sheet.cell(&self.sheet.rows[row], column)))
    }

    /// As the file's own decimals have it; failing those, semicolons go with decimal commas.
    fn decimal_mark(&self) -> &'static str {
        let width = self.sheet.headings().len();
        let cells = self.sheet.rows.iter().flat_map(|row| (0..width).map(|column| self.sheet.cell(row, column)));
        let decimals = self.layout.total.iter().cloned().chain(cells).filter(|cell| number(cell).is_some());
        match decimals.into_iter().find_map(|cell| cell.chars().rfind(|mark| ".,".contains(*mark))) {
            Some(',') => ",",
            None if self.sheet.separator == b';' => ",",
            _ => ".",
        }
    }
}

/// Platforms show this cell as HTML. It is one line of ASCII, which suits a file in any encoding. It follows the
/// instructor's own words in the cell, and takes the place of an earlier report.
fn feedback(earlier: &[u8], report: &str) -> Vec<u8> {
    let own = EARLIER_REPORT.replace(earlier, b"");
    let mut html = format!("{BEGINS}<br>");
    for character in report.trim_end().chars() {
        if own.len() + html.len() > MAX_FEEDBACK_BYTES {
            html.push_str("<br>(shortened)");
            break;
        }
        match character {
            '\n' => html.push_str("<br>"),
            ' '..='~' if !"<>&\"".contains(character) => html.push(character),
            _ => html.push_str(&format!("&#{};", u32::from(character))),
        }
    }
    [&own[..], format!("<pre class='racecheck'>{html}<br>{ENDS}</pre>").as_bytes()].concat()
}

/// A grade as it is written in a column out of `total`, for a spec out of `max`.
pub fn cell_of(grade: &Grade, total: Option<f64>, max: f64) -> Option<String> {
    match grade.status {
        GradeStatus::Excused => Some("EX".to_owned()),
        _ => grade.score.map(|score| points(total.map_or(score, |total| score * total / max))),
    }
}

/// Blackboard writes `Needs Grading(80.00)` for a new attempt.
fn without_status(cell: &str) -> &str {
    cell.strip_suffix(')').and_then(|cell| cell.rsplit_once('(')).map_or(cell, |(_, earlier)| earlier)
}

/// Unlike an empty cell, `-` or `Needs Grading`.
pub(super) fn is_grade(cell: &str) -> bool {
    let is_letter_grade = cell.len() <= 2 && cell.starts_with(|letter: char| letter.is_ascii_uppercase());
    let is_number =
        |text: &&str| text.trim_start_matches(['.', ',', '-']).starts_with(|digit: char| digit.is_ascii_digit());
    [cell, without_status(cell)].iter().any(is_number) || is_letter_grade
}

/// Whether the gradebook's `cell` shows what racecheck writes as `ours`, with any number of decimals.
pub fn is_same_grade(cell: &str, ours: &str) -> bool {
    let value = |text: &str| without_status(text).replace(',', ".").parse().ok().map(points);
    cell == ours || value(cell).is_some_and(|shown| value(ours) == Some(shown))
}
