//! Steers the race into each ending and against both ends of the track.

use super::finish::Finish;
use super::lab::{Lab, Result};
use super::moves::Course;
use super::odds::Path;
use super::plan::{Leg, Plan, Steering};
use super::race::Race;

/// How long a race is kept going when the assignment has no tick limit.
const UNLIMITED_TICKS: usize = 500;
const LONGEST_APPROACH: usize = 45;
const LONGEST_TOUR: usize = 200;

pub struct Scenarios<'a, 'b> {
    lab: &'a mut Lab<'b>,
    course: &'a Course,
    steering: &'a Steering,
    finish: [i64; 2],
    /// The ticks that a race may take without nearing the program's limit.
    time: usize,
    pub races: Vec<Race>,
}

/// `first` for the racer, and `second` for the other.
pub fn ordered<T>(racer: usize, first: T, second: T) -> [T; 2] {
    if racer == 0 { [first, second] } else { [second, first] }
}

impl<'a, 'b> Scenarios<'a, 'b> {
    pub fn new(lab: &'a mut Lab<'b>, course: &'a Course, steering: &'a Steering, finish: [Finish; 2]) -> Self {
        let usual = finish.iter().find_map(|finish| finish.square()).unwrap_or(lab.spec.race.squares);
        let finish = finish.map(|finish| finish.square().unwrap_or(usual));
        Scenarios { lab, course, steering, finish, time: LONGEST_TOUR, races: Vec::new() }
    }

    fn plan(&self) -> Plan<'a> {
        Plan::new(self.steering, self.course.start, self.finish)
    }

    fn play(&mut self, name: &str, plan: Plan) -> Result<()> {
        let plan = if plan.ticks.len() < self.time { plan.on_foot(self.time) } else { plan };
        let plan = if self.course.setup.apart.is_empty() { plan.linger() } else { plan };
        self.races.push(Race::play(self.lab, self.course, name, &plan)?);
        Ok(())
    }

    fn named(&self, racer: usize, pattern: &str) -> String {
        pattern.replace('*', self.lab.spec.racer_id(racer))
    }

    fn middle(&self) -> i64 {
        (self.finish[0].min(self.finish[1]).min(self.lab.spec.race.squares) / 2).max(2)
    }

    fn holding(&self, squares: [i64; 2], ticks: usize) -> Plan<'a> {
        let mut plan = self.plan();
        (0..ticks).for_each(|_| plan.step_toward(squares));
        plan
    }

    /// Keeps both racers from finishing. Returns after how many ticks the program gives up, if it does.
    pub fn timeouts(&mut self) -> Result<Option<usize>> {
        let spec = self.lab.spec;
        let longest =
            spec.race.tick_limits.iter().max().map_or(UNLIMITED_TICKS, |limit| limit + spec.tolerances.ticks + 2);
        // One square short of the finish is where a wrong comparison shows.
        let front = if self.finish == [spec.race.squares; 2] { spec.race.squares - 1 } else { self.middle() };
        let leading = |racer: usize| ordered(racer, front, front - 1);
        let first = self.named(0, "timeout-*");
        self.play(&first, self.holding(leading(0), longest))?;
        let race = &self.races[self.races.len() - 1];
        let limit = race.turns.len();
        if limit > longest || !race.run.finished() && race.run.fatal().is_none() {
            return Ok(None);
        }
        self.time = self.time.min(limit.saturating_sub(3));
        let mut endings =
            vec![(self.named(1, "timeout-*"), leading(1)), ("timeout-level".to_owned(), [self.middle(); 2])];
        if race.end != leading(0) || race.turns.last().is_some_and(|turn| turn.after != race.end) {
            self.races.pop();
            endings.insert(0, (first, leading(0)));
        }
        for (name, squares) in endings {
            let mut plan = self.holding(squares, limit.saturating_sub(1));
            plan.land_on(squares);
            self.play(&name, plan)?;
        }
        if limit > 3 {
            let mut plan = self.holding(leading(0), limit - 3);
            plan.land_on([front, self.finish[1]]);
            self.play("late-finish", plan)?;
        }
        Ok(Some(limit))
    }

    /// Each winner, and then both, walks over every square, so that these races also test the drawing.
    pub fn finishes(&mut self) -> Result<()> {
        for winner in 0..2 {
            let rival = |square: i64| if square < 5 { 1 } else { self.middle() };
            let mut plan = self.tour(self.finish[winner], |square| ordered(winner, square, rival(square)));
            plan.land_on(ordered(winner, self.finish[winner], self.middle()));
            self.play(&self.named(winner, "*-wins"), plan)?;
        }
        let mut plan = self.tour(self.finish[0].min(self.finish[1]), |square| [square; 2]);
        plan.land_on(self.finish);
        self.play("tie", plan)
    }

    fn tour(&self, finish: i64, wanted: impl Fn(i64) -> [i64; 2]) -> Plan<'a> {
        let squares: Vec<i64> = (2..finish.min(self.lab.spec.race.squares + 2)).collect();
        let stride = squares.len().div_ceil(self.time.max(1)).max(1);
        let mut plan = self.plan();
        for &square in squares.iter().step_by(stride).take(self.time) {
            plan.step_toward(wanted(square));
        }
        plan
    }

    pub fn overshoots(&mut self) -> Result<()> {
        let steering = self.steering;
        // The longest jump from the last square but one, and the shortest that can pass the line by one.
        let leaps = |racer: usize| {
            let (forward, finish) = (steering.forward(racer), self.finish[racer]);
            let (longest, short) = (*forward.last()?, *forward.iter().find(|path| path.value > 1)?);
            Some([
                Leg { from: Some(finish - 1), path: longest },
                Leg { from: Some(finish + 1 - short.value), path: short },
            ])
        };
        let leaps = [leaps(0), leaps(1)];
        for (racer, own_leaps) in leaps.into_iter().enumerate() {
            let Some([far, by_one]) = own_leaps else { continue };
            let (other, plan) = (1 - racer, self.plan());
            let last_ticks = [
                ("*-overshoots", far, plan.land(other, self.middle())),
                ("*-overshoots-by-one", by_one, plan.land(other, self.finish[other] - 1)),
                ("tie-*-further", far, plan.land(other, self.finish[other])),
            ];
            for (pattern, own, others) in last_ticks {
                self.end_with(&self.named(racer, pattern), ordered(racer, own, others))?;
            }
        }
        if let [Some([_, first]), Some([_, second])] = leaps {
            self.end_with("tie-overshoot", [first, second])?;
        }
        Ok(())
    }

    fn end_with(&mut self, name: &str, last_tick: [Leg<'a>; 2]) -> Result<()> {
        let mut plan = self.plan();
        plan.approach(last_tick.map(|leg| leg.from.unwrap_or(1)), LONGEST_APPROACH.min(self.time));
        plan.push(last_tick);
        self.play(name, plan)
    }

    pub fn slips(&mut self) -> Result<()> {
        let steering = self.steering;
        let slips =
            steering.slips.each_ref().map(|paths| paths.iter().filter(|path| path.value < 0).collect::<Vec<&Path>>());
        // A step forward shows where a slip really ended, also if the program puts the racer back only then.
        let onward = |plan: &Plan<'a>, racer: usize| match steering.forward(racer).last() {
            Some(path) => Leg { from: None, path },
            None => plan.land(racer, 2),
        };
        for (racer, own_slips) in slips.iter().enumerate() {
            let Some(&longest) = own_slips.iter().min_by_key(|path| path.value) else { continue };
            let behind = own_slips.iter().flat_map(|&path| [(path, 1), (path, -path.value)]);
            let near = [-1, 1, 2].map(|aim| (longest, aim - longest.value));
            let mut plan = self.plan();
            for (path, from) in behind.chain(near).filter(|(_, from)| (1..self.finish[racer]).contains(from)) {
                plan.push(ordered(racer, Leg { from: Some(from), path }, plan.toward(1 - racer, self.middle())));
                if steering.entangled {
                    plan.at[1 - racer] = None;
                }
                plan.push(ordered(racer, onward(&plan, racer), plan.toward(1 - racer, self.middle())));
            }
            self.play(&self.named(racer, "*-slips"), plan)?;
        }
        if let (Some(first), Some(second), false) = (slips[0].last(), slips[1].last(), steering.entangled) {
            let mut plan = self.plan();
            plan.push([first, second].map(|path| Leg { from: Some(1), path }));
            plan.push([0, 1].map(|racer| onward(&plan, racer)));
            self.play("both-slip", plan)?;
        }
        Ok(())
    }
}
