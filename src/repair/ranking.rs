//! Puts small edits in the order in which they are worth a regrade.

use std::collections::HashMap;

use super::code::Node;
use super::edit::Patch;
use super::mutations::{self, Clues, Mutation};
use super::remedies::Case;
use crate::engine::source::tokens::{Kind, tokens};

/// The edits of `scope`, the likeliest first.
pub fn ranked(case: &Case, scope: &[Node], clues: &Clues) -> Vec<Patch> {
    let mut shapes: HashMap<String, usize> = HashMap::new();
    for unit in case.code.nodes().filter(|node| is_unit(*node)) {
        *shapes.entry(shape(unit.text(), clues)).or_default() += 1;
    }
    let weigh = |mutation: Mutation| {
        let oddness = oddness(&mutation, &shapes, clues) * astray(case, mutation.node);
        (mutation.weight * nearness(case, mutation.node) * oddness * agreement(case, &mutation), mutation.patch)
    };
    let mut weighed: Vec<(f64, Patch)> = mutations::within(scope, clues).into_iter().map(weigh).collect();
    weighed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    weighed.into_iter().map(|(_, patch)| patch).collect()
}

fn nearness(case: &Case, node: Node) -> f64 {
    let Some(&shown) = case.here.first().filter(|shown| !shown.is_routine()) else { return 1.0 };
    let decides = |outer: Node| outer.get("condition").is_some_and(|condition| condition.holds(node));
    let is_used_there = |declared: Node| {
        case.here.iter().any(|used| used.variable().is_some_and(|name| name.text() == declared.word("name")))
    };
    if node.file() == shown.file() && node.line() == shown.line() {
        3.0
    } else if shown.upwards().any(decides) {
        2.0
    } else if node.upwards().any(|outer| outer.is("variable_declarator") && is_used_there(outer)) {
        1.5
    } else if node.routine() == shown.routine() {
        1.0
    } else {
        0.7
    }
}

/// A piece of code that is often written twice, once for each racer or each direction.
fn is_unit(node: Node) -> bool {
    node.is_comparison() || node.target().is_some() || node.is("variable_declarator")
}

/// The tokens, with twins made alike.
fn shape(code: &str, clues: &Clues) -> String {
    let is_twin = |name: &str| clues.twins.iter().flatten().any(|twin| tokens(twin).any(|part| part.text == name));
    tokens(code).map(|token| if token.kind == Kind::Name && is_twin(token.text) { "@" } else { token.text }).collect()
}

/// High for an edit that brings a lone piece of code into line with the rest, or tells two copies apart.
fn oddness(mutation: &Mutation, shapes: &HashMap<String, usize>, clues: &Clues) -> f64 {
    let Some(unit) = mutation.node.upwards().find(|node| is_unit(*node)) else { return 1.0 };
    let [edit] = &mutation.patch.edits[..] else { return 1.0 };
    let range = unit.range();
    if edit.range.start < range.start || edit.range.end > range.end {
        return 1.0;
    }
    let changed =
        [&unit.source()[range.start..edit.range.start], &edit.text, &unit.source()[edit.range.end..range.end]].concat();
    let count = |code: &str| shapes.get(&shape(code, clues)).copied().unwrap_or(0);
    let is_choice = |outer: &Node| {
        outer.is("switch_block")
            || (outer.is("if_statement") && outer.role() != "alternative")
            || outer.role() == "condition"
    };
    let rivals = || unit.upwards().find(is_choice).into_iter().flat_map(Node::downwards);
    let is_copy = rivals().any(|other| other != unit && other.text() == unit.text());
    let runs_away = unit.role() == "update"
        && unit.parent().and_then(Node::condition).is_some_and(|test| {
            test.word("operator").starts_with('<') == unit.increment().is_some_and(|step| step <= 0)
        });
    match (count(unit.text()), count(&changed)) {
        _ if runs_away => 8.0,
        _ if is_copy && rivals().all(|other| other.text() != changed) => 3.0,
        (..=1, 1..) if shape(&changed, clues) != shape(unit.text(), clues) => 3.0,
        (2.., 0) => 0.5,
        _ => 1.0,
    }
}

/// High for one racer's variable in a place that is otherwise the other's.
fn astray(case: &Case, node: Node) -> f64 {
    let Some((race, racer)) = case.race.as_ref().and_then(|race| Some((race, race.owner(node)?))) else { return 1.0 };
    let is_place =
        |outer: &Node| outer.is_routine() || (outer.is("if_statement") && outer.get("alternative").is_none());
    let strays = |place: Node| {
        let count = |whose: usize| place.downwards().filter(|other| race.owner(*other) == Some(whose)).count();
        count(racer) == 1 && count(1 - racer) > usize::from(place.is_routine()) && !place.downwards().any(Node::is_text)
    };
    if node.upwards().filter(is_place).any(strays) { 8.0 } else { 1.0 }
}

/// High for an edit that moves a number by just as much as the finding is off.
fn agreement(case: &Case, mutation: &Mutation) -> f64 {
    let (Some((expected, actual)), Some(old)) = (case.numbers(), mutation.node.number()) else { return 1.0 };
    let new = mutation.patch.edits.first().and_then(|edit| edit.text.parse::<i64>().ok());
    if old == actual && new == Some(expected) { 3.0 } else { 1.0 }
}
