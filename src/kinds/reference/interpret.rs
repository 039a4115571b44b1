//! Looks for a reading of the output under which the program equals the solution, and accuses only if there is none.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::compare::{Comparison, compare};
use super::experiments::FactLab;
use super::guide::Guide;
use super::machine::{Machine, Said};
use super::mismatch::Mismatch;
use super::odds::{self, CountedOdds, Gap};
use super::reading::{Basis, FactReader, FactReading, Key, Learnt, ReadingStyle, candidates, learn};
use super::trust::{Doubt, Trust};
use crate::engine::runner::{Result, RunPlan, Transcript};
use crate::engine::verdict::{Grounds, Guess};

const SAMPLES: usize = 40;
const LEAST_SAMPLES_OF_A_TRIAL: usize = 16;
/// Fixed answers seldom win a game, and its last facts must be seen too.
const LEAST_SAMPLES_OF_A_GAME: usize = 60;
/// A program that takes this much work over its first runs is sampled no further.
const SAMPLING_WORK: usize = 1500;
/// How often the reading is learnt again from runs with lines that the first ones did not have.
const LESSONS: usize = 6;
const FEW_MISMATCHES: usize = 5;
const RUNS_FOR_A_LESSON: usize = 40;

/// The outcome under one reading.
#[derive(Default)]
pub struct Interpretation {
    /// The runs that the reading was learnt from.
    pub readings: Vec<Rc<FactReading>>,
    /// Those, and every other run that was read.
    pub all_readings: Vec<Rc<FactReading>>,
    pub mismatches: Vec<Mismatch>,
    pub comparison: Comparison,
    pub test: Option<CountedOdds>,
    /// Why the mismatches may be ours.
    pub doubt: Option<Doubt>,
    /// The facts that were right at least once.
    pub facts_read: HashSet<String>,
    pub reader: Option<FactReader>,
    /// Whether the solution's first fact was left out of the comparison.
    pub skips_opening: bool,
    /// The share of the first runs that the reading does not fit.
    pub failing: f64,
}

impl Interpretation {
    /// The guide that it was found with.
    pub fn guide<'m>(&self, machines: &'m [Machine]) -> Guide<'m> {
        let guide = Guide::new(machines.iter().collect());
        if self.skips_opening { guide.past_opening() } else { guide }
    }

    pub fn never_opens(&self, opening: &Said) -> bool {
        !self.is_clean() && self.readings.iter().all(|reading| reading.said().next() != Some(opening))
    }

    /// Whether some fact is taken from where the cues point to another.
    fn defies_cues(&self) -> bool {
        let mut sources =
            self.readings.iter().flat_map(|reading| &reading.facts).filter_map(|seen| seen.source.as_ref());
        sources.any(|source| source.offer.contested)
    }

    fn facts_seen(&self) -> HashSet<&str> {
        self.readings.iter().flat_map(|reading| reading.said()).map(Said::fact).collect()
    }

    pub fn is_clean(&self) -> bool {
        self.mismatches.is_empty() && self.gaps().next().is_none()
    }

    /// The chances that are proven or tested to be wrong.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.comparison.gaps.values().chain(self.test.iter().flat_map(|test| &test.gap))
    }

    /// What the agreement with the solution rests on, as far as it goes.
    pub fn grounds(&self) -> Option<Grounds> {
        let odds = self.test.as_ref().and_then(|test| test.witness).or(self.comparison.witness);
        odds.map(Ok).or_else(|| Some(self.readings.first()?.transcript.grounds.clone()))
    }

    /// What was proven, and what was only compared so far or tested.
    pub fn extent(&self) -> String {
        let (states, depth) = (self.comparison.states, self.comparison.depth);
        match &self.test {
            Some(test) => {
                let shift = test
                    .least_shift
                    .map(|shift| format!(" That would show a chance that is off by about {shift} in 100."));
                format!(
                    "The program has too many dice between two facts to list them all, so its odds were tested on {} random runs.{}",
                    test.runs,
                    shift.unwrap_or_default()
                )
            }
            None if self.comparison.is_partial => format!(
                "The exact odds of what comes next equal the solution's in the {states} situations that were compared, up to \
                 {depth} facts into a run. Other situations were only sampled."
            ),
            None => "Every outcome was listed, and its exact odds equal the solution's.".to_owned(),
        }
    }
}

pub fn samples(lab: &mut FactLab) -> Result<Vec<Rc<Transcript>>> {
    let trials = lab.lexicon.spec.trials.len();
    let (mut transcripts, until) = (Vec::new(), lab.player.spent() + SAMPLING_WORK);
    let least = match lab.lexicon.spec {
        spec if !spec.has_dice() => 1,
        spec if spec.is_a_game() => LEAST_SAMPLES_OF_A_GAME,
        _ => LEAST_SAMPLES_OF_A_TRIAL,
    };
    for seed in 0..SAMPLES.div_ceil(trials).max(least) {
        for trial in 0..trials {
            transcripts.push(lab.player.play(RunPlan::seeded(trial, seed as u64))?);
        }
        if lab.player.spent() > until {
            break;
        }
    }
    Ok(transcripts)
}

pub struct Interpreter<'l, 'p, 'a> {
    pub lab: &'l mut FactLab<'p, 'a>,
    pub guide: &'l Guide<'l>,
    pub tolerance: f64,
    /// Random runs, and then any others that had something to teach.
    pub transcripts: Vec<Rc<Transcript>>,
    /// Whether the program is known not to end, so that a random run which was stopped is a wrong one.
    pub is_endless: bool,
}

impl Interpreter<'_, '_, '_> {
    pub fn interpret(&mut self) -> Result<Interpretation> {
        let mut best = self.in_style(ReadingStyle::Text)?;
        if best.is_clean() && !self.swaps_labels(&best) {
            return Ok(best);
        }
        if !best.is_clean() && self.learn(ReadingStyle::Call).failing <= best.failing / 2.0 {
            let by_call = self.in_style(ReadingStyle::Call)?;
            let is_sound = !self.passes_over_a_turn(&by_call);
            if is_sound && by_call.is_clean() {
                return Ok(by_call);
            } else if is_sound && best.failing > 0.5 && by_call.doubt.is_none() {
                best = by_call;
            }
        }
        if best.doubt.is_some() || best.defies_cues() {
            let by_cues = self.in_style(ReadingStyle::Cues)?;
            // Cues that lose a fact which mostly fits are not this program's.
            let loses_a_fact = best.failing < 0.5 && !by_cues.facts_seen().is_superset(&best.facts_seen());
            if by_cues.doubt.is_none() && !loses_a_fact {
                best = by_cues;
            }
        }
        tracing::debug!("read with {} mismatches and {} gaps", best.mismatches.len(), best.gaps().count());
        // Findings are worded from further readings of the same runs.
        best.reader.iter().for_each(|reader| self.lab.read_with(reader.clone()));
        Ok(best)
    }

    /// Whether two facts fit only by taking each from the other's cue.
    fn swaps_labels(&self, found: &Interpretation) -> bool {
        let sources =
            || found.readings.iter().flat_map(|reading| &reading.facts).filter_map(|seen| seen.source.as_ref());
        let is_swapped = |fact: &usize| {
            let mut own = sources().filter(|source| source.offer.fact == *fact).peekable();
            own.peek().is_some() && own.all(|source| source.offer.contested && source.offer.sole)
        };
        (0..self.lab.lexicon.spec.facts.len()).filter(is_swapped).count() > 1
    }

    /// Whether a call is left unread that prints a fact's own line, on dice of its own, and only with values that the
    /// fact has elsewhere. A roll that the program shows and then ignores is still a roll.
    fn passes_over_a_turn(&self, found: &Interpretation) -> bool {
        let lexicon = &self.lab.lexicon;
        let sources =
            || found.all_readings.iter().flat_map(|reading| &reading.facts).filter_map(|seen| seen.source.as_ref());
        let values: HashSet<&Said> = sources().map(|source| &source.offer.said).collect();
        let read: HashSet<Key> = sources().map(|source| source.key).collect();
        let wordings: HashSet<Key> = read.iter().map(Key::at_any_call).collect();
        let mut is_a_turn: HashMap<Key, bool> = HashMap::new();
        for reading in found.readings.iter().filter(|reading| reading.transcript.came_to_an_end()) {
            for own in candidates(lexicon, &reading.transcript, ReadingStyle::Call) {
                if own.offer.basis == Basis::Value
                    && !read.contains(&own.key)
                    && wordings.contains(&own.key.at_any_call())
                {
                    let dice = reading.transcript.lines[own.line].dice;
                    let has_own_dice = dice > 0 && reading.facts.iter().all(|seen| seen.dice != dice);
                    *is_a_turn.entry(own.key).or_insert(true) &= has_own_dice && values.contains(&own.offer.said);
                }
            }
        }
        !lexicon.spec.any_order && is_a_turn.into_values().any(|is_a_turn| is_a_turn)
    }

    fn learn(&self, style: ReadingStyle) -> Learnt {
        let learn = |style| learn(&self.lab.lexicon, self.guide, &self.transcripts, style, self.is_endless);
        let mut best = learn(style);
        let may_reorder = style == ReadingStyle::Text && self.lab.lexicon.spec.is_a_game();
        for order in [ReadingStyle::Turn, ReadingStyle::Position].into_iter().filter(|_| may_reorder) {
            if best.failing > 0.0 {
                best = std::cmp::max_by_key(learn(order), best, |learnt| learnt.merit);
            }
        }
        best
    }

    fn in_style(&mut self, style: ReadingStyle) -> Result<Interpretation> {
        let mut learnt = self.learn(style);
        let mut found = self.under(&learnt.readers[0])?;
        for lesson in 0..=LESSONS {
            let lessons = self.lessons(&found);
            if lessons.is_empty() {
                break;
            } else if lesson == LESSONS {
                found.doubt = Some(Doubt {
                    fact: None,
                    guess: Guess::new("The program words its lines in too many ways to read them all."),
                    line: None,
                });
                break;
            }
            if self.lab.lexicon.spec.is_a_game() {
                // Few random runs stay within what was measured, and the wrong ones alone would teach a wrong reading.
                let right = self.whole_and_right(&found);
                self.transcripts.splice(..0, right.into_iter().chain(lessons));
            } else {
                self.transcripts.extend(lessons);
            }
            learnt = self.learn(style);
            found = self.under(&learnt.readers[0])?;
        }
        // Other readings that fit every run may have the right chances.
        for reader in learnt.readers.iter().skip(1).take(if found.is_clean() { 0 } else { usize::MAX }) {
            let other = self.under(reader)?;
            if other.is_clean() {
                return Ok(other);
            }
        }
        Ok(Interpretation { failing: learnt.failing, ..found })
    }

    /// The mismatched runs that the reading has not been learnt from: at least one, and each with a new kind of line
    /// or one that was never got as far as.
    fn lessons(&self, found: &Interpretation) -> Vec<Rc<Transcript>> {
        let templates = |transcript: &Transcript| {
            Vec::from_iter(transcript.lines.iter().map(|line| self.lab.lexicon.parse(line).template))
        };
        let mut known: HashSet<usize> = self.transcripts.iter().flat_map(|transcript| templates(transcript)).collect();
        let is_known = |transcript: &Rc<Transcript>| self.transcripts.iter().any(|known| Rc::ptr_eq(known, transcript));
        let transcripts = || found.mismatches.iter().map(|mismatch| &mismatch.reading.transcript);
        let mut is_first = !transcripts().any(is_known);
        let teaches = |mismatch: &&Mismatch| {
            let (before, transcript) = (known.len(), &mismatch.reading.transcript);
            known.extend(templates(transcript));
            std::mem::take(&mut is_first)
                || known.len() > before
                || !is_known(transcript) && self.lab.is_a_lesson(mismatch)
        };
        found
            .mismatches
            .iter()
            .filter(teaches)
            .take(RUNS_FOR_A_LESSON)
            .map(|own| own.reading.transcript.clone())
            .collect()
    }

    /// Runs that fit to their end and have not been learnt from, taken evenly from all that were read.
    fn whole_and_right(&self, found: &Interpretation) -> Vec<Rc<Transcript>> {
        let fits = |run: &&Rc<FactReading>| {
            run.transcript.came_to_an_end()
                && self.guide.follow(run.transcript.plan.trial, run.said()).0 == run.facts.len()
                && !self.transcripts.iter().any(|known| Rc::ptr_eq(known, &run.transcript))
        };
        let runs = Vec::from_iter(found.all_readings.iter().filter(fits).map(|run| run.transcript.clone()));
        runs.iter().step_by(runs.len().div_ceil(2 * RUNS_FOR_A_LESSON).max(1)).cloned().collect()
    }

    fn under(&mut self, reader: &FactReader) -> Result<Interpretation> {
        self.lab.read_with(reader.clone());
        let plans = self.transcripts.iter().map(|transcript| transcript.plan.clone());
        let readings: Vec<Rc<FactReading>> = plans.map(|plan| self.lab.read(plan)).collect::<Result<_>>()?;
        let mismatches = readings.iter().filter_map(|reading| Mismatch::find(self.guide, reading.clone())).collect();
        let mut found =
            Interpretation { readings, mismatches, reader: Some(reader.clone()), ..Interpretation::default() };
        self.weigh(&mut found);
        tracing::debug!("{} of {} runs do not fit the reading", found.mismatches.len(), found.readings.len());
        if let Some(Mismatch { reading, at, .. }) = found.mismatches.first() {
            tracing::debug!("the simplest parts at fact {at} of {:?}", Vec::from_iter(reading.said().take(at + 3)));
        }
        let is_costly =
            |transcript: &&Rc<Transcript>| transcript.failure().is_some_and(|fault| fault.exception.is_empty());
        // A handful of runs may be all that stayed within what was measured, and more will settle their reading.
        let are_few = self.lab.lexicon.spec.is_a_game() && found.mismatches.len() <= FEW_MISMATCHES;
        if found.doubt.is_some() && !are_few || self.transcripts.iter().filter(is_costly).count() > 2 {
            return Ok(found);
        }
        found.comparison = compare(self.lab, self.guide, self.tolerance)?;
        found.mismatches.append(&mut found.comparison.mismatches);
        if !found.comparison.unlisted.is_empty() && found.is_clean() {
            let mut test = odds::test(self.lab, self.guide, &found.comparison.unlisted)?;
            found.mismatches.append(&mut test.mismatches);
            found.test = Some(test);
        }
        self.weigh(&mut found);
        Ok(found)
    }

    /// Puts the simplest mismatch first, and sees whether any may be a misreading.
    fn weigh(&self, found: &mut Interpretation) {
        found.mismatches.sort_by_key(|mismatch| (mismatch.at, mismatch.reading.transcript.lines.len()));
        let mut trust = Trust::new(&self.lab.lexicon, self.guide, &found.readings);
        for mismatch in &mut found.mismatches {
            trust.note_miss(mismatch);
            let prompt = mismatch.reading.transcript.waits_at;
            mismatch.offers_another_game = prompt.is_some_and(|prompt| trust.last_prompts.contains(&prompt));
        }
        if found.mismatches.iter().any(|mismatch| trust.is_beyond_doubt(mismatch)) {
            // What is unclear in other runs may well follow from that fault.
            found.mismatches.retain(|mismatch| trust.doubt(mismatch).is_none());
        }
        found.doubt = found.mismatches.iter().find_map(|mismatch| trust.doubt(mismatch));
        let spec = self.lab.lexicon.spec;
        let is_a_number = |id: &str| spec.facts.get(id).is_some_and(|fact| fact.numbers() > 0);
        if spec.is_a_game() && !found.is_clean() && self.lab.lexicon.set_aside.iter().any(|id| is_a_number(id)) {
            // The numbers that could not be read are still in the output, to be mistaken for the others.
            let guess = Guess::new("It is not clear which of the numbers in the output is which.");
            found.doubt = Some(Doubt { fact: None, guess, line: None });
        }
        found.facts_read = trust.facts_read;
        found.all_readings = self.lab.readings();
    }
}
