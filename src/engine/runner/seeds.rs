//! Controlled dice ignore their seeds, so seeds are judged by what they depend on.

use std::collections::BTreeSet;

use super::Result;
use crate::engine::probe::{Program, Run, Script, Stack};
use crate::engine::verdict::{Rule, Scorecard};

/// How much later the program is started again, in milliseconds. Every field of a date changes, down to the last.
const DELAY: i64 = 987_654_321;
/// One generator for each racer or player may be seeded from the clock. More than this is one for each draw.
const MOST_FROM_THE_CLOCK: usize = 4;

/// Seeds nearer than this give first numbers that are much alike. Seconds and milliseconds are, and nanoseconds are not.
const NEAR: u64 = 100;

/// A seed, and the calls that gave it.
type Seeding = (i64, Stack);

/// Runs `script` through `play`, which may take the generator off dice that decide nothing, and judges `rule`.
pub fn judge(
    rule: &'static Rule,
    program: &Program,
    script: Script,
    mut play: impl FnMut(Script) -> Result<Run>,
    card: &mut Scorecard,
) -> Result<()> {
    // Generators that are seeded in one instant then get the same millisecond or second, as they really would.
    let script = Script { slow_clock: true, ..script };
    let run = play(script.clone())?;
    let (usual, grounds) = (seedings(&run), run.grounds());
    if !usual.is_empty() {
        let other_dice = seedings(&play(Script { seed: script.seed + 1, ..script.clone() })?);
        // A process's number or a made-up answer is the same in all our runs too, but would not be in the student's.
        let is_closed = !program.reads_surroundings && script.setup.answers.is_empty();
        let later = seedings(&play(Script { clock: script.clock + DELAY, ..script })?);
        if let Some((message, given)) = fault(program, is_closed, &usual, &other_dice, &later) {
            card.file(rule.claim(grounds.clone(), message).at(program.place_of(given)));
        }
    }
    if run.draws().next().is_some() {
        card.holds(&[rule], grounds);
    }
    Ok(())
}

fn seedings(run: &Run) -> Vec<Seeding> {
    let generators: BTreeSet<usize> = run.draws().filter_map(|draw| draw.generator).collect();
    generators.into_iter().filter_map(|generator| run.seeds.get(generator).cloned()).collect()
}

fn fault<'s>(
    program: &Program,
    is_closed: bool,
    usual: &'s [Seeding],
    other_dice: &[Seeding],
    later: &[Seeding],
) -> Option<(String, &'s Stack)> {
    let is_written =
        |seed: i64| program.numbers.contains(&seed) || program.texts.iter().any(|text| hashes(text).contains(&seed));
    let is_constant =
        |given: &&Seeding| (is_closed || is_written(given.0)) && other_dice.contains(given) && later.contains(given);
    if let Some((seed, given)) = usual.iter().find(is_constant) {
        return Some((
            format!("The generator always gets the seed {seed}, so it gives the same numbers in every run"),
            given,
        ));
    }
    // A seed that comes from another generator changes with the dice, and is as good as none.
    let is_timed = other_dice.first() == usual.first();
    let from_the_clock: Vec<&Seeding> = usual.iter().filter(|given| is_timed && !later.contains(given)).collect();
    let are_near = |pair: &[&Seeding]| pair[0].0.abs_diff(pair[1].0) < NEAR;
    if from_the_clock.len() > MOST_FROM_THE_CLOCK && from_the_clock.windows(2).any(are_near) {
        let message =
            "A generator is seeded from the clock again and again, so draws within one instant come out alike";
        return Some((message.to_owned(), &from_the_clock[0].1));
    }
    let repeated = (0..usual.len()).find(|&at| usual[..at].iter().any(|earlier| earlier.0 == usual[at].0))?;
    Some(("Two generators get the same seed, so they give the same numbers".to_owned(), &usual[repeated].1))
}

/// Java's hash codes of a text and of its bytes.
fn hashes(text: &str) -> [i64; 2] {
    let mix = |hash: i32, unit: i32| hash.wrapping_mul(31).wrapping_add(unit);
    let bytes = text.bytes().map(|byte| i32::from(byte.cast_signed()));
    [text.encode_utf16().map(i32::from).fold(0, mix), bytes.fold(1, mix)].map(i64::from)
}
