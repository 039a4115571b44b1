//! Counts each racer's steps and holds them to its table.

use std::collections::BTreeMap;

use super::case::{Case, Findings};
use super::course::{Course, Shared, Spot};
use super::layout::Flaw;
use super::statistics::{Counts, OddsTest, Shortfall, are_dependent};
use super::table::Table;
use crate::core::Charge;
use crate::kinds::race::rules::drawing::LETTER_MISSING;
use crate::kinds::race::rules::moves::{MOVE_BROKEN, MOVE_ODDS, odds_table, wrong_rows};
use crate::kinds::race::rules::race::{RACER_NOT_MOVED, RACES_ON, SHARED_DRAW};

/// With this many moves, a 10-point shift in one share is caught 99 times in 100.
pub const ENOUGH_MOVES: u64 = 3200;

/// The moves that neither end of the track could have changed. They are chosen by the squares before the move,
/// never by its outcome, so that the choice cannot bend the odds.
pub struct Steps {
    pub counts: [Counts; 2],
    /// The ticks in which both racers' moves count.
    pairs: Vec<[i64; 2]>,
    /// For each racer, the first step that is not in its table.
    pub illegal: [Option<Illegal>; 2],
}

#[derive(Clone, Copy)]
pub struct Illegal {
    course: usize,
    frame: usize,
    from: i64,
    to: i64,
}

impl Steps {
    pub fn measure(case: &Case) -> Self {
        Self::before(case, case.spec.race.squares)
    }

    fn before(case: &Case, finish: i64) -> Self {
        let mut steps = Self { counts: Default::default(), pairs: Vec::new(), illegal: [None; 2] };
        let meeting_range = case.tables.iter().map(|table| table.back.max(table.ahead)).sum::<i64>() + 1;
        // A frame in which both have fallen off the start may be lost to us.
        let falls_off = case.find(|spot| spot == Spot::Behind).is_some();
        for (index, course) in case.courses.iter().enumerate() {
            for (frame, before, after) in course.ticks() {
                // A shared square that is drawn wrongly would hide some outcomes and not others.
                let apart = matches!(before, [Some(a), Some(b)] if (a - b).abs() > meeting_range);
                if case.reading.shared != Shared::Marked && !apart {
                    continue;
                }
                let counted = [0, 1].map(|racer| {
                    let (table, from, to) = (&case.tables[racer], before[racer]?, after[racer]?);
                    let other_is_home = is_home(course.spots[frame][1 - racer], finish);
                    let clear = from - table.back >= 1 && from + table.ahead < finish;
                    // Near the ends, only a step that no wall could have made is the move's fault.
                    let by_wall = from - table.back < 1 && (to <= from.max(2) || falls_off)
                        || from + table.ahead >= finish && to >= from
                        || from >= finish;
                    if !other_is_home && !by_wall && !table.odds.contains_key(&(to - from)) {
                        steps.illegal[racer].get_or_insert(Illegal { course: index, frame, from, to });
                    }
                    (clear && !other_is_home).then_some(to - from)
                });
                for (counts, step) in steps.counts.iter_mut().zip(counted) {
                    step.into_iter().for_each(|step| *counts.entry(step).or_default() += 1);
                }
                steps.pairs.extend(counted[0].zip(counted[1]).map(<[i64; 2]>::from));
            }
        }
        steps
    }

    pub fn total(&self, racer: usize) -> u64 {
        self.counts[racer].values().sum()
    }

    /// The tables with every step added that the program really makes, so that a wrong step has no echoes.
    pub fn as_played(&self, tables: &[Table; 2]) -> [Table; 2] {
        [0, 1].map(|racer| {
            let mut odds = tables[racer].odds.clone();
            let illegal = self.illegal[racer].map(|step| step.to - step.from);
            for step in self.counts[racer].keys().copied().chain(illegal) {
                odds.entry(step).or_default();
            }
            Table::new(odds)
        })
    }
}

pub fn is_home(spot: Spot, finish: i64) -> bool {
    spot == Spot::Beyond || spot.square().is_some_and(|square| square >= finish)
}

/// Returns for each racer whether nothing is wrong with its moves.
pub fn check(case: &Case, steps: &Steps, finish: i64, found: &mut Findings) -> [bool; 2] {
    let short_track = (finish < case.spec.race.squares).then(|| Steps::before(case, finish));
    let steps = short_track.as_ref().unwrap_or(steps);
    let frames = case.courses.iter().flat_map(|course| &course.race.frames);
    let skipped = frames.clone().filter(|frame| frame.flaw == Some(Flaw::Skipped)).count();
    if skipped * 100 > frames.count() || super::timing::draws_some_ticks_only(case, steps) {
        found.too_few = [Some(0); 2];
        return [false; 2];
    }
    let sound = [0, 1].map(|racer| {
        let (rules, samples) = (case.spec.racer(racer), steps.total(racer));
        let share = |(&step, &count): (&i64, &u64)| (step, count as f64 / samples as f64);
        let measured: BTreeMap<i64, f64> = steps.counts[racer].iter().map(share).collect();
        if samples > 0 {
            found.odds.push(odds_table(rules, &measured, Some(samples)));
        }
        found.too_few[racer] = (samples < ENOUGH_MOVES).then_some(samples);
        let hidden_by_drawing = found.has(&[&LETTER_MISSING]) && steps.illegal[racer].is_none();
        let fault =
            stuck(case, racer).or_else(|| wrong_odds(case, steps, racer, &measured).filter(|_| !hidden_by_drawing));
        let sound = fault.is_none();
        found.charges.extend(fault.map(|charge| charge.paid_by(&rules.item)));
        sound
    });
    if are_dependent(&steps.pairs) {
        let message = format!(
            "{}'s step gives away {}'s in the same tick, over {} ticks: one random number moves both",
            case.name(0),
            case.name(1),
            steps.pairs.len()
        );
        found.once(&SHARED_DRAW, message, |charge| {
            case.courses[0].at_frame(case.spec, charge, case.courses[0].spots.len() - 1)
        });
    }
    let stops = !found.has(&[&RACES_ON]);
    (0..2).filter(|&racer| sound[racer] && stops).for_each(|racer| check_last_tick(case, racer, finish, found));
    sound
}

fn stuck(case: &Case, racer: usize) -> Option<Charge> {
    let mut leaves = Shortfall::default();
    let mut squares =
        case.courses.iter().flat_map(Course::ticks).map(|(_, before, after)| (before[racer], after[racer]));
    let never_moves = squares.all(|(before, after)| {
        before.into_iter().for_each(|from| leaves.record(case.tables[racer].chance(from, |to| to != from), false));
        before.is_some() && before == after
    });
    (never_moves && leaves.is_proven()).then(|| {
        let course = &case.courses[0];
        let charge =
            MOVE_BROKEN.charge(crate::core::Witness::PROVEN, format!("{} never leaves its square", case.name(racer)));
        course.at_frame(case.spec, charge, course.spots.len() - 1)
    })
}

fn wrong_odds(case: &Case, steps: &Steps, racer: usize, measured: &BTreeMap<i64, f64>) -> Option<Charge> {
    let (rules, samples) = (case.spec.racer(racer), steps.total(racer));
    if steps.illegal[racer].is_none() && !OddsTest::new(rules).refuted_by(&steps.counts[racer]) {
        return None;
    }
    let error = |chance: f64| (chance * (1.0 - chance) / samples.max(1) as f64).sqrt();
    let rows = wrong_rows(rules, measured, |chance| 4.0 * error(chance));
    let rows = if samples >= ENOUGH_MOVES { rows } else { Vec::new() };
    let names: Vec<_> = rows.iter().map(|row| format!("\"{}\"", row.name)).collect();
    let advice = if names.is_empty() { String::new() } else { format!("; look at {}", names.join(" and ")) };
    let name = &rules.name;
    let charge = if let Some(Illegal { course, frame, from, to }) = steps.illegal[racer] {
        let step = to - from;
        let message = format!("{name} goes from square {from} to {to}, a step of {step:+} that no move allows{advice}");
        case.courses[course].at_frame(case.spec, MOVE_ODDS.charge(crate::core::Witness::PROVEN, message), frame)
    } else {
        let got = |step: &i64| measured.get(step).copied().unwrap_or(0.0);
        let off = |(step, chance): &(&i64, &f64)| (got(step) - **chance).abs() / error(**chance);
        let (step, chance) = case.tables[racer].odds.iter().max_by(|a, b| off(a).total_cmp(&off(b)))?;
        let (expected, actual) = (format!("{:.1}%", chance * 100.0), format!("{:.1}%", got(step) * 100.0));
        let message =
            format!("{name} steps {step:+} in {actual} of {samples} moves; the table gives {expected}{advice}");
        MOVE_ODDS
            .charge(crate::core::Witness::PROVEN, message)
            .compare(format!("{step:+} in {expected}"), format!("{step:+} in {actual}"))
    };
    Some(charge.times(rows.len().max(1) as f64).racer(name))
}

/// A loop that stops as soon as the first mover is home leaves the other out of the last tick.
fn check_last_tick(case: &Case, racer: usize, finish: i64, found: &mut Findings) {
    let (table, mut moves, mut example) = (&case.tables[racer], Shortfall::default(), None);
    let mut impossible = false;
    for course in &case.courses {
        if let [.., before, after] = course.spots[..]
            && is_home(after[1 - racer], finish)
            && !is_home(before[1 - racer], finish)
            && let (Spot::On(from), Spot::On(to)) = (before[racer], after[racer])
        {
            moves.record(table.chance(from, |to| to != from), to != from);
            if to == from && !impossible {
                impossible = from < finish && !table.landings(from).any(|square| square == from);
                example = Some(course);
            }
        }
    }
    if let Some(course) = example.filter(|_| impossible || moves.is_proven()) {
        let message =
            format!("{} does not move in the tick in which {} finishes", case.name(racer), case.name(1 - racer));
        found.once(&RACER_NOT_MOVED, message, |charge| course.at_ending(case.spec, charge));
    }
}
