//! `racecheck regrade`, and results folders that people have changed, moved or kept from an earlier version.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;

use crate::course::{A_DAY_LATE, Course, DUE, ON_TIME, PDF, attempt, faulty};

#[test]
fn regrade_remembers_and_adds_without_dropping_anyone() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.write("book.csv", "Username,Race /20\nann,\nbo,\ncy,\n");
    course.write("fall.toml", "extends = \"csc221\"\n[late]\npercent_per_day = 10\n");
    course.decide("ann,total,50,");
    let options =
        [DUE[0], DUE[1], "--gradebook", "book.csv", "--spec", "fall.toml", "--overrides", "mine.csv", "--no-hold"];
    course.grade(&options).success().stdout(contains("Graded on the spec fall in"));

    fs::remove_dir_all(course.path("download")).unwrap();
    for (name, bytes) in attempt("bo", "BO", A_DAY_LATE, Some(("Race.java", faulty(0).as_bytes()))) {
        course.write(&format!("late/{name}"), bytes);
    }
    course.regrade(&["late"]).success().stdout(contains("BO (bo): absent to 87.3"));
    course.write("TortoiseAndHare.java", faulty(0));
    course.regrade(&["TortoiseAndHare.java"]).code(2).stderr(contains("--student"));
    course.regrade(&["TortoiseAndHare.java", "--student", "zed"]).code(2).stderr(contains("no student"));
    course.write("cy.pdf", PDF);
    course.regrade(&["cy.pdf"]).success();
    assert!(course.read("out/review.csv").contains("cy,,days_late,,,\"It was added later"));
    course.regrade(&["TortoiseAndHare.java", "--student", "cy", "--submitted", "2024-12-14 09:00"]).success();
    assert_eq!(course.column("out/upload.csv", "Race /20"), ["10", "17.46", "15.52"]);

    // Everything is moved, and then the gradebook is lost as well.
    let moved = Course::new();
    course.snapshot("").iter().for_each(|(path, bytes)| moved.write(path.to_str().unwrap(), bytes));
    drop(course);
    moved.regrade(&[]).success().stdout(contains("No grade has changed."));
    fs::remove_file(moved.path("book.csv")).unwrap();
    moved.regrade(&[]).success().stderr(contains("the copy kept of it"));
    assert_eq!(moved.column("out/upload.csv", "Race /20"), ["10", "17.46", "15.52"]);
    fs::remove_file(moved.path("mine.csv")).unwrap();
    moved.regrade(&[]).code(2).stderr(contains("--without overrides"));
}

#[test]
fn a_changed_file_is_a_new_attempt_and_so_is_changing_it_back() {
    let course = Course::new();
    course.write("download/ann/first.pdf", PDF);
    course.write("download/bo/a.pdf.java", PDF);
    course.grade(&[]).success();
    for (old, new) in [("first", "second"), ("second", "first")] {
        fs::remove_file(course.path(&format!("download/ann/{old}.pdf"))).unwrap();
        course.write(&format!("download/ann/{new}.pdf"), format!("{PDF}{}", if new == "first" { "" } else { new }));
        course.regrade(&[]).success();
        let report = course.read("out/students/ann/report.txt");
        assert!(report.contains(&format!("{new}.pdf")) && report.contains("attempt 2 of 2"), "{report}");
    }
}

#[test]
fn grade_says_when_its_settings_differ() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.regrade(&[]).code(2).stderr(contains("holds no results"));
    course.grade(&DUE).success().stderr("");
    course.grade(&DUE).success().stderr("");
    let differences = "--spec was csc221 and is deitel; --due was 2024-12-12 23:59:59 and is not given";
    course.grade(&["--spec", "deitel"]).success().stderr(contains(differences));
}

#[test]
fn edits_to_reports_and_sources_are_kept_and_named() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &faulty(0));
    course.grade(&[]).success();
    course.edit("out/students/ann/report.txt", "Score", "My own words. Score");
    course.edit("out/sources/ann/TortoiseAndHare.java", "class", "/* mine */ class");
    course
        .regrade(&[])
        .success()
        .stderr(contains("report.txt was edited by hand").and(contains(".java was edited by hand")));
    assert!(course.read("out/students/ann/report.txt").contains("My own words."));

    course.hand_in("ann", A_DAY_LATE, PDF);
    course.regrade(&[]).success().stderr(contains("that copy is now edited/students/ann/report-"));
    let aside =
        Vec::from_iter(course.snapshot("out/edited").into_values().map(|bytes| String::from_utf8(bytes).unwrap()));
    assert!(aside.len() == 2 && aside[0].contains("/* mine */") && aside[1].contains("My own words."));
}

#[test]
fn what_a_student_wrote_is_shown() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.hand_in("bo", ON_TIME, PDF);
    let receipt = format!("download/Assignment 2_ann_attempt_{ON_TIME}.txt");
    course.edit(&receipt, "There are no student comments for this assignment.", "<p>You gave me till Friday.</p>");
    course.grade(&[]).success().stdout(contains("1 student wrote to you"));
    assert!(course.read("out/index.html").contains("<p>You gave me till Friday.</p>"));
}

#[test]
fn a_folder_of_the_released_version_opens_with_its_decisions() {
    let columns = ["student", "days_late", "score", "status", "needs_review"];
    let course = Course::released("released");
    let before = course.grades(&columns);
    let upload = course.read("out/upload.csv");
    let done = course.regrade(&[]).success().stdout(contains("No grade has changed."));
    done.stderr(contains("has changed").not().and(contains("--gradebook")));
    assert_eq!(course.grades(&columns), before);
    assert!(course.read("out/students/bo/report.txt").contains("Graded from your PDF."));

    course.regrade(&["download", "--gradebook", "gradebook.csv", DUE[0], DUE[1]]).success().stderr("");
    assert_eq!((course.grades(&columns), course.read("out/upload.csv")), (before.clone(), upload.clone()));

    let course = Course::released("released");
    course.grade(&[DUE[0], DUE[1], "--gradebook", "gradebook.csv", "--overrides", "mine.csv"]).success();
    assert_eq!((course.grades(&columns), course.read("out/upload.csv")), (before, upload));
}
