//! A program is started as its author starts it.

use std::fs;

use serde_json::Value;

use crate::common::check;
use crate::labelled::source;

fn graded(files: &[(&str, &str)]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    check(folder.path(), &["--spec", "loaded-die"])
}

#[test]
fn the_main_method_that_does_the_assignment_is_run() {
    let greeting = r#"public class App { public static void main(String[] a) { System.out.println("Hi"); } }"#;
    let report = graded(&[("App.java", greeting), ("Solution.java", &source("loaded-die", "Solution", &[]))]);
    assert_eq!((&report["score"], &report["needs_review"]), (&100.into(), &false.into()), "{report:#}");
}

#[test]
fn a_person_is_asked_if_two_may_do_it() {
    let draft = source("loaded-die", "Solution", &[("Solution", "Draft"), ("nextInt(8)", "nextInt(6)")]);
    let report = graded(&[("Draft.java", &draft), ("Solution.java", &source("loaded-die", "Solution", &[]))]);
    assert!(report["score"] == 100 && report["review"].to_string().contains("that of Draft may be"), "{report:#}");
}

#[test]
fn a_projects_resources_are_on_its_class_path() {
    let sides = r#"nextInt(new java.util.Scanner(Solution.class.getResourceAsStream("/sides.txt")).nextInt())"#;
    let program = source("loaded-die", "Solution", &[("nextInt(8)", sides)]);
    let report = graded(&[("src/main/java/Solution.java", &program), ("src/main/resources/sides.txt", "8\n")]);
    assert_eq!(report["score"], 100, "{report:#}");
}
