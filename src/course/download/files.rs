//! The files of a download, zipped or not. They are listed at once and read one at a time.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use zip::ZipArchive;

use crate::core::error::{Error, Result};
use crate::course::output::STATE_FOLDER;

const MAX_FILES: usize = 200_000;
const CLUTTER: [&str; 6] = ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", ".idea"];

#[derive(Clone)]
pub struct Listed {
    /// With `/` between the parts.
    pub path: String,
    pub index: usize,
}

pub enum Files {
    Folder(Vec<PathBuf>),
    Zip(Mutex<ZipArchive<BufReader<File>>>),
}

impl Files {
    /// Also lists the files, sorted, without the clutter of file managers and without folders of results.
    pub fn open(path: &Path) -> Result<(Files, Vec<Listed>)> {
        let opened = if path.is_dir() { Self::folder(path) } else { Self::zip(path) };
        let (files, mut listed) = opened.map_err(|error| Error::Input(format!("{}: {error}", path.display())))?;
        listed.retain(|file| !file.path.split('/').any(|part| CLUTTER.contains(&part) || part.starts_with("._")));
        listed.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((files, listed))
    }

    fn folder(top: &Path) -> io::Result<(Files, Vec<Listed>)> {
        let (mut paths, mut listed) = (Vec::new(), Vec::new());
        let mut folders = vec![(top.to_owned(), String::new())];
        while let Some((folder, prefix)) = folders.pop() {
            let listed_before = listed.len() + folders.len();
            for entry in fs::read_dir(&folder).map_err(|error| io::Error::other(format!("{prefix}{error}")))? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if CLUTTER.contains(&name.as_str()) {
                    continue;
                } else if !entry.file_type()?.is_dir() {
                    listed.push(Listed { path: format!("{prefix}{name}"), index: paths.len() });
                    paths.push(entry.path());
                } else if !entry.path().join(STATE_FOLDER).exists() {
                    folders.push((entry.path(), format!("{prefix}{name}/")));
                }
                within_limit(listed.len() + folders.len())?;
            }
            if listed.len() + folders.len() == listed_before && !prefix.is_empty() {
                listed.push(Listed { path: prefix, index: usize::MAX });
            }
        }
        Ok((Files::Folder(paths), listed))
    }

    fn zip(path: &Path) -> io::Result<(Files, Vec<Listed>)> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(|_| {
            io::Error::other(
                "this is neither a folder nor a whole zip. If the download was cut short, fetch it again; \
                 to grade one submission, use `racecheck check`",
            )
        })?;
        within_limit(archive.len())?;
        if archive.has_duplicate_names() {
            return Err(io::Error::other("two files in this zip have the same name; unzip it and keep the right one"));
        }
        let mut listed = Vec::new();
        for (index, name) in archive.file_names().enumerate() {
            listed.push(Listed { path: name?.replace('\\', "/").trim_start_matches("./").to_owned(), index });
        }
        listed.retain(|file| !file.path.is_empty());
        Ok((Files::Zip(Mutex::new(archive)), listed))
    }

    /// At most `limit` bytes from the start of a file. Links are not followed.
    pub fn read(&self, index: usize, limit: u64) -> io::Result<Vec<u8>> {
        let not_plain = || io::Error::other("it is a link or a device, not a file");
        let mut bytes = Vec::new();
        match self {
            Files::Folder(paths) if fs::symlink_metadata(&paths[index])?.is_file() => {
                File::open(&paths[index])?.take(limit).read_to_end(&mut bytes)?
            }
            Files::Folder(_) => return Err(not_plain()),
            Files::Zip(archive) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                let file = archive.by_index(index)?;
                if file.is_symlink() {
                    return Err(not_plain());
                }
                file.take(limit).read_to_end(&mut bytes)?
            }
        };
        Ok(bytes)
    }
}

impl Listed {
    /// Folders are listed so that a student whose folder is empty still gets a row.
    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn renamed(&self, path: &str) -> Listed {
        Listed { path: path.to_owned(), index: self.index }
    }
}

fn within_limit(files: usize) -> io::Result<()> {
    if files > MAX_FILES {
        return Err(io::Error::other(format!("a download may hold at most {MAX_FILES} files")));
    }
    Ok(())
}
