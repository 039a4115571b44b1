//! Holds the banner and the endings to the assignment's words.

use std::collections::BTreeSet;

use super::races::Race;
use super::run::Run;
use crate::core::Charge;
use crate::kinds::race::rules::output::{self, LINE_MISSING, Message};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::Line;

pub fn check(spec: &RaceSpec, races: &[Race]) -> Vec<Charge> {
    let mut charges = Vec::new();
    // A run that was cut off may not have come to a banner that follows its first frame.
    if let Some(race) = races.iter().find(|race| race.first_of_run && (race.frames.len() > 1 || race.is_over())) {
        charges = banner(spec, race.run, race.frames.get(1).map_or(race.lines.end, |frame| frame.line));
        if race.frames.len() > 2 {
            charges.extend(output::frame_notes(spec, &race.run.lines[race.lines.clone()]));
        }
    }
    let mut charged = BTreeSet::new();
    for race in races.iter().filter(|race| race.is_over()) {
        charges.extend(ending(spec, race.run, race.ending(), &mut charged));
    }
    charges
}

/// The faults of a banner that should come before the line `end`.
pub fn banner(spec: &RaceSpec, run: &Run, end: usize) -> Vec<Charge> {
    let locate = |(charge, line): (Charge, Option<usize>)| run.locate_within(charge, line.unwrap_or(0), 0..end);
    output::banner(spec, &run.lines[..end]).into_iter().map(locate).collect()
}

/// The faults of an ending's messages, other than those already `charged`.
pub fn ending(
    spec: &RaceSpec,
    run: &Run,
    range: std::ops::Range<usize>,
    charged: &mut BTreeSet<Message>,
) -> Vec<Charge> {
    let lines = &run.lines[range.clone()];
    let said: BTreeSet<Message> = lines.iter().flat_map(messages).collect();
    let mut charges = Vec::new();
    for message in said.difference(charged).copied().collect::<Vec<_>>() {
        // Extra lines are free, so one exact line is enough.
        let places = (0..lines.len()).filter(|&at| messages(&lines[at]).any(|other| other == message)).take(8);
        let faults: Option<Vec<_>> = places.map(|at| Some((output::wording(spec, message, lines, at)?, at))).collect();
        if let Some((charge, at)) = faults.and_then(|mut faults| faults.pop()) {
            charged.insert(message);
            charges.push(run.locate(charge, range.start + at));
        }
    }
    let result = lines.iter().rposition(|line| !line.verdicts.is_empty());
    if let Some(at) = result.filter(|_| spec.output.elapsed.is_some() && !said.contains(&Message::Elapsed))
        && charged.insert(Message::Elapsed)
    {
        let expected = Message::Elapsed.text(spec);
        let charge = LINE_MISSING
            .charge(crate::core::Witness::PROVEN, format!("The line \"{expected}\" is not printed after the result"));
        charges.push(run.locate(charge.compare(expected, "no time line"), range.start + at));
    }
    charges
}

fn messages(line: &Line) -> impl Iterator<Item = Message> {
    let verdicts = line.verdicts.iter().copied().map(Message::Verdict);
    verdicts.chain(line.timeout.then_some(Message::Timeout)).chain(line.elapsed.map(|_| Message::Elapsed))
}
