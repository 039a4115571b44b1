//! Holds the results folder for one writer, and puts each file in its place whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::json::STATE_FOLDER;
use crate::core::error::{Error, Result};

const DRAFTS_FOLDER: &str = ".racecheck/drafts";
/// Long enough for the review page to finish bringing the results up to date.
const WAIT_FOR_LOCK: Duration = Duration::from_secs(3);

pub struct ResultsFolder {
    root: PathBuf,
    drafts: AtomicUsize,
    /// Held while the process lives, so a killed run leaves no lock behind.
    _lock: File,
}

impl ResultsFolder {
    /// Refuses a folder where writing would change one of the inputs, or somebody else's files.
    pub fn check(root: &Path, download: Option<&Path>, other_inputs: &[&Path]) -> Result<()> {
        let Ok(real) = root.canonicalize() else { return Ok(()) };
        let refuse = |why: String| Err(Error::Input(format!("--out {} {why}", root.display())));
        let Ok(entries) = fs::read_dir(&real) else { return refuse("is not a folder that can be read".into()) };
        let is_written = |name: &str| {
            ["grades.csv", "index.html", "students", "sources", STATE_FOLDER].contains(&name)
                || ["copies.html", "copies.csv", "decisions.json"].contains(&name)
                || ["upload.", "upload-column."].iter().any(|start| name.starts_with(start))
        };
        for input in download.iter().chain(other_inputs) {
            let Ok(input_path) = input.canonicalize() else { continue };
            let top = input_path.strip_prefix(&real).ok().map(|inside| inside.iter().next().unwrap_or_default());
            if top.is_some_and(|top| top.is_empty() || is_written(&top.to_string_lossy())) {
                return refuse(format!("would change the input {}; choose another folder", input.display()));
            }
        }
        if real.join(STATE_FOLDER).exists() {
            return Ok(());
        }
        let in_download = download.is_some_and(|path| path.canonicalize().is_ok_and(|path| real.starts_with(path)));
        let mut names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        match names.find(|name| in_download || is_written(&name.to_lowercase())) {
            Some(name) => refuse(format!("already holds {name}, which racecheck did not write; choose another folder")),
            None => Ok(()),
        }
    }

    pub fn open(root: &Path) -> Result<ResultsFolder> {
        let lock = fs::create_dir_all(root.join(DRAFTS_FOLDER))
            .and_then(|()| File::create(root.join(STATE_FOLDER).join("lock")))
            .map_err(|error| Error::Input(format!("cannot write to --out {}: {error}", root.display())))?;
        // Some network drives have no locks at all, which is no reason to refuse.
        let start = Instant::now();
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            if start.elapsed() > WAIT_FOR_LOCK {
                return Err(Error::Input(format!("another racecheck is writing to {}; wait for it", root.display())));
            }
            std::thread::sleep(WAIT_FOR_LOCK / 100);
        }
        let output = ResultsFolder { root: root.to_owned(), drafts: AtomicUsize::new(0), _lock: lock };
        output.sweep(DRAFTS_FOLDER, |_| true)?;
        Ok(output)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if fs::read(self.path(name)).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        let (draft, ()) = self.draft(name, |out| out.write_all(bytes))?;
        self.publish(&draft, name)
    }

    /// Writes what will become `name` where nobody looks.
    pub(super) fn draft<T>(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<(PathBuf, T)> {
        let draft = self.path(DRAFTS_FOLDER).join(self.drafts.fetch_add(1, Ordering::Relaxed).to_string());
        let written = File::create(&draft).map(BufWriter::new).and_then(|mut file| {
            let result = write(&mut file)?;
            file.flush().map(|()| result)
        });
        Ok((draft, written.map_err(|error| self.failure(name, &error))?))
    }

    pub(super) fn publish(&self, draft: &Path, name: &str) -> Result<()> {
        let path = self.path(name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(draft, &path)).map_err(|error| self.failure(name, &error))
    }

    pub(super) fn sweep(&self, folder: &str, is_stale: impl Fn(&str) -> bool) -> Result<()> {
        let entries = match fs::read_dir(self.path(folder)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            entries => entries.map_err(|error| self.failure(folder, &error))?,
        };
        let mut stale = entries.flatten().filter(|entry| is_stale(&entry.file_name().to_string_lossy()));
        stale.try_for_each(|entry| fs::remove_file(entry.path())).map_err(|error| self.failure(folder, &error))
    }

    pub(super) fn failure(&self, name: &str, error: &io::Error) -> Error {
        let advice = if error.kind() == ErrorKind::PermissionDenied { "; is it open in a spreadsheet?" } else { "" };
        Error::Machine(format!("cannot write {}: {error}{advice}", self.path(name).display()))
    }
}
