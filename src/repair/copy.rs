//! Writes a mended copy of a submission, with the folders, line ends and encoding of the original.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use similar::{DiffTag, TextDiff};

use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::engine::submission::{original_bytes, read_folder};

/// Saves `new` under `out` as `old` is saved at `path`, with a folder's other files. Returns where the sources went.
/// It writes nothing if that would change a file that is already there.
pub fn write_copy(path: &Path, old: &[SourceFile], new: &[SourceFile], out: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for ((old, new), bytes) in old.iter().zip(new).zip(original_bytes(path, old)?) {
        let target = out.join(&old.saved_as);
        let is_named_for_class = old.name != new.name && target.ends_with(&old.name);
        let target = if is_named_for_class { target.with_file_name(&new.name) } else { target };
        sources.push((target, in_form_of(&bytes, &old.text, &new.text)));
    }
    let mut others = Vec::new();
    let within_out = |file: &Path| {
        file.canonicalize().ok().zip(out.canonicalize().ok()).is_some_and(|(file, out)| file.starts_with(out))
    };
    for entry in if path.is_dir() { read_folder(path)? } else { Vec::new() } {
        let file = path.join(&entry.path);
        let holds_source = old.iter().any(|source| Path::new(&source.saved_as).starts_with(&entry.path));
        if !holds_source && !within_out(&file) && file.is_file() {
            others.push((out.join(&entry.path), file));
        }
    }

    let is_other = |target: &Path, bytes: &dyn Fn() -> Option<Vec<u8>>| {
        target.symlink_metadata().is_ok() && fs::read(target).ok() != bytes()
    };
    let taken =
        sources.iter().find(|(target, bytes)| is_other(target, &|| Some(bytes.clone()))).map(|(target, _)| target);
    if let Some(taken) = taken.or_else(|| {
        others.iter().find(|(target, file)| is_other(target, &|| fs::read(file).ok())).map(|(target, _)| target)
    }) {
        return Err(Error::Input(format!(
            "{} is already there, and fix replaces no file: give --out a new folder",
            taken.display()
        )));
    }
    let create = |target: &Path, write: &dyn Fn() -> std::io::Result<()>| {
        let written = if target.exists() {
            Ok(())
        } else {
            fs::create_dir_all(target.parent().unwrap_or(out)).and_then(|()| write())
        };
        written.map_err(|error| Error::Input(format!("cannot write {}: {error}", target.display())))
    };
    sources.iter().try_for_each(|(target, bytes)| create(target, &|| fs::write(target, bytes)))?;
    others.iter().try_for_each(|(target, file)| create(target, &|| fs::copy(file, target).map(drop)))?;
    Ok(sources.into_iter().map(|(target, _)| target).collect())
}

/// `new` in the form of `bytes`, which were read as `old`.
fn in_form_of(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let (mark, rest) = bytes.split_at(mark);
    if encoding == UTF_8 {
        return [mark, &spliced(rest, old, new)].concat();
    }
    let text = spliced(encoding.decode_without_bom_handling(rest).0.as_bytes(), old, new);
    let unit = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    mark.iter().copied().chain(String::from_utf8_lossy(&text).encode_utf16().flat_map(unit)).collect()
}

/// Keeps the bytes of each line that is unchanged, and of each word of a changed line, whatever their encoding.
fn spliced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let lines: Vec<&[u8]> = bytes.chunk_by(|byte, next| *byte != b'\n' && (*byte != b'\r' || *next == b'\n')).collect();
    let ending = |line: &[u8]| [&b"\r\n"[..], b"\n", b"\r"].into_iter().find(|end| line.ends_with(end));
    let usual = lines.iter().find_map(|line| ending(line)).unwrap_or(b"\n");
    let (diff, decoded) = (TextDiff::from_lines(old, new), old.split_inclusive('\n').collect::<Vec<_>>());
    let changed: Vec<&str> = new.split_inclusive('\n').collect();
    let mut result = Vec::new();
    for (tag, from, to) in diff.ops().iter().map(|op| op.as_tag_tuple()) {
        if let Some(same) = lines.get(from.clone()).filter(|_| tag == DiffTag::Equal) {
            result.extend(same.concat());
            continue;
        }
        // Those of the lines that are replaced come last, and so count.
        let pairs = (0..decoded.len()).chain(from.clone()).filter_map(|index| decoded.get(index).zip(lines.get(index)));
        let spellings: HashMap<&[u8], &[u8]> = pairs
            .flat_map(|(text, line)| words(text.as_bytes()).zip(words(line)))
            .filter(|(_, own)| !own.is_ascii())
            .collect();
        let end = lines.get(from.start).and_then(|line| ending(line)).unwrap_or(usual);
        for word in changed[to].iter().flat_map(|line| words(line.as_bytes())) {
            result.extend(if word == b"\n" { end } else { spellings.get(word).unwrap_or(&word) });
        }
    }
    result
}

/// Names and numbers, and each other character by itself.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let in_word = |byte: &u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || *byte == b'$';
    line.chunk_by(move |byte, next| in_word(byte) && in_word(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_unreadable_bytes_survive_on_changed_lines_too() {
        let bytes = b"// caf\xE9\r\nint li\xE8vre = 2; // d\xE9part\r\nend";
        let old = "// caf\u{fffd}\nint li$vre = 2; // d\u{fffd}part\nend";
        let new = "// caf\u{fffd}\nint li$vre = 1; // d\u{fffd}part\nli$vre++;\nend";
        assert_eq!(
            in_form_of(bytes, old, new),
            b"// caf\xE9\r\nint li\xE8vre = 1; // d\xE9part\r\nli\xE8vre++;\r\nend"
        );
        assert_eq!(in_form_of(b"\xEF\xBB\xBFa\rb\r", "a\nb\n", "c\nb\n"), b"\xEF\xBB\xBFc\rb\r");
    }

    #[test]
    fn a_file_with_two_bytes_to_a_letter_stays_so() {
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
        assert_eq!(in_form_of(&wide("\u{feff}é = 2;\r\n"), "é = 2;\n", "é = 1;\n"), wide("\u{feff}é = 1;\r\n"));
    }
}
