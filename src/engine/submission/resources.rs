//! The data files that a build puts on the program's class path.

use std::path::Path;

use super::limits::MAX_SOURCE_BYTES;
use super::{SubmittedFile, disk, kind};
use crate::core::SourceFile;
use crate::engine::source::FileFacts;

/// For all of them together.
const MOST_BYTES: usize = 2 << 20;

fn are_asked_for(program: &[SourceFile]) -> bool {
    program.iter().any(|file| file.text.contains("getResource") || file.text.contains("getBundle"))
}

/// Those in a folder called `resources`, and those among the sources, as an IDE copies them.
pub fn among(program: &[SourceFile], files: Vec<SubmittedFile>) -> Vec<(String, Vec<u8>)> {
    let Some(first) = program.first().filter(|_| are_asked_for(program)) else { return Vec::new() };
    let package = FileFacts::read(&first.name, &first.text).package.map(|(name, _)| name.replace('.', "/") + "/");
    let folder = first.saved_as.strip_suffix(kind::file_name(&first.saved_as)).unwrap_or_default();
    named(files, package.and_then(|package| folder.strip_suffix(&package)).unwrap_or(folder))
}

/// For a file that was named by itself, whose sources lie under `root`.
pub fn on_disk(program: &[SourceFile], root: &Path) -> Vec<(String, Vec<u8>)> {
    let folders = [root.with_file_name("resources"), root.to_owned()].into_iter().filter(|_| are_asked_for(program));
    named(folders.flat_map(|folder| disk::read_folder(&folder).unwrap_or_default()).collect(), "")
}

fn named(files: Vec<SubmittedFile>, root: &str) -> Vec<(String, Vec<u8>)> {
    let (mut found, mut size) = (Vec::new(), 0);
    for file in files.iter().filter(|file| kind::is_data(&file.path) && file.bytes.len() as u64 <= MAX_SOURCE_BYTES) {
        let in_resources = file.path.split_once("resources/").map(|(_, name)| name);
        for name in in_resources.into_iter().chain(file.path.strip_prefix(root)) {
            size += file.bytes.len();
            found.extend((size <= MOST_BYTES).then(|| (name.to_owned(), file.bytes.clone())));
        }
    }
    found
}
