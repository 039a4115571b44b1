//! Finds a way to run the program in which the racers can be put on any square: in its own loop or, where that is
//! broken, by calling its members one by one.

use super::lab::{RaceLab, Result};
use super::moves::{self, Placement};
use super::odds::{TickQuestion, random_ticks};
use super::positions;
use crate::engine::probe::{Fault, FaultKind, PointId, Run, Script, Setup, Watch};

/// A loop that stops after fewer ticks cannot be measured in.
const SHORTEST_RACE: usize = 4;
/// Members that are called apart get enough ticks to show which variables they move.
const APART_TICKS: usize = 100;
/// So many first ticks do not all end alike by chance.
const OPENINGS: i64 = 24;
/// The longest countdown that is passed over, in rounds of the loop.
const MOST_WARM_UPS: usize = 10;
/// How many short runs a loop gets to show that it goes on, since it may stop at once on some dice.
const TRIES_TO_LAST: usize = 6;
/// If one round in so many rolls nothing, rounds are no ticks.
const IDLE_ONE_IN: usize = 5;

pub struct Placed {
    pub placement: Placement,
    /// Whether the program's own loop plays the ticks.
    pub in_loop: bool,
    /// The faults of the members that fail whenever they are called.
    pub always_failing: Vec<Fault>,
}

/// `sample` is an unsteered run of `setup`. `None` if the racers' positions cannot be found.
pub fn find(lab: &mut RaceLab, setup: &Setup, sample: &Run) -> Result<Option<Placed>> {
    let (has_loop, lasted) = (setup.tick.is_some(), sample.ticks.len() >= SHORTEST_RACE);
    let (mut always_failing, mut in_loop) = (Vec::new(), None);
    if has_loop && !takes_several_rounds(sample) {
        let setup = Setup { joins_idle_rounds: true, ..without_failing(lab, setup, sample, &mut always_failing) };
        // A race that ends at once shows its variables better through its move methods, if it has them.
        if (lasted || lab.roles.moves.contains(&None))
            && let Some(placement) = located(lab, setup, sample)?
        {
            in_loop = from_first_move(lab, placement)?;
        }
    }
    let found = match &in_loop {
        Some(placement) => Some(placement.clone()),
        None if has_loop && lasted => None,
        None => apart(lab, setup, &mut always_failing)?,
    };
    let Some(found) = found else { return Ok(None) };
    // A race that ends at once may still go on when the racers are held in the middle of the track.
    let looped = in_loop.or_else(|| {
        let setup = Setup {
            joins_idle_rounds: true,
            watch: found.setup.watch.clone(),
            muted: found.setup.muted.clone(),
            ..setup.clone()
        };
        has_loop.then(|| Placement { setup, ..found.clone() })
    });
    Ok(Some(match looped {
        Some(placement) if lasts(lab, &placement)? => Placed { placement, in_loop: true, always_failing },
        _ => Placed { placement: found, in_loop: false, always_failing },
    }))
}

/// The moves and the drawing, as far as they can be called on their own.
pub fn callable_members(lab: &RaceLab) -> Vec<PointId> {
    [lab.roles.moves[0], lab.roles.moves[1], lab.roles.draw]
        .into_iter()
        .flatten()
        .filter(|&member| is_callable(lab, member))
        .collect()
}

pub fn are_moves_callable(lab: &RaceLab) -> bool {
    lab.roles.moves.iter().flatten().all(|&member| is_callable(lab, member))
}

fn is_callable(lab: &RaceLab, member: PointId) -> bool {
    let method = lab.program.method(member);
    method.takes_nothing() && method.returns_nothing() && !lab.drivers.contains(&member)
}

fn located(lab: &mut RaceLab, setup: Setup, sample: &Run) -> Result<Option<Placement>> {
    Ok(positions::locate(lab, &setup, sample)?.map(|(variables, start)| {
        let watch = Watch::Paths(variables.iter().map(|variable| variable.path.clone()).collect());
        Placement { setup: Setup { watch, ..setup }, variables, start, warm_ups: 0 }
    }))
}

fn apart(lab: &mut RaceLab, setup: &Setup, failing: &mut Vec<Fault>) -> Result<Option<Placement>> {
    let members = callable_members(lab);
    if members.is_empty() || !are_moves_callable(lab) {
        return Ok(None);
    }
    let setup = Setup { apart: members.clone(), contained: members, watch: Watch::Everything, ..setup.clone() };
    let sample = lab.run(Script { max_ticks: APART_TICKS, ..lab.script(&setup, Vec::new()) })?;
    let setup = without_failing(lab, &setup, &sample, failing);
    located(lab, setup, &sample)
}

/// Passes over first rounds that move nobody. `None` if a move comes before the loop, so that no tick is the first.
fn from_first_move(lab: &mut RaceLab, mut placement: Placement) -> Result<Option<Placement>> {
    let (mut openings, mut first_varied): (Vec<Vec<Option<[i64; 2]>>>, _) = (Vec::new(), None);
    let max_ticks = MOST_WARM_UPS + 2;
    for seed in 1..=OPENINGS {
        let run =
            lab.run(Script { seed, max_ticks, keep_output: false, ..lab.script(&placement.setup, Vec::new()) })?;
        openings.push(run.ticks.iter().map(|tick| placement.squares(&tick.values)).collect());
        first_varied =
            (0..max_ticks).find(|&tick| openings.iter().any(|squares| squares.get(tick) != openings[0].get(tick)));
        match first_varied {
            Some(0) => return Ok(None),
            // The first round moves. Dice before the loop may still be a move that has not shown yet.
            Some(1) if run.prelude.draws.is_empty() || seed > OPENINGS / 2 => break,
            _ => {}
        }
    }
    let rounds = first_varied.map_or(0, |tick| tick - 1);
    if let Some(&Some(start)) = openings[0].get(rounds).filter(|_| rounds > 0) {
        placement.setup.idle_rounds += rounds;
        (placement.start, placement.warm_ups) = (start, rounds);
    }
    Ok(Some(placement))
}

/// Whether the loop keeps going while the racers are held in the middle of the track.
fn lasts(lab: &mut RaceLab, placement: &Placement) -> Result<bool> {
    let question =
        TickQuestion { values: placement.values(moves::home(lab.spec)), pinned: Default::default(), slot: 0 };
    for ticks in random_ticks(&question, (TRIES_TO_LAST * SHORTEST_RACE) as i64).chunks(SHORTEST_RACE) {
        let run = lab.run(Script { keep_output: false, ..lab.script(&placement.setup, ticks.to_vec()) })?;
        if run.ticks.len() > SHORTEST_RACE {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a tick is spread over rounds of the loop, some of which roll nothing, as in a state machine.
fn takes_several_rounds(run: &Run) -> bool {
    let racing = &run.ticks[..run.ticks.iter().rposition(|tick| !tick.draws.is_empty()).unwrap_or(0)];
    let idle = racing.iter().filter(|tick| tick.draws.is_empty() && tick.faults.is_empty()).count();
    idle >= SHORTEST_RACE && idle * IDLE_ONE_IN >= racing.len()
}

/// Leaves out members that fail in every tick: there is nothing more to learn from them, and hangs are slow.
fn without_failing(lab: &RaceLab, setup: &Setup, sample: &Run, failing: &mut Vec<Fault>) -> Setup {
    let mut setup = setup.clone();
    for point in [lab.roles.draw, lab.roles.moves[0], lab.roles.moves[1]].into_iter().flatten() {
        let faults: Vec<&Fault> = sample.faults().filter(|fault| lab.blame(fault) == Some(point)).collect();
        let Some(&first) = faults.first().filter(|_| faults.len() >= sample.visits[point].max(2)) else { continue };
        let method = lab.program.method(point);
        // A drawing may crash only because a racer is off the track, and may count the ticks as well.
        if lab.roles.draw == Some(point) && (first.kind == FaultKind::Crash || method.writes_fields) {
            continue;
        }
        failing.push(first.clone());
        setup.muted.extend(Some(point).filter(|_| method.returns_nothing()));
    }
    setup
}
