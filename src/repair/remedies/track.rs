//! The start and the finish.

use super::race::Race;
use super::{Case, numbers_in};
use crate::repair::code::Node;
use crate::repair::edit::{Edit, Patch, if_then};
use crate::repair::meaning::Test;

/// A place where the code already keeps a position on the track.
struct Wall<'a> {
    /// `None` for `Math.min` and `Math.max`.
    test: Option<Test<'a>>,
    value: Node<'a>,
    subject: Node<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Start,
    Finish,
}

pub fn remedies(case: &Case, race: &Race) -> Vec<Patch> {
    let origin = race.origin();
    match case.finding.rule.as_str() {
        "start-square" => [1, 0].into_iter().map(|start| started_at(race, start)).collect(),
        "start-wall" => [origin, 1 - origin].into_iter().flat_map(|start| walled(race, End::Start, start)).collect(),
        "overshoot" | "drawing-crash" => {
            let last = origin + race.terms.race.squares - 1;
            let mut patches = walled(race, End::Finish, race.finish());
            patches.extend(walled(race, End::Finish, last).into_iter().filter(|_| last != race.finish()));
            patches.truncate(if case.finding.rule == "overshoot" { usize::MAX } else { 1 });
            patches
        }
        "races-on" if race.finish_tests().iter().any(|test| matches!(test.operator, "==" | "!=")) => {
            walled(race, End::Finish, race.finish()).into_iter().take(1).collect()
        }
        "finish-square" => {
            let found =
                case.numbers().map(|(_, found)| found).or_else(|| numbers_in(&case.finding.message).first().copied());
            moved_finish(
                race,
                found.map_or(origin + race.terms.race.squares - 1 - race.finish(), |found| {
                    race.terms.race.squares - found
                }),
            )
        }
        _ => Vec::new(),
    }
}

fn set_to(node: Node, value: i64) -> Option<Edit> {
    (node.number() != Some(value)).then(|| node.replace(value.to_string()))
}

fn started_at(race: &Race, start: i64) -> Patch {
    let mut edits: Vec<Edit> = race.starts().into_iter().filter_map(|value| set_to(value, start)).collect();
    let declared =
        race.code.nodes().filter(|node| race.is_position(*node) && node.is("identifier")).filter_map(Node::declaration);
    let is_unset = |field: &Node| {
        field.is_field()
            && field.get("value").is_none()
            && race.starts().iter().all(|value| !field.writes().iter().any(|write| write.holds(*value)))
    };
    edits.extend(declared.filter(is_unset).filter(|_| start != 0).map(|field| field.suffix(format!(" = {start}"))));
    Patch::new(format!("Start both racers at {start}."), edits)
}

fn walls<'a>(race: &Race<'a>, end: End) -> Vec<Wall<'a>> {
    let is_at_end = |value: Node| value.number().is_some_and(|value| (value > 2) == (end == End::Finish));
    let tested = race
        .tests()
        .into_iter()
        .filter_map(|test| Some(Wall { test: Some(test), value: race.limited_by(&test)?, subject: test.subject }));
    let calls = race.code.all("method_invocation").filter(|call| matches!(call.word("name"), "min" | "max"));
    let limited = calls.filter_map(|call| {
        let [one, other] = call.arguments()[..] else { return None };
        let (value, subject) = if one.number().is_some() { (one, other) } else { (other, one) };
        subject.downwards().any(|part| race.is_position(part)).then_some(Wall { test: None, value, subject })
    });
    tested
        .chain(limited)
        .filter(|wall| is_at_end(wall.test.map_or(wall.value, |test| test.bound)) && wall.value.number().is_some())
        .collect()
}

impl Wall<'_> {
    /// Edits that make it stop a racer at `square`.
    fn moved_to(&self, race: &Race, end: End, square: i64) -> Vec<Edit> {
        let write = |node: Node| {
            let off = square - node.number().unwrap_or(square);
            (off != 0).then(|| if off.abs() == 1 { node.shift(off) } else { node.replace(race.spell(square, node)) })
        };
        let (sign, beyond) = if end == End::Start { ("<", -1) } else { (">", 1) };
        let is_right =
            |test: &Test| (1..3).all(|by| test.holds(square + by * beyond) && !test.holds(square - by * beyond));
        let test = self.test.filter(|test| !is_right(test));
        let turned = test.filter(|test| !test.operator.starts_with(sign)).map(|test| test.with_operator(sign));
        write(self.value).into_iter().chain(test.and_then(|test| write(test.bound))).chain(turned).collect()
    }
}

/// Ways to stop both racers at one end of the track.
fn walled(race: &Race, end: End, square: i64) -> Vec<Patch> {
    let words = match end {
        End::Start => format!("Put a racer that slips below {square} back on {square}."),
        End::Finish => format!("Put a racer that jumps past {square} back on {square}."),
    };
    let own = walls(race, end);
    let corrections: Vec<Edit> = own.iter().flat_map(|wall| wall.moved_to(race, end, square)).collect();
    let stop = |position: Node, site: Node| {
        let (position, square) = (position.text(), race.spell(square, site));
        if_then(
            &format!("{position} {} {square}", if end == End::Start { '<' } else { '>' }),
            &format!("{position} = {square};"),
        )
    };
    let is_variable = |node: &Node| race.is_position(*node) && node.variable().is_some();
    let is_walled =
        |position: Node| own.iter().any(|wall| wall.subject.downwards().any(|part| part.key() == position.key()));

    // In each method that moves a racer, after the last statement that does.
    let (mut lacking, mut everywhere) = (Vec::new(), Vec::new());
    let tick = race.tick();
    let methods = race.code.routines().filter(|method| tick.first().is_none_or(|first| !method.holds(*first)));
    for statements in methods.filter_map(|method| method.get("body")).map(Node::statements).chain([tick.clone()]) {
        let moved = |statement: Node<'_>| -> Vec<String> {
            let changes = statement.downwards().filter(|change| {
                change.get("right").is_none_or(|value| value.number().is_none()) || change.word("operator") != "="
            });
            changes.filter_map(Node::target).filter(is_variable).map(Node::key).collect()
        };
        let keys: indexmap::IndexSet<String> = statements.iter().flat_map(|statement| moved(*statement)).collect();
        for key in keys {
            let Some(&last) = statements.iter().rev().find(|statement| moved(**statement).contains(&key)) else {
                continue;
            };
            let Some(position) = last.downwards().find(|node| is_variable(node) && node.key() == key) else { continue };
            let edit = match last.child().and_then(Node::target) {
                _ if last.is("return_statement") => continue,
                _ => last.insert_after(&stop(position, last)),
            };
            lacking.extend((!is_walled(position)).then(|| edit.clone()));
            everywhere.push(edit);
        }
    }
    // Beside the wall at the other end.
    let others = walls(race, if end == End::Start { End::Finish } else { End::Start });
    let beside = others.iter().filter(|wall| !is_walled(wall.subject)).filter_map(|wall| {
        let limit = race.spell(square, wall.value);
        let around = |value: Node| {
            value.replace(format!("Math.{}({}, {limit})", if end == End::Start { "max" } else { "min" }, value.text()))
        };
        let Some(test) = wall.test else { return Some(around(wall.subject)) };
        let choice = test.node.upwards().find(|outer| outer.condition().is_some())?;
        // A setter keeps the new value only in its other arm.
        let mut kept = choice.get("alternative").into_iter().flat_map(|arm| arm.all("assignment_expression"));
        if let Some(value) = kept.find_map(|set| set.get("right").filter(|value| value.key() == test.subject.key())) {
            return Some(around(value));
        }
        match choice.get("consequence")?.leaves() || choice.is("ternary_expression") {
            true => Some(around(
                choice
                    .get("alternative")
                    .filter(|_| choice.is("ternary_expression"))
                    .or_else(|| choice.routine()?.all("return_statement").last()?.child())?,
            )),
            false => Some(choice.chain_head().insert_after(&stop(test.subject, choice))),
        }
    });
    let beside: Vec<Edit> = beside.collect();
    // Once for both, after the moves of a tick.
    let last_move = tick
        .iter()
        .copied()
        .take_while(|statement| !race.shows(*statement) || Some(statement) == tick.first())
        .filter(|statement| race.moves(*statement) != [false; 2])
        .last();
    let in_tick = last_move.and_then(|last| {
        Some(vec![last.insert_after(&race.pair(last)?.map(|position| stop(position, last)).join("\n"))])
    });

    let mut additions = if corrections.is_empty() { vec![lacking, beside] } else { vec![lacking, Vec::new(), beside] };
    additions.extend([everywhere].into_iter().chain(in_tick));
    let patches = additions.into_iter().map(|edits| Patch::new(&words, edits.into_iter().chain(corrections.clone())));
    patches.filter(|patch| !patch.edits.is_empty()).collect()
}

fn moved_finish(race: &Race, by: i64) -> Vec<Patch> {
    let (finish, tests) = (race.finish(), race.finish_tests());
    let words = format!("End the race on square {}.", race.terms.race.squares);
    let off = tests.iter().filter(|test| test.threshold() == finish);
    let by_tests = off.map(|test| {
        if by.abs() == 1 { test.shift(by) } else { test.bound.replace(race.spell(test.value + by, test.node)) }
    });
    let by_tests: Vec<Edit> = by_tests.collect();
    let far_walls = walls(race, End::Finish);
    let with_walls =
        far_walls.iter().flat_map(|wall| wall.moved_to(race, End::Finish, finish + by)).chain(by_tests.clone());
    let mut patches = vec![Patch::new(&words, with_walls), Patch::new(&words, by_tests.clone())];

    // The tests may be right for a track that is counted from the other number.
    let start = race.origin() - by;
    if (0..=1).contains(&start) {
        let mut patch = started_at(race, start);
        patch.edits.extend(walls(race, End::Start).iter().flat_map(|wall| wall.moved_to(race, End::Start, start)));
        patch.words = format!("Count the squares from {start}.");
        patches.insert(usize::from(tests.iter().any(|test| matches!(test.operator, ">" | "<="))) * 2, patch);
    }
    // A track of quite another length has that length all over the program.
    let lengths = race
        .code
        .all("decimal_integer_literal")
        .filter(|literal| literal.number().is_some_and(|value| value.abs_diff(finish) <= 1));
    let is_die = |literal: &Node| literal.upwards().take(3).any(|outer| outer.is_draw() || outer.callee().is_some());
    let everywhere = Patch::new(&words, lengths.filter(|literal| !is_die(literal)).map(|literal| literal.shift(by)));
    patches.insert(
        if by.abs() > 1
            && race
                .spell(
                    finish + by,
                    race.round.unwrap_or(
                        tests
                            .first()
                            .map_or_else(|| race.code.nodes().next().expect("a program has a root"), |test| test.node),
                    ),
                )
                .parse::<i64>()
                .is_ok()
        {
            0
        } else {
            patches.len()
        },
        everywhere,
    );
    patches
}
