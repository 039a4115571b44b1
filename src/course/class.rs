//! A checked class, as the results folder keeps it: enough to decide, grade again and review without the download.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::download::Download;
use super::grade::Grade;
use super::gradebook::{self, Gradebook};
use super::output::store::Store;
use super::output::{self, ResultsFolder};
use super::policy::Policy;
use super::review::{DecisionSubject, DecisionValue, Overrides};
use super::settings::{Scheme, Settings};
use super::student::{Student, Students};
use crate::core::error::{Error, Result};

pub const FILE: &str = ".racecheck/class";
const FORMAT: u32 = 1;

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
        let mut class: Option<ClassRecord> = output::read_json(&out.join(FILE), FORMAT, "grade the class again")?;
        class.iter_mut().for_each(|class| class.settings.follow(out));
        Ok(class)
    }

    pub fn load_briefs(&mut self, store: &Store) -> Result<()> {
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
        let keys = works.flat_map(|work| work.sources.iter().chain(&work.report));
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

    /// In the order of the students.
    pub fn grades(&self, overrides: &Overrides) -> Vec<Grade> {
        let grade = |student| Policy::new(self, student, overrides).grade();
        let mut grades = Vec::from_iter(self.students().iter().map(grade));
        self.give_rows(&mut grades, overrides);
        grades
    }

    /// A row that a person has given to one student is no longer another's.
    fn give_rows(&self, grades: &mut [Grade], overrides: &Overrides) {
        let (mut given, mut students) = (Vec::new(), None);
        for (index, student) in self.students().iter().enumerate() {
            let decision = overrides.of(&student.id).iter().find(|decision| decision.subject == DecisionSubject::Row);
            if let Some(DecisionValue::Students(ids)) = decision.map(|decision| &decision.value) {
                let students = students.get_or_insert_with(|| Students::new(self.students()));
                let owners = ids.iter().filter_map(|id| students.find(id));
                given.push((index, Vec::from_iter(owners.flat_map(|owner| owner.enrolment.rows.iter().copied()))));
            }
        }
        let taken: HashSet<usize> = given.iter().flat_map(|(_, rows)| rows.iter().copied()).collect();
        for (grade, student) in grades.iter_mut().zip(self.students()) {
            if grade.rows.iter().any(|row| taken.contains(row)) {
                grade.rows.clear();
                grade.concerns.retain(|_, _| !student.attempts.is_empty());
            }
        }
        given.into_iter().for_each(|(index, rows)| grades[index].rows = rows);
    }
}
