//! Gradescope's results.json, and the lateness and total that its metadata gives.

use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::layout::{number, one_line, printable};
use super::{Adjustment, Feedback, Report, json};
use crate::core::{Late, Points, late};

/// What `racecheck check --format gradescope` writes.
#[derive(Serialize, JsonSchema)]
pub(super) struct Results {
    /// After any late penalty, scaled to the autograder's points, and without undecided points.
    score: f64,
    output: String,
    output_format: OutputFormat,
    test_output_format: OutputFormat,
    visibility: Visibility,
    /// One for each rubric item, after a summary if they are hidden; none if there was no program to grade.
    tests: Vec<TestResult>,
    extra_data: ExtraData,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Test")]
struct TestResult {
    name: String,
    number: String,
    score: Points,
    max_score: Points,
    status: TestStatus,
    output: String,
    output_format: OutputFormat,
    visibility: Visibility,
}

#[derive(Serialize, JsonSchema)]
struct ExtraData {
    undecided: Points,
    needs_review: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Status")]
enum TestStatus {
    Passed,
    Failed,
}

/// Under any other format, Gradescope would render a student's words as HTML.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Text")]
enum OutputFormat {
    Text,
}

/// When students see their results.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Visibility {
    Visible,
    AfterDueDate,
    AfterPublished,
}

impl Visibility {
    /// What students read in place of results that are hidden.
    fn notice(self) -> Option<&'static str> {
        match self {
            Visibility::Visible => None,
            Visibility::AfterDueDate => Some("Your program was received. Its results are shown after the due date.\n"),
            Visibility::AfterPublished => Some("Your program was received. Its results are shown with the grades.\n"),
        }
    }
}

impl Results {
    fn render(
        score: f64,
        output: String,
        tests: Vec<TestResult>,
        extra_data: ExtraData,
        visibility: Visibility,
    ) -> String {
        let (output_format, test_output_format) = (OutputFormat::Text, OutputFormat::Text);
        json::pretty(&Self { score, output, output_format, test_output_format, visibility, tests, extra_data })
    }
}

impl Feedback<'_> {
    pub fn gradescope(&self, visibility: Visibility) -> String {
        let report = self.report;
        let scaled = |points: f64| Points::nearest(points * self.scale());
        let tests = report.items.iter().enumerate().map(|(index, item)| TestResult {
            name: one_line(&item.title, 200) + if item.undecided > 0 { " (undecided)" } else { "" },
            number: (index + 1).to_string(),
            score: scaled(item.score.into()),
            max_score: scaled(item.max.into()),
            status: if item.score == item.max { TestStatus::Passed } else { TestStatus::Failed },
            output: self.item_text(item),
            output_format: OutputFormat::Text,
            visibility,
        });
        let mut output = self.overview_text();
        if report.undecided > 0 {
            output += "\nThis score is not final. Ask your instructor to settle the undecided points.\n";
        }
        // Gradescope promises to hide only tests, so the overview, which tells the score, becomes one.
        let summary = visibility.notice().map(|notice| TestResult {
            name: "Summary".into(),
            number: "0".into(),
            score: Points::ZERO,
            max_score: Points::ZERO,
            status: TestStatus::Passed,
            output: std::mem::replace(&mut output, notice.into()),
            output_format: OutputFormat::Text,
            visibility,
        });
        let tests = summary.into_iter().chain(tests);
        let extra_data = ExtraData { undecided: report.undecided, needs_review: report.needs_review };
        Results::render(scaled(self.score()).into(), output, tests.collect(), extra_data, visibility)
    }
}

/// The results for an upload that holds no program. They are never hidden, since the student has to act.
pub fn refusal(why: &str) -> String {
    let output = format!("There was no program to grade.\n\n{}\n\nFix this and submit again.\n", printable(why));
    Results::render(
        0.0,
        output,
        Vec::new(),
        ExtraData { undecided: Points::ZERO, needs_review: true },
        Visibility::Visible,
    )
}

/// The part of submission_metadata.json that bears on the score.
#[derive(Deserialize)]
struct Metadata {
    created_at: String,
    assignment: Assignment,
    #[serde(default)]
    users: Vec<User>,
}

#[derive(Deserialize)]
struct User {
    /// This student's own dates, after an extension.
    assignment: Option<Assignment>,
}

#[derive(Deserialize)]
struct Assignment {
    due_date: Option<String>,
    /// A number, or one in quotes. It includes the points that are graded by hand.
    #[serde(default)]
    total_points: serde_json::Value,
    /// Its questions, if they are listed. The autograder is one of them.
    #[serde(default)]
    outline: serde_json::Value,
}

/// What Gradescope says of one submission.
#[derive(Default)]
pub struct Terms {
    pub days_late: u32,
    /// The whole assignment's, of which the autograder's are a part.
    pub total: Option<f64>,
    /// The autograder's own points, where they are known.
    pub out_of: Option<f64>,
}

impl Terms {
    /// The latest due date in `metadata` counts. A due minute lasts to its end, as it does for `grade`.
    pub fn read(metadata: &str, policy: &Late) -> Result<Terms, String> {
        let metadata: Metadata = serde_json::from_str(metadata).map_err(|error| error.to_string())?;
        let time = |text: &String| text.parse::<Timestamp>().map_err(|error| format!("{text:?} is no time: {error}"));
        let own = metadata.users.iter().filter_map(|user| user.assignment.as_ref());
        let dates = own.chain([&metadata.assignment]).filter_map(|assignment| assignment.due_date.as_ref());
        let due = dates.map(time).collect::<Result<Vec<_>, _>>()?.into_iter().max();
        let last_second = |due: Timestamp| due.checked_add((59 * i64::from(due.as_second() % 60 == 0)).seconds());
        let submitted = time(&metadata.created_at)?;
        let days_late = due.map_or(0, |due| late::days_late(submitted, last_second(due).unwrap_or(due), policy));
        let points = |value: &serde_json::Value| {
            value
                .as_f64()
                .or_else(|| value.as_str()?.trim().parse().ok())
                .filter(|points: &f64| points.is_finite() && *points > 0.0)
        };
        let mut questions = metadata.assignment.outline.as_array().into_iter().flatten();
        let out_of =
            questions.find(|question| question["type"] == "ProgrammingQuestion").and_then(|own| points(&own["weight"]));
        Ok(Terms { days_late, total: points(&metadata.assignment.total_points), out_of })
    }

    pub fn adjustment(&self, report: &Report, policy: &Late) -> Option<Adjustment> {
        let (earned, days) = (f64::from(report.score), self.days_late);
        let final_score = late::apply(earned, f64::from(report.max), days, policy);
        let unit = if days == 1 { "day" } else { "days" };
        let line = format!("Submitted {days} {unit} late, which takes {} off the score.", number(earned - final_score));
        let lines = Vec::from_iter((days > 0).then_some(line));
        // What the total has beyond the spec's points is taken to be graded by hand.
        let out_of = self.out_of.or(self.total.map(|total| total.min(report.max.into())));
        (days > 0 || out_of.is_some()).then(|| Adjustment { final_score, lines, out_of, ..Adjustment::default() })
    }
}
