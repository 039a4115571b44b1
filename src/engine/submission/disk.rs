//! Reads files and folders, within the limits and without following links.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::candidate::CandidateFile;
use super::limits::{MAX_SOURCES, SizeUsed, check_sources};
use super::{SubmittedFile, kind};
use crate::core::error::{Error, Result};
use crate::engine::source::Sought;

fn unreadable(path: &Path, error: &io::Error) -> Error {
    let shown = path.display().to_string().replace(char::is_control, "?");
    Error::Input(match error.kind() {
        io::ErrorKind::NotFound => format!("there is no file or folder {shown}"),
        _ => format!("cannot read {shown}: {error}"),
    })
}

fn read_as(path: &Path, name: &str) -> Result<SubmittedFile> {
    File::open(path)
        .and_then(|file| SubmittedFile::read(kind::tidy_path(name), file))
        .map_err(|error| unreadable(path, &error))
}

/// The file that the user named, who may name a link.
pub fn read_file(path: &Path) -> Result<SubmittedFile> {
    read_as(path, &path.file_name().unwrap_or_default().to_string_lossy())
}

/// Every file under a folder, sorted by path, without links and hidden files.
/// Of a file that can be neither source nor a zip, only the start is read.
pub fn read_folder(folder: &Path) -> Result<Vec<SubmittedFile>> {
    let shown = kind::tidy_path(&folder.file_name().unwrap_or("the folder".as_ref()).to_string_lossy());
    let mut tally = SizeUsed::default();
    let mut entries = Vec::new();
    let mut pending = vec![(folder.to_owned(), String::new())];
    while let Some((folder, prefix)) = pending.pop() {
        for child in fs::read_dir(&folder).map_err(|error| unreadable(&folder, &error))? {
            let child = child.map_err(|error| unreadable(&folder, &error))?;
            tally.add_files(1, &shown)?;
            let name = child.file_name().to_string_lossy().into_owned();
            let file_type = child.file_type().map_err(|error| unreadable(&child.path(), &error))?;
            if file_type.is_dir() && !kind::is_clutter(&name) {
                pending.push((child.path(), format!("{prefix}{name}/")));
            } else if file_type.is_file() && !kind::is_clutter(&name) {
                let entry = read_as(&child.path(), &format!("{prefix}{name}"))?;
                tally.add_bytes(entry.bytes.len() as u64, &shown)?;
                entries.push(entry);
            }
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// The folder above those that the file's package names, if it lies in them, or else its own.
pub fn source_root(path: &Path, package: &str) -> Result<PathBuf> {
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    let parts: PathBuf = package.split('.').collect();
    let root = folder.ancestors().nth(parts.components().count()).filter(|_| folder.ends_with(&parts));
    Ok(root.unwrap_or(&folder).to_owned())
}

/// `given` first, then the files that javac would look for: `Name.java` for each class that is referred to.
pub fn with_siblings(given: CandidateFile, path: &Path, sought: &Sought) -> Result<Vec<CandidateFile>> {
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    let own_package = given.package().to_owned();
    // Other packages can be found only if the file lies in the folder that its package names.
    let root = Some(source_root(path, &own_package)?).filter(|root| own_package.is_empty() || *root != folder);
    let read_sibling = |package: &str, name: &str| {
        let (base, relative) = match package == own_package {
            true => (folder.as_path(), format!("{name}.java")),
            false => (root.as_deref()?, kind::tidy_path(&format!("{}/{name}.java", package.replace('.', "/")))),
        };
        let is_link = |step: &Path| !step.as_os_str().is_empty() && base.join(step).is_symlink();
        let plain = base.join(&relative).is_file() && !Path::new(&relative).ancestors().any(is_link);
        plain.then(|| read_as(&base.join(&relative), &relative).ok())?
    };

    let mut found = vec![given];
    let mut entries = Vec::new();
    let mut tried = HashSet::new();
    let mut next = 0;
    while let Some(file) = found.get(next).filter(|_| next < MAX_SOURCES) {
        let before = entries.len();
        for (package, name) in file.places_to_look() {
            if !found[0].declares(name) && tried.insert((package.to_owned(), name.to_owned())) {
                entries.extend(read_sibling(package, name));
            }
        }
        check_sources(entries.iter())?;
        found.extend(entries[before..].iter().filter_map(|entry| CandidateFile::read(entry, sought).ok()));
        next += 1;
    }
    Ok(found)
}
