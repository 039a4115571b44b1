//! Remedies for the race's loop: when it ends, what it counts, and what happens in each round.

use super::FindingInCode;
use crate::repair::ast::AstNode;
use crate::repair::meaning::ConstantTest;
use crate::repair::race_code::{RaceCode, ResultText};
use crate::repair::revision::{Edit, Patch};
use crate::repair::slips::fresh_name;

/// A counter that starts at the wrong number is off by no more than this. A greater error has another cause.
const MOST_MISCOUNT: i64 = 2;

pub fn remedies(fault: &FindingInCode, race: &RaceCode) -> Vec<Patch> {
    let Some(race_loop) = race.race_loop else { return Vec::new() };
    let patches = match fault.finding.rule.as_str() {
        "tick-limit" if race.spec.race.tick_limits.is_empty() => vec![no_limit(race, race_loop)],
        "tick-limit" => vec![counted_once(race), limit_value(race), limit_test(race, race_loop)],
        "wrong-time" => vec![counted_once(race), counter_as_time(race), first_count(fault, race)],
        "races-on" | "ends-early" | "race-missing" | "race-breaks" => {
            vec![
                passed_finish(race),
                stop_test(race, race_loop),
                no_limit(race, race_loop).filter(|_| race.spec.race.tick_limits.is_empty()),
            ]
        }
        "racer-not-moved" => vec![
            unguarded(race, |statement| race.moves(statement) != [false; 2]),
            other_call(race),
            moved_together(race),
            results_after_moves(race),
        ],
        "frame-missing" => frames(race, race_loop),
        _ => Vec::new(),
    };
    patches.into_iter().flatten().collect()
}

/// The name of the ticks' counter, and the edits that add one if there is none.
pub fn counted(race: &RaceCode) -> Option<(String, Vec<Edit>)> {
    if let Some(counter) = race.counter() {
        return Some((counter.text().to_owned(), Vec::new()));
    }
    let (race_loop, first) = (race.race_loop?, *race.race_loop?.get("body")?.statements().first()?);
    let name = fresh_name(race_loop, "ticks");
    let edits = vec![race_loop.insert_before(&format!("int {name} = 0;")), first.insert_before(&format!("{name}++;"))];
    Some((name, edits))
}

/// Makes the counter go up by exactly one in each tick.
fn counted_once(race: &RaceCode) -> Option<Patch> {
    let words = "Count each tick once.";
    let Some(counter) = race.counter() else {
        let timed = race
            .saying(ResultText::Elapsed)
            .into_iter()
            .filter_map(AstNode::statement)
            .chain(race.race_loop?.get("condition"));
        let is_idle = |name: &AstNode| name.number().is_some_and(|value| value <= 1) && name.role() != "name";
        let idle = timed.flat_map(|part| part.all("identifier")).find(is_idle)?;
        let last = race.tick().into_iter().rfind(|statement| race.moves(*statement) != [false; 2])?;
        return Some(Patch::new(words, [last.insert_after(&format!("{}++;", idle.text()))]));
    };
    let counts: Vec<AstNode> =
        counter.declaration()?.writes().into_iter().filter(|write| write.increment().is_some()).collect();
    let goes_up = counter.values().iter().all(|first| first.number().is_some_and(|first| first <= 1));
    let wrong_way = counts.first().filter(|count| goes_up && count.increment() != Some(1));
    let extra = counts
        .iter()
        .skip(1)
        .filter_map(|count| count.statement())
        .filter(|statement| statement.is("expression_statement"));
    Some(Patch::new(
        words,
        extra.map(AstNode::remove).chain(wrong_way.map(|count| count.replace(format!("{}++", counter.text())))),
    ))
}

/// The comparisons of the counter with a limit. One with a tiny number looks for the first tick instead.
fn limit_tests<'a>(race: &RaceCode<'a>) -> Vec<ConstantTest<'a>> {
    let counter = race.counter().map(AstNode::key);
    let is_on_counter = |test: &ConstantTest| {
        test.subject.downwards().any(|part| Some(part.key()) == counter) && test.value > MOST_MISCOUNT
    };
    race.code.nodes().filter_map(ConstantTest::read).filter(is_on_counter).collect()
}

/// The one number that stops the race at the wrong tick.
pub fn wrong_limit<'a>(race: &RaceCode<'a>) -> Option<AstNode<'a>> {
    let is_allowed = |value: i64| race.spec.race.tick_limits.iter().any(|limit| value.abs_diff(*limit as i64) <= 1);
    let mut wrong = limit_tests(race).into_iter().filter(|test| !is_allowed(test.value));
    let first = wrong.next()?;
    let has_own_constant = first.value != race.spec.race.squares && !race.spec.race.tick_limits.is_empty();
    first.bound.definition().filter(|_| has_own_constant).or(wrong.next().is_none().then_some(first.node))
}

fn limit_value(race: &RaceCode) -> Option<Patch> {
    let limits = &race.spec.race.tick_limits;
    let limit = *limits.first()? as i64;
    let wrong = limit_tests(race).into_iter().filter(|test| !limits.contains(&(test.value as usize)));
    let edits = wrong.map(|test| match test.bound.definition() {
        Some(value) if test.value != race.spec.race.squares => value.replace(limit.to_string()),
        _ => test.bound.replace(race.spell(limit, test.node)),
    });
    Some(Patch::new(format!("Stop the race after {limit} ticks."), edits))
}

fn limit_test(race: &RaceCode, race_loop: AstNode) -> Option<Patch> {
    let limits = || race.spec.race.tick_limits.iter().map(|limit| race.spell(*limit as i64, race_loop));
    let limit = limits().min_by_key(|spelt| spelt.parse::<i64>().is_ok())?;
    let ((counter, mut edits), condition) = (counted(race)?, race_loop.condition()?);
    let test = format!("{counter} < {limit}");
    edits.push(match limit_tests(race).into_iter().find(|test| condition.contains(test.node)) {
        Some(own) => own.node.replace(test),
        None => and(condition, &test),
    });
    Some(Patch::new(format!("Stop the race after {limit} ticks."), edits))
}

fn no_limit(race: &RaceCode, race_loop: AstNode) -> Option<Patch> {
    let (condition, finish) = (race_loop.condition()?, race.spell(race.finish(), race_loop));
    let unfinished = race.pair(race_loop)?.map(|position| format!("{} < {finish}", position.text())).join(" && ");
    let is_limited = condition.all("identifier").any(AstNode::is_counter);
    is_limited.then(|| Patch::new("Go on until a racer reaches the finish.", [condition.replace(unfinished)]))
}

fn and(condition: AstNode, more: &str) -> Edit {
    condition.replace(match condition.word("operator") {
        _ if condition.is("true") => more.to_owned(),
        "||" => format!("({}) && {more}", condition.text()),
        _ => format!("{} && {more}", condition.text()),
    })
}

/// Replaces `==` and `!=` in tests for the finish, because a racer may jump over the last square.
fn passed_finish(race: &RaceCode) -> Option<Patch> {
    let exact = race.finish_tests().into_iter().filter(|test| matches!(test.operator, "==" | "!="));
    let edits = exact.map(|test| test.with_operator(if test.operator == "==" { ">=" } else { "<" }));
    Some(Patch::new("Ask whether a racer has reached or passed the finish.", edits))
}

/// Makes the loop go on only while nobody has finished.
fn stop_test(race: &RaceCode, race_loop: AstNode) -> Option<Patch> {
    let (condition, finish) = (race_loop.condition()?, race.spell(race.finish(), race_loop));
    let unfinished = race.pair(race_loop)?.map(|position| format!("{} < {finish}", position.text()));
    let is_about_positions = |term: &AstNode| term.reached().any(|part| race.is_position(part)) || term.is("true");
    let terms = condition.terms("&&").into_iter().flat_map(|term| term.terms("||")).flat_map(|term| term.terms("&&"));
    let kept = terms.filter(|term| !is_about_positions(term)).map(|term| term.text().to_owned());
    let text = unfinished.into_iter().chain(kept).collect::<Vec<_>>().join(" && ");
    Some(Patch::new("Go on only while neither racer has reached the finish.", [condition.replace(text)]))
}

/// Frees a statement of the tick from the `if` around it.
fn unguarded(race: &RaceCode, is_meant: impl Fn(AstNode) -> bool) -> Option<Patch> {
    let is_call = |statement: &AstNode| {
        statement.is("expression_statement") && statement.reach().len() > 1 && is_meant(*statement)
    };
    let guards = race.tick().into_iter().filter(|guard| guard.is("if_statement") && guard.get("alternative").is_none());
    let edits = guards.filter_map(|guard| {
        let inside = guard.get("consequence")?.statements();
        let code = inside.iter().map(|statement| statement.unindented()).collect::<Vec<_>>().join("\n");
        let keeps_comments = !guard.downwards().any(AstNode::is_comment);
        (inside.iter().any(is_call) && keeps_comments && !guard.get("consequence")?.leaves())
            .then(|| guard.replace(guard.laid_out(&code)))
    });
    Some(Patch::new("Do this in every tick.", edits))
}

/// Calls the move that is never called, in place of a second call of the other.
fn other_call(race: &RaceCode) -> Option<Patch> {
    let tick = race.tick();
    let calls: Vec<AstNode> =
        tick.iter().copied().filter(|statement| statement.is("expression_statement") && statement.draws()).collect();
    let repeated =
        calls.iter().find(|call| calls.iter().any(|earlier| earlier.precedes(**call) && earlier.text() == call.text()));
    let words = "Move each racer once in each tick.";
    let Some(idle) = (0..2).find(|racer| tick.iter().all(|statement| !race.moves(*statement)[*racer])) else {
        return Some(Patch::new(words, [repeated?.remove()]));
    };
    let (model, pair) = (*calls.first()?, race.pair(*calls.first()?));
    let twin = |name: AstNode| match (name.parent().and_then(AstNode::callee), pair) {
        (Some(_), _) if name.role() == "name" && race.named(name.text()).is_some() => race
            .code
            .routines()
            .find(|method| race.named(method.word("name")) == Some(idle) && method.draws())
            .map(|method| method.word("name")),
        (_, Some(pair)) if race.is_position(name) => Some(pair[idle].text()),
        _ => race
            .code
            .all("variable_declarator")
            .map(|declared| declared.word("name"))
            .find(|other| race.named(other) == Some(idle) && name.role() == "object"),
    };
    let names = model.all("identifier").filter_map(|name| Some((name.text(), twin(name)?)));
    let code = names.fold(model.text().to_owned(), |code, (own, other)| code.replace(own, other));
    Some(Patch::new(words, [repeated.map_or_else(|| model.insert_after(&code), |second| second.replace(code.clone()))]))
}

/// Moves the second racer before anyone looks for a winner.
fn moved_together(race: &RaceCode) -> Option<Patch> {
    let tick = race.tick();
    let verdicts = race.verdicts();
    let ends = |statement: &AstNode| {
        statement.downwards().any(|node| {
            verdicts.contains(&node) || node.is("if_statement") && node.get("consequence").is_some_and(AstNode::leaves)
        })
    };
    let first_move = tick.iter().position(|statement| race.moves(*statement) != [false; 2])?;
    let early = *tick[first_move..].iter().find(|statement| ends(statement))?;
    let last_move = *tick.iter().rfind(|statement| race.moves(**statement) != [false; 2] && !ends(statement))?;
    let edits = [early.remove(), last_move.insert_after(&early.unindented())];
    early.precedes(last_move).then(|| Patch::indivisible("Let both racers move before you look for a winner.", edits))
}

/// Takes the test for a win out of each move, and puts it after both.
fn results_after_moves(race: &RaceCode) -> Option<Patch> {
    let moves: Vec<AstNode> =
        race.tick().into_iter().filter(|statement| race.moves(*statement) != [false; 2]).collect();
    let in_a_move = |choice: &AstNode| {
        moves.iter().any(|statement| statement.reach()[1..].iter().any(|method| method.contains(*choice)))
    };
    let mut tests: Vec<AstNode> =
        race.verdicts().into_iter().filter_map(AstNode::guard).map(AstNode::chain_head).filter(in_a_move).collect();
    tests.dedup();
    let code = tests.iter().map(|test| test.unindented()).collect::<Vec<_>>().join("\n");
    let edits =
        tests.iter().map(|test| test.remove()).chain([moves.last().filter(|_| !tests.is_empty())?.insert_after(&code)]);
    Some(Patch::indivisible("Let both racers move before you look for a winner.", edits))
}

/// Prints the counter itself, in place of whatever the time line works out.
fn counter_as_time(race: &RaceCode) -> Option<Patch> {
    let print = race.saying(ResultText::Elapsed).first()?.upwards().find(|call| call.is_print())?;
    let mut parts = print.arguments().into_iter().flat_map(|argument| argument.terms("+"));
    let first = parts.find(|part| part.quoted().is_none())?;
    let last = parts.take_while(|part| part.quoted().is_none()).last().unwrap_or(first);
    let whole = first.upwards().find(|outer| outer.contains(last))?;
    // Without brackets around them, the terms are joined to the text one by one, and no node holds just these.
    let range =
        if whole.downwards().any(AstNode::is_text) { first.range().start..last.range().end } else { whole.range() };
    Some(Patch::new("Print the number of ticks as the time.", [first.splice(range, race.counter()?.text())]))
}

fn first_count(fault: &FindingInCode, race: &RaceCode) -> Option<Patch> {
    let by = fault.numbers().map(|(expected, found)| expected - found).filter(|by| by.abs() <= MOST_MISCOUNT)?;
    let edits = race.counter()?.values().into_iter().map(|first| first.shift(by));
    Some(Patch::new("Start the count at the right number.", edits))
}

fn frames(race: &RaceCode, race_loop: AstNode) -> Vec<Option<Patch>> {
    let is_drawing = |statement: AstNode| {
        statement.is("expression_statement")
            && race.shows(statement)
            && !statement.draws()
            && statement.reach().len() > 1
    };
    let calls: Vec<AstNode> = race.code.nodes().filter(|statement| is_drawing(*statement)).collect();
    let never_called =
        race.code.routines().find(|method| race.shows(*method) && !method.draws() && method.parameters().is_empty());
    let in_race_loop = calls.iter().find(|call| race_loop.reached().any(|node| node == **call));
    let code = in_race_loop
        .or(calls.first())
        .map(|call| call.text().to_owned())
        .or(never_called.map(|method| format!("{}();", method.word("name"))));
    let Some(code) = code else { return Vec::new() };
    let last_move = race.tick().into_iter().rfind(|statement| race.moves(*statement) != [false; 2]);
    let each_tick = last_move
        .filter(|_| in_race_loop.is_none())
        .map(|last| Patch::new("Draw the track in each tick.", [last.insert_after(&code)]));
    vec![
        unguarded(race, is_drawing),
        each_tick,
        Some(Patch::new("Draw the track before the first move.", [race_loop.insert_before(&code)])),
    ]
}
