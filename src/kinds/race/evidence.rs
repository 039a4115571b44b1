//! What a program was seen to do. Steering and watching fill the same record, and only its sharpness differs.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::reading::{Line, Who};
use crate::core::{Place, Points};
use crate::engine::probe::{FaultKind, PointId, Run};
use crate::engine::verdict::{Grounds, Witness};

/// The values that something may have had, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub low: i64,
    pub high: i64,
}

pub type Squares = [Span; 2];

pub struct Evidence {
    pub races: Vec<Race>,
    /// Each racer's steps, away from both ends of the track.
    pub odds: [Odds; 2],
    /// Both steps of ticks whose dice nobody chose.
    pub pairs: Vec<[i64; 2]>,
    pub style: Style,
    /// Absent if only the output could be seen.
    pub inside: Option<Inside>,
    /// Whether the squares were read from the program's variables, and not from its drawing.
    pub is_sharp: bool,
    /// What every claim rests on.
    pub grounds: Grounds,
}

/// How badly a program fares under one reading of its races.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blame {
    pub faults: usize,
    pub price: Points,
}

/// How the track is drawn.
#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    pub lanes: bool,
    /// Frames name the racer that a letter follows, so only this shows that the letters are swapped.
    pub swapped: bool,
    /// The shared mark is drawn, but not on the square.
    pub mark_elsewhere: bool,
    pub margin: i64,
    pub cell: i64,
    /// Whether output is collected and printed later, so that a race that is stopped loses its last frames.
    pub buffered: bool,
}

/// What only the program's variables and methods can tell.
#[derive(Default, Clone)]
pub struct Inside {
    /// The value of a position on square 1, and the names of the positions.
    pub first_value: i64,
    pub variables: [String; 2],
    /// With the program's own faulty random helper, where the odds with a correct one do not fit the table.
    pub as_written: Option<[Odds; 2]>,
    pub elsewhere: [Option<Elsewhere>; 2],
    /// The branches of each move whose odds are wrong, in the order in which they are tested.
    pub arms: [Vec<Arm>; 2],
    /// Whether a racer's move also moves the other.
    pub trespasses: [bool; 2],
    /// Where a die is rolled that both racers feel.
    pub shared_die: Option<Place>,
    pub first_mover: Option<usize>,
    /// How often a tick calls each move method, where that is not once and the steps show it.
    pub calls_per_tick: [Option<f64>; 2],
    /// Members that fail whenever they are called.
    pub always_failing: Vec<Failure>,
    /// The faulty members that did nothing in the races.
    pub left_out: Vec<PointId>,
    /// Whether a move is among them.
    pub lacks_a_move: bool,
    /// Whether a letter was seen to follow a position.
    pub is_drawn: bool,
}

/// One way through a move's code.
#[derive(Debug, Clone, Default)]
pub struct Arm {
    /// Of each step. They add up to the chance of the arm.
    pub chances: BTreeMap<i64, f64>,
    /// Its first statement, the comparison that leads to it, and the roll that chooses among the arms.
    pub statement: Option<Place>,
    pub test: Option<Place>,
    pub selector: Option<Place>,
}

/// Squares from which a racer has other odds than in the middle of the track.
#[derive(Clone)]
pub struct Elsewhere {
    pub from: [i64; 2],
    pub odds: Odds,
    /// The race and the turn in which the same dice give another step there.
    pub race: String,
    pub turn: usize,
}

/// The chance of each result.
#[derive(Debug, Clone, Default)]
pub struct Odds {
    /// They add up to less than 1 if some ticks fail.
    pub chances: BTreeMap<i64, f64>,
    pub failing: f64,
    pub failure: Option<Failure>,
    /// How many results were counted; `None` if the chances are exact.
    pub samples: Option<u64>,
    /// Of exact chances. Counted ones get theirs when they are tested.
    pub witness: Option<Witness>,
}

#[derive(Clone)]
pub struct Race {
    /// For `racecheck replay`; empty if it cannot be played again.
    pub name: String,
    pub origin: Origin,
    /// A guess if the program could not have got here by its dice and input alone.
    pub grounds: Grounds,
    pub source: Source,
    pub lines: Rc<[Line]>,
    /// The first line printed after the race began, and the first that may announce its end.
    pub opening: usize,
    pub closing: usize,
    pub start: Squares,
    /// Whether anything was printed that may stand for the start.
    pub pictures_start: bool,
    pub turns: Vec<Turn>,
    /// How many ticks it had. Frames may leave one or two in doubt.
    pub ticks: Span,
    pub frames: Vec<Frame>,
    pub failures: Vec<Failure>,
    pub end: RaceEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Steered,
    /// The members were called one by one, without the program's loop.
    Apart,
    /// The dice fell as they would.
    Chance,
}

/// Where lines came from.
#[derive(Clone)]
pub enum Source {
    Probe(Rc<Run>),
    File(Rc<str>),
    /// With the last lines of its standard error.
    Command(Rc<[String]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RaceEnd {
    Finished,
    /// It went straight on to another race.
    Repeated,
    /// The racers were put back on the start before it had a result.
    BegunAgain,
    Failed,
    /// By the checker, so it has no ending.
    Stopped,
}

/// One tick.
#[derive(Debug, Clone)]
pub struct Turn {
    pub before: Squares,
    /// Where the steps would lead on a track without ends.
    pub aim: Squares,
    pub after: Squares,
    /// Whether `after` was read from the program, and not worked out from the steps.
    pub seen: bool,
    /// Whether a racer's dice were never rolled.
    pub skipped: [bool; 2],
    pub lines: Range<usize>,
}

/// One drawing of the track, and what it should show.
#[derive(Debug, Clone)]
pub struct Frame {
    /// The index of its last line.
    pub line: usize,
    /// The turn that printed it; `None` before the race.
    pub turn: Option<usize>,
    /// Each with its square. Empty if the usual lines were printed and nobody was on them.
    pub marks: Vec<(Who, i64)>,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct State {
    pub at: Squares,
    /// Where the last steps were heading.
    pub aim: Squares,
}

/// A crash, a hang or endless output.
#[derive(Debug, Clone)]
pub struct Failure {
    /// What happens, to follow the name of who does it.
    pub what: String,
    pub kind: FaultKind,
    pub part: RacePart,
    pub place: Option<Place>,
    /// Otherwise the race went on without the rest of that method.
    pub fatal: bool,
    /// `None` before the race.
    pub turn: Option<usize>,
}

/// What was running when a failure struck.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RacePart {
    Drawing,
    Move(usize),
    Race,
}

impl Source {
    /// For a claim about a text, which is in the program whatever was typed to make it print that.
    pub fn grounds(&self, otherwise: &Grounds) -> Grounds {
        if let Source::Probe(run) = self { run.grounds() } else { otherwise.clone() }
    }
}

impl Span {
    pub fn of(value: i64) -> Span {
        Span { low: value, high: value }
    }

    pub fn between(low: i64, high: i64) -> Span {
        Span { low: low.min(high), high }
    }

    pub fn exact(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn holds(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// Both squares, if both are known.
pub fn exactly(squares: Squares) -> Option<[i64; 2]> {
    Some([squares[0].exact()?, squares[1].exact()?])
}

impl State {
    pub fn resting(at: Squares) -> State {
        State { at, aim: at }
    }

    pub fn behind_start(&self, racer: usize) -> bool {
        self.at[racer].high.min(self.aim[racer].high) < 1
    }

    pub fn past(&self, racer: usize, square: i64) -> bool {
        self.at[racer].low.max(self.aim[racer].low) > square
    }
}

impl Turn {
    pub fn state(&self) -> State {
        State { at: self.after, aim: self.aim }
    }

    /// The square that a racer left and the one that it was then seen on.
    pub fn stride(&self, racer: usize) -> Option<(i64, i64)> {
        self.before[racer].exact().zip(self.after[racer].exact()).filter(|_| self.seen)
    }
}

impl Race {
    /// Where the racers stood at the end.
    pub fn last(&self) -> State {
        self.turns.last().map_or(State::resting(self.start), Turn::state)
    }

    /// Where they stood after a turn; `None` is the start.
    pub fn after(&self, turn: Option<usize>) -> State {
        turn.map_or(State::resting(self.start), |turn| self.turns.get(turn).map_or(self.last(), Turn::state))
    }

    /// Without a last turn that was not drawn, and so may not have been one.
    pub fn sure_turns(&self) -> usize {
        self.turns.len()
            - usize::from(self.turns.last().is_some_and(|turn| !turn.seen && exactly(turn.after).is_none()))
    }

    pub fn finished(&self) -> bool {
        matches!(self.end, RaceEnd::Finished | RaceEnd::Repeated)
    }

    pub fn fatal(&self) -> Option<&Failure> {
        self.failures.iter().find(|failure| failure.fatal)
    }

    pub fn fails_in(&self, turn: Option<usize>) -> bool {
        self.failures.iter().any(|failure| failure.turn == turn)
    }

    /// Whether the program's own loop ran it, as far as the program chose to.
    pub fn is_over(&self) -> bool {
        !matches!(self.end, RaceEnd::Stopped | RaceEnd::BegunAgain) && self.origin != Origin::Apart
    }
}

/// The indices of the races that the program can really run or, if there is none, of the others: those can still
/// clear it.
pub fn real_or_all(races: &[Race]) -> impl Iterator<Item = usize> + Clone {
    let has_none = races.iter().all(|race| race.grounds.is_err());
    (0..races.len()).filter(move |&index| has_none || races[index].grounds.is_ok())
}

impl Evidence {
    pub fn new(races: Vec<Race>, style: Style, grounds: Grounds) -> Evidence {
        let (odds, pairs) = Default::default();
        Evidence { races, odds, pairs, style, inside: None, is_sharp: false, grounds }
    }

    /// See [`real_or_all`].
    pub fn real_races(&self) -> impl Iterator<Item = &Race> + Clone {
        real_or_all(&self.races).map(|index| &self.races[index])
    }

    pub fn frames(&self) -> impl Iterator<Item = (&Race, &Frame)> + Clone {
        self.real_races().flat_map(|race| race.frames.iter().map(move |frame| (race, frame)))
    }

    pub fn turns(&self) -> impl Iterator<Item = (&Race, usize, &Turn)> + Clone {
        self.real_races().flat_map(|race| race.turns.iter().enumerate().map(move |(at, turn)| (race, at, turn)))
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Race, &Failure)> + Clone {
        self.real_races().flat_map(|race| race.failures.iter().map(move |failure| (race, failure)))
    }
}

impl Odds {
    /// A correct table fails a counted measurement about once in ten million.
    const STANDARD_ERRORS: f64 = 6.0;

    pub fn counted(steps: impl Iterator<Item = i64>) -> Odds {
        let mut chances: BTreeMap<i64, f64> = BTreeMap::new();
        let samples = steps.map(|step| *chances.entry(step).or_default() += 1.0).count();
        chances.values_mut().for_each(|count| *count /= samples as f64);
        Odds { chances, samples: Some(samples as u64), ..Odds::default() }
    }

    pub fn chance(&self, value: i64) -> f64 {
        self.chances.get(&value).copied().unwrap_or(0.0)
    }

    /// How far a measurement may be from `chance`.
    pub fn slack(&self, chance: f64, tolerance: f64) -> f64 {
        let error = self.samples.map_or(0.0, |samples| (chance * (1.0 - chance) / samples.max(1) as f64).sqrt());
        tolerance + Self::STANDARD_ERRORS * error
    }

    pub fn fit(&self, expected: &BTreeMap<i64, f64>, tolerance: f64) -> bool {
        let near = |value: &i64| {
            let wanted = expected.get(value).copied().unwrap_or(0.0);
            (self.chance(*value) - wanted).abs() <= self.slack(wanted, tolerance)
        };
        self.failing <= tolerance && expected.keys().chain(self.chances.keys()).all(near)
    }
}
