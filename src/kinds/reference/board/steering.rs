//! Replays a game up to some round, and then lists every way in which that round's dice can fall.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::game::Game;
use super::picture::Scanner;
use crate::engine::dice::Stream;
use crate::engine::dice::tree::{Branch, Care, Explorer, Glance, Subject};
use crate::engine::probe::Halt;
use crate::kinds::reference::odds::FALSE_ALARMS;
use crate::kinds::reference::table::{Ending, Result, Table, Throw};

const RUNS_FOR_A_ROUND: usize = 700;
const MOST_CONFIRMATIONS: usize = 1200;

/// Trial `n` of its table presses Enter `n` times.
pub struct Track<'t, 'a> {
    pub table: &'t mut Table<'a>,
    pub scanner: Scanner<'a>,
    pub lanes: bool,
    games: HashMap<Throw, Rc<Game>>,
    explorer: Explorer,
}

/// All that may follow one frame of a game.
pub struct Round {
    /// The index of the frame that it leads to.
    pub frame: usize,
    pub leaves: Vec<(Branch, Rc<Game>)>,
    pub unexplored: f64,
    trial: usize,
    before: Vec<u64>,
}

impl<'t, 'a> Track<'t, 'a> {
    pub fn new(table: &'t mut Table<'a>, scanner: Scanner<'a>, lanes: bool) -> Self {
        Track { table, scanner, lanes, games: HashMap::new(), explorer: Explorer::default() }
    }

    pub fn game(&mut self, throw: Throw) -> Result<Rc<Game>> {
        if let Some(game) = self.games.get(&throw) {
            return Ok(game.clone());
        }
        let game = Rc::new(Game::read(&self.scanner, self.lanes, self.table.play(throw.clone())?));
        self.games.insert(throw, game.clone());
        Ok(game)
    }

    /// The round that leads to `frame`. `None` if the same dice do not give the same game again.
    pub fn round(&mut self, game: &Game, frame: usize) -> Result<Option<Round>> {
        self.round_with(game.frames[frame].asked, game, frame)
    }

    /// The same with so many presses of Enter, which may take its runs further.
    pub fn round_with(&mut self, trial: usize, game: &Game, frame: usize) -> Result<Option<Round>> {
        let before = game.faces_before(frame);
        let mut round = Round { frame, leaves: Vec::new(), unexplored: 0.0, trial, before };
        let again = self.game(round.throw(&[], 0))?;
        let is_same =
            |frames: usize| again.frames.iter().zip(&game.frames).take(frames).all(|(a, b)| a.shown == b.shown);
        let agrees = |square: usize| again.covered.contains(&square) || again.board[square] == game.board[square];
        if again.frames.len() < frame || !is_same(frame) || !(0..again.board.len()).all(agrees) {
            return Ok(None);
        }
        let (mut explorer, until) = (std::mem::take(&mut self.explorer), self.table.spent + RUNS_FOR_A_ROUND);
        let tree = explorer.grow(&mut Question { track: self, round: &round, until }, &Branch::ROOT, Care::Brisk)?;
        (self.explorer, round.unexplored) = (explorer, tree.unexplored);
        for leaf in tree.leaves {
            let game = self.game(round.throw(&leaf.faces(), 0))?;
            round.leaves.push((leaf, game));
        }
        Ok(Some(round))
    }

    /// Whether faces that were wrongly taken to be alike cannot explain a gap so wide.
    pub fn confirms(&mut self, round: &Round, width: f64) -> Result<bool> {
        if !round.leaves.iter().any(|(leaf, _)| leaf.is_guessed()) {
            return Ok(true);
        }
        let (tries, mut random) = ((-FALSE_ALARMS.ln() / width).ceil() as usize, Stream::new(1));
        for _ in 0..tries.min(MOST_CONFIRMATIONS) {
            let (leaf, own) = &round.leaves[random.pick(round.leaves.iter().map(|(leaf, _)| leaf.chance))];
            let faces: Vec<u64> = leaf.dice.iter().map(|class| class.any_face(&mut random)).collect();
            if self.game(round.throw(&faces, 0))?.shown(round.frame) != own.shown(round.frame) {
                return Ok(false);
            }
        }
        Ok(tries <= MOST_CONFIRMATIONS)
    }
}

impl Round {
    fn throw(&self, faces: &[u64], tape: u64) -> Throw {
        Throw::taped(self.trial, &[&self.before, faces].concat(), tape)
    }
}

impl Game {
    fn faces_before(&self, frame: usize) -> Vec<u64> {
        self.play.dice[..self.frames[frame - 1].dice].iter().map(|(_, face)| *face).collect()
    }

    fn shown(&self, frame: usize) -> Option<[Option<usize>; 2]> {
        self.frames.get(frame).map(|frame| frame.shown)
    }
}

struct Question<'q, 't, 'a> {
    track: &'q mut Track<'t, 'a>,
    round: &'q Round,
    until: usize,
}

impl Subject for Question<'_, '_, '_> {
    type Error = Halt;

    fn glance(&mut self, faces: &[u64], tape: u64) -> Result<Glance> {
        let game = self.track.game(self.round.throw(faces, tape))?;
        let (play, rolled) = (&game.play, self.round.before.len() + faces.len());
        let frame = game.frames.get(self.round.frame);
        let needed = frame.map_or(play.dice.len() + usize::from(play.ending == Ending::Stopped), |frame| frame.dice);
        let mut future = DefaultHasher::new();
        // With no last board, only its last words tell one ending from another.
        let last_words =
            Vec::from_iter(play.lines.iter().rev().take(2).filter(|_| frame.is_none()).map(|line| line.id));
        (game.shown(self.round.frame), last_words, needed.saturating_sub(rolled)).hash(&mut future);
        let next = play.dice.get(rolled).filter(|_| rolled < needed).map(|(die, _)| *die);
        Ok(Glance { next, future: future.finish() })
    }

    fn is_spent(&self) -> bool {
        self.track.table.spent >= self.until
    }
}
