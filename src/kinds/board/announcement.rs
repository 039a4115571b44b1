//! Reads who the last lines of a game call the winner.

use super::spec::Board;
use crate::engine::runner::output::without_escapes;
use crate::engine::words::{
    Meanings, Verdict, Word, implied_verdict, is_hedged, is_negated, plain_outcome, spaced, stated_verdicts, words,
};

/// While a line is cut into words, these stand for the racers' names. The patterns know them by the second form.
const STAND_INS: [(&str, &str); 2] = [("firstracer", "R0"), ("secondracer", "R1")];

#[derive(Debug, Default, PartialEq)]
pub struct Announcement {
    /// Each racer that is called the winner in so many words, with the line.
    pub winners: Vec<(usize, usize)>,
    /// What looser words seem to mean. That may clear a program, and not accuse it.
    pub likely: Option<Verdict>,
    pub speaks_of_winning: bool,
}

impl Announcement {
    pub fn read<'t>(spec: &Board, means: &Meanings, lines: impl Iterator<Item = (usize, &'t str)>) -> Announcement {
        let (mut heard, mut lead_in, mut is_unclear) = (Announcement::default(), "", false);
        for (line, text) in lines {
            let meant = if means.is_empty() { Vec::new() } else { means.in_line(&without_escapes(text)) };
            let is_called = |id: &String| meant.contains(&Some(&id.to_lowercase()));
            if let Some(racer) = spec.racers.keys().position(is_called) {
                heard.winners.push((line, racer));
                continue;
            }
            let words = words_with_stand_ins(spec, text);
            for sentence in words.split_inclusive(|word| word.stop.is_some()) {
                let text = lead_in.to_owned() + &spaced(sentence.iter().map(|word| word.text.as_str()));
                let text = text.replace(" the one who ", " ");
                let has_a_win = sentence.iter().any(|word| plain_outcome(&word.text) == Some("win"));
                heard.speaks_of_winning |= has_a_win;
                // The name may follow after a pause, or on the next line.
                lead_in = if text.ends_with(" winner is ") || text == " winner " { " winner" } else { "" };
                if is_hedged(&text) || sentence.last().is_some_and(|word| word.stop == Some('?')) {
                    continue;
                }
                let stated = stated_verdicts(&text);
                heard.winners.extend(stated.iter().filter_map(|verdict| match verdict {
                    Verdict::Winner(racer) => Some((line, *racer)),
                    Verdict::Tie => None,
                }));
                let named = Vec::from_iter((0..2).filter(|&racer| text.contains(STAND_INS[racer].1)));
                let named_with_a_win =
                    (named.len() == 1 && has_a_win && !is_negated(&text)).then(|| Verdict::Winner(named[0]));
                match (implied_verdict(&text).or(named_with_a_win), heard.likely) {
                    (likely, None) => heard.likely = likely,
                    // "The trophy goes to" the other racer may undo what seemed to be said.
                    (likely, Some(Verdict::Winner(racer))) if named == [1 - racer] && !is_negated(&text) => {
                        is_unclear |= likely != heard.likely;
                    }
                    _ => {}
                }
            }
        }
        Announcement { likely: heard.likely.filter(|_| !is_unclear), ..heard }
    }
}

/// Names may be run together with other words. A comma ends a sentence, so that a remark after it hedges nothing.
fn words_with_stand_ins(spec: &Board, text: &str) -> Vec<Word> {
    let mut text = without_escapes(text).to_lowercase().replace(',', ";");
    for (racer, (stand_in, _)) in spec.racers.values().zip(STAND_INS) {
        for name in [&racer.name].into_iter().chain(&racer.aliases) {
            text = text.replace(&name.to_lowercase(), &format!(" {stand_in} "));
        }
    }
    let mut words = words(&text);
    for word in &mut words {
        if let Some((_, short)) = STAND_INS.iter().find(|(long, _)| word.text == *long) {
            word.text = (*short).to_owned();
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Spec;

    /// Who is called the winner, and who only seems to be.
    fn heard(text: &str) -> (Vec<usize>, Option<Verdict>) {
        let heard = Announcement::read(
            &Spec::load("obstacle-race").unwrap().board.unwrap(),
            &Meanings::default(),
            text.lines().enumerate(),
        );
        (heard.winners.into_iter().map(|(_, racer)| racer).collect(), heard.likely)
    }

    #[test]
    fn a_remark_about_the_loser_calls_nobody_the_winner() {
        for remark in [
            "Maybe the Tortoise will win next time.",
            "The turtle almost won",
            "Can the tortoise win?",
            "The Tortoise did not win",
            "No victory for the Tortoise today.",
        ] {
            assert_eq!(heard(&format!("Rabbit wins!\n{remark}")).0, [1], "{remark}");
            assert_eq!(heard(&format!("Rabbit wins, {remark}")).0, [1], "{remark}");
        }
    }

    #[test]
    fn a_winner_is_known_in_many_words() {
        for text in
            ["The Tortoise beats the Rabbit!", "TortoiseWins", "Winner: turtle", "The winner is...\nthe Tortoise!"]
        {
            assert_eq!(heard(text).0, [0], "{text}");
        }
        for text in
            ["The Rabbit was defeated by the Tortoise", "Loser: Rabbit  Winner: Tortoise", "Turtle is the one who won"]
        {
            assert_eq!(heard(text).0, [0], "{text}");
        }
        assert_eq!(heard("The Rabbit is home.\nThe trophy goes to the Tortoise."), (vec![], None));
        assert_eq!(heard("The hare loses"), (vec![], Some(Verdict::Winner(0))));
        assert_eq!(heard("The Rabbit takes a nap"), (vec![], None));
    }
}
