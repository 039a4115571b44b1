//! The results folder. Each file appears whole or not at all, and only what racecheck wrote is replaced or removed.

pub mod folders;
mod ledger;
pub mod page;
pub mod store;
pub mod tables;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

pub use self::ledger::Ledger;
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::render::{self, Feedback};

/// The version of everything under [`STATE_FOLDER`].
const FORMAT: u32 = 1;
/// Marks a folder as one of results.
pub const STATE_FOLDER: &str = ".racecheck";
const REPORTS_FOLDER: &str = ".racecheck/reports";
const DRAFTS_FOLDER: &str = ".racecheck/drafts";
const REPORT_FILES: [&str; 3] = ["report.txt", "report.html", "report.json"];

pub struct Output {
    root: PathBuf,
    drafts: AtomicUsize,
    /// Held while the process lives, so a killed run leaves no lock behind.
    _lock: File,
}

impl Output {
    /// Refuses a folder where writing would change one of the inputs, or somebody else's files.
    pub fn check(root: &Path, download: &Path, other_inputs: &[&Path]) -> Result<()> {
        let Ok(real) = root.canonicalize() else { return Ok(()) };
        let refuse = |why: String| Err(Error::Input(format!("--out {} {why}", root.display())));
        let Ok(entries) = fs::read_dir(&real) else { return refuse("is not a folder that can be read".into()) };
        let is_written = |name: &str| {
            ["grades.csv", "index.html", "students", "sources", STATE_FOLDER].contains(&name)
                || name.starts_with("upload.")
        };
        for input in [download].iter().chain(other_inputs) {
            let Ok(input_path) = input.canonicalize() else { continue };
            let top = input_path.strip_prefix(&real).ok().map(|inside| inside.iter().next().unwrap_or_default());
            if top.is_some_and(|top| top.is_empty() || is_written(&top.to_string_lossy())) {
                return refuse(format!("would change the input {}; choose another folder", input.display()));
            }
        }
        if real.join(STATE_FOLDER).exists() {
            return Ok(());
        }
        let in_download = download.canonicalize().is_ok_and(|download| real.starts_with(download));
        let mut names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        match names.find(|name| in_download || is_written(&name.to_lowercase())) {
            Some(name) => refuse(format!("already holds {name}, which racecheck did not write; choose another folder")),
            None => Ok(()),
        }
    }

    pub fn open(root: &Path) -> Result<Output> {
        let lock = fs::create_dir_all(root.join(DRAFTS_FOLDER))
            .and_then(|()| File::create(root.join(STATE_FOLDER).join("lock")))
            .map_err(|error| Error::Input(format!("cannot write to --out {}: {error}", root.display())))?;
        // Some network drives have no locks at all, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::Input(format!("another racecheck is writing to {}; wait for it", root.display())));
        }
        let output = Output { root: root.to_owned(), drafts: AtomicUsize::new(0), _lock: lock };
        output.sweep(DRAFTS_FOLDER, |_| true)?;
        Ok(output)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The JSON holds the checker's own report, as `racecheck check` gives it.
    pub fn write_reports(&self, folder: &str, title: &str, feedback: &Feedback, checked: &Report) -> Result<()> {
        let texts = [feedback.plain_text(), feedback.html(title), render::json::render(checked)];
        let mut files = REPORT_FILES.iter().zip(texts);
        files.try_for_each(|(name, text)| self.write(&format!("students/{folder}/{name}"), text.as_bytes()))
    }

    /// Returns the names that the files were given, since not every class's name suits a file system.
    pub fn write_sources(&self, folder: &str, files: &[SourceFile]) -> Result<Vec<String>> {
        let classes = Vec::from_iter(files.iter().map(|file| file.name.strip_suffix(".java").unwrap_or(&file.name)));
        let names = Vec::from_iter(folders::names(&classes).into_iter().map(|class| class + ".java"));
        let is_stale = |name: &str| name.ends_with(".java") && names.iter().all(|current| current != name);
        self.sweep(&format!("sources/{folder}"), is_stale)?;
        for (name, file) in names.iter().zip(files) {
            self.write(&format!("sources/{folder}/{name}"), file.text.as_bytes())?;
        }
        Ok(names)
    }

    pub fn report_text(&self, folder: &str) -> io::Result<String> {
        fs::read_to_string(self.path(&format!("students/{folder}/{}", REPORT_FILES[0])))
    }

    fn remove_student(&self, folder: &str) -> Result<()> {
        self.sweep(&format!("students/{folder}"), |name| REPORT_FILES.contains(&name))?;
        self.sweep(&format!("sources/{folder}"), |name| name.ends_with(".java"))
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if fs::read(self.path(name)).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        let (draft, ()) = self.draft(name, |out| out.write_all(bytes))?;
        self.publish(&draft, name)
    }

    /// Writes what will become `name` where nobody looks.
    fn draft<T>(&self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<(PathBuf, T)> {
        let draft = self.path(DRAFTS_FOLDER).join(self.drafts.fetch_add(1, Ordering::Relaxed).to_string());
        let written = File::create(&draft).map(BufWriter::new).and_then(|mut file| {
            let result = write(&mut file)?;
            file.flush().map(|()| result)
        });
        Ok((draft, written.map_err(|error| self.failure(name, &error))?))
    }

    fn publish(&self, draft: &Path, name: &str) -> Result<()> {
        let path = self.path(name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(draft, &path)).map_err(|error| self.failure(name, &error))
    }

    /// Removes the stale files of a folder, and a student's folder too if that empties it.
    fn sweep(&self, folder: &str, is_stale: impl Fn(&str) -> bool) -> Result<()> {
        let entries = match fs::read_dir(self.path(folder)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            entries => entries.map_err(|error| self.failure(folder, &error))?,
        };
        let mut is_empty = true;
        for entry in entries.flatten() {
            if is_stale(&entry.file_name().to_string_lossy()) {
                fs::remove_file(entry.path()).map_err(|error| self.failure(folder, &error))?;
            } else {
                is_empty = false;
            }
        }
        if is_empty && !folder.starts_with(STATE_FOLDER) {
            fs::remove_dir(self.path(folder)).map_err(|error| self.failure(folder, &error))?;
        }
        Ok(())
    }

    fn failure(&self, name: &str, error: &io::Error) -> Error {
        let advice = if error.kind() == ErrorKind::PermissionDenied { "; is it open in a spreadsheet?" } else { "" };
        Error::Machine(format!("cannot write {}: {error}{advice}", self.path(name).display()))
    }
}
