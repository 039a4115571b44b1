//! Plans a race tick by tick. Racers get where they must by their dice.
//!
//! They are put there only when dice cannot do it. A program may hold more than the number, such as a track array that
//! each move keeps up to date, so such a race is a guess.

use super::throws::{Steering, Throw};

/// A loop may need a round or two without moves to notice that the race is over.
const LINGER: usize = 3;
/// How many throws the widest search tries in each tick.
const WIDEST_SEARCH: usize = 4000;
/// A search that has come no nearer for this many ticks gives up.
const PATIENCE: usize = 8;
/// The slack of a racer that may stand anywhere on the track.
pub const ANYWHERE: i64 = i64::MAX;

/// Where the racers should stand, and how far off each may be.
#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub squares: [i64; 2],
    pub slack: [i64; 2],
}

#[derive(Clone)]
pub struct Plan<'a> {
    steering: &'a Steering,
    /// The squares that end the race.
    finish: [i64; 2],
    /// The most ticks that it may take.
    pub time: usize,
    pub at: [i64; 2],
    /// Each with the squares that the racers are first put on, if any.
    pub ticks: Vec<(Option<[i64; 2]>, &'a Throw)>,
}

/// Pairs of squares, the nearest first. Each has how far it misses, and then the pair that it came from and the throw.
type NearestSquares = Vec<(((i64, i64), [i64; 2]), usize, usize)>;

/// `first` for the racer, and `second` for the other.
pub fn ordered<T>(racer: usize, first: T, second: T) -> [T; 2] {
    if racer == 0 { [first, second] } else { [second, first] }
}

impl Goal {
    pub fn exactly(squares: [i64; 2]) -> Goal {
        Goal { squares, slack: [0; 2] }
    }

    /// One racer on `square`, and the other as near to `rival` as it happens to get.
    pub fn for_one(racer: usize, square: i64, rival: i64) -> Goal {
        Goal { squares: ordered(racer, square, rival), slack: ordered(racer, 0, ANYWHERE) }
    }

    /// The squares that are lacking, and those that would be nice to have.
    fn miss(&self, at: [i64; 2]) -> (i64, i64) {
        let off = [(at[0] - self.squares[0]).abs(), (at[1] - self.squares[1]).abs()];
        ((off[0] - self.slack[0]).max(0) + (off[1] - self.slack[1]).max(0), off[0] + off[1])
    }
}

impl<'a> Plan<'a> {
    pub fn new(steering: &'a Steering, start: [i64; 2], finish: [i64; 2], time: usize) -> Self {
        Plan { steering, finish, time, at: start, ticks: Vec::new() }
    }

    pub fn is_on_foot(&self) -> bool {
        self.ticks.iter().all(|(put, _)| put.is_none())
    }

    pub fn push(&mut self, throw: &'a Throw) {
        self.at = [0, 1].map(|racer| (self.at[racer] + throw.steps[racer]).max(1));
        self.ticks.push((None, throw));
    }

    /// Takes at least one tick. Returns false, and stays as it was, if the dice cannot do it in time.
    pub fn walk(&mut self, goal: Goal) -> bool {
        self.follow(goal, None)
    }

    /// Takes no tick if the racers are there already.
    pub fn reach(&mut self, goal: Goal) -> bool {
        goal.miss(self.at).0 == 0 || self.walk(goal)
    }

    /// Gets there with exactly the last tick of `ticks`.
    pub fn arrive(&mut self, goal: Goal, ticks: usize) -> bool {
        ticks > self.ticks.len() && self.follow(goal, Some(ticks - self.ticks.len()))
    }

    /// Puts the racers one step from the goal.
    pub fn force(&mut self, goal: Goal) {
        let from = |throw: &Throw| [0, 1].map(|racer| goal.squares[racer] - throw.steps[racer]);
        let off_track =
            |throw: &&Throw| (0..2).filter(|&racer| !(1..self.finish[racer]).contains(&from(throw)[racer])).count();
        let throw = self.steering.throws.iter().min_by_key(off_track).expect("there is always a throw");
        self.at = goal.squares;
        self.ticks.push((Some(from(throw)), throw));
    }

    /// Comes back to the goal again and again, for at least `ticks` ticks in all. Returns false if dice cannot do that.
    pub fn hold(&mut self, goal: Goal, ticks: usize) -> bool {
        let mut round: Option<([i64; 2], Vec<&Throw>)> = None;
        while self.ticks.len() < ticks {
            if round.as_ref().is_none_or(|(from, _)| *from != self.at) {
                round = self.way(goal, None, ticks.max(self.time)).map(|way| (self.at, way));
            }
            let Some((_, way)) = &round else { return false };
            way.iter().for_each(|throw| self.push(throw));
        }
        true
    }

    /// Ticks in which nobody gets ahead, to show whether the race goes on.
    pub fn linger(&mut self) {
        let gain = |throw: &&Throw| throw.steps[0].max(0) + throw.steps[1].max(0);
        let calmest = self.steering.throws.iter().min_by_key(gain).expect("there is always a throw");
        (0..LINGER).for_each(|_| self.push(calmest));
    }

    fn follow(&mut self, goal: Goal, ticks: Option<usize>) -> bool {
        let way = self.way(goal, ticks, ticks.unwrap_or(self.time.saturating_sub(self.ticks.len())));
        way.map(|way| way.into_iter().for_each(|throw| self.push(throw))).is_some()
    }

    /// Heads straight for the goal, and looks wider only if that fails.
    fn way(&self, goal: Goal, ticks: Option<usize>, time: usize) -> Option<Vec<&'a Throw>> {
        let is_too_far = |racer: usize| {
            let longest = self.steering.throws.iter().map(|throw| throw.steps[racer]).fold(0, i64::max);
            (goal.squares[racer] - self.at[racer]).saturating_sub(goal.slack[racer])
                > longest.saturating_mul(time.min(1 << 40) as i64)
        };
        if is_too_far(0) || is_too_far(1) {
            return None;
        }
        let widest = (WIDEST_SEARCH / self.steering.throws.len()).max(2);
        [1, widest].into_iter().find_map(|width| self.search(goal, ticks, time, width))
    }

    /// Keeps the `width` nearest pairs of squares after each tick.
    fn search(&self, goal: Goal, ticks: Option<usize>, time: usize, width: usize) -> Option<Vec<&'a Throw>> {
        let throws = &self.steering.throws;
        let mut layers: Vec<NearestSquares> = vec![vec![((goal.miss(self.at), self.at), 0, 0)]];
        let mut nearest = (i64::MAX, 0);
        for tick in 1..=time {
            let may_end = ticks.is_none_or(|ticks| tick == ticks);
            // Racers that wait for their tick soon stay on the same squares.
            let next = match &layers[..] {
                [.., older, last] if !may_end && older.iter().map(|own| own.0).eq(last.iter().map(|own| own.0)) => {
                    last.clone()
                }
                _ => self.advance(&layers[tick - 1], goal, may_end, width),
            };
            let &(((lacking, _), _), ..) = next.first()?;
            layers.push(next);
            if lacking == 0 && may_end {
                let back = layers[1..].iter().rev().scan(0, |at, layer| {
                    let (_, parent, throw) = layer[*at];
                    *at = parent;
                    Some(&throws[throw])
                });
                let mut way: Vec<&Throw> = back.collect();
                way.reverse();
                return Some(way);
            }
            nearest = nearest.min((lacking, tick));
            if ticks.is_none() && tick > nearest.1 + PATIENCE {
                break;
            }
        }
        None
    }

    fn advance(&self, layer: &NearestSquares, goal: Goal, may_end: bool, width: usize) -> NearestSquares {
        let mut next: NearestSquares = Vec::with_capacity(width + 1);
        for (parent, &((_, from), ..)) in layer.iter().enumerate() {
            for (index, throw) in self.steering.throws.iter().enumerate() {
                let to = [from[0] + throw.steps[0], from[1] + throw.steps[1]];
                let miss = goal.miss(to);
                let may_stand = |racer: usize| {
                    (1..self.finish[racer]).contains(&to[racer])
                        || may_end && miss.0 == 0 && to[racer] == goal.squares[racer]
                };
                if next.get(width - 1).is_none_or(|(worst, ..)| miss <= worst.0)
                    && may_stand(0)
                    && may_stand(1)
                    && let Err(rank) = next.binary_search_by(|(other, ..)| other.cmp(&(miss, to)))
                {
                    next.insert(rank, ((miss, to), parent, index));
                    next.truncate(width);
                }
            }
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steering(pairs: &[[i64; 2]]) -> Steering {
        Steering::new(pairs.iter().map(|&steps| Throw { steps, ..Throw::default() }), Default::default()).unwrap()
    }

    #[test]
    fn racers_that_share_one_die_still_reach_a_tie() {
        let steering = steering(&[[3, 0], [3, 9], [3, -12], [-6, 1], [1, 1], [1, -2]]);
        let mut plan = Plan::new(&steering, [1, 1], [70, 70], 200);
        assert!(plan.walk(Goal::exactly([70, 70])));
        let mut at = [1, 1];
        for (_, throw) in &plan.ticks {
            assert!(at.iter().all(|square| (1..70).contains(square)), "{at:?}");
            at = [at[0] + throw.steps[0], at[1] + throw.steps[1]];
        }
        assert_eq!(at, [70, 70]);
    }

    #[test]
    fn a_racer_that_cannot_stand_still_arrives_on_time() {
        let steering = steering(&[[3, 0], [-6, 0], [1, 0], [1, 1]]);
        let mut plan = Plan::new(&steering, [1, 1], [70, 70], 200);
        assert!(plan.hold(Goal::exactly([20, 2]), 40) && plan.arrive(Goal::exactly([20, 2]), 57));
        assert_eq!((plan.ticks.len(), plan.at), (57, [20, 2]));
    }

    #[test]
    fn there_is_no_way_back_without_a_slip() {
        let steering = steering(&[[0, 0], [1, 1]]);
        let mut plan = Plan::new(&steering, [6, 6], [70, 70], 200);
        assert!(!plan.walk(Goal::exactly([5, 6])) && plan.ticks.is_empty());
    }
}
