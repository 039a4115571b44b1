//! What one run did. java/Log.java writes it.

use std::rc::Rc;

use super::script::NO_VALUE;
use super::wire::WireReader;
use super::{Address, Passage, PointId, Program, SiteId, stand_ins};
use crate::core::Place;
use crate::engine::verdict::{Grounds, Guess, Sighted, Witness};

/// The calls in progress, outermost first.
pub type Stack = Rc<[SiteId]>;

#[derive(Debug, Clone)]
pub struct Run {
    pub end: End,
    pub steps: u64,
    /// Whether threads that last took turns at the dice. Handing the race or a move to another thread is not that.
    pub several_threads_drew: bool,
    /// Whether any of the program's code ran beside the main thread.
    pub started_threads: bool,
    /// How often each point was passed.
    pub visits: Vec<usize>,
    /// The paths of the watched variables.
    pub variables: Vec<String>,
    /// What happened before the first tick.
    pub prelude: Tick,
    /// From each arrival at the head of the race loop to the next. The last may hold only the loop's test.
    pub ticks: Vec<Tick>,
    pub output: String,
    /// The call that began each line, by its offset. With [`super::Detail::Pieces`], every call that printed.
    pub line_starts: Vec<(usize, Stack)>,
    /// The offset of each text or number that was printed, and the number as it is shown.
    pub pieces: Vec<(usize, Option<f64>)>,
    pub trace: Vec<Passage>,
    /// The seeds of the generators that were used, and where each was given.
    pub seeds: Vec<(i64, Stack)>,
    /// The different arguments that the random helper got.
    pub limits: Vec<[i64; 2]>,
    pub prompts: Vec<InputRequest>,
    /// Whether the loops on trial came to the end of a long stint.
    pub(super) outlasted_trial: bool,
    /// The loops that were blamed for a hang, and how often each had gone round.
    pub(super) spins: Vec<(PointId, usize)>,
}

/// The program asks for a line of input.
#[derive(Debug, Clone)]
pub struct InputRequest {
    /// The same whenever the same calls ask, however deep a recursion has gone.
    pub address: Address,
    /// How much had been printed.
    pub offset: usize,
    /// How many dice had been rolled.
    pub draws: usize,
    pub stack: Stack,
    /// Whether it got one of the script's own lines.
    pub is_typed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    /// By itself, or through `System.exit`.
    Returned,
    /// The script had seen enough.
    CutShort,
    Faulted,
    /// The race loop was entered a second time.
    Restarted,
    AskedToReplay,
    WaitsForATimer,
    /// It asked for a line that the script does not have.
    AwaitsInput,
    /// Several threads roll dice, and nothing in the program decides their order.
    RunsFreely,
}

#[derive(Debug, Clone, Default)]
pub struct Tick {
    /// How much had been printed when it began.
    pub offset: usize,
    /// The watched variables as it began, before the script changed any.
    pub values: Vec<Option<i64>>,
    pub draws: Vec<Draw>,
    pub faults: Vec<Fault>,
    /// What a member called apart returned.
    pub result: Option<i64>,
    /// The calls in progress when `System.exit` or `halt` ended the run.
    pub exit: Option<Stack>,
}

#[derive(Debug, Clone)]
pub struct Draw {
    pub address: Address,
    pub faces: u64,
    pub face: u64,
    pub stack: Stack,
    /// How much had been printed.
    pub offset: usize,
    /// The index in the run's seeds of the one that it came from.
    pub generator: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub effect: Effect,
    /// The loop that spins, or else the method that was running.
    pub point: Option<PointId>,
    pub stack: Stack,
    /// The exception's class and message.
    pub exception: String,
    pub message: String,
    pub place: Option<Place>,
    /// Whether AWT or Swing threw it.
    from_the_desktop: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    Crash,
    Hang,
    Flood,
    Recursion,
    Memory,
    Threads,
    Blocked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Fatal,
    /// A contained method returned instead.
    Contained,
    /// It ended a thread that was not running the race.
    Background,
}

const REFUSAL: &str = "racecheck.Guards$Refusal";

/// What the JVM throws when a stand-in lacks something, or when it has no screen or native library.
const GAPS: [&str; 16] = [
    "AbstractMethodError",
    "BootstrapMethodError",
    "ClassCircularityError",
    "ClassFormatError",
    "IllegalAccessError",
    "IncompatibleClassChangeError",
    "InstantiationError",
    "LinkageError",
    "NoClassDefFoundError",
    "NoSuchFieldError",
    "NoSuchMethodError",
    "UnsatisfiedLinkError",
    "UnsupportedClassVersionError",
    "VerifyError",
    "HeadlessException",
    "AWTError",
];

impl Fault {
    /// Whether it comes from a gap in the stand-ins or in this JVM, and not from the program.
    pub fn is_a_gap(&self) -> bool {
        // An exception that wraps another has that one's name and message as its own message.
        let words = format!("{} {}", self.exception, self.message);
        if let Some((_, class)) = words.split_once("Could not initialize class ") {
            return ["java.", "javax.", "sun.", "racecheck."].iter().any(|package| class.starts_with(package));
        }
        let ours = words.contains("racecheck.") || words.contains("racecheck/");
        ours || self.from_the_desktop || GAPS.iter().any(|gap| words.contains(&format!(".{gap}")))
    }

    /// What it does, to follow the name of who does it.
    pub fn describe(&self, limits: &crate::core::Limits) -> String {
        match self.kind {
            FaultKind::Crash if self.exception == REFUSAL => format!("is stopped, as {}", self.message),
            FaultKind::Crash => {
                let exception = self.exception.rsplit('.').next().unwrap_or_default();
                let detail = if self.message.is_empty() { String::new() } else { format!(" ({})", self.message) };
                format!("crashes with {exception}{detail}")
            }
            FaultKind::Hang => "never ends: a loop goes round until it is stopped".to_owned(),
            FaultKind::Flood => "prints without end".to_owned(),
            FaultKind::Recursion => "calls itself without end (StackOverflowError)".to_owned(),
            FaultKind::Memory => format!("runs out of memory at the limit of {} MB", limits.heap_mb),
            FaultKind::Threads => "starts too many threads".to_owned(),
            FaultKind::Blocked => "waits for something that never comes".to_owned(),
        }
    }
}

impl Run {
    /// It is a witness, unless the checker's own stand-ins failed in it.
    pub fn grounds(&self) -> Grounds {
        if self.faults().any(Fault::is_a_gap) {
            return Err(Guess::new(
                "The program needs a screen, or another part of Java that the checker cannot give it.",
            ));
        }
        let dice = self.all_ticks().map(|tick| tick.draws.len()).sum();
        Ok(Witness::new(Sighted::Run { dice, bytes: self.output.len() }))
    }

    pub fn all_ticks(&self) -> impl Iterator<Item = &Tick> {
        [&self.prelude].into_iter().chain(&self.ticks)
    }

    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        self.all_ticks().flat_map(|tick| &tick.draws)
    }

    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.all_ticks().flat_map(|tick| &tick.faults)
    }

    pub fn fatal(&self) -> Option<&Fault> {
        self.faults().find(|fault| fault.effect == Effect::Fatal)
    }

    /// Whether the program came to an end of its own.
    pub fn finished(&self) -> bool {
        matches!(self.end, End::Returned | End::Restarted | End::AskedToReplay)
    }

    /// The calls that printed the line at `offset`.
    pub fn printed_by(&self, offset: usize) -> &[SiteId] {
        let started = self.line_starts.partition_point(|(start, _)| *start <= offset);
        started.checked_sub(1).map_or(&[], |index| &self.line_starts[index].1)
    }

    pub(super) fn read(bytes: &[u8], program: &Program) -> Option<Run> {
        use End::*;
        let input = &mut WireReader(bytes);
        let end = *[Returned, CutShort, Faulted, Restarted, AskedToReplay, WaitsForATimer, AwaitsInput, RunsFreely]
            .get(input.count()?)?;
        let (steps, several_threads_drew) = (input.long()?.max(0) as u64, input.int()? != 0);
        let (started_threads, outlasted_trial) = (input.int()? != 0, input.int()? != 0);
        let visits =
            input.list(|input| Some(input.int()? as u32 as usize)).filter(|all| all.len() == program.points.len())?;
        let stacks = input.list(|input| read_stack(input, program))?;
        let stack = |input: &mut WireReader| stacks.get(input.count()?).cloned();
        let variables = input.list(WireReader::text)?;

        let mut ticks = vec![Tick::default()];
        ticks.extend(input.list(|input| {
            let offset = input.count()?;
            let values = input.list(|input| Some(Some(input.long()?).filter(|&value| value != NO_VALUE)))?;
            // No racer is that far out, and sums of positions must not overflow.
            let values: Vec<_> = values.into_iter().map(|value| value.map(|v| v.clamp(-(1 << 40), 1 << 40))).collect();
            (values.len() == variables.len()).then(|| Tick { offset, values, ..Tick::default() })
        })?);
        input.list(|input| {
            let (tick, address, faces, face) =
                (input.count()?, input.long()?, input.long()? as u64, input.long()? as u64);
            let (stack, offset, generator) = (stack(input)?, input.count()?, usize::try_from(input.int()?).ok());
            let draw = Draw { address, faces, face, stack, offset, generator };
            ticks.get_mut(tick).filter(|_| face < faces).map(|tick| tick.draws.push(draw))
        })?;
        input.list(|input| ticks.get_mut(input.count()?).map(|tick| tick.result = input.long()))?;
        let line_starts = input.list(|input| Some((input.count()?, stack(input)?)))?;
        input.list(|input| {
            let tick = ticks.get_mut(input.count()?)?;
            read_fault(input, program).map(|fault| tick.faults.push(fault))
        })?;
        let seeds = input.list(|input| Some((input.long()?, stack(input)?)))?;
        let limits = input.list(|input| Some([input.int()?.into(), input.int()?.into()]))?;
        let prompts = input.list(|input| {
            Some(InputRequest {
                address: input.long()?,
                offset: input.count()?,
                draws: input.count()?,
                stack: stack(input)?,
                is_typed: input.int()? != 0,
            })
        })?;
        input.list(|input| ticks.get_mut(input.count()?).map(|tick| tick.exit = stack(input)))?;
        let spins = input.list(|input| Some((input.count()?, input.count()?)))?;
        let number =
            |input: &mut WireReader| Some(Some(f64::from_bits(input.long()? as u64)).filter(|n| n.is_finite()));
        let pieces = input.list(|input| Some((input.count()?, number(input)?)))?;
        let trace = input.list(|input| {
            let (spot, value) = (input.below(program.spots.len())?, number(input)?);
            Some(Passage { spot, value, ticks: input.count()?, dice: input.count()?, offset: input.count()? })
        })?;
        input.list(|input| input.text().map(|what| program.refused.get_or_init(|| what)))?;
        if ticks.iter().flat_map(|tick| &tick.draws).any(|draw| draw.generator >= Some(seeds.len())) {
            return None;
        }
        let output = same_length_text(input.bytes()?);
        let prelude = ticks.remove(0);
        Some(Run {
            end,
            steps,
            several_threads_drew,
            started_threads,
            visits,
            variables,
            prelude,
            ticks,
            output,
            line_starts,
            pieces,
            trace,
            seeds,
            limits,
            prompts,
            outlasted_trial,
            spins,
        })
    }
}

/// Offsets count bytes, so each byte that is not UTF-8 becomes one char: an apostrophe, as in Windows-1252 it most likely was.
fn same_length_text(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '\''));
    }
    text
}

fn read_stack(input: &mut WireReader, program: &Program) -> Option<Stack> {
    let sites = input.list(WireReader::int)?;
    Some(
        sites
            .into_iter()
            .filter_map(|site| usize::try_from(site).ok())
            .filter(|&site| site < program.sites.len())
            .collect(),
    )
}

fn read_fault(input: &mut WireReader, program: &Program) -> Option<Fault> {
    use FaultKind::*;
    let effect = [Effect::Fatal, Effect::Contained, Effect::Background][input.below(3)?];
    let kind = *[Crash, Hang, Flood, Recursion, Memory, Threads, Blocked].get(input.count()?)?;
    let point = usize::try_from(input.int()?).ok().filter(|&point| point < program.points.len());
    let stack = read_stack(input, program)?;
    let (exception, message, from_the_desktop) = (input.text()?, input.text()?, input.int()? != 0);
    let (file, line) = (input.text()?, input.int()?);
    // A variable that is null is the program's fault, whatever class we have given it.
    let is_null = [&exception, &message].iter().any(|text| text.contains("NullPointerException"));
    let message = if is_null { stand_ins::with_real_names(&message) } else { message };
    let thrown_at =
        u32::try_from(line).ok().filter(|&line| line > 0 && kind != Recursion).map(|line| Place { file, line });
    let last_call =
        stack.last().filter(|_| matches!(kind, Recursion | Blocked)).map(|&site| program.sites[site].place.clone());
    let place = thrown_at.or(last_call).or_else(|| point.map(|point| program.points[point].place.clone()));
    let place = place.filter(|place| program.owns(place)).or_else(|| program.place_of(&stack));
    Some(Fault { kind, effect, point, stack, exception, message, place, from_the_desktop })
}
