//! The result of grading one submission.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Certainty;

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
    pub score: u32,
    pub max: u32,
    /// Points that could be neither given nor taken.
    pub undecided: u32,
    pub needs_review: bool,
    /// Why a person should look at this submission.
    pub review: Vec<String>,
    /// Remarks that change no score.
    pub notes: Vec<String>,
    pub items: Vec<ItemReport>,
    /// Each racer's measured steps beside the expected ones.
    pub odds: Vec<RacerOdds>,
}

/// One rubric item. `score + undecided` and the findings' points add up to `max`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ItemReport {
    pub id: String,
    pub title: String,
    pub score: u32,
    pub max: u32,
    pub undecided: u32,
    /// Why points are undecided.
    pub undecided_reason: Option<String>,
    pub findings: Vec<Finding>,
}

/// One fault, or a note if it costs no points.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub rule: String,
    pub points: u32,
    /// What the finding rests on.
    #[serde(default)]
    pub certainty: Certainty,
    pub message: String,
    pub hint: String,
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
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
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    /// The length of the track.
    pub squares: i64,
    pub names: [String; 2],
    pub letters: [char; 2],
    pub ticks: Vec<ReplayTick>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReplayTick {
    pub tick: usize,
    /// May lie off the track.
    pub squares: [i64; 2],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RacerOdds {
    pub racer: String,
    /// How many moves were counted; absent when the odds are exact.
    pub samples: Option<u64>,
    pub steps: Vec<StepOdds>,
}

/// The chance, from 0 to 1, that a move changes the square by `step`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepOdds {
    pub step: i64,
    pub expected: f64,
    pub measured: f64,
}
