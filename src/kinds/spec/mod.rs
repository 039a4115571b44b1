//! The assignment: every number, name and price that grading depends on.

mod check_board;
mod check_members;
mod check_race;
mod check_reference;
mod check_rubric;
mod explain;
mod layers;
mod load;
mod mistake;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::core::error::{Error, Result};
use crate::core::{Class, Item, Late, Limits, Points, Price, Rubric, Tolerances};
use crate::engine::source::Sought;
use crate::engine::submission::{Provided, Submission};
use crate::engine::words::{Meanings, NOTHING};
use crate::kinds::RequiredMembers;
use crate::kinds::board::Board;
use crate::kinds::race::{Bounds, RaceSpec, Racer, Wordings};
use crate::kinds::reference::Reference;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    pub format: u32,
    pub name: String,
    pub title: String,
    /// What the items' points must add up to.
    pub total: Option<Points>,
    /// What students are asked to do, in Markdown, for `spec kit`.
    pub handout: Option<String>,
    /// Whether students are refused the small fixes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withhold_fixes: bool,
    /// Paths from the spec's folder. Loading a spec moves what they hold to `provided_files`.
    #[serde(default, skip_serializing)]
    pub provided: Vec<String>,
    /// With `racers` and `output`, for a race of two. [`Spec::race_spec`] gives all three.
    pub race: Option<Bounds>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub racers: IndexMap<String, Racer>,
    pub output: Option<Wordings>,
    /// For a race over a random board of special squares.
    pub board: Option<Board>,
    /// Absent when the assignment requires no members.
    pub class: Option<Class>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub members: RequiredMembers,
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
    /// What students' own words for a result mean: the answers to a report's questions.
    #[serde(default, skip_serializing_if = "Meanings::is_empty")]
    pub means: Meanings,
    #[serde(default, skip_serializing_if = "Provided::is_empty")]
    pub provided_files: Provided,
    /// For any other program that rolls dice. It comes last, since what was measured is long.
    pub reference: Option<Reference>,
    /// The sources that `reference` was measured from, if the spec names them.
    #[serde(skip)]
    pub solution: Option<Submission>,
    /// Whether it has a `[late]` of its own, and not only the defaults.
    #[serde(skip)]
    pub sets_late: bool,
}

impl Spec {
    pub fn unconfined(self, is_unconfined: bool) -> Spec {
        Spec { limits: Limits { is_unconfined, ..self.limits }, ..self }
    }

    pub fn rubric(&self) -> Rubric<'_> {
        Rubric { name: &self.name, items: &self.items, hints: &self.hints }
    }

    /// How to tell the assignment's program from a student's other files.
    pub fn sought(&self) -> Sought {
        let names = |racer: &Racer| racer.aliases.iter().chain([&racer.name]).cloned().collect();
        let facts = self.reference.iter().flat_map(|reference| reference.facts.keys());
        let topic = self.name.split(['-', '_']).map(String::from).chain(facts.cloned()).filter(|_| self.race.is_none());
        Sought {
            class: self.class.clone(),
            subjects: self.racers.values().map(names).collect(),
            topic: topic.filter(|_| self.driver().is_none()).collect(),
            required: self.members.keys().cloned().collect(),
            provided: self.provided_files.copies(),
            has_a_driver: self.driver().is_some(),
        }
    }

    /// The provided class whose `main` is run in place of the program's.
    pub fn driver(&self) -> Option<&str> {
        self.reference.as_ref()?.driver.as_deref()
    }

    /// All that words may be said to mean in this assignment.
    pub fn meanings(&self) -> Vec<String> {
        let facts = self.reference.iter().flat_map(|reference| reference.facts.values());
        let values = facts.flat_map(|fact| fact.says.keys().chain(fact.words.keys()));
        let racers = self.board.iter().flat_map(|board| board.racers.keys());
        let all = values.chain(racers).map(|value| value.to_lowercase()).chain([NOTHING.to_owned()]);
        all.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// An error for any other kind of assignment.
    pub fn race_spec(&self) -> Result<RaceSpec> {
        let (Some(race), Some(output)) = (self.race.clone(), self.output.clone()) else {
            return Err(Error::Input(format!("this needs a spec with a [race], and {} has none", self.name)));
        };
        let Spec { name, racers, class, tolerances, limits, items, hints, .. } = self.clone();
        Ok(RaceSpec { name, race, racers, output, class, tolerances, limits, items, hints })
    }

    /// What the class's `track_constant` must be.
    pub(super) fn track_length(&self) -> i64 {
        self.race.as_ref().map_or(0, |race| race.squares)
    }

    /// The items that pay for the racers' moves, or for the facts.
    fn racer_items(&self) -> Vec<&String> {
        let facts = self.reference.iter().flat_map(|reference| reference.facts.values());
        self.racers.values().map(|racer| &racer.item).chain(facts.map(|fact| &fact.item)).collect()
    }

    pub fn max_score(&self) -> Points {
        self.items.values().map(|item| item.points).sum()
    }
}
