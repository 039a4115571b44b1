//! Each racer's table of moves.

use super::Rule;
pub use super::move_rows::{odds_table, wrong_rows};

pub static RULES: &[&Rule] = &[&MOVE_BROKEN, &MOVE_ODDS];

pub static MOVE_BROKEN: Rule = Rule {
    id: "move-broken",
    about: "A move crashes or hangs in the middle of the track, or never moves its racer.",
    hint: "Follow the move by hand for each random number, and check that it changes this racer's position.",
};

pub static MOVE_ODDS: Rule = Rule {
    id: "move-odds",
    about: "The chances of the steps differ from the table, both as written and with a correct random helper in \
        place. Each wrong row is charged.",
    hint: "List the random numbers that lead to each move, and the distances that each can give. Watch for a \
        missing break.",
};
