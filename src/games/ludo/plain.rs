//! The default view: a board, a legend and a sentence for each event. Colour only adds to what the text says.

use std::io::{self, Write};

use anstream::adapter::strip_str;
use anstyle::Style;

use super::GamePrinter;
use super::game::{Event, EventKind, LudoGame, SquareEffect};
use super::rules::{Animal, Square, SquareReaction};

pub(super) const ORDINARY: &str = "..";
const COLUMNS: usize = 80;
const SQUARES_PER_ROW: i32 = 20;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub struct Plain {
    pub seed: i64,
}

impl GamePrinter for Plain {
    fn start(&self, game: &LudoGame, out: &mut dyn Write) -> io::Result<()> {
        let rules = game.rules;
        writeln!(out, "{BOLD}The obstacle race{BOLD:#} (seed {})", self.seed)?;
        writeln!(out, "The first to reach square {} is home and wins.\n", rules.length)?;
        for animal in &rules.animals {
            writeln!(out, "{}  {} rolls 1 to {}", letter(animal), animal.name, animal.top_speed)?;
        }
        let name_width = rules.squares.iter().map(|square| square.name.chars().count()).max().unwrap_or_default();
        for (kind, square) in rules.squares.iter().enumerate() {
            let reactions = rules.animals.iter().filter_map(|animal| explain(animal, kind, square));
            let lead = format!("{} {:name_width$}  ", symbol(square), square.name);
            write_wrapped(&lead, reactions, "; ", out)?;
        }
        write_board(game, out)
    }

    fn round(&self, game: &LudoGame, events: &[Event], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n{BOLD}Round {}{BOLD:#}", game.rounds())?;
        // An animal's events read best together, though they happen interleaved.
        for (index, animal) in game.rules.animals.iter().enumerate() {
            let own = events.iter().filter(|event| event.animal == index);
            for predicate in own.filter_map(|event| narrate(game, event.what)) {
                writeln!(out, "{} {predicate}", animal.name)?;
            }
        }
        write_board(game, out)
    }

    fn end(&self, game: &LudoGame, winner: usize, out: &mut dyn Write) -> io::Result<()> {
        let rules = game.rules;
        let name = &rules.animals[winner].name;
        let runner_up =
            (0..rules.animals.len()).filter(|&other| other != winner).map(|other| game.position(other)).max();
        writeln!(out)?;
        match runner_up.filter(|&position| position >= rules.length).map(|position| game.position(winner) - position) {
            Some(0) => writeln!(out, "They come home level, and a level finish goes to {name}.")?,
            Some(lead) => {
                writeln!(out, "They come home together, but {name} is {} further on.", count(lead, "square"))?
            }
            None => {}
        }
        writeln!(out, "{BOLD}{name} wins after {}!{BOLD:#}", count(game.rounds(), "round"))
    }
}

/// What follows the animal's name, for the events that are worth a sentence.
fn narrate(game: &LudoGame, what: EventKind) -> Option<String> {
    let journey = |from: i32, to: i32| match to {
        _ if to >= game.rules.length => format!("{from} to home"),
        _ if to < from => format!("{from} back to {to}"),
        _ if to == from => format!("stays on {from}"),
        _ => format!("{from} to {to}"),
    };
    Some(match what {
        EventKind::Ran | EventKind::Home => return None,
        EventKind::Rolled { from, to } => format!("rolls {}: {}", to - from, journey(from, to)),
        EventKind::Rested { rounds_left: 0 } => "rests, and will roll next round".into(),
        EventKind::Rested { rounds_left } => format!("rests: {} to go", count(rounds_left, "round")),
        EventKind::Met { kind, at, effect } => {
            let meets = &game.rules.squares[kind].meets;
            match effect {
                SquareEffect::Nothing => format!("{meets}: nothing happens"),
                SquareEffect::Rolled { to } => format!("{meets} and rolls {}: {}", to - at, journey(at, to)),
                SquareEffect::Moved { to } => format!("{meets}: {}", journey(at, to)),
                SquareEffect::Rests { rounds_left } => {
                    format!("{meets} and rests: misses {}", count(rounds_left, "roll"))
                }
            }
        }
    })
}

/// The legend's words for what a kind of square does to an animal, if anything.
fn explain(animal: &Animal, kind: usize, square: &Square) -> Option<String> {
    let way = |by: i16| if by < 0 { "back" } else { "on" };
    let does = match animal.reactions[kind] {
        SquareReaction::Nothing {} => return None,
        SquareReaction::Roll { .. } => "rolls again".into(),
        SquareReaction::Move { by, .. } => format!("goes {} {}", count(by.unsigned_abs(), "square"), way(by)),
        SquareReaction::Jump { by, .. } => format!("jumps {} {}", count(by.unsigned_abs(), &square.name), way(by)),
        SquareReaction::Rest { rounds } => format!("misses {}", count(rounds - 1, "roll")),
    };
    Some(format!("{} {does}", animal.name))
}

/// The track, with the animals' places and the symbols' names below it.
fn write_board(game: &LudoGame, out: &mut dyn Write) -> io::Result<()> {
    let rules = game.rules;
    let animals = || rules.animals.iter().enumerate().map(|(index, animal)| (animal, game.position(index)));
    let letters_on = |square: i32| -> String {
        animals()
            .filter(|&(_, position)| position.min(rules.length) == square)
            .map(|(animal, _)| letter(animal))
            .collect()
    };
    for first in (0..rules.length).step_by(SQUARES_PER_ROW as usize) {
        write!(out, "\n{DIM}{first:4}{DIM:#} ")?;
        for square in first..rules.length.min(first + SQUARES_PER_ROW) {
            let letters = letters_on(square);
            // Three animals or more widen their square, so that none is hidden.
            match (width(&letters), game.kind_at(square)) {
                (0, None) => write!(out, " {DIM}{ORDINARY}{DIM:#}")?,
                (0, Some(kind)) => write!(out, " {}", symbol(&rules.squares[kind]))?,
                (1, _) => write!(out, "  {letters}")?,
                _ => write!(out, " {letters}")?,
            }
        }
    }
    writeln!(out, "{}\n", format!(" home {}", letters_on(rules.length)).trim_end())?;

    let places = animals().map(|(animal, position)| {
        let place = if position < rules.length { format!("on {position}") } else { "is home".into() };
        format!("{} {} {place}", letter(animal), animal.name)
    });
    write_wrapped("      ", places, "   ", out)?;
    write_wrapped(
        "      ",
        rules.squares.iter().map(|square| format!("{} {}", symbol(square), square.name)),
        "   ",
        out,
    )
}

/// Writes `lead` and the items, going on below the first item when a line is full.
fn write_wrapped(
    lead: &str,
    items: impl Iterator<Item = String>,
    between: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut line = lead.to_owned();
    for (index, item) in items.enumerate() {
        if index > 0 && width(&line) + between.len() + width(&item) > COLUMNS {
            writeln!(out, "{line}")?;
            line = " ".repeat(width(lead));
        } else if index > 0 {
            line += between;
        }
        line += &item;
    }
    writeln!(out, "{}", line.trim_end())
}

fn width(styled: &str) -> usize {
    strip_str(styled).map(|text| text.chars().count()).sum()
}

fn letter(animal: &Animal) -> String {
    let style = animal.colour.on_default().bold().invert();
    format!("{style}{}{style:#}", animal.letter)
}

fn symbol(square: &Square) -> String {
    let style = square.colour.on_default().bold();
    format!("{style}{}{style:#}", square.symbol)
}

fn count(number: impl Into<i64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
