//! Takes one program from its first runs to its verdicts.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash};
use std::rc::Rc;

use indexmap::IndexSet;
use tracing::debug;

use super::claims::{self, Claims};
use super::compare::REPEATS;
use super::coverage::Coverage;
use super::experiments::FactLab;
use super::guide::Guide;
use super::interpret::{self, Interpretation, Interpreter};
use super::machine::{Machine, Said};
use super::mismatch::Mismatch;
use super::reading::{Allowance, FactReader, Lexicon};
use super::rules::{FACT_ODDS, FACT_WORDING, OF_A_FACT, RULES, WRONG_LENGTH};
use super::second_look::SecondLook;
use super::spec::Reference;
use super::wording::Wording;
use super::{sampled, unread};
use crate::core::prose::listed;
use crate::engine::probe::Run;
use crate::engine::runner::{Finish, Listener, Player, Result, RunPlan, TAPE_LENGTH, Transcript, Trial};
use crate::engine::verdict::{Claim, Scorecard};
use crate::engine::words::Meanings;
use crate::kinds::whole_run::{self, NOT_RANDOM, PROGRAM_FAILS, SAME_SEED, Sequel};

/// A right program may roll many dice for each fact, as for an animation, but is not taken to roll more than this.
const MOST_DICE_FOR_A_FACT: usize = 1000;
/// A program whose samples are all alike, which the solution's would be by less than this chance, is not random.
const ALIKE_BY_CHANCE: f64 = 1e-7;
/// The most prompts of its own that are answered for a program. Each means grading it anew.
const MOST_PROMPTS: usize = 6;

/// Grades the Java programs of one assignment.
pub struct ReferenceGrader<'a> {
    spec: &'a Reference,
    tolerance: f64,
    machines: Vec<&'a Machine>,
    /// The facts that one run may print more than once.
    repeats: HashSet<String>,
}

/// Only a prompt that comes too soon is answered, so no run has had its result by then.
struct BeforeTheResult {
    /// Whether the assignment has input. An answer may then be taken for a part of it, and show in any word.
    has_input: bool,
}

impl Listener for BeforeTheResult {
    fn has_result(&self, _: &Run) -> bool {
        false
    }

    fn hash_game(&self, run: &Run, hasher: &mut DefaultHasher) {
        if self.has_input {
            return run.output.hash(hasher);
        }
        // A name or a stake changes the words of a game, but not which calls print them.
        let start = run.draws().next().map_or(0, |draw| draw.offset);
        run.line_starts.iter().filter(|(at, _)| *at >= start).for_each(|(_, stack)| stack.last().hash(hasher));
    }

    fn asks_for_each_prompt(&self) -> bool {
        true
    }
}

impl<'a> ReferenceGrader<'a> {
    /// Every trial must have been measured, as it is in a spec that has loaded.
    pub fn new(spec: &'a Reference, tolerance: f64) -> Self {
        let machine = |trial| &spec.measured(trial).expect("loading a spec checks its trials").states;
        let machines: Vec<&Machine> = spec.trials.iter().map(machine).collect();
        let repeats = spec.facts.keys().filter(|fact| machines.iter().any(|machine| machine.repeats(fact))).cloned();
        ReferenceGrader { spec, tolerance, repeats: repeats.collect(), machines }
    }

    pub fn trials(&self) -> Vec<Trial> {
        self.spec.trials.clone()
    }

    pub fn grade(&self, player: &mut Player, means: &Meanings, card: &mut Scorecard) -> Result<()> {
        let items = |exact_only: bool| {
            Vec::from_iter(self.spec.facts.values().filter(|fact| fact.exact || !exact_only).map(|fact| &*fact.item))
        };
        card.apply_only_in(&items(false), OF_A_FACT);
        card.apply_only_in(&items(true), &[&FACT_WORDING]);
        if self.repeats.is_empty() {
            card.leave_out(&[&WRONG_LENGTH]);
        }
        if !self.spec.has_dice() {
            card.leave_out(&[&NOT_RANDOM, &SAME_SEED, &FACT_ODDS]);
        }
        let blank = card.clone();
        let listener = BeforeTheResult { has_input: self.spec.trials.iter().any(|trial| !trial.typed.is_empty()) };
        for _ in 0..=MOST_PROMPTS {
            *card = blank.clone();
            if player.runner.keyboard.has_answers() {
                card.note(
                    "The program waits for input that the assignment does not give it, so the checker typed some.",
                );
            }
            let lexicon = Lexicon::new(self.spec, means.clone());
            let waiting = match self.spec.sampled {
                true => sampled::judge(player, &lexicon, card)?,
                false => self.judge(&mut FactLab::new(player, lexicon), card)?,
            };
            match waiting {
                Some(run) if player.learn_early_answers(&listener)? || player.learn_answer(&run, &listener)? => {}
                _ => break,
            }
        }
        if self.spec.sampled {
            return Ok(());
        }
        let judge = &|lab: &mut FactLab, card: &mut Scorecard| self.judge(lab, card).map(|_| ());
        SecondLook { spec: self.spec, means, blank: &blank, judge }.settle(player, card)
    }

    /// Returns a run that may only need other input to tell all its facts, if there is one.
    fn judge(&self, lab: &mut FactLab, card: &mut Scorecard) -> Result<Option<RunPlan>> {
        let mut samples = interpret::samples(lab)?;
        while lab.player.learn_pause(&samples)? {
            samples = interpret::samples(lab)?;
        }
        let last_trial = samples.iter().find(|run| run.plan.trial + 1 == self.spec.trials.len());
        let ordinary = last_trial.unwrap_or(&samples[0]).clone();
        lab.player.keep("ordinary", &ordinary.plan)?;
        whole_run::judge_samples(lab.player, &samples, card)?;
        if lab.lexicon.allowance.is_none() && self.never_varies(&samples) {
            return whole_run::never_varies(lab.player, &ordinary, RULES, card).map(|()| Some(ordinary.plan.clone()));
        }
        let mut endless = self.endless(lab, samples.iter().find(|run| whole_run::was_cut_off(run)))?;
        let is_endless =
            endless.as_ref().is_some_and(|claim| claim.has_witness() || lab.player.runner.keyboard.has_answers());

        // A fact that cannot be read, or is never printed, is set aside. The rest are then judged without it.
        let mut runs = samples.clone();
        let mut renumbered: Option<Vec<&Machine>> = None;
        let (machines, found) = loop {
            let mut under = |lab: &mut FactLab, all: &[&Machine]| {
                let machines = Vec::from_iter(all.iter().map(|own| own.without(&lab.lexicon.set_aside)));
                self.interpret(lab, &machines, &samples, is_endless, &ordinary, card).map(|found| (machines, found))
            };
            // What follows rightly from a mixed-up input is no second fault.
            let followed = renumbered.as_ref().map(|all| under(lab, all)).transpose()?;
            let followed = followed.filter(|(_, found)| found.is_clean());
            let (machines, found) = followed.map_or_else(|| under(lab, &self.machines), Ok)?;
            runs.extend(found.all_readings.iter().map(|reading| reading.transcript.clone()));
            let aside = self.facts_to_set_aside(lab, &found.guide(&machines), &found, &samples, card)?;
            if aside.is_empty() {
                break (machines, found);
            }
            renumbered = renumbered.or_else(|| self.as_renumbered(&found, &aside[0]));
            lab.lexicon.set_aside.extend(aside);
            if lab.lexicon.set_aside.len() == self.spec.facts.len() {
                let waiting = found.mismatches.iter().find(|mismatch| mismatch.waits_for_input());
                let reason = found.doubt.as_ref().map(|doubt| doubt.guess.reason());
                reason.inspect(|reason| card.unknown(&[&WRONG_LENGTH], reason));
                reason.filter(|_| waiting.is_some()).inspect(|reason| card.unknown(whole_run::RULES, reason));
                whole_run::judge_failures(lab.player, runs.iter(), card)?;
                card.extend(endless);
                return Ok(waiting.map(|mismatch| mismatch.reading.transcript.plan.clone()));
            }
        };

        let failure = whole_run::judge_failures(lab.player, runs.iter(), card)?;
        if endless.is_none() {
            endless = self.endless(lab, longest_silence(&found))?;
        }
        let guide = found.guide(&machines);
        let goes_on = Claims::new(self.spec, &self.repeats, &guide, lab, card)
            .differences(&found, endless.as_ref().is_some_and(Claim::has_witness))?;
        let is_sound = found.is_clean() && failure.is_none() && endless.is_none();
        match endless {
            // The loop that goes on too long is the cause, and it is charged.
            Some(claim) if goes_on => {
                card.hidden_by(RULES, &[&PROGRAM_FAILS]);
                card.review(if claim.has_witness() {
                    "An ordinary run never ends."
                } else {
                    "A run had to be stopped."
                });
            }
            Some(claim) => card.file(claim),
            None => runs.iter().take(1).for_each(|run| card.holds(&[&PROGRAM_FAILS], run.grounds.clone())),
        }
        Coverage::of(&lab.lexicon, &guide, &found, &self.repeats, is_sound).judge(failure.as_ref(), card);
        if is_sound
            && lab.lexicon.allowance != Some(Allowance::NeverVaries)
            && self.spec.has_dice()
            && runs.iter().all(|run| run.dice.is_empty())
        {
            // Its odds would be those of the checker's own clock.
            let reason = "The program draws no random number. It takes its luck from elsewhere, such as the clock.";
            card.unknown(&[&[&NOT_RANDOM], RULES].concat(), reason);
        }
        if card.all_hold(&[whole_run::RULES, RULES].concat()) {
            let trials = self.spec.trials.len();
            card.note(if self.spec.has_dice() {
                found.extent()
            } else {
                format!("It agrees with the solution on {trials} inputs.")
            });
        }
        Ok(None)
    }

    /// Gives them their verdicts too. None of them has been set aside before.
    fn facts_to_set_aside(
        &self,
        lab: &mut FactLab,
        guide: &Guide,
        found: &Interpretation,
        samples: &[Rc<Transcript>],
        card: &mut Scorecard,
    ) -> Result<Vec<String>> {
        let is_last = lab.lexicon.set_aside.len() + 1 == self.spec.facts.len();
        let mut claims = Claims::new(self.spec, &self.repeats, guide, lab, card);
        claims.wording(found);
        let Some(doubt) = &found.doubt else {
            // Where the fact is sometimes right in each trial, those runs show the rest.
            let is_right_in = |trial: usize, fact: &str| {
                let mut own = found.readings.iter().filter(|reading| reading.transcript.plan.trial == trial);
                own.any(|run| run.said().take(guide.follow(trial, run.said()).0).any(|said| said.fact() == fact))
            };
            let hides = |fact: &str| {
                found.gaps().next().is_some() || !(0..self.machines.len()).all(|trial| is_right_in(trial, fact))
            };
            return Ok(Vec::from_iter(claims.apart(found, |fact| !is_last && self.is_settled(fact) && hides(fact))?));
        };
        let waits = found.mismatches.iter().any(Mismatch::waits_for_input);
        let fact = doubt.fact.as_deref().filter(|fact| !waits && !lab.lexicon.set_aside.contains(*fact));
        let follows = |other: &str| {
            fact.is_none_or(|fact| {
                other == fact || !self.is_settled(fact) && self.machines.iter().any(|own| own.may_follow(fact, other))
            })
        };
        let unread = self.spec.facts.keys().filter(|id| follows(id) && !lab.lexicon.set_aside.contains(*id));
        let unread: Vec<String> = unread.cloned().collect();
        let absent = fact.and_then(|fact| Some((fact, self.proof_of_absence(lab, guide, found, samples, fact)?)));
        if let Some((fact, evidence)) = &absent {
            claims::never_shown(lab, fact, &samples[0], samples[0].lines.len(), evidence, card)?;
        }
        for id in &unread {
            let own = &self.spec.facts[id];
            match &absent {
                Some((fact, _)) if own.item == self.spec.facts[*fact].item => {}
                Some((fact, _)) => {
                    let [own_name, name] = [id.as_str(), fact].map(|id| self.spec.name_of(id));
                    card.unknown_in(
                        &own.item,
                        &format!("The {own_name} cannot be checked until the {name} is printed."),
                    );
                }
                None => card.unknown_in(&own.item, doubt.guess.reason()),
            }
        }
        match fact.filter(|_| absent.is_none()) {
            Some(fact) if !self.spec.facts[fact].says.is_empty() => {
                unread::ask_about_statement(&lab.lexicon, found, fact, doubt.line.as_deref(), card);
            }
            Some(fact) if !self.spec.facts[fact].words.is_empty() => {
                unread::ask_about_words(&lab.lexicon, samples, fact, card)
            }
            _ => {}
        }
        debug!("setting aside {unread:?}: {}", doubt.guess.reason());
        Ok(unread)
    }

    /// Why no line of these runs can be telling the fact, whatever its words, if that is so.
    fn proof_of_absence(
        &self,
        lab: &FactLab,
        guide: &Guide,
        found: &Interpretation,
        samples: &[Rc<Transcript>],
        id: &str,
    ) -> Option<String> {
        let name = self.spec.name_of(id);
        let values = HashSet::<&Said>::from_iter(
            self.machines.iter().flat_map(|own| own.said()).filter(|said| said.fact() == id),
        );
        if !self.spec.facts[id].words.is_empty() && self.is_settled(id) && values.len() > 1 {
            let is_proof = samples.iter().all(|run| run.came_to_an_end())
                && unread::words_of_a_trial(&lab.lexicon, samples).is_empty();
            return is_proof.then(|| claims::has_no_word(&name));
        }
        if self.spec.facts[id].numbers() != 1 {
            return None;
        }
        let named = |absent: Vec<Said>| {
            let values = Vec::from_iter(absent.iter().map(|said| Wording(self.spec).value(said)));
            (!values.is_empty()).then(|| listed(&values, "or"))
        };
        let never = named(unread::values_never_shown(&lab.lexicon, guide, samples, id));
        never.map(|values| format!("In {} runs, no line shows the {name} {values}", samples.len())).or_else(|| {
            let values = named(unread::values_left_out(&lab.lexicon, guide, &found.readings, id))?;
            Some(format!("The {name} is not printed: where it is {values}, no line at the end shows that"))
        })
    }

    /// For each trial, the solution's machine for the input that the program has taken it for, going by a fact that
    /// echoes the input. `None` unless it has only mixed the inputs up.
    fn as_renumbered(&self, found: &Interpretation, fact: &str) -> Option<Vec<&'a Machine>> {
        let taken_for = |trial: usize| {
            let own = found.readings.iter().find(|reading| reading.transcript.plan.trial == trial)?;
            let said = own.said().find(|said| said.fact() == fact)?;
            self.machines.iter().position(|machine| machine.said().any(|own| own == said))
        };
        let trials: IndexSet<usize> = (0..self.machines.len()).map(taken_for).collect::<Option<_>>()?;
        (self.is_settled(fact) && trials.len() == self.machines.len())
            .then(|| trials.iter().map(|trial| self.machines[*trial]).collect())
    }

    fn interpret(
        &self,
        lab: &mut FactLab,
        machines: &[Machine],
        samples: &[Rc<Transcript>],
        is_endless: bool,
        ordinary: &Transcript,
        card: &mut Scorecard,
    ) -> Result<Interpretation> {
        let under = |lab: &mut FactLab, guide: &Guide| {
            Interpreter { lab, guide, tolerance: self.tolerance, transcripts: samples.to_vec(), is_endless }.interpret()
        };
        let guide = Guide::new(machines.iter().collect());
        let found = under(lab, &guide)?;
        let Some(opening) = guide.opening().filter(|opening| found.never_opens(opening)) else { return Ok(found) };
        // With that fault set aside, all that follows can still be judged.
        let rest = under(lab, &guide.past_opening())?;
        if rest.doubt.is_none() && rest.facts_read.contains(opening.fact()) {
            Claims::new(self.spec, &self.repeats, &guide, lab, card).no_opening(ordinary, &opening)?;
            return Ok(Interpretation { skips_opening: true, ..rest });
        }
        lab.read_with(found.reader.clone().unwrap_or(FactReader::Exact));
        Ok(found)
    }

    /// The claim that the program does not end, if this run does not when it is let go on.
    fn endless(&self, lab: &mut FactLab, stopped: Option<&Rc<Transcript>>) -> Result<Option<Claim>> {
        let Some(run) = stopped else { return Ok(None) };
        let longest_game = self.machines[run.plan.trial].most_facts().map(|facts| facts * MOST_DICE_FOR_A_FACT);
        // The chosen dice lead to where it went silent, and random ones go on from there.
        let run = lab.player.play(run.plan.at_random())?;
        Ok(
            match whole_run::was_cut_off(&run).then(|| whole_run::sequel(lab.player, &run, longest_game)).transpose()? {
                Some(Sequel::Endless(claim)) => Some(*claim),
                Some(Sequel::Ends) | None => None,
            },
        )
    }

    /// Whether no other fact can depend on this one.
    fn is_settled(&self, fact: &str) -> bool {
        self.spec.any_order && !fact.is_empty() && Guide::new(self.machines.clone()).is_settled(fact)
    }

    /// Whether each trial always printed the same, which the solution would hardly ever do.
    fn never_varies(&self, samples: &[Rc<Transcript>]) -> bool {
        let (guide, mut chance) = (Guide::new(self.machines.clone()), 1.0);
        for trial in 0..self.spec.trials.len() {
            let own: Vec<&Rc<Transcript>> = samples.iter().filter(|run| run.plan.trial == trial).collect();
            if !own.iter().all(|run| run.is_over() && run.prints_as(own[0])) {
                return false;
            }
            let mut choices = guide.choices(guide.start(trial));
            for _ in 0..REPEATS {
                let [only] = &choices[..] else { break };
                choices = only.next.map_or(choices.clone(), |next| guide.choices(next));
            }
            chance *= choices.iter().map(|choice| choice.chance.powi(own.len() as i32)).sum::<f64>();
        }
        chance < ALIKE_BY_CHANCE
    }
}

/// The stopped run that has rolled the most dice since its last fact, if those are about a whole tape of them.
fn longest_silence(found: &Interpretation) -> Option<&Rc<Transcript>> {
    let stopped = found.all_readings.iter().filter(|reading| reading.transcript.finish == Finish::Stopped);
    let silences = stopped.map(|reading| {
        (reading.transcript.dice.len() - reading.facts.last().map_or(0, |seen| seen.dice), &reading.transcript)
    });
    silences.rev().max_by_key(|(dice, _)| *dice).filter(|(dice, _)| *dice >= TAPE_LENGTH).map(|(_, run)| run)
}
