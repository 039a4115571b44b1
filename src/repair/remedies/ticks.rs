//! The race's loop: when it ends, what it counts, and what happens in each round.

use super::Case;
use super::race::{Message, Race};
use crate::repair::code::Node;
use crate::repair::edit::{Edit, Patch};
use crate::repair::meaning::Test;
use crate::repair::slips::fresh_name;

pub fn remedies(case: &Case, race: &Race) -> Vec<Patch> {
    let Some(round) = race.round else { return Vec::new() };
    let patches = match case.finding.rule.as_str() {
        "tick-limit" if race.terms.race.tick_limits.is_empty() => vec![no_limit(race, round)],
        "tick-limit" => vec![counted_once(race), limit_value(race), limit_test(race, round)],
        "wrong-time" => [counted_once(race)].into_iter().chain(time(case, race)).collect(),
        "races-on" | "ends-early" | "race-missing" | "race-breaks" => {
            vec![
                passed_finish(race),
                stop_test(race, round),
                tested_after_moves(race),
                no_limit(race, round).filter(|_| race.terms.race.tick_limits.is_empty()),
            ]
        }
        "racer-not-moved" => vec![
            unguarded(race, |statement| race.moves(statement) != [false; 2]),
            other_call(race),
            moved_together(race),
            results_after_moves(race),
        ],
        "frame-missing" => frames(race, round),
        "race-repeats" => vec![once(race, round)],
        _ => Vec::new(),
    };
    patches.into_iter().flatten().collect()
}

/// The name of the ticks' counter, and the edits that add one if there is none.
pub fn counted(race: &Race) -> Option<(String, Vec<Edit>)> {
    if let Some(counter) = race.counter() {
        return Some((counter.text().to_owned(), Vec::new()));
    }
    let (round, first) = (race.round?, *race.round?.get("body")?.statements().first()?);
    let name = fresh_name(round, "ticks");
    let edits = vec![round.insert_before(&format!("int {name} = 0;")), first.insert_before(&format!("{name}++;"))];
    Some((name, edits))
}

/// Makes the counter go up by exactly one in each tick.
fn counted_once(race: &Race) -> Option<Patch> {
    let words = "Count each tick once.";
    let Some(counter) = race.counter() else {
        let timed =
            race.saying(Message::Elapsed).into_iter().filter_map(Node::statement).chain(race.round?.get("condition"));
        let is_idle = |name: &Node| name.number().is_some_and(|value| value <= 1) && name.role() != "name";
        let idle = timed.flat_map(|part| part.all("identifier")).find(is_idle)?;
        let last = race.tick().into_iter().rfind(|statement| race.moves(*statement) != [false; 2])?;
        return Some(Patch::new(words, [last.insert_after(&format!("{}++;", idle.text()))]));
    };
    let counts: Vec<Node> =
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
        extra.map(Node::remove).chain(wrong_way.map(|count| count.replace(format!("{}++", counter.text())))),
    ))
}

fn limit_tests<'a>(race: &Race<'a>) -> Vec<Test<'a>> {
    let counter = race.counter().map(Node::key);
    let is_on_counter =
        |test: &Test| test.subject.downwards().any(|part| Some(part.key()) == counter) && test.value > 2;
    race.code.nodes().filter_map(Test::read).filter(is_on_counter).collect()
}

fn limit_value(race: &Race) -> Option<Patch> {
    let limits = &race.terms.race.tick_limits;
    let limit = *limits.first()? as i64;
    let wrong = limit_tests(race).into_iter().filter(|test| !limits.contains(&(test.value as usize)));
    let edits = wrong.map(|test| match test.bound.definition() {
        Some(value) if test.value != race.terms.race.squares => value.replace(limit.to_string()),
        _ => test.bound.replace(race.spell(limit, test.node)),
    });
    Some(Patch::new(format!("Stop the race after {limit} ticks."), edits))
}

fn limit_test(race: &Race, round: Node) -> Option<Patch> {
    let limits = || race.terms.race.tick_limits.iter().map(|limit| race.spell(*limit as i64, round));
    let limit = limits().min_by_key(|spelt| spelt.parse::<i64>().is_ok())?;
    let ((counter, mut edits), condition) = (counted(race)?, round.condition()?);
    let test = format!("{counter} < {limit}");
    edits.push(match limit_tests(race).into_iter().find(|test| condition.holds(test.node)) {
        Some(own) => own.node.replace(test),
        None => and(condition, &test),
    });
    Some(Patch::new(format!("Stop the race after {limit} ticks."), edits))
}

fn no_limit(race: &Race, round: Node) -> Option<Patch> {
    let (condition, finish) = (round.condition()?, race.spell(race.finish(), round));
    let nobody_home = race.pair(round)?.map(|position| format!("{} < {finish}", position.text())).join(" && ");
    let is_limited = condition.all("identifier").any(Node::is_counter);
    is_limited.then(|| Patch::new("Go on until a racer reaches the finish.", [condition.replace(nobody_home)]))
}

fn and(condition: Node, more: &str) -> Edit {
    condition.replace(match condition.word("operator") {
        _ if condition.is("true") => more.to_owned(),
        "||" => format!("({}) && {more}", condition.text()),
        _ => format!("{} && {more}", condition.text()),
    })
}

/// A racer may jump over the last square.
fn passed_finish(race: &Race) -> Option<Patch> {
    let exact = race.finish_tests().into_iter().filter(|test| matches!(test.operator, "==" | "!="));
    let edits = exact.map(|test| test.with_operator(if test.operator == "==" { ">=" } else { "<" }));
    Some(Patch::new("Ask whether a racer has reached or passed the finish.", edits))
}

/// Makes the loop go on just while nobody is home.
fn stop_test(race: &Race, round: Node) -> Option<Patch> {
    let (condition, finish) = (round.condition()?, race.spell(race.finish(), round));
    let nobody_home = race.pair(round)?.map(|position| format!("{} < {finish}", position.text()));
    let is_about_positions = |term: &Node| term.reached().any(|part| race.is_position(part)) || term.is("true");
    let terms = condition.terms("&&").into_iter().flat_map(|term| term.terms("||")).flat_map(|term| term.terms("&&"));
    let kept = terms.filter(|term| !is_about_positions(term)).map(|term| term.text().to_owned());
    let text = nobody_home.into_iter().chain(kept).collect::<Vec<_>>().join(" && ");
    Some(Patch::new("Go on only while neither racer has reached the finish.", [condition.replace(text)]))
}

/// For a loop that looks for a winner before the racers move, and then moves them all the same.
fn tested_after_moves(race: &Race) -> Option<Patch> {
    let verdicts = race.verdicts();
    let arms =
        verdicts.iter().filter_map(|text| text.statement()?.parent()).filter(|arm| arm.is("block") && !arm.leaves());
    let in_round = |arm: &Node| arm.upwards().find(|outer| outer.is_loop()) == race.round && arm.role() != "body";
    Some(Patch::new(
        "Leave the loop once the result is printed.",
        arms.filter(in_round).map(|arm| arm.append("break;")),
    ))
}

/// Frees a statement of the tick from the `if` around it.
fn unguarded(race: &Race, is_meant: impl Fn(Node) -> bool) -> Option<Patch> {
    let is_call =
        |statement: &Node| statement.is("expression_statement") && statement.reach().len() > 1 && is_meant(*statement);
    let guards = race.tick().into_iter().filter(|guard| guard.is("if_statement") && guard.get("alternative").is_none());
    let edits = guards.filter_map(|guard| {
        let inside = guard.get("consequence")?.statements();
        let code = inside.iter().map(|statement| statement.lifted()).collect::<Vec<_>>().join("\n");
        let keeps_comments = !guard.downwards().any(Node::is_comment);
        (inside.iter().any(is_call) && keeps_comments && !guard.get("consequence")?.leaves())
            .then(|| guard.replace(guard.laid_out(&code)))
    });
    Some(Patch::new("Do this in every tick.", edits))
}

/// Calls the move that is never called, in place of a second call of the other.
fn other_call(race: &Race) -> Option<Patch> {
    let tick = race.tick();
    let calls: Vec<Node> =
        tick.iter().copied().filter(|statement| statement.is("expression_statement") && statement.draws()).collect();
    let repeated =
        calls.iter().find(|call| calls.iter().any(|earlier| earlier.precedes(**call) && earlier.text() == call.text()));
    let words = "Move each racer once in each tick.";
    let Some(idle) = (0..2).find(|racer| tick.iter().all(|statement| !race.moves(*statement)[*racer])) else {
        return Some(Patch::new(words, [repeated?.remove()]));
    };
    let (model, pair) = (*calls.first()?, race.pair(*calls.first()?));
    let twin = |name: Node| match (name.parent().and_then(Node::callee), pair) {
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
fn moved_together(race: &Race) -> Option<Patch> {
    let tick = race.tick();
    let verdicts = race.verdicts();
    let ends = |statement: &Node| {
        statement.downwards().any(|node| {
            verdicts.contains(&node) || node.is("if_statement") && node.get("consequence").is_some_and(Node::leaves)
        })
    };
    let first_move = tick.iter().position(|statement| race.moves(*statement) != [false; 2])?;
    let early = *tick[first_move..].iter().find(|statement| ends(statement))?;
    let last_move = *tick.iter().rfind(|statement| race.moves(**statement) != [false; 2] && !ends(statement))?;
    let edits = [early.remove(), last_move.insert_after(&early.lifted())];
    early.precedes(last_move).then(|| Patch::new("Let both racers move before you look for a winner.", edits))
}

/// Takes the test for a win out of each move, and puts it after both.
fn results_after_moves(race: &Race) -> Option<Patch> {
    let moves: Vec<Node> = race.tick().into_iter().filter(|statement| race.moves(*statement) != [false; 2]).collect();
    let in_a_move =
        |choice: &Node| moves.iter().any(|statement| statement.reach()[1..].iter().any(|method| method.holds(*choice)));
    let mut tests: Vec<Node> =
        race.verdicts().into_iter().filter_map(Node::guard).map(Node::chain_head).filter(in_a_move).collect();
    tests.dedup();
    let code = tests.iter().map(|test| test.lifted()).collect::<Vec<_>>().join("\n");
    let edits =
        tests.iter().map(|test| test.remove()).chain([moves.last().filter(|_| !tests.is_empty())?.insert_after(&code)]);
    Some(Patch::new("Let both racers move before you look for a winner.", edits))
}

fn time(case: &Case, race: &Race) -> Vec<Option<Patch>> {
    let (Some((expected, actual)), Some(counter)) = (case.numbers(), race.counter()) else { return Vec::new() };
    let lines =
        race.saying(Message::Elapsed).into_iter().filter_map(|text| text.upwards().find(|call| call.is_print()));
    let printed: Vec<Node> = lines
        .flat_map(Node::arguments)
        .flat_map(|argument| argument.terms("+"))
        .filter(|part| part.quoted().is_none())
        .collect();
    let words = "Print the number of ticks as the time.";
    let outermost = |part: &Node<'_>| {
        part.range().start - usize::from(part.parent().is_some_and(|outer| outer.is("parenthesized_expression")))
    };
    let plain = printed.first().zip(printed.last()).filter(|(first, last)| first.statement() == last.statement()).map(
        |(first, last)| {
            let start = outermost(first).min(
                first
                    .upwards()
                    .take(3)
                    .filter(|outer| outer.is("parenthesized_expression"))
                    .map(|outer| outer.range().start)
                    .min()
                    .unwrap_or(usize::MAX),
            );
            let end = last
                .upwards()
                .take(3)
                .filter(|outer| outer.is("parenthesized_expression"))
                .map(|outer| outer.range().end)
                .max()
                .unwrap_or(last.range().end);
            Patch::new(words, [first.splice(start..end, counter.text())])
        },
    );
    let by = Some(expected - actual).filter(|by| by.abs() <= 2);
    let first_value = by.map(|by| {
        Patch::new("Start the count at the right number.", counter.values().into_iter().map(|first| first.shift(by)))
    });
    let shifted =
        by.map(|by| Patch::new(words, printed.iter().map(|part| part.replace(format!("({})", part.plus(by))))));
    vec![plain, first_value, shifted]
}

fn frames(race: &Race, round: Node) -> Vec<Option<Patch>> {
    let is_drawing = |statement: Node| {
        statement.is("expression_statement")
            && race.shows(statement)
            && !statement.draws()
            && statement.reach().len() > 1
    };
    let calls: Vec<Node> = race.code.nodes().filter(|statement| is_drawing(*statement)).collect();
    let never_called =
        race.code.routines().find(|method| race.shows(*method) && !method.draws() && method.parameters().is_empty());
    let in_round = calls.iter().find(|call| round.reached().any(|node| node == **call));
    let code = in_round
        .or(calls.first())
        .map(|call| call.text().to_owned())
        .or(never_called.map(|method| format!("{}();", method.word("name"))));
    let Some(code) = code else { return Vec::new() };
    let last_move = race.tick().into_iter().rfind(|statement| race.moves(*statement) != [false; 2]);
    let each_tick = last_move
        .filter(|_| in_round.is_none())
        .map(|last| Patch::new("Draw the track in each tick.", [last.insert_after(&code)]));
    vec![
        unguarded(race, is_drawing),
        each_tick,
        Some(Patch::new("Draw the track before the first move.", [round.insert_before(&code)])),
    ]
}

/// Drops the second of two statements that each run a whole race.
fn once(race: &Race, round: Node) -> Option<Patch> {
    let runs = |statement: &Node| !statement.holds(round) && statement.reach().iter().any(|method| method.holds(round));
    let starts: Vec<Node> = race.code.main()?.get("body")?.statements().into_iter().filter(runs).collect();
    Some(Patch::new("Run the race once.", starts.into_iter().skip(1).map(Node::remove)))
}
