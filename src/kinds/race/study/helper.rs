//! Calls the random helper on its own, and watches how the generator is seeded.

use std::collections::BTreeMap;

use super::lab::{CLOCK, Lab, Result};
use super::odds::{Odds, Question, Rig, Trial};
use super::survey::Survey;
use crate::engine::probe::{Faces, Limits, PointId, Script, Setup, Stack, Tick};

/// Within 0..9, which every move table needs: a helper that redraws may know no other numbers.
const USUAL_LIMITS: [[i64; 2]; 4] = [[1, 3], [0, 9], [0, 1], [4, 7]];
const MOST_LIMITS: usize = 10;
const WIDEST: i64 = 100;

pub struct Helper {
    pub order: Limits,
    /// Empty if the helper cannot be called with two numbers.
    pub calls: Vec<Call>,
}

pub struct Call {
    pub low: i64,
    pub high: i64,
    pub odds: Odds,
}

impl Call {
    pub fn expected(&self) -> BTreeMap<i64, f64> {
        (self.low..=self.high).map(|value| (value, 1.0 / (self.high - self.low + 1) as f64)).collect()
    }
}

impl Helper {
    pub fn is_right(&self, tolerance: f64) -> bool {
        self.calls.iter().all(|call| call.odds.fit(&call.expected(), tolerance))
    }

    /// Whether its values vary although it rolls none of our dice.
    pub fn is_home_made(&self) -> bool {
        self.calls.iter().any(|call| !call.odds.rolls_dice && call.odds.chances.len() > 1)
    }
}

pub fn test(lab: &mut Lab, helper: PointId, survey: &Survey) -> Result<Helper> {
    let used = &survey.run.limits;
    let balance: i64 = used.iter().map(|[first, second]| (second - first).signum()).sum();
    // The callers say which order is meant; without any, either will do.
    let order = if balance < 0 { Limits::HighFirst } else { Limits::LowFirst };
    let tested = test_in_order(lab, helper, survey, order)?;
    if balance == 0 && !tested.is_right(lab.spec.tolerances.odds) {
        let reversed = test_in_order(lab, helper, survey, Limits::HighFirst)?;
        if reversed.is_right(lab.spec.tolerances.odds) {
            return Ok(reversed);
        }
    }
    Ok(tested)
}

fn test_in_order(lab: &mut Lab, helper: PointId, survey: &Survey, order: Limits) -> Result<Helper> {
    let used = survey.run.limits.iter().map(|&[first, second]| [first.min(second), first.max(second)]);
    let all = USUAL_LIMITS.into_iter().chain(used.filter(|[low, high]| high - low <= WIDEST));
    let limits: Vec<[i64; 2]> = all.collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_LIMITS).collect();
    let question = |&[low, high]: &[i64; 2]| {
        let arguments = if order == Limits::LowFirst { [low, high] } else { [high, low] };
        Question { values: arguments.map(Some).to_vec(), pinned: Faces::new(), slot: 0 }
    };
    let questions: Vec<Question> = limits.iter().map(question).collect();
    let setup = Setup {
        launch: survey.setup.launch.clone(),
        apart: vec![helper],
        contained: vec![helper],
        skips_delays: true,
        ..Setup::default()
    };
    let read = |tick: &Tick, _: Option<&Tick>| {
        let fault = tick.faults.first().cloned();
        Trial { draws: tick.draws.clone(), results: [tick.result.filter(|_| fault.is_none()), None], fault }
    };
    let rig = Rig { setup: &setup, read: &read };

    let first = rig.play(lab, &super::odds::random_ticks(&questions[0], 1))?.remove(0);
    let reached = first.results[0].is_some() || first.fault.is_some_and(|fault| fault.point.is_some());
    if !reached || numbers_taken(&lab.program.method(helper).descriptor) != 2 {
        return Ok(Helper { order, calls: Vec::new() });
    }
    let odds = rig.measure(lab, &questions)?;
    Ok(Helper {
        order,
        calls: limits.into_iter().zip(odds).map(|([low, high], odds)| Call { low, high, odds }).collect(),
    })
}

fn numbers_taken(descriptor: &str) -> usize {
    let parameters = descriptor[1..].split(')').next().unwrap_or_default();
    let count = |part: &str| match part.split_once('L') {
        Some((primitives, class)) => {
            primitives.len() + usize::from(matches!(class, "java/lang/Integer" | "java/lang/Long"))
        }
        None => part.len(),
    };
    parameters.split(';').map(count).sum()
}

/// A seed that makes races or draws come out alike, and where it is given.
pub enum BadSeed {
    Constant(i64, Stack),
    ForEachDraw(Stack),
}

/// Controlled dice ignore seeds, so this looks at what the seeds depend on.
pub fn bad_seed(lab: &mut Lab, survey: &Survey) -> Result<Option<BadSeed>> {
    let Some((_, given_at)) = survey.run.seeds.first().cloned() else { return Ok(None) };
    let mut seeds = |seed: i64, clock: i64| -> Result<Vec<i64>> {
        let setup = Setup { tick: None, ..survey.setup.clone() };
        let run =
            lab.run(Script { seed, clock, max_draws: 60, keep_output: false, ..lab.script(&setup, Vec::new()) })?;
        Ok(run.seeds.iter().map(|(seed, _)| *seed).collect())
    };
    let (usual, other_dice, later) = (seeds(1, CLOCK)?, seeds(2, CLOCK)?, seeds(1, CLOCK + 987_654_321)?);
    let Some(&first) = usual.first() else { return Ok(None) };
    let real_clock = lab.program.reads_real_clock;
    Ok(if other_dice.first() != Some(&first) && !real_clock {
        None
    } else if later.first() == Some(&first) && !real_clock {
        Some(BadSeed::Constant(first, given_at))
    } else {
        (usual.len() > 4).then_some(BadSeed::ForEachDraw(given_at))
    })
}
