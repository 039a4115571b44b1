//! Finds, unpacks and decodes a student's sources.

mod archive;
mod candidate;
mod choose;
mod decode;
mod disk;
mod kind;
mod limits;
mod original;
mod provided;
mod resources;
#[cfg(test)]
mod tests;

pub use disk::read_folder;
pub use original::original_bytes;
pub use provided::Provided;

use std::path::{Path, PathBuf};

use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::engine::source::Sought;
use candidate::CandidateFile;

/// The sources that make up one program, the race's own file first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Submission {
    pub files: Vec<SourceFile>,
    /// What was left out or chosen on the way, for the report.
    pub notes: Vec<String>,
    /// The other files on its class path, each with its name there, if it asks for any.
    pub resources: Vec<(String, Vec<u8>)>,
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
const PROVIDED: &str = "a class that the assignment provides";

impl Submission {
    /// Reads a source file, a folder or a zip.
    pub fn open(path: &Path, sought: &Sought) -> Result<Submission> {
        if path.is_dir() {
            return Self::from_entries(read_folder(path)?, sought);
        }
        let entry = disk::read_file(path)?;
        match CandidateFile::read(&entry, sought) {
            Ok(given) => {
                let root = disk::source_root(path, given.package())?;
                let mut files = disk::with_siblings(given, path, sought)?;
                files.retain(|own| !sought.provided.contains(&own.file.name));
                if files.is_empty() {
                    return Err(no_program(vec![(entry.path, PROVIDED.to_owned())]));
                }
                let program = choose::from_first(&files);
                Ok(Submission { resources: resources::on_disk(&program.files, &root), ..program })
            }
            Err(_) => Self::from_entries(vec![entry], sought),
        }
    }

    /// Finds the program among a student's files, zips included. With none, the error says what the files are.
    pub fn from_entries(entries: Vec<SubmittedFile>, sought: &Sought) -> Result<Submission> {
        let archive::Unpacked { mut files, mut others } = archive::unpack(entries)?;
        files.sort_by(|a, b| a.path.cmp(&b.path));
        limits::check_sources(files.iter().filter(|file| kind::may_be_source(file)))?;
        let mut candidates = Vec::new();
        for file in &files {
            match CandidateFile::read(file, sought) {
                Ok(own) if sought.provided.contains(&own.file.name) => {
                    others.push((file.path.clone(), PROVIDED.into()))
                }
                Ok(candidate) => candidates.push(candidate),
                Err(what) => others.push((file.path.clone(), what)),
            }
        }
        others.iter().for_each(|(path, what)| tracing::debug!("left out {path}, which is {what}"));
        let program = choose::among(&candidates, sought).ok_or_else(|| no_program(others))?;
        Ok(Submission { resources: resources::among(&program.files, files), ..program })
    }

    /// Each class whose `main` may be the assignment's, with the files that it needs. None if there is no choice.
    pub fn starts(&self, sought: &Sought) -> Vec<(String, Submission)> {
        if sought.topic.is_empty() || self.files.iter().flat_map(|file| file.text.matches("main")).count() < 2 {
            return Vec::new();
        }
        let read = |file: &SourceFile| {
            let entry = SubmittedFile { path: file.name.clone(), bytes: file.text.clone().into_bytes() };
            CandidateFile::read(&entry, sought).ok().map(|read| CandidateFile { file: file.clone(), ..read })
        };
        let starts = choose::starts(&Vec::from_iter(self.files.iter().filter_map(read)));
        starts.into_iter().map(|(class, files)| (class, Submission { files, ..self.clone() })).collect()
    }

    /// The folder under which all that a file refers to lies.
    pub fn source_root(path: &Path) -> Result<PathBuf> {
        let given = disk::read_file(path).ok().and_then(|entry| CandidateFile::read(&entry, &Sought::default()).ok());
        disk::source_root(path, given.as_ref().map_or("", CandidateFile::package))
    }
}

fn no_program(mut files: Vec<(String, String)>) -> Error {
    // What was meant as the program matters more than the project files around it.
    files.sort_by_key(|(path, what)| (!kind::named_java(path), what == kind::NOT_JAVA));
    let described: Vec<String> = files.iter().map(|(path, what)| format!("{path} is {what}")).collect();
    let nothing = || "there are no files, links and hidden ones aside".to_owned();
    let found = if files.is_empty() { nothing() } else { listed(&described, "; ") };
    Error::Input(format!("hand in the .java file, or a zip that holds it. No Java program was found: {found}"))
}

fn listed(items: &[String], separator: &str) -> String {
    let more = items.len().checked_sub(LISTED + 1).map(|more| format!("and {} more", more + 1));
    items.iter().take(LISTED).cloned().chain(more).collect::<Vec<_>>().join(separator)
}
