//! A course's own classes, jars and data files, and the members that it requires.

use std::fs;
use std::io::Write;
use std::process::Command;

use predicates::str::contains;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::common::{check, findings, racecheck};

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    folder
}

/// Drafts a spec in the folder, and writes its kit.
fn with_kit(folder: TempDir, options: &[&str]) -> TempDir {
    racecheck().current_dir(&folder).args(["spec", "new", "lab"]).args(options).assert().success();
    racecheck().current_dir(&folder).args(["spec", "kit", "lab/spec.toml", "--out", "kit"]).assert().success();
    folder
}

fn graded(course: &TempDir, files: &[(&str, &str)]) -> Value {
    check(folder_of(files).path(), &["--spec", course.path().join("kit/assignment.toml").to_str().unwrap()])
}

#[test]
fn a_jar_a_class_and_a_data_file_reach_every_submission() {
    let luck =
        "package course; public class Luck extends java.util.Random { public int below(int n) { return nextInt(n); } }";
    let words = r#"public class Words { public static void main(String[] a) {}
        static String[] all() throws Exception { return new java.util.Scanner(new java.io.File("data/pets.txt")).nextLine().split(" "); } }"#;
    let pick = r#"public class Pick { public static void main(String[] a) throws Exception {
        String[] pets = Words.all();
        System.out.println("Pet: " + pets[new course.Luck().below(pets.length)]); } }"#;
    let course = folder_of(&[
        ("Luck.java", luck),
        ("Words.java", words),
        ("Pick.java", pick),
        ("data/pets.txt", "cat dog hen owl yak"),
    ]);
    assert!(Command::new("javac").current_dir(&course).args(["-d", ".", "Luck.java"]).status().unwrap().success());
    let mut jar = zip::ZipWriter::new(fs::File::create(course.path().join("luck.jar")).unwrap());
    jar.start_file("course/Luck.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(&fs::read(course.path().join("course/Luck.class")).unwrap()).unwrap();
    jar.finish().unwrap();
    let course = with_kit(
        course,
        &["--from", "Pick.java", "--provided", "luck.jar", "--provided", "Words.java", "--provided", "data"],
    );
    assert!(
        ["luck.jar", "Words.java", "data/pets.txt"].iter().all(|name| course
            .path()
            .join("kit/starter")
            .join(name)
            .exists())
    );

    let (packaged, broken) = (format!("package lab3;\n{pick}"), "package lab3; public class Words { broken }");
    let report = graded(&course, &[("lab3/Pick.java", &packaged), ("lab3/Words.java", broken)]);
    assert!(report["score"] == 100 && report["needs_review"] == false, "{report:#}");
    let report = graded(&course, &[("Pick.java", &pick.replace("pets.length", "4"))]);
    let [found] = findings(&report)[..] else { panic!("{report:#}") };
    assert!(found["rule"] == "fact-odds" && found["file"] == "Pick.java", "{found:#}");
}

#[test]
fn a_missing_member_shows_its_signature_and_costs_only_what_needs_it() {
    let tile = "public class Tile {\n int side;\n public Tile(int side) { this.side = side; }\n \
        public int area() { return side * side; }\n public boolean isBig() { return side > 3; }\n}";
    let driver = r#"public class Try { public static void main(String[] a) { Tile tile = new Tile(Integer.parseInt(a[0]));
        System.out.println("Area: " + tile.area()); System.out.println("Big: " + tile.isBig()); } }"#;
    let options = ["--from", "Tile.java", "--driver", "Try.java", "--arguments", "3", "--arguments", "4"];
    let course = with_kit(folder_of(&[("Tile.java", tile), ("Try.java", driver)]), &options);
    let handout = fs::read_to_string(course.path().join("kit/handout.md")).unwrap();
    assert!(handout.contains("`int area()`") && !handout.contains("deadline"), "{handout}");
    assert!(!fs::read_to_string(course.path().join("kit/assignment.toml")).unwrap().contains("side * side"));

    // The driver can use the second as it is, so only the signature is paid for.
    for (old, new, words, score) in
        [("area", "Area", "yours is `int Area()`", 60), ("int area", "double area", "yours is `double area()`", 90)]
    {
        let report = graded(&course, &[("Tile.java", &tile.replace(old, new))]);
        let [found] = findings(&report)[..] else { panic!("{report:#}") };
        assert_eq!(found["message"], format!("Tile needs `int area()`; {words}"));
        assert!(found["line"] == 4 && report["score"] == score && report["undecided"] == 0, "{report:#}");
    }
    let report = graded(&course, &[("Tile.java", &tile.replace("> 3", ">= 3"))]);
    assert!(report["score"] == 80 && findings(&report)[0]["file"] != "Try.java", "{report:#}");
}

#[test]
fn a_class_is_not_graded_on_a_spec_that_its_own_solution_fails() {
    let solution = crate::labelled::source("loaded-die", "Solution", &[]);
    let spec = "extends = 'loaded-die'\nreference.solution = 'Solution.java'\nitems.program.rules.member-missing = 5\n\
        members.Solution = ['static int roll(int)']";
    let course =
        folder_of(&[("Solution.java", &solution), ("spec.toml", spec), ("class/ann/Solution.java", &solution)]);
    let mut grade = racecheck();
    grade.current_dir(&course).args(["grade", "class", "--spec", "spec.toml", "--out", "results"]);
    grade.assert().code(2).stderr(contains("earns only 95 of 100"));
}
