//! A small class in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};

use crate::common::{in_package, reference_with};

pub const DUE: [&str; 2] = ["--due", "2024-12-12 23:59"];
pub const ON_TIME: &str = "2024-12-12-10-00-00";
pub const A_DAY_LATE: &str = "2024-12-13-10-00-00";
pub const PDF: &str = "%PDF-1.4\n%%EOF\n";

pub type Record = BTreeMap<String, String>;

pub struct Course(tempfile::TempDir);

/// Correct, and unlike any other program with another `seed`.
pub fn correct(seed: usize) -> String {
    reference_with(&[("iteration++;", &format!("iteration += 1{};", " * 1".repeat(seed)))])
}

/// Loses 3 points on `static-members`.
pub fn faulty(seed: usize) -> String {
    correct(seed).replace("static final int MAX_MOVES", "static int MAX_MOVES")
}

/// For the spec `loaded-die`, where 8 sides score 100 and 6 sides 65. It is unlike any with another `seed`.
pub fn die(sides: usize, seed: usize) -> String {
    let roll = format!("Math.min(6, 1 + new java.util.Random().nextInt({sides})){}", " + 0".repeat(seed));
    format!("public class Die {{ public static void main(String[] a) {{ System.out.println({roll}); }} }}")
}

/// Blackboard's files for one attempt: the receipt, and the attachment if there is one.
pub fn attempt(user: &str, name: &str, stamp: &str, file: Option<(&str, &[u8])>) -> Vec<(String, Vec<u8>)> {
    let stem = format!("Assignment 2_{user}_attempt_{stamp}");
    let time = jiff::civil::DateTime::strptime("%Y-%m-%d-%H-%M-%S", stamp).unwrap();
    let files = match file {
        Some((file, _)) => format!("\tOriginal filename: {file}\n\tFilename: {stem}_{file}"),
        None => "No files were attached to this submission.".to_owned(),
    };
    let receipt = format!(
        "Name: {name} ({user})\nAssignment: Assignment 2\nDate Submitted: {}\nCurrent Grade: Needs Grading\n\n\
         Submission Field:\nThere is no student submission text data for this assignment.\n\n\
         Comments:\nThere are no student comments for this assignment.\n\nFiles:\n{files}\n\n",
        time.strftime("%A, %B %-d, %Y %-I:%M:%S %p EST")
    );
    let attachment = file.map(|(file, bytes)| (format!("{stem}_{file}"), bytes.to_vec()));
    [(format!("{stem}.txt"), receipt.into_bytes())].into_iter().chain(attachment).collect()
}

impl Course {
    pub fn new() -> Self {
        Course(tempfile::tempdir().unwrap())
    }

    /// A class of `fixtures/class` and, in `out/`, its results as a released version wrote them.
    pub fn released(name: &str) -> Self {
        let course = Course::new();
        for (path, bytes) in files_under(&in_package(&format!("fixtures/class/{name}"))) {
            course.write(&path.to_str().unwrap().replacen("results", "out", 1), bytes);
        }
        course
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no {old:?} in {text}");
        self.write(name, text.replace(old, new));
    }

    /// Adds a Blackboard attempt to `download/`.
    pub fn hand_in(&self, user: &str, stamp: &str, text: &str) {
        let file = if text == PDF { "race.pdf" } else { "TortoiseAndHare.java" };
        for (name, bytes) in attempt(user, &user.to_uppercase(), stamp, Some((file, text.as_bytes()))) {
            self.write(&format!("download/{name}"), bytes);
        }
    }

    /// `racecheck grade`, run in the course's folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_racecheck"));
        command.current_dir(self.0.path()).arg("grade").args(arguments);
        command
    }

    /// Grades `download/` into `out/`, on whatever kernel the tests run.
    pub fn grade(&self, more: &[&str]) -> Assert {
        self.command(&["download", "--out", "out"]).args(more).assert()
    }

    pub fn regrade(&self, more: &[&str]) -> Assert {
        let mut command = Command::new(env!("CARGO_BIN_EXE_racecheck"));
        command.current_dir(self.0.path()).args(["regrade", "out"]).args(more).assert()
    }

    /// Adds rows to `out/review.csv`, each with its student, item, value and comment.
    pub fn append(&self, rows: &str) {
        let rows = String::from_iter(rows.lines().map(|row| format!("{},,,\n", row.replacen(',', ",,", 1))));
        self.write("out/review.csv", self.read("out/review.csv") + &rows);
    }

    /// The last column of the upload.
    pub fn uploaded(&self) -> Vec<String> {
        let rows = csv::Reader::from_path(self.path("out/upload.csv")).unwrap().into_records();
        rows.map(|row| row.unwrap().iter().next_back().unwrap().to_owned()).collect()
    }

    /// Writes `mine.csv`.
    pub fn decide(&self, rows: &str) {
        self.write("mine.csv", format!("student,item,value,comment\n{rows}\n"));
    }

    pub fn column(&self, name: &str, column: &str) -> Vec<String> {
        self.table(name).iter().map(|row| row[column].clone()).collect()
    }

    pub fn table(&self, name: &str) -> Vec<Record> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Some columns of grades.csv, a line for each student.
    pub fn grades(&self, columns: &[&str]) -> Vec<String> {
        let line = |row: &Record| Vec::from_iter(columns.iter().map(|column| row[*column].as_str())).join(",");
        self.table("out/grades.csv").iter().map(line).collect()
    }

    /// Every file under a folder, hidden ones included.
    pub fn snapshot(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        files_under(&self.path(name))
    }
}

fn files_under(top: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    fn files(path: &Path) -> Vec<PathBuf> {
        match fs::read_dir(path) {
            Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
            Err(_) => vec![path.to_owned()],
        }
    }
    files(top).iter().map(|path| (path.strip_prefix(top).unwrap().to_owned(), fs::read(path).unwrap())).collect()
}
