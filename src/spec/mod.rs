//! The assignment: every number, name and price that grading depends on.

mod check_race;
mod check_rubric;
mod explain;
mod layers;
mod load;
mod mistake;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    pub format: u32,
    pub name: String,
    pub title: String,
    /// What the items' points must add up to.
    pub total: Option<u32>,
    pub race: Race,
    /// Exactly two, by id. Code refers to them by index, 0 or 1.
    pub racers: IndexMap<String, Racer>,
    pub output: Output,
    /// Absent when the assignment requires no members.
    pub class: Option<Class>,
    #[serde(default)]
    pub tolerances: Tolerances,
    #[serde(default)]
    pub late: Late,
    #[serde(default)]
    pub limits: Limits,
    pub items: IndexMap<String, Item>,
    /// Replaces a rule's own hint, by rule id.
    #[serde(default)]
    pub hints: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Race {
    pub squares: i64,
    #[serde(default)]
    pub tick_limits: Vec<usize>,
    pub tie_may_go_to: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Racer {
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub letter: char,
    pub wins: String,
    /// The rubric item that pays for this racer's move.
    pub item: String,
    pub moves: Vec<Move>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub name: String,
    pub percent: f64,
    pub from: i64,
    pub to: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    pub banner: Vec<String>,
    pub shared: String,
    pub tie: String,
    pub timeout: Option<String>,
    /// Holds `{ticks}`.
    pub elapsed: Option<String>,
    pub header: Option<String>,
    pub ruler: Option<char>,
    pub start_frame: bool,
    pub lanes: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub name: String,
    pub track_constant: Option<String>,
    pub limit_constant: Option<String>,
    #[serde(default)]
    pub step_comments: usize,
    #[serde(default)]
    pub methods: IndexMap<String, Method>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Method {
    /// `random`, `draw` or a racer's id.
    pub does: String,
    pub item: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Tolerances {
    pub odds: f64,
    pub ticks: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Late {
    pub percent_per_day: f64,
    pub of: LateBase,
    pub grace_minutes: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LateBase {
    Earned,
    Max,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Limits {
    pub cpu_seconds: u64,
    pub wall_seconds: u64,
    pub heap_mb: u64,
    pub output_mb: u64,
    pub file_mb: u64,
    pub threads: u64,
    pub steps: u64,
    pub compiler_cpu_seconds: u64,
    pub compiler_heap_mb: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub title: String,
    pub points: u32,
    pub rules: IndexMap<String, Price>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a price is a whole number of points, \"all\" or \"off\"")]
pub enum Price {
    Points(u32),
    Word(PriceWord),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PriceWord {
    All,
    /// Lets a file that extends another withdraw one of its rules.
    Off,
}

impl Spec {
    pub fn racer(&self, index: usize) -> &Racer {
        &self.racers[index]
    }

    pub fn racer_id(&self, index: usize) -> &str {
        self.racers.get_index(index).map_or("", |(id, _)| id)
    }

    pub fn max_score(&self) -> u32 {
        self.items.values().map(|item| item.points).sum()
    }
}

impl Racer {
    /// The chance of each step, away from both ends of the track.
    pub fn step_odds(&self) -> BTreeMap<i64, f64> {
        let mut odds = BTreeMap::new();
        for row in self.moves.iter().filter(|row| row.percent > 0.0) {
            for step in row.steps() {
                *odds.entry(step).or_default() += row.percent / 100.0 / row.steps().count() as f64;
            }
        }
        odds
    }
}

impl Move {
    pub fn steps(&self) -> std::ops::RangeInclusive<i64> {
        self.from.min(self.to)..=self.from.max(self.to)
    }
}

impl Item {
    /// What one finding of `rule` costs here, or `None` if this item does not apply the rule.
    pub fn price(&self, rule: &str) -> Option<u32> {
        match self.rules.get(rule)? {
            Price::Points(points) => Some(*points),
            Price::Word(PriceWord::All) => Some(self.points),
            Price::Word(PriceWord::Off) => None,
        }
    }
}

impl Default for Tolerances {
    fn default() -> Self {
        Self { odds: 1e-6, ticks: 1 }
    }
}

impl Default for Late {
    fn default() -> Self {
        Self { percent_per_day: *load::DEFAULT_LATE_RATE, of: LateBase::Earned, grace_minutes: 0 }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu_seconds: 8,
            wall_seconds: 120,
            heap_mb: 128,
            output_mb: 16,
            file_mb: 4,
            threads: 64,
            steps: 5_000_000,
            compiler_cpu_seconds: 30,
            compiler_heap_mb: 192,
        }
    }
}
