//! The races of one program under one reading, and what is found in them.

use super::course::{Course, Reading, Shared, Spot};
use super::layout::{Flaw, Layout};
use super::races::Race;
use super::table::Table;
use super::{boundaries, drawing, endings, failures, finish, moves, timing};
use crate::core::report::RacerOdds;
use crate::core::{Charge, Rule};
use crate::kinds::race::rules::boundaries::{START_SQUARE, START_WALL};
use crate::kinds::race::rules::output::FRAME_MISSING;
use crate::kinds::race::spec::RaceSpec;

pub struct Case<'a> {
    pub spec: &'a RaceSpec,
    pub layout: &'a Layout,
    pub reading: Reading,
    pub tables: [Table; 2],
    pub courses: Vec<Course<'a>>,
}

#[derive(Default)]
pub struct Findings {
    pub charges: Vec<Charge>,
    /// Why the positions cannot be followed, if they cannot.
    pub illegible: Option<&'static str>,
    /// For each racer, the number of moves counted, if that is too few to clear its odds.
    pub too_few: [Option<u64>; 2],
    pub odds: Vec<RacerOdds>,
    pub notes: Vec<String>,
}

impl Findings {
    pub fn has(&self, rules: &[&Rule]) -> bool {
        self.charges.iter().any(|charge| rules.iter().any(|rule| rule.id == charge.rule.id))
    }

    /// One cause seen in several places is one finding.
    pub fn once(&mut self, rule: &'static Rule, message: impl Into<String>, locate: impl FnOnce(Charge) -> Charge) {
        if !self.has(&[rule]) {
            self.charges.push(locate(rule.charge(crate::core::Witness::PROVEN, message)));
        }
    }
}

impl<'a> Case<'a> {
    pub fn new(spec: &'a RaceSpec, layout: &'a Layout, races: &'a [Race<'a>], reading: Reading) -> Self {
        let tables = Table::of(spec);
        let courses = races.iter().map(|race| Course::new(race, &reading, &tables, spec.race.squares)).collect();
        Self { spec, layout, reading, tables, courses }
    }

    pub fn name(&self, racer: usize) -> &str {
        &self.spec.racer(racer).name
    }

    /// The first course, frame and racer with a spot that is `wanted`.
    pub fn find(&self, wanted: impl Fn(Spot) -> bool) -> Option<(&Course<'a>, usize, usize)> {
        self.courses.iter().find_map(|course| course.find(&wanted).map(|(frame, racer)| (course, frame, racer)))
    }

    /// The first course and frame with a flaw that is `wanted`.
    pub fn find_flaw(&self, wanted: impl Fn(Flaw) -> bool) -> Option<(&Course<'a>, usize, Flaw)> {
        self.courses.iter().find_map(|course| {
            let mut flaws = course.race.frames.iter().enumerate().filter_map(|(at, frame)| Some((at, frame.flaw?)));
            flaws.find(|(_, flaw)| wanted(*flaw)).map(|(at, flaw)| (course, at, flaw))
        })
    }

    /// Whether a fault of its own hides some frames from us, so that the ticks cannot be counted.
    pub fn loses_frames(&self, found: &Findings) -> bool {
        found.has(&[&START_WALL, &START_SQUARE]) && self.find(|spot| spot == Spot::Behind).is_some()
            || found.has(&[&FRAME_MISSING]) && found.too_few == [Some(0); 2]
            || self.reading.shared == Shared::Hidden && self.find(|spot| spot == Spot::Unclear).is_some()
    }

    /// Causes come before their echoes, so that each check can see what the earlier ones found.
    fn findings(&self) -> Findings {
        let mut found = Findings::default();
        drawing::check(self, &mut found);
        if found.illegible.is_some() {
            failures::check(self, &self.tables, &mut found);
            return found;
        }
        let steps = moves::Steps::measure(self);
        let tables = steps.as_played(&self.tables);
        let finish = if timing::draws_some_ticks_only(self, &steps) {
            self.spec.race.squares
        } else {
            finish::own_finish(self, &tables, &mut found)
        };
        timing::check_frames(self, &steps, &mut found);
        let sound = moves::check(self, &steps, finish, &mut found);
        boundaries::check(self, &tables, sound, finish, &mut found);
        endings::check(self, &tables, finish, &mut found);
        failures::check(self, &tables, &mut found);
        timing::check_time(self, finish, &mut found);
        found
    }
}

fn plain_reading(layout: &Layout) -> Reading {
    let (origin, cell) = (layout.leftmost as i64, layout.cell as i64);
    Reading { origin, cell, swapped: false, pushes: [false; 2], shared: Shared::Marked }
}

/// The findings under the reading that needs the fewest. A margin is free, so any that explains the output will do;
/// a fault of the drawing is believed only if it explains more faults than itself.
pub fn judge(spec: &RaceSpec, layout: &Layout, races: &[Race]) -> Findings {
    let mut reading = plain_reading(layout);
    if !layout.marks_shared {
        reading.shared = drawing::shared_style(&Case::new(spec, layout, races, reading));
    }
    let reach = Table::of(spec).iter().map(|table| table.ahead).max().unwrap_or(0);
    let first_column = races.iter().find_map(|race| race.frames[0].columns.into_iter().flatten().min());
    let margins = |best: Reading| -> Vec<Reading> {
        let left =
            (1..=reach).map(|squares| layout.leftmost as i64 - squares * best.cell).filter(|&origin| origin >= 0);
        let origins = left.chain(first_column.map(|column| column as i64)).chain([layout.leftmost as i64 + best.cell]);
        origins.map(|origin| Reading { origin, ..best }).collect()
    };
    let widest = layout.widest_cell as i64;
    let cells = |best: Reading| -> Vec<Reading> {
        (1..=widest).filter(|cell| widest % cell == 0).map(|cell| Reading { cell, ..best }).collect()
    };
    let variations: [&dyn Fn(Reading) -> Vec<Reading>; 5] = [
        &|best| [Shared::Marked, Shared::Elsewhere].map(|shared| Reading { shared, ..best }).to_vec(),
        &|best| vec![Reading { swapped: true, ..best }],
        &|best| [[true, false], [false, true], [true, true]].map(|pushes| Reading { pushes, ..best }).to_vec(),
        &cells,
        &margins,
    ];
    let cost = |found: &Findings| found.charges.len() + 9 * usize::from(found.illegible.is_some());
    let mut best = Case::new(spec, layout, races, reading).findings();
    // A short race may never touch the first square, or an odd one.
    let mut free = cells(reading).into_iter().flat_map(|wider| [wider].into_iter().chain(margins(wider)));
    let clean =
        |other: Reading| Some(Case::new(spec, layout, races, other).findings()).filter(|found| cost(found) == 0);
    if cost(&best) > 0
        && widest > 1
        && let Some(found) = free.find_map(clean)
    {
        return found;
    }
    // Margins come first as well as last, for a wrong one would make any other guess look bad.
    for vary in [variations[4]].into_iter().chain(variations) {
        for other in vary(reading) {
            if !best.charges.is_empty() && other != reading {
                let found = Case::new(spec, layout, races, other).findings();
                if cost(&found) < cost(&best) {
                    (reading, best) = (other, found);
                }
            }
        }
    }
    best
}
