//! Readings of the assignment that are free until a spec gives them a price.

use super::ending::{Ending, Kind};
use super::{Case, Charge, Rule};
use crate::engine::probe::Limits;
use crate::kinds::race::study::{Racing, Track};
use crate::kinds::race::transcript::Verdict;

pub static RULES: &[&Rule] = &[
    &SQUARES_FROM_ZERO,
    &LIMITS_REVERSED,
    &SECOND_RACER_FIRST,
    &FINAL_FRAME_MISSING,
    &TRACK_FILLER,
    &TRACK_UNPADDED,
    &TRACK_BORDER,
    &FURTHER_WINS_TIE,
    &LEVEL_TIMEOUT_NOT_TIE,
];

static SQUARES_FROM_ZERO: Rule = Rule {
    id: "squares-from-zero",
    about: "Positions are counted from 0. Free unless a spec lists it.",
    hint: "This assignment numbers the first square 1.",
};

static LIMITS_REVERSED: Rule = Rule {
    id: "limits-reversed",
    about: "The random helper takes the high limit first. Free unless a spec lists it.",
    hint: "This assignment gives the low limit first.",
};

static SECOND_RACER_FIRST: Rule = Rule {
    id: "second-racer-first",
    about: "The racer that the spec lists second moves first. Free unless a spec lists it.",
    hint: "Check the order of the two moves in the race loop.",
};

static FINAL_FRAME_MISSING: Rule = Rule {
    id: "final-frame-missing",
    about: "The final position is not drawn. Free unless a spec lists it.",
    hint: "Check whether the track is drawn after the last move.",
};

static TRACK_FILLER: Rule = Rule {
    id: "track-filler",
    about: "Empty squares are drawn with something other than a space. Free unless a spec lists it.",
    hint: "This assignment leaves empty squares blank.",
};

static TRACK_UNPADDED: Rule = Rule {
    id: "track-unpadded",
    about: "The drawing stops before the last square. Free unless a spec lists it.",
    hint: "This assignment draws every square, also those ahead of the leader.",
};

static TRACK_BORDER: Rule = Rule {
    id: "track-border",
    about: "The track has a border. Free unless a spec lists it.",
    hint: "This assignment draws the squares and nothing else on their line.",
};

static FURTHER_WINS_TIE: Rule = Rule {
    id: "further-wins-tie",
    about: "When both pass the finish in one tick, the further racer wins. Free unless a spec lists it.",
    hint: "In this assignment it does not matter how far past the finish a racer gets.",
};

static LEVEL_TIMEOUT_NOT_TIE: Rule = Rule {
    id: "level-timeout-not-tie",
    about: "A timeout with the racers level is won by one of them. Free unless a spec lists it.",
    hint: "After a timeout there are three cases, not two.",
};

pub fn taken(case: &Case, racing: &Racing, track: &Track, endings: &[Ending]) -> Vec<Charge> {
    let (Some(race), Some(frames)) = (track.races.first(), track.frames.first()) else { return Vec::new() };
    let drawn = frames.get(3).and_then(|frame| race.lines[frame.line].track.as_ref());
    let won = |wanted: &dyn Fn(&Ending) -> bool| {
        endings
            .iter()
            .any(|ending| wanted(ending) && ending.has_right_verdict(case) && ending.verdicts[0].0 != Verdict::Tie)
    };
    let first_die = race.run.ticks.iter().find_map(|tick| tick.draws.first()).map(|draw| draw.address);
    let rolls_first = |racer: usize| {
        racing.moves.odds[racer].paths.iter().any(|path| first_die.is_some_and(|die| path.faces.contains_key(&die)))
    };
    let reversed = case.study.helper.as_ref().is_some_and(|helper| helper.order == Limits::HighFirst);
    let unfinished = frames.last().is_some_and(|frame| frame.states[0].at != race.end) && race.run.finished();
    let equal_finish = |ending: &Ending| ending.kind == Kind::Tie && ending.aims[0] == ending.aims[1];
    let further = won(&|ending| ending.kind == Kind::Tie) && !won(&equal_finish);

    let (drawing, race_loop) = (case.drawing_place(), case.loop_place());
    let liberties = [
        (
            track.first_value == 0,
            &SQUARES_FROM_ZERO,
            "The first square is position 0".to_owned(),
            case.position_place(track, 0),
        ),
        (
            reversed,
            &LIMITS_REVERSED,
            "The high limit comes first".to_owned(),
            case.study.roles.random.map(|method| case.method_place(method)),
        ),
        (
            rolls_first(1) && !rolls_first(0),
            &SECOND_RACER_FIRST,
            format!("{} moves first", case.titled(1)),
            race_loop.clone(),
        ),
        (unfinished, &FINAL_FRAME_MISSING, "The final position is not drawn".to_owned(), race_loop.clone()),
        (
            drawn.is_some_and(|track| track.filler.is_some_and(|filler| filler != ' ')),
            &TRACK_FILLER,
            "Empty squares are not blank".to_owned(),
            drawing.clone(),
        ),
        (
            drawn.is_some_and(|track| (track.width as i64) < case.spec.race.squares),
            &TRACK_UNPADDED,
            "The track is drawn only in part".to_owned(),
            drawing.clone(),
        ),
        (drawn.is_some_and(|track| track.bordered), &TRACK_BORDER, "The track has a border".to_owned(), drawing),
        (
            further,
            &FURTHER_WINS_TIE,
            "When both finish in one tick, the further racer wins".to_owned(),
            race_loop.clone(),
        ),
        (
            won(&|ending| ending.kind == Kind::Timeout(None)),
            &LEVEL_TIMEOUT_NOT_TIE,
            "A level timeout has a winner".to_owned(),
            race_loop,
        ),
    ];
    liberties
        .into_iter()
        .filter(|(taken, ..)| *taken)
        .map(|(_, rule, message, place)| rule.charge(crate::core::Witness::PROVEN, message).at(place))
        .collect()
}
