//! Grades a race over a random board. Its boards are too many to measure, so the spec gives the rules in their place,
//! and each program is held to them on the boards that it draws itself.

mod announcement;
mod blame;
mod effects;
mod ending;
mod game;
mod grader;

mod layout;
mod model;
mod picture;
mod rolls;
mod rules;
mod spec;
mod steering;
mod trail;

use game::has_lanes;
use grader::BoardGrader;
use picture::Scanner;
pub use picture::is_filler;
pub use rules::RULES;
pub use spec::{Board, Reaction};
use steering::BoardLab;

use super::whole_run::{self, PROGRAM_FAILS, Sequel};
use crate::engine::runner::{Player, Result, RunPlan, Trial};
use crate::engine::verdict::Scorecard;
use crate::engine::words::Meanings;

const GAMES: u64 = 40;
/// Games that take this much work are sampled no further, once there are the fewest that will do.
const SAMPLING_WORK: usize = 400;
const FEWEST_GAMES: usize = 8;
/// Enter is pressed up to so often, which is several times what a game takes.
const PRESSES: usize = 300;
/// For each statistical test. A grading makes three at most.
const FALSE_ALARMS: f64 = 1e-5;
/// A right game is taken to roll no more dice than this for each square of its board.
const MOST_DICE_FOR_A_SQUARE: usize = 1000;

/// Trial `n` presses Enter `n` times, so that a run can be stopped after any round.
pub fn trials() -> Vec<Trial> {
    (0..=PRESSES).map(|presses| Trial { arguments: Vec::new(), typed: vec![String::new(); presses] }).collect()
}

pub fn grade(spec: &Board, means: &Meanings, tolerance: f64, player: &mut Player, card: &mut Scorecard) -> Result<()> {
    let mut samples = Vec::new();
    for seed in 0..GAMES {
        samples.push(player.play(RunPlan::seeded(PRESSES, seed))?);
        if player.spent() > SAMPLING_WORK && samples.len() >= FEWEST_GAMES {
            break;
        }
    }
    player.keep("ordinary", &samples[0].plan)?;
    whole_run::judge_samples(player, &samples, card)?;
    if samples
        .iter()
        .all(|run| run.is_over() && run.prints_as(&samples[0]) && (run.dice.is_empty() || run.lines.is_empty()))
    {
        return whole_run::never_varies(player, &samples[0], RULES, card);
    }
    let scanner = Scanner::fit(spec, &samples);
    let lanes = has_lanes(&scanner, &samples);
    let steered =
        BoardGrader { spec, means, tolerance, lab: BoardLab::new(player, scanner, lanes), card }.judge(&samples)?;
    let failure = whole_run::judge_failures(player, samples.iter().chain(&steered), card)?;
    if let Some(claim) = failure.filter(|_| samples.iter().all(|run| run.lines.len() < 2 || run.dice.is_empty())) {
        card.forfeit(RULES, claim);
    }
    // A race that goes on past its finish, or in which nobody gets there, has been charged for that.
    let causes = [&rules::BOARD_FINISH, &rules::BOARD_ROLL, &rules::SQUARE_EFFECT];
    card.hidden_by(&causes, &[&PROGRAM_FAILS]);
    let stopped = samples.iter().find(|run| whole_run::was_cut_off(run)).filter(|_| !card.has_charged(&causes));
    if let Some(run) = stopped {
        match whole_run::sequel(player, run, Some(spec.squares * MOST_DICE_FOR_A_SQUARE))? {
            Sequel::Endless(claim) => card.file(*claim),
            Sequel::Ends => card.holds(&[&PROGRAM_FAILS], run.grounds.clone()),
        }
    }
    Ok(())
}
