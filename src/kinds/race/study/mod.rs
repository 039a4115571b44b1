//! Experiments on a compiled program. They yield evidence; src/rules decides what it is worth.

mod finish;
pub mod frames;
mod helper;
mod isolate;
mod lab;
mod layout;
mod moves;
mod odds;
mod plan;
mod positions;
mod race;
mod racing;
mod roles;
mod scenarios;
mod survey;
mod track;
mod trail;
mod tree;
mod walk;

pub use finish::Finish;
pub use helper::{BadSeed, Call, Helper};
pub use lab::Lab;
pub use layout::Layout;
pub use moves::{home, reach};
pub use odds::Odds;
pub use race::Race;
pub use racing::Racing;
pub use roles::Roles;
pub use track::{Slip, Track};

use crate::engine::probe::{End, Fault, Halt, PointId, Run, Script, Setup, Watch};
use crate::kinds::race::transcript::Line;
use lab::CLOCK;
use survey::Survey;

/// The name of the run in which nothing is steered.
pub const ORDINARY: &str = "ordinary";
/// An ordinary run is stopped this long after the longest tick limit.
const SPARE_TICKS: usize = 1000;
/// Enough to judge the odds by, although moves near the start cannot be used. Short races need more runs.
const UNSTEERED_DRAWINGS: usize = 16_000;
const UNSTEERED_RUNS: std::ops::Range<usize> = 64..256;

pub struct Study {
    pub roles: Roles,
    /// The methods that run the race loop, outermost first.
    pub drivers: Vec<PointId>,
    pub race_loop: Option<PointId>,
    pub main: Option<PointId>,
    /// The program as a user would run it.
    pub ordinary: Sample,
    /// An unsteered race, with broken methods kept from ending it.
    pub sample: Sample,
    pub helper: Option<Helper>,
    pub bad_seed: Option<BadSeed>,
    pub shape: Shape,
}

#[derive(Clone)]
pub struct Sample {
    pub run: Run,
    pub lines: Vec<Line>,
}

pub enum Shape {
    /// The racers' positions were found.
    Steerable(Box<Racing>),
    /// Only the output of these races can be judged.
    Opaque(Vec<String>),
    /// It prints the same whatever the dice and the clock say.
    Fixed,
    /// The sample crashes or hangs too soon for anything to be measured.
    Broken,
    /// It needs something that the probe cannot give, for this reason.
    Untestable(String),
}

impl Study {
    /// The runs that findings can name.
    pub fn runs(&self) -> Vec<(&str, &Run)> {
        let mut runs = vec![(ORDINARY, &self.ordinary.run)];
        if let Shape::Steerable(racing) = &self.shape {
            let races = racing.looped.iter().chain(&racing.apart).flat_map(|track| &track.races);
            runs.extend(races.map(|race| (race.name.as_str(), &race.run)));
        }
        runs
    }
}

impl Sample {
    fn new(lab: &Lab, run: Run) -> Sample {
        Sample { lines: race::read_lines(lab.reader, &run), run }
    }

    /// What is printed up to the first roll, or up to the first drawing if that comes later.
    pub fn before_the_race(&self) -> &[Line] {
        let rolled = self.run.ticks.iter().flat_map(|tick| &tick.draws).next().map_or(usize::MAX, |draw| draw.offset);
        let first_drawing = self.lines.iter().position(|line| line.track.is_some()).unwrap_or(20);
        let end = self.lines.partition_point(|line| line.offset < rolled).max(first_drawing);
        &self.lines[..end.min(self.lines.len()).min(200)]
    }
}

pub fn study(mut lab: Lab) -> Result<Study, Halt> {
    let lab = &mut lab;
    let mut survey = survey::survey(lab, None)?;
    if lab.roles.random.is_none() && lab.spec.class.is_some() {
        lab.roles.random = unnamed_helper(lab, &survey.run);
        if lab.roles.random.is_some() {
            survey = survey::survey(lab, None)?;
        }
    }
    let bad_seed = helper::bad_seed(lab, &survey)?;
    let helper = lab.roles.random.map(|method| helper::test(lab, method, &survey)).transpose()?;
    if let Some(faulty) =
        helper.as_ref().filter(|helper| !helper.is_right(lab.spec.tolerances.odds) || helper.is_home_made())
    {
        survey = survey::survey(lab, Some(faulty.order))?;
    }

    let main = survey::main_method(lab.program);
    let watched = Setup { watch: Watch::Everything, ..survey.setup.clone() };
    let launch = main.map_or(watched.launch.clone(), |main| vec![main]);
    let as_written = Setup { launch, ideal: None, ..watched.clone() };
    let ordinary = lab.run_as_written(&unsteered(lab, &as_written))?;
    let ordinary = Sample::new(lab, ordinary);
    let sample = if as_written == watched && ordinary.run.fatal().is_none() {
        ordinary.clone()
    } else {
        let run = lab.run(unsteered(lab, &watched))?;
        Sample::new(lab, run)
    };

    let shape = shape(lab, &survey, &sample)?;
    let (roles, drivers) = (lab.roles.clone(), lab.drivers.clone());
    Ok(Study { roles, drivers, race_loop: survey.setup.tick, main, ordinary, sample, helper, bad_seed, shape })
}

fn unsteered(lab: &Lab, setup: &Setup) -> Script {
    let max_ticks = lab.spec.race.tick_limits.iter().max().unwrap_or(&0) + SPARE_TICKS;
    let script = lab.script(setup, Vec::new());
    Script { max_ticks, max_draws: if setup.tick.is_some() { script.max_draws } else { 4 * max_ticks }, ..script }
}

/// A method from two ints to one, through which dice are rolled.
fn unnamed_helper(lab: &Lab, run: &Run) -> Option<PointId> {
    let rollers = run.draws().filter_map(|draw| lab.program.methods_on(&draw.stack).next_back());
    rollers
        .into_iter()
        .find(|&point| lab.program.method(point).descriptor == "(II)I" && !lab.roles.moves.contains(&Some(point)))
}

fn shape(lab: &mut Lab, survey: &Survey, sample: &Sample) -> Result<Shape, Halt> {
    if let Some(reason) = obstacle(&sample.run) {
        return Ok(Shape::Untestable(reason.to_owned()));
    }
    let other_race = |lab: &mut Lab, seed: i64| {
        let setup = Setup { watch: Watch::Nothing, ..survey.setup.clone() };
        lab.run(Script { seed, clock: CLOCK + seed * 7_654_321, ..unsteered(lab, &setup) }).map(|run| run.output)
    };
    let rolled = sample.run.draws().next().is_some();
    let draws_a_race = sample.lines.iter().filter(|line| line.track.is_some()).count() > 4;
    if survey.setup.tick.is_none() && draws_a_race && sample.run.fatal().is_none() {
        if other_race(lab, 2)? == sample.run.output && !lab.program.reads_real_clock {
            return Ok(Shape::Fixed);
        }
    } else if let Some(racing) = racing::examine(lab, &survey.setup, sample)? {
        return Ok(Shape::Steerable(Box::new(racing)));
    } else if sample.run.fatal().is_some() && sample.run.ticks.len() < 4 {
        return Ok(Shape::Broken);
    } else if survey.setup.tick.is_none() || !rolled {
        return Ok(Shape::Fixed);
    }
    let (mut outputs, mut drawings) = (Vec::new(), 0);
    while outputs.len() < UNSTEERED_RUNS.start || outputs.len() < UNSTEERED_RUNS.end && drawings < UNSTEERED_DRAWINGS {
        let output = other_race(lab, outputs.len() as i64 + 1)?;
        drawings += lab.reader.lines(&output).iter().filter(|line| line.track.is_some()).count();
        outputs.push(output);
    }
    Ok(Shape::Opaque(outputs))
}

fn obstacle(run: &Run) -> Option<&'static str> {
    let thrown = |names: &[&str]| {
        let named = |fault: &Fault| names.iter().any(|name| fault.exception.ends_with(name));
        run.prelude.faults.iter().any(named)
    };
    if run.several_threads_drew {
        Some("Several threads roll the dice, so the order of the moves is not the program's to decide.")
    } else if run.end == End::WaitsForATimer {
        Some("The program waits for a timer, which cannot be sped up.")
    } else if thrown(&["HeadlessException", "AWTError", "UnsatisfiedLinkError"]) {
        Some("The program needs a screen or a native library.")
    } else if thrown(&["InputMismatchException", "NumberFormatException", "NoSuchElementException"]) {
        Some("The program asks for input that could not be guessed.")
    } else {
        None
    }
}
