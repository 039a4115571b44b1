//! Runs one program for any kind of assignment: it counts the work, types the answers and reads what comes out.

mod keyboard;
pub mod output;
mod player;
pub mod seeds;
mod transcript;

pub use keyboard::{Keyboard, Listener};
pub use player::{EXCERPT_LINES, LaterDice, Player, RunPlan, TAPE_LENGTH, Trial, UNLOGGED_DICE};
pub use transcript::{Finish, LinePiece, PrintedLine, Transcript};

use std::borrow::BorrowMut;

use super::probe::{Detail, Halt, PointId, Probe, Program, Run, Script, Setup};
use crate::core::Limits;

pub type Result<T> = std::result::Result<T, Halt>;

/// Why points are undecided after [`Halt::Exhausted`].
pub const TOO_MUCH_WORK: &str = "The program does too much work to be tested in full.";

pub struct Runner<'a> {
    pub program: &'a Program,
    pub limits: &'a Limits,
    pub keyboard: Keyboard,
    pub work: WorkDone,
    probe: Box<dyn BorrowMut<Probe> + 'a>,
}

/// All that the program has done so far. Budgets count this and not time, so no verdict depends on the machine's load.
#[derive(Debug, Clone, Copy, Default)]
pub struct WorkDone {
    pub runs: u64,
    pub steps: u64,
    pub dice: u64,
    pub bytes: u64,
    pub prompts: u64,
}

impl<'a> Runner<'a> {
    pub fn new(program: &'a Program, limits: &'a Limits, probe: impl BorrowMut<Probe> + 'a) -> Self {
        Runner { program, limits, keyboard: Keyboard::default(), work: WorkDone::default(), probe: Box::new(probe) }
    }

    /// Types the answers that the keyboard has learnt, and does not wait for loops that only pass the time.
    pub fn run(&mut self, script: &Script) -> Result<Run> {
        let setup = Setup { answers: self.keyboard.answers.clone(), skips_delays: true, ..script.setup.clone() };
        let run = (*self.probe).borrow_mut().run(self.program, &Script { setup, ..script.clone() })?;
        self.work.runs += 1;
        self.work.steps += run.steps;
        self.work.dice += run.draws().count() as u64;
        self.work.bytes += run.output.len() as u64;
        self.work.prompts += run.prompts.iter().filter(|prompt| !prompt.is_typed).count() as u64;
        Ok(run)
    }

    /// The run with the code that it passes. `None` if the code is too long to be traced.
    pub fn trace(&mut self, script: &Script) -> Result<Option<Run>> {
        let setup = Setup { detail: Detail::Trace, ..script.setup.clone() };
        match self.run(&Script { setup, ..script.clone() }) {
            Err(Halt::Unreadable(_)) => Ok(None),
            run => run.map(Some),
        }
    }
}

/// The `main` methods that `java` could start, the likeliest first.
pub fn main_methods(program: &Program) -> Vec<PointId> {
    let takes_arguments = |descriptor: &str| descriptor == "([Ljava/lang/String;)V";
    let mut mains: Vec<_> = program.methods.iter().filter(|method| method.name == "main").collect();
    mains.retain(|main| takes_arguments(&main.descriptor) || main.descriptor == "()V");
    mains.retain(|main| main.class == program.race_class || program.owns(&program.points[main.point].place));
    mains.sort_by_key(|main| (main.class != program.race_class, main.takes_nothing()));
    mains.into_iter().map(|main| main.point).collect()
}
