//! The two ends of the track.

use super::case::{Edge, Part, signed};
use super::{Case, Charge, Rule, Scorecard};
use crate::engine::probe::Fault;
use crate::kinds::race::study::frames::{Frame, State};
use crate::kinds::race::study::{Finish, Race, Racing, Slip, Track};
use crate::kinds::race::transcript::Who;

pub static RULES: &[&Rule] = &[&START_SQUARE, &START_WALL, &FINISH_SQUARE, &OVERSHOOT];

pub static START_SQUARE: Rule = Rule {
    id: "start-square",
    about: "A racer does not start on the first square. Counting from 0 or from 1 is free.",
    hint: "Decide whether your first square is 0 or 1, and use that everywhere.",
};

pub static START_WALL: Rule = Rule {
    id: "start-wall",
    about: "A slip behind the start does not end on the first square.",
    hint: "After each slip, check whether the racer has left the track, and compare that check with the square \
        where it starts.",
};

pub static FINISH_SQUARE: Rule = Rule {
    id: "finish-square",
    about: "The race is won on another square than the last. Endings are then judged against the program's own \
        finish.",
    hint: "Count the squares from your start to your finish, both included, and check > against >=.",
};

pub static OVERSHOOT: Rule = Rule {
    id: "overshoot",
    about: "A jump past the finish crashes the program, hides the racer's letter or draws it past the last \
        square.",
    hint: "A racer near the end can jump beyond the last square. Decide where it should stand before the track \
        is drawn.",
};

/// What the ends of the track have already paid for, so that endings do not pay again.
#[derive(Default)]
pub struct Charged {
    pub finish: bool,
    pub overshoot: bool,
}

/// `sound` tells whose move is right in the middle of the track.
pub fn judge(case: &Case, racing: &Racing, sound: [bool; 2], card: &mut Scorecard) -> Charged {
    let items = card.items_of(RULES);
    let Some(track) = racing.looped.as_ref().or(racing.apart.as_ref()) else {
        let reason = "The racers could not be steered to the ends of the track.";
        items.iter().for_each(|item| card.undecided(item, reason));
        return Charged::default();
    };
    let ends = Ends { case, track, sound };
    let finish = ends.finish();
    let overshoot = ends.overshoot();
    let charged = Charged {
        finish: finish.is_some() || case.last_square(track) != case.spec.race.squares,
        overshoot: overshoot.is_some(),
    };
    card.extend(finish.into_iter().chain(overshoot));

    // A racer that starts where its slips end has one mistake, not two.
    let start = track.races.first().map_or([1; 2], |race| race.start);
    let near_start = ends.start().into_iter().chain(ends.wall(start.into_iter().find(|&square| square != 1)));
    let near_start: Vec<Charge> = near_start.collect();
    let loops_elsewhere = case.program.points.iter().enumerate().any(|(point, inside)| {
        inside.parent.is_some() && Some(case.program.method(point).point) != case.study.roles.draw
    });
    if racing.looped.is_none() && loops_elsewhere && !near_start.is_empty() {
        let reason = "The race loop does not work, and it may be what keeps the racers on the track.";
        items.iter().for_each(|item| card.undecided(item, reason));
    } else {
        card.extend(near_start);
    }
    charged
}

struct Ends<'a> {
    case: &'a Case<'a>,
    track: &'a Track,
    sound: [bool; 2],
}

impl Ends<'_> {
    fn start(&self) -> Option<Charge> {
        let race = self.track.races.first()?;
        let racer = (0..2).find(|&racer| race.start[racer] != 1)?;
        let (first, direction) = (self.track.first_value, race.start[racer] - 1);
        let who = if race.start[0] == race.start[1] {
            "Both racers start".to_owned()
        } else {
            format!("{} starts", self.case.titled(racer))
        };
        let message =
            format!("{who} at position {}, but the rest of your program counts from {first}", first + direction);
        Some(
            self.case
                .shown(START_SQUARE.charge(crate::core::Witness::PROVEN, message), race, None)
                .at(self.case.position_place(self.track, racer)),
        )
    }

    fn wall(&self, wrong_start: Option<i64>) -> Option<Charge> {
        let case = self.case;
        let slips = self.track.slips();
        let legal = |racer: usize, step: Option<i64>| {
            step.is_some_and(|step| case.spec.racer(racer).step_odds().contains_key(&step))
        };
        // A wrong row of a move may go back where no wall was needed, so the wall must fail its other rows too.
        let always = |slip: &Slip| {
            let alike = slips.iter().filter(|other| (other.racer, other.aim) == (slip.racer, slip.aim));
            alike.into_iter().all(|other| other.landed != 1)
        };
        let wrong = slips.iter().find(|slip| {
            let judged = self.sound[slip.racer]
                || slip.aim < 1 && legal(slip.racer, slip.race.turns[slip.turn].step[slip.racer]) && always(slip);
            judged && slip.landed != slip.aim.max(1) && Some(slip.landed) != wrong_start
        });
        let fault = self.fault_at(|edge| matches!(edge, Edge::Start(_))).filter(|_| wrong_start.is_none());
        let charge = if let Some((race, tick, fault, Edge::Start(racer))) = fault {
            let message =
                format!("When {} slips behind the start, the program {}", case.the(racer), case.trouble(fault));
            case.shown(START_WALL.charge(crate::core::Witness::PROVEN, message).at(fault.place.clone()), race, tick)
        } else if let Some(slip) = wrong {
            let from = slip.race.turns[slip.turn].before[slip.racer];
            let (who, back, wanted) = (case.the(slip.racer), from - slip.aim, slip.aim.max(1));
            let message = format!(
                "When {who} slips back {back} from square {from}, it ends on square {}; expected {wanted}",
                slip.landed
            );
            let charge = START_WALL
                .charge(crate::core::Witness::PROVEN, message + &self.numbering())
                .at(case.move_place(slip.racer));
            case.shown(
                charge.compare(format!("square {wanted}"), format!("square {}", slip.landed)),
                slip.race,
                Some(slip.turn),
            )
        } else if let Some((race, frame, racer)) =
            self.hidden_letter(|state, racer| self.sound[racer] && state.behind_start(racer), 1..=1)
        {
            wrong_start.is_none().then_some(())?;
            let message = format!("When {} slips behind the start, it is drawn before it is put back", case.the(racer));
            case.shown_up_to(
                START_WALL.charge(crate::core::Witness::PROVEN, message).at(case.move_place(racer)),
                race,
                frame.line,
                frame.tick,
            )
        } else {
            self.stray_step(&START_WALL, |aim| aim * 2 <= case.spec.race.squares).filter(|_| wrong_start.is_none())?
        };
        Some(charge)
    }

    fn finish(&self) -> Option<Charge> {
        let (case, last) = (self.case, self.case.last_square(self.track));
        let finish = self.track.finish?;
        let message = |racer: usize| match finish[racer] {
            Finish::At(square) if square != last => {
                let who = if finish[0] == finish[1] { "a racer".to_owned() } else { case.the(racer) };
                Some((format!("The race ends when {who} reaches square {square}; expected {last}"), square))
            }
            Finish::Stuck(square) if square < last && self.sound[racer] => Some((
                format!("{} can never get past square {square}; the finish is {last}", case.titled(racer)),
                square,
            )),
            _ => None,
        };
        let Some((racer, (message, square))) = (0..2).find_map(|racer| Some((racer, message(racer)?))) else {
            return self.stray_step(&FINISH_SQUARE, |aim| aim * 2 > last);
        };
        let place = if finish[racer].square().is_some() { case.loop_place() } else { case.move_place(racer) };
        let charge = FINISH_SQUARE
            .charge(crate::core::Witness::PROVEN, message + &self.numbering())
            .compare(format!("square {last}"), format!("square {square}"));
        let race = self.track.race(&format!("{}-wins", case.spec.racer_id(racer)))?;
        Some(case.shown(charge.at(place), race, Some(race.turns.len())))
    }

    fn overshoot(&self) -> Option<Charge> {
        let (case, last) = (self.case, self.case.last_square(self.track));
        let finish = self.track.finish?.map(|finish| finish.square().unwrap_or(last));
        let lands_safely = |racer: usize| {
            let landing = self.track.race(&format!("{}-wins", case.spec.racer_id(racer)));
            landing
                .is_some_and(|race| race.faults().all(|(tick, _)| tick.is_none_or(|tick| tick + 1 < race.turns.len())))
        };
        let fault = self.fault_at(|edge| matches!(edge, Edge::Finish(racer) if lands_safely(racer)));
        if let Some((race, tick, fault, Edge::Finish(racer))) = fault {
            let message =
                format!("When {} jumps past the finish, the program {}", case.the(racer), case.trouble(fault));
            return Some(case.shown(
                OVERSHOOT.charge(crate::core::Witness::PROVEN, message).at(fault.place.clone()),
                race,
                tick,
            ));
        }
        let falls_short = self.turns().find(|&(race, index, racer)| {
            let turn = &race.turns[index];
            self.sound[racer] && turn.aim(racer) > finish[racer] && turn.after[racer] < finish[racer].min(last)
        });
        if let Some((race, index, racer)) =
            falls_short.filter(|&(.., racer)| self.track.finish.is_some_and(|all| all[racer].square().is_some()))
        {
            let message = format!(
                "When {} jumps past the finish, it ends on square {}",
                case.the(racer),
                race.turns[index].after[racer]
            );
            return Some(case.shown(
                OVERSHOOT.charge(crate::core::Witness::PROVEN, message).at(case.move_place(racer)),
                race,
                Some(index),
            ));
        }
        // A racer that cannot end the race is seen past the finish only because the race goes on.
        let ends = |racer: usize| self.track.finish.is_some_and(|finish| finish[racer] != Finish::Never);
        let past = |state: &State, racer: usize| ends(racer) && state.past(racer, finish[racer]);
        let squares = finish[0].min(finish[1]).min(last)..=finish[0].max(finish[1]).max(last);
        let (race, frame, racer) = self.hidden_letter(past, squares)?;
        let letter = frame.marks.iter().find(|mark| mark.who == self.track.layout.letter_of(racer));
        let actual = letter.map_or("not drawn".to_owned(), |mark| {
            format!("drawn on square {}", self.track.layout.square_at(mark.column))
        });
        let charge = OVERSHOOT.charge(
            crate::core::Witness::PROVEN,
            format!("When {} jumps past the finish, its letter is {actual}", case.the(racer)),
        );
        let charge = charge.compare(format!("drawn on square {last}"), actual).at(case.move_place(racer));
        Some(case.shown_up_to(charge, race, frame.line, frame.tick))
    }

    /// The first fault at an end of the track, unless the same part also fails on the track.
    fn fault_at(&self, wanted: impl Fn(Edge) -> bool) -> Option<(&Race, Option<usize>, &Fault, Edge)> {
        let faults = || {
            let all =
                self.track.races.iter().flat_map(|race| race.faults().map(move |(tick, fault)| (race, tick, fault)));
            all.map(|(race, tick, fault)| (race, tick, fault, self.case.edge(self.track, race, tick)))
        };
        let anyway: Vec<&Fault> =
            faults().filter(|(.., edge)| edge.is_none()).map(|(_, _, fault, _)| fault).take(200).collect();
        let its_own = |fault: &Fault| {
            let unsound_move = matches!(self.case.part(fault), Part::Move(racer) if !self.sound[racer]);
            !unsound_move && anyway.iter().all(|other| other.place != fault.place)
        };
        faults().find_map(|(race, tick, fault, edge)| {
            Some((race, tick, fault, edge.filter(|&edge| wanted(edge) && its_own(fault))?))
        })
    }

    /// A frame in which a racer that is `off` the track is not on `squares`, although it is drawn when it lands there.
    fn hidden_letter(
        &self,
        off: impl Fn(&State, usize) -> bool,
        squares: std::ops::RangeInclusive<i64>,
    ) -> Option<(&Race, &Frame, usize)> {
        let layout = self.track.layout;
        let drawn_on = |frame: &Frame, racer: usize, squares: &std::ops::RangeInclusive<i64>| {
            let own = frame.marks.iter().filter(|mark| mark.who == layout.letter_of(racer) || mark.who == Who::Both);
            own.into_iter().any(|mark| squares.contains(&layout.square_at(mark.column)))
        };
        let alone = |state: &State, racer: usize| !squares.contains(&state.at[1 - racer]) && !off(state, 1 - racer);
        let hidden = |racer: usize| {
            let frames = || self.track.all_frames().filter(|(_, frame)| alone(&frame.states[0], racer));
            let landed = |frame: &Frame| !off(&frame.states[0], racer) && squares.contains(&frame.states[0].at[racer]);
            let controls = || frames().map(|(_, frame)| frame).filter(|frame| landed(frame));
            let furthest = controls().map(|frame| frame.states[0].at[racer]).max()?;
            let mut controls = controls().filter(|frame| frame.states[0].at[racer] == furthest);
            controls.all(|frame| drawn_on(frame, racer, &squares)).then_some(())?;
            let elsewhere = |frame: &Frame| {
                frame
                    .states
                    .iter()
                    .any(|state| !off(state, racer) && drawn_on(frame, racer, &(state.at[racer]..=state.at[racer])))
            };
            let (race, frame) = frames().find(|(_, frame)| {
                off(&frame.states[0], racer) && !drawn_on(frame, racer, &squares) && !elsewhere(frame)
            })?;
            Some((race, frame, racer))
        };
        (0..2).find_map(hidden)
    }

    fn turns(&self) -> impl Iterator<Item = (&Race, usize, usize)> {
        let races = self.track.races.iter().filter(|race| race.read_in_full);
        let seen = races.flat_map(|race| {
            (0..race.turns.len().min(race.run.ticks.len().saturating_sub(1))).map(move |index| (race, index))
        });
        let clean = seen.filter(|(race, index)| race.run.ticks[*index].faults.is_empty());
        clean.flat_map(|(race, index)| [(race, index, 0), (race, index, 1)])
    }

    /// A sound move that goes astray on squares where no end of the track should matter.
    fn stray_step(&self, rule: &'static Rule, wanted: impl Fn(i64) -> bool) -> Option<Charge> {
        let (race, index, racer) = self.turns().find(|&(race, index, racer)| {
            let turn = &race.turns[index];
            let state = State { at: turn.before, aim: [turn.aim(0), turn.aim(1)] };
            let on_track = Edge::of(self.case, self.track, &state).is_none();
            self.sound == [true; 2] && on_track && wanted(turn.aim(racer)) && turn.after[racer] != turn.aim(racer)
        })?;
        let turn = &race.turns[index];
        let (from, aim, landed) = (turn.before[racer], turn.aim(racer), turn.after[racer]);
        let message = format!(
            "A step of {} takes {} from square {from} to {landed}; expected {aim}",
            signed(aim - from),
            self.case.the(racer)
        );
        Some(self.case.shown(
            rule.charge(crate::core::Witness::PROVEN, message + &self.numbering()).at(self.case.move_place(racer)),
            race,
            Some(index),
        ))
    }

    fn numbering(&self) -> String {
        match self.track.first_value {
            1 => String::new(),
            value => format!(" (your position {value} is square 1)"),
        }
    }
}
