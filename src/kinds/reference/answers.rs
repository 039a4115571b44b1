//! Turns the list of what may be typed into trials, by playing the solution with it.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::reading::tokens::{LineToken, tokens};
use super::spec::MOST_TRIALS;
use crate::engine::contrast;
use crate::engine::dice::Stream;
use crate::engine::probe::Address;
use crate::engine::runner::{Player, Result, RunPlan, Transcript, Trial};

const MOST_ANSWERS: i64 = 100_000;
/// A game is tried with so many falls of the dice.
const SEEDS: u64 = 6;
/// A game that is over within the longer length is played to its end, and any other is cut to the shorter.
const LENGTHS: [usize; 2] = [6, 60];
/// For a program that asks once.
const MOST_SINGLE_ANSWERS: usize = 10;
const FIRST_ANSWERS: usize = 3;
const RANDOM_GAMES: usize = 3;
/// Without dice a run is cheap, so many are tried, and some are kept of each path through the code.
const TRIED_WITHOUT_DICE: usize = 500;
const KEPT_OF_A_PATH: usize = 12;

/// The answers of a list such as `1..100,y,n`. An empty one is Enter.
pub fn parse_answers(list: &str) -> std::result::Result<Vec<String>, String> {
    let mut answers = IndexSet::new();
    for part in list.split(',').map(str::trim) {
        let bounds = part.split_once("..").map(|(low, high)| [low, high].map(|end| end.trim().parse::<i64>()));
        match bounds {
            None if !part.contains(['\n', '\r']) => answers.extend([part.to_owned()]),
            Some([Ok(low), Ok(high)]) if (0..MOST_ANSWERS).contains(&high.saturating_sub(low)) => {
                answers.extend((low..=high).map(|number| number.to_string()));
            }
            _ => {
                return Err(format!(
                    "\"{part}\" is no answer, and no rising range of up to {MOST_ANSWERS} such as 1..100"
                ));
            }
        }
    }
    Ok(answers.into_iter().collect())
}

struct Games<'p, 'a> {
    player: &'p mut Player<'a>,
    answers: &'p [String],
    usable: HashMap<Address, Rc<IndexSet<String>>>,
}

/// Each of `starts`, with lines to type after its own.
pub fn trials(player: &mut Player, starts: &[Trial], answers: &[String]) -> Result<Vec<Trial>> {
    let (mut games, mut all) = (Games { player, answers, usable: HashMap::new() }, Vec::new());
    for start in starts {
        let mut random = Stream::new(1);
        let first = games.script(start, LENGTHS[0], &mut |_, count| random.below(count as u64) as usize)?.0;
        let own = if games.play(&first, 0)?.dice.is_empty() {
            games.by_path(start, &first)?
        } else {
            games.with_dice(start, &first)?
        };
        let share = (MOST_TRIALS / starts.len()).max(1);
        all.extend(own.into_iter().take(share));
    }
    Ok(all)
}

impl Games<'_, '_> {
    fn play(&mut self, trial: &Trial, seed: u64) -> Result<Rc<Transcript>> {
        self.player.retype(vec![trial.clone()]);
        self.player.play(RunPlan::seeded(0, seed))
    }

    /// The first and the last answer bring out the limits and the longest games, and going from one to the other ends a
    /// game after each number of rounds.
    fn with_dice(&mut self, start: &Trial, example: &Trial) -> Result<Vec<Trial>> {
        let (mut random, mut all) = (Stream::new(2), Vec::new());
        let last = self.script(start, LENGTHS[0], &mut |_, count| count - 1)?;
        let first = self.script(start, LENGTHS[0], &mut |_, _| 0)?;
        if [example, &last.0, &first.0].iter().all(|trial| trial.typed.len() <= start.typed.len() + 1) {
            for step in 0..MOST_SINGLE_ANSWERS {
                all.push(self.script(start, 1, &mut |_, count| (count - 1) * step / (MOST_SINGLE_ANSWERS - 1))?.0);
            }
        } else {
            // The first answers may be ones that the game refuses.
            for nth in 0..FIRST_ANSWERS {
                if let (whole, true) = self.script(start, LENGTHS[1], &mut |_, count| nth.min(count - 1))? {
                    all.push(whole);
                    break;
                }
            }
            all.extend(all.is_empty().then_some(first.0).into_iter().chain([last.0]));
            for rounds in 1..=2 {
                all.push(
                    self.script(start, LENGTHS[0], &mut |turn, count| if turn < rounds { 0 } else { count - 1 })?.0,
                );
            }
            for _ in 0..RANDOM_GAMES {
                all.push(self.script(start, LENGTHS[0], &mut |_, count| random.below(count as u64) as usize)?.0);
            }
        }
        Ok(IndexSet::<Trial>::from_iter(all).into_iter().collect())
    }

    fn by_path(&mut self, start: &Trial, example: &Trial) -> Result<Vec<Trial>> {
        let (mut random, mut paths) = (Stream::new(2), IndexMap::<_, IndexSet<Trial>>::new());
        let asks_once = example.typed.len() <= start.typed.len() + 1;
        let tries =
            if asks_once { self.answers.len().min(TRIED_WITHOUT_DICE) } else { TRIED_WITHOUT_DICE / LENGTHS[0] };
        let mut scripts = Vec::new();
        for step in 0..tries {
            let is_in_turn = asks_once && self.answers.len() == tries;
            let mut pick =
                |_, count: usize| if is_in_turn { step % count } else { random.below(count as u64) as usize };
            scripts.push((self.script(start, LENGTHS[0], &mut pick)?.0, random.face()));
        }
        scripts.sort_by_key(|(_, order)| *order);
        for (trial, _) in scripts {
            self.player.retype(vec![trial.clone()]);
            let trace = self.player.trace(&RunPlan::seeded(0, 0))?.map(|run| run.trace).unwrap_or_default();
            let mut path = contrast::turns(self.player.runner.program, &trace);
            path.sort_unstable();
            path.dedup();
            paths.entry(path).or_default().insert(trial);
        }
        // The paths take turns, so that each has a trial if some must be left out.
        let of_each = |nth: usize| paths.values().filter_map(move |trials| trials.get_index(nth)).cloned();
        let most = if paths.len() == 1 { 2 * KEPT_OF_A_PATH } else { KEPT_OF_A_PATH };
        Ok((0..most).flat_map(of_each).collect())
    }

    /// Adds answers while any run still waits, and tells whether they all came to an end. `pick` is given the turn and
    /// the number of answers to choose from.
    fn script(
        &mut self,
        start: &Trial,
        longest: usize,
        pick: &mut dyn FnMut(usize, usize) -> usize,
    ) -> Result<(Trial, bool)> {
        let mut trial = start.clone();
        for turn in 0..=longest {
            let mut common: Option<IndexSet<String>> = None;
            for seed in 0..SEEDS {
                let run = self.play(&trial, seed)?;
                if run.failure().is_some() && turn > 0 {
                    // An answer that is out of range now is replaced by none, and the game stops at that prompt.
                    trial.typed.pop();
                    return Ok((trial, false));
                } else if let Some(prompt) = run.waits_at {
                    let own = self.usable_at(prompt, &trial, seed, &run)?;
                    common = Some(common.map_or_else(|| (*own).clone(), |common| &common & &*own));
                }
                if run.dice.is_empty() {
                    break;
                }
            }
            match common {
                None => return Ok((trial, true)),
                Some(usable) if usable.is_empty() || turn == longest => break,
                Some(usable) => trial.typed.push(usable[pick(turn, usable.len())].clone()),
            }
        }
        Ok((trial, false))
    }

    /// The answers that a prompt is meant for. The solution may take "37" for a no, where a right program asks again.
    fn usable_at(
        &mut self,
        prompt: Address,
        trial: &Trial,
        seed: u64,
        waiting: &Transcript,
    ) -> Result<Rc<IndexSet<String>>> {
        if let Some(known) = self.usable.get(&prompt) {
            return Ok(known.clone());
        }
        let (numbers, words): (Vec<&String>, Vec<&String>) =
            self.answers.iter().partition(|answer| answer.parse::<f64>().is_ok());
        let some_numbers = [0, numbers.len() / 2, numbers.len().saturating_sub(1)].map(|at| numbers.get(at).copied());
        let mut accepted = |answers: Vec<&'_ String>| -> Result<Vec<(String, Rc<Transcript>)>> {
            let mut runs = Vec::new();
            for answer in answers {
                let run = self.play(
                    &Trial { typed: [&trial.typed[..], std::slice::from_ref(answer)].concat(), ..trial.clone() },
                    seed,
                )?;
                runs.extend(run.failure().is_none().then(|| (answer.clone(), run)));
            }
            Ok(runs)
        };
        let (words, by_number) = (accepted(words)?, accepted(some_numbers.into_iter().flatten().collect())?);
        let shown = waiting.lines.last().map(|line| tokens(&line.text)).unwrap_or_default();
        let is_offered = |word: &String| shown.contains(&LineToken::Word(word.to_lowercase()));
        let is_another = |(word, run): &&(String, Rc<Transcript>)| {
            is_offered(word) || !words.iter().any(|(other, own)| is_offered(other) && own.prints_as(run))
        };
        let numbers_matter = by_number.iter().any(|(_, run)| words.iter().all(|(_, own)| !own.prints_as(run)));
        let usable =
            numbers.into_iter().filter(|_| numbers_matter).chain(words.iter().filter(is_another).map(|(word, _)| word));
        Ok(self.usable.entry(prompt).or_insert(Rc::new(usable.cloned().collect())).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_answers_has_ranges_and_words() {
        assert_eq!(parse_answers("-1 .. 1, y,1").unwrap(), ["-1", "0", "1", "y"]);
        assert!(["9..1", "a..z", "1..999999999"].iter().all(|list| parse_answers(list).is_err()));
    }
}
