//! Asks one program for the exact chances of its next fact.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::machine::Said;
use super::reading::{Lexicon, Reader, Reading};
use super::table::{Ending, Result, Table, Throw};
use crate::engine::dice::Stream;
use crate::engine::dice::tree::{Branch, Care, Explorer, Glance, Subject};
use crate::engine::probe::Halt;

pub struct Lab<'a> {
    pub table: Table<'a>,
    pub lexicon: Lexicon<'a>,
    reader: Reader,
    readings: HashMap<Throw, Rc<Reading>>,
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

impl<'a> Lab<'a> {
    pub fn new(table: Table<'a>, lexicon: Lexicon<'a>) -> Self {
        Lab { table, lexicon, reader: Reader::Exact, readings: HashMap::new(), explorer: Explorer::default() }
    }

    pub fn read_with(&mut self, reader: Reader) {
        (self.reader, self.explorer) = (reader, Explorer::default());
        self.readings.clear();
    }

    pub fn read(&mut self, throw: Throw) -> Result<Rc<Reading>> {
        if let Some(reading) = self.readings.get(&throw) {
            return Ok(reading.clone());
        }
        let reading = Rc::new(self.reader.read(&self.lexicon, self.table.play(throw.clone())?));
        self.readings.insert(throw, reading.clone());
        Ok(reading)
    }

    /// The dice from each of `starts` up to the fact, in at most `runs` more runs.
    pub fn spread(&mut self, ask: Ask, starts: &[Branch], care: Care, runs: usize) -> Result<Spread> {
        let (mut spread, until) = (Spread::default(), self.table.spent + runs);
        for start in starts {
            let mut explorer = std::mem::take(&mut self.explorer);
            let tree = explorer.grow(&mut Question { lab: self, ask, until }, start, care)?;
            self.explorer = explorer;
            spread.unexplored += tree.unexplored;
            for leaf in tree.leaves {
                let reading = self.read(Throw::taped(ask.trial, &leaf.faces(), 0))?;
                spread.groups.entry(reading.said().nth(ask.index).cloned()).or_default().push(leaf);
            }
        }
        Ok(spread)
    }

    /// Whether other faces of the same classes, chosen at random, give the same facts as each leaf's own.
    pub fn confirms(&mut self, ask: Ask, spread: &Spread, tries: usize) -> Result<bool> {
        let guessed: Vec<&Branch> = spread.leaves().filter(|leaf| leaf.is_guessed()).collect();
        let mut random = Stream::new(ask.index as u64);
        for attempt in (0..tries).take_while(|_| !guessed.is_empty()) {
            // Rare leaves get their turn too.
            let leaf =
                guessed[random.pick(guessed.iter().map(|leaf| if attempt % 8 == 0 { 1.0 } else { leaf.chance }))];
            let faces: Vec<u64> = leaf.dice.iter().map(|class| class.any_face(&mut random)).collect();
            let own = self.read(Throw::taped(ask.trial, &leaf.faces(), 0))?;
            if !self.read(Throw::taped(ask.trial, &faces, 0))?.said().eq(own.said()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the facts depend on nothing but the dice.
    pub fn is_controlled(&mut self, trial: usize) -> Result<bool> {
        const TRIES: u64 = 16;
        for attempt in 0..TRIES {
            let throw = Throw::taped(trial, &[], attempt % 2);
            let again = self.table.play_at(&throw, Throw::seeded(trial, attempt).clock())?;
            if !self.reader.read(&self.lexicon, Rc::new(again)).said().eq(self.read(throw)?.said()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Equal for runs that go on alike after so many facts and dice.
pub fn future(reading: &Reading, facts: usize, dice: usize) -> u64 {
    let mut hash = DefaultHasher::new();
    reading.said().skip(facts).for_each(|said| said.hash(&mut hash));
    reading.play.dice.len().saturating_sub(dice).hash(&mut hash);
    hash.finish()
}

struct Question<'l, 'a> {
    lab: &'l mut Lab<'a>,
    ask: Ask,
    until: usize,
}

impl Subject for Question<'_, '_> {
    type Error = Halt;

    fn glance(&mut self, faces: &[u64], tape: u64) -> Result<Glance> {
        let reading = self.lab.read(Throw::taped(self.ask.trial, faces, tape))?;
        let play = &reading.play;
        let is_answered = match reading.facts.get(self.ask.index) {
            Some(seen) => seen.dice <= faces.len(),
            None => play.ending != Ending::Stopped && play.dice.len() <= faces.len(),
        };
        let next = play.dice.get(faces.len()).filter(|_| !is_answered).map(|(die, _)| *die);
        Ok(Glance { next, future: future(&reading, self.ask.index, faces.len()) })
    }

    fn is_spent(&self) -> bool {
        self.lab.table.spent >= self.until
    }
}
