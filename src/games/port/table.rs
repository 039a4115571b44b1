//! The same race by any table of moves and any wording, given as plain data.

use std::io::{self, Write};
use std::time::Duration;

use super::java_random::JavaRandom;

/// A share is a whole number of these parts of a percent.
const PARTS: f64 = 1e7;

pub struct TableRacer {
    pub letter: char,
    pub wins: String,
    /// The percentage of each move, and its first and last distance.
    pub moves: Vec<(f64, i64, i64)>,
}

/// `{ticks}` in `header` and `elapsed` stands for the tick.
pub struct TableRace {
    pub squares: i64,
    pub limit: Option<u64>,
    pub runners: [TableRacer; 2],
    pub banner: Vec<String>,
    pub shared: String,
    pub tie: String,
    pub timeout: Option<String>,
    pub elapsed: Option<String>,
    pub header: Option<String>,
    pub ruler: Option<char>,
    pub start_frame: bool,
}

impl TableRacer {
    /// Draws as the port does: one of the fewest equal chances for the move, and then its distance if it has several.
    fn step(&self, random: &mut JavaRandom) -> i64 {
        let shares: Vec<i32> = self.moves.iter().map(|(percent, ..)| (percent * PARTS).round() as i32).collect();
        let unit = shares.iter().fold(0, |unit, &share| greatest_divisor(unit, share));
        let mut drawn = random.next_int(shares.iter().sum::<i32>() / unit) * unit;
        let row = shares.iter().position(|share| {
            drawn -= share;
            drawn < 0
        });
        let (_, from, to) = self.moves[row.unwrap_or_default()];
        let further = if from == to { 0 } else { random.next_int(from.abs_diff(to) as i32 + 1) };
        from + (to - from).signum() * i64::from(further)
    }
}

fn greatest_divisor(a: i32, b: i32) -> i32 {
    if b == 0 { a } else { greatest_divisor(b, a % b) }
}

impl TableRace {
    pub fn run(&self, mut random: JavaRandom, delay: Duration, out: &mut impl Write) -> io::Result<()> {
        self.banner.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        let (mut squares, mut tick) = ([1, 1], 0);
        if self.start_frame {
            self.draw(squares, tick, out)?;
        }
        while !squares.contains(&self.squares) && self.limit.is_none_or(|limit| tick < limit) {
            if !delay.is_zero() {
                out.flush()?;
                std::thread::sleep(delay);
            }
            squares =
                [0, 1].map(|racer| (squares[racer] + self.runners[racer].step(&mut random)).clamp(1, self.squares));
            tick += 1;
            self.draw(squares, tick, out)?;
        }
        let timeout = self.timeout.clone().filter(|_| !squares.contains(&self.squares));
        let result =
            if squares[0] == squares[1] { &self.tie } else { &self.runners[usize::from(squares[1] > squares[0])].wins };
        let closing = [timeout, Some(result.clone()), at_tick(&self.elapsed, tick)];
        closing.into_iter().flatten().try_for_each(|line| writeln!(out, "{line}"))
    }

    fn draw(&self, squares: [i64; 2], tick: u64, out: &mut impl Write) -> io::Result<()> {
        let cell = |square: i64| match squares.iter().position(|&at| at == square) {
            Some(_) if squares[0] == squares[1] => self.shared.clone(),
            Some(racer) => self.runners[racer].letter.to_string(),
            None => " ".to_owned(),
        };
        let ruler = self.ruler.map(|mark| mark.to_string().repeat(self.squares as usize));
        let frame = [at_tick(&self.header, tick), Some((1..=self.squares).map(cell).collect()), ruler];
        frame.into_iter().flatten().try_for_each(|line| writeln!(out, "{line}"))
    }
}

fn at_tick(line: &Option<String>, tick: u64) -> Option<String> {
    line.as_ref().map(|line| line.replace("{ticks}", &tick.to_string()))
}
