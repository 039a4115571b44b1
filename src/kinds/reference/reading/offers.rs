//! Everything that one line could be telling, going by its text alone.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexSet;

use super::outline::Outline;
use super::statements::Statements;
use super::tokens::{LineToken, Pattern, spanned, tokens};
use crate::engine::runner::output::without_escapes;
use crate::engine::runner::{LinePiece, PrintedLine};
use crate::engine::words::{Meanings, NOTHING, has_the_stem_of, plain_outcome};
use crate::kinds::reference::machine::Said;
use crate::kinds::reference::spec::{Fact, Reference};

/// A longer line is read only so far.
const MOST_TOKENS: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// A number, or one of the spec's words.
    Value,
    /// A phrase of the spec's or of the shared list, or one whose meaning the instructor has given.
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
    /// As in "Rolled 3 + 4", where the fact is likelier the sum.
    pub is_a_summand: bool,
    /// For a guess: the line seems to say this among other things, and to give no other value.
    pub hinted: bool,
    /// For a phrase: it has a slip of the keyboard.
    pub is_misspelt: bool,
    /// The byte of the line at which it stands.
    pub at: usize,
}

impl Offer {
    fn new(fact: usize, slot: usize, said: Said, basis: Basis, at: usize) -> Offer {
        let (cued, sole, contested, closes, is_a_summand, hinted, is_misspelt) = Default::default();
        Offer { fact, slot, said, basis, cued, sole, contested, closes, is_a_summand, hinted, is_misspelt, at }
    }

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
    /// Whether the instructor has said that it tells no result.
    pub is_idle: bool,
}

/// A fault that has been charged, and that a second reading overlooks so as to judge what it hid.
#[derive(Debug, Clone, PartialEq)]
pub enum Allowance {
    /// Every run of a trial is the same, so a value that never varies may be a fact.
    NeverVaries,
    /// The fact with this index is not printed, and is taken from the program's variables.
    Unprinted(usize),
}

/// The spec's facts, ready for matching.
pub struct Lexicon<'a> {
    pub spec: &'a Reference,
    /// The facts that could not be read, and that no line offers any more.
    pub set_aside: HashSet<String>,
    pub means: Meanings,
    pub allowance: Option<Allowance>,
    ranks: OnceCell<Vec<usize>>,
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
    statements: Statements<'a>,
}

impl<'a> Lexicon<'a> {
    pub fn new(spec: &'a Reference, means: Meanings) -> Self {
        let entries = spec.facts.iter().map(|(id, fact)| Entry::new(id, fact, &means)).collect();
        let (set_aside, ranks, parsed, templates) = Default::default();
        Lexicon { spec, set_aside, means, allowance: None, ranks, entries, parsed, templates }
    }

    /// The lines must all be from one program.
    pub fn parse(&self, line: &PrintedLine) -> Rc<Parsed> {
        let parse = || Rc::new(self.parse_text(&line.text, &line.pieces));
        self.parsed.borrow_mut().entry(line.form).or_insert_with(parse).clone()
    }

    pub fn parse_text(&self, text: &str, pieces: &[LinePiece]) -> Parsed {
        let (tokens, starts): (Vec<_>, Vec<_>) =
            spanned(text, pieces).into_iter().take(MOST_TOKENS).map(|(token, at)| (token, at.start)).unzip();
        let meant = if self.means.is_empty() { vec![None] } else { self.means.in_line(&without_escapes(text)) };
        let is_idle = meant.iter().all(|meaning| *meaning == Some(NOTHING));
        // A rank is a word in one line and a number in the next.
        let mixes_kinds =
            self.spec.facts.values().flat_map(|fact| fact.words.keys()).any(|word| word.parse::<u32>().is_ok());
        let shape = tokens.iter().map(|token| match token {
            LineToken::Number(_) if !mixes_kinds => "# ".to_owned(),
            LineToken::Number(_) => "_ ".to_owned(),
            LineToken::Word(_) if self.is_value(token) => "_ ".to_owned(),
            LineToken::Word(word) => format!("{word} "),
            LineToken::Mark(mark) => format!("'{mark}"),
        });
        let template = self.templates.borrow_mut().insert_full(shape.collect()).0;
        let (mut offers, mut exact, cues_follow) = (Vec::new(), Vec::new(), self.cues_follow(&tokens));
        for (index, entry) in self.entries.iter().enumerate() {
            let own = match entry.fact.says.is_empty() {
                true => self.values(index, &tokens, &starts, cues_follow),
                false if is_idle => Vec::new(),
                false => entry.statements(index, &tokens, &starts, &meant),
            };
            exact.extend(entry.exact(&tokens, &own).into_iter().map(|said| (index, said)));
            offers.extend(own);
        }
        let cued: Vec<(usize, usize)> = offers.iter().filter(|o| o.cued).map(|o| (o.fact, o.slot)).collect();
        // A fact that has no cues may stand beside another's, as a dealer's card does beside the word for his total.
        let has_cues = |offer: &Offer| !self.entries[offer.fact].cues.is_empty();
        for offer in offers.iter_mut().filter(|offer| offer.basis == Basis::Value && !offer.cued && has_cues(offer)) {
            offer.contested = cued.iter().any(|&(fact, slot)| fact == offer.fact || slot == offer.slot);
        }
        Parsed { template, tokens, offers, exact, is_idle }
    }

    /// What a number in a variable tells, if it is this fact. A word's number is the one that is typed for it.
    pub fn stored(&self, fact: usize, number: f64) -> Option<Offer> {
        let (entry, number) = (&self.entries[fact], (number + 0.0).to_string());
        let value = if entry.fact.words.is_empty() { &number } else { self.spec.word_typed_as(&number, entry.fact)? };
        Some(Offer { sole: true, ..Offer::new(fact, 0, Said::new(entry.id, value), Basis::Value, 0) })
    }

    pub fn rank_in_a_turn(&self, fact: usize) -> (usize, usize) {
        let ranks = self.ranks.get_or_init(|| {
            let outline = Outline::of(&Vec::from_iter(self.spec.machines()));
            self.spec.facts.keys().map(|id| outline.rank_in_a_turn(id)).collect()
        });
        (ranks[fact], fact)
    }

    pub fn is_value(&self, token: &LineToken) -> bool {
        token.number().is_some() || self.entries.iter().any(|entry| entry.value_of(token).is_some())
    }

    pub fn value_of<'t>(&'t self, fact: usize, token: &'t LineToken) -> Option<&'t str> {
        self.entries[fact].value_of(token)
    }

    /// Whether the line's last number has a cue for its unit, as in "2 dimes and 1 penny", and its first has none before it.
    fn cues_follow(&self, tokens: &[LineToken]) -> bool {
        let is_a_number = |token: &LineToken| token.number().is_some();
        let ends = tokens.iter().position(is_a_number).zip(tokens.iter().rposition(is_a_number));
        ends.is_some_and(|(first, last)| {
            self.entries.iter().any(|entry| entry.is_a_unit(tokens.get(last + 1)))
                && !self.entries.iter().flat_map(|entry| &entry.cues).any(|cue| holds(&tokens[..first], cue))
        })
    }

    /// The slot of a value is its place among the tokens.
    fn values(&self, fact: usize, tokens: &[LineToken], starts: &[usize], cues_follow: bool) -> Vec<Offer> {
        let entry = &self.entries[fact];
        let mut offers = Vec::new();
        for slot in 0..tokens.len() {
            let Some(value) = entry.value_from(&tokens[slot..]) else { continue };
            let since = tokens[..slot].iter().rposition(|token| self.is_value(token)).map_or(0, |at| at + 1);
            let is_a_summand =
                [slot.wrapping_sub(1), slot + 1].iter().any(|at| tokens.get(*at) == Some(&LineToken::Mark('+')))
                    && tokens.iter().filter_map(LineToken::number).count() > 1
                    && !entry.fact.lines.iter().any(|line| line.contains('+'));
            let cued = match cues_follow {
                true => entry.is_a_unit(tokens.get(slot + 1)),
                false => !is_a_summand && entry.cues.iter().any(|cue| holds(&tokens[since..slot], cue)),
            };
            let closes = tokens[slot].word().is_some()
                && tokens.get(slot + 1).is_none_or(|next| next.is_mark() || self.is_value(next));
            let said = Said::new(entry.id, &value);
            offers.push(Offer {
                cued,
                closes,
                is_a_summand,
                ..Offer::new(fact, slot, said, Basis::Value, starts[slot])
            });
        }
        if let [only] = &mut offers[..] {
            only.sole = true;
        }
        offers
    }
}

impl<'a> Entry<'a> {
    fn new(id: &'a str, fact: &'a Fact, means: &Meanings) -> Self {
        let spellings = fact.words.iter().flat_map(|(value, spellings)| {
            let given = means.iter().filter(|(_, meaning)| **meaning == value.to_lowercase()).map(|(word, _)| word);
            let all = Vec::from_iter(spellings.iter().chain([value]).chain(given));
            let first = all.into_iter().filter_map(|word| tokens(word).into_iter().next());
            let words = first.filter_map(|token| Some(token.word().or(token.number())?.to_owned()));
            words.map(move |word| (word, value.as_str()))
        });
        let (lines, cues) = (fact.lines.iter().map(|line| Pattern::new(line)), fact.cues.iter().map(|cue| tokens(cue)));
        Entry {
            id,
            fact,
            lines: lines.collect(),
            cues: cues.collect(),
            words: spellings.collect(),
            statements: Statements::new(fact),
        }
    }

    fn value_of<'t>(&'t self, token: &'t LineToken) -> Option<&'t str> {
        match token {
            LineToken::Number(number) if self.words.is_empty() => Some(number),
            LineToken::Word(word) | LineToken::Number(word) => self.words.get(word).copied(),
            _ => None,
        }
    }

    fn is_a_unit(&self, token: Option<&LineToken>) -> bool {
        let mut cues = self.cues.iter().filter_map(|cue| cue.first()?.word());
        self.fact.numbers() == 1
            && token.and_then(LineToken::word).is_some_and(|word| cues.any(|cue| has_the_stem_of(word, cue)))
    }

    /// The value that these tokens begin with.
    fn value_from(&self, tokens: &[LineToken]) -> Option<String> {
        self.value_of(&tokens[0])?;
        let wanted = self.fact.numbers().max(1);
        let parts: Vec<&str> = tokens.iter().filter_map(|token| self.value_of(token)).take(wanted).collect();
        (parts.len() == wanted).then(|| parts.join(","))
    }

    /// The slot of a statement is its value. `meant` is what the instructor has said of the line's sentences.
    fn statements(&self, fact: usize, tokens: &[LineToken], starts: &[usize], meant: &[Option<&str>]) -> Vec<Offer> {
        let is_a_result = |token: &LineToken| token.word().and_then(plain_outcome).is_some();
        let last_word = || tokens.iter().rposition(|token| token.word().is_some());
        let at = tokens.iter().rposition(is_a_result).or_else(last_word).map_or(0, |slot| starts[slot]);
        let offer = |value: &str, basis: Basis| {
            Offer::new(
                fact,
                self.fact.says.get_index_of(value).unwrap_or_default(),
                Said::new(self.id, value),
                basis,
                at,
            )
        };
        let values = || self.fact.says.keys().map(String::as_str);
        let given =
            meant.iter().flatten().filter_map(|meaning| values().find(|value| value.to_lowercase() == *meaning));
        let stated = IndexSet::<&str>::from_iter(given.chain(self.statements.stated(tokens)));
        if !stated.is_empty() {
            return stated.iter().map(|value| offer(value, Basis::Phrase)).collect();
        }
        match (self.statements.misspelt(tokens), self.statements.hinted(tokens)) {
            (Some(value), _) => vec![Offer { is_misspelt: true, ..offer(value, Basis::Phrase) }],
            (_, hint) => {
                values().map(|value| Offer { hinted: hint == Some(value), ..offer(value, Basis::Guess) }).collect()
            }
        }
    }

    fn exact(&self, tokens: &[LineToken], offers: &[Offer]) -> Vec<Said> {
        if !self.fact.says.is_empty() {
            let is_worded = self.lines.is_empty() || self.lines.iter().any(|line| line.matches(tokens));
            return offers
                .iter()
                .find(|offer| is_worded && offer.basis == Basis::Phrase && !offer.is_misspelt)
                .map_or(Vec::new(), |offer| vec![offer.said.clone()]);
        }
        // Several patterns may each take another value from one line.
        let mut found = Vec::from_iter(
            self.lines.iter().filter_map(|line| line.values(tokens, &|token| self.value_of(token).is_some())),
        );
        found.sort_by_key(|values| values.first().map(|token| std::ptr::from_ref(*token)));
        found.dedup_by_key(|values| values.first().map(|token| std::ptr::from_ref(*token)));
        let said = |values: &Vec<&LineToken>| {
            Said::new(self.id, &Vec::from_iter(values.iter().filter_map(|token| self.value_of(token))).join(","))
        };
        found.iter().map(said).collect()
    }
}

pub(super) fn holds(tokens: &[LineToken], part: &[LineToken]) -> bool {
    !part.is_empty() && tokens.windows(part.len()).any(|window| window == part)
}
