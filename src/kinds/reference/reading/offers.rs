//! Everything that one line could be telling, going by its text alone.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexSet;

use super::tokens::{LineToken, Pattern, tokens};
use crate::engine::runner::PrintedLine;
use crate::engine::words::{
    FILLERS, LIMITING, OPENERS, is_hedged, is_negated, likely_outcome, plain_outcome, plain_tense, spaced,
};
use crate::kinds::reference::machine::Said;
use crate::kinds::reference::spec::{Fact, Reference};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// A number, or one of the spec's words.
    Value,
    /// One of the spec's phrases.
    Phrase,
    /// Nothing in the line: any line might be the program's way of saying this.
    Guess,
}

#[derive(Debug, Clone)]
pub struct Offer {
    /// The index of the fact in the spec.
    pub fact: usize,
    /// Tells it from the other offers of that fact by lines of the same template.
    pub slot: usize,
    pub said: Said,
    pub basis: Basis,
    pub cued: bool,
    /// The line offers no other value of the fact.
    pub sole: bool,
    /// The cues point to another value of the line, or give this one to another fact.
    pub contested: bool,
    /// It is a word with nothing after it in its clause.
    pub closes: bool,
    /// For a guess: the line seems to say this among other things, and to give no other value.
    pub hinted: bool,
}

impl Offer {
    /// Whether nothing in the line says that it means this. "Victory!" for each loss would fit just as well.
    pub fn is_taken_on_trust(&self) -> bool {
        self.basis == Basis::Guess && !self.hinted
    }
}

#[derive(Debug)]
pub struct Parsed {
    /// Equal for lines that differ only in their values.
    pub template: usize,
    pub tokens: Vec<LineToken>,
    /// In the order of the spec's facts.
    pub offers: Vec<Offer>,
    /// What it tells if it is worded as the solution's lines are.
    pub exact: Vec<(usize, Said)>,
}

/// The spec's facts, ready for matching.
pub struct Lexicon<'a> {
    pub spec: &'a Reference,
    /// The facts that could not be read, and that no line offers any more.
    pub set_aside: HashSet<String>,
    entries: Vec<Entry<'a>>,
    parsed: RefCell<HashMap<usize, Rc<Parsed>>>,
    templates: RefCell<IndexSet<String>>,
}

struct Entry<'a> {
    id: &'a str,
    fact: &'a Fact,
    lines: Vec<Pattern>,
    cues: Vec<Vec<LineToken>>,
    /// Each spelling, with its value.
    words: HashMap<String, &'a str>,
    phrases: Vec<(&'a str, Pattern, Vec<LineToken>)>,
}

impl<'a> Lexicon<'a> {
    pub fn new(spec: &'a Reference) -> Self {
        let entries = spec.facts.iter().map(|(id, fact)| Entry::new(id, fact)).collect();
        Lexicon { spec, set_aside: HashSet::new(), entries, parsed: RefCell::default(), templates: RefCell::default() }
    }

    /// The lines must all be from one program.
    pub fn parse(&self, line: &PrintedLine) -> Rc<Parsed> {
        self.parsed.borrow_mut().entry(line.id).or_insert_with(|| Rc::new(self.parse_text(&line.text))).clone()
    }

    pub fn parse_text(&self, text: &str) -> Parsed {
        let tokens = tokens(text);
        let shape = tokens.iter().map(|token| match token {
            LineToken::Number(_) => "# ".to_owned(),
            LineToken::Word(_) if self.is_value(token) => "_ ".to_owned(),
            LineToken::Word(word) => format!("{word} "),
            LineToken::Mark(mark) => format!("'{mark}"),
        });
        let template = self.templates.borrow_mut().insert_full(shape.collect()).0;
        let (mut offers, mut exact) = (Vec::new(), Vec::new());
        for (index, entry) in self.entries.iter().enumerate() {
            let own =
                if entry.phrases.is_empty() { self.values(index, &tokens) } else { entry.statements(index, &tokens) };
            exact.extend(entry.exact(&tokens, &own).map(|said| (index, said)));
            offers.extend(own);
        }
        let cued: Vec<(usize, usize)> = offers.iter().filter(|o| o.cued).map(|o| (o.fact, o.slot)).collect();
        for offer in offers.iter_mut().filter(|offer| offer.basis == Basis::Value && !offer.cued) {
            offer.contested = cued.iter().any(|&(fact, slot)| fact == offer.fact || slot == offer.slot);
        }
        Parsed { template, tokens, offers, exact }
    }

    fn is_value(&self, token: &LineToken) -> bool {
        token.number().is_some() || self.entries.iter().any(|entry| entry.value_of(token).is_some())
    }

    /// The slot of a value is its place among the tokens.
    fn values(&self, fact: usize, tokens: &[LineToken]) -> Vec<Offer> {
        let entry = &self.entries[fact];
        let mut offers = Vec::new();
        for slot in 0..tokens.len() {
            let Some(value) = entry.value_from(&tokens[slot..]) else { continue };
            let since = tokens[..slot].iter().rposition(|token| self.is_value(token)).map_or(0, |at| at + 1);
            let cued = entry.cues.iter().any(|cue| holds(&tokens[since..slot], cue));
            let closes = tokens[slot].word().is_some()
                && tokens.get(slot + 1).is_none_or(|next| next.is_mark() || self.is_value(next));
            let said = Said::new(entry.id, &value);
            offers.push(Offer {
                fact,
                slot,
                said,
                basis: Basis::Value,
                cued,
                sole: false,
                contested: false,
                closes,
                hinted: false,
            });
        }
        if let [only] = &mut offers[..] {
            only.sole = true;
        }
        offers
    }
}

impl<'a> Entry<'a> {
    fn new(id: &'a str, fact: &'a Fact) -> Self {
        let spellings = fact.words.iter().flat_map(|(value, spellings)| {
            let words =
                spellings.iter().chain([value]).filter_map(|word| Some(tokens(word).first()?.word()?.to_owned()));
            words.map(move |word| (word, value.as_str()))
        });
        let phrases = fact.says.iter().flat_map(|(value, phrases)| {
            phrases.iter().map(move |phrase| (value.as_str(), Pattern::new(phrase), plain_words(&tokens(phrase))))
        });
        let (lines, cues) = (fact.lines.iter().map(|line| Pattern::new(line)), fact.cues.iter().map(|cue| tokens(cue)));
        Entry {
            id,
            fact,
            lines: lines.collect(),
            cues: cues.collect(),
            words: spellings.collect(),
            phrases: phrases.collect(),
        }
    }

    fn value_of<'t>(&'t self, token: &'t LineToken) -> Option<&'t str> {
        match token {
            LineToken::Number(number) if self.words.is_empty() => Some(number),
            LineToken::Word(word) => self.words.get(word).copied(),
            _ => None,
        }
    }

    /// The value that these tokens begin with.
    fn value_from(&self, tokens: &[LineToken]) -> Option<String> {
        self.value_of(&tokens[0])?;
        let wanted = self.fact.numbers().max(1);
        let parts: Vec<&str> = tokens.iter().filter_map(|token| self.value_of(token)).take(wanted).collect();
        (parts.len() == wanted).then(|| parts.join(","))
    }

    /// The slot of a statement is its value.
    fn statements(&self, fact: usize, tokens: &[LineToken]) -> Vec<Offer> {
        let ends_clause = |token: &LineToken| match token {
            LineToken::Mark(mark) => ".,!;|-?".contains(*mark),
            token => token.word().is_some_and(|word| ["and", "so", "but"].contains(&word)),
        };
        let hints: IndexSet<&str> = tokens.split(ends_clause).flat_map(|clause| self.hints(clause)).collect();
        let offer = |value: &str, basis: Basis| Offer {
            hinted: hints.iter().eq([&value]),
            fact,
            slot: self.fact.says.get_index_of(value).unwrap_or_default(),
            said: Said::new(self.id, value),
            basis,
            cued: false,
            sole: false,
            contested: false,
            closes: false,
        };
        let whole = self.phrases.iter().find(|(_, pattern, _)| pattern.matches(tokens)).map(|(value, ..)| *value);
        let mut values: Vec<&str> = whole.into_iter().collect();
        if whole.is_none() {
            // A condition reaches over the commas of its sentence.
            let sentences = tokens.split_inclusive(|token| matches!(token, LineToken::Mark('.' | '!' | '?')));
            let stated = sentences.filter(|sentence| {
                !sentence.iter().any(|token| *token == LineToken::Mark('?') || token.word() == Some("if"))
            });
            values.extend(stated.flat_map(|sentence| sentence.split(ends_clause)).filter_map(|c| self.meaning(c)));
            values.dedup();
        }
        match values[..] {
            [] => self.fact.says.keys().map(|value| offer(value, Basis::Guess)).collect(),
            _ => values.iter().map(|value| offer(value, Basis::Phrase)).collect(),
        }
    }

    /// What a clause says beyond doubt.
    fn meaning(&self, clause: &[LineToken]) -> Option<&'a str> {
        let words = plain_words(clause);
        let is_in = |list: &[&str], token: &LineToken| token.word().is_some_and(|word| list.contains(&word));
        let sentence = spaced(words.iter().filter_map(LineToken::word));
        let is_limited = words.iter().any(|token| token.number().is_some() || is_in(&LIMITING, token));
        let is_plain = !is_limited && !is_hedged(&sentence) && !is_negated(&sentence);
        let bare: Vec<LineToken> = words.iter().filter(|token| !is_in(&FILLERS, token)).cloned().collect();
        let outcome = |words: &[LineToken]| if let [only] = words { plain_outcome(only.word()?) } else { None };
        let opens_the_clause = |phrase: &[LineToken]| {
            let start = words.windows(phrase.len()).position(|part| part == phrase);
            // To "win a goat" may be to lose.
            start.is_some_and(|start| {
                words[..start].iter().all(|token| is_in(&OPENERS, token) || is_in(&FILLERS, token))
                    && !words.get(start + phrase.len()).is_some_and(|next| is_in(&["a", "an"], next))
            })
        };
        let says = |phrase: &[LineToken]| {
            words == phrase
                || bare == phrase
                || outcome(&bare).is_some_and(|own| outcome(phrase) == Some(own))
                || (phrase.len() > 1 && is_plain && opens_the_clause(phrase))
        };
        let mut meanings =
            self.phrases.iter().filter(|(.., phrase)| !phrase.is_empty() && says(phrase)).map(|(value, ..)| *value);
        let first = meanings.next()?;
        meanings.all(|other| other == first).then_some(first)
    }

    /// The values that a clause seems to give, whatever else it says. That may clear a program, and not accuse it.
    fn hints(&self, clause: &[LineToken]) -> Vec<&'a str> {
        let words = plain_words(clause);
        fn spelt(tokens: &[LineToken]) -> Vec<&str> {
            tokens.iter().filter_map(LineToken::word).collect()
        }
        let (outcome, is_denied) = (likely_outcome(&spelt(&words)), is_negated(&spaced(spelt(&words))));
        // A value about winning or losing is compared by its meaning, and any other by its words.
        let is_meant = |value: &&str| {
            let mut phrases = self.phrases.iter().filter(|(own, ..)| own == value).map(|(.., phrase)| phrase);
            match phrases.clone().find_map(|phrase| likely_outcome(&spelt(phrase))) {
                Some(own) => outcome == Some(own),
                None => !is_denied && phrases.any(|phrase| holds(&words, phrase)),
            }
        };
        self.fact.says.keys().map(String::as_str).filter(is_meant).collect()
    }

    fn exact(&self, tokens: &[LineToken], offers: &[Offer]) -> Option<Said> {
        if !self.phrases.is_empty() {
            let is_worded = self.lines.is_empty() || self.lines.iter().any(|line| line.matches(tokens));
            return offers
                .iter()
                .find(|offer| is_worded && offer.basis == Basis::Phrase)
                .map(|offer| offer.said.clone());
        }
        let values = self.lines.iter().find_map(|line| line.values(tokens, &|token| self.value_of(token).is_some()))?;
        let values: Vec<&str> = values.iter().filter_map(|token| self.value_of(token)).collect();
        Some(Said::new(self.id, &values.join(",")))
    }
}

/// Without punctuation, and with winning and losing in one tense.
fn plain_words(clause: &[LineToken]) -> Vec<LineToken> {
    let plain =
        |token: &LineToken| token.word().map_or(token.clone(), |word| LineToken::Word(plain_tense(word).into()));
    clause.iter().filter(|token| !token.is_mark()).map(plain).collect()
}

fn holds(tokens: &[LineToken], part: &[LineToken]) -> bool {
    !part.is_empty() && tokens.windows(part.len()).any(|window| window == part)
}
