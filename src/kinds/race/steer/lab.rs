//! Runs experiments on one program within a budget of work, and keeps a broken method from ending them.

use super::Roles;
use super::keyboard::{self, Keyboard};
use crate::engine::probe::{
    Draw, Effect, End, Fault, FaultKind, Halt, PointId, Probe, Program, Run, Script, Setup, Stack, TickScript,
};
use crate::kinds::race::evidence::{Failure, Part};
use crate::kinds::race::reading::Reader;
use crate::kinds::race::spec::RaceSpec;

pub type Result<T> = std::result::Result<T, Halt>;

/// What one grading may take, in multiples of the steps that one tick may take.
const BUDGET_IN_TICKS: u64 = 60;
const STEPS_PER_RUN: u64 = 200_000;
const STEPS_PER_DRAW: u64 = 20;
const MOST_CONTAINED: usize = 6;
/// Enough of an output's end to hold its result.
const CLOSING_BYTES: usize = 3000;

pub struct Lab<'a> {
    pub spec: &'a RaceSpec,
    pub program: &'a Program,
    pub reader: &'a Reader,
    pub roles: Roles,
    /// The methods that are running whenever the race loop is, outermost first.
    pub drivers: Vec<PointId>,
    /// Where dice are rolled that move nobody.
    pub idle_dice: Vec<Stack>,
    pub keyboard: Keyboard,
    /// Members that end the program whenever they are called, and so are left out.
    pub exiting: Vec<(PointId, Failure)>,
    contained: Vec<PointId>,
    /// Whether the race loop is left and entered again within one race.
    resumes: bool,
    probe: Probe,
    steps_left: u64,
}

impl<'a> Lab<'a> {
    pub fn new(spec: &'a RaceSpec, program: &'a Program, reader: &'a Reader, probe: Probe) -> Self {
        let steps_left = spec.limits.steps.max(crate::core::Limits::default().steps).saturating_mul(BUDGET_IN_TICKS);
        let roles = Roles::by_name(spec, program);
        let (drivers, idle_dice, keyboard, exiting, contained) = Default::default();
        Lab {
            spec,
            program,
            reader,
            roles,
            drivers,
            idle_dice,
            keyboard,
            exiting,
            contained,
            resumes: false,
            probe,
            steps_left,
        }
    }

    /// Plays `ticks` and stops.
    pub fn script(&self, setup: &Setup, ticks: Vec<TickScript>) -> Script {
        Script { max_ticks: ticks.len(), ticks, ..Script::new(setup.clone(), &self.spec.limits) }
    }

    /// Answers the program's questions, and lets a race go on that is only interrupted.
    pub fn run_as_written(&mut self, mut script: Script) -> Result<Run> {
        loop {
            let answers = Some(self.keyboard.answers.clone());
            script.setup = Setup { answers, resumes: self.resumes, skips_delays: true, ..script.setup };
            let mut run = self.probe.run(self.program, &script)?;
            let cost = run.steps + STEPS_PER_RUN + STEPS_PER_DRAW * run.draws().count() as u64;
            self.steps_left = self.steps_left.checked_sub(cost).ok_or(Halt::Exhausted)?;
            match run.end {
                End::AwaitsInput if keyboard::learn(self, &script, &run)? => continue,
                End::AwaitsInput if self.has_result(&run) || self.keyboard.has_asked_before(&run) => {
                    run.end = End::AskedToReplay
                }
                End::Restarted | End::AskedToReplay if !self.resumes && self.is_only_interrupted(&run) => {
                    self.resumes = true;
                    continue;
                }
                _ => {}
            }
            return Ok(run);
        }
    }

    /// Whether a die may move a racer. One outside the race loop cannot, unless the loop may have left it to a thread.
    pub fn is_racing(&self, setup: &Setup, run: &Run, draw: &Draw) -> bool {
        let race_loop = setup.tick.filter(|&tick| self.program.points[tick].parent.is_some());
        let is_inside = |tick: PointId| self.program.points_on(&draw.stack).contains(&tick);
        !self.idle_dice.contains(&draw.stack)
            && (run.started_threads || !setup.apart.is_empty() || race_loop.is_none_or(is_inside))
    }

    /// Whether a result seems to have been printed since the last die.
    pub fn has_result(&self, run: &Run) -> bool {
        let Some(last) = run.draws().last() else { return false };
        let from = run.output.floor_char_boundary(last.offset.max(run.output.len().saturating_sub(CLOSING_BYTES)));
        self.reader.lines(&run.output[from..]).iter().any(|line| !line.verdicts.is_empty())
    }

    /// Whether the loop was left with no result, and with no racer having got far.
    fn is_only_interrupted(&self, run: &Run) -> bool {
        let values = run.ticks.last().into_iter().flat_map(|tick| tick.values.iter().flatten());
        let is_short = |&value: &i64| value < self.spec.race.squares - 1;
        !self.has_result(run) && values.clone().count() == 2 && values.clone().all(is_short)
            || !self.has_result(run) && values.count() != 2 && run.end == End::Restarted
    }

    /// A method that crashes or hangs returns instead, from now on, so that the rest can still be judged.
    pub fn run(&mut self, mut script: Script) -> Result<Run> {
        script.setup.muted.extend(self.exiting.iter().map(|(member, _)| member));
        let asked_for = script.setup.contained.clone();
        loop {
            let known = self.contained.iter().filter(|method| !self.drivers.contains(method));
            script.setup.contained = asked_for.iter().chain(known).copied().collect();
            let run = self.run_as_written(script.clone())?;
            match run.fatal().and_then(|fault| self.blame(fault)) {
                Some(method) if !self.contained.contains(&method) && self.contained.len() < MOST_CONTAINED => {
                    self.contained.push(method);
                }
                _ => return Ok(run),
            }
        }
    }

    /// Returns whether `run` was ended by a member that can be left out from now on.
    pub fn leave_out_exit(&mut self, run: &Run) -> bool {
        let Some(exit) = run.all_ticks().find_map(|tick| tick.exit.as_ref()) else { return false };
        // The helper is replaced instead, which spares its callers.
        if self.program.methods_on(exit).any(|on| self.roles.random == Some(on)) {
            return false;
        }
        let members = [
            (self.roles.draw, Part::Drawing),
            (self.roles.moves[0], Part::Move(0)),
            (self.roles.moves[1], Part::Move(1)),
        ];
        let is_first_call = |member: PointId| {
            run.visits[member] == 1
                && self.program.method(member).returns_nothing()
                && self.program.methods_on(exit).any(|on| on == member)
        };
        let Some((Some(member), part)) = members.into_iter().find(|(member, _)| member.is_some_and(is_first_call))
        else {
            return false;
        };
        let (what, place) = ("ends the whole program with System.exit".to_owned(), self.program.place_of(exit));
        self.exiting.push((member, Failure { what, kind: FaultKind::Blocked, part, place, fatal: true, turn: None }));
        true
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

    pub fn failure(&self, fault: &Fault, turn: Option<usize>) -> Failure {
        let running = self.program.methods_at(fault);
        let within = |role: Option<PointId>| role.is_some_and(|method| running.contains(&method));
        let drawing = self.roles.draw.filter(|method| !self.drivers.contains(method));
        let of_drawing = ["OutOfBounds", "Format", "IllegalArgument"].iter().any(|kind| fault.exception.contains(kind));
        let in_the_loop = running.last() == self.drivers.last() && turn.is_some();
        let part = if let Some(racer) = (0..2).find(|&racer| within(self.roles.moves[racer])) {
            Part::Move(racer)
        } else if within(drawing) || drawing.is_none() && in_the_loop && (of_drawing || fault.kind == FaultKind::Flood)
        {
            Part::Drawing
        } else {
            Part::Race
        };
        let (what, fatal) = (fault.describe(&self.spec.limits), fault.effect == Effect::Fatal);
        Failure { what, kind: fault.kind, part, place: fault.place.clone(), fatal, turn }
    }
}
