//! Says what the solution may print next, and how likely each thing is, given only the facts so far.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::machine::{Machine, Said};
use super::reading::Outline;
use super::spec::{Fact, Reference};
use crate::engine::dice::Stream;

/// All histories of facts with the same future.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(usize);

#[derive(Debug, Clone)]
pub struct Choice {
    pub said: Said,
    pub chance: f64,
    /// `None` at the end, and past what was measured.
    pub next: Option<Node>,
}

impl Choice {
    pub fn is_certain(&self) -> bool {
        self.chance > 1.0 - 1e-9
    }
}

/// Where the solution may be, since a die that it has rolled need not have shown yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Spot {
    trial: usize,
    state: usize,
    /// An edge and how much of it has been said, unless the dice are still to be rolled.
    along: Option<(usize, usize)>,
}

type Belief = Vec<(Spot, f64)>;

pub struct Guide<'a> {
    machines: Vec<&'a Machine>,
    nodes: RefCell<Nodes>,
    skips_opening: bool,
}

#[derive(Default)]
struct Nodes {
    ids: HashMap<Vec<(Spot, u64)>, Node>,
    all: Vec<(Belief, Option<Rc<[Choice]>>)>,
}

impl<'a> Guide<'a> {
    /// One machine for each trial.
    pub fn new(machines: Vec<&'a Machine>) -> Self {
        Guide { machines, nodes: RefCell::default(), skips_opening: false }
    }

    pub fn start(&self, trial: usize) -> Node {
        let start = self.node(vec![(Spot { trial, state: 0, along: None }, 1.0)]);
        if self.skips_opening { self.choices(start)[0].next.unwrap_or(start) } else { start }
    }

    /// The fact that every run of every trial begins with, if there is one.
    pub fn opening(&self) -> Option<Said> {
        let mut first = (0..self.machines.len()).map(|trial| self.choices(self.start(trial)));
        let said = self.choices(self.start(0))[0].said.clone();
        first.all(|choices| matches!(&choices[..], [only] if only.said == said && only.next.is_some())).then_some(said)
    }

    /// For a program that leaves the opening out.
    pub fn past_opening(&self) -> Guide<'a> {
        Guide { skips_opening: true, ..Guide::new(self.machines.clone()) }
    }

    /// Whether a run of this trial prints the fact once at most, with a value that is not always the same.
    pub fn is_one_of_several(&self, trial: usize, fact: &str) -> bool {
        self.machines[trial].values_of(fact) > 1 && !self.machines[trial].repeats(fact)
    }

    /// Whether each trial leaves the fact only one value, as when it echoes the input.
    pub fn is_settled(&self, fact: &str) -> bool {
        self.machines.iter().all(|machine| machine.values_of(fact) <= 1)
    }

    /// The indices of the facts that are a word and only echo the input.
    pub fn echoed_words(&self, spec: &Reference) -> impl Iterator<Item = usize> {
        let is_an_echo = |(id, fact): (&String, &Fact)| !fact.words.is_empty() && self.is_settled(id);
        spec.facts.iter().enumerate().filter_map(move |(index, fact)| is_an_echo(fact).then_some(index))
    }

    /// Empty if the solution was measured in full, since no run then needs it.
    pub fn outline(&self) -> Outline<'a> {
        let is_whole = self.machines.iter().all(|machine| machine.is_whole());
        if is_whole { Outline::default() } else { Outline::of(&self.machines) }
    }

    /// In their natural order.
    pub fn choices(&self, node: Node) -> Rc<[Choice]> {
        if let Some(choices) = &self.nodes.borrow().all[node.0].1 {
            return choices.clone();
        }
        let belief = self.nodes.borrow().all[node.0].0.clone();
        let choices = self.work_out(&belief);
        self.nodes.borrow_mut().all[node.0].1 = Some(choices.clone());
        choices
    }

    pub fn choice(&self, node: Node, said: &Said) -> Option<Choice> {
        self.choices(node).iter().find(|choice| choice.said == *said).cloned()
    }

    /// How many of these facts the solution could print, and where it stands then, if that was measured.
    pub fn follow<'s>(&self, trial: usize, facts: impl Iterator<Item = &'s Said>) -> (usize, Option<Node>) {
        let (mut count, mut node) = (0, Some(self.start(trial)));
        for said in facts {
            let Some(choice) = node.and_then(|node| self.choice(node, said)) else { break };
            (count, node) = (count + 1, choice.next);
        }
        (count, node)
    }

    /// A run of the solution, as far as it was measured, in which each choice has this weight.
    pub fn random_run(&self, trial: usize, seed: u64, weight: fn(&Choice) -> f64) -> Vec<Choice> {
        let (mut random, mut run) = (Stream::new(seed), Vec::<Choice>::new());
        while let Some(node) = run.last().map_or(Some(self.start(trial)), |last| last.next) {
            let choices = self.choices(node);
            run.push(choices[random.pick(choices.iter().map(weight))].clone());
        }
        run
    }

    fn work_out(&self, belief: &Belief) -> Rc<[Choice]> {
        let mut after: BTreeMap<&Said, BTreeMap<Option<Spot>, f64>> = BTreeMap::new();
        for &(spot, weight) in belief {
            let edges = &self.machines[spot.trial].0[spot.state];
            let ways: Vec<(usize, usize, f64)> = match spot.along {
                Some((edge, done)) => vec![(edge, done, 1.0)],
                None => edges.iter().enumerate().map(|(index, edge)| (index, 0, edge.chance)).collect(),
            };
            for (index, done, chance) in ways {
                let edge = &edges[index];
                let next = match done + 1 < edge.says.len() {
                    true => Some(Spot { along: Some((index, done + 1)), ..spot }),
                    false => edge.to.map(|state| Spot { state, along: None, ..spot }),
                };
                *after.entry(&edge.says[done]).or_default().entry(next).or_default() += weight * chance;
            }
        }
        let choice = |(said, spots): (&Said, BTreeMap<Option<Spot>, f64>)| {
            let chance: f64 = spots.values().sum();
            let belief: Option<Belief> = spots.iter().map(|(spot, weight)| Some(((*spot)?, weight / chance))).collect();
            Choice { said: said.clone(), chance, next: belief.map(|belief| self.node(belief)) }
        };
        let mut choices: Vec<Choice> = after.into_iter().map(choice).collect();
        choices.sort_by(|a, b| a.said.natural_order(&b.said));
        choices.into()
    }

    fn node(&self, belief: Belief) -> Node {
        let Nodes { ids, all } = &mut *self.nodes.borrow_mut();
        let key = belief.iter().map(|(spot, weight)| (*spot, (weight * 1e10).round() as u64)).collect();
        *ids.entry(key).or_insert_with(|| {
            all.push((belief, None));
            Node(all.len() - 1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_hidden_die_shows_is_inferred_from_the_facts() {
        let states = ["0.5 hint=a >1; 0.25 hint=a >2; 0.25 hint=b >2", "1 prize=car end", "1 prize=goat end"];
        let machine = Machine::try_from(states.map(String::from).to_vec()).unwrap();
        let guide = Guide::new(vec![&machine]);
        let odds = |hint: &str| {
            let node = guide.follow(0, [Said::new("hint", hint)].iter()).1.unwrap();
            guide.choices(node).iter().map(|choice| choice.chance).collect::<Vec<_>>()
        };
        assert_eq!(odds("a"), [2.0 / 3.0, 1.0 / 3.0]);
        assert_eq!(odds("b"), [1.0]);
    }
}
