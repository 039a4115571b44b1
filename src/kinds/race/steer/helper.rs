//! Calls the random helper on its own.

use std::collections::BTreeMap;

use super::lab::{RaceLab, Result};
use super::odds::{TickPlayer, TickQuestion, TickResult};
use super::survey::RaceLoop;
use crate::engine::probe::{Faces, LimitOrder, PointId, Setup, Stack, Tick, TickScript};
use crate::kinds::race::evidence::Odds;

/// Within 0..9, which every move table needs: a helper that redraws may know no other numbers.
const USUAL_LIMITS: [[i64; 2]; 4] = [[1, 3], [0, 9], [0, 1], [4, 7]];
const MOST_LIMITS: usize = 10;
const WIDEST: i64 = 100;

pub struct HelperOdds {
    pub order: LimitOrder,
    /// Empty if the helper cannot be called with two numbers.
    pub calls: Vec<HelperCall>,
    /// Where it ends the whole program, if it does.
    pub exit: Option<Stack>,
}

pub struct HelperCall {
    pub low: i64,
    pub high: i64,
    pub odds: Odds,
    pub rolls_dice: bool,
}

impl HelperCall {
    pub fn expected(&self) -> BTreeMap<i64, f64> {
        (self.low..=self.high).map(|value| (value, 1.0 / (self.high - self.low + 1) as f64)).collect()
    }
}

impl HelperOdds {
    pub fn is_right(&self, tolerance: f64) -> bool {
        self.exit.is_none() && self.calls.iter().all(|call| call.odds.fit(&call.expected(), tolerance))
    }

    /// Whether its values vary although it rolls none of our dice.
    pub fn is_home_made(&self) -> bool {
        self.calls.iter().any(|call| !call.rolls_dice && call.odds.chances.len() > 1)
    }
}

pub fn test(lab: &mut RaceLab, helper: PointId, survey: &RaceLoop) -> Result<HelperOdds> {
    let used = &survey.run.limits;
    let balance: i64 = used.iter().map(|[first, second]| (second - first).signum()).sum();
    // The callers say which order is meant; without any, either will do.
    let order = if balance < 0 { LimitOrder::HighFirst } else { LimitOrder::LowFirst };
    let tested = test_in_order(lab, helper, survey, order)?;
    if balance == 0 && !tested.is_right(lab.spec.tolerances.odds) {
        let reversed = test_in_order(lab, helper, survey, LimitOrder::HighFirst)?;
        if reversed.is_right(lab.spec.tolerances.odds) {
            return Ok(reversed);
        }
    }
    Ok(tested)
}

fn test_in_order(lab: &mut RaceLab, helper: PointId, survey: &RaceLoop, order: LimitOrder) -> Result<HelperOdds> {
    let used = survey.run.limits.iter().map(|&[first, second]| [first.min(second), first.max(second)]);
    let all = USUAL_LIMITS.into_iter().chain(used.filter(|[low, high]| high - low <= WIDEST));
    let limits: Vec<[i64; 2]> = all.collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_LIMITS).collect();
    let question = |&[low, high]: &[i64; 2]| {
        let arguments = if order == LimitOrder::LowFirst { [low, high] } else { [high, low] };
        TickQuestion { values: arguments.map(Some).to_vec(), pinned: Faces::new(), slot: 0 }
    };
    let questions: Vec<TickQuestion> = limits.iter().map(question).collect();
    let setup =
        Setup { launch: survey.setup.launch.clone(), apart: vec![helper], contained: vec![helper], ..Setup::default() };
    let program = lab.program;
    let exit = std::cell::OnceCell::new();
    let read = |_: &TickScript, tick: &Tick, _: Option<&Tick>| {
        if let Some(stack) = tick.exit.as_ref().filter(|stack| program.methods_on(stack).any(|on| on == helper)) {
            exit.get_or_init(|| stack.clone());
        }

        let fault = tick.faults.first().cloned();
        TickResult { draws: tick.draws.clone(), results: [tick.result.filter(|_| fault.is_none()), None], fault }
    };
    let rig = TickPlayer { setup: &setup, read: Box::new(read) };

    let first = rig.play(lab, &super::odds::random_ticks(&questions[0], 1))?.remove(0);
    let reached = first.results[0].is_some() || first.fault.is_some_and(|fault| fault.point.is_some());
    if !reached || numbers_taken(&lab.program.method(helper).descriptor) != 2 {
        return Ok(HelperOdds { order, calls: Vec::new(), exit: exit.get().cloned() });
    }
    let measures = limits.into_iter().zip(rig.measure(lab, &questions)?);
    let calls =
        measures.map(|([low, high], each)| HelperCall { low, high, odds: each.odds, rolls_dice: each.rolls_dice });
    Ok(HelperOdds { order, calls: calls.collect(), exit: exit.get().cloned() })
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
