//! The exact chance of each ending.
//!
//! The racers move independently, so each is followed alone, as a chance for every square, and the two are
//! combined tick by tick.

use std::collections::BTreeMap;

use crate::core::error::{Error, Result};

/// A race that is less likely than this to be still running adds nothing to any digit that is shown.
const NEGLIGIBLE: f64 = 1e-20;
/// A racer whose chances change by less than this share in a tick has reached its steady state.
const STEADY: f64 = 1e-13;
/// Smaller chances are dropped before they turn subnormal, which would slow the arithmetic a hundredfold.
const UNDERFLOW: f64 = 1e-280;
/// The most multiplications that one answer may take.
const WORK_LIMIT: u64 = 1_500_000_000;

/// Arrays are by racer.
#[derive(Debug, Default)]
pub struct ExactOdds {
    pub finishes_alone: [f64; 2],
    pub tie: f64,
    pub leads_at_timeout: [f64; 2],
    pub level_at_timeout: f64,
    pub mean_ticks: f64,
}

impl ExactOdds {
    /// `steps` has the chance of each step, for each racer.
    pub fn of(squares: i64, steps: [BTreeMap<i64, f64>; 2], tick_limit: Option<u64>) -> Result<ExactOdds> {
        let mut racers = steps.map(|steps| SquareChances::at_start(squares, steps));
        let work_per_tick: u64 = racers.iter().map(SquareChances::work_per_tick).sum();
        let mut odds = ExactOdds::default();
        let mut running = 1.0;
        let mut ticks = 0;

        while Some(ticks) != tick_limit {
            if ticks * work_per_tick > WORK_LIMIT {
                return Err(Error::Input(format!(
                    "this race is too long to work out exactly; shorten the track, or pass --max-iterations {ticks} or less"
                )));
            }
            let finishing = racers.each_mut().map(SquareChances::advance);
            ticks += 1;
            odds.add_ticks(running, finishing);
            running *= (1.0 - finishing[0]) * (1.0 - finishing[1]);

            // From a steady state on every tick is alike, so the rest of the race is a geometric series.
            if running < NEGLIGIBLE || racers.iter().all(SquareChances::is_steady) {
                let left = tick_limit.map_or(f64::INFINITY, |limit| (limit - ticks) as f64);
                running = odds.add_like_ticks(running, finishing, left);
                break;
            }
        }
        if !odds.mean_ticks.is_finite() {
            return Err(Error::Input(
                "this race never ends: neither racer gets to the finish, and there is no tick limit".into(),
            ));
        }
        odds.add_timeout(running, &racers);
        Ok(odds)
    }

    pub fn timeout(&self) -> f64 {
        self.leads_at_timeout[0] + self.leads_at_timeout[1] + self.level_at_timeout
    }

    /// Adds an expected number of ticks, in each of which the racers have these chances to finish.
    fn add_ticks(&mut self, expected: f64, [first, second]: [f64; 2]) {
        self.finishes_alone[0] += expected * first * (1.0 - second);
        self.finishes_alone[1] += expected * second * (1.0 - first);
        self.tie += expected * first * second;
        self.mean_ticks += expected;
    }

    /// Adds up to `count` like ticks, and returns the chance that the race outlasts them.
    fn add_like_ticks(&mut self, running: f64, finishing: [f64; 2], count: f64) -> f64 {
        if running == 0.0 || count == 0.0 {
            return running;
        }
        // Logarithms keep chances that are too small to subtract from 1.
        let log_going_on: f64 = finishing.iter().map(|chance| (-chance).ln_1p()).sum();
        let expected =
            if log_going_on == 0.0 { count } else { (count * log_going_on).exp_m1() / log_going_on.exp_m1() };
        self.add_ticks(running * expected, finishing);
        running * (count * log_going_on).exp()
    }

    fn add_timeout(&mut self, running: f64, racers: &[SquareChances; 2]) {
        let mut behind = [0.0; 2];
        for (first, second) in racers[0].now.iter().zip(&racers[1].now) {
            self.leads_at_timeout[0] += running * first * behind[1];
            self.leads_at_timeout[1] += running * second * behind[0];
            self.level_at_timeout += running * first * second;
            behind = [behind[0] + first, behind[1] + second];
        }
    }
}

/// One racer's chance to be on each square before the finish, given that it has not finished.
struct SquareChances {
    steps: Vec<(i64, f64)>,
    now: Vec<f64>,
    before: Vec<f64>,
}

impl SquareChances {
    fn at_start(squares: i64, steps: BTreeMap<i64, f64>) -> Self {
        let mut now = vec![0.0; squares as usize - 1];
        now[0] = 1.0;
        Self { steps: steps.into_iter().collect(), before: now.clone(), now }
    }

    fn work_per_tick(&self) -> u64 {
        // Clearing, summing and scaling the track cost about as much as this many steps.
        const OVERHEAD: usize = 8;
        ((self.now.len() + OVERHEAD) * (self.steps.len() + OVERHEAD)) as u64
    }

    /// Makes one move, and returns the chance that it reaches the finish.
    fn advance(&mut self) -> f64 {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.fill(0.0);
        let squares = self.now.len();
        let mut finishing = 0.0;
        for &(step, chance) in &self.steps {
            let distance = step.unsigned_abs().min(squares as u64) as usize;
            let (sources, targets) = if step < 0 {
                let (against_wall, free) = self.before.split_at(distance);
                self.now[0] += chance * against_wall.iter().sum::<f64>();
                (free, &mut self.now[..])
            } else {
                let (free, over_line) = self.before.split_at(squares - distance);
                finishing += chance * over_line.iter().sum::<f64>();
                (free, &mut self.now[distance..])
            };
            for (target, source) in targets.iter_mut().zip(sources) {
                *target += chance * source;
            }
        }
        let staying: f64 = self.now.iter().sum();
        for chance in &mut self.now {
            *chance = if *chance < UNDERFLOW { 0.0 } else { *chance / staying };
        }
        finishing / (finishing + staying)
    }

    fn is_steady(&self) -> bool {
        // From the finish backwards, where a change shows soonest.
        self.now.iter().zip(&self.before).rev().all(|(now, before)| (now - before).abs() <= STEADY * now)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each racer's listed steps are equally likely.
    fn odds(squares: i64, steps: [&[i64]; 2], limit: Option<u64>) -> Result<ExactOdds> {
        let chances = |steps: &[i64]| {
            let share = |step: &i64| steps.iter().filter(|other| *other == step).count() as f64 / steps.len() as f64;
            steps.iter().map(|step| (*step, share(step))).collect()
        };
        ExactOdds::of(squares, steps.map(chances), limit)
    }

    fn figures(odds: &ExactOdds) -> [f64; 7] {
        let ExactOdds { finishes_alone: [a, b], tie, leads_at_timeout: [c, d], level_at_timeout, mean_ticks } = *odds;
        [a, b, tie, c, d, level_at_timeout, mean_ticks]
    }

    /// Follows every pair of squares through every tick, with no short cut.
    fn by_brute_force(squares: i64, steps: [&[i64]; 2], limit: u64) -> [f64; 7] {
        let mut figures = [0.0; 7];
        let mut pairs = std::collections::BTreeMap::from([((1, 1), 1.0)]);
        for _ in 0..limit {
            for ((first, second), chance) in std::mem::take(&mut pairs) {
                figures[6] += chance;
                for (a, b) in steps[0].iter().flat_map(|a| steps[1].iter().map(move |b| (first + a, second + b))) {
                    *match (a >= squares, b >= squares) {
                        (true, false) => &mut figures[0],
                        (false, true) => &mut figures[1],
                        (true, true) => &mut figures[2],
                        (false, false) => pairs.entry((a.max(1), b.max(1))).or_default(),
                    } += chance / (steps[0].len() * steps[1].len()) as f64;
                }
            }
        }
        for ((first, second), chance) in pairs {
            figures[if first == second { 5 } else { 3 + usize::from(second > first) }] += chance;
        }
        figures
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_small_race_agrees_with_brute_force(
            squares in 2..9i64,
            first in prop::collection::vec(-9..5i64, 1..4),
            second in prop::collection::vec(-4..4i64, 1..4),
            limit in prop_oneof![0..8u64, 100..200u64],
        ) {
            let found = figures(&odds(squares, [&first, &second], Some(limit)).unwrap());
            let expected = by_brute_force(squares, [&first, &second], limit);
            let agree = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-9);
            prop_assert!(agree, "{found:?} is not {expected:?}");
        }
    }

    #[test]
    fn a_fair_walk_from_a_wall_takes_n_times_n_minus_1_ticks() {
        let odds = odds(30, [&[-1, 1], &[0]], None).unwrap();
        assert!((odds.mean_ticks - 870.0).abs() < 1e-6 && (odds.finishes_alone[0] - 1.0).abs() < 1e-9, "{odds:?}");
    }

    #[test]
    fn a_race_of_astronomical_length_is_still_answered() {
        // Up one square with chance 1/3: the climb from square k takes 3 (2^k - 1) ticks.
        let odds = odds(100, [&[-1, -1, 1], &[0]], None).unwrap();
        assert!((odds.mean_ticks / (3.0 * 2f64.powi(100)) - 1.0).abs() < 1e-9, "{odds:?}");
    }

    #[test]
    fn a_race_that_nobody_can_finish_needs_a_limit() {
        let stuck = |limit| odds(10, [&[0], &[-1]], limit);
        assert!(stuck(None).unwrap_err().to_string().contains("never ends"));
        assert_eq!(figures(&stuck(Some(1 << 40)).unwrap()), [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2f64.powi(40)]);
    }
}
