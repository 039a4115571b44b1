//! Tells what a file is from its first bytes and its name.

use std::io::{self, Read};

use super::SubmittedFile;
use super::limits::{MAX_BYTES, MAX_SOURCE_BYTES};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Java,
    /// Text that may turn out to be Java.
    Text,
    Zip,
    /// Completes "The file is ...".
    Other(&'static str),
}

pub const NOT_JAVA: &str = "not Java source";
pub const WORD: &str = "a Word document";
/// How much of a file's start is read to tell its kind.
const HEAD_BYTES: u64 = 512;

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"%PDF", "a PDF"),
    (b"\xCA\xFE\xBA\xBE", "a compiled class, not its source"),
    (b"\xD0\xCF\x11\xE0", "a Word or other Office document"),
    (b"{\\rtf", "a rich text (RTF) document"),
    (b"\x89PNG", "a picture"),
    (b"\xFF\xD8\xFF", "a picture"),
    (b"GIF8", "a picture"),
    (b"Rar!", "a RAR archive, and only zips are opened"),
    (b"7z\xBC\xAF", "a 7-Zip archive, and only zips are opened"),
    (b"\x1F\x8B", "a gzip archive, and only zips are opened"),
    (b"L\0\0\0\x01\x14\x02\0", "a Windows shortcut, not the file that it points to"),
    (b"book\0\0\0\0mark", "a macOS alias, not the file that it points to"),
    (b"\0\x05\x16\x07", "macOS's record about a file, not the file"),
    (b"<!DOCTYPE html", "a web page"),
    (b"<!doctype html", "a web page"),
    (b"<html", "a web page"),
];

const EXTENSIONS: &[(&[&str], &str)] = &[
    (&["docx", "doc"], WORD),
    (&["odt", "pages", "pptx", "xlsx"], "an office document"),
    (&["class"], "a compiled class, not its source"),
    (&["ctxt"], "BlueJ's record about a class, not its source"),
    (&["tar"], "a tar archive, and only zips are opened"),
    (
        &["py", "c", "cc", "cpp", "cs", "js", "kt", "rs"],
        "a program in another language (`racecheck check -- COMMAND` runs those)",
    ),
];

impl FileKind {
    pub fn of(entry: &SubmittedFile) -> FileKind {
        let head = &entry.bytes[..entry.bytes.len().min(HEAD_BYTES as usize)];
        let extension = extension(&entry.path);
        let by_signature = SIGNATURES.iter().find(|(start, _)| head.trim_ascii_start().starts_with(start));
        let by_extension = EXTENSIONS.iter().find(|(extensions, _)| extensions.contains(&extension.as_str()));
        match by_signature.map(|(_, what)| *what).or(by_extension.map(|(_, what)| *what)) {
            _ if head.is_empty() => FileKind::Other("empty"),
            Some(what) => FileKind::Other(what),
            None if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") => FileKind::Zip,
            None if named_java(&entry.path) => FileKind::Java,
            None if extension == "zip" => FileKind::Zip,
            None if matches!(extension.as_str(), "txt" | "text" | "") => FileKind::Text,
            None => FileKind::Other(NOT_JAVA),
        }
    }
}

impl SubmittedFile {
    /// Reads all of a zip, one byte past the limit of what may be source or data, and only the start of anything else.
    pub(super) fn read(path: String, mut reader: impl Read) -> io::Result<SubmittedFile> {
        let mut entry = SubmittedFile { path, bytes: Vec::new() };
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut entry.bytes)?;
        let wanted = match FileKind::of(&entry) {
            FileKind::Zip => MAX_BYTES + 1,
            FileKind::Java | FileKind::Text => MAX_SOURCE_BYTES + 1,
            FileKind::Other(_) if is_data(&entry.path) => MAX_SOURCE_BYTES + 1,
            FileKind::Other(_) => HEAD_BYTES,
        };
        reader.take(wanted - HEAD_BYTES).read_to_end(&mut entry.bytes)?;
        Ok(entry)
    }
}

/// Whether a file of this path, put in a folder, is in that folder on every system.
pub fn stays_inside(path: &str) -> bool {
    path.split('/').all(|part| !part.trim_matches(['.', ' ']).is_empty() && !part.contains(['\\', ':']))
}

/// Whether a program may be given it to read.
pub fn is_data(path: &str) -> bool {
    ["properties", "txt", "text", "csv", "tsv", "json", "xml", "dat", "ini"].contains(&extension(path).as_str())
}

/// Whether the file is worth parsing. Saved output and notes lack Java's punctuation.
pub fn may_be_source(entry: &SubmittedFile) -> bool {
    match FileKind::of(entry) {
        FileKind::Java => true,
        FileKind::Text => entry.bytes.contains(&b'{') && entry.bytes.contains(&b';'),
        FileKind::Zip | FileKind::Other(_) => false,
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// In small letters. What follows a dot in a user name or a date is no extension.
pub fn extension(path: &str) -> String {
    let after_dot = file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension).trim();
    let plausible = after_dot.len() <= 10 && after_dot.chars().all(|letter| letter.is_ascii_alphanumeric());
    if plausible { after_dot.to_lowercase() } else { String::new() }
}

/// Also `X.JAVA`, `X.java.txt`, `X.java (1)` and `X.jav`.
pub fn named_java(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let mut extensions = name.split('.').skip(1).map(|part| part.split(|letter: char| !letter.is_alphabetic()).next());
    extensions.any(|extension| matches!(extension, Some("java" | "jav")))
}

/// What systems and tools leave in a folder: never the student's work.
pub fn is_clutter(name: &str) -> bool {
    let hidden = name.starts_with("._") || (name.starts_with('.') && !named_java(name));
    hidden || matches!(name, "__MACOSX" | "node_modules" | "Thumbs.db" | "desktop.ini")
}

/// A path that is safe to show and leads nowhere: no `..`, no root and no control characters.
pub fn tidy_path(path: &str) -> String {
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
    parts.join("/").replace(char::is_control, "?")
}
