//! Judges the boards themselves: what they hold, and how they are drawn.

use std::collections::HashSet;
use std::rc::Rc;

use super::BoardGrader;
use super::FALSE_ALARMS;
use super::game::{BoardGame, PictureFault};
use super::rules::{BOARD_DRAWING, BOARD_LAYOUT};
use super::trail::{Departure, FollowedGame, vanishes};
use crate::engine::runner::{Result, RunPlan};
use crate::engine::statistics::absence;
use crate::kinds::whole_run::NOT_RANDOM;

/// So many blocks are looked at before a place is said never to come: one with a chance of 1% would have come.
const BLOCKS: usize = 2000;
const LEAST_CHANCE: f64 = 0.01;

impl BoardGrader<'_, '_, '_> {
    pub fn check_layout(&mut self, games: &[Rc<BoardGame>]) -> Result<()> {
        let spec = self.spec;
        for game in games {
            for (start, block) in (0..).step_by(spec.block).zip(game.board.chunks(spec.block)) {
                let covered = game.covered.iter().filter(|at| (start..start + spec.block).contains(at)).count();
                let count = |special| block.iter().filter(|own| **own == Some(special)).count();
                let absent = (0..spec.specials.len()).filter(|&special| count(special) == 0).count();
                let is_wrong = |special: &usize| count(*special) > 1 || (count(*special) == 0 && absent > covered);
                let Some(special) = (0..spec.specials.len()).find(is_wrong) else { continue };
                let (name, count) = (&spec.specials[special].name, count(special));
                let held = if count == 0 { format!("no {name}") } else { format!("{count} of the {name}") };
                let message = format!("Squares {start} to {} hold {held}; expected one", start + spec.block - 1);
                let claim = BOARD_LAYOUT.claim(game.transcript.grounds.clone(), message).near(self.first_die(game));
                return self.file(claim, "wrong-board", game, game.frames[0].lines[1]);
            }
        }
        if games.iter().all(|game| game.board[1..] == games[0].board[1..]) {
            let claim = NOT_RANDOM.claim(games[0].transcript.grounds.clone(), "The board is the same in every run");
            self.file(claim, "same-board", &games[0], games[0].frames[0].lines[1])?;
            self.card.hidden_by(&[&NOT_RANDOM], &[&BOARD_LAYOUT]);
            return Ok(());
        }
        self.check_places(games)
    }

    fn check_places(&mut self, games: &[Rc<BoardGame>]) -> Result<()> {
        let spec = self.spec;
        let mut seen = HashSet::new();
        let more = (games.len()..BLOCKS * spec.block / spec.squares).map(|seed| Err(seed as u64));
        for game in games.iter().cloned().map(Ok).chain(more) {
            let game = game.or_else(|seed| self.lab.game(RunPlan::seeded(games[0].frames[0].asked, seed)))?;
            seen.extend(
                (0..).zip(&game.board).filter_map(|(square, special)| Some(((*special)?, square % spec.block))),
            );
            if seen.len() == spec.specials.len() * spec.block {
                self.card.holds(&[&BOARD_LAYOUT], game.transcript.grounds.clone());
                return Ok(());
            }
        }
        let all = (0..spec.specials.len()).flat_map(|special| (0..spec.block).map(move |place| (special, place)));
        let Some((special, place)) = all.into_iter().find(|pair| !seen.contains(pair)) else { return Ok(()) };
        let message = format!(
            "The {} never falls on square {place}, {} or the same place in a later block (counted over {BLOCKS} blocks)",
            spec.specials[special].name,
            place + spec.block
        );
        // Each pair of a special square and a place is a test of its own.
        let test = absence(LEAST_CHANCE, BLOCKS as u64, FALSE_ALARMS / (spec.specials.len() * spec.block) as f64);
        let place = self.first_die(&games[0]);
        self.card.extend(test.refutation().map(|witness| BOARD_LAYOUT.claim(witness, message).at(place)));
        Ok(())
    }

    /// Returns whether the pictures can be relied on for where the racers are.
    pub fn check_pictures(&mut self, games: &[Rc<BoardGame>]) -> Result<bool> {
        let Some((game, picture_fault)) = games.iter().find_map(|game| Some((game, game.picture_fault?))) else {
            return Ok(true);
        };
        let kind = |special: Option<usize>| special.map_or("plain square", |own| &self.spec.specials[own].name);
        let (message, line) = match picture_fault {
            PictureFault::Changed { square, was, is, line } => {
                (format!("Square {square} changes during the race, from a {} to a {}", kind(was), kind(is)), line)
            }
            PictureFault::Twice { racer, line } => {
                (format!("The {} is drawn in two places at once", self.spec.racers[racer].name), line)
            }
        };
        let claim = BOARD_DRAWING.claim(game.transcript.grounds.clone(), message).near(self.printer(game, line));
        self.file(claim, "wrong-picture", game, line)?;
        Ok(false)
    }

    /// Boards that are left out, and racers that vanish from one and come back.
    pub fn check_omissions(&mut self, followed: &[(Rc<BoardGame>, FollowedGame)]) -> Result<()> {
        for (game, stray) in
            followed.iter().flat_map(|(game, trail)| trail.strays.iter().map(move |stray| (game, stray)))
        {
            let (message, frame) = match *stray {
                Departure::Undrawn { frame: 0 } => {
                    ("The first board does not show the start of the race".to_owned(), 0)
                }
                Departure::Undrawn { frame } => ("Rounds are played with no board drawn after them".to_owned(), frame),
                Departure::Move { racer, frame } if game.hides(racer, frame) && vanishes(followed, racer) => (
                    format!("The {} is missing from the board after round {frame}", self.spec.racers[racer].name),
                    frame,
                ),
                _ => continue,
            };
            let line = game.frames[frame.min(game.frames.len() - 1)].lines[1];
            let claim = BOARD_DRAWING.claim(game.transcript.grounds.clone(), message).near(self.printer(game, line));
            return self.file(claim, "missing-picture", game, line);
        }
        if let Some((game, _)) = followed.iter().find(|(game, _)| game.frames.len() > 1) {
            self.card.holds(&[&BOARD_DRAWING], game.transcript.grounds.clone());
        }
        Ok(())
    }
}

impl BoardGame {
    /// Whether the racer is not in this frame, though it is in a later one.
    pub fn hides(&self, racer: usize, frame: usize) -> bool {
        self.frames[frame].shown[racer].is_none()
            && self.frames[frame..].iter().any(|later| later.shown[racer].is_some())
    }
}
