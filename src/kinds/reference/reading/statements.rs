//! Tells which of a fact's statements a line makes.

use indexmap::IndexSet;

use super::offers::holds;
use super::tokens::{LineToken, Pattern, tokens};
use crate::engine::words::{
    PHRASES, is_hedged, is_negated, likely_outcome, owner_after, plain_outcome, plain_tense, spaced, stated_outcome,
};
use crate::kinds::reference::spec::Fact;

/// A phrase is still known with one slip of the keyboard in so many letters.
const LETTERS_FOR_A_SLIP: usize = 7;

pub struct Statements<'a> {
    /// Each with its value, and its words in one tense.
    phrases: Vec<(&'a str, Pattern, Vec<LineToken>)>,
}

impl<'a> Statements<'a> {
    pub fn new(fact: &'a Fact) -> Self {
        let phrases = fact.says.iter().flat_map(|(value, phrases)| {
            phrases.iter().map(move |phrase| (value.as_str(), Pattern::new(phrase), plain_words(&tokens(phrase))))
        });
        Statements { phrases: phrases.collect() }
    }

    /// What the line says beyond doubt.
    pub fn stated(&self, line: &[LineToken]) -> Vec<&'a str> {
        if let Some((value, ..)) = self.phrases.iter().find(|(_, pattern, _)| pattern.matches(line)) {
            return vec![value];
        }
        if let Some(value) = self.affirmed(line).or_else(|| self.contained(line)) {
            return vec![value];
        }
        let joined = with_owners_joined(line);
        // A condition reaches over the commas of its sentence.
        let sentences = joined.split_inclusive(|token| matches!(token, LineToken::Mark('.' | '!' | '?')));
        let stated = sentences.filter(|sentence| {
            !sentence.iter().any(|token| *token == LineToken::Mark('?') || token.word() == Some("if"))
        });
        let mut values = Vec::from_iter(stated.flat_map(|all| all.split(ends_clause)).filter_map(|c| self.meaning(c)));
        values.dedup();
        values
    }

    /// For a statement and its denial, a line that ends in "true" or "no".
    fn affirmed(&self, line: &[LineToken]) -> Option<&'a str> {
        let words = bare_words(line);
        let (last, rest) = words.split_last()?;
        let is_true = PHRASES.truths.contains(*last);
        let is_denial = |phrase: &[LineToken]| is_negated(&spaced(spelt(phrase)));
        let side = |denies: bool| self.phrases.iter().filter(move |(.., phrase)| is_denial(phrase) == denies);
        let [statement, denial] = [false, true].map(|denies| only(side(denies).map(|(value, ..)| *value)));
        let is_about_it =
            rest.is_empty() || side(false).any(|(.., phrase)| place_of(&bare_words(phrase), rest).is_some());
        let is_plain =
            (is_true || PHRASES.untruths.contains(*last)) && is_about_it && !is_negated(&spaced(rest.iter().copied()));
        statement
            .zip(denial)
            .filter(|(one, other)| is_plain && one != other)
            .map(|pair| if is_true { pair.0 } else { pair.1 })
    }

    /// The value of the longest phrase within the line, if all others there are parts of it. It is not for wins and losses,
    /// where it matters whose they are.
    fn contained(&self, line: &[LineToken]) -> Option<&'a str> {
        let words = bare_words(line);
        let found = self.phrases.iter().filter_map(|(value, _, phrase)| {
            let phrase = bare_words(phrase);
            let closes = |word: &str| line.split(ends_clause).any(|clause| spelt(clause).last() == Some(&word));
            let is_telling =
                phrase.len() > 1 || phrase.first().is_some_and(|word| PHRASES.closing.contains(*word) && closes(word));
            let start = place_of(&phrase, &words)
                .filter(|_| is_telling && phrase.iter().all(|word| plain_outcome(word).is_none()))?;
            Some((*value, start..start + phrase.len()))
        });
        let found = Vec::from_iter(found);
        let (value, longest) = found.iter().max_by_key(|(_, at)| at.len())?;
        let rest = spaced(
            words[..longest.start]
                .iter()
                .chain(&words[longest.end..])
                .copied()
                .filter(|word| !PHRASES.nouns.contains(*word)),
        );
        // "No, it is not a leap year" denies only once.
        let rest =
            if is_negated(&spaced(words[longest.clone()].iter().copied())) { rest.replace(" no ", " ") } else { rest };
        let is_alone =
            found.iter().all(|(other, at)| other == value || longest.start <= at.start && at.end <= longest.end);
        (is_alone && !is_hedged(&rest) && !is_negated(&rest) && line.last() != Some(&LineToken::Mark('?')))
            .then_some(*value)
    }

    /// The one value that has a phrase with which the line ends, but for a slip of the keyboard.
    pub fn misspelt(&self, line: &[LineToken]) -> Option<&'a str> {
        let starts = (0..line.len()).filter(|&at| at == 0 || line[at - 1].is_mark());
        let tails = Vec::from_iter(starts.map(|at| plain_words(&line[at..])));
        let numbers =
            |words: &'_ [LineToken]| Vec::from_iter(words.iter().filter_map(|word| word.number().map(String::from)));
        let is_near = |tail: &[LineToken], phrase: &[LineToken]| {
            let [own, wanted] = [tail, phrase].map(spelt);
            let slips = wanted.concat().chars().count() / LETTERS_FOR_A_SLIP;
            numbers(tail) == numbers(phrase)
                && is_negated(&spaced(own.iter().copied())) <= is_negated(&spaced(wanted.iter().copied()))
                && own.concat().len().abs_diff(wanted.concat().len()) <= slips
                && (1..=slips.min(2)).contains(&strsim::damerau_levenshtein(&own.concat(), &wanted.concat()).max(1))
        };
        let near = self.phrases.iter().filter(|(.., phrase)| tails.iter().any(|tail| is_near(tail, phrase)));
        only(near.map(|(value, ..)| *value)).filter(|_| !line.contains(&LineToken::Mark('?')))
    }

    /// The one value that the line seems to give, whatever else it says. That may clear a program, and not accuse it.
    pub fn hinted(&self, line: &[LineToken]) -> Option<&'a str> {
        let joined = with_owners_joined(line);
        // A table's row may have its result straight after a number.
        let last_cell = joined.rsplit(|token| token.number().is_some()).next().filter(|cell| spelt(cell).len() == 1);
        only(joined.split(ends_clause).chain(last_cell).flat_map(|clause| self.hints(clause)))
    }

    fn meaning(&self, clause: &[LineToken]) -> Option<&'a str> {
        let words = plain_words(clause);
        let is_filler = |token: &LineToken| token.word().is_some_and(|word| PHRASES.fillers.contains(word));
        let is_opener = |token: &LineToken| token.word().is_some_and(|word| PHRASES.openers.contains(word));
        let sentence = spaced(spelt(&words));
        let is_limited = words.iter().any(|token| token.word().is_none_or(|word| PHRASES.limiting.contains(word)));
        let is_plain = !is_limited && !is_hedged(&sentence) && !is_negated(&sentence);
        let bare: Vec<LineToken> = words.iter().filter(|token| !is_filler(token)).cloned().collect();
        let opens_the_clause = |phrase: &[LineToken]| {
            let start = words.windows(phrase.len()).position(|part| part == phrase);
            // To "win a goat" may be to lose.
            start.is_some_and(|start| {
                words[..start].iter().all(|token| is_opener(token) || is_filler(token))
                    && !matches!(words.get(start + phrase.len()).and_then(LineToken::word), Some("a" | "an"))
            })
        };
        let says = |phrase: &[LineToken]| {
            words == phrase || bare == phrase || (phrase.len() > 1 && is_plain && opens_the_clause(phrase))
        };
        let own = self.phrases.iter().filter(|(.., phrase)| !phrase.is_empty() && says(phrase));
        only(own.map(|(value, ..)| *value))
            .or_else(|| self.value_of(stated_outcome(&spelt(&words)).filter(|_| is_plain)?))
    }

    /// The one value that has a phrase which says no more than this outcome.
    fn value_of(&self, outcome: &str) -> Option<&'a str> {
        let says_it = |phrase: &[LineToken]| {
            phrase.last().and_then(LineToken::word).is_some_and(|last| plain_outcome(last).is_some())
                && stated_outcome(&spelt(phrase)) == Some(outcome)
        };
        let seems_to = self.phrases.iter().filter(|(.., phrase)| likely_outcome(&spelt(phrase)) == Some(outcome));
        only(seems_to.clone().map(|(value, ..)| *value))
            .filter(|_| seems_to.clone().any(|(.., phrase)| says_it(phrase)))
    }

    fn hints(&self, clause: &[LineToken]) -> Vec<&'a str> {
        let words = plain_words(clause);
        let (outcome, is_denied) = (likely_outcome(&spelt(&words)), is_negated(&spaced(spelt(&words))));
        // A value about winning or losing is compared by its meaning, and any other by its words.
        let is_meant = |value: &&str| {
            let mut phrases = self.phrases.iter().filter(|(own, ..)| own == value).map(|(.., phrase)| phrase);
            match phrases.clone().find_map(|phrase| likely_outcome(&spelt(phrase))) {
                Some(own) => outcome == Some(own),
                None => !is_denied && phrases.any(|phrase| holds(&words, phrase)),
            }
        };
        IndexSet::<&str>::from_iter(self.phrases.iter().map(|(value, ..)| *value))
            .into_iter()
            .filter(is_meant)
            .collect()
    }
}

/// The value, if there is one and all are the same.
fn only<'a>(mut values: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    values.next().filter(|first| values.all(|other| other == *first))
}

fn spelt(tokens: &[LineToken]) -> Vec<&str> {
    tokens.iter().filter_map(LineToken::word).collect()
}

/// Without articles and forms of "to be", and with one word for their denials.
fn bare_words(tokens: &[LineToken]) -> Vec<&str> {
    let words = spelt(tokens).into_iter().filter(|word| !PHRASES.articles.contains(*word));
    words.map(|word| if PHRASES.denied_verbs.contains(word) { "not" } else { word }).collect()
}

fn place_of(part: &[&str], words: &[&str]) -> Option<usize> {
    words.windows(part.len().max(1)).position(|window| window == part)
}

fn ends_clause(token: &LineToken) -> bool {
    match token {
        LineToken::Mark(mark) => ".,!;|-?".contains(*mark),
        token => token.word().is_some_and(|word| ["and", "so", "but"].contains(&word)),
    }
}

/// Without the pause in "Winner - computer" or "The winner is... you", after which comes only whose result it is.
fn with_owners_joined(tokens: &[LineToken]) -> Vec<LineToken> {
    let joins = |at: usize| {
        let before = tokens[..at].iter().rfind(|token| !token.is_mark()).and_then(LineToken::word);
        let after = tokens[at..].iter().skip_while(|token| token.is_mark()).take_while(|token| !ends_clause(token));
        let after = Vec::from_iter(after.map(|token| token.word().unwrap_or_default()));
        before.is_some_and(|word| word == "is" || plain_outcome(word).is_some())
            && owner_after(&after).is_some_and(|owner| after.last() == Some(&owner))
    };
    (0..tokens.len()).filter(|at| !(tokens[*at].is_mark() && joins(*at))).map(|at| tokens[at].clone()).collect()
}

/// Without punctuation, and with winning and losing in one tense.
fn plain_words(clause: &[LineToken]) -> Vec<LineToken> {
    let plain =
        |token: &LineToken| token.word().map_or(token.clone(), |word| LineToken::Word(plain_tense(word).into()));
    clause.iter().filter(|token| !token.is_mark()).map(plain).collect()
}
