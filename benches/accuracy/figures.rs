//! Compares the checker's verdicts with the labels of one family.

use std::collections::BTreeSet;

use crate::checker::Verdict;
use crate::trial::{Expected, Fault};

#[derive(Default)]
pub struct Figures {
    programs: usize,
    harmless: usize,
    faulty: usize,
    faults: usize,
    charged_wrongly: usize,
    not_caught: usize,
    not_right_items: usize,
    undecided: usize,
    /// Of the programs with one edit that are charged: all, those with a marked line, and those whose marks miss it.
    placeable: usize,
    marked: usize,
    misplaced: usize,
}

impl Figures {
    /// Counts one program, and names each way in which it needs a look.
    pub fn count(&mut self, expected: &Expected, verdict: &Verdict) -> Vec<&'static str> {
        let mut remarks = Vec::new();
        self.programs += 1;
        match expected {
            Expected::Unclassified(_) => remarks.push("UNCLASSIFIED"),
            Expected::Faults(faults) if faults.is_empty() => {
                self.harmless += 1;
                if !verdict.charged.is_empty() {
                    self.charged_wrongly += 1;
                    remarks.push("HARMLESS BUT CHARGED");
                }
            }
            Expected::Faults(faults) => remarks.extend(self.count_faulty(faults, &verdict.charged)),
        }
        if let [Fault { place: Some(place), .. }] = expected.faults() {
            let is_misplaced = !verdict.marked.iter().all(|line| place.contains(line));
            self.placeable += usize::from(!verdict.charged.is_empty());
            self.marked += usize::from(!verdict.marked.is_empty());
            self.misplaced += usize::from(is_misplaced);
            remarks.extend(is_misplaced.then_some("WRONG LINE"));
        }
        if verdict.undecided {
            self.undecided += 1;
            remarks.push("UNDECIDED");
        }
        remarks
    }

    /// A fault is caught if one of its items is charged, or failing that an item that belongs to no fault.
    fn count_faulty(&mut self, faults: &[Fault], charged: &BTreeSet<String>) -> Option<&'static str> {
        let paid: Vec<BTreeSet<String>> = faults.iter().map(|fault| charged & &fault.causes).collect();
        let stray = charged.iter().filter(|item| paid.iter().all(|items| !items.contains(*item))).count();
        let not_caught = paid.iter().filter(|items| items.is_empty()).count().saturating_sub(stray);
        let is_right = stray == 0 && paid.iter().all(is_one_item);
        self.faulty += 1;
        self.faults += faults.len();
        self.not_caught += not_caught;
        self.not_right_items += usize::from(!is_right);
        (!is_right).then_some(if not_caught > 0 { "NOT CAUGHT" } else { "WRONG ITEM" })
    }

    /// Prints each figure that applies beside its target, and tells whether all were met.
    /// For a sample, the misses that a target allows are rounded up.
    pub fn print(&self, is_sample: bool) -> bool {
        let Self {
            programs,
            harmless,
            faulty,
            faults,
            charged_wrongly,
            not_caught,
            not_right_items,
            undecided,
            placeable,
            marked,
            misplaced,
        } = *self;
        let allowed = |percent: usize, of: usize| (percent * of + if is_sample { 99 } else { 0 }) / 100;
        let allowed_undecided = if is_sample { allowed(2, programs) } else { (2 * programs).saturating_sub(1) / 100 };
        let right_items = faulty - not_right_items;
        let rows = [
            ("Correct programs charged", charged_wrongly, harmless, "none", charged_wrongly == 0),
            ("Faults caught", faults - not_caught, faults, "99%", not_caught <= allowed(1, faults)),
            ("Charged to the right items alone", right_items, faulty, "95%", not_right_items <= allowed(5, faulty)),
            ("Charged with a marked line", marked, placeable, "none set", true),
            ("Marked at the edited statement", marked - misplaced, marked, "90%", misplaced <= allowed(10, marked)),
            ("Anything undecided", undecided, programs, "under 2%", undecided <= allowed_undecided),
        ];
        for (name, count, of, target, met) in rows.into_iter().filter(|(_, _, of, ..)| *of > 0) {
            let percent = 100.0 * count as f64 / of as f64;
            let result = if met { "met" } else { "MISSED" };
            println!("  {name:<33} {count:>4} of {of:<4} {percent:>5.1}%   target {target:<8}  {result}");
        }
        rows.iter().all(|(.., met)| *met)
    }
}

/// Both moves count as one, when the fault is in a helper that they share.
fn is_one_item(items: &BTreeSet<String>) -> bool {
    items.len() == 1 || items.iter().eq(["hare-move", "tortoise-move"])
}
