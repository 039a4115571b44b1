//! Runs experiments on one program within a budget of work, and keeps a broken method from ending them.

use super::Roles;
use crate::engine::probe::{Fault, FaultKind, Halt, PointId, Probe, Program, Run, Script, Setup, TickScript};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::Reader;

pub type Result<T> = std::result::Result<T, Halt>;

/// What one grading may take, in multiples of the steps that one tick may take.
const BUDGET_IN_TICKS: u64 = 60;
const STEPS_PER_RUN: u64 = 200_000;
const STEPS_PER_DRAW: u64 = 20;
const MOST_CONTAINED: usize = 6;
pub const CLOCK: i64 = Script::CLOCK;

pub struct Lab<'a> {
    pub spec: &'a RaceSpec,
    pub program: &'a Program,
    pub reader: &'a Reader,
    pub roles: Roles,
    /// The methods that are running whenever the race loop is, outermost first.
    pub drivers: Vec<PointId>,
    contained: Vec<PointId>,
    probe: Probe,
    steps_left: u64,
}

impl<'a> Lab<'a> {
    pub fn new(spec: &'a RaceSpec, program: &'a Program, reader: &'a Reader, probe: Probe) -> Self {
        let steps_left = spec.limits.steps.max(crate::core::Limits::default().steps).saturating_mul(BUDGET_IN_TICKS);
        let roles = Roles::by_name(spec, program);
        Lab { spec, program, reader, roles, drivers: Vec::new(), contained: Vec::new(), probe, steps_left }
    }

    /// Plays `ticks` and stops.
    pub fn script(&self, setup: &Setup, ticks: Vec<TickScript>) -> Script {
        Script { max_ticks: ticks.len(), ticks, ..Script::new(setup.clone(), &self.spec.limits) }
    }

    pub fn run_as_written(&mut self, script: &Script) -> Result<Run> {
        let run = self.probe.run(self.program, script)?;
        let cost = run.steps + STEPS_PER_RUN + STEPS_PER_DRAW * run.draws().count() as u64;
        self.steps_left = self.steps_left.checked_sub(cost).ok_or(Halt::Exhausted)?;
        Ok(run)
    }

    /// A method that crashes or hangs returns instead, from now on, so that the rest can still be judged.
    pub fn run(&mut self, mut script: Script) -> Result<Run> {
        let asked_for = script.setup.contained.clone();
        loop {
            let known = self.contained.iter().filter(|method| !self.drivers.contains(method));
            script.setup.contained = asked_for.iter().chain(known).copied().collect();
            let run = self.run_as_written(&script)?;
            match run.fatal().and_then(|fault| self.blame(fault)) {
                Some(method) if !self.contained.contains(&method) && self.contained.len() < MOST_CONTAINED => {
                    self.contained.push(method);
                }
                _ => return Ok(run),
            }
        }
    }

    /// The method that can be cut short without ending the race.
    pub fn blame(&self, fault: &Fault) -> Option<PointId> {
        if matches!(fault.kind, FaultKind::Threads | FaultKind::Blocked) {
            return None;
        }
        let mut running = self.program.methods_at(fault);
        running.retain(|point| {
            let method = self.program.method(*point);
            method.is_named() && method.name != "main" && !self.drivers.contains(point)
        });
        let members = [self.roles.draw, self.roles.moves[0], self.roles.moves[1]];
        running.iter().rfind(|&&point| members.contains(&Some(point))).or(running.last()).copied()
    }
}
