//! Applies the rules of output.rs to steered races: the banner, the closing lines and the frames.

use super::ending::Ending;
use super::output::{self, FRAME_MISSING, LINE_MISSING, Message, WRONG_TIME};
use super::{Case, Charge};
use crate::kinds::race::study::frames::{Frame, is_buffered};
use crate::kinds::race::study::{ORDINARY, Race, Sample, Track};

pub fn banner(case: &Case) -> Vec<Charge> {
    let has_banner = |sample: &&Sample| output::banner_line(case.spec, sample.before_the_race()).is_some();
    let complete = |sample: &&Sample| sample.run.prelude.faults.is_empty() && has_banner(sample);
    let sample = Some(&case.study.ordinary).filter(complete).unwrap_or(&case.study.sample);
    let printed_at = |line: usize| case.program.place_of(sample.run.printed_by(sample.lines[line].offset));
    let first = output::banner_line(case.spec, sample.before_the_race());
    let faults = output::banner(case.spec, sample.before_the_race()).into_iter();
    faults
        .map(|(charge, line)| {
            charge.at(line.or(first).and_then(printed_at)).or_at(case.loop_place()).scenario(ORDINARY)
        })
        .collect()
}

/// One charge for each message that is ever worded wrongly.
pub fn wording(case: &Case, endings: &[Ending]) -> Vec<Charge> {
    let mut charges = std::collections::BTreeMap::new();
    for ending in endings {
        let verdicts = ending.verdicts.iter().map(|&(verdict, line)| (Message::Verdict(verdict), line));
        let others = [(Message::Timeout, ending.timeout), (Message::Elapsed, ending.elapsed)];
        for (message, line) in verdicts.chain(others.into_iter().filter_map(|(message, line)| Some((message, line?)))) {
            if let Some(charge) = output::wording(case.spec, message, &ending.race.lines, line) {
                let shown = || charge.at(case.printed_at(ending.race, line)).scenario(&ending.race.name);
                charges.entry(message).or_insert_with(shown);
            }
        }
    }
    charges.into_values().collect()
}

/// A counter that is already charged for a wrong limit also makes the time wrong.
pub fn time(case: &Case, endings: &[Ending], counter_is_charged: bool) -> Option<Charge> {
    case.spec.output.elapsed.as_ref()?;
    let whole = || endings.iter().filter(|ending| ending.race.run.fatal().is_none());
    let never = endings.iter().all(|ending| ending.elapsed.is_none());
    let lacks = |ending: &&Ending| ending.elapsed.is_none() && (never || ending.has_right_verdict(case));
    if let Some(ending) = whole().find(lacks) {
        let expected = Message::Elapsed.text(case.spec);
        let charge = LINE_MISSING
            .charge(crate::core::Witness::PROVEN, format!("The line \"{expected}\" is not printed after the result"));
        let place = ending.verdicts.first().and_then(|(_, line)| case.printed_at(ending.race, *line));
        return Some(case.shown(charge.at(place), ending.race, Some(ending.race.run.ticks.len().saturating_sub(1))));
    }
    let error = |ending: &Ending| Some(ending.race.lines[ending.elapsed?].elapsed? - ending.race.turns.len() as i64);
    let ending = whole().find(|ending| error(ending).is_some_and(|error| error != 0))?;
    let off_by_one = whole().filter_map(error).all(|each| Some(each) == error(ending) && each.abs() == 1);
    let (line, ticks) = (ending.elapsed?, ending.race.turns.len());
    let printed = ending.race.lines[line].elapsed?;
    let charge = WRONG_TIME
        .charge(crate::core::Witness::PROVEN, format!("After a race of {ticks} ticks you print a time of {printed}"));
    let charge = charge.compare(ticks.to_string(), printed.to_string()).at(case.printed_at(ending.race, line));
    (off_by_one || !counter_is_charged).then(|| case.shown_up_to(charge, ending.race, line, Some(ticks)))
}

pub fn missing_frame(case: &Case, track: &Track, drawing_is_sound: bool) -> Option<Charge> {
    let drawing = case.study.roles.draw.filter(|method| !case.study.drivers.contains(method));
    // A drawing that is called but shows nothing is the drawing's fault.
    let calls = |race: &Race| drawing.map(|method| race.run.visits[method]);
    let undrawn = |(race, frames): (&Race, &Vec<Frame>)| {
        if !race.read_in_full
            || calls(race).map_or(!drawing_is_sound, |calls| calls >= race.turns.len() && !drawing_is_sound)
        {
            return None;
        }
        let quiet = |tick: &usize| {
            frames.iter().all(|frame| frame.tick != Some(*tick)) && race.run.ticks[*tick].faults.is_empty()
        };
        let tick = (1..race.turns.len().saturating_sub(1))
            .filter(quiet)
            .find(|&tick| case.edge(track, race, Some(tick)).is_none())?;
        let charge =
            FRAME_MISSING.charge(crate::core::Witness::PROVEN, format!("The track is not drawn in tick {}", tick + 1));
        Some(case.shown(charge.at(case.loop_place()), race, Some(tick)))
    };
    // A program that collects its output shows nothing of a race that is cut short.
    let races = || track.races.iter().zip(&track.frames);
    let collects = races().any(|(race, frames)| is_buffered(race, frames));
    if let Some(charge) = races().filter(|(race, frames)| !collects || is_buffered(race, frames)).find_map(undrawn) {
        return Some(charge);
    }

    let (race, frames) = (track.races.first()?, track.frames.first()?);
    let first_roll = race.line_after_roll(0);
    let by_drawing = |line: usize| {
        case.program.methods_on(race.run.printed_by(race.lines[line].offset)).any(|on| Some(on) == drawing)
    };
    let shows_start = |frame: &Frame| {
        let in_time = frame.line < first_roll && !is_buffered(race, frames);
        in_time
            || frame.marks == track.layout.marks(race.start)
                && race.turns.first().is_some_and(|turn| turn.after != race.start)
    };
    let drawn = frames.first().is_some_and(shows_start)
        || (0..first_roll).any(by_drawing)
        || race.run.all_ticks().take(2).any(|tick| !tick.faults.is_empty());
    // A start that is off the track, or a shared square that shows nothing, leaves only a blank line.
    let invisible = race.start != [1; 2] || !drawing_is_sound;
    let unprovable = invisible && (drawing.is_none() || frames.iter().all(|frame| frame.marks.is_empty()));
    (case.spec.output.start_frame && !drawn && !unprovable).then(|| {
        case.shown(
            FRAME_MISSING
                .charge(crate::core::Witness::PROVEN, "The start is not drawn before the first move")
                .at(case.loop_place()),
            race,
            Some(0),
        )
    })
}

/// For a program without a race, whatever of the output was never written.
pub fn never_written(case: &Case) -> Vec<Charge> {
    let lines = &case.study.sample.lines;
    let time = Message::Elapsed.text(case.spec);
    let timed = time.is_empty() || lines.iter().any(|line| line.elapsed.is_some());
    let drawn = lines.iter().any(|line| line.track.is_some())
        || case.study.roles.draw.is_some_and(|method| case.program.method(method).called);
    let time = (!timed)
        .then(|| LINE_MISSING.charge(crate::core::Witness::PROVEN, format!("The line \"{time}\" is never printed")));
    time.into_iter()
        .chain((!drawn).then(|| FRAME_MISSING.charge(crate::core::Witness::PROVEN, "The track is never drawn")))
        .collect()
}
