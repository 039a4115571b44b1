//! Finds programs that may be copies of one another. No score depends on it.

mod runs;
#[cfg(test)]
mod tests;
mod twins;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::runs::{Hash, TokenizedProgram};
pub use self::twins::TwinGroup;
use super::folder::store::Store;
use super::ledger::REFERENCE;
use super::student::{Student, Work};
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::engine::source::fingerprint;
use crate::engine::submission::Submission;
use crate::kinds::Spec;

/// The pairs that are stored for the pages: more than a person will read, in a class of any size.
const PAIRS_KEPT: usize = 100;
/// A run of tokens that over a quarter of the class has is common code, and no sign of copying. In a large class, so is
/// one that more programs than this have.
const MOST_SHARERS: usize = 40;
/// A run is common code only if more programs than this have it, since a quarter of a small class may be one group of
/// friends.
const FEW_SHARERS: usize = 6;
/// Added to each program's weight, so that two stubs do not match in full.
const LEAST_WEIGHT: f32 = 20.0;
/// The list ends here. Few programs that were written apart share as much, and few disguised copies less.
const LEAST_SHARE: f32 = 0.25;
/// Only twins are shown as 100%.
const MOST_SHARE: f32 = 0.99;

/// The runs of fixtures/reference/TortoiseAndHare.java, as hashes. The program itself stays out of the binary.
const REFERENCE_RUNS: &[u8] = include_bytes!("reference.runs");

#[derive(Default, Serialize, Deserialize)]
pub struct Copies {
    /// The same but for comments, layout and names.
    pub groups: Vec<TwinGroup>,
    /// The most alike first.
    pub pairs: Vec<Pair>,
}

#[derive(Serialize, Deserialize)]
pub struct Pair {
    pub sides: [Side; 2],
    /// Of what is their own in the two programs, the share that both have.
    pub percent: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Side {
    /// An index into the students; none for the public reference solution, which is always the second side.
    pub student: Option<usize>,
    pub sources: String,
    /// For each file, the lines that the other side has too.
    pub lines: Vec<Vec<usize>>,
}

/// What every student was given.
#[derive(Default)]
pub struct Starters {
    pub fingerprints: Vec<String>,
    runs: HashSet<Hash>,
}

impl Copies {
    /// The ids of those whose program is listed as the same as that student's.
    pub fn twins_of<'a>(&self, id: &str, students: &'a [Student]) -> Vec<&'a str> {
        self.pairs.iter().filter(|pair| pair.percent == 100).filter_map(|pair| pair.other_than(id, students)).collect()
    }
}

impl Pair {
    pub fn ids<'a>(&self, students: &'a [Student]) -> [&'a str; 2] {
        self.sides.each_ref().map(|side| side.student.map_or(REFERENCE, |index| &students[index].id))
    }

    pub fn labels(&self, students: &[Student]) -> [String; 2] {
        let label = |side: &Side| side.student.map(|index| students[index].label());
        self.sides.each_ref().map(|side| label(side).unwrap_or_else(|| "the public reference solution".to_owned()))
    }

    /// `None` unless that student is one of the two.
    pub fn other_than<'a>(&self, id: &str, students: &'a [Student]) -> Option<&'a str> {
        let ids = self.ids(students);
        ids.iter().position(|own| *own == id).map(|at| ids[1 - at])
    }
}

impl Starters {
    /// Each path is starter code, or any text that quotes code, such as the handout.
    pub fn read(paths: &[PathBuf], spec: &Spec) -> Result<Starters> {
        let mut starters = Starters::default();
        for path in paths {
            let texts = match Submission::open(path, &spec.sought()) {
                Ok(program) => {
                    starters.fingerprints.push(fingerprint(&program));
                    program.files.into_iter().map(|file| file.text).collect()
                }
                Err(error) if path.is_dir() => return Err(error),
                Err(_) => {
                    let unreadable = |error| Error::Input(format!("cannot read {} as text: {error}", path.display()));
                    vec![std::fs::read_to_string(path).map_err(unreadable)?]
                }
            };
            starters.runs.extend(TokenizedProgram::of(texts.iter().map(String::as_str)).runs());
        }
        Ok(starters)
    }
}

/// `counting` holds the index of each student's attempt that counts. Twins are also marked for review.
pub fn find(
    students: &mut [Student],
    counting: &[Option<usize>],
    starters: &Starters,
    store: &Store,
) -> Result<Copies> {
    let works =
        Vec::from_iter(students.iter().zip(counting).map(|(one, index)| Some(one.attempts[(*index)?].work.clone())));
    let fingerprints = Vec::from_iter(works.iter().map(|work| work.as_ref()?.fingerprint.as_deref()));
    let (groups, distinct) = twins::point_out(students, &fingerprints);
    let sources = |student: usize| works[student].as_ref().and_then(|work: &Work| work.sources.as_ref());
    let text = |student| {
        Ok::<_, Error>(TokenizedProgram::of(store.files(sources(student))?.iter().map(|file: &SourceFile| &*file.text)))
    };

    let reference = Vec::from_iter(REFERENCE_RUNS.as_chunks().0.iter().map(|bytes| Hash::from_le_bytes(*bytes)));
    let runs =
        |student: Option<usize>| student.map_or(Ok(reference.clone()), |student| text(student).map(|text| text.runs()));
    let mut programs = Vec::from_iter(distinct.into_iter().map(Some));
    // Where a student's program is the reference's twin, it stands for it.
    programs.extend(groups.iter().all(|group| !group.is_reference).then_some(None));
    let (ranked, common) = rank(programs.iter().map(|program| runs(*program)).collect::<Result<_>>()?, &starters.runs);

    let twins = groups.iter().flat_map(|group| {
        let of_the_reference = group.members.iter().filter(|_| group.is_reference).map(|member| [Some(*member), None]);
        of_the_reference.chain(group.members[1..].iter().map(|other| [group.members[0], *other].map(Some)))
    });
    let others = ranked.into_iter().map(|(both, share)| (both.map(|program| programs[program]), share.min(MOST_SHARE)));
    let team = |student: Option<usize>| students[student?].team.as_ref();
    let are_apart = |([a, b], _): &([Option<usize>; 2], f32)| team(*a).is_none() || team(*a) != team(*b);
    let mut pairs = Vec::new();
    for (both, share) in twins.map(|both| (both, 1.0)).chain(others).filter(are_apart).take(PAIRS_KEPT) {
        let side = |at: usize| {
            let Some(student) = both[at] else {
                return Ok(Side { student: None, sources: String::new(), lines: Vec::new() });
            };
            let shared = runs(both[1 - at])?.into_iter().filter(|run| share == 1.0 || !common.contains(run)).collect();
            let sources = sources(student).cloned().unwrap_or_default();
            Ok::<_, Error>(Side { student: Some(student), sources, lines: text(student)?.lines_in(&shared) })
        };
        pairs.push(Pair { sides: [side(0)?, side(1)?], percent: (share * 100.0).round() as u32 });
    }
    Ok(Copies { groups, pairs })
}

/// The pairs of programs that are alike, the most alike first, and the runs that were left out as common.
fn rank(prints: Vec<Vec<Hash>>, given: &HashSet<Hash>) -> (Vec<([usize; 2], f32)>, HashSet<Hash>) {
    let (programs, mut common) = (prints.len(), given.clone());
    let holders =
        prints.into_iter().enumerate().flat_map(|(program, runs)| runs.into_iter().map(move |run| (run, program)));
    let mut holders = Vec::from_iter(holders.filter(|(run, _)| !given.contains(run)));
    holders.sort_unstable();
    let (mut own, mut shared) = (vec![LEAST_WEIGHT; programs], HashMap::<[usize; 2], f32>::new());
    for sharers in holders.chunk_by(|a, b| a.0 == b.0) {
        if sharers.len() > (programs / 4).clamp(FEW_SHARERS, MOST_SHARERS) {
            common.insert(sharers[0].0);
            continue;
        }
        // The more programs have a run, the likelier it is that two came by it apart.
        let weight = 1.0 / (sharers.len().max(2) - 1) as f32;
        for (at, (_, one)) in sharers.iter().enumerate() {
            own[*one] += weight;
            sharers[at + 1..].iter().for_each(|(_, other)| *shared.entry([*one, *other]).or_default() += weight);
        }
    }
    let mut ranked = Vec::from_iter(shared.into_iter().map(|([a, b], both)| ([a, b], both / (own[a] * own[b]).sqrt())));
    ranked.retain(|(_, share)| *share >= LEAST_SHARE);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    (ranked, common)
}
