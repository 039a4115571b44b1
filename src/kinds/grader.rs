//! Takes one Java submission from its sources to its report.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Mutex;
use std::time::Duration;

use super::race::{self, Referee, Study};
use super::reference::board::{self, Board};
use super::reference::{self, Examiner};
use super::{Spec, running, style};
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::core::{Scorecard, SourceFile};
use crate::engine::java::{CompileError, Compiled, Compiler, Jdk};
use crate::engine::probe::{Halt, Probe, Program};
use crate::engine::sandbox::{Cause, Ending};
use crate::engine::source::Facts;
use crate::engine::submission::Submission;

/// Runs `command` from the current folder, as often as `budget` allows, and grades its output.
pub fn grade_command(spec: &Spec, command: &[OsString], budget: Duration) -> Result<Report> {
    race::grade_command(&spec.race_spec()?, command, budget)
}

pub fn grade_transcript(spec: &Spec, name: &str, text: &str) -> Result<Report> {
    race::grade_transcript(&spec.race_spec()?, name, text)
}

/// Holds what submissions may share: the JDK and a warm compiler. Safe to use from several threads.
pub struct Grader<'a> {
    spec: &'a Spec,
    jdk: Jdk,
    compiler: Compiler,
    judge: Judge<'a>,
    /// A probe that was started ahead of need.
    spare: Mutex<Option<Probe>>,
}

enum Judge<'a> {
    Race(Box<Referee>),
    Reference(Examiner<'a>),
    Board(&'a Board),
}

/// How far a submission could be taken.
pub enum Evidence {
    Rejected(Vec<CompileError>),
    /// With the reason, which is no fault that a rule can price.
    Halted(Option<Program>, String),
    Studied(Program, Box<Study>),
    Compared(Program, Box<reference::Study>),
}

impl<'a> Grader<'a> {
    pub fn new(spec: &'a Spec) -> Result<Self> {
        let jdk = Jdk::find()?;
        let judge = match (&spec.reference, &spec.board) {
            (_, Some(board)) => Judge::Board(board),
            (Some(reference), _) => Judge::Reference(Examiner::new(reference, &spec.limits, spec.tolerances.odds)),
            _ => Judge::Race(Box::new(Referee::new(spec.race_spec()?))),
        };
        Ok(Self { spec, compiler: Compiler::new(&jdk, &spec.limits)?, jdk, judge, spare: Mutex::default() })
    }

    pub fn spec(&self) -> &'a Spec {
        self.spec
    }

    pub fn compile(&self, files: &[SourceFile]) -> Result<Compiled> {
        self.compiler.compile(files)
    }

    /// Starts the JVM for the next program now.
    pub fn warm_up(&self) -> Result<()> {
        let probe = self.probe()?;
        *self.spare.lock().expect("see `probe`") = probe.idling();
        Ok(())
    }

    fn probe(&self) -> Result<Probe> {
        let spare = self.spare.lock().expect("no thread panics while it holds the spare").take();
        spare.and_then(Probe::idling).map_or_else(|| Probe::start(&self.jdk, &self.spec.limits), Ok)
    }

    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        let facts = Facts::read(submission, &self.spec.sought());
        let mut card = Scorecard::new(self.spec.rubric());
        submission.notes.iter().for_each(|note| card.note(note));
        let read_source = |card: &mut Scorecard, names| {
            card.extend(style::charges(&facts, self.spec.class.as_ref(), self.spec.track_length(), &names))
        };
        match self.examine(submission, &facts)? {
            Evidence::Rejected(errors) => {
                read_source(&mut card, BTreeMap::new());
                running::does_not_compile(&errors, &mut card);
            }
            Evidence::Halted(program, reason) => {
                read_source(&mut card, BTreeMap::new());
                program.iter().for_each(|program| running::review_powers(program, &mut card));
                running::leave_undecided(&reason, &mut card);
            }
            Evidence::Studied(program, study) => {
                let Judge::Race(referee) = &self.judge else { unreachable!("only a referee studies a race") };
                read_source(&mut card, referee.method_names(&facts, &program, &study));
                running::review_powers(&program, &mut card);
                referee.judge(&facts, &program, &study, &mut card);
            }
            Evidence::Compared(program, study) => {
                read_source(&mut card, BTreeMap::new());
                running::review_powers(&program, &mut card);
                study.judge(&running::items(&card), &mut card);
            }
        }
        Ok(card.finish())
    }

    pub fn examine(&self, submission: &Submission, facts: &Facts) -> Result<Evidence> {
        // Its JVM starts up while the compiler works.
        let probe = self.probe()?;
        let classes = match self.compiler.compile(&submission.files)? {
            Compiled::Classes(classes) => classes,
            Compiled::Errors(errors) => return Ok(Evidence::Rejected(errors)),
        };
        let program = match Program::read(&classes, facts.race_class().map_or("", |class| &class.name)) {
            Ok(program) => program,
            Err(unreadable) => return Ok(Evidence::Halted(None, self.explain(Halt::Unreadable(unreadable))?)),
        };
        let halt = match &self.judge {
            Judge::Race(referee) => match referee.study(&program, probe) {
                Ok(study) => return Ok(Evidence::Studied(program, Box::new(study))),
                Err(halt) => halt,
            },
            Judge::Board(board) => {
                match board::study(board, &self.spec.limits, self.spec.tolerances.odds, &program, probe) {
                    Ok(study) => return Ok(Evidence::Compared(program, Box::new(study))),
                    Err(halt) => halt,
                }
            }
            Judge::Reference(examiner) => match examiner.study(&program, probe) {
                Ok(study) => return Ok(Evidence::Compared(program, Box::new(study))),
                Err(halt) => halt,
            },
        };
        Ok(Evidence::Halted(Some(program), self.explain(halt)?))
    }

    fn explain(&self, halt: Halt) -> Result<String> {
        Ok(match halt {
            Halt::NeverStarted(ending) => {
                return Err(Error::Machine(format!("the JVM of {} did not start: {ending}", self.jdk.home.display())));
            }
            Halt::Ended(Ending { cause: Cause::Limit(limit), .. }) => {
                format!("The program was stopped at {}.", limit.describe(&self.spec.limits))
            }
            Halt::Ended(_) => "The program ended the JVM that was testing it.".to_owned(),
            Halt::Garbled => "The program wrote to the checker's own channel.".to_owned(),
            Halt::Unreadable(why) => format!("The compiled program cannot be prepared for testing: {}.", why.0),
            Halt::Exhausted => "The program does too much work to be tested in full.".to_owned(),
        })
    }
}
