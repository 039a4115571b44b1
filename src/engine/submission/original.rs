//! Gives back the bytes that sources were decoded from.

use std::path::Path;

use super::{archive, disk};
use crate::core::SourceFile;
use crate::core::error::{Error, Result};

/// The bytes of each of the files that [`super::Submission::open`] found at `path`.
pub fn original_bytes(path: &Path, files: &[SourceFile]) -> Result<Vec<Vec<u8>>> {
    let entries = if path.is_dir() { disk::read_folder(path)? } else { vec![disk::read_file(path)?] };
    let unpacked = archive::unpack(entries)?.files;
    let find = |file: &SourceFile| {
        // A class that one file refers to lies beside it, or in the folder of its package.
        let on_disk = std::path::absolute(path).ok()?;
        let beside = on_disk.ancestors().skip(1).filter_map(|folder| std::fs::read(folder.join(&file.saved_as)).ok());
        let own = unpacked.iter().filter(|entry| entry.path == file.saved_as).map(|entry| entry.bytes.clone());
        own.chain(beside).find(|bytes| super::decode::decode(bytes) == file.text)
    };
    let changed = |file: &SourceFile| Error::Input(format!("{} changed while it was checked", file.saved_as));
    files.iter().map(|file| find(file).ok_or_else(|| changed(file))).collect()
}
