//! Cuts outputs into races, and leaves out the drawings that are no tick of one.

use crate::engine::verdict::Grounds;
use std::rc::Rc;

use super::output::{Exit, Output};
use crate::engine::words::resembles;
use crate::kinds::race::evidence::{Failure, Origin, RaceEnd, Source};
use crate::kinds::race::reading::{Drawing, Lanes, Line, Who, asks_to_play_again};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::table::StepTable;

/// More drawings than this above the banner are no mere examples.
const MOST_EXAMPLES: usize = 4;

/// All that one race printed.
pub struct Sheet {
    pub name: String,
    pub origin: Origin,
    pub source: Source,
    pub grounds: Grounds,
    pub lines: Rc<[Line]>,
    pub drawings: Vec<Drawing>,
    pub end: RaceEnd,
    pub failure: Option<Failure>,
    /// Whether a last drawing was left out that may have been a tick after all.
    pub drawn_again: bool,
}

pub fn cut(spec: &RaceSpec, outputs: &[Output], lines: &[Vec<Line>], lanes: Option<Lanes>) -> Vec<Sheet> {
    let columns = || {
        lines
            .iter()
            .flatten()
            .flat_map(|line| line.marks.last())
            .filter(|mark| lanes.is_none() || mark.who != Who::Both)
            .map(|mark| mark.column)
    };
    let (left, right) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
    let cell = ((right - left) as f64 / spec.race.squares as f64).round().max(1.0) as i64;
    let cutter = Cutter { spec, tables: StepTable::of(spec), lanes, left, cell };
    let mut sheets: Vec<Sheet> =
        outputs.iter().zip(lines).flat_map(|(output, lines)| cutter.cut(output, lines)).collect();
    if sheets.iter().any(|sheet| !sheet.drawings.is_empty()) {
        sheets.retain(|sheet| !sheet.drawings.is_empty() || sheet.failure.is_some());
    }
    sheets
}

struct Cutter<'a> {
    spec: &'a RaceSpec,
    tables: [StepTable; 2],
    lanes: Option<Lanes>,
    /// A first guess at the layout, good enough to tell the start from the finish.
    left: i64,
    cell: i64,
}

impl Cutter<'_> {
    fn square(&self, drawing: &Drawing, racer: usize) -> Option<i64> {
        let own = drawing.marks.iter().find(|mark| mark.who != Who::Racer(1 - racer));
        own.map(|mark| (mark.column - self.left) / self.cell + 1)
    }

    fn banner(&self, lines: &[Line]) -> Option<usize> {
        let is_banner = |line: &Line| self.spec.output.banner.iter().any(|text| resembles(&line.text, text));
        lines.iter().position(|line| line.is_prose() && is_banner(line))
    }

    fn cut(&self, output: &Output, lines: &[Line]) -> Vec<Sheet> {
        let mut drawings = Drawing::all(lines, self.lanes);
        let is_cut_off = |last: &mut Drawing| {
            let half_drawn = self.lanes.is_some() && last.marks.len() == 1 || drawings_on_line(lines, last) == 1;
            let unsaid = !matches!(output.exit, Exit::Returned) && !lines[last.line..].iter().any(Line::announces);
            unsaid && (output.breaks_off() && last.line + 1 == lines.len() || half_drawn)
        };
        drawings.pop_if(is_cut_off);
        let banner = self.banner(lines).unwrap_or(0);
        let examples = drawings.partition_point(|drawing| drawing.line < banner);
        if examples <= MOST_EXAMPLES && examples < drawings.len() {
            let shows_start = |drawing: &Drawing| (0..2).all(|racer| self.square(drawing, racer) == Some(1));
            drawings.retain(|drawing| drawing.line > banner || shows_start(drawing));
        }
        let mut sheets = Vec::new();
        let (mut first, mut from) = (0, 0);
        for next in 1..=drawings.len().max(1) {
            let divide = drawings.get(next).map(|_| self.divide(lines, &drawings[first..], next - first));
            let Some((to, next_from)) = divide.unwrap_or(Some((lines.len(), lines.len()))) else { continue };
            let own = drawings.iter().take(next).skip(first);
            let own = own.map(|drawing| Drawing { line: drawing.line - from, marks: drawing.marks.clone() });
            sheets.push(self.sheet(output, &lines[from..to], own.collect(), next >= drawings.len()));
            (first, from) = (next, next_from);
        }
        sheets
    }

    /// If `drawings[next]` begins another race: where the lines of this one end, and where that one's begin.
    fn divide(&self, lines: &[Line], drawings: &[Drawing], next: usize) -> Option<(usize, usize)> {
        let (before, after) = (&drawings[next - 1], &drawings[next]);
        let at_start =
            |racer: usize| self.square(after, racer).is_none_or(|square| square <= self.tables[racer].ahead + 2);
        let fell = |racer: usize| match (self.square(before, racer), self.square(after, racer)) {
            (Some(before), Some(after)) => before - after > self.tables[racer].back,
            (before, after) => before.is_none() && after.is_some(),
        };
        let (gap, fell) = (&lines[before.line..after.line], fell(0) || fell(1));
        let said = lines[drawings[next.saturating_sub(2)].line..after.line].iter().any(Line::announces);
        if !(at_start(0) && at_start(1) && (said || fell)) {
            return None;
        }
        let shown_before = |later: &Drawing| drawings[..next].iter().any(|earlier| earlier.marks == later.marks);
        let is_recap = !lines[after.line..].iter().any(Line::announces) && drawings[next..].iter().all(shown_before);
        let timed_out = gap.iter().any(|line| line.timeout && line.elapsed.is_none())
            && gap.iter().any(|line| !line.verdicts.is_empty());
        match self.banner(gap) {
            Some(banner) => Some((before.line + banner, before.line + banner)),
            None if !is_recap && (said && fell || timed_out && next + 1 < drawings.len()) => {
                Some((after.line, before.line + 1))
            }
            None => None,
        }
    }

    fn sheet(&self, output: &Output, lines: &[Line], mut drawings: Vec<Drawing>, is_last: bool) -> Sheet {
        let result = lines.iter().rposition(|line| !line.verdicts.is_empty());
        let raced = drawings.partition_point(|drawing| result.is_none_or(|result| drawing.line <= result));
        // After the result, only the final position is more than a picture or a look back.
        let is_new = |drawing: &Drawing| {
            (0..2).any(|racer| self.square(drawing, racer).is_none_or(|square| square + 3 >= self.spec.race.squares))
                && drawings[..raced].iter().all(|earlier| earlier.marks != drawing.marks)
        };
        let shown_before = |drawing: &Drawing| drawings[..raced].iter().any(|earlier| earlier.marks == drawing.marks);
        let kept = match &drawings[raced..] {
            _ if raced == 0 => drawings.len(),
            [last] if is_new(last) && drawings_on_line(lines, last) != 1 => drawings.len(),
            after if after.len() > MOST_EXAMPLES && !after.iter().all(shown_before) => drawings.len(),
            _ => raced,
        };
        let mut drawn_again = kept + 1 == drawings.len();
        drawings.truncate(kept);
        let closing = &lines[drawings.len().checked_sub(2).map_or(0, |at| drawings[at].line)..];
        let decided = closing.iter().any(|line| !line.verdicts.is_empty());
        let asks = || {
            output.was_answered || closing.iter().any(|line| line.text.contains('?') || asks_to_play_again(&line.text))
        };
        let end = match &output.exit {
            Exit::Saved if !is_last || closing.iter().any(Line::announces) => RaceEnd::Finished,
            _ if !is_last && !asks() => RaceEnd::Repeated,
            _ if !is_last => RaceEnd::Finished,
            Exit::Returned => RaceEnd::Finished,
            Exit::Failed(_) if decided => RaceEnd::Finished,
            Exit::Failed(_) => RaceEnd::Failed,
            Exit::Saved | Exit::Stopped | Exit::Asked(_) => RaceEnd::Stopped,
        };
        if let [.., before, last] = &drawings[..]
            && before.marks == last.marks
            && (0..2).any(|racer| self.square(last, racer).is_none_or(|square| square >= self.spec.race.squares))
            && end != RaceEnd::Stopped
        {
            drawings.pop();
            drawn_again = true;
        }
        let failure = match &output.exit {
            Exit::Failed(failure) if end == RaceEnd::Failed => Some(failure.clone()),
            _ => None,
        };
        let (name, origin, source) = (output.name.clone(), output.origin, output.source.clone());
        Sheet {
            name,
            origin,
            source,
            grounds: output.grounds(),
            lines: lines.into(),
            drawings,
            end,
            failure,
            drawn_again,
        }
    }
}

/// How many racers a drawing shows, if it is the output's only one or has next to nothing else on its line.
fn drawings_on_line(lines: &[Line], drawing: &Drawing) -> usize {
    let is_only = lines.iter().filter(|line| line.is_track()).nth(1).is_none();
    let racers = drawing.marks.iter().map(|mark| if mark.who == Who::Both { 2 } else { 1 }).sum();
    if is_only || lines[drawing.line].text.trim().len() < 8 { racers } else { 2 }
}

/// A program seeded by the clock repeats itself within a second. Returns how many races were dropped.
pub fn drop_repeats(sheets: &mut Vec<Sheet>) -> usize {
    let rank = |(at, sheet): (usize, &Sheet)| {
        let squares = |drawing: &Drawing| drawing.marks.iter().map(|mark| (mark.who, mark.column)).collect::<Vec<_>>();
        let path: Vec<_> = sheet.drawings.iter().map(squares).collect();
        (path, sheet.end != RaceEnd::Stopped, std::cmp::Reverse(at))
    };
    // In this order a race comes right before any that begins with it, and the one to keep comes last.
    let mut sorted: Vec<_> =
        sheets.iter().enumerate().filter(|(_, sheet)| sheet.origin == Origin::Chance).map(rank).collect();
    sorted.sort();
    let mut keep = vec![true; sheets.len()];
    for pair in sorted.windows(2) {
        let (path, is_over, std::cmp::Reverse(at)) = &pair[0];
        keep[*at] = !(pair[1].0.starts_with(path) && (path.len() == pair[1].0.len() || !is_over));
    }
    let before = sheets.len();
    let mut keep = keep.into_iter();
    sheets.retain(|_| keep.next().unwrap_or(true));
    before - sheets.len()
}

/// Leaves one drawing a tick where the track is drawn after each racer's move.
pub fn drop_half_ticks(sheets: &mut [Sheet]) {
    let column = |drawing: &Drawing, racer: usize| {
        drawing.marks.iter().find(|mark| mark.who != Who::Racer(1 - racer)).map(|mark| mark.column)
    };
    // How often each racer moved into an even and an odd drawing.
    let mut moves = [[0; 2]; 2];
    for (at, pair) in sheets.iter().flat_map(|sheet| sheet.drawings.windows(2).enumerate()) {
        for (racer, moves) in moves.iter_mut().enumerate() {
            moves[at % 2] +=
                usize::from(column(&pair[0], racer).zip(column(&pair[1], racer)).is_some_and(|(a, b)| a != b));
        }
    }
    if !matches!(moves, [[0, a], [b, 0]] | [[a, 0], [0, b]] if a.min(b) >= 20) {
        return;
    }
    let level = |drawing: &Drawing| column(drawing, 0) == column(drawing, 1);
    let from_start = sheets.iter().all(|sheet| sheet.drawings.first().is_none_or(level));
    for sheet in sheets {
        let (last, mut count) = (sheet.drawings.len(), 0);
        sheet.drawings.retain(|_| {
            count += 1;
            count % 2 == usize::from(from_start) || count == last && sheet.end != RaceEnd::Stopped
        });
    }
}
