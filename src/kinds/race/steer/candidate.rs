//! The clues that a variable is a racer's position: its name, the letter that follows it, the steps that it takes, and
//! whether it keeps a value that is written to it.

use std::collections::BTreeSet;

use super::lab::{RaceLab, Result};
use super::positions::PositionVariable;
use super::trail::Trail;
use crate::engine::probe::{Dice, Run, Setup, TickScript, Watch};
use crate::kinds::race::reading::{Line, Mark, Who, fit_columns};
use crate::kinds::race::spec::Racer;

/// The ticks before which a candidate is written to. Each pair has the same dice, on squares `SHIFT` apart.
const TICKS: i64 = 60;
const SHIFT: i64 = 5;
/// The pairs start from so many different squares, so that a letter has something to follow.
const DIFFERENT_SQUARES: i64 = 7;
/// A mere copy of a position takes the same step in both ticks of a pair only by chance, in fewer pairs than this.
const KEPT_BEYOND_CHANCE: usize = 10;
/// A clue must hold in so many ticks of ten. A wall, a shared square or a faulty row may spoil the others.
const USUALLY: usize = 7;
/// With fewer different squares, a letter that stands still would fit as well as one that follows.
const FEWEST_SQUARES: usize = 4;
/// A run of fewer ticks shows too little to tell a first change from later ones, or a counter from a racer.
const FEW_TICKS: usize = 4;
/// The start of an unsteered run, which has enough frames to follow the letters through.
const SAMPLE_BYTES: usize = 40_000;
/// The chance that is granted to a step which the table lacks, so that one wrong row does not rule a racer out.
const CHANCE_OF_A_WRONG_STEP: f64 = 0.003;
/// Steps that are likelier for one racer by less than this, as a mean logarithm, fit both alike.
const CLEARLY_LIKELIER: f64 = 0.02;
/// A name counts if it starts with so many letters of the racer's, as `torPos` does.
const NAME_LETTERS: usize = 3;

// The clues that it is a position at all weigh more than those that tell whose it is.
const VOTES_IF_ANY_LETTER_FOLLOWS: f64 = 3.0;
const VOTES_IF_IT_HOLDS_STATE: f64 = 2.0;
const VOTES_IF_A_TRAIL_SHOWS_IT: f64 = 2.0;
/// A counter holds state too, so this takes those votes away again, and a little more.
const VOTES_IF_IT_COUNTS_TICKS: f64 = -2.5;
/// For the racer's name, its letter and its win. Any two such clues outvote a third that a fault has falsified.
const VOTES_FOR_A_RACER: f64 = 1.0;
/// In a tie between two clues, the steps win and the moving method loses: a line is easily copied into the wrong one.
const VOTES_FOR_FITTING_STEPS: f64 = 1.1;
const VOTES_FOR_THE_MOVING_METHOD: f64 = 0.8;

pub struct PositionCandidate {
    pub variable: PositionVariable,
    /// Whether it changed after the first tick of the unsteered run, and where it ended.
    pub changes: bool,
    pub last_square: Option<i64>,
    keeps_values: bool,
    /// Whether it keeps them in some ticks, which no mere copy of a position does.
    sometimes_keeps: bool,
    /// Whether a letter follows it by steps that the racer's table does not have. Then it is the faulty position
    /// itself, and no copy of a sound one.
    takes_wrong_steps: bool,
    counts_ticks: bool,
    /// The rest are by racer.
    shown_by_trail: [bool; 2],
    named: [bool; 2],
    followed: [bool; 2],
    /// The mean logarithm of the chance of its steps.
    fit: [f64; 2],
    /// Whether it was ahead when this racer was announced as the winner.
    pub won: [bool; 2],
    pub moved_by: [bool; 2],
}

/// An unsteered run in which every variable was watched, with the start of its output.
pub struct WatchedRun<'r> {
    run: &'r Run,
    lines: Vec<Line>,
    /// How many ticks those lines cover.
    ticks_read: usize,
    trails: [Option<Trail>; 2],
}

impl<'r> WatchedRun<'r> {
    pub fn new(lab: &RaceLab, setup: &Setup, run: &'r Run) -> Self {
        // What a drawing printed before it failed tells little.
        let is_drawing_left_out = lab.roles.draw.is_some_and(|method| setup.muted.contains(&method));
        let bytes = if is_drawing_left_out { 0 } else { SAMPLE_BYTES };
        let lines = lab.reader.lines(&run.output[..run.output.floor_char_boundary(bytes)]);
        let ticks_read = lines.last().map_or(0, |last| run.ticks.partition_point(|tick| tick.offset <= last.offset));
        let trails = [0, 1].map(|racer| Trail::of(lab.spec, &lines, racer));
        WatchedRun { run, lines, ticks_read, trails }
    }

    /// Whether the pair that won the vote can be taken for the positions.
    pub fn bears_out(&self, pair: [&PositionCandidate; 2]) -> bool {
        // A lead or a total also keeps its value, but letters that race by the rules do not follow it.
        let goes_its_own_way = |racer: usize| {
            self.trails.iter().all(Option::is_some)
                && self.trails[racer].as_ref().is_some_and(Trail::is_long_enough)
                && pair.iter().all(|candidate| !candidate.shown_by_trail[racer])
        };
        let is_believable = |racer: usize| {
            let (own, is_followed) = (pair[racer], pair[racer].followed.contains(&true));
            match own.changes {
                true => own.holds_state() && !own.counts_ticks || is_followed || own.keeps_values && own.named[racer],
                false => self.stands_still(racer) || (own.named[racer] || is_followed) && self.stands_still(1 - racer),
            }
        };
        let can_be_written = pair.iter().any(|one| one.keeps_values || one.sometimes_keeps);
        can_be_written && (0..2).all(|racer| is_believable(racer) && !goes_its_own_way(racer))
    }

    fn stands_still(&self, racer: usize) -> bool {
        let marks = self.lines.iter().flat_map(|line| &line.marks).filter(|mark| mark.who == Who::Racer(racer));
        marks.map(|mark| mark.column).collect::<BTreeSet<_>>().len() < FEWEST_SQUARES
    }

    /// Whether the racer's letter follows these squares, drawn either before or after the tick's move.
    fn letter_follows(&self, racer: usize, squares: &[i64]) -> bool {
        (0..2).any(|ahead| {
            let read = &squares[ahead..self.ticks_read.clamp(ahead, squares.len())];
            letter_follows(self.run, &self.lines, racer, read)
        })
    }

    fn has_a_wrong_step(&self, lab: &RaceLab, racer: usize, squares: &[i64]) -> bool {
        // A step that ends near an end of the track may have been cut short there.
        let (table, middle) = (lab.spec.racer(racer).step_odds(), 3..lab.spec.race.squares - 1);
        let is_wrong =
            |pair: &[i64]| pair[0] >= 1 && middle.contains(&pair[1]) && !table.contains_key(&(pair[1] - pair[0]));
        squares[..self.ticks_read.min(squares.len())].windows(2).any(is_wrong)
    }
}

impl PositionCandidate {
    /// Gathers the clues from `watched`, in which the variable had `values`, and from a run in which it is written to.
    pub fn examine(lab: &mut RaceLab, setup: &Setup, watched: &WatchedRun, path: &str, values: &[i64]) -> Result<Self> {
        let direction = if values[0] > lab.spec.race.squares / 2 { -1 } else { 1 };
        let mut variable = PositionVariable { path: path.to_owned(), direction, origin: values[0], is_drawn: false };
        let squares: Vec<i64> = values.iter().map(|&value| variable.square(value)).collect();
        let varies = |values: &[i64]| values.windows(2).any(|pair| pair[0] != pair[1]);

        let (run, placed) = write_before_each_tick(lab, setup, &variable)?;
        let reached: Vec<i64> =
            run.ticks.iter().skip(1).map_while(|tick| Some(variable.square(tick.values[0]?))).collect();
        let steps: Vec<i64> = reached.iter().zip(&placed).map(|(to, from)| to - from).collect();
        let (kept, pairs) = (steps.chunks_exact(2).filter(|pair| pair[0] == pair[1]).count(), steps.len() / 2);
        let keeps_values = pairs > 0 && kept * 10 >= pairs * USUALLY;

        let lines = lab.reader.read_runs(&[&run]).remove(0);
        // Writing to a position leaves stale letters in a track array, so the unsteered run has its say too.
        let followed = [0, 1].map(|racer| {
            [&placed, &reached].iter().any(|squares| letter_follows(&run, &lines, racer, squares))
                || keeps_values && watched.letter_follows(racer, &squares)
        });
        let shown_by_trail =
            watched.trails.each_ref().map(|trail| trail.as_ref().is_some_and(|trail| trail.shows(&squares)));
        variable.is_drawn = followed.contains(&true) || shown_by_trail.contains(&true);
        let steps_wrongly =
            |racer| watched.has_a_wrong_step(lab, racer, &squares) && watched.letter_follows(racer, &squares);
        Ok(PositionCandidate {
            changes: varies(&values[1..]) || values.len() < FEW_TICKS && varies(values),
            last_square: squares.last().copied(),
            keeps_values,
            sometimes_keeps: kept >= KEPT_BEYOND_CHANCE,
            takes_wrong_steps: !keeps_values && (0..2).any(steps_wrongly),
            counts_ticks: keeps_values
                && steps.len() > FEW_TICKS
                && steps.iter().all(|&step| step == steps[0] && step != 0),
            shown_by_trail,
            named: [0, 1].map(|racer| is_named_after(lab, path, lab.spec.racer(racer))),
            followed,
            fit: [0, 1].map(|racer| mean_ln_chance(lab.spec.racer(racer), &steps)),
            won: [false; 2],
            moved_by: [false; 2],
            variable,
        })
    }

    /// For its being this racer's position. The mean chance of its steps, which is below one vote, breaks ties.
    pub fn votes(&self, racer: usize) -> f64 {
        let clues = [
            (self.followed.contains(&true), VOTES_IF_ANY_LETTER_FOLLOWS),
            (self.holds_state(), VOTES_IF_IT_HOLDS_STATE),
            (self.shown_by_trail.contains(&true), VOTES_IF_A_TRAIL_SHOWS_IT),
            (self.counts_ticks, VOTES_IF_IT_COUNTS_TICKS),
            (self.named[racer], VOTES_FOR_A_RACER),
            (self.followed[racer], VOTES_FOR_A_RACER),
            (self.won[racer], VOTES_FOR_A_RACER),
            (self.changes && self.fit[racer] > self.fit[1 - racer] + CLEARLY_LIKELIER, VOTES_FOR_FITTING_STEPS),
            (self.moved_by[racer], VOTES_FOR_THE_MOVING_METHOD),
        ];
        clues.iter().filter(|(holds, _)| *holds).map(|(_, votes)| votes).sum::<f64>() + self.fit[racer].exp()
    }

    fn holds_state(&self) -> bool {
        self.keeps_values || self.sometimes_keeps || self.takes_wrong_steps
    }
}

/// Returns the run, and the squares that were written. They lie clear of the start, and far from any finish.
fn write_before_each_tick(lab: &mut RaceLab, setup: &Setup, variable: &PositionVariable) -> Result<(Run, Vec<i64>)> {
    let square = |tick: i64| lab.spec.race.squares / 6 + tick / 2 % DIFFERENT_SQUARES + tick % 2 * SHIFT;
    let placed: Vec<i64> = (0..TICKS).map(square).collect();
    let script = |(tick, &square): (i64, &i64)| TickScript {
        values: vec![Some(variable.value(square))],
        dice: Dice::seeded(tick / 2),
    };
    let setup = Setup { watch: Watch::Paths(vec![variable.path.clone()]), ..setup.clone() };
    Ok((lab.run(lab.script(&setup, (0..).zip(&placed).map(script).collect()))?, placed))
}

fn mean_ln_chance(racer: &Racer, steps: &[i64]) -> f64 {
    let table = racer.step_odds();
    let logs = steps.iter().map(|step| (table.get(step).copied().unwrap_or(0.0) + CHANCE_OF_A_WRONG_STEP).ln());
    if steps.is_empty() { f64::MIN } else { logs.sum::<f64>() / steps.len() as f64 }
}

/// Whether, tick after tick, a racer's letter is drawn at a fixed distance from `squares`.
fn letter_follows(run: &Run, lines: &[Line], racer: usize, squares: &[i64]) -> bool {
    let ticks = squares.len().min(run.ticks.len().saturating_sub(1));
    let mut marks: Vec<(usize, &Mark)> = Vec::new();
    for line in lines {
        let tick = run.ticks.partition_point(|tick| tick.offset <= line.offset).wrapping_sub(1);
        let own = line.marks.iter().filter(|mark| tick < ticks && mark.who != Who::Racer(1 - racer));
        // A label may hold the letter too, so the last two on the line are tried.
        marks.extend(own.rev().take(2).map(|mark| (tick, mark)));
    }
    let agreeing = |after_label: bool| {
        let column = |mark: &Mark| mark.column - i64::from(after_label) * mark.label;
        fit_columns(&Vec::from_iter(marks.iter().map(|(tick, mark)| (squares[*tick], column(mark))))).2
    };
    BTreeSet::from_iter(&squares[..ticks]).len() >= FEWEST_SQUARES
        && agreeing(false).max(agreeing(true)) * 10 >= ticks * USUALLY
}

/// Whether a word of the variable's path is the racer's letter, or starts like one of its names.
pub fn is_named_after(lab: &RaceLab, path: &str, racer: &Racer) -> bool {
    let path = path.strip_prefix(&lab.program.race_class).unwrap_or(path);
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(path.chars()).zip(path.chars()) {
        if letter.is_uppercase() && !before.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    let start = |text: &str| text.to_lowercase().chars().take(NAME_LETTERS).collect::<String>();
    let known: Vec<String> =
        racer.aliases.iter().chain([&racer.name, &racer.letter.to_string()]).map(|name| start(name)).collect();
    spaced.split(|letter: char| !letter.is_alphabetic()).any(|word| known.contains(&start(word)))
}
