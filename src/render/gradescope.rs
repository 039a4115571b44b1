//! Gradescope's results.json, and the lateness that its metadata gives.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::layout::{number, one_line, printable};
use super::{Adjustment, Feedback, Report, json};
use crate::core::Late;
use crate::core::late;

/// What `racecheck check --format gradescope` writes.
#[derive(Serialize, JsonSchema)]
pub(super) struct Results {
    /// After any late penalty, and without undecided points.
    score: f64,
    output: String,
    output_format: Text,
    test_output_format: Text,
    visibility: Visible,
    /// One for each rubric item; none if there was no program to grade.
    tests: Vec<Test>,
    extra_data: ExtraData,
}

#[derive(Serialize, JsonSchema)]
struct Test {
    name: String,
    number: String,
    score: u32,
    max_score: u32,
    status: Status,
    output: String,
    output_format: Text,
    visibility: Visible,
}

#[derive(Serialize, JsonSchema)]
struct ExtraData {
    undecided: u32,
    needs_review: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
}

/// Under any other format, Gradescope would render a student's words as HTML.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Text {
    Text,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Visible {
    Visible,
}

impl Results {
    fn render(score: f64, output: String, tests: Vec<Test>, extra_data: ExtraData) -> String {
        let (output_format, test_output_format, visibility) = (Text::Text, Text::Text, Visible::Visible);
        json::pretty(&Self { score, output, output_format, test_output_format, visibility, tests, extra_data })
    }
}

impl Feedback<'_> {
    pub fn gradescope(&self) -> String {
        let report = self.report;
        let tests = report.items.iter().enumerate().map(|(index, item)| Test {
            name: one_line(&item.title, 200) + if item.undecided > 0 { " (undecided)" } else { "" },
            number: (index + 1).to_string(),
            score: item.score,
            max_score: item.max,
            status: if item.score == item.max { Status::Passed } else { Status::Failed },
            output: self.item_text(item),
            output_format: Text::Text,
            visibility: Visible::Visible,
        });
        let mut output = self.overview_text();
        if report.undecided > 0 {
            output += "\nThis score is not final. Ask your instructor to settle the undecided points.\n";
        }
        let extra_data = ExtraData { undecided: report.undecided, needs_review: report.needs_review };
        Results::render(self.score(), output, tests.collect(), extra_data)
    }
}

/// The results for an upload that holds no program.
pub fn refusal(why: &str) -> String {
    let output = format!("There was no program to grade.\n\n{}\n\nFix this and submit again.\n", printable(why));
    Results::render(0.0, output, Vec::new(), ExtraData { undecided: 0, needs_review: true })
}

/// The part of submission_metadata.json that tells lateness.
#[derive(Deserialize)]
struct Metadata {
    created_at: String,
    assignment: Dates,
    #[serde(default)]
    users: Vec<User>,
}

#[derive(Deserialize)]
struct User {
    /// This student's own dates, after an extension.
    assignment: Option<Dates>,
}

#[derive(Deserialize)]
struct Dates {
    due_date: Option<String>,
}

/// How many days late the submission that `metadata` describes is. The latest due date in it counts.
pub fn days_late(metadata: &str, policy: &Late) -> Result<u32, String> {
    let metadata: Metadata = serde_json::from_str(metadata).map_err(|error| error.to_string())?;
    let time = |text: &String| text.parse::<Timestamp>().map_err(|error| format!("{text:?} is no time: {error}"));
    let dates = metadata.users.iter().filter_map(|user| user.assignment.as_ref()).chain([&metadata.assignment]);
    let due: Vec<_> = dates.filter_map(|dates| dates.due_date.as_ref()).map(time).collect::<Result<_, _>>()?;
    let submitted = time(&metadata.created_at)?;
    Ok(due.into_iter().max().map_or(0, |due| late::days_late(submitted, due, policy)))
}

pub fn late_penalty(report: &Report, days: u32, policy: &Late) -> Option<Adjustment> {
    let earned = f64::from(report.score);
    let final_score = late::apply(earned, f64::from(report.max), days, policy);
    let unit = if days == 1 { "day" } else { "days" };
    let line = format!("Submitted {days} {unit} late, which takes {} off the score.", number(earned - final_score));
    (days > 0).then(|| Adjustment { final_score, lines: vec![line] })
}
