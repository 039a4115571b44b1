//! The text of the original Java program, quirks included.

use std::io::{self, Write};

use super::GamePrinter;
use super::game::{Event, EventKind, LudoGame, SquareEffect};

pub(super) const ORDINARY: &str = "--";
const HOME: &str = "To the end";

pub struct Classic;

impl GamePrinter for Classic {
    fn start(&self, game: &LudoGame, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Initial state:")?;
        write_board(game, out)
    }

    fn round(&self, game: &LudoGame, events: &[Event], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "round{}: ", game.rounds())?;
        for event in events {
            let text = match event.what {
                EventKind::Rolled { .. } => continue,
                EventKind::Rested { .. } | EventKind::Met { effect: SquareEffect::Rests { .. }, .. } => " rest",
                EventKind::Met { kind, .. } => &game.rules.squares[kind].classic,
                EventKind::Ran => "Normal running",
                EventKind::Home => HOME,
            };
            writeln!(out, "{}{text}", game.rules.animals[event.animal].name)?;
        }
        write_board(game, out)
    }

    fn end(&self, game: &LudoGame, winner: usize, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}{HOME}\ngame over", game.rules.animals[winner].name)
    }
}

/// No newline follows, the first board has no animals, and a later animal hides an earlier one.
fn write_board(game: &LudoGame, out: &mut dyn Write) -> io::Result<()> {
    let rules = game.rules;
    for position in 0..rules.length {
        let animal = (0..rules.animals.len()).rfind(|&animal| game.rounds() > 0 && game.position(animal) == position);
        let symbol = match (animal, game.kind_at(position)) {
            (Some(animal), _) => &rules.animals[animal].classic,
            (None, Some(kind)) => &rules.squares[kind].symbol,
            (None, None) => ORDINARY,
        };
        write!(out, "{symbol}")?;
    }
    Ok(())
}
