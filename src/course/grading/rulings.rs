//! Writes decisions into a report, so that its table and its findings show the points that count.

use std::collections::BTreeMap;

use super::policy::Policy;
use crate::core::report::{ItemReport, Report, Ruling};
use crate::core::{Points, Rubric};
use crate::course::grade::Grade;
use crate::course::ledger::{Decision, DecisionSubject};
use crate::course::student::GradeStatus;
use crate::course::student::StudentAttempt;
use crate::course::words::points;
use crate::engine::verdict::Scorecard;
use crate::engine::words::NOTHING;

impl Policy<'_> {
    /// The report as it stands after the decisions. Also sets the grade's items, raw score and status.
    pub(super) fn rule_on(
        &self,
        grade: &mut Grade,
        attempt: Option<&StudentAttempt>,
        checked: Option<&Report>,
        lines: &mut Vec<String>,
    ) -> Report {
        let unchecked = attempt.and_then(|attempt| attempt.work.unchecked.as_ref());
        grade.status =
            unchecked.map_or(if checked.is_some() { GradeStatus::Undecided } else { GradeStatus::Absent }, |why| why.0);
        let mended =
            checked.and_then(|report| report.mended.as_ref()).filter(|_| self.value(&DecisionSubject::Mend).is_some());
        if let Some(mended) = mended {
            lines.push(format!("Your instructor graded a copy that compiles. {}", mended.changes.join(" ")));
        }
        let mut report =
            mended.map(|mended| &mended.report).or(checked).cloned().unwrap_or_else(|| self.blank(unchecked));
        for (words, meaning) in attempt.iter().flat_map(|attempt| attempt.work.means.iter()) {
            lines.extend((meaning != NOTHING).then(|| format!("Your instructor took \"{words}\" to mean {meaning}.")));
        }
        let is_waived = |rule: &str| waives(self.all(), rule);
        let reasons = Vec::from_iter(report.items.iter().filter_map(|item| item.undecided_reason.clone()));
        report.items.iter_mut().for_each(|item| waive(item, &is_waived));
        grade.uncharged = report.items.iter().map(|item| item.score + item.undecided).collect();
        let any_is_set = self.score_items(grade, &mut report, lines);

        let raw_score = self.points(&DecisionSubject::RawScore);
        lines.extend(raw_score.map(|set| format!("Your instructor set the points earned to {}.", points(set))));
        report.add_up();
        grade.earned = report.score + report.undecided;
        grade.raw_score = raw_score.or((checked.is_some() || any_is_set).then_some(report.score.into()));
        if raw_score.is_some() || report.undecided == 0 {
            grade.status = GradeStatus::Graded;
        }
        if raw_score.or(self.points(&DecisionSubject::Total)).is_some() {
            close_undecided(&mut report);
        }
        let waits = |id: &String| report.items.iter().any(|item| item.id == *id && item.undecided > 0);
        report.questions.retain(|question| waits(&question.item));
        for question in &report.questions {
            grade.ask(DecisionSubject::Means(question.words.clone()), question.text());
            grade.questions.push(question.clone());
        }
        let is_left = |item: &ItemReport| item.undecided > 0 && report.questions.iter().all(|one| one.item != item.id);
        for (index, item) in report.items.iter().enumerate().filter(|(_, item)| checked.is_some() && is_left(item)) {
            let reason = item.undecided_reason.as_deref().unwrap_or_default();
            let why = if item.manual { "A person grades this item.".into() } else { format!("Undecided. {reason}") };
            grade.ask(DecisionSubject::Item(index), why);
        }
        let is_open = |why: &String| report.items.iter().any(|item| item.undecided_reason.as_ref() == Some(why));
        let has_finding = |why: &String| !(why.contains("does not compile") && is_waived("does-not-compile"));
        report.review.retain(|why| (is_open(why) || !reasons.contains(why)) && has_finding(why));
        self.list_findings(grade, &report);
        report
    }

    /// Gives each item the score that a person set for it, and tells whether there was any.
    fn score_items(&self, grade: &mut Grade, report: &mut Report, lines: &mut Vec<String>) -> bool {
        let mut any_is_set = false;
        for (index, item) in report.items.iter_mut().enumerate() {
            if let Some(set) = self.points(&DecisionSubject::Item(index)) {
                lines.push(format!("Your instructor set \"{}\" to {} of {}.", item.title, points(set), item.max));
                score(item, Points::nearest(set));
                any_is_set = true;
            }
            grade.items.push((item.undecided == 0).then_some(item.score.into()));
        }
        any_is_set
    }

    fn list_findings(&self, grade: &mut Grade, report: &Report) {
        for finding in report.items.iter().flat_map(|item| &item.findings) {
            if finding.waived {
                grade.waived.insert(finding.rule.clone());
            } else if finding.points > 0 {
                *grade.faults.entry(finding.rule.clone()).or_default() += finding.points;
            }
        }
        for decision in &self.decisions {
            if let DecisionSubject::Waive(rule) = &decision.subject
                && !grade.waived.contains(rule)
            {
                grade.warnings.push(format!(
                    "{} has no effect: {} is not charged for {rule}.",
                    decision.cited(&self.class.scheme),
                    grade.id
                ));
            }
        }
    }

    fn blank(&self, unchecked: Option<&(GradeStatus, String)>) -> Report {
        let why = match unchecked {
            // What went wrong on the instructor's machine is not for the student.
            Some((GradeStatus::Error, _)) => "The checker failed; this is not your fault.",
            Some((_, why)) => why,
            None => "Nothing was handed in.",
        };
        let (scheme, hints) = (&self.class.scheme, BTreeMap::new());
        let mut card = Scorecard::new(Rubric { name: &scheme.name, items: &scheme.items, hints: &hints });
        scheme.items.keys().for_each(|item| card.unknown_in(item, why));
        card.finish()
    }

    /// The checker's own report, or one that says why there is none.
    pub fn own_report(&self, attempt: &StudentAttempt, checked: Option<&Report>) -> Report {
        checked.cloned().unwrap_or_else(|| self.blank(attempt.work.unchecked.as_ref()))
    }
}

fn waives<'a>(mut decisions: impl Iterator<Item = &'a Decision>, rule: &str) -> bool {
    decisions.any(|decision| matches!(&decision.subject, DecisionSubject::Waive(waived) if waived == rule))
}

/// Gives back the points of waived findings. The whole item is priced again, because a later finding may have cost less
/// than its price only since the waived one had used up the item's points.
fn waive(item: &mut ItemReport, is_waived: &impl Fn(&str) -> bool) {
    let mut left = item.max;
    for finding in &mut item.findings {
        let price = finding.price.max(finding.points);
        finding.waived = price > 0 && is_waived(&finding.rule);
        finding.points = if finding.waived { Points::ZERO } else { price.min(left) };
        left -= finding.points;
    }
    if left > 0 && item.undecided_reason.is_none() {
        item.undecided_reason = item.unjudged.take();
    }
    (item.score, item.undecided) =
        if item.undecided_reason.is_some() { (Points::ZERO, left) } else { (left, Points::ZERO) };
}

/// Sets an item's score, and lowers its findings' points, the last first, until they add up to no more than it loses.
fn score(item: &mut ItemReport, points: Points) {
    (item.score, item.undecided, item.undecided_reason) = (points, Points::ZERO, None);
    item.ruling = Some(Ruling::Scored);
    let mut lost = item.max - points;
    for finding in &mut item.findings {
        finding.points = finding.points.min(lost);
        lost -= finding.points;
    }
}

pub fn close_undecided(report: &mut Report) {
    for item in report.items.iter_mut().filter(|item| item.undecided > 0) {
        (item.undecided, item.undecided_reason, item.ruling) = (Points::ZERO, None, Some(Ruling::InTotal));
    }
    report.add_up();
}
