//! Plays one program with chosen dice, and keeps what it printed, line by line.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexSet;

use super::spec::Trial;
use crate::core::{Limits, Place};
use crate::engine::dice::Stream;
use crate::engine::dice::tree::Die;
use crate::engine::probe::{End, Fault, FaultKind, Halt, PointId, Probe, Program, Run, Script, Setup, Stack};

pub type Result<T> = std::result::Result<T, Halt>;

const TAPE_LENGTH: usize = 64;
const MOST_DICE: usize = 3000;
const MOST_LINES: usize = 20_000;
/// So many steps take about as long as starting a run.
const STEPS_PER_RUN: u64 = 40_000;
/// A loop that has run out of steps gets this many times more, once, in case it is only slow.
const PATIENCE: u64 = 30;

/// The dice after the chosen ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Then {
    /// A few that are the same wherever they start. The run is stopped after them.
    Tape(u64),
    /// Random ones, to the end of any ordinary run.
    Seed(u64),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Throw {
    pub trial: usize,
    pub faces: Vec<u64>,
    pub then: Then,
}

#[derive(Debug)]
pub struct Play {
    pub throw: Throw,
    pub lines: Vec<Line>,
    /// With the face that each showed.
    pub dice: Vec<(Die, u64)>,
    pub ending: Ending,
    pub seeds: Vec<(i64, usize)>,
    /// How often it asked for a line.
    pub presses: usize,
}

#[derive(Debug, Clone)]
pub struct Line {
    /// Equal texts share their memory, and their `id`.
    pub text: Rc<str>,
    pub id: usize,
    pub site: usize,
    /// How many dice had been rolled by its end.
    pub dice: usize,
    /// How many lines had been asked for before it began.
    pub asked: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Finished,
    AwaitsInput,
    Stopped,
    Failed(Box<Fault>),
}

pub struct Table<'a> {
    pub program: &'a Program,
    /// The work so far, counted in short runs.
    pub spent: usize,
    probe: Probe,
    trials: Vec<Trial>,
    script: Script,
    plays: HashMap<Throw, Rc<Play>>,
    texts: IndexSet<Rc<str>>,
    sites: IndexSet<Stack>,
    was_patient: bool,
}

impl Throw {
    pub fn taped(trial: usize, faces: &[u64], tape: u64) -> Throw {
        Throw { trial, faces: faces.to_vec(), then: Then::Tape(tape) }
    }

    pub fn seeded(trial: usize, seed: u64) -> Throw {
        Throw { trial, faces: Vec::new(), then: Then::Seed(seed * 1000 + trial as u64) }
    }

    /// Random runs start at random times, so that a program that takes its luck from the clock has some.
    pub fn clock(&self) -> i64 {
        match self.then {
            Then::Tape(_) => Script::CLOCK,
            Then::Seed(seed) => Script::CLOCK + Stream::new(seed).below(1 << 32) as i64,
        }
    }
}

impl Play {
    pub fn is_over(&self) -> bool {
        self.ending == Ending::Finished
    }

    pub fn prints_as(&self, other: &Play) -> bool {
        self.lines.iter().map(|line| line.id).eq(other.lines.iter().map(|line| line.id))
    }
}

/// The method that `java` would start.
fn main_method(program: &Program) -> Option<PointId> {
    let mains = program.methods.iter().filter(|method| method.name == "main");
    let takes_arguments = |descriptor: &str| descriptor == "([Ljava/lang/String;)V";
    let mains = mains.filter(|main| takes_arguments(&main.descriptor) || main.descriptor == "()V");
    mains.min_by_key(|main| (main.class != program.race_class, main.takes_nothing())).map(|main| main.point)
}

impl<'a> Table<'a> {
    /// `None` for a program without `main`.
    pub fn new(program: &'a Program, probe: Probe, trials: Vec<Trial>, limits: &Limits) -> Option<Self> {
        let script =
            Script::new(Setup { launch: vec![main_method(program)?], skips_delays: true, ..Setup::default() }, limits);
        let (plays, texts, sites) = Default::default();
        Some(Table { program, spent: 0, probe, trials, script, plays, texts, sites, was_patient: false })
    }

    /// Starts over with other input.
    pub fn retype(&mut self, trials: Vec<Trial>) {
        self.trials = trials;
        self.plays.clear();
    }

    pub fn play(&mut self, throw: Throw) -> Result<Rc<Play>> {
        if let Some(play) = self.plays.get(&throw) {
            return Ok(play.clone());
        }
        let play = Rc::new(self.play_at(&throw, throw.clock())?);
        self.plays.insert(throw, play.clone());
        Ok(play)
    }

    /// A fresh run, whatever was played before.
    pub fn play_at(&mut self, throw: &Throw, clock: i64) -> Result<Play> {
        let run = self.run(throw, clock)?;
        let ending = match (run.fatal(), run.end) {
            (Some(fault), _) => Ending::Failed(Box::new(fault.clone())),
            (_, End::AwaitsInput) => Ending::AwaitsInput,
            _ if run.finished() => Ending::Finished,
            _ => Ending::Stopped,
        };
        let mut site = |stack: &Stack| self.sites.insert_full(stack.clone()).0;
        let dice = run.draws().map(|draw| (Die { faces: draw.faces, site: site(&draw.stack) }, draw.face)).collect();
        let seeds = run.seeds.iter().map(|(seed, stack)| (*seed, site(stack))).collect();
        let lines = self.lines(&run, ending == Ending::Stopped);
        let ending = if lines.len() == MOST_LINES && run.fatal().is_none() { Ending::Stopped } else { ending };
        Ok(Play { throw: throw.clone(), lines, dice, ending, seeds, presses: run.questions.len() })
    }

    pub fn run(&mut self, throw: &Throw, clock: i64) -> Result<Run> {
        let Trial { arguments, typed } = self.trials[throw.trial].clone();
        let mut script = Script { arguments, typed: Some(typed), faces: throw.faces.clone(), ..self.script.clone() };
        script.clock = clock;
        match throw.then {
            Then::Tape(tape) => {
                let mut random = Stream::new(tape);
                script.faces.extend((0..TAPE_LENGTH).map(|_| random.face()));
                script.max_draws = script.faces.len();
            }
            Then::Seed(seed) => (script.seed, script.max_draws) = (seed as i64, throw.faces.len() + MOST_DICE),
        }
        let run = self.probe.run(self.program, &script)?;
        self.spent += 1 + (run.steps / STEPS_PER_RUN) as usize + run.output.len() / 20_000;
        if run.fatal().is_some_and(|fault| fault.kind == FaultKind::Hang) && !self.was_patient {
            self.was_patient = true;
            script.max_steps *= PATIENCE;
            if self.probe.run(self.program, &script)?.fatal().is_none() {
                return Err(Halt::Exhausted);
            }
        }
        Ok(run)
    }

    pub fn trial(&self, index: usize) -> &Trial {
        &self.trials[index]
    }

    pub fn place(&self, site: usize) -> Option<Place> {
        self.program.place_of(&self.sites[site])
    }

    /// The lines that are not blank. Typing an answer ends a line too, as it does on the screen.
    fn lines(&mut self, run: &Run, was_stopped: bool) -> Vec<Line> {
        let rolled: Vec<usize> = run.draws().map(|draw| draw.offset).collect();
        let newlines = run.output.match_indices('\n').take(MOST_LINES * 4);
        let mut ends: Vec<(usize, usize)> =
            newlines.map(|(end, _)| (end, rolled.partition_point(|&offset| offset <= end))).collect();
        ends.extend(run.questions.iter().map(|question| (question.offset, question.draws)));
        ends.extend((!was_stopped).then_some((run.output.len(), rolled.len())));
        ends.sort_unstable();
        let (mut lines, mut start) = (Vec::new(), 0);
        for (end, dice) in ends {
            let text = run.output.get(start..end).unwrap_or_default().trim_start_matches('\n');
            if !text.trim().is_empty() && lines.len() < MOST_LINES {
                let id = self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0);
                let stack = run.printed_by(end - text.len());
                let site = self.sites.get_index_of(stack).unwrap_or_else(|| self.sites.insert_full(stack.into()).0);
                let asked = run.questions.partition_point(|question| question.offset <= end - text.len());
                lines.push(Line { text: self.texts[id].clone(), id, site, dice, asked });
            }
            start = end;
        }
        lines
    }
}
