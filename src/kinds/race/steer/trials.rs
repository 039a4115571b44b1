//! Plays the scenarios in the program's own loop, having first found out when and where it ends a race.

use super::lab::{RaceLab, Result};
use super::moves::{Moves, Placement};
use super::plan::{Goal, Plan};
use super::played::Played;
use super::scenarios::{Scenario, Scenarios};
use super::wander;
use crate::kinds::race::evidence::Elsewhere;

/// How many times the length of the track is searched.
const FURTHEST: i64 = 32;

pub struct ScenarioPlayer<'a, 'b> {
    pub lab: &'a mut RaceLab<'b>,
    pub placement: &'a Placement,
    pub scenarios: Scenarios<'a>,
    pub played: Vec<Played>,
}

impl<'a> ScenarioPlayer<'a, '_> {
    /// Returns the squares, if any, from which each racer has other odds than the table's.
    pub fn play_all(&mut self, moves: &Moves) -> Result<[Option<Elsewhere>; 2]> {
        self.find_early_limit()?;
        let finish = [self.find_finish(0)?, self.find_finish(1)?];
        let usual = finish[0].or(finish[1]).unwrap_or(self.lab.spec.race.squares);
        self.scenarios.finish = finish.map(|finish| finish.unwrap_or(usual));
        let searches = std::mem::take(&mut self.played);
        self.play_each([self.scenarios.finishes(), self.scenarios.overshoots(), self.scenarios.slips()].concat())?;
        self.time_out()?;
        self.played.extend(searches);
        let mut elsewhere = [None, None];
        let strays = wander::strays(self.lab, self.placement, moves, self.scenarios.steering, self.scenarios.finish)?;
        for (racer, stray) in strays.into_iter().enumerate().filter_map(|(racer, stray)| Some((racer, stray?))) {
            let mut plan = self.scenarios.plan();
            if plan.reach(Goal::exactly(stray.from)) {
                let (race, turn) = (self.scenarios.named(racer, "*-strays"), plan.ticks.len());
                plan.push(stray.throw);
                let stride = self.play(race.clone(), plan)?.turns.get(turn).and_then(|turn| turn.stride(racer));
                let is_real = stride.is_some_and(|(from, to)| to - from != stray.throw.steps[racer]);
                elsewhere[racer] =
                    stray.odds.filter(|_| is_real).map(|odds| Elsewhere { from: stray.from, odds, race, turn });
            }
        }
        Ok(elsewhere)
    }

    pub fn play_each(&mut self, scenarios: Vec<Scenario<'a>>) -> Result<()> {
        scenarios.into_iter().try_for_each(|(name, plan)| self.play(name, plan).map(drop))
    }

    fn play(&mut self, name: String, mut plan: Plan) -> Result<&Played> {
        if self.placement.setup.apart.is_empty() {
            plan.linger();
        }
        self.played.push(Played::play(self.lab, self.placement, name, &plan)?);
        Ok(&self.played[self.played.len() - 1])
    }

    /// A limit that is far too low leaves the other races less time.
    fn find_early_limit(&mut self) -> Result<()> {
        let mut longest = 0;
        for (name, squares) in [("dawdling", [4, 6]), ("dawdling-level", [7, 7])] {
            let (plan, time) = (self.scenarios.holding(squares, self.scenarios.time), self.scenarios.time);
            longest = longest.max(self.play(name.to_owned(), plan)?.turns.len());
            if longest >= time {
                return Ok(());
            }
        }
        self.scenarios.time = longest.saturating_sub(3);
        Ok(())
    }

    fn time_out(&mut self) -> Result<()> {
        let (name, plan) = self.scenarios.endless();
        let planned = plan.ticks.len();
        let endless = self.play(name, plan)?;
        let (limit, end) = (endless.turns.len(), endless.end());
        if limit > planned || !endless.is_over() {
            return Ok(());
        }
        for (index, (squares, (name, plan))) in self.scenarios.timeouts(limit).into_iter().enumerate() {
            if index == 0 && squares == end {
                continue;
            } else if let Some(endless) = self.played.last_mut().filter(|_| index == 0) {
                "long-race".clone_into(&mut endless.name);
            }
            self.play(name, plan)?;
        }
        Ok(())
    }

    /// The nearest square on which a racer ends the race, if there is one.
    fn find_finish(&mut self, racer: usize) -> Result<Option<i64>> {
        let last = self.lab.spec.race.squares;
        let (mut goes_on, mut ends) = (1, None);
        // The usual place first: a test for equality ends the race on one square only.
        let further = (1..=FURTHEST.ilog2()).map(|doublings| last << doublings);
        for square in [last, last + 1, last + 2].into_iter().chain(further) {
            let (reached, is_over) = self.land_on(racer, square)?;
            if is_over {
                ends = Some(reached);
                break;
            } else if reached < square {
                return Ok(None);
            }
            goes_on = square;
        }
        let Some(mut ends) = ends else { return Ok(None) };
        let mut between = ends - 1;
        while between > goes_on {
            match self.land_on(racer, between)? {
                (reached, true) => ends = reached.min(between),
                _ => goes_on = between,
            }
            between = (goes_on + ends) / 2;
        }
        Ok(Some(ends).filter(|&ends| ends > self.placement.start[racer] + 1))
    }

    /// Returns how far the racer got, and whether the race ended without its going any further.
    fn land_on(&mut self, racer: usize, square: i64) -> Result<(i64, bool)> {
        let scenarios =
            Scenarios { finish: super::plan::ordered(racer, square, self.lab.spec.race.squares), ..self.scenarios };
        let plan = scenarios.ending(scenarios.plan(), self.scenarios.alone(racer, square));
        let played = self.play(self.scenarios.named(racer, &format!("*-reaches-{square}")), plan)?;
        let reached = played.turns.iter().map(|turn| turn.after[racer].low).max().unwrap_or(square);
        Ok((reached, played.is_over() && reached <= square))
    }
}
