//! Plays a plan, and reads the run as squares and lines.

use std::rc::Rc;

use super::lab::{RaceLab, Result};
use super::moves::Placement;
use super::plan::Plan;
use super::throws::Throw;
use crate::engine::probe::{self, Dice, Effect, Run, Setup, TickScript};
use crate::engine::verdict::Guess;
use crate::kinds::race::evidence::{Origin, Race, RaceEnd, Source, Span, Turn};
use crate::kinds::race::reading::Line;

const FORCED: &str = "A racer cannot get there by its own moves, so not every ending could be tested.";

/// Turn `n` is `run.ticks[n]`. Squares are counted as the placement's variables count them.
pub struct Played {
    pub name: String,
    pub run: Run,
    pub turns: Vec<Turn>,
    start: [i64; 2],
    setup: Setup,
    on_foot: bool,
    origin: Origin,
    /// How many rounds the program may or may not count as ticks, below and above the turns.
    spare: [usize; 2],
}

impl Played {
    pub fn play(lab: &mut RaceLab, placement: &Placement, name: String, plan: &Plan) -> Result<Played> {
        let script = |(put, throw): &(Option<[i64; 2]>, &Throw)| TickScript {
            values: put.map_or(Vec::new(), |squares| placement.values(squares)),
            dice: Dice::showing(throw.faces.clone()),
        };
        let run = lab.run(lab.script(&placement.setup, plan.ticks.iter().map(script).collect()))?;
        let origin = if placement.setup.apart.is_empty() { Origin::Steered } else { Origin::Apart };
        let is_racing = |tick: &probe::Tick| tick.draws.iter().any(|draw| lab.is_racing(&placement.setup, &run, draw));
        let mut count = match origin {
            Origin::Apart => run.ticks.len().saturating_sub(1),
            _ => run.ticks.iter().rposition(is_racing).map_or(0, |last| last + 1),
        };
        // A racer that is put on the finish ends the race before any die is rolled.
        let was_put = plan.ticks.get(count).is_some_and(|(put, _)| put.is_some());
        let is_put_home = usize::from(was_put && run.ticks.len() > count && run.end != probe::End::CutShort);
        count += is_put_home;
        let squares = |tick: usize| placement.squares(&run.ticks.get(tick)?.values);
        let start = squares(0).unwrap_or(placement.start);
        let mut at = start;
        let mut turns = Vec::new();
        for (index, (tick, (put, throw))) in run.ticks.iter().zip(&plan.ticks).take(count).enumerate() {
            let before = put.unwrap_or(at);
            let rolled = |racer: usize| tick.draws.iter().filter(move |draw| throw.own[racer].contains(&draw.address));
            let as_planned = |racer: usize| rolled(racer).count() == throw.own[racer].len();
            let planned = [0, 1].map(|racer| as_planned(racer).then_some(before[racer] + throw.steps[racer]));
            let seen = squares(index + 1);
            at = seen.unwrap_or([0, 1].map(|racer| planned[racer].unwrap_or(before[racer])));
            turns.push(Turn {
                before: before.map(Span::of),
                aim: [0, 1].map(|racer| Span::of(planned[racer].unwrap_or(at[racer]))),
                after: at.map(Span::of),
                seen: seen.is_some(),
                skipped: [0, 1].map(|racer| !throw.own[racer].is_empty() && rolled(racer).count() == 0),
                lines: 0..0,
            });
        }
        let on_foot = plan.ticks.iter().take(run.ticks.len()).all(|(put, _)| put.is_none());
        Ok(Played {
            name,
            run,
            turns,
            start,
            setup: placement.setup.clone(),
            on_foot,
            origin,
            spare: [is_put_home, placement.warm_ups],
        })
    }

    pub fn end(&self) -> [i64; 2] {
        self.turns.last().map_or(self.start, |turn| turn.after.map(|square| square.low))
    }

    pub fn is_over(&self) -> bool {
        self.run.finished() || self.run.fatal().is_some()
    }

    /// Without its frames, which are known only once all races are read.
    pub fn into_race(mut self, lab: &RaceLab, mut lines: Vec<Line>) -> Race {
        let run = &self.run;
        // What a second race printed before it was stopped is no part of this one.
        if let Some(last) =
            lines.iter().rposition(Line::announces).filter(|_| run.end != probe::End::Returned && run.finished())
        {
            lines.truncate(last + 1);
        }
        let line_at = |offset: usize| lines.partition_point(|line| line.offset < offset);
        let head = |tick: usize| run.ticks.get(tick).map_or(lines.len(), |tick| line_at(tick.offset));
        let after_roll = |tick: usize| {
            let first = run
                .ticks
                .get(tick)
                .and_then(|tick| tick.draws.iter().find(|draw| lab.is_racing(&self.setup, run, draw)));
            first.map_or(head(tick), |draw| line_at(draw.offset))
        };
        for (index, turn) in self.turns.iter_mut().enumerate() {
            turn.lines = head(index)..head(index + 1);
        }
        let faults = run
            .all_ticks()
            .enumerate()
            .flat_map(|(index, tick)| tick.faults.iter().map(move |fault| (index.checked_sub(1), fault)));
        let faults = faults.filter(|(_, fault)| fault.effect != Effect::Background);
        let count = self.turns.len() as i64;

        Race {
            name: self.name,
            origin: self.origin,
            grounds: if self.on_foot { run.grounds() } else { Err(Guess::new(FORCED)) },
            opening: after_roll(0),
            closing: match after_roll(self.turns.len().saturating_sub(1)) {
                // Frames without line ends leave the result on a line that began long before.
                line if line > 0 && lines[line - 1].is_track() && lines[line - 1].announces() => line - 1,
                line => line,
            },
            start: self.start.map(Span::of),
            pictures_start: false,
            ticks: Span::between(count - self.spare[0] as i64, count + self.spare[1] as i64),
            frames: Vec::new(),
            failures: faults.map(|(turn, fault)| lab.failure(fault, turn)).collect(),
            end: match run.end {
                probe::End::Restarted if !lines.iter().any(Line::announces) && self.setup.joins_idle_rounds => {
                    RaceEnd::BegunAgain
                }
                _ if run.finished() => RaceEnd::Finished,
                probe::End::Faulted => RaceEnd::Failed,
                _ => RaceEnd::Stopped,
            },
            turns: self.turns,
            lines: lines.into(),
            source: Source::Probe(Rc::new(self.run)),
        }
    }
}
