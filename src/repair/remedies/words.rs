//! Lines that are worded wrongly, or never printed.

use super::race::{Message, Race};
use super::{Case, ticks};
use crate::repair::code::Node;
use crate::repair::edit::{Patch, escaped, println};

/// Puts the expected words in place of those that were found.
pub fn reworded(case: &Case) -> Vec<Patch> {
    let (Some(expected), Some(actual)) = (&case.finding.expected, &case.finding.actual) else { return Vec::new() };
    if !case.finding.rule.contains("wording") {
        return Vec::new();
    }
    let (expected, actual) = (escaped(expected.trim()), escaped(actual.trim()));
    let words = format!("Print \"{expected}\".");
    let literals = || case.code.all("string_literal");
    let swap = |literal: Node, old: &str, new: &str| {
        let start = literal.range().start
            + literal
                .text()
                .replace("\\'", "''")
                .find(old)
                .or_else(|| literal.text().find(&old.replace('\'', "\\'")))?;
        let length =
            if literal.source()[start..].starts_with(old) { old.len() } else { old.len() + old.matches('\'').count() };
        Some(literal.splice(start..start + length, new))
            .filter(|_| !old.is_empty() && literal.source().is_char_boundary(start + length))
    };
    let mut patches = vec![Patch::new(&words, literals().filter_map(|literal| swap(literal, &actual, &expected)))];

    // The line is put together from pieces.
    let Some(call) = case.here.iter().flat_map(|node| node.upwards()).find(|call| call.is_print()) else {
        return patches;
    };
    let number =
        call.arguments().into_iter().flat_map(|argument| argument.terms("+")).find(|part| part.quoted().is_none());
    let whole = match (expected.find(|letter: char| letter.is_ascii_digit()), number) {
        (Some(start), Some(number)) => {
            let rest = expected[start..].trim_start_matches(|letter: char| letter.is_ascii_digit());
            let number =
                if number.is("binary_expression") { format!("({})", number.text()) } else { number.text().to_owned() };
            format!("\"{}\" + {number} + \"{rest}\"", &expected[..start]).replace(" + \"\"", "")
        }
        _ => format!("\"{expected}\""),
    };
    let rewritten = |text: &str| call.replace(format!("{}.println({text})", call.word("object")));
    patches.push(Patch::new(&words, [rewritten(&whole)]));
    // One call may announce either winner, by a name that it is given.
    if let Some((race, name)) = case.race.as_ref().zip(number) {
        let [first, second] = [0, 1].map(|racer| escaped(&race.terms.racer(racer).wins));
        let own = name.values().into_iter().chain(case.code.all("string_literal")).find(|text| {
            text.quoted().is_some_and(|text| !text.contains(' ') && text.len() > 2 && race.named(text) == Some(0))
        });
        let choice = own.map(|own| format!("{}.equals({}) ? \"{first}\" : \"{second}\"", name.text(), own.text()));
        patches.extend(
            choice
                .filter(|_| expected == first || expected == second)
                .map(|choice| Patch::new(&words, [rewritten(&choice)])),
        );
    }
    patches
}

pub fn added_lines(case: &Case, race: &Race) -> Vec<Patch> {
    let told =
        |line: &&String| case.finding.expected.iter().chain([&case.finding.message]).any(|text| text.contains(*line));
    match case.finding.rule.as_str() {
        "line-missing" => match race.terms.output.banner.iter().filter(told).collect::<Vec<_>>()[..] {
            [] => time_line(race),
            ref missing => banner(race, missing),
        },
        _ => Vec::new(),
    }
}

fn banner(race: &Race, missing: &[&String]) -> Vec<Patch> {
    let lines = &race.terms.output.banner;
    let plain = |text: &str| {
        text.replace("\\n", "").chars().filter(|letter| letter.is_alphabetic()).collect::<String>().to_lowercase()
    };
    let printer =
        |line: &String| race.code.all("string_literal").find(|literal| plain(literal.text()).contains(&plain(line)));
    let at = lines.iter().position(|line| line == missing[0]).unwrap_or(0);
    let code = missing.iter().map(|line| println(line)).collect::<Vec<_>>().join("\n");
    let words = if let [only] = missing { format!("Print \"{only}\".") } else { "Print the banner.".to_owned() };
    let (before, after) = (lines[..at].iter().rev().find_map(printer), lines[at + 1..].iter().find_map(printer));
    let inside = after.filter(|after| Some(*after) == before).and_then(|both| {
        let start = both.range().start
            + both.text().find(lines[at + 1..].iter().find(|line| !missing.contains(line))?.split(' ').next()?)?;
        Some(both.splice(start..start, format!("{}\\n", escaped(missing[0]))))
    });
    let first_output = race.round.and_then(|round| {
        let top = round
            .upwards()
            .find(|outer| outer.parent().is_some_and(|body| body.parent().is_some_and(Node::is_routine)))?;
        top.parent()?.statements().into_iter().find(|statement| *statement == top || race.shows(*statement))
    });
    let edits = [
        inside,
        after.and_then(Node::statement).map(|next| next.insert_before(&code)),
        before.and_then(Node::statement).map(|last| last.insert_after(&code)),
        first_output.map(|first| first.insert_before(&code)),
        race.code.main().and_then(|main| main.get("body")?.child()).map(|first| first.insert_before(&code)),
    ];
    edits.into_iter().flatten().map(|edit| Patch::new(&words, [edit])).collect()
}

fn time_line(race: &Race) -> Vec<Patch> {
    let (Some(template), Some(round)) = (&race.terms.output.elapsed, race.round) else { return Vec::new() };
    let Some((counter, counting)) = ticks::counted(race) else { return Vec::new() };
    let code = println(template).replace("{ticks}", &format!("\" + {counter} + \"")).replace(" + \"\"", "");
    let words = "Print the time after the result.";
    let results = race.verdicts().into_iter().filter_map(Node::statement);
    let untimed = results.filter(|result| {
        result.following().flat_map(Node::downwards).all(|text| race.message(text) != Some(Message::Elapsed))
    });
    let at_end = round.parent().filter(|block| block.is_block()).map(|block| vec![block.append(&code)]);
    let places = at_end.into_iter().chain([untimed.map(|result| result.insert_after(&code)).collect()]);
    places.map(|edits| Patch::new(words, edits.into_iter().chain(counting.clone()))).collect()
}
