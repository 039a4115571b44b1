//! Experiments on a compiled program. They yield evidence; the rules decide what it is worth.

mod blind;
mod frames;
mod helper;
mod isolate;
mod keyboard;
mod lab;
mod moves;
mod numbering;
mod odds;
mod ownership;
mod plan;
mod played;
mod positions;
mod racing;
mod roles;
mod scenarios;
mod seeds;
mod survey;
#[cfg(test)]
mod tests;
mod throws;
mod trail;
mod tree;
mod trials;
mod wander;

pub use helper::{Call, Helper};
pub use lab::Lab;
pub use moves::home;
pub use roles::Roles;
pub use seeds::BadSeed;

use super::evidence::{Blame, Evidence, Failure, Source};
use super::reading::Line;
use super::spec::RaceSpec;
use super::watch::Watched;
use crate::core::{Grounds, Guess, Witness};
use crate::engine::probe::{End, Halt, PointId, Run, Script, Setup, Watch};
use racing::Racing;
use survey::Survey;

/// The name of the run in which nothing is steered.
pub const ORDINARY: &str = "ordinary";
/// An ordinary run is stopped this long after the longest tick limit.
const SPARE_TICKS: usize = 1000;
const SPARE_TICKS_PER_SQUARE: usize = 10;
/// No race is run with so few.
const FEW_DRAWS: usize = 8;

pub struct Study {
    pub roles: Roles,
    /// The methods that run the race loop, outermost first.
    pub drivers: Vec<PointId>,
    pub race_loop: Option<PointId>,
    pub main: Option<PointId>,
    /// Whether the race loop runs on a thread that the program starts.
    pub on_a_thread: bool,
    /// The program as a user would run it.
    pub ordinary: Sample,
    /// An unsteered race, with broken methods kept from ending it.
    pub sample: Sample,
    pub helper: Option<Helper>,
    pub bad_seed: Option<BadSeed>,
    pub shape: Shape,
    /// A guess if the race depends on an answer that the checker made up.
    pub grounds: Grounds,
}

#[derive(Clone)]
pub struct Sample {
    pub run: Run,
    pub lines: Vec<Line>,
    /// What ended it, if something did.
    pub failure: Option<Failure>,
}

pub enum Shape {
    /// With what its positions told if they were found, and its output where they do not tell enough.
    Racing(Option<Box<Racing>>, Option<Watched>),
    /// It prints the same whatever the dice and the clock say.
    Fixed,
    /// The sample crashes or hangs too soon for anything to be measured.
    Broken,
    /// It needs something that the probe cannot give, for this reason.
    Untestable(&'static str),
}

impl Study {
    /// Under the reading of the races in which `faults` finds the fewest.
    pub fn evidence(&self, spec: &RaceSpec, faults: impl Fn(&Evidence) -> Blame) -> Option<Evidence> {
        let evidence = match &self.shape {
            Shape::Racing(racing, Some(watched)) => {
                let evidence = watched.likeliest(spec, |evidence| faults(evidence).faults);
                match racing {
                    Some(racing) => racing.measured(evidence),
                    None => evidence,
                }
            }
            Shape::Racing(racing, None) => racing.as_ref()?.likeliest(spec, faults),
            _ => return None,
        };
        Some(Evidence { grounds: self.grounds.clone(), ..evidence })
    }

    /// The runs that findings can name.
    pub fn runs(&self) -> Vec<(&str, &Run)> {
        let mut runs = vec![(ORDINARY, &self.ordinary.run)];
        if let Shape::Racing(racing, watched) = &self.shape {
            let steered = racing.iter().flat_map(|racing| &racing.races).map(|race| (race.name.as_str(), &race.source));
            for (name, source) in steered.chain(watched.iter().flat_map(Watched::sources)) {
                if let Source::Probe(run) = source {
                    runs.push((name, run));
                }
            }
        }
        runs
    }
}

impl Sample {
    fn new(lab: &Lab, run: Run) -> Sample {
        Sample { lines: lab.reader.lines(&run.output), failure: None, run }
    }

    /// What is printed up to the first roll, or up to the first drawing if that comes later.
    pub fn before_the_race(&self) -> &[Line] {
        let rolled = self.run.ticks.iter().flat_map(|tick| &tick.draws).next().map_or(usize::MAX, |draw| draw.offset);
        let first_drawing = self.lines.iter().position(Line::is_track).unwrap_or(20);
        let end = self.lines.partition_point(|line| line.offset < rolled).max(first_drawing);
        &self.lines[..end.min(self.lines.len()).min(2000)]
    }
}

pub fn study(lab: Lab) -> Result<Study, Halt> {
    study_by(lab, shape)
}

fn study_by(mut lab: Lab, shape: fn(&mut Lab, &Survey, &Sample) -> Result<Shape, Halt>) -> Result<Study, Halt> {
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
    let main = survey::main_method(lab.program);
    let watched = Setup { watch: Watch::Everything, ..survey.setup.clone() };
    let from_main =
        Setup { launch: main.map_or(watched.launch.clone(), |main| vec![main]), ideal: None, ..watched.clone() };
    let ordinary = lab.run_as_written(unsteered(lab, &from_main))?;
    let mut ordinary = Sample::new(lab, ordinary);
    let mut sample = if from_main == watched && lab.exiting.is_empty() && ordinary.run.fatal().is_none() {
        ordinary.clone()
    } else {
        let run = lab.run(unsteered(lab, &watched))?;
        Sample::new(lab, run)
    };
    let shape = shape(lab, &survey, &sample)?;
    for each in [&mut ordinary, &mut sample] {
        each.failure = each.run.fatal().map(|fault| lab.failure(fault, None));
    }
    let made_up = "The race depends on what is typed, and the checker had to make up an answer.";
    Ok(Study {
        bad_seed: seeds::examine(lab, &as_written)?,
        roles: lab.roles.clone(),
        drivers: lab.drivers.clone(),
        race_loop: survey.setup.tick,
        on_a_thread: lab.drivers.first().is_some_and(|outermost| !survey.setup.launch.contains(outermost)),
        grounds: if lab.keyboard.shapes_the_race { Err(Guess::new(made_up)) } else { Ok(Witness::PROVEN) },
        main,
        ordinary,
        sample,
        helper,
        shape,
    })
}

fn unsteered(lab: &Lab, setup: &Setup) -> Script {
    let max_ticks = lab.spec.race.tick_limits.iter().max().unwrap_or(&0)
        + SPARE_TICKS.max(SPARE_TICKS_PER_SQUARE * lab.spec.race.squares as usize);
    let script = lab.script(setup, Vec::new());
    Script { max_ticks, max_draws: if setup.tick.is_some() { script.max_draws } else { 4 * max_ticks }, ..script }
}

/// A method from two ints to one, through which dice are rolled.
fn unnamed_helper(lab: &Lab, run: &Run) -> Option<PointId> {
    let mut rollers = run.draws().filter_map(|draw| lab.program.methods_on(&draw.stack).next_back());
    rollers.find(|&point| lab.program.method(point).descriptor == "(II)I" && !lab.roles.moves.contains(&Some(point)))
}

fn shape(lab: &mut Lab, survey: &Survey, sample: &Sample) -> Result<Shape, Halt> {
    if let Some(reason) = obstacle(&sample.run) {
        return Ok(Shape::Untestable(reason));
    }
    let rolled = sample.run.draws().next().is_some();
    let draws_a_race = sample.lines.iter().filter(|line| line.is_track()).count() > 4;
    let mut racing = None;
    if survey.setup.tick.is_none() && !draws_a_race && sample.run.started_threads {
        return Ok(Shape::Untestable("The program starts threads, and no race could be followed through them."));
    } else if survey.setup.tick.is_none() && draws_a_race && sample.run.fatal().is_none() {
        if blind::by_chance(lab, &survey.setup, 2)?.output == sample.run.output && !lab.program.reads_real_clock {
            return Ok(Shape::Fixed);
        }
    } else if let Some(found) = racing::examine(lab, &survey.setup, sample)? {
        if !found.needs_watching {
            return Ok(Shape::Racing(Some(Box::new(found)), None));
        }
        racing = Some(Box::new(found));
    } else if sample.run.fatal().is_some() && sample.run.ticks.len() < 4 {
        return Ok(Shape::Broken);
    } else if survey.setup.tick.is_none() || !rolled {
        return Ok(Shape::Fixed);
    }
    let watched = blind::examine(lab, &survey.setup, racing.is_none())?;
    Ok(Shape::Racing(racing, Some(watched)))
}

fn obstacle(run: &Run) -> Option<&'static str> {
    if run.several_threads_drew {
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
