//! Finds a missing or an extra brace by the indentation, which shows what the student meant.

use super::ErrorSite;
use crate::engine::source::tokens::JavaToken;
use crate::repair::edit::{indentation, line_end, line_start};
use crate::repair::revision::Patch;

/// How many spaces a tab counts as, which is what the usual editors show.
const TAB: usize = 4;

pub fn mends(site: &ErrorSite) -> Vec<Patch> {
    let count = |brace: &str| site.tokens.iter().filter(|token| token.text == brace).count();
    match count("{").cmp(&count("}")) {
        std::cmp::Ordering::Greater => closing(site).into_iter().collect(),
        std::cmp::Ordering::Less => unmatched(site).map(|brace| opening(site, brace)).unwrap_or_default(),
        std::cmp::Ordering::Equal => Vec::new(),
    }
}

fn depth(site: &ErrorSite, token: &JavaToken) -> usize {
    indentation(site.text, token.start).chars().map(|space| if space == '\t' { TAB } else { 1 }).sum()
}

fn starts_line(site: &ErrorSite, token: &JavaToken) -> bool {
    site.text[line_start(site.text, token.start)..token.start].trim().is_empty()
}

/// Closes the first block that the code leaves without a brace.
fn closing(site: &ErrorSite) -> Option<Patch> {
    // Each open brace, and whether the lines after it are indented.
    let mut open: Vec<(&JavaToken, bool)> = Vec::new();
    let mut last = site.tokens.first()?;
    for token in &site.tokens {
        if let Some((brace, indents)) = open.last_mut().filter(|_| starts_line(site, token)) {
            let (own, outer) = (depth(site, token), depth(site, brace));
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
    let (end, indent) = (line_end(site.text, last.start), indentation(site.text, open.last()?.0.start));
    Some(Patch::new("Add the missing closing brace.", [site.edit(end..end, format!("\n{indent}}}"))]))
}

/// The first closing brace that lies deeper than the block that it would close, or closes none.
fn unmatched<'a>(site: &'a ErrorSite) -> Option<&'a JavaToken<'a>> {
    let mut open: Vec<&JavaToken> = Vec::new();
    site.tokens.iter().find(|token| {
        open.extend((token.text == "{").then_some(token));
        token.text == "}"
            && open.pop().is_none_or(|brace| starts_line(site, token) && depth(site, token) > depth(site, brace))
    })
}

/// Opens the block that `brace` closes, or else takes `brace` away.
fn opening(site: &ErrorSite, brace: &JavaToken) -> Vec<Patch> {
    let earlier = site.tokens.iter().take_while(|token| token.start < brace.start);
    let is_label = |token: &JavaToken| matches!(token.text, "case" | "default");
    let header = earlier
        .filter(|token| starts_line(site, token) && depth(site, token) <= depth(site, brace) && !is_label(token))
        .last();
    let end =
        header.and_then(|header| site.tokens.iter().rfind(|token| token.start < line_end(site.text, header.start)));
    let opened = end.filter(|end| !matches!(end.text, ";" | "{" | "}"));
    let opened =
        opened.map(|end| Patch::new("Add the missing opening brace.", [site.edit(end.end()..end.end(), " {")]));
    let line = line_start(site.text, brace.start)..(line_end(site.text, brace.start) + 1).min(site.text.len());
    let range = if site.text[line.clone()].trim() == "}" { line } else { brace.start..brace.end() };
    opened.into_iter().chain([Patch::new("Remove the extra closing brace.", [site.edit(range, "")])]).collect()
}
