//! Shows where a fault lies, and finds an edit after which a regrade sees its rule hold.
//!
//! `remedies`, `slips` and `mutations` propose edits, `search` regrades them, and `goal` decides which is a fix.
//! `mending` does the like for a program that nearly compiles.

mod ast;
mod copy;
mod edit;
mod finding;
mod goal;
mod hints;
mod meaning;
mod mending;
mod mutations;
mod progress;
mod race_code;
mod remedies;
mod revision;
mod search;
mod slips;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use copy::write_copy;
pub use progress::Change;

use crate::core::SourceFile;
use crate::core::error::Result;
use crate::core::report::{Finding, Fix, Mended, Report};
use crate::engine::submission::Submission;
use crate::kinds::{Grader, running};
use goal::FixGoal;
use progress::{PricedFinding, faults};
use revision::{Revision, line_before};
use search::{FixSearch, Verified};

/// [`Grader::grade`], with each slip named and placed, and with the grade of a mended copy if the program nearly
/// compiles. The score is the grader's own, unless the spec has a price for such a repair.
pub fn grade(grader: &Grader, submission: &Submission) -> Result<Report> {
    let mut report = grader.grade(submission)?;
    let Some(Verified { revision, report: after }) = mended(grader, submission, &report)? else {
        hints::name_causes(grader.spec(), &submission.files, &mut report);
        return Ok(report);
    };
    let mut after = Rc::unwrap_or_clone(after);
    hints::name_causes(grader.spec(), &revision.files, &mut after);
    for finding in findings_mut(&mut after) {
        let mut files = submission.files.iter().zip(&revision.files);
        let file = files.find(|(_, new)| finding.file.as_ref() == Some(&new.name));
        if let Some((old, new)) = file {
            finding.file = Some(old.name.clone());
            for line in finding.line.iter_mut().chain(&mut finding.near_line) {
                *line = line_before(&old.text, &new.text, *line);
            }
        }
        // The student has no program yet whose runs could be replayed.
        finding.scenario = None;
    }
    if let Some(priced) = running::priced_repair(grader.spec(), &report, &after) {
        report = priced;
    }
    report.mended = Some(Box::new(Mended { diff: revision.diff(), changes: revision.sentences(), report: after }));
    Ok(report)
}

/// A copy that compiles and its grade, if `report` says that the program does not and small mends lead to one.
fn mended(grader: &Grader, submission: &Submission, report: &Report) -> Result<Option<Verified>> {
    if !faults(report).iter().any(|fault| fault.finding.rule == running::DOES_NOT_COMPILE.id) {
        return Ok(None);
    }
    let Some(revision) = mending::mend(grader, &submission.files)? else { return Ok(None) };
    let report = grader.grade(&Submission { files: revision.files.clone(), ..submission.clone() })?;
    Ok(Some(Verified { revision, report: Rc::new(report) }))
}

/// The copy that [`grade`] reports as mended, for a program that does not compile.
pub fn mended_copy(grader: &Grader, submission: &Submission) -> Result<Option<Submission>> {
    Ok(mending::mend(grader, &submission.files)?
        .map(|revision| Submission { files: revision.files, ..submission.clone() }))
}

fn findings_mut(report: &mut Report) -> impl Iterator<Item = &mut Finding> {
    report.items.iter_mut().flat_map(|item| &mut item.findings)
}

fn as_fix(Verified { revision, report }: &Verified, before: &Report) -> Fix {
    Fix { diff: revision.diff(), summary: revision.sentences().join(" "), points: report.score - before.score }
}

fn most_pressing_first(report: &Report) -> Vec<PricedFinding<'_>> {
    let mut all = faults(report);
    all.sort_by_key(|fault| fault.finding.urgency);
    all
}

/// Gives each fault in `report`, which [`grade`] made of `submission`, a fix if one is found. Each applies by itself.
pub fn add_fixes(grader: &Grader, submission: &Submission, report: &mut Report) -> Result<()> {
    let before = report.clone();
    if let Some(mended) = &before.mended {
        if goal::reveals_nothing(&before, &mended.report) {
            let (diff, points) = (mended.diff.clone(), mended.report.score - before.score);
            let fix = Fix { diff, points, summary: mended.changes.join(" ") };
            let rejections = findings_mut(report).filter(|finding| finding.rule == running::DOES_NOT_COMPILE.id);
            rejections.for_each(|finding| finding.fix = Some(fix.clone()));
        }
        return Ok(());
    }
    let mut search = FixSearch::new(grader, submission);
    let mut found: Vec<Revision> = Vec::new();
    for target in most_pressing_first(&before) {
        let goal = FixGoal { spec: grader.spec(), before: &before, target };
        // The fix of an earlier fault may take this one away too, and trying that costs no new regrade.
        let mut verified = None;
        for earlier in &found {
            if verified.is_none() {
                verified = search.needed_part(earlier.clone(), &goal)?;
            }
        }
        if verified.is_none() {
            verified = search.fix(&submission.files, &goal)?;
        }
        let Some(verified) = verified else { continue };
        let item = report.items.iter_mut().filter(|item| item.id == target.item.id);
        for finding in item.flat_map(|item| &mut item.findings).filter(|finding| *finding == target.finding) {
            finding.fix = Some(as_fix(&verified, &before));
        }
        found.push(verified.revision);
    }
    Ok(())
}

/// A program with every fix applied that could be found.
pub struct Repaired {
    pub files: Vec<SourceFile>,
    pub before: Report,
    /// The fixes in turn. Each diff is against the result of those before it.
    pub fixes: Vec<Fix>,
    pub after: Report,
}

impl Repaired {
    fn apply(&mut self, verified: Verified) {
        self.fixes.push(as_fix(&verified, &self.after));
        (self.files, self.after) = (verified.revision.files, Rc::unwrap_or_clone(verified.report));
    }
}

/// Fixes one fault after another, the most pressing first.
pub fn repair(grader: &Grader, submission: &Submission) -> Result<Repaired> {
    let before = grade(grader, submission)?;
    let mut repaired = Repaired { files: submission.files.clone(), after: before.clone(), before, fixes: Vec::new() };
    if let Some(mended) = mended(grader, submission, &repaired.before)? {
        repaired.apply(mended);
    }
    let mut search = FixSearch::new(grader, submission);
    let mut given_up = Vec::new();
    // This ends, because each fix removes a fault and adds none.
    loop {
        let name = |fault: &PricedFinding| (fault.item.id.clone(), fault.finding.rule.clone(), fault.line());
        let mut open =
            most_pressing_first(&repaired.after).into_iter().filter(|fault| !given_up.contains(&name(fault)));
        let Some(target) = open.next() else { break };
        match search.fix(&repaired.files, &FixGoal { spec: grader.spec(), before: &repaired.after, target })? {
            Some(verified) => repaired.apply(verified),
            None => given_up.push(name(&target)),
        }
    }
    hints::name_causes(grader.spec(), &repaired.files, &mut repaired.after);
    Ok(repaired)
}
