//! Which grades differ from those that the folder last held, and why.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::core::Points;
use crate::core::error::Result;
use crate::course::folder::{self, ResultsFolder};
use crate::course::grade::Grade;
use crate::course::words::{points, some_of};

const FILE: &str = ".racecheck/history";
const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    format: u32,
    /// By student id.
    grades: BTreeMap<String, GradeSnapshot>,
}

/// A grade, and what it rests on. Only its outcome is known of a folder from an earlier version.
#[derive(Serialize, Deserialize)]
struct GradeSnapshot {
    /// The score, or the status in its place.
    outcome: String,
    days_late: u32,
    raw_score: String,
    grounds: Option<GradeInputs>,
}

#[derive(Serialize, Deserialize)]
struct GradeInputs {
    stamp: String,
    attempt: Option<usize>,
    faults: BTreeMap<String, Points>,
    decisions: Vec<String>,
}

impl History {
    pub fn of(grades: &[Grade]) -> History {
        History {
            format: FORMAT,
            grades: grades.iter().map(|grade| (grade.id.clone(), GradeSnapshot::of(grade))).collect(),
        }
    }

    /// A damaged history is as good as none.
    pub fn read(output: &ResultsFolder) -> History {
        let kept = folder::read_json(&output.path(FILE), FORMAT, "").ok().flatten();
        kept.unwrap_or_else(|| {
            let standing = |row: BTreeMap<String, String>| {
                let outcome = row.get("score").filter(|score| !score.is_empty()).or(row.get("status"))?.clone();
                let (days_late, raw_score) =
                    (row.get("days_late")?.parse().unwrap_or(0), row.get("raw_score")?.clone());
                Some((row.get("student")?.clone(), GradeSnapshot { outcome, days_late, raw_score, grounds: None }))
            };
            let table =
                csv::Reader::from_path(output.path("grades.csv")).into_iter().flat_map(csv::Reader::into_deserialize);
            History { format: FORMAT, grades: table.flatten().filter_map(standing).collect() }
        })
    }

    pub fn save(&self, output: &ResultsFolder) -> Result<()> {
        output.write(FILE, &serde_json::to_vec(self).map_err(std::io::Error::from)?)
    }

    /// A line for each; none on the first run.
    pub fn changes(&self, grades: &[Grade]) -> Option<Vec<String>> {
        let change = |grade: &Grade| {
            let new = GradeSnapshot::of(grade);
            match self.grades.get(&grade.id) {
                Some(old) if old.outcome == new.outcome => None,
                Some(old) => {
                    Some(format!("{}: {} to {} ({})", grade.label, old.outcome, new.outcome, old.causes(&new)))
                }
                None => grade.has_report().then(|| format!("{}: {} (new to the class)", grade.label, new.outcome)),
            }
        };
        (!self.grades.is_empty()).then(|| grades.iter().filter_map(change).collect())
    }
}

impl GradeSnapshot {
    fn of(grade: &Grade) -> GradeSnapshot {
        let Grade { stamp, attempt, faults, decisions, .. } = grade;
        GradeSnapshot {
            outcome: grade.outcome(),
            days_late: grade.days_late.unwrap_or(0),
            raw_score: grade.raw_score.map(points).unwrap_or_default(),
            grounds: Some(GradeInputs {
                stamp: stamp.split('-').next().unwrap_or_default().to_owned(),
                attempt: *attempt,
                faults: faults.clone(),
                decisions: decisions.clone(),
            }),
        }
    }

    fn causes(&self, new: &GradeSnapshot) -> String {
        let both = self.grounds.as_ref().zip(new.grounds.as_ref());
        let mut causes = both.map_or(Vec::new(), |(old, new)| old.causes(new));
        if self.days_late != new.days_late {
            causes.push(format!("days late {} to {}", self.days_late, new.days_late));
        }
        if causes.is_empty() {
            let is_in_the_rubric = self.raw_score != new.raw_score;
            causes.push(
                if is_in_the_rubric { "the spec or the checker" } else { "the late policy or the gradebook" }.into(),
            );
        }
        causes.join("; ")
    }
}

impl GradeInputs {
    fn causes(&self, new: &GradeInputs) -> Vec<String> {
        let mut causes = Vec::new();
        if self.stamp != new.stamp {
            causes.push("new work".to_owned());
        } else if let Some(index) = new.attempt.filter(|_| self.attempt != new.attempt) {
            causes.push(format!("attempt {} counts", index + 1));
        }
        let is_same_work = causes.is_empty();
        for (verb, these, those) in [("decided", new, self), ("no longer", self, new)] {
            let mut others = Vec::from_iter(&those.decisions);
            let mut is_own =
                |one: &&String| others.iter().position(|other| other == one).map(|at| others.remove(at)).is_none();
            let own = Vec::from_iter(these.decisions.iter().filter(&mut is_own));
            causes.extend((!own.is_empty()).then(|| format!("{verb}: {}", some_of(own, 5))));
        }
        if is_same_work && causes.is_empty() {
            let rules = std::collections::BTreeSet::from_iter(self.faults.keys().chain(new.faults.keys()));
            for rule in rules {
                let [old, new] = [self, new].map(|grounds| grounds.faults.get(rule).copied().unwrap_or_default());
                causes.extend((old != new).then(|| format!("{rule} cost {old} and now costs {new}")));
            }
        }
        causes
    }
}
