//! Grades simulated programs. tests/any_language.rs grades real ones.

mod faults;
mod program;
mod rates;
mod transcripts;

use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::run::{End, Run};
use crate::core::report::Report;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::Reader;
use program::Program;

fn specs() -> [RaceSpec; 3] {
    let meadow = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/specs/meadow.toml");
    ["csc221", "deitel", meadow].map(|name| RaceSpec::load(name).unwrap())
}

fn dice(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

fn grade(spec: &RaceSpec, program: &Program, races: usize, dice: &mut SmallRng) -> Report {
    let reader = Reader::new(spec);
    let runs: Vec<_> = (0..races).map(|_| Run::new(&reader, &program.run(dice), End::Exited)).collect();
    super::report(spec, &runs, 0)
}

/// Samples as `racecheck check -- COMMAND` does.
fn grade_enough(spec: &RaceSpec, program: &Program, dice: &mut SmallRng) -> Report {
    let (reader, mut runs, mut gauge) = (Reader::new(spec), Vec::new(), super::grading::Gauge::default());
    while !gauge.is_full(spec, &runs) {
        runs.push(Run::new(&reader, &program.run(dice), End::Exited));
    }
    super::report(spec, &runs, 0)
}

/// The rule and message of each finding that costs points.
fn charged(report: &Report) -> Vec<(&str, &str)> {
    let findings = report.items.iter().flat_map(|item| &item.findings).filter(|finding| finding.points > 0);
    findings.map(|finding| (finding.rule.as_str(), finding.message.as_str())).collect()
}
