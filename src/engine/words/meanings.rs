//! What an instructor has said that some words mean.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Word, words};

/// The meaning of words that tell no result.
pub const NOTHING: &str = "nothing";

/// By the [`gist`] of the words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Meanings(BTreeMap<String, String>);

impl From<BTreeMap<String, String>> for Meanings {
    fn from(typed: BTreeMap<String, String>) -> Self {
        typed.into_iter().collect()
    }
}

impl FromIterator<(String, String)> for Meanings {
    fn from_iter<T: IntoIterator<Item = (String, String)>>(typed: T) -> Self {
        Meanings(typed.into_iter().map(|(words, meaning)| (gist(&words), meaning.trim().to_lowercase())).collect())
    }
}

impl Meanings {
    pub fn of(&self, gist: &str) -> Option<&str> {
        self.0.get(gist).map(String::as_str)
    }

    /// What a line says as a whole, or else what each of its sentences does.
    pub fn in_line(&self, line: &str) -> Vec<Option<&str>> {
        match self.of(&gist(line)) {
            Some(whole) => vec![Some(whole)],
            None => sentences(line).iter().map(|sentence| self.of(sentence)).collect(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With those of `later`, which outweigh its own.
    pub fn and(&self, later: &Meanings) -> Meanings {
        Meanings(self.0.clone().into_iter().chain(later.0.clone()).collect())
    }
}

/// In small letters, without punctuation and with `#` for each number. A line of symbols alone stays as it is.
pub fn gist(text: &str) -> String {
    let words = words(&text.replace('#', " 0 "));
    if words.is_empty() { text.split_whitespace().collect() } else { joined(&words) }
}

/// The gist of each.
pub fn sentences(line: &str) -> Vec<String> {
    let all = words(&line.replace('#', " 0 ").replace(['\t', ',', ':'], ";"));
    if all.is_empty() {
        vec![gist(line)]
    } else {
        all.split_inclusive(|word| word.stop.is_some()).map(joined).collect()
    }
}

fn joined(words: &[Word]) -> String {
    let shown =
        words.iter().map(|word| if word.text.starts_with(|c: char| c.is_ascii_digit()) { "#" } else { &word.text });
    let mut shown = Vec::from_iter(shown);
    shown.dedup_by(|a, b| *a == "#" && *b == "#");
    shown.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_the_same_however_they_are_typed() {
        let means = Meanings::from_iter([("That's $1,000 for YOU!".to_owned(), " Win".to_owned())]);
        assert_eq!(means.of("thats # for you"), Some("win"));
        assert_eq!(means.in_line("Rolled 7. That’s $5 for you..."), [None, Some("win")]);
        assert_eq!(gist(&gist("Round #2: 3 + 4")), "round #");
    }
}
