//! The obstacle race. A rules file becomes [`LudoRules`], a [`LudoGame`] turns dice into events, and a
//! [`GamePrinter`] prints them.

mod classic;
mod game;
mod plain;
mod rules;
mod rules_file;
mod simulation;
mod track;

use std::io::{self, Write};

pub use classic::Classic;
pub use game::{Event, LudoGame};
pub use plain::Plain;
pub use rules::LudoRules;
pub use simulation::Simulation;

/// A way to print a game.
pub trait GamePrinter {
    fn start(&self, game: &LudoGame, out: &mut dyn Write) -> io::Result<()>;

    /// Prints the round that `game` has just played.
    fn round(&self, game: &LudoGame, events: &[Event], out: &mut dyn Write) -> io::Result<()>;

    fn end(&self, game: &LudoGame, winner: usize, out: &mut dyn Write) -> io::Result<()>;
}
