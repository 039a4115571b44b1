//! Decides what goes into each cell of the gradebook, and says what stays out.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Gradebook;
use crate::course::grade::{Grade, Status};
use crate::course::words::{count, number, points};

/// Excel holds 32,767 characters in a cell.
const MAX_FEEDBACK_BYTES: usize = 30_000;

static EARLIER_REPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s-u)<pre class=.racecheck.>.*?</pre>").unwrap());

/// What was done to the gradebook.
pub struct Filled {
    pub summary: String,
    /// Students, under a heading that says why they are listed.
    pub lists: BTreeMap<&'static str, Vec<String>>,
}

impl Gradebook<'_> {
    /// `report_of` fetches a student's report as text; only one is held at a time.
    pub fn fill(
        &self,
        grades: &[Grade],
        max: f64,
        report_of: impl Fn(&Grade) -> io::Result<String>,
        out: &mut dyn Write,
    ) -> io::Result<Filled> {
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut cells = HashMap::new();
        for grade in grades {
            let (row, score) = match self.cell_for(grade) {
                Ok(cell) => cell,
                Err(why) => {
                    lists.entry(why).or_default().push(grade.label());
                    continue;
                }
            };
            let score = points(self.total.map_or(score, |total| score * total / max));
            let old = self.sheet.cell(&self.sheet.rows[row], self.layout.grade);
            if is_grade(&old) && number(&old) != number(&score) {
                let change = format!("{}: {old} to {score}", grade.id);
                lists.entry("Replaced an earlier grade (see --keep-grades)").or_default().push(change);
            }
            if grade.needs_review() {
                lists.entry("Filled, but marked for review").or_default().push(grade.label());
            }
            cells.insert(row, (grade, score));
        }
        let decimal_mark = self.decimal_mark();
        self.sheet.write(out, |row| {
            let Some((grade, score)) = cells.get(&row) else { return Ok(Vec::new()) };
            let mut changes = vec![(self.layout.grade, score.replace('.', decimal_mark).into_bytes())];
            if let Some(column) = self.layout.feedback.filter(|_| self.options.feedback && grade.has_report) {
                let earlier = self.sheet.undecoded(&self.sheet.rows[row], column);
                changes.push((column, feedback(&earlier, &report_of(grade)?)));
                let format = self.layout.feedback_format;
                let unset = format.filter(|column| self.sheet.cell(&self.sheet.rows[row], *column) != "HTML");
                changes.extend(unset.map(|column| (column, b"SMART_TEXT".to_vec())));
                changes.sort();
            }
            Ok(changes)
        })?;
        let headings = self.sheet.headings();
        let (column, key) = (&headings[self.layout.grade], &headings[self.key]);
        let scaled = match self.total {
            None => format!(" out of {} (it names no total; see --out-of)", points(max)),
            Some(total) if total != max => format!(", scaled to {}", points(total)),
            Some(_) => String::new(),
        };
        let filled = count(cells.len(), "cell");
        Ok(Filled { summary: format!("{filled} of \"{column}\" filled{scaled}, matched on \"{key}\""), lists })
    }

    /// The student's row and score, or why there is nothing to fill.
    fn cell_for(&self, grade: &Grade) -> Result<(usize, f64), &'static str> {
        let index = match self.rows.get(&grade.id).map(Vec::as_slice) {
            Some([index]) => *index,
            Some(_) => return Err("Left as they were, in several rows of the gradebook"),
            None => return Err("In the download but not in the gradebook"),
        };
        let cell = |column| self.sheet.cell(&self.sheet.rows[index], column);
        match (grade.status, grade.score) {
            (Status::Excused, _) => Err("Left as they were, excused"),
            (Status::Absent, _) => Err("Left as they were, in the gradebook but not in the download"),
            (_, None) => Err("Left as they were, undecided"),
            _ if self.layout.changeable.is_some_and(|column| cell(column).eq_ignore_ascii_case("no")) => {
                Err("Left as they were, locked in the gradebook")
            }
            _ if self.options.keep_grades && is_grade(&cell(self.layout.grade)) => {
                Err("Left as they were, graded already")
            }
            (_, Some(score)) => Ok((index, score)),
        }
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
    let mut html = String::new();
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
    [&own[..], b"<pre class='racecheck'>", html.as_bytes(), b"</pre>"].concat()
}

/// Unlike an empty cell, `-` or `Needs Grading`. Blackboard writes `Needs Grading(80.00)` for a new attempt.
fn is_grade(cell: &str) -> bool {
    let is_letter_grade = cell.len() <= 2 && cell.starts_with(|letter: char| letter.is_ascii_uppercase());
    cell.starts_with(|digit: char| digit.is_ascii_digit()) || is_letter_grade
}
