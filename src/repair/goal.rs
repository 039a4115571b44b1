//! What a changed program must show before it is offered as the fix for a fault.

use super::progress::{Change, PricedFinding, faults};
use crate::core::Urgency;
use crate::core::report::{ItemReport, Report};
use crate::kinds::Spec;

/// Exact odds that differ by less than this differ only by rounding.
pub const SAME_DISTANCE: f64 = 1e-6;

pub struct FixGoal<'a> {
    pub spec: &'a Spec,
    pub before: &'a Report,
    /// One of the faults in `before`.
    pub target: PricedFinding<'a>,
}

impl<'a> FixGoal<'a> {
    /// Why a program with the grade `after` is no fix. With `has_guess`, one of its edits is a guess that is still to be
    /// shown harmless.
    pub fn objection(&self, after: &'a Report, has_guess: bool) -> Option<&'static str> {
        let items = || self.before.items.iter().zip(&after.items);
        let is_undecided = |item: &ItemReport| item.undecided > 0 && !item.manual;
        if !self.faults_in_the_way(after, has_guess).is_empty() {
            Some("a fault remains, is new or is worse")
        } else if items().any(|(old, new)| old.holds.iter().any(|rule| !new.holds.contains(rule))) {
            Some("a rule no longer holds")
        } else if items().any(|(old, new)| new.undecided > old.undecided)
            || after.review.len() > self.before.review.len()
        {
            Some("more is undecided")
        } else if !after.items.iter().any(|item| item.id == self.target.item.id && self.is_seen_to_be_gone(item)) {
            Some("the rule was not seen to hold")
        } else if has_guess && after.items.iter().any(|item| self.is_judged_with_target(item) && is_undecided(item)) {
            Some("harm could hide in what is undecided")
        } else {
            None
        }
    }

    /// The faults of `after` that must still go, the most pressing first.
    pub fn faults_in_the_way(&self, after: &'a Report, has_guess: bool) -> Vec<PricedFinding<'a>> {
        let change = Change::between(self.before, after);
        let is_worse = |old: &PricedFinding, new: &PricedFinding| {
            let distances = old.distance(self.before).zip(new.distance(after));
            new.finding.price > old.finding.price || distances.is_some_and(|(old, new)| new > old + SAME_DISTANCE)
        };
        let stayed = change.stayed.iter().filter(|(old, new)| {
            new.is_like(&self.target) || is_worse(old, new) || has_guess && self.could_hide_harm(new)
        });
        let mut faults: Vec<PricedFinding> = stayed.map(|(_, new)| *new).chain(change.new).collect();
        faults.sort_by_key(|fault| fault.finding.urgency);
        faults
    }

    /// A guess can get rid of a finding by breaking the program in a way that another finding covers up. So it is trusted
    /// only where no such finding is left.
    fn could_hide_harm(&self, fault: &PricedFinding) -> bool {
        let urgency = fault.finding.urgency;
        urgency <= Urgency::Hides || urgency == Urgency::Behaviour && self.is_judged_with_target(fault.item)
    }

    /// A race's items are tested apart. In other assignments a run is read only up to its first fault, so a fault of any
    /// item may cover one of any other.
    fn is_judged_with_target(&self, item: &ItemReport) -> bool {
        item.id == self.target.item.id || self.spec.race_spec().is_err()
    }

    /// Whether the target's item has a witness that the fault is gone, and does not merely lack the finding.
    fn is_seen_to_be_gone(&self, item: &ItemReport) -> bool {
        let rule = &self.target.finding.rule;
        if self.spec.rubric().items.get(&item.id).and_then(|listed| listed.price(rule)).is_none() {
            // The fault took an item that does not list its rule, as a crash does. The item's own rules must hold.
            return item.score == item.max && !item.holds.is_empty();
        }
        // With another line still worded wrongly the rule cannot hold, but that finding shows that the output was read.
        // If the target's line had vanished, it would be charged as missing, or the rule that asks for it would not hold.
        let is_other_line = |finding| PricedFinding { item, finding }.line().is_some();
        let mut same_rule = item.findings.iter().filter(|finding| finding.rule == *rule);
        item.holds.contains(rule) || self.target.line().is_some() && same_rule.any(is_other_line)
    }
}

/// Whether a mended copy, once it compiles, has no fault and no doubt that the compiler's refusal had kept out of sight.
pub fn reveals_nothing(rejected: &Report, mended: &Report) -> bool {
    let is_open = |(old, new): (&ItemReport, &ItemReport)| new.undecided > old.undecided;
    faults(mended).iter().all(|later| faults(rejected).iter().any(|earlier| earlier.is_like(later)))
        && !rejected.items.iter().zip(&mended.items).any(is_open)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::report::Finding;
    use crate::core::{Points, Value, Values};

    /// A report on the default race whose one item, `output`, has these rules holding and these faults.
    fn report(holds: &[&str], findings: &[(&str, Urgency, &str)]) -> Report {
        let finding = |&(rule, urgency, line): &(&str, Urgency, &str)| Finding {
            rule: rule.into(),
            urgency,
            price: Points::from(1),
            values: Values { expected: Some(Value::line(line)), ..Values::default() },
            ..Finding::default()
        };
        let item = ItemReport {
            id: "output".into(),
            holds: holds.iter().map(|rule| (*rule).to_owned()).collect(),
            findings: findings.iter().map(finding).collect(),
            ..ItemReport::default()
        };
        Report { items: vec![item], ..Report::default() }
    }

    fn objection(before: &Report, after: &Report, has_guess: bool) -> Option<&'static str> {
        let spec = Spec::load(Spec::DEFAULT).unwrap();
        FixGoal { spec: &spec, before, target: faults(before)[0] }.objection(after, has_guess)
    }

    const TIE: (&str, Urgency, &str) = ("wording", Urgency::Wording, "It's a tie");
    const BANG: (&str, Urgency, &str) = ("wording", Urgency::Wording, "BANG");

    #[test]
    fn a_finding_that_is_merely_gone_is_not_fixed() {
        let before = report(&["wrong-time"], &[TIE]);
        let objection = |holds: &[&str]| objection(&before, &report(holds, &[]), false);
        assert_eq!(objection(&["wrong-time", "wording"]), None);
        assert_eq!(objection(&["wrong-time"]), Some("the rule was not seen to hold"));
        assert_eq!(objection(&["wording"]), Some("a rule no longer holds"));
    }

    #[test]
    fn one_of_two_lines_can_be_fixed_but_not_traded_for_another() {
        assert_eq!(objection(&report(&[], &[TIE, BANG]), &report(&[], &[BANG]), false), None);
        assert!(objection(&report(&[], &[TIE, BANG]), &report(&[], &[TIE]), false).is_some());
        assert!(objection(&report(&[], &[TIE]), &report(&[], &[BANG]), false).is_some());
    }

    #[test]
    fn a_guess_is_refused_while_another_fault_could_hide_its_harm() {
        let hiding = ("races-on", Urgency::Hides, "");
        let (before, after) = (report(&[], &[TIE, hiding]), report(&["wording"], &[hiding]));
        assert_eq!(objection(&before, &after, false), None);
        assert!(objection(&before, &after, true).is_some());
    }
}
