//! Follows both racers through a game's pictures, and notes each round that the rules cannot explain.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::game::BoardGame;
use super::model::{RacerState, RoundModel};

/// A round may take this many presses of Enter, one for each racer.
const MOST_PRESSES: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Departure {
    /// The racer is not where the round before this frame can have put it.
    Move {
        racer: usize,
        frame: usize,
    },
    /// Rounds were played before this frame that have no picture.
    Undrawn {
        frame: usize,
    },
    GoesOn {
        racer: usize,
        frame: usize,
    },
    EndsEarly,
}

#[derive(Default)]
pub struct FollowedGame {
    /// For each frame that was followed, the states that each racer may be in.
    pub states: Vec<[Vec<RacerState>; 2]>,
    pub strays: Vec<Departure>,
    /// Who may be home at the end, if the game was followed to it.
    pub winners: Vec<usize>,
}

/// Whether the racer goes astray mostly by vanishing and coming back. A wrong move hides it under the other only by chance.
pub fn vanishes(followed: &[(Rc<BoardGame>, FollowedGame)], racer: usize) -> bool {
    let hidden = followed.iter().flat_map(|(game, trail)| {
        trail.strays.iter().filter_map(move |stray| match *stray {
            Departure::Move { racer: own, frame } if own == racer => Some(game.hides(racer, frame)),
            _ => None,
        })
    });
    let (hidden, shown): (Vec<bool>, Vec<bool>) = hidden.partition(|is_hidden| *is_hidden);
    hidden.len() > shown.len() + 2
}

pub fn follow(game: &BoardGame, models: &[RoundModel; 2]) -> FollowedGame {
    let (mut trail, home) = (FollowedGame::default(), game.board.len());
    let Some(first) = game.frames.first() else { return trail };
    let onward = |racer: usize, states: &[RacerState]| -> BTreeSet<RacerState> {
        let running = states.iter().filter(|state| state.square < home);
        running.flat_map(|state| models[racer].round(&game.board, *state)).map(|path| path.to).collect()
    };
    let anew = |square: usize| {
        let squares = [square].into_iter().chain((square + 1 == home).then_some(home));
        Vec::from_iter(squares.flat_map(|square| (0..=9).map(move |rests| RacerState { square, rests })))
    };
    if first.shown.iter().flatten().any(|&square| square > 0) {
        trail.strays.push(Departure::Undrawn { frame: 0 });
        let [Some(one), Some(other)] = first.shown else { return trail };
        trail.states.push([anew(one), anew(other)]);
    } else {
        trail.states.push([vec![RacerState::default()], vec![RacerState::default()]]);
    }
    for (index, frame) in game.frames.iter().enumerate().skip(1) {
        let before = &trail.states[index - 1];
        if frame.asked > game.frames[index - 1].asked_last + MOST_PRESSES + usize::from(index == 1) {
            trail.strays.push(Departure::Undrawn { frame: index });
            return trail;
        } else if let Some(racer) = (0..2).find(|&racer| before[racer].iter().all(|state| state.square == home)) {
            trail.strays.push(Departure::GoesOn { racer, frame: index });
            return trail;
        }
        let allowed = |racer: usize| {
            let states = onward(racer, &before[racer]).into_iter();
            Vec::from_iter(states.filter(|state| frame.allows(racer, state.square, home)))
        };
        let mut states = [0, 1].map(allowed);
        let is_last = index + 1 == game.frames.len();
        for racer in 0..2 {
            if !states[racer].is_empty() {
                continue;
            }
            // Once one is home, the other's turn may be left out or left unfinished.
            let is_over = is_last && states[1 - racer].iter().any(|state| state.square == home);
            trail.strays.extend((!is_over).then_some(Departure::Move { racer, frame: index }));
            match frame.shown[racer] {
                Some(square) => states[racer] = anew(square),
                // It may have been about to meet a special square on the way home.
                None if is_over => states[racer] = vec![RacerState { square: home, rests: 0 }],
                None => return trail,
            }
        }
        trail.states.push(states);
    }
    if game.unread.is_some() || !game.transcript.came_to_an_end() {
        return trail;
    }
    let (last, states) = (&game.frames[game.frames.len() - 1], &trail.states[game.frames.len() - 1]);
    let has_rolled_since = game.transcript.dice.len() > last.dice;
    let is_home = |state: &RacerState| state.square == home;
    let may_win = |racer: &usize| {
        states[*racer].iter().any(is_home) || (has_rolled_since && onward(*racer, &states[*racer]).iter().any(is_home))
    };
    trail.winners = (0..2).filter(may_win).collect();
    if trail.winners.is_empty() && has_rolled_since && game.transcript.prompts > last.asked_last + 2 * MOST_PRESSES {
        trail.strays.push(Departure::Undrawn { frame: game.frames.len() });
    } else if trail.winners.is_empty() && game.transcript.is_over() {
        trail.strays.push(Departure::EndsEarly);
    }
    trail
}
