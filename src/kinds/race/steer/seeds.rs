//! Controlled dice ignore seeds, so this looks at what the seeds depend on.

use std::collections::BTreeSet;

use super::lab::{Lab, Result};
use crate::engine::probe::{Script, Setup, Stack};

const DRAWS: usize = 400;
const TICKS: usize = 30;

/// A seed that makes races or draws come out alike, and where it is given.
pub enum BadSeed {
    Constant(i64, Stack),
    ForEachDraw(Stack),
    /// Two generators get the same one.
    Twice(Stack),
}

pub fn examine(lab: &mut Lab, setup: &Setup) -> Result<Option<BadSeed>> {
    let usual = moving_seeds(lab, setup, 1, 0)?;
    if usual.is_empty() {
        return Ok(None);
    }
    let (other_dice, later) = (moving_seeds(lab, setup, 2, 0)?, moving_seeds(lab, setup, 1, 987_654_321)?);
    let program = lab.program;
    // A process's number or an object's address is the same in all our runs too, but is written nowhere.
    let is_written =
        |seed: i64| program.numbers.contains(&seed) || program.texts.iter().any(|text| hashes(text).contains(&seed));
    let constant =
        usual.iter().find(|&given| is_written(given.0) && other_dice.contains(given) && later.contains(given));
    let from_the_clock: Vec<_> = usual.iter().filter(|&given| !later.contains(given)).collect();
    let twice = usual.iter().enumerate().find(|(at, given)| usual[..*at].iter().any(|earlier| earlier.0 == given.0));
    Ok(if let Some((seed, given)) = constant {
        Some(BadSeed::Constant(*seed, given.clone()))
    } else if from_the_clock.len() > 4 && other_dice.first() == usual.first() {
        Some(BadSeed::ForEachDraw(from_the_clock[0].1.clone()))
    } else {
        twice.map(|(_, (_, given))| BadSeed::Twice(given.clone()))
    })
}

/// Java's hash codes of a text and of its bytes.
fn hashes(text: &str) -> [i64; 2] {
    let mix = |hash: i32, unit: i32| hash.wrapping_mul(31).wrapping_add(unit);
    let bytes = text.bytes().map(|byte| i32::from(byte.cast_signed()));
    [text.encode_utf16().map(i32::from).fold(0, mix), bytes.fold(1, mix)].map(i64::from)
}

/// The seeds of the generators whose dice may move a racer.
fn moving_seeds(lab: &mut Lab, setup: &Setup, seed: i64, delay: i64) -> Result<Vec<(i64, Stack)>> {
    let script = lab.script(setup, Vec::new());
    let run = lab.run(Script {
        seed,
        clock: Script::CLOCK + delay,
        max_draws: DRAWS,
        max_ticks: TICKS,
        keep_output: false,
        ..script
    })?;
    let before_the_race = if run.ticks.is_empty() { 0 } else { run.prelude.draws.len() };
    let moving = run.draws().skip(before_the_race).filter(|draw| lab.is_racing(setup, &run, draw));
    let generators: BTreeSet<usize> = moving.filter_map(|draw| draw.generator).collect();
    Ok(generators.into_iter().filter_map(|generator| run.seeds.get(generator).cloned()).collect())
}
