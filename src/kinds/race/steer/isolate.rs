//! Takes apart two moves that interfere, as when one was copied from the other and still names its position.

use super::lab::{RaceLab, Result};
use super::moves::{self, Moves, Placement};
use crate::engine::probe::{PointId, Setup};

/// Measures each move with the other left out. Returns the placement on which `moves` can steer the race.
pub fn untangle(lab: &mut RaceLab, placement: &Placement, moves: &mut Moves) -> Result<Placement> {
    let can_be_left_out = |method: &PointId| {
        let method = lab.program.method(*method);
        method.returns_nothing() && !lab.drivers.contains(&method.point)
    };
    let [Some(first), Some(second)] = lab.roles.moves.map(|role| role.filter(can_be_left_out)) else {
        return Ok(placement.clone());
    };
    let methods = [first, second];
    if moves.remembers || moves.dice.shared.is_some() || moves.steering.is_some() && moves.trespasses == [false; 2] {
        return Ok(placement.clone());
    }
    let without = |methods: &[PointId]| {
        let muted = [placement.setup.muted.as_slice(), methods].concat();
        Placement { setup: Setup { muted, ..placement.setup.clone() }, ..placement.clone() }
    };

    let mut faulty = Vec::new();
    for racer in 0..2 {
        let alone = moves::measure(lab, &without(&[methods[1 - racer]]))?;
        moves.trespasses[racer] = alone.measures[1 - racer].odds.chances.keys().any(|&step| step != 0);
        if !moves.fits(lab.spec, racer) {
            moves.measures[racer] = alone.measures[racer].clone();
        }
        if moves.trespasses[racer] || !moves.fits(lab.spec, racer) {
            faulty.push(methods[racer]);
        }
    }
    if moves.steering.is_some() || faulty.is_empty() {
        return Ok(placement.clone());
    }
    // A racer whose move is left out is put wherever a scenario needs it.
    let placement = without(&faulty);
    moves.steering = moves::measure(lab, &placement)?.steering;
    Ok(placement)
}
