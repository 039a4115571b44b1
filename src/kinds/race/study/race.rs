//! A steered run, read as squares and lines.

use std::ops::Range;

use super::lab::{Lab, Result};
use super::moves::Course;
use super::plan::{Leg, Plan};
use crate::engine::probe::{End, Fault, Run, Tick};
use crate::kinds::race::transcript::{Line, Reader};

/// Of a longer race, only the ticks that print something unusual are read.
const READ_IN_FULL: usize = 250;
const TICKS_AT_EACH_END: usize = 5;

pub struct Race {
    /// For `racecheck replay`.
    pub name: String,
    pub run: Run,
    pub lines: Vec<Line>,
    /// Whether `lines` leaves nothing out.
    pub read_in_full: bool,
    pub start: [i64; 2],
    /// Turn `n` is `run.ticks[n]`.
    pub turns: Vec<Turn>,
    /// Where the racers stood when the run ended.
    pub end: [i64; 2],
}

/// A tick in which dice were rolled.
#[derive(Debug, Clone, Copy)]
pub struct Turn {
    pub before: [i64; 2],
    /// Whether the racer was put on `before`, rather than having got there.
    pub put: [bool; 2],
    /// `None` if the racer's dice did not fall as planned.
    pub step: [Option<i64>; 2],
    pub skipped: [bool; 2],
    /// Where the loop is not reached again, this is where the step leads.
    pub after: [i64; 2],
}

impl Turn {
    /// Where the step would lead on a track without ends.
    pub fn aim(&self, racer: usize) -> i64 {
        self.step[racer].map_or(self.after[racer], |step| self.before[racer] + step)
    }
}

impl Race {
    pub fn play(lab: &mut Lab, course: &Course, name: &str, plan: &Plan) -> Result<Race> {
        let run = lab.run(lab.script(&course.setup, plan.scripts(course)))?;
        let squares =
            |tick: &Tick| Some([course.gauges[0].square(tick.values[0]?), course.gauges[1].square(tick.values[1]?)]);
        let placed = |index: usize, found: [i64; 2]| {
            [0, 1].map(|racer| plan.ticks.get(index).and_then(|legs| legs[racer].from).unwrap_or(found[racer]))
        };
        let count = if course.setup.apart.is_empty() {
            run.ticks.iter().rposition(|tick| !tick.draws.is_empty()).map_or(0, |last| last + 1)
        } else {
            run.ticks.len().saturating_sub(1)
        };
        let start = run.ticks.first().and_then(squares).unwrap_or(course.start);
        let mut at = start;
        let mut turns = Vec::new();
        for (index, (tick, legs)) in run.ticks.iter().zip(&plan.ticks).take(count).enumerate() {
            let before = placed(index, at);
            let shows = |leg: &Leg| {
                tick.draws.iter().filter(|draw| leg.path.faces.get(&draw.address) == Some(&draw.face)).count()
            };
            let rolled = |leg: &Leg| tick.draws.iter().any(|draw| leg.path.faces.contains_key(&draw.address));
            let step = legs.map(|leg| (shows(&leg) == leg.path.faces.len()).then_some(leg.path.value));
            let skipped = legs.map(|leg| !leg.path.faces.is_empty() && !rolled(&leg));
            let put = [0, 1].map(|racer| before[racer] != at[racer]);
            at = run
                .ticks
                .get(index + 1)
                .and_then(squares)
                .unwrap_or([0, 1].map(|racer| before[racer] + step[racer].unwrap_or(0)));
            turns.push(Turn { before, put, step, skipped, after: at });
        }
        let end = if run.ticks.len() > turns.len() && run.end != End::CutShort { placed(turns.len(), at) } else { at };
        let (lines, read_in_full) = (read_lines(lab.reader, &run), run.ticks.len() <= READ_IN_FULL);
        Ok(Race { name: name.to_owned(), run, lines, read_in_full, start, turns, end })
    }

    /// Counts every square `by` higher.
    pub fn renumber(&mut self, by: i64) {
        let turns = self.turns.iter_mut().flat_map(|turn| [&mut turn.before, &mut turn.after]);
        turns.chain([&mut self.start, &mut self.end]).flatten().for_each(|square| *square += by);
    }

    /// The first line that starts at or after `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.offset < offset)
    }

    /// The first line that was begun after the first die of a turn was rolled.
    pub fn line_after_roll(&self, turn: usize) -> usize {
        let tick = self.run.ticks.get(turn);
        tick.map_or(self.lines.len(), |tick| self.line_at(tick.draws.first().map_or(tick.offset, |draw| draw.offset)))
    }

    /// The lines begun between one arrival at the head of the loop and the next.
    pub fn lines_of(&self, tick: usize) -> Range<usize> {
        let line = |tick: usize| self.run.ticks.get(tick).map_or(self.lines.len(), |tick| self.line_at(tick.offset));
        line(tick)..line(tick + 1)
    }

    /// Each fault with the index of its tick, if the race had begun.
    pub fn faults(&self) -> impl Iterator<Item = (Option<usize>, &Fault)> {
        let ticks = self.run.all_ticks().enumerate();
        ticks.flat_map(|(index, tick)| tick.faults.iter().map(move |fault| (index.checked_sub(1), fault)))
    }
}

pub fn read_lines(reader: &Reader, run: &Run) -> Vec<Line> {
    let text = run.output.as_str();
    let line_start = |offset: usize| text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
    let offset = |tick: usize| run.ticks.get(tick).map_or(text.len(), |tick| tick.offset);
    let length = |tick: usize| offset(tick + 1).saturating_sub(offset(tick));
    let usual = |tick: &usize| length(*tick).abs_diff(length(*tick - 1)) <= 3;
    let middle =
        if run.ticks.len() > READ_IN_FULL { TICKS_AT_EACH_END..run.ticks.len() - TICKS_AT_EACH_END } else { 0..0 };
    let left_out: Vec<usize> = middle.filter(usual).collect();
    let gaps =
        left_out.chunk_by(|a, b| a + 1 == *b).map(|ticks| (offset(ticks[0]), offset(ticks[ticks.len() - 1] + 1)));

    let mut lines = Vec::new();
    let mut from = 0;
    for (to, next) in gaps.map(|(start, end)| (line_start(start), line_start(end))).chain([(text.len(), text.len())]) {
        let part = reader.lines(text.get(from..to).unwrap_or_default());
        lines.extend(part.into_iter().map(|line| Line { offset: line.offset + from, ..line }));
        from = next;
    }
    lines
}
