//! The items that are graded, and what each rule costs in them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Points;

/// The part of a spec that prices findings.
#[derive(Clone, Copy)]
pub struct Rubric<'a> {
    /// The spec's name.
    pub name: &'a str,
    pub items: &'a IndexMap<String, Item>,
    /// Replaces a rule's own hint, by rule id.
    pub hints: &'a BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub title: String,
    pub points: Points,
    /// A person grades it. Its rules only leave notes for them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
    #[serde(default)]
    pub rules: IndexMap<String, Price>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a price is a number of whole or half points, \"all\" or \"off\"")]
pub enum Price {
    Points(Points),
    Word(PriceWord),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PriceWord {
    All,
    /// Lets a file that extends another withdraw one of its rules.
    Off,
}

impl Item {
    /// What one finding of `rule` costs here, or `None` if this item does not apply the rule.
    pub fn price(&self, rule: &str) -> Option<Points> {
        match self.rules.get(rule)? {
            Price::Points(points) => Some(*points),
            Price::Word(PriceWord::All) => Some(self.points),
            Price::Word(PriceWord::Off) => None,
        }
    }
}
