//! Tries each branch of each move all over the track, since the odds must be the same everywhere.

use super::lab::{RaceLab, Result};
use super::moves::{Moves, Placement};
use super::odds::TickQuestion;
use super::throws::{Steering, Throw};
use crate::engine::probe::{Dice, TickScript};
use crate::kinds::race::evidence::Odds;
use crate::kinds::race::table::StepTable;

/// How many pairs of squares each branch is tried from.
const PLACES: i64 = 16;

/// Squares from which a throw gives a racer another step, with its odds there if they do not fit the table.
pub struct OddStep<'a> {
    pub from: [i64; 2],
    pub throw: &'a Throw,
    pub odds: Option<Odds>,
}

pub fn strays<'a>(
    lab: &mut RaceLab,
    placement: &Placement,
    moves: &Moves,
    steering: &'a Steering,
    finish: [i64; 2],
) -> Result<[Option<OddStep<'a>>; 2]> {
    let (tables, rig) = (StepTable::of(lab.spec), placement.rig(lab));
    let last = finish[0].min(finish[1]).min(lab.spec.race.squares);
    let mut strays = [None, None];
    for racer in (0..2).filter(|&racer| moves.fits(lab.spec, racer) && last > 4) {
        // The corners first, where one racer is as far ahead as it can be, and then a spread of the rest.
        let share = |place: i64, stride: i64| {
            if place < 4 { place / stride.min(2) % 2 * 100 } else { (place * 37 * stride + 11) % 101 }
        };
        let square = |racer: usize, share: i64| {
            let (low, high) = (tables[racer].back + 2, last - tables[racer].ahead - 1);
            (low + (high - low) * share / 100).clamp(1, last - 1)
        };
        let tries = (0..).zip(&steering.branches[racer]).flat_map(|(branch, throw)| {
            let place = move |place: i64| if place < 4 { place } else { place + branch * PLACES };
            (0..PLACES).map(place).map(move |place| ([square(0, share(place, 1)), square(1, share(place, 17))], throw))
        });
        let on_track = |(from, throw): &([i64; 2], &Throw)| {
            (0..2).all(|each| (1..last).contains(&(from[each] + throw.steps[each])))
        };
        let tries: Vec<([i64; 2], &Throw)> = tries.filter(on_track).collect();
        let tick = |(from, throw): &([i64; 2], &Throw)| TickScript {
            values: placement.values(*from),
            dice: Dice::showing(throw.faces.clone()),
        };
        let trials = rig.play(lab, &tries.iter().map(tick).collect::<Vec<_>>())?;
        let differs = |(&(from, throw), step): (&([i64; 2], &'a Throw), Option<i64>)| {
            step.filter(|&step| step != throw.steps[racer]).map(|step| (from, throw, step))
        };
        let Some((from, throw, step)) =
            tries.iter().zip(trials.iter().map(|trial| trial.results[racer])).find_map(differs)
        else {
            continue;
        };
        let question = TickQuestion { values: placement.values(from), pinned: moves.pins[racer].clone(), slot: racer };
        let is_at_an_end = [1, last].contains(&(from[racer] + step));
        let measure = if is_at_an_end { None } else { rig.measure(lab, &[question])?.pop() };
        let odds = measure
            .filter(|measure| !measure.fits(lab.spec, racer) && measure.odds.failing == 0.0)
            .map(|measure| measure.odds);
        strays[racer] = Some(OddStep { from, throw, odds });
    }
    Ok(strays)
}
