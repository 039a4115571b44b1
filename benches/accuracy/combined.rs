//! Programs with several faults, each of which is a one-edit mutant that the oracle has labelled.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::mutate::Program;
use crate::seed::Seed;
use crate::styles::Style;
use crate::trial::{Expected, Fault, Trial};
use crate::{Outcome, one_edit, oracle};

/// Each round offers the oracle as many combinations as are still wanted.
const MOST_ROUNDS: usize = 12;
/// Fewer mutants of a style seldom hold faults of three items.
const LEAST_MUTANTS: usize = 12;

/// A faulty mutant, as a change to its style's source.
struct Part {
    title: String,
    replaced: Range<usize>,
    text: String,
    fault: Fault,
}

/// Up to `count` programs with `size` faults each, in different items, of which none hides another.
pub fn trials(styles: &[Style], size: usize, count: usize, seed: &Seed) -> Outcome<Vec<Trial>> {
    let styles = seed.draw(styles.iter().collect(), count, |style| style.name.clone());
    let per_style = LEAST_MUTANTS.max((count * size).div_ceil(styles.len().max(1)));
    let pools = faulty_parts(&styles, per_style, seed)?;
    let mut turns = styles.iter().zip(&pools).cycle().enumerate();
    let (mut trials, mut offered) = (Vec::new(), BTreeSet::new());
    for _ in 0..MOST_ROUNDS {
        let (mut programs, mut candidates) = (Vec::new(), Vec::new());
        for (turn, (style, pool)) in turns.by_ref().take(count - trials.len()) {
            let parts = compatible(pool, size, &seed.part(size).part(turn));
            let trial = combine(style, &parts);
            if parts.len() == size && offered.insert(trial.title.clone()) {
                programs.push(Program { style, source: trial.source.clone(), edit: None });
                candidates.push(trial);
            }
        }
        let surveyed = candidates.into_iter().zip(oracle::answers(&programs, "all")?);
        trials.extend(surveyed.filter(|(trial, answers)| shows_every_fault(trial, answers)).map(|(trial, _)| trial));
    }
    trials.sort_by(|one, other| one.title.cmp(&other.title));
    Ok(trials)
}

/// For each style, the faulty ones among its first `count` mutants.
fn faulty_parts(styles: &[&Style], count: usize, seed: &Seed) -> Outcome<Vec<Vec<Part>>> {
    let mutants: Vec<Program> = styles.iter().flat_map(|style| one_edit::mutants(style, count, seed)).collect();
    let trials = one_edit::labelled(&mutants)?;
    let pool = |style: &&Style| {
        let own = mutants.iter().zip(&trials).filter(|(mutant, _)| mutant.style.name == style.name);
        own.filter_map(|(mutant, trial)| Some(part(mutant, trial.as_ref()?.expected.faults().first()?))).collect()
    };
    Ok(styles.iter().map(pool).collect())
}

/// Whole lines are replaced, so two edits of one line overlap and are never combined.
fn part(mutant: &Program, fault: &Fault) -> Part {
    let [old, new] = [&mutant.style.source, &mutant.source].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let same = |(old, new): &(&&str, &&str)| old == new;
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    Part {
        title: mutant.title().replacen(&mutant.style.name, "", 1),
        replaced: old[..head].concat().len()..old[..old.len() - tail].concat().len(),
        text: new[head..new.len() - tail].concat(),
        fault: fault.clone(),
    }
}

/// Up to `size` parts in source order that share no line, no item and no symptom.
fn compatible<'a>(pool: &'a [Part], size: usize, seed: &Seed) -> Vec<&'a Part> {
    let mut chosen: Vec<&Part> = Vec::new();
    for part in seed.draw(pool.iter().collect(), pool.len(), |part| part.title.clone()) {
        let is_apart = |other: &&Part| {
            (part.replaced.end <= other.replaced.start || other.replaced.end <= part.replaced.start)
                && part.fault.causes.is_disjoint(&other.fault.causes)
                && part.fault.reason != other.fault.reason
        };
        if chosen.len() < size && chosen.iter().all(is_apart) {
            chosen.push(part);
        }
    }
    chosen.sort_by_key(|part| part.replaced.start);
    chosen
}

fn combine(style: &Style, parts: &[&Part]) -> Trial {
    let mut source = style.source.clone();
    for part in parts.iter().rev() {
        source.replace_range(part.replaced.clone(), &part.text);
    }
    let edits: Vec<&str> = parts.iter().map(|part| part.title.as_str()).collect();
    let expected = Expected::Faults(parts.iter().map(|part| part.fault.clone()).collect());
    Trial { title: format!("{}{}", style.name, edits.join(" and ")), source, expected }
}

/// The oracle makes of the whole, word for word, each complaint that it made of a part alone, and is sure of the rest.
fn shows_every_fault(trial: &Trial, answers: &str) -> bool {
    let lines: BTreeSet<&str> = answers.lines().collect();
    !lines.contains("unclassified") && trial.expected.faults().iter().all(|fault| lines.contains(&*fault.reason))
}
