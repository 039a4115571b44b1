//! Finds, unpacks and decodes a student's sources.

mod archive;
mod candidate;
mod choose;
mod decode;
mod disk;
mod kind;
mod limits;
mod original;
#[cfg(test)]
mod tests;

pub use disk::read_folder;
pub use original::original_bytes;

use std::path::Path;

use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::engine::source::Sought;
use candidate::CandidateFile;

/// The sources that make up one program, the race's own file first.
#[derive(Debug, Clone, PartialEq)]
pub struct Submission {
    pub files: Vec<SourceFile>,
    /// What was left out or chosen on the way, for the report.
    pub notes: Vec<String>,
}

/// A file as it was handed in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SubmittedFile {
    /// With `/` between the parts.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// How many files a message lists before it counts the rest.
const LISTED: usize = 5;

impl Submission {
    /// Reads a source file, a folder or a zip.
    pub fn open(path: &Path, sought: &Sought) -> Result<Submission> {
        if path.is_dir() {
            return Self::from_entries(read_folder(path)?, sought);
        }
        let entry = disk::read_file(path)?;
        match CandidateFile::read(&entry, sought) {
            Ok(given) => Ok(choose::from_first(&disk::with_siblings(given, path, sought)?)),
            Err(_) => Self::from_entries(vec![entry], sought),
        }
    }

    /// Finds the program among a student's files, zips included. With none, the error says what the files are.
    pub fn from_entries(entries: Vec<SubmittedFile>, sought: &Sought) -> Result<Submission> {
        let archive::Unpacked { mut files, mut others } = archive::unpack(entries)?;
        files.sort_by(|a, b| a.path.cmp(&b.path));
        limits::check_sources(files.iter().filter(|file| kind::may_be_source(file)))?;
        let mut candidates = Vec::new();
        for file in files {
            match CandidateFile::read(&file, sought) {
                Ok(candidate) => candidates.push(candidate),
                Err(what) => others.push((file.path, what)),
            }
        }
        others.iter().for_each(|(path, what)| tracing::debug!("left out {path}, which is {what}"));
        choose::among(&candidates).ok_or_else(|| no_program(others))
    }
}

fn no_program(mut files: Vec<(String, String)>) -> Error {
    // What was meant as the program matters more than the project files around it.
    files.sort_by_key(|(path, what)| (!kind::named_java(path), what == kind::NOT_JAVA));
    let described: Vec<String> = files.iter().map(|(path, what)| format!("{path} is {what}")).collect();
    let nothing = || "there are no files, links and hidden ones aside".to_owned();
    let found = if files.is_empty() { nothing() } else { listed(&described, "; ") };
    Error::Input(format!("no Java program was found: {found}. Hand in the .java file, or a zip that holds it"))
}

fn listed(items: &[String], separator: &str) -> String {
    let more = items.len().checked_sub(LISTED + 1).map(|more| format!("and {} more", more + 1));
    items.iter().take(LISTED).cloned().chain(more).collect::<Vec<_>>().join(separator)
}
