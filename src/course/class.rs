//! A checked class, as the results folder keeps it: enough to decide, grade again and review without the download.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::download::Download;
use super::folder::store::Store;
use super::folder::{self, ResultsFolder};
use super::gradebook::{self, Gradebook, UploadedCells};
use super::ledger::ReviewFiles;
use super::settings::{Scheme, Settings};
use super::student::{Student, Students};
use crate::core::error::{Error, Result};

pub const FILE: &str = ".racecheck/class";
const FORMAT: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClassRecord {
    format: u32,
    pub settings: Settings,
    pub scheme: Scheme,
    pub download: Download,
    pub book: Option<GradebookCopy>,
    pub copies: Copies,
    /// About the inputs, so they hold until the class is graded again.
    pub warnings: Vec<String>,
    /// By row, the gradebook's grades that racecheck did not write.
    #[serde(skip)]
    pub others_grades: BTreeMap<usize, String>,
}

/// The gradebook that the students' rows refer to.
#[derive(Serialize, Deserialize)]
pub struct GradebookCopy {
    /// Its stored copy.
    pub copy: String,
    pub key: usize,
    pub total: Option<f64>,
}

impl ClassRecord {
    pub fn new(settings: Settings, scheme: Scheme, download: Download) -> ClassRecord {
        ClassRecord { format: FORMAT, settings, scheme, download, ..ClassRecord::default() }
    }

    /// `None` if the folder keeps no class.
    pub fn load(out: &Path) -> Result<Option<ClassRecord>> {
        let path = out.join(FILE);
        let Some(mut class) = folder::read_json::<ClassRecord>(
            &path,
            FORMAT,
            "move it away and grade the class again, then add any emailed work anew",
        )?
        else {
            return Ok(None);
        };
        if class.format == 1 {
            // That format knew added work by the name of its download.
            let json: serde_json::Value = folder::read_json(&path, FORMAT, "")?.unwrap_or_default();
            let added = json["settings"]["added"].as_array().cloned().unwrap_or_default();
            let attempts = class.download.students.iter_mut().flat_map(|student| &mut student.attempts);
            attempts.for_each(|attempt| attempt.is_added = added.iter().any(|name| *name == attempt.origin));
        }
        class.settings.follow(out);
        Ok(Some(class))
    }

    /// With the reports and the gradebook's grades, which [`ClassRecord::load`] leaves on the disk.
    pub fn load_for_grading(out: &Path) -> Result<ClassRecord> {
        let mut class = Self::load(out)?.ok_or_else(|| Error::Input(format!("{} holds no results", out.display())))?;
        class.load_briefs(&Store::new(out))?;
        if let Some(book) = class.gradebook(&Store::new(out))? {
            class.others_grades = UploadedCells::read(out)?.others_grades(&book);
        }
        Ok(class)
    }

    pub fn review_files(&self, out: &Path) -> Result<ReviewFiles> {
        ReviewFiles::read(out, self.settings.overrides.as_deref(), &Students::new(self.students()), &self.scheme)
    }

    /// What those rows hold that racecheck did not write.
    pub fn others_grade(&self, rows: &[usize]) -> Option<String> {
        let cells = Vec::from_iter(rows.iter().filter_map(|row| self.others_grades.get(row).cloned()));
        (!cells.is_empty()).then(|| cells.join(" and "))
    }

    fn load_briefs(&mut self, store: &Store) -> Result<()> {
        let mut briefs = HashMap::new();
        for work in self.download.students.iter_mut().flat_map(|one| &mut one.attempts).map(|attempt| &mut attempt.work)
        {
            if let Some(key) = &work.report {
                if !briefs.contains_key(key) {
                    briefs.insert(key.clone(), Arc::new(store.report(key)?.brief()));
                }
                work.brief = briefs.get(key).cloned();
            }
        }
        Ok(())
    }

    /// Also removes what only an earlier class needed.
    pub fn save(&self, output: &ResultsFolder) -> Result<()> {
        output.write(FILE, &serde_json::to_vec(self).map_err(|error| Error::Input(error.to_string()))?)?;
        let works = self.students().iter().flat_map(|student| &student.attempts).map(|attempt| &attempt.work);
        let keys = works.flat_map(|work| {
            let reports = work.report.iter().chain(&work.asking_reports);
            work.sources.iter().chain(reports).chain(work.attachments.iter().map(|(_, key)| key))
        });
        Store::keep_only(output, &keys.chain(self.book.iter().map(|book| &book.copy)).map(String::as_str).collect())
    }

    pub fn students(&self) -> &[Student] {
        &self.download.students
    }

    pub fn gradebook(&self, store: &Store) -> Result<Option<Gradebook>> {
        let Some((options, book)) = self.settings.gradebook.as_ref().zip(self.book.as_ref()) else { return Ok(None) };
        let mut gradebook =
            Gradebook::new(options, gradebook::sheet(options, store.bytes(&book.copy)?)?, &self.download)?;
        gradebook.key = book.key;
        Ok(Some(gradebook))
    }
}
