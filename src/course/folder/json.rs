//! The versioned files that the review page and a run may both change.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::core::error::{Error, Result};

/// Marks a folder as one of results.
pub const STATE_FOLDER: &str = ".racecheck";

/// A file of ours that names its `format`. `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path, format: u32, remedy: &str) -> Result<Option<T>> {
    #[derive(serde::Deserialize)]
    struct Version {
        format: u32,
    }
    let bytes = match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        bytes => bytes.map_err(|error| Error::Input(format!("cannot read {}: {error}", path.display())))?,
    };
    let damaged = |error| Error::Input(format!("{} is damaged ({error}); {remedy}", path.display()));
    match serde_json::from_slice(&bytes).map_err(damaged)? {
        Version { format: newer } if newer > format => Err(Error::Input(format!(
            "{} is in format {newer}, and this racecheck reads format {format}; use a newer racecheck",
            path.display()
        ))),
        _ => serde_json::from_slice(&bytes).map_err(damaged),
    }
}

/// Whoever holds this may read, change and save the file that it is named for, and lose no change of another's.
pub fn lock(out: &Path, name: &str) -> Result<File> {
    let lock = File::create(out.join(STATE_FOLDER).join(format!("{name}.lock")))?;
    // Some network drives have no locks at all, which is no reason to refuse.
    lock.lock().ok();
    Ok(lock)
}

/// Whole or not at all, and on the disk when it returns. The caller holds the file's [`lock`].
pub fn save_json(out: &Path, name: &str, value: &impl Serialize) -> Result<()> {
    let path = out.join(name);
    let draft = out.join(STATE_FOLDER).join(path.file_name().unwrap_or_default()).with_extension("draft");
    let write = || {
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(value)?)?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    write().map_err(|error| Error::Machine(format!("cannot write {}: {error}", path.display())))
}
