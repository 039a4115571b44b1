//! The part of a spec that describes a race.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::core::{Class, Item, Limits, Rubric, Tolerances};

/// A race that is to finish does so this many ticks before the limit, since a program's own limit may be a little off.
pub const SPARE_TICKS: usize = 5;

#[derive(Debug, Clone)]
pub struct RaceSpec {
    pub name: String,
    pub race: Bounds,
    /// Exactly two, by id. Code refers to them by index, 0 or 1.
    pub racers: IndexMap<String, Racer>,
    pub output: Wordings,
    pub class: Option<Class>,
    pub tolerances: Tolerances,
    pub limits: Limits,
    pub items: IndexMap<String, Item>,
    pub hints: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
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
pub struct Wordings {
    pub banner: Vec<String>,
    pub shared: String,
    pub tie: String,
    /// Punctuation that may follow the tie's message.
    pub tie_may_end_with: Option<String>,
    pub timeout: Option<String>,
    /// Holds `{ticks}`.
    pub elapsed: Option<String>,
    pub header: Option<String>,
    pub ruler: Option<char>,
    pub start_frame: bool,
    pub lanes: bool,
}

impl RaceSpec {
    pub fn rubric(&self) -> Rubric<'_> {
        Rubric { name: &self.name, items: &self.items, hints: &self.hints }
    }

    pub fn racer(&self, index: usize) -> &Racer {
        &self.racers[index]
    }

    pub fn racer_id(&self, index: usize) -> &str {
        self.racers.get_index(index).map_or("", |(id, _)| id)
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
