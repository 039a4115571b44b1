//! Shows the way out of a fault: where it lies, and an edit after which a regrade no longer finds it.
//!
//! Everything here only proposes. What a student is shown as a fix has been graded in full, and no score depends on it.

mod code;
mod copy;
mod edit;
mod meaning;
mod mending;
mod model;
mod mutations;
mod progress;
mod ranking;
mod remedies;
mod search;
mod slips;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use copy::write_copy;
pub use progress::Change;

use crate::core::error::Result;
use crate::core::report::{Finding, Fix, Mended, Report};
use crate::core::{Place, SourceFile};
use crate::engine::submission::Submission;
use crate::kinds::{Grader, running};
use code::Code;
use edit::{Draft, line_before, unified_diff};
use progress::faults;
use remedies::Case;
use search::Search;

/// [`Grader::grade`], with each slip named and placed, and with the grade of a mended copy if the program nearly
/// compiles. The score is the grader's own, unless the spec has a price for such a repair.
pub fn grade(grader: &Grader, submission: &Submission) -> Result<Report> {
    let mut report = grader.grade(submission)?;
    let Some(draft) = mended(grader, submission, &report)? else {
        name_slips(grader, &submission.files, &mut report);
        return Ok(report);
    };
    let mut after = grader.grade(&Submission { files: draft.files.clone(), ..submission.clone() })?;
    name_slips(grader, &draft.files, &mut after);
    for finding in findings_mut(&mut after) {
        let file = submission.files.iter().zip(&draft.files).find(|(_, new)| finding.file.as_ref() == Some(&new.name));
        if let (Some((old, new)), Some(line)) = (file, finding.line) {
            (finding.file, finding.line) = (Some(old.name.clone()), Some(line_before(&old.text, &new.text, line)));
        }
        // The student has no program yet whose runs could be replayed.
        finding.scenario = None;
    }
    if let Some(priced) = running::priced_repair(grader.spec(), &report, &after) {
        report = priced;
    }
    let diff = unified_diff(&submission.files, &draft.files);
    report.mended = Some(Box::new(Mended { diff, changes: draft.words, report: after }));
    Ok(report)
}

fn mended(grader: &Grader, submission: &Submission, report: &Report) -> Result<Option<Draft>> {
    let is_rejected = faults(report).iter().any(|fault| fault.finding.rule == running::DOES_NOT_COMPILE.id);
    if is_rejected { mending::mend(grader, &submission.files) } else { Ok(None) }
}

fn findings_mut(report: &mut Report) -> impl Iterator<Item = &mut Finding> {
    report.items.iter_mut().flat_map(|item| &mut item.findings)
}

fn name_slips(grader: &Grader, files: &[SourceFile], report: &mut Report) {
    let Some(code) = Some(files).filter(|_| !faults(report).is_empty()).and_then(|files| Code::parse(files.to_vec()))
    else {
        return;
    };
    let original = report.clone();
    for finding in findings_mut(report).filter(|finding| finding.price > 0) {
        let Some((place, words)) = Case::new(&code, grader.spec(), &original, finding).cause() else { continue };
        point_at(finding, place);
        // An instructor's own hint stands.
        if let Some(words) = words.filter(|_| !grader.spec().hints.contains_key(&finding.rule)) {
            finding.hint = words;
        }
    }
}

fn point_at(finding: &mut Finding, place: Place) {
    (finding.file, finding.line) = (Some(place.file), Some(place.line));
}

/// Gives each fault in `report`, which [`grade`] made of `submission`, a fix if one is found. Each applies by itself.
pub fn add_fixes(grader: &Grader, submission: &Submission, report: &mut Report) -> Result<()> {
    let original = report.clone();
    if let Some(mended) = &original.mended {
        // Faults that the compiler's refusal hid would be new, so then the mending is no verified fix.
        let change = Change::between(&original, &mended.report);
        if change.new.is_empty() && !change.more_doubt {
            let (diff, points) = (mended.diff.clone(), mended.report.score - original.score);
            let fix = Fix { diff, points, summary: mended.changes.join(" ") };
            let rejections = findings_mut(report).filter(|finding| finding.rule == running::DOES_NOT_COMPILE.id);
            rejections.for_each(|finding| finding.fix = Some(fix.clone()));
        }
        return Ok(());
    }
    let mut search = Search::new(grader);
    let mut wanted = faults(&original);
    wanted.sort_by_key(|fault| fault.finding.urgency);
    let mut found: Vec<search::Verified> = Vec::new();
    for fault in wanted {
        let own = search.fix(&submission.files, &original, fault)?;
        // Another fault's fix may take this one away too.
        let takes_it = |other: &&search::Verified| {
            Change::between(&original, &other.report).gone.iter().any(|gone| gone.is(&fault))
        };
        if let Some(verified) = own.as_ref().or_else(|| found.iter().find(takes_it)) {
            let fix = Fix {
                diff: unified_diff(&submission.files, &verified.draft.files),
                points: verified.report.score - original.score,
                summary: verified.draft.words.join(" "),
            };
            let alike = findings_mut(report).filter(|finding| *finding == fault.finding);
            alike.for_each(|finding| finding.fix = Some(fix.clone()));
        }
        found.extend(own);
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

/// Fixes one fault after another, the most pressing first.
pub fn repair(grader: &Grader, submission: &Submission) -> Result<Repaired> {
    let before = grade(grader, submission)?;
    let (mut files, mut report, mut fixes) = (submission.files.clone(), Rc::new(before.clone()), Vec::new());
    let mut advance = |files: &mut Vec<SourceFile>, report: &mut Rc<Report>, draft: Draft, after: Rc<Report>| {
        let (diff, summary) = (unified_diff(files, &draft.files), draft.words.join(" "));
        fixes.push(Fix { diff, points: after.score - report.score, summary });
        (*files, *report) = (draft.files, after);
    };
    if let Some(draft) = mended(grader, submission, &before)? {
        let after = Rc::new(grader.grade(&Submission { files: draft.files.clone(), ..submission.clone() })?);
        advance(&mut files, &mut report, draft, after);
    }
    let mut search = Search::new(grader);
    let mut given_up: Vec<String> = Vec::new();
    loop {
        let current = Rc::clone(&report);
        let open = faults(&current).into_iter().filter(|fault| !given_up.contains(&fault.finding.message));
        let Some(fault) = open.min_by_key(|fault| fault.finding.urgency) else { break };
        match search.fix(&files, &current, fault)? {
            Some(verified) => advance(&mut files, &mut report, verified.draft, verified.report),
            None => given_up.push(fault.finding.message.clone()),
        }
    }
    let mut after = Report::clone(&report);
    name_slips(grader, &files, &mut after);
    Ok(Repaired { files, before, fixes, after })
}
