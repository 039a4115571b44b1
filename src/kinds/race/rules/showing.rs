//! Makes claims that show the run behind them.

use std::collections::BTreeMap;

use super::Rule;
use super::case::RaceCase;
use crate::core::Place;
use crate::core::report::{Replay, ReplayTick};
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::{Frame, Race, Source};
use crate::kinds::race::reading::Line;

const EXCERPT_LINES: usize = 9;
const EXCERPT_WIDTH: usize = 400;
const REPLAY_TICKS: usize = 300;

impl RaceCase<'_> {
    pub fn claim(&self, rule: &'static Rule, message: impl Into<String>) -> Claim {
        rule.claim(self.evidence.grounds.clone(), message)
    }

    /// A line of a transcript is marked. A statement that prints is only near the one that decided to.
    pub fn printed_there(&self, claim: Claim, place: Option<Place>) -> Claim {
        if self.java.is_some() { claim.near(place) } else { claim.at(place) }
    }

    /// Shows a race up to the end of a turn, or up to its start.
    pub fn seen(&self, rule: &'static Rule, message: impl Into<String>, race: &Race, turn: Option<usize>) -> Claim {
        let end = turn
            .map_or(race.opening.max(1), |turn| race.turns.get(turn).map_or(race.lines.len(), |turn| turn.lines.end));
        self.shown(self.claim(rule, message), race, end, turn)
    }

    pub fn seen_in(&self, rule: &'static Rule, message: impl Into<String>, race: &Race, frame: &Frame) -> Claim {
        self.shown(self.claim(rule, message), race, frame.line + 1, frame.turn)
    }

    pub fn seen_at_end(&self, rule: &'static Rule, message: impl Into<String>, race: &Race) -> Claim {
        self.seen(rule, message, race, Some(race.turns.len()))
    }

    /// Shows the first `lines` of a race.
    pub fn shown(&self, claim: Claim, race: &Race, lines: usize, turn: Option<usize>) -> Claim {
        let (claim, lines) = (claim.given(race.grounds.clone()), lines.min(race.lines.len()));
        let mut printed = excerpt(&race.lines[..lines]);
        let claim = match &race.source {
            Source::Probe(_) => claim.scenario(&race.name).in_tick(turn),
            Source::File(_) => claim.at(self.printed_at(race, lines.saturating_sub(1))),
            Source::Command(errors) => {
                printed.extend(errors.iter().filter(|_| lines == race.lines.len()).map(|line| shortened(line)));
                claim
            }
        };
        let claim = claim.excerpt(printed);
        if self.evidence.is_sharp || !race.frames.is_empty() { claim.replay(self.replay(race, turn)) } else { claim }
    }

    fn replay(&self, race: &Race, turn: Option<usize>) -> Replay {
        let turns = race.turns.iter().take(turn.map_or(0, |turn| turn + 1).min(race.sure_turns()));
        let squares = [race.start].into_iter().chain(turns.map(|turn| turn.after));
        let squares: Vec<[i64; 2]> = squares
            .map(|at| at.map(|span| if span.low >= self.course.last { span.low } else { span.low.midpoint(span.high) }))
            .collect();
        let tick_of = |frame: &Frame| {
            frame.turn.map_or(0, |turn| {
                (turn + usize::from(frame.state.at == race.after(Some(turn)).at)).min(race.turns.len())
            })
        };
        let frames: BTreeMap<usize, &Frame> = race.frames.iter().map(|frame| (tick_of(frame), frame)).collect();
        let drawn = |frame: &&Frame| {
            let other_lane = race.lines[..frame.line]
                .iter()
                .rev()
                .take(usize::from(self.evidence.style.lanes) * 2)
                .find(|line| line.is_track());
            other_lane
                .into_iter()
                .chain(race.lines.get(frame.line))
                .map(|line| shortened(&line.text))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let mut moving: Vec<usize> = (0..squares.len())
            .filter(|&tick| tick == 0 || tick + 1 == squares.len() || squares[tick] != squares[tick - 1])
            .collect();
        if moving.len() > REPLAY_TICKS {
            moving.drain(REPLAY_TICKS / 2..moving.len() - REPLAY_TICKS / 2);
        }
        let ticks = moving.into_iter().map(|tick| ReplayTick {
            tick,
            squares: squares[tick],
            line: frames.get(&tick).map(drawn),
        });
        let racers = [0, 1].map(|racer| self.spec.racer(racer));
        let (names, letters) = (racers.map(|racer| racer.name.clone()), racers.map(|racer| racer.letter));
        Replay { squares: self.spec.race.squares, names, letters, ticks: ticks.collect() }
    }
}

/// The last of `lines`.
pub fn excerpt(lines: &[Line]) -> Vec<String> {
    lines[lines.len().saturating_sub(EXCERPT_LINES)..].iter().map(|line| shortened(&line.text)).collect()
}

fn shortened(text: &str) -> String {
    text.trim_end().chars().take(EXCERPT_WIDTH).collect()
}
