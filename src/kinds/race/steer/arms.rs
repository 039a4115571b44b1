//! Sorts the dice of a wrong move by the branch of the code that they lead to.

use indexmap::IndexMap;

use super::lab::{RaceLab, Result};
use super::moves::{Moves, Placement, home};
use crate::engine::contrast::{Turn, turns};
use crate::engine::probe::{Dice, Draw, Passage, Run, SpotKind, TickScript};
use crate::kinds::race::evidence::Arm;

/// All are played in one run, which must be shorter than the race.
const MOST_LEAVES: usize = 150;

/// None if the move is right, or its branches cannot be told.
pub fn of(lab: &mut RaceLab, placement: &Placement, moves: &Moves, racer: usize) -> Result<Vec<Arm>> {
    let (program, leaves) = (lab.program, &moves.measures[racer].leaves);
    if moves.fits(lab.spec, racer) || !(2..=MOST_LEAVES).contains(&leaves.len()) {
        return Ok(Vec::new());
    }
    let ticks = leaves.iter().map(|(_, leaf)| TickScript {
        values: placement.values(home(lab.spec)),
        dice: Dice::showing(moves.pins[racer].clone().into_iter().chain(leaf.faces.clone()).collect()),
    });
    let Some(run) =
        lab.trace(lab.script(&placement.setup, ticks.collect()))?.filter(|run| run.ticks.len() > leaves.len())
    else {
        return Ok(Vec::new());
    };
    let is_own = |draw: &&Draw| leaves.iter().any(|(_, leaf)| leaf.faces.contains_key(&draw.address));
    let ways = Vec::from_iter((1..=leaves.len()).map(|tick| of_tick(&run, tick)));
    let is_common =
        |at: &usize| ways.iter().all(|way| way.get(*at).map(|own| own.spot) == ways[0].get(*at).map(|own| own.spot));
    let Some(parting) = (1..ways[0].len()).find(|at| !is_common(at)) else { return Ok(Vec::new()) };
    // The call that asks for the number, and not the helper that draws it for everybody.
    let selector = run.ticks[0].draws.iter().find(is_own).and_then(|draw| {
        let helper = program.methods_on(&draw.stack).position(|on| Some(on) == lab.roles.random);
        program.place_of(&draw.stack[..helper.unwrap_or(draw.stack.len())])
    });
    let mut arms: IndexMap<Vec<Turn>, Arm> = IndexMap::new();
    for (way, (chance, leaf)) in ways.iter().zip(leaves) {
        let way = &way[parting - 1..];
        let is_deciding = |own: &&Passage| program.spots[own.spot].kind != SpotKind::Store && own.dice == way[0].dice;
        let mut choice = turns(program, &way[..way.iter().take_while(is_deciding).count()]);
        // A `case` that does nothing leads straight on to later tests.
        let switch = choice.iter().position(|[test, _]| program.spots[*test].kind == SpotKind::Switch);
        choice.truncate(switch.map_or(usize::MAX, |at| at + 1));
        let spot = |side: usize| choice.last().map(|turn| &program.spots[turn[side]]);
        let (statement, test) = (spot(1), spot(0).filter(|test| test.kind == SpotKind::Test));
        let [statement, test] = [statement, test].map(|spot| spot.map(|spot| spot.place.clone()));
        let arm = arms.entry(choice).or_insert(Arm { statement, test, selector: selector.clone(), ..Arm::default() });
        *arm.chances.entry(leaf.value).or_default() += chance;
    }
    arms.sort_by_key(|choice, _| choice.last().copied());
    Ok(arms.into_values().collect())
}

fn of_tick(run: &Run, tick: usize) -> &[Passage] {
    let [from, to] = [tick, tick + 1].map(|tick| run.trace.partition_point(|passage| passage.ticks < tick));
    &run.trace[from..to]
}
