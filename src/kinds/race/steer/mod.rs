//! Experiments on a compiled program. They yield evidence; the rules decide what it is worth.

mod arms;
mod blind;
mod candidate;
mod frames;
mod helper;
mod isolate;

mod lab;
mod moves;
mod numbering;
mod odds;
mod ownership;
mod placing;
mod plan;
mod played;
mod positions;
mod racing;
mod roles;
mod scenarios;

mod listing;
mod survey;
#[cfg(test)]
mod tests;
mod throws;
mod trail;
mod trials;
mod wander;

pub use helper::{HelperCall, HelperOdds};
pub use lab::RaceLab;
pub use moves::home;
pub use roles::Roles;

use super::evidence::{Blame, Evidence, Failure, Source};
use super::reading::Line;
use super::rules::RANDOM_SEED;
use super::spec::RaceSpec;
use super::watch::Watched;
use crate::engine::probe::{End, Halt, PointId, Program, Run, Script, Setup, Watch};
use crate::engine::runner::{TOO_MUCH_WORK, seeds};
use crate::engine::verdict::{Grounds, Scorecard};
use racing::Racing;
use survey::RaceLoop;

/// The name of the run in which nothing is steered.
pub const ORDINARY: &str = "ordinary";
/// An ordinary run is stopped this long after the longest tick limit.
const SPARE_TICKS: usize = 1000;
const SPARE_TICKS_PER_SQUARE: usize = 10;
/// No race is run with so few.
const FEW_DRAWS: usize = 8;
/// The start of a race shows all its generators, and whether new ones keep coming.
const SEED_DRAWS: usize = 400;
const SEED_TICKS: usize = 30;

pub struct Study<'a> {
    pub program: &'a Program,
    pub roles: Roles,
    /// The methods that run the race loop, outermost first.
    pub drivers: Vec<PointId>,
    pub race_loop: Option<PointId>,
    pub main: Option<PointId>,
    /// Whether the race loop runs on a thread that the program starts.
    pub on_a_thread: bool,
    /// The program as a user would run it.
    pub ordinary: UnsteeredRun,
    /// An unsteered race, with broken methods kept from ending it.
    pub sample: UnsteeredRun,
    pub helper: Option<HelperOdds>,
    /// Whether a correct random helper stood in for the faulty one in every run but the ordinary one.
    pub replaces_helper: bool,
    pub shape: Testability,
    /// A guess if the race depends on an answer that the checker made up.
    pub grounds: Grounds,
}

#[derive(Clone)]
pub struct UnsteeredRun {
    pub run: Run,
    pub lines: Vec<Line>,
    /// What ended it, if something did.
    pub failure: Option<Failure>,
}

pub enum Testability {
    /// With what its positions told if they were found, and its output where they do not tell enough.
    Racing(Option<Box<Racing>>, Option<Watched>),
    /// It prints the same whatever the dice and the clock say.
    Fixed,
    /// The sample crashes or hangs too soon for anything to be measured.
    Broken,
    /// It needs something that the probe cannot give, for this reason.
    Untestable(&'static str),
}

impl Study<'_> {
    /// Under the reading of the races in which `faults` finds the fewest.
    pub fn evidence(&self, spec: &RaceSpec, faults: impl Fn(&Evidence) -> Blame) -> Option<Evidence> {
        let evidence = match &self.shape {
            Testability::Racing(racing, Some(watched)) => {
                let evidence = watched.likeliest(spec, |evidence| faults(evidence).faults);
                match racing {
                    Some(racing) => racing.measured(evidence),
                    None => evidence,
                }
            }
            Testability::Racing(racing, None) => racing.as_ref()?.likeliest(spec, faults),
            _ => return None,
        };
        Some(Evidence { grounds: self.grounds.clone(), ..evidence })
    }

    /// The runs that findings can name.
    pub fn scenarios(&self) -> Vec<(String, Run)> {
        let mut runs = vec![(ORDINARY.to_owned(), self.ordinary.run.clone())];
        if let Testability::Racing(racing, watched) = &self.shape {
            let steered = racing.iter().flat_map(|racing| &racing.races).map(|race| (race.name.as_str(), &race.source));
            for (name, source) in steered.chain(watched.iter().flat_map(Watched::sources)) {
                if let Source::Probe(run) = source {
                    runs.push((name.to_owned(), Run::clone(run)));
                }
            }
        }
        runs
    }
}

impl UnsteeredRun {
    fn new(lab: &RaceLab, run: Run) -> UnsteeredRun {
        UnsteeredRun { lines: lab.reader.read_runs(&[&run]).remove(0), failure: None, run }
    }

    /// What is printed up to the first roll, or up to the first drawing if that comes later.
    pub fn before_the_race(&self) -> &[Line] {
        let rolled = self.run.ticks.iter().flat_map(|tick| &tick.draws).next().map_or(usize::MAX, |draw| draw.offset);
        let first_drawing = self.lines.iter().position(Line::is_track).unwrap_or(20);
        let end = self.lines.partition_point(|line| line.offset < rolled).max(first_drawing);
        &self.lines[..end.min(self.lines.len()).min(2000)]
    }
}

pub fn study<'a>(lab: RaceLab<'a>, card: &mut Scorecard) -> Result<Study<'a>, Halt> {
    study_by(lab, shape, card)
}

fn study_by<'a>(
    mut lab: RaceLab<'a>,
    shape: fn(&mut RaceLab, &RaceLoop, &UnsteeredRun) -> Result<Testability, Halt>,
    card: &mut Scorecard,
) -> Result<Study<'a>, Halt> {
    let lab = &mut lab;
    let mut survey = survey::survey(lab, None)?;
    if survey.run.draws().count() < FEW_DRAWS && lab.leave_out_exit(&survey.run) {
        survey = survey::survey(lab, None)?;
    }
    if lab.roles.random.is_none() && lab.spec.class.is_some() {
        lab.roles.random = unnamed_helper(lab, &survey.run);
        if lab.roles.random.is_some() {
            survey = survey::survey(lab, None)?;
        }
    }
    let as_written = survey.setup.clone();
    let helper = lab.roles.random.map(|method| helper::test(lab, method, &survey)).transpose()?;
    if let Some(faulty) =
        helper.as_ref().filter(|helper| !helper.is_right(lab.spec.tolerances.odds) || helper.is_home_made())
    {
        survey = survey::survey(lab, Some(faulty.order))?;
    }
    // Of several, the one that runs the race.
    let launched = survey.setup.launch.first().copied().filter(|&point| survey::is_main(lab.program.method(point)));
    let main = launched.filter(|_| lab.spec.class.is_none()).or_else(|| survey::main_method(lab.program));
    let watched = Setup { watch: Watch::Everything, ..survey.setup.clone() };
    let from_main =
        Setup { launch: main.map_or(watched.launch.clone(), |main| vec![main]), ideal: None, ..watched.clone() };
    let ordinary = lab.run_as_written(unsteered(lab, &from_main))?;
    let mut ordinary = UnsteeredRun::new(lab, ordinary);
    let mut sample = if from_main == watched && lab.exiting.is_empty() && ordinary.run.fatal().is_none() {
        ordinary.clone()
    } else {
        let run = lab.run(unsteered(lab, &watched))?;
        UnsteeredRun::new(lab, run)
    };
    let shape = match shape(lab, &survey, &sample) {
        // What needs no steering can still be judged.
        Err(Halt::Exhausted) => Testability::Untestable(TOO_MUCH_WORK),
        shape => shape?,
    };
    lab.renew_budget();
    judge_seeds(lab, &as_written, card)?;
    for each in [&mut ordinary, &mut sample] {
        each.failure = each.run.fatal().map(|fault| lab.failure(fault, None));
    }
    Ok(Study {
        program: lab.program,
        replaces_helper: survey.setup.ideal.is_some(),
        roles: lab.roles.clone(),
        drivers: lab.drivers.clone(),
        race_loop: survey.setup.tick,
        on_a_thread: lab.drivers.first().is_some_and(|outermost| !survey.setup.launch.contains(outermost)),
        grounds: lab.runner.keyboard.qualify(sample.run.grounds()),
        main,
        ordinary,
        sample,
        helper,
        shape,
    })
}

/// Only the generators count whose dice may move a racer.
fn judge_seeds(lab: &mut RaceLab, setup: &Setup, card: &mut Scorecard) -> Result<(), Halt> {
    let script =
        Script { max_draws: SEED_DRAWS, max_ticks: SEED_TICKS, keep_output: false, ..lab.script(setup, Vec::new()) };
    let program = lab.program;
    let play = |script| {
        let mut run = lab.run(script)?;
        let before_the_race = if run.ticks.is_empty() { 0 } else { run.prelude.draws.len() };
        let moves: Vec<bool> = run.draws().map(|draw| lab.is_racing(setup, &run, draw)).collect();
        let draws = [&mut run.prelude].into_iter().chain(&mut run.ticks).flat_map(|tick| &mut tick.draws);
        for (index, (draw, moves)) in draws.zip(moves).enumerate() {
            draw.generator.take_if(|_| index < before_the_race || !moves);
        }
        Ok(run)
    };
    seeds::judge(&RANDOM_SEED, program, script, play, card)
}

fn unsteered(lab: &RaceLab, setup: &Setup) -> Script {
    let max_ticks = lab.spec.race.tick_limits.iter().max().unwrap_or(&0)
        + SPARE_TICKS.max(SPARE_TICKS_PER_SQUARE * lab.spec.race.squares as usize);
    let script = lab.script(setup, Vec::new());
    Script { max_ticks, max_draws: if setup.tick.is_some() { script.max_draws } else { 4 * max_ticks }, ..script }
}

/// A method from two ints to one, through which dice are rolled.
fn unnamed_helper(lab: &RaceLab, run: &Run) -> Option<PointId> {
    let mut rollers = run.draws().filter_map(|draw| lab.program.methods_on(&draw.stack).next_back());
    rollers.find(|&point| lab.program.method(point).descriptor == "(II)I" && !lab.roles.moves.contains(&Some(point)))
}

fn shape(lab: &mut RaceLab, survey: &RaceLoop, sample: &UnsteeredRun) -> Result<Testability, Halt> {
    tracing::debug!("the race loop is at {:?}", survey.setup.tick.map(|tick| &lab.program.points[tick].place));
    if let Some(reason) = obstacle(&sample.run) {
        return Ok(Testability::Untestable(reason));
    }
    let rolled = sample.run.draws().next().is_some();
    let draws_a_race = sample.lines.iter().filter(|line| line.is_track()).count() > 4;
    let mut racing = None;
    if survey.setup.tick.is_none() && !draws_a_race && sample.run.started_threads {
        return Ok(Testability::Untestable("The program starts threads, and no race could be followed through them."));
    } else if survey.setup.tick.is_none() && draws_a_race && sample.run.fatal().is_none() {
        if blind::by_chance(lab, &survey.setup, 2)?.output == sample.run.output && !lab.program.reads_real_clock {
            return Ok(Testability::Fixed);
        }
    } else if let Some(found) = racing::examine(lab, &survey.setup, sample)? {
        if !found.needs_watching {
            return Ok(Testability::Racing(Some(Box::new(found)), None));
        }
        racing = Some(Box::new(found));
    } else if sample.run.fatal().is_some() && sample.run.ticks.len() < 4 {
        return Ok(Testability::Broken);
    } else if survey.setup.tick.is_none() || !rolled {
        return Ok(Testability::Fixed);
    }
    tracing::debug!("the positions cannot be steered by, so the frames are watched");
    let watched = blind::examine(lab, &survey.setup, racing.is_none())?;
    Ok(Testability::Racing(racing, Some(watched)))
}

fn obstacle(run: &Run) -> Option<&'static str> {
    if run.end == End::RunsFreely {
        Some("Several threads roll the dice, so the order of the moves is not the program's to decide.")
    } else if run.end == End::WaitsForATimer {
        Some("The program waits for a timer, which cannot be sped up.")
    } else if run.faults().any(|fault| fault.is_a_gap()) {
        Some("The program needs a screen, or another part of Java that the checker cannot give it.")
    } else if run.end == End::AwaitsInput {
        Some("The program asks for input that could not be guessed.")
    } else {
        None
    }
}
