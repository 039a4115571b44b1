//! Measures each racer's die where no special square is near.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::BoardGrader;
use super::FALSE_ALARMS;
use super::game::BoardGame;
use super::model::{RacerState, RoundModel, fair_die};
use super::rules::BOARD_ROLL;
use super::steering::ListedRound;
use super::trail::FollowedGame;
use crate::core::Value;
use crate::core::prose::percents;
use crate::core::report::{RacerOdds, StepOdds};
use crate::engine::runner::Result;
use crate::engine::statistics::Tally;
use crate::engine::verdict::Witness;

/// A program may roll before it needs to, so wrong odds must come out alike in so many places.
const PLACES: usize = 3;
/// Fewer counted rolls than this would not show even a face that is missing.
const FEWEST_ROLLS: usize = 60;

type Steps = BTreeMap<i64, f64>;

/// A frame with plain squares ahead of the racer.
struct PlainStretch<'g> {
    game: &'g Rc<BoardGame>,
    /// The index of the next frame.
    frame: usize,
    square: usize,
    length: usize,
}

pub enum DieVerdict {
    Fair(Option<Witness>),
    /// Its rounds cannot be listed, but what was counted is as it should be. Too few rolls are no witness.
    Counted(Option<Witness>),
    /// With the steps that it was seen to take.
    Wrong(Vec<i64>),
}

impl DieVerdict {
    /// That the die is right.
    pub fn witness(&self) -> Option<Witness> {
        if let DieVerdict::Fair(witness) | DieVerdict::Counted(witness) = self { *witness } else { None }
    }
}

impl BoardGrader<'_, '_, '_> {
    pub fn check_die(&mut self, followed: &[(Rc<BoardGame>, FollowedGame)], model: &RoundModel) -> Result<DieVerdict> {
        let (racer, fair) = (model.racer, Steps::from_iter(fair_die(self.spec.racers[model.racer].top_speed)));
        let stretches = stretches(followed, racer, fair.len());
        let mut measured: Vec<(Steps, ListedRound, &PlainStretch)> = Vec::new();
        for stretch in stretches.iter().take(PLACES) {
            let round = self.lab.round(stretch.game, stretch.frame)?;
            let Some((steps, round)) = round.and_then(|round| Some((steps(&round, stretch, racer)?, round))) else {
                break;
            };
            if distance(&steps, &fair) <= self.tolerance {
                self.card.odds(self.chart(racer, &fair, &steps, None));
                return Ok(DieVerdict::Fair(round.witness));
            }
            measured.push((steps, round, stretch));
        }
        let taken: Vec<i64> = stretches.iter().filter_map(|stretch| stretch.step(stretch.game, racer)).collect();
        if let [(steps, round, stretch), others @ ..] = &measured[..]
            && let Some(witness) = round.witness
            && others.len() + 1 == PLACES
            && others.iter().all(|(other, ..)| distance(steps, other) <= self.tolerance)
            && (steps.len() > 1 || taken.iter().all(|step| steps.contains_key(step)))
            && self.lab.confirms(round, distance(steps, &fair))?
        {
            let step = worst(steps, &fair);
            let games = || round.leaves.iter().map(|(_, game)| game);
            let game = games().find(|game| stretch.step(game, racer) == Some(step)).unwrap_or(stretch.game);
            self.charge_die(racer, steps, (witness, None), game, stretch.frame)?;
            return Ok(DieVerdict::Wrong(steps.keys().copied().collect()));
        }
        let mut tally = Tally::new(fair.values().copied().collect());
        taken.iter().filter(|step| fair.contains_key(step)).for_each(|&step| tally.counts[step as usize - 1] += 1);
        let mut steps = Steps::new();
        taken.iter().for_each(|&step| *steps.entry(step).or_default() += 1.0 / taken.len() as f64);
        let test = tally.test(FALSE_ALARMS);
        if test.is_refuted {
            self.charge_die(
                racer,
                &steps,
                (test.witness, Some(taken.len() as u64)),
                stretches[0].game,
                stretches[0].frame,
            )?;
            return Ok(DieVerdict::Wrong(steps.into_keys().collect()));
        }
        self.card.odds(self.chart(racer, &fair, &steps, Some(taken.len() as u64)));
        Ok(DieVerdict::Counted(Some(test.witness).filter(|_| taken.len() >= FEWEST_ROLLS)))
    }

    fn charge_die(
        &mut self,
        racer: usize,
        steps: &Steps,
        (witness, samples): (Witness, Option<u64>),
        game: &BoardGame,
        frame: usize,
    ) -> Result<()> {
        let (name, fair) =
            (&self.spec.racers[racer].name, Steps::from_iter(fair_die(self.spec.racers[racer].top_speed)));
        let step = worst(steps, &fair);
        let [expected, actual] = percents(chance(&fair, step), chance(steps, step));
        let counted = samples.map_or(String::new(), |samples| format!(" (counted over {samples} rolls)"));
        let message = format!("The {name} rolls {step} in {actual} of its rounds{counted}; expected {expected}");

        let rolled = &game.transcript.dice[game.frames[frame - 1].dice..game.frames[frame].dice];
        // Of two dice, the one that it shows by its size; or else they are taken to be in the racers' order.
        let die = rolled.iter().find(|(die, _)| die.faces == steps.len() as u64).or(rolled.get(racer));
        let place = die.and_then(|(die, _)| self.lab.player.place(die.site));
        self.card.odds(self.chart(racer, &fair, steps, samples));
        let claim = BOARD_ROLL.claim(witness, message).racer(name).at(place);
        let claim = claim.compare(Value::Chance(chance(&fair, step)), Value::Chance(chance(steps, step)));
        self.file(claim, &format!("roll-of-{}", self.racer_id(racer)), game, game.frames[frame].lines[1])
    }

    fn chart(&self, racer: usize, fair: &Steps, steps: &Steps, samples: Option<u64>) -> RacerOdds {
        let all: Steps = fair.clone().into_iter().chain(steps.clone()).collect();
        let bar = |step| {
            let measured = (chance(steps, step) * 1e9).round() / 1e9;
            StepOdds { step, label: None, expected: chance(fair, step), measured }
        };
        let (racer, steps) = (self.spec.racers[racer].name.clone(), all.into_keys().map(bar).collect());
        RacerOdds { racer, samples, replaced: None, steps, moves: Vec::new() }
    }
}

/// The longest and then the earliest first. They lie in the first half, so that nobody comes home from them.
fn stretches(followed: &[(Rc<BoardGame>, FollowedGame)], racer: usize, top_speed: usize) -> Vec<PlainStretch<'_>> {
    let mut found = Vec::new();
    for (game, trail) in followed {
        // The first round would not show whether the program rolls ahead.
        for (states, frame) in trail.states.iter().zip(1..game.frames.len()).skip(1) {
            let is_early = |state: &RacerState| state.square < game.board.len() / 2;
            let Some(square) = game.frames[frame - 1].shown[racer] else { continue };
            let length = game.board[square..].iter().take(2 * top_speed + 2).take_while(|own| own.is_none()).count();
            if length > top_speed && states.iter().flatten().all(is_early) {
                found.push(PlainStretch { game, frame, square, length });
            }
        }
    }
    found.sort_by_key(|stretch| (std::cmp::Reverse(stretch.length), stretch.frame));
    found
}

impl PlainStretch<'_> {
    fn step(&self, game: &BoardGame, racer: usize) -> Option<i64> {
        let frame = game.frames.get(self.frame)?;
        let square = frame.shown[racer].or(frame.others.first().copied()).or(frame.shown[1 - racer])?;
        Some(square as i64 - self.square as i64)
    }
}

fn steps(round: &ListedRound, stretch: &PlainStretch, racer: usize) -> Option<Steps> {
    let mut steps = Steps::new();
    for (leaf, game) in &round.leaves {
        *steps.entry(stretch.step(game, racer)?).or_default() += leaf.chance;
    }
    steps.retain(|_, chance| *chance > 1e-7);
    (round.unexplored < 1e-7).then_some(steps)
}

fn chance(steps: &Steps, step: i64) -> f64 {
    steps.get(&step).copied().unwrap_or_default()
}

fn distance(one: &Steps, other: &Steps) -> f64 {
    let step = worst(one, other);
    (chance(one, step) - chance(other, step)).abs()
}

/// The step whose chances are furthest apart.
fn worst(one: &Steps, other: &Steps) -> i64 {
    let apart = |step: &i64| -((chance(one, *step) - chance(other, *step)).abs() * 1e8).round() as i64;
    one.keys().chain(other.keys()).copied().min_by_key(apart).unwrap_or_default()
}
