//! Finds the line that a difference from the solution goes back to. Where that is not known, there is none.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::experiments::FactLab;
use super::guide::{Choice, Guide};
use super::interpret::Interpretation;
use super::mismatch::{Mismatch, MismatchKind};
use super::odds::Gap;
use super::reading::FactReading;
use crate::core::Place;
use crate::engine::contrast::{Contrast, Turn, turns};
use crate::engine::probe::{Passage, SpotKind};
use crate::engine::runner::{Result, RunPlan};

/// How many runs are traced, to be set against a faulty one or to find the branches behind wrong odds.
const SOUND_RUNS: usize = 40;
const FAULTY_RUNS: usize = 4;
const THROWS: u64 = 48;

/// A run, with the code that it passed.
struct Traced {
    reading: Rc<FactReading>,
    passages: Vec<Passage>,
    /// How many of its facts are right.
    right: usize,
}

impl Traced {
    fn new(lab: &mut FactLab, reading: &Rc<FactReading>, right: usize) -> Result<Traced> {
        let passages = lab.player.trace(&reading.transcript.plan)?.map(|run| run.trace).unwrap_or_default();
        Ok(Traced { reading: reading.clone(), passages, right })
    }

    /// What it passed before it had printed this fact, with so many dice rolled.
    fn before(&self, index: usize, dice: std::ops::RangeInclusive<usize>) -> &[Passage] {
        let line = self.reading.transcript.lines.get(self.reading.facts[index].line);
        let is_in_time = |own: &Passage| own.dice <= *dice.end() && line.is_none_or(|line| own.offset < line.end);
        let passages = &self.passages[..self.passages.partition_point(is_in_time)];
        &passages[passages.partition_point(|own| own.dice < *dice.start())..]
    }

    /// From the last die of the fact before this one: where it was decided what comes next.
    fn deciding(&self, index: usize) -> &[Passage] {
        let dice = self.reading.facts[index.saturating_sub(1)].dice;
        self.before(index, dice..=dice)
    }

    /// From this fact's first die, or the last before it: where its value was made.
    fn making(&self, index: usize) -> &[Passage] {
        let dice = self.reading.facts[index].dice;
        self.before(index, dice - self.reading.dice_for(index).saturating_sub(1)..=dice)
    }
}

pub fn of_mismatch(
    lab: &mut FactLab,
    guide: &Guide,
    found: &Interpretation,
    mismatch: &Mismatch,
    kind: &MismatchKind,
) -> Result<Option<Place>> {
    let (program, at, any_order) = (lab.player.runner.program, mismatch.at, lab.lexicon.spec.any_order);
    let (faulty, sound) = (Traced::new(lab, &mismatch.reading, at)?, sound_runs(lab, guide, found)?);
    let mut contrast = Contrast::new(program);
    for run in &sound {
        match run.right == run.reading.facts.len() {
            true => contrast.add_sound(&run.passages),
            false if any_order => {}
            false => contrast.add_sound(run.before(run.right - 1, 0..=run.reading.facts[run.right - 1].dice)),
        }
    }
    let is_a_number = matches!(kind, MismatchKind::Wrong(_)) && !mismatch.got().said.numbers().is_empty();
    let own = match (any_order, is_a_number) {
        (true, _) => faulty.before(at, 0..=usize::MAX),
        (_, true) => faulty.making(at),
        _ => faulty.deciding(at),
    };
    if is_a_number && mismatch.dice_between() == 0 {
        return origin(lab, found, mismatch, &contrast);
    } else if is_a_number {
        // After a test, the last die is the one that the chosen branch has rolled.
        let is_rolled_in_a_branch = turns(program, faulty.before(at, 0..=mismatch.got().dice - 1)).len()
            > turns(program, faulty.before(at, 0..=mismatch.got().dice - mismatch.dice_between())).len();
        let others = sound.iter().chain([&faulty]).filter(|_| !is_rolled_in_a_branch);
        return Ok(contrast.never_right(own).or_else(|| wrong_die(lab, mismatch, others)));
    }
    let is_due = |run: &Traced, index: usize| {
        let said = &run.reading.facts[index].said;
        mismatch.expected.iter().any(|choice| choice.said == *said)
    };
    let right = sound.iter().flat_map(|run| {
        let due = (0..run.right).filter(move |&index| is_due(run, index));
        due.map(move |index| if any_order { run.before(index, 0..=usize::MAX) } else { run.deciding(index) })
    });
    Ok(match kind {
        MismatchKind::GoesOn(_) | MismatchKind::StopsEarly(_) => {
            contrast.parting(own, right).or_else(|| contrast.last_test(own))
        }
        MismatchKind::Missing(_) if mismatch.dice_between() > 0 || !found.facts_read.contains(kind.fact()) => None,
        _ => contrast.never_right(own).or_else(|| contrast.parting(own, right)),
    })
}

/// Runs that begin in different ways, each with some right facts.
fn sound_runs(lab: &mut FactLab, guide: &Guide, found: &Interpretation) -> Result<Vec<Traced>> {
    let mut runs = Vec::from_iter(
        found
            .all_readings
            .iter()
            .filter(|reading| reading.transcript.came_to_an_end())
            .map(|reading| (reading, guide.follow(reading.transcript.plan.trial, reading.said()).0)),
    );
    runs.sort_by_key(|(reading, right)| (*right < reading.facts.len(), reading.facts.len()));
    let (mut openings, mut endings) = (HashSet::new(), HashSet::new());
    runs.retain(|&(reading, right)| {
        let trial = reading.transcript.plan.trial;
        let ending = Vec::from_iter(reading.said().take(right).skip(right.saturating_sub(3)));
        right > 0
            && (openings.insert((trial, reading.said().next()))
                | (endings.len() < SOUND_RUNS && endings.insert(ending)))
    });
    runs.into_iter().take(2 * SOUND_RUNS).map(|(reading, right)| Traced::new(lab, reading, right)).collect()
}

/// Where a number that takes no dice was worked out: in an assignment, or else as it was printed.
fn origin(
    lab: &mut FactLab,
    found: &Interpretation,
    mismatch: &Mismatch,
    contrast: &Contrast,
) -> Result<Option<Place>> {
    let (got, mut values) = (mismatch.got(), HashSet::new());
    let alike = found.mismatches.iter().filter(|other| other.got().said.fact() == got.said.fact());
    let alike = alike.filter(|other| values.insert(&other.got().said)).take(FAULTY_RUNS);
    let runs = alike.map(|other| Traced::new(lab, &other.reading, other.at)).collect::<Result<Vec<_>>>()?;
    let numbers = runs.iter().filter_map(|run| match run.reading.facts[run.right].said.numbers()[..] {
        [number] => Some((run.making(run.right), number)),
        _ => None,
    });
    let numbers = Vec::from_iter(numbers);
    let site = got.source.as_ref().map(|source| mismatch.reading.transcript.lines[got.line].site_at(source.offer.at));
    let printed = site.filter(|_| !numbers.is_empty()).and_then(|site| lab.player.place(site));
    Ok(contrast.origin(&numbers).or(printed))
}

/// Of the fact's dice, the one whose numbers reach furthest to the side on which the fact is out of bounds.
fn wrong_die<'t>(lab: &FactLab, mismatch: &Mismatch, runs: impl Iterator<Item = &'t Traced> + Clone) -> Option<Place> {
    let (got, spots) = (mismatch.got(), &lab.player.runner.program.spots);
    let [number] = got.said.numbers()[..] else { return None };
    let side = if mismatch.expected.iter().flat_map(|choice| choice.said.numbers()).any(|due| due > number) {
        -1.0
    } else {
        1.0
    };
    let reach = |place: &Place| {
        let stored = runs.clone().flat_map(|run| &run.passages).filter(|own| spots[own.spot].place == *place);
        stored.filter_map(|own| own.value).map(|value| side * value).fold(f64::MIN, f64::max)
    };
    let dice = &mismatch.reading.transcript.dice[got.dice - mismatch.dice_between()..got.dice];
    let places = Vec::from_iter(dice.iter().filter_map(|(die, _)| lab.player.place(die.site)));
    let is_known = places.iter().any(|place| reach(place) > f64::MIN);
    places.iter().rev().max_by(|a, b| reach(a).total_cmp(&reach(b))).filter(|_| is_known).or(places.last()).cloned()
}

/// The line behind wrong odds, with a hint if its cause is plain.
pub fn of_gap(lab: &mut FactLab, gap: &Gap, example: &FactReading) -> Result<(Option<Place>, Option<&'static str>)> {
    let (program, index) = (lab.player.runner.program, gap.history.len());
    let Some(seen) = example.facts.get(index) else { return Ok((None, None)) };
    let first_die = (seen.dice - example.dice_for(index)).min(seen.dice.saturating_sub(1));
    let before = Vec::from_iter(example.transcript.dice[..first_die].iter().map(|(_, face)| *face));
    // By the last turn before the fact: the choice that it gives, and how many turns lead to it.
    let mut arms: BTreeMap<Turn, (usize, usize)> = BTreeMap::new();
    let mut dice: Vec<Vec<Place>> = Vec::new();
    for tape in 0..THROWS {
        let reading = lab.read(RunPlan::taped(gap.trial, &before, tape))?;
        let is_given = |choice: &Choice| reading.said().nth(index) == Some(&choice.said);
        let Some(choice) = gap.choices.iter().position(is_given) else { continue };
        let run = Traced::new(lab, &reading, index)?;
        let turns = turns(program, run.before(index, first_die + 1..=reading.facts[index].dice));
        arms.extend(turns.last().map(|turn| (*turn, (choice, turns.len()))));
        let own = reading.transcript.dice.get(first_die..reading.facts[index].dice).unwrap_or_default();
        dice.push(own.iter().filter_map(|(die, _)| lab.player.place(die.site)).collect());
    }
    let (fewest, most) = (dice.iter().min_by_key(|own| own.len()), dice.iter().max_by_key(|own| own.len()));
    let Some((fewest, most)) = fewest.zip(most) else { return Ok((None, None)) };
    if most.len() > fewest.len() + 1 && most.windows(2).all(|pair| pair[0].line < pair[1].line) {
        let hint =
            "Each test draws a new number, so the later ones get fewer chances. Draw once, and test that one number.";
        return Ok((most.get(1).cloned(), Some(hint)));
    }
    let is_wrong = |choice: usize| (gap.measured[choice] - gap.choices[choice].chance).abs() > 1e-6;
    let wrong = Vec::from_iter(arms.iter().filter(|(_, (choice, _))| is_wrong(*choice)));
    let place = |spot: usize| Some(program.spots[spot].place.clone());
    Ok(match wrong[..] {
        _ if arms.len() != gap.choices.len() || gap.samples.is_some() => (most.last().cloned(), None),
        [(one, (first, _)), (other, (second, _))] if first == second => {
            (place(one[1].max(other[1])), Some("Two branches give the same result, so another result has none."))
        }
        [one, other] => match std::cmp::min_by_key(one, other, |(_, (_, turns))| *turns).0[0] {
            test if program.spots[test].kind == SpotKind::Test => (place(test), None),
            _ => (most.last().cloned(), None),
        },
        _ => (most.last().cloned(), None),
    })
}
