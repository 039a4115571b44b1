//! What the probe is to run, and with which dice. java/Script.java reads it.

use std::collections::BTreeMap;

use super::delays::DelayTrial;
use super::wire::WireWriter;
use super::{PointId, Program};

/// Names a prompt, or one draw within a tick, by the calls that lead to it.
pub type Address = i64;

pub type Faces = BTreeMap<Address, u64>;

/// The most dice of any run, whose log then has some 16 MB.
pub const MOST_DRAWS: usize = 400_000;

pub const NO_VALUE: i64 = i64::MIN;

/// How a program is started, watched and helped. It stays the same over many runs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Setup {
    /// Called in turn to start the program.
    pub launch: Vec<PointId>,
    /// If there are any, the program is paused once it has set itself up, and each tick calls just these.
    pub apart: Vec<PointId>,
    /// The head of the race loop. Without one, or members to call apart, there are no ticks.
    pub tick: Option<PointId>,
    /// The loop's first rounds that are no ticks, because they only print the banner or the start.
    pub idle_rounds: usize,
    pub watch: Watch,
    /// Methods that return, instead of ending the run, when they crash or hang.
    pub contained: Vec<PointId>,
    /// Methods that do nothing.
    pub muted: Vec<PointId>,
    /// The method whose arguments are noted.
    pub random_helper: Option<PointId>,
    /// Puts a correct helper in its place, for calls with the limits in this order.
    pub ideal: Option<LimitOrder>,
    /// Whether the race goes on when its loop is entered again: in a new tick, if the last one has rolled dice.
    pub resumes: bool,
    /// The line to type at each prompt. Any other prompt takes the next of the script's own lines, or else ends the run.
    /// So does one that keeps coming back before a die is rolled.
    pub answers: BTreeMap<Address, String>,
    /// Whether a long loop that only passes the time is cut to one round, for this and all later runs.
    pub skips_delays: bool,
    /// Whether a prompt has another address once a die has been rolled. "Shall we play?" is then not answered twice.
    pub asks_anew_after_dice: bool,
    /// Whether a round of the race loop that rolls nothing, after one that has rolled, is a part of the next tick.
    pub joins_idle_rounds: bool,
    pub detail: Detail,
}

/// How much a run tells of itself. Each step costs time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Lines,
    /// The texts and numbers that each line was put together from.
    Pieces,
    /// Those, and the tests, branches and assignments that it passes.
    Trace,
}

/// The order in which the random helper takes its limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LimitOrder {
    LowFirst,
    HighFirst,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Watch {
    #[default]
    Nothing,
    Everything,
    Paths(Vec<String>),
}

#[derive(Debug, Clone)]
pub struct Script {
    pub setup: Setup,
    pub ticks: Vec<TickScript>,
    /// Decides the dice outside the scripted ticks.
    pub seed: i64,
    /// What the program's clock shows at the start, in milliseconds.
    pub clock: i64,
    /// Whether a look at the clock takes a microsecond, as it really does. Otherwise it takes a millisecond, so that
    /// waits on the clock soon end.
    pub slow_clock: bool,
    pub max_ticks: usize,
    pub max_draws: usize,
    /// How many more dice it may roll after those. They are random, and are left out of the run's log.
    pub unlogged_draws: usize,
    /// Within one tick.
    pub max_steps: u64,
    pub keep_output: bool,
    /// For `main`.
    pub arguments: Vec<String>,
    /// What the run's first dice show, in the order in which they are rolled.
    pub faces: Vec<u64>,
    /// The first lines to type, in order.
    pub typed: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TickScript {
    /// Written to the watched variables before the tick; if none are watched, the arguments of the members called apart.
    pub values: Vec<Option<i64>>,
    pub dice: Dice,
}

/// The dice of one tick.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dice {
    pub faces: Faces,
    pub rest: Rest,
}

/// Decides the dice that have no face of their own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rest {
    /// Each address has its own random face.
    Seed(i64),
    /// The first shows the face at this share of its range.
    Level(f64),
}

impl Default for Rest {
    fn default() -> Self {
        Rest::Seed(0)
    }
}

impl Dice {
    pub fn seeded(seed: i64) -> Dice {
        Dice { faces: BTreeMap::new(), rest: Rest::Seed(seed) }
    }

    pub fn showing(faces: Faces) -> Dice {
        Dice { faces, rest: Rest::default() }
    }

    pub fn with(&self, address: Address, face: u64) -> Dice {
        let mut dice = self.clone();
        dice.faces.insert(address, face);
        dice
    }
}

impl Script {
    /// Any fixed moment will do.
    pub const CLOCK: i64 = 1_700_000_000_000;

    /// A whole run with the dice of seed 1.
    pub fn new(setup: Setup, limits: &crate::core::Limits) -> Script {
        Script {
            setup,
            ticks: Vec::new(),
            seed: 1,
            clock: Script::CLOCK,
            slow_clock: false,
            max_ticks: 0,
            max_draws: MOST_DRAWS,
            unlogged_draws: 0,
            max_steps: limits.steps,
            keep_output: true,
            arguments: Vec::new(),
            faces: Vec::new(),
            typed: Vec::new(),
        }
    }

    pub(super) fn write(
        &self,
        program: &Program,
        limits: &crate::core::Limits,
        trial: &DelayTrial,
        out: &mut WireWriter,
    ) {
        let setup = &self.setup;
        for members in [&setup.launch, &setup.apart] {
            out.list(members, |out, &point| {
                let method = program.method(point);
                out.count(point).bytes(&method.class).bytes(&method.name).bytes(&method.descriptor)
            });
        }
        out.maybe(setup.tick).count(setup.idle_rounds);
        for methods in [&setup.contained, &setup.muted] {
            out.list(methods, |out, &point| out.count(point));
        }
        out.maybe(setup.random_helper)
            .int(setup.ideal.map_or(0, |order| if order == LimitOrder::LowFirst { 1 } else { -1 }));
        let watched = if let Watch::Paths(paths) = &setup.watch { paths.as_slice() } else { &[] };
        out.bytes(&program.race_class).int((setup.watch == Watch::Everything).into());
        out.list(watched, |out, path| out.bytes(path));
        out.int(self.keep_output.into()).long(self.clock).int(self.slow_clock.into());
        out.long(self.seed).count(self.max_ticks).count(self.max_draws).count(self.unlogged_draws);
        out.long(self.max_steps as i64).count((limits.output_mb << 20) as usize).count(limits.threads as usize / 2);
        out.list(&self.arguments, |out, text| out.bytes(text)).list(&self.faces, |out, &face| out.long(face as i64));
        out.list(&self.typed, |out, line| out.bytes(line)).int(setup.resumes.into());
        out.int(setup.asks_anew_after_dice.into()).int(setup.joins_idle_rounds.into());
        out.list(&Vec::from_iter(&setup.answers), |out, (address, line)| out.long(**address).bytes(line));
        out.count(trial.loops.start).count(trial.loops.end).count(trial.long).count(trial.most_rounds);
        out.count(trial.most_steps);
        let repeats: Vec<&[TickScript]> = self.ticks.chunk_by(PartialEq::eq).collect();
        out.list(&repeats, |out, same| same[0].write(out.count(same.len())));
    }
}

impl TickScript {
    fn write<'w>(&self, out: &'w mut WireWriter) -> &'w mut WireWriter {
        out.list(&self.values, |out, value| out.long(value.unwrap_or(NO_VALUE)));
        match self.dice.rest {
            Rest::Seed(seed) => out.int(0).long(seed),
            Rest::Level(share) => out.int(1).long(share.to_bits() as i64),
        };
        let faces = self.dice.faces.iter();
        faces.fold(out.count(2 * self.dice.faces.len()), |out, (&address, &face)| out.long(address).long(face as i64))
    }
}
