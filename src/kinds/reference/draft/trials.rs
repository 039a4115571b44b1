//! Guesses the arguments and input that a solution wants, from its crashes and its prompts.

use std::collections::VecDeque;

use crate::engine::runner::Trial;
use crate::engine::runner::{Finish, Player, Result, RunPlan};
use crate::kinds::reference::reading::tokens::{LineToken, tokens};

const MOST_TRIALS: usize = 9;
const MOST_ANSWERS: usize = 3;
const ARGUMENTS: [&str; 3] = ["1", "2", "5"];

/// If nothing works, the plain start, whose fault is then reported; or nothing, if the program keeps asking.
pub fn guess(player: &mut Player) -> Result<Vec<Trial>> {
    let mut waiting = VecDeque::from([Trial::default()]);
    let (mut found, mut has_asked) = (Vec::new(), false);
    while let Some(trial) = waiting.pop_front().filter(|_| found.len() < MOST_TRIALS) {
        player.retype(vec![trial.clone()]);
        let transcript = player.play(RunPlan::seeded(0, 0))?;
        let is_plain = trial == Trial::default();
        match transcript.finish {
            Finish::AwaitsInput if trial.typed.len() < MOST_ANSWERS => {
                has_asked = true;
                let prompt = transcript.lines.last().map_or("", |line| &line.text);
                let answered = |answer| Trial { typed: [trial.typed.clone(), vec![answer]].concat(), ..trial.clone() };
                waiting.extend(answers(prompt).into_iter().map(answered));
            }
            Finish::Returned if !transcript.dice.is_empty() => found.push(trial),
            _ if is_plain => {
                waiting.extend(ARGUMENTS.map(|argument| Trial { arguments: vec![argument.into()], typed: Vec::new() }));
            }
            _ => {}
        }
    }
    Ok(if found.is_empty() && !has_asked { vec![Trial::default()] } else { found })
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
    offers.into_iter().find(|offer| !offer.is_empty()).unwrap_or_else(|| ARGUMENTS.map(String::from).into())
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
