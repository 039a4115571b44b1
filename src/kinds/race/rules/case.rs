//! The evidence on one program, and the words in which rules speak of it.

use super::Charge;
use crate::core::Place;
use crate::core::report::{Replay, ReplayTick};
use crate::engine::probe::{Fault, FaultKind, PointId, Program, Run};
use crate::engine::source::Facts;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::study::frames::{State, states};
use crate::kinds::race::study::{Finish, ORDINARY, Race, Study, Track};
use crate::kinds::race::transcript::Line;

const EXCERPT_LINES: usize = 9;
const EXCERPT_WIDTH: usize = 240;
const REPLAY_TICKS: usize = 300;

pub struct Case<'a> {
    pub spec: &'a RaceSpec,
    pub facts: &'a Facts,
    pub program: &'a Program,
    pub study: &'a Study,
}

/// What was running when a fault struck.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Drawing,
    Move(usize),
    Race,
}

/// An end of the track that a racer has gone past.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Start(usize),
    Finish(usize),
}

impl Edge {
    pub fn of(case: &Case, track: &Track, state: &State) -> Option<Edge> {
        let end = |racer: usize| match track.finish.map(|finish| finish[racer]) {
            Some(Finish::At(square) | Finish::Stuck(square)) => square.min(case.last_square(track)),
            _ => case.last_square(track),
        };
        let past = (0..2).find(|&racer| state.past(racer, end(racer))).map(Edge::Finish);
        past.or((0..2).find(|&racer| state.behind_start(racer)).map(Edge::Start))
    }
}

impl Case<'_> {
    /// The spec's, unless the program follows a wrong constant of its own, which a source rule charges.
    pub fn last_square(&self, track: &Track) -> i64 {
        let followed = |length: &i64| track.finish.is_none_or(|finish| finish.contains(&Finish::At(*length)));
        self.track_constant().filter(followed).unwrap_or(self.spec.race.squares)
    }

    fn track_constant(&self) -> Option<i64> {
        self.facts.constant_value(self.spec.class.as_ref()?.track_constant.as_ref()?)
    }

    /// Where a racer wins by the program's own lights.
    pub fn finish_square(&self, track: &Track, racer: usize) -> i64 {
        let own = |racer: usize| track.finish?[racer].square();
        own(racer).or(own(1 - racer)).unwrap_or(self.last_square(track))
    }

    pub fn edge(&self, track: &Track, race: &Race, tick: Option<usize>) -> Option<Edge> {
        states(race, tick, true).iter().find_map(|state| Edge::of(self, track, state))
    }

    pub fn part(&self, fault: &Fault) -> Part {
        let (roles, running) = (&self.study.roles, self.program.methods_at(fault));
        let within = |role: Option<PointId>| role.is_some_and(|method| running.contains(&method));
        let drawing = roles.draw.filter(|method| !self.study.drivers.contains(method));
        let of_drawing = ["OutOfBounds", "Format", "IllegalArgument"].iter().any(|kind| fault.exception.contains(kind));
        let in_the_loop = || running.last() == self.study.drivers.last() && self.study.race_loop.is_some();
        if let Some(racer) = (0..2).find(|&racer| within(roles.moves[racer])) {
            Part::Move(racer)
        } else if within(drawing)
            || drawing.is_none() && in_the_loop() && (of_drawing || fault.kind == FaultKind::Flood)
        {
            Part::Drawing
        } else {
            Part::Race
        }
    }

    /// What a fault does, to follow the name of who does it.
    pub fn trouble(&self, fault: &Fault) -> String {
        fault.describe(&self.spec.limits)
    }

    /// "the tortoise"
    pub fn the(&self, racer: usize) -> String {
        format!("the {}", self.spec.racer(racer).name.to_lowercase())
    }

    /// "The tortoise"
    pub fn titled(&self, racer: usize) -> String {
        self.the(racer).replacen('t', "T", 1)
    }

    pub fn standing(&self, squares: [i64; 2]) -> String {
        match squares {
            [first, second] if first == second => format!("both are on square {first}"),
            [first, second] => format!("{} is on square {first} and {} on {second}", self.the(0), self.the(1)),
        }
    }

    /// Begins a sentence about a racer's move.
    pub fn mover(&self, racer: usize) -> String {
        let named = self.study.roles.moves[racer].map(|method| self.program.method(method).name.clone());
        named.unwrap_or_else(|| format!("{}'s move", self.titled(racer)))
    }

    /// Begins a sentence about the drawing.
    pub fn drawer(&self) -> String {
        self.study.roles.draw.map_or("The drawing".to_owned(), |method| self.program.method(method).name.clone())
    }

    pub fn method_place(&self, method: PointId) -> Place {
        let body = &self.program.points[method].place;
        let declared = self.facts.classes().flat_map(|class| class.methods.iter().chain(&class.constructors));
        let above =
            declared.map(|method| &method.place).filter(|place| place.file == body.file && place.line <= body.line);
        above.max_by_key(|place| place.line).unwrap_or(body).clone()
    }

    pub fn loop_place(&self) -> Option<Place> {
        let constructor = || Some(self.facts.race_class()?.no_argument_constructor()?.place.clone());
        self.study.race_loop.map(|point| self.program.points[point].place.clone()).or_else(constructor)
    }

    pub fn move_place(&self, racer: usize) -> Option<Place> {
        self.study.roles.moves[racer].map(|method| self.method_place(method)).or_else(|| self.loop_place())
    }

    pub fn drawing_place(&self) -> Option<Place> {
        self.study.roles.draw.map(|method| self.method_place(method)).or_else(|| self.loop_place())
    }

    pub fn position_place(&self, track: &Track, racer: usize) -> Option<Place> {
        let name = track.variables[racer].split('[').next()?;
        let declared = self.facts.variables().find(|(_, variable)| variable.name == name);
        declared.map(|(_, variable)| variable.place.clone()).or_else(|| self.loop_place())
    }

    /// The statement that printed a line.
    pub fn printed_at(&self, race: &Race, line: usize) -> Option<Place> {
        self.program.place_of(race.run.printed_by(race.lines[line].offset))
    }

    /// Adds the run behind a charge, up to the end of a tick.
    pub fn shown(&self, charge: Charge, race: &Race, tick: Option<usize>) -> Charge {
        let end = tick.map_or(race.lines_of(0).start, |tick| race.lines_of(tick).end);
        self.with_run(charge, race, end, tick)
    }

    pub fn shown_up_to(&self, charge: Charge, race: &Race, line: usize, tick: Option<usize>) -> Charge {
        self.with_run(charge, race, line + 1, tick)
    }

    pub fn shown_in_ordinary_run(&self, charge: Charge) -> Charge {
        let ordinary = &self.study.ordinary;
        charge.scenario(ORDINARY).excerpt(excerpt(&ordinary.run, &ordinary.lines))
    }

    fn with_run(&self, charge: Charge, race: &Race, lines: usize, tick: Option<usize>) -> Charge {
        let turns = race.turns.iter().take(tick.map_or(0, |tick| tick + 1)).map(|turn| turn.after);
        let all: Vec<[i64; 2]> = [race.start].into_iter().chain(turns).collect();
        let moving = (0..all.len()).filter(|&tick| tick == 0 || tick + 1 == all.len() || all[tick] != all[tick - 1]);
        let mut ticks: Vec<ReplayTick> =
            moving.map(|tick| ReplayTick { tick, squares: all[tick], line: None }).collect();
        ticks.drain(
            (REPLAY_TICKS / 2).min(ticks.len())
                ..ticks.len().saturating_sub(REPLAY_TICKS / 2).max((REPLAY_TICKS / 2).min(ticks.len())),
        );
        let racers = [0, 1].map(|racer| self.spec.racer(racer));
        let (names, letters) = (racers.map(|racer| racer.name.clone()), racers.map(|racer| racer.letter));
        let replay = Replay { squares: self.spec.race.squares, names, letters, ticks };
        charge
            .scenario(&race.name)
            .excerpt(excerpt(&race.run, &race.lines[..lines.min(race.lines.len())]))
            .replay(replay)
    }
}

/// The last lines, back to where the middle of a long race was left unread.
fn excerpt(run: &Run, lines: &[Line]) -> Vec<String> {
    let follows = |a: &Line, b: &Line| run.output[a.offset..b.offset].trim_end().lines().nth(1).is_none();
    let last = lines[lines.len().saturating_sub(EXCERPT_LINES)..].chunk_by(follows).next_back().unwrap_or_default();
    last.iter().map(|line| line.text.trim_end().chars().take(EXCERPT_WIDTH).collect()).collect()
}

pub fn signed(step: i64) -> String {
    if step > 0 { format!("+{step}") } else { step.to_string() }
}

pub fn percent(chance: f64) -> String {
    format!("{}%", (chance * 1e5).round() / 1e3)
}

/// Ascending numbers, with runs as ranges: "0, 3 to 7".
pub fn listed(values: &[i64]) -> String {
    let run = |run: &[i64]| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        few => few.iter().map(i64::to_string).collect::<Vec<_>>().join(", "),
    };
    values.chunk_by(|a, b| a + 1 == *b).take(8).map(run).collect::<Vec<_>>().join(", ")
}
