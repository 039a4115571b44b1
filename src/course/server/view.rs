//! The class and its grades in memory, read again when their files change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{Answer, Refusal};
use crate::core::error::{Error, Result};
use crate::course::class::{self, ClassRecord};
use crate::course::grade::Grade;
use crate::course::output::store::Store;
use crate::course::policy::Policy;
use crate::course::review::Review;

pub struct ClassView {
    pub class: Arc<ClassRecord>,
    pub review: Review,
    /// In the order of the students.
    pub grades: Arc<Vec<Grade>>,
}

pub struct CachedView {
    pub view: Arc<ClassView>,
    /// Taken before the files were read, so that a change during the reading shows next time.
    class_file: FileVersion,
    review_files: Vec<FileVersion>,
}

/// A file, with its length and time if it exists.
type FileVersion = (PathBuf, Option<(u64, SystemTime)>);

impl CachedView {
    pub fn read(out: &Path) -> Result<CachedView> {
        let class_file = version(out.join(class::FILE));
        let mut class =
            ClassRecord::load(out)?.ok_or_else(|| Error::Input(format!("{} holds no results", out.display())))?;
        class.load_briefs(&Store::new(out))?;
        let review_files = review_files(out, &class);
        let review = Review::open(out, &class)?;
        let grades = Arc::new(class.grades(&review.overrides));
        Ok(CachedView {
            view: Arc::new(ClassView { class: Arc::new(class), review, grades }),
            class_file,
            review_files,
        })
    }

    /// Tells whether any grade or report may have changed.
    pub fn refresh(&mut self, out: &Path) -> Result<bool> {
        if version(out.join(class::FILE)) != self.class_file {
            *self = CachedView::read(out)?;
            return Ok(true);
        }
        let class = self.view.class.clone();
        let files = review_files(out, &class);
        if files == self.review_files {
            return Ok(false);
        }
        let review = Review::open(out, &class)?;
        let has_changed = review.overrides.decisions != self.view.review.overrides.decisions;
        let grades = if has_changed { Arc::new(class.grades(&review.overrides)) } else { self.view.grades.clone() };
        (self.view, self.review_files) = (Arc::new(ClassView { class, review, grades }), files);
        Ok(has_changed)
    }

    /// A file system's clock may be too coarse to show our own change.
    pub fn forget_decisions(&mut self) {
        self.review_files.clear();
    }
}

fn review_files(out: &Path, class: &ClassRecord) -> Vec<FileVersion> {
    Review::paths(out, class).into_iter().map(version).collect()
}

fn version(path: PathBuf) -> FileVersion {
    let known = path.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)));
    (path, known)
}

impl ClassView {
    pub fn position(&self, id: &str) -> Answer<usize> {
        self.grades.iter().position(|grade| grade.id == id).ok_or_else(|| Refusal::missing("student"))
    }

    pub fn policy(&self, student: usize) -> Policy<'_> {
        Policy::new(&self.class, &self.class.students()[student], &self.review.overrides)
    }
}
