//! Follows the racers from frame to frame under one reading, keeping every square that they may be on.

use super::Watched;
use super::readings::{DrawingReading, closing_blanks};
use super::sheets::Sheet;
use super::start;
use crate::kinds::race::evidence::{
    Evidence, Failure, Frame, Odds, Origin, Race, RaceEnd, Span, Squares, State, Style, Turn, exactly,
};
use crate::kinds::race::reading::{Drawing, Verdict, Who};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::table::StepTable;

/// So many races that what happens in all of them is no chance.
pub const MANY_RACES: usize = 25;

/// What a frame tells of one racer.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    On(i64),
    Absent,
    Unclear,
}

struct Follower<'a> {
    spec: &'a RaceSpec,
    watched: &'a Watched,
    reading: &'a DrawingReading,
    tables: [StepTable; 2],
    /// Whether each racer's own letter is ever drawn, and whether any is on the last square.
    lettered: [bool; 2],
    shows_last_square: bool,
}

impl Watched {
    pub(super) fn follow(&self, spec: &RaceSpec, reading: &DrawingReading) -> Evidence {
        let placed = || {
            self.sheets
                .iter()
                .flat_map(|sheet| &sheet.drawings)
                .flat_map(|each| &each.marks)
                .map(|mark| reading.layout.place(mark))
        };
        let lettered = [0, 1].map(|racer| self.frames() <= 20 || placed().any(|(who, _)| who == Who::Racer(racer)));
        let shows_last_square = self.races() < MANY_RACES || placed().any(|(_, square)| square == spec.race.squares);
        let mut follower =
            Follower { spec, watched: self, reading, tables: StepTable::of(spec), lettered, shows_last_square };
        let mut races = follower.races();
        // With every step that the program really makes, a wrong one has no echoes.
        let played = [0, 1].map(|racer| follower.as_played(&races, racer));
        if (0..2).any(|racer| played[racer].odds.len() > follower.tables[racer].odds.len()) {
            follower.tables = played;
            races = follower.races();
        }
        follower.narrow_failures(&mut races);
        let steps = follower.countable_steps(&races);
        let layout = &reading.layout;
        let style = Style {
            lanes: self.lanes,
            swapped: layout.swapped,
            mark_elsewhere: reading.mark_elsewhere,
            margin: layout.margins[0],
            cell: layout.cell,
            buffered: false,
        };
        Evidence {
            odds: [0, 1].map(|racer| Odds::counted(steps.iter().filter_map(|tick| tick[racer]))),
            pairs: steps.iter().filter_map(|tick| Some([tick[0]?, tick[1]?])).collect(),
            ..Evidence::new(races, style, self.grounds.clone())
        }
    }
}

impl Follower<'_> {
    fn races(&self) -> Vec<Race> {
        let sheets = &self.watched.sheets;
        let ticks: Vec<Vec<Option<Drawing>>> = sheets.iter().map(|sheet| self.reading.ticks(sheet)).collect();
        let firsts: Vec<[Sight; 2]> =
            ticks.iter().filter_map(|ticks| Some(self.sights(ticks.first()?.as_ref()?))).collect();
        // Where the shared mark is never drawn, a frame without letters is a shared square.
        let unless_shared = |sights: [Sight; 2]| {
            if sights == [Sight::Absent; 2] && !self.watched.shows_shared { [Sight::Unclear; 2] } else { sights }
        };
        let firsts: Vec<[Sight; 2]> = firsts.into_iter().map(unless_shared).collect();
        let start = start::infer(self.spec, &self.tables, &firsts);
        let mut races: Vec<Race> =
            sheets.iter().zip(ticks).map(|(sheet, ticks)| self.race(sheet, ticks, &start)).collect();
        let verdicts = |race: &Race| -> Vec<Verdict> {
            race.lines[race.closing..].iter().flat_map(|line| line.verdicts.clone()).collect()
        };
        let drawn_home: Vec<Vec<Verdict>> =
            races.iter().filter(|race| self.is_home(race.last().at)).map(verdicts).collect();
        let may_lose_a_frame = self.reading.thinned
            || races.iter().any(|race| (0..2).any(|racer| race.last().past(racer, self.spec.race.squares)));
        for (race, sheet) in races.iter_mut().zip(sheets).filter(|(race, _)| race.end != RaceEnd::Stopped) {
            let timed_out = race.lines[race.closing..].iter().any(|line| line.timeout)
                || self
                    .spec
                    .race
                    .tick_limits
                    .iter()
                    .any(|limit| limit.abs_diff(race.turns.len()) <= self.spec.tolerances.ticks + 2);
            let blanks =
                if self.reading.blanks && !self.watched.shows_shared { closing_blanks(sheet) as i64 } else { 0 };
            // A last drawing that was taken for a repeat was a tick after all, unless somebody was home before it.
            let may_go_on = timed_out || may_lose_a_frame || sheet.drawn_again || blanks > 0;
            let draws_the_end = self.is_home(race.last().at) || !may_go_on && drawn_home.contains(&verdicts(race));
            if race.end == RaceEnd::Failed || !draws_the_end {
                self.add_undrawn_turn(race, blanks.max(1), !timed_out && race.finished() && drawn_home.is_empty());
            }
        }
        races
    }

    fn is_home(&self, at: Squares) -> bool {
        at.iter().any(|square| square.low >= self.spec.race.squares)
    }

    fn race(&self, sheet: &Sheet, ticks: Vec<Option<Drawing>>, start: &start::Start) -> Race {
        let (mut turns, mut frames) = (Vec::<Turn>::new(), Vec::<Frame>::new());
        let mut state = State::resting(start.squares);
        for (index, drawing) in ticks.iter().enumerate() {
            let from = frames.last().map_or(0, |frame| frame.line + 1);
            if index > 0 || !start.is_drawn {
                let before = state.at;
                state =
                    self.moved(before, drawing.as_ref().map_or([Sight::Unclear; 2], |drawing| self.sights(drawing)));
                let lines = from..drawing.as_ref().map_or(from, |drawing| drawing.line + 1);
                turns.push(Turn { before, aim: state.aim, after: state.at, seen: true, skipped: [false; 2], lines });
            }
            if let Some(Drawing { line, marks }) = drawing {
                let marks = self.reading.layout.place_all(marks, self.spec.race.squares);
                frames.push(Frame { line: *line, turn: turns.len().checked_sub(1), marks, state });
            }
        }
        let count = turns.len() as i64;
        let spare = i64::from(sheet.drawn_again) + i64::from(start.may_be_a_tick);
        let uncounted = self.reading.thinned || frames.is_empty();
        Race {
            name: sheet.name.clone(),
            origin: sheet.origin,
            grounds: sheet.grounds.clone(),
            source: sheet.source.clone(),
            lines: sheet.lines.clone(),
            opening: frames.first().map_or(0, |frame| frame.line),
            closing: frames.len().checked_sub(2).map_or(0, |at| frames[at].line + 1),
            start: start.squares,
            pictures_start: start.is_drawn,
            ticks: Span::between(count, if uncounted { i64::from(i32::MAX) } else { count + spare }),
            failures: sheet
                .failure
                .iter()
                .map(|failure| Failure { turn: Some(turns.len()), ..failure.clone() })
                .collect(),
            turns,
            frames,
            end: sheet.end,
        }
    }

    /// The last position need not be drawn, and a tick that fails is not. The turn stands for up to `ticks` ticks.
    fn add_undrawn_turn(&self, race: &mut Race, ticks: i64, is_sure: bool) {
        let (before, last) = (race.last().at, self.spec.race.squares);
        let reach = |racer: usize| {
            let table = &self.tables[racer];
            let high = if race.frames.is_empty() || self.reading.thinned {
                last
            } else {
                before[racer].high + ticks * table.ahead
            };
            Span::between(
                (before[racer].low - ticks * table.back).max(1),
                if race.finished() { high } else { high.min(last) },
            )
        };
        let after = [reach(0), reach(1)];
        let lines = race.frames.last().map_or(0, |frame| frame.line + 1)..race.lines.len();
        race.turns.push(Turn { before, aim: after, after, seen: false, skipped: [false; 2], lines });
        race.ticks.low += i64::from(is_sure && after.iter().any(|square| square.high >= last));
        race.ticks.high += ticks;
    }

    fn sights(&self, drawing: &Drawing) -> [Sight; 2] {
        let marks = self.reading.layout.place_all(&drawing.marks, self.spec.race.squares);
        let sight = |who: Who| match marks.iter().filter(|mark| mark.0 == who).collect::<Vec<_>>()[..] {
            [] => Sight::Absent,
            [&(_, square)] => Sight::On(square),
            [&(Who::Both, square), _] if self.watched.lanes => Sight::On(square),
            _ => Sight::Unclear,
        };
        let (mut own, shared) = ([0, 1].map(|racer| sight(Who::Racer(racer))), sight(Who::Both));
        if let [Sight::On(a), Sight::On(b)] = &mut own {
            let (left, square, right) = if a < b { (0, *a, b) } else { (1, *b, a) };
            *right -= if self.reading.adds_up { square } else { i64::from(self.reading.pushes[left]) };
        }
        match (shared, own) {
            (Sight::Absent, _) => own,
            (_, [Sight::On(_), Sight::On(_)]) if self.watched.lanes => own,
            (_, [letter @ Sight::On(_), _] | [_, letter @ Sight::On(_)]) if self.watched.lanes => [letter; 2],
            (_, [Sight::Absent, Sight::Absent]) if !self.reading.mark_elsewhere => [shared; 2],
            _ => [Sight::Unclear; 2],
        }
    }

    fn moved(&self, before: Squares, mut sights: [Sight; 2]) -> State {
        let last = self.spec.race.squares;
        let reaches = |racer: usize, to: i64| {
            let lands = |from: i64| self.tables[racer].landings(from).any(|each| each.min(last) == to.min(last));
            before[racer].exact().is_none_or(lands)
        };
        // Where the shared mark is never drawn, one letter may hide the other or stand beside it.
        for racer in (0..2).filter(|&racer| !self.watched.shows_shared && self.lettered[racer]) {
            match (sights[racer], sights[1 - racer]) {
                (Sight::Absent, Sight::On(other)) if reaches(racer, other) => sights[racer] = Sight::On(other),
                (Sight::On(own), Sight::On(other))
                    if own == other + 1 && !reaches(racer, own) && reaches(racer, other) =>
                {
                    sights[racer] = Sight::On(other);
                }
                (Sight::Absent, Sight::Absent) => sights = [Sight::Unclear; 2],
                _ => {}
            }
        }
        let [first, second] = [0, 1].map(|racer| self.step(racer, before[racer], sights[racer]));
        State { at: [first.0, second.0], aim: [first.1, second.1] }
    }

    /// Where a racer now is, and where its step was heading.
    fn step(&self, racer: usize, from: Span, sight: Sight) -> (Span, Span) {
        let (table, last) = (&self.tables[racer], self.spec.race.squares);
        let (low, high) = (from.low - table.back, from.high + table.ahead);
        let at = match (sight, from.exact()) {
            // A negative index draws a racer that is behind the start at the far end of a Python list.
            (Sight::On(to), Some(from)) if low < 1 && to > high && to <= last && table.allows(to - last - from) => {
                Span::of(to - last)
            }
            (Sight::On(to), _) if to >= last => Span::between(to, high.max(to)),
            (Sight::On(1), _) if low < 1 => return (Span::of(1), Span::between(low, 1)),
            (Sight::On(to), Some(from)) if low < 1 && to <= from.max(2) && !table.allows(to - from) => {
                return (Span::of(to), Span::between(low, 0));
            }
            (Sight::On(to), _) => Span::of(to),
            (Sight::Absent, _) if from.high < 1 || from.low > last => from,
            (Sight::Absent, Some(_)) if self.lettered[racer] && low < 1 => Span::between(low, 0),
            (Sight::Absent, _) if self.lettered[racer] && high >= last && from.low + table.ahead >= last => {
                Span::between(last + i64::from(self.shows_last_square), high)
            }
            _ => Span::between(low.clamp(1, last), high.clamp(1, last)),
        };
        (at, at)
    }

    fn as_played(&self, races: &[Race], racer: usize) -> StepTable {
        let (table, last) = (&self.tables[racer], self.spec.race.squares);
        let strides = races.iter().flat_map(|race| race.turns.iter().skip(1)).filter_map(|turn| turn.stride(racer));
        let made = strides.filter(|&(from, to)| !table.may_be_held(from, to, last)).map(|(from, to)| (to - from, 0.0));
        StepTable::new(made.chain(table.odds.clone()).collect())
    }

    /// Failures that only ever strike within a step of one end of the track are taken to be steps over that end.
    fn narrow_failures(&self, races: &mut [Race]) {
        let last = self.spec.race.squares;
        let some_finish = races.iter().any(Race::finished);
        let mut failed: Vec<&mut Race> = races.iter_mut().filter(|race| race.end == RaceEnd::Failed).collect();
        // Everybody is near the start at first, so a failure in a fixed tick says nothing about the wall.
        let tells_of_wall = failed.len() >= 5 && failed.iter().any(|race| race.turns.len() != failed[0].turns.len());
        let beyond = |from: Span, table: &StepTable| {
            (some_finish && from.high + table.ahead > last).then(|| Span::between(last + 1, from.high + table.ahead))
        };
        let behind = |from: Span, table: &StepTable| {
            (tells_of_wall && from.low - table.back < 1).then(|| Span::between(from.low - table.back, 0))
        };
        for end in [&beyond as &dyn Fn(Span, &StepTable) -> Option<Span>, &behind] {
            let over = |race: &&mut Race| {
                let before = race.turns.last().filter(|_| !race.frames.is_empty())?.before;
                (0..2).find_map(|racer| Some((racer, end(before[racer], &self.tables[racer])?)))
            };
            let Some(steps) = failed.iter().map(over).collect::<Option<Vec<_>>>() else { continue };
            for (turn, (racer, aim)) in failed.iter_mut().filter_map(|race| race.turns.last_mut()).zip(steps) {
                turn.aim[racer] = aim;
            }
            return;
        }
    }

    /// The steps that neither end of the track could have changed. They are chosen by the squares before the move,
    /// never by its outcome, so that the choice cannot bend the odds.
    fn countable_steps(&self, races: &[Race]) -> Vec<[Option<i64>; 2]> {
        let tables = StepTable::of(self.spec);
        let seen = || {
            races
                .iter()
                .filter(|race| race.origin == Origin::Chance)
                .flat_map(|race| &race.turns)
                .filter(|turn| turn.seen)
        };
        let furthest = seen().flat_map(|turn| turn.before).map(|square| square.low + 1).max();
        let is_short = races.iter().filter(|race| race.finished()).count() >= 5;
        let finish = furthest.filter(|_| is_short).unwrap_or(i64::MAX).min(self.spec.race.squares);
        // A shared square that is drawn wrongly would hide some outcomes and not others.
        let meeting_range: i64 = tables.iter().map(|table| table.back.max(table.ahead)).sum::<i64>() + 1;
        let is_legible = |turn: &&Turn| {
            self.watched.shows_shared && !self.reading.mark_elsewhere
                || exactly(turn.before).is_some_and(|[a, b]| (a - b).abs() > meeting_range)
        };
        let step = |turn: &Turn, racer: usize| {
            let (from, to) = turn.stride(racer)?;
            (tables[racer].is_clear(from, finish) && turn.after[1 - racer].low < finish).then_some(to - from)
        };
        seen().filter(is_legible).map(|turn| [step(turn, 0), step(turn, 1)]).collect()
    }
}
