//! The result of grading one submission.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Certainty, Points, Urgency, Values};

/// The version of the JSON format.
pub const SCHEMA: u32 = 1;

/// The grade of one submission.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this format. Fields may be added within a version.
    #[schemars(extend("const" = SCHEMA))]
    pub schema: u32,
    /// The name of the assignment's spec.
    pub spec: String,
    pub score: Points,
    pub max: Points,
    /// Points that could be neither given nor taken.
    pub undecided: Points,
    pub needs_review: bool,
    /// Why a person should look at this submission.
    pub review: Vec<String>,
    /// Remarks that change no score.
    pub notes: Vec<String>,
    /// Words of the program's whose meaning is not known. Answers in the spec's `[means]` settle its undecided points.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<WordsInQuestion>,
    pub items: Vec<ItemReport>,
    /// Each racer's measured steps beside the expected ones.
    pub odds: Vec<RacerOdds>,
    /// For a program that nearly compiles, how it fares once it does. It changes no score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mended: Option<Box<Mended>>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            schema: SCHEMA,
            spec: String::new(),
            score: Points::ZERO,
            max: Points::ZERO,
            undecided: Points::ZERO,
            needs_review: false,
            review: Vec::new(),
            notes: Vec::new(),
            questions: Vec::new(),
            items: Vec::new(),
            odds: Vec::new(),
            mended: None,
        }
    }
}

impl Report {
    /// Sets the totals from the items.
    pub fn add_up(&mut self) {
        let total = |points: fn(&ItemReport) -> Points| self.items.iter().map(points).sum();
        (self.score, self.max) = (total(|item| item.score), total(|item| item.max));
        self.undecided = total(|item| item.undecided);
    }

    /// Whether nothing was charged, and nothing is open but what a person grades.
    pub fn is_faultless(&self) -> bool {
        self.items.iter().all(|item| item.manual || item.score == item.max)
    }
}

/// What do these words mean?
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WordsInQuestion {
    /// In small letters, without punctuation and with `#` for each number. They are the same for all who use them.
    pub words: String,
    /// A line that holds them.
    pub line: String,
    /// What they may mean. The last is `nothing`.
    pub answers: Vec<String>,
    /// The item whose points wait for the answer.
    pub item: String,
}

impl WordsInQuestion {
    pub fn text(&self) -> String {
        format!("What does \"{}\" mean in the line \"{}\"?", self.words, self.line)
    }
}

/// A copy of the program, changed so that it compiles.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mended {
    /// A unified diff.
    pub diff: String,
    /// What was mended, a sentence each.
    #[serde(default)]
    pub changes: Vec<String>,
    /// The grade of the copy.
    pub report: Report,
}

/// One rubric item. `score + undecided` and the findings' points add up to `max`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ItemReport {
    pub id: String,
    pub title: String,
    pub score: Points,
    pub max: Points,
    pub undecided: Points,
    /// Why points are undecided.
    pub undecided_reason: Option<String>,
    pub findings: Vec<Finding>,
    /// The ids of its priced rules that were seen to hold. A rule that is neither here nor in a finding is unknown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub holds: Vec<String>,
    /// A person grades this item, so its points are undecided and its findings cost nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
    /// Why the points would be undecided if no finding took them.
    #[serde(skip)]
    pub unjudged: Option<String>,
    #[serde(skip)]
    pub ruling: Option<Ruling>,
}

/// What an instructor made of an item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    /// They gave it its score.
    Scored,
    /// It was undecided, and they scored the work as a whole.
    InTotal,
}

/// One fault, or a note if it costs no points.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub rule: String,
    pub points: Points,
    /// What the finding rests on.
    #[serde(default)]
    pub certainty: Certainty,
    /// How soon it is best fixed.
    #[serde(default)]
    pub urgency: Urgency,
    pub message: String,
    pub hint: String,
    pub file: Option<String>,
    /// The line that is wrong, counted from 1.
    pub line: Option<u32>,
    /// Where to start looking, if no one line can be shown to be wrong. That line itself may be right.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near_line: Option<u32>,
    /// The run that shows the fault, for `racecheck replay`.
    pub scenario: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// The last lines that the program printed up to the fault, or the compiler's words.
    pub excerpt: Vec<String>,
    /// The racers' squares in that run, thinned out where nothing moves.
    pub replay: Option<Replay>,
    /// The racer whose entry in `odds` shows the fault.
    pub racer: Option<String>,
    /// An edit after which this finding is gone, when fixes were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// What `message`, `expected` and `actual` were made from. Code reads these, and never the words.
    #[serde(skip)]
    pub values: Values,
    /// What it costs if its item has that much left.
    #[serde(skip)]
    pub price: Points,
    /// An instructor has given its points back.
    #[serde(skip)]
    pub waived: bool,
}

impl Finding {
    /// The line to open the file at.
    pub fn line_or_near(&self) -> Option<u32> {
        self.line.or(self.near_line)
    }
}

/// An edit that was verified by grading the program again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    /// A unified diff.
    pub diff: String,
    /// What the edit does, in a sentence.
    #[serde(default)]
    pub summary: String,
    /// What the edit gains.
    pub points: Points,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    /// The length of the track.
    pub squares: i64,
    pub names: [String; 2],
    pub letters: [char; 2],
    pub ticks: Vec<ReplayTick>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReplayTick {
    pub tick: usize,
    /// May lie off the track.
    pub squares: [i64; 2],
    /// What the program itself drew at this tick.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RacerOdds {
    pub racer: String,
    /// How many moves were counted; absent when the odds are exact.
    pub samples: Option<u64>,
    /// The faulty random helper that a correct one stood in for, if these are not the odds of the program as written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced: Option<String>,
    pub steps: Vec<StepOdds>,
    /// The assignment's table of moves.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<MoveRow>,
}

/// One row of a table of moves.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MoveRow {
    pub name: String,
    /// From 0 to 1.
    pub chance: f64,
    /// In words or numbers, such as `+1 to +5`.
    pub step: String,
    /// Whether a finding names it as a row to look at.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_wrong: bool,
}

/// The chance, from 0 to 1, that a move changes the square by `step`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepOdds {
    pub step: i64,
    /// Stands in place of `step` for an outcome that is no step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub expected: f64,
    pub measured: f64,
}
