//! Grades a whole class, from an LMS download to a gradebook upload.
//!
//! Students are read, graded and written one at a time; only a [`Grade`] is kept of each.

pub mod dates;
mod download;
mod grade;
pub mod gradebook;
mod marker;
mod output;
pub mod package;
mod review;
mod sheet;
mod similar;
mod summary;
mod words;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::ProgressBar;
use jiff::civil::DateTime;

use self::download::Download;
use self::grade::Grade;
use self::gradebook::Gradebook;
use self::marker::Marker;
use self::output::store::Store;
use self::output::{Ledger, Output, folders, page, tables};
use self::review::Review;
pub use self::summary::Summary;
use crate::core::error::Result;
use crate::kinds::Spec;

pub struct Options {
    pub download: PathBuf,
    pub out: PathBuf,
    /// On the LMS's wall clock.
    pub due: Option<DateTime>,
    pub counted: Counted,
    pub gradebook: Option<gradebook::Options>,
    pub overrides: Option<PathBuf>,
    pub jobs: NonZeroUsize,
    pub regrade: bool,
}

/// Which of a student's attempts counts.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Counted {
    Latest,
    First,
    /// The highest score after the late penalty
    Best,
}

/// Every input is read and checked before anything is graded.
pub fn grade(options: &Options, spec: &Spec, progress: &ProgressBar) -> Result<Summary> {
    let tables = [options.gradebook.as_ref().map(|gradebook| gradebook.path.as_path()), options.overrides.as_deref()];
    Output::check(&options.out, &options.download, &tables.into_iter().flatten().collect::<Vec<&Path>>())?;
    let mut download = Download::open(&options.download, spec)?;
    let gradebook = options.gradebook.as_ref().map(|book| Gradebook::open(book, &mut download)).transpose()?;
    let output = Output::open(&options.out)?;
    let mut ledger = Ledger::open(&output)?;
    let review = Review::open(options.overrides.as_deref(), &output, &mut ledger, &download.students, spec)?;

    let folders = folders::names(&Vec::from_iter(download.students.iter().map(|student| student.id.as_str())));
    let in_use = download.students.iter().zip(&folders).filter(|(student, _)| !student.attempts.is_empty());
    let gone = ledger.set_folders(in_use.map(|(_, folder)| folder.clone()).collect())?;
    let marker = Marker {
        spec,
        options,
        download: &download,
        gradebook: gradebook.as_ref(),
        overrides: &review.overrides,
        output: &output,
        store: Store::new(&output, spec)?,
        grader: Default::default(),
        checked: AtomicUsize::new(0),
    };
    let mut grades = in_parallel(folders.len(), options.jobs, progress, |index| {
        marker.mark(&download.students[index], &folders[index])
    })?;
    marker.store.keep_only(&grades.iter().flat_map(|grade| &grade.keys).map(String::as_str).collect())?;
    let similar = similar::point_out(&mut grades);

    let mut summary = Summary::new(options, &download, &review, &grades);
    if let Some(gradebook) = &gradebook {
        let (name, max) = (gradebook.upload_name(), f64::from(spec.max_score()));
        let report_of = |grade: &Grade| output.report_text(&grade.folder);
        let filled = ledger.write_with(&name, |out| gradebook.fill(&grades, max, report_of, out))?;
        summary.add_gradebook(&name, filled, &gradebook.warnings);
    }
    let to_review = by_urgency(&grades);
    let questions = review.close(&to_review, &mut ledger, spec)?;
    ledger.write("grades.csv", &tables::grades(&grades, spec))?;
    ledger.write("sources/info.csv", &tables::source_info(&grades))?;
    ledger.write_with("index.html", |out| page::write(out, spec, &summary, &grades, &to_review, &similar))?;
    summary.add_run(marker.checked.into_inner(), questions, &gone, ledger.close()?);
    Ok(summary)
}

/// Students without a score come first, then the lowest scores, and those who handed in nothing last.
fn by_urgency(grades: &[Grade]) -> Vec<&Grade> {
    let mut sorted: Vec<&Grade> = grades.iter().collect();
    sorted.sort_by(|a, b| a.status.cmp(&b.status).then(a.score.unwrap_or(0.0).total_cmp(&b.score.unwrap_or(0.0))));
    sorted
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
