//! Plans a race tick by tick. Racers get where they must by their dice, and are put there only when dice cannot do it.

use super::moves::Course;
use super::odds::Path;
use super::walk::{self, Walker};
use crate::engine::probe::{Dice, TickScript};

/// A loop may need a round or two without moves to notice that the race is over.
const LINGER: usize = 3;

/// The dice that give each racer each of its steps.
pub struct Steering {
    /// Never empty. Any two, one of each racer, can be played together.
    pub paths: [Vec<Path>; 2],
    /// Where to look for slips.
    pub slips: [Vec<Path>; 2],
    /// Whether a slip also decides the other racer's step.
    pub entangled: bool,
}

impl Steering {
    /// A racer's steps that go forward, shortest first.
    pub fn forward(&self, racer: usize) -> Vec<&Path> {
        let mut forward: Vec<&Path> = self.paths[racer].iter().filter(|path| path.value > 0).collect();
        forward.sort_by_key(|path| path.value);
        forward
    }
}

/// One racer's part in one tick.
#[derive(Debug, Clone, Copy)]
pub struct Leg<'a> {
    /// Where it is put before it moves.
    pub from: Option<i64>,
    pub path: &'a Path,
}

#[derive(Clone)]
pub struct Plan<'a> {
    steering: &'a Steering,
    /// The squares that end the race.
    finish: [i64; 2],
    start: [i64; 2],
    /// Where the racers will stand, if that can be foreseen.
    pub at: [Option<i64>; 2],
    pub ticks: Vec<[Leg<'a>; 2]>,
}

impl<'a> Plan<'a> {
    pub fn new(steering: &'a Steering, start: [i64; 2], finish: [i64; 2]) -> Self {
        Plan { steering, finish, start, at: start.map(Some), ticks: Vec::new() }
    }

    pub fn push(&mut self, legs: [Leg<'a>; 2]) {
        self.at = [0, 1]
            .map(|racer| Some(legs[racer].from.or(self.at[racer])? + legs[racer].path.value).filter(|&to| to >= 1));
        self.ticks.push(legs);
    }

    /// The step that comes nearest to `wanted` without finishing.
    pub fn toward(&self, racer: usize, wanted: i64) -> Leg<'a> {
        let Some(at) = self.at[racer] else { return self.land(racer, wanted) };
        let miss = |path: &Path| (at + path.value - wanted).abs();
        let on_track =
            self.steering.paths[racer].iter().filter(|path| (1..self.finish[racer]).contains(&(at + path.value)));
        let longest = self.steering.paths[racer].iter().map(|path| path.value.abs()).max().unwrap_or(0);
        match on_track.min_by_key(|path| miss(path)) {
            Some(path)
                if miss(path) < (at - wanted).abs() || miss(path) <= longest && path.value != 0 || miss(path) == 0 =>
            {
                Leg { from: None, path }
            }
            _ => self.land(racer, wanted),
        }
    }

    /// A step that ends exactly on `square`.
    pub fn land(&self, racer: usize, square: i64) -> Leg<'a> {
        let rank = |path: &&Path| {
            let from = square - path.value;
            (!(1..self.finish[racer]).contains(&from), Some(from) != self.at[racer], path.value <= 0, path.value.abs())
        };
        let path = self.steering.paths[racer].iter().min_by_key(rank).expect("steering has a path for each racer");
        Leg { from: Some(square - path.value), path }
    }

    pub fn step_toward(&mut self, wanted: [i64; 2]) {
        self.push([0, 1].map(|racer| self.toward(racer, wanted[racer])));
    }

    pub fn land_on(&mut self, squares: [i64; 2]) {
        self.push([0, 1].map(|racer| self.land(racer, squares[racer])));
    }

    /// Makes for `wanted` for at most `ticks` ticks.
    pub fn approach(&mut self, wanted: [i64; 2], ticks: usize) {
        for _ in 0..ticks {
            if self.at == wanted.map(Some) {
                return;
            }
            self.step_toward(wanted);
        }
    }

    /// The same plan with the racers walking to wherever they were to be put, if it then has at most `most` ticks.
    pub fn on_foot(self, most: usize) -> Self {
        let mut walked = Plan::new(self.steering, self.start, self.finish);
        let mut at = self.start;
        for &legs in &self.ticks {
            let to = [0, 1].map(|racer| legs[racer].from.unwrap_or(at[racer]));
            let walker = |racer: usize| Walker {
                paths: &self.steering.paths[racer],
                finish: self.finish[racer],
                from: at[racer],
                to: to[racer],
            };
            let way = (to != at && !self.steering.entangled).then(|| walk::together([0, 1].map(walker))).flatten();
            for (index, paths) in way.into_iter().flatten().enumerate() {
                // After a slip behind the start, a faulty program has the racer somewhere else.
                walked.push([0, 1].map(|racer| Leg { from: (index == 0).then_some(at[racer]), path: paths[racer] }));
            }
            walked.push(legs);
            at = [0, 1].map(|racer| (to[racer] + legs[racer].path.value).max(1));
        }
        if walked.ticks.len() <= most { walked } else { self }
    }

    /// Ticks in which nobody is put anywhere or gets ahead, to show whether the race goes on.
    pub fn linger(mut self) -> Self {
        let calmest = self
            .steering
            .paths
            .each_ref()
            .map(|paths| paths.iter().min_by_key(|path| (path.value > 0, path.value.abs())));
        let legs = calmest.map(|path| Leg { from: None, path: path.expect("steering has a path for each racer") });
        (0..LINGER).for_each(|_| self.push(legs));
        self
    }

    pub fn scripts(&self, course: &Course) -> Vec<TickScript> {
        let script = |legs: &[Leg; 2]| {
            let values = [0, 1].map(|racer| legs[racer].from.map(|square| course.gauges[racer].value(square))).to_vec();
            // Where one die serves both, the slip has its way.
            let order = if legs[0].path.value < legs[1].path.value { [1, 0] } else { [0, 1] };
            TickScript {
                values,
                dice: Dice::showing(order.iter().flat_map(|&racer| legs[racer].path.faces.clone()).collect()),
            }
        };
        self.ticks.iter().map(script).collect()
    }
}
