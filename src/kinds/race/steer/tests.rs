//! Grades each race fixture twice, by its variables and from its output alone, and compares the two.

#[path = "../../../../tests/common/label.rs"]
#[allow(dead_code, reason = "only the spec is needed here")]
mod label;

use std::path::{Path, PathBuf};

use super::{RaceLab, RaceLoop, Testability, UnsteeredRun, blind, study, study_by};
use crate::core::report::Report;
use crate::engine::java::{Compiled, Compiler, Jdk};
use crate::engine::probe::{Halt, Probe, Program};
use crate::engine::runner::Runner;
use crate::engine::source::Facts;
use crate::engine::submission::Submission;
use crate::engine::verdict::Scorecard;
use crate::kinds::Spec;
use crate::kinds::race::reading::RaceReader;
use crate::kinds::race::rules::{Java, behaviour, judge_java};

fn watched_only(lab: &mut RaceLab, survey: &RaceLoop, _: &UnsteeredRun) -> Result<Testability, Halt> {
    Ok(Testability::Racing(None, Some(blind::examine(lab, &survey.setup, true)?)))
}

fn spec_of(folder: &Path) -> Spec {
    let name = label::Label::of(folder).spec.unwrap_or(Spec::DEFAULT.to_owned());
    Spec::load(&name.replace("meadow", concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/specs/meadow.toml"))).unwrap()
}

/// `None` unless the program compiles, and runs a race that can be steered.
fn both_reports(jdk: &Jdk, compiler: &Compiler, folder: &Path) -> Option<[Report; 2]> {
    let whole = spec_of(folder);
    let submission = Submission::open(folder, &whole.sought()).unwrap();
    let (spec, facts) = (whole.race_spec().unwrap(), Facts::read(&submission, &whole.sought()));
    let Compiled::Classes(classes) = compiler.compile(&submission.files).unwrap() else { return None };
    let program = Program::read(&classes, facts.race_class().map_or("", |class| &class.name)).ok()?;
    let reader = RaceReader::new(&spec);
    let lab =
        || RaceLab::new(&spec, &reader, Runner::new(&program, &spec.limits, Probe::start(jdk, &spec.limits).unwrap()));
    let mut cards = [(); 2].map(|()| Scorecard::new(spec.rubric()));
    let steered = study(lab(), &mut cards[0])
        .ok()
        .filter(|study| matches!(study.shape, Testability::Racing(Some(_), None)) && study.sample.run.finished())?;
    let watched = study_by(lab(), watched_only, &mut cards[1]).ok()?;
    let [first, second] = cards;
    Some([(steered, first), (watched, second)].map(|(study, mut card)| {
        judge_java(Java { spec: &spec, facts: &facts, program: &program, study: &study }, &mut card);
        // Liberties and required members are no part of the comparison.
        card.keep_only(&behaviour::racing_rules());
        card.finish()
    }))
}

fn assert_agreement(every: usize) {
    let folders =
        ["styles", "students"].map(|group| Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(group));
    let mut folders: Vec<PathBuf> =
        folders.iter().flat_map(|group| group.read_dir().unwrap()).map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    let jdk = Jdk::find().unwrap();
    let compiler = Compiler::new(&jdk, &Default::default()).unwrap();
    let (mut compared, mut differences) = (0, Vec::new());
    for folder in folders.iter().step_by(every) {
        let Some([steered, watched]) = both_reports(&jdk, &compiler, folder) else { continue };
        let charges_nothing = watched.score + watched.undecided == watched.max;
        for (a, b) in steered.items.iter().zip(&watched.items).filter(|(a, b)| a.undecided == 0 && b.undecided == 0) {
            compared += 1;
            // Output alone cannot see behind another fault, but it must not pass what steering charges.
            let is_passed = a.findings.iter().any(|finding| finding.points > 0 && b.holds.contains(&finding.rule));
            if a.score == a.max && b.score < b.max || charges_nothing && is_passed {
                let findings =
                    [a, b].map(|item| item.findings.iter().map(|finding| &finding.message).collect::<Vec<_>>());
                differences.push(format!("{} {}: {findings:?}", folder.file_name().unwrap().display(), a.id));
            }
        }
    }
    assert!(compared > 4 * folders.len() / every, "only {compared} items were decided both ways");
    assert!(differences.is_empty(), "of {compared} items:\n{}", differences.join("\n"));
}

#[test]
fn some_fixtures_are_graded_alike_steered_and_watched() {
    assert_agreement(16);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn all_fixtures_are_graded_alike_steered_and_watched() {
    assert_agreement(1);
}
