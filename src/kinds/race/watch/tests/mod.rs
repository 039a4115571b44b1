//! Grades simulated programs. tests/any_language.rs grades real ones.

mod faults;
mod program;
mod rates;
mod transcripts;

use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::{Exit, Output};
use crate::core::report::Report;
use crate::kinds::race::evidence::Source;
use crate::kinds::race::from_output::{SampleMeter, report};
use crate::kinds::race::spec::RaceSpec;

use program::Program;

fn specs() -> [RaceSpec; 3] {
    let meadow = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/specs/meadow.toml");
    ["csc221", "deitel", meadow].map(|name| RaceSpec::load(name).unwrap())
}

fn dice(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

fn output(text: &str, exit: Exit) -> Output {
    Output::by_chance(text.to_owned(), exit, Source::Command([].into()))
}

fn grade(spec: &RaceSpec, program: &Program, races: usize, dice: &mut SmallRng) -> Report {
    report(spec, &(0..races).map(|_| output(&program.run(dice), Exit::Returned)).collect::<Vec<_>>(), 0)
}

/// Samples as `racecheck check -- COMMAND` does.
fn grade_enough(spec: &RaceSpec, program: &Program, dice: &mut SmallRng) -> Report {
    let (mut outputs, mut gauge) = (Vec::new(), SampleMeter::default());
    while !gauge.is_full(spec, &outputs) {
        outputs.push(output(&program.run(dice), Exit::Returned));
    }
    report(spec, &outputs, 0)
}

/// The rule and message of each finding that costs points.
fn charged(report: &Report) -> Vec<(&str, &str)> {
    let findings = report.items.iter().flat_map(|item| &item.findings).filter(|finding| finding.points > 0);
    findings.map(|finding| (finding.rule.as_str(), finding.message.as_str())).collect()
}
