//! Collects verdicts, and prices them by the spec.

use indexmap::IndexMap;
use tracing::debug;

use super::{Claim, Grounds, Rule, Witness};
use crate::core::report::{Finding, ItemReport, RacerOdds, Report, WordsInQuestion};
use crate::core::{Item, Points, Rubric};

const MANUAL: &str = "Your instructor grades this part.";
const FORFEITED: &str = "The program could not be tested on this.";
const UNSEEN: &str = "No run of the program showed whether this part is right.";
const NO_RULE: &str = "None of the rules of this part had anything to judge in these runs.";

/// Starts with nothing earned. An item earns what is not charged of it once each of its priced rules has a verdict.
#[derive(Clone)]
pub struct Scorecard<'a> {
    rubric: Rubric<'a>,
    accounts: IndexMap<&'a str, Account<'a>>,
    /// The rules that were seen to be broken, also those that the spec leaves free.
    broken: Vec<&'static Rule>,
    review: Vec<String>,
    notes: Vec<String>,
    odds: Vec<RacerOdds>,
    questions: Vec<WordsInQuestion>,
}

/// What is known of one item.
#[derive(Clone)]
struct Account<'a> {
    item: &'a Item,
    /// For each of its rules that has a price and applies.
    verdicts: IndexMap<&'a str, RuleVerdict>,
    /// The claims that have a witness. With `true`, one takes the whole item, whatever rules the item lists.
    charges: Vec<(Claim, bool)>,
    /// Why the item is undecided, whatever is seen of it later.
    doubt: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum RuleVerdict {
    Unknown,
    /// Unknown, because a fault that is charged keeps it out of sight. That fault is not paid for twice.
    Hidden,
    Holds(Witness),
    Broken(Witness),
}

impl<'a> Scorecard<'a> {
    pub fn new(rubric: Rubric<'a>) -> Self {
        let account = |(id, item): (&'a String, &'a Item)| {
            let verdicts = priced_rules(item).map(|rule| (rule, RuleVerdict::Unknown)).collect();
            (id.as_str(), Account { item, verdicts, charges: Vec::new(), doubt: None })
        };
        let accounts = rubric.items.iter().map(account).collect();
        let (broken, review, notes, odds, questions) = Default::default();
        Self { rubric, accounts, broken, review, notes, odds, questions }
    }

    /// The ids of the items that list any of `rules`.
    pub fn items_of(&self, rules: &[&Rule]) -> Vec<&'a str> {
        let lists = |account: &Account| rules.iter().any(|rule| account.item.price(rule.id).is_some());
        self.accounts.iter().filter(|(_, account)| lists(account)).map(|(id, _)| *id).collect()
    }

    /// Grades by `rules` alone, and leaves out the items that list none of them.
    pub fn keep_only(&mut self, rules: &[&Rule]) {
        let kept = self.items_of(rules);
        self.accounts.retain(|id, _| kept.contains(id));
        self.accounts.values_mut().for_each(|account| account.verdicts.retain(|id, _| has(rules, id)));
    }

    /// These rules have nothing to judge but in `items`, so the other items need no verdict on them.
    pub fn apply_only_in(&mut self, items: &[&str], rules: &[&Rule]) {
        for (_, account) in self.accounts.iter_mut().filter(|(id, _)| !items.contains(id)) {
            account.verdicts.retain(|id, _| !has(rules, id));
        }
    }

    /// These rules have nothing to judge in this assignment.
    pub fn leave_out(&mut self, rules: &[&Rule]) {
        self.apply_only_in(&[], rules);
    }

    /// The program was in the situations of these rules, and was right. A claim outweighs that, earlier or later.
    pub fn holds(&mut self, rules: &[&Rule], grounds: impl Into<Grounds>) {
        let grounds = grounds.into();
        self.items_of(rules).into_iter().for_each(|item| self.holds_in(item, rules, grounds.clone()));
    }

    pub fn holds_in(&mut self, item: &str, rules: &[&Rule], grounds: impl Into<Grounds>) {
        match (grounds.into(), self.accounts.get_mut(item)) {
            (Ok(witness), Some(account)) => account.settle(rules, RuleVerdict::Holds(witness)),
            (Err(guess), Some(account)) if account.verdicts.keys().any(|id| has(rules, id)) => {
                self.unknown_in(item, guess.reason())
            }
            _ => {}
        }
    }

    /// Whether any of `rules` has found a fault that has a price.
    pub fn has_charged(&self, rules: &[&Rule]) -> bool {
        self.charges().any(|claim| has(rules, claim.rule.id))
    }

    pub fn is_charged(&self, item: &str) -> bool {
        self.accounts.get(item).is_some_and(|account| !account.charges.is_empty())
    }

    /// Whether any of `rules` has found a fault of this item.
    pub fn is_charged_under(&self, item: &str, rules: &[&Rule]) -> bool {
        self.accounts.get(item).is_some_and(|own| own.charges.iter().any(|(claim, _)| has(rules, claim.rule.id)))
    }

    /// The items with no charge and no verdict, which a person would have to grade.
    pub fn undecided(&self) -> Vec<&'a str> {
        let is_undecided =
            |own: &Account| own.charges.is_empty() && !own.item.manual && own.undecided_reason().is_some();
        self.accounts.iter().filter(|(_, own)| is_undecided(own)).map(|(id, _)| *id).collect()
    }

    /// Takes all that another grading of the same program says of this item.
    pub fn adopt(&mut self, other: &Scorecard<'a>, item: &str) {
        self.accounts.extend(other.accounts.get_key_value(item).map(|(id, account)| (*id, account.clone())));
        self.questions.retain(|question| question.item != item);
        other.questions.iter().filter(|question| question.item == item).for_each(|own| self.ask(own.clone()));
    }

    /// Whether each of `rules` holds, wherever it has a price.
    pub fn all_hold(&self, rules: &[&Rule]) -> bool {
        self.accounts.values().all(|account| account.verdicts.keys().all(|id| !has(rules, id) || account.holds(id)))
    }

    /// The claims that have a witness and a price.
    pub fn charges(&self) -> impl Iterator<Item = &Claim> + Clone {
        self.accounts.values().flat_map(|account| {
            let priced = account.charges.iter().filter(|(claim, whole)| account.price(claim, *whole) > Points::ZERO);
            priced.map(|(claim, _)| claim)
        })
    }

    /// If any of `causes` is broken, it accounts for those of `rules` that could not be seen.
    pub fn hidden_by(&mut self, causes: &[&Rule], rules: &[&Rule]) {
        self.items_of(rules).into_iter().for_each(|item| self.hidden_in(item, causes, rules));
    }

    pub fn hidden_in(&mut self, item: &str, causes: &[&Rule], rules: &[&Rule]) {
        if self.broken.iter().any(|rule| has(causes, rule.id)) {
            self.accounts.get_mut(item).into_iter().for_each(|account| account.settle(rules, RuleVerdict::Hidden));
        }
    }

    /// Does nothing if the spec does not apply the claim's rule.
    pub fn file(&mut self, claim: Claim) {
        self.broken.extend(claim.has_witness().then_some(claim.rule));
        let items = claim.item.as_deref().map_or(self.items_of(&[claim.rule]), |item| vec![item]);
        if let Err(guess) = &claim.grounds {
            items.iter().for_each(|item| self.unknown_in(item, guess.reason()));
        } else if let Some(account) = items.first().and_then(|item| self.accounts.get_mut(*item))
            && account.item.price(claim.rule.id).is_some()
        {
            account.charges.push((claim, false));
        }
    }

    /// For behaviour that was never written: the claim takes all of each item that lists any of `rules`.
    pub fn forfeit(&mut self, rules: &[&Rule], claim: Claim) {
        self.items_of(rules).into_iter().for_each(|item| self.forfeit_item(item, claim.clone()));
    }

    pub fn forfeit_item(&mut self, item: &str, claim: Claim) {
        self.broken.extend(claim.has_witness().then_some(claim.rule));
        match &claim.grounds {
            Ok(_) => self.accounts.get_mut(item).into_iter().for_each(|own| own.charges.push((claim.clone(), true))),
            Err(guess) => self.unknown_in(item, guess.reason()),
        }
    }

    /// Changes each claim that has a witness, or with `None` withdraws it.
    pub fn revise(&mut self, mut change: impl FnMut(Claim) -> Option<Claim>) {
        for account in self.accounts.values_mut() {
            for (claim, whole) in std::mem::take(&mut account.charges) {
                account.charges.extend(change(claim).map(|claim| (claim, whole)));
            }
        }
    }

    /// Withdraws some claims. Their items are undecided, and so is whatever a fault was said to hide.
    pub fn doubt(&mut self, is_doubted: impl Fn(&Claim) -> bool, reason: &str) {
        if !self.charges().any(&is_doubted) {
            return;
        }
        for account in self.accounts.values_mut() {
            let withdrawn = account.charges.extract_if(.., |(claim, _)| is_doubted(claim)).count();
            if withdrawn > 0 || account.verdicts.values().any(|verdict| *verdict == RuleVerdict::Hidden) {
                account.doubt = Some(reason.to_owned());
            }
        }
    }

    /// Leaves what is not charged of these rules' items undecided.
    pub fn unknown(&mut self, rules: &[&Rule], reason: &str) {
        self.items_of(rules).into_iter().for_each(|item| self.unknown_in(item, reason));
    }

    pub fn unknown_in(&mut self, item: &str, reason: &str) {
        if let Some(account) = self.accounts.get_mut(item) {
            account.doubt.get_or_insert_with(|| reason.to_owned());
        }
    }

    /// Gives the reason for all that has no verdict so far. What was seen keeps its points.
    pub fn stop(&mut self, reason: &str) {
        for account in self.accounts.values_mut().filter(|account| account.is_open()) {
            account.doubt.get_or_insert_with(|| reason.to_owned());
        }
    }

    pub fn review(&mut self, reason: impl Into<String>) {
        push_new(&mut self.review, reason.into());
    }

    pub fn note(&mut self, note: impl Into<String>) {
        push_new(&mut self.notes, note.into());
    }

    /// It stays in the report if its item has undecided points.
    pub fn ask(&mut self, question: WordsInQuestion) {
        if !question.words.is_empty() && self.questions.iter().all(|asked| asked.words != question.words) {
            self.questions.push(question);
        }
    }

    pub fn odds(&mut self, odds: RacerOdds) {
        self.odds.push(odds);
    }

    pub fn finish(mut self) -> Report {
        let items: Vec<ItemReport> =
            self.accounts.into_iter().map(|(id, account)| account.report(id, self.rubric)).collect();
        items.iter().filter_map(|item| item.undecided_reason.clone()).for_each(|why| push_new(&mut self.review, why));
        let waits = |id: &str| items.iter().any(|item| item.id == id && item.undecided > 0 && !item.manual);
        self.questions.retain(|question| waits(&question.item));
        let mut report = Report {
            questions: self.questions,
            spec: self.rubric.name.to_owned(),
            needs_review: !self.review.is_empty(),
            review: self.review,
            notes: self.notes,
            items,
            odds: self.odds,
            ..Report::default()
        };
        report.add_up();
        report
    }

    /// Tells the log what each verdict rests on.
    pub fn log(&self) {
        for (id, account) in &self.accounts {
            account.verdicts.keys().for_each(|rule| debug!("{id}: {rule} {:?}", account.verdict(rule)));
        }
    }
}

impl Extend<Claim> for Scorecard<'_> {
    fn extend<T: IntoIterator<Item = Claim>>(&mut self, claims: T) {
        claims.into_iter().for_each(|claim| self.file(claim));
    }
}

impl Account<'_> {
    fn settle(&mut self, rules: &[&Rule], verdict: RuleVerdict) {
        let is_open = |own: &RuleVerdict| matches!(own, RuleVerdict::Unknown | RuleVerdict::Hidden);
        let own = self.verdicts.iter_mut().filter(|(id, own)| has(rules, id) && is_open(own));
        own.for_each(|(_, own)| *own = verdict);
    }

    fn verdict(&self, rule: &str) -> RuleVerdict {
        let broken = self.charges.iter().find(|(claim, _)| claim.rule.id == rule);
        broken.and_then(|(claim, _)| claim.grounds.clone().ok()).map_or(self.verdicts[rule], RuleVerdict::Broken)
    }

    fn holds(&self, rule: &str) -> bool {
        self.doubt.is_none() && matches!(self.verdict(rule), RuleVerdict::Holds(_))
    }

    fn is_open(&self) -> bool {
        self.verdicts.keys().any(|rule| self.verdict(rule) == RuleVerdict::Unknown)
    }

    fn price(&self, claim: &Claim, takes_all: bool) -> Points {
        match self.item.price(claim.rule.id) {
            _ if self.item.manual => Points::ZERO,
            _ if takes_all => self.item.points,
            price => price.unwrap_or_default().times(claim.times),
        }
    }

    /// Why what is not charged of it is not earned either.
    fn undecided_reason(&self) -> Option<&str> {
        let has_no_rule = self.verdicts.is_empty() && priced_rules(self.item).next().is_some();
        let reasons = [
            self.item.manual.then_some(MANUAL),
            self.doubt.as_deref(),
            self.charges.iter().any(|(_, takes_all)| *takes_all).then_some(FORFEITED),
            self.is_open().then_some(UNSEEN),
            has_no_rule.then_some(NO_RULE),
        ];
        reasons.into_iter().flatten().next()
    }

    fn report(&self, id: &str, rubric: Rubric) -> ItemReport {
        let mut left = self.item.points;
        let finding = |(claim, takes_all): &(Claim, bool)| {
            let price = self.price(claim, *takes_all);
            let points = price.min(left);
            left -= points;
            let own_hint = Some(claim.finding.hint.as_str()).filter(|hint| !hint.is_empty());
            let hint = rubric.hints.get(claim.rule.id).map(String::as_str).or(own_hint).unwrap_or(claim.rule.hint);
            let certainty = claim.grounds.as_ref().map(|witness| witness.certainty()).unwrap_or_default();
            Finding { price, points, certainty, hint: hint.to_owned(), ..claim.finding.clone() }
        };
        let findings = self.charges.iter().map(finding).collect();
        let reason = self.undecided_reason().map(String::from);

        let mut report = ItemReport {
            id: id.to_owned(),
            title: self.item.title.clone(),
            max: self.item.points,
            manual: self.item.manual,
            holds: self.verdicts.keys().filter(|rule| self.holds(rule)).map(|rule| (*rule).to_owned()).collect(),
            findings,
            ..ItemReport::default()
        };
        match reason {
            None => report.score = left,
            Some(_) if left == 0 => report.unjudged = reason,
            Some(_) => (report.undecided, report.undecided_reason) = (left, reason),
        }
        report
    }
}

fn priced_rules(item: &Item) -> impl Iterator<Item = &str> {
    item.rules.keys().map(String::as_str).filter(|rule| item.price(rule) > Some(Points::ZERO))
}

fn has(rules: &[&Rule], id: &str) -> bool {
    rules.iter().any(|rule| rule.id == id)
}

fn push_new(list: &mut Vec<String>, text: String) {
    if !list.contains(&text) {
        list.push(text);
    }
}
