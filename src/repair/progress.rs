//! What a second grading says of an edit.

use crate::core::Urgency;
use crate::core::report::{Finding, ItemReport, Report};

/// A finding that has a price, and the item that pays.
#[derive(Clone, Copy)]
pub struct Fault<'a> {
    pub item: &'a ItemReport,
    pub finding: &'a Finding,
}

/// How two gradings of a program differ.
pub struct Change<'a> {
    /// The earlier faults that are no more, in any form.
    pub gone: Vec<Fault<'a>>,
    /// Each earlier fault that still stands, and its later form.
    pub stayed: Vec<(Fault<'a>, Fault<'a>)>,
    pub new: Vec<Fault<'a>>,
    /// Whether something is undecided or marked for review that was not before.
    pub more_doubt: bool,
}

pub fn faults(report: &Report) -> Vec<Fault<'_>> {
    let all = report.items.iter().flat_map(|item| item.findings.iter().map(move |finding| Fault { item, finding }));
    all.filter(|fault| fault.finding.price > 0).collect()
}

/// A fault may show in another way after an edit, but each line of output that is worded wrongly is its own fault.
fn may_be_one(old: &Finding, new: &Finding) -> bool {
    let words =
        |finding: &Finding| finding.expected.as_ref().map(|line| line.replace(|c: char| c.is_ascii_digit(), ""));
    !old.rule.contains("wording") || words(old) == words(new)
}

impl Fault<'_> {
    pub fn is(&self, other: &Fault) -> bool {
        std::ptr::eq(self.finding, other.finding)
    }
}

impl<'a> Change<'a> {
    pub fn between(before: &'a Report, after: &'a Report) -> Change<'a> {
        let (mut gone, mut new, mut stayed) = (faults(before), faults(after), Vec::new());
        // One rule may be charged several times, so the closest likenesses are paired first.
        let likenesses: [fn(&Finding, &Finding) -> bool; 3] =
            [|old, new| old.message == new.message, |old, new| old.expected == new.expected, may_be_one];
        for alike in likenesses {
            gone.retain(|old| {
                let same = |later: &Fault| {
                    later.item.id == old.item.id
                        && later.finding.rule == old.finding.rule
                        && alike(old.finding, later.finding)
                };
                new.iter().position(same).map(|at| stayed.push((*old, new.remove(at)))).is_none()
            });
        }
        // Points that a fault took may be undecided once it is gone, but then it was not seen to be gone.
        let opened = before.items.iter().zip(&after.items).any(|(old, new)| old.undecided == 0 && new.undecided > 0);
        let more_doubt = opened || after.review.len() > before.review.len();
        Change { gone, stayed, new, more_doubt }
    }

    /// What a student has fixed between two saves, and what is new. A program that does not compile has fixed nothing
    /// by that, so its mended copy speaks for it.
    pub fn for_student(before: &'a Report, after: &'a Report) -> (Vec<&'a Finding>, Vec<&'a Finding>) {
        let rejection =
            |report: &'a Report| faults(report).into_iter().find(|fault| fault.finding.urgency == Urgency::Compiling);
        let runnable = |report: &'a Report| {
            report.mended.as_ref().map(|mended| &mended.report).or(rejection(report).is_none().then_some(report))
        };
        let (mut gone, mut new) =
            match runnable(before).zip(runnable(after)).map(|(before, after)| Change::between(before, after)) {
                Some(change) => (change.gone, change.new),
                None => (Vec::new(), Vec::new()),
            };
        gone.retain(|fault| after.items.iter().all(|item| item.id != fault.item.id || item.undecided == 0));
        match (rejection(before), rejection(after)) {
            (Some(old), None) => gone.insert(0, old),
            (None, Some(now)) => new.insert(0, now),
            _ => {}
        }
        let once = |faults: Vec<Fault<'a>>| {
            let mut findings: Vec<&Finding> = faults.into_iter().map(|fault| fault.finding).collect();
            findings.dedup_by(|later, kept| later.message == kept.message);
            findings
        };
        (once(gone), once(new))
    }

    /// Whether another fault of the same item has changed. An edit can hide `target` by making that one worse.
    pub fn disturbs_others(&self, target: &Fault) -> bool {
        let mut others = self.stayed.iter().filter(|(old, _)| !old.is(target) && old.item.id == target.item.id);
        others.any(|(old, new)| old.finding.message != new.finding.message)
    }

    /// The later faults that must still go, if `target` is to be fixed at no cost.
    pub fn outstanding(&self, target: &Fault) -> Vec<Fault<'a>> {
        let open = |(old, new): &&(Fault, Fault)| old.is(target) || new.finding.price > old.finding.price;
        self.stayed.iter().filter(open).map(|(_, new)| *new).chain(self.new.iter().copied()).collect()
    }
}

/// How far the odds that a finding shows are from the expected ones.
pub fn misfit(report: &Report, finding: &Finding) -> Option<f64> {
    let odds = report.odds.iter().find(|odds| Some(&odds.racer) == finding.racer.as_ref())?;
    Some(odds.steps.iter().map(|step| (step.measured - step.expected).abs()).sum())
}
