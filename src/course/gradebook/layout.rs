//! Finds the columns that matter in a gradebook. Headings may be localised, so their shape counts too.

use std::sync::LazyLock;

use regex::Regex;

use crate::core::error::{Error, Result};
use crate::course::download::{Download, Platform};
use crate::course::sheet::{SheetRow, Spreadsheet};
use crate::course::words::{number, some_of, squeezed};

static BLACKBOARD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?<title>.*?)\s*(?:\[(?<total>[^\[]*)\])?\s*\|\s*(?<id>[0-9]+)$").unwrap());
static CANVAS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?<title>.*?)\s*\((?<id>[0-9]+)\)$").unwrap());
static BRIGHTSPACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?<title>.*?)\s+Points Grade\s*(?:<.*?MaxPoints:\s*(?<total>[0-9][0-9.,]*).*>|<.*>)?$").unwrap()
});
/// A Blackboard heading that has lost its id, or one such as `Grade (out of 20)` or `Grade /20`, but no date.
static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:total pts:|out of|max\w*:?|[^0-9]/)\s*(?<total>[0-9][0-9.,]*)[^/0-9]*$").unwrap()
});
static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9](?:[0-9., ]*[0-9])?").unwrap());

const ID_HEADINGS: [&str; 9] =
    ["username", "id", "identifier", "student", "studentid", "sisloginid", "login", "orgdefinedid", "githubusername"];
const STATUS_WORDS: [&str; 7] = ["status", "statut", "estado", "estat", "stato", "stav", "tila"];
const FEEDBACK_WORDS: [&str; 5] = ["feedback", "comment", "komment", "coment", "opmerking"];

pub struct GradebookLayout {
    pub platform: Platform,
    /// The column of ids that the platform itself matches on.
    pub key: Option<usize>,
    pub grade_columns: Vec<usize>,
    pub grade: usize,
    /// What the grade column is out of, as written.
    pub total: Option<String>,
    pub feedback: Option<usize>,
    pub feedback_format: Option<usize>,
    /// Moodle's "Grade can be changed".
    pub changeable: Option<usize>,
    /// Moodle's "Status", which says in words that a submission is late.
    pub status: Option<usize>,
    pub names: Vec<usize>,
    /// Brightspace's "Scheme Symbol", which may say "Exempt".
    pub symbol: Option<usize>,
    /// Brightspace's "End-of-Line Indicator".
    pub end: Option<usize>,
}

pub fn is_header(cells: &[String]) -> bool {
    let known = |cell: &String| names_an_id(cell) || BLACKBOARD.is_match(cell);
    cells.len() > 1 && cells.iter().any(known)
}

pub fn names_an_id(heading: &str) -> bool {
    ID_HEADINGS.contains(&squeezed(heading).as_str())
}

/// A heading without the platform's total and id.
pub fn title(heading: &str) -> &str {
    let parts =
        BLACKBOARD.captures(heading).or_else(|| CANVAS.captures(heading)).or_else(|| BRIGHTSPACE.captures(heading));
    parts.and_then(|parts| parts.name("title")).map_or(heading, |title| title.as_str())
}

/// The number in Moodle's `Participant 123`.
pub fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|digit: char| digit.is_ascii_digit());
    Some(&cell[word.len()..]).filter(|id| !id.is_empty())
}

impl GradebookLayout {
    pub fn find(sheet: &Spreadsheet, download: &Download, wanted: Option<&str>) -> Result<GradebookLayout> {
        let headings = sheet.headings();
        let columns = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..headings.len()).filter(|column| fits(&headings[*column])).collect()
        };
        let named = |names: &[&str]| columns(&|heading| names.contains(&squeezed(heading).as_str()));
        let one = |name: &str| named(&[name]).first().copied();
        let (blackboard, canvas) = (columns(&|text| BLACKBOARD.is_match(text)), columns(&|text| CANVAS.is_match(text)));
        let moodle_total = one("maximumgrade")
            .or_else(|| moodle_total(sheet, headings.len()).filter(|_| download.platform == Platform::Moodle));
        let end = one("endoflineindicator");
        let (platform, key, grade_columns) = if end.is_some() {
            (
                Platform::Brightspace,
                one("username").or(one("orgdefinedid")),
                columns(&|text| BRIGHTSPACE.is_match(text)),
            )
        } else if !blackboard.is_empty() {
            // Blackboard calculates the columns that are worth "up to" some total.
            let entered = blackboard.into_iter().filter(|column| !headings[*column].to_lowercase().contains(": up to"));
            (Platform::Blackboard, one("username"), entered.collect())
        } else if !canvas.is_empty() && (one("sisloginid").is_some() || download.platform == Platform::Canvas) {
            (Platform::Canvas, one("id"), canvas)
        } else if let Some(total) = moodle_total {
            (Platform::Moodle, one("identifier").or(Some(0)), Vec::from_iter(one("grade").or(total.checked_sub(1))))
        } else if one("identifier").and(one("scale")).is_some() {
            return Err(Error::Input(format!("{} is graded on a scale, which takes no points", sheet.name)));
        } else {
            let is_grade = |text: &str| ["grade", "score", "mark", "points"].contains(&squeezed(text).as_str());
            (Platform::Plain, None, columns(&|text| is_grade(text) || TOTAL.is_match(text)))
        };
        let grade = choose(sheet, &grade_columns, download, wanted)?;

        let in_heading =
            [&BRIGHTSPACE, &BLACKBOARD, &TOTAL].into_iter().find_map(|shape| shape.captures(&headings[grade]));
        let total = match platform {
            Platform::Canvas => points_possible(sheet, key.unwrap_or(1), grade),
            Platform::Moodle => sheet.rows.first().zip(moodle_total).map(|(row, column)| sheet.cell(row, column)),
            _ => in_heading.and_then(|parts| Some(NUMBER.find(parts.name("total")?.as_str())?.as_str().to_owned())),
        };
        // Blackboard puts each grade's own four comment columns after it.
        let beside = |name: &str| {
            let next_grade = (grade + 1..headings.len()).find(|column| BLACKBOARD.is_match(&headings[*column]));
            named(&[name]).into_iter().find(|column| *column > grade && next_grade.is_none_or(|next| *column < next))
        };
        let is_feedback = |text: &str| FEEDBACK_WORDS.iter().any(|word| squeezed(text).contains(word));
        let feedback = match platform {
            Platform::Blackboard => beside("feedbacktolearner").or_else(|| beside("feedbacktouser")),
            Platform::Canvas | Platform::Brightspace => None,
            Platform::Moodle => columns(&is_feedback).pop(),
            Platform::Plain | Platform::Repositories => one("feedback"),
        };
        // Moodle's columns have one order in any language: the id, the name, and the lock after the total.
        let is_translated = platform == Platform::Moodle && one("identifier").is_none();
        let names = match (one("firstname"), one("lastname"), platform) {
            (Some(first), Some(last), _) => vec![first, last],
            (_, _, Platform::Canvas) => Vec::from_iter(one("student").or(Some(0))),
            _ => Vec::from_iter(one("fullname").or(one("name")).or(is_translated.then_some(1))),
        };
        let status = named(&STATUS_WORDS).first().copied();
        Ok(GradebookLayout {
            platform,
            key,
            grade_columns,
            grade,
            total,
            feedback,
            feedback_format: beside("feedbackformat"),
            changeable: one("gradecanbechanged").or(moodle_total.filter(|_| is_translated).map(|total| total + 1)),
            status: status.filter(|_| platform == Platform::Moodle),
            names,
            symbol: one(&squeezed(&format!("{} Scheme Symbol", title(&headings[grade])))),
            end,
        })
    }

    /// Those that say who a row is about, and those of this assignment.
    pub fn own_columns(&self, key: usize, width: usize) -> Vec<usize> {
        let first_grade = self.grade_columns.first().map_or(self.grade, |first| self.grade.min(*first));
        let own = [Some(key), self.key, Some(self.grade), self.feedback, self.feedback_format, self.end];
        let is_own = |column: &usize| match self.platform {
            Platform::Moodle => true,
            Platform::Canvas if *column < first_grade => true,
            _ => own.contains(&Some(*column)) || self.names.contains(column),
        };
        (0..width).filter(is_own).collect()
    }
}

fn choose(sheet: &Spreadsheet, grade_columns: &[usize], download: &Download, wanted: Option<&str>) -> Result<usize> {
    let headings = sheet.headings();
    let answers_to = |column: usize, name: &str| {
        let heading = &headings[column];
        let parts = BLACKBOARD.captures(heading).or_else(|| CANVAS.captures(heading));
        [heading, title(heading)].iter().any(|text| squeezed(text) == squeezed(name))
            || parts.is_some_and(|parts| parts["id"] == *name)
    };
    let assignments = |column: &usize| download.assignments.iter().any(|name| answers_to(*column, name));
    let fitting: Vec<usize> = match (wanted, grade_columns) {
        (Some(name), _) => (0..headings.len()).filter(|column| answers_to(*column, name)).collect(),
        (None, [only]) => vec![*only],
        (None, _) => grade_columns.iter().copied().filter(assignments).collect(),
    };
    if let [column] = fitting[..] {
        return Ok(column);
    }
    let all = Vec::from_iter(0..headings.len());
    let offered = [&fitting[..], grade_columns, &all].into_iter().find(|columns| !columns.is_empty()).unwrap_or(&[]);
    let offered = some_of(offered.iter().map(|column| format!("\"{}\"", headings[*column])), 40);
    let problem = match wanted {
        Some(name) if fitting.is_empty() => format!("has no column \"{name}\""),
        None if grade_columns.is_empty() => "has no grade column that can be recognised".to_owned(),
        _ => "has several columns that could be meant".to_owned(),
    };
    Err(Error::Input(format!("{} {problem}; give --column the title or the id of one of: {offered}", sheet.name)))
}

/// Canvas keeps the totals in a row without an id. A `Muted` or `Manual Posting` row may stand beside it.
fn points_possible(sheet: &Spreadsheet, key: usize, grade: usize) -> Option<String> {
    let totals = sheet.rows.iter().filter(|row| sheet.cell(row, key).is_empty()).map(|row| sheet.cell(row, grade));
    totals.into_iter().find(|total| total.starts_with(|digit: char| digit.is_ascii_digit()))
}

/// In any language, Moodle's "Maximum Grade" is the last column that holds one and the same number in every row.
fn moodle_total(sheet: &Spreadsheet, width: usize) -> Option<usize> {
    let is_participant = |row: &SheetRow| {
        let cell = sheet.cell(row, 0);
        participant(&cell).is_some_and(|id| id != cell)
    };
    let first = sheet.rows.first().filter(|row| is_participant(row))?;
    (2..width).rev().find(|column| {
        let total = sheet.cell(first, *column);
        number(&total).is_some() && sheet.rows.iter().all(|row| sheet.cell(row, *column) == total)
    })
}
