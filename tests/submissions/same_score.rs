//! One program with one fault, handed in every way. The fault shows that this program, and no other, was graded.

use std::path::Path;

use serde_json::Value;

use crate::common::{check, findings, racecheck, reference_with};
use crate::{CLASS_FILE, File, folder_of, zip_of};

const FAULT: (&str, &str) = ("randomBetween(1, 6)", "randomBetween(1, 5)");
const IMPORT: &str = "import java.util.Random;";
const OTHER_EXERCISE: &[u8] = b"public class Lab1 { public static void main(String[] a) { int unfinished = } }";

/// Has what encodings disagree about in a comment, a name, a character and a string.
fn program(edits: &[(&str, &str)]) -> String {
    let accents =
        [("Starts one race.", "Départ."), ("harePosition", "lièvre"), ("append(' ')", "append('·')"), ("It's", "It’s")];
    reference_with(&[&[FAULT], &accents[..], edits].concat())
}

fn in_package(package: &str) -> String {
    program(&[(IMPORT, &format!("package {package}; {IMPORT}"))])
}

#[track_caller]
fn assert_only_the_fault(report: &Value, case: &str) {
    let charged: Vec<&Value> = findings(report).into_iter().map(|finding| &finding["rule"]).collect();
    assert_eq!(charged, ["move-odds"], "{case}: {report:#}");
    assert!(report["score"] == 97 && report["needs_review"] == false, "{case}: {report:#}");
}

/// Checks `path` within a folder of the files.
#[track_caller]
fn assert_same(path: &str, files: &[File]) {
    assert_only_the_fault(&check(&folder_of(files).path().join(path), &[]), files[0].0);
}

#[track_caller]
fn assert_same_zipped(name: &str, files: &[File]) {
    assert_same(name, &[(name, &zip_of(files))]);
}

#[test]
fn clean_or_renamed_by_a_browser_or_an_lms() {
    for name in [
        "TortoiseAndHare.java",
        "TortoiseAndHare (1).java",
        "TortoiseAndHare.java.txt",
        "TORTOISEANDHARE.JAVA",
        "Assignment 2_a.example_attempt_2024-12-12-13-22-26_TortoiseAndHare.java",
    ] {
        assert_same(name, &[(name, program(&[]).as_bytes())]);
    }
}

#[test]
fn in_any_encoding_and_with_any_line_ends() {
    let windows = program(&[("\n", "\r\n")]);
    let marked = format!("\u{feff}{windows}");
    for (name, bytes) in [
        ("bom.java", marked.clone().into_bytes()),
        ("utf16le.java", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf16be.java", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("windows1252.java", encoding_rs::WINDOWS_1252.encode(&windows).0.into_owned()),
        ("cr.java", program(&[("\n", "\r")]).into_bytes()),
    ] {
        assert_same(name, &[(name, &bytes)]);
    }
}

#[test]
fn with_a_package_line_in_the_wrong_folder() {
    assert_same("", &[("homework/TortoiseAndHare.java", in_package("edu.school.hw2").as_bytes())]);
}

#[test]
fn in_several_files() {
    let race = program(&[("random.nextInt(high - low + 1)", "Dice.roll(random, high - low + 1)")]);
    let dice = b"class Dice { static int roll(java.util.Random from, int sides) { return from.nextInt(sides); } }";
    let files = [("TortoiseAndHare.java", race.as_bytes()), ("Dice.java", dice), ("Lab1.java", OTHER_EXERCISE)];
    assert_same("", &files);
    assert_same("TortoiseAndHare.java", &files);
}

#[test]
fn started_by_a_class_in_another_file() {
    let race = program(&[("public static void main(String[] args)", "static void unused()")]);
    let main = b"public class Main { /** Starts. */ public static void main(String[] a) { new TortoiseAndHare(); } }";
    assert_same_zipped("two.zip", &[("Main.java", main), ("TortoiseAndHare.java", race.as_bytes())]);
}

#[test]
fn in_an_eclipse_project_zipped_on_a_mac() {
    assert_same_zipped(
        "eclipse.zip",
        &[
            ("hw2/.classpath", b"<classpath/>"),
            ("hw2/bin/hw2/TortoiseAndHare.class", CLASS_FILE),
            ("hw2/src/module-info.java", b"module hw2 { requires java.desktop; }"),
            ("hw2/src/hw2/Lab1.java", OTHER_EXERCISE),
            ("hw2/src/hw2/TortoiseAndHare.java", in_package("hw2").as_bytes()),
            ("__MACOSX/hw2/src/hw2/._TortoiseAndHare.java", b"\0\x05\x16\x07Mac OS X"),
        ],
    );
}

#[test]
fn in_an_intellij_project_zipped_on_windows() {
    assert_same_zipped(
        "intellij.zip",
        &[
            (r"Race\.idea\misc.xml", b"<project/>"),
            (r"Race\out\production\Race\TortoiseAndHare.class", CLASS_FILE),
            (r"Race\src\Main.java", b"public class Main { public static void main(String[] a) { int i = 1; } }"),
            (r"Race\src\TortoiseAndHare.java", program(&[]).as_bytes()),
        ],
    );
}

#[test]
fn in_a_netbeans_project_with_a_built_jar() {
    assert_same_zipped(
        "netbeans.zip",
        &[
            ("Race/nbproject/project.properties", b"main.class=race.TortoiseAndHare"),
            ("Race/build/classes/race/TortoiseAndHare.class", CLASS_FILE),
            ("Race/dist/Race.jar", &zip_of(&[("TortoiseAndHare.java", reference_with(&[]).as_bytes())])),
            ("Race/src/race/TortoiseAndHare.java", in_package("race").as_bytes()),
        ],
    );
}

#[test]
fn in_a_maven_project_with_tests() {
    let test = b"package com.example; import org.junit.Test;
        public class TortoiseAndHareTest { @Test public void runs() { new TortoiseAndHare(); } }";
    assert_same_zipped(
        "maven.zip",
        &[
            ("pom.xml", b"<project/>"),
            ("src/main/java/com/example/TortoiseAndHare.java", in_package("com.example").as_bytes()),
            ("src/test/java/com/example/TortoiseAndHareTest.java", test),
            ("target/classes/com/example/TortoiseAndHare.class", CLASS_FILE),
        ],
    );
}

#[test]
fn under_spaces_and_accents_in_the_c_locale() {
    let path = "Mes devoirs/été 2024/Tortue & lièvre.java";
    let folder = folder_of(&[(path, program(&[]).as_bytes()), ("données temporaires/empty", b"")]);
    let mut command = racecheck();
    command.current_dir(&folder).env("LC_ALL", "C").env("TMPDIR", folder.path().join("données temporaires"));
    let done = command.args(["check", path, "--format", "json"]).assert().code(1);
    assert_only_the_fault(&serde_json::from_slice(&done.get_output().stdout).unwrap(), path);
}

#[test]
fn entries_that_point_out_of_their_zip_are_read_and_never_written() {
    let outer = tempfile::tempdir().unwrap();
    let absolute = outer.path().join("Absolute.java");
    let zip = zip_of(&[
        ("../../TortoiseAndHare.java", program(&[]).as_bytes()),
        (absolute.to_str().unwrap(), b"class Absolute {}"),
    ]);
    let inner = outer.path().join("a/b");
    std::fs::create_dir_all(&inner).unwrap();
    std::fs::write(inner.join("work.zip"), zip).unwrap();
    let mut command = racecheck();
    let done = command.current_dir(&inner).env("TMPDIR", &inner).args(["check", "work.zip", "--format", "json"]);
    assert_only_the_fault(&serde_json::from_slice(&done.output().unwrap().stdout).unwrap(), "../");
    let count = |folder: &Path| std::fs::read_dir(folder).unwrap().count();
    assert_eq!([count(outer.path()), count(&outer.path().join("a")), count(&inner)], [1, 1, 1]);
}
