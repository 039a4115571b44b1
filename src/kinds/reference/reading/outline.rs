//! What is known of a game past the part that was measured: which fact may follow which, and the values of each.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use crate::kinds::reference::machine::{Edge, Machine, Said};

#[derive(Default)]
pub struct Outline<'m> {
    /// The ids of two facts that come one after the other. The end has an empty one.
    neighbours: IndexSet<(&'m str, &'m str)>,
    /// The lowest and the highest value of each fact that is one number.
    bounds: HashMap<&'m str, [f64; 2]>,
}

impl<'m> Outline<'m> {
    pub fn of(machines: &[&'m Machine]) -> Self {
        let mut outline = Outline::default();
        // Facts of one step come first, since no input can lie between them.
        let steps = machines.iter().flat_map(|machine| machine.0.iter().flatten());
        outline
            .neighbours
            .extend(steps.flat_map(|edge| edge.says.windows(2)).map(|two| (two[0].fact(), two[1].fact())));
        for machine in machines {
            let openings =
                |edges: &'m Vec<Edge>| IndexSet::<&str>::from_iter(edges.iter().map(|edge| edge.says[0].fact()));
            let openings = Vec::from_iter(machine.0.iter().map(openings));
            for edge in machine.0.iter().flatten() {
                let next = edge.to.into_iter().flat_map(|state| &openings[state]);
                outline.neighbours.extend(next.filter_map(|next| Some((edge.says.last()?.fact(), *next))));
            }
            for said in machine.said() {
                let Ok(number) = said.value().parse::<f64>() else { continue };
                let [low, high] = outline.bounds.entry(said.fact()).or_insert([number; 2]);
                (*low, *high) = (low.min(number), high.max(number));
            }
        }
        outline
    }

    /// How many facts come before this one in a turn. Two that would close a circle have an input between them.
    pub fn rank_in_a_turn(&self, fact: &str) -> usize {
        let mut before = HashSet::<(&str, &str)>::new();
        for &(first, then) in &self.neighbours {
            if first != then && !before.contains(&(then, first)) {
                let earlier = before.iter().filter(|(_, own)| *own == first).map(|(own, _)| *own).chain([first]);
                let later = before.iter().filter(|(own, _)| *own == then).map(|(_, own)| *own).chain([then]);
                let pairs = Vec::from_iter(earlier.flat_map(|one| later.clone().map(move |other| (one, other))));
                before.extend(pairs);
            }
        }
        before.iter().filter(|(_, own)| *own == fact).count()
    }

    pub fn allows(&self, before: &Said, said: &Said) -> bool {
        let is_within =
            |[low, high]: &[f64; 2]| said.value().parse().is_ok_and(|own: f64| (*low..=*high).contains(&own));
        self.neighbours.contains(&(before.fact(), said.fact())) && self.bounds.get(said.fact()).is_none_or(is_within)
    }
}
