//! Finds what to type: it tries the program's own literals until the race goes on.

use std::collections::{BTreeMap, BTreeSet};

use super::lab::{Lab, Result};
use crate::engine::probe::{Address, End, Run, Script};

/// An answer after which this many dice are rolled has let the race go on.
const ENOUGH_DICE: usize = 24;
const MOST_ANSWERS: usize = 60;
const MOST_TRIES: usize = 300;
const LONGEST_ANSWER: usize = 16;

#[derive(Default, Clone)]
pub struct Keyboard {
    pub answers: BTreeMap<Address, String>,
    /// Whether other answers would have given another race.
    pub shapes_the_race: bool,
    unanswerable: BTreeSet<Address>,
    tries: usize,
}

impl Keyboard {
    /// Whether the run has come back to a question that it was past when the race began, as to a menu.
    pub fn has_asked_before(&self, run: &Run) -> bool {
        let (first, last) = (run.questions.first(), run.questions.last());
        first.zip(last).is_some_and(|(first, last)| first.address == last.address && first.draws == 0 && last.draws > 0)
    }
}

/// Looks for an answer to the question at which `stopped` ended. Returns whether there is a new one.
pub fn learn(lab: &mut Lab, script: &Script, stopped: &Run) -> Result<bool> {
    let Some(question) = stopped.questions.last() else { return Ok(false) };
    if lab.keyboard.answers.contains_key(&question.address) || lab.keyboard.unanswerable.contains(&question.address) {
        return Ok(false);
    }
    // After the result, a question is a last pause or an offer of another race.
    let is_over = lab.has_result(stopped);
    let before = lab.keyboard.clone();
    let max_ticks = script.max_ticks.max(stopped.ticks.len() + ENOUGH_DICE);
    let script = Script { max_draws: question.draws + ENOUGH_DICE, max_ticks, ..script.clone() };
    let mut outcomes = Vec::new();
    for answer in answers(lab).into_iter().take(if is_over { 1 } else { MOST_ANSWERS }) {
        let tries = lab.keyboard.tries + 1;
        if tries > MOST_TRIES {
            break;
        }
        lab.keyboard = Keyboard { tries, ..before.clone() };
        lab.keyboard.answers.insert(question.address, answer.clone());
        let run = lab.run_as_written(script.clone())?;
        let rolled = run.draws().count() - question.draws.min(run.draws().count());
        let ends_well = run.end == End::Returned && question.draws > 0 || lab.has_result(&run) && run.fatal().is_none();
        if if is_over { rolled == 0 && run.end == End::Returned } else { rolled > 0 || ends_well } {
            let tracks: Vec<_> = lab
                .reader
                .lines(&run.output)
                .into_iter()
                .map(|line| line.marks)
                .filter(|marks| !marks.is_empty())
                .collect();
            outcomes.push((rolled, lab.has_result(&run), tracks, run.end, lab.keyboard.clone()));
            if answer.is_empty() && (is_over || rolled == ENOUGH_DICE) {
                break;
            }
        }
    }
    let tries = lab.keyboard.tries;
    let racing: Vec<_> = outcomes
        .iter()
        .filter(|(rolled, ..)| *rolled > 0)
        .map(|(rolled, _, tracks, end, _)| (rolled, tracks, end))
        .collect();
    let differ = racing.iter().any(|race| *race != racing[0]);
    let best = outcomes.into_iter().rev().max_by_key(|(rolled, has_result, ..)| (*rolled, *has_result));
    let is_found = best.is_some();
    lab.keyboard = Keyboard { tries, ..best.map_or(before, |(.., keyboard)| keyboard) };
    lab.keyboard.shapes_the_race |= differ;
    lab.keyboard.unanswerable.extend((!is_found).then_some(question.address));
    Ok(is_found)
}

/// The likeliest first.
fn answers(lab: &Lab) -> indexmap::IndexSet<String> {
    // Scanner reads a boolean with no literal of the program's.
    let usual = ["", "y", "1", "true"].map(String::from).into_iter().chain([lab.spec.race.squares.to_string()]);
    let is_word = |text: &&String| text.len() <= LONGEST_ANSWER && text.chars().all(char::is_alphanumeric);
    let typed = |&number: &i64| {
        u8::try_from(number).ok().filter(u8::is_ascii_alphanumeric).map(|code| char::from(code).to_string())
    };
    let numbers = lab.program.numbers.iter().filter(|number| (0..1000).contains(*number)).map(i64::to_string);
    let texts = lab.program.texts.iter();
    let phrases = texts
        .clone()
        .filter(|text| text.len() <= LONGEST_ANSWER && text.contains(char::is_alphabetic) && !text.contains('\n'));
    usual
        .chain(texts.filter(is_word).cloned())
        .chain(lab.program.numbers.iter().filter_map(typed))
        .chain(numbers)
        .chain(phrases.cloned())
        .collect()
}
