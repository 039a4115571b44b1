//! `grade` and `regrade`: reads the inputs, checks each attempt, enters new rows in the ledger, and writes the results.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::checker::AttemptChecker;
use super::class::{ClassRecord, GradebookCopy};
use super::copies::{self, Starters};
use super::deciding::{self, Occasion};
use super::folder::store::Store;
use super::folder::{ResultsFolder, WrittenFiles};
use super::gradebook::UploadedCells;
use super::grading::GradedClass;
use super::intake::{self, Additions, Intake};
use super::ledger::{Decisions, Ledger};
use super::released;
use super::results::{Summary, publish};
use super::settings::Settings;
use super::student::Students;
use crate::core::error::{Error, Result};
use crate::engine::words::Meanings;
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

    /// What students' words have been said to mean, on the review page or in a review file.
    pub fn meanings(&self, out: &Path) -> Result<Meanings> {
        let (class, _alone) = (ClassRecord::load_for_grading(out)?, Ledger::lock(out)?);
        let ledger = deciding::catch_up(out, &class, &mut class.review_files(out)?, &Occasion::default())?;
        Ok(GradedClass::new(Arc::new(class), ledger).decisions.meanings())
    }
}

/// Grades everyone who is in the download or the gradebook, and any work that `regrade` has added to the folder.
pub fn grade(settings: Settings, spec: &Spec, run: &RunOptions) -> Result<Summary> {
    check_folder(&settings, &[], run.out)?;
    let last = ClassRecord::load(run.out)?;
    let occasion = last.as_ref().map(|last| occasion(last, &settings, false)).unwrap_or_default();
    let last_settings = last.as_ref().map(|class| class.settings.clone());
    let mut intake = intake::of_download(settings, spec, last, run.out)?;
    let settings = intake.class.settings.clone().anchored(run.out);
    if let Some(differences) =
        last_settings.map(|last| settings.differences(&last).join("; ")).filter(|all| !all.is_empty())
    {
        intake.remarks.push(format!(
            "The settings differ from this folder's last: {differences}. To repeat a run without typing its options, use `racecheck regrade`."
        ));
    }
    check_and_publish(intake, spec, run, &occasion)
}

/// Grades a stored class again with any work in `more` added. Every student and attempt that it had is kept.
pub fn regrade(
    kept: StoredClass,
    settings: Settings,
    more: &Additions,
    spec: &Spec,
    run: &RunOptions,
) -> Result<Summary> {
    check_folder(&settings, &more.paths, run.out)?;
    let occasion = occasion(&kept.class, &settings, more.forgets_overrides);
    let advises = kept.is_recovered && settings.gradebook.is_none();
    let mut intake = intake::of_stored(settings, spec, kept.class, more, &Store::new(run.out))?;
    if advises {
        intake.remarks.push(released::ADVICE.to_owned());
        intake.remarks.extend(released::keep_upload(run.out)?);
    }
    check_and_publish(intake, spec, run, &occasion)
}

fn occasion(last: &ClassRecord, settings: &Settings, forgets_overrides: bool) -> Occasion {
    let overrides = |settings: &Settings| settings.overrides.as_ref().and_then(|path| path.canonicalize().ok());
    Occasion {
        earlier_stamps: last
            .students()
            .iter()
            .map(|student| (student.id.clone(), student.stamp().to_owned()))
            .collect(),
        forgets_overrides,
        has_other_overrides: overrides(&last.settings) != overrides(settings),
    }
}

fn check_folder(settings: &Settings, more: &[std::path::PathBuf], out: &Path) -> Result<()> {
    let tables =
        [settings.gradebook.as_ref().map(|book| &book.path), settings.overrides.as_ref(), settings.roster.as_ref()];
    let others = Vec::from_iter(tables.into_iter().flatten().chain(more).map(|path| path.as_path()));
    ResultsFolder::check(out, settings.download.as_deref(), &others)
}

fn check_and_publish(intake: Intake, spec: &Spec, run: &RunOptions, occasion: &Occasion) -> Result<Summary> {
    let Intake { mut class, gradebook, has_new_gradebook, mut remarks } = intake;
    let starters = Starters::read(&class.settings.starters, spec)?;
    let output = ResultsFolder::open(run.out)?;
    let mut written = WrittenFiles::open(&output)?;
    // A wrong row stops the run before anything is checked.
    class.review_files(run.out)?;
    if let Some((bytes, key, total)) = gradebook {
        class.book = Some(GradebookCopy { copy: Store::put_bytes(&output, &bytes)?, key, total });
    }
    let checker = AttemptChecker::new(spec, &output, run.afresh, starters.fingerprints.clone())?;
    run.progress.set_length(class.students().len() as u64);
    let pool = threads(&class, run.jobs)?;
    class.download.students = for_each_student(&class, &pool, |index| {
        let student = &class.students()[index];
        let _span = tracing::debug_span!("student", id = student.id).entered();
        checker.check_student(student).inspect(|_| run.progress.inc(1))
    })?;
    if let Some(book) = class.gradebook(&Store::of(&output))? {
        has_new_gradebook.then(|| UploadedCells::catch_up(run.out, &book)).transpose()?;
        class.others_grades = UploadedCells::read(run.out)?.others_grades(&book);
    }

    // An open review page must not find the new entries beside the old class.
    let alone = Ledger::lock(run.out)?;
    let mut files = class.review_files(run.out)?;
    files.warnings.extend(enter_rows_as_written(&class, run.out, occasion)?);
    let ledger = deciding::catch_up(run.out, &class, &mut files, occasion)?;
    apply_answers(&mut class, &ledger, &checker, &pool)?;
    let graded = GradedClass::new(Arc::new(class), ledger);
    let counting =
        Vec::from_iter(graded.students().map(|(student, grade)| grade.attempt.filter(|_| student.lender.is_none())));
    let GradedClass { class, ledger, .. } = graded;
    let mut class = Arc::into_inner(class).expect("it was lent only to be graded");
    class.copies = copies::find(&mut class.download.students, &counting, &starters, &Store::of(&output))?;
    class.settings = class.settings.clone().anchored(run.out);
    class.save(&output)?;
    drop(alone);

    let graded = GradedClass::new(Arc::new(class), ledger);
    let gone = publish::folders(&graded, &mut written)?;
    remarks.extend(for_each_student(&graded.class, &pool, |index| publish::student(&graded, index, &output))?.concat());
    let mut summary = publish::tables(&graded, &files, &output, written)?;
    summary.add_checking(checker.checked(), gone, remarks);
    Ok(summary)
}

/// Grades again those whose questions have been answered since the class was saved.
pub(super) fn follow_answers(output: &ResultsFolder, ledger: &Ledger) -> Result<()> {
    let mut class = ClassRecord::load_for_grading(output.root())?;
    let spec = class.settings.load_spec()?;
    let pool = threads(&class, std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))?;
    apply_answers(&mut class, ledger, &AttemptChecker::new(&spec, output, false, Vec::new())?, &pool)?;
    let _alone = Ledger::lock(output.root())?;
    class.save(output)
}

fn apply_answers(class: &mut ClassRecord, ledger: &Ledger, checker: &AttemptChecker, pool: &ThreadPool) -> Result<()> {
    let answers = Decisions::in_force(ledger, &Students::new(class.students()), &class.scheme).meanings();
    let answered = for_each_student(class, pool, |index| checker.apply_answers(&class.students()[index], &answers));
    answered.map(|students| class.download.students = students)
}

/// New rows were written with the last results in view, so they are entered against those, unless one fits only the new
/// spec or the new work. Returns warnings.
fn enter_rows_as_written(class: &ClassRecord, out: &Path, occasion: &Occasion) -> Result<Vec<String>> {
    let Ok(mut last) = ClassRecord::load_for_grading(out) else { return Ok(Vec::new()) };
    last.settings.overrides.clone_from(&class.settings.overrides);
    let Ok(mut files) = last.review_files(out) else { return Ok(Vec::new()) };
    files.warnings.clear();
    deciding::catch_up(out, &last, &mut files, occasion).map(|_| files.warnings)
}

/// On Linux a JVM dies with the thread that started it. These last until every student is done, so they can share the
/// compiler's JVM.
fn threads(class: &ClassRecord, jobs: NonZeroUsize) -> Result<ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get().min(class.students().len()).max(1)).build();
    pool.map_err(|error| Error::Machine(format!("cannot start the threads that grade: {error}")))
}

/// The results of `work`, in the students' order. The first error stops the rest.
fn for_each_student<T: Send>(
    class: &ClassRecord,
    pool: &ThreadPool,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // Students are handed out one at a time, so that a slow program holds up no others.
    let one_by_one = (0..class.students().len()).into_par_iter().with_max_len(1);
    pool.install(|| one_by_one.map(&work).collect())
}
