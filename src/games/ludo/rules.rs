//! What a game is played by. Animals and kinds of square are referred to by index.

use anstyle::AnsiColor;
use serde::Deserialize;

#[derive(Debug)]
pub struct LudoRules {
    /// The first position that is home.
    pub length: i32,
    pub block: i32,
    pub squares: Vec<Square>,
    pub animals: Vec<Animal>,
}

/// A kind of special square.
#[derive(Debug)]
pub struct Square {
    pub name: String,
    pub symbol: String,
    pub colour: AnsiColor,
    pub per_block: usize,
    pub meets: String,
    pub classic: String,
}

#[derive(Debug)]
pub struct Animal {
    pub name: String,
    pub letter: char,
    pub colour: AnsiColor,
    pub classic: String,
    pub top_speed: i32,
    /// By kind of square.
    pub reactions: Vec<SquareReaction>,
}

/// `again` has the square that the animal ends on judged too.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase", deny_unknown_fields)]
pub enum SquareReaction {
    Nothing {},
    Roll {
        #[serde(default)]
        again: bool,
    },
    Move {
        by: i16,
        #[serde(default)]
        again: bool,
    },
    /// Counts only squares of the kind that was landed on.
    Jump {
        by: i16,
        #[serde(default)]
        again: bool,
    },
    Rest {
        rounds: u16,
    },
}

impl LudoRules {
    pub fn specials_per_block(&self) -> usize {
        self.squares.iter().map(|square| square.per_block).sum()
    }
}

impl SquareReaction {
    /// The direction, -1, 0 or 1, in which this reaction carries a chain on, or `None` if it ends one.
    pub fn chains(self) -> Option<i16> {
        match self {
            SquareReaction::Roll { again } => again.then_some(1),
            SquareReaction::Move { by, again } | SquareReaction::Jump { by, again } => again.then_some(by.signum()),
            SquareReaction::Nothing {} | SquareReaction::Rest { .. } => None,
        }
    }
}
