//! A solution's behaviour as a chain of states, and the text in which a spec stores it.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A run is taken to have ended once the chance that it goes on is below this.
const SURELY: f64 = 1e-9;
/// A solution that may still be going after so many steps is taken to have no longest game.
const MOST_STEPS: usize = 2000;

/// A fact with its value, such as `roll=7`, or the end of the run.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Said(Arc<str>);

/// The edges out of each state. A run starts in the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Machine(pub Vec<Vec<Edge>>);

#[derive(Debug, Clone, PartialEq)]
pub struct Edge {
    pub chance: f64,
    /// At least one thing.
    pub says: Vec<Said>,
    /// `None` at the end of the run, and where the measuring stopped.
    pub to: Option<usize>,
}

impl Said {
    pub fn new(fact: &str, value: &str) -> Said {
        Said(format!("{fact}={value}").into())
    }

    pub fn end() -> Said {
        Said("end".into())
    }

    pub fn is_end(&self) -> bool {
        &*self.0 == "end"
    }

    /// The fact's id, which is empty for the end.
    pub fn fact(&self) -> &str {
        self.0.split_once('=').map_or("", |(fact, _)| fact)
    }

    pub fn value(&self) -> &str {
        self.0.split_once('=').map_or("", |(_, value)| value)
    }

    /// Empty for a word.
    pub fn numbers(&self) -> Vec<f64> {
        self.value().split(',').map_while(|part| part.parse().ok().filter(|number: &f64| number.is_finite())).collect()
    }

    /// By fact, and then by value as a reader would list them.
    pub fn natural_order(&self, other: &Said) -> std::cmp::Ordering {
        let by_number = || self.numbers().partial_cmp(&other.numbers()).unwrap_or(std::cmp::Ordering::Equal);
        self.fact().cmp(other.fact()).then_with(by_number).then_with(|| self.cmp(other))
    }
}

impl Edge {
    pub fn ends(&self) -> bool {
        self.says.last().is_some_and(Said::is_end)
    }
}

impl Machine {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn said(&self) -> impl Iterator<Item = &Said> {
        self.0.iter().flatten().flat_map(|edge| &edge.says)
    }

    /// Whether one run may print the fact more than once.
    pub fn repeats(&self, fact: &str) -> bool {
        self.may_follow(fact, fact)
    }

    /// Whether a run may print `later` at some time after `first`.
    pub fn may_follow(&self, first: &str, later: &str) -> bool {
        let position = |edge: &Edge| edge.says.iter().position(|said| said.fact() == first);
        let tells = || self.0.iter().flatten().filter_map(|edge| Some((edge, position(edge)?)));
        let mut waiting: Vec<usize> = tells().filter_map(|(edge, _)| edge.to).collect();
        let mut is_after = vec![false; self.0.len()];
        while let Some(state) = waiting.pop() {
            if !std::mem::replace(&mut is_after[state], true) {
                waiting.extend(self.0[state].iter().filter_map(|edge| edge.to));
            }
        }
        let onward = self.0.iter().zip(is_after).filter(|(_, is_after)| *is_after).flat_map(|(edges, _)| edges);
        let mut afterwards =
            onward.flat_map(|edge| &edge.says).chain(tells().flat_map(|(edge, at)| &edge.says[at + 1..]));
        afterwards.any(|said| said.fact() == later)
    }

    pub fn values_of(&self, fact: &str) -> usize {
        self.said().filter(|said| said.fact() == fact).collect::<HashSet<_>>().len()
    }

    /// As if it never printed these facts. A step that has no other ends the run, so they must include all that follow.
    pub fn without(&self, facts: &HashSet<String>) -> Machine {
        let edge = |edge: &Edge| {
            let says: Vec<Said> = edge.says.iter().filter(|said| !facts.contains(said.fact())).cloned().collect();
            if says.is_empty() { Edge { says: vec![Said::end()], to: None, ..*edge } } else { Edge { says, ..*edge } }
        };
        Machine(self.0.iter().map(|edges| edges.iter().map(edge).collect()).collect())
    }

    /// How many facts a run has at most, but for a chance of [`SURELY`]. `None` if that was not measured.
    pub fn most_facts(&self) -> Option<usize> {
        let longest_step = self.0.iter().flatten().map(|edge| edge.says.len()).max()?;
        let (mut weights, mut unmeasured) = (vec![0.0; self.0.len()], 0.0);
        weights[0] = 1.0;
        for steps in 1..=MOST_STEPS {
            let mut next = vec![0.0; weights.len()];
            for (edges, weight) in self.0.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0) {
                for edge in edges.iter().filter(|edge| !edge.ends()) {
                    *edge.to.map_or(&mut unmeasured, |to| &mut next[to]) += weight * edge.chance;
                }
            }
            if unmeasured + next.iter().sum::<f64>() < SURELY {
                return Some(steps * longest_step);
            }
            weights = next;
        }
        None
    }

    /// Whether every run can be followed to its end.
    pub fn is_whole(&self) -> bool {
        self.0.iter().flatten().all(|edge| edge.to.is_some() || edge.ends())
    }
}

impl Display for Edge {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.chance)?;
        self.says.iter().try_for_each(|said| write!(out, " {}", said.0))?;
        self.to.map_or(Ok(()), |to| write!(out, " >{to}"))
    }
}

impl From<Machine> for Vec<String> {
    fn from(machine: Machine) -> Self {
        machine.0.iter().map(|edges| edges.iter().map(Edge::to_string).collect::<Vec<_>>().join("; ")).collect()
    }
}

impl TryFrom<Vec<String>> for Machine {
    type Error = String;

    fn try_from(states: Vec<String>) -> Result<Self, String> {
        let edge = |text: &str| {
            let (text, to) = text.split_once('>').map_or((text, None), |(text, to)| (text, Some(to)));
            let to = to.map_or(Some(None), |to| to.parse().ok().filter(|to| *to < states.len()).map(Some))?;
            let mut parts = text.split_whitespace();
            let chance = parts.next()?.parse().ok().filter(|chance| *chance > 0.0)?;
            let says: Vec<Said> = parts.map(|said| Said(said.into())).collect();
            let is_sound = !says.is_empty() && says.iter().all(|said| said.is_end() || !said.fact().is_empty());
            is_sound.then_some(Edge { chance, says, to })
        };
        let state = |text: &String| {
            let edges: Vec<Edge> = text.split("; ").map(edge).collect::<Option<_>>()?;
            ((edges.iter().map(|edge| edge.chance).sum::<f64>() - 1.0).abs() < 1e-6).then_some(edges)
        };
        let machine = states.iter().map(state).collect::<Option<Vec<_>>>().filter(|states| !states.is_empty());
        machine.map(Machine).ok_or_else(|| "these measured states are damaged; pack the spec again".to_owned())
    }
}
