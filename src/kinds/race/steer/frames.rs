//! Learns from steered races which lines draw the track, how, and which moment of the tick each shows.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::probe::{PointId, Program, Run, SiteId};
use crate::kinds::race::evidence::{Race, Source, Span, State, real_or_all};
use crate::kinds::race::reading::{Drawing, Lanes, Layout, Mark, Who, commonest, fit_columns};

/// The most drawings that a layout is fitted to.
const FITTED: usize = 600;

/// A drawing, and the squares that it should show.
pub struct PlacedDrawing {
    pub drawing: Drawing,
    /// The tick that printed it; `None` before the race.
    pub turn: Option<usize>,
    /// The likeliest first. Programs draw before, between or after the moves.
    pub states: [State; 4],
}

pub struct Drawn {
    /// For each race.
    pub shown: Vec<Vec<PlacedDrawing>>,
    pub layout: Layout,
    pub lanes: bool,
    pub buffered: bool,
}

fn run(race: &Race) -> &Run {
    let Source::Probe(run) = &race.source else { unreachable!("steered races come from the probe") };
    run
}

fn tick_of(race: &Race, line: usize) -> Option<usize> {
    run(race).ticks.partition_point(|tick| tick.offset <= race.lines[line].offset).checked_sub(1)
}

fn stack_of(race: &Race, line: usize) -> &[SiteId] {
    run(race).printed_by(race.lines[line].offset)
}

fn states(race: &Race, tick: Option<usize>, moved: bool) -> [State; 4] {
    let result = |tick: Option<usize>| tick.and_then(|tick| race.turns.get(tick)).map(|turn| turn.state());
    let Some(after) = result(tick) else {
        return [if tick.is_some() { race.last() } else { State::resting(race.start) }; 4];
    };
    let before = result(tick.and_then(|tick| tick.checked_sub(1))).unwrap_or(State::resting(race.start));
    let mixed = |a: State, b: State| State { at: [a.at[0], b.at[1]], aim: [a.aim[0], b.aim[1]] };
    let [first, second] = if moved { [after, before] } else { [before, after] };
    [first, second, mixed(first, second), mixed(second, first)]
}

impl Drawn {
    /// Takes the marks off lines that only look like a track.
    pub fn learn(program: &Program, races: &mut [Race]) -> Drawn {
        let mut drawn = Drawn::read(races);
        if drawn.drop_extras(program, races) {
            drawn = Drawn::read(races);
        }
        drawn.settle_moments(races);
        let moved = drawn.follows_the_moves(races);
        for (race, shown) in races.iter_mut().zip(&mut drawn.shown) {
            if drawn.buffered {
                race.closing = race.closing.max(shown.iter().rev().nth(2).map_or(0, |each| each.drawing.line));
                race.opening = race.opening.min(shown.first().map_or(0, |each| each.drawing.line));
            } else if race.grounds.is_ok() {
                add_blanks(race, shown, moved);
            }
        }
        drawn
    }

    fn read(races: &[Race]) -> Drawn {
        let real: Vec<usize> = real_or_all(races).collect();
        let lanes = Lanes::learn(real.iter().map(|&index| &*races[index].lines));
        let drawings =
            |index| if real.contains(&index) { Drawing::all(&races[index].lines, lanes) } else { Vec::new() };
        let drawings: Vec<Vec<Drawing>> = (0..races.len()).map(drawings).collect();
        let ticks_that_draw = |race: &Race, drawings: &[Drawing]| {
            drawings.iter().map(|drawing| tick_of(race, drawing.line)).collect::<BTreeSet<_>>().len()
        };
        let mut one_for_each_tick = (races.iter().zip(&drawings))
            .filter(|(race, drawings)| race.turns.len() >= 10 && drawings.len().abs_diff(race.turns.len()) <= 2);
        let may_be_buffered = one_for_each_tick.clone().next().is_some();
        let come_in_bursts = one_for_each_tick.any(|(race, all)| ticks_that_draw(race, all) * 4 < all.len() * 3);
        let drawn = Drawn::place(races, &drawings, lanes.is_some(), come_in_bursts);
        let (right, all) = drawn.tally(races);
        if come_in_bursts || !may_be_buffered || right == all {
            return drawn;
        }
        // A small buffer makes no bursts. It only holds each frame back for a tick or so.
        let in_order = Drawn::place(races, &drawings, lanes.is_some(), true);
        let (right_in_order, _) = in_order.tally(races);
        if right_in_order > right && right_in_order * 10 >= all * 9 { in_order } else { drawn }
    }

    /// How many drawings of finished races show the moment of the tick that most do, and how many there are.
    fn tally(&self, races: &[Race]) -> (usize, usize) {
        let all = || races.iter().zip(&self.shown).filter(|(race, _)| race.finished()).flat_map(|(_, shown)| shown);
        let right =
            |moment: usize| all().filter(|shown| self.agreement(&shown.drawing, &shown.states[moment]).1).count();
        ((0..4).map(right).max().unwrap_or(0), all().count())
    }

    /// Gives each drawing to the tick that printed it or, if output is `buffered`, to the ticks in their order.
    fn place(races: &[Race], drawings: &[Vec<Drawing>], lanes: bool, buffered: bool) -> Drawn {
        let is_level = |drawing: &Drawing| drawing.marks.iter().all(|mark| mark.column == drawing.marks[0].column);
        let firsts = || drawings.iter().filter_map(|drawings| drawings.first());
        let draws_start =
            firsts().all(is_level) && firsts().map(|first| first.marks[0].column).collect::<BTreeSet<_>>().len() == 1;
        let show = |race: &Race, (index, drawing): (usize, Drawing)| {
            let turn = if buffered { index.checked_sub(usize::from(draws_start)) } else { tick_of(race, drawing.line) };
            let rolled = turn.and_then(|turn| run(race).ticks.get(turn)?.draws.first());
            let moved = buffered || rolled.is_some_and(|draw| draw.offset <= race.lines[drawing.line].offset);
            PlacedDrawing { states: states(race, turn, moved), drawing, turn }
        };
        let whole = |race: &Race, drawings: &[Drawing]| {
            // What was still in the buffer when the race was stopped is lost, often in the middle of a line.
            let kept = drawings.len().saturating_sub(usize::from(buffered && !race.finished()));
            drawings.iter().take(kept).cloned().enumerate().map(|each| show(race, each)).collect()
        };
        let shown: Vec<Vec<PlacedDrawing>> =
            races.iter().zip(drawings).map(|(race, drawings)| whole(race, drawings)).collect();
        Drawn { layout: fit(&shown, lanes), shown, lanes, buffered }
    }

    /// How many of a drawing's marks are where `state` has them, and whether it holds just what it should.
    fn agreement(&self, drawing: &Drawing, state: &State) -> (usize, bool) {
        let at = state.at.map(|square| square.low);
        let is_right = |mark: &&Mark| match self.layout.place(mark) {
            (Who::Racer(racer), square) => square == at[racer],
            (Who::Both, square) => at[0] == at[1] && (square == at[0] || self.lanes),
        };
        let right = drawing.marks.iter().filter(is_right).count();
        let is_whole = if at[0] == at[1] { self.lanes || drawing.marks[0].who == Who::Both } else { right == 2 };
        (right, is_whole && right == drawing.marks.len())
    }

    /// Code draws the track if its letters follow the positions. Beside it, other code prints extra lines.
    fn drop_extras(&self, program: &Program, races: &mut [Race]) -> bool {
        let printer = |race: &Race, shown: &PlacedDrawing| {
            stack_of(race, shown.drawing.line).last().map(|&site| program.sites[site].point)
        };
        // How often each printer is right, how often it prints, and whether it ever does so in mid-race.
        let mut record: BTreeMap<Option<PointId>, (usize, usize, bool)> = BTreeMap::new();
        for (race, shown) in
            races.iter().zip(&self.shown).flat_map(|(race, all)| all.iter().map(move |shown| (race, shown)))
        {
            let (right, all, racing) = record.entry(printer(race, shown)).or_default();
            *right += usize::from(shown.states.iter().any(|state| self.agreement(&shown.drawing, state).1));
            *all += 1;
            *racing |= shown.turn.is_some_and(|turn| turn > 0 && turn + 1 < race.turns.len());
        }
        let any_racing = record.values().any(|(.., racing)| *racing);
        let mut dropped = false;
        for (race, shown) in races.iter_mut().zip(&self.shown) {
            let follows =
                |shown: &PlacedDrawing| matches!(record[&printer(race, shown)], (right, all, _) if right * 2 > all);
            let result = (race.closing..race.lines.len()).find(|&line| !race.lines[line].verdicts.is_empty());
            let after_result =
                |shown: &&PlacedDrawing| result.is_some_and(|result| shown.drawing.line > result && race.is_over());
            let looks_back =
                shown.iter().filter(after_result).count() > 1 && !shown.iter().all(|each| after_result(&each));
            let is_replayed = |last: &PlacedDrawing| {
                let shown_before =
                    shown.iter().any(|each| each.turn < last.turn && each.drawing.marks == last.drawing.marks);
                shown_before && !self.agreement(&last.drawing, &last.states[0]).1
            };
            let mut extras = Vec::new();
            for tick in shown.chunk_by(|a, b| a.turn == b.turn) {
                let is_right = |shown: &PlacedDrawing| self.agreement(&shown.drawing, &shown.states[0]).1;
                let is_extra = |shown: &&PlacedDrawing| {
                    // Beside a true picture of the start, a key or an example is none.
                    if shown.turn.is_none() && tick.iter().any(is_right) {
                        return !is_right(shown);
                    }
                    let only_outside = any_racing && !record[&printer(race, shown)].2;
                    after_result(shown) && (looks_back || is_replayed(shown))
                        || !follows(shown) && (only_outside || tick.iter().any(follows))
                };
                extras
                    .extend(tick.iter().filter(is_extra).map(|extra| (extra.drawing.line, extra.drawing.marks.len())));
            }
            race.pictures_start |= extras.iter().any(|(line, _)| *line < race.opening);
            dropped |= !extras.is_empty();
            let lines = std::rc::Rc::make_mut(&mut race.lines);
            for (last, mut marks) in extras {
                for line in lines[..=last].iter_mut().rev() {
                    marks = marks.saturating_sub(std::mem::take(&mut line.marks).len());
                    if marks == 0 {
                        break;
                    }
                }
            }
        }
        dropped
    }

    /// Whether a tick mostly draws its own result, and not that of the tick before.
    fn follows_the_moves(&self, races: &[Race]) -> bool {
        let all = races.iter().zip(&self.shown).flat_map(|(race, all)| all.iter().map(move |shown| (race, shown)));
        let turns = all.filter_map(|(race, shown)| Some((race.turns.get(shown.turn?)?, shown.states[0].at)));
        let telling = turns.filter(|(turn, _)| turn.after != turn.before);
        telling.clone().filter(|(turn, at)| turn.after == *at).count() * 2 >= telling.count()
    }

    /// A call that nearly always draws one moment of the tick is not taken to mean another where it does not.
    fn settle_moments(&mut self, races: &[Race]) {
        let mut scores: BTreeMap<(&[SiteId], usize), [usize; 5]> = BTreeMap::new();
        let mut calls = Vec::new();
        for (race, shown) in races.iter().zip(&self.shown) {
            for (nth, shown) in shown.chunk_by(|a, b| a.turn == b.turn).flat_map(|tick| tick.iter().enumerate()) {
                let stack = stack_of(race, shown.drawing.line);
                let call = (&stack[..stack.len().saturating_sub(1)], nth);
                let right = shown.states.map(|state| self.agreement(&shown.drawing, &state).0);
                let best = (0..4).rev().max_by_key(|&moment| right[moment]).unwrap_or(0);
                let score = scores.entry(call).or_default();
                // Only ticks in which the moments differ tell them apart.
                if right.iter().any(|&each| each != right[best]) {
                    (0..4).for_each(|moment| score[moment] += usize::from(right[moment] == right[best]));
                    score[4] += 1;
                }
                calls.push((call, best));
            }
        }
        for (shown, (call, best)) in self.shown.iter_mut().flatten().zip(calls) {
            let score = scores[&call];
            let usual = (0..4).rev().max_by_key(|&moment| score[moment]).unwrap_or(0);
            shown.states.swap(0, if score[usual] * 10 >= score[4] * 8 { usual } else { best });
        }
    }
}

/// The layout under which most letters follow the positions.
fn fit(shown: &[Vec<PlacedDrawing>], lanes: bool) -> Layout {
    let apart =
        |shown: &&PlacedDrawing| shown.drawing.marks.len() <= 4 && shown.states[0].at[0] != shown.states[0].at[1];
    let moving =
        shown.iter().flat_map(|race| race.chunk_by(|a, b| a.states[0].at == b.states[0].at).map(|still| &still[0]));
    let sample: Vec<&PlacedDrawing> = moving.filter(apart).take(FITTED).collect();
    let leftmost = shown.iter().flatten().flat_map(|shown| &shown.drawing.marks).map(|mark| mark.column).min();
    let mut best = (0, Layout::plain(leftmost.unwrap_or(0)));
    for (after_label, swapped, moment) in (0..8).map(|way| (way & 4 != 0, way & 2 != 0, way & 1)) {
        let layout = Layout { after_label, swapped, ..Layout::plain(0) };
        let seen = [0, 1].map(|letter| {
            let square = |shown: &PlacedDrawing| shown.states[moment].at[letter ^ usize::from(swapped)].low;
            let own = |shown: &&PlacedDrawing| {
                shown
                    .drawing
                    .marks
                    .iter()
                    .rfind(|mark| mark.who == Who::Racer(letter))
                    .map(|mark| (square(shown), layout.column(mark)))
            };
            sample.iter().filter_map(own).collect::<Vec<(i64, i64)>>()
        });
        let (cell, margin, mut right) = fit_columns(&seen.concat());
        let mut fitted = Layout { margins: [margin; 2], cell, ..layout };
        if lanes {
            let margins = |letter: usize| seen[letter].iter().map(|(square, column)| column - cell * (square - 1));
            fitted.margins = [0, 1].map(|letter| commonest(margins(letter)).unwrap_or(margin));
            right = (0..2).map(|letter| margins(letter).filter(|&each| each == fitted.margins[letter]).count()).sum();
        }
        // Posts between the squares make the columns uneven, but each square still has one, further on than the last.
        let columns: BTreeSet<(i64, i64)> = seen.concat().into_iter().filter(|(square, _)| *square >= 1).collect();
        let rises = columns.iter().zip(columns.iter().skip(1)).map(|(a, b)| (b.0 - a.0, b.1 - a.1));
        if right * 10 < seen.concat().len() * 9
            && rises.clone().all(|(squares, columns)| squares > 0 && columns >= squares * cell)
        {
            (fitted.uneven, right) =
                (columns.iter().map(|&(square, column)| (column, square)).collect(), seen.concat().len());
        }
        if right > best.0 {
            best = (right, fitted);
        }
    }
    best.1
}

/// Ticks that print as many lines as those with a frame, but no letter.
fn add_blanks(race: &Race, shown: &mut Vec<PlacedDrawing>, moved: bool) {
    let inner = || (1..race.turns.len().saturating_sub(1)).map(|turn| (turn, &race.turns[turn]));
    let drawn: BTreeMap<usize, &PlacedDrawing> = shown.iter().filter_map(|shown| Some((shown.turn?, shown))).collect();
    let usual = inner().filter_map(|(index, turn)| {
        Some((turn.lines.len(), drawn.get(&index)?.drawing.line.checked_sub(turn.lines.start)?))
    });
    let Some((lines, offset)) = usual.min() else { return };
    let blank = inner().filter(|(index, turn)| {
        !drawn.contains_key(index) && turn.lines.len() >= lines && !race.fails_in(Some(*index))
    });
    let blank = blank.map(|(index, turn)| (index, turn.lines.start + offset));
    let is_bare = |(_, line): &(usize, usize)| {
        race.lines[*line].text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).count() <= 1
    };
    let show = |(turn, line): (usize, usize)| PlacedDrawing {
        drawing: Drawing { line, marks: Vec::new() },
        turn: Some(turn),
        states: states(race, Some(turn), moved),
    };
    let blank: Vec<PlacedDrawing> = blank.filter(is_bare).map(show).collect();
    shown.extend(blank);
    shown.sort_by_key(|shown| shown.drawing.line);
}

/// Counts every square `by` higher.
pub fn renumber(state: State, by: i64) -> State {
    let shifted = |squares: [Span; 2]| squares.map(|square| Span::of(square.low + by));
    State { at: shifted(state.at), aim: shifted(state.aim) }
}
