//! How much one submission may hold. docs/submissions.md states these.

use super::SubmittedFile;
use crate::core::error::{Error, Result};

const MB: u64 = 1 << 20;
pub const MAX_BYTES: u64 = 100 * MB;
const MAX_FILES: usize = 10_000;
const MAX_NESTING: usize = 3;
pub const MAX_SOURCE_BYTES: u64 = MB / 2;
pub const MAX_SOURCES: usize = 500;
const MAX_BYTES_OF_SOURCES: u64 = 4 * MB;

/// What a folder or the archives of one submission have used so far.
#[derive(Default)]
pub struct SizeUsed {
    files: usize,
    bytes: u64,
}

impl SizeUsed {
    pub fn add_files(&mut self, count: usize, place: &str) -> Result<()> {
        self.files = self.files.saturating_add(count);
        within(self.files <= MAX_FILES, place, format_args!("has more than {MAX_FILES} files"))
    }

    pub fn add_bytes(&mut self, count: u64, place: &str) -> Result<()> {
        self.bytes = self.bytes.saturating_add(count);
        within(self.bytes <= MAX_BYTES, place, format_args!("holds more than {} MB", MAX_BYTES / MB))
    }
}

pub fn check_nesting(depth: usize, place: &str) -> Result<()> {
    within(depth <= MAX_NESTING, place, format_args!("is nested more than {MAX_NESTING} zips deep"))
}

/// Merely listing a million entries takes a second, so their headers are counted first. The margin is for the
/// headers inside jars, which do not count.
pub fn check_directory(zip: &[u8], place: &str) -> Result<()> {
    const MARGIN: usize = 10;
    let headers = zip.windows(4).filter(|bytes| bytes == b"PK\x01\x02").take(MARGIN * (MAX_FILES + 1));
    SizeUsed::default().add_files(headers.count() / MARGIN, place)
}

pub fn check_sources<'a>(sources: impl Iterator<Item = &'a SubmittedFile>) -> Result<()> {
    let sizes: Vec<u64> = sources.map(|source| source.bytes.len() as u64).collect();
    let place = "the submission";
    within(sizes.len() <= MAX_SOURCES, place, format_args!("has more than {MAX_SOURCES} Java files"))?;
    let fits = sizes.iter().sum::<u64>() <= MAX_BYTES_OF_SOURCES;
    within(fits, place, format_args!("holds more than {} MB of Java", MAX_BYTES_OF_SOURCES / MB))
}

fn within(fits: bool, place: &str, excess: std::fmt::Arguments) -> Result<()> {
    if fits {
        return Ok(());
    }
    Err(Error::Input(format!("{place} {excess}, which is past the limit. Hand in only this assignment's .java files")))
}
