//! How the track is drawn.

use std::collections::BTreeSet;

use super::case::{Edge, Part};
use super::{Case, Charge, Rule, Scorecard};
use crate::engine::probe::{Fault, FaultKind};
use crate::kinds::race::study::frames::{Frame, State};
use crate::kinds::race::study::{Layout, Race, Racing, Track};
use crate::kinds::race::transcript::{Mark, Who};

pub static RULES: &[&Rule] = &[
    &DRAWING_BROKEN,
    &DRAWING_CRASH,
    &LETTER_MISPLACED,
    &LETTER_MISSING,
    &LETTER_REPEATED,
    &LETTERS_SWAPPED,
    &SHARED_SQUARE,
];

pub static DRAWING_BROKEN: Rule = Rule {
    id: "drawing-broken",
    about: "Drawing hangs, always crashes or never shows the racers.",
    hint: "Check that the drawing loop visits each square once and then stops.",
};

pub static DRAWING_CRASH: Rule = Rule {
    id: "drawing-crash",
    about: "Drawing crashes for some squares of the track, and works for others.",
    hint: "Work out the values on the marked line for these squares. An array of N elements has the indexes 0 to \
        N - 1.",
};

pub static LETTER_MISPLACED: Rule = Rule {
    id: "letter-misplaced",
    about: "A letter is drawn on the wrong square. Borders, margins and wide cells are free.",
    hint: "Check that the drawing counts squares from the same number as the positions do, and prints one \
        character for each.",
};

pub static LETTER_MISSING: Rule = Rule {
    id: "letter-missing",
    about: "A racer on the track is not drawn.",
    hint: "Check that the drawing covers every square from the first to the last, and tests for each racer.",
};

pub static LETTER_REPEATED: Rule = Rule {
    id: "letter-repeated",
    about: "A racer is drawn more than once in a frame.",
    hint: "Each frame needs a clean track, with a racer's letter only where the square equals its position.",
};

pub static LETTERS_SWAPPED: Rule = Rule {
    id: "letters-swapped",
    about: "Each racer is drawn with the other's letter.",
    hint: "Check which position variable goes with which letter.",
};

pub static SHARED_SQUARE: Rule = Rule {
    id: "shared-square",
    about: "A square that both racers share is not drawn with the assignment's mark, or the mark appears \
        elsewhere.",
    hint: "A shared square also passes the test for each single racer, so the order of the tests matters.",
};

/// Returns whether the drawing is sound for racers that are on the track.
pub fn judge(case: &Case, racing: &Racing, card: &mut Scorecard) -> bool {
    let drawn = |track: &&Track| track.all_frames().filter(|(_, frame)| !frame.marks.is_empty()).count();
    let track = racing.apart.iter().chain(&racing.looped).max_by_key(|track| drawn(track).min(100));
    let always = racing.always_failing.iter().find(|(method, _)| Some(*method) == case.study.roles.draw);
    let uncalled = case.study.roles.draw.is_some_and(|method| case.study.sample.run.visits[method] < 3);
    let charges = match (always, track) {
        (Some((_, fault)), _) => vec![failure(case, &DRAWING_BROKEN, fault, "")],
        (None, Some(track)) if racing.apart.is_some() || !uncalled || drawn(&track) > 50 => charges(case, track, card),
        _ => {
            let reason = "The drawing could not be tested, since the race does not get to use it.";
            card.items_of(&[&DRAWING_BROKEN]).iter().for_each(|item| card.undecided(item, reason));
            return false;
        }
    };
    let sound = charges.is_empty();
    card.extend(charges.into_iter().map(|charge| charge.or_at(case.drawing_place())));
    sound
}

/// Whether the drawing is ever cut short, or left out.
pub fn fails(case: &Case, racing: &Racing, track: &Track) -> bool {
    let always = racing.always_failing.iter().map(|(_, fault)| fault);
    let mut faults = track.races.iter().flat_map(|race| race.run.faults()).chain(always);
    faults.any(|fault| case.part(fault) == Part::Drawing)
}

fn failure(case: &Case, rule: &'static Rule, fault: &Fault, when: &str) -> Charge {
    rule.charge(crate::core::Witness::PROVEN, format!("{} {}{when}", case.drawer(), case.trouble(fault)))
        .at(fault.place.clone())
}

fn charges(case: &Case, track: &Track, card: &mut Scorecard) -> Vec<Charge> {
    let faults = track.races.iter().flat_map(|race| race.faults().map(move |(tick, fault)| (race, tick, fault)));
    let faults: Vec<_> = faults
        .filter(|&(race, tick, fault)| case.part(fault) == Part::Drawing && case.edge(track, race, tick).is_none())
        .collect();
    let on_track = |&(race, frame): &(&Race, &Frame)| {
        let whole = frame
            .tick
            .map_or(&race.run.prelude, |tick| &race.run.ticks[tick.min(race.run.ticks.len() - 1)])
            .faults
            .is_empty();
        whole && frame.states.iter().all(|state| Edge::of(case, track, state).is_none())
    };
    // An introduction may show an example of a track, printed by other code than the real ones.
    let printer = |race: &Race, frame: &Frame| {
        race.run.printed_by(race.lines[frame.line].offset).last().map(|&site| case.program.sites[site].point)
    };
    let in_ticks = track.all_frames().filter(|(_, frame)| frame.tick.is_some());
    let printers: BTreeSet<_> = in_ticks.map(|(race, frame)| printer(race, frame)).collect();
    let is_real = |&(race, frame): &(&Race, &Frame)| printers.is_empty() || printers.contains(&printer(race, frame));
    let frames: Vec<(&Race, &Frame)> = track.all_frames().filter(on_track).filter(is_real).collect();
    let shown = frames.iter().filter(|(_, frame)| !frame.marks.is_empty()).count();

    let mut charges = Vec::new();
    if let Some(&(race, tick, fault)) = faults.iter().min_by_key(|(_, _, fault)| fault.kind == FaultKind::Crash) {
        let squares = crate::kinds::race::study::frames::states(race, tick, true)[0].at;
        if fault.kind != FaultKind::Crash || shown < 5 && fault.effect != crate::engine::probe::Effect::Fatal {
            return vec![case.shown(failure(case, &DRAWING_BROKEN, fault, ""), race, tick)];
        }
        let when = format!(" when {}", case.standing(squares));
        charges.push(case.shown(failure(case, &DRAWING_CRASH, fault, &when), race, tick));
    } else if shown == 0 {
        let letters = [0, 1].map(|racer| case.spec.racer(racer).letter);
        let charge = DRAWING_BROKEN.charge(
            crate::core::Witness::PROVEN,
            format!("No track with {} and {} on it is ever drawn", letters[0], letters[1]),
        );
        if !frames.is_empty() {
            card.review("The program prints something in each tick that was not recognised as a track.");
        }
        return track.races.first().map(|race| case.shown(charge, race, Some(3))).into_iter().collect();
    }

    let measured = track.layout;
    let shifted =
        measured.margin < 0 || measured.margin == 1 && measured.cell == 1 && !has_padded_border(case, &frames);
    let layout = Layout { margin: if shifted { 0 } else { measured.margin }, ..measured };
    // A program that nearly always draws the newest squares is not taken to mean older ones where it does not.
    let punctual = frames.iter().filter(|(_, frame)| shows(case, layout, frame, &frame.states[0])).count();
    let meant = if punctual * 20 >= frames.len() * 19 { 1 } else { usize::MAX };
    let is_right = |frame: &Frame| frame.states.iter().take(meant).any(|state| shows(case, layout, frame, state));
    let wrong: Vec<(&Race, &Frame)> = frames.iter().copied().filter(|(_, frame)| !is_right(frame)).collect();
    let is_shared = |frame: &Frame| frame.states[0].at[0] == frame.states[0].at[1];
    let symptoms: Vec<_> = wrong
        .iter()
        .filter(|(_, frame)| !is_shared(frame))
        .map(|&(race, frame)| (symptom(case, layout, frame), race, frame))
        .collect();
    let seen = |rule: &Rule| symptoms.iter().filter(|((found, _), ..)| found.id == rule.id).count();
    // One mistake shows in several ways, so the commonest speaks for all. A crash at one end often comes with a shift.
    let letters = symptoms.iter().rev().max_by_key(|((rule, _), ..)| seen(rule)).filter(|_| charges.is_empty());
    if let Some(((rule, message), race, frame)) = letters {
        charges.push(case.shown_up_to(
            rule.charge(crate::core::Witness::PROVEN, message),
            race,
            frame.line,
            frame.tick,
        ));
    }
    let shared: Vec<_> = wrong.iter().filter(|(_, frame)| is_shared(frame)).collect();
    let unmarked = shared.iter().filter(|(_, frame)| frame.marks.iter().all(|mark| mark.who != Who::Both)).count();
    let usually_unmarked = unmarked * 2 > frames.iter().filter(|(_, frame)| is_shared(frame)).count();
    let explained =
        charges.iter().any(|charge| charge.rule.id == SHARED_SQUARE.id || charge.rule.id == LETTER_REPEATED.id);
    if let Some((race, frame)) = shared.first().filter(|_| charges.is_empty() || usually_unmarked && !explained) {
        let (square, mark, actual) =
            (frame.states[0].at[0], &case.spec.output.shared, described(case, layout, &frame.marks));
        let message = format!("With both racers on square {square} you draw {actual}; expected {mark} there");
        let charge = SHARED_SQUARE
            .charge(crate::core::Witness::PROVEN, message)
            .compare(format!("{mark} on square {square}"), actual);
        charges.push(case.shown_up_to(charge, race, frame.line, frame.tick));
    }
    let is_swapped = layout.swapped && wrong.len() * 2 < frames.len();
    if let Some((race, frame)) = frames.iter().find(|(_, frame)| is_swapped && !is_shared(frame)) {
        let [own, other] = [0, 1].map(|racer| case.spec.racer(racer).letter);
        let message =
            format!("The letters are swapped: {} is drawn as {other}, and {} as {own}", case.the(0), case.the(1));
        charges.push(case.shown_up_to(
            LETTERS_SWAPPED.charge(crate::core::Witness::PROVEN, message),
            race,
            frame.line,
            frame.tick,
        ));
    }
    charges
}

/// Whether the first column is the blank after a border, as in `| T  |`.
fn has_padded_border(case: &Case, frames: &[(&Race, &Frame)]) -> bool {
    let mut tracks = frames.iter().filter_map(|(race, frame)| race.lines[frame.line].track.as_ref());
    tracks.next().is_some_and(|track| track.bordered && track.width as i64 != case.spec.race.squares)
}

fn shows(case: &Case, layout: Layout, frame: &Frame, state: &State) -> bool {
    let expected = layout.marks(state.at);
    let on_the_square = |mark: &Mark| layout.square_at(mark.column) == state.at[0];
    let side_by_side = frame.in_lanes
        && (case.spec.output.lanes || frame.marks.iter().any(|mark| mark.who == Who::Both))
        && state.at[0] == state.at[1]
        && frame.marks.len() == 2
        && frame.marks.iter().all(on_the_square);
    side_by_side || expected.len() == frame.marks.len() && expected.iter().all(|mark| frame.marks.contains(mark))
}

/// What is wrong with a frame in which the racers are apart.
fn symptom(case: &Case, layout: Layout, frame: &Frame) -> (&'static Rule, String) {
    let at = frame.states[0].at;
    let count = |who: Who| frame.marks.iter().filter(|mark| mark.who == who).count();
    let counts = [0, 1].map(|racer| count(layout.letter_of(racer)));
    let rule = if counts.iter().any(|&count| count > 1) || count(Who::Both) > 0 && counts == [1, 1] {
        &LETTER_REPEATED
    } else if count(Who::Both) > 0 {
        &SHARED_SQUARE
    } else if counts.contains(&0) {
        &LETTER_MISSING
    } else {
        &LETTER_MISPLACED
    };
    (rule, format!("When {}, you draw {}", case.standing(at), described(case, layout, &frame.marks)))
}

fn described(case: &Case, layout: Layout, marks: &[Mark]) -> String {
    const NAMED: usize = 4;
    let describe = |mark: &Mark| {
        let text = match mark.who {
            Who::Racer(racer) => case.spec.racer(racer).letter.to_string(),
            Who::Both => case.spec.output.shared.clone(),
        };
        format!("{text} on square {}", layout.square_at(mark.column))
    };
    let more = marks.len().checked_sub(NAMED + 1).map(|more| format!("{} more", more + 1));
    match marks.iter().take(NAMED).map(describe).chain(more).collect::<Vec<_>>().as_slice() {
        [] => "no letter".to_owned(),
        [only] => format!("only {only}"),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}
