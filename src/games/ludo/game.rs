//! The engine: dice in, events out, and no I/O.

#[cfg(test)]
mod tests;

use super::rules::{LudoRules, SquareReaction};
use super::track::LudoTrack;
use crate::core::error::{Error, Result};
use crate::games::port::api::JavaRandom;

/// Rules can wall every animal in, on some tracks or on all. A game that gets this far is taken for endless.
const MAX_ROUNDS: u32 = 100_000;

/// Something that happened to one animal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Event {
    pub animal: usize,
    pub what: EventKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// The roll that opens its round.
    Rolled { from: i32, to: i32 },
    /// It was judged on a special square.
    Met { kind: usize, at: i32, effect: SquareEffect },
    /// It was judged on an ordinary square.
    Ran,
    /// It missed its roll.
    Rested { rounds_left: u16 },
    /// It was judged at home. A reaction that is not judged again can bring it home without this.
    Home,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SquareEffect {
    Nothing,
    Rolled { to: i32 },
    Moved { to: i32 },
    Rests { rounds_left: u16 },
}

#[derive(Debug, Clone, Copy, Default)]
struct AnimalState {
    /// Not cut off at home, since the one further on wins.
    position: i32,
    rests_left: u16,
}

#[derive(Debug, Clone)]
pub struct LudoGame<'r> {
    pub rules: &'r LudoRules,
    track: LudoTrack,
    runners: Vec<AnimalState>,
    rounds: u32,
    random: JavaRandom,
}

impl<'r> LudoGame<'r> {
    pub fn new(rules: &'r LudoRules, random: JavaRandom) -> Self {
        let runners = vec![AnimalState::default(); rules.animals.len()];
        let mut game = Self { rules, track: LudoTrack::blank(rules), runners, rounds: 0, random };
        game.restart();
        game
    }

    /// Starts over on a new track, with the next draws of the same generator.
    pub fn restart(&mut self) {
        self.track.shuffle(self.rules, &mut self.random);
        self.runners.fill(AnimalState::default());
        self.rounds = 0;
    }

    pub fn kind_at(&self, position: i32) -> Option<usize> {
        self.track.kind_at(position)
    }

    pub fn position(&self, animal: usize) -> i32 {
        self.runners[animal].position
    }

    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// Once anyone is home: the animal that is furthest on, and of those that are level the last.
    pub fn winner(&self) -> Option<usize> {
        if self.runners.iter().all(|runner| runner.position < self.rules.length) {
            return None;
        }
        (0..self.runners.len()).max_by_key(|&animal| self.position(animal))
    }

    pub fn play_round(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.play_round_into(&mut |event| events.push(event));
        events
    }

    /// Plays until someone is home, and returns the winner.
    pub fn play_out(&mut self, mut tell: impl FnMut(Event)) -> Result<usize> {
        while self.rounds < MAX_ROUNDS {
            self.play_round_into(&mut tell);
            if let Some(winner) = self.winner() {
                return Ok(winner);
            }
        }
        Err(Error::Input(format!(
            "these rules allow an endless game: nobody is home after {MAX_ROUNDS} rounds; \
             raise a `top_speed`, or have fewer squares send animals back"
        )))
    }

    /// Everyone rolls before anyone is judged, which fixes the order of the draws.
    fn play_round_into(&mut self, tell: &mut impl FnMut(Event)) {
        self.rounds += 1;
        for (animal, runner) in self.runners.iter_mut().enumerate() {
            if runner.rests_left == 0 {
                let from = runner.position;
                runner.position += roll(&mut self.random, self.rules.animals[animal].top_speed);
                tell(Event { animal, what: EventKind::Rolled { from, to: runner.position } });
            }
        }
        for animal in 0..self.runners.len() {
            self.judge(animal, &mut |what| tell(Event { animal, what }));
        }
    }

    fn judge(&mut self, animal: usize, tell: &mut impl FnMut(EventKind)) {
        let runner = &mut self.runners[animal];
        let animal = &self.rules.animals[animal];
        if runner.rests_left > 0 {
            runner.rests_left -= 1;
            return tell(EventKind::Rested { rounds_left: runner.rests_left });
        }
        while let Some(kind) = self.track.kind_at(runner.position) {
            let (at, reaction) = (runner.position, animal.reactions[kind]);
            let effect = match reaction {
                SquareReaction::Nothing {} => SquareEffect::Nothing,
                SquareReaction::Roll { .. } => {
                    SquareEffect::Rolled { to: at + roll(&mut self.random, animal.top_speed) }
                }
                SquareReaction::Move { by, .. } => SquareEffect::Moved { to: (at + i32::from(by)).max(0) },
                SquareReaction::Jump { by, .. } => SquareEffect::Moved { to: self.track.jump(at, by) },
                SquareReaction::Rest { rounds } => SquareEffect::Rests { rounds_left: rounds - 1 },
            };
            match effect {
                SquareEffect::Nothing => {}
                SquareEffect::Rolled { to } | SquareEffect::Moved { to } => runner.position = to,
                SquareEffect::Rests { rounds_left } => runner.rests_left = rounds_left,
            }
            tell(EventKind::Met { kind, at, effect });
            // A chain that runs backwards stops at the start, even if that square is special.
            if reaction.chains().is_none() || runner.position == at {
                return;
            }
        }
        tell(if runner.position < self.rules.length { EventKind::Ran } else { EventKind::Home });
    }
}

fn roll(random: &mut JavaRandom, top_speed: i32) -> i32 {
    random.next_int(top_speed) + 1
}
