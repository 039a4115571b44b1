//! A program as overlapping runs of tokens, without what is cheapest to change in a copy.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::engine::source::tokens::{JavaToken, TokenKind, tokens};

/// Tokens in a run.
const LENGTH: usize = 8;
const IGNORED: [&str; 6] = ["public", "private", "protected", "static", "final", "this"];
/// What ends one side of a comparison.
const BOUNDS: [&str; 12] = ["(", ")", "&", "|", ";", ",", "?", ":", "{", "}", "return", "->"];

pub type Hash = u64;

/// For each file, its tokens and their lines.
pub struct TokenizedProgram(Vec<Vec<(Hash, usize)>>);

/// A token's text, or what stands for it, and where it starts.
type PlacedToken<'a> = (&'a str, usize);

impl TokenizedProgram {
    pub fn of<'a>(files: impl Iterator<Item = &'a str>) -> TokenizedProgram {
        let files = Vec::from_iter(files.map(|text| (text, code(text))));
        // A name that only ever follows a dot is a library's. Any other could have been chosen otherwise.
        let (mut own, mut uses) = (HashSet::new(), HashMap::<&str, usize>::new());
        for pair in files.iter().flat_map(|(_, code)| code.windows(2)).filter(|pair| pair[1].kind == TokenKind::Name) {
            own.extend((pair[0].text != ".").then_some(pair[1].text));
            *uses.entry(pair[1].text).or_default() += 1;
        }
        let is_idle = |statement: &[JavaToken]| match statement {
            [kind, name, next, ..] if kind.is_word() && kind.text != "return" && ["=", ";"].contains(&next.text) => {
                uses.get(name.text) == Some(&1)
            }
            _ => false,
        };
        let word = |token: JavaToken<'a>| match token.kind {
            TokenKind::Name if own.contains(token.text) => ("a name", token.start),
            TokenKind::Quoted | TokenKind::Unclosed => ("a text", token.start),
            _ => (token.text, token.start),
        };
        let plain = |(text, code): &(&str, Vec<JavaToken<'a>>)| {
            let statements = code.split_inclusive(|token| [";", "{", "}"].contains(&token.text));
            let statements = statements.filter(|statement| !is_idle(statement));
            let mut words = Vec::from_iter(statements.flat_map(spelt_alike).map(word));
            words.split_mut(|(word, _)| BOUNDS.contains(word)).for_each(order_comparison);
            words.retain(|(word, _)| !["{", "}"].contains(word));
            let breaks = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
            words.iter().map(|(word, start)| (hash(word), breaks.partition_point(|at| at < start) + 1)).collect()
        };
        TokenizedProgram(files.iter().map(plain).collect())
    }

    /// Each once.
    pub fn runs(&self) -> Vec<Hash> {
        let mut runs = Vec::from_iter(self.0.iter().flat_map(|file| file.windows(LENGTH)).map(hash_run));
        runs.sort_unstable();
        runs.dedup();
        runs
    }

    /// For each file, the lines that lie mostly within those runs.
    pub fn lines_in(&self, runs: &HashSet<Hash>) -> Vec<Vec<usize>> {
        let lines = |file: &Vec<(Hash, usize)>| {
            let (mut lead, mut covered_to) = (BTreeMap::<usize, i32>::new(), 0);
            for (at, (_, line)) in file.iter().enumerate() {
                if file.get(at..at + LENGTH).is_some_and(|run| runs.contains(&hash_run(run))) {
                    covered_to = at + LENGTH;
                }
                *lead.entry(*line).or_default() += if at < covered_to { 1 } else { -1 };
            }
            lead.into_iter().filter(|(_, lead)| *lead > 0).map(|(line, _)| line).collect()
        };
        self.0.iter().map(lines).collect()
    }
}

/// Without comments, imports, modifiers and `this.`.
fn code(text: &str) -> Vec<JavaToken<'_>> {
    let (mut in_import, mut after_this) = (false, false);
    let is_kept = |token: &JavaToken| {
        let is_skipped = in_import || matches!(token.text, "import" | "package") || (after_this && token.text == ".");
        in_import = is_skipped && !after_this && token.text != ";";
        after_this = token.text == "this";
        !is_skipped && !IGNORED.contains(&token.text)
    };
    tokens(text).filter(|token| token.kind != TokenKind::Comment).filter(is_kept).collect()
}

/// `x = x + 1` and `x++` both become `x += 1`.
fn spelt_alike<'a>(statement: &[JavaToken<'a>]) -> Vec<JavaToken<'a>> {
    let (mut alike, mut rest) = (Vec::new(), statement);
    loop {
        rest = match rest {
            [name, is, same, sign, rest @ ..]
                if is.text == "=" && name.text == same.text && "+-*/".contains(sign.text) =>
            {
                alike.extend([*name, *sign, *is]);
                rest
            }
            [step, rest @ ..] if ["++", "--"].contains(&step.text) => {
                alike.extend([&step.text[1..], "=", "1"].map(|text| JavaToken { text, ..*step }));
                rest
            }
            [token, rest @ ..] => {
                alike.push(*token);
                rest
            }
            [] => return alike,
        };
    }
}

/// `a < b` and `b > a` become the same words.
fn order_comparison(words: &mut [PlacedToken]) {
    let is_equality = words.windows(2).any(|pair| ["=", "!"].contains(&pair[0].0) && pair[1].0 == "=");
    if is_equality || words.iter().any(|(word, _)| ["<", ">"].contains(word)) {
        words.iter_mut().filter(|(word, _)| *word == ">").for_each(|(word, _)| *word = "<");
        words.sort_unstable();
    }
}

fn hash_run(run: &[(Hash, usize)]) -> Hash {
    run.iter().fold(0, |hash: Hash, (token, _)| hash.rotate_left(7) ^ token)
}

/// FNV-1a, which is the same in every build, as the reference's stored runs need.
fn hash(word: &str) -> Hash {
    word.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ Hash::from(byte)).wrapping_mul(0x100_0000_01b3))
}
