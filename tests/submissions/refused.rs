//! What is no submission gets exit code 2 and a message that says what it is.

use std::path::Path;

use predicates::str::contains;
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::common::{racecheck, reference_with};
use crate::{CLASS_FILE, File, folder_of, zip_of, zip_with};

#[track_caller]
fn assert_refused(path: &Path, reason: &str) {
    racecheck().arg("check").arg(path).assert().code(2).stdout("").stderr(contains(reason));
}

#[track_caller]
fn assert_file_refused(file: File, reason: &str) {
    assert_refused(&folder_of(&[file]).path().join(file.0), reason);
}

#[test]
fn a_file_that_is_not_source_is_named_for_what_it_is() {
    let word = zip_of(&[("[Content_Types].xml", b"<Types/>"), ("word/document.xml", b"class A { int a; }")]);
    let source = reference_with(&[]);
    let whole = zip_of(&[("TortoiseAndHare.java", source.as_bytes())]);
    let unmarked: Vec<u8> = source.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes, what) in [
        ("race.pdf", &b"%PDF-1.7\n"[..], "a PDF"),
        ("renamed.java", b"%PDF-1.7\n", "a PDF"),
        ("race.docx", &word, "a Word document"),
        ("renamed.java", &word, "a Word document"),
        ("race.doc", b"\xD0\xCF\x11\xE0\xA1\xB1", "a Word or other Office document"),
        ("textedit.java", br"{\rtf1\ansi class A \{ int a; \}}", "a rich text (RTF) document"),
        ("TortoiseAndHare.class", CLASS_FILE, "a compiled class, not its source"),
        ("TortoiseAndHare.java", b"", "empty"),
        ("TortoiseAndHare.java", b"\xEF\xBB\xBF \r\n", "empty"),
        ("TortoiseAndHare.java", b"// I will send it tomorrow.", "text with no Java class"),
        ("TortoiseAndHare.java", &unmarked, "not plain text"),
        ("screenshot.png", b"\x89PNG\r\n", "a picture"),
        ("race.py", b"print('BANG')", "a program in another language"),
        ("race.rar", b"Rar!\x1A\x07", "a RAR archive"),
        ("race.zip", &whole[..whole.len() / 2], "a damaged or incomplete zip"),
        ("race.zip", &zip_of(&[]), "an empty zip"),
    ] {
        assert_file_refused((name, bytes), &format!("{name} is {what}"));
    }
}

#[test]
fn a_project_without_sources_names_the_likeliest_file_first() {
    let settings: Vec<String> = (0..9).map(|number| format!("a/settings{number}.xml")).collect();
    let mut files: Vec<File> = settings.iter().map(|name| (name.as_str(), &b"<a/>"[..])).collect();
    files.push(("bin/Race.class", CLASS_FILE));
    assert_file_refused(("work.zip", &zip_of(&files)), "found: bin/Race.class is a compiled class");
    assert_refused(folder_of(&[]).path(), "there are no files");
    assert_refused(Path::new("no such.java"), "there is no file or folder no such.java");
}

#[test]
fn an_archive_past_a_limit_is_refused_though_it_holds_a_program() {
    let source = reference_with(&[]);
    let with_copies = |count: usize, extension: &str, bytes: &[u8]| {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let mut writer = zip_with(&[("TortoiseAndHare.java", source.as_bytes())], stored);
        let mut original = zip::ZipArchive::new(std::io::Cursor::new(zip_of(&[("original", bytes)]))).unwrap();
        for number in 0..count {
            writer.raw_copy_file_rename(original.by_index_raw(0).unwrap(), format!("{number}.{extension}")).unwrap();
        }
        writer.finish().unwrap().into_inner()
    };
    let long_class = format!("class A {{ int a; }}{}", " ".repeat(500_000));
    let nested = (0..3).fold(with_copies(0, "", b""), |inner, _| zip_of(&[("again.zip", &inner)]));
    for (zip, reason) in [
        (with_copies(101, "bin", &[0; 1 << 20]), "holds more than 100 MB"),
        (with_copies(10_000, "bin", b""), "has more than 10000 files"),
        (b"PK\x01\x02".repeat(200_000), "has more than 10000 files"),
        (with_copies(500, "java", b"class A {}"), "has more than 500 Java files"),
        (with_copies(9, "java", long_class.as_bytes()), "holds more than 4 MB of Java"),
        (with_copies(9, "txt", long_class.as_bytes()), "holds more than 4 MB of Java"),
        (nested, "is nested more than 3 zips deep"),
    ] {
        assert_file_refused(("work.zip", &zip), reason);
    }
    assert_file_refused(("Long.java", (source + &" ".repeat(600_000)).as_bytes()), "longer than the 512 KB");
}

#[test]
fn a_zip_that_understates_a_size_is_not_inflated_past_it() {
    let mut zip = zip_of(&[("TortoiseAndHare.java", reference_with(&[]).as_bytes())]);
    let directory = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[directory + 24..][..4].copy_from_slice(&100u32.to_le_bytes());
    assert_file_refused(("work.zip", &zip), "TortoiseAndHare.java is damaged inside its zip");
}

#[test]
fn a_link_in_a_zip_is_not_followed() {
    let elsewhere = folder_of(&[("TortoiseAndHare.java", reference_with(&[]).as_bytes())]);
    let target = elsewhere.path().join("TortoiseAndHare.java");
    let mut writer = zip_with(&[], SimpleFileOptions::default());
    writer.add_symlink("TortoiseAndHare.java", target.to_str().unwrap(), SimpleFileOptions::default()).unwrap();
    assert_file_refused(("work.zip", &writer.finish().unwrap().into_inner()), "TortoiseAndHare.java is a link");
}

#[cfg(unix)]
#[test]
fn a_link_in_a_folder_is_not_followed() {
    let elsewhere = folder_of(&[("TortoiseAndHare.java", reference_with(&[]).as_bytes())]);
    let folder = folder_of(&[]);
    std::os::unix::fs::symlink(elsewhere.path(), folder.path().join("src")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path().join("TortoiseAndHare.java"), folder.path().join("A.java")).unwrap();
    assert_refused(folder.path(), "there are no files, links and hidden ones aside");
}

#[test]
fn a_name_in_a_zip_cannot_steer_the_terminal() {
    assert_file_refused(("work.zip", &zip_of(&[("\x1b[2J\n::error::a.pdf", b"%PDF")])), "?[2J?::error::a.pdf is a PDF");
}
