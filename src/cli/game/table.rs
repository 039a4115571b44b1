//! Hands a spec's race to the game, which knows no specs.

use crate::games::port::table::{TableRace, TableRacer};
use crate::kinds::race::{RaceSpec, Wordings};

pub fn race_of(spec: &RaceSpec) -> TableRace {
    let runner = |index: usize| {
        let racer = spec.racer(index);
        let moves = racer.moves.iter().map(|row| (row.percent, row.from, row.to)).collect();
        TableRacer { letter: racer.letter, wins: racer.wins.clone(), moves }
    };
    let Wordings { banner, shared, tie, timeout, elapsed, header, ruler, start_frame, .. } = spec.output.clone();
    let (squares, limit) = (spec.race.squares, spec.race.tick_limits.first().map(|&limit| limit as u64));
    let runners = [0, 1].map(runner);
    TableRace { squares, limit, runners, banner, shared, tie, timeout, elapsed, header, ruler, start_frame }
}
