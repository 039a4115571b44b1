//! Puts small edits in the order in which they are worth a regrade.

use std::collections::HashMap;

use super::code::Node;
use super::edit::Patch;
use super::mutations::{self, Clues, Mutation};
use super::remedies::{Case, numbers_in};
use crate::engine::source::tokens::{TokenKind, tokens};

/// The edits of `scope`, the likeliest first.
pub fn ranked(case: &Case, scope: &[Node], clues: &Clues) -> Vec<Patch> {
    let mut shapes: HashMap<String, usize> = HashMap::new();
    for unit in case.code.nodes().filter(|node| is_unit(*node)) {
        *shapes.entry(shape(unit.text(), clues)).or_default() += 1;
    }
    let weigh = |mutation: Mutation| {
        let node = mutation.node;
        let suspicion = nearness(case, node) * astray(case, node) * bearing(case, node);
        let fit = oddness(&mutation, &shapes, clues) * agreement(case, &mutation);
        let site = node.upwards().find(|outer| is_unit(*outer) || outer.is_statement()).unwrap_or(node);
        (mutation.weight * suspicion * fit, (site.file(), site.range()), mutation.patch)
    };
    let mut weighed: Vec<_> = mutations::within(scope, clues).into_iter().map(weigh).collect();
    weighed.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
    // Each edit that fails makes it likelier that the fault lies elsewhere.
    let mut trust = HashMap::new();
    for (weight, site, _) in &mut weighed {
        let left = trust.entry(site.clone()).or_insert(1.0);
        *weight *= *left;
        *left *= 0.75;
    }
    weighed.sort_by(|(one, ..), (other, ..)| other.total_cmp(one));
    weighed.into_iter().map(|(.., patch)| patch).collect()
}

fn nearness(case: &Case, node: Node) -> f64 {
    let Some(&shown) = case.here.first().filter(|shown| !shown.is_routine()) else { return 1.0 };
    let decides = |outer: Node| outer.get("condition").is_some_and(|condition| condition.holds(node));
    let is_used_there = |declared: Node| {
        case.here.iter().any(|used| used.variable().is_some_and(|name| name.text() == declared.word("name")))
    };
    let is_called_there = case.here.iter().filter_map(|call| call.callee()).any(|method| method.holds(node));
    if node.file() == shown.file() && node.line() == shown.line() {
        // The line that prints a wrong result is seldom the one that works it out.
        if case.race.is_none() && node.upwards().any(Node::is_print) { 1.5 } else { 3.0 }
    } else if shown.upwards().any(decides) || node.holds(shown) || is_called_there {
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
    tokens(code)
        .map(|token| if token.kind == TokenKind::Name && is_twin(token.text) { "@" } else { token.text })
        .collect()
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

/// High for the code that decides what the finding is about: how often a loop goes round, or what is drawn.
fn bearing(case: &Case, node: Node) -> f64 {
    let Some(part) = node.upwards().find(|outer| is_unit(*outer) || outer.is_statement()) else { return 1.0 };
    let bears = match case.finding.rule.as_str() {
        "wrong-length" => {
            let subject = part.target().or(part.get("name")).map(Node::text);
            let mut tests = case.code.nodes().filter(|outer| outer.is_loop()).filter_map(Node::condition);
            tests.any(|test| test.holds(node) || test.all("identifier").any(|name| Some(name.text()) == subject))
        }
        "fact-odds" | "not-random" => part.draws() || part.all("identifier").flat_map(Node::values).any(Node::draws),
        "fact-extra" => node.is("if_statement") || node.is("block"),
        "fact-wrong" => case.numbers().is_some() && part.downwards().any(Node::is_draw) && shows_roll(case),
        _ => false,
    };
    if bears { 4.0 } else { 1.0 }
}

/// Whether the finding's line prints a random number, or a sum of such.
fn shows_roll(case: &Case) -> bool {
    let printed = case.here.iter().filter(|call| call.is_print()).flat_map(|call| call.all("identifier"));
    let values = printed.flat_map(Node::values);
    values.flat_map(|value| value.all("identifier").flat_map(Node::values).chain([value])).any(Node::draws)
}

/// High for an edit that brings in or takes out a number of the finding's, or moves one by as much as that is off.
fn agreement(case: &Case, mutation: &Mutation) -> f64 {
    let told = case.told_numbers();
    let touches_told = mutation.patch.edits.iter().any(|edit| {
        let [old, new] = [&case.code.files[edit.file].text[edit.range.clone()], &edit.text].map(numbers_in);
        told.iter().any(|number| old.contains(number) != new.contains(number))
    });
    let picks_a_case = |outer: Node| outer.is("switch_label") || outer.word("operator") == "==";
    if touches_told && mutation.node.upwards().take(2).any(picks_a_case) {
        return (12.0 / told.len() as f64).max(2.0);
    }
    let (Some((expected, actual)), Some(old)) = (case.numbers(), mutation.node.number()) else { return 1.0 };
    let new = mutation.patch.edits.first().and_then(|edit| edit.text.parse::<i64>().ok());
    if old == actual && new == Some(expected) { 3.0 } else { 1.0 }
}
