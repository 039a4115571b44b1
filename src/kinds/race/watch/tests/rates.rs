//! How often a correct program is charged, and a shifted share caught. The ignored tests give the figures of
//! docs/any-language.md.

use rand::RngExt;
use rand::rngs::SmallRng;

use super::program::{Program, Style, step};
use super::{charged, dice, grade, grade_enough, specs};
use crate::core::report::Report;

use crate::kinds::race::counting::{Counts, ENOUGH_MOVES, OddsTest, shifted_tables};
use crate::kinds::race::spec::{RaceSpec, Racer};

/// Describes each grading of a correct program, in a style of its own, that charged it.
fn false_alarms(gradings: u64, grade: impl Fn(&RaceSpec, &Program, &mut SmallRng) -> Report) -> Vec<String> {
    let specs = specs();
    let alarm = |seed: u64| {
        let (spec, mut dice) = (&specs[seed as usize % specs.len()], dice(seed));
        let program = Program::new(spec, Style::any(spec, &mut dice));
        let report = grade(spec, &program, &mut dice);
        let charged = charged(&report);
        (!charged.is_empty()).then(|| format!("{} seed {seed}: {charged:?} {:?}", spec.name, program.style))
    };
    (0..gradings).filter_map(alarm).inspect(|alarm| println!("{alarm}")).collect()
}

fn few_races(spec: &RaceSpec, program: &Program, dice: &mut SmallRng) -> Report {
    let races = [1, 1, 1, 2, 3, 5][dice.random_range(0..6)];
    grade(spec, program, races, dice)
}

/// The share of `trials` samples from `played` that refute the odds of `expected`.
fn refuted(expected: &Racer, played: &Racer, trials: u32, dice: &mut SmallRng) -> f64 {
    let mut test = OddsTest::new(expected);
    let refutes = |_: &u32| {
        let mut counts = Counts::new();
        (0..ENOUGH_MOVES).for_each(|_| *counts.entry(step(played, dice.random())).or_default() += 1);
        test.test(&counts).is_refuted
    };
    (0..trials).filter(refutes).count() as f64 / f64::from(trials)
}

/// For each racer of each spec, the share of samples in which each 10-point shift is caught.
fn catch_rates(trials: u32) -> Vec<(String, Vec<f64>)> {
    let mut dice = dice(3);
    let racers =
        specs().into_iter().flat_map(|spec| [0, 1].map(|racer| (spec.name.clone(), spec.racer(racer).clone())));
    let rates = |(spec, racer): (String, Racer)| {
        let rates = shifted_tables(&racer).into_iter().map(|played| refuted(&racer, &played, trials, &mut dice));
        (format!("{spec} {}", racer.name), rates.collect())
    };
    racers.map(rates).collect()
}

#[test]
fn correct_programs_are_not_charged() {
    let decided = |spec: &RaceSpec, program: &Program, dice: &mut SmallRng| {
        let report = grade_enough(spec, program, dice);
        assert_eq!(report.undecided, 0, "{:?}", program.style);
        report
    };
    assert_eq!(false_alarms(6, decided), [""; 0]);
    assert_eq!(false_alarms(90, few_races), [""; 0]);
}

#[test]
fn shifted_shares_are_caught() {
    let rates: Vec<f64> = catch_rates(3).into_iter().flat_map(|(_, rates)| rates).collect();
    assert!(rates.iter().sum::<f64>() >= 0.99 * rates.len() as f64, "{rates:?}");
}

fn measure_false_alarms(gradings: u64, grade: impl Fn(&RaceSpec, &Program, &mut SmallRng) -> Report) {
    let alarms = false_alarms(gradings, grade).len() as u64;
    println!("{alarms} false alarms in {gradings} gradings");
    assert!(alarms * 10_000 < gradings);
}

#[test]
#[ignore = "a measurement"]
fn false_alarm_rate_of_full_samples() {
    measure_false_alarms(10_000, grade_enough);
}

#[test]
#[ignore = "a measurement"]
fn false_alarm_rate_of_few_races() {
    measure_false_alarms(30_000, few_races);
}

#[test]
#[ignore = "a measurement"]
fn false_alarm_rate_of_the_odds_alone() {
    const TRIALS: u32 = 100_000;
    let mut dice = dice(4);
    for spec in specs() {
        let rate: f64 = spec.racers.values().map(|racer| refuted(racer, racer, TRIALS, &mut dice)).sum();
        println!("{}: {:.0} false alarms in {TRIALS} samples of both racers", spec.name, rate * f64::from(TRIALS));
        assert!(rate < 1e-4);
    }
}

#[test]
#[ignore = "a measurement"]
fn catch_rate_of_shifted_shares() {
    let mut least = 1.0_f64;
    for (racer, rates) in catch_rates(2000) {
        let hardest = rates.iter().copied().fold(1.0, f64::min);
        println!("{racer}: the hardest of {} shifts is caught {:.2}% of the time", rates.len(), hardest * 100.0);
        least = least.min(hardest);
    }
    assert!(least >= 0.99);
}
