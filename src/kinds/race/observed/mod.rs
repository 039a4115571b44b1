//! Grades a program from its output alone, when its dice cannot be controlled.
//!
//! Runs become frames (`layout`), races (`races`) and squares (`course`); `case` holds them to the rules.

mod boundaries;
mod case;
mod command;
mod course;
mod drawing;
mod endings;
mod failures;
mod finish;
mod grading;
mod layout;
mod moves;
mod races;
mod run;
mod statistics;
mod table;
#[cfg(test)]
mod tests;
mod timing;
mod unseen;
mod wording;

use std::ffi::OsString;
use std::time::Duration;

use crate::core::Scorecard;
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::Reader;
use run::{End, Run};

/// The longest transcript that is graded, in bytes.
const TRANSCRIPT_LIMIT: usize = 64 << 20;

/// Runs `command` from the current folder, as often as `budget` allows.
pub fn grade_command(spec: &RaceSpec, command: &[OsString], budget: Duration) -> Result<Report> {
    let sample = command::sample(spec, command, budget)?;
    Ok(report(spec, &sample.runs, sample.repeats))
}

/// Grades saved output, which may hold several races.
pub fn grade_transcript(spec: &RaceSpec, name: &str, text: &str) -> Result<Report> {
    if text.len() > TRANSCRIPT_LIMIT {
        let limit = TRANSCRIPT_LIMIT >> 20;
        return Err(Error::Input(format!("{name} is larger than {limit} MB, the most that a transcript may be")));
    }
    let run = Run::saved(&Reader::new(spec), name, text);
    let tracks = run.lines.iter().filter(|line| line.track.is_some()).count();
    let has_banner = || crate::kinds::race::rules::output::banner_line(spec, &run.lines).is_some();
    let has_result = run.lines.iter().any(|line| !line.verdicts.is_empty());
    // Source code and handouts quote the messages too, but among many other lines.
    let mostly_prose =
        tracks * 20 < run.lines.len() && run.lines.iter().filter(|line| line.text.contains('"')).count() > 2;
    let signs = usize::from(tracks > 0) + usize::from(has_result) + usize::from(tracks > 2 || has_banner());
    if signs < 2 || mostly_prose {
        let (a, b) = (spec.racer(0).letter, spec.racer(1).letter);
        return Err(Error::Input(format!(
            "{name} holds no race: expected a program's output, with {a} and {b} drawn on a track in each tick"
        )));
    }
    Ok(report(spec, &[run], 0))
}

/// Charges the complete outputs of separate runs onto `card`.
pub fn judge(spec: &RaceSpec, runs: &[&str], card: &mut Scorecard) {
    let reader = Reader::new(spec);
    let runs: Vec<_> = runs.iter().map(|output| Run::new(&reader, output, End::Exited)).collect();
    grading::grade(spec, &runs, 0, card);
}

fn report(spec: &RaceSpec, runs: &[Run], repeats: usize) -> Report {
    let mut card = Scorecard::new(spec.rubric());
    card.keep_only(&grading::rules());
    grading::grade(spec, runs, repeats, &mut card);
    card.finish()
}
