//! Reads the facts from what a program printed, whatever its words.

mod learn;
mod offers;
pub mod tokens;

use std::collections::HashMap;
use std::rc::Rc;

pub use learn::{Learnt, learn};
pub use offers::{Basis, Lexicon, Offer};

use super::machine::Said;
use super::table::{Ending, Play};

/// What a reader may go by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Lines that differ only in their values mean the same.
    Text,
    /// They may mean different things if different calls print them.
    Call,
    /// As by text, and never against the spec's cues.
    Cues,
}

/// One offer of all lines that mean the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    template: usize,
    site: Option<usize>,
    fact: usize,
    slot: usize,
}

#[derive(Debug, Clone)]
pub enum Reader {
    /// For the solution, whose lines the spec gives.
    Exact,
    /// Which offers are the facts. One that was never met is a fact only if it is one of the spec's phrases.
    Learnt(Style, HashMap<Key, bool>),
}

/// An offer in its place in a run.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub key: Key,
    pub offer: Offer,
    pub line: usize,
}

#[derive(Debug, Clone)]
pub struct Seen {
    pub said: Said,
    /// The number of lines, for the end.
    pub line: usize,
    /// How many dice it took to settle this fact and all before it.
    pub dice: usize,
    pub source: Option<Candidate>,
}

#[derive(Debug)]
pub struct Reading {
    pub play: Rc<Play>,
    /// With the end, if the program came to one.
    pub facts: Vec<Seen>,
}

impl Reading {
    pub fn said(&self) -> impl Iterator<Item = &Said> {
        self.facts.iter().map(|seen| &seen.said)
    }

    /// How many of the facts are settled by so many dice.
    pub fn settled_by(&self, dice: usize) -> usize {
        self.facts.partition_point(|seen| seen.dice <= dice)
    }
}

impl Play {
    pub fn came_to_an_end(&self) -> bool {
        matches!(self.ending, Ending::Finished | Ending::AwaitsInput)
    }
}

impl Reader {
    pub fn read(&self, lexicon: &Lexicon, play: Rc<Play>) -> Reading {
        let any_order = lexicon.spec.any_order;
        let dice = |line: usize| if any_order { play.dice.len() } else { play.lines[line].dice };
        let mut facts: Vec<Seen> = Vec::new();
        match self {
            Reader::Exact => {
                let mut found = Vec::new();
                for (index, line) in play.lines.iter().enumerate().filter(|_| !any_order || play.came_to_an_end()) {
                    found.extend(lexicon.parse(line).exact.iter().map(|(fact, said)| (*fact, index, said.clone())));
                }
                found.sort_by_key(|(fact, ..)| if any_order { *fact } else { 0 });
                facts.extend(found.into_iter().map(|(_, line, said)| Seen {
                    said,
                    line,
                    dice: dice(line),
                    source: None,
                }));
            }
            Reader::Learnt(style, chosen) => {
                for candidate in candidates(lexicon, &play, *style) {
                    let is_fact = chosen.get(&candidate.key).copied().unwrap_or(candidate.offer.basis == Basis::Phrase);
                    if is_fact && !candidate.restates(facts.last().and_then(|seen| seen.source.as_ref()), &play) {
                        let (said, line) = (candidate.offer.said.clone(), candidate.line);
                        facts.push(Seen { said, line, dice: dice(line), source: Some(candidate) });
                    }
                }
            }
        }
        if play.came_to_an_end() {
            facts.push(Seen { said: Said::end(), line: play.lines.len(), dice: play.dice.len(), source: None });
        }
        Reading { play, facts }
    }
}

impl Candidate {
    /// Whether it only says the last fact again in other words.
    fn restates(&self, last: Option<&Candidate>, play: &Play) -> bool {
        last.is_some_and(|last| {
            self.offer.basis != Basis::Value
                && last.offer.said == self.offer.said
                && (last.key != self.key || last.line == self.line)
                && play.lines[last.line].dice == play.lines[self.line].dice
        })
    }
}

/// In the order in which the facts are compared.
pub fn candidates(lexicon: &Lexicon, play: &Play, style: Style) -> Vec<Candidate> {
    let any_order = lexicon.spec.any_order;
    let mut found: Vec<Candidate> = Vec::new();
    // The labelled words that ended the line before.
    let mut open: Vec<(Key, Said)> = Vec::new();
    for (index, line) in play.lines.iter().enumerate().filter(|_| !any_order || play.came_to_an_end()) {
        let parsed = lexicon.parse(line);
        let site = (style == Style::Call).then_some(line.site);
        let key = |offer: &Offer| Key { template: parsed.template, site, fact: offer.fact, slot: offer.slot };
        let offers = || parsed.offers.iter().filter(|offer| style != Style::Cues || !offer.contested);
        let is_bare = parsed.tokens.iter().filter(|token| !token.is_mark()).count() == 1;
        for offer in offers() {
            let candidate = Candidate { key: key(offer), offer: offer.clone(), line: index };
            // A second word straight after the first, as when a `switch` falls through, is read as the first is.
            let before = open.iter().find(|(key, said)| is_bare && key.fact == offer.fact && *said != offer.said);
            found.extend(before.map(|(key, _)| Candidate { key: *key, ..candidate.clone() }));
            found.push(candidate);
        }
        if !is_bare {
            let closing = offers()
                .filter(|offer| offer.closes && parsed.tokens[offer.slot + 1..].iter().all(|token| token.is_mark()));
            open = closing.map(|offer| (key(offer), offer.said.clone())).collect();
        }
    }
    found.sort_by_key(|candidate| if any_order { candidate.offer.fact } else { 0 });
    found
}
