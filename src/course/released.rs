//! Recovers the class from a results folder of version 0.1, which kept its tables and sources but no settings.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::class::ClassRecord;
use super::dates;
use super::download::Download;
use super::folder::store::Store;
use super::folder::{self, Record, ResultsFolder};
use super::settings::{Scheme, Settings};
use super::student::GradeStatus;
use super::student::{Enrolment, Lateness, Student, StudentAttempt, Work, stamp_of};
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::engine::submission::Submission;

type ReleasedRow = BTreeMap<String, String>;

pub const ADVICE: &str = "This folder's settings were not kept by the version that wrote it. Days late stand as they \
    were counted then, and only the attempts that counted are known. Give --gradebook once for a new upload.";

/// Its `spec` is only a name, which need not be a built-in's.
pub fn recover(out: &Path) -> Result<ClassRecord> {
    let record = Record::read(out)?;
    let not_results = || Error::Input(format!("{} holds no results; make them with `racecheck grade`", out.display()));
    if record.folders.is_empty() || !out.join("grades.csv").exists() {
        return Err(not_results());
    }
    let unreadable = |why: String| {
        let out = out.display();
        Error::Input(format!(
            "{out} is from an earlier version, and {why}; run `racecheck grade` on the download once more"
        ))
    };
    if record.is_edited(out, "grades.csv") {
        return Err(unreadable("its grades.csv was edited".into()));
    }
    let rows = csv::Reader::from_path(out.join("grades.csv")).and_then(|table| table.into_deserialize().collect());
    let rows: Vec<ReleasedRow> = rows.map_err(|error| unreadable(error.to_string()))?;
    // The apostrophe keeps a spreadsheet from reading a formula.
    let cell =
        |row: &ReleasedRow, name: &str| row.get(name).map_or("", |text| text.trim_start_matches('\'')).to_owned();
    let ids = Vec::from_iter(rows.iter().map(|row| cell(row, "student")));
    let folders = folder::safe_names(&Vec::from_iter(ids.iter().map(String::as_str)));

    let output = ResultsFolder::open(out)?;
    let (mut download, mut settings) = (Download::default(), Settings::default());
    for ((row, id), folder) in rows.iter().zip(ids).zip(folders) {
        let enrolment = Enrolment { excused: cell(row, "status") == "excused", ..Enrolment::default() };
        let mut student = Student { id, name: cell(row, "name"), enrolment, ..Student::default() };
        if record.folders.contains(&folder) {
            let json = fs::read(out.join("students").join(&folder).join("report.json")).ok();
            let report: Report = json
                .and_then(|json| serde_json::from_slice(&json).ok())
                .ok_or_else(|| unreadable(format!("the report.json of {} is lost", student.id)))?;
            settings.spec.clone_from(&report.spec);
            let mut attempt = attempt(&output, &folder, &report)?;
            attempt.submitted = dates::deadline(&cell(row, "submitted")).ok();
            attempt.lateness = cell(row, "days_late").parse().map_or(Lateness::Unmarked, Lateness::Days);
            student.attempts.push(attempt);
        }
        download.students.push(student);
    }
    ask_again(out, &mut download);
    let json: serde_json::Value =
        folder::read_json(&out.join(folder::RECORD_FILE), u32::MAX, "grade the class again")?.unwrap_or_default();
    settings.overrides = json["overrides"].as_str().map(|named| locate(named, out));
    Ok(ClassRecord::new(settings, Scheme::default(), download))
}

/// Without the gradebook no new upload can be made, so the old one is all there is.
pub fn keep_upload(out: &Path) -> Result<Option<String>> {
    let mut names = fs::read_dir(out)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let Some(name) = names.find(|name| name.starts_with("upload.")) else { return Ok(None) };
    fs::rename(out.join(&name), out.join(format!("earlier-{name}")))?;
    Ok(Some(format!("The {name} of that version is now earlier-{name}. Later decisions do not reach it.")))
}

fn attempt(output: &ResultsFolder, folder: &str, report: &Report) -> Result<StudentAttempt> {
    let mut files = Vec::new();
    for entry in fs::read_dir(output.path("sources").join(folder)).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".java") {
            let text = String::from_utf8_lossy(&fs::read(entry.path())?).into_owned();
            files.push(SourceFile { saved_as: name.clone(), name, text });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    let stamp = stamp_of(files.iter().map(|file| &file.text));
    let mut work = Work {
        files: files.iter().map(|file| file.name.clone()).collect(),
        doubts: report.notes.clone(),
        ..Work::default()
    };
    work.doubts.retain(|note| note.starts_with("There is more than one version"));
    if files.is_empty() {
        let why = report.review.first().cloned().unwrap_or_default();
        work.unchecked =
            Some((if why.starts_with("No file") { GradeStatus::NoFile } else { GradeStatus::NoProgram }, why));
    } else {
        work.sources = Some(Store::put_submission(
            output,
            &Submission { files, notes: work.doubts.clone(), resources: Vec::new() },
        )?);
    }
    Ok(StudentAttempt { stamp, work, ..StudentAttempt::default() })
}

/// A late mark lives on only as a question in the review files.
fn ask_again(out: &Path, download: &mut Download) {
    let names = std::iter::once("review.csv".to_owned()).chain((2..).map(|number| format!("review-{number}.csv")));
    let tables = names.map_while(|name| csv::Reader::from_path(out.join(name)).ok());
    for row in tables.flat_map(csv::Reader::into_deserialize::<ReleasedRow>).flatten() {
        let student = download.students.iter_mut().find(|student| row.get("student") == Some(&student.id));
        let Some(attempt) = student.and_then(|student| student.attempts.last_mut()) else { continue };
        if row.get("why").is_some_and(|why| why.starts_with("Marked late")) && attempt.lateness == Lateness::Unmarked {
            attempt.lateness = Lateness::Marked;
        }
        // The latest stamp that a question was asked under, so that it is not asked twice.
        attempt.stamp = row.get("submission").filter(|stamp| stamp.starts_with('s')).unwrap_or(&attempt.stamp).clone();
    }
}

/// It was named from wherever the command was run, most likely from beside the results.
fn locate(named: &str, out: &Path) -> PathBuf {
    let beside = out.join("..").join(named);
    if beside.exists() { beside } else { named.into() }
}
