//! Gathers evidence from output alone.
//!
//! Outputs are cut into races (`sheets`), and the racers are followed through each (`follow`) under one reading of the
//! drawing after another (`readings`).

mod cheers;
mod command;
mod follow;
mod output;
mod readings;
mod sheets;
mod start;
#[cfg(test)]
mod tests;

pub use command::sample;
pub use follow::MANY_RACES;
pub use output::{Exit, Output};

use super::reading::{Lanes, Line, RaceReader, Who};
use super::spec::RaceSpec;
use crate::engine::verdict::{Grounds, Guess};
use sheets::Sheet;

/// The different races in a program's outputs.
pub struct Watched {
    sheets: Vec<Sheet>,
    grounds: Grounds,
    lanes: bool,
    /// Whether a shared square is ever seen for what it is, the first frame aside.
    shows_shared: bool,
    /// How many more races only repeated another.
    pub repeats: usize,
}

impl Watched {
    pub fn new(spec: &RaceSpec, reader: &RaceReader, outputs: &[Output]) -> Watched {
        let texts: Vec<&str> = outputs.iter().map(Output::whole_lines).collect();
        let mut lines: Vec<Vec<Line>> = reader.read(&texts);
        cheers::unmark(outputs, &mut lines);
        let lanes = Lanes::learn(lines.iter().map(Vec::as_slice));
        let mut sheets = sheets::cut(spec, outputs, &lines, lanes);
        let repeats = sheets::drop_repeats(&mut sheets);
        sheets::drop_half_ticks(&mut sheets);
        let mut marks =
            sheets.iter().flat_map(|sheet| sheet.drawings.iter().skip(1)).flat_map(|drawing| &drawing.marks);
        let shows_shared = lanes.is_some() || marks.any(|mark| mark.who == Who::Both);
        let grounds = outputs.first().map_or_else(|| Err(Guess::new("The program was never run.")), Output::grounds);
        Watched { sheets, grounds, lanes: lanes.is_some(), shows_shared, repeats }
    }

    pub fn races(&self) -> usize {
        self.sheets.len()
    }

    /// Each race's name, and where it came from.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &super::evidence::Source)> {
        self.sheets.iter().map(|sheet| (sheet.name.as_str(), &sheet.source))
    }

    pub fn frames(&self) -> usize {
        self.sheets.iter().map(|sheet| sheet.drawings.len()).sum()
    }
}
