//! Tests counted outcomes against their chances, where a tree of dice is too large to list.

use statrs::function::gamma::ln_gamma;

/// How near to the expected chances each family of rivals lies, as a number of earlier trials.
const CLOSENESS: [f64; 3] = [10.0, 100.0, 1000.0];

#[derive(Debug, Clone)]
pub struct Tally {
    pub chances: Vec<f64>,
    pub counts: Vec<u64>,
}

impl Tally {
    pub fn new(chances: Vec<f64>) -> Tally {
        Tally { counts: vec![0; chances.len()], chances }
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Right chances are refuted at most at the rate `false_alarms`, however often this is asked along the way:
    /// the likelihood ratio of a mixture of rivals has a mean of 1, so Ville's inequality holds it down.
    pub fn refutes(&self, false_alarms: f64) -> bool {
        let cells = || self.chances.iter().zip(&self.counts).map(|(&chance, &count)| (chance, count as f64));
        let ratio = |closeness: f64| {
            let gain = |(chance, count): (f64, f64)| {
                ln_gamma(count + chance * closeness) - ln_gamma(chance * closeness) - count * chance.ln()
            };
            (cells().map(gain).sum::<f64>() + ln_gamma(closeness) - ln_gamma(closeness + self.total() as f64)).exp()
        };
        CLOSENESS.map(ratio).iter().sum::<f64>() / CLOSENESS.len() as f64 * false_alarms > 1.0
    }

    /// The least whole percentage by which the likeliest outcome must be off in so many trials to refute them.
    pub fn least_shift(&self, false_alarms: f64) -> Option<u32> {
        let top = (0..self.chances.len()).max_by(|&a, &b| self.chances[a].total_cmp(&self.chances[b]))?;
        (1..=(self.chances[top] * 100.0) as u32).find(|&percent| {
            let shift = f64::from(percent) / 100.0;
            let share = |(index, chance): (usize, &f64)| match index == top {
                true => chance - shift,
                false => chance * (1.0 + shift / (1.0 - self.chances[top])),
            };
            let counts = self.chances.iter().enumerate().map(|cell| (share(cell) * self.total() as f64).round() as u64);
            Tally { counts: counts.collect(), ..self.clone() }.refutes(false_alarms)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::Stream;
    use super::*;

    /// In how many of 300 series a die with these weights is ever taken to be unfair.
    fn alarms(weights: [f64; 4]) -> usize {
        let series = |seed: &u64| {
            let (mut tally, mut random) = (Tally::new(vec![0.25; 4]), Stream::new(*seed));
            (0..20).any(|_| {
                (0..50).for_each(|_| tally.counts[random.pick(weights.into_iter())] += 1);
                tally.refutes(0.01)
            })
        };
        (0..300).filter(series).count()
    }

    #[test]
    fn a_fair_die_is_seldom_refuted_and_a_crooked_one_always() {
        assert!(alarms([1.0; 4]) <= 3);
        assert_eq!(alarms([0.37, 0.21, 0.21, 0.21]), 300);
    }
}
