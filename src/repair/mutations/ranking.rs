//! Puts guesses in the order in which they are worth a regrade. The factors only order them, and decide nothing.

use std::collections::HashMap;

use super::Mutation;
use super::numbers::runs_away;
use crate::repair::ast::AstNode;
use crate::repair::finding::FindingInCode;
use crate::repair::goal::SAME_DISTANCE;
use crate::repair::revision::Patch;

/// For code that looks wrong by itself, whatever the finding.
const LOOKS_WRONG: f64 = 8.0;
/// For code that decides the very thing that the finding is about.
const DECIDES_IT: f64 = 4.0;
/// For code on the finding's line, or that decides whether that line runs.
const AT_THE_LINE: f64 = 2.0;
/// For a die that picks among branches, or a border between their chances. It bears on all of the odds at once.
const SETS_THE_SHARES: f64 = 2.0;
/// Each change of one piece of code that fails makes it likelier that the fault lies elsewhere.
const AFTER_EACH_TRY: f64 = 0.75;

pub fn ranked<'a>(fault: &FindingInCode<'a>, mut mutations: Vec<Mutation<'a>>) -> Vec<Patch> {
    for mutation in &mut mutations {
        let factors = [
            (looks_wrong(part_of(mutation.node)), LOOKS_WRONG),
            (decides_the_finding(fault, mutation.node), DECIDES_IT),
            (has_a_wrong_number(fault, mutation), DECIDES_IT),
            (fault.odds.is_some() && sets_the_shares(mutation.node), SETS_THE_SHARES),
            (is_at_the_line(fault, mutation.node), AT_THE_LINE),
        ];
        mutation.weight *= factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product::<f64>();
    }
    mutations.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    let mut tries = HashMap::new();
    for mutation in &mut mutations {
        let part = part_of(mutation.node);
        let earlier = tries.entry((part.file(), part.range())).or_insert(0);
        mutation.weight *= AFTER_EACH_TRY.powi(*earlier);
        *earlier += 1;
    }
    mutations.sort_by(|one, other| other.weight.total_cmp(&one.weight));
    mutations.into_iter().map(|mutation| mutation.patch).collect()
}

/// The comparison, assignment, declarator or statement that a node belongs to.
fn part_of(node: AstNode) -> AstNode {
    let is_part = |outer: &AstNode| {
        outer.is_comparison() || outer.target().is_some() || outer.is("variable_declarator") || outer.is_statement()
    };
    node.upwards().find(is_part).unwrap_or(node)
}

/// Whether a loop counts away from its end, or two branches of one choice do the very same.
fn looks_wrong(part: AstNode) -> bool {
    let is_choice =
        |outer: &AstNode| outer.is("switch_block") || outer.is("if_statement") && outer.role() != "alternative";
    let mut branches = part.upwards().find(is_choice).into_iter().flat_map(AstNode::downwards);
    runs_away(part) || part.increment().is_some() && branches.any(|other| other != part && other.text() == part.text())
}

fn sets_the_shares(node: AstNode) -> bool {
    let is_selector = |outer: AstNode| outer.role() == "condition" || outer.is("variable_declarator");
    node.is("decimal_floating_point_literal")
        || node.upwards().any(is_selector) && node.upwards().any(|call| call.is("method_invocation") && call.draws())
}

fn decides_the_finding(fault: &FindingInCode, node: AstNode) -> bool {
    let part = part_of(node);
    let is_rolled = |name: AstNode| name.values().into_iter().any(AstNode::draws);
    match fault.finding.rule.as_str() {
        "wrong-length" | "program-fails" => {
            let changed = part.target().or(part.get("name")).map(AstNode::text);
            let mut tests = fault.code.nodes().filter(|outer| outer.is_loop()).filter_map(AstNode::condition);
            tests.any(|test| {
                part.contains(test)
                    || test.contains(part)
                    || test.all("identifier").any(|name| Some(name.text()) == changed)
            })
        }
        "move-odds" | "fact-odds" | "not-random" => {
            node.upwards().any(AstNode::is_draw)
                || !part.is_statement() && (part.draws() || part.all("identifier").any(is_rolled))
        }
        "fact-extra" => part.is("if_statement"),
        "fact-wrong" => fault.finding.values.given.is_empty() && part.downwards().any(AstNode::is_draw),
        _ => false,
    }
}

/// Whether the change takes out a number that was wrong or led to the fault, or brings in one that is wanted.
fn has_a_wrong_number(fault: &FindingInCode, mutation: &Mutation) -> bool {
    let [edit] = &mutation.patch.edits[..] else { return false };
    let numbers = |code: &str| -> Vec<i64> {
        code.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    let (old, new) = (numbers(&mutation.node.source()[edit.range.clone()]), numbers(&edit.text));
    let takes_out = |number: i64| old.contains(&number.saturating_abs()) && !new.contains(&number.saturating_abs());
    let brings_in = |number: i64| new.contains(&number.saturating_abs()) && !old.contains(&number.saturating_abs());

    let steps = || fault.odds.iter().flat_map(|odds| &odds.steps).filter(|step| step.label.is_none());
    let too_often =
        steps().filter(|step| step.measured > step.expected + SAME_DISTANCE).any(|step| takes_out(step.step));
    let too_seldom =
        steps().filter(|step| step.measured < step.expected - SAME_DISTANCE).any(|step| brings_in(step.step));
    let part = part_of(mutation.node);
    let is_a_step = !part.is_comparison() && !part.is("variable_declarator") && mutation.node.number().is_some();
    let picks_a_case =
        mutation.node.is("switch_label") || part.downwards().any(|test| matches!(test.word("operator"), "==" | "!="));
    is_a_step && too_often && too_seldom
        || fault.numbers().is_some_and(|(expected, found)| takes_out(found) && brings_in(expected))
        || picks_a_case && fault.finding.values.given.last().is_some_and(|given| takes_out(*given) || brings_in(*given))
}

fn is_at_the_line(fault: &FindingInCode, node: AstNode) -> bool {
    let Some(&shown) = fault.here.first().filter(|shown| !shown.is_routine()) else { return false };
    let decides = |outer: AstNode| outer.get("condition").is_some_and(|condition| condition.contains(node));
    let is_called_there = fault.here.iter().filter_map(|call| call.callee()).any(|method| method.contains(node));
    node.place() == shown.place() || shown.upwards().any(decides) || node.contains(shown) || is_called_there
}
