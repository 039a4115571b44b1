//! Remedies for who is announced as the winner.

mod timeouts;

use super::FindingInCode;
use crate::repair::ast::AstNode;
use crate::repair::edit::{escaped, if_then, println};
use crate::repair::race_code::{RaceCode, ResultText};
use crate::repair::revision::{Edit, Patch};
use timeouts::{leader_after_timeout, timeout, unchained_timeout};

/// The conditions of a race, written with the names that are valid at one place.
struct RaceConditions {
    positions: [String; 2],
    finish: String,
}

impl RaceConditions {
    fn at(race: &RaceCode, site: AstNode) -> Option<RaceConditions> {
        let positions = race.pair(site)?.map(|position| position.text().to_owned());
        Some(RaceConditions { positions, finish: race.spell(race.finish(), site) })
    }

    fn both(&self, operator: &str) -> String {
        self.positions.each_ref().map(|position| format!("{position} {operator} {}", self.finish)).join(" && ")
    }

    fn leads(&self, racer: usize) -> String {
        format!("{} > {}", self.positions[racer], self.positions[1 - racer])
    }

    fn level(&self) -> String {
        self.positions.join(" == ")
    }

    /// Announces whoever is ahead.
    fn leader(&self, race: &RaceCode) -> String {
        let wins = |racer| if_then(&self.leads(racer), &println(&race.spec.racer(racer).wins));
        format!("{} else {} else {{\n\t{}\n}}", wins(0), wins(1), println(&race.spec.output.tie))
    }
}

pub fn remedies(fault: &FindingInCode, race: &RaceCode) -> Vec<Patch> {
    let patches = match fault.finding.rule.as_str() {
        "tie-not-announced" => [chained(race), tie_first(race), new_tie(race), by_lead(race), as_finished(race)].into(),
        "wrong-winner" => vec![
            swapped(race).filter(|_| is_crossed(race)),
            chained(race),
            as_finished(race),
            by_lead(race),
            after_loop(race),
        ],
        "timeout-verdict" => vec![
            unchained_timeout(race),
            leader_after_timeout(race),
            swapped_at(fault, race),
            by_lead(race),
            chained(race),
        ],
        "timeout-not-announced" | "timeout-after-finish" => timeout(race),
        "ends-early" | "races-on" => vec![as_finished(race)],
        _ => Vec::new(),
    };
    patches.into_iter().flatten().collect()
}

/// The `if` or `?:` whose arms announce a result.
fn choices<'a>(race: &RaceCode<'a>) -> Vec<AstNode<'a>> {
    let mut choices: Vec<AstNode> = race.verdicts().into_iter().filter_map(AstNode::guard).collect();
    choices.dedup();
    choices
}

/// The one result that the first arm of a choice announces.
fn announced(race: &RaceCode, choice: AstNode) -> Option<ResultText> {
    let mut results = race.verdicts().into_iter().filter(|text| text.guard() == Some(choice));
    results.next().filter(|_| results.next().is_none()).and_then(|text| race.result_text(text))
}

/// Whether each win is announced just when the other racer is ahead.
fn is_crossed(race: &RaceCode) -> bool {
    let crossed = |choice: &AstNode| {
        let (Some(ResultText::Wins(racer)), Some((left, operator, _))) =
            (announced(race, *choice), choice.condition().and_then(AstNode::sides))
        else {
            return false;
        };
        race.owner(left) == Some(if operator.starts_with('<') { racer } else { 1 - racer })
    };
    let choices = choices(race);
    choices.iter().filter(|choice| announced(race, **choice) != Some(ResultText::Tie)).all(crossed)
}

fn exchange(race: &RaceCode, texts: Vec<AstNode>) -> Option<Patch> {
    let wins = |racer| texts.iter().find(|text| race.result_text(**text) == Some(ResultText::Wins(racer)));
    let (one, other) = wins(0).zip(wins(1))?;
    Some(Patch::indivisible("Exchange the two winners' lines.", [one.replace(other.text()), other.replace(one.text())]))
}

fn swapped(race: &RaceCode) -> Option<Patch> {
    exchange(race, race.verdicts())
}

/// Exchanges the winners in the choice that a finding points at.
fn swapped_at(fault: &FindingInCode, race: &RaceCode) -> Option<Patch> {
    let verdicts = race.verdicts();
    let shown = verdicts.iter().find(|text| fault.here.contains(text))?;
    let choice = shown.upwards().find(|outer| outer.condition().is_some())?.chain_head();
    exchange(race, verdicts.into_iter().filter(|text| choice.contains(*text)).collect())
}

/// Joins tests that follow each other, so that only one result is printed.
fn chained(race: &RaceCode) -> Option<Patch> {
    let choices = choices(race);
    let follows = |choice: &&AstNode| {
        let last = choice.previous().map(AstNode::chain_end);
        choice.role().is_empty()
            && last.is_some_and(|last| choices.contains(&last) && !last.get("consequence").is_some_and(AstNode::leaves))
    };
    let is_tie_first = announced(race, *choices.first()?) == Some(ResultText::Tie);
    let patch = Patch::new(
        "Join the tests for the result with else.",
        choices.iter().filter(follows).map(|choice| choice.prefix("else ")),
    );
    Some(patch).filter(|_| is_tie_first || race.saying(ResultText::Tie).is_empty() || choices.len() > 2)
}

/// Moves the test for a tie ahead of those that hide it.
fn tie_first(race: &RaceCode) -> Option<Patch> {
    let choices = choices(race);
    let (first, tie) =
        (*choices.first()?, *choices.iter().find(|choice| announced(race, **choice) == Some(ResultText::Tie))?);
    let parts = ["condition", "consequence"].into_iter().filter_map(|part| first.get(part).zip(tie.get(part)));
    let mut edits: Vec<Edit> =
        parts.flat_map(|(one, other)| [one.replace(other.text()), other.replace(one.text())]).collect();
    let later = choices
        .iter()
        .skip(1)
        .filter(|choice| choice.role().is_empty() && choice.previous().is_some_and(|before| before.is("if_statement")));
    edits.extend(
        later.filter(|_| !first.get("consequence").is_some_and(AstNode::leaves)).map(|choice| choice.prefix("else ")),
    );
    (first != tie).then(|| Patch::indivisible("Test for a tie before the wins.", edits))
}

/// Adds a test for a tie, with an arm like that of the first win.
fn new_tie(race: &RaceCode) -> Option<Patch> {
    let choices = choices(race);
    let first = *choices.first()?;
    let (phrases, arm, tie) = (RaceConditions::at(race, first)?, first.get("consequence")?, &race.spec.output.tie);
    let is_by_lead = first.condition()?.children().all(|side| race.is_position(side));
    let condition = if is_by_lead { phrases.level() } else { phrases.both(">=") };
    let words = "Test for a tie before the wins.";
    if announced(race, first) == Some(ResultText::Tie) {
        return Some(Patch::new(
            "Call it a tie when both racers have finished.",
            [first.condition()?.replace(condition)],
        ));
    } else if !first.is("if_statement") {
        return None;
    }
    let win = race.verdicts().into_iter().find(|text| arm.contains(*text))?;
    let statement = |line: AstNode| match line.contains(win) {
        true if line.child().is_some_and(AstNode::is_print) => println(tie),
        _ => line.unindented().replace(win.text(), &format!("\"{}\"", escaped(tie))),
    };
    let body = arm.statements().into_iter().map(statement).collect::<Vec<_>>().join("\n");
    let mut edits = vec![first.prefix(first.laid_out(&format!("{} else ", if_then(&condition, &body))))];
    let later = choices
        .iter()
        .skip(1)
        .filter(|choice| choice.role().is_empty() && choice.previous().is_some_and(|before| choices.contains(&before)));
    edits.extend(later.filter(|_| !arm.leaves()).map(|choice| choice.prefix("else ")));
    Some(Patch::new(words, edits))
}

/// Rewrites the condition of each result that `wanted` has one for.
fn reconditioned(
    race: &RaceCode,
    words: &str,
    wanted: impl Fn(&RaceConditions, ResultText, AstNode) -> Option<String>,
) -> Option<Patch> {
    let edits = choices(race).into_iter().filter_map(|choice| {
        let condition = choice.condition()?;
        let text = wanted(&RaceConditions::at(race, choice)?, announced(race, choice)?, choice)?;
        (text != condition.text()).then(|| condition.replace(text))
    });
    Some(Patch::new(words, edits))
}

fn by_lead(race: &RaceCode) -> Option<Patch> {
    reconditioned(race, "Decide the result by who is ahead.", |phrases, result, choice| {
        let (left, operator, right) = choice.condition()?.sides().unwrap_or((choice, "", choice));
        let says = |sign: &str, one: usize| {
            operator == sign && race.owner(left) == Some(one) && race.owner(right) == Some(1 - one)
        };
        let ends_the_race = race.race_loop.is_some_and(|race_loop| race_loop.reached().any(|node| node == choice))
            && !race.is_position(right);
        match result {
            _ if ends_the_race => None,
            ResultText::Wins(racer) => (!says("<", 1 - racer)).then(|| phrases.leads(racer)),
            _ => (!says("==", 1)).then(|| phrases.level()),
        }
    })
}

/// Makes each result that is decided at the finish ask whether its own racer has reached it.
fn as_finished(race: &RaceCode) -> Option<Patch> {
    let tests = race.finish_tests();
    reconditioned(race, "Ask whether the racer has reached or passed the finish.", |phrases, result, choice| {
        let condition = choice.condition()?;
        let own: Vec<_> = tests.iter().filter(|test| condition.contains(test.node)).collect();
        match (result, &own[..]) {
            (ResultText::Wins(racer), [test]) if test.node == condition => {
                let is_right = race.owner(test.subject) == Some(racer)
                    && test.operator.starts_with('>')
                    && test.threshold() == race.finish();
                (!is_right).then(|| format!("{} >= {}", phrases.positions[racer], phrases.finish))
            }
            (ResultText::Tie, [_, ..]) => Some(phrases.both(">=")),
            _ => None,
        }
    })
}

/// Adds the whole announcement to a program that has none.
fn after_loop(race: &RaceCode) -> Option<Patch> {
    let race_loop = race.race_loop.filter(|_| race.verdicts().is_empty())?;
    Some(Patch::new(
        "Announce the winner after the race.",
        [race_loop.insert_after(&RaceConditions::at(race, race_loop)?.leader(race))],
    ))
}
