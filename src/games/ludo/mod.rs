//! The obstacle race. A rules file becomes [`Rules`], a [`Game`] turns dice into events, and a [`View`] prints them.

mod classic;
mod game;
mod plain;
mod rules;
mod rules_file;
mod simulation;
mod track;

use std::io::{self, Write};

pub use classic::Classic;
pub use game::{Event, Game};
pub use plain::Plain;
pub use rules::Rules;
pub use simulation::Simulation;

/// A way to print a game.
pub trait View {
    fn start(&self, game: &Game, out: &mut dyn Write) -> io::Result<()>;

    /// Prints the round that `game` has just played.
    fn round(&self, game: &Game, events: &[Event], out: &mut dyn Write) -> io::Result<()>;

    fn end(&self, game: &Game, winner: usize, out: &mut dyn Write) -> io::Result<()>;
}
