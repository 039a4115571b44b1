//! Which files of decisions are read.
//!
//! An edited `review.csv` is read whether or not it is named, and is never written again: later questions go to
//! `review-2.csv`, and once that is edited, to `review-3.csv`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::subject::DecisionSubject;
use super::table::{self, DecisionRow, OpenRows};
use crate::core::error::Result;
use crate::course::folder::Record;
use crate::course::settings::Scheme;
use crate::course::student::Students;

#[derive(Clone, Default)]
pub struct ReviewFiles {
    /// In the order of the files, with `--overrides` last.
    pub rows: Vec<DecisionRow>,
    open: OpenRows,
    /// The name and the path of each file that was read.
    pub read: Vec<(String, PathBuf)>,
    /// The names of the review files in the results folder that were read.
    pub edited: Vec<String>,
    /// The names of those that are as racecheck wrote them.
    unedited: Vec<String>,
    pub warnings: Vec<String>,
}

impl ReviewFiles {
    /// `given` is the file of `--overrides`.
    pub fn read(out: &Path, given: Option<&Path>, students: &Students, scheme: &Scheme) -> Result<Self> {
        let (record, mut files, mut elsewhere) = (Record::read(out)?, ReviewFiles::default(), given);
        let real = |path: &Path| path.canonicalize().ok();
        let is_given = |path: &Path| given.is_some_and(|given| real(given) == real(path));
        for (name, path) in review_files(out)?.into_values().flatten() {
            if !name.ends_with(".csv") && !name.ends_with(".xlsx") {
                let warning = format!("{} is not read; save your decisions as CSV or .xlsx.", path.display());
                files.warnings.extend((!is_given(&path)).then_some(warning));
            } else if record.is_edited(out, &name) || is_given(&path) {
                elsewhere.take_if(|_| is_given(&path));
                files.edited.push(name.clone());
                files.read.push((name, path));
            } else {
                files.unedited.push(name);
            }
        }
        if let Some(path) = elsewhere {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = if number_of(&name).is_some() { format!("--overrides {name}") } else { name.into_owned() };
            files.read.push((name, path.to_owned()));
        }
        for (name, path) in &files.read {
            let rows = table::read(path, name, students, scheme, &mut files.open)?;
            files
                .warnings
                .extend(rows.is_empty().then(|| format!("{} has no value or comment in any row.", path.display())));
            files.rows.extend(rows);
        }
        Ok(files)
    }

    /// Every file that [`ReviewFiles::read`] may read.
    pub fn paths(out: &Path, given: Option<&Path>) -> Vec<PathBuf> {
        let own = review_files(out).unwrap_or_default().into_values().flatten().map(|(_, path)| path);
        own.chain(given.map(Path::to_owned)).collect()
    }

    /// Whether a row that is missing from the file of that name was taken out of it.
    pub fn has(&self, name: &str) -> bool {
        self.read.iter().map(|(read, _)| read).chain(&self.unedited).any(|known| known == name)
    }

    /// Whether some file holds this question, with no answer yet.
    pub fn asks(&self, student: &str, subject: &DecisionSubject, stamp: &str, reasons: &str) -> bool {
        // A spreadsheet may change punctuation and accents, and a person may delete the column.
        let plain = |text: &str| text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
        let mut asked = self.open.get(&(student.to_owned(), subject.clone(), stamp.to_owned())).into_iter().flatten();
        asked.any(|why| why.is_empty() || plain(why).contains(&plain(reasons)))
    }

    /// The name of the file that racecheck writes its questions to, counted from 1.
    pub fn name(number: u32) -> String {
        if number == 1 { "review.csv".into() } else { format!("review-{number}.csv") }
    }

    pub fn is_own(name: &str) -> bool {
        number_of(name).is_some_and(|number| name == Self::name(number))
    }
}

fn number_of(name: &str) -> Option<u32> {
    let Some((stem, "csv" | "xlsx" | "xls" | "ods" | "numbers")) = name.rsplit_once('.') else { return None };
    if stem == "review" { Some(1) } else { stem.strip_prefix("review-")?.parse().ok() }
}

/// The review files by number, with any workbooks that a spreadsheet saved beside them.
fn review_files(out: &Path) -> Result<BTreeMap<u32, Vec<(String, PathBuf)>>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for entry in fs::read_dir(out)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some(number) = number_of(&name) {
            files.entry(number).or_default().push((name, entry.path()));
        }
    }
    files.values_mut().for_each(|files| files.sort());
    Ok(files)
}
