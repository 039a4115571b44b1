//! Compares the checker's verdicts with the oracle's labels.

use std::collections::BTreeSet;

use crate::checker::Verdict;
use crate::oracle::Label;

#[derive(Default)]
pub struct Figures {
    harmless: usize,
    faulty: usize,
    unclassified: usize,
    charged_wrongly: usize,
    not_caught: usize,
    not_right_item: usize,
    undecided: usize,
}

impl Figures {
    /// Counts one program, and names each way in which the checker missed on it.
    pub fn count(&mut self, label: &Label, verdict: &Verdict) -> Vec<&'static str> {
        let mut misses = Vec::new();
        match label {
            Label::DoesNotCompile => return misses,
            Label::Unclassified { .. } => self.unclassified += 1,
            Label::Harmless => {
                self.harmless += 1;
                if !verdict.charged.is_empty() {
                    self.charged_wrongly += 1;
                    misses.push("HARMLESS BUT CHARGED");
                }
            }
            Label::Faulty { causes, .. } => {
                self.faulty += 1;
                self.not_caught += usize::from(verdict.charged.is_empty());
                if !is_right_item_alone(&verdict.charged, causes) {
                    self.not_right_item += 1;
                    misses.push(if verdict.charged.is_empty() { "NOT CAUGHT" } else { "WRONG ITEM" });
                }
            }
        }
        if verdict.undecided {
            self.undecided += 1;
            misses.push("UNDECIDED");
        }
        misses
    }

    /// Prints each figure beside its target, and tells whether all were met.
    /// For a sample, the misses that a target allows are rounded up.
    pub fn print(&self, is_sample: bool) -> bool {
        let all = self.harmless + self.faulty + self.unclassified;
        let allowed = |percent: usize, of: usize| (percent * of + if is_sample { 99 } else { 0 }) / 100;
        let allowed_undecided = if is_sample { allowed(2, all) } else { (2 * all).saturating_sub(1) / 100 };
        let (caught, right_item) = (self.faulty - self.not_caught, self.faulty - self.not_right_item);
        let rows = [
            (
                "Correct or harmless, but charged",
                self.charged_wrongly,
                self.harmless,
                "none",
                self.charged_wrongly == 0,
            ),
            ("Faulty and caught", caught, self.faulty, "99%", self.not_caught <= allowed(1, self.faulty)),
            (
                "Charged to the right item alone",
                right_item,
                self.faulty,
                "95%",
                self.not_right_item <= allowed(5, self.faulty),
            ),
            ("Anything undecided", self.undecided, all, "under 2%", self.undecided <= allowed_undecided),
        ];
        for (name, count, of, target, met) in rows {
            let percent = 100.0 * count as f64 / of.max(1) as f64;
            let result = if met { "met" } else { "MISSED" };
            println!("{name:<33} {count:>4} of {of:<4} {percent:>5.1}%   target {target:<8}  {result}");
        }
        rows.iter().all(|(.., met)| *met)
    }
}

/// One of the possible causes; or both moves, when the fault is in a helper that they share.
fn is_right_item_alone(charged: &BTreeSet<String>, causes: &BTreeSet<String>) -> bool {
    charged.is_subset(causes) && (charged.len() == 1 || charged.iter().eq(["hare-move", "tortoise-move"]))
}
