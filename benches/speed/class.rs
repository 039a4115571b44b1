//! Invents a class from the fixtures: a folder for each student, no two alike in bytecode.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::Outcome;
use crate::assignments::Assignment;

/// The csc221 fixtures that end by themselves, and neither sleep nor wait, so that the baseline is not held up.
const CORRECT: [&str; 9] = [
    "array-printf",
    "countdown",
    "enum-moves",
    "flag-in-loop",
    "locals",
    "redraws",
    "remainders",
    "static-fields",
    "streams",
];
const FAULTY: [&str; 16] = [
    "always-true",
    "cases-from-one",
    "compensating-callers",
    "crashes-at-finish",
    "empty-main",
    "garbage-frames",
    "hare-skipped",
    "ignores-arguments",
    "misspelt-class",
    "must-pass-100",
    "race-in-main",
    "race-in-print",
    "race-in-start",
    "shifted-letters",
    "two-winners",
    "winner-invisible",
];

pub struct Submission {
    pub student: String,
    pub file: PathBuf,
    pub main_class: String,
    pub is_correct: bool,
    /// `None` for the race.
    pub assignment: Option<&'static Assignment>,
}

/// Writes `size` submissions into `folder`. Every second one is faulty.
pub fn write(folder: &Path, size: usize) -> Outcome<Vec<Submission>> {
    let body_start = Regex::new(r"\b(main|printPositions?|simulate\w+Move)\([^()]*\)\s*\{")?;
    let package = Regex::new(r"(?m)^package ([\w.]+);")?;
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let mut submissions = Vec::new();
    for index in 0..size {
        let is_correct = index % 2 == 0;
        let (kind, names) = if is_correct { ("styles", &CORRECT[..]) } else { ("students", &FAULTY[..]) };
        let original = java_file(&fixtures.join(kind).join(names[index / 2 % names.len()]))?;
        let source = fs::read_to_string(&original)?;
        // A new constant in each method also defeats anything stored by an earlier run.
        let source = body_start.replace_all(&source, format!("$0 long signature = {}L;", rand::random::<i64>()));

        let student = format!("student{index:04}");
        let class = original.file_stem().unwrap_or_default().to_string_lossy();
        let file = folder.join(&student).join(format!("{class}.java"));
        fs::create_dir_all(folder.join(&student))?;
        fs::write(&file, source.as_bytes())?;
        let main_class = package.captures(&source).map_or(class.to_string(), |found| format!("{}.{class}", &found[1]));
        submissions.push(Submission { student, file, main_class, is_correct, assignment: None });
    }
    Ok(submissions)
}

fn java_file(folder: &Path) -> Outcome<PathBuf> {
    let mut paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let found = paths.find(|path| path.extension().is_some_and(|extension| extension == "java"));
    Ok(found.ok_or_else(|| format!("no Java file in {}", folder.display()))?)
}
