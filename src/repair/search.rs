//! Tries edits, best first, until a regrade shows that a fault is gone at no cost. Work is counted in regrades.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::code::Code;
use super::edit::Draft;
use super::progress::{Change, Fault, faults, misfit};
use super::remedies::{Case, Proposal};
use crate::core::error::Result;
use crate::core::report::{Finding, Report};
use crate::core::{Points, SourceFile, Urgency};
use crate::engine::java::Compiled;
use crate::engine::submission::Submission;
use crate::kinds::Grader;

const REGRADES_FOR_A_FAULT: usize = 16;
/// Other assignments have no remedies of their own, and shorter programs.
const REGRADES_OUTSIDE_THE_RACE: usize = 32;
/// In a race with more faults than this, an edit that no evidence calls for seldom helps, so the search is halved.
const FEW_FAULTS: usize = 3;
const REGRADES_FOR_A_PROGRAM: usize = 96;
/// The most proposals that one fix is made of.
const LONGEST_CHAIN: usize = 6;

/// A changed program, and its grade.
pub struct Verified {
    pub draft: Draft,
    pub report: Rc<Report>,
}

/// The searches of one program. They share a budget, and what they have graded.
pub struct Search<'a> {
    grader: &'a Grader<'a>,
    graded: HashMap<Vec<String>, Rc<Report>>,
}

/// A program that waits for its regrade.
struct Trial {
    draft: Draft,
    chain: usize,
    aimed: bool,
    /// What was still wrong before the last edit.
    before: Rc<Standing>,
}

/// How much stands between a program and the fix.
#[derive(PartialEq)]
struct Standing {
    price: Points,
    misfit: f64,
    messages: Vec<String>,
}

impl Standing {
    fn of(report: &Report, faults: &[Fault]) -> Standing {
        Standing {
            price: faults.iter().map(|fault| fault.finding.price).sum(),
            misfit: faults.iter().filter_map(|fault| misfit(report, fault.finding)).sum(),
            messages: faults.iter().map(|fault| fault.finding.message.clone()).collect(),
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(grader: &'a Grader<'a>) -> Self {
        Search { grader, graded: HashMap::new() }
    }

    /// The report on changed files, unless it would take a regrade more than `left` allows.
    fn regrade(&mut self, files: &[SourceFile], left: &mut usize) -> Result<Option<Rc<Report>>> {
        let texts: Vec<String> = files.iter().map(|file| file.text.clone()).collect();
        if !self.graded.contains_key(&texts) && *left > 0 && self.graded.len() < REGRADES_FOR_A_PROGRAM {
            *left -= 1;
            let report = self.grader.grade(&Submission { files: files.to_vec(), notes: Vec::new() })?;
            self.graded.insert(texts.clone(), Rc::new(report));
        }
        Ok(self.graded.get(&texts).cloned())
    }

    fn proposals(&self, files: &[SourceFile], report: &Report, finding: &Finding) -> Vec<Proposal> {
        let Some(code) = Code::parse(files.to_vec()) else { return Vec::new() };
        let proposals = Case::new(&code, self.grader.spec(), report, finding).proposals();
        let mut seen = vec![files.to_vec()];
        let is_new = |proposal: &Proposal| {
            !seen.contains(&proposal.draft.files) && {
                seen.push(proposal.draft.files.clone());
                true
            }
        };
        proposals.into_iter().filter(is_new).collect()
    }

    fn budget(&self, report: &Report) -> usize {
        match faults(report).iter().filter(|fault| fault.finding.urgency <= Urgency::Behaviour).count() {
            _ if self.grader.spec().race_spec().is_err() => REGRADES_OUTSIDE_THE_RACE,
            ..=FEW_FAULTS => REGRADES_FOR_A_FAULT,
            _ => REGRADES_FOR_A_FAULT / 2,
        }
    }

    /// `target` is one of the faults in `report`, which is the grade of `files`.
    pub fn fix(&mut self, files: &[SourceFile], report: &Report, target: Fault) -> Result<Option<Verified>> {
        // Ordered by cost, and then so that a promising edit is followed up before its rivals are tried.
        let mut queue: BTreeMap<(usize, std::cmp::Reverse<usize>), Trial> = BTreeMap::new();
        let mut offered = 0;
        let mut offer = |queue: &mut BTreeMap<_, _>, from: &Draft, chain, cost, before, proposals: Vec<Proposal>| {
            let before = Rc::new(before);
            offered += 1;
            for (rank, Proposal { draft, aimed }) in proposals.into_iter().enumerate() {
                let trial = Trial { draft: from.then(draft), chain, aimed, before: Rc::clone(&before) };
                queue.insert((cost + rank, std::cmp::Reverse(offered)), trial);
            }
        };
        let first = self.proposals(files, report, target.finding);
        offer(&mut queue, &Draft::of(files), 1, 0, Standing::of(report, &[target]), first);

        let mut left = self.budget(report);
        let mut reached = vec![Standing::of(report, &[target])];
        while let Some(((cost, _), trial)) = queue.pop_first() {
            if !trial.aimed && matches!(self.grader.compile(&trial.draft.files)?, Compiled::Errors(_)) {
                continue;
            }
            let Some(after) = self.regrade(&trial.draft.files, &mut left)? else { break };
            let change = Change::between(report, &after);
            let mut outstanding = change.outstanding(&target);
            let standing = Standing::of(&after, &outstanding);
            if std::env::var_os("TRACE").is_some() {
                eprintln!(
                    "  try {cost} {:?} aimed={} doubt={} -> {:?}",
                    trial.draft.words, trial.aimed, change.more_doubt, standing.messages
                );
            } // TRACE
            if !trial.aimed && change.disturbs_others(&target) {
                continue;
            } else if outstanding.is_empty() && !change.more_doubt && after.score >= report.score {
                return Ok(Some(Verified { draft: trial.draft, report: after }));
            }
            let Some(detour) = trial.detour(&standing).filter(|_| !change.more_doubt && !reached.contains(&standing))
            else {
                continue;
            };
            outstanding.sort_by_key(|fault| fault.finding.urgency);
            if let Some(next) = outstanding.first() {
                let proposals = self.proposals(&trial.draft.files, &after, next.finding);
                reached.push(Standing::of(&after, &outstanding));
                offer(&mut queue, &trial.draft, trial.chain + 1, cost + detour, standing, proposals);
            }
        }
        Ok(None)
    }
}

impl Trial {
    /// How many rivals to try before building on this edit, if it is worth building on.
    fn detour(&self, after: &Standing) -> Option<usize> {
        let before = &self.before;
        let nearer = after.price < before.price || (after.price == before.price && after.misfit < before.misfit - 1e-6);
        match self.aimed {
            _ if self.chain >= LONGEST_CHAIN => None,
            true if nearer => Some(0),
            true => Some(after.messages.len()),
            false if nearer => Some(2),
            false => None,
        }
    }
}
