//! Turns steered races into evidence, with the squares counted as the program means them.

use super::frames::renumber;
use super::racing::Racing;
use crate::kinds::race::evidence::{Blame, Evidence, Frame, Inside, Race, State, Style, Turn};
use crate::kinds::race::reading::{Layout, commonest};
use crate::kinds::race::spec::RaceSpec;

impl Racing {
    /// The start, the wall, the finish and the drawing each imply a first square. The one that blames least wins.
    pub fn likeliest(&self, spec: &RaceSpec, faults: impl Fn(&Evidence) -> Blame) -> Evidence {
        let (value, direction) = (self.variable.origin, self.variable.direction);
        let start = self.races.first().map_or([1; 2], |race| race.start.map(|square| square.low));
        let starts = start.into_iter().filter(|square| direction < 0 || (0..=1).contains(&(value + square - 1)));
        let usual = [1, 0].map(|first_value| first_value - value + 1).into_iter().filter(|_| direction > 0);
        let from_finish = self.finish.iter().map(|finish| finish - spec.race.squares + 1).filter(|_| direction < 0);
        let firsts: indexmap::IndexSet<i64> = starts.chain(usual).chain(from_finish).collect();
        let mut best: Option<(Blame, Evidence)> = None;
        for first in firsts {
            if best.as_ref().is_none_or(|(fewest, _)| fewest.faults > 0) {
                let evidence = self.counted_from(spec, first);
                best = best.into_iter().chain([(faults(&evidence), evidence)]).min_by_key(|(faults, _)| *faults);
            }
        }
        best.expect("there is always a start").1
    }

    /// Adds what was measured to races that were only watched.
    pub fn measured(&self, evidence: Evidence) -> Evidence {
        let inside = Inside { first_value: 1, ..self.inside.clone() };
        Evidence { odds: self.odds.clone(), pairs: self.pairs.clone(), inside: Some(inside), ..evidence }
    }

    fn counted_from(&self, spec: &RaceSpec, first: i64) -> Evidence {
        let by = 1 - first;
        let layout = self.layout(spec, by);
        let squares = |at| renumber(State::resting(at), by).at;
        let race = |(race, shown): (&Race, &Vec<super::frames::PlacedDrawing>)| {
            let turn = |turn: &Turn| Turn {
                before: squares(turn.before),
                aim: squares(turn.aim),
                after: squares(turn.after),
                ..turn.clone()
            };
            let frame = |shown: &super::frames::PlacedDrawing| Frame {
                line: shown.drawing.line,
                turn: shown.turn,
                marks: layout.place_all(&shown.drawing.marks, spec.race.squares),
                state: renumber(shown.states[0], by),
            };
            let shows_start = |first: &super::frames::PlacedDrawing| {
                first.turn.is_none()
                    || first.states[0].at == race.start
                        && (first.drawing.line < race.opening
                            || race.turns.first().is_some_and(|turn| turn.after != race.start))
            };
            Race {
                start: squares(race.start),
                pictures_start: race.pictures_start || shown.first().is_some_and(shows_start),
                turns: race.turns.iter().map(turn).collect(),
                frames: shown.iter().map(frame).collect(),
                ..race.clone()
            }
        };
        let (lanes, buffered) = (self.drawn.lanes, self.drawn.buffered);
        let style = Style {
            lanes,
            swapped: layout.swapped,
            mark_elsewhere: false,
            margin: layout.margins[0],
            cell: layout.cell,
            buffered,
        };
        let mut evidence = self.measured(Evidence::new(
            self.races.iter().zip(&self.drawn.shown).map(race).collect(),
            style,
            self.grounds.clone(),
        ));
        evidence.is_sharp = true;
        if let Some(inside) = &mut evidence.inside {
            inside.first_value = self.variable.value(first);
            inside.elsewhere.iter_mut().flatten().for_each(|each| each.from = each.from.map(|square| square + by));
        }
        evidence
    }

    /// Any margin is free, but none is less than nothing, and a row of just enough cells has no room for one.
    fn layout(&self, spec: &RaceSpec, by: i64) -> Layout {
        let fitted = &self.drawn.layout;
        let lines = self
            .races
            .iter()
            .zip(&self.drawn.shown)
            .flat_map(|(race, shown)| shown.iter().take(60).map(|each| &race.lines[each.drawing.line]));
        let widths = || lines.clone().map(|line| line.text.chars().count() as i64);
        let is_full = widths().filter(|&width| width == spec.race.squares).count() * 2 > widths().count();
        let filler = commonest(lines.clone().take(20).flat_map(|line| line.text.chars()));
        let has_no_room = is_full && commonest(lines.clone().filter_map(|line| line.text.chars().next())) == filler;
        let margin = |margin: i64| match margin - by * fitted.cell {
            1 if has_no_room => 0,
            margin if margin < 0 => margin.rem_euclid(fitted.cell),
            margin => margin,
        };
        let uneven = fitted.uneven.iter().map(|(&column, square)| (column, square + by)).collect();
        Layout { margins: fitted.margins.map(margin), uneven, ..fitted.clone() }
    }
}
