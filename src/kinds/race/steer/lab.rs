//! Runs experiments on one program within a budget of work, and keeps a broken method from ending them.

use std::hash::{DefaultHasher, Hash};

use tracing::debug;

use super::Roles;
use crate::engine::runner::{Listener, Runner};

use crate::engine::probe::{
    Detail, Draw, Effect, End, Fault, FaultKind, Halt, PointId, Program, Run, Script, Setup, Stack, TickScript,
};
use crate::kinds::race::evidence::{Failure, RacePart};
use crate::kinds::race::reading::RaceReader;
use crate::kinds::race::spec::RaceSpec;

pub use crate::engine::runner::Result;

/// What one grading may take, in multiples of the steps that one tick may take.
const BUDGET_IN_TICKS: u64 = 60;
/// What starting a run and logging a die cost, as steps.
const STEPS_PER_RUN: u64 = 200_000;
const STEPS_PER_DRAW: u64 = 20;
/// A program with more methods that fail is too broken for the rest of it to be judged.
const MOST_CONTAINED: usize = 6;
/// Enough of an output's end to hold its result.
const CLOSING_BYTES: usize = 3000;

pub struct RaceLab<'a> {
    pub spec: &'a RaceSpec,
    pub program: &'a Program,
    pub reader: &'a RaceReader,
    pub roles: Roles,
    /// The methods that are running whenever the race loop is, outermost first.
    pub drivers: Vec<PointId>,
    /// Where dice are rolled that move nobody.
    pub idle_dice: Vec<Stack>,
    pub runner: Runner<'a>,
    /// Members that end the program whenever they are called, and so are left out.
    pub exiting: Vec<(PointId, Failure)>,
    contained: Vec<PointId>,
    /// Whether the race loop is left and entered again within one race.
    resumes: bool,
    /// The steps, counted from the first run, at which the experiments are given up.
    most_steps: u64,
}

/// What the search for an answer needs to know of a race.
struct RaceListener<'a> {
    reader: &'a RaceReader,
    squares: i64,
}

impl Listener for RaceListener<'_> {
    /// Whether a result seems to have been printed since the last die.
    fn has_result(&self, run: &Run) -> bool {
        let Some(last) = run.draws().last() else { return false };
        let from = run.output.floor_char_boundary(last.offset.max(run.output.len().saturating_sub(CLOSING_BYTES)));
        self.reader.lines(&run.output[from..]).iter().any(|line| !line.verdicts.is_empty())
    }

    fn hash_game(&self, run: &Run, hasher: &mut DefaultHasher) {
        self.reader.lines(&run.output).iter().filter(|line| line.is_track()).for_each(|line| line.marks.hash(hasher));
    }

    fn likely_answer(&self) -> Option<String> {
        Some(self.squares.to_string())
    }
}

impl<'a> RaceLab<'a> {
    pub fn new(spec: &'a RaceSpec, reader: &'a RaceReader, runner: Runner<'a>) -> Self {
        let (program, roles) = (runner.program, Roles::by_name(spec, runner.program));
        let (drivers, idle_dice, exiting, contained) = Default::default();
        let mut lab = RaceLab {
            spec,
            program,
            reader,
            roles,
            drivers,
            idle_dice,
            runner,
            exiting,
            contained,
            resumes: false,
            most_steps: 0,
        };
        lab.renew_budget();
        lab
    }

    pub fn renew_budget(&mut self) {
        let steps_of_a_tick = self.spec.limits.steps.max(crate::core::Limits::default().steps);
        self.most_steps = self.steps().saturating_add(steps_of_a_tick.saturating_mul(BUDGET_IN_TICKS));
    }

    fn steps(&self) -> u64 {
        let work = self.runner.work;
        work.steps + STEPS_PER_RUN * work.runs + STEPS_PER_DRAW * work.dice
    }

    fn listener(&self) -> RaceListener<'a> {
        RaceListener { reader: self.reader, squares: self.spec.race.squares }
    }

    /// Plays `ticks` and stops.
    pub fn script(&self, setup: &Setup, ticks: Vec<TickScript>) -> Script {
        Script { max_ticks: ticks.len(), ticks, ..Script::new(setup.clone(), &self.spec.limits) }
    }

    /// Answers the program's questions, and lets a race go on that is only interrupted.
    pub fn run_as_written(&mut self, mut script: Script) -> Result<Run> {
        loop {
            script.setup.resumes = self.resumes;
            let (mut run, listener) = (self.runner.run(&script)?, self.listener());
            if self.steps() > self.most_steps {
                return Err(Halt::Exhausted);
            }
            match run.end {
                End::AwaitsInput if self.runner.learn_answer(&script, &run, &listener)? => continue,
                End::AwaitsInput if listener.has_result(&run) || run.is_back_at_the_menu() => {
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

    /// Whether the loop was left with no result, and with no racer having got far.
    fn is_only_interrupted(&self, run: &Run) -> bool {
        let values = run.ticks.last().into_iter().flat_map(|tick| tick.values.iter().flatten());
        let is_short = |&value: &i64| value < self.spec.race.squares - 1;
        let has_both_positions = values.clone().count() == 2;
        !self.listener().has_result(run)
            && if has_both_positions { values.clone().all(is_short) } else { run.end == End::Restarted }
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
                    debug!("{} fails, and returns instead from now on", self.program.method(method).name);
                    self.contained.push(method);
                }
                _ => return Ok(run),
            }
        }
    }

    /// With the code that it passes, unless that is too long to be traced.
    pub fn trace(&mut self, mut script: Script) -> Result<Option<Run>> {
        script.setup.detail = Detail::Trace;
        match self.run(Script { keep_output: false, ..script }) {
            Err(Halt::Unreadable(_)) => Ok(None),
            run => run.map(Some),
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
            (self.roles.draw, RacePart::Drawing),
            (self.roles.moves[0], RacePart::Move(0)),
            (self.roles.moves[1], RacePart::Move(1)),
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
            RacePart::Move(racer)
        } else if within(drawing) || drawing.is_none() && in_the_loop && (of_drawing || fault.kind == FaultKind::Flood)
        {
            RacePart::Drawing
        } else {
            RacePart::Race
        };
        let (what, fatal) = (fault.describe(&self.spec.limits), fault.effect == Effect::Fatal);
        Failure { what, kind: fault.kind, part, place: fault.place.clone(), fatal, turn }
    }
}
