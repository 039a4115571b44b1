//! Finds what to type at a prompt that the assignment has no answer for. It tries the program's own literals.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use tracing::debug;

use super::{Result, Runner};
use crate::engine::probe::{Address, End, Program, Run, Script};
use crate::engine::verdict::{Grounds, Guess};

/// An answer after which this many dice are rolled has let the game go on.
const ENOUGH_DICE: usize = 24;
/// These bound the runs that are spent on one prompt, and on one program.
const MOST_ANSWERS: usize = 60;
const MOST_TRIES: usize = 300;
const MOST_EARLY_ANSWERS: usize = 12;
const MOST_PAUSES_IN_A_ROW: usize = 3;
/// A longer literal is a sentence that the program prints, and not one that it waits for.
const LONGEST_ANSWER: usize = 16;
/// Scanner reads Enter, a number or a boolean with no literal of the program's.
const USUAL_ANSWERS: [&str; 4] = ["", "y", "1", "true"];

#[derive(Default, Clone)]
pub struct Keyboard {
    pub(super) answers: BTreeMap<Address, String>,
    /// Whether other answers would have given another game.
    shapes_the_game: bool,
    unanswerable: BTreeSet<Address>,
    tries: usize,
}

/// What a kind of assignment knows about its games, for the search for an answer.
pub trait Listener {
    /// Whether the run has come to the game's result.
    fn has_result(&self, run: &Run) -> bool;
    /// Hashes what tells one game from another.
    fn hash_game(&self, run: &Run, hasher: &mut DefaultHasher);
    /// An answer that the assignment suggests, such as the length of its track.
    fn likely_answer(&self) -> Option<String> {
        None
    }
    /// Whether it cannot tell a result, and so asks for an answer to each prompt that comes too soon.
    fn asks_for_each_prompt(&self) -> bool {
        false
    }
}

impl Keyboard {
    /// A run is no witness if the game depends on an answer that was made up.
    pub fn qualify(&self, grounds: Grounds) -> Grounds {
        match self.shapes_the_game {
            true => Err(Guess::new("The game depends on what is typed, and the checker had to make up an answer.")),
            false => grounds,
        }
    }

    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }
}

impl Run {
    /// Whether it has come back to a prompt that it was past when the game began, as to a menu.
    pub fn is_back_at_the_menu(&self) -> bool {
        let (first, last) = (self.prompts.first(), self.prompts.last());
        first.zip(last).is_some_and(|(first, last)| first.address == last.address && first.draws == 0 && last.draws > 0)
    }
}

/// What followed an answer that the program accepted.
struct Accepted {
    rolled: usize,
    has_result: bool,
    game: u64,
    keyboard: Keyboard,
}

impl Runner<'_> {
    /// Looks for an answer to the prompt at which `stopped` ended. Returns whether there is a new one.
    pub fn learn_answer(&mut self, script: &Script, stopped: &Run, listener: &impl Listener) -> Result<bool> {
        let Some(prompt) = stopped.prompts.last().filter(|_| stopped.end == End::AwaitsInput) else { return Ok(false) };
        if self.keyboard.answers.contains_key(&prompt.address) || self.keyboard.unanswerable.contains(&prompt.address) {
            return Ok(false);
        }
        // After the result, a prompt is a last pause or an offer of another game, so only Enter is tried.
        let is_over = listener.has_result(stopped);
        let before = self.keyboard.clone();
        let max_ticks = script.max_ticks.max(stopped.ticks.len() + ENOUGH_DICE);
        let script = Script { max_draws: prompt.draws + ENOUGH_DICE, max_ticks, ..script.clone() };
        let mut accepted = Vec::new();
        for answer in answers(self.program, listener).into_iter().take(if is_over { 1 } else { MOST_ANSWERS }) {
            let tries = self.keyboard.tries + 1;
            if tries > MOST_TRIES {
                break;
            }
            self.keyboard = Keyboard { tries, ..before.clone() };
            self.keyboard.answers.insert(prompt.address, answer.clone());
            let mut run = self.run(&script)?;
            let has_rolled = |run: &Run| run.draws().count() > prompt.draws;
            while !(listener.asks_for_each_prompt() && has_rolled(&run))
                && self.learn_answer(&script, &run, listener)?
            {
                run = self.run(&script)?;
            }
            let (rolled, has_result) = (run.draws().count().saturating_sub(prompt.draws), listener.has_result(&run));
            let ends_well = run.end == End::Returned && prompt.draws > 0 || has_result && run.fatal().is_none();
            if if is_over { rolled == 0 && run.end == End::Returned } else { rolled > 0 || ends_well } {
                let mut game = DefaultHasher::new();
                (rolled, run.end).hash(&mut game);
                listener.hash_game(&run, &mut game);
                accepted.push(Accepted { rolled, has_result, game: game.finish(), keyboard: self.keyboard.clone() });
                let lets_it_go_on = rolled == ENOUGH_DICE || rolled > 0 && listener.asks_for_each_prompt();
                if answer.is_empty() && (is_over || lets_it_go_on) {
                    break;
                }
            }
        }
        let games: BTreeSet<u64> = accepted.iter().filter(|each| each.rolled > 0).map(|each| each.game).collect();
        let best = accepted.into_iter().rev().max_by_key(|each| (each.rolled, each.has_result));
        let (is_found, tries) = (best.is_some(), self.keyboard.tries);
        self.keyboard = Keyboard { tries, ..best.map_or(before, |best| best.keyboard) };
        self.keyboard.shapes_the_game |= games.len() > 1;
        self.keyboard.unanswerable.extend((!is_found).then_some(prompt.address));
        let answer = self.keyboard.answers.get(&prompt.address);
        debug!(
            "the prompt at {:?} gets {answer:?}; answers give {} games",
            self.program.place_of(&prompt.stack),
            games.len()
        );
        Ok(is_found)
    }

    /// Answers the prompt at which `stopped` ended with Enter, if the game then goes on: with a die, and not its first.
    pub fn learn_pause(&mut self, script: &Script, stopped: &Run) -> Result<bool> {
        let (Some(prompt), Some(first)) = (stopped.prompts.last(), stopped.draws().next()) else { return Ok(false) };
        let (before, mut waiting) = (self.keyboard.answers.clone(), Some(prompt.address));
        for _ in 0..MOST_PAUSES_IN_A_ROW {
            let Some(address) = waiting.filter(|address| !self.keyboard.answers.contains_key(address)) else { break };
            self.keyboard.answers.insert(address, String::new());
            let run = self.run(&Script { max_draws: prompt.draws + 1, ..script.clone() })?;
            match run.draws().nth(prompt.draws) {
                Some(next) if next.stack != first.stack => return Ok(true),
                Some(_) => break,
                None => waiting = run.prompts.last().map(|next| next.address),
            }
        }
        self.keyboard.answers = before;
        Ok(false)
    }

    /// Looks for answers to prompts such as "Your name?", which come before the one that a script's own lines are for.
    /// The two scripts differ only in those lines. Returns whether there are any.
    pub fn learn_early_answers(
        &mut self,
        scripts: &[Script; 2],
        listener: &impl Listener,
        most: usize,
    ) -> Result<bool> {
        let run = self.run(&scripts[0])?;
        let Some(prompt) = run.prompts.iter().find(|prompt| prompt.is_typed).filter(|_| most > 0) else {
            return Ok(false);
        };
        // The prompt that the lines are for would take a number too.
        let words = answers(self.program, listener).into_iter().filter(|answer| answer.parse::<i64>().is_err());
        for (nth, answer) in words.take(MOST_EARLY_ANSWERS).enumerate() {
            self.keyboard.answers.insert(prompt.address, answer);
            let [one, other] = [self.run(&scripts[0])?, self.run(&scripts[1])?];
            let takes_its_lines = one.prompts.iter().filter(|prompt| prompt.is_typed).count() == scripts[0].typed.len();
            let plays = one.fatal().is_none() && one.draws().next().is_some() && one.output != other.output;
            let is_usual = nth < 2;
            if takes_its_lines && (plays || is_usual && self.learn_early_answers(scripts, listener, most - 1)?) {
                return Ok(true);
            }
        }
        self.keyboard.answers.remove(&prompt.address);
        Ok(false)
    }
}

/// The likeliest first.
fn answers(program: &Program, listener: &impl Listener) -> IndexSet<String> {
    let short_texts = || program.texts.iter().filter(|text| text.len() <= LONGEST_ANSWER);
    let words = short_texts().filter(|text| text.chars().all(char::is_alphanumeric));
    let phrases = short_texts().filter(|text| text.contains(char::is_alphabetic) && !text.contains('\n'));
    let key = |&number: &i64| {
        u8::try_from(number).ok().filter(u8::is_ascii_alphanumeric).map(|code| char::from(code).to_string())
    };
    let numbers = program.numbers.iter().filter(|number| (0..1000).contains(*number)).map(i64::to_string);
    (USUAL_ANSWERS.map(String::from).into_iter().chain(listener.likely_answer()))
        .chain(words.cloned())
        .chain(program.numbers.iter().filter_map(key))
        .chain(numbers)
        .chain(phrases.cloned())
        .collect()
}
