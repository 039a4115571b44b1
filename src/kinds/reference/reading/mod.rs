//! Reads the facts from what a program printed, whatever its words.

mod learn;
mod offers;
mod outline;
mod priors;
mod statements;
pub mod tokens;

use std::collections::HashMap;
use std::rc::Rc;

pub use learn::{Learnt, learn};
pub use offers::{Allowance, Basis, Lexicon, Offer};
pub use outline::Outline;

use super::machine::Said;
use crate::engine::runner::{PrintedLine, Transcript};

/// What a reader may go by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadingStyle {
    /// Lines that differ only in their values mean the same.
    Text,
    /// They may mean different things if different calls print them.
    Call,
    /// As by text, and never against the spec's cues.
    Cues,
    /// For a game: as by text, but the facts of one line come as they stand in it, and not in the spec's order.
    Position,
    /// For a game: as by text, but the facts between two inputs may come in any order.
    Turn,
}

/// One offer of all lines that mean the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    template: usize,
    site: Option<usize>,
    fact: usize,
    slot: usize,
}

impl Key {
    pub fn at_any_call(&self) -> Key {
        Key { site: None, ..*self }
    }
}

#[derive(Debug, Clone)]
pub enum FactReader {
    /// For the solution, whose lines the spec gives.
    Exact,
    /// Which offers are the facts. One that was never met is a fact only if it is one of the spec's phrases.
    Learnt(ReadingStyle, HashMap<Key, bool>),
}

/// An offer in its place in a run.
#[derive(Debug, Clone)]
pub struct PlacedOffer {
    pub key: Key,
    pub offer: Offer,
    pub line: usize,
    /// How many dice had been rolled by then.
    pub dice: usize,
}

#[derive(Debug, Clone)]
pub struct Seen {
    pub said: Said,
    /// The number of lines, for the end.
    pub line: usize,
    /// How many dice it took to settle this fact and all before it.
    pub dice: usize,
    pub source: Option<PlacedOffer>,
}

#[derive(Debug)]
pub struct FactReading {
    pub transcript: Rc<Transcript>,
    /// With the end, if the program came to one.
    pub facts: Vec<Seen>,
}

impl FactReading {
    pub fn said(&self) -> impl Iterator<Item = &Said> {
        self.facts.iter().map(|seen| &seen.said)
    }

    /// How many dice were rolled between this fact and the one before it.
    pub fn dice_for(&self, index: usize) -> usize {
        self.facts[index].dice - index.checked_sub(1).map_or(0, |before| self.facts[before].dice)
    }

    /// How many of the facts are settled by so many dice.
    pub fn settled_by(&self, dice: usize) -> usize {
        self.facts.partition_point(|seen| seen.dice <= dice)
    }
}

impl FactReader {
    /// Whether the run has an offer before this fact that the reader was never taught about.
    pub fn is_unsure(&self, lexicon: &Lexicon, transcript: &Transcript, wrong: &Seen) -> bool {
        let FactReader::Learnt(style, chosen) = self else { return false };
        let is_wrong =
            |own: &PlacedOffer| wrong.source.as_ref().is_some_and(|it| it.key == own.key && it.line == own.line);
        let all = candidates(lexicon, transcript, *style);
        all.iter().take_while(|own| !is_wrong(own)).any(|own| !chosen.contains_key(&own.key))
    }

    pub fn read(&self, lexicon: &Lexicon, transcript: Rc<Transcript>) -> FactReading {
        let any_order = lexicon.spec.any_order;
        let settling = |dice: usize| if any_order { transcript.dice.len() } else { dice };
        let mut facts: Vec<Seen> = Vec::new();
        match self {
            FactReader::Exact => {
                let mut found = Vec::new();
                for (index, line) in
                    transcript.lines.iter().enumerate().filter(|_| !any_order || transcript.came_to_an_end())
                {
                    found.extend(lexicon.parse(line).exact.iter().map(|(fact, said)| (*fact, index, said.clone())));
                }
                found.sort_by_key(|(fact, ..)| if any_order { *fact } else { 0 });
                facts.extend(found.into_iter().map(|(_, line, said)| Seen {
                    said,
                    line,
                    dice: settling(transcript.lines[line].dice),
                    source: None,
                }));
            }
            FactReader::Learnt(style, chosen) => {
                for candidate in candidates(lexicon, &transcript, *style) {
                    let is_fact = chosen.get(&candidate.key).copied().unwrap_or(candidate.offer.basis == Basis::Phrase);
                    if is_fact && !candidate.restates(facts.last().and_then(|seen| seen.source.as_ref()), &transcript) {
                        let (said, line) = (candidate.offer.said.clone(), candidate.line);
                        let dice = settling(candidate.dice).max(facts.last().map_or(0, |last| last.dice));
                        facts.push(Seen { said, line, dice, source: Some(candidate) });
                    }
                }
            }
        }
        if transcript.came_to_an_end() {
            facts.push(Seen {
                said: Said::end(),
                line: transcript.lines.len(),
                dice: transcript.dice.len(),
                source: None,
            });
        }
        FactReading { transcript, facts }
    }
}

impl PlacedOffer {
    /// Whether it only says the last fact again in other words.
    fn restates(&self, last: Option<&PlacedOffer>, transcript: &Transcript) -> bool {
        last.is_some_and(|last| {
            self.offer.basis != Basis::Value
                && last.offer.said == self.offer.said
                && (last.key != self.key || last.line == self.line)
                && transcript.lines[last.line].dice == transcript.lines[self.line].dice
        })
    }
}

/// In the order in which the facts are compared.
pub fn candidates(lexicon: &Lexicon, transcript: &Transcript, style: ReadingStyle) -> Vec<PlacedOffer> {
    let any_order = lexicon.spec.any_order;
    let mut found: Vec<PlacedOffer> = Vec::new();
    // The labelled words that ended the line before.
    let mut open: Vec<(Key, Said)> = Vec::new();
    let unprinted = if let Some(Allowance::Unprinted(fact)) = lexicon.allowance { Some(fact) } else { None };
    let is_loose = matches!(style, ReadingStyle::Position | ReadingStyle::Turn) && transcript.is_over();
    let has_a_number = |line: &PrintedLine| lexicon.parse(line).tokens.iter().any(|token| token.number().is_some());
    let final_line = is_loose.then(|| transcript.lines.iter().rposition(has_a_number)).flatten();
    let mut stored =
        unprinted.map_or(Vec::new(), |fact| in_variables(lexicon, transcript, fact)).into_iter().peekable();
    for (index, line) in transcript.lines.iter().enumerate().filter(|_| !any_order || transcript.came_to_an_end()) {
        found.extend(std::iter::from_fn(|| stored.next_if(|own| own.line == index)));
        let start = found.len();
        let parsed = lexicon.parse(line);
        // A game's last line with a number is read by itself: there a running total is the final one, what is left of
        // a pile begins no new move, and a summary may repeat the words of an earlier line.
        let site = (style == ReadingStyle::Call || Some(index) == final_line).then_some(line.site);
        let key = |offer: &Offer| Key { template: parsed.template, site, fact: offer.fact, slot: offer.slot };
        let is_wanted =
            |offer: &&Offer| !lexicon.set_aside.contains(offer.said.fact()) && Some(offer.fact) != unprinted;
        let offers =
            || parsed.offers.iter().filter(is_wanted).filter(|offer| style != ReadingStyle::Cues || !offer.contested);
        let is_bare = parsed.tokens.iter().filter(|token| !token.is_mark()).count() == 1;
        for offer in offers() {
            let candidate = PlacedOffer { key: key(offer), offer: offer.clone(), line: index, dice: line.dice };
            // A second word straight after the first, as when a `switch` falls through, is read as the first is.
            let before = open.iter().find(|(key, said)| is_bare && key.fact == offer.fact && *said != offer.said);
            found.extend(before.map(|(key, _)| PlacedOffer { key: *key, ..candidate.clone() }));
            found.push(candidate);
        }
        if style == ReadingStyle::Position {
            found[start..].sort_by_key(|own| own.offer.at);
        }
        if !is_bare {
            let closing = offers()
                .filter(|offer| offer.closes && parsed.tokens[offer.slot + 1..].iter().all(|token| token.is_mark()));
            open = closing.map(|offer| (key(offer), offer.said.clone())).collect();
        }
    }
    if any_order {
        found.sort_by_key(|candidate| candidate.offer.fact);
    } else if style == ReadingStyle::Turn {
        found.sort_by_key(|own| (transcript.lines[own.line].asked, lexicon.rank_in_a_turn(own.offer.fact)));
    }
    found
}

/// Each number that was stored, and its sum with the last one before its die, as two faces make a roll.
fn in_variables(lexicon: &Lexicon, transcript: &Transcript, fact: usize) -> Vec<PlacedOffer> {
    let (all, mut found) = (&transcript.stored, Vec::new());
    for own in all {
        let before = all[..all.partition_point(|other| other.dice < own.dice)].last();
        let line = transcript
            .lines
            .partition_point(|line| line.end < own.offset)
            .min(transcript.lines.len().saturating_sub(1));
        for (slot, value) in [own.value].into_iter().chain(before.map(|before| before.value + own.value)).enumerate() {
            let key = Key { template: usize::MAX, site: Some(own.spot), fact, slot };
            let offer = lexicon.stored(fact, value).filter(|offer| !lexicon.set_aside.contains(offer.said.fact()));
            found.extend(offer.map(|offer| PlacedOffer { key, offer, line, dice: own.dice }));
        }
    }
    found
}
