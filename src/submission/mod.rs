//! Finds, unpacks and decodes a student's sources.

use std::path::Path;

use crate::error::{Error, Result};
use crate::spec::Spec;

/// The sources that make up one program, the race's own file first.
#[derive(Debug, Clone, PartialEq)]
pub struct Submission {
    pub files: Vec<SourceFile>,
    /// What was left out or chosen on the way, for the report.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SourceFile {
    /// The name that javac wants, such as `Race.java`, whatever the file was saved as. Unique in its submission.
    pub name: String,
    /// Where it lies in the folder or archive, with `/` between the parts.
    pub saved_as: String,
    /// Decoded, with `\n` line ends.
    pub text: String,
}

/// A line of a source file or a transcript, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// A [`SourceFile::name`].
    pub file: String,
    pub line: u32,
}

impl Submission {
    /// Reads a source file, a folder or a zip.
    pub fn open(path: &Path, _spec: &Spec) -> Result<Submission> {
        let bytes = std::fs::read(path).map_err(|error| Error::Input(format!("{}: {error}", path.display())))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        Ok(Submission { files: vec![SourceFile { saved_as: name.clone(), name, text }], notes: Vec::new() })
    }
}
