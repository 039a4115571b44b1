//! Turns a race's columns into squares, under one reading of the drawing.

use super::layout::{Flaw, Frame};
use super::races::Race;
use super::table::Table;
use crate::core::Charge;
use crate::core::report::{Replay, ReplayTick};
use crate::kinds::race::spec::RaceSpec;

const REPLAY_TICKS: usize = 400;

/// A guess at how columns stand for squares. The one that needs the fewest faults is believed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    /// The column of the first square.
    pub origin: i64,
    pub cell: i64,
    pub swapped: bool,
    /// The letter of this racer takes an extra column, which pushes a letter to its right off its square.
    pub pushes: [bool; 2],
    pub shared: Shared,
}

/// How a shared square is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shared {
    Marked,
    /// One letter hides the other, or both vanish.
    Hidden,
    SideBySide,
    /// The mark is drawn, but not on the square.
    Elsewhere,
}

/// Where a racer is in one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spot {
    On(i64),
    /// Not drawn, as it shares this square.
    Under(i64),
    /// Not drawn, after it could have slipped behind the start.
    Behind,
    /// Not drawn, after it could have reached the finish.
    Beyond,
    /// Not drawn, for no such reason.
    Missing,
    /// The frame has a flaw, or may show a shared square.
    Unclear,
}

pub struct Course<'a> {
    pub race: &'a Race<'a>,
    /// One entry for each frame.
    pub spots: Vec<[Spot; 2]>,
}

impl Spot {
    pub fn square(self) -> Option<i64> {
        match self {
            Spot::On(square) | Spot::Under(square) => Some(square),
            _ => None,
        }
    }

    /// The square, with one that is off the track counted as just off it.
    pub fn rank(self, spec: &RaceSpec) -> Option<i64> {
        match self {
            Spot::Behind => Some(0),
            Spot::Beyond => Some(spec.race.squares + 1),
            spot => spot.square(),
        }
    }
}

impl Reading {
    fn squares(&self, frame: &Frame) -> [Option<i64>; 2] {
        let mut columns = frame.columns.map(|column| column.map(|column| column as i64));
        if self.swapped {
            columns.reverse();
        }
        if let [Some(a), Some(b)] = &mut columns
            && a != b
        {
            let (left, right) = if a < b { (0, b) } else { (1, a) };
            *right -= self.cell * i64::from(self.pushes[left]);
        }
        columns.map(|column| Some((column? - self.origin).div_euclid(self.cell) + 1))
    }
}

impl<'a> Course<'a> {
    pub fn new(race: &'a Race<'a>, reading: &Reading, tables: &[Table; 2], squares: i64) -> Self {
        let mut spots = Vec::with_capacity(race.frames.len());
        let mut before = [Spot::On(1); 2];
        for frame in &race.frames {
            let drawn = reading.squares(frame);
            let spot = |racer: usize| {
                let (table, from) = (&tables[racer], before[racer].square());
                let reaches = |square: i64| {
                    from.is_none_or(|from| table.landings(from).any(|to| to.min(squares) == square.min(squares)))
                };
                match (drawn[racer], drawn[1 - racer]) {
                    (Some(a), Some(b)) if reading.shared == Shared::SideBySide && a.abs_diff(b) <= 1 => Spot::Unclear,
                    (Some(a), Some(b)) if reading.shared == Shared::Elsewhere && a == b => Spot::Unclear,
                    (Some(square), _) => Spot::On(unwrapped(square, from, table, squares)),
                    _ if matches!(frame.flaw, Some(Flaw::Repeated(_) | Flaw::SharedAndLetter | Flaw::Skipped)) => {
                        Spot::Unclear
                    }
                    (_, Some(other)) if reading.shared == Shared::Hidden && reaches(other) => Spot::Under(other),
                    (_, None) if reading.shared == Shared::Hidden => Spot::Unclear,
                    _ => match from {
                        Some(from) if from - table.back < 1 => Spot::Behind,
                        Some(from) if from + table.ahead >= squares => Spot::Beyond,
                        Some(_) => Spot::Missing,
                        None => before[racer],
                    },
                }
            };
            before = [spot(0), spot(1)];
            spots.push(before);
        }
        Self { race, spots }
    }

    /// The racers' squares before and after each tick, with the index of the frame after it.
    pub fn ticks(&self) -> impl Iterator<Item = (usize, [Option<i64>; 2], [Option<i64>; 2])> {
        let squares = |spots: [Spot; 2]| spots.map(Spot::square);
        self.spots.windows(2).enumerate().map(move |(at, pair)| (at + 1, squares(pair[0]), squares(pair[1])))
    }

    pub fn last(&self) -> [Spot; 2] {
        self.spots[self.spots.len() - 1]
    }

    /// The first frame, and racer, with a spot that is `wanted`.
    pub fn find(&self, wanted: impl Fn(Spot) -> bool) -> Option<(usize, usize)> {
        self.spots.iter().enumerate().find_map(|(at, spots)| Some((at, spots.iter().position(|&spot| wanted(spot))?)))
    }

    /// Points `charge` at a frame.
    pub fn at_frame(&self, spec: &RaceSpec, charge: Charge, frame: usize) -> Charge {
        self.race.run.locate(charge, self.race.frames[frame].line).replay(self.replay(spec, frame))
    }

    /// Points `charge` at the result, or at where it should be.
    pub fn at_ending(&self, spec: &RaceSpec, charge: Charge) -> Charge {
        let (run, ending) = (self.race.run, self.race.ending());
        let result = ending.clone().find(|&line| !run.lines[line].verdicts.is_empty());
        let line = result.or(ending.clone().find(|&line| run.lines[line].announces())).unwrap_or(ending.start);
        run.locate_within(charge, line, self.race.lines.clone()).replay(self.replay(spec, self.spots.len() - 1))
    }

    fn replay(&self, spec: &RaceSpec, last: usize) -> Replay {
        let mut squares = [1; 2];
        let first_tick = usize::from(self.spots[0] != [Spot::On(1); 2]);
        let stride = last / REPLAY_TICKS + 1;
        let mut ticks = Vec::new();
        for (at, spots) in self.spots[..=last].iter().enumerate() {
            squares = [0, 1].map(|racer| spots[racer].rank(spec).unwrap_or(squares[racer]));
            if at % stride == 0 || at + 10 > last {
                ticks.push(ReplayTick { tick: at + first_tick, squares, line: None });
            }
        }
        let racers = [spec.racer(0), spec.racer(1)];
        let (names, letters) = (racers.map(|racer| racer.name.clone()), racers.map(|racer| racer.letter));
        Replay { squares: spec.race.squares, names, letters, ticks }
    }
}

/// A negative index draws a racer that is behind the start at the far end of a Python list.
fn unwrapped(square: i64, from: Option<i64>, table: &Table, squares: i64) -> i64 {
    let leap = |from: i64| from - table.back < 1 && square - from > table.ahead && square <= squares;
    let behind = from.filter(|&from| leap(from) && table.odds.contains_key(&(square - squares - from)));
    behind.map_or(square, |_| square - squares)
}
