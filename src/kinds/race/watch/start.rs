//! Works out where the racers start, from the first frame of each race.

use super::follow::{MANY_RACES, Sight};
use crate::kinds::race::evidence::{Span, Squares};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::table::StepTable;

pub struct Start {
    pub squares: Squares,
    /// Whether the first frame shows the start, and not the first move from it.
    pub is_drawn: bool,
    /// Whether it may show a first tick in which both stayed where they were.
    pub may_be_a_tick: bool,
}

pub fn infer(spec: &RaceSpec, tables: &[StepTable; 2], firsts: &[[Sight; 2]]) -> Start {
    let follows = |racer: usize, start: i64| {
        let is_landing = |sights: &[Sight; 2]| match sights[racer] {
            Sight::On(square) => tables[racer].landings(start).any(|to| to == square),
            _ => true,
        };
        firsts.iter().all(is_landing)
    };
    let first = firsts.first().copied().unwrap_or([Sight::Unclear; 2]);
    let always = firsts.iter().all(|sights| *sights == first);
    // Letters that are drawn wrongly on a shared square may stand side by side.
    let near_start = |sight: Sight| !matches!(sight, Sight::On(square) if square > 1);
    let abreast = matches!(first, [Sight::On(1), Sight::On(2)] | [Sight::On(2), Sight::On(1)]);
    if always
        && (first.into_iter().all(near_start)
            || firsts.len() >= MANY_RACES
            || abreast && spec.output.start_frame && firsts.len() > 3)
    {
        let square = |racer: usize| match first[racer] {
            Sight::On(square) if !abreast => Span::of(square),
            Sight::Absent if first[1 - racer] == Sight::Absent && firsts.len() > 2 => Span::of(0),
            _ => Span::of(1),
        };
        let may_be_a_tick = !spec.output.start_frame && firsts.len() < 12;
        return Start { squares: [square(0), square(1)], is_drawn: true, may_be_a_tick };
    }
    let square = |racer: usize| [1, 0, 2, 3].into_iter().find(|&start| follows(racer, start)).unwrap_or(1);
    Start { squares: [0, 1].map(square).map(Span::of), is_drawn: false, may_be_a_tick: false }
}
