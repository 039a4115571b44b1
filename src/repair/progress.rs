//! Matches the findings of two gradings of a program, before and after an edit.

use crate::core::report::{Finding, ItemReport, Report};
use crate::core::{Urgency, Value};

/// A finding that has a price, and the item that pays it.
#[derive(Clone, Copy)]
pub struct PricedFinding<'a> {
    pub item: &'a ItemReport,
    pub finding: &'a Finding,
}

pub fn faults(report: &Report) -> Vec<PricedFinding<'_>> {
    let all =
        report.items.iter().flat_map(|item| item.findings.iter().map(move |finding| PricedFinding { item, finding }));
    all.filter(|fault| fault.finding.price > 0).collect()
}

impl PricedFinding<'_> {
    /// Whether `other` may be this fault in another form. After an edit, a fault often shows with other values. But each
    /// line of output that is missing or worded wrongly is a fault of its own.
    pub fn is_like(&self, other: &PricedFinding) -> bool {
        self.item.id == other.item.id && self.finding.rule == other.finding.rule && self.line() == other.line()
    }

    /// The expected text of a line that is missing or worded wrongly, without the time that it may hold.
    pub fn line(&self) -> Option<String> {
        match &self.finding.values.expected {
            Some(Value::Lines(lines)) if self.finding.urgency == Urgency::Wording => {
                Some(lines.join("\n").replace(|letter: char| letter.is_ascii_digit(), ""))
            }
            _ => None,
        }
    }

    /// How far what was found lies from what was expected, where the finding has exact numbers for both.
    pub fn distance(&self, report: &Report) -> Option<f64> {
        if let Some(odds) = report.odds.iter().find(|odds| Some(&odds.racer) == self.finding.racer.as_ref()) {
            let gaps = odds.steps.iter().map(|step| (step.measured - step.expected).abs());
            return odds.samples.is_none().then(|| gaps.sum());
        }
        match (&self.finding.values.expected, &self.finding.values.found) {
            (Some(Value::Square(expected)), Some(Value::Square(found))) => Some(expected.abs_diff(*found) as f64),
            _ => None,
        }
    }
}

/// How two gradings of a program differ.
pub struct Change<'a> {
    /// The earlier faults that are no longer found in any form.
    pub gone: Vec<PricedFinding<'a>>,
    /// Each earlier fault that is still found, and its later form.
    pub stayed: Vec<(PricedFinding<'a>, PricedFinding<'a>)>,
    pub new: Vec<PricedFinding<'a>>,
}

impl<'a> Change<'a> {
    pub fn between(before: &'a Report, after: &'a Report) -> Change<'a> {
        let (mut gone, mut new, mut stayed) = (faults(before), faults(after), Vec::new());
        // One rule may be charged several times in an item, so the findings that agree in most are paired first.
        let agreements: [fn(&Finding, &Finding) -> bool; 3] = [
            |old, new| (&old.values.expected, &old.values.found) == (&new.values.expected, &new.values.found),
            |old, new| old.values.expected == new.values.expected,
            |_, _| true,
        ];
        for agree in agreements {
            gone.retain(|old| {
                let later = new.iter().position(|later| old.is_like(later) && agree(old.finding, later.finding));
                stayed.extend(later.map(|at| (*old, new.remove(at))));
                later.is_none()
            });
        }
        Change { gone, stayed, new }
    }

    /// What a student has fixed between two saves, and what is new. A program that does not compile is compared by its
    /// mended copy, because faults that the compiler keeps out of sight are not fixed.
    pub fn for_student(before: &'a Report, after: &'a Report) -> (Vec<&'a Finding>, Vec<&'a Finding>) {
        let rejection =
            |report: &'a Report| faults(report).into_iter().find(|fault| fault.finding.urgency == Urgency::Compiling);
        let runnable = |report: &'a Report| {
            report.mended.as_ref().map(|mended| &mended.report).or(rejection(report).is_none().then_some(report))
        };
        let (mut gone, mut new) = (Vec::new(), Vec::new());
        if let Some((before, after)) = runnable(before).zip(runnable(after)) {
            Change { gone, new, .. } = Change::between(before, after);
            gone.retain(|fault| after.items.iter().all(|item| item.id != fault.item.id || item.undecided == 0));
        }
        match (rejection(before), rejection(after)) {
            (Some(old), None) => gone.insert(0, old),
            (None, Some(now)) => new.insert(0, now),
            _ => {}
        }
        (once_each(gone), once_each(new))
    }
}

/// A fault that takes several items is filed in each, with other points.
fn once_each(faults: Vec<PricedFinding<'_>>) -> Vec<&Finding> {
    let mut findings: Vec<&Finding> = faults.into_iter().map(|fault| fault.finding).collect();
    findings.dedup_by(|later, kept| **kept == Finding { points: kept.points, price: kept.price, ..later.clone() });
    findings
}
