//! The data files that came with a program, by the names that it would find them under.

use std::path::Path;

use super::limits::MAX_SOURCE_BYTES;
use super::{SubmittedFile, disk, kind};
use crate::core::SourceFile;
use crate::engine::source::FileFacts;

/// For all of them together.
const MOST_BYTES: usize = 2 << 20;

fn mentions(program: &[SourceFile], words: &[&str]) -> bool {
    program.iter().any(|file| words.iter().any(|word| file.text.contains(word)))
}

fn uses_class_path(program: &[SourceFile]) -> bool {
    mentions(program, &["getResource", "getBundle"])
}

fn may_read_files(program: &[SourceFile]) -> bool {
    uses_class_path(program) || mentions(program, &["java.io.", "java.nio."]) && mentions(program, &["File", "Path"])
}

/// Those in a folder called `resources`, and those among the sources or above them, where an IDE would start it.
pub fn among(program: &[SourceFile], files: Vec<SubmittedFile>) -> Vec<(String, Vec<u8>)> {
    let Some(first) = program.first().filter(|_| may_read_files(program)) else { return Vec::new() };
    let package = FileFacts::read(&first.name, &first.text).package.map(|(name, _)| name.replace('.', "/") + "/");
    let folder = first.saved_as.strip_suffix(kind::file_name(&first.saved_as)).unwrap_or_default();
    named(program, files, package.and_then(|package| folder.strip_suffix(&package)).unwrap_or(folder))
}

/// For a file that was named by itself, whose sources lie under `root`.
pub fn on_disk(program: &[SourceFile], root: &Path) -> Vec<(String, Vec<u8>)> {
    let folders = [root.with_file_name("resources"), root.to_owned()].into_iter().filter(|_| may_read_files(program));
    named(program, folders.flat_map(|folder| disk::read_folder(&folder).unwrap_or_default()).collect(), "")
}

fn named(program: &[SourceFile], files: Vec<SubmittedFile>, root: &str) -> Vec<(String, Vec<u8>)> {
    let (mut found, mut size, takes_all) = (Vec::new(), 0, uses_class_path(program));
    // Of two files with one name, the later wins, so the nearest folder comes last.
    let starts = Vec::from_iter([""].into_iter().chain(root.match_indices('/').map(|(end, _)| &root[..=end])));
    let is_wanted = |file: &&SubmittedFile| {
        kind::is_data(&file.path)
            && kind::stays_inside(&file.path)
            && file.bytes.len() as u64 <= MAX_SOURCE_BYTES
            && (takes_all || mentions(program, &[kind::file_name(&file.path)]))
    };
    let files = Vec::from_iter(files.iter().filter(is_wanted));
    let from_starts =
        starts.iter().flat_map(|start| files.iter().map(move |file| (file.path.strip_prefix(start), file)));
    let in_resources = files.iter().map(|file| (file.path.split_once("resources/").map(|(_, name)| name), file));
    for (name, file) in from_starts.chain(in_resources).rev().filter_map(|(name, file)| Some((name?, file))) {
        size += file.bytes.len();
        found.extend((size <= MOST_BYTES).then(|| (name.to_owned(), file.bytes.clone())));
    }
    found.reverse();
    found
}
