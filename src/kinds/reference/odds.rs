//! Decides whether chances that look wrong are wrong: by listing all dice behind them or, failing that, by counting.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::experiments::{Ask, FactLab, Spread};
use super::guide::{Choice, Guide};
use super::machine::Said;
use super::mismatch::Mismatch;
use crate::engine::dice::tree::{Branch, Care, checks_to_confirm};
use crate::engine::runner::{Result, RunPlan};
use crate::engine::statistics::Tally;
use crate::engine::verdict::Witness;

/// For all the counts of one reading of a program. A grading tries eight readings at most.
const FALSE_ALARMS: f64 = 1e-5;
const MOST_CONFIRMATIONS: usize = 2000;
const TESTED_RUNS: usize = 1500;
/// Seeds that the reading was not learnt from.
const FRESH_SEEDS: u64 = 1000;

/// The solution's chances and the program's, after some history.
#[derive(Debug, Clone)]
pub struct Gap {
    pub trial: usize,
    pub history: Vec<Said>,
    pub choices: Rc<[Choice]>,
    pub measured: Vec<f64>,
    /// How far each measured chance may be out.
    pub doubt: f64,
    /// How many times it was counted, if it was.
    pub samples: Option<u64>,
    /// A run with the value that comes most in excess.
    pub example: Option<RunPlan>,
    /// Of the measured chances.
    pub witness: Option<Witness>,
}

pub enum Proof {
    Wrong(Gap),
    /// With all the dice that give the history, and what follows them.
    Right(Spread),
    OutOfReach,
}

impl Gap {
    pub fn new(trial: usize, history: &[Said], choices: &Rc<[Choice]>, spread: &Spread) -> Gap {
        let total = (spread.found() + spread.unexplored).max(f64::MIN_POSITIVE);
        let measured = choices.iter().map(|choice| spread.chance_of(&choice.said) / total).collect();
        let (history, choices, doubt) = (history.to_vec(), choices.clone(), spread.unexplored / total);
        let mut gap =
            Gap { trial, history, choices, measured, doubt, samples: None, example: None, witness: spread.witness };
        let leaves = spread.groups.get(&Some(gap.choices[gap.most(1.0)].said.clone()));
        gap.example = leaves.map(|leaves| RunPlan::taped(trial, &leaves[0].faces(), 0));
        gap
    }

    /// The index of the choice that comes most too often, or with a negative `sign` most too seldom.
    pub fn most(&self, sign: f64) -> usize {
        // Rounded, so that equal differences go by their order.
        let excess =
            |index: &usize| (-sign * (self.measured[*index] - self.choices[*index].chance) * 1e7).round() as i64;
        (0..self.choices.len()).min_by_key(excess).unwrap_or_default()
    }

    /// How far apart the chances are at least.
    pub fn width(&self) -> f64 {
        let apart = |(choice, found): (&Choice, &f64)| (found - choice.chance).max(choice.chance - found - self.doubt);
        self.choices.iter().zip(&self.measured).map(apart).fold(0.0, f64::max)
    }

    pub fn fact(&self) -> &str {
        let worst = [self.most(1.0), self.most(-1.0)].map(|index| self.choices[index].said.fact());
        worst.into_iter().find(|fact| !fact.is_empty()).unwrap_or_default()
    }
}

/// One history of dice is not enough to charge on, since a program may roll before it needs to.
pub fn prove(lab: &mut FactLab, suspected: &Gap, tolerance: f64, runs: usize) -> Result<Proof> {
    let Gap { trial, history, choices, .. } = suspected;
    let ask = Ask { trial: *trial, index: history.len() };
    if !lab.is_controlled(*trial)? {
        return Ok(Proof::OutOfReach);
    }
    for care in [Care::Thorough, Care::FaceByFace] {
        let until = lab.player.spent() + 4 * runs;
        let (mut branches, mut unexplored) = (vec![Branch::ROOT], 0.0);
        for (index, said) in history.iter().enumerate() {
            let left = until.saturating_sub(lab.player.spent());
            let mut spread = lab.spread(Ask { index, ..ask }, &branches, care, left)?;
            unexplored += spread.unexplored;
            branches = spread.groups.remove(&Some(said.clone())).unwrap_or_default();
        }
        let mut spread = lab.spread(ask, &branches, care, until.saturating_sub(lab.player.spent()))?;
        spread.unexplored += unexplored;
        let gap = Gap::new(*trial, history, choices, &spread);
        if gap.width() <= tolerance {
            return Ok(if gap.doubt < 1e-5 && spread.found() > 0.0 { Proof::Right(spread) } else { Proof::OutOfReach });
        }
        // Faces that were wrongly taken to be alike would have to be this many to explain the gap.
        let tries = checks_to_confirm(gap.width(), FALSE_ALARMS);
        let can_confirm = tries <= MOST_CONFIRMATIONS || care == Care::FaceByFace;
        if can_confirm && lab.confirms(ask, &spread, tries.min(MOST_CONFIRMATIONS))? {
            return Ok(Proof::Wrong(gap));
        }
    }
    Ok(Proof::OutOfReach)
}

#[derive(Default)]
pub struct CountedOdds {
    pub runs: usize,
    pub mismatches: Vec<Mismatch>,
    pub gap: Option<Gap>,
    /// In percentage points, for the chances that were counted most often.
    pub least_shift: Option<u32>,
    /// Absent if nothing could be counted.
    pub witness: Option<Witness>,
}

/// Counts what comes in random runs. Places with the same chances are counted together.
pub fn test(lab: &mut FactLab, guide: &Guide, trials: &[usize]) -> Result<CountedOdds> {
    let mut test = CountedOdds::default();
    let mut pools: BTreeMap<Vec<(String, u64)>, (Tally, Gap)> = BTreeMap::new();
    let until = lab.player.spent() + TESTED_RUNS;
    for (seed, &trial) in (FRESH_SEEDS..).zip(trials.iter().cycle()) {
        if lab.player.spent() >= until || test.runs == TESTED_RUNS || test.mismatches.len() > 10 {
            break;
        }
        let reading = lab.read(RunPlan::seeded(trial, seed))?;
        test.runs += 1;
        let mut node = Some(guide.start(trial));
        for (index, said) in reading.said().enumerate() {
            let Some(choices) = node.map(|node| guide.choices(node)) else { break };
            let Some(chosen) = choices.iter().position(|choice| choice.said == *said) else { break };
            node = choices[chosen].next;
            if choices.len() > 1 {
                let kind =
                    choices.iter().map(|choice| (choice.said.fact().to_owned(), (choice.chance * 1e9).round() as u64));
                let (tally, _) = pools.entry(kind.collect()).or_insert_with(|| {
                    let history: Vec<Said> = reading.said().take(index).cloned().collect();
                    let gap = Gap::new(trial, &history, &choices, &Spread::default());
                    let tally = Tally::new(choices.iter().map(|choice| choice.chance).collect());
                    (tally, Gap { example: Some(reading.transcript.plan.clone()), ..gap })
                });
                tally.counts[chosen] += 1;
            }
        }
        test.mismatches.extend(Mismatch::find(guide, reading));
    }
    let rate = FALSE_ALARMS / pools.len().max(1) as f64;
    let mut pools: Vec<(Tally, Gap)> = pools.into_values().collect();
    pools.sort_by_key(|(tally, _)| std::cmp::Reverse(tally.total()));
    test.least_shift = pools.first().and_then(|(tally, _)| tally.least_shift(rate));
    test.witness = pools.first().map(|(tally, _)| tally.test(rate).witness);
    test.gap = pools.into_iter().find_map(|(tally, gap)| {
        let witness = Some(tally.test(rate).refutation()?);
        let measured = tally.counts.iter().map(|&count| count as f64 / tally.total() as f64).collect();
        Some(Gap { measured, samples: Some(tally.total()), witness, ..gap })
    });
    Ok(test)
}
