//! A program as overlapping runs of tokens, without what is cheapest to change in a copy.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::engine::source::tokens::{Kind, Token, tokens};

/// Tokens in a run.
const LENGTH: usize = 8;
const IGNORED: [&str; 8] = ["public", "private", "protected", "static", "final", "this", "{", "}"];
const TYPES: [&str; 9] = ["int", "long", "short", "byte", "double", "float", "char", "boolean", "void"];

pub type Hash = u64;

/// For each file, its tokens and their lines.
pub struct Text(Vec<Vec<(Hash, usize)>>);

impl Text {
    pub fn of<'a>(files: impl Iterator<Item = &'a str>) -> Text {
        let files = Vec::from_iter(files.map(|text| (text, code(text))));
        let own: HashSet<&str> = files.iter().flat_map(|(_, code)| declared(code)).collect();
        let plain = |(text, code): &(&str, Vec<Token>)| {
            let (mut line, mut counted) = (1, 0);
            let hashed = code.iter().map(|token| {
                line += text[counted..token.start].matches('\n').count();
                counted = token.start;
                let word = match token.kind {
                    Kind::Name if own.contains(token.text) => "a name",
                    Kind::Quoted | Kind::Unclosed => "a text",
                    _ => token.text,
                };
                (hash(word), line)
            });
            hashed.collect()
        };
        Text(files.iter().map(plain).collect())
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

/// Without comments, imports, modifiers, braces and `this.`.
fn code(text: &str) -> Vec<Token<'_>> {
    let (mut in_import, mut after_this) = (false, false);
    let is_kept = |token: &Token| {
        let is_skipped = in_import || matches!(token.text, "import" | "package") || (after_this && token.text == ".");
        in_import = is_skipped && !after_this && token.text != ";";
        after_this = token.text == "this";
        !is_skipped && !IGNORED.contains(&token.text)
    };
    tokens(text).filter(|token| token.kind != Kind::Comment).filter(is_kept).collect()
}

/// The names that the program could have chosen otherwise: all but a library's types and what follows their dots.
fn declared<'a>(code: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let is_own = |pair: &&[Token]| {
        let (before, name) = (&pair[0], &pair[1]);
        let follows_type = before.kind == Kind::Name || TYPES.contains(&before.text);
        let is_type = name.text.starts_with(char::is_uppercase) && name.text.contains(char::is_lowercase);
        let is_declared = follows_type || matches!(before.text, "class" | "enum" | "interface");
        name.kind == Kind::Name && (is_declared || (before.text != "." && !is_type))
    };
    code.windows(2).filter(is_own).map(|pair| pair[1].text)
}

fn hash_run(run: &[(Hash, usize)]) -> Hash {
    run.iter().fold(0, |hash: Hash, (token, _)| hash.rotate_left(7) ^ token)
}

fn hash(word: &str) -> Hash {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(word)
}
