//! Who is announced as the winner, and when a timeout is.

mod timeouts;

use super::Case;
use super::race::{Message, Race};
use crate::repair::code::Node;
use crate::repair::edit::{Edit, Patch, escaped, if_then, println};
use timeouts::{leader_after_timeout, timeout, unchained_timeout};

/// The conditions of a race, written with the names that are valid at one place.
struct Phrases {
    positions: [String; 2],
    finish: String,
}

impl Phrases {
    fn at(race: &Race, site: Node) -> Option<Phrases> {
        let positions = race.pair(site)?.map(|position| position.text().to_owned());
        Some(Phrases { positions, finish: race.spell(race.finish(), site) })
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
    fn leader(&self, race: &Race) -> String {
        let wins = |racer| if_then(&self.leads(racer), &println(&race.terms.racer(racer).wins));
        format!("{} else {} else {{\n\t{}\n}}", wins(0), wins(1), println(&race.terms.output.tie))
    }
}

pub fn remedies(case: &Case, race: &Race) -> Vec<Patch> {
    let patches = match case.finding.rule.as_str() {
        "tie-not-announced" => [chained(race), tie_first(race), new_tie(race), by_lead(race), as_finished(race)].into(),
        "wrong-winner" => vec![
            swapped(race).filter(|_| is_crossed(race)),
            chained(race),
            as_finished(race),
            by_lead(race),
            missing_winner(race),
            after_loop(race),
        ],
        "timeout-verdict" => vec![
            unchained_timeout(race),
            leader_after_timeout(race),
            swapped_at(case, race),
            by_lead(race),
            chained(race),
        ],
        "timeout-not-announced" | "timeout-after-finish" => timeout(race),
        "ends-early" | "races-on" => vec![as_finished(race)],
        _ => Vec::new(),
    };
    patches.into_iter().chain([in_the_right_words(case, race)]).flatten().collect()
}

/// For a result in words that are not recognised at all, as in another language.
fn in_the_right_words(case: &Case, race: &Race) -> Option<Patch> {
    let results = [&race.terms.racer(0).wins, &race.terms.racer(1).wins, &race.terms.output.tie];
    let wanted =
        results.into_iter().find(|line| case.finding.expected.as_ref().is_some_and(|text| text.contains(*line)))?;
    let is_unknown =
        |text: &&Node| text.is("string_literal") && race.message(**text).is_none() && text.guard().is_some();
    let text = case.here.iter().find(is_unknown).filter(|_| !case.finding.rule.contains("wording"))?;
    Some(Patch::new(format!("Print \"{wanted}\"."), [text.replace(format!("\"{}\"", escaped(wanted)))]))
}

/// The `if` or `?:` whose arms announce a result.
fn choices<'a>(race: &Race<'a>) -> Vec<Node<'a>> {
    let mut choices: Vec<Node> = race.verdicts().into_iter().filter_map(Node::guard).collect();
    choices.dedup();
    choices
}

/// The one result that the first arm of a choice announces.
fn announced(race: &Race, choice: Node) -> Option<Message> {
    let mut results = race.verdicts().into_iter().filter(|text| text.guard() == Some(choice));
    results.next().filter(|_| results.next().is_none()).and_then(|text| race.message(text))
}

fn is_crossed(race: &Race) -> bool {
    let crossed = |choice: &Node| {
        let (Some(Message::Wins(racer)), Some((left, operator, _))) =
            (announced(race, *choice), choice.condition().and_then(Node::sides))
        else {
            return false;
        };
        race.owner(left) == Some(if operator.starts_with('<') { racer } else { 1 - racer })
    };
    let choices = choices(race);
    choices.iter().filter(|choice| announced(race, **choice) != Some(Message::Tie)).all(crossed)
}

fn exchange(race: &Race, texts: Vec<Node>) -> Option<Patch> {
    let wins = |racer| texts.iter().find(|text| race.message(**text) == Some(Message::Wins(racer)));
    let (one, other) = wins(0).zip(wins(1))?;
    Some(Patch::new("Exchange the two winners' lines.", [one.replace(other.text()), other.replace(one.text())]))
}

fn swapped(race: &Race) -> Option<Patch> {
    exchange(race, race.verdicts())
}

/// Exchanges the winners in the choice that a finding points at.
fn swapped_at(case: &Case, race: &Race) -> Option<Patch> {
    let verdicts = race.verdicts();
    let shown = verdicts.iter().find(|text| case.here.contains(text))?;
    let choice = shown.upwards().find(|outer| outer.condition().is_some())?.chain_head();
    exchange(race, verdicts.into_iter().filter(|text| choice.holds(*text)).collect())
}

/// Joins tests that follow each other, so that only one result is printed.
fn chained(race: &Race) -> Option<Patch> {
    let choices = choices(race);
    let follows = |choice: &&Node| {
        let last = choice
            .previous()
            .and_then(|before| std::iter::successors(Some(before), |link| link.get("alternative")).last());
        choice.role().is_empty()
            && last.is_some_and(|last| choices.contains(&last) && !last.get("consequence").is_some_and(Node::leaves))
    };
    let is_tie_first = announced(race, *choices.first()?) == Some(Message::Tie);
    let patch = Patch::new(
        "Join the tests for the result with else.",
        choices.iter().filter(follows).map(|choice| choice.prefix("else ")),
    );
    Some(patch).filter(|_| is_tie_first || race.saying(Message::Tie).is_empty() || choices.len() > 2)
}

/// Moves the test for a tie ahead of those that hide it.
fn tie_first(race: &Race) -> Option<Patch> {
    let choices = choices(race);
    let (first, tie) =
        (*choices.first()?, *choices.iter().find(|choice| announced(race, **choice) == Some(Message::Tie))?);
    let parts = ["condition", "consequence"].into_iter().filter_map(|part| first.get(part).zip(tie.get(part)));
    let mut edits: Vec<Edit> =
        parts.flat_map(|(one, other)| [one.replace(other.text()), other.replace(one.text())]).collect();
    let later = choices
        .iter()
        .skip(1)
        .filter(|choice| choice.role().is_empty() && choice.previous().is_some_and(|before| before.is("if_statement")));
    edits.extend(
        later.filter(|_| !first.get("consequence").is_some_and(Node::leaves)).map(|choice| choice.prefix("else ")),
    );
    (first != tie).then(|| Patch::new("Test for a tie before the wins.", edits))
}

/// Adds a test for a tie, with an arm like that of the first win.
fn new_tie(race: &Race) -> Option<Patch> {
    let choices = choices(race);
    let first = *choices.first()?;
    let (phrases, arm, tie) = (Phrases::at(race, first)?, first.get("consequence")?, &race.terms.output.tie);
    let is_by_lead = first.condition()?.children().all(|side| race.is_position(side));
    let condition = if is_by_lead { phrases.level() } else { phrases.both(">=") };
    let words = "Test for a tie before the wins.";
    if announced(race, first) == Some(Message::Tie) {
        return Some(Patch::new("Call it a tie when both racers are home.", [first.condition()?.replace(condition)]));
    } else if first.is("ternary_expression") {
        return Some(Patch::new(words, [first.prefix(format!("{condition} ? \"{}\" : ", escaped(tie)))]));
    }
    let win = race.verdicts().into_iter().find(|text| arm.holds(*text))?;
    let statement = |line: Node| match line.holds(win) {
        true if line.child().is_some_and(Node::is_print) => println(tie),
        _ => line.lifted().replace(win.text(), &format!("\"{}\"", escaped(tie))),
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
    race: &Race,
    words: &str,
    wanted: impl Fn(&Phrases, Message, Node) -> Option<String>,
) -> Option<Patch> {
    let edits = choices(race).into_iter().filter_map(|choice| {
        let condition = choice.condition()?;
        let text = wanted(&Phrases::at(race, choice)?, announced(race, choice)?, choice)?;
        (text != condition.text()).then(|| condition.replace(text))
    });
    Some(Patch::new(words, edits))
}

fn by_lead(race: &Race) -> Option<Patch> {
    reconditioned(race, "Decide the result by who is ahead.", |phrases, result, choice| {
        let (left, operator, right) = choice.condition()?.sides().unwrap_or((choice, "", choice));
        let says = |sign: &str, one: usize| {
            operator == sign && race.owner(left) == Some(one) && race.owner(right) == Some(1 - one)
        };
        let ends_the_race =
            race.round.is_some_and(|round| round.reached().any(|node| node == choice)) && !race.is_position(right);
        match result {
            _ if ends_the_race => None,
            Message::Wins(racer) => (!says("<", 1 - racer)).then(|| phrases.leads(racer)),
            _ => (!says("==", 1)).then(|| phrases.level()),
        }
    })
}

/// Makes each result that is decided at the finish ask whether its own racer has reached it.
fn as_finished(race: &Race) -> Option<Patch> {
    let tests = race.finish_tests();
    reconditioned(race, "Ask whether the racer has reached or passed the finish.", |phrases, result, choice| {
        let condition = choice.condition()?;
        let own: Vec<_> = tests.iter().filter(|test| condition.holds(test.node)).collect();
        match (result, &own[..]) {
            (Message::Wins(racer), [test]) if test.node == condition => {
                let is_right = race.owner(test.subject) == Some(racer)
                    && test.operator.starts_with('>')
                    && test.threshold() == race.finish();
                (!is_right).then(|| format!("{} >= {}", phrases.positions[racer], phrases.finish))
            }
            (Message::Tie, [_, ..]) => Some(phrases.both(">=")),
            _ => None,
        }
    })
}

/// Gives a racer that is never announced its line.
fn missing_winner(race: &Race) -> Option<Patch> {
    let racer = (0..2).find(|racer| race.saying(Message::Wins(*racer)).is_empty())?;
    let wins = &race.terms.racer(racer).wins;
    let words = format!("Print \"{wins}\" when that racer wins.");
    let verdicts = race.verdicts();
    let repeats =
        |text: &&Node| verdicts.iter().filter(|other| race.message(**other) == race.message(**text)).count() > 1;
    let is_for_racer = |text: &&Node| {
        text.guard()
            .and_then(Node::condition)
            .and_then(Node::sides)
            .map(|(left, operator, _)| (race.owner(left) == Some(racer)) != operator.starts_with('<'))
    };
    if let Some(wrong) =
        verdicts.iter().filter(repeats).max_by_key(|text| is_for_racer(text).map_or(1, |own| 2 * u8::from(own)))
    {
        return Some(Patch::new(words, [wrong.replace(format!("\"{}\"", escaped(wins)))]));
    }
    let choice = choices(race).last()?.chain_head();
    let empty = choice.downwards().find(|arm| {
        matches!(arm.role(), "consequence" | "alternative") && arm.is("block") && !arm.downwards().any(Node::is_print)
    });
    let phrases = Phrases::at(race, choice)?;
    let condition = format!("{} >= {} && {}", phrases.positions[racer], phrases.finish, phrases.leads(racer));
    Some(Patch::new(
        words,
        [empty.map_or_else(
            || choice.insert_after(&if_then(&condition, &println(wins))),
            |arm| arm.append(&println(wins)),
        )],
    ))
}

/// For a program that announces nothing.
fn after_loop(race: &Race) -> Option<Patch> {
    let round = race.round.filter(|_| race.verdicts().is_empty())?;
    Some(Patch::new(
        "Announce the winner after the race.",
        [round.insert_after(&Phrases::at(race, round)?.leader(race))],
    ))
}
