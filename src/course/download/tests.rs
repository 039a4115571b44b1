use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use super::*;
use crate::core::error::Result;
use crate::course::files::MAX_ATTEMPT_MB;
use crate::course::student::{Lateness, Student};
use crate::course::words::loose_id;
use crate::kinds::Spec;

fn open(path: &Path) -> Result<Download> {
    let sought = Spec::load(Spec::DEFAULT).unwrap().sought();
    Download::open(
        path,
        &NameHints { sought: &sought, ids: &HashSet::from([loose_id("77"), "x-y".into()]), logins: None },
    )
}

fn zipped(files: &[(&str, &str)]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut zip = zip::ZipWriter::new(file.reopen().unwrap());
    for (path, text) in files {
        zip.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    file
}

/// A line for each attempt and stray file. The zip and the unzipped folder must agree.
fn read(files: &[(&str, &str)]) -> (Platform, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let zip = zipped(files);
    zip::ZipArchive::new(zip.reopen().unwrap()).unwrap().extract(folder.path()).unwrap();
    let [from_zip, from_folder] = [zip.path(), folder.path()].map(|path| {
        let download = open(path).unwrap();
        let mut lines = Vec::new();
        for Student { id, name, attempts, .. } in &download.students {
            for attempt in attempts {
                let files: Vec<String> = attempt.handed.read().0.into_iter().map(|entry| entry.path).collect();
                let when = attempt.submitted.map_or(String::new(), |time| format!(" at {time}"));
                let late = if attempt.lateness == Lateness::Marked { " late" } else { "" };
                let doubt = if attempt.doubts.is_empty() { "" } else { " ?" };
                lines.push(format!("{id} ({name}){when}{late}: {}{doubt}", files.join(" ")));
                lines.extend(attempt.comment.lines().map(|line| format!("> {line}")));
            }
        }
        lines.extend(download.strays.iter().map(|path| format!("stray {path}")));
        (download.platform, lines)
    });
    assert_eq!(from_zip, from_folder);
    from_zip
}

fn read_names(paths: &[&str]) -> (Platform, Vec<String>) {
    read(&paths.iter().map(|path| (*path, "")).collect::<Vec<_>>())
}

#[test]
fn blackboard_receipts_are_read_by_their_layout() {
    let (platform, lines) = read(&[
        (
            "x/A_2_a_b.c_poging_2024-12-12-13-22-26.txt",
            "Naam: Ann (Annie) Example (a_b.c)\r\n\r\nBestanden:\r\n\tNaam: Race.java\r\n\tBestand: mangled.java\r\n\r\n",
        ),
        ("x/mangled.java", ""),
        (
            "x/A_2_007_poging_2024-12-12-10-00-00.txt",
            "Name: Bo (007)\n\nComments:\nFiles:\n\tOriginal filename: a\n\tFilename: loose.java\n\nFiles:\nNo files.\n",
        ),
        (
            "x/A_2_007_poging_2024-12-11-10-00-00.txt",
            "Name: Bo (007)\n\nFiles:\n\tOriginal: R.java\n\tFilename: gone\n",
        ),
        ("x/A_2_no_receipt_poging_2024-12-12-09-00-00_R.java", ""),
        ("x/loose.java", ""),
        ("__MACOSX/x/._loose.java", ""),
    ]);
    assert_eq!(platform, Platform::Blackboard);
    let expected = [
        "007 (Bo) at 2024-12-11T10:00:00:  ?",
        "007 (Bo) at 2024-12-12T10:00:00: ",
        "> Files:",
        "> Original filename: a",
        "> Filename: loose.java",
        "a_b.c (Ann (Annie) Example) at 2024-12-12T13:22:26: Race.java",
        "no_receipt () at 2024-12-12T09:00:00: R.java",
        "stray x/loose.java",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn canvas_repeats_are_attempts() {
    let (platform, lines) = read_names(&[
        "exampleann_LATE_1234_100_Race-1.java",
        "exampleann_1234_99_Race.java",
        "exampleann_1234_98_Dice_2_3_x.java",
        "LATE_anon_x7Yz_5_Race.java",
        "de_la_cruz_77_text.html",
        "rubric.pdf",
    ]);
    assert_eq!(platform, Platform::Canvas);
    let expected = [
        "1234 (exampleann): Dice_2_3_x.java Race.java",
        "1234 (exampleann) late: Dice_2_3_x.java Race-1.java",
        "77 (de_la_cruz): text.html",
        "x7Yz () late: Race.java",
        "stray rubric.pdf",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn canvas_numbers_are_not_always_what_they_seem() {
    let (_, lines) = read(&[
        ("ann_1234_900_Ex7-28.java", "class Race {}"),
        ("ann_1234_901_Ex7-29.java", "class Sieve {}"),
        ("bo_1235_902_2024_12_R.java", ""),
        ("team_1_1236_903_R.java", ""),
        ("lab_200_77_904_R.java", ""),
    ]);
    let expected = ["1234 (ann): Ex7-28.java Ex7-29.java", "1235 (bo): 2024_12_R.java", "1236 (team_1): R.java"];
    assert_eq!(lines, [&expected[..], &["77 (lab_200): R.java"]].concat());
}

#[test]
fn brightspace_times_are_found_by_their_shape() {
    let comments = "<table><tr><td><b>Example, Ann</b></td></tr><tr><td>R.java</td>\
                    <td><b>Submitted:</b> Dec 13<br><b>Comments:</b><p>I was ill &amp; sorry.</p></td></tr></table>";
    let (platform, lines) = read(&[
        ("31-44 - Ann Example - Dec 12, 2024 122 PM/R.java", ""),
        ("31-44 - Ann Example - Dec 13, 2024 1205 AM/R.java", ""),
        ("32-44 - 2001 - Bo Sample - 05 March 2026 612 PM - R.java", ""),
        ("32-44 - 2001 - Bo Sample - 05 March 2026 613 PM - Dice - new.java", ""),
        ("33-44 - Cy Madeup - 5 mars 2026 1812/R.java", ""),
        ("34-44 - Di - 12 mai 2024 13 h 22/R.java", ""),
        ("34-44 - Di - 1 mrt. 2025 09.05/R.java", ""),
        ("34-44 - Di - 12 de diciembre de 2025 122 p. m./R.java", ""),
        ("34-44 - Di - 3 févr. 2026 à 8h07 - R.java", ""),
        ("35-44 - Ed - Dec 12, 2024 1157 PM/R.java", ""),
        ("35-44 - Ed - Dec 13, 2024 1201 AM/run.png", ""),
        ("36-44 - Flo - 5 maaliskuuta 2026 1812/R.java", ""),
        ("index.html", comments),
    ]);
    assert_eq!(platform, Platform::Brightspace);
    let expected = [
        "31 (Ann Example) at 2024-12-12T13:22:00: R.java",
        "31 (Ann Example) at 2024-12-13T00:05:00: R.java",
        "> I was ill & sorry.",
        "32 (2001 - Bo Sample) at 2026-03-05T18:13:00: Dice - new.java R.java",
        "33 (Cy Madeup) at 2026-03-05T18:12:00: R.java",
        "34 (Di) at 2024-05-12T13:22:00: R.java",
        "34 (Di) at 2025-03-01T09:05:00: R.java",
        "34 (Di) at 2025-12-12T13:22:00: R.java",
        "34 (Di) at 2026-02-03T08:07:00: R.java",
        "35 (Ed) at 2024-12-12T23:57:00: R.java run.png",
        "36 (Flo): R.java ?",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn repositories_lose_the_assignments_name_only_on_evidence() {
    let ids = |files: &[(&str, &str)]| read(files).1.join("; ");
    let named = [("a-2-submissions/a-2-b-c/R.java", ""), ("a-2-submissions/a-2-b-d/R.java", "")];
    assert_eq!(ids(&named), "b-c (b-c): R.java; b-d (b-d): R.java");
    assert_eq!(ids(&[("hw-x-y/R.java", ""), ("hw-x-z/R.java", "")]), "x-y (x-y): R.java; x-z (x-z): R.java");
    assert_eq!(ids(&[("s-1/R.java", ""), ("s-2/R.java", "")]), "s-1 (s-1): R.java; s-2 (s-2): R.java");
    let roster = ("classroom_roster.csv", "identifier,github_username,github_id,name\n\"Example, Ann\",AnnX,1,a\n");
    assert_eq!(ids(&[("hw-annx/R.java", ""), roster]), "annx (Example, Ann): R.java");
}

#[test]
fn files_without_owners_are_refused() {
    let files = [("TortoiseAndHare.java", ""), ("TortoiseAndHare(1).java", ""), ("TortoiseAndHare (2).java", "")];
    assert!(open(zipped(&files).path()).err().unwrap().to_string().contains("do not say whose"));
}

#[test]
fn moodle_has_three_layouts() {
    let (platform, lines) = read_names(&[
        "Ann Example_11_assignsubmission_file/src/R.java",
        "Ann Example_12_assignsubmission_file_/R.java",
        "Bo_B_13_assignsubmission_file_my_R.java",
    ]);
    assert_eq!(platform, Platform::Moodle);
    assert_eq!(lines, ["11 (Ann Example): src/R.java", "12 (Ann Example): R.java", "13 (Bo_B): my_R.java"]);
}

#[test]
fn a_plain_folder_has_an_entry_for_each_student() {
    let (platform, lines) = read_names(&[
        "hw/ann.b.java.txt",
        "hw/bo/src/R.java",
        "hw/cy.zip",
        "hw/cy.pdf",
        "hw/di/",
        "hw/README.txt",
        "marks.csv",
    ]);
    assert_eq!(platform, Platform::Plain);
    let students = ["ann.b (ann.b): ann.b.java.txt", "bo (bo): src/R.java", "cy (cy): cy.pdf cy.zip ?", "di (di): "];
    assert_eq!(lines, [&students[..], &["stray hw/README.txt", "stray marks.csv"]].concat());
}

#[test]
fn lookalikes_stay_plain() {
    assert_eq!(read_names(&["ann_2024_12_R.java", "bo_2024_12_R.java"]).0, Platform::Plain);
    assert_eq!(read_names(&["ann/hw_2_1_R.java", "bo/R.java", "cy/R.java"]).0, Platform::Plain);
    assert_eq!(read_names(&["ann_1_2_R.java", "bo.java"]).0, Platform::Plain);
    assert_eq!(read_names(&["ann/TortoiseAndHare.java", "ann/Dice.java"]).1.len(), 1);
}

#[test]
fn what_is_no_class_says_so() {
    for (path, cause) in [
        ("essay.pdf", "no .java or .zip"),
        ("src/TortoiseAndHare.java", "racecheck check"),
        ("gradebook_CSC_A_2024-12-12-10-00-00.zip", "name the download"),
    ] {
        let error = open(zipped(&[(path, "")]).path()).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_oversized_files_are_left_out_with_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    let ann = folder.path().join("ann");
    std::fs::create_dir(&ann).unwrap();
    std::fs::write(ann.join("TortoiseAndHare.java"), "class A {}").unwrap();
    std::os::unix::fs::symlink(ann.join("TortoiseAndHare.java"), ann.join("Link.java")).unwrap();
    std::fs::File::create(ann.join("A.mov")).unwrap().set_len(MAX_ATTEMPT_MB << 20).unwrap();
    std::fs::write(ann.join("z.zip"), "").unwrap();
    let download = open(folder.path()).unwrap();
    let (entries, left_out) = download.students[0].attempts[0].handed.read();
    assert_eq!(entries.iter().map(|entry| &entry.path).collect::<Vec<_>>(), ["TortoiseAndHare.java", "z.zip"]);
    assert!(left_out[0].contains("is a link") && left_out[1].contains("100 MB at A.mov"), "{left_out:?}");
}
