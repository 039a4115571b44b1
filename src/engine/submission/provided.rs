//! The instructor's sources, jars and data files, which every submission is compiled and run with.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use super::candidate::CandidateFile;
use super::{SubmittedFile, kind, read_folder};
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::engine::source::{FileFacts, Sought};

const VERSION: u32 = 1;
/// For all of them together, so that they fit into a pack.
const MOST_BYTES: usize = 4 << 20;
const MOST_UNPACKED_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "PackedFiles", into = "PackedFiles")]
pub struct Provided {
    /// As they were given, each by its path in the program's working folder.
    pub files: BTreeMap<String, Vec<u8>>,
    pub sources: Vec<SourceFile>,
    /// Those of the jars, by their names with `/`.
    pub classes: BTreeMap<String, Vec<u8>>,
}

/// As a spec holds them, in Base64.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PackedFiles {
    version: u32,
    files: BTreeMap<String, String>,
}

impl Provided {
    /// A file keeps its name, and a folder's files their paths from its name on.
    pub fn with(&self, paths: &[impl AsRef<Path>]) -> Result<Provided> {
        let mut files = self.files.clone();
        for path in paths.iter().map(AsRef::as_ref) {
            let unreadable = |error| Error::Input(format!("cannot read {}: {error}", path.display()));
            let name = path.canonicalize().map_err(unreadable)?.file_name().unwrap_or_default().display().to_string();
            if !path.is_dir() {
                files.insert(name, std::fs::read(path).map_err(unreadable)?);
                continue;
            }
            for inner in read_folder(path)?.into_iter().map(|file| file.path) {
                files.insert(format!("{name}/{inner}"), std::fs::read(path.join(inner)).map_err(unreadable)?);
            }
        }
        Provided::of(files).map_err(Error::Input)
    }

    fn of(files: BTreeMap<String, Vec<u8>>) -> std::result::Result<Provided, String> {
        if files.values().map(Vec::len).sum::<usize>() > MOST_BYTES {
            return Err(format!("the provided files have more than the {} MB that they may have", MOST_BYTES >> 20));
        }
        let mut provided = Provided::default();
        for (path, bytes) in &files {
            if !kind::stays_inside(path) {
                return Err(format!("{path} is no name for a provided file"));
            } else if kind::extension(path) == "jar" {
                provided.add_jar(bytes).map_err(|why| format!("{path} cannot be read as a jar: {why}"))?;
            } else if kind::named_java(path) {
                let entry = SubmittedFile { path: path.clone(), bytes: bytes.clone() };
                let read = CandidateFile::read(&entry, &Sought::default());
                provided.sources.push(read.map_err(|what| format!("{path} is {what}"))?.file);
            }
        }
        Ok(Provided { files, ..provided })
    }

    fn add_jar(&mut self, bytes: &[u8]) -> zip::result::ZipResult<()> {
        let (mut jar, mut left) = (ZipArchive::new(Cursor::new(bytes))?, MOST_UNPACKED_BYTES);
        for index in 0..jar.len() {
            let entry = jar.by_index(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if let Some(class) = name.strip_suffix(".class").filter(|class| !class.contains('-')) {
                left -= entry.take(left).read_to_end(self.classes.entry(class.to_owned()).or_default())? as u64;
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn jars(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.files.iter().filter(|(path, _)| kind::extension(path) == "jar").map(|(_, bytes)| bytes)
    }

    pub fn data(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.files.iter().filter(|(path, _)| kind::extension(path) != "jar" && !kind::named_java(path))
    }

    /// The names of the source files that a student's copies would have. A class in a jar's package is left out, since
    /// a student's own `Random` or `Program` is no copy of it.
    pub fn copies(&self) -> BTreeSet<String> {
        let classes = self.classes.keys().filter(|name| !name.contains(['/', '$'])).map(|name| format!("{name}.java"));
        self.sources.iter().map(|file| file.name.clone()).chain(classes).collect()
    }

    /// A program with the provided sources in place of its own copies. Java cannot see a class without a package from
    /// inside one, so if any is provided, the program's own packages are blanked out.
    pub fn beside(&self, program: &[SourceFile]) -> Vec<SourceFile> {
        let (copies, package) = (self.copies(), |file: &SourceFile| FileFacts::read(&file.name, &file.text).package);
        let mut files = Vec::from_iter(program.iter().filter(|file| !copies.contains(&file.name)).cloned());
        if self.sources.iter().any(|file| package(file).is_none())
            || self.classes.keys().any(|name| !name.contains('/'))
        {
            let own = Vec::from_iter(files.iter().filter_map(package).map(|(name, _)| regex::escape(&name))).join("|");
            let lines = regex::Regex::new(&format!(r"\b(package +({own}) *|import +({own})\.(\w+|\*) *);"));
            for (file, lines) in files.iter_mut().filter_map(|file| Some((file, lines.as_ref().ok()?))) {
                file.text = lines.replace_all(&file.text, |found: &regex::Captures| " ".repeat(found[0].len())).into();
            }
        }
        files.extend_from_slice(&self.sources);
        files
    }
}

impl From<Provided> for PackedFiles {
    fn from(provided: Provided) -> Self {
        let files = provided.files.into_iter().map(|(path, bytes)| (path, BASE64_STANDARD.encode(bytes)));
        PackedFiles { version: VERSION, files: files.collect() }
    }
}

impl TryFrom<PackedFiles> for Provided {
    type Error = String;

    fn try_from(packed: PackedFiles) -> std::result::Result<Self, String> {
        if packed.version != VERSION {
            return Err(format!("these files were packed in version {}; install a newer racecheck", packed.version));
        }
        let files = packed.files.into_iter().map(|(path, text)| Some((path, BASE64_STANDARD.decode(text).ok()?)));
        Provided::of(files.collect::<Option<_>>().ok_or("these provided files are damaged; pack the spec again")?)
    }
}
