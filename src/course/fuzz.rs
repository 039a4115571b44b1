//! The fuzzer's way into downloads, gradebooks and overrides.

use std::collections::HashSet;
use std::io::Write;
use std::sync::{Arc, LazyLock};

use super::class::ClassRecord;
use super::download::{Download, NameHints};
use super::gradebook::{self, Extent, Gradebook};
use super::grading::GradedClass;
use super::ledger::Ledger;
use super::settings::{GradebookOptions, Scheme, Settings};
use super::{deciding, folder};
use crate::core::error::Result;
use crate::engine::verdict::Scorecard;
use crate::kinds::Spec;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec::load(Spec::DEFAULT).unwrap());

/// Downloads of three platforms, for gradebooks and overrides to refer to.
static CLASSES: LazyLock<[Download; 3]> = LazyLock::new(|| {
    let listings: [&[u8]; 3] = [
        include_bytes!("../../tests/fuzz/inputs/download/blackboard"),
        include_bytes!("../../tests/fuzz/inputs/download/canvas"),
        include_bytes!("../../tests/fuzz/inputs/download/moodle"),
    ];
    let report = Arc::new(Scorecard::new(SPEC.rubric()).finish());
    listings.map(|listing| {
        let mut download = zipped(listing).unwrap();
        for attempt in download.students.iter_mut().flat_map(|student| &mut student.attempts) {
            (attempt.work.report, attempt.work.brief) = (Some(String::new()), Some(report.clone()));
        }
        download
    })
});

/// Each line is a file's name, and after a `|` its text, in which a further `|` ends a line.
fn zipped(listing: &[u8]) -> Result<Download> {
    let file = tempfile::Builder::new().suffix(".zip").tempfile().unwrap();
    let mut zip = zip::ZipWriter::new(file.as_file());
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for line in String::from_utf8_lossy(listing).lines() {
        let (name, text) = line.split_once('|').unwrap_or((line, ""));
        if zip.start_file(name, stored).is_ok() {
            zip.write_all(text.replace('|', "\n").as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap();
    Download::open(file.path(), &NameHints { sought: &SPEC.sought(), ids: &HashSet::new(), logins: None })
}

pub fn download(listing: &[u8]) -> bool {
    let Ok(download) = zipped(listing) else { return false };
    let ids = Vec::from_iter(download.students.iter().map(|student| student.id.as_str()));
    assert!(ids.iter().all(|id| !id.is_empty()), "{ids:?}");
    let folders = folder::safe_names(&ids);
    assert!(folders.iter().all(|name| !name.starts_with('.') && !name.contains(['/', '\\', ':'])), "{folders:?}");
    assert_eq!(HashSet::<String>::from_iter(folders.iter().map(|name| name.to_lowercase())).len(), ids.len());
    true
}

pub fn gradebook(bytes: &[u8]) -> bool {
    CLASSES.iter().filter(|&download| fill(bytes, download.clone()).is_ok()).count() > 0
}

/// An upload differs from its gradebook in a grade and the two columns of feedback at most.
fn fill(bytes: &[u8], mut download: Download) -> Result<()> {
    let options = GradebookOptions { feedback: true, ..Default::default() };
    let before = gradebook::sheet(&options, bytes.to_vec())?;
    let mut book = Gradebook::new(&options, gradebook::sheet(&options, bytes.to_vec())?, &download)?;
    book.enrol(&mut download)?;
    let grades = GradedClass::new(Arc::new(class(download)), Ledger::default()).grades;
    let filled = book.fill(&grades, 100.0, false);
    let [whole, _] = [Extent::Whole, Extent::Column].map(|extent| {
        let mut upload = Vec::new();
        book.write(&filled, extent, |_| Ok("Score: 100 / 100, \"é\";\n".into()), &mut upload).unwrap();
        upload
    });

    let after = gradebook::sheet(&options, whole).expect("an upload reads as a table");
    assert_eq!(after.rows.len(), before.rows.len());
    for (old, new) in before.rows.iter().zip(&after.rows) {
        let columns = 0..before.headings().len();
        assert!(columns.filter(|&column| before.cell(old, column) != after.cell(new, column)).count() <= 3);
    }
    Ok(())
}

pub fn overrides(bytes: &[u8]) -> bool {
    let out = tempfile::tempdir().unwrap();
    std::fs::create_dir(out.path().join(folder::STATE_FOLDER)).unwrap();
    std::fs::write(out.path().join("review.csv"), bytes).unwrap();
    let class = class(CLASSES[0].clone());
    let Ok(mut files) = class.review_files(out.path()) else { return false };
    let mut catch_up = || deciding::catch_up(out.path(), &class, &mut files, &Default::default()).unwrap();
    let (first, ledger) = (catch_up(), catch_up());
    assert_eq!(first.entries().len(), ledger.entries().len(), "a row is entered once");
    for score in GradedClass::new(Arc::new(class), ledger)
        .grades
        .iter()
        .flat_map(|grade| [grade.score, grade.raw_score])
        .flatten()
    {
        assert!(score.is_finite() && score >= 0.0, "{score}");
    }
    true
}

fn class(download: Download) -> ClassRecord {
    let settings = Settings { due: Some(jiff::civil::datetime(2024, 12, 11, 23, 59, 0, 0)), ..Settings::default() };
    ClassRecord::new(settings, Scheme::of(&SPEC), download)
}
