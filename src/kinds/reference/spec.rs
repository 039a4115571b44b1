//! The part of a spec that describes an assignment by its solution.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::machine::Machine;
use super::sampled::SampledRun;
use crate::engine::runner::Trial;

/// The newest version of [`Measured`] that this program reads.
pub const MEASURED_VERSION: u32 = 2;
pub const MOST_TRIALS: usize = 60;
/// In a fact's line, these stand for any number of values, and for a string whose every character is one.
pub const LIST: &str = "{}...";
pub const LETTERS: &str = "{letters}";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    /// A path from the spec's folder. Loading a spec replaces it with `measured`.
    pub solution: Option<String>,
    /// The provided class whose `main` is run. Loading a spec turns a file's path into its class.
    pub driver: Option<String>,
    /// What may be typed, such as `1..100,y,n`. Loading a spec makes trials of it.
    pub answers: Option<String>,
    /// Whether programs are compared on samples of their runs, since the odds are out of reach.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sampled: bool,
    /// Whether the facts of a run may come in any order.
    #[serde(default)]
    pub any_order: bool,
    /// How many runs the exact comparison of one submission may take.
    #[serde(default = "usual_runs")]
    pub runs: usize,
    #[serde(default = "no_input")]
    pub trials: Vec<Trial>,
    pub facts: IndexMap<String, Fact>,
    pub measured: Option<Measured>,
}

fn usual_runs() -> usize {
    3000
}

fn no_input() -> Vec<Trial> {
    vec![Trial::default()]
}

/// Something that the output must tell. It is some numbers, unless it has `words` or `says`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    /// What findings call it, if not by its id.
    pub name: Option<String>,
    pub item: String,
    /// How the solution prints it: `{}` stands for the value, `{*}` for any word or number and `*` for anything.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<String>,
    /// Whether students must use those lines too.
    #[serde(default)]
    pub exact: bool,
    /// What often stands before the value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cues: Vec<String>,
    /// For a value that is one word within a line: the spellings of each.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub words: IndexMap<String, Vec<String>>,
    /// For a value that is a statement: the phrases that can only mean each.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub says: IndexMap<String, Vec<String>>,
    /// Names for the differences between one value and the next.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub changes: IndexMap<String, Vec<i64>>,
}

/// What the solution does, with nothing of how it does it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measured {
    pub version: u32,
    /// The ids of the facts, and whether their order was free.
    pub facts: Vec<String>,
    pub any_order: bool,
    pub trials: Vec<MeasuredTrial>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasuredTrial {
    pub arguments: Vec<String>,
    pub typed: Vec<String>,
    /// The output of one run.
    pub sample: String,
    #[serde(default, skip_serializing_if = "Machine::is_empty")]
    pub states: Machine,
    /// In place of the states, for a spec that is sampled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<SampledRun>,
}

impl MeasuredTrial {
    pub fn trial(&self) -> Trial {
        Trial { arguments: self.arguments.clone(), typed: self.typed.clone() }
    }

    /// Whether it has what the spec's kind of comparison needs.
    pub fn is_sound(&self, spec: &Reference) -> bool {
        let has_every_fact = |run: &SampledRun| run.0.len() == spec.facts.len();
        if spec.sampled {
            !self.runs.is_empty() && self.runs.iter().all(has_every_fact)
        } else {
            !self.states.is_empty()
        }
    }
}

impl Reference {
    pub fn new(trials: Vec<Trial>, facts: IndexMap<String, Fact>) -> Self {
        Reference { runs: usual_runs(), trials, facts, ..Reference::default() }
    }

    /// Whether the solution leaves any fact to chance.
    pub fn has_dice(&self) -> bool {
        self.sampled || self.machines().flat_map(|machine| &machine.0).any(|edges| edges.len() > 1)
    }

    /// Whether it answers what is typed, again and again.
    pub fn is_a_game(&self) -> bool {
        self.trials.iter().any(|trial| trial.typed.len() > 2)
    }

    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.trials.iter().filter_map(|trial| Some(&self.measured(trial)?.states))
    }

    /// Whether the dice of some step decide the value of this fact.
    pub fn is_left_to_chance(&self, id: &str) -> bool {
        self.machines().flat_map(|machine| &machine.0).any(|edges| {
            let mut values = edges.iter().filter_map(|edge| edge.says.iter().find(|said| said.fact() == id));
            values.next().is_some_and(|first| values.any(|other| other != first))
        })
    }

    pub fn measured(&self, trial: &Trial) -> Option<&MeasuredTrial> {
        let trials = &self.measured.as_ref()?.trials;
        trials.iter().find(|measured| measured.arguments == trial.arguments && measured.typed == trial.typed)
    }

    /// The word of this fact that the solution always echoes, as any fact, when this line is all that is typed.
    pub fn word_typed_as<'f>(&self, line: &str, fact: &'f Fact) -> Option<&'f String> {
        let machine = &self.measured.as_ref()?.trials.iter().find(|trial| trial.typed == [line])?.states;
        let mut echoes = machine.said().filter(|said| machine.values_of(said.fact()) == 1);
        echoes.find_map(|said| Some(fact.words.get_key_value(said.value())?.0))
    }

    pub fn name_of(&self, id: &str) -> String {
        self.facts.get(id).and_then(|fact| fact.name.clone()).unwrap_or_else(|| id.replace(['-', '_'], " "))
    }
}

impl Fact {
    /// How many numbers its value has.
    pub fn numbers(&self) -> usize {
        let is_numeric = self.words.is_empty() && self.says.is_empty();
        self.lines.first().filter(|_| is_numeric).map_or(0, |line| line.matches("{}").count())
    }
}
