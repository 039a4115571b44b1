//! Which overrides files apply, and where new questions go.
//!
//! An edited `review.csv` applies whether or not it is named, and is never written again: later questions go to
//! `review-2.csv`, and once that is edited, to `review-3.csv`.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use super::{Decision, Overrides};
use crate::core::error::Result;
use crate::course::download::Student;
use crate::course::grade::Grade;
use crate::course::output::{Ledger, Output};
use crate::course::words::{count, digest};
use crate::kinds::Spec;

pub struct Review {
    pub overrides: Overrides,
    /// A line for each file that was read.
    pub applied: Vec<String>,
    /// The names of those in the results folder.
    read: Vec<String>,
}

impl Review {
    /// `given` is read last, so it has the last word.
    pub fn open(
        given: Option<&Path>,
        output: &Output,
        ledger: &mut Ledger,
        students: &[Student],
        spec: &Spec,
    ) -> Result<Self> {
        let mut review = Review { overrides: Overrides::default(), applied: Vec::new(), read: Vec::new() };
        let real = |path: &Path| path.canonicalize().ok();
        let is_given = |path: &Path| given.is_some_and(|given| real(given) == real(path));
        let (mut paths, mut given_elsewhere) = (Vec::new(), given);
        for (name, path) in review_files(output)?.into_values().flatten() {
            if !name.ends_with(".csv") {
                if !is_given(&path) {
                    let warning =
                        format!("{} is not read; save your decisions as CSV, over review.csv.", path.display());
                    review.overrides.warnings.push(warning);
                }
            } else if ledger.is_edited(&name) || is_given(&path) {
                given_elsewhere.take_if(|_| is_given(&path));
                ledger.keep(&name);
                review.read.push(name);
                paths.push(path);
            }
        }
        ledger.set_overrides(given_elsewhere);
        for path in paths.iter().map(PathBuf::as_path).chain(given_elsewhere) {
            match review.overrides.read(path, students, spec)? {
                0 => review.overrides.warnings.push(format!("{} has no value or comment in any row.", path.display())),
                rows => review.applied.push(format!("{} from {}", count(rows, "override"), path.display())),
            }
        }
        for (id, decisions) in &mut review.overrides.decisions {
            for decision in decisions.iter_mut().filter(|decision| decision.stamp.is_none()) {
                decision.stamp = ledger.stamps().get(&identity(id, decision)).cloned();
            }
        }
        Ok(review)
    }

    /// Writes the open questions, the most pressing first. Returns the name of the newest review file.
    pub fn close(&self, grades: &[&Grade], ledger: &mut Ledger, spec: &Spec) -> Result<String> {
        let stamps: HashMap<_, _> = grades.iter().map(|grade| (&grade.id, &grade.stamp)).collect();
        for (id, decisions) in &self.overrides.decisions {
            let unstamped = decisions.iter().filter(|decision| decision.stamp.is_none());
            ledger.stamps().extend(unstamped.map(|decision| (identity(id, decision), stamps[id].clone())));
        }
        let (table, rows) = self.overrides.questions(grades, spec);
        for name in (1..).map(file_name).filter(|name| !self.read.contains(name)) {
            if ledger.is_edited(&name) {
                ledger.warnings.push(format!("{name} was edited during this run; run the command again to apply it."));
            } else if rows > 0 || name == file_name(1) {
                return ledger.write(&name, &table).map(|()| name);
            } else {
                break;
            }
        }
        Ok(self.read.last().cloned().unwrap_or_else(|| file_name(1)))
    }
}

fn file_name(number: u32) -> String {
    if number == 1 { "review.csv".into() } else { format!("review-{number}.csv") }
}

/// The review files by number, with any workbooks that a spreadsheet saved beside them.
fn review_files(output: &Output) -> Result<BTreeMap<u32, Vec<(String, PathBuf)>>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in fs::read_dir(output.path(""))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some((stem, "csv" | "xlsx" | "xls" | "ods" | "numbers")) = name.rsplit_once('.') else { continue };
        let number = if stem == "review" { Some(1) } else { stem.strip_prefix("review-").and_then(|n| n.parse().ok()) };
        if let Some(number) = number {
            files.entry(number).or_default().push((name, entry.path()));
        }
    }
    Ok(files)
}

/// Stays the same when a row is moved, and changes with its value.
fn identity(id: &str, decision: &Decision) -> String {
    digest([id, &format!("{:?} {:?}", decision.subject, decision.value)])
}
