//! Takes one Java submission from its sources to its report.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use super::board::{self, Board};
use super::members::{self, MissingMember};
use super::race::{self, RaceGrader};
use super::reference::{self, ReferenceGrader};
use super::{Spec, running, style, whole_run};
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::core::prose::listed;
use crate::core::report::Report;
use crate::engine::java::{CompileError, Compiled, Compiler, Jdk};
use crate::engine::probe::{Detail, Halt, ProbePool, Program, Run};
use crate::engine::runner::{self, Runner};
use crate::engine::sandbox::{Cause, Ending};
use crate::engine::source::Facts;
use crate::engine::submission::Submission;
use crate::engine::verdict::{Rule, Scorecard};
use crate::engine::words::Meanings;

/// Runs `command` from the current folder, as often as `budget` allows, and grades its output.
pub fn grade_command(spec: &Spec, command: &[OsString], budget: Duration) -> Result<Report> {
    race::grade_command(&spec.race_spec()?, command, budget)
}

pub fn grade_transcript(spec: &Spec, name: &str, text: &str) -> Result<Report> {
    race::grade_transcript(&spec.race_spec()?, name, text)
}

/// Holds what submissions may share: the JDK, a warm compiler and warm probes. Safe to use from several threads.
#[derive(Clone)]
pub struct Grader<'a> {
    spec: &'a Spec,
    /// The spec's, and any that were given since.
    means: Meanings,
    jdk: Jdk,
    compiler: Arc<Compiler>,
    kind: Arc<AssignmentKind<'a>>,
    probes: Arc<ProbePool>,
}

enum AssignmentKind<'a> {
    Race(Box<RaceGrader>),
    Reference(ReferenceGrader<'a>),
    Board(&'a Board),
}

/// The runs that findings name.
pub type Scenarios = Vec<(String, Run)>;

impl<'a> Grader<'a> {
    pub fn new(spec: &'a Spec) -> Result<Self> {
        let jdk = Jdk::find()?;
        let kind = match (&spec.reference, &spec.board) {
            (_, Some(board)) => AssignmentKind::Board(board),
            (Some(reference), _) => AssignmentKind::Reference(ReferenceGrader::new(reference, spec.tolerances.odds)),
            _ => AssignmentKind::Race(Box::new(RaceGrader::new(spec.race_spec()?))),
        };
        let compiler = Arc::new(Compiler::new(&jdk, &spec.limits)?.providing(&spec.provided_files));
        let probes = Arc::new(ProbePool::new(&jdk, &spec.limits));
        Ok(Self { spec, means: spec.means.clone(), compiler, jdk, kind: Arc::new(kind), probes })
    }

    /// The same grader, with further answers to what words mean.
    pub fn knowing(&self, means: &Meanings) -> Self {
        Self { means: self.means.and(means), ..self.clone() }
    }

    pub fn spec(&self) -> &'a Spec {
        self.spec
    }

    pub fn compile(&self, files: &[SourceFile]) -> Result<Compiled> {
        self.compiler.compile(files)
    }

    /// Starts the JVM for the next program now.
    pub fn warm_up(&self) -> Result<()> {
        self.probes.warm_up()
    }

    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        Ok(self.grade_and_keep(submission, false)?.0)
    }

    /// The report, and the runs that its findings name.
    pub fn grade_with_scenarios(&self, submission: &Submission) -> Result<(Report, Scenarios)> {
        self.grade_and_keep(submission, true)
    }

    fn grade_and_keep(&self, submission: &Submission, keeps_runs: bool) -> Result<(Report, Scenarios)> {
        let mut graded = Vec::new();
        for (class, program) in submission.starts(&self.spec.sought()) {
            graded.push((self.grade_from(&program, Some(&class), keeps_runs)?, class));
        }
        // The one that does the assignment is the one that earns most.
        graded.sort_by_key(|((report, _), _)| std::cmp::Reverse((report.score, report.undecided)));
        let mut graded = graded.into_iter();
        let Some(((mut report, scenarios), class)) = graded.next() else {
            return self.grade_from(submission, None, keeps_runs);
        };
        let others = Vec::from_iter(graded.map(|((other, _), class)| (other, class)));
        let may_do_it = |other: &Report| {
            other.score != report.score && other.score + other.score >= other.max
                || other.needs_review && !report.is_faultless()
        };
        let rivals = Vec::from_iter(others.iter().filter(|(other, _)| may_do_it(other)).map(|(_, class)| class));
        if !rivals.is_empty() {
            let rivals = listed(&rivals, "or");
            report.review.push(format!(
                "The main method of {class} was graded, but that of {rivals} may be the one that is meant."
            ));
            report.needs_review = true;
        } else if !others.is_empty() {
            report.notes.push(format!("There are several main methods. That of {class} was graded."));
        }
        Ok((report, scenarios))
    }

    /// `start` is the class whose `main` is run, if there is a choice.
    fn grade_from(
        &self,
        submission: &Submission,
        start: Option<&str>,
        keeps_runs: bool,
    ) -> Result<(Report, Scenarios)> {
        // The compiler takes longest, so all else that can be done is done meanwhile.
        let (compiled, warmed, facts) = std::thread::scope(|scope| {
            let compiling = scope.spawn(|| self.compiler.compile(&submission.files));
            let (facts, warmed) = (Facts::read(submission, &self.spec.sought()), self.warm_up());
            (compiling.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), warmed, facts)
        });
        let mut compiled = warmed.and(compiled)?;
        let mut card = self.scorecard();
        submission.notes.iter().for_each(|note| card.note(note));
        let missing = members::missing(&self.spec.members, &facts);
        let copies = self.spec.provided_files.copies();
        let is_provided = |error: &CompileError| error.place.as_ref().is_some_and(|place| copies.contains(&place.file));
        // An inherited member is in no source of the class, and the driver compiles with it all the same.
        let needs_members =
            !missing.is_empty() && matches!(&compiled, Compiled::Errors(errors) if errors.iter().all(is_provided));
        if needs_members {
            compiled = self.compiler.compile(&members::stubbed(&submission.files, &missing))?;
        }
        let (start, mut scenarios) = (self.spec.driver().or(start), Vec::new());
        match &compiled {
            Compiled::Errors(_) if needs_members => {
                self.read_source(&facts, &BTreeMap::new(), &mut card);
                running::items(&card).into_iter().for_each(|item| card.forfeit_item(item, missing[0].claim.clone()));
            }
            Compiled::Errors(errors) => {
                self.read_source(&facts, &BTreeMap::new(), &mut card);
                running::does_not_compile(errors, compiled.witness(), &mut card);
            }
            Compiled::Classes(classes) => {
                card.holds(running::RULES, compiled.witness());
                let outcome =
                    match Program::read(classes, start.unwrap_or(facts.race_class().map_or("", |class| &class.name))) {
                        Ok(program) => {
                            let program = program.of(submission, &self.spec.provided_files);
                            running::review_powers(&program, &mut card);
                            let blank = card.clone();
                            let outcome = self.probes.lend(&program, |probe| {
                                card = blank.clone();
                                let runner = Runner::new(&program, &self.spec.limits, probe);
                                self.run(runner, &facts, &mut card, keeps_runs.then_some(&mut scenarios))
                            })?;
                            running::excuse_refusal(&program, &mut card);
                            outcome
                        }
                        Err(unreadable) => {
                            self.read_source(&facts, &BTreeMap::new(), &mut card);
                            Err(Halt::Unreadable(unreadable))
                        }
                    };
                if let Err(halt) = outcome {
                    let reason = self.explain(halt)?;
                    card.stop(&reason);
                    card.review(reason);
                }
            }
        }
        if needs_members {
            charge_to_members(&missing, &mut card);
        } else {
            // The driver has compiled, so a member that is not declared at all is inherited.
            let wrong = missing.into_iter().filter(|member| member.is_mistyped || self.spec.driver().is_none());
            card.extend(wrong.map(|member| member.claim));
        }
        card.holds(members::RULES, facts.witness());
        card.log();
        let mut report = card.finish();
        for finding in report.items.iter_mut().flat_map(|item| &mut item.findings) {
            if finding.values.near.take_if(|place| copies.contains(&place.file)).is_some() {
                (finding.file, finding.line) = (None, None);
            }
        }
        Ok((report, scenarios))
    }

    /// Without the rules of other kinds of assignment, which a spec may list to no effect.
    fn scorecard(&self) -> Scorecard<'a> {
        let own: Vec<&Rule> = match *self.kind {
            AssignmentKind::Race(_) => race::GROUPS.iter().flat_map(|(_, rules)| *rules).copied().collect(),
            AssignmentKind::Reference(_) => [whole_run::RULES, reference::RULES].concat(),
            AssignmentKind::Board(_) => [whole_run::RULES, board::RULES].concat(),
        };
        let applying = [style::RULES, members::RULES, running::RULES, &own].concat();
        let applies = |rule: &&Rule| applying.iter().any(|own| own.id == rule.id);
        let mut card = Scorecard::new(self.spec.rubric());
        card.leave_out(&Vec::from_iter(super::rules().filter(|rule| !applies(rule))));
        card
    }

    fn read_source(&self, facts: &Facts, renamed: &BTreeMap<String, String>, card: &mut Scorecard) {
        style::judge(facts, self.spec.class.as_ref(), self.spec.track_length(), renamed, card);
    }

    /// Judges the source and the runs. What has its verdict before a halt keeps it.
    fn run(
        &self,
        runner: Runner,
        facts: &Facts,
        card: &mut Scorecard,
        kept: Option<&mut Scenarios>,
    ) -> runner::Result<()> {
        let (player, outcome) = match &*self.kind {
            AssignmentKind::Race(race) => {
                let study = race.study(runner, card);
                // A method under another name is known only by what it does.
                let renamed = study.as_ref().map(|study| race.method_names(study)).unwrap_or_default();
                self.read_source(facts, &renamed, card);
                let study = study?;
                race.judge(facts, &study, card);
                kept.into_iter().for_each(|kept| *kept = study.scenarios());
                return Ok(());
            }
            AssignmentKind::Reference(reference) => {
                self.read_source(facts, &BTreeMap::new(), card);
                let Some(mut player) =
                    whole_run::start(runner, reference.trials(), Detail::Pieces, facts, reference::RULES, card)
                else {
                    return Ok(());
                };
                let outcome = reference.grade(&mut player, &self.means, card);
                (player, outcome)
            }
            AssignmentKind::Board(spec) => {
                self.read_source(facts, &BTreeMap::new(), card);
                let Some(mut player) =
                    whole_run::start(runner, board::trials(), Detail::Lines, facts, board::RULES, card)
                else {
                    return Ok(());
                };
                let outcome = board::grade(spec, &self.means, self.spec.tolerances.odds, &mut player, card);
                (player, outcome)
            }
        };
        kept.into_iter().for_each(|kept| *kept = player.scenarios.clone());
        outcome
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
            Halt::Exhausted => runner::TOO_MUCH_WORK.to_owned(),
        })
    }
}

/// What went wrong with stubs in the members' places is put down to their absence.
fn charge_to_members(missing: &[MissingMember], card: &mut Scorecard) {
    let spoilt = Vec::from_iter(running::items(card).into_iter().filter(|item| card.is_charged(item)));
    card.revise(|claim| style::RULES.iter().any(|rule| claim.is(rule)).then_some(claim));
    for member in missing {
        spoilt.iter().for_each(|item| card.forfeit_item(item, member.claim.clone()));
        card.extend(spoilt.is_empty().then(|| member.claim.clone()));
    }
}
