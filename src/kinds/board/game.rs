//! One run as a game: its board, and where each racer is shown after each round.

use std::rc::Rc;

use super::picture::{BoardCell, Picture, Scanner};
use crate::engine::runner::Transcript;

/// The board after one round, or before the first.
#[derive(Debug, Clone)]
pub struct BoardFrame {
    pub shown: [Option<usize>; 2],
    /// Squares with something on them that may be either racer, or both.
    pub others: Vec<usize>,
    /// The indices of its first and last line.
    pub lines: [usize; 2],
    pub dice: usize,
    /// How often Enter had been pressed.
    pub asked: usize,
    /// The same when it was last drawn unchanged.
    pub asked_last: usize,
}

/// What is wrong with a picture in itself. Each has the picture's last line.
#[derive(Debug, Clone, Copy)]
pub enum PictureFault {
    Changed { square: usize, was: Option<usize>, is: Option<usize>, line: usize },
    Twice { racer: usize, line: usize },
}

pub struct BoardGame {
    pub transcript: Rc<Transcript>,
    pub board: Vec<Option<usize>>,
    /// The squares that a racer covers in every picture.
    pub covered: Vec<usize>,
    pub frames: Vec<BoardFrame>,
    pub picture_fault: Option<PictureFault>,
    /// The line at which the reading stopped, since it may be a part of a board.
    pub unread: Option<usize>,
    /// The number of its lines. Any further ones are another game's.
    pub length: usize,
}

/// Whether each racer has a board of its own: both are drawn, but never on the same one.
pub fn has_lanes(scanner: &Scanner, transcripts: &[Rc<Transcript>]) -> bool {
    let pictures = transcripts.iter().take(5).flat_map(|transcript| scanner.pictures(transcript).0);
    let drawn: Vec<[bool; 2]> =
        pictures.map(|picture| [0, 1].map(|racer| picture.cells.contains(&BoardCell::Racer(racer)))).collect();
    drawn.contains(&[true, false]) && drawn.contains(&[false, true]) && !drawn.contains(&[true, true])
}

/// The first picture after the start that has other special squares, and nobody past square 0.
fn rematch(pictures: &[Picture]) -> Option<usize> {
    let has_begun = |picture: &Picture| {
        picture.cells[1..].iter().any(|cell| matches!(cell, BoardCell::Racer(_) | BoardCell::Other))
    };
    let begun = pictures.iter().position(has_begun)?;
    let is_new = |picture: &Picture| {
        let pairs = picture.cells.iter().zip(&pictures[0].cells);
        pairs.filter(|(new, old)| matches!(new, BoardCell::Special(_)) && **old == BoardCell::Plain).nth(2).is_some()
    };
    (begun..pictures.len()).find(|&at| !has_begun(&pictures[at]) && is_new(&pictures[at]))
}

impl BoardGame {
    pub fn read(scanner: &Scanner, lanes: bool, transcript: Rc<Transcript>) -> BoardGame {
        let (mut pictures, unread) = scanner.pictures(&transcript);
        let rematch = rematch(&pictures);
        let length = rematch.map_or(transcript.lines.len(), |at| pictures[at].lines[0]);
        pictures.truncate(rematch.unwrap_or(usize::MAX));
        let (board, covered, frames, picture_fault) = Default::default();
        let mut game = BoardGame { transcript, board, covered, frames, picture_fault, unread, length };
        game.survey(&pictures);
        let lines = &game.transcript.lines;
        let is_one_moment = |a: &Picture, b: &Picture| {
            let [a, b] = [a, b].map(|picture| &lines[picture.lines[1]]);
            (a.dice, a.asked) == (b.dice, b.asked)
        };
        let opening = pictures.chunk_by(is_one_moment).next().map_or(0, <[Picture]>::len);
        let (first, rest) = pictures.split_at(opening);
        // Without Enter, only the dice tell one round from the next.
        let waits = game.waits();
        let is_one_round = |a: &Picture, b: &Picture| match waits {
            true => lines[a.lines[1]].asked == lines[b.lines[1]].asked,
            false => is_one_moment(a, b),
        };
        for round in [first].into_iter().filter(|first| !first.is_empty()).chain(rest.chunk_by(is_one_round)) {
            let frame = BoardFrame::of(if lanes { round } else { &round[round.len() - 1..] }, &game.transcript);
            let stands_still = |last: &BoardFrame| {
                last.dice == frame.dice
                    && (last.shown == frame.shown || frame.shown.iter().flatten().all(|at| *at == 0))
            };
            match game.frames.last_mut() {
                Some(last) if stands_still(last) => last.asked_last = frame.asked,
                _ => game.frames.push(frame),
            }
        }
        game
    }

    pub fn waits(&self) -> bool {
        self.transcript.prompts > 1
    }

    fn survey(&mut self, pictures: &[Picture]) {
        let mut known: Vec<Option<Option<usize>>> = vec![None; pictures.first().map_or(0, |first| first.cells.len())];
        for Picture { cells, lines: [_, line] } in pictures {
            let mut is_drawn = [false; 2];
            // A lane may leave the special squares to a board above it.
            let is_bare = !cells.iter().any(|cell| matches!(cell, BoardCell::Special(_)));
            for (square, cell) in cells.iter().enumerate() {
                let is = match *cell {
                    BoardCell::Plain if !is_bare => None,
                    BoardCell::Special(special) => Some(special),
                    BoardCell::Racer(racer) if std::mem::replace(&mut is_drawn[racer], true) => {
                        self.picture_fault.get_or_insert(PictureFault::Twice { racer, line: *line });
                        continue;
                    }
                    _ => continue,
                };
                let was = *known[square].get_or_insert(is);
                if was != is {
                    self.picture_fault.get_or_insert(PictureFault::Changed { square, was, is, line: *line });
                }
            }
        }
        self.covered = (0..known.len()).filter(|&square| known[square].is_none()).collect();
        self.board = known.into_iter().map(Option::flatten).collect();
    }
}

impl BoardFrame {
    fn of(pictures: &[Picture], transcript: &Transcript) -> BoardFrame {
        let cells = || pictures.iter().flat_map(|picture| picture.cells.iter().enumerate());
        let square =
            |racer| cells().filter(|(_, cell)| **cell == BoardCell::Racer(racer)).map(|(square, _)| square).next_back();
        let others = cells().filter(|(_, cell)| **cell == BoardCell::Other).map(|(square, _)| square).collect();
        let lines = [pictures[0].lines[0], pictures[pictures.len() - 1].lines[1]];
        let last = &transcript.lines[lines[1]];
        BoardFrame {
            shown: [0, 1].map(square),
            others,
            lines,
            dice: last.dice,
            asked: last.asked,
            asked_last: last.asked,
        }
    }

    /// Whether the picture allows that the racer is on this square. One that is home may be drawn on the last.
    pub fn allows(&self, racer: usize, square: usize, home: usize) -> bool {
        let drawn = square.min(home - 1);
        match self.shown[racer] {
            Some(shown) => shown == drawn,
            None => square == home || self.shown[1 - racer] == Some(drawn) || self.others.contains(&drawn),
        }
    }
}
