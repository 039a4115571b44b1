//! Judges when a race ends, and who is said to have won it.

use std::collections::HashSet;
use std::rc::Rc;

use super::Inspection;
use super::game::Game;
use super::rules::{BOARD_FINISH, BOARD_WINNER};
use super::trail::{Stray, Trail};
use crate::core::{Guess, Witness};
use crate::kinds::reference::table::{Line, Result};

const WINS: [&str; 4] = ["win", "won", "victor", "champion"];
/// A clause with one of these need not call its racer the winner.
const HEDGES: [&str; 12] =
    ["los", "not", "n't", "no ", "if ", "over ", "against", "almost", "nearly", "would", "?", "wins:"];

/// A line without its numbers, and the call that printed it.
type Shape = (usize, String);

fn shape(line: &Line) -> Shape {
    (line.site, line.text.chars().filter(|letter| letter.is_alphabetic()).collect())
}

impl Game {
    /// Where the lines of its last round begin at the earliest.
    fn last_round(&self) -> usize {
        self.frames.iter().rev().nth(1).map_or(0, |frame| frame.lines[1] + 1).min(self.length)
    }
}

impl Inspection<'_, '_> {
    pub fn check_finish(&mut self, followed: &[(Rc<Game>, Trail)]) -> Result<()> {
        for (game, trail) in followed {
            let (message, line) = match trail.strays[..] {
                [Stray::GoesOn { racer, frame }] => {
                    let name = &self.spec.racers[racer].name;
                    (
                        format!("The {name} is home after round {}, but the race goes on", frame - 1),
                        game.frames[frame].lines[1],
                    )
                }
                [Stray::EndsEarly] => {
                    let at = |racer: usize| {
                        (&self.spec.racers[racer].name, trail.states[trail.states.len() - 1][racer][0].square)
                    };
                    let [(one, here), (other, there)] = [0, 1].map(at);
                    (
                        format!("The race ends with nobody home: the {one} is at {here} and the {other} at {there}"),
                        game.length - 1,
                    )
                }
                _ => continue,
            };
            let charge = BOARD_FINISH.charge(Witness::PROVEN, message).at(self.printer(game, line));
            return self.charge(charge, "wrong-finish", game, line);
        }
        Ok(())
    }

    pub fn check_winner(&mut self, followed: &[(Rc<Game>, Trail)]) -> Result<()> {
        let ended: Vec<_> = followed.iter().filter(|(_, trail)| !trail.winners.is_empty()).collect();
        let shapes =
            |game: &Game, lines: std::ops::Range<usize>| Vec::from_iter(game.play.lines[lines].iter().map(shape));
        let won_by = |racer: usize| -> HashSet<Shape> {
            let own = ended.iter().filter(|(_, trail)| trail.winners == [racer]);
            own.flat_map(|(game, _)| shapes(game, game.last_round()..game.length)).collect()
        };
        let earlier: HashSet<Shape> = ended.iter().flat_map(|(game, _)| shapes(game, 0..game.last_round())).collect();
        let either: HashSet<Shape> = &won_by(0) & &won_by(1);
        for (game, trail) in &ended {
            let last = (game.last_round()..game.length).filter(|&at| !earlier.contains(&shape(&game.play.lines[at])));
            let last: Vec<(usize, String)> = last.map(|at| (at, game.play.lines[at].text.to_lowercase())).collect();
            let called: Vec<(usize, usize)> = last
                .iter()
                .flat_map(|(at, text)| self.winners_in(text).into_iter().map(|racer| (*at, racer)))
                .collect();
            let telling: Vec<_> =
                last.iter().filter(|(at, _)| !either.contains(&shape(&game.play.lines[*at]))).collect();
            let name = |racer: usize| &self.spec.racers[racer].name;
            let (message, line) =
                match (called.iter().find(|(_, racer)| !trail.winners.contains(racer)), called.first()) {
                    (Some(&(line, racer)), _) => (
                        format!("The {} is called the winner, but only the {} is home", name(racer), name(1 - racer)),
                        line,
                    ),
                    (_, Some(&(line, first))) if called.iter().any(|(_, racer)| *racer != first) => {
                        ("Both racers come home in the same round, and both are called the winner".to_owned(), line + 1)
                    }
                    _ if telling.is_empty()
                        && !last.iter().any(|(_, text)| WINS.iter().any(|word| text.contains(word))) =>
                    {
                        let who = if let [only] = trail.winners[..] {
                            format!("The {} comes", name(only))
                        } else {
                            "Both come".into()
                        };
                        (format!("{who} home, but no line says who has won"), game.length)
                    }
                    _ => {
                        let names_a_loser = |(_, text): &&(usize, String)| {
                            self.named_in(text).is_some_and(|racer| !trail.winners.contains(&racer))
                        };
                        if let Some((at, _)) = telling.first().filter(|_| telling.iter().all(names_a_loser)) {
                            let line: String = game.play.lines[*at].text.trim().chars().take(80).collect();
                            let guess =
                                Guess::new(format!("It is not clear whom the line \"{line}\" calls the winner."));
                            self.study.suspicions.push((&BOARD_WINNER, guess));
                            return Ok(());
                        }
                        continue;
                    }
                };
            let line = line.min(game.length - 1);
            let charge = BOARD_WINNER.charge(Witness::PROVEN, message).at(self.printer(game, line));
            return self.charge(charge, "wrong-winner", game, line);
        }
        Ok(())
    }

    /// The one racer that a text in lower case names. Names may be run together with other words.
    fn named_in(&self, text: &str) -> Option<usize> {
        let is_named = |racer: &usize| {
            let racer = &self.spec.racers[*racer];
            racer.aliases.iter().chain([&racer.name]).any(|name| text.contains(&name.to_lowercase()))
        };
        if let [only] = Vec::from_iter((0..2).filter(is_named))[..] { Some(only) } else { None }
    }

    fn winners_in(&self, text: &str) -> Vec<usize> {
        let has = |clause: &str, words: &[&str]| words.iter().any(|word| clause.contains(word));
        let says_a_win = |clause: &&str| {
            let mut words = clause.split(|letter: char| !letter.is_alphabetic());
            let is_a_win =
                |word: &str| WINS.iter().any(|win| word.starts_with(win) || word.ends_with(&format!("{win}s")));
            words.any(is_a_win) && !has(clause, &HEDGES)
        };
        text.split(['.', '!', ',', ';']).filter(says_a_win).filter_map(|clause| self.named_in(clause)).collect()
    }
}
