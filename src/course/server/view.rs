//! The class and its grades in memory, read again when their files change.

use std::fs::File;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::query::PageQuery;
use super::refusal::{Answer, Refusal};
use crate::core::error::Result;
use crate::course::class::{self, ClassRecord};
use crate::course::dates;
use crate::course::deciding::{self, Occasion};

use crate::course::grading::GradedClass;
use crate::course::ledger::{self, Ledger, ReviewFiles};
use crate::course::student::StudentAttempt;
use crate::course::words::digest;

pub struct ClassView {
    pub graded: Arc<GradedClass>,
    pub files: ReviewFiles,
}

pub struct CachedView {
    pub view: Arc<ClassView>,
    /// Taken before the files were read, so that a change during the reading shows next time.
    class_file: FileVersion,
    review_files: Vec<FileVersion>,
    /// It only grows, so its length shows each change even on a coarse clock.
    ledger_file: FileVersion,
}

/// A file, with its length and time if it exists.
type FileVersion = (PathBuf, Option<(u64, SystemTime)>);

impl CachedView {
    pub fn read(out: &Path) -> Result<CachedView> {
        Self::read_after(None, out, &Ledger::lock(out)?)
    }

    /// Tells whether any grade or report may have changed.
    pub fn refresh(&mut self, out: &Path) -> Result<bool> {
        if self.is_current(out) { Ok(false) } else { self.refresh_under(out, &Ledger::lock(out)?) }
    }

    /// For a caller that holds the ledger's lock.
    pub fn refresh_under(&mut self, out: &Path, lock: &File) -> Result<bool> {
        if self.is_current(out) {
            return Ok(false);
        }
        let last = std::mem::replace(self, Self::read_after(Some(self), out, lock)?);
        Ok(!Arc::ptr_eq(&last.view.graded, &self.view.graded))
    }

    /// Saves the ledger of `graded`, which has grown from this view's under the lock that the caller still holds.
    pub fn save(&mut self, graded: GradedClass, out: &Path) -> Result<()> {
        graded.ledger.save(out)?;
        self.ledger_file = version(out.join(ledger::FILE));
        self.view = Arc::new(ClassView { graded: Arc::new(graded), files: self.view.files.clone() });
        Ok(())
    }

    fn is_current(&self, out: &Path) -> bool {
        [&self.class_file, &self.ledger_file].into_iter().all(|file| version(file.0.clone()) == *file)
            && review_files(out, &self.view.class) == self.review_files
    }

    /// Keeps of `last` whatever has not changed.
    fn read_after(last: Option<&CachedView>, out: &Path, _lock: &File) -> Result<CachedView> {
        let class_file = version(out.join(class::FILE));
        let last = last.filter(|last| last.class_file == class_file).map(|last| &last.view.graded);
        let class =
            last.map_or_else(|| ClassRecord::load_for_grading(out).map(Arc::new), |last| Ok(last.class.clone()))?;
        let review_files = review_files(out, &class);
        let mut files = class.review_files(out)?;
        let ledger = deciding::catch_up(out, &class, &mut files, &Occasion::default())?;
        let last = last.filter(|last| last.ledger.entries().len() == ledger.entries().len());
        let graded = last.cloned().unwrap_or_else(|| Arc::new(GradedClass::new(class, ledger)));
        let ledger_file = version(out.join(ledger::FILE));
        Ok(CachedView { view: Arc::new(ClassView { graded, files }), class_file, review_files, ledger_file })
    }
}

fn review_files(out: &Path, class: &ClassRecord) -> Vec<FileVersion> {
    ReviewFiles::paths(out, class.settings.overrides.as_deref()).into_iter().map(version).collect()
}

fn version(path: PathBuf) -> FileVersion {
    let known = path.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)));
    (path, known)
}

impl Deref for ClassView {
    type Target = GradedClass;

    fn deref(&self) -> &GradedClass {
        &self.graded
    }
}

impl ClassView {
    pub fn position(&self, id: &str) -> Answer<usize> {
        self.grades.iter().position(|grade| grade.id == id).ok_or_else(|| Refusal::missing("student"))
    }

    pub fn attempt(&self, choice: &PageQuery) -> Answer<&StudentAttempt> {
        let attempts = &self.student(self.position(&choice.id)?).attempts;
        choice
            .attempt
            .and_then(|number| attempts.get(number.wrapping_sub(1)))
            .ok_or_else(|| Refusal::missing("attempt"))
    }

    /// Changes with the spec's points and prices, the late policy and the deadline.
    pub fn terms(&self) -> String {
        let scheme = serde_json::to_string(&self.class.scheme).unwrap_or_default();
        digest([scheme, self.class.settings.due.map(dates::show).unwrap_or_default()])
    }
}
