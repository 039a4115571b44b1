//! Each student's reports and sources. What a person has changed in them is moved aside, never overwritten.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;

use super::names::safe_names;
use super::results::ResultsFolder;
use crate::core::SourceFile;
use crate::core::error::Result;
use crate::course::words::digest;

pub const REPORT_FILES: [&str; 3] = ["report.txt", "report.html", "report.json"];
/// For each student, the hashes that their files have if nobody has edited them. Saved before the files.
const HASHES: &str = ".racecheck/written";
const UNVOUCHED: &str = "The version that wrote this folder kept no record of edits to reports and sources, \
    so those that have now changed were first moved to edited/.";

type Hashes = BTreeMap<String, BTreeSet<String>>;

/// The names that the files get, since not every class's name suits a file system.
pub fn source_names<'a>(files: impl Iterator<Item = &'a String>) -> Vec<String> {
    let classes = Vec::from_iter(files.map(|name| name.strip_suffix(".java").unwrap_or(name)));
    safe_names(&classes).into_iter().map(|class| class + ".java").collect()
}

impl ResultsFolder {
    /// `reports` are in the order of [`REPORT_FILES`]. Returns warnings.
    pub fn write_student(&self, folder: &str, reports: &[String; 3], sources: &[SourceFile]) -> Result<Vec<String>> {
        let reports = REPORT_FILES.iter().zip(reports).map(|(name, text)| (format!("students/{folder}/{name}"), text));
        let named = source_names(sources.iter().map(|file| &file.name)).into_iter().zip(sources);
        let sources = named.map(|(name, file)| (format!("sources/{folder}/{name}"), &file.text));
        self.replace_files(folder, reports.chain(sources).collect())
    }

    pub(super) fn remove_student(&self, folder: &str) -> Result<Vec<String>> {
        let warnings = self.replace_files(folder, BTreeMap::new())?;
        self.sweep(HASHES, |name| name == folder).map(|()| warnings)
    }

    pub fn report_text(&self, folder: &str) -> io::Result<String> {
        fs::read_to_string(self.path(&format!("students/{folder}/{}", REPORT_FILES[0])))
    }

    fn replace_files(&self, folder: &str, files: BTreeMap<String, &String>) -> Result<Vec<String>> {
        let record = format!("{HASHES}/{folder}");
        let recorded: Option<Hashes> =
            fs::read(self.path(&record)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let new: Hashes = files.iter().map(|(name, text)| (name.clone(), BTreeSet::from([digest([text])]))).collect();
        let save = |hashes: &Hashes| self.write(&record, &serde_json::to_vec(hashes).map_err(io::Error::from)?);
        let (mut warnings, mut stay) = (Vec::new(), BTreeSet::new());
        for name in self.present_files(folder) {
            let (old, wanted) = (recorded.as_ref().and_then(|hashes| hashes.get(&name)), new.get(&name));
            let hash = digest([fs::read(self.path(&name)).map_err(|error| self.failure(&name, &error))?]);
            if wanted.is_some_and(|hashes| hashes.contains(&hash)) || (recorded.is_some() && old.or(wanted).is_none()) {
                stay.insert(name);
            } else if old.is_some_and(|hashes| hashes.contains(&hash)) {
                wanted.is_none().then(|| fs::remove_file(self.path(&name))).transpose()?;
            } else if old.is_some() && old == wanted {
                warnings.push(format!("{name} was edited by hand. It stays for now, and changes no grade."));
                stay.insert(name);
            } else {
                let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
                let aside = format!("edited/{stem}-{}.{extension}", &hash[..6]);
                self.publish(&self.path(&name), &aside)?;
                let edited = format!("{name} was edited by hand, and is out of date; that copy is now {aside}.");
                warnings.push(if recorded.is_some() { edited } else { UNVOUCHED.to_owned() });
            }
        }
        let mut either = recorded.unwrap_or_default();
        new.iter().for_each(|(name, hashes)| either.entry(name.clone()).or_default().extend(hashes.iter().cloned()));
        save(&either)?;
        for (name, text) in files.iter().filter(|(name, _)| !stay.contains(*name)) {
            self.write(name, text.as_bytes())?;
        }
        // This fails for a folder that still holds something, as it should.
        ["students", "sources"].iter().for_each(|top| drop(fs::remove_dir(self.path(&format!("{top}/{folder}")))));
        save(&new).map(|()| warnings)
    }

    /// Those that racecheck may have written.
    fn present_files(&self, folder: &str) -> Vec<String> {
        let sources = fs::read_dir(self.path(&format!("sources/{folder}"))).into_iter().flatten().flatten();
        let sources =
            sources.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| name.ends_with(".java"));
        let reports = REPORT_FILES.iter().map(|name| format!("students/{folder}/{name}"));
        let all = reports.chain(sources.map(|name| format!("sources/{folder}/{name}")));
        all.filter(|name| self.path(name).is_file()).collect()
    }
}
