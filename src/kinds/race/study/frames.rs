//! Pairs each drawing of the track with the squares that it should show.

use super::race::Race;
use crate::engine::probe::End;
use crate::kinds::race::transcript::{Line, Mark, Who};

/// Two lanes may have a few lines between them.
const LANE_GAP: usize = 3;

#[derive(Debug, Clone)]
pub struct Frame {
    /// The index of its last line.
    pub line: usize,
    /// The tick that printed it; `None` before the race.
    pub tick: Option<usize>,
    /// Empty if the usual lines were printed and nobody was on them.
    pub marks: Vec<Mark>,
    pub in_lanes: bool,
    /// What it may show, the likeliest first. Programs draw before, between or after the moves.
    pub states: Vec<State>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct State {
    pub at: [i64; 2],
    /// Where the last step was heading.
    pub aim: [i64; 2],
}

impl State {
    pub fn resting(at: [i64; 2]) -> State {
        State { at, aim: at }
    }

    pub fn behind_start(&self, racer: usize) -> bool {
        self.at[racer].min(self.aim[racer]) < 1
    }

    pub fn past(&self, racer: usize, square: i64) -> bool {
        self.at[racer].max(self.aim[racer]) > square
    }
}

/// Whether each racer has a line of its own.
pub fn has_lanes(races: &[Race]) -> bool {
    let tracks = races.iter().flat_map(|race| &race.lines).filter_map(|line| line.track.as_ref());
    let apart: Vec<&Vec<Mark>> = tracks.map(|track| &track.marks).filter(|marks| marks[0].who != Who::Both).collect();
    let alone =
        |racer: usize| apart.iter().filter(|marks| marks.iter().all(|mark| mark.who == Who::Racer(racer))).count();
    !apart.is_empty() && alone(0).min(alone(1)) * 5 >= apart.len() * 2
}

/// The states of a tick: first the one after its moves, if `moved`.
pub fn states(race: &Race, tick: Option<usize>, moved: bool) -> Vec<State> {
    let Some(tick) = tick else { return vec![State::resting(race.start)] };
    let result =
        |tick: usize| race.turns.get(tick).map(|turn| State { at: turn.after, aim: [turn.aim(0), turn.aim(1)] });
    let previous = tick.checked_sub(1).and_then(result);
    let (Some(turn), Some(after)) = (race.turns.get(tick), result(tick)) else {
        return previous.into_iter().chain([State::resting(race.end)]).collect();
    };
    let before = previous.filter(|previous| previous.at == turn.before).unwrap_or(State::resting(turn.before));
    let mixed = |a: State, b: State| State { at: [a.at[0], b.at[1]], aim: [a.aim[0], b.aim[1]] };
    let [first, second] = if moved { [after, before] } else { [before, after] };
    vec![first, second, mixed(first, second), mixed(second, first)]
}

pub fn frames(race: &Race, lanes: bool) -> Vec<Frame> {
    let mut frames: Vec<Frame> = Vec::new();
    let mut lane_open = false;
    for (index, line) in one_race(race).iter().enumerate() {
        let Some(track) = &line.track else { continue };
        let tick = race.run.ticks.partition_point(|tick| tick.offset <= line.offset).checked_sub(1);
        let completes = |frame: &&mut Frame| {
            let other_racer = frame.marks[0].who != track.marks[0].who || track.marks[0].who == Who::Both;
            lane_open && frame.tick == tick && index - frame.line <= LANE_GAP && other_racer
        };
        if let Some(frame) = frames.last_mut().filter(completes) {
            frame.marks.extend(&track.marks);
            frame.marks.dedup();
            (frame.line, lane_open) = (index, false);
            continue;
        }
        let moved = tick.is_some_and(|tick| index >= race.line_after_roll(tick));
        frames.push(Frame {
            line: index,
            tick,
            marks: track.marks.clone(),
            in_lanes: lanes,
            states: states(race, tick, moved),
        });
        lane_open = lanes;
    }
    if is_buffered(race, &frames) {
        for (index, frame) in frames.iter_mut().enumerate() {
            frame.tick = Some(index.min(race.turns.len()));
            frame.states = states(race, frame.tick, false);
        }
    } else {
        frames.extend(blank_frames(race, &frames));
        frames.sort_by_key(|frame| frame.line);
    }
    frames
}

/// Without what a second race printed before it was stopped.
fn one_race(race: &Race) -> &[Line] {
    let result =
        race.lines.iter().rposition(Line::announces).filter(|_| race.run.end != End::Returned && race.run.finished());
    &race.lines[..result.map_or(race.lines.len(), |last| last + 1)]
}

/// Whether the program collects its output and prints it later.
pub fn is_buffered(race: &Race, frames: &[Frame]) -> bool {
    let printed_in =
        |frame: &Frame| race.run.ticks.partition_point(|tick| tick.offset <= race.lines[frame.line].offset);
    let printing_ticks = frames.chunk_by(|a, b| printed_in(a) == printed_in(b)).count();
    frames.len() > 6 * printing_ticks && frames.len() <= race.turns.len() + 2
}

/// Ticks that print as many lines as those with a frame, but no letter.
fn blank_frames(race: &Race, frames: &[Frame]) -> Vec<Frame> {
    let inner = 1..race.turns.len().saturating_sub(1);
    let (drawn, blank): (Vec<usize>, Vec<usize>) =
        inner.partition(|&tick| frames.iter().any(|frame| frame.tick == Some(tick)));
    let moved = |frame: &Frame| frame.tick.is_some_and(|tick| frame.line >= race.line_after_roll(tick));
    let after_moves = frames.iter().filter(|frame| moved(frame)).count() * 2 > frames.len() || drawn.is_empty();
    let usual = drawn.iter().map(|&tick| race.lines_of(tick).len()).min().unwrap_or(1);
    let blank =
        blank.into_iter().filter(|&tick| race.lines_of(tick).len() >= usual && race.run.ticks[tick].faults.is_empty());
    let frame = |tick: usize| Frame {
        line: race.lines_of(tick).end - 1,
        tick: Some(tick),
        marks: Vec::new(),
        in_lanes: false,
        states: states(race, Some(tick), after_moves),
    };
    blank.map(frame).collect()
}
