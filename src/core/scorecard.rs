//! Prices charges by the spec and adds them up to a report.

use super::report::{ItemReport, RacerOdds, Report};
use super::{Charge, Guess, Points, Rubric, Rule};

const MANUAL: &str = "Your instructor grades this part.";
const FORFEITED: &str = "The program could not be tested on this.";

/// Starts at full marks on every item.
pub struct Scorecard<'a> {
    rubric: Rubric<'a>,
    items: Vec<ItemReport>,
    review: Vec<String>,
    notes: Vec<String>,
    odds: Vec<RacerOdds>,
}

impl<'a> Scorecard<'a> {
    pub fn new(rubric: Rubric<'a>) -> Self {
        let items = rubric.items.iter().map(|(id, item)| ItemReport {
            id: id.clone(),
            title: item.title.clone(),
            score: item.points,
            max: item.points,
            manual: item.manual,
            undecided_reason: item.manual.then(|| MANUAL.to_owned()),
            ..ItemReport::default()
        });
        Self { rubric, items: items.collect(), review: Vec::new(), notes: Vec::new(), odds: Vec::new() }
    }

    /// The ids of the items that list any of `rules`.
    pub fn items_of(&self, rules: &[&Rule]) -> Vec<String> {
        let lists = |id: &str| rules.iter().any(|rule| self.rubric.items[id].price(rule.id).is_some());
        self.items.iter().map(|item| item.id.clone()).filter(|id| lists(id)).collect()
    }

    /// Whether any of `rules` has found a fault that has a price.
    pub fn has_charged(&self, rules: &[&Rule]) -> bool {
        let mut findings = self.items.iter().flat_map(|item| &item.findings);
        findings.any(|finding| finding.price > Points::ZERO && rules.iter().any(|rule| rule.id == finding.rule))
    }

    /// Leaves out the items that list none of `rules`, since they cannot apply.
    pub fn keep_only(&mut self, rules: &[&Rule]) {
        let kept = self.items_of(rules);
        self.items.retain(|item| kept.contains(&item.id));
    }

    /// Takes the charge's price, unless the spec does not apply its rule.
    pub fn add(&mut self, charge: Charge) {
        let Some(item) = charge.item.clone().or_else(|| self.items_of(&[charge.rule]).into_iter().next()) else {
            return;
        };
        if let Some(price) = self.rubric.items.get(&item).and_then(|item| item.price(charge.rule.id)) {
            self.take(&item, price.times(charge.times), charge);
        }
    }

    /// Takes all that is left of an item, whatever rules it lists: for behaviour that is not there to judge.
    pub fn forfeit(&mut self, item: &str, charge: Charge) {
        let Some(report) = self.items.iter_mut().find(|report| report.id == item) else { return };
        report.unjudged = Some(FORFEITED.to_owned());
        let all = report.max;
        self.take(item, all, charge);
    }

    /// Leaves what is not charged of an item undecided.
    pub fn undecided(&mut self, item: &str, reason: &str) {
        if let Some(item) = self.items.iter_mut().find(|report| report.id == item) {
            item.undecided_reason.get_or_insert_with(|| reason.to_owned());
        }
    }

    /// A fault that only a guess points to leaves the items of its rule undecided.
    pub fn suspect(&mut self, rule: &Rule, guess: &Guess) {
        self.items_of(&[rule]).iter().for_each(|item| self.undecided(item, guess.reason()));
    }

    pub fn review(&mut self, reason: impl Into<String>) {
        push_new(&mut self.review, reason.into());
    }

    pub fn note(&mut self, note: impl Into<String>) {
        push_new(&mut self.notes, note.into());
    }

    pub fn odds(&mut self, odds: RacerOdds) {
        self.odds.push(odds);
    }

    pub fn finish(mut self) -> Report {
        for item in &mut self.items {
            let listed = &self.rubric.items[&item.id];
            let is_held = |rule: &&String| {
                listed.price(rule) > Some(Points::ZERO)
                    && item.undecided_reason.is_none()
                    && item.unjudged.is_none()
                    && item.findings.iter().all(|finding| finding.rule != **rule)
            };
            item.holds = listed.rules.keys().filter(is_held).cloned().collect();
            item.unjudged = item.undecided_reason.take_if(|_| item.score == 0).or(item.unjudged.take());
            if let Some(reason) = &item.undecided_reason {
                item.undecided = std::mem::take(&mut item.score);
                push_new(&mut self.review, reason.clone());
            }
        }
        let mut report = Report {
            spec: self.rubric.name.to_owned(),
            needs_review: !self.review.is_empty(),
            review: self.review,
            notes: self.notes,
            items: self.items,
            odds: self.odds,
            ..Report::default()
        };
        report.add_up();
        report
    }

    fn take(&mut self, item: &str, price: Points, charge: Charge) {
        let Some(item) = self.items.iter_mut().find(|report| report.id == item) else { return };
        let mut finding = charge.finding;
        finding.price = if item.manual { Points::ZERO } else { price };
        finding.points = finding.price.min(item.score);
        item.score -= finding.points;
        if let Some(hint) = self.rubric.hints.get(charge.rule.id) {
            finding.hint.clone_from(hint);
        } else if finding.hint.is_empty() {
            charge.rule.hint.clone_into(&mut finding.hint);
        }
        item.findings.push(finding);
    }
}

impl Extend<Charge> for Scorecard<'_> {
    fn extend<T: IntoIterator<Item = Charge>>(&mut self, charges: T) {
        for charge in charges {
            self.add(charge);
        }
    }
}

fn push_new(list: &mut Vec<String>, text: String) {
    if !list.contains(&text) {
        list.push(text);
    }
}
