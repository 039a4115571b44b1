//! Drafts a spec from a solution: guesses its input and its facts, and measures them.

mod facts;
mod text;
mod trials;

use super::measure::Flaw;
use super::solution::{Solution, measured};
use super::spec::Reference;
use crate::core::Limits;
use crate::core::error::{Error, Result};
use crate::engine::runner::Trial;
use crate::engine::runner::{Finish, RunPlan};
use crate::engine::submission::Submission;

const SAMPLES: u64 = 3000;
/// Long runs show their lines in fewer samples.
const ENOUGH_LINES: usize = 30_000;

/// The text of a spec called `name`, which finds the solution at `path`. Without `trials`, some are guessed.
pub fn draft(name: &str, path: &str, source: &Submission, trials: Vec<Trial>) -> Result<String> {
    let limits = Limits::default();
    let solution = Solution::compile(source, &limits)?;
    let mut player = solution.player(&trials)?;
    let halted = |halt| solution.refusal(&Trial::default(), &Flaw::Halted(halt));
    let trials = if trials.is_empty() { trials::guess(&mut player).map_err(halted)? } else { trials };
    if trials.is_empty() {
        return Err(Error::Input("the solution asks for input that could not be guessed; give it with --typed".into()));
    }
    player.retype(trials.clone());
    let (mut transcripts, mut lines) = (Vec::new(), 0);
    for (seed, trial) in (0..SAMPLES).zip((0..trials.len()).cycle()) {
        let transcript = player.play(RunPlan::seeded(trial, seed)).map_err(halted)?;
        match &transcript.finish {
            Finish::Failed(fault) => return Err(solution.refusal(&trials[trial], &Flaw::Fails(fault.clone()))),
            Finish::Stopped => return Err(solution.refusal(&trials[trial], &Flaw::Endless)),
            _ => lines += transcript.lines.len(),
        }
        transcripts.push(transcript);
        if lines > ENOUGH_LINES && transcripts.len() >= 20 * trials.len() {
            break;
        }
    }
    if transcripts.iter().all(|transcript| transcript.dice.is_empty()) {
        return Err(Error::Input("the solution draws no random number that can be controlled".into()));
    }
    let found = facts::find(&transcripts);
    if found.facts.is_empty() {
        return Err(Error::Input("the solution prints the same whatever its dice show, so it has no facts".into()));
    }
    let mut reference = Reference { any_order: !found.repeats, ..Reference::new(trials, found.facts) };
    reference.measured = Some(measured(source, &reference, &limits)?);
    Ok(text::write(name, path, &reference, found.repeats))
}
