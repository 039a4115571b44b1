//! The files of a download, zipped or not. They are listed at once and read one at a time.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::Regex;
use zip::ZipArchive;

use crate::core::error::{Error, Result};
use crate::course::folder::STATE_FOLDER;
use crate::engine::submission::SubmittedFile;

const MAX_FILES: usize = 200_000;
pub const MAX_ATTEMPT_MB: u64 = 100;
const MAX_ATTEMPT_FILES: usize = 10_000;
const MAX_PAGE_BYTES: u64 = 1 << 24;
const CLUTTER: [&str; 6] = ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git", ".idea"];

#[derive(Clone)]
pub struct ListedFile {
    /// With `/` between the parts.
    pub path: String,
    pub index: usize,
}

pub enum Files {
    Folder(Vec<PathBuf>),
    Zip(Mutex<ZipArchive<BufReader<File>>>),
}

/// The files of one attempt, under the names that its student gave them.
#[derive(Clone, Default)]
pub struct AttemptFiles {
    pub source: Option<Arc<Files>>,
    pub files: Vec<ListedFile>,
}

impl AttemptFiles {
    pub fn of(files: impl IntoIterator<Item = ListedFile>) -> Self {
        Self { source: None, files: files.into_iter().collect() }
    }

    pub fn is_open(&self) -> bool {
        self.source.is_some()
    }

    /// The files, and a sentence for each that had to be left out.
    pub fn read(&self) -> (Vec<SubmittedFile>, Vec<String>) {
        let Some(source) = &self.source else { return Default::default() };
        if self.files.len() > MAX_ATTEMPT_FILES {
            return (Vec::new(), vec![format!("It is over the limit of {MAX_ATTEMPT_FILES} files.")]);
        }
        // Sources and zips come first, so that a video beside them cannot use up the room.
        let mut files: Vec<&ListedFile> = self.files.iter().collect();
        files.sort_by_key(|file| [".java", ".zip"].map(|ending| !file.path.to_lowercase().contains(ending)));
        let (mut entries, mut left_out, mut room) = (Vec::new(), Vec::new(), MAX_ATTEMPT_MB << 20);
        for ListedFile { path, index } in files {
            let size = source.size(*index);
            if size > room {
                left_out.push(format!("It passes the limit of {MAX_ATTEMPT_MB} MB at {path}, which was not read."));
                continue;
            }
            room -= size;
            match source.read(*index, size + 1) {
                Ok(bytes) if bytes.len() as u64 <= size => entries.push(SubmittedFile { path: path.clone(), bytes }),
                Ok(_) => left_out.push(format!("{path} was not read: it is longer than it says.")),
                Err(error) => left_out.push(format!("{path} was not read: {error}.")),
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        (entries, left_out)
    }
}

impl Files {
    /// The one file that the user named, who may name a link.
    pub fn single(path: &Path) -> Files {
        Files::Folder(vec![path.canonicalize().unwrap_or_else(|_| path.to_owned())])
    }

    /// As [`Files::open`], but a file that is no zip holds nothing.
    pub fn open_any(path: &Path) -> Result<(Files, Vec<ListedFile>)> {
        Self::open(path).or_else(|error| if path.is_file() { Ok((Self::single(path), Vec::new())) } else { Err(error) })
    }

    /// Also lists the files, sorted, without the clutter of file managers and without folders of results.
    pub fn open(path: &Path) -> Result<(Files, Vec<ListedFile>)> {
        let opened = if path.is_dir() { Self::folder(path) } else { Self::zip(path) };
        let (files, mut listed) = opened.map_err(|error| Error::Input(format!("{}: {error}", path.display())))?;
        listed.retain(|file| !file.path.split('/').any(|part| CLUTTER.contains(&part) || part.starts_with("._")));
        listed.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((files, listed))
    }

    fn folder(top: &Path) -> io::Result<(Files, Vec<ListedFile>)> {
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
                    listed.push(ListedFile { path: format!("{prefix}{name}"), index: paths.len() });
                    paths.push(entry.path());
                } else if !entry.path().join(STATE_FOLDER).exists() {
                    folders.push((entry.path(), format!("{prefix}{name}/")));
                }
                within_limit(listed.len() + folders.len())?;
            }
            if listed.len() + folders.len() == listed_before && !prefix.is_empty() {
                listed.push(ListedFile { path: prefix, index: usize::MAX });
            }
        }
        Ok((Files::Folder(paths), listed))
    }

    fn zip(path: &Path) -> io::Result<(Files, Vec<ListedFile>)> {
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
            listed.push(ListedFile { path: name?.replace('\\', "/").trim_start_matches("./").to_owned(), index });
        }
        listed.retain(|file| !file.path.is_empty());
        Ok((Files::Zip(Mutex::new(archive)), listed))
    }

    fn size(&self, index: usize) -> u64 {
        match self {
            Files::Folder(paths) => fs::symlink_metadata(&paths[index]).map_or(0, |file| file.len()),
            Files::Zip(archive) => {
                let archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                archive.by_index_data(index).map_or(0, |file| file.size())
            }
        }
    }

    /// What a web page says.
    pub fn words_of_page(&self, index: usize) -> String {
        words_of(&String::from_utf8_lossy(&self.read(index, MAX_PAGE_BYTES).unwrap_or_default()))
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

impl ListedFile {
    /// Folders are listed so that a student whose folder is empty still gets a row.
    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn renamed(&self, path: &str) -> ListedFile {
        ListedFile { path: path.to_owned(), index: self.index }
    }
}

/// Text that a platform's editor may have wrapped in HTML, as lines. It is only ever shown as text.
pub fn words_of(html: &str) -> String {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)<head\b.*?</head>|</?(?:p|br|div|tr|td|li|table|html|body|hr|h\d|!doctype)\b[^<>]*>").unwrap()
    });
    static STYLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)</?(?:a|b|i|u|em|strong|span|font|ul|ol|tbody|pre|code)(?:\s[^<>]*)?>").unwrap()
    });
    let text = STYLE.replace_all(&BREAK.replace_all(html, "\n"), "").into_owned();
    let entities = [("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
    let text = entities.iter().fold(text, |text, (entity, plain)| text.replace(entity, plain));
    Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())).join("\n")
}

fn within_limit(files: usize) -> io::Result<()> {
    if files > MAX_FILES {
        return Err(io::Error::other(format!("a download may hold at most {MAX_FILES} files")));
    }
    Ok(())
}
