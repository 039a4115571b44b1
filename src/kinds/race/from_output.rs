//! Grades a command or a transcript, from output alone.

use std::ffi::OsString;
use std::time::Duration;

use super::counting::ENOUGH_MOVES;
use super::evidence::{Evidence, Source};
use super::reading::RaceReader;
use super::rules::{RaceCase, behaviour, output, seen, trackless};
use super::spec::RaceSpec;
use super::watch::{self, Exit, MANY_RACES, Output, Watched};
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::engine::verdict::Scorecard;

/// The longest transcript that is graded, in bytes.
const TRANSCRIPT_LIMIT: usize = 64 << 20;

/// Runs `command` from the current folder, as often as `budget` allows.
pub fn grade_command(spec: &RaceSpec, command: &[OsString], budget: Duration) -> Result<Report> {
    let mut gauge = SampleMeter::default();
    let sample = watch::sample(spec, command, budget, |outputs| gauge.is_full(spec, outputs))?;
    Ok(report(spec, &sample.outputs, sample.repeats))
}

/// Grades saved output, which may hold several races.
pub fn grade_transcript(spec: &RaceSpec, name: &str, text: &str) -> Result<Report> {
    if text.len() > TRANSCRIPT_LIMIT {
        let limit = TRANSCRIPT_LIMIT >> 20;
        return Err(Error::Input(format!("{name} is larger than {limit} MB, the most that a transcript may be")));
    }
    let lines = RaceReader::new(spec).lines(text);
    let tracks = lines.iter().filter(|line| line.is_track()).count();
    let has_result = lines.iter().any(|line| !line.verdicts.is_empty());
    // Source code and handouts quote the messages too, but among many other lines.
    let is_mostly_prose = tracks * 20 < lines.len() && lines.iter().filter(|line| line.text.contains('"')).count() > 2;
    let signs = usize::from(tracks > 0)
        + usize::from(has_result)
        + usize::from(tracks > 2 || output::banner_line(spec, &lines).is_some());
    if signs < 2 || is_mostly_prose {
        let (a, b) = (spec.racer(0).letter, spec.racer(1).letter);
        return Err(Error::Input(format!(
            "{name} holds no race: expected a program's output, with {a} and {b} drawn on a track in each tick"
        )));
    }
    Ok(report(spec, &[Output::by_chance(text.to_owned(), Exit::Saved, Source::File(name.into()))], 0))
}

fn likeliest(spec: &RaceSpec, watched: &Watched) -> Evidence {
    watched.likeliest(spec, |evidence| behaviour::blame(&RaceCase::new(spec, evidence, None)).faults)
}

/// `repeats` more runs printed the very same as one of `outputs`.
pub(super) fn report(spec: &RaceSpec, outputs: &[Output], repeats: usize) -> Report {
    let watched = Watched::new(spec, &RaceReader::new(spec), outputs);
    let evidence = likeliest(spec, &watched);
    let (case, races) = (RaceCase::new(spec, &evidence, None), &evidence.races);
    let mut card = Scorecard::new(spec.rubric());
    card.keep_only(&behaviour::racing_rules());
    let has_result = races.iter().any(|race| race.lines.iter().any(|line| !line.verdicts.is_empty()));
    if !has_result && outputs.iter().any(|output| !matches!(output.exit, Exit::Stopped | Exit::Asked(_))) {
        card.review("No race reached a result.");
    }
    if watched.frames() == 0 && !has_result {
        let question = outputs
            .iter()
            .find_map(|output| if let Exit::Asked(question) = &output.exit { Some(question.as_str()) } else { None });
        trackless::judge(&case, question, &mut card);
        return card.finish();
    }
    let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let unfinished = races.iter().filter(|race| !race.finished()).count();
    let unfinished = if unfinished > 0 { format!(" ({unfinished} unfinished)") } else { String::new() };
    card.note(format!("Graded from the output of {}{unfinished}.", count(races.len(), "race")));
    if repeats + watched.repeats > 0 {
        let repeated = count(repeats + watched.repeats, "more race");
        card.note(format!("{repeated} only repeated another, as happens with a fixed seed or a seed from the clock."));
    }
    if let Some(Exit::Failed(failure)) =
        outputs.first().map(|output| &output.exit).filter(|_| evidence.failures().next().is_none())
    {
        card.note(format!("After the result the program {}.", failure.what));
    }
    behaviour::judge(&case, &mut card);
    seen::hide_echoes(&mut card);
    card.finish()
}

/// Tells when a growing list of outputs holds enough to decide everything, or never will.
#[derive(Default)]
pub(super) struct SampleMeter {
    /// The number of outputs at which to count the moves again.
    next_count: usize,
}

impl SampleMeter {
    /// These end the sampling of a program whose moves never count.
    const MOST_RUNS: usize = 1000;
    const MOST_BYTES: usize = 24 << 20;

    pub fn is_full(&mut self, spec: &RaceSpec, outputs: &[Output]) -> bool {
        if outputs.len() >= Self::MOST_RUNS
            || outputs.iter().map(|output| output.text.len()).sum::<usize>() >= Self::MOST_BYTES
        {
            return true;
        } else if outputs.len() < self.next_count.max(MANY_RACES) {
            return false;
        }
        // Counting reads every run again, so wait until there may be enough.
        let progress = progress(spec, outputs);
        self.next_count = (outputs.len() as f64 / progress.max(0.2)).ceil() as usize;
        progress >= 1.0
    }
}

/// How much of the evidence that a grading needs is in `outputs`; 1 is enough.
fn progress(spec: &RaceSpec, outputs: &[Output]) -> f64 {
    let watched = Watched::new(spec, &RaceReader::new(spec), outputs);
    if watched.races() < MANY_RACES {
        return watched.races() as f64 / MANY_RACES as f64;
    }
    // A racer with no usable move in so many races will never have one.
    let fewest = likeliest(spec, &watched).odds.iter().filter_map(|odds| odds.samples).filter(|&moves| moves > 0).min();
    fewest.map_or(1.0, |moves| moves as f64 / ENOUGH_MOVES as f64)
}
