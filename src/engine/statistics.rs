//! Tests that hold their false-alarm rate however and whenever the sampling stops.
//!
//! Each works out the logarithm of an e-value: a likelihood ratio whose mean is at most 1 for a correct program.
//! By Ville's inequality it ever reaches 1/α with a chance of at most α.

use statrs::function::factorial::ln_binomial;
use statrs::function::gamma::ln_gamma;

use super::verdict::{Sighted, Witness};

/// The most false alarms that all the tests of one grading may give together.
const FALSE_ALARMS_OF_A_GRADING: f64 = 1e-4;
/// How near to the expected chances each family of unnamed rivals lies, as a number of earlier trials.
const CLOSENESS: [f64; 3] = [10.0, 100.0, 1000.0];

#[derive(Debug, Clone, Copy)]
pub struct TestOutcome {
    pub is_refuted: bool,
    /// For either verdict.
    pub witness: Witness,
}

impl TestOutcome {
    fn new(ln_evidence: f64, trials: u64, false_alarms: f64) -> TestOutcome {
        assert!(false_alarms <= FALSE_ALARMS_OF_A_GRADING, "the test is too weak to charge on");
        let witness = Witness::new(Sighted::Test { trials, false_alarms });
        TestOutcome { is_refuted: ln_evidence > -false_alarms.ln(), witness }
    }

    pub fn refutation(self) -> Option<Witness> {
        self.is_refuted.then_some(self.witness)
    }
}

/// Counted outcomes beside their chances.
#[derive(Debug, Clone)]
pub struct Tally {
    pub chances: Vec<f64>,
    pub counts: Vec<u64>,
    /// Likely mistakes: each one's weight, and its chances.
    rivals: Vec<(f64, Vec<f64>)>,
}

impl Tally {
    pub fn new(chances: Vec<f64>) -> Tally {
        Tally { counts: vec![0; chances.len()], chances, rivals: Vec::new() }
    }

    /// Spends this share of the test's power on some likely mistakes. The harder one is to see, the more it gets.
    pub fn suspecting(mut self, weight: f64, rivals: Vec<Vec<f64>>) -> Tally {
        let need = |theirs: &[f64]| {
            let gap: f64 = theirs.iter().zip(&self.chances).map(|(theirs, own)| (theirs - own).powi(2) / own).sum();
            if gap > 1e-9 { gap.powi(-2) } else { 0.0 }
        };
        let all_needs: f64 = rivals.iter().map(|theirs| need(theirs)).sum();
        let different = rivals.into_iter().filter(|theirs| need(theirs) > 0.0);
        let weighted: Vec<_> = different.map(|theirs| (weight * need(&theirs) / all_needs, theirs)).collect();
        self.rivals.extend(weighted);
        self
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub fn test(&self, false_alarms: f64) -> TestOutcome {
        TestOutcome::new(self.ln_evidence(), self.total(), false_alarms)
    }

    fn ln_evidence(&self) -> f64 {
        let counts = || self.counts.iter().map(|&count| count as f64);
        let likelihood = |chances: &[f64]| -> f64 {
            counts().zip(chances).filter(|(count, _)| *count > 0.0).map(|(count, chance)| count * chance.ln()).sum()
        };
        let spare = 1.0 - self.rivals.iter().map(|(weight, _)| weight).sum::<f64>();
        let unnamed = CLOSENESS.map(|closeness| {
            let prior = self.chances.iter().map(|chance| chance * closeness);
            (spare / CLOSENESS.len() as f64).ln() + dirichlet(counts().zip(prior))
        });
        let named = self.rivals.iter().map(|(weight, chances)| weight.ln() + likelihood(chances));
        ln_sum(named.chain(unnamed)) - likelihood(&self.chances)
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
            Tally { counts: counts.collect(), ..self.clone() }.test(false_alarms).is_refuted
        })
    }
}

/// Tests whether an event, whose chance is known at each trial, happens far less often than it should.
#[derive(Default)]
pub struct Shortfall {
    pub seen: u64,
    pub expected: f64,
    trials: u64,
    logs: [f64; 3],
}

impl Shortfall {
    /// The rivals' odds of the event, relative to the true odds.
    const RIVALS: [f64; 3] = [0.0, 0.1, 0.3];
    /// A smaller lack than this share of what is due comes from wrong odds, and is not what is looked for here.
    const MOST_SEEN: f64 = 0.6;

    pub fn record(&mut self, chance: f64, happened: bool) {
        if chance <= 0.0 || chance >= 1.0 - 1e-9 {
            return;
        }
        self.trials += 1;
        self.seen += u64::from(happened);
        self.expected += chance;
        for (log, rival) in self.logs.iter_mut().zip(Self::RIVALS) {
            *log += (if happened { rival } else { 1.0 } / (1.0 - chance + chance * rival)).ln();
        }
    }

    pub fn refutation(&self, false_alarms: f64) -> Option<Witness> {
        let evidence = ln_sum(self.logs.into_iter()) - (Self::RIVALS.len() as f64).ln();
        let is_far_short = (self.seen as f64) < Self::MOST_SEEN * self.expected;
        TestOutcome::new(evidence, self.trials, false_alarms).refutation().filter(|_| is_far_short)
    }
}

/// Tests that the two numbers of each pair are independent, whatever the odds of each are.
pub fn independence(pairs: &[[i64; 2]], false_alarms: f64) -> TestOutcome {
    // Signs alone show it in few pairs. Whole numbers show it even where the signs happen to be unrelated.
    let views: [fn(i64) -> i64; 2] = [i64::signum, |number| number.clamp(-6, 6)];
    let evidence = views.map(|view| {
        let side = (view(i64::MAX) * 2 + 1) as usize;
        let mut cells = vec![0.0; side * side];
        let mut margins = [vec![0.0; side], vec![0.0; side]];
        for pair in pairs {
            let [a, b] = pair.map(|number| (view(number) + view(i64::MAX)) as usize);
            cells[a * side + b] += 1.0;
            margins[0][a] += 1.0;
            margins[1][b] += 1.0;
        }
        // Of all independent pairs, those with the very odds that were measured are the likeliest to give these.
        let seen = margins.iter().flatten().filter(|&&count| count > 0.0);
        let independent: f64 = seen.map(|count| count * (count / pairs.len() as f64).ln()).sum();
        dirichlet(cells.into_iter().map(|count| (count, 0.3))) - independent - (views.len() as f64).ln()
    });
    TestOutcome::new(ln_sum(evidence.into_iter()), pairs.len() as u64, false_alarms)
}

/// Tests that something with at least this chance would have come in so many trials, in which it never came.
pub fn absence(chance: f64, trials: u64, false_alarms: f64) -> TestOutcome {
    TestOutcome::new(-(trials as f64) * (1.0 - chance).ln(), trials, false_alarms)
}

/// Tests that two samples of fixed sizes have one source, whatever its distribution is. At each of some thresholds it is
/// Fisher's exact test, and one over its chance stands for the e-value. Values within `slack` may be equal but for rounding.
pub fn same_source(samples: [&[f64]; 2], slack: f64, false_alarms: f64) -> TestOutcome {
    const QUANTILES: usize = 16;
    const EXTREMES: usize = 3;
    let mut pooled = samples.concat();
    pooled.sort_by(f64::total_cmp);
    let (total, mut thresholds) =
        (pooled.len(), Vec::from_iter(pooled.iter().step_by(pooled.len() / QUANTILES + 1).copied()));
    pooled.dedup();
    thresholds.extend(pooled.iter().take(EXTREMES).chain(pooled.iter().rev().take(EXTREMES + 1)));
    thresholds.sort_by(f64::total_cmp);
    thresholds.dedup();
    let up_to = |sample: &[f64], limit: f64| sample.iter().filter(|value| **value <= limit).count();
    let surprise = |limit: f64, [one, other]: [&[f64]; 2]| {
        -ln_chance_of_so_many([up_to(one, limit), up_to(other, limit + slack)], [one.len(), other.len()])
    };
    let surprises =
        thresholds.iter().flat_map(|limit| [samples, [samples[1], samples[0]]].map(|pair| surprise(*limit, pair)));
    TestOutcome::new(
        surprises.fold(0.0, f64::max) - (2.0 * thresholds.len().max(1) as f64).ln(),
        total as u64,
        false_alarms,
    )
}

/// Tests that a second sample has the odds of `sample`, given that each of its values is off from its fellow by one and
/// the same amount. With equal odds, a pair would break that at least as often as the likeliest value comes. Half of
/// that value's share in the sample stands for its chance.
pub fn always_shifted(sample: &[f64], false_alarms: f64) -> TestOutcome {
    let mut sorted = sample.to_vec();
    sorted.sort_by(f64::total_cmp);
    let commonest = sorted.chunk_by(|a, b| a == b).map(<[f64]>::len).max().unwrap_or_default();
    TestOutcome::new(commonest as f64 / 2.0, sample.len() as u64, false_alarms)
}

/// By about how many standard deviations two samples of this size must lie apart for [`same_source`] to tell.
pub fn least_distance(size: usize, false_alarms: f64) -> f64 {
    let z = (-2.0 * (false_alarms / 40.0).ln()).sqrt();
    z * (std::f64::consts::PI / size as f64).sqrt()
}

/// That the first of two groups of these sizes gets at least its count of the hits, if they fall at random.
fn ln_chance_of_so_many(hits: [usize; 2], sizes: [usize; 2]) -> f64 {
    if hits[0] * sizes[1] <= hits[1] * sizes[0] {
        return 0.0;
    }
    let (all, choose) = (hits[0] + hits[1], |from: usize, taken: usize| ln_binomial(from as u64, taken as u64));
    let first = choose(sizes[0], hits[0]) + choose(sizes[1], hits[1]) - choose(sizes[0] + sizes[1], all);
    // Each further term is at most this share of the one before, so a geometric series bounds the tail.
    let ratio = ((sizes[0] - hits[0]) * hits[1]) as f64 / ((hits[0] + 1) * (sizes[1] - hits[1] + 1)) as f64;
    (first - (1.0 - ratio).ln()).min(0.0)
}

/// The log likelihood of a sequence with these counts, averaged over a Dirichlet prior with these weights.
fn dirichlet(cells: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (mut log, mut counts, mut weights) = (0.0, 0.0, 0.0);
    for (count, weight) in cells {
        log += ln_gamma(count + weight) - ln_gamma(weight);
        (counts, weights) = (counts + count, weights + weight);
    }
    log + ln_gamma(weights) - ln_gamma(weights + counts)
}

/// The logarithm of a sum of numbers that are given as logarithms.
fn ln_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    if top.is_finite() { top + logs.map(|log| (log - top).exp()).sum::<f64>().ln() } else { top }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::dice::Stream;

    /// In how many of 300 series a die with these weights is ever taken to be unfair, at a rate of 1 in 100.
    fn alarms(weights: [f64; 4]) -> usize {
        let series = |seed: &u64| {
            let (mut tally, mut random) = (Tally::new(vec![0.25; 4]), Stream::new(*seed));
            (0..20).any(|_| {
                (0..50).for_each(|_| tally.counts[random.pick(weights.into_iter())] += 1);
                tally.ln_evidence() > 100_f64.ln()
            })
        };
        (0..300).filter(series).count()
    }

    #[test]
    fn a_fair_die_is_seldom_refuted_and_a_crooked_one_always() {
        assert!(alarms([1.0; 4]) <= 3);
        assert_eq!(alarms([0.37, 0.21, 0.21, 0.21]), 300);
    }

    #[test]
    fn two_samples_differ_by_a_shift_and_not_by_chance_or_rounding() {
        let sample = |seed: u64, change: fn(f64) -> f64| {
            let mut random = Stream::new(seed);
            Vec::from_iter((0..400).map(|_| change((random.below(4) + random.below(4)) as f64 / 3.0)))
        };
        let alarms = |change: fn(f64) -> f64, slack: f64| {
            let differs =
                |seed: &u64| same_source([&sample(*seed, |x| x), &sample(seed + 500, change)], slack, 1e-4).is_refuted;
            (0..200).filter(differs).count()
        };
        assert_eq!(
            [alarms(|x| x, 0.0), alarms(|x| (x * 10.0).round() / 10.0, 0.05), alarms(|x| x + 0.67, 0.0)],
            [0, 0, 200]
        );
    }

    #[test]
    #[should_panic(expected = "too weak")]
    fn a_test_with_more_false_alarms_than_a_grading_may_have_gives_no_witness() {
        Tally::new(vec![0.5; 2]).test(0.01);
    }
}
