//! Readings of the assignment that are free until a spec gives them a price.

use super::Rule;
use super::case::RaceCase;
use super::ending::{EndingKind, RaceEnding};
use crate::core::Urgency;
use crate::engine::probe::LimitOrder;
use crate::engine::verdict::Claim;
use crate::kinds::race::reading::{Verdict, commonest};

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
    urgency: Urgency::Behaviour,
    about: "Positions are counted from 0. Free unless a spec lists it.",
    hint: "This assignment numbers the first square 1.",
};

static LIMITS_REVERSED: Rule = Rule {
    id: "limits-reversed",
    urgency: Urgency::Behaviour,
    about: "The random helper takes the high limit first. Free unless a spec lists it.",
    hint: "This assignment gives the low limit first.",
};

static SECOND_RACER_FIRST: Rule = Rule {
    id: "second-racer-first",
    urgency: Urgency::Behaviour,
    about: "The racer that the spec lists second moves first. Free unless a spec lists it.",
    hint: "Check the order of the two moves in the race loop.",
};

static FINAL_FRAME_MISSING: Rule = Rule {
    id: "final-frame-missing",
    urgency: Urgency::Behaviour,
    about: "The final position is not drawn. Free unless a spec lists it.",
    hint: "Check whether the track is drawn after the last move.",
};

static TRACK_FILLER: Rule = Rule {
    id: "track-filler",
    urgency: Urgency::Behaviour,
    about: "Empty squares are drawn with something other than a space. Free unless a spec lists it.",
    hint: "This assignment leaves empty squares blank.",
};

static TRACK_UNPADDED: Rule = Rule {
    id: "track-unpadded",
    urgency: Urgency::Behaviour,
    about: "The drawing stops before the last square. Free unless a spec lists it.",
    hint: "This assignment draws every square, also those ahead of the leader.",
};

static TRACK_BORDER: Rule = Rule {
    id: "track-border",
    urgency: Urgency::Behaviour,
    about: "The track has a border. Free unless a spec lists it.",
    hint: "This assignment draws the squares and nothing else on their line.",
};

static FURTHER_WINS_TIE: Rule = Rule {
    id: "further-wins-tie",
    urgency: Urgency::Behaviour,
    about: "When both pass the finish in one tick, the further racer wins. Free unless a spec lists it.",
    hint: "In this assignment it does not matter how far past the finish a racer gets.",
};

static LEVEL_TIMEOUT_NOT_TIE: Rule = Rule {
    id: "level-timeout-not-tie",
    urgency: Urgency::Behaviour,
    about: "A timeout with the racers level is won by one of them. Free unless a spec lists it.",
    hint: "After a timeout there are three cases, not two.",
};

pub fn taken(case: &RaceCase, endings: &[RaceEnding]) -> Vec<Claim> {
    let race = case.looped().next().filter(|_| case.evidence.is_sharp);
    let (Some(java), Some(inside), Some(race)) = (case.java, case.inside(), race) else { return Vec::new() };
    let track = race.frames.get(race.frames.len() / 2).map_or("", |frame| &race.lines[frame.line].text);
    let filler = commonest(track.chars());
    let is_border = |end: Option<char>| end != filler && end.is_some_and(|c| c.is_ascii_punctuation() || !c.is_ascii());
    let won = |wanted: &dyn Fn(&RaceEnding) -> bool| {
        endings
            .iter()
            .any(|ending| wanted(ending) && ending.has_right_verdict() && ending.said.verdicts[0].0 != Verdict::Tie)
    };
    let is_dead_heat = |ending: &RaceEnding| {
        ending.kind() == EndingKind::Tie && ending.race.last().aim[0] == ending.race.last().aim[1]
    };
    let further_wins = won(&|ending| ending.kind() == EndingKind::Tie) && !won(&is_dead_heat);
    let is_reversed = java.study.helper.as_ref().is_some_and(|helper| helper.order == LimitOrder::HighFirst);
    let hides_the_end = race.finished() && race.frames.last().is_some_and(|frame| frame.state.at != race.last().at);
    let is_unpadded = (1..case.spec.race.squares).contains(&(track.chars().count() as i64));
    let moves_first = format!("{} moves first", case.titled(1));
    let (drawing, race_loop) = (&case.drawing_place(), &case.loop_place());
    let liberties = [
        (inside.first_value == 0, &SQUARES_FROM_ZERO, "The first square is position 0", &case.position_place(0)),
        (is_reversed, &LIMITS_REVERSED, "The high limit comes first", &java.place_of(java.study.roles.random)),
        (inside.first_mover == Some(1), &SECOND_RACER_FIRST, &moves_first, race_loop),
        (hides_the_end, &FINAL_FRAME_MISSING, "The final position is not drawn", race_loop),
        (filler.is_some_and(|filler| filler != ' '), &TRACK_FILLER, "Empty squares are not blank", drawing),
        (is_unpadded, &TRACK_UNPADDED, "The track is drawn only in part", drawing),
        (
            is_border(track.chars().next()) || is_border(track.chars().last()),
            &TRACK_BORDER,
            "The track has a border",
            drawing,
        ),
        (further_wins, &FURTHER_WINS_TIE, "When both finish in one tick, the further racer wins", race_loop),
        (
            won(&|ending| ending.kind() == EndingKind::Timeout(None)),
            &LEVEL_TIMEOUT_NOT_TIE,
            "A level timeout has a winner",
            race_loop,
        ),
    ];
    liberties
        .into_iter()
        .filter(|(taken, ..)| *taken)
        .map(|(_, rule, message, place)| case.claim(rule, message).at(place.clone()))
        .collect()
}
