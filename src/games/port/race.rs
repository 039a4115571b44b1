//! The Java class in Rust, written to be read beside it.

use std::io::{self, Write};
use std::time::Duration;

use super::java_random::JavaRandom;

/// A race between a tortoise and a hare on a slippery track of 100 squares.
///
/// ```
/// use tortoise_hare::{JavaRandom, TortoiseAndHare};
///
/// let mut output = Vec::new();
/// TortoiseAndHare::new(JavaRandom::new(7)).with_max_iterations(5).run(&mut output)?;
/// assert_eq!(String::from_utf8_lossy(&output).lines().last(), Some("Time Elapsed = 5 seconds"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct TortoiseAndHare {
    random: JavaRandom,
    tortoise_position: i32,
    hare_position: i32,
    iteration: u32,
    max_iterations: u32,
    delay: Duration,
}

impl TortoiseAndHare {
    /// The number of squares on the track.
    pub const MAX_MOVES: i32 = 100;

    /// The tick at which the race times out, unless another is set.
    #[doc(alias = "MAX_ITERATIONs")]
    pub const MAX_ITERATIONS: u32 = 2000;

    /// Puts both animals on square 1.
    pub fn new(random: JavaRandom) -> Self {
        Self {
            random,
            tortoise_position: 1,
            hare_position: 1,
            iteration: 0,
            max_iterations: Self::MAX_ITERATIONS,
            delay: Duration::ZERO,
        }
    }

    /// Sets the tick limit.
    #[must_use]
    pub fn with_max_iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations, ..self }
    }

    /// Sets a pause before each tick, for those who watch.
    #[must_use]
    pub fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Prints the banner, runs the race and announces its result, as the Java constructor does.
    pub fn run(mut self, out: &mut impl Write) -> io::Result<()> {
        println(out, "ON YOUR MARK, GET SET")?;
        println(out, "BANG !!!!!")?;
        println(out, "AND THEY'RE OFF !!!!!")?;
        self.print_positions(out)?;

        // Both animals move in every second, so both can finish in the same one.
        while !self.someone_finished() && self.iteration < self.max_iterations {
            self.pause(out)?;
            self.simulate_tortoise_move();
            self.simulate_hare_move();
            self.iteration += 1;
            self.print_positions(out)?;
        }

        // After a timeout the leader wins, so one comparison serves every ending.
        if !self.someone_finished() {
            println(out, "Time Out!")?;
        }
        if self.tortoise_position > self.hare_position {
            println(out, "TORTOISE WINS!!! YAY!!!")?;
        } else if self.hare_position > self.tortoise_position {
            println(out, "Hare wins. Yuch!")?;
        } else {
            println(out, "It's a tie")?;
        }
        println(out, &format!("Time Elapsed = {} seconds", self.iteration))
    }

    fn someone_finished(&self) -> bool {
        self.tortoise_position >= Self::MAX_MOVES || self.hare_position >= Self::MAX_MOVES
    }

    /// Returns a random integer from `low` to `high`, both included.
    ///
    /// # Panics
    /// If `high` is less than `low`, or the range holds more than `i32::MAX` numbers.
    #[doc(alias = "randomBetween")]
    pub fn random_between(&mut self, low: i32, high: i32) -> i32 {
        low + self.random.next_int(high - low + 1)
    }

    /// Draws the track: `T` for the tortoise, `H` for the hare, `B` where both stand.
    #[doc(alias = "printPositions")]
    pub fn print_positions(&self, out: &mut impl Write) -> io::Result<()> {
        let mut track = String::new();
        for square in 1..=Self::MAX_MOVES {
            if square == self.tortoise_position && square == self.hare_position {
                track.push('B');
            } else if square == self.tortoise_position {
                track.push('T');
            } else if square == self.hare_position {
                track.push('H');
            } else {
                track.push(' ');
            }
        }
        println(out, &format!("Iteration: {}", self.iteration))?;
        println(out, &track)?;
        println(out, &"-".repeat(Self::MAX_MOVES as usize))
    }

    /// Moves the tortoise: it jumps 40% of the time, slips 30%, walks 20% and sleeps 10%.
    #[doc(alias = "simulateTortoiseMove")]
    pub fn simulate_tortoise_move(&mut self) {
        match self.random_between(0, 9) {
            0..=3 => self.tortoise_position += self.random_between(1, 3),
            4..=6 => self.tortoise_position -= self.random_between(1, 6),
            7..=8 => self.tortoise_position += self.random_between(0, 1),
            _ => {}
        }
        // A slip stops at the start, and a jump at the finish.
        self.tortoise_position = self.tortoise_position.clamp(1, Self::MAX_MOVES);
    }

    /// Moves the hare: it jumps 30% of the time, slips a little 20% or a lot 10%, walks 30% and sleeps 10%.
    #[doc(alias = "simulateHareMove")]
    pub fn simulate_hare_move(&mut self) {
        match self.random_between(0, 9) {
            0..=2 => self.hare_position += self.random_between(1, 5),
            3..=4 => self.hare_position -= self.random_between(1, 2),
            5 => self.hare_position -= self.random_between(1, 7),
            6..=8 => self.hare_position += self.random_between(0, 1),
            _ => {}
        }
        // A slip stops at the start, and a jump at the finish.
        self.hare_position = self.hare_position.clamp(1, Self::MAX_MOVES);
    }

    fn pause(&self, out: &mut impl Write) -> io::Result<()> {
        if !self.delay.is_zero() {
            out.flush()?;
            std::thread::sleep(self.delay);
        }
        Ok(())
    }
}

/// `System.out.println`, which ends a line as the platform does.
fn println(out: &mut impl Write, line: &str) -> io::Result<()> {
    write!(out, "{line}{}", if cfg!(windows) { "\r\n" } else { "\n" })
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::kinds::Spec;

    const MIDDLE: i32 = 50;

    /// The step of one racer from the middle of the track.
    fn step(racer: usize, random: JavaRandom) -> i64 {
        let mut race =
            TortoiseAndHare { tortoise_position: MIDDLE, hare_position: MIDDLE, ..TortoiseAndHare::new(random) };
        [TortoiseAndHare::simulate_tortoise_move, TortoiseAndHare::simulate_hare_move][racer](&mut race);
        ([race.tortoise_position, race.hare_position][racer] - MIDDLE).into()
    }

    #[test]
    fn each_selector_value_gives_the_steps_of_its_row_in_the_spec() {
        let spec = Spec::load("csc221").unwrap().race_spec().unwrap();
        for racer in 0..2 {
            let rows = spec.racer(racer).moves.iter();
            let expected: Vec<BTreeSet<i64>> =
                rows.flat_map(|row| vec![row.steps().collect(); row.percent as usize / 10]).collect();
            let mut seen = vec![BTreeSet::new(); 10];
            for random in (0..5000).map(JavaRandom::new) {
                seen[random.clone().next_int(10) as usize].insert(step(racer, random));
            }
            assert_eq!(seen, expected, "{}", spec.racer_id(racer));
        }
    }

    #[test]
    fn steps_come_as_often_as_the_spec_says() {
        const MOVES: i64 = 200_000;
        let spec = Spec::load("csc221").unwrap().race_spec().unwrap();
        for racer in 0..2 {
            let mut shares = BTreeMap::<i64, f64>::new();
            for seed in 0..MOVES {
                *shares.entry(step(racer, JavaRandom::new(seed))).or_default() += 1.0 / MOVES as f64;
            }
            for (step, chance) in spec.racer(racer).step_odds() {
                assert!((shares[&step] - chance).abs() < 0.004, "racer {racer}, step {step}: {}", shares[&step]);
            }
        }
    }

    #[test]
    fn the_constants_are_those_of_the_spec() {
        let race = Spec::load("csc221").unwrap().race_spec().unwrap().race;
        assert_eq!(i64::from(TortoiseAndHare::MAX_MOVES), race.squares);
        assert_eq!(TortoiseAndHare::MAX_ITERATIONS as usize, race.tick_limits[0]);
    }
}
