//! Which overrides files apply, and where new questions go.
//!
//! An edited `review.csv` applies whether or not it is named, and is never written again: later questions go to
//! `review-2.csv`, and once that is edited, to `review-3.csv`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::journal::{self, Journal};
use super::{Decision, DecisionSubject, DecisionValue, Overrides};
use crate::core::error::Result;
use crate::course::class::ClassRecord;
use crate::course::grade::Grade;
use crate::course::output::{Ledger, Record};
use crate::course::settings::Scheme;
use crate::course::student::Students;
use crate::course::words::{count, digest};

#[derive(Clone, Default)]
pub struct Review {
    pub overrides: Overrides,
    pub journal: Journal,
    /// A line for each file that was read.
    pub applied: Vec<String>,
    /// The names of those in the results folder.
    read: Vec<String>,
    /// An overrides file that is none of them.
    pub given_elsewhere: Option<PathBuf>,
}

impl Review {
    /// `--overrides` is read last, so it has the last word among the files.
    pub fn open(out: &Path, class: &ClassRecord) -> Result<Self> {
        let (record, students) = (Record::read(out)?, Students::new(class.students()));
        let given = class.settings.overrides.as_deref();
        let mut review = Review { given_elsewhere: given.map(Path::to_owned), ..Review::default() };
        let real = |path: &Path| path.canonicalize().ok();
        let is_given = |path: &Path| given.is_some_and(|given| real(given) == real(path));
        let mut paths = Vec::new();
        for (name, path) in review_files(out)?.into_values().flatten() {
            if !name.ends_with(".csv") && !name.ends_with(".xlsx") {
                if !is_given(&path) {
                    let warning = format!("{} is not read; save your decisions as CSV or .xlsx.", path.display());
                    review.overrides.warnings.push(warning);
                }
            } else if record.is_edited(out, &name) || is_given(&path) {
                review.given_elsewhere.take_if(|_| is_given(&path));
                review.read.push(name);
                paths.push(path);
            }
        }
        for path in paths.iter().chain(&review.given_elsewhere) {
            match review.overrides.read(path, &students, &class.scheme)? {
                0 => review.overrides.warnings.push(format!("{} has no value or comment in any row.", path.display())),
                rows => review.applied.push(format!("{} from {}", count(rows, "override"), path.display())),
            }
        }
        for (id, decisions) in &mut review.overrides.decisions {
            let aliases = students.find(id).map_or(&[][..], |student| &student.aliases);
            for decision in decisions {
                let stamp =
                    || [id].into_iter().chain(aliases).find_map(|id| record.stamps.get(&identity(id, decision)));
                decision.stamp = decision.stamp.clone().or_else(|| stamp().cloned());
                decision.basis = record.bases.get(&identity_in_file(id, decision)).copied();
            }
        }
        review.journal = Journal::read(out)?;
        review.journal.apply(&mut review.overrides, &students, &class.scheme);
        if let made @ 1.. = review.journal.entries.iter().filter(|entry| !entry.undone).count() {
            review.applied.push(format!("{} from the review page", count(made, "decision")));
        }
        Ok(review)
    }

    /// Every file that [`Review::open`] may read.
    pub fn paths(out: &Path, class: &ClassRecord) -> Vec<PathBuf> {
        let own = review_files(out).unwrap_or_default().into_values().flatten().map(|(_, path)| path);
        own.chain([out.join(journal::FILE)]).chain(class.settings.overrides.clone()).collect()
    }

    /// Writes the open questions, the most pressing first. Returns the name of the newest review file.
    pub fn close(&self, grades: &[&Grade], ledger: &mut Ledger, scheme: &Scheme) -> Result<String> {
        self.read.iter().for_each(|name| ledger.keep(name));
        grades.iter().for_each(|grade| self.remember(grade, &mut ledger.record));
        let (table, rows) = self.overrides.questions(grades, scheme);
        let is_read = |name: &String| self.read.iter().any(|read| read.split('.').next() == name.split('.').next());
        for name in (1..).map(file_name).filter(|name| !is_read(name)) {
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

    /// Notes what each row was first applied to, to tell later when that has changed.
    fn remember(&self, grade: &Grade, record: &mut Record) {
        for decision in self.overrides.of(&grade.id).iter().filter(|decision| decision.file.is_some()) {
            let decision = &mut decision.clone();
            if decision.stamp.is_none() {
                record.stamps.insert(identity(&grade.id, decision), grade.stamp.clone());
                decision.stamp = Some(grade.stamp.clone());
            }
            if let (DecisionSubject::Item(index), DecisionValue::Points(_), None) =
                (&decision.subject, &decision.value, decision.basis)
            {
                let basis = grade.bases[*index].unwrap_or(grade.uncharged[*index]);
                record.bases.insert(identity_in_file(&grade.id, decision), basis);
            }
        }
    }
}

fn file_name(number: u32) -> String {
    if number == 1 { "review.csv".into() } else { format!("review-{number}.csv") }
}

/// The review files by number, with any workbooks that a spreadsheet saved beside them.
fn review_files(out: &Path) -> Result<BTreeMap<u32, Vec<(String, PathBuf)>>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in fs::read_dir(out)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some((stem, "csv" | "xlsx" | "xls" | "ods" | "numbers")) = name.rsplit_once('.') else { continue };
        let number = if stem == "review" { Some(1) } else { stem.strip_prefix("review-").and_then(|n| n.parse().ok()) };
        if let Some(number) = number {
            files.entry(number).or_default().push((name, entry.path()));
        }
    }
    files.values_mut().for_each(|files| files.sort());
    Ok(files)
}

/// Stays the same when a row is moved, and changes with its value.
fn identity(id: &str, decision: &Decision) -> String {
    digest([id, &format!("{:?} {:?}", decision.subject, decision.value)])
}

/// The same score in a later file, or for another submission, is a new judgement.
fn identity_in_file(id: &str, decision: &Decision) -> String {
    let [file, stamp] = [&decision.file, &decision.stamp].map(|text| text.as_deref().unwrap_or_default());
    digest([&identity(id, decision), file, stamp])
}
