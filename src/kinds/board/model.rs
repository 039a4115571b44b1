//! What one round may do to one racer, on the board that the program itself has drawn.

use super::spec::{Board, Reaction};

/// The index of the special square on each square.
pub type Specials = [Option<usize>];

/// The readings of the rules that are left to the student.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RuleReading {
    pub finish: Home,
    pub landing_is_a_rest: bool,
}

/// What it takes to be home, by the last square.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Home {
    Past,
    Reaching,
    /// A special square there takes effect first.
    Staying,
}

/// A racer that is home stands on the square after the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct RacerState {
    pub square: usize,
    /// How many rolls it has yet to miss.
    pub rests: u8,
}

#[derive(Debug, Clone, Default)]
pub struct RoundPath {
    pub chance: f64,
    /// The special squares that it lands on, each with its place, whether or not they take effect.
    pub met: Vec<(usize, usize)>,
    pub to: RacerState,
}

#[derive(Clone, Copy)]
pub struct RoundModel<'a> {
    pub spec: &'a Board,
    pub reading: RuleReading,
    pub racer: usize,
    /// Each step with its chance.
    pub die: &'a [(i64, f64)],
}

impl RuleReading {
    pub fn all() -> impl Iterator<Item = RuleReading> {
        let finishes = [Home::Past, Home::Reaching, Home::Staying].into_iter();
        finishes.flat_map(|finish| [true, false].map(|landing_is_a_rest| RuleReading { finish, landing_is_a_rest }))
    }
}

pub fn fair_die(top: usize) -> Vec<(i64, f64)> {
    (1..=top as i64).map(|step| (step, 1.0 / top as f64)).collect()
}

impl RoundModel<'_> {
    pub fn round(&self, board: &Specials, from: RacerState) -> Vec<RoundPath> {
        let mut paths = Vec::new();
        let start =
            RoundPath { chance: 1.0, met: Vec::new(), to: RacerState { rests: from.rests.saturating_sub(1), ..from } };
        match from.rests {
            0 => self.roll(board, start, true, &mut paths),
            _ => paths.push(start),
        }
        paths
    }

    fn roll(&self, board: &Specials, path: RoundPath, is_judged: bool, paths: &mut Vec<RoundPath>) {
        for &(step, chance) in self.die {
            let rolled = RoundPath { chance: path.chance * chance, ..path.clone() };
            self.land(board, rolled, path.to.square as i64 + step, is_judged, paths);
        }
    }

    fn land(&self, board: &Specials, mut path: RoundPath, square: i64, is_judged: bool, paths: &mut Vec<RoundPath>) {
        let (home, finish) = (board.len(), self.reading.finish);
        let square = square.clamp(0, home as i64) as usize;
        let is_last = square + 1 == home;
        let special = board.get(square).copied().flatten().filter(|_| !is_last || finish != Home::Reaching);
        // A faulty die that shows 0 could otherwise chain for ever.
        let is_judged = is_judged && !path.met.iter().any(|&(_, earlier)| earlier == square);
        path.to.square = square;
        path.met.extend(special.map(|special| (special, square)));
        match special.filter(|_| is_judged).and_then(|special| self.spec.reaction(self.racer, special)) {
            Some(&Reaction::Roll { again }) => return self.roll(board, path, again, paths),
            Some(&Reaction::Move { by, again }) => {
                return self.land(board, path, square as i64 + i64::from(by), again, paths);
            }
            Some(&Reaction::Jump { by, again }) => {
                let (is_alike, nth) = (|at: &usize| board[*at] == special, by.unsigned_abs() as usize - 1);
                let to = match by > 0 {
                    true => (square + 1..home).filter(is_alike).nth(nth).unwrap_or(home),
                    false => (0..square).rev().filter(is_alike).nth(nth).unwrap_or(0),
                };
                return self.land(board, path, to as i64, again, paths);
            }
            Some(&Reaction::Rest { rounds }) => path.to.rests = rounds - u8::from(self.reading.landing_is_a_rest),
            None => {}
        }
        if is_last && finish != Home::Past {
            path.to = RacerState { square: home, rests: 0 };
        }
        paths.push(path);
    }
}
