//! Grades a race over a random board. Its boards are too many to measure, so the spec gives the rules in their place,
//! and each program is held to them on the boards that it draws itself.

mod blame;
mod effects;
mod ending;
mod game;
mod inspection;
mod layout;
mod model;
mod picture;
mod rolls;
mod rules;
mod spec;
mod steering;
mod trail;

use game::has_lanes;
use inspection::Inspection;
use picture::Scanner;
pub use picture::is_filler;
pub use rules::RULES;
pub use spec::{Board, Reaction};
use steering::Track;

use super::spec::Trial;
use super::study::Study;
use super::table::{Result, Table, Throw};
use crate::core::Limits;
use crate::engine::probe::{Probe, Program};

const GAMES: u64 = 40;
/// Games that take this much work are sampled no further.
const SAMPLING_WORK: usize = 400;
const PRESSES: usize = 300;

pub fn study(spec: &Board, limits: &Limits, tolerance: f64, program: &Program, probe: Probe) -> Result<Study> {
    let trials = (0..=PRESSES).map(|presses| Trial { arguments: Vec::new(), typed: vec![String::new(); presses] });
    let Some(mut table) = Table::new(program, probe, trials.collect(), limits) else {
        return Ok(Study::without_main());
    };
    let mut plays = Vec::new();
    for seed in 0..GAMES {
        plays.push(table.play(Throw::seeded(PRESSES, seed))?);
        if table.spent > SAMPLING_WORK && plays.len() >= 8 {
            break;
        }
    }
    let mut study = Study::default();
    study.keep(&mut table, "ordinary", &plays[0].throw)?;
    study.check_seeds(&table, &plays);
    if plays.iter().all(|play| play.is_over() && play.dice.is_empty() && play.prints_as(&plays[0])) {
        study.never_varies(&mut table, &plays[0])?;
        return Ok(study);
    }
    let scanner = Scanner::fit(spec, &plays);
    let lanes = has_lanes(&scanner, &plays);
    let mut inspection = Inspection { spec, tolerance, track: Track::new(&mut table, scanner, lanes), study };
    let steered = inspection.inspect(&plays)?;
    let Inspection { mut study, .. } = inspection;
    let failure = study.check_failures(&mut table, plays.iter().chain(&steered), limits)?;
    if let Some(charge) = failure.filter(|_| plays.iter().all(|play| play.lines.len() < 2 || play.dice.is_empty())) {
        study.forfeits.push((None, charge));
    }
    Ok(study)
}
