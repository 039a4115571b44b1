//! Judges the items that one fault has hidden, by grading the program again with that fault overlooked.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::claims;
use super::experiments::FactLab;
use super::interpret::samples;
use super::machine::Said;
use super::reading::{Allowance, Lexicon};
use super::rules::FACT_MISSING;
use super::spec::{Fact, Reference};
use super::unread::words_after_input;
use crate::engine::probe::Detail;
use crate::engine::runner::{Player, Result, RunPlan, Transcript};
use crate::engine::verdict::Scorecard;
use crate::engine::words::Meanings;
use crate::kinds::whole_run::NOT_RANDOM;

/// One or two values may have a name, as "snake eyes" does.
const FEWEST_UNTOLD: usize = 4;

/// Grades a program on a blank card.
pub type Judge<'j> = &'j dyn Fn(&mut FactLab, &mut Scorecard) -> Result<()>;

pub struct SecondLook<'l, 's> {
    pub spec: &'l Reference,
    pub means: &'l Meanings,
    pub blank: &'l Scorecard<'s>,
    pub judge: Judge<'l>,
}

impl<'s> SecondLook<'_, 's> {
    pub fn settle(&self, player: &mut Player, card: &mut Scorecard<'s>) -> Result<()> {
        if card.undecided().is_empty() {
            return Ok(());
        } else if card.has_charged(&[&NOT_RANDOM]) {
            let (mut lab, mut other) = (self.lab(player, Allowance::NeverVaries), self.blank.clone());
            (self.judge)(&mut lab, &mut other)?;
            // Lines that never vary are easily mistaken for one another, so this only clears.
            let is_clear = |item: &&str| !other.is_charged(item) && !other.undecided().contains(item);
            card.undecided().into_iter().filter(is_clear).for_each(|item| card.adopt(&other, item));
            return Ok(());
        }
        let is_unread = |(_, (id, fact)): &(usize, (&String, &Fact))| {
            (fact.numbers() == 1 || !fact.words.is_empty())
                && self.spec.is_left_to_chance(id)
                && (card.undecided().contains(&&*fact.item) || card.is_charged_under(&fact.item, &[&FACT_MISSING]))
        };
        let Some((index, _)) = self.spec.facts.iter().enumerate().find(is_unread) else { return Ok(()) };
        if player.trace(&RunPlan::seeded(0, 0))?.is_some() {
            player.tell(Detail::Trace);
            let judged = self.by_variables(player, index, card);
            player.tell(Detail::Pieces);
            judged?;
        }
        Ok(())
    }

    fn lab<'p, 'a>(&'p self, player: &'p mut Player<'a>, allowance: Allowance) -> FactLab<'p, 'a> {
        let mut lexicon = Lexicon::new(self.spec, self.means.clone());
        lexicon.allowance = Some(allowance);
        FactLab::new(player, lexicon)
    }

    /// A variable is taken for the fact only if it has just the fact's values and odds.
    fn by_variables(&self, player: &mut Player, index: usize, card: &mut Scorecard<'s>) -> Result<()> {
        let (id, fact) = self.spec.facts.get_index(index).expect("it is the index of a fact");
        let (mut lab, mut other) = (self.lab(player, Allowance::Unprinted(index)), self.blank.clone());
        (self.judge)(&mut lab, &mut other)?;
        if other.is_charged(&fact.item) || other.undecided().contains(&&*fact.item) {
            return Ok(());
        }
        for run in samples(&mut lab)? {
            lab.read(run.plan.clone())?;
        }
        // The program may number its words in its own way, so only a fault that no numbering explains is charged.
        let is_sure = |item: &str| self.spec.facts.iter().any(|(id, own)| own.item == item && lacks_a_value(&lab, id));
        let may_adopt =
            |item: &&str| *item != fact.item && (fact.words.is_empty() || !other.is_charged(item) || is_sure(item));
        card.undecided().into_iter().filter(may_adopt).for_each(|item| card.adopt(&other, item));
        let untold = if fact.words.is_empty() { number_left_out(&lab, id) } else { word_left_out(&lab, id) };
        if let Some((run, line, message)) = untold.filter(|_| !card.is_charged(&fact.item)) {
            card.adopt(self.blank, &fact.item);
            claims::never_shown(&mut lab, id, &run, line, &message, card)?;
        }
        Ok(())
    }
}

/// Whether the solution gives the fact some value in a trial in which the program never does.
fn lacks_a_value(lab: &FactLab, id: &str) -> bool {
    let readings = lab.readings();
    lab.lexicon.spec.machines().enumerate().any(|(trial, machine)| {
        let runs = readings.iter().filter(|reading| reading.transcript.plan.trial == trial);
        let lines = Vec::from_iter(runs.flat_map(|run| &run.transcript.lines).map(|line| lab.lexicon.parse(line)));
        let offers = lines.iter().flat_map(|line| &line.offers).filter(|offer| !offer.is_taken_on_trust());
        let given = BTreeSet::from_iter(offers.map(|offer| &offer.said));
        machine.said().any(|said| said.fact() == id && !given.contains(said))
    })
}

/// A run that does not tell a fact, the line up to which it is shown, and what to say of it.
type Untold = (Rc<Transcript>, usize, String);

/// Found if the runs with each value of the fact share only words that all other runs have too.
fn word_left_out(lab: &FactLab, id: &str) -> Option<Untold> {
    let (readings, mut shared) = (lab.readings(), BTreeMap::<&str, BTreeSet<String>>::new());
    for reading in readings.iter().filter(|reading| reading.transcript.came_to_an_end()) {
        let words = BTreeSet::from_iter(words_after_input(&lab.lexicon, &reading.transcript).into_keys());
        for said in reading.said().filter(|said| said.fact() == id) {
            shared.entry(said.value()).and_modify(|own| *own = &*own & &words).or_insert(words.clone());
        }
    }
    let run = readings.first().filter(|_| shared.len() > 1 && BTreeSet::from_iter(shared.values()).len() == 1)?;
    let message = claims::has_no_word(&lab.lexicon.spec.name_of(id));
    Some((run.transcript.clone(), run.transcript.lines.len(), message))
}

/// Found if several values are in no line from there on, and too few have a line of their own to be spelt out.
fn number_left_out(lab: &FactLab, id: &str) -> Option<Untold> {
    let (readings, mut untold) = (lab.readings(), Vec::new());
    let mut values_by_wording = BTreeMap::<usize, BTreeSet<&Said>>::new();
    for run in readings.iter().filter(|reading| reading.transcript.came_to_an_end()) {
        for seen in run.facts.iter().filter(|seen| seen.said.fact() == id) {
            let later = || run.transcript.lines[seen.line..].iter();
            if later().all(|line| lab.lexicon.parse(line).offers.iter().all(|offer| offer.said != seen.said)) {
                for line in later().filter(|line| line.dice == seen.dice) {
                    values_by_wording.entry(lab.lexicon.parse(line).template).or_default().insert(&seen.said);
                }
                untold.push((run, seen));
            }
        }
    }
    let values = BTreeSet::from_iter(untold.iter().map(|(_, seen)| &seen.said)).len();
    let spelt = BTreeSet::from_iter(values_by_wording.values().filter(|values| values.len() == 1)).len();
    let simplest = untold.iter().min_by_key(|(run, _)| run.transcript.lines.len());
    let (run, seen) = simplest.filter(|_| values >= FEWEST_UNTOLD && 2 * spelt < values)?;
    let (name, value) = (lab.lexicon.spec.name_of(id), seen.said.value());
    Some((run.transcript.clone(), seen.line, format!("The {name} is {value} here, but no line shows that number")))
}
