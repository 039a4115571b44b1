//! Lateness, attempts, and what a person decides.

use predicates::prelude::*;
use predicates::str::contains;

use crate::course::{A_DAY_LATE, Course, DUE, ON_TIME, PDF, correct, faulty};

const HEADER: &str = "student,item,value,comment\n";
const WITH_FILE: [&str; 4] = [DUE[0], DUE[1], "--overrides", "mine.csv"];

#[test]
fn each_kind_of_override_changes_the_grade_without_grading_again() {
    let course = Course::new();
    course.hand_in("ann", A_DAY_LATE, &faulty(0));
    course.grade(&DUE).success();
    let columns = ["days_late", "raw_score", "score", "static-members"];
    assert_eq!(course.grades(&columns), ["1,97,77.6,7"]);
    assert!(course.read("out/students/ann/report.txt").contains("97 becomes 77.6"));
    for (row, expected) in [
        ("ann,static-members,9.5,", "1,99.5,79.6,9.5"),
        (" ANN ,Static members,\"9,5\",", "1,99.5,79.6,9.5"),
        ("ann,raw_score,50,", "1,50,40,7"),
        ("ann,days late,0,", "0,97,97,7"),
        ("ann,extension,1,", "0,97,97,7"),
        ("ann,extension,12/13/2024 9:00 AM,", "1,97,77.6,7"),
        ("ann,extension,2024-12-13,", "0,97,97,7"),
        ("ann,total,90,See me", "1,97,90,7"),
    ] {
        course.write("mine.csv", format!("{HEADER}{row}\n"));
        course.grade(&WITH_FILE).success().stdout(contains("0 submissions checked"));
        assert_eq!(course.grades(&columns), [expected], "{row}");
    }
    assert!(course.read("out/students/ann/report.html").contains("See me"));
    course.grade(&DUE).success().stderr(contains("from mine.csv no longer applies"));
    assert_eq!(course.grades(&["score", "needs_review"]), ["77.6,true"]);
}

#[test]
fn a_wrong_row_is_an_error_that_names_it() {
    let course = Course::new();
    course.hand_in("annex", ON_TIME, PDF);
    for (rows, cause) in [
        ("\nannx,total,5,", "row 3: there is no student \"annx\" in the download or the gradebook; is annex meant?"),
        ("annex,rase,5,", "row 2: there is no item \"rase\""),
        ("annex,race,11,", "row 2: race takes points from 0 to 10"),
        ("annex,total,1.234,", "at most two decimals"),
        ("annex,total,87,5", "write 87.5"),
        ("annex,total,,87", "move it to value"),
        ("annex,,87,", "no item"),
        ("annex,days_late,1.5,", "whole number"),
        ("annex,attempt,2,", "annex made 1"),
        ("annex,extension,01/02/2025,", "day or the month first"),
        ("annex,total,5,\nannex,total,6,", "row 3: total of annex has another value in mine.csv, row 2"),
    ] {
        course.write("mine.csv", format!("{HEADER}{rows}\n"));
        course.grade(&WITH_FILE).code(2).stderr(contains(cause));
    }
    course.write("mine.csv", "student,item,value,format\nannex,total,5,2\n");
    course.grade(&WITH_FILE).code(2).stderr(contains("format 2"));
    course.write("mine.csv", "student,item,value,days_late\nannex,total,5,2\n");
    course.grade(&WITH_FILE).code(2).stderr(contains("would not be read"));
    assert!(!course.path("out/grades.csv").exists());
}

#[test]
fn review_csv_edited_in_place_applies_and_is_never_overwritten() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.grade(&[]).success();
    course.edit("out/review.csv", "ann,ANN,total,,", "ann,ANN,total,40,");
    let edited = course.read("out/review.csv");
    course.hand_in("bo", ON_TIME, PDF);
    for more in [&[][..], &["--overrides", "out/review.csv"]] {
        course.grade(more).success().stdout(contains("Applied 1 override")).stderr("");
        assert_eq!(course.grades(&["student", "score", "needs_review"]), ["ann,40,false", "bo,,true"]);
        assert_eq!(course.read("out/review.csv"), edited);
        assert_eq!(Vec::from_iter(course.table("out/review-2.csv").iter().map(|row| &row["student"])), ["bo"]);
    }
    let waits = |student| course.read(&format!("out/students/{student}/report.txt")).contains("undecided: not lost");
    assert_eq!([waits("ann"), waits("bo")], [false, true]);
    course.edit("out/review-2.csv", "total,,", "total,10,");
    course.write("mine.csv", format!("{HEADER}ann,total,45,\n"));
    course.grade(&WITH_FILE).success().stderr(contains("mine.csv, row 2 is used in place of"));
    assert_eq!(course.grades(&["score"]), ["45", "10"]);
    assert!(!course.path("out/review-3.csv").exists());
}

#[test]
fn a_decision_about_an_earlier_submission_is_pointed_out_until_confirmed() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.hand_in("bo", ON_TIME, PDF);
    course.grade(&DUE).success();
    course.edit("out/review.csv", "ann,ANN,total,,", "ann,ANN,total,40,");
    course.write("mine.csv", format!("{HEADER}bo,total,30,\n"));
    course.grade(&WITH_FILE).success().stderr("");

    course.hand_in("ann", A_DAY_LATE, PDF);
    course.hand_in("bo", A_DAY_LATE, PDF);
    course.grade(&WITH_FILE).success().stderr(contains("of ann has changed").and(contains("of bo has changed")));
    assert_eq!(course.grades(&["score", "needs_review"]), ["40,true", "30,true"]);

    course.edit("out/review-2.csv", "ann,ANN,total,,", "ann,ANN,total,40,");
    course.edit("mine.csv", "30", "35");
    course.grade(&WITH_FILE).success().stderr(contains("has changed").not());
    assert_eq!(course.grades(&["score", "needs_review"]), ["40,false", "35,false"]);
}

#[test]
fn the_attempt_that_counts_can_be_chosen() {
    let course = Course::new();
    course.hand_in("ann", "2024-12-11-10-00-00", PDF);
    course.hand_in("ann", ON_TIME, &faulty(0));
    course.hand_in("ann", A_DAY_LATE, &correct(0));
    for (which, expected) in [("best", "graded,97"), ("latest", "graded,80"), ("first", "no-program,")] {
        course.grade(&[DUE[0], DUE[1], "--attempt", which]).success();
        assert_eq!(course.grades(&["status", "score"]), [expected], "{which}");
    }
    course.write("mine.csv", format!("{HEADER}ann,attempt,2,\n"));
    course.grade(&WITH_FILE).success();
    assert_eq!(course.grades(&["submitted", "score"]), ["2024-12-12 10:00:00,97"]);
}

#[test]
fn days_follow_the_wall_clock_in_any_zone() {
    let course = Course::new();
    // New York's clocks went back in between, so this is 24.5 hours after the deadline.
    course.hand_in("ann", "2024-11-03-23-30-00", PDF);
    course.hand_in("bo", "2024-11-02-23-59-59", PDF);
    course.hand_in("cy", "2024-11-04-00-00-00", PDF);
    let mut command = course.command(&["download", "--out", "out", "--due", "Nov 2, 2024"]);
    assert!(command.env("TZ", "America/New_York").output().unwrap().status.success());
    assert_eq!(course.grades(&["days_late"]), ["1", "0", "2"]);
    course.grade(&["--due", "2023-11-02"]).success().stderr(contains("Is --due right?"));
    course.grade(&["--due", "11/02/2024"]).code(2).stderr(contains("day or the month first"));
}

#[test]
fn the_spec_sets_the_rate_its_base_and_the_grace_period() {
    let course = Course::new();
    for (user, stamp) in [("ann", "2024-12-13-00-14-59"), ("bo", "2024-12-13-00-15-00"), ("cy", "2024-12-22-10-00-00")]
    {
        course.hand_in(user, stamp, PDF);
    }
    course.write("mine.csv", format!("{HEADER}ann,raw_score,50,\nbo,raw_score,50,\ncy,raw_score,50,\n"));
    course.grade(&WITH_FILE).success();
    assert_eq!(course.grades(&["days_late", "score"]), ["1,40", "1,40", "10,0"]);
    course.write("mine.toml", "extends = \"csc221\"\n[late]\npercent_per_day = 4\nof = \"max\"\ngrace_minutes = 15\n");
    course.grade(&[&WITH_FILE[..], &["--spec", "mine.toml"]].concat()).success();
    assert_eq!(course.grades(&["days_late", "score"]), ["0,50", "1,46", "10,10"]);
}

#[test]
fn canvas_lateness_is_asked_about_and_not_guessed() {
    let course = Course::new();
    course.write("download/exampleann_LATE_1234_98_TortoiseAndHare-1.java", correct(0));
    course.grade(&DUE).success().stderr(contains("no submission times"));
    let columns = ["student", "submitted", "days_late", "score", "needs_review"];
    assert_eq!(course.grades(&columns), ["1234,,,100,true"]);
    course.edit("out/review.csv", "days_late,,", "days_late,2,");
    course.grade(&DUE).success();
    assert_eq!(course.grades(&columns), ["1234,,2,60,false"]);
}
