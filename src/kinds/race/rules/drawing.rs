//! How the track is drawn.

use super::case::RaceCase;
use super::{Rule, Scorecard};
use crate::core::Urgency;
use crate::core::Value;
use crate::core::prose::on_square;
use crate::engine::probe::FaultKind;
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::{Failure, Frame, Origin, Race, RacePart, Span, exactly};
use crate::kinds::race::reading::{Line, Who, commonest};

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
    urgency: Urgency::Hides,
    about: "Drawing hangs, always crashes or never shows the racers.",
    hint: "Check that the drawing loop visits each square once and then stops.",
};

pub static DRAWING_CRASH: Rule = Rule {
    id: "drawing-crash",
    urgency: Urgency::Stops,
    about: "Drawing crashes for some squares of the track, and works for others.",
    hint: "Work out the values on the marked line for these squares. An array of N elements has the indexes 0 to \
        N - 1.",
};

pub static LETTER_MISPLACED: Rule = Rule {
    id: "letter-misplaced",
    urgency: Urgency::Behaviour,
    about: "A letter is drawn on the wrong square. Borders, margins and wide cells are free.",
    hint: "Check that the drawing counts squares from the same number as the positions do, and prints one \
        character for each.",
};

pub static LETTER_MISSING: Rule = Rule {
    id: "letter-missing",
    urgency: Urgency::Behaviour,
    about: "A racer on the track is not drawn.",
    hint: "Check that the drawing covers every square from the first to the last, and tests for each racer.",
};

pub static LETTER_REPEATED: Rule = Rule {
    id: "letter-repeated",
    urgency: Urgency::Behaviour,
    about: "A racer is drawn more than once in a frame.",
    hint: "Each frame needs a clean track, with a racer's letter only where the square equals its position.",
};

pub static LETTERS_SWAPPED: Rule = Rule {
    id: "letters-swapped",
    urgency: Urgency::Behaviour,
    about: "Each racer is drawn with the other's letter.",
    hint: "Check which position variable goes with which letter.",
};

pub static SHARED_SQUARE: Rule = Rule {
    id: "shared-square",
    urgency: Urgency::Behaviour,
    about: "A square that both racers share is not drawn with the assignment's mark, or the mark appears \
        elsewhere.",
    hint: "A shared square also passes the test for each single racer, so the order of the tests matters.",
};

/// Returns whether the drawing is sound for racers that are on the track.
pub fn judge(case: &RaceCase, card: &mut Scorecard) -> bool {
    let evidence = case.evidence;
    let always =
        case.inside().and_then(|inside| inside.always_failing.iter().find(|failure| failure.part == RacePart::Drawing));
    let is_uncalled = case
        .java
        .is_some_and(|java| java.study.roles.draw.is_some_and(|method| java.study.sample.run.visits[method] < 3));
    let is_used = !is_uncalled
        || evidence.real_races().any(|race| race.origin == Origin::Apart)
        || evidence.frames().count() > 50;
    let claims = if let Some(failure) = always {
        vec![case.claim(&DRAWING_BROKEN, format!("{} {}", case.drawer(), failure.what)).fails_at(failure.place.clone())]
    } else if is_used && evidence.real_races().next().is_some() && !never_part(case) {
        claims(case, card)
    } else {
        card.unknown(&[&DRAWING_BROKEN], "The drawing could not be tested, since the race does not get to use it.");
        return false;
    };
    let is_sound = claims.is_empty();
    card.extend(claims.into_iter().map(|claim| claim.or_near(case.drawing_place())));
    is_sound
}

/// One symptom is charged for all, so each other rule holds only if its own frames are right.
pub fn record_seen(case: &RaceCase, card: &mut Scorecard) {
    let frames = whole_frames(case);
    let mut judge = |rules: &[&Rule], shared: bool| {
        let mut own =
            frames.iter().filter(|(race, frame)| race.grounds.is_ok() && is_shared(frame) == shared).peekable();
        let first = own.peek().map(|(race, _)| race.grounds.clone());
        first
            .filter(|_| own.all(|(_, frame)| is_right(case, frame)))
            .into_iter()
            .for_each(|grounds| card.holds(rules, grounds));
    };
    judge(&[&LETTER_MISPLACED, &LETTER_MISSING, &LETTER_REPEATED, &LETTERS_SWAPPED], false);
    judge(&[&SHARED_SQUARE], true);
    if let Some((race, _)) = frames.iter().find(|(race, frame)| race.grounds.is_ok() && !frame.marks.is_empty()) {
        let fails_on_the_track = case.evidence.failures().any(|(race, failure)| is_its_own(case, race, failure));
        if !fails_on_the_track {
            card.holds(&[&DRAWING_BROKEN, &DRAWING_CRASH], race.grounds.clone());
        }
    }
}

/// The frames in which both racers are on the track, and nothing has failed.
fn whole_frames<'a>(case: &RaceCase<'a>) -> Vec<(&'a Race, &'a Frame)> {
    let is_whole = |(race, frame): &(&Race, &Frame)| !race.fails_in(frame.turn) && case.edge(&frame.state).is_none();
    case.evidence.frames().filter(is_whole).collect()
}

/// A failure at an end of the track belongs to the rules of that end.
fn is_its_own(case: &RaceCase, race: &Race, failure: &Failure) -> bool {
    failure.part == RacePart::Drawing && case.edge_in(race, failure.turn).is_none()
}

/// Whether the racers only ever share a square, and are rightly drawn there.
fn never_part(case: &RaceCase) -> bool {
    let mut frames = case.evidence.frames().map(|(_, frame)| frame).peekable();
    let is_level = |frame: &Frame| exactly(frame.state.at).is_some_and(|[first, second]| first == second);
    let mut turns = case.evidence.turns().map(|(.., turn)| turn.after);
    frames.peek().is_some()
        && case.evidence.is_sharp
        && turns.all(|[first, second]| first == second)
        && frames.all(|frame| is_level(frame) && is_right(case, frame))
}

/// Whether the drawing is ever cut short, or left out.
pub fn fails(case: &RaceCase) -> bool {
    let always = case.inside().into_iter().flat_map(|inside| &inside.always_failing);
    case.evidence.failures().map(|(_, failure)| failure).chain(always).any(|failure| failure.part == RacePart::Drawing)
}

fn claims(case: &RaceCase, card: &mut Scorecard) -> Vec<Claim> {
    let frames = whole_frames(case);
    let shown = frames.iter().filter(|(_, frame)| !frame.marks.is_empty()).count();
    if let Some(claim) = wrong_line_ends(case) {
        return vec![claim];
    }
    let is_its_own = |(race, failure): &(&Race, &Failure)| is_its_own(case, race, failure);
    let mut claims = Vec::new();
    if let Some((race, failure)) =
        case.evidence.failures().filter(is_its_own).min_by_key(|(_, failure)| failure.kind == FaultKind::Crash)
    {
        let fails = |rule: &'static Rule, when: String| {
            case.seen(rule, format!("{} {}{when}", case.drawer(), failure.what), race, failure.turn)
                .fails_at(failure.place.clone())
        };
        if failure.kind != FaultKind::Crash || shown < 5 && !failure.fatal {
            return vec![fails(&DRAWING_BROKEN, String::new())];
        }
        claims.push(fails(&DRAWING_CRASH, format!(" when {}", case.standing(&race.after(failure.turn)))));
    } else if case.evidence.frames().all(|(_, frame)| frame.marks.iter().all(|(who, _)| *who == Who::Both))
        && (case.evidence.is_sharp || !(1..20).contains(&shown))
    {
        return never_drawn(case, card).into_iter().collect();
    }
    let wrong = || frames.iter().copied().filter(|(_, frame)| !is_right(case, frame));
    let symptoms: Vec<_> =
        wrong().filter(|(_, frame)| !is_shared(frame)).map(|(race, frame)| (symptom(frame), race, frame)).collect();
    // One mistake shows in several ways, so the commonest speaks for all. A crash at one end often comes with a shift.
    let usual = commonest(symptoms.iter().map(|(rule, ..)| rule.id)).filter(|_| claims.is_empty());
    let clearest = |(.., frame): &&(&Rule, &Race, &Frame)| exactly(frame.state.at).is_none();
    if let Some((rule, race, frame)) = symptoms.iter().filter(|(rule, ..)| Some(rule.id) == usual).min_by_key(clearest)
    {
        let message = other_letter(case, race, frame).unwrap_or_else(|| {
            format!("When {}, you draw {}", case.standing(&frame.state), described(case, race, frame))
        });
        claims.push(case.seen_in(rule, message, race, frame));
    }
    let shared = || wrong().filter(|(_, frame)| is_shared(frame));
    let unmarked = shared().filter(|(_, frame)| frame.marks.iter().all(|(who, _)| *who != Who::Both)).count();
    let is_usually_unmarked = unmarked * 2 > frames.iter().filter(|(_, frame)| is_shared(frame)).count();
    let is_explained = claims.iter().any(|claim| claim.is(&SHARED_SQUARE) || claim.is(&LETTER_REPEATED));
    // The start says least, since a program may picture it in its own way.
    let example = shared().min_by_key(|(_, frame)| frame.state.at[0].low == 1);
    if let Some((race, frame)) = example.filter(|_| claims.is_empty() || is_usually_unmarked && !is_explained) {
        let square = frame.state.at[0].exact().map_or("one square".to_owned(), |square| format!("square {square}"));
        let (mark, actual) = (&case.spec.output.shared, described(case, race, frame));
        let message = format!("With both racers on {square} you draw {actual}; expected {mark} there");
        claims.push(
            case.seen_in(&SHARED_SQUARE, message, race, frame)
                .compare(Value::Described(format!("{mark} on {square}")), Value::Described(actual)),
        );
    }
    let is_swapped = case.evidence.style.swapped && wrong().count() * 2 < frames.len();
    if let Some((race, frame)) = frames.iter().find(|(_, frame)| is_swapped && !is_shared(frame)) {
        let [own, other] = [0, 1].map(|racer| case.spec.racer(racer).letter);
        let message =
            format!("The letters are swapped: {} is drawn as {other}, and {} as {own}", case.the(0), case.the(1));
        claims.push(case.seen_in(&LETTERS_SWAPPED, message, race, frame));
    }
    note_margin(case, &frames, card);
    claims
}

/// A line end too many or too few spoils every frame, and is one mistake.
fn wrong_line_ends(case: &RaceCase) -> Option<Claim> {
    let race = case.evidence.real_races().find(|race| race.turns.len() > 3 && race.origin != Origin::Apart)?;
    let usually = |holds: &dyn Fn(&[Line]) -> bool| {
        race.turns.iter().filter(|turn| holds(&race.lines[turn.lines.clone()])).count() * 2 > race.turns.len()
    };
    let is_a_column = |lines: &[Line]| {
        let squares = lines.iter().filter(|line| line.text.chars().count() <= 2).count() as i64;
        squares + 2 >= case.spec.race.squares && lines.iter().any(|line| line.text.contains(case.spec.racer(0).letter))
    };
    let (message, hint) = if usually(&is_a_column) {
        ("Each square is printed on a line of its own", "Use print for the squares, and println once after the last.")
    } else if usually(&|lines| matches!(lines, [only] if only.is_track() && only.runs_on)) {
        ("The track has no line end, so all frames run on in one line", "Call println once after the last square.")
    } else {
        return None;
    };
    Some(case.seen(&LETTER_MISPLACED, message, race, Some(1)).hint(hint))
}

/// For a frame with one racer, and one letter that is nobody's.
fn other_letter(case: &RaceCase, race: &Race, frame: &Frame) -> Option<String> {
    let [(Who::Racer(drawn), _)] = frame.marks[..] else { return None };
    let letters = race.lines.get(frame.line)?.text.chars().filter(|letter| letter.is_alphabetic());
    let [other] = Vec::from_iter(letters.filter(|letter| *letter != case.spec.racer(drawn).letter))[..] else {
        return None;
    };
    let wanted = case.spec.racer(1 - drawn).letter;
    (other != wanted).then(|| format!("{} is drawn as {other}; expected {wanted}", case.titled(1 - drawn)))
}

fn never_drawn(case: &RaceCase, card: &mut Scorecard) -> Option<Claim> {
    let race = case.evidence.real_races().max_by_key(|race| race.is_over())?;
    if race.lines.len() > race.turns.len().max(8) {
        card.review("The program prints something in each tick that was not recognised as a track.");
    }
    let [first, second] = [0, 1].map(|racer| case.spec.racer(racer).letter);
    let message = format!("No track with {first} and {second} on it is ever drawn");
    // Putting the racers somewhere may misplace their letters, but cannot hide them all.
    Some(if race.grounds.is_ok() {
        case.seen(&DRAWING_BROKEN, message, race, Some(3))
    } else {
        case.claim(&DRAWING_BROKEN, message)
    })
}

fn note_margin(case: &RaceCase, frames: &[(&Race, &Frame)], card: &mut Scorecard) {
    let style = case.evidence.style;
    let opens_blank = |(race, frame): &(&Race, &Frame)| {
        let text = &race.lines[frame.line].text;
        text.chars().next() == commonest(text.chars())
    };
    if (style.margin, style.cell) == (1, 1) && frames.iter().rev().take(9).all(opens_blank) {
        card.note("The first square is drawn in the second column. A margin is free, but check that you meant one.");
    }
}

fn overlap([first, second]: [Span; 2]) -> bool {
    first.low <= second.high && second.low <= first.high
}

/// Whether the racers are on one square, as far as the frame tells.
fn is_shared(frame: &Frame) -> bool {
    let says_so = frame.marks.iter().all(|(who, _)| *who == Who::Both)
        || frame.marks.len() < 4 && frame.marks.iter().any(|(who, _)| *who == Who::Both);
    let hides_one = matches!(frame.marks[..], [(_, square)] if frame.state.at.iter().all(|at| at.low == square));
    exactly(frame.state.at).map_or(overlap(frame.state.at) && (says_so || hides_one), |[first, second]| first == second)
}

fn is_right(case: &RaceCase, frame: &Frame) -> bool {
    let at = frame.state.at;
    let count = |who: Who| frame.marks.iter().filter(|mark| mark.0 == who).count();
    let is_placed = |&(who, square): &(Who, i64)| match who {
        Who::Racer(racer) => at[racer].holds(square),
        Who::Both if case.evidence.style.mark_elsewhere => false,
        // Between lanes, the mark has no square of its own.
        Who::Both => overlap(at) && case.evidence.style.lanes || at[0].holds(square) && at[1].holds(square),
    };
    let in_lanes = case.evidence.style.lanes || frame.turn.is_none();
    let is_whole = match [count(Who::Racer(0)), count(Who::Racer(1)), count(Who::Both)] {
        [0, 0, 1] => true,
        [1, 1, 0] => !is_shared(frame) || in_lanes && case.spec.output.lanes,
        [0..=1, 0..=1, 1..=2] => case.evidence.style.lanes,
        _ => false,
    };
    is_whole && frame.marks.iter().all(is_placed)
}

/// What is wrong with a frame in which the racers are apart.
fn symptom(frame: &Frame) -> &'static Rule {
    let count = |who: Who| frame.marks.iter().filter(|mark| mark.0 == who).count();
    match (count(Who::Racer(0)), count(Who::Racer(1)), count(Who::Both)) {
        (2.., _, _) | (_, 2.., _) => &LETTER_REPEATED,
        (_, _, 1..) => &SHARED_SQUARE,
        (0, _, _) | (_, 0, _) => &LETTER_MISSING,
        _ => &LETTER_MISPLACED,
    }
}

fn described(case: &RaceCase, race: &Race, frame: &Frame) -> String {
    const NAMED: usize = 4;
    let describe = |&(who, square): &(Who, i64)| match who {
        Who::Racer(racer) => format!(
            "{} {}",
            case.spec.racer(racer ^ usize::from(case.evidence.style.swapped)).letter,
            on_square(square)
        ),
        Who::Both => format!("{} {}", case.spec.output.shared, on_square(square)),
    };
    let more = frame.marks.len().checked_sub(NAMED + 1).map(|more| format!("{} more", more + 1));
    let text = race.lines.get(frame.line).map_or("", |line| &line.text);
    let filler = commonest(text.chars());
    let other: String =
        text.trim_matches(|c: char| Some(c) == filler || c.is_whitespace() || c == '|').chars().take(20).collect();
    match frame.marks.iter().take(NAMED).map(describe).chain(more).collect::<Vec<_>>().as_slice() {
        [] if other.is_empty() => "no letter".to_owned(),
        [] => format!("\"{other}\""),
        [only] => format!("only {only}"),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}
