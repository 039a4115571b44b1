//! Guesses the arguments and input that a solution wants, from its crashes and its prompts.

use std::collections::VecDeque;

use indexmap::IndexSet;

use crate::engine::runner::{Finish, Player, Result, RunPlan, Transcript, Trial};
use crate::kinds::reference::reading::tokens::{LineToken, tokens};

const MOST_TRIALS: usize = 9;
const MOST_ANSWERS: usize = 3;
const NUMBERS: [&str; 3] = ["1", "2", "5"];
/// For each number of arguments, some to try.
const ARGUMENTS: [&[&str]; 4] =
    [&NUMBERS, &["2 5", "5 10", "12 3"], &["1 2 7", "2 5 200", "5 12 30"], &["20 1 2 5", "6 3 4 1"]];
const SEEDS: u64 = 8;
/// A program without dice is tried around each of its own numbers, and on these multiples of it.
const MULTIPLES: [i64; 9] = [2, 3, 5, 6, 7, 17, 19, 21, 503];

fn runs(player: &mut Player, trial: &Trial) -> Result<Vec<std::rc::Rc<Transcript>>> {
    player.retype(vec![trial.clone()]);
    (0..SEEDS).map(|seed| player.play(RunPlan::seeded(0, seed))).collect()
}

/// The fewest arguments on which it runs and leaves something to chance, or else on which it runs. If there are none,
/// the plain start, whose fault is then reported.
pub fn arguments(player: &mut Player) -> Result<Vec<Trial>> {
    let (with, mut steady) =
        (|all: &str| Trial { arguments: all.split_whitespace().map(String::from).collect(), typed: Vec::new() }, None);
    for lists in [&[""][..]].into_iter().chain(ARGUMENTS) {
        let (mut working, mut varies) = (Vec::new(), false);
        for trial in lists.iter().map(|list| with(list)) {
            let runs = runs(player, &trial)?;
            varies |= runs.iter().any(|run| !run.prints_as(&runs[0]) || run.prompts > 0);
            working.extend(runs.iter().all(|run| run.came_to_an_end()).then_some(trial));
        }
        if varies && !working.is_empty() {
            return Ok(working);
        }
        steady = steady.or(Some(working).filter(|working| !working.is_empty()));
    }
    let mut steady = steady.unwrap_or_else(|| vec![Trial::default()]);
    if steady[0].arguments.len() == 1 {
        steady =
            own_numbers(player).iter().map(|number| with(number)).take(crate::kinds::reference::MOST_TRIALS).collect();
    }
    Ok(steady)
}

fn own_numbers(player: &Player) -> IndexSet<String> {
    let own = player.runner.program.numbers.iter().filter(|number| (2..100_000).contains(*number));
    let around = own
        .flat_map(|number| [number - 1, *number, number + 1].into_iter().chain(MULTIPLES.map(|times| times * number)));
    around.chain(0..=12).map(|number| number.to_string()).collect()
}

/// Each way to answer a few prompts that offer their answers. `None` if it asks more than that, or has no dice.
pub fn typed(player: &mut Player, starts: &[Trial]) -> Result<Option<Vec<Trial>>> {
    let (mut waiting, mut found) = (VecDeque::from_iter(starts.iter().cloned()), Vec::new());
    while let Some(trial) = waiting.pop_front().filter(|_| found.len() < MOST_TRIALS) {
        let runs = runs(player, &trial)?;
        let prompt = |run: &Transcript| run.lines.last().map_or(String::new(), |line| line.text.to_string());
        match runs.iter().find(|run| run.finish == Finish::AwaitsInput) {
            None if runs.iter().all(|run| run.dice.is_empty()) && !trial.typed.is_empty() && runs[0].is_over() => {
                return Ok(None);
            }
            None => found.extend((trial.typed.is_empty() || runs.iter().all(|run| run.is_over())).then_some(trial)),
            Some(run) => {
                let offered = answers(&prompt(run));
                let asks_alike =
                    runs.iter().all(|other| other.waits_at.is_some() && answers(&prompt(other)) == offered);
                if trial.typed.len() == MOST_ANSWERS || !asks_alike {
                    return Ok(None);
                }
                let offered = if offered.is_empty() { NUMBERS.map(String::from).into() } else { offered };
                waiting.extend(
                    offered
                        .into_iter()
                        .map(|answer| Trial { typed: [trial.typed.clone(), vec![answer]].concat(), ..trial.clone() }),
                );
            }
        }
    }
    Ok(Some(found).filter(|found| !found.is_empty()))
}

/// A list of answers for a longer game: the words that its prompts offer, and the numbers that it speaks of.
pub fn answer_list(player: &mut Player, start: &Trial) -> Result<String> {
    let (mut trial, mut words, mut takes_numbers) = (start.clone(), IndexSet::new(), false);
    let mut all = runs(player, &trial)?;
    let opening = Vec::from_iter(
        all[0].lines.iter().filter(|line| all.iter().all(|run| run.lines.iter().any(|own| own.id == line.id))).cloned(),
    );
    for _ in 0..2 * MOST_ANSWERS {
        let Some(run) = all.iter().find(|run| run.finish == Finish::AwaitsInput) else { break };
        let mut offered = answers(run.lines.last().map_or("", |line| &line.text));
        offered.retain(|answer| answer.parse::<i64>().is_err());
        takes_numbers |= offered.is_empty();
        trial.typed.push(offered.first().map_or("1", String::as_str).to_owned());
        words.extend(offered);
        all = runs(player, &trial)?;
    }
    let said = Vec::from_iter(
        opening.iter().flat_map(|line| tokens(&line.text)).filter_map(|token| token.number()?.parse::<i64>().ok()),
    );
    let numbers = match said[..] {
        [low, high] if low < high && high - low <= 1000 => format!("{low}..{high}"),
        _ if all.iter().all(|run| run.dice.is_empty()) => Vec::from_iter(own_numbers(player)).join(","),
        _ => "1..9".to_owned(),
    };
    Ok(Vec::from_iter(takes_numbers.then_some(numbers).into_iter().chain(words)).join(","))
}

/// What a prompt offers: words with `/` or `or` between them, or else numbers.
fn answers(prompt: &str) -> Vec<String> {
    let mut all = tokens(prompt);
    all.retain(|token| !matches!(token, LineToken::Mark('\'' | '"')));
    let between = |joint: LineToken| {
        let pairs = all.windows(3).filter(|three| three[1] == joint);
        let mut words: Vec<String> =
            pairs.filter_map(|three| Some([three[0].word()?, three[2].word()?])).flatten().map(String::from).collect();
        words.dedup();
        words
    };
    let mut numbers: Vec<i64> = all.iter().filter_map(|token| token.number()?.parse().ok()).collect();
    if let [low, high] = numbers[..]
        && (2..=4).contains(&high.saturating_sub(low))
    {
        numbers = (low..=high).collect();
    }
    let numbers: Vec<String> = numbers.iter().take(5).map(i64::to_string).collect();
    let pause = prompt.to_lowercase().contains("press").then(String::new).into_iter().collect();
    let several = Some(numbers).filter(|numbers| numbers.len() > 1).unwrap_or_default();
    let offers = [between(LineToken::Mark('/')), several, between(LineToken::Word("or".into())), pause];
    offers.into_iter().find(|offer| !offer.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_offers_its_answers() {
        assert_eq!(answers("Pick a door (1-3): "), ["1", "2", "3"]);
        assert_eq!(answers("Switch to door 2? (y/n)"), ["y", "n"]);
        assert_eq!(answers("Call 'heads' or 'tails'"), ["heads", "tails"]);
        assert_eq!(answers("0 for scissors, 1 for rock or 2 for paper:"), ["0", "1", "2"]);
    }
}
