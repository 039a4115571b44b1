//! Asks one program for the exact chances of its next fact.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;

use super::deferral::{DiceLayout, settled_facts};
use super::machine::Said;
use super::mismatch::Mismatch;
use super::reading::{FactReader, FactReading, Lexicon};
use crate::engine::dice::tree::{Branch, Care, Explorer, Glance, Subject, Tree, spot_checks};
use crate::engine::probe::Halt;
use crate::engine::runner::{Finish, Player, Result, RunPlan};
use crate::engine::verdict::Witness;

const CHECKED_TAPES: u64 = 7;

pub struct FactLab<'p, 'a> {
    pub player: &'p mut Player<'a>,
    pub lexicon: Lexicon<'p>,
    reader: FactReader,
    readings: IndexMap<RunPlan, Rc<FactReading>>,
    explorer: Explorer,
}

/// Which fact is asked about.
#[derive(Debug, Clone, Copy)]
pub struct Ask {
    pub trial: usize,
    /// How many facts come before it.
    pub index: usize,
}

/// The dice that lead to each value of a fact. `None` holds those on which the program fails first.
#[derive(Default)]
pub struct Spread {
    pub groups: BTreeMap<Option<Said>, Vec<Branch>>,
    pub unexplored: f64,
    /// Of the trees that it was made of.
    pub witness: Option<Witness>,
}

impl Spread {
    pub fn leaves(&self) -> impl Iterator<Item = &Branch> + Clone {
        self.groups.values().flatten()
    }

    pub fn found(&self) -> f64 {
        self.leaves().map(|leaf| leaf.chance).sum()
    }

    pub fn chance_of(&self, said: &Said) -> f64 {
        self.groups.get(&Some(said.clone())).into_iter().flatten().map(|leaf| leaf.chance).sum::<f64>() + 0.0
    }
}

impl<'p, 'a> FactLab<'p, 'a> {
    pub fn new(player: &'p mut Player<'a>, lexicon: Lexicon<'p>) -> Self {
        FactLab { player, lexicon, reader: FactReader::Exact, readings: IndexMap::new(), explorer: Explorer::default() }
    }

    pub fn read_with(&mut self, reader: FactReader) {
        (self.reader, self.explorer) = (reader, Explorer::default());
        self.readings.clear();
    }

    /// Whether the mismatch may only show that the reader has more to learn.
    pub fn is_a_lesson(&self, mismatch: &Mismatch) -> bool {
        self.reader.is_unsure(&self.lexicon, &mismatch.reading.transcript, mismatch.got())
    }

    pub fn runs_read(&self) -> usize {
        self.readings.len()
    }

    /// All that has been read with the present reader.
    pub fn readings(&self) -> Vec<Rc<FactReading>> {
        self.readings.values().cloned().collect()
    }

    pub fn read(&mut self, plan: RunPlan) -> Result<Rc<FactReading>> {
        if let Some(reading) = self.readings.get(&plan) {
            return Ok(reading.clone());
        }
        let reading = Rc::new(self.reader.read(&self.lexicon, self.player.play(plan.clone())?));
        self.readings.insert(plan, reading.clone());
        Ok(reading)
    }

    /// The dice from each of `starts` up to the fact, in at most `runs` more runs.
    pub fn spread(&mut self, ask: Ask, starts: &[Branch], care: Care, runs: usize) -> Result<Spread> {
        let (mut spread, until) = (Spread::default(), self.player.spent() + runs);
        for start in starts {
            let tree = self.tree(ask, start, care, until)?;
            spread.unexplored += tree.unexplored;
            spread.witness = tree.witness();
            for leaf in tree.leaves {
                let reading = self.read(RunPlan::taped(ask.trial, &leaf.faces(), 0))?;
                spread.groups.entry(reading.said().nth(ask.index).cloned()).or_default().push(leaf);
            }
        }
        Ok(spread)
    }

    fn tree(&mut self, ask: Ask, start: &Branch, care: Care, until: usize) -> Result<Tree> {
        let grow = |lab: &mut Self, layout: DiceLayout| {
            let (mut explorer, root) =
                (std::mem::take(&mut lab.explorer), Branch { chance: start.chance, ..Branch::ROOT });
            let mut tree = explorer.grow(&mut FactQuestion { lab, ask, until, layout: &layout }, &root, care)?;
            lab.explorer = explorer;
            tree.leaves = tree.leaves.into_iter().map(|leaf| layout.with(leaf)).collect();
            Ok(tree)
        };
        if let Some(layout) = DiceLayout::deferring(self, ask, start)? {
            let (tree, mut holds) = (grow(self, layout)?, true);
            // A die may matter on some branches only.
            let stride = if care == Care::Quick { tree.leaves.len().saturating_sub(1).max(1) } else { 1 };
            for leaf in tree.leaves.iter().step_by(stride) {
                holds = holds && settled_facts(self, ask.trial, leaf)? > ask.index;
            }
            if holds {
                return Ok(tree);
            }
        }
        grow(self, DiceLayout::plain(start))
    }

    /// Whether other faces of the same classes, chosen at random, give the same facts as each leaf's own.
    pub fn confirms(&mut self, ask: Ask, spread: &Spread, tries: usize) -> Result<bool> {
        let guessed: Vec<&Branch> = spread.leaves().filter(|leaf| leaf.is_guessed()).collect();
        // On one tape alone, another branch of the code may give the same facts by chance.
        for ((leaf, faces), tape) in
            spot_checks(&guessed, tries, ask.index as u64).into_iter().zip((0..CHECKED_TAPES).cycle())
        {
            let own = self.read(RunPlan::taped(ask.trial, &guessed[leaf].faces(), tape))?;
            let facts = if guessed[leaf].has_open_dice() { ask.index + 1 } else { usize::MAX };
            if !self.read(RunPlan::taped(ask.trial, &faces, tape))?.said().take(facts).eq(own.said().take(facts)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the facts depend on nothing but the dice.
    pub fn is_controlled(&mut self, trial: usize) -> Result<bool> {
        const TRIES: u64 = 16;
        for attempt in 0..TRIES {
            let plan = RunPlan::taped(trial, &[], attempt % 2);
            let again = self.player.play_at(&plan, RunPlan::seeded(trial, attempt).clock())?;
            if !self.reader.read(&self.lexicon, Rc::new(again)).said().eq(self.read(plan)?.said()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Equal for runs that go on alike after so many facts and dice.
pub fn future(reading: &FactReading, facts: usize, dice: usize) -> u64 {
    let mut hash = DefaultHasher::new();
    reading.said().skip(facts).for_each(|said| said.hash(&mut hash));
    reading.transcript.dice.len().saturating_sub(dice).hash(&mut hash);
    hash.finish()
}

struct FactQuestion<'l, 'p, 'a> {
    lab: &'l mut FactLab<'p, 'a>,
    ask: Ask,
    until: usize,
    layout: &'l DiceLayout,
}

impl Subject for FactQuestion<'_, '_, '_> {
    type Error = Halt;

    fn glance(&mut self, listed: &[u64], tape: u64) -> Result<Option<Glance>> {
        let (faces, unlisted) = self.layout.faces(listed, tape);
        let reading = self.lab.read(RunPlan::taped(self.ask.trial, &faces, tape))?;
        let transcript = &reading.transcript;
        let is_answered = match reading.facts.get(self.ask.index) {
            Some(seen) => seen.dice <= faces.len(),
            None => transcript.finish != Finish::Stopped && transcript.dice.len() <= faces.len(),
        };
        let next = unlisted.or((!is_answered).then_some(faces.len()));
        let next = next.and_then(|at| transcript.dice.get(at)).map(|(die, _)| *die);
        Ok(Some(Glance { next, future: future(&reading, self.ask.index, faces.len()) }))
    }

    fn is_spent(&self) -> bool {
        self.lab.player.spent() >= self.until
    }
}
