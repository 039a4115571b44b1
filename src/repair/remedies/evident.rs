//! The one statement that the code itself shows to be behind a finding. Where several may be, there is none.

use super::{FindingInCode, drawing, moves, ticks, track, words};
use crate::core::Value;
use crate::repair::ast::AstNode;
use crate::repair::race_code::{RaceCode, ResultText};
use crate::repair::revision::{Edit, Patch};

pub fn evident<'a>(fault: &FindingInCode<'a>) -> Option<AstNode<'a>> {
    let rule = fault.finding.rule.as_str();
    if rule == "wording" {
        return edited(fault, words::reworded(fault).into_iter().take(1));
    }
    let routine = fault.code.routine_at(fault.finding).filter(|_| fault.topic().is_some());
    if let Some(helper) = routine.filter(|routine| routine.is_random_helper()) {
        return only(helper.get("body")?.statements().into_iter()).filter(|statement| statement.draws());
    }
    let is_open = fault.finding.line.is_none();
    let Some(race) = &fault.race else {
        return routine.filter(|_| is_open).and_then(|_| moves::only_wrong_step(fault));
    };
    match rule {
        "move-odds" | "move-broken" => only(track::reversed_limits(race).into_iter())
            .or_else(|| routine.filter(|_| is_open).and_then(|_| moves::only_wrong_step(fault))),
        "start-square" => {
            only(race.starts().into_iter().filter(|start| start.number() != Some(track::first_position(race))))
        }
        // Each of these is wrong by itself, so the first will do.
        "start-wall" => track::wrong_at_the_start(race).first().copied(),
        "finish-square" => track::wrong_at_the_finish(race).first().copied(),
        "overshoot" => only(track::wrong_at_the_finish(race).into_iter()),
        "races-on" | "ends-early" if is_open => {
            only(track::wrong_at_the_finish(race).into_iter()).or_else(|| stop_test(race))
        }
        "tick-limit" => ticks::wrong_limit(race),
        "wrong-winner" | "tie-not-announced" | "timeout-verdict" if is_open => {
            let decides = |test: &AstNode| race.race_loop.is_none_or(|own| !own.contains(*test));
            only(track::wrong_at_the_finish(race).into_iter().filter(decides)).or_else(|| wrong_choice(fault, race))
        }
        "timeout-not-announced" | "timeout-after-finish" => {
            plain_test(race, only(race.saying(ResultText::Timeout).into_iter())?)
        }
        _ if is_open => edited(
            fault,
            drawing::evident(race).into_iter().filter(|_| rule.starts_with("letter") || rule == "shared-square"),
        ),
        _ => None,
    }
}

/// The first of some nodes that all start on one line.
fn only<'a>(mut nodes: impl Iterator<Item = AstNode<'a>>) -> Option<AstNode<'a>> {
    nodes.next().filter(|first| nodes.all(|other| other.place() == first.place()))
}

/// Where the first of these patches that does anything changes the code.
fn edited<'a>(fault: &FindingInCode<'a>, mut patches: impl Iterator<Item = Patch>) -> Option<AstNode<'a>> {
    let edits = patches.find(|patch| !patch.edits.is_empty())?.edits;
    let holds = |node: &AstNode, edit: &Edit| node.file() == edit.file && node.range().contains(&edit.range.start);
    only(edits.iter().filter_map(|edit| fault.code.nodes().filter(|node| holds(node, edit)).last()))
}

/// The loop's condition, if no other test of a position or flag has a say in when the race ends.
fn stop_test<'a>(race: &RaceCode<'a>) -> Option<AstNode<'a>> {
    let (race_loop, condition) = (race.race_loop?, race.race_loop?.condition()?);
    let has_a_break = race_loop
        .get("body")?
        .downwards()
        .any(|node| node.is("if_statement") && node.get("consequence").is_some_and(AstNode::leaves));
    let is_plain = condition.downwards().any(AstNode::is_comparison)
        && condition.all("method_invocation").all(|call| race.is_position(call));
    (is_plain && !has_a_break).then_some(condition)
}

/// The condition under which a text is printed, if it compares numbers itself and does not only pass on a result.
fn plain_test<'a>(race: &RaceCode<'a>, text: AstNode<'a>) -> Option<AstNode<'a>> {
    let test = text.upwards().find(|outer| outer.is("if_statement") || outer.is("ternary_expression"))?.condition()?;
    test.downwards().any(|part| race.is_position(part) || part.is_counter()).then_some(test)
}

/// The text that is printed in place of one that the program lacks, or else the first test that decides between them.
fn wrong_choice<'a>(fault: &FindingInCode<'a>, race: &RaceCode<'a>) -> Option<AstNode<'a>> {
    let texts = |value: &Option<Value>| {
        let Some(Value::Lines(lines)) = value else { return Vec::new() };
        let says =
            |text: &AstNode| lines.iter().any(|line| text.quoted().is_some_and(|own| own.contains(line.as_str())));
        Vec::from_iter(race.verdicts().into_iter().filter(says))
    };
    let (wanted, printed) = (texts(&fault.finding.values.expected), texts(&fault.finding.values.found));
    let is_here = |text: &&AstNode| fault.here.iter().any(|node| node.contains(**text));
    let printed = *printed.iter().find(is_here).or(printed.first())?;
    let choice =
        printed.upwards().find(|outer| outer.is("if_statement") || outer.is("ternary_expression"))?.chain_head();
    let in_the_chain = |text: &AstNode| choice.contains(*text);
    match wanted.into_iter().find(in_the_chain) {
        Some(wanted) => plain_test(race, if wanted.precedes(printed) { wanted } else { printed }),
        None => {
            let twins = race.verdicts().into_iter().filter(|text| in_the_chain(text) && text.text() == printed.text());
            (twins.count() > 1).then_some(printed)
        }
    }
}
