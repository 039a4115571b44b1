//! Files as students save them: each scores as the clean one does, or is refused with the reason.

#[path = "../common/mod.rs"]
mod common;
mod refused;
mod same_score;

use std::io::{Cursor, Write};

use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

type File<'a> = (&'a str, &'a [u8]);

const CLASS_FILE: &[u8] = b"\xCA\xFE\xBA\xBE\0\0\0\x3D";

fn folder_of(files: &[File]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

fn zip_with(files: &[File], options: SimpleFileOptions) -> ZipWriter<Cursor<Vec<u8>>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer
}

fn zip_of(files: &[File]) -> Vec<u8> {
    zip_with(files, SimpleFileOptions::default()).finish().unwrap().into_inner()
}
