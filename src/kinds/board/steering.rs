//! Replays a game up to some round, and then lists every way in which that round's dice can fall.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::FALSE_ALARMS;
use super::game::BoardGame;
use super::picture::Scanner;
use crate::engine::dice::tree::{Branch, Care, Explorer, Glance, Subject, checks_to_confirm, spot_checks};
use crate::engine::probe::Halt;
use crate::engine::runner::{Finish, Player, Result, RunPlan};
use crate::engine::verdict::Witness;

const RUNS_FOR_A_ROUND: usize = 700;
const MOST_CONFIRMATIONS: usize = 1200;

/// Trial `n` presses Enter `n` times.
pub struct BoardLab<'t, 'a> {
    pub player: &'t mut Player<'a>,
    pub scanner: Scanner<'t>,
    pub lanes: bool,
    games: HashMap<RunPlan, Rc<BoardGame>>,
    explorer: Explorer,
}

/// All that may follow one frame of a game.
pub struct ListedRound {
    /// The index of the frame that it leads to.
    pub frame: usize,
    pub leaves: Vec<(Branch, Rc<BoardGame>)>,
    pub unexplored: f64,
    pub witness: Option<Witness>,
    trial: usize,
    before: Vec<u64>,
}

impl<'t, 'a> BoardLab<'t, 'a> {
    pub fn new(player: &'t mut Player<'a>, scanner: Scanner<'t>, lanes: bool) -> Self {
        BoardLab { player, scanner, lanes, games: HashMap::new(), explorer: Explorer::default() }
    }

    pub fn game(&mut self, plan: RunPlan) -> Result<Rc<BoardGame>> {
        if let Some(game) = self.games.get(&plan) {
            return Ok(game.clone());
        }
        let game = Rc::new(BoardGame::read(&self.scanner, self.lanes, self.player.play(plan.clone())?));
        self.games.insert(plan, game.clone());
        Ok(game)
    }

    /// The round that leads to `frame`. `None` if the same dice do not give the same game again.
    pub fn round(&mut self, game: &BoardGame, frame: usize) -> Result<Option<ListedRound>> {
        self.round_with(game.frames[frame].asked, game, frame)
    }

    /// The same with so many presses of Enter, which may take its runs further.
    pub fn round_with(&mut self, trial: usize, game: &BoardGame, frame: usize) -> Result<Option<ListedRound>> {
        let before = game.faces_before(frame);
        let mut round = ListedRound { frame, leaves: Vec::new(), unexplored: 0.0, witness: None, trial, before };
        let again = self.game(round.plan(&[], 0))?;
        let is_same =
            |frames: usize| again.frames.iter().zip(&game.frames).take(frames).all(|(a, b)| a.shown == b.shown);
        let agrees = |square: usize| again.covered.contains(&square) || again.board[square] == game.board[square];
        if again.frames.len() < frame || !is_same(frame) || !(0..again.board.len()).all(agrees) {
            return Ok(None);
        }
        let (mut explorer, until) = (std::mem::take(&mut self.explorer), self.player.spent() + RUNS_FOR_A_ROUND);
        let tree = explorer.grow(&mut RoundQuestion { lab: self, round: &round, until }, &Branch::ROOT, Care::Brisk)?;
        (self.explorer, round.unexplored, round.witness) = (explorer, tree.unexplored, tree.witness());
        for leaf in tree.leaves {
            let game = self.game(round.plan(&leaf.faces(), 0))?;
            round.leaves.push((leaf, game));
        }
        Ok(Some(round))
    }

    /// Whether faces that were wrongly taken to be alike cannot explain a gap so wide.
    pub fn confirms(&mut self, round: &ListedRound, width: f64) -> Result<bool> {
        if !round.leaves.iter().any(|(leaf, _)| leaf.is_guessed()) {
            return Ok(true);
        }
        let (tries, leaves) =
            (checks_to_confirm(width, FALSE_ALARMS), Vec::from_iter(round.leaves.iter().map(|(leaf, _)| leaf)));
        for (leaf, faces) in spot_checks(&leaves, tries.min(MOST_CONFIRMATIONS), 1) {
            let own = &round.leaves[leaf].1;
            if self.game(round.plan(&faces, 0))?.shown(round.frame) != own.shown(round.frame) {
                return Ok(false);
            }
        }
        Ok(tries <= MOST_CONFIRMATIONS)
    }
}

impl ListedRound {
    fn plan(&self, faces: &[u64], tape: u64) -> RunPlan {
        RunPlan::taped(self.trial, &[&self.before, faces].concat(), tape)
    }
}

impl BoardGame {
    fn faces_before(&self, frame: usize) -> Vec<u64> {
        self.transcript.dice[..self.frames[frame - 1].dice].iter().map(|(_, face)| *face).collect()
    }

    fn shown(&self, frame: usize) -> Option<[Option<usize>; 2]> {
        self.frames.get(frame).map(|frame| frame.shown)
    }
}

struct RoundQuestion<'q, 't, 'a> {
    lab: &'q mut BoardLab<'t, 'a>,
    round: &'q ListedRound,
    until: usize,
}

impl Subject for RoundQuestion<'_, '_, '_> {
    type Error = Halt;

    fn glance(&mut self, faces: &[u64], tape: u64) -> Result<Option<Glance>> {
        let game = self.lab.game(self.round.plan(faces, tape))?;
        let (transcript, rolled) = (&game.transcript, self.round.before.len() + faces.len());
        let frame = game.frames.get(self.round.frame);
        let needed =
            frame.map_or(transcript.dice.len() + usize::from(transcript.finish == Finish::Stopped), |frame| frame.dice);
        let mut future = DefaultHasher::new();
        // With no last board, only its last words tell one ending from another.
        let last_words =
            Vec::from_iter(transcript.lines.iter().rev().take(2).filter(|_| frame.is_none()).map(|line| line.id));
        (game.shown(self.round.frame), last_words, needed.saturating_sub(rolled)).hash(&mut future);
        let next = transcript.dice.get(rolled).filter(|_| rolled < needed).map(|(die, _)| *die);
        Ok(Some(Glance { next, future: future.finish() }))
    }

    fn is_spent(&self) -> bool {
        self.lab.player.spent() >= self.until
    }
}
