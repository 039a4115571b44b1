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
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::ProgressBar;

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
pub use self::summary::Summary;
use crate::core::error::Result;
use crate::kinds::Spec;

/// How one run is carried out. None of it is remembered.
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

/// The class is whoever is in the download or the gradebook.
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

/// Nobody and no attempt is dropped.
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
    let marked = in_parallel(class.students().len(), run.jobs, run.progress, |index| {
        let student = checker.check_student(&class.students()[index])?;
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

/// The results of `work(0..count)`, in order. The first error stops every thread.
fn in_parallel<T: Send>(
    count: usize,
    jobs: NonZeroUsize,
    progress: &ProgressBar,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    progress.set_length(count as u64);
    let next = AtomicUsize::new(0);
    let worker = || {
        let indexes =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|index| *index < count);
        let done = indexes.map(|index| {
            let result = work(index).inspect_err(|_| next.store(count, Ordering::Relaxed));
            progress.inc(1);
            (index, result)
        });
        done.collect::<Vec<_>>()
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs.get().min(count)).map(|_| scope.spawn(worker)).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.flat_map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
