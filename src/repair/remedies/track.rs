//! Remedies for the start and the finish of the track.

use super::FindingInCode;
use crate::repair::ast::AstNode;
use crate::repair::edit::if_then;
use crate::repair::meaning::ConstantTest;
use crate::repair::race_code::{NEAR_START, RaceCode};
use crate::repair::revision::{Edit, Patch};

/// A place where the code already keeps a position on the track.
struct Clamp<'a> {
    /// `None` for `Math.min` and `Math.max`.
    test: Option<ConstantTest<'a>>,
    value: AstNode<'a>,
    subject: AstNode<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum ClampedEnd {
    Start,
    Finish,
}

pub fn remedies(fault: &FindingInCode, race: &RaceCode) -> Vec<Patch> {
    let origin = race.origin();
    match fault.finding.rule.as_str() {
        "start-wall" => {
            [origin, 1 - origin].into_iter().flat_map(|start| clamped(race, ClampedEnd::Start, start)).collect()
        }
        "overshoot" | "drawing-crash" => {
            let last = origin + race.spec.race.squares - 1;
            [race.finish(), last].into_iter().flat_map(|square| clamped(race, ClampedEnd::Finish, square)).collect()
        }
        "races-on" if race.finish_tests().iter().any(|test| matches!(test.operator, "==" | "!=")) => {
            clamped(race, ClampedEnd::Finish, race.finish())
        }
        "finish-square" => {
            let by_the_code = origin + race.spec.race.squares - 1 - race.finish();
            moved_finish(race, fault.numbers().map_or(by_the_code, |(expected, found)| expected - found))
        }
        _ => Vec::new(),
    }
}

fn set_to(node: AstNode, value: i64) -> Option<Edit> {
    (node.number() != Some(value)).then(|| node.replace(value.to_string()))
}

fn started_at(race: &RaceCode, start: i64) -> Vec<Edit> {
    let mut edits: Vec<Edit> = race.starts().into_iter().filter_map(|value| set_to(value, start)).collect();
    let declared = race
        .code
        .nodes()
        .filter(|node| race.is_position(*node) && node.is("identifier"))
        .filter_map(AstNode::declaration);
    let is_unset = |field: &AstNode| {
        field.is_field()
            && field.get("value").is_none()
            && race.starts().iter().all(|value| !field.writes().iter().any(|write| write.contains(*value)))
    };
    edits.extend(declared.filter(is_unset).filter(|_| start != 0).map(|field| field.suffix(format!(" = {start}"))));
    edits
}

fn clamps<'a>(race: &RaceCode<'a>, end: ClampedEnd) -> Vec<Clamp<'a>> {
    let is_at_end =
        |value: AstNode| value.number().is_some_and(|value| (value > NEAR_START) == (end == ClampedEnd::Finish));
    let tested = race
        .tests()
        .into_iter()
        .filter_map(|test| Some(Clamp { test: Some(test), value: race.limited_by(&test)?, subject: test.subject }));
    let calls = race.code.all("method_invocation").filter(|call| matches!(call.word("name"), "min" | "max"));
    let limited = calls.filter_map(|call| {
        let [one, other] = call.arguments()[..] else { return None };
        let (value, subject) = if one.number().is_some() { (one, other) } else { (other, one) };
        subject.downwards().any(|part| race.is_position(part)).then_some(Clamp { test: None, value, subject })
    });
    tested
        .chain(limited)
        .filter(|clamp| is_at_end(clamp.test.map_or(clamp.value, |test| test.bound)) && clamp.value.number().is_some())
        .collect()
}

impl Clamp<'_> {
    /// Edits that make it stop a racer at `square`.
    fn moved_to(&self, race: &RaceCode, end: ClampedEnd, square: i64) -> Vec<Edit> {
        let write = |node: AstNode| {
            let off = square - node.number().unwrap_or(square);
            (off != 0).then(|| if off.abs() == 1 { node.shift(off) } else { node.replace(race.spell(square, node)) })
        };
        let (sign, beyond) = if end == ClampedEnd::Start { ("<", -1) } else { (">", 1) };
        let is_right = |test: &ConstantTest| {
            [1, 2]
                .into_iter()
                .all(|by| test.is_true_for(square + by * beyond) && !test.is_true_for(square - by * beyond))
        };
        let test = self.test.filter(|test| !is_right(test));
        let turned = test.filter(|test| !test.operator.starts_with(sign)).map(|test| test.with_operator(sign));
        write(self.value).into_iter().chain(test.and_then(|test| write(test.bound))).chain(turned).collect()
    }
}

/// Ways to stop both racers at one end of the track.
fn clamped(race: &RaceCode, end: ClampedEnd, square: i64) -> Vec<Patch> {
    let words = match end {
        ClampedEnd::Start => format!("Put a racer that slips below {square} back on {square}."),
        ClampedEnd::Finish => format!("Put a racer that jumps past {square} back on {square}."),
    };
    let own = clamps(race, end);
    let corrections: Vec<Edit> = own.iter().flat_map(|clamp| clamp.moved_to(race, end, square)).collect();
    let stop = |position: AstNode, site: AstNode| {
        let (position, square) = (position.text(), race.spell(square, site));
        if_then(
            &format!("{position} {} {square}", if end == ClampedEnd::Start { '<' } else { '>' }),
            &format!("{position} = {square};"),
        )
    };
    let is_variable = |node: &AstNode| race.is_position(*node) && node.variable().is_some();
    let is_clamped =
        |position: AstNode| own.iter().any(|clamp| clamp.subject.downwards().any(|part| part.key() == position.key()));

    // In each method that moves a racer, after the last statement that does.
    let (mut lacking, mut everywhere) = (Vec::new(), Vec::new());
    let tick = race.tick();
    let methods = race.code.routines().filter(|method| tick.first().is_none_or(|first| !method.contains(*first)));
    for statements in methods.filter_map(|method| method.get("body")).map(AstNode::statements).chain([tick.clone()]) {
        let moved = |statement: AstNode<'_>| -> Vec<String> {
            let changes = statement.downwards().filter(|change| {
                change.get("right").is_none_or(|value| value.number().is_none()) || change.word("operator") != "="
            });
            changes.filter_map(AstNode::target).filter(is_variable).map(AstNode::key).collect()
        };
        let keys: indexmap::IndexSet<String> = statements.iter().flat_map(|statement| moved(*statement)).collect();
        for key in keys {
            let Some(&last) = statements.iter().rev().find(|statement| moved(**statement).contains(&key)) else {
                continue;
            };
            let Some(position) = last.downwards().find(|node| is_variable(node) && node.key() == key) else { continue };
            if last.is("return_statement") {
                continue;
            }
            let edit = last.insert_after(&stop(position, last));
            lacking.extend((!is_clamped(position)).then(|| edit.clone()));
            everywhere.push(edit);
        }
    }
    // A clamp that exists may lie where the move does not pass it, so the second patch adds one to every move.
    [lacking, everywhere]
        .into_iter()
        .map(|edits| Patch::new(&words, edits.into_iter().chain(corrections.clone())))
        .collect()
}

/// Ways to make the race end `by` squares further on.
fn moved_finish(race: &RaceCode, by: i64) -> Vec<Patch> {
    let (finish, tests) = (race.finish(), race.finish_tests());
    let words = format!("End the race on square {}.", race.spec.race.squares);
    let off = tests.iter().filter(|test| test.threshold() == finish);
    let by_tests = off.map(|test| {
        if by.abs() == 1 { test.shift(by) } else { test.bound.replace(race.spell(test.value + by, test.node)) }
    });
    let far_clamps = clamps(race, ClampedEnd::Finish);
    let with_clamps =
        far_clamps.iter().flat_map(|clamp| clamp.moved_to(race, ClampedEnd::Finish, finish + by)).chain(by_tests);
    let mut patches = vec![Patch::new(&words, with_clamps)];

    // The tests may be right for a track that is counted from the other number. With `>` or `<=`, they are likelier wrong.
    let start = race.origin() - by;
    if (0..=1).contains(&start) {
        let moved_clamps = clamps(race, ClampedEnd::Start);
        let moved_clamps = moved_clamps.iter().flat_map(|clamp| clamp.moved_to(race, ClampedEnd::Start, start));
        let patch = Patch::new(
            format!("Count the squares from {start}."),
            started_at(race, start).into_iter().chain(moved_clamps),
        );
        patches.insert(usize::from(tests.iter().any(|test| matches!(test.operator, ">" | "<="))), patch);
    }
    // A track of quite another length has that length all over the program, and not only in the tests for the finish.
    let is_length = |literal: &AstNode| literal.number().is_some_and(|value| value.abs_diff(finish) <= 1);
    let is_die = |literal: &AstNode| literal.upwards().any(|outer| outer.is_draw() || outer.callee().is_some());
    let lengths = race.code.all("decimal_integer_literal").filter(|literal| is_length(literal) && !is_die(literal));
    let everywhere = Patch::new(&words, lengths.map(|literal| literal.shift(by)));
    let has_right_constant = tests.iter().any(|test| race.spell(finish + by, test.node).parse::<i64>().is_err());
    patches.insert(if by.abs() > 1 && !has_right_constant { 0 } else { patches.len() }, everywhere);
    patches
}

/// The position of the first square, as most of the code has it.
pub fn first_position(race: &RaceCode) -> i64 {
    let walls = clamps(race, ClampedEnd::Start).into_iter().filter_map(|clamp| clamp.value.number());
    let starts = race.starts().into_iter().filter_map(AstNode::number);
    let finishes = race.finish_tests().into_iter().map(|test| test.threshold() - race.spec.race.squares + 1);
    let votes = Vec::from_iter(walls.chain(starts).chain(finishes));
    [0, 1].into_iter().max_by_key(|first| votes.iter().filter(|vote| *vote == first).count()).unwrap_or(1)
}

fn wrong_clamps<'a>(race: &RaceCode<'a>, end: ClampedEnd, square: i64) -> Vec<AstNode<'a>> {
    let wrong = |clamp: Clamp<'a>| {
        let is_turned = clamp
            .value
            .upwards()
            .nth(2)
            .is_some_and(|call| call.word("name") == if end == ClampedEnd::Start { "min" } else { "max" });
        match clamp.test {
            _ if is_turned || clamp.value.number() != Some(square) => Some(clamp.value),
            test => test.filter(|_| !clamp.moved_to(race, end, square).is_empty()).map(|test| test.node),
        }
    };
    clamps(race, end).into_iter().filter_map(wrong).collect()
}

/// The limits that do not stop a racer on the first square.
pub fn wrong_at_the_start<'a>(race: &RaceCode<'a>) -> Vec<AstNode<'a>> {
    wrong_clamps(race, ClampedEnd::Start, first_position(race))
}

/// The limits and tests that take another square for the last.
pub fn wrong_at_the_finish<'a>(race: &RaceCode<'a>) -> Vec<AstNode<'a>> {
    let last = first_position(race) + race.spec.race.squares - 1;
    let is_kept_on_the_track = clamps(race, ClampedEnd::Finish).len() > 1;
    let is_wrong = |test: &ConstantTest| {
        test.is_true_for(last) == test.is_true_for(last - 1)
            || !is_kept_on_the_track && test.is_true_for(last) != test.is_true_for(last + 1)
    };
    let tests = race.finish_tests().into_iter().filter(|test| race.is_position(test.subject.bare()) && is_wrong(test));
    // A constant that is not the track's length is wrong where it is declared.
    let constant = |test: &ConstantTest<'a>| {
        let declared = Some(test.bound.bare()).filter(|bound| bound.is("identifier"))?.declaration()?;
        Some(declared).filter(|_| test.value != last && test.value != race.spec.race.squares)
    };
    let tests = tests.map(|test| constant(&test).unwrap_or(test.node));
    tests.chain(wrong_clamps(race, ClampedEnd::Finish, last)).collect()
}

/// The tests that put a racer back on an end of the track when it is not past that end, and so spoil every move.
pub fn reversed_limits<'a>(race: &RaceCode<'a>) -> Vec<AstNode<'a>> {
    let tests = |end: ClampedEnd, sign: char| {
        clamps(race, end).into_iter().filter_map(|clamp| clamp.test).filter(move |test| test.operator.starts_with(sign))
    };
    tests(ClampedEnd::Start, '>').chain(tests(ClampedEnd::Finish, '<')).map(|test| test.node).collect()
}
