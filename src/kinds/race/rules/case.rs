//! The evidence on one program, and the words in which rules speak of it.

use super::course::OwnFinish;
use super::java::Java;
use crate::core::Place;
use crate::core::prose::on_square;
use crate::kinds::race::evidence::{Evidence, Inside, Origin, Race, Source, State};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::table::StepTable;

pub struct RaceCase<'a> {
    pub spec: &'a RaceSpec,
    pub evidence: &'a Evidence,
    pub java: Option<Java<'a>>,
    pub tables: [StepTable; 2],
    pub course: OwnFinish,
}

/// An end of the track that a racer has gone past.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TrackEnd {
    Start(usize),
    Finish(usize),
}

impl<'a> RaceCase<'a> {
    pub fn new(spec: &'a RaceSpec, evidence: &'a Evidence, java: Option<Java<'a>>) -> Self {
        let course = OwnFinish::of(spec, evidence, java.and_then(|java| java.track_constant()));
        RaceCase { spec, evidence, java, tables: StepTable::of(spec), course }
    }

    pub fn inside(&self) -> Option<&'a Inside> {
        self.evidence.inside.as_ref()
    }

    /// The races that the program's own loop ran, the real ones first.
    pub fn looped(&self) -> impl Iterator<Item = &'a Race> + Clone {
        let forced = self.evidence.races.iter().filter(|race| race.grounds.is_err());
        self.evidence
            .races
            .iter()
            .filter(|race| race.grounds.is_ok())
            .chain(forced)
            .filter(|race| race.origin != Origin::Apart)
    }

    /// Whether most frames leave no doubt where the racers are.
    pub fn is_legible(&self) -> bool {
        /// Two lanes may each hold a letter and the shared mark.
        const MOST_MARKS: usize = 4;
        let is_clear = |state: &State| {
            (0..2).all(|racer| {
                state.at[racer].exact().is_some()
                    || state.behind_start(racer)
                    || state.at[racer].low >= self.course.last
            })
        };
        let frames = self.evidence.frames().filter(|(_, frame)| !frame.marks.is_empty());
        let follows_positions = self.inside().is_none_or(|inside| inside.is_drawn);
        self.evidence.is_sharp
            || follows_positions
                && frames.clone().filter(|(_, frame)| frame.marks.len() <= MOST_MARKS && is_clear(&frame.state)).count()
                    * 2
                    > frames.count()
    }

    pub fn edge(&self, state: &State) -> Option<TrackEnd> {
        let past = (0..2).find(|&racer| state.past(racer, self.course.finish[racer].min(self.course.last)));
        past.map(TrackEnd::Finish).or((0..2).find(|&racer| state.behind_start(racer)).map(TrackEnd::Start))
    }

    /// A tick may draw its own result or that of the tick before.
    pub fn edge_in(&self, race: &Race, turn: Option<usize>) -> Option<TrackEnd> {
        let before = turn.and_then(|turn| turn.checked_sub(1));
        self.edge(&race.after(turn)).or_else(|| self.edge(&race.after(before)))
    }

    /// "the tortoise"
    pub fn the(&self, racer: usize) -> String {
        format!("the {}", self.spec.racer(racer).name.to_lowercase())
    }

    /// "The tortoise"
    pub fn titled(&self, racer: usize) -> String {
        self.the(racer).replacen('t', "T", 1)
    }

    pub fn standing(&self, state: &State) -> String {
        let [first, second] = state.at.map(|span| match span.exact() {
            Some(square) => on_square(square),
            None if span.low >= self.course.last => on_square(span.low),
            None => format!("near square {}", span.low.midpoint(span.high).max(1)),
        });
        if first == second {
            format!("both are {first}")
        } else {
            format!("{} is {first} and {} {second}", self.the(0), self.the(1))
        }
    }

    /// Says how the program's numbers differ from the squares in a message.
    pub fn numbering(&self) -> String {
        let first = self.inside().map(|inside| inside.first_value).filter(|&value| value != 1);
        first.map_or(String::new(), |value| format!(" (your position {value} is square 1)"))
    }

    /// Begins a sentence about a racer's move.
    pub fn mover(&self, racer: usize) -> String {
        let named = self.java.and_then(|java| Some(java.name(java.study.roles.moves[racer]?).to_owned()));
        named.unwrap_or_else(|| format!("{}'s move", self.titled(racer)))
    }

    /// Begins a sentence about the drawing.
    pub fn drawer(&self) -> String {
        self.java
            .and_then(|java| Some(java.name(java.study.roles.draw?).to_owned()))
            .unwrap_or_else(|| "The drawing".to_owned())
    }

    pub fn loop_place(&self) -> Option<Place> {
        self.java?.loop_place()
    }

    pub fn move_place(&self, racer: usize) -> Option<Place> {
        self.java.and_then(|java| java.place_of(java.study.roles.moves[racer]))
    }

    pub fn drawing_place(&self) -> Option<Place> {
        self.java.and_then(|java| java.place_of(java.study.roles.draw))
    }

    pub fn position_place(&self, racer: usize) -> Option<Place> {
        self.java?.variable_place(self.inside().map_or("", |inside| &inside.variables[racer]))
    }

    /// The statement that printed a line, or the line itself in a transcript.
    pub fn printed_at(&self, race: &Race, line: usize) -> Option<Place> {
        let line = race.lines.get(line)?;
        match &race.source {
            Source::Probe(run) => self.java?.program.place_of(run.printed_by(line.offset)),
            Source::File(name) => Some(Place { file: name.to_string(), line: line.number }),
            Source::Command(_) => None,
        }
    }
}

pub fn signed(step: i64) -> String {
    if step > 0 { format!("+{step}") } else { step.to_string() }
}

pub fn percent(chance: f64) -> String {
    format!("{}%", (chance * 1e5).round() / 1e3)
}
