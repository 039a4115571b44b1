//! Grades a whole class, from an LMS download to a gradebook upload.
//!
//! `intake` reads the inputs into a [`ClassRecord`], `checker` checks each attempt, `policy` applies lateness and a
//! person's decisions, and `publish` writes the results. The review page repeats only the last two.

mod changes;
mod checker;
mod class;
mod copies;
pub mod dates;
mod download;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod grade;
pub mod gradebook;
mod intake;
mod names;
mod output;
pub mod package;
mod policy;
mod publish;
mod released;
mod review;
mod server;
mod settings;
mod sheet;
mod student;
mod summary;
mod words;

use std::num::NonZeroUsize;
use std::path::Path;

use indicatif::ProgressBar;
use rayon::prelude::*;

use self::checker::AttemptChecker;
use self::class::{ClassRecord, GradebookCopy};
use self::copies::Starters;
pub use self::intake::Additions;
use self::intake::Intake;
use self::output::store::Store;
use self::output::{Ledger, ResultsFolder};
use self::policy::Policy;
use self::review::Review;
pub use self::server::Server;
pub use self::settings::{CountedAttempt, Settings};
use self::student::Student;
pub use self::summary::Summary;
use crate::core::error::{Error, Result};
use crate::kinds::Spec;

/// The options that hold for one run only. Unlike [`Settings`], they are not stored with the results.
pub struct RunOptions<'a> {
    pub out: &'a Path,
    pub jobs: NonZeroUsize,
    /// Stored reports are not used.
    pub afresh: bool,
    pub progress: &'a ProgressBar,
}

/// The class in a results folder.
pub struct StoredClass {
    class: ClassRecord,
    /// It was written by a version that kept no settings.
    pub is_recovered: bool,
}

impl StoredClass {
    pub fn open(out: &Path) -> Result<StoredClass> {
        Ok(match ClassRecord::load(out)? {
            Some(class) => StoredClass { class, is_recovered: false },
            None => StoredClass { class: released::recover(out)?, is_recovered: true },
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.class.settings
    }
}

/// Grades everyone who is in the download or the gradebook, in place of any class that the folder held.
pub fn grade(settings: Settings, spec: &Spec, run: &RunOptions) -> Result<Summary> {
    check_folder(&settings, &[], run.out)?;
    // A class that cannot be read is replaced, unless the ledger says that a newer version wrote it.
    let last = ClassRecord::load(run.out).ok().flatten().map(|class| class.settings);
    let mut intake = intake::read(settings, spec, None, &Additions::default(), &Store::new(run.out))?;
    if let Some(last) = last {
        let differences = intake.class.settings.clone().anchored(run.out).differences(&last);
        if !differences.is_empty() {
            let differences = differences.join("; ");
            intake.remarks.push(format!(
                "The settings differ from this folder's last: {differences}. To repeat a run without typing its options, use `racecheck regrade`."
            ));
        }
        if !last.added.is_empty() {
            intake
                .remarks
                .push(format!("The work added by `racecheck regrade` no longer counts: {}.", last.added.join(", ")));
        }
    }
    check_and_publish(intake, spec, run)
}

/// Grades a stored class again with any work in `more` added. Every student and attempt that it had is kept.
pub fn regrade(
    kept: StoredClass,
    mut settings: Settings,
    more: &Additions,
    spec: &Spec,
    run: &RunOptions,
) -> Result<Summary> {
    check_folder(&settings, &more.paths, run.out)?;
    let names = more.paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    settings.added.extend(names.filter(|name| !kept.settings().added.contains(name)));
    let advises = kept.is_recovered && settings.gradebook.is_none();
    let mut intake = intake::read(settings, spec, Some(kept.class), more, &Store::new(run.out))?;
    if advises {
        intake.remarks.push(released::ADVICE.to_owned());
        intake.remarks.extend(released::keep_upload(run.out)?);
    }
    check_and_publish(intake, spec, run)
}

fn check_folder(settings: &Settings, more: &[std::path::PathBuf], out: &Path) -> Result<()> {
    let tables =
        [settings.gradebook.as_ref().map(|book| &book.path), settings.overrides.as_ref(), settings.roster.as_ref()];
    let others = Vec::from_iter(tables.into_iter().flatten().chain(more).map(|path| path.as_path()));
    ResultsFolder::check(out, settings.download.as_deref(), &others)
}

fn check_and_publish(
    Intake { mut class, gradebook, mut remarks }: Intake,
    spec: &Spec,
    run: &RunOptions,
) -> Result<Summary> {
    let starters = Starters::read(&class.settings.starters, spec)?;
    let output = ResultsFolder::open(run.out)?;
    let mut ledger = Ledger::open(&output)?;
    let review = Review::open(run.out, &class)?;
    ledger.set_overrides(review.given_elsewhere.as_deref());
    if let Some((bytes, key, total)) = gradebook {
        class.book = Some(GradebookCopy { copy: Store::put_bytes(&output, &bytes)?, key, total });
    }
    let in_use = class.students().iter().filter(|student| !student.attempts.is_empty());
    let gone = ledger.set_folders(in_use.map(|student| student.folder.clone()).collect())?;

    let checker = AttemptChecker::new(spec, &output, run.afresh, starters.fingerprints.clone())?;
    let marked = for_each_student(class.students(), run, |student| {
        let _span = tracing::debug_span!("student", id = student.id).entered();
        let student = checker.check_student(student)?;
        let policy = Policy::new(&class, &student, &review.overrides);
        let grade = policy.grade();
        let warnings = publish::student(&class, &student, &policy, &grade, &output)?;
        Ok((student, (grade.attempt, warnings)))
    })?;
    let (counting, warnings): (Vec<_>, Vec<_>);
    (class.download.students, (counting, warnings)) = marked.into_iter().unzip();
    class.copies = copies::find(&mut class.download.students, &counting, &starters, &output.store())?;
    class.settings = class.settings.clone().anchored(run.out);
    class.save(&output)?;

    let mut summary = publish::tables(&class, &review, &class.grades(&review.overrides), &output, ledger)?;
    remarks.extend(warnings.into_iter().flatten());
    summary.add_checking(checker.checked.into_inner(), gone, remarks);
    Ok(summary)
}

/// The results of `work`, in the students' order, with `run.jobs` students at a time. The first error stops the rest.
fn for_each_student<T: Send>(
    students: &[Student],
    run: &RunOptions,
    work: impl Fn(&Student) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    run.progress.set_length(students.len() as u64);
    // On Linux a JVM dies with the thread that started it. The pool's threads last until every student is done, so
    // they can share the compiler's JVM.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(run.jobs.get().min(students.len()).max(1)).build();
    let pool = pool.map_err(|error| Error::Machine(format!("cannot start the threads that grade: {error}")))?;
    // Students are handed out one at a time, so that a slow program holds up no others.
    let one_by_one = students.par_iter().with_max_len(1);
    pool.install(|| one_by_one.map(&work).inspect(|_| run.progress.inc(1)).collect())
}
