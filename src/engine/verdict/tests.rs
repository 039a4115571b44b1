//! What the scorecard pays for each verdict.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{Guess, Rule, Scorecard, Sighted, Witness};
use crate::core::report::Report;
use crate::core::{Certainty, Item, Rubric, Urgency};

static FIRST: Rule = Rule { id: "first", urgency: Urgency::Behaviour, about: "", hint: "" };
static SECOND: Rule = Rule { id: "second", urgency: Urgency::Behaviour, about: "", hint: "" };
static OTHER: Rule = Rule { id: "other", urgency: Urgency::Form, about: "", hint: "" };

const ITEMS: &str = r#"
one = { title = "One", points = 10, rules = { first = 3, second = 3, remark = 0 } }
two = { title = "Two", points = 5, rules = { other = "all" } }
"#;

fn seen() -> Witness {
    Witness::new(Sighted::Source { files: 1 })
}

fn graded(judge: impl FnOnce(&mut Scorecard)) -> Report {
    let (items, hints): (IndexMap<String, Item>, _) = (toml::from_str(ITEMS).unwrap(), BTreeMap::new());
    let mut card = Scorecard::new(Rubric { name: "test", items: &items, hints: &hints });
    judge(&mut card);
    card.finish()
}

/// Each item's earned and undecided points.
fn points(judge: impl FnOnce(&mut Scorecard)) -> Vec<[f64; 2]> {
    graded(judge).items.iter().map(|item| [item.score, item.undecided].map(f64::from)).collect()
}

#[test]
fn nothing_is_earned_until_every_priced_rule_of_the_item_was_seen() {
    assert_eq!(points(|_| {}), [[0.0, 10.0], [0.0, 5.0]]);
    assert_eq!(points(|card| card.holds(&[&FIRST, &OTHER], seen())), [[0.0, 10.0], [5.0, 0.0]]);
    assert_eq!(points(|card| card.holds(&[&FIRST, &SECOND], seen())), [[10.0, 0.0], [0.0, 5.0]]);
}

#[test]
fn a_guess_neither_earns_nor_charges() {
    let guess = || Err(Guess::new("Made up."));
    let judged = points(|card| {
        card.holds(&[&FIRST, &SECOND], seen());
        card.file(FIRST.claim(seen(), "Wrong").given(guess()));
        card.holds(&[&OTHER], guess());
    });
    assert_eq!(judged, [[0.0, 10.0], [0.0, 5.0]]);
}

#[test]
fn a_claim_outweighs_what_was_seen_to_hold() {
    let report = graded(|card| {
        card.holds(&[&FIRST, &SECOND], seen());
        card.file(FIRST.claim(seen(), "Wrong").given(Witness::new(Sighted::Test { trials: 9, false_alarms: 1e-5 })));
    });
    let item = &report.items[0];
    assert_eq!((item.score, &item.holds[..]), (7.into(), &["second".to_owned()][..]));
    assert_eq!(item.findings[0].certainty, Certainty::Tested);
}

#[test]
fn only_a_fault_that_was_found_can_hide_a_rule_and_that_rule_does_not_hold() {
    assert_eq!(points(|card| card.hidden_by(&[&FIRST], &[&FIRST, &SECOND]))[0], [0.0, 10.0]);
    let report = graded(|card| {
        card.file(FIRST.claim(seen(), "Wrong"));
        card.hidden_by(&[&FIRST], &[&SECOND]);
    });
    assert_eq!((report.items[0].score, report.items[0].holds.len()), (7.into(), 0));
}

#[test]
fn a_stop_leaves_what_was_seen_alone() {
    let report = graded(|card| {
        card.holds(&[&OTHER], seen());
        card.stop("Too slow.");
    });
    assert_eq!((report.score, report.review), (5.into(), vec!["Too slow.".to_owned()]));
}

#[test]
fn an_item_whose_rules_have_nothing_to_judge_is_undecided() {
    let judged = points(|card| {
        card.leave_out(&[&SECOND, &OTHER]);
        card.holds(&[&FIRST], seen());
    });
    assert_eq!(judged, [[10.0, 0.0], [0.0, 5.0]]);
}
