//! Puts what the runs show on a scorecard.

use std::collections::BTreeSet;

use super::boundaries::MANY_RACES;
use super::case;
use super::failures::draws_without_end;
use super::layout::Layout;
use super::moves::ENOUGH_MOVES;
use super::races::{self, Race};
use super::run::{End, Run};
use super::wording;
use crate::core::{Rule, Scorecard};
use crate::kinds::race::rules::drawing::DRAWING_BROKEN;
use crate::kinds::race::rules::race::{RACE_BREAKS, RACE_MISSING, RACE_REPEATS};
use crate::kinds::race::rules::{boundaries, drawing, moves, output, race};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::asks_to_play_again;

/// The rules that output alone can break.
pub fn rules() -> Vec<&'static Rule> {
    [race::RULES, boundaries::RULES, drawing::RULES, moves::RULES, output::RULES].concat()
}

/// The different races in `runs`, and how many more only repeated one of them.
fn distinct_races<'a>(spec: &RaceSpec, layout: &Layout, runs: &'a [Run]) -> (Vec<Race<'a>>, usize) {
    let mut races: Vec<_> = runs.iter().flat_map(|run| races::of_run(spec, layout, run)).collect();
    let repeats = races::drop_repeats(&mut races);
    races::drop_extra_frames(spec, layout, &mut races);
    (races, repeats)
}

/// Tells when a growing list of runs holds enough to decide everything, or never will.
#[derive(Default)]
pub struct Gauge {
    /// The number of runs at which to count the moves again.
    next_count: usize,
}

impl Gauge {
    /// These end the sampling of a program whose moves never count.
    const MOST_RUNS: usize = 1000;
    const MOST_LINES: usize = 300_000;

    pub fn is_full(&mut self, spec: &RaceSpec, runs: &[Run]) -> bool {
        if runs.len() >= Self::MOST_RUNS || runs.iter().map(|run| run.lines.len()).sum::<usize>() >= Self::MOST_LINES {
            return true;
        } else if runs.len() < self.next_count.max(MANY_RACES) {
            return false;
        }
        // Counting reads every run again, so wait until there may be enough.
        let progress = progress(spec, runs);
        self.next_count = (runs.len() as f64 / progress.max(0.2)).ceil() as usize;
        progress >= 1.0
    }
}

/// How much of the evidence that a grading needs is in `runs`; 1 is enough.
fn progress(spec: &RaceSpec, runs: &[Run]) -> f64 {
    let layout = Layout::learn(spec, runs);
    let (races, _) = distinct_races(spec, &layout, runs);
    if races.len() < MANY_RACES {
        return races.len() as f64 / MANY_RACES as f64;
    }
    // A racer with no usable move in so many races will never have one.
    let fewest = case::judge(spec, &layout, &races).too_few.into_iter().flatten().filter(|&moves| moves > 0).min();
    fewest.map_or(1.0, |moves| moves as f64 / ENOUGH_MOVES as f64)
}

/// `repeated_runs` were left out of `runs` for printing the same as one of them.
pub fn grade(spec: &RaceSpec, runs: &[Run], repeated_runs: usize, card: &mut Scorecard) {
    let layout = Layout::learn(spec, runs);
    let (races, repeats) = distinct_races(spec, &layout, runs);
    let repeats = repeats + repeated_runs;
    if races.is_empty() {
        return grade_trackless(spec, runs, card);
    }
    let found = case::judge(spec, &layout, &races);
    let failure_charged = found.has(&[&RACE_BREAKS, &DRAWING_BROKEN]);
    card.extend(found.charges);
    card.extend(wording::check(spec, &races));
    check_runs(spec, &layout, runs, failure_charged, card);
    found.odds.into_iter().for_each(|odds| card.odds(odds));

    let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let over = races.iter().filter(|race| race.is_over()).count();
    let unfinished = if over < races.len() { format!(" ({} unfinished)", races.len() - over) } else { String::new() };
    card.note(format!("Graded from the output of {}{unfinished}.", count(races.len(), "race")));
    if repeats > 0 {
        let repeated = count(repeats, "more race");
        card.note(format!("{repeated} only repeated another, as happens with a fixed seed or a seed from the clock."));
    }
    found.notes.into_iter().for_each(|note| card.note(note));
    let decided = |race: &Race| race.ending_lines().iter().any(|line| !line.verdicts.is_empty());
    if !races.iter().any(decided) && runs.iter().any(|run| run.end != End::Stopped) {
        card.review("No race reached a result.");
    }
    if let Some(reason) = found.illegible {
        leave_undecided(card, &[race::RULES, boundaries::RULES, moves::RULES].concat(), reason);
    }
    let advice = match runs[0].end {
        End::Saved => " Put more races in the transcript.",
        _ if repeats > 0 && races.len() == 1 => " Every run printed the same race.",
        _ if runs.iter().any(|run| run.end == End::Stopped) => " A longer --budget gives more.",
        _ => "",
    };
    for (racer, samples) in spec.racers.values().zip(found.too_few) {
        if let Some(samples) = samples {
            let reason =
                format!("{}'s odds need {ENOUGH_MOVES} usable moves; there were {samples}.{advice}", racer.name);
            card.undecided(&racer.item, &reason);
        }
    }
}

/// Faults of a run as a whole.
fn check_runs(spec: &RaceSpec, layout: &Layout, runs: &[Run], failure_charged: bool, card: &mut Scorecard) {
    let (mut repeats, mut breaks) = (false, failure_charged);
    for run in runs.iter().filter(|run| run.end != End::Saved) {
        let races = races::of_run(spec, layout, run);
        let unasked = |pair: &&[Race]| {
            let between = &run.lines[pair[0].ending().start..pair[1].frames[0].line];
            !between.iter().any(|line| line.text.contains('?') || asks_to_play_again(&line.text))
        };
        if let Some(pair) = races.windows(2).find(unasked).filter(|_| !repeats) {
            repeats = true;
            let charge = RACE_REPEATS
                .charge(crate::core::Witness::PROVEN, "The program starts another race without being asked");
            card.add(run.locate(charge, pair[1].frames[0].line));
        }
        match (run.end.failure(), races.last()) {
            (Some(how), None) if !std::mem::replace(&mut breaks, true) => {
                card.add(run.at_last_words(RACE_BREAKS.charge(
                    crate::core::Witness::PROVEN,
                    format!("In some runs the program {how}, before it draws the track"),
                )));
            }
            (Some(how), Some(race)) if race.is_over() => card.note(format!("After the result the program {how}.")),
            _ => {}
        }
    }
}

/// No run drew a racer.
fn grade_trackless(spec: &RaceSpec, runs: &[Run], card: &mut Scorecard) {
    let result = |run: &Run| run.lines.iter().rposition(|line| !line.verdicts.is_empty());
    let letters = format!("{} or {}", spec.racer(0).letter, spec.racer(1).letter);
    let behaviour = [race::RULES, boundaries::RULES, moves::RULES].concat();
    if let Some((run, line)) = runs.iter().find_map(|run| Some((run, result(run)?))) {
        card.add(run.locate(
            DRAWING_BROKEN.charge(
                crate::core::Witness::PROVEN,
                format!("The race is never drawn: no line shows {letters} on a track"),
            ),
            line,
        ));
        card.extend(wording::banner(spec, run, line));
        card.extend(wording::ending(spec, run, line.saturating_sub(2)..run.lines.len(), &mut BTreeSet::new()));
        leave_undecided(card, &behaviour, "The race cannot be followed, because the track is never drawn.");
    } else if let Some(End::Asked(question)) = runs.first().map(|run| &run.end) {
        let reason = format!(
            "The program asks \"{question}\" and draws no track after our answer. Save its output and use --transcript."
        );
        leave_undecided(card, &rules(), &reason);
    } else if let Some((run, how)) = runs.iter().find_map(|run| Some((run, run.end.failure()?))) {
        let rule = if draws_without_end(run) { &DRAWING_BROKEN } else { &RACE_BREAKS };
        card.add(run.at_last_words(
            rule.charge(crate::core::Witness::PROVEN, format!("The program {how}, before it draws the track")),
        ));
        leave_undecided(card, &rules(), "The program breaks before it draws the track.");
    } else if let Some(run) = runs.iter().find(|run| run.end != End::Stopped) {
        let message = format!("The program runs no race: it prints no result, and no track with {letters}");
        for item in card.items_of(&rules()) {
            card.forfeit(&item, run.at_last_words(RACE_MISSING.charge(crate::core::Witness::PROVEN, &message)));
        }
        card.review("No race reached a result.");
    } else {
        leave_undecided(
            card,
            &rules(),
            "The program drew no track in the time allowed. A longer --budget gives it more.",
        );
    }
}

fn leave_undecided(card: &mut Scorecard, rules: &[&Rule], reason: &str) {
    for item in card.items_of(rules) {
        card.undecided(&item, reason);
    }
}
