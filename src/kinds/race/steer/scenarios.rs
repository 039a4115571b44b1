//! Plans races into each ending and against both ends of the track.

use super::plan::{ANYWHERE, Goal, Plan, ordered};
use super::throws::{Steering, Throw};
use crate::kinds::race::spec::{RaceSpec, SPARE_TICKS};

/// How long a race is kept going when the assignment has no tick limit.
const UNLIMITED_TICKS: usize = 500;
/// The last ticks of a race that must end in one tick, and that a tour keeps for its last squares.
const RESERVE: usize = 12;

pub type Scenario<'a> = (String, Plan<'a>);

#[derive(Clone, Copy)]
pub struct Scenarios<'a> {
    pub spec: &'a RaceSpec,
    pub steering: &'a Steering,
    pub start: [i64; 2],
    pub finish: [i64; 2],
    /// The ticks that a race may take without nearing the program's limit.
    pub time: usize,
}

impl<'a> Scenarios<'a> {
    pub fn new(spec: &'a RaceSpec, steering: &'a Steering, start: [i64; 2]) -> Self {
        let squares = spec.race.squares;
        let time = spec
            .race
            .tick_limits
            .iter()
            .min()
            .map_or(200.max(2 * squares as usize), |limit| limit.saturating_sub(SPARE_TICKS));
        Scenarios { spec, steering, start, finish: [squares; 2], time }
    }

    pub fn plan(&self) -> Plan<'a> {
        Plan::new(self.steering, self.start, self.finish, self.time)
    }

    pub fn named(&self, racer: usize, pattern: &str) -> String {
        pattern.replace('*', self.spec.racer_id(racer))
    }

    pub fn middle(&self) -> i64 {
        (self.finish[0].min(self.finish[1]).min(self.spec.race.squares) / 2).max(2)
    }

    /// One racer on `square`, with the other well short of the finish.
    pub fn alone(&self, racer: usize, square: i64) -> Goal {
        let rival = self.middle().min(square / 2).max(1);
        Goal { squares: ordered(racer, square, rival), slack: ordered(racer, 0, rival.max(8) / 2) }
    }

    /// Ends `plan` on the goal, by force if need be.
    pub fn ending(&self, mut plan: Plan<'a>, goal: Goal) -> Plan<'a> {
        let looser = Goal { slack: goal.slack.map(|slack| if slack > 0 { ANYWHERE } else { 0 }), ..goal };
        if !plan.walk(goal) && !plan.walk(looser) {
            plan.force(goal);
        }
        plan
    }

    /// Keeps both racers from finishing, near `squares` if they can be.
    pub fn holding(&self, squares: [i64; 2], ticks: usize) -> Plan<'a> {
        let on_foot = [0, 4, ANYWHERE].into_iter().find_map(|slack| {
            let mut plan = self.plan();
            plan.hold(Goal { squares, slack: [slack; 2] }, ticks).then_some(plan)
        });
        on_foot.unwrap_or_else(|| {
            let mut plan = self.plan();
            (0..ticks).for_each(|_| plan.force(Goal::exactly(squares)));
            plan
        })
    }

    /// One square short of the finish is where a wrong comparison shows.
    fn leading(&self, racer: usize) -> [i64; 2] {
        let front = if self.finish == [self.spec.race.squares; 2] { self.spec.race.squares - 1 } else { self.middle() };
        ordered(racer, front, front - 1)
    }

    /// Longer than any limit that the assignment allows.
    pub fn endless(&self) -> Scenario<'a> {
        let limits = &self.spec.race.tick_limits;
        let longest = limits.iter().max().map_or(UNLIMITED_TICKS, |limit| limit + self.spec.tolerances.ticks + 2);
        let (mut plan, middle) = (self.plan(), Goal { squares: [self.middle(); 2], slack: [self.middle() / 3; 2] });
        // Each move is made again late in the race, in case the clock changes it.
        for end in [self.time, longest.saturating_sub(self.time / 2)] {
            plan.time = end;
            let branches = self.steering.branches.iter().flatten();
            plan.hold(Goal::exactly(middle.squares), end.saturating_sub(branches.clone().count() + RESERVE));
            for throw in branches {
                if plan.ticks.len() + 1 < end
                    && plan.reach(middle)
                    && (0..2).all(|racer| plan.at[racer] + throw.steps[racer] < self.finish[racer])
                {
                    plan.push(throw);
                }
            }
        }
        if !plan.hold(Goal::exactly(self.leading(0)), longest) {
            plan = self.holding(self.leading(0), longest);
        }
        (self.named(0, "timeout-*"), plan)
    }

    /// For a program that gives up after `limit` ticks. The first of them is as `endless` usually ends.
    pub fn timeouts(&self, limit: usize) -> Vec<([i64; 2], Scenario<'a>)> {
        let ending_on = |near: [i64; 2], squares: [i64; 2], ticks: usize| {
            let mut plan = self.holding(near, ticks.saturating_sub(RESERVE));
            if !plan.arrive(Goal::exactly(squares), ticks) {
                plan = self.holding(near, ticks);
                plan.ticks.truncate(ticks.saturating_sub(1));
                plan.force(Goal::exactly(squares));
            }
            plan
        };
        let leads = (0..2).map(|racer| (self.named(racer, "timeout-*"), self.leading(racer)));
        let endings = leads.chain([("timeout-level".to_owned(), [self.middle(); 2])]);
        let mut all: Vec<_> =
            endings.map(|(name, squares)| (squares, (name, ending_on(squares, squares, limit)))).collect();
        if limit > 3 {
            let (near, squares) = (self.leading(0), [self.leading(0)[0], self.finish[1]]);
            all.push((squares, ("late-finish".to_owned(), ending_on(near, squares, limit - 2))));
        }
        all
    }

    /// Each winner, and then both, walks over every square, so that these races also test the drawing.
    pub fn finishes(&self) -> Vec<Scenario<'a>> {
        let win = |winner: usize| {
            let rival = |square: i64| if square < 5 { 1 } else { self.middle() };
            let plan = self
                .tour(|square| Goal::for_one(winner, square, rival(square)), self.alone(winner, self.finish[winner]));
            (self.named(winner, "*-wins"), plan)
        };
        let tie = self.tour(|square| Goal::exactly([square; 2]), Goal::exactly(self.finish));
        vec![win(0), win(1), ("tie".to_owned(), tie)]
    }

    fn tour(&self, visit: impl Fn(i64) -> Goal, end: Goal) -> Plan<'a> {
        let last = (0..2).filter(|&racer| end.slack[racer] == 0).map(|racer| self.finish[racer]).min().unwrap_or(0);
        for stride in [1, 3, 9] {
            let mut plan = self.plan();
            let mut misses = 0;
            for square in (2..last.min(self.spec.race.squares + 2)).step_by(stride) {
                misses = if misses > RESERVE || !plan.walk(visit(square)) { misses + 1 } else { 0 };
            }
            if plan.walk(end) {
                return plan;
            }
        }
        self.ending(self.plan(), end)
    }

    /// The longest jump from the last square but one, and the shortest that can pass the line.
    pub fn overshoots(&self) -> Vec<Scenario<'a>> {
        let mut goals = Vec::new();
        for racer in 0..2 {
            let (own, others) = (self.finish[racer], self.finish[1 - racer]);
            let far = own - 1 + self.steering.throws.iter().map(|throw| throw.steps[racer]).max().unwrap_or(0);
            if far > own {
                goals.push((self.named(racer, "*-overshoots"), self.alone(racer, far)));
                goals.push((
                    self.named(racer, "*-overshoots-by-one"),
                    Goal::exactly(ordered(racer, own + 1, others - 1)),
                ));
                goals.push((self.named(racer, "tie-*-further"), Goal::exactly(ordered(racer, far, others))));
            }
        }
        goals.push(("tie-overshoot".to_owned(), Goal::exactly(self.finish.map(|finish| finish + 1))));
        let walked = |(name, goal): (String, Goal)| {
            let mut plan = self.plan();
            plan.walk(goal).then_some((name, plan))
        };
        goals.into_iter().filter_map(walked).collect()
    }

    /// A tie by the longest jumps, in which frames alone show that nobody went further.
    pub fn dead_heat(&self) -> Option<Scenario<'a>> {
        let throw = self.steering.throws.iter().max_by_key(|throw| throw.steps[0] + throw.steps[1])?;
        let mut plan = self.plan();
        plan.walk(Goal::exactly([0, 1].map(|racer| self.finish[racer] - throw.steps[racer])))
            .then(|| plan.push(throw))?;
        Some(("tie-by-jumps".to_owned(), plan))
    }

    pub fn slips(&self) -> Vec<Scenario<'a>> {
        let steering = self.steering;
        // A step forward shows where a slip really ended, also if the program puts the racer back only then.
        let onward = |racer: usize| {
            steering
                .throws
                .iter()
                .filter(|throw| throw.steps[racer] > 0 && throw.steps[1 - racer] >= 0)
                .rev()
                .min_by_key(|throw| (-throw.steps[racer], throw.steps[1 - racer]))
        };
        let mut all = Vec::new();
        for racer in 0..2 {
            let slips: Vec<&Throw> = steering.branches[racer].iter().filter(|throw| throw.steps[racer] < 0).collect();
            let Some(&longest) = slips.iter().min_by_key(|throw| throw.steps[racer]) else { continue };
            let behind = slips.iter().flat_map(|&throw| [(throw, 1), (throw, -throw.steps[racer])]);
            let near = [-1, 1, 2].map(|aim| (longest, aim - longest.steps[racer]));
            let mut plan = self.plan();
            for (throw, from) in behind.chain(near).filter(|(_, from)| (1..self.finish[racer]).contains(from)) {
                if plan.reach(Goal::for_one(racer, from, self.middle())) {
                    plan.push(throw);
                    onward(racer).into_iter().for_each(|throw| plan.push(throw));
                }
            }
            all.push((self.named(racer, "*-slips"), plan));
        }
        if let Some(both) = steering.throws.iter().rfind(|throw| throw.steps[0] < 0 && throw.steps[1] < 0) {
            let mut plan = self.plan();
            plan.push(both);
            steering
                .throws
                .iter()
                .rfind(|throw| throw.steps[0] > 0 && throw.steps[1] > 0)
                .into_iter()
                .for_each(|throw| plan.push(throw));
            all.push(("both-slip".to_owned(), plan));
        }
        all
    }
}
