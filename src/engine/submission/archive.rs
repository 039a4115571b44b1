//! Opens zips in memory. Nothing is ever written, so no name or link in one can lead anywhere.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::SubmittedFile;
use super::kind::{self, FileKind};
use super::limits::{SizeUsed, check_directory, check_nesting};
use crate::core::error::Result;

#[derive(Default)]
pub struct Unpacked {
    pub files: Vec<SubmittedFile>,
    /// Paths that could not be read, each with what it is.
    pub others: Vec<(String, String)>,
}

#[derive(Default)]
struct Unpacker {
    unpacked: Unpacked,
    tally: SizeUsed,
}

/// Replaces each zip by its files.
pub fn unpack(entries: Vec<SubmittedFile>) -> Result<Unpacked> {
    let mut unpacker = Unpacker::default();
    let alone = entries.len() == 1;
    for entry in entries {
        unpacker.add(SubmittedFile { path: kind::tidy_path(&entry.path), ..entry }, 0, alone)?;
    }
    Ok(unpacker.unpacked)
}

impl Unpacker {
    fn add(&mut self, entry: SubmittedFile, depth: usize, alone: bool) -> Result<()> {
        if !alone && entry.path.split('/').any(kind::is_clutter) {
            return Ok(());
        }
        if FileKind::of(&entry) != FileKind::Zip {
            self.unpacked.files.push(entry);
        } else if kind::extension(&entry.path) == "jar" && !alone && (depth > 0 || entry.path.contains('/')) {
            // Inside a project a jar is a library; handed in by itself it may hold the sources.
            self.set_aside(entry.path, "a library");
        } else {
            let prefix = if alone { String::new() } else { format!("{}/", entry.path) };
            self.open(entry, &prefix, depth + 1)?;
        }
        Ok(())
    }

    fn open(&mut self, zip: SubmittedFile, prefix: &str, depth: usize) -> Result<()> {
        check_nesting(depth, &zip.path)?;
        SizeUsed::default().add_bytes(zip.bytes.len() as u64, &zip.path)?;
        check_directory(&zip.bytes, &zip.path)?;
        let opened = match ZipArchive::new(Cursor::new(&zip.bytes)) {
            Ok(archive) if archive.index_for_name("word/document.xml").is_some() => Err(kind::WORD),
            Ok(archive) if archive.is_empty() => Err("an empty zip"),
            Ok(archive) => Ok(archive),
            Err(_) => Err("a damaged or incomplete zip"),
        };
        let mut archive = match opened {
            Ok(archive) => archive,
            Err(what) => {
                self.set_aside(zip.path.clone(), what);
                return Ok(());
            }
        };
        // The sizes that the zip declares are checked before anything is inflated, and then enforced.
        self.tally.add_files(archive.len(), &zip.path)?;
        let mut wanted = Vec::new();
        for index in 0..archive.len() {
            let Ok(file) = archive.by_index_data(index) else { continue };
            self.tally.add_bytes(file.size(), &zip.path)?;
            let path = kind::tidy_path(&String::from_utf8_lossy(file.name_raw()));
            if file.is_symlink() {
                self.set_aside(format!("{prefix}{path}"), "a link, and links are not followed");
            } else if !file.is_dir() && !path.split('/').any(kind::is_clutter) {
                wanted.push((index, format!("{prefix}{path}"), file.size()));
            }
        }
        for (index, path, size) in wanted {
            match archive
                .by_index(index)
                .and_then(|file| Ok(SubmittedFile::read(path.clone(), file.take(size.saturating_add(1)))?))
            {
                Ok(entry) if entry.bytes.len() as u64 <= size => self.add(entry, depth, false)?,
                Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => {
                    self.set_aside(path, "locked with a password")
                }
                Err(ZipError::CompressionMethodNotSupported(_) | ZipError::UnsupportedArchive(_)) => {
                    self.set_aside(path, "compressed by a method other than the usual Deflate");
                }
                _ => self.set_aside(path, "damaged inside its zip"),
            }
        }
        Ok(())
    }

    fn set_aside(&mut self, path: String, what: &str) {
        self.unpacked.others.push((path, what.to_owned()));
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use zip::write::SimpleFileOptions;

    use super::*;
    use crate::core::error::Error;
    use crate::engine::submission::Submission;
    use crate::kinds::Spec;

    fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            writer.start_file(*name, SimpleFileOptions::default()).unwrap();
            writer.write_all(bytes).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    fn project() -> Vec<u8> {
        let inner = zip_of(&[("B.java", b"class B {}")]);
        zip_of(&[("src/A.java", b"class A { B b; public static void main(String[] a) {} }"), ("more.zip", &inner)])
    }

    fn read(bytes: Vec<u8>) -> Result<Submission> {
        static SPEC: std::sync::LazyLock<Spec> = std::sync::LazyLock::new(|| Spec::load("csc221").unwrap());
        Submission::from_entries(vec![SubmittedFile { path: "work.zip".into(), bytes }], &SPEC.sought())
    }

    #[test]
    fn reads_through_a_zip_inside_a_zip() {
        let paths: Vec<String> = read(project()).unwrap().files.into_iter().map(|file| file.saved_as).collect();
        assert_eq!(paths, ["src/A.java", "more.zip/B.java"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_bytes_give_a_program_or_a_refusal(tail in prop::collection::vec(any::<u8>(), 0..200), start in 0..3usize) {
            let bytes = [[&b""[..], b"PK\x03\x04", b"PK\x05\x06"][start], &tail].concat();
            prop_assert!(!matches!(read(bytes), Err(Error::Machine(_))));
        }

        #[test]
        fn any_damage_gives_a_program_or_a_refusal(
            changes in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), Just(0), Just(255)]), 1..8),
            cut in prop::option::weighted(0.1, any::<prop::sample::Index>()),
        ) {
            let mut bytes = project();
            for (at, byte) in changes {
                *at.get_mut(&mut bytes) = byte;
            }
            bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
            prop_assert!(!matches!(read(bytes), Err(Error::Machine(_))));
        }
    }
}
