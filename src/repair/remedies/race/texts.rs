//! What a program's names and strings say about the race.

use super::Race;
use crate::repair::code::Node;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Message {
    Wins(usize),
    Tie,
    Timeout,
    Elapsed,
}

impl<'a> Race<'a> {
    /// The one racer that a name or a text speaks of.
    pub fn named(&self, text: &str) -> Option<usize> {
        let mut spaced = String::new();
        for (before, letter) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
            spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
            spaced.extend(letter.to_lowercase());
        }
        let is_code = !text.contains(' ');
        let speaks_of = |racer: &usize| {
            let racer = self.terms.racer(*racer);
            racer.aliases.iter().chain([&racer.name]).map(|name| name.to_lowercase()).any(|name| {
                let stem: String = name.chars().take(4).collect();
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
    pub fn letter(&self, node: Node) -> Option<usize> {
        let text = node
            .quoted()?
            .trim_end_matches("\\n")
            .trim_end_matches("%n")
            .trim_matches(|mark: char| !mark.is_alphabetic());
        (0..2).find(|racer| text.eq_ignore_ascii_case(&self.terms.racer(*racer).letter.to_string()))
    }

    pub fn is_shared_mark(&self, node: Node) -> bool {
        let letters =
            |text: &str| text.chars().filter(|letter| letter.is_alphabetic()).collect::<String>().to_lowercase();
        node.quoted().is_some_and(|text| {
            letters(&text.replace("\\n", "").replace("%n", "")) == letters(&self.terms.output.shared)
        })
    }

    /// What a string announces.
    pub fn message(&self, node: Node) -> Option<Message> {
        let text = format!(
            " {} ",
            node.quoted().filter(|_| node.role() != "value")?.replace("\\n", " ").replace("%n", " ").to_lowercase()
        );
        let says = |wanted: &str| !wanted.is_empty() && text.contains(&wanted.to_lowercase());
        let has = |words: &[&str]| text.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word));
        let output = &self.terms.output;
        if let Some(racer) = (0..2).find(|racer| says(&self.terms.racer(*racer).wins)) {
            Some(Message::Wins(racer))
        } else if says(&output.tie) || has(&["tie", "tied", "draw"]) {
            Some(Message::Tie)
        } else if has(&["wins", "win", "won", "winner"]) {
            self.named(&text).map(Message::Wins)
        } else if has(&["elapsed", "seconds"]) {
            Some(Message::Elapsed)
        } else {
            (output.timeout.as_deref().is_some_and(says)
                || has(&["timeout", "maximum"])
                || has(&["time", "times"]) && has(&["out", "up"]))
            .then_some(Message::Timeout)
        }
    }

    /// The strings that announce something.
    pub fn saying(&self, message: Message) -> Vec<Node<'a>> {
        self.code.nodes().filter(|node| self.message(*node) == Some(message)).collect()
    }

    pub fn verdicts(&self) -> Vec<Node<'a>> {
        self.code.nodes().filter(|node| matches!(self.message(*node), Some(Message::Wins(_) | Message::Tie))).collect()
    }
}
