//! Settles what can be settled about a fact that could not be read: it asks what words mean, or shows that none tell it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::guide::Guide;
use super::interpret::Interpretation;
use super::machine::Said;
use super::reading::tokens::{LineToken, tokens};
use super::reading::{Basis, FactReading, Lexicon};
use crate::core::report::WordsInQuestion;
use crate::engine::runner::output::without_escapes;
use crate::engine::runner::{LaterDice, Transcript};
use crate::engine::verdict::Scorecard;
use crate::engine::words::{NOTHING, gist, plain_outcome, sentences};

/// A program with more unknown words than this is quicker to grade by hand.
const MOST_QUESTIONS: usize = 8;
/// Values that never come are not printed, if the solution's runs would lack them by less than this chance.
const BY_CHANCE: f64 = 1e-7;
const FEWEST_ABSENT_VALUES: usize = 3;

/// Asks about each line that was taken for this statement only because it goes with the dice, and about `other`.
pub fn ask_about_statement(
    lexicon: &Lexicon,
    found: &Interpretation,
    id: &str,
    other: Option<&str>,
    card: &mut Scorecard,
) {
    let guessed = found.all_readings.iter().flat_map(|reading| {
        let own = reading.facts.iter().filter(|seen| seen.said.fact() == id);
        let own = own.filter(|seen| seen.source.as_ref().is_some_and(|source| source.offer.is_taken_on_trust()));
        own.map(|seen| &*reading.transcript.lines[seen.line].text)
    });
    let lines: indexmap::IndexSet<&str> = other.into_iter().chain(guessed).collect();
    ask(lexicon, id, lines.into_iter().filter_map(|line| Some((telling_sentence(lexicon, line)?, line))), card);
}

/// The sentence of a line that most likely holds its result, among those whose meaning has not been given.
fn telling_sentence(lexicon: &Lexicon, line: &str) -> Option<String> {
    let open = sentences(&without_escapes(line)).into_iter().filter(|sentence| lexicon.means.of(sentence).is_none());
    open.max_by_key(|sentence| {
        let has_a_value = sentence.contains('#') || tokens(sentence).iter().any(|token| lexicon.is_value(token));
        (sentence.split(' ').any(|word| plain_outcome(word).is_some()), !has_a_value, sentence.len())
    })
}

/// Asks about the unknown words that go with what was typed, as another name for a value would.
pub fn ask_about_words(lexicon: &Lexicon, runs: &[Rc<Transcript>], id: &str, card: &mut Scorecard) {
    let is_unknown = |word: &String| {
        !tokens(word).iter().any(|token| lexicon.is_value(token)) && lexicon.means.of(&gist(word)).is_none()
    };
    let unknown = words_of_a_trial(lexicon, runs).into_iter().filter(|(word, _)| is_unknown(word));
    ask(lexicon, id, unknown.map(|(word, line)| (gist(&word), line)), card);
}

fn ask<'l>(lexicon: &Lexicon, id: &str, unknown: impl Iterator<Item = (String, &'l str)>, card: &mut Scorecard) {
    let fact = &lexicon.spec.facts[id];
    let values = fact.says.keys().chain(fact.words.keys()).map(|value| value.to_lowercase());
    let answers: Vec<String> = values.chain([NOTHING.to_owned()]).collect();
    let mut asked = HashSet::new();
    for (words, line) in unknown.filter(|(words, _)| asked.insert(words.clone())).take(MOST_QUESTIONS) {
        let line = without_escapes(line).trim().to_owned();
        card.ask(WordsInQuestion { words, line, answers: answers.clone(), item: fact.item.clone() });
    }
}

/// With the symbols, and each with a line that has it.
pub fn words_after_input<'r>(lexicon: &Lexicon, run: &'r Transcript) -> BTreeMap<String, &'r str> {
    let mut words = BTreeMap::new();
    for line in run.lines.iter().filter(|line| run.prompts == 0 || line.asked > run.early_prompts) {
        let word = |token: &LineToken| match token {
            LineToken::Mark(mark) if !mark.is_ascii() => Some(mark.to_string()),
            _ => token.word().map(String::from),
        };
        words.extend(lexicon.parse(line).tokens.iter().filter_map(word).map(|word| (word, &*line.text)));
    }
    words
}

/// The words and symbols that every run of some trial has after its input, and some other run lacks. Each comes with a line.
pub fn words_of_a_trial<'r>(lexicon: &Lexicon, runs: &'r [Rc<Transcript>]) -> BTreeMap<String, &'r str> {
    let words = |run: &'r Rc<Transcript>| (run.plan.trial, words_after_input(lexicon, run));
    let runs: Vec<(usize, BTreeMap<String, &str>)> =
        runs.iter().filter(|run| run.came_to_an_end()).map(words).collect();
    let goes_with = |trial: usize, word: &String| {
        runs.iter().all(|(own, words)| *own != trial || words.contains_key(word))
            && runs.iter().any(|(_, words)| !words.contains_key(word))
    };
    let all = runs.iter().flat_map(|(trial, words)| words.iter().filter(|(word, _)| goes_with(*trial, word)));
    all.map(|(word, line)| (word.clone(), *line)).collect()
}

/// The values that the solution often begins with and that no line of these runs shows, if they are so many that the
/// program cannot be spelling them out.
pub fn values_never_shown(lexicon: &Lexicon, guide: &Guide, runs: &[Rc<Transcript>], id: &str) -> Vec<Said> {
    let trial = lexicon.spec.trials.len() - 1;
    let runs = Vec::from_iter(
        runs.iter().filter(|run| run.plan.trial == trial && matches!(run.plan.then, LaterDice::Seed(_))),
    );
    let lines = Vec::from_iter(runs.iter().flat_map(|run| &run.lines).map(|line| lexicon.parse(line)));
    let shown: HashSet<&Said> = lines.iter().flat_map(|line| &line.offers).map(|offer| &offer.said).collect();
    let choices = guide.choices(guide.start(trial));
    let absent =
        Vec::from_iter(choices.iter().filter(|choice| choice.said.fact() == id && !shown.contains(&choice.said)));
    let unexplained = lines.iter().filter(|line| line.offers.iter().all(|offer| offer.basis != Basis::Phrase));
    let wordings: BTreeSet<usize> = unexplained.map(|line| line.template).collect();
    let by_chance = (1.0 - absent.iter().map(|choice| choice.chance).sum::<f64>()).powi(runs.len() as i32);
    let is_proof = by_chance < BY_CHANCE && absent.len() >= FEWEST_ABSENT_VALUES && wordings.len() < choices.len();
    absent.into_iter().filter(|_| is_proof).map(|choice| choice.said.clone()).collect()
}

/// The values that were due once every other fact had been told, and that no line from there on shows, if the program
/// cannot be spelling them out.
pub fn values_left_out(lexicon: &Lexicon, guide: &Guide, readings: &[Rc<FactReading>], id: &str) -> Vec<Said> {
    let (mut absent, mut wordings) = (BTreeSet::new(), BTreeSet::new());
    for reading in readings.iter().filter(|reading| reading.transcript.is_over()) {
        let others = Vec::from_iter(reading.facts.iter().filter(|seen| seen.said.fact() != id && !seen.said.is_end()));
        let (fitted, node) = guide.follow(reading.transcript.plan.trial, others.iter().map(|seen| &seen.said));
        let choices = node.filter(|_| fitted == others.len()).map(|node| guide.choices(node)).unwrap_or_default();
        let ([due], Some(last)) = (&choices[..], others.last()) else { continue };
        let rest = Vec::from_iter(reading.transcript.lines[last.line..].iter().map(|line| lexicon.parse(line)));
        wordings.extend(rest.iter().skip(1).map(|line| line.template));
        if due.said.fact() == id && rest.iter().flat_map(|line| &line.offers).all(|offer| offer.said != due.said) {
            absent.insert(due.said.clone());
        }
    }
    let is_proof = absent.len() >= FEWEST_ABSENT_VALUES && wordings.len() < absent.len();
    absent.into_iter().filter(|_| is_proof).take(FEWEST_ABSENT_VALUES).collect()
}
