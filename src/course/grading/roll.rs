//! Whose work goes into whose row, after `row` decisions.

use std::collections::{BTreeMap, HashMap};

use crate::course::ledger::{Decision, DecisionSubject, DecisionValue, Decisions};
use crate::course::student::{Enrolment, Student, Students};

/// Each map is by index into the students.
#[derive(Default)]
pub struct Roll {
    /// Those who are graded on another's work, as a group's members are.
    members: HashMap<usize, Student>,
    /// Where a grade goes into other rows than its student's own.
    rows: HashMap<usize, Vec<usize>>,
    /// Why a person has to say whose work counts.
    disputes: HashMap<usize, String>,
}

impl Roll {
    pub fn new(students: &Students, decisions: &Decisions) -> Roll {
        let (all, mut roll) = (students.all, Roll::default());
        let ruling = |index: usize| {
            let is_ruling = |decision: &&Decision| {
                decision.subject == DecisionSubject::Row && decision.value != DecisionValue::Unset
            };
            decisions.of(&all[index].id).iter().rfind(is_ruling)
        };
        let named = |index: usize| match ruling(index).map(|decision| &decision.value) {
            Some(DecisionValue::Students(ids)) => Vec::from_iter(ids.iter().filter_map(|id| students.position(id))),
            _ => Vec::new(),
        };
        let is_later =
            |one: usize, other: usize| ruling(one).map(|own| own.number) > ruling(other).map(|own| own.number);
        // A group may hand in again under another member, whose later list then takes the place of the first.
        let has_handed_over = |index: usize| {
            let takes_over =
                |other: usize| is_later(other, index) && [index, other].iter().all(|one| named(other).contains(one));
            named(index).contains(&index) && named(index).into_iter().any(takes_over)
        };
        let gives = |index: usize| !named(index).is_empty() && !has_handed_over(index);
        let mut claims: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for giver in (0..all.len()).filter(|index| gives(*index)) {
            roll.rows.insert(giver, Vec::new());
            named(giver).into_iter().for_each(|owner| claims.entry(owner).or_default().push(giver));
        }
        for (owner, mut givers) in claims {
            givers.dedup();
            let giver = if givers.contains(&owner) { owner } else { givers[0] };
            let has_seen_own = ruling(owner).is_some_and(|own| !all[owner].has_changed_since(&own.grounds.submission));
            let agrees = has_seen_own && (is_later(owner, giver) || has_handed_over(owner));
            let is_unsure_of_row = all[owner].enrolment.doubt.is_some() && ruling(owner).is_none();
            if givers.len() > 1 && giver != owner {
                let names = Vec::from_iter(givers.iter().map(|giver| all[*giver].id.as_str())).join(" and ");
                let why = format!(
                    "The row of {} was given to both {names}. Take it out of the ids of one of them.",
                    all[owner].id
                );
                roll.disputes.extend(givers.into_iter().chain([owner]).map(|index| (index, why.clone())));
            } else if gives(owner) || is_unsure_of_row {
                roll.rows.entry(owner).or_default();
                roll.rows.entry(giver).or_default().extend(&all[owner].enrolment.rows);
            } else if all[owner].attempts.is_empty() || agrees {
                roll.members.insert(owner, member(&all[owner], &all[giver]));
            } else {
                let (giver, own) = (&all[giver].id, &all[owner].id);
                let why = format!(
                    "Their row was given to the work of {giver}, but they handed in their own. To count that, write {own}."
                );
                roll.disputes.insert(owner, why);
            }
        }
        roll
    }

    pub fn student<'a>(&'a self, all: &'a [Student], index: usize) -> &'a Student {
        self.members.get(&index).unwrap_or(&all[index])
    }

    /// `None` if they are the student's own.
    pub fn rows(&self, index: usize) -> Option<&[usize]> {
        self.rows.get(&index).map(Vec::as_slice)
    }

    pub fn dispute(&self, index: usize) -> Option<&String> {
        self.disputes.get(&index)
    }
}

fn member(owner: &Student, lender: &Student) -> Student {
    Student {
        attempts: lender.attempts.clone(),
        twin: lender.twin.clone(),
        team: Some(format!("the work of {}", lender.label())),
        lender: Some(lender.id.clone()),
        enrolment: Enrolment { hint: None, ..owner.enrolment.clone() },
        ..owner.clone()
    }
}
