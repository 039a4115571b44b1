//! Faults at the start of the track.

use super::boundaries::{Ends, START_SQUARE, START_WALL};
use super::case::TrackEnd;
use crate::core::Value;
use crate::core::prose::on_square;
use crate::engine::statistics::Shortfall;
use crate::engine::verdict::Claim;
use crate::kinds::race::counting::OTHER_ALARMS;
use crate::kinds::race::evidence::{Origin, Race, Span, State, Turn};

/// A racer that does not start on the first square, and where it does.
fn wrong_start<'a>(ends: &Ends<'a>) -> Option<(&'a Race, usize, i64)> {
    let evidence = ends.case.evidence;
    let race = evidence.real_races().find(|race| evidence.is_sharp || !race.frames.is_empty())?;
    // Where the start is not drawn, it is worked out from the first step.
    let is_known = |racer: usize| evidence.is_sharp || race.pictures_start || ends.sound[racer];
    (0..2).find_map(|racer| {
        Some((race, racer, race.start[racer].exact().filter(|&square| square != 1 && is_known(racer))?))
    })
}

pub fn square(ends: &Ends) -> Option<Claim> {
    let (case, (race, racer, square)) = (ends.case, wrong_start(ends)?);
    let who = if race.start[0] == race.start[1] {
        "Both racers start".to_owned()
    } else {
        format!("{} starts", case.titled(racer))
    };
    let message = match case.inside().filter(|_| case.evidence.is_sharp).map(|inside| inside.first_value) {
        Some(first) => {
            format!("{who} at position {}, but the first square of your track is position {first}", first + square - 1)
        }
        None => format!("{who} {}; expected the first square", on_square(square)),
    };
    Some(
        case.seen(&START_SQUARE, message, race, None)
            .compare(Value::Square(1), Value::Square(square))
            .near(case.position_place(racer)),
    )
}

/// A step that heads behind the start.
struct Slip<'a> {
    race: &'a Race,
    turn: usize,
    racer: usize,
    aim: Span,
    landed: Span,
}

fn slips<'a>(ends: &Ends<'a>) -> Vec<Slip<'a>> {
    let turns =
        ends.case.evidence.turns().flat_map(|(race, index, turn)| [0, 1].map(|racer| (race, index, turn, racer)));
    // The wall may stand in the loop, which members that are called apart do not pass.
    let has_a_loop = ends.case.looped().next().is_some();
    let slipping =
        turns.filter(|(race, ..)| !has_a_loop || race.origin != Origin::Apart).filter(|(race, index, turn, racer)| {
            turn.seen && turn.aim[*racer].high < 1 && turn.before[*racer].low >= 1 && !race.fails_in(Some(*index))
        });
    let slip = |(race, index, turn, racer): (&'a Race, usize, &'a Turn, usize)| {
        let mut landed = turn.after[racer];
        // A program may put the racer back only before its next move, which then shows where it really was.
        if landed.high < 1 && ends.case.evidence.is_sharp {
            let next = race.turns.get(index + 1)?;
            let ((from, to), aim) = (next.stride(racer)?, next.aim[racer].low);
            landed = (aim > from).then_some(Span::of(to - (aim - from)))?;
        }
        Some(Slip { race, turn: index, racer, aim: turn.aim[racer], landed })
    };
    slipping.filter_map(slip).collect()
}

pub fn wall(ends: &Ends) -> Option<Claim> {
    let (case, slips) = (ends.case, slips(ends));
    // A racer that starts where its slips end has one mistake, not two.
    let wrong_start = wrong_start(ends).map(|(.., square)| square);
    let from = |slip: &Slip| slip.race.turns[slip.turn].before[slip.racer].low;
    // A wrong row of a move may go back where no wall was needed, so the wall must fail its other rows too.
    let always_fails = |slip: &Slip| {
        let mut alike = slips.iter().filter(|other| (other.racer, other.aim) == (slip.racer, slip.aim));
        case.evidence.is_sharp
            && case.tables[slip.racer].allows(slip.aim.low - from(slip))
            && alike.all(|other| !other.landed.holds(1))
    };
    let is_wrong = |slip: &&Slip| !slip.landed.holds(1) && !wrong_start.is_some_and(|start| slip.landed.holds(start));
    let failure = ends.failure_at(|edge| if let TrackEnd::Start(racer) = edge { Some(racer) } else { None });
    if let Some((race, failure, racer)) = failure.filter(|_| wrong_start.is_none()) {
        let message = format!("When {} slips behind the start, the program {}", case.the(racer), failure.what);
        return Some(case.seen(&START_WALL, message, race, failure.turn).fails_at(failure.place.clone()));
    }
    if let Some(slip) = slips.iter().filter(is_wrong).find(|slip| ends.sound[slip.racer] || always_fails(slip)) {
        let back = slip
            .aim
            .exact()
            .filter(|_| case.evidence.is_sharp)
            .map_or(String::new(), |aim| format!(" {}", from(slip) - aim));
        let actual = slip.landed.exact().map_or("off the track".to_owned(), on_square);
        let message = format!(
            "When {} slips back{back} from square {}, it ends {actual}; expected square 1{}",
            case.the(slip.racer),
            from(slip),
            case.numbering()
        );
        return Some(
            case.seen(&START_WALL, message, slip.race, Some(slip.turn))
                .compare(Value::Square(1), slip.landed.exact().map_or(Value::Described(actual), Value::Square))
                .near(case.move_place(slip.racer)),
        );
    }
    let drawn_too_soon = || {
        let is_behind = |state: &State, racer: usize| ends.sound[racer] && state.behind_start(racer);
        let (race, frame, racer) = ends.hidden_letter(is_behind, 1..=1)?;
        let message =
            format!("When {} slips behind the start, the track is drawn before it is put back", case.the(racer));
        Some(case.seen_in(&START_WALL, message, race, frame).near(case.move_place(racer)))
    };
    let strays = || Some(ends.stray_near(TrackEnd::Start)?.claim(case, &START_WALL));
    let by_counting = || {
        (0..2).filter(|&racer| ends.sound[racer] && ends.drawing_is_sound).find_map(|racer| counted_slips(ends, racer))
    };
    wrong_start.is_none().then(|| drawn_too_soon().or_else(strays).or_else(by_counting))?
}

/// Frames alone show some wrong walls only in how often a racer is on the first square.
fn counted_slips(ends: &Ends, racer: usize) -> Option<Claim> {
    let (case, table) = (ends.case, &ends.case.tables[racer]);
    let mut tests: [(Shortfall, Option<(&Race, usize)>); 2] = Default::default();
    for (race, index, turn) in case.evidence.turns().filter(|(race, ..)| race.origin == Origin::Chance) {
        let Some((from, to)) = turn.stride(racer).filter(|(from, _)| (1..=table.back).contains(from)) else { continue };
        let (test, example) = &mut tests[usize::from(from > 1)];
        let is_event = |to: i64| (to == 1) != (from == 1);
        if !case.course.is_home(&turn.state(), 1 - racer) {
            test.record(table.chance(from, is_event), is_event(to));
            *example = example.or((to <= from).then_some((race, index)));
        }
    }
    let words = [
        ("leaves the first square", "it lingers behind the start"),
        ("slips back to the first square", "slips stop short of it"),
    ];
    let ((test, example), (event, cause)) =
        tests.into_iter().zip(words).find(|((test, _), _)| test.refutation(OTHER_ALARMS).is_some())?;
    let witness = test.refutation(OTHER_ALARMS)?;
    let message =
        format!("{} {event} {} times where about {:.0} are due: {cause}", case.titled(racer), test.seen, test.expected);
    example.map(|(race, turn)| {
        case.seen(&START_WALL, message, race, Some(turn)).given(witness).near(case.move_place(racer))
    })
}
