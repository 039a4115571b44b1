//! The part of a spec that describes a race over a random board of special squares.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    /// They count from 0, where everyone starts.
    pub squares: usize,
    /// Each block of so many squares holds one of each special square.
    pub block: usize,
    /// The symbol of an ordinary square.
    pub plain: String,
    /// How a run begins, for the handout.
    #[serde(default)]
    pub sample: String,
    pub specials: IndexMap<String, Special>,
    pub racers: IndexMap<String, BoardRacer>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Special {
    pub name: String,
    pub symbol: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoardRacer {
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    /// What may stand for it on the board.
    pub marks: Vec<String>,
    /// It rolls from 1 to this.
    pub top_speed: usize,
    /// By special square. One that is not listed does nothing to it.
    #[serde(default)]
    pub reactions: IndexMap<String, Reaction>,
}

/// With `again`, the square that it ends on takes effect too.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase", deny_unknown_fields)]
pub enum Reaction {
    Roll {
        #[serde(default)]
        again: bool,
    },
    Move {
        by: i32,
        #[serde(default)]
        again: bool,
    },
    /// So many squares of the same kind, and home or to the start if they run out.
    Jump {
        by: i32,
        #[serde(default)]
        again: bool,
    },
    /// The round of landing may count as the first of them, or not.
    Rest { rounds: u8 },
}

impl Reaction {
    pub fn chains(&self) -> bool {
        matches!(self, Self::Roll { again: true } | Self::Move { again: true, .. } | Self::Jump { again: true, .. })
    }

    pub fn goes_back(&self) -> bool {
        matches!(self, Self::Move { by: ..0, .. } | Self::Jump { by: ..0, .. })
    }

    /// To follow the racer's name, such as `rolls again`.
    pub fn describe(&self, special: &Special) -> String {
        let way = |by: i32| if by < 0 { "back" } else { "on" };
        match *self {
            Self::Roll { .. } => "rolls again".to_owned(),
            Self::Move { by, .. } => format!("goes {} {}", by.abs(), way(by)),
            Self::Jump { by, .. } => {
                let (plural, end) = (if by.abs() == 1 { "" } else { "s" }, if by < 0 { "to 0" } else { "home" });
                format!("goes {} {}{plural} {}, or {end} if they run out", by.abs(), special.name, way(by))
            }
            Self::Rest { rounds } => format!("rests for {rounds} rounds"),
        }
    }
}

impl Board {
    pub fn reaction(&self, racer: usize, special: usize) -> Option<&Reaction> {
        self.racers[racer].reactions.get(self.specials.get_index(special)?.0)
    }
}
