//! Remedies for lines that are worded wrongly, or never printed.

use super::{FindingInCode, ticks};
use crate::core::{Urgency, Value};
use crate::repair::ast::AstNode;
use crate::repair::edit::{escaped, println};
use crate::repair::race_code::{RaceCode, ResultText};
use crate::repair::revision::{Edit, Patch};

/// Puts the expected words in place of those that were found.
pub fn reworded(fault: &FindingInCode) -> Vec<Patch> {
    let values = &fault.finding.values;
    let (Some(Value::Lines(expected)), Some(Value::Lines(found))) = (&values.expected, &values.found) else {
        return Vec::new();
    };
    let (Some(expected), Some(found), Urgency::Wording) = (expected.first(), found.first(), fault.finding.urgency)
    else {
        return Vec::new();
    };
    let (expected, found) = (escaped(expected.trim()), escaped(found.trim()));
    let words = format!("Print \"{expected}\".");
    let in_literals = fault.code.all("string_literal").filter_map(|literal| replace_within(literal, &found, &expected));
    let mut prints = fault.here.iter().flat_map(|node| node.upwards()).filter(|call| call.is_print());
    vec![Patch::new(&words, in_literals), Patch::new(&words, prints.next().map(|call| rewritten(call, &expected)))]
}

/// The literal may have its apostrophes escaped.
fn replace_within(literal: AstNode, old: &str, new: &str) -> Option<Edit> {
    let spellings = [old.to_owned(), old.replace('\'', "\\'")];
    spellings.iter().filter(|spelling| !spelling.is_empty()).find_map(|spelling| {
        let start = literal.range().start + literal.text().find(spelling)?;
        Some(literal.splice(start..start + spelling.len(), new))
    })
}

/// Writes afresh a line that is put together from pieces. The value that it prints takes the place of the number.
fn rewritten(print: AstNode, expected: &str) -> Edit {
    let mut parts = print.arguments().into_iter().flat_map(|argument| argument.terms("+"));
    let text = match (expected.find(|letter: char| letter.is_ascii_digit()), parts.find(|part| part.quoted().is_none()))
    {
        (Some(start), Some(value)) => {
            let rest = expected[start..].trim_start_matches(|letter: char| letter.is_ascii_digit());
            let value = if value.is("binary_expression") { format!("({})", value.text()) } else { value.text().into() };
            format!("\"{}\" + {value} + \"{rest}\"", &expected[..start]).replace(" + \"\"", "")
        }
        _ => format!("\"{expected}\""),
    };
    print.replace(format!("{}.println({text})", print.word("object")))
}

pub fn added_lines(fault: &FindingInCode, race: &RaceCode) -> Vec<Patch> {
    match (fault.finding.rule.as_str(), &fault.finding.values.expected) {
        ("line-missing", Some(Value::Lines(missing))) => {
            if missing.iter().any(|line| race.spec.output.banner.contains(line)) {
                banner(race, missing)
            } else {
                time_line(race)
            }
        }
        _ => Vec::new(),
    }
}

/// Prints the missing lines beside the rest of the banner, or else before the race's first output.
fn banner(race: &RaceCode, missing: &[String]) -> Vec<Patch> {
    let lines = &race.spec.output.banner;
    let plain = |text: &str| {
        text.replace("\\n", "").chars().filter(|letter| letter.is_alphabetic()).collect::<String>().to_lowercase()
    };
    let printer =
        |line: &String| race.code.all("string_literal").find(|literal| plain(literal.text()).contains(&plain(line)));
    let at = lines.iter().position(|line| *line == missing[0]).unwrap_or(0);
    let code = missing.iter().map(|line| println(line)).collect::<Vec<_>>().join("\n");
    let words = if let [only] = missing { format!("Print \"{only}\".") } else { "Print the banner.".to_owned() };
    let (before, after) = (lines[..at].iter().rev().find_map(printer), lines[at + 1..].iter().find_map(printer));
    let first_output = race.race_loop.and_then(|race_loop| {
        let top = race_loop
            .upwards()
            .find(|outer| outer.parent().is_some_and(|body| body.parent().is_some_and(AstNode::is_routine)))?;
        top.parent()?.statements().into_iter().find(|statement| *statement == top || race.shows(*statement))
    });
    let edits = [
        after.and_then(AstNode::statement).map(|next| next.insert_before(&code)),
        before.and_then(AstNode::statement).map(|last| last.insert_after(&code)),
        first_output.map(|first| first.insert_before(&code)),
    ];
    edits.into_iter().flatten().map(|edit| Patch::new(&words, [edit])).collect()
}

fn time_line(race: &RaceCode) -> Vec<Patch> {
    let (Some(template), Some(race_loop)) = (&race.spec.output.elapsed, race.race_loop) else { return Vec::new() };
    let Some((counter, counting)) = ticks::counted(race) else { return Vec::new() };
    let code = println(template).replace("{ticks}", &format!("\" + {counter} + \"")).replace(" + \"\"", "");
    let words = "Print the time after the result.";
    let results = race.verdicts().into_iter().filter_map(AstNode::statement);
    let untimed = results.filter(|result| {
        result.following().flat_map(AstNode::downwards).all(|text| race.result_text(text) != Some(ResultText::Elapsed))
    });
    let at_end = race_loop.parent().filter(|block| block.is_block()).map(|block| vec![block.append(&code)]);
    let places = at_end.into_iter().chain([untimed.map(|result| result.insert_after(&code)).collect()]);
    places.map(|edits| Patch::new(words, edits.into_iter().chain(counting.clone()))).collect()
}
