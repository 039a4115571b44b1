//! Decides what a Linux binary must take along to start on Gradescope's Ubuntu 22.04.

use std::path::Path;
use std::process::Command;

use object::Endianness;
use object::elf::{EM_X86_64, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use regex::bytes::Regex;

use crate::core::error::{Error, Result};

/// Ubuntu 22.04 has glibc 2.35, with its loader here.
const GLIBC_MINOR: u32 = 35;
const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";

const ADVICE: &str = "Pass --binary with the racecheck from the Linux x86-64 release, which runs anywhere.";

/// The binary, and under lib/ its loader and libraries if Ubuntu's own would not do.
pub fn files(binary: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let refuse = |why: &str| Error::Input(format!("{} {why}. {ADVICE}", binary.display()));
    let read = |path: &Path| {
        std::fs::read(path).map_err(|error| Error::Input(format!("cannot read {}: {error}", path.display())))
    };

    let bytes = read(binary)?;
    let linking =
        linking(&bytes).ok_or_else(|| refuse("is not a program for Linux on x86-64, which Gradescope runs"))?;
    if !Regex::new("racecheck").is_ok_and(|name| name.is_match(&bytes)) {
        return Err(refuse("is not racecheck"));
    }
    let mut files = Vec::new();
    if let Linking::Dynamic { loader } = linking
        && (loader != LOADER || needs_newer_glibc(&bytes))
    {
        let libraries = libraries(binary)
            .ok_or_else(|| refuse("needs system libraries that neither Gradescope nor this machine has"))?;
        for (name, path) in libraries.into_iter().chain([("loader".to_owned(), loader)]) {
            files.push((format!("lib/{name}"), read(Path::new(&path))?));
        }
    }
    files.push(("racecheck".to_owned(), bytes));
    Ok(files)
}

enum Linking {
    Static,
    Dynamic { loader: String },
}

/// `None` for anything but a 64-bit x86 ELF file.
fn linking(elf: &[u8]) -> Option<Linking> {
    let header = FileHeader64::<Endianness>::parse(elf).ok()?;
    let endian = header.endian().ok().filter(|&endian| header.e_machine(endian) == EM_X86_64)?;
    for segment in header.program_headers(endian, elf).ok()? {
        if let Some(loader) = segment.interpreter(endian, elf).ok()? {
            return Some(Linking::Dynamic { loader: str::from_utf8(loader).ok()?.to_owned() });
        }
    }
    Some(Linking::Static)
}

/// Reads the version names in the string table. The lettered ABI marks all came after 2.35.
fn needs_newer_glibc(elf: &[u8]) -> bool {
    let version = Regex::new(r"\x00GLIBC_(?:2\.([0-9]+)|ABI_)").expect("a valid pattern");
    version.captures_iter(elf).any(|found| {
        let minor = found.get(1).and_then(|minor| str::from_utf8(minor.as_bytes()).ok()?.parse::<u32>().ok());
        minor.is_none_or(|minor| minor > GLIBC_MINOR)
    })
}

/// The name and path of each library that the binary loads here, or `None` if it could not start here.
fn libraries(binary: &Path) -> Option<Vec<(String, String)>> {
    let listed = Command::new("ldd").arg(std::path::absolute(binary).ok()?).env("LC_ALL", "C").output().ok()?;
    let text = String::from_utf8([listed.stdout, listed.stderr].concat()).ok()?;
    let library = |line: &str| {
        let (name, place) = line.trim().split_once(" => ").filter(|(name, _)| !name.contains('/'))?;
        Some((name.to_owned(), place.rsplit_once(" (")?.0.to_owned()))
    };
    (listed.status.success() && !text.contains("not found")).then(|| text.lines().filter_map(library).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glibc_versions_compare_as_numbers() {
        let needs = |versions: &str| needs_newer_glibc(versions.replace(' ', "\0GLIBC_").as_bytes());
        assert!(!needs(" 2.2.5 2.9 2.35 PRIVATE"));
        assert!(needs(" 2.2.5 2.36"));
        assert!(needs(" 2.34 ABI_DT_RELR"));
    }

    #[test]
    fn only_whole_x86_64_headers_are_accepted() {
        let mut header = b"\x7fELF\x02\x01\x01".to_vec();
        header.resize(64, 0);
        header[18] = 183;
        assert!(linking(&header).is_none());
        header[18] = 62;
        assert!(matches!(linking(&header), Some(Linking::Static)));
        assert!(linking(&header[..40]).is_none());
        header[32..40].fill(0xff);
        header[56] = 1;
        assert!(linking(&header).is_none());
    }
}
