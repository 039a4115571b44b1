//! Rules for any program that is run whole from its `main`: it comes to an end, and has fresh dice each time.

use std::rc::Rc;

use crate::core::Urgency;
use crate::engine::probe::{Detail, End, FaultKind, MOST_DRAWS};
use crate::engine::runner::{Finish, LaterDice, Player, Result, RunPlan, Runner, Transcript, Trial, seeds};
use crate::engine::source::Facts;
use crate::engine::verdict::{Claim, Rule, Scorecard};

pub static RULES: &[&Rule] = &[&PROGRAM_FAILS, &NOT_RANDOM, &SAME_SEED];

pub static PROGRAM_FAILS: Rule = Rule {
    id: "program-fails",
    urgency: Urgency::Stops,
    about: "The program crashes, hangs, never ends or has no `main`. It also loses the items of facts that it never gets to.",
    hint: "Replay the run, and look at the values that reach this line.",
};

pub static NOT_RANDOM: Rule = Rule {
    id: "not-random",
    urgency: Urgency::Hides,
    about: "Every run prints the same. A program that draws no random number at all loses every item that needs a run.",
    hint: "The result must depend on a random number.",
};

pub static SAME_SEED: Rule = Rule {
    id: "same-seed",
    urgency: Urgency::Behaviour,
    about: "A generator has a constant seed, or several are seeded from the clock in quick succession. Seeding once from the \
        clock is free.",
    hint: "The same seed always gives the same numbers. One generator without a seed is all that you need.",
};

pub const ENDLESS_HINT: &str =
    "Check that the condition of this loop can become false, and that the loop changes what it tests.";

/// What became of a run that the checker had stopped, when it was let go on.
pub enum Sequel {
    Ends,
    /// With the claim that it does not. That is a guess if the game itself may be so long.
    Endless(Box<Claim>),
}

/// `None` for a program without `main`, which loses the items of these rules and of `rules`.
pub fn start<'a>(
    runner: Runner<'a>,
    trials: Vec<Trial>,
    detail: Detail,
    facts: &Facts,
    rules: &[&Rule],
    card: &mut Scorecard,
) -> Option<Player<'a>> {
    let player = Player::new(runner, trials, detail);
    if player.is_none() {
        let claim = PROGRAM_FAILS.claim(facts.witness(), "The program has no main method, so it cannot be run");
        card.forfeit(
            &[RULES, rules].concat(),
            claim.hint("A program starts in `public static void main(String[] args)`."),
        );
    }
    player
}

/// Judges what random runs show by themselves, before anything is read from them.
pub fn judge_samples(player: &mut Player, samples: &[Rc<Transcript>], card: &mut Scorecard) -> Result<()> {
    // The longest run that came to an end makes the most generators.
    let Some(longest) = samples.iter().max_by_key(|run| (run.came_to_an_end(), run.dice.len())) else { return Ok(()) };
    let (program, script) = (player.runner.program, player.script(&longest.plan));
    seeds::judge(&SAME_SEED, program, script, |script| player.run(script), card)?;
    let differs = |run: &&Rc<Transcript>| {
        !run.dice.is_empty() && samples.iter().any(|other| other.plan.trial == run.plan.trial && !other.prints_as(run))
    };
    if let Some(run) = samples.iter().find(differs) {
        card.holds(&[&NOT_RANDOM], run.grounds.clone());
    }
    if samples.iter().all(|run| run.came_to_an_end()) {
        card.holds(&[&PROGRAM_FAILS], longest.grounds.clone());
    }
    card.hidden_by(RULES, RULES);
    Ok(())
}

/// For a program whose random runs of each trial print the same. If it heeds neither a die nor its input, it loses the
/// items of `rules` too.
pub fn never_varies(player: &mut Player, run: &Transcript, rules: &[&Rule], card: &mut Scorecard) -> Result<()> {
    let heeds_input = !player.play(RunPlan::seeded(0, 0))?.prints_as(run)
        && run.is_over()
        && player.trial(0).typed.len() == player.trial(run.plan.trial).typed.len();
    let first_die = run.dice.first().map(|(die, _)| die.site);
    let message = match first_die {
        _ if run.lines.is_empty() => "The program prints nothing",
        Some(_) => "The program prints the same whatever its random numbers are",
        None => "The program draws no random number, so every run is the same",
    };
    let claim = NOT_RANDOM.claim(run.grounds.clone(), message).at(first_die.and_then(|site| player.place(site)));
    let claim = player.show(claim, "never-varies", run, run.lines.len())?;
    if first_die.is_some() || heeds_input {
        card.file(claim);
        card.unknown(rules, "The rest cannot be checked while every run is the same.");
    } else {
        card.forfeit(&[RULES, rules].concat(), claim);
    }
    Ok(())
}

/// Files the simplest crash or hang among the runs, and returns it.
pub fn judge_failures<'t>(
    player: &mut Player,
    runs: impl Iterator<Item = &'t Rc<Transcript>>,
    card: &mut Scorecard,
) -> Result<Option<Claim>> {
    let failed = runs.filter_map(|run| Some((run, run.failure()?)));
    let Some((run, fault)) = failed.min_by_key(|(run, _)| run.dice.len()) else { return Ok(None) };
    let message = format!("{} {}", subject(player, run), fault.describe(player.runner.limits));
    let mut claim = PROGRAM_FAILS.claim(run.grounds.clone(), &message).fails_at(fault.place.clone());
    // The sandbox refuses threads past its limit, files and the network.
    if matches!(fault.kind, FaultKind::Threads | FaultKind::Blocked) || !player.runner.program.powers.is_empty() {
        claim = claim.doubted(format!("{message}, which may be the checker's doing."));
    }
    let claim = player.show(claim, "fails", run, run.lines.len())?;
    card.file(claim.clone());
    card.hidden_by(&[&PROGRAM_FAILS], RULES);
    Ok(Some(claim))
}

/// Whether the checker stopped this run although its dice were random, so that it would have been a whole game.
pub fn was_cut_off(run: &Transcript) -> bool {
    run.finish == Finish::Stopped && matches!(run.plan.then, LaterDice::Seed(_))
}

/// Lets a stopped run go on. `longest_game` is the number of dice within which a right program ends, with all but
/// 1e-9 of certainty.
pub fn sequel(player: &mut Player, run: &Transcript, longest_game: Option<usize>) -> Result<Sequel> {
    let prolonged = player.prolong(&run.plan)?;
    if prolonged.finished() || prolonged.end == End::AwaitsInput {
        return Ok(Sequel::Ends);
    }
    let program = player.runner.program;
    let stack = prolonged.draws().last().map_or(&[][..], |draw| &draw.stack);
    let outermost_loop = program.points_on(stack).into_iter().find(|&point| program.points[point].parent.is_some());
    let place = outermost_loop.map(|point| program.points[point].place.clone());
    let message = format!("{} never ends: it goes on drawing random numbers", subject(player, run));
    let mut claim = PROGRAM_FAILS.claim(prolonged.grounds(), message).fails_at(place);
    claim = claim.hint(ENDLESS_HINT);
    // An answer that the checker made up may be what keeps it going.
    if longest_game.is_none_or(|dice| dice > MOST_DRAWS)
        || program.ends_by_counting(stack)
        || player.runner.keyboard.has_answers()
    {
        claim = claim.doubted("A run was stopped before it came to an end.");
    }
    Ok(Sequel::Endless(Box::new(player.show(claim, "endless", run, run.lines.len().min(ENDLESS_EXCERPT))?)))
}

/// An endless run is shown up to this line, by when it has begun to repeat itself.
const ENDLESS_EXCERPT: usize = 30;

fn subject(player: &Player, run: &Transcript) -> String {
    let with = Some(player.trial(run.plan.trial).describe()).filter(|with| !with.is_empty());
    with.map_or("The program".to_owned(), |with| format!("With {with}, the program"))
}
