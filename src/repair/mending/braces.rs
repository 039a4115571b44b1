//! Finds a missing or an extra brace by the indentation, which shows what the student meant.

use super::Spot;
use crate::engine::source::tokens::JavaToken;
use crate::repair::edit::{Patch, indentation, line_end, line_start};

const TAB: usize = 4;

pub fn mends(spot: &Spot) -> Vec<Patch> {
    let count = |brace: &str| spot.tokens.iter().filter(|token| token.text == brace).count();
    match count("{").cmp(&count("}")) {
        std::cmp::Ordering::Greater => closing(spot).into_iter().collect(),
        std::cmp::Ordering::Less => unmatched(spot).map(|brace| opening(spot, brace)).unwrap_or_default(),
        std::cmp::Ordering::Equal => Vec::new(),
    }
}

fn depth(spot: &Spot, token: &JavaToken) -> usize {
    indentation(spot.text, token.start).chars().map(|space| if space == '\t' { TAB } else { 1 }).sum()
}

fn starts_line(spot: &Spot, token: &JavaToken) -> bool {
    spot.text[line_start(spot.text, token.start)..token.start].trim().is_empty()
}

/// Closes the first block that the code leaves without a brace.
fn closing(spot: &Spot) -> Option<Patch> {
    // Each open brace, and whether the lines after it are indented.
    let mut open: Vec<(&JavaToken, bool)> = Vec::new();
    let mut last = spot.tokens.first()?;
    for token in &spot.tokens {
        if let Some((brace, indents)) = open.last_mut().filter(|_| starts_line(spot, token)) {
            let (own, outer) = (depth(spot, token), depth(spot, brace));
            let is_label = matches!(token.text, "case" | "default");
            if own < outer || (own == outer && *indents && token.text != "}" && !is_label) {
                break;
            }
            *indents |= own > outer;
        }
        match token.text {
            "{" => open.push((token, false)),
            "}" => drop(open.pop()),
            _ => {}
        }
        last = token;
    }
    let (end, indent) = (line_end(spot.text, last.start), indentation(spot.text, open.last()?.0.start));
    Some(Patch::new("Add the missing closing brace.", [spot.edit(end..end, format!("\n{indent}}}"))]))
}

/// The first closing brace that lies deeper than the block that it would close, or closes none.
fn unmatched<'a>(spot: &'a Spot) -> Option<&'a JavaToken<'a>> {
    let mut open: Vec<&JavaToken> = Vec::new();
    spot.tokens.iter().find(|token| {
        open.extend((token.text == "{").then_some(token));
        token.text == "}"
            && open.pop().is_none_or(|brace| starts_line(spot, token) && depth(spot, token) > depth(spot, brace))
    })
}

/// Opens the block that `brace` closes, or else takes `brace` away.
fn opening(spot: &Spot, brace: &JavaToken) -> Vec<Patch> {
    let earlier = spot.tokens.iter().take_while(|token| token.start < brace.start);
    let is_label = |token: &JavaToken| matches!(token.text, "case" | "default");
    let header = earlier
        .filter(|token| starts_line(spot, token) && depth(spot, token) <= depth(spot, brace) && !is_label(token))
        .last();
    let end =
        header.and_then(|header| spot.tokens.iter().rfind(|token| token.start < line_end(spot.text, header.start)));
    let opened = end.filter(|end| !matches!(end.text, ";" | "{" | "}"));
    let opened =
        opened.map(|end| Patch::new("Add the missing opening brace.", [spot.edit(end.end()..end.end(), " {")]));
    let line = line_start(spot.text, brace.start)..(line_end(spot.text, brace.start) + 1).min(spot.text.len());
    let range = if spot.text[line.clone()].trim() == "}" { line } else { brace.start..brace.end() };
    opened.into_iter().chain([Patch::new("Remove the extra closing brace.", [spot.edit(range, "")])]).collect()
}
