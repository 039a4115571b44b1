//! Looks for a reading of the output under which the program equals the solution, and accuses only if there is none.

use std::collections::HashSet;
use std::rc::Rc;

use super::compare::{Comparison, compare};
use super::guide::Guide;
use super::lab::Lab;
use super::machine::Said;
use super::mismatch::{Mismatch, Trust};
use super::odds::{self, Test};
use super::reading::{Learnt, Reader, Reading, Style, learn};
use super::table::{Ending, Play, Result, Throw};
use crate::core::Guess;

const SAMPLES: usize = 40;
const LEAST_SAMPLES_OF_A_TRIAL: usize = 16;
/// A program that takes this much work over its first runs is sampled no further.
const SAMPLING_WORK: usize = 1500;
/// How often the reading is learnt again from runs with lines that the first ones did not have.
const LESSONS: usize = 6;
const RUNS_FOR_A_LESSON: usize = 40;

/// The outcome under one reading.
#[derive(Default)]
pub struct Inquiry {
    /// The runs that the reading was learnt from.
    pub readings: Vec<Rc<Reading>>,
    pub mismatches: Vec<Mismatch>,
    pub comparison: Comparison,
    pub test: Option<Test>,
    /// Why the mismatches may be ours.
    pub doubt: Option<Guess>,
    /// The facts that were right at least once.
    pub facts_read: HashSet<String>,
    pub reader: Option<Reader>,
    failing: f64,
}

impl Inquiry {
    pub fn never_opens(&self, opening: &Said) -> bool {
        !self.is_clean() && self.readings.iter().all(|reading| reading.said().next() != Some(opening))
    }

    /// Whether some fact is taken from where the cues point to another.
    fn defies_cues(&self) -> bool {
        let mut sources =
            self.readings.iter().flat_map(|reading| &reading.facts).filter_map(|seen| seen.source.as_ref());
        sources.any(|source| source.offer.contested)
    }

    fn is_clean(&self) -> bool {
        self.mismatches.is_empty()
            && self.comparison.gaps.is_empty()
            && self.test.as_ref().is_none_or(|test| test.gap.is_none())
    }
}

pub fn samples(lab: &mut Lab) -> Result<Vec<Rc<Play>>> {
    let trials = lab.lexicon.spec.trials.len();
    let (mut plays, until) = (Vec::new(), lab.table.spent + SAMPLING_WORK);
    for seed in 0..SAMPLES.div_ceil(trials).max(LEAST_SAMPLES_OF_A_TRIAL) {
        for trial in 0..trials {
            plays.push(lab.table.play(Throw::seeded(trial, seed as u64))?);
        }
        if lab.table.spent > until {
            break;
        }
    }
    Ok(plays)
}

pub struct Inquirer<'l, 'a> {
    pub lab: &'l mut Lab<'a>,
    pub guide: &'l Guide<'l>,
    pub tolerance: f64,
    /// Random runs, and then any others that had something to teach.
    pub plays: Vec<Rc<Play>>,
}

impl Inquirer<'_, '_> {
    pub fn inquire(&mut self) -> Result<Inquiry> {
        let mut best = self.in_style(Style::Text)?;
        if best.is_clean() && !self.swaps_labels(&best) {
            return Ok(best);
        }
        if !best.is_clean() && self.learn(Style::Call).failing <= best.failing / 2.0 {
            let by_call = self.in_style(Style::Call)?;
            if by_call.is_clean() {
                return Ok(by_call);
            } else if best.failing > 0.5 && by_call.doubt.is_none() {
                best = by_call;
            }
        }
        if best.doubt.is_some() || best.defies_cues() {
            let by_cues = self.in_style(Style::Cues)?;
            if by_cues.doubt.is_none() {
                best = by_cues;
            }
        }
        // Findings are worded from further readings of the same runs.
        best.reader.iter().for_each(|reader| self.lab.read_with(reader.clone()));
        Ok(best)
    }

    /// Whether two facts fit only by taking each from the other's cue.
    fn swaps_labels(&self, inquiry: &Inquiry) -> bool {
        let sources =
            || inquiry.readings.iter().flat_map(|reading| &reading.facts).filter_map(|seen| seen.source.as_ref());
        let is_swapped = |fact: &usize| {
            let mut own = sources().filter(|source| source.offer.fact == *fact).peekable();
            own.peek().is_some() && own.all(|source| source.offer.contested && source.offer.sole)
        };
        (0..self.lab.lexicon.spec.facts.len()).filter(is_swapped).count() > 1
    }

    fn learn(&self, style: Style) -> Learnt {
        learn(&self.lab.lexicon, self.guide, &self.plays, style)
    }

    fn in_style(&mut self, style: Style) -> Result<Inquiry> {
        let mut learnt = self.learn(style);
        let mut inquiry = self.under(&learnt.readers[0])?;
        for lesson in 0..=LESSONS {
            let lessons = self.lessons(&inquiry);
            if lessons.is_empty() {
                break;
            } else if lesson == LESSONS {
                inquiry.doubt = Some(Guess::new("The program words its lines in too many ways to read them all."));
                break;
            }
            self.plays.extend(lessons);
            learnt = self.learn(style);
            inquiry = self.under(&learnt.readers[0])?;
        }
        // Other readings that fit every run may have the right chances.
        for reader in learnt.readers.iter().skip(1).take(if inquiry.is_clean() { 0 } else { usize::MAX }) {
            let other = self.under(reader)?;
            if other.is_clean() {
                return Ok(other);
            }
        }
        Ok(Inquiry { failing: learnt.failing, ..inquiry })
    }

    /// The mismatched runs that the reading has not been learnt from: at least one, and each with a new kind of line.
    fn lessons(&self, inquiry: &Inquiry) -> Vec<Rc<Play>> {
        let templates =
            |play: &Play| Vec::from_iter(play.lines.iter().map(|line| self.lab.lexicon.parse(line).template));
        let mut known: HashSet<usize> = self.plays.iter().flat_map(|play| templates(play)).collect();
        let is_known = |play: &Rc<Play>| self.plays.iter().any(|known| Rc::ptr_eq(known, play));
        let plays = || inquiry.mismatches.iter().map(|mismatch| &mismatch.reading.play);
        let mut is_first = !plays().any(is_known);
        let teaches = |play: &&Rc<Play>| {
            let before = known.len();
            known.extend(templates(play));
            std::mem::take(&mut is_first) || known.len() > before
        };
        plays().filter(teaches).take(RUNS_FOR_A_LESSON).cloned().collect()
    }

    fn under(&mut self, reader: &Reader) -> Result<Inquiry> {
        self.lab.read_with(reader.clone());
        let throws = self.plays.iter().map(|play| play.throw.clone());
        let readings: Vec<Rc<Reading>> = throws.map(|throw| self.lab.read(throw)).collect::<Result<_>>()?;
        let mismatches = readings.iter().filter_map(|reading| Mismatch::find(self.guide, reading.clone())).collect();
        let mut inquiry = Inquiry { readings, mismatches, reader: Some(reader.clone()), ..Inquiry::default() };
        self.weigh(&mut inquiry);
        let is_costly = |play: &&Rc<Play>| matches!(&play.ending, Ending::Failed(fault) if fault.exception.is_empty());
        if inquiry.doubt.is_some() || self.plays.iter().filter(is_costly).count() > 2 {
            return Ok(inquiry);
        }
        inquiry.comparison = compare(self.lab, self.guide, self.tolerance)?;
        inquiry.mismatches.append(&mut inquiry.comparison.mismatches);
        if !inquiry.comparison.unlisted.is_empty() && inquiry.is_clean() {
            let mut test = odds::test(self.lab, self.guide, &inquiry.comparison.unlisted)?;
            inquiry.mismatches.append(&mut test.mismatches);
            inquiry.test = Some(test);
        }
        self.weigh(&mut inquiry);
        Ok(inquiry)
    }

    /// Puts the simplest mismatch first, and sees whether any may be a misreading.
    fn weigh(&self, inquiry: &mut Inquiry) {
        inquiry.mismatches.sort_by_key(|mismatch| (mismatch.at, mismatch.reading.play.lines.len()));
        let trust = Trust::new(&self.lab.lexicon, self.guide, &inquiry.readings);
        inquiry.doubt = inquiry.mismatches.iter().find_map(|mismatch| trust.doubt(mismatch));
        inquiry.facts_read = trust.facts_read;
    }
}
