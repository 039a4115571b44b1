//! What a program's names and strings say about the race.

use super::RaceCode;
use crate::repair::ast::AstNode;

/// Names are often shortened, as in `tort`, so a word with this much of a racer's name counts as that name.
const STEM_LETTERS: usize = 4;

/// What a string says when the race is over.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ResultText {
    Wins(usize),
    Tie,
    Timeout,
    Elapsed,
}

impl<'a> RaceCode<'a> {
    /// The one racer that a name or a text speaks of.
    pub fn named(&self, text: &str) -> Option<usize> {
        let mut spaced = String::new();
        for (before, letter) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
            spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
            spaced.extend(letter.to_lowercase());
        }
        let is_code = !text.contains(' ');
        let speaks_of = |racer: &usize| {
            let racer = self.spec.racer(*racer);
            racer.aliases.iter().chain([&racer.name]).map(|name| name.to_lowercase()).any(|name| {
                let stem: String = name.chars().take(STEM_LETTERS).collect();
                let shortens = |word: &str| {
                    is_code
                        && name.starts_with(word.trim_end_matches("pos"))
                        && (word.len() > 1 || name == racer.name.to_lowercase())
                };
                let mut words = spaced
                    .split(|letter: char| !letter.is_alphabetic())
                    .filter(|word| !matches!(*word, "" | "pos" | "to"));
                words.any(|word| word.starts_with(&stem) || word.ends_with(&name) && word != "share" || shortens(word))
            })
        };
        match (0..2).filter(speaks_of).collect::<Vec<_>>()[..] {
            [racer] => Some(racer),
            _ => None,
        }
    }

    /// The racer whose letter this is.
    pub fn letter(&self, node: AstNode) -> Option<usize> {
        let text = node
            .quoted()?
            .trim_end_matches("\\n")
            .trim_end_matches("%n")
            .trim_matches(|mark: char| !mark.is_alphabetic());
        (0..2).find(|racer| text.eq_ignore_ascii_case(&self.spec.racer(*racer).letter.to_string()))
    }

    pub fn is_shared_mark(&self, node: AstNode) -> bool {
        let letters =
            |text: &str| text.chars().filter(|letter| letter.is_alphabetic()).collect::<String>().to_lowercase();
        node.quoted().is_some_and(|text| {
            letters(&text.replace("\\n", "").replace("%n", "")) == letters(&self.spec.output.shared)
        })
    }

    /// What a string announces.
    pub fn result_text(&self, node: AstNode) -> Option<ResultText> {
        let text = format!(
            " {} ",
            node.quoted().filter(|_| node.role() != "value")?.replace("\\n", " ").replace("%n", " ").to_lowercase()
        );
        let says = |wanted: &str| !wanted.is_empty() && text.contains(&wanted.to_lowercase());
        let has = |words: &[&str]| text.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word));
        let output = &self.spec.output;
        if let Some(racer) = (0..2).find(|racer| says(&self.spec.racer(*racer).wins)) {
            Some(ResultText::Wins(racer))
        } else if says(&output.tie) || has(&["tie", "tied", "draw"]) {
            Some(ResultText::Tie)
        } else if has(&["wins", "win", "won", "winner"]) {
            self.named(&text).map(ResultText::Wins)
        } else if has(&["elapsed", "seconds"]) {
            Some(ResultText::Elapsed)
        } else {
            (output.timeout.as_deref().is_some_and(says)
                || has(&["timeout", "maximum"])
                || has(&["time", "times"]) && has(&["out", "up"]))
            .then_some(ResultText::Timeout)
        }
    }

    /// The strings that announce something.
    pub fn saying(&self, wanted: ResultText) -> Vec<AstNode<'a>> {
        self.code.nodes().filter(|node| self.result_text(*node) == Some(wanted)).collect()
    }

    pub fn verdicts(&self) -> Vec<AstNode<'a>> {
        self.code
            .nodes()
            .filter(|node| matches!(self.result_text(*node), Some(ResultText::Wins(_) | ResultText::Tie)))
            .collect()
    }
}
