//! Finds the lines that hold a random string or a list of numbers.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::facts::SolutionRuns;
use super::lines::{tidied, words_of};
use super::names::{NamedFact, ValueInLine};
use crate::engine::runner::PrintedLine;
use crate::kinds::reference::reading::tokens::{LineToken, tokens};
use crate::kinds::reference::spec::{Fact, LETTERS, LIST};

/// So many numbers together are a list, and fewer a pair or the like.
const SHORTEST_LIST: usize = 5;
/// A call that prints more different words than this makes them up, and so does one with as many rows of marks.
const MOST_WORDS: usize = 80;
const MOST_PATTERNS: usize = 20;

/// The facts, and the calls that print them.
pub fn find(runs: &SolutionRuns) -> (Vec<NamedFact>, HashSet<usize>) {
    let mut by_call = IndexMap::<usize, IndexMap<usize, &PrintedLine>>::new();
    for line in runs.transcripts.iter().flat_map(|run| &run.lines) {
        by_call.entry(line.site).or_default().insert(line.id, line);
    }
    let (mut facts, mut sites) = (Vec::new(), HashSet::new());
    for (site, lines) in by_call.iter().filter(|(_, lines)| lines.len() > 1) {
        let lines = Vec::from_iter(lines.values().copied());
        let Some((start, form)) = string(&lines).or_else(|| list(&lines)) else { continue };
        let (before, noun) = (&lines[0].text[..start], if form.contains(LETTERS) { "string" } else { "list" });
        let variable = runs.variables(lines[0], start).pop().flatten();
        let fact = Fact { lines: vec![format!("{} {form}", masked(before)).trim().to_owned()], ..Fact::default() };
        facts.push(ValueInLine { before, after: "", variable, noun }.name(fact));
        sites.insert(*site);
    }
    (facts, sites)
}

fn masked(text: &str) -> String {
    let number = regex::Regex::new("[0-9]+").expect("it is valid");
    number.replace_all(&tidied(text), "{*}").into_owned()
}

/// Where it starts in the first line, and the pattern from there on.
fn string(lines: &[&PrintedLine]) -> Option<(usize, String)> {
    let all = || lines.iter().map(|line| tokens(&line.text));
    let words = HashSet::<String>::from_iter(all().flatten().filter_map(|token| token.word().map(String::from)));
    // Beside digits, these marks are parts of numbers. Without any, they may be the empty cells of a grid.
    let picture = |text: &str| match text.contains(|own: char| own.is_ascii_digit()) {
        true => text.replace(|own: char| own.is_ascii_digit() || " -.,".contains(own), ""),
        false => text.replace(' ', ""),
    };
    let without_numbers = HashSet::<String>::from_iter(lines.iter().map(|line| picture(&line.text)));
    let is_drawn = without_numbers.len() > MOST_PATTERNS
        && all().all(|line| line.iter().all(LineToken::is_mark) || line.len() > 3 && words.len() < 3);
    let first = &*lines[0].text;
    // A long sentence that is picked from a list has many words too, but spaces between them.
    let start = first
        .char_indices()
        .map(|(at, _)| at)
        .take_while(|at| lines.iter().all(|line| line.text.starts_with(&first[..*at])))
        .last()?;
    let is_shared = |at: &usize| lines.iter().all(|line| line.text[start..].ends_with(&first[*at..]));
    let end = first.char_indices().map(|(at, _)| at).filter(|at| *at > start).find(is_shared).unwrap_or(first.len());
    let is_one_word =
        lines.iter().all(|line| !line.text[start..line.text.len() - (first.len() - end)].trim().contains(' '));
    (words.len() > MOST_WORDS && is_one_word || is_drawn)
        .then(|| (start, format!("{LETTERS}{}", tidied(&first[end..]))))
}

fn list(lines: &[&PrintedLine]) -> Option<(usize, String)> {
    let last_numbers = |line: &PrintedLine| {
        Vec::from_iter(words_of(line).into_iter().rev().take_while(|(token, _)| token.number().is_some()))
    };
    let lengths = HashSet::<usize>::from_iter(lines.iter().map(|line| last_numbers(line).len()));
    let is_a_list =
        !lengths.contains(&0) && (lengths.len() > 1 || lengths.iter().any(|length| *length >= SHORTEST_LIST));
    last_numbers(lines[0]).pop().filter(|_| is_a_list).map(|(_, at)| (at.start, LIST.to_owned()))
}
