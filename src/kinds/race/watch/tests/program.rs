//! A simulated student's program: any style that the assignment allows, and at most one fault.

use std::fmt::Write;

use rand::RngExt;
use rand::rngs::SmallRng;

use crate::kinds::race::spec::{RaceSpec, Racer};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    StartsOnSquare(i64),
    NoStartWall,
    WallOnSquareTwo,
    SlipIgnoredAtWall,
    FinishOffBy(i64),
    WinnerVanishes,
    DrawnPastFinish,
    WaitsForBoth,
    StopsAfter(usize),
    OneDrawForBoth,
    SecondSkipsLastTick,
    LettersSwapped,
    SharedHidesLetter,
    SharedOtherMark,
    SharedAtMargin,
    SharedAfterTrack,
    LeavesTrail,
    VerdictsSwapped,
    NoVerdict,
    TimeoutAlways,
    TimeoutSilent,
    TimeOffBy(i64),
    NoStartFrame,
    EveryOtherFrame,
}

#[derive(Debug, Clone)]
pub struct Style {
    pub filler: char,
    pub padded: bool,
    pub borders: (&'static str, &'static str),
    pub spaced: bool,
    pub lanes: bool,
    pub header: bool,
    pub ruler: bool,
    pub commentary: bool,
    pub start_frame: bool,
    pub final_frame: bool,
    pub further_wins: bool,
    pub limit: Option<usize>,
}

#[derive(Clone)]
pub struct Program {
    /// The rules that it plays by.
    pub spec: RaceSpec,
    pub style: Style,
    pub fault: Option<Fault>,
}

impl Style {
    pub fn plain(spec: &RaceSpec) -> Self {
        Self {
            filler: ' ',
            padded: true,
            borders: ("", ""),
            spaced: false,
            lanes: false,
            header: false,
            ruler: false,
            commentary: false,
            start_frame: true,
            final_frame: true,
            further_wins: false,
            limit: spec.race.tick_limits.first().copied(),
        }
    }

    pub fn any(spec: &RaceSpec, dice: &mut SmallRng) -> Self {
        let limits = &spec.race.tick_limits;
        let borders = [("", ""), ("", ""), ("", ""), ("|", "|"), ("[", "]"), ("", "|")][dice.random_range(0..6)];
        Self {
            filler: [' ', ' ', ' ', '-', '.', '_', '~'][dice.random_range(0..7)],
            padded: !borders.1.is_empty() || dice.random_bool(0.6),
            borders,
            spaced: dice.random_bool(0.1),
            lanes: spec.output.lanes && dice.random_bool(0.3),
            header: dice.random_bool(0.5),
            ruler: dice.random_bool(0.5),
            commentary: dice.random_bool(0.1),
            start_frame: spec.output.start_frame || dice.random_bool(0.5),
            final_frame: dice.random_bool(0.7),
            further_wins: dice.random_bool(0.3),
            limit: (!limits.is_empty())
                .then(|| limits[dice.random_range(0..limits.len())] + dice.random_range(0..3) - 1),
        }
    }
}

/// The step that a racer makes when its two dice, each from 0 to 1, fall so.
pub fn step(racer: &Racer, [selector, distance]: [f64; 2]) -> i64 {
    let mut left = selector * 100.0;
    let chosen = racer.moves.iter().find(|row| {
        left -= row.percent;
        left < 0.0
    });
    let steps = chosen.unwrap_or(&racer.moves[0]).steps();
    steps.start() + (distance * (steps.end() - steps.start() + 1) as f64) as i64
}

impl Program {
    pub fn new(spec: &RaceSpec, style: Style) -> Self {
        Self { spec: spec.clone(), style, fault: None }
    }

    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    pub fn run(&self, dice: &mut SmallRng) -> String {
        let (mut start, mut finish, mut limit, mut time_error) = (1, self.spec.race.squares, self.style.limit, 0);
        match self.fault {
            Some(Fault::StartsOnSquare(square)) => start = square,
            Some(Fault::FinishOffBy(squares)) => finish += squares,
            Some(Fault::StopsAfter(ticks)) => limit = Some(ticks),
            Some(Fault::TimeOffBy(ticks)) => time_error = ticks,
            _ => {}
        }
        let mut out = self.spec.output.banner.join("\n") + "\n";
        let (mut squares, mut ticks) = ([start; 2], 0);
        loop {
            let home = squares.iter().filter(|&&square| square >= finish).count();
            let over = home > usize::from(self.has(Fault::WaitsForBoth)) || Some(ticks) == limit;
            let left_out = ticks == 0 && (!self.style.start_frame || self.has(Fault::NoStartFrame))
                || over && !self.style.final_frame
                || ticks % 2 == 1 && self.has(Fault::EveryOtherFrame);
            if !left_out {
                self.draw(&mut out, ticks, squares);
            }
            if over {
                self.announce(&mut out, squares, finish, ticks as i64 + time_error);
                return out;
            }
            let mut roll = dice.random();
            for (racer, square) in squares.iter_mut().enumerate() {
                if !self.has(Fault::OneDrawForBoth) {
                    roll = dice.random();
                }
                if !(self.has(Fault::SecondSkipsLastTick) && racer == 0) {
                    *square = self.moved(racer, *square, roll);
                }
            }
            if self.has(Fault::SecondSkipsLastTick) && squares[1] < finish {
                squares[0] = self.moved(0, squares[0], dice.random());
            }
            if self.style.commentary && dice.random_bool(0.1) {
                let remarks =
                    ["naps for 2 seconds", "slips 3 squares!", "is winning", "loses ground", "takes the lead"];
                let name = &self.spec.racer(dice.random_range(0..2)).name;
                writeln!(out, "{name} {}", remarks[dice.random_range(0..remarks.len())]).unwrap();
            }
            ticks += 1;
        }
    }

    fn moved(&self, racer: usize, from: i64, roll: [f64; 2]) -> i64 {
        let to = from + step(self.spec.racer(racer), roll);
        match self.fault {
            _ if to >= 1 => to,
            Some(Fault::NoStartWall) => to,
            Some(Fault::WallOnSquareTwo) => 2,
            Some(Fault::SlipIgnoredAtWall) => from,
            _ => 1,
        }
    }

    fn draw(&self, out: &mut String, tick: usize, mut squares: [i64; 2]) {
        let last = self.spec.race.squares + if let Some(Fault::FinishOffBy(by @ 1..)) = self.fault { by } else { 0 };
        if !self.has(Fault::WinnerVanishes) && !self.has(Fault::DrawnPastFinish) {
            squares = squares.map(|square| square.min(last));
        }
        if self.has(Fault::LettersSwapped) {
            squares.reverse();
        }
        if self.has(Fault::SharedAtMargin) && squares[0] == squares[1] {
            squares = [1; 2];
        }
        if self.style.header {
            let template = self.spec.output.header.as_deref().unwrap_or("Time: {ticks}");
            *out += &(template.replace("{ticks}", &tick.to_string()) + "\n");
        }
        let furthest = squares[0].max(squares[1]);
        let width = if self.has(Fault::DrawnPastFinish) { last.max(furthest) } else { last };
        if self.style.lanes {
            self.draw_line(out, [Some(squares[0]), None], width);
            self.draw_line(out, [None, Some(squares[1])], width);
        } else {
            self.draw_line(out, squares.map(Some), width);
        }
        if self.style.ruler {
            *out += &("-".repeat(last as usize) + "\n");
        }
    }

    fn draw_line(&self, out: &mut String, squares: [Option<i64>; 2], width: i64) {
        let furthest = squares[0].max(squares[1]).unwrap_or(0);
        *out += self.style.borders.0;
        for square in 1..=if self.style.padded { width } else { width.min(furthest) } {
            match squares.map(|own| own == Some(square)) {
                [true, true] if self.has(Fault::SharedAfterTrack) => out.push(self.style.filler),
                [true, true] if self.has(Fault::SharedOtherMark) => out.push('@'),
                [true, true] if !self.has(Fault::SharedHidesLetter) => *out += &self.spec.output.shared,
                [true, _] => out.push(self.spec.racer(0).letter),
                [_, true] => out.push(self.spec.racer(1).letter),
                _ if self.has(Fault::LeavesTrail) && Some(square) < squares[1] => out.push(self.spec.racer(1).letter),
                _ => out.push(self.style.filler),
            }
            if self.style.spaced {
                out.push(' ');
            }
        }
        *out += self.style.borders.1;
        if self.has(Fault::SharedAfterTrack) && squares[0] == squares[1] {
            *out += &self.spec.output.shared;
        }
        out.push('\n');
    }

    fn announce(&self, out: &mut String, squares: [i64; 2], finish: i64, time: i64) {
        let output = &self.spec.output;
        let timed_out = squares.iter().all(|&square| square < finish) && !self.has(Fault::TimeoutSilent);
        let timeout = output.timeout.clone().filter(|_| timed_out || self.has(Fault::TimeoutAlways));
        let [a, b] = if self.style.further_wins { squares } else { squares.map(|square| square.min(finish)) };
        let winner = usize::from((b > a) != self.has(Fault::VerdictsSwapped));
        let result = if a == b { &output.tie } else { &self.spec.racer(winner).wins };
        let result = Some(result.clone()).filter(|_| !self.has(Fault::NoVerdict));
        let time = output.elapsed.as_ref().map(|line| line.replace("{ticks}", &time.to_string()));
        for line in [timeout, result, time].into_iter().flatten() {
            writeln!(out, "{line}").unwrap();
        }
    }
}
