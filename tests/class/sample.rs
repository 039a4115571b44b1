//! The bundled download and gradebook, which are built from fixtures/class/class.toml.

use std::fs;
use std::io::{Cursor, Read, Write};

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;
use serde::Deserialize;

use crate::common::in_package;
use crate::course::{Course, DUE, PDF, attempt};

const DOWNLOAD: &str = "fixtures/class/download.zip";
const GRADEBOOK: &str = "fixtures/class/gradebook.xls";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Student {
    user: String,
    name: String,
    attempts: Vec<Attempt>,
    expect: String,
    #[serde(default)]
    faults: Vec<String>,
    days_late: Option<u32>,
    cell: Option<String>,
    enrolled: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Attempt {
    at: String,
    program: Option<String>,
    saved_as: Option<String>,
    #[serde(default)]
    edits: Vec<(String, String)>,
}

fn students() -> Vec<Student> {
    let text = fs::read_to_string(in_package("fixtures/class/class.toml")).unwrap();
    toml::from_str::<toml::Table>(&text).unwrap().remove("student").unwrap().try_into().unwrap()
}

impl Attempt {
    fn file(&self) -> Option<(&str, Vec<u8>)> {
        let Some(program) = &self.program else { return Some((self.saved_as.as_ref()?, PDF.into())) };
        let mut source = fs::read_to_string(in_package(&format!("fixtures/{program}/TortoiseAndHare.java"))).unwrap();
        for (old, new) in &self.edits {
            assert!(source.contains(old), "no {old:?} in {program}");
            source = source.replace(old, new);
        }
        let name = self.saved_as.as_deref().unwrap_or("TortoiseAndHare.java");
        if !name.ends_with(".zip") {
            return Some((name, source.into()));
        }
        let project = [("Race/.project".into(), Vec::new()), ("Race/src/TortoiseAndHare.java".into(), source.into())];
        Some((name, zipped(&project, zip::CompressionMethod::Stored)))
    }
}

fn zipped(files: &[(String, Vec<u8>)], method: zip::CompressionMethod) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::DEFAULT.compression_method(method).system(zip::System::Unix);
    for (name, bytes) in files {
        zip.start_file(name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The Grade Center's "xls": quoted, tab-separated UTF-16.
fn gradebook(cell: impl Fn(&Student) -> Option<String>) -> Vec<u8> {
    let line = |cells: &[&str]| format!("\"{}\"\r\n", cells.join("\"\t\""));
    let about = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"];
    let grade = ["Assignment 2 [Total Pts: 100 Score] |1344236"];
    let comments = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"];
    let mut text = format!("\u{feff}{}", line(&[&about[..], &grade, &comments].concat()));
    for student in students().iter().filter(|student| student.enrolled != Some(false)) {
        let (first, last) = student.name.split_once(' ').unwrap();
        let waiting = if student.attempts.is_empty() { "" } else { "Needs Grading" };
        let cell = cell(student).or(student.cell.clone()).unwrap_or(waiting.into());
        text += &line(&[last, first, &student.user, "", "2024-12-14 09:00:00", "Yes", &cell, "", "", "", ""]);
    }
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_bundled_files_follow_their_recipe() {
    let mut files = vec![("seating plan.txt".to_owned(), b"Front row: free\n".to_vec())];
    for student in students() {
        for handed_in in &student.attempts {
            let file = handed_in.file();
            let file = file.as_ref().map(|(name, bytes)| (*name, &bytes[..]));
            files.extend(attempt(&student.user, &student.name, &handed_in.at, file));
        }
    }
    if std::env::var_os("UPDATE_SAMPLE").is_some() {
        fs::write(in_package(DOWNLOAD), zipped(&files, zip::CompressionMethod::Deflated)).unwrap();
        fs::write(in_package(GRADEBOOK), gradebook(|_| None)).unwrap();
    }
    let advice = "run UPDATE_SAMPLE=1 cargo test --test class recipe";
    let mut zip = zip::ZipArchive::new(fs::File::open(in_package(DOWNLOAD)).unwrap()).unwrap();
    assert_eq!(zip.len(), files.len(), "{advice}");
    for (name, expected) in files {
        let mut bundled = Vec::new();
        zip.by_name(&name).expect(advice).read_to_end(&mut bundled).unwrap();
        assert!(bundled == expected, "{name} differs; {advice}");
    }
    assert!(fs::read(in_package(GRADEBOOK)).unwrap() == gradebook(|_| None), "{advice}");
}

#[test]
fn the_sample_goes_from_download_to_upload() {
    let course = Course::new();
    let mut command = course.command(&["--out", "out", DUE[0], DUE[1], "--gradebook"]);
    let done = command.arg(in_package(GRADEBOOK)).arg(in_package(DOWNLOAD)).assert().success();
    done.stdout(contains("Files that belong to nobody:\n  - seating plan.txt\n"))
        .stdout(contains("not in the gradebook:\n  - Tam Tran (ttran)\n"))
        .stdout(contains("not in the download:\n  - Uma Usman (uusman)\n"))
        .stderr("");

    let rows = course.table("out/grades.csv");
    let row = |student: &Student| rows.iter().find(|row| row["student"] == student.user).unwrap();
    assert_eq!(rows.len(), students().len());
    for student in students() {
        let (row, user) = (row(&student), &student.user);
        assert_eq!((&row["name"], &row["status"]), (&student.name, &student.expect), "{row:?}");
        if student.expect != "graded" {
            assert_eq!((&*row["score"], &*row["needs_review"]), ("", "true"), "{user}");
            continue;
        }
        let report: serde_json::Value = course.read(&format!("out/students/{user}/report.json")).parse().unwrap();
        let charged = report["items"].as_array().unwrap().iter().filter(|item| item["score"] != item["max"]);
        assert_eq!(Vec::from_iter(charged.map(|item| item["id"].as_str().unwrap())), student.faults, "{user}");
        let days = student.days_late.unwrap_or(0);
        let expected = report["score"].as_f64().unwrap() * f64::from(5 - days) / 5.0;
        assert_eq!((&row["days_late"], &row["score"]), (&days.to_string(), &expected.to_string()), "{user}");
        assert!(course.path(&format!("out/sources/{user}/TortoiseAndHare.java")).is_file());
    }
    let is_settled = |student: &Student| row(student)["needs_review"] == "false";
    let filled = gradebook(|student| is_settled(student).then(|| row(student)["score"].clone()));
    assert!(fs::read(course.path("out/upload.xls")).unwrap() == filled);

    let header = "student,name,submitted,days_late,raw_score,score,status,needs_review,comments,static-members,";
    assert!(course.read("out/grades.csv").starts_with(header));
    let sources =
        "filename,full_name,created_at\n20240017/TortoiseAndHare.java,Sana Said (20240017),2024-12-11 22:13:05 +0000";
    assert!(course.read("out/sources/info.csv").starts_with(sources));

    let review = course.table("out/review.csv");
    let why = |user: &str| &review.iter().find(|row| row["student"] == user).unwrap()["why"];
    assert!(why("hhale").contains("PDF") && why("nnovak").contains("ooneil") && why("ppark").contains("reference"));
    for (path, bytes) in course.snapshot("out/students/nnovak") {
        assert!(!String::from_utf8(bytes).unwrap().contains("ooneil"), "{}", path.display());
    }
}
