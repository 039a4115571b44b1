//! Tries edits, the likeliest first, until a regrade shows that one is a fix. Work is counted in regrades, so the result
//! does not depend on the machine's speed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use tracing::debug;

use super::ast::Ast;
use super::finding::FindingInCode;
use super::goal::{FixGoal, SAME_DISTANCE};
use super::progress::{PricedFinding, faults};
use super::revision::Revision;
use super::{mutations, remedies};
use crate::core::error::Result;
use crate::core::report::{Finding, Report};
use crate::core::{Points, SourceFile, Urgency, Value};
use crate::engine::submission::Submission;
use crate::kinds::{Grader, running};

/// Keeps a search that finds nothing to a few seconds.
const REGRADES_FOR_A_FAULT: usize = 16;
/// Other assignments have few remedies, so their fixes are mostly guesses, which take more tries.
const REGRADES_OUTSIDE_THE_RACE: usize = 32;
/// In a race with more faults than this a guess is seldom accepted, so each search gets half as many regrades.
const FEW_FAULTS: usize = 3;
/// Keeps the searches of a program with many faults to about half a minute in all.
const REGRADES_FOR_A_PROGRAM: usize = 96;
/// A fix that needs more patches than this is too much to read as one change.
const MOST_PATCHES: usize = 6;
/// A guess that helps a little may be luck, so this many of its rivals are tried before anything is built on it.
const RIVALS_OF_A_GUESS: usize = 2;

/// A changed program that meets its goal, and its grade.
pub struct Verified {
    pub revision: Revision,
    pub report: Rc<Report>,
}

/// The searches of one program. They share a budget, and what they have graded.
pub struct FixSearch<'a> {
    grader: &'a Grader<'a>,
    resources: &'a [(String, Vec<u8>)],
    /// By the texts of the files. `None` for a program that does not compile.
    graded: HashMap<Vec<String>, Option<Rc<Report>>>,
    regrades: usize,
}

/// A program that waits for its regrade.
struct QueuedRevision {
    revision: Revision,
    /// Whether its last patch is a guess, and what was still wrong before that patch.
    is_guess: bool,
    before: Rc<RemainingFaults>,
}

/// What stands between a program and its goal.
#[derive(PartialEq)]
struct RemainingFaults {
    price: Points,
    distance: f64,
    /// The rule of each, what it expected and what it found.
    findings: Vec<(String, Option<Value>, Option<Value>)>,
}

impl RemainingFaults {
    fn of(report: &Report, faults: &[PricedFinding]) -> RemainingFaults {
        let summary =
            |Finding { rule, values, .. }: &Finding| (rule.clone(), values.expected.clone(), values.found.clone());
        RemainingFaults {
            price: faults.iter().map(|fault| fault.finding.price).sum(),
            distance: faults.iter().filter_map(|fault| fault.distance(report)).sum(),
            findings: faults.iter().map(|fault| summary(fault.finding)).collect(),
        }
    }

    /// The first fault is the one that the next patch is meant for.
    fn has_first_rule_of(&self, other: &RemainingFaults) -> bool {
        other.findings.first().is_some_and(|(first, ..)| self.findings.iter().any(|(rule, ..)| rule == first))
    }

    fn is_less_than(&self, other: &RemainingFaults) -> bool {
        self.price < other.price || self.price == other.price && self.distance < other.distance - SAME_DISTANCE
    }
}

impl<'a> FixSearch<'a> {
    pub fn new(grader: &'a Grader<'a>, submission: &'a Submission) -> Self {
        FixSearch { grader, resources: &submission.resources, graded: HashMap::new(), regrades: 0 }
    }

    /// `files` is the program that `goal.before` grades.
    pub fn fix(&mut self, files: &[SourceFile], goal: &FixGoal) -> Result<Option<Verified>> {
        // The keys are the number of rivals to try first, and then the order that puts the latest proposals first.
        let mut queue = BTreeMap::new();
        let mut seen = vec![Rc::new(RemainingFaults::of(goal.before, &[goal.target]))];
        let proposals = self.proposals(&Revision::of(files), goal.before, goal.target.finding, &seen[0]);
        queue.extend(proposals.into_iter().enumerate().map(|(rank, queued)| ((rank, Reverse(0)), queued)));

        let limit = REGRADES_FOR_A_PROGRAM.min(self.regrades + self.budget(goal.before));
        while let Some(((wait, _), QueuedRevision { revision, is_guess, before })) = queue.pop_first() {
            if self.regrades >= limit && !self.graded.contains_key(&texts(&revision)) {
                break;
            }
            let Some(after) = self.regrade(&revision)? else { continue };
            let Some(objection) = goal.objection(&after, revision.has_guess()) else {
                return self.needed_part(revision, goal);
            };
            debug!("{}: no fix, as {objection}: {}", goal.target.finding.rule, revision.sentences().join(" "));

            let in_the_way = goal.faults_in_the_way(&after, revision.has_guess());
            let remaining = Rc::new(RemainingFaults::of(&after, &in_the_way));
            let is_nearer = remaining.is_less_than(&before);
            let is_new = |fault: &PricedFinding| faults(goal.before).iter().all(|old| !old.is_like(fault));
            let rivals = match is_guess {
                _ if revision.patch_count() >= MOST_PATCHES || seen.contains(&remaining) => continue,
                // A guess that brings a new fault has most likely made it, and not uncovered it.
                true if in_the_way.iter().any(is_new) => continue,
                true if is_nearer || !remaining.has_first_rule_of(&before) => RIVALS_OF_A_GUESS,
                true => continue,
                false if is_nearer => 0,
                // A remedy may be right and still uncover other faults. The more of them, the longer it waits.
                false => in_the_way.len(),
            };
            let Some(next) = in_the_way.first() else { continue };
            let proposals = self.proposals(&revision, &after, next.finding, &remaining).into_iter().enumerate();
            queue.extend(proposals.map(|(rank, queued)| ((wait + rivals + rank, Reverse(seen.len())), queued)));
            seen.push(remaining);
        }
        Ok(None)
    }

    /// The part of an accepted revision that is needed for `goal`, if it meets that goal at all. These regrades are made
    /// whatever the budget.
    ///
    /// A guess was accepted only with each fault fixed that could hide its harm. It was thereby seen to do none, so those
    /// other fixes need not be offered with it.
    pub fn needed_part(&mut self, revision: Revision, goal: &FixGoal) -> Result<Option<Verified>> {
        let mut meets_goal = |revision: &Revision| {
            Ok(self.regrade(revision)?.is_some_and(|after| goal.objection(&after, false).is_none()))
        };
        if !meets_goal(&revision)? {
            return Ok(None);
        }
        let revision = revision.smallest(meets_goal)?;
        debug!("{}: fixed: {}", goal.target.finding.rule, revision.sentences().join(" "));
        Ok(self.regrade(&revision)?.map(|report| Verified { revision, report }))
    }

    fn regrade(&mut self, revision: &Revision) -> Result<Option<Rc<Report>>> {
        if let Some(known) = self.graded.get(&texts(revision)) {
            return Ok(known.clone());
        }
        let (files, resources) = (revision.files.clone(), self.resources.to_vec());
        let report = self.grader.grade(&Submission { files, notes: Vec::new(), resources })?;
        let report = running::compiles(&report).then(|| Rc::new(report));
        self.regrades += usize::from(report.is_some());
        self.graded.insert(texts(revision), report.clone());
        Ok(report)
    }

    /// The remedies for a finding of `from`, and then the guesses. No two give the same program.
    fn proposals(
        &self,
        from: &Revision,
        report: &Report,
        finding: &Finding,
        before: &Rc<RemainingFaults>,
    ) -> Vec<QueuedRevision> {
        let Some(code) = Ast::parse(from.files.clone()) else { return Vec::new() };
        let fault = FindingInCode::new(&code, self.grader.spec(), report, finding);
        let mut known = HashSet::from([texts(from)]);
        let patches = remedies::patches(&fault).into_iter().chain(mutations::guesses(&fault));
        patches
            .map(|patch| QueuedRevision {
                revision: from.patched(&patch),
                is_guess: patch.is_guess,
                before: before.clone(),
            })
            .filter(|queued| known.insert(texts(&queued.revision)))
            .collect()
    }

    fn budget(&self, report: &Report) -> usize {
        match faults(report).iter().filter(|fault| fault.finding.urgency <= Urgency::Behaviour).count() {
            _ if self.grader.spec().race_spec().is_err() => REGRADES_OUTSIDE_THE_RACE,
            ..=FEW_FAULTS => REGRADES_FOR_A_FAULT,
            _ => REGRADES_FOR_A_FAULT / 2,
        }
    }
}

fn texts(revision: &Revision) -> Vec<String> {
    revision.files.iter().map(|file| file.text.clone()).collect()
}
