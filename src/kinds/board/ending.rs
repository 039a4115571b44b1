//! Judges when a race ends, and who is said to have won it.

use std::collections::HashSet;
use std::rc::Rc;

use super::BoardGrader;
use super::announcement::Announcement;
use super::game::BoardGame;
use super::rules::{BOARD_FINISH, BOARD_WINNER};
use super::trail::{Departure, FollowedGame};
use crate::core::prose::quoted;
use crate::core::report::WordsInQuestion;
use crate::engine::runner::output::without_escapes;
use crate::engine::runner::{PrintedLine, Result};
use crate::engine::words::{NOTHING, Verdict, gist};

/// No race is played in so few lines, so more results than this among them are one result that repeats.
const LAST_LINES: usize = 40;
const MOST_RESULTS: usize = 5;

/// A line without its numbers, and the call that printed it.
type LineShape = (usize, String);

fn shape(line: &PrintedLine) -> LineShape {
    (line.site, line.text.chars().filter(|letter| letter.is_alphabetic()).collect())
}

impl BoardGame {
    /// Where the lines of its last round begin at the earliest.
    fn last_round(&self) -> usize {
        self.frames.iter().rev().nth(1).map_or(0, |frame| frame.lines[1] + 1).min(self.length)
    }
}

impl BoardGrader<'_, '_, '_> {
    pub fn check_finish(&mut self, followed: &[(Rc<BoardGame>, FollowedGame)]) -> Result<()> {
        for (game, trail) in followed {
            let (message, line) = match trail.strays[..] {
                [Departure::GoesOn { racer, frame }] => {
                    let name = &self.spec.racers[racer].name;
                    (
                        format!("The {name} is home after round {}, but the race goes on", frame - 1),
                        game.frames[frame].lines[1],
                    )
                }
                [Departure::EndsEarly] => {
                    let at = |racer: usize| {
                        (&self.spec.racers[racer].name, trail.states[trail.states.len() - 1][racer][0].square)
                    };
                    let [(one, here), (other, there)] = [0, 1].map(at);
                    (
                        format!("The race ends with nobody home: the {one} is at {here} and the {other} at {there}"),
                        game.length - 1,
                    )
                }
                _ if !trail.winners.is_empty() && self.keeps_announcing(game) => {
                    ("The race is over, but each Enter announces the winner again".to_owned(), game.length - 1)
                }
                _ => continue,
            };
            let claim = BOARD_FINISH.claim(game.transcript.grounds.clone(), message).near(self.printer(game, line));
            return self.file(claim, "wrong-finish", game, line);
        }
        if let Some((game, _)) = followed.iter().find(|(_, trail)| !trail.winners.is_empty()) {
            self.card.holds(&[&BOARD_FINISH], game.transcript.grounds.clone());
        }
        Ok(())
    }

    /// Whether the last presses of Enter brought results and no new race.
    fn keeps_announcing(&self, game: &BoardGame) -> bool {
        let last = game.transcript.lines.iter().rev().take(LAST_LINES).map(|line| &*line.text);
        !game.transcript.is_over()
            && Announcement::read(self.spec, self.means, last.enumerate()).winners.len() > MOST_RESULTS
    }

    pub fn check_winner(&mut self, followed: &[(Rc<BoardGame>, FollowedGame)]) -> Result<()> {
        let ended: Vec<_> = followed.iter().filter(|(_, trail)| !trail.winners.is_empty()).collect();
        let shapes = |game: &BoardGame, lines: std::ops::Range<usize>| {
            Vec::from_iter(game.transcript.lines[lines].iter().map(shape))
        };
        let won_by = |racer: usize| -> HashSet<LineShape> {
            let own = ended.iter().filter(|(_, trail)| trail.winners == [racer]);
            own.flat_map(|(game, _)| shapes(game, game.last_round()..game.length)).collect()
        };
        let earlier: HashSet<LineShape> =
            ended.iter().flat_map(|(game, _)| shapes(game, 0..game.last_round())).collect();
        let either: HashSet<LineShape> = &won_by(0) & &won_by(1);
        let name = |racer: usize| &self.spec.racers[racer].name;
        let (mut rightly_called, mut unclear) = ([false; 2], Vec::new());
        for (game, trail) in &ended {
            let lines = &game.transcript.lines;
            let last: Vec<usize> =
                (game.last_round()..game.length).filter(|&at| !earlier.contains(&shape(&lines[at]))).collect();
            let is_idle = |at: &usize| self.means.in_line(&lines[*at].text).iter().all(|own| *own == Some(NOTHING));
            let last = Vec::from_iter(last.into_iter().filter(|at| !is_idle(at)));
            let heard = Announcement::read(self.spec, self.means, last.iter().map(|&at| (at, &*lines[at].text)));
            let is_home = |racer: usize| trail.winners.contains(&racer);
            let telling = last.iter().rfind(|&&at| !either.contains(&shape(&lines[at])));
            let (message, line) =
                match (heard.winners.iter().find(|(_, racer)| !is_home(*racer)), heard.winners.first()) {
                    (Some(&(line, racer)), _) => (
                        format!("The {} is called the winner, but only the {} is home", name(racer), name(1 - racer)),
                        line,
                    ),
                    (_, Some(&(line, first))) if heard.winners.iter().any(|(_, racer)| *racer != first) => {
                        ("Both racers come home in the same round, and both are called the winner".to_owned(), line + 1)
                    }
                    _ if telling.is_none() && !heard.speaks_of_winning && heard.likely.is_none() => {
                        let who = if let [only] = trail.winners[..] {
                            format!("The {} comes", name(only))
                        } else {
                            "Both come".into()
                        };
                        (format!("{who} home, but no line says who has won"), game.length)
                    }
                    (_, first) => {
                        match first.map(|(_, racer)| Verdict::Winner(*racer)).or(heard.likely) {
                            Some(Verdict::Winner(racer)) if is_home(racer) => rightly_called[racer] = true,
                            // Either may win a double finish, so any one thing may be said of it.
                            _ if trail.winners.len() == 2 => {}
                            _ => unclear.extend(telling.or(last.last()).map(|&at| (&lines[at].text, trail.winners[0]))),
                        }
                        continue;
                    }
                };
            let line = line.min(game.length - 1);
            let claim = BOARD_WINNER.claim(game.transcript.grounds.clone(), message).near(self.printer(game, line));
            return self.file(claim, "wrong-winner", game, line);
        }
        let answers = Vec::from_iter(self.spec.racers.keys().map(|id| id.to_lowercase()).chain([NOTHING.to_owned()]));
        let item = self.card.items_of(&[&BOARD_WINNER]).first().map_or("", |item| item).to_owned();
        for line in unclear.iter().map(|(line, _)| without_escapes(line)) {
            let (words, line) = (gist(&line), line.trim().to_owned());
            self.card.ask(WordsInQuestion { words, line, answers: answers.clone(), item: item.clone() });
        }
        if let Some(&(line, winner)) = unclear.first() {
            let reason = format!(
                "It is not clear whom the line {} calls the winner. Words such as \"The {} wins\" would do.",
                quoted(line),
                name(winner)
            );
            self.card.unknown(&[&BOARD_WINNER], &reason);
        } else if rightly_called == [true; 2] {
            self.card.holds(&[&BOARD_WINNER], ended[0].0.transcript.grounds.clone());
        }
        Ok(())
    }
}
