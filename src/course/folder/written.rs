//! Remembers what racecheck wrote, to tell it from a person's edits and from what is out of date.
//!
//! The record is saved before the files that it describes, so it holds after a kill at any moment.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::results::ResultsFolder;
use crate::core::error::{Error, Result};
use crate::course::words::digest;

pub const RECORD_FILE: &str = ".racecheck/ledger";
/// Format 1 also held what the rows of the review files were about.
const FORMAT: u32 = 2;

pub struct WrittenFiles<'a> {
    output: &'a ResultsFolder,
    pub record: Record,
    written_now: BTreeSet<String>,
    pub warnings: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    format: u32,
    /// For each file at the top, the hashes that it may have if nobody has edited it.
    files: BTreeMap<String, BTreeSet<String>>,
    pub folders: BTreeSet<String>,
}

impl Record {
    /// With a damaged record, every file counts as edited, so none is lost.
    pub fn read(out: &Path) -> Result<Record> {
        let json: serde_json::Value = fs::read(out.join(RECORD_FILE))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default();
        if let Some(format) = json["format"].as_u64().filter(|format| *format > FORMAT.into()) {
            return Err(Error::Input(format!(
                "{} holds results in format {format}, and this racecheck reads format {FORMAT}; \
                 use a newer racecheck or another folder",
                out.display()
            )));
        }
        Ok(Record { format: FORMAT, ..serde_json::from_value(json).unwrap_or_default() })
    }

    pub fn is_edited(&self, out: &Path, name: &str) -> bool {
        let path = out.join(name);
        let is_ours = |hash| self.files.get(name).is_some_and(|hashes| hashes.contains(&hash));
        path.exists() && !hash_of(&path).is_ok_and(is_ours)
    }
}

impl<'a> WrittenFiles<'a> {
    pub fn open(output: &'a ResultsFolder) -> Result<Self> {
        Ok(Self { output, record: Record::read(output.root())?, written_now: BTreeSet::new(), warnings: Vec::new() })
    }

    pub fn is_edited(&self, name: &str) -> bool {
        self.record.is_edited(self.output.root(), name)
    }

    /// Announces this run's student folders, and removes those of earlier runs that are not among them.
    pub fn set_folders(&mut self, folders: BTreeSet<String>) -> Result<Vec<String>> {
        let is_one_name = |folder: &&String| Path::new(folder).file_name().is_some_and(|name| name == folder.as_str());
        let gone: Vec<String> = self.record.folders.difference(&folders).filter(is_one_name).cloned().collect();
        for folder in &gone {
            self.warnings.extend(self.output.remove_student(folder)?);
        }
        self.record.folders = folders;
        self.save().map(|()| gone)
    }

    /// Writes a file. One that a person has edited is first put aside under another name.
    pub fn write_with<T>(&mut self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
        let (draft, result) = self.output.draft(name, write)?;
        let hash = hash_of(&draft)?;
        if self.is_edited(name) {
            self.put_aside(name)?;
        }
        self.record.files.entry(name.to_owned()).or_default().insert(hash.clone());
        self.save()?;
        self.output.publish(&draft, name)?;
        self.record.files.insert(name.to_owned(), BTreeSet::from([hash]));
        self.written_now.insert(name.to_owned());
        Ok(result)
    }

    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.write_with(name, |out| out.write_all(bytes))
    }

    /// Leaves a file of an earlier run as it is.
    pub fn keep(&mut self, name: &str) {
        self.written_now.insert(name.to_owned());
    }

    /// Removes the unedited files that only earlier runs wrote, so that no old upload is taken for a new one.
    pub fn close(mut self) -> Result<Vec<String>> {
        let is_old = |name: &&String| !self.written_now.contains(*name) && Path::new(name).iter().count() == 1;
        for name in self.record.files.keys().filter(is_old).cloned().collect::<Vec<_>>() {
            let removed = !self.is_edited(&name) && fs::remove_file(self.output.path(&name)).is_ok();
            if name.starts_with("upload.") && (removed || self.is_edited(&name)) {
                let fate = if removed { "was removed" } else { "was edited, so it stays" };
                self.warnings.push(format!("The {name} of an earlier run is out of date. It {fate}."));
            }
            self.record.files.remove(&name);
        }
        self.save().map(|()| self.warnings)
    }

    fn put_aside(&mut self, name: &str) -> Result<()> {
        let path = self.output.path(name);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let aside = format!("{stem}-edited-{}.{extension}", &hash_of(&path)?[..6]);
        self.output.publish(&path, &aside)?;
        self.warnings
            .push(format!("{name} was edited by hand; that copy is now {aside}. Make lasting changes on the review page or in review.csv."));
        Ok(())
    }

    fn save(&self) -> Result<()> {
        self.output.write(RECORD_FILE, &serde_json::to_vec(&self.record).map_err(io::Error::from)?)
    }
}

fn hash_of(path: &Path) -> io::Result<String> {
    use std::io::BufRead;

    let (mut file, mut hash) = (io::BufReader::new(fs::File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(digest([hash.finalize()]))
}
