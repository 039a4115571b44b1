//! Cuts runs into races, and drops those that only repeat another.

use std::ops::Range;

use super::layout::{Flaw, Frame, Layout, announces, commonest};
use super::run::{End, Run};
use super::table::Table;
use crate::kinds::race::rules::output::banner_line;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::Line;
use crate::kinds::race::transcript::words::words;

pub struct Race<'a> {
    pub run: &'a Run,
    /// Never empty.
    pub frames: Vec<Frame>,
    /// All its lines. Text between two races belongs to both, unless a banner divides it.
    pub lines: Range<usize>,
    pub first_of_run: bool,
    pub last_of_run: bool,
    /// Its last position was drawn twice, or a tick was lost in doing so.
    pub drawn_again: bool,
}

impl<'a> Race<'a> {
    /// The lines that hold the result: those after the last frame or, if they hold none, from the frame before.
    pub fn ending(&self) -> Range<usize> {
        let after = |back: usize| self.frames[self.frames.len().saturating_sub(back)].line..self.lines.end;
        let just_before = after(2).start + 1..after(1).start;
        let early = self.run.lines.get(just_before).unwrap_or_default().iter();
        let decided = self.run.lines[after(1)].iter().any(|line| !line.verdicts.is_empty());
        let mut early = early.filter(|line| line.timeout || !line.verdicts.is_empty() && !decided);
        if early.next().is_some() { after(2) } else { after(1) }
    }

    pub fn ending_lines(&self) -> &'a [Line] {
        &self.run.lines[self.ending()]
    }

    pub fn timed_out(&self) -> bool {
        self.ending_lines().iter().any(|line| line.timeout)
    }

    /// Whether the program had its say: it was not cut off, and did not break before a result.
    pub fn is_over(&self) -> bool {
        let decided = self.ending_lines().iter().any(|line| !line.verdicts.is_empty());
        match self.run.end {
            _ if !self.last_of_run => true,
            End::Exited => true,
            End::Saved => announces(self.ending_lines()),
            End::Stopped | End::Flooded(_) | End::Asked(_) => false,
            End::Crashed(_) | End::Hung(_) => decided,
        }
    }
}

pub fn of_run<'a>(spec: &RaceSpec, layout: &Layout, run: &'a Run) -> Vec<Race<'a>> {
    let frames = layout.frames(spec, run);
    let tables = Table::of(spec);
    let columns = |frame: &Frame| {
        frame.columns.map(|column| Some((column?.saturating_sub(layout.leftmost) / layout.cell) as i64))
    };
    let mut races: Vec<Race> = Vec::new();
    let (mut first, mut start) = (0, 0);
    for next in 1..=frames.len() {
        let mut between = run.lines.len()..run.lines.len();
        if let Some(frame) = frames.get(next) {
            let (before, after) = (columns(&frames[next - 1]), columns(frame));
            let gap = frames[next - 1].line..frame.line.max(frames[next - 1].line);
            let at_start = (0..2).all(|racer| after[racer].is_none_or(|square| square <= tables[racer].ahead + 1));
            let fell = |racer: usize| match (before[racer], after[racer]) {
                (Some(before), Some(after)) => before - after > tables[racer].back,
                (None, Some(_)) => true,
                _ => false,
            };
            let said = announces(&run.lines[gap.clone()]);
            if !at_start || !(said || fell(0) || fell(1)) {
                continue;
            }
            let said_before = next >= 2 && announces(&run.lines[frames[next - 2].line..=gap.start]);
            let banner = banner_line(spec, &run.lines[gap.clone()]).map(|line| gap.start + line);
            let timed_out = run.lines[gap.clone()].iter().any(|line| line.timeout) && next + 1 < frames.len();
            if !(banner.is_some() || timed_out || (said || said_before) && (fell(0) || fell(1))) {
                continue;
            }
            between = banner.map_or(gap.start + 1..gap.end, |line| line..line);
        }
        let lines = start..between.end.max(frames[next - 1].line + 1);
        let (frames, last_of_run) = (frames[first..next].to_vec(), next == frames.len());
        races.push(Race { run, frames, lines, first_of_run: first == 0, last_of_run, drawn_again: false });
        (first, start) = (next, between.start);
    }
    races.iter_mut().for_each(mark_skipped_ticks);
    races
}

/// Frame numbers are often wrong, so only a jump in numbers that otherwise count up by one is believed.
fn mark_skipped_ticks(race: &mut Race) {
    let lines = &race.run.lines;
    let number = |from: usize, to: usize| {
        let header = lines.get(from..=to)?.iter().rfind(|line| line.header)?;
        words(&header.text).iter().find_map(|word| word.text.parse::<i64>().ok())
    };
    let numbers: Vec<_> = race.frames.windows(2).map(|pair| number(pair[0].line + 1, pair[1].line)).collect();
    let rises = || numbers.windows(2).map(|pair| Some(pair[1]? - pair[0]?));
    if commonest(rises()) != Some(Some(1)) || rises().any(|rise| rise.is_some_and(|rise| !(1..=50).contains(&rise))) {
        return;
    }
    let unseen = |frame: &Frame| frame.columns == [None; 2];
    let mut frames = race.frames[..2].to_vec();
    for (rise, pair) in rises().zip(race.frames[1..].windows(2)) {
        let skipped = Frame { line: pair[1].line, columns: [None; 2], flaw: Some(Flaw::Skipped) };
        let count = if pair.iter().any(unseen) { 0 } else { rise.unwrap_or(1) as usize - 1 };
        frames.extend(std::iter::repeat_n(skipped, count).chain([pair[1]]));
    }
    race.frames = frames;
}

/// A program seeded by the clock repeats itself within a second. Returns how many races were dropped.
pub fn drop_repeats(races: &mut Vec<Race>) -> usize {
    let path = |race: &Race| race.frames.iter().map(|frame| frame.columns).collect::<Vec<_>>();
    let said = |race: &Race| race.ending_lines().iter().skip(1).map(|line| line.text.clone()).collect::<Vec<_>>();
    // In this order a race comes right before any that begins with it, and the one to keep comes last.
    let rank = |(at, race): (usize, &Race)| {
        (path(race), race.run.end != End::Stopped, said(race), race.first_of_run, std::cmp::Reverse(at))
    };
    let mut sorted: Vec<_> = races.iter().enumerate().map(rank).collect();
    sorted.sort();
    let mut keep = vec![true; races.len()];
    for pair in sorted.windows(2) {
        let at = pair[0].4.0;
        let same_ending = pair[0].0.len() == pair[1].0.len() || !races[at].is_over();
        keep[at] = !(pair[1].0.starts_with(&pair[0].0) && same_ending);
    }
    let before = races.len();
    let mut keep = keep.into_iter();
    races.retain(|_| keep.next().unwrap_or(true));
    before - races.len()
}

/// Leaves one frame a tick where the track is drawn after each racer's move, or once more with the result.
pub fn drop_extra_frames(spec: &RaceSpec, layout: &Layout, races: &mut [Race]) {
    // How often each racer moved into an even and an odd frame.
    let mut moves = [[0; 2]; 2];
    for (at, pair) in races.iter().flat_map(|race| race.frames.windows(2).enumerate()) {
        for (racer, moves) in moves.iter_mut().enumerate() {
            moves[at % 2] += usize::from(pair[0].columns[racer] != pair[1].columns[racer]);
        }
    }
    let in_turns = matches!(moves, [[0, a], [b, 0]] | [[a, 0], [0, b]] if a.min(b) >= 20);
    let from_start = races.iter().all(|race| race.frames[0].columns == [Some(layout.leftmost); 2]);
    let finish = (spec.race.squares.max(1) as usize - 1) * layout.cell;
    for race in races {
        if in_turns && race.frames.len() > 1 {
            let last = race.is_over().then_some(race.frames.len() - 1);
            let kept = |(at, _): &(usize, &Frame)| at % 2 == usize::from(!from_start) || Some(*at) == last;
            race.frames = race.frames.iter().enumerate().filter(kept).map(|(_, frame)| *frame).collect();
        }
        if let [.., before, last] = race.frames[..]
            && before.columns == last.columns
            && last.columns.iter().any(|column| column.is_none_or(|column| column >= finish))
            && race.is_over()
        {
            race.frames.pop();
            race.drawn_again = true;
        }
    }
}
