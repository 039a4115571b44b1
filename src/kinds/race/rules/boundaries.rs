//! The two ends of the track, and what their rules share.

use crate::core::Urgency;
use std::ops::RangeInclusive;

use super::case::{RaceCase, TrackEnd, signed};
use super::{Rule, Scorecard, finish, start};
use crate::core::prose::on_square;
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::{Failure, Frame, Race, RacePart, State};
use crate::kinds::race::reading::Who;

pub static RULES: &[&Rule] = &[&START_SQUARE, &START_WALL, &FINISH_SQUARE, &OVERSHOOT];

pub static START_SQUARE: Rule = Rule {
    id: "start-square",
    urgency: Urgency::Hides,
    about: "A racer does not start on the first square. Counting from 0 or from 1 is free.",
    hint: "Decide whether your first square is 0 or 1, and use that everywhere.",
};

pub static START_WALL: Rule = Rule {
    id: "start-wall",
    urgency: Urgency::Behaviour,
    about: "A slip behind the start does not end on the first square.",
    hint: "After each slip, check whether the racer has left the track, and compare that check with the square \
        where it starts.",
};

pub static FINISH_SQUARE: Rule = Rule {
    id: "finish-square",
    urgency: Urgency::Hides,
    about: "The race is won on another square than the last. Endings are then judged against the program's own \
        finish.",
    hint: "Count the squares from your start to your finish, both included, and check > against >=.",
};

pub static OVERSHOOT: Rule = Rule {
    id: "overshoot",
    urgency: Urgency::Behaviour,
    about: "A jump onto or past the finish crashes the program, or one past it hides the racer's letter or draws it \
            past the last square.",
    hint: "A racer near the end can jump beyond the last square. Decide where it should stand before the track \
        is drawn.",
};

/// What the ends of the track have already paid for, so that endings do not pay again.
#[derive(Default)]
pub struct Charged {
    pub start: bool,
    pub finish: bool,
    pub overshoot: bool,
}

pub struct Ends<'a> {
    pub case: &'a RaceCase<'a>,
    /// Whose move is right in the middle of the track. The others' would echo here.
    pub sound: [bool; 2],
    pub drawing_is_sound: bool,
}

pub fn judge(ends: &Ends, card: &mut Scorecard) -> Charged {
    let case = ends.case;
    if case.evidence.real_races().next().is_none() {
        card.unknown(RULES, "The racers could not be steered to the ends of the track.");
        return Charged::default();
    }
    let (finish, overshoot) = (finish::square(ends), finish::overshoot(ends));
    let near_start: Vec<Claim> = start::square(ends).into_iter().chain(start::wall(ends)).collect();
    let finish_moved = finish.is_some() || case.course.last != case.spec.race.squares;
    let charged = Charged { start: !near_start.is_empty(), finish: finish_moved, overshoot: overshoot.is_some() };
    card.extend(finish.into_iter().chain(overshoot));
    let loops_elsewhere = case.java.is_some_and(|java| {
        let mut loops = (0..java.program.points.len()).filter(|&point| java.program.points[point].parent.is_some());
        loops.any(|point| Some(java.program.method(point).point) != java.study.roles.draw)
    });
    if charged.start && loops_elsewhere && case.looped().next().is_none() {
        card.unknown(RULES, "The race loop does not work, and it may be what keeps the racers on the track.");
    } else {
        card.extend(near_start);
    }
    charged
}

/// A step that ended elsewhere than it was heading, although both racers stayed on the track.
pub struct MissedAim<'a> {
    pub race: &'a Race,
    pub turn: usize,
    pub racer: usize,
    pub from: i64,
    pub aim: i64,
    pub landed: i64,
}

impl<'a> MissedAim<'a> {
    pub fn all(case: &'a RaceCase) -> impl Iterator<Item = MissedAim<'a>> {
        let astray = case.evidence.turns().filter(|(_, _, turn)| turn.aim != turn.after);
        let is_on_track = |state: State| case.edge(&state).is_none();
        let clean = astray.filter(move |(race, index, turn)| {
            is_on_track(State { at: turn.before, aim: turn.aim }) && !race.fails_in(Some(*index))
        });
        clean.flat_map(|(race, index, turn)| {
            (0..2).filter_map(move |racer| {
                let ((from, landed), aim) = (turn.stride(racer)?, turn.aim[racer].exact()?);
                (aim != landed).then_some(MissedAim { race, turn: index, racer, from, aim, landed })
            })
        })
    }

    /// The end of the track whose test may have caught it.
    pub fn near(&self, case: &RaceCase) -> Option<TrackEnd> {
        let is_near_finish = self.aim.max(self.landed) + 1 >= case.course.last.min(case.course.finish[self.racer]);
        (self.from.min(self.landed) <= 2)
            .then_some(TrackEnd::Start(self.racer))
            .or(is_near_finish.then_some(TrackEnd::Finish(self.racer)))
    }

    pub fn claim(&self, case: &RaceCase, rule: &'static Rule) -> Claim {
        let MissedAim { racer, from, aim, landed, .. } = *self;
        let (step, who, landed) = (signed(aim - from), case.the(racer), on_square(landed));
        let message = format!(
            "A step of {step} from square {from} leaves {who} {landed}; expected square {aim}{}",
            case.numbering()
        );
        case.seen(rule, message, self.race, Some(self.turn)).near(case.move_place(racer))
    }
}

impl Ends<'_> {
    pub fn stray_near(&self, edge: fn(usize) -> TrackEnd) -> Option<MissedAim<'_>> {
        MissedAim::all(self.case)
            .find(|stray| self.sound == [true; 2] && stray.near(self.case) == Some(edge(stray.racer)))
    }

    /// The first failure at an end of the track, unless the same code also fails on the track.
    pub fn failure_at(&self, wanted: impl Fn(TrackEnd) -> Option<usize>) -> Option<(&Race, &Failure, usize)> {
        let failures = || {
            self.case.evidence.failures().map(|(race, failure)| (race, failure, self.case.edge_in(race, failure.turn)))
        };
        let anyway: Vec<&Failure> =
            failures().filter(|(.., edge)| edge.is_none()).map(|(_, failure, _)| failure).take(200).collect();
        let is_its_own = |failure: &Failure| {
            !matches!(failure.part, RacePart::Move(racer) if !self.sound[racer])
                && anyway.iter().all(|other| other.place != failure.place)
        };
        failures()
            .find_map(|(race, failure, edge)| Some((race, failure, wanted(edge?).filter(|_| is_its_own(failure))?)))
    }

    /// A frame in which a racer that is `off` the track is not on `squares`, although it is drawn when it lands there.
    pub fn hidden_letter(
        &self,
        off: impl Fn(&State, usize) -> bool,
        squares: RangeInclusive<i64>,
    ) -> Option<(&Race, &Frame, usize)> {
        let hidden = |racer: usize| {
            let drawn_on = |frame: &Frame| {
                frame
                    .marks
                    .iter()
                    .filter(|(who, _)| *who != Who::Racer(1 - racer))
                    .map(|(_, square)| *square)
                    .collect::<Vec<i64>>()
            };
            let is_alone = |state: &State| !squares.contains(&state.at[1 - racer].low) && !off(state, 1 - racer);
            let frames = || {
                self.case.evidence.frames().filter(|(race, frame)| is_alone(&frame.state) && !race.fails_in(frame.turn))
            };
            let square = |frame: &Frame| frame.state.at[racer].low;
            let landed = || {
                frames()
                    .map(|(_, frame)| frame)
                    .filter(|frame| !off(&frame.state, racer) && squares.contains(&square(frame)))
            };
            let furthest = landed().map(square).max();
            let controls: Vec<Vec<i64>> =
                landed().filter(|frame| Some(square(frame)) == furthest).map(drawn_on).collect();
            // A drawing that is off by a square may put the letter wherever it does for the last square.
            let is_drawn = |frame: &Frame| {
                drawn_on(frame)
                    .iter()
                    .any(|square| squares.contains(square) || controls.iter().any(|each| each.contains(square)))
            };
            let (race, frame) = frames().find(|(_, frame)| off(&frame.state, racer) && !is_drawn(frame))?;
            let is_drawn_there =
                controls.iter().all(|each| each.len() == 1 && each[0].abs_diff(furthest.unwrap_or(0)) <= 1);
            (is_drawn_there && (furthest.is_some() || self.drawing_is_sound)).then_some((race, frame, racer))
        };
        (0..2).find_map(hidden)
    }
}
