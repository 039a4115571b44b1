//! Decisions combine with each other, outlast a regrade, and show in the student's report.

use predicates::prelude::*;
use predicates::str::contains;

use crate::course::{A_DAY_LATE, Course, DUE, ON_TIME, PDF, correct, faulty};

const WITH_FILE: [&str; 4] = [DUE[0], DUE[1], "--overrides", "mine.csv"];

/// Loses points for `constant-not-final` and for `constant-name`, both in `static-members`.
fn twice_faulty(seed: usize) -> String {
    faulty(seed).replace("MAX_MOVES", "Max_Moves")
}

fn spec(prices: [&str; 2]) -> String {
    let [first, second] = prices;
    format!(
        "extends = \"csc221\"\n[items.static-members.rules]\nconstant-not-final = {first}\nconstant-name = {second}\n"
    )
}

#[test]
fn waivers_adjustments_and_comments_combine() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &twice_faulty(0));
    course.hand_in("bo", A_DAY_LATE, &faulty(1));
    // Together the two pass the item's 10 points.
    course.write("fall.toml", spec(["7.5", "6"]));
    course.write("book.csv", "Username,Race /50\nann,\nbo,\n");
    course.grade(&[DUE[0], DUE[1], "--spec", "fall.toml", "--gradebook", "book.csv"]).success();
    assert_eq!(course.grades(&["score"]), ["90", "74"]);
    for (rows, scores) in [
        ("ann,waive,constant-name,", ["92.5", "74"]),
        ("*,waive,constant-not-final,", ["94", "80"]),
        ("*,waive,Constant not final,\nann,waive,constant-name,", ["100", "80"]),
        ("bo,adjust,+3,\nbo,adjust,−0.5,\n*,adjust,-1,", ["89", "75.5"]),
        ("ann,excuse,yes,\nbo,adjust,-100,", ["", "0"]),
        ("*,waive,constant-not-final,Not taught yet.\nbo,adjust,+3,\nbo,line 3,,<b>Good name", ["94", "83"]),
    ] {
        course.decide(rows);
        course.regrade(&["--overrides", "mine.csv"]).success().stdout(contains("0 submissions checked"));
        assert_eq!(course.grades(&["score"]), scores, "{rows}");
    }
    let (text, html) = (course.read("out/students/bo/report.txt"), course.read("out/students/bo/report.html"));
    for words in ["83 / 100", "by +3.", "In the gradebook this is 41.5 / 50.", "points given back", "Not taught yet."] {
        assert!(text.contains(words) && html.contains(words.trim_start_matches("83")), "{words}: {text}");
    }
    assert!(text.contains("TortoiseAndHare.java:3") && html.contains("Your instructor</strong> &#60;b&#62;Good name"));
    assert!(!text.contains("-7.5") && !html.contains("What to fix"), "{text}");

    // An item's score cannot say which finding it forgave, so a change beneath it is a question.
    course.decide("ann,static-members,2,");
    course.regrade(&[]).success().stderr("");
    assert!(course.read("out/students/ann/report.txt").contains("2 / 10  -8, set by your instructor"));
    course.write("fall.toml", spec(["0", "6"]));
    let done = course.regrade(&[]).success().stderr(contains("would make it 6"));
    done.stdout(contains("BO (bo): 74 to 80 (constant-not-final cost 7.5 and now costs 0)"));
    assert_eq!(course.grades(&["score", "needs_review"]), ["92,true", "80,false"]);
    course.regrade(&["--hold"]).success().stdout(contains("1 unreviewed score held"));
    assert_eq!(course.column("out/upload.csv", "Race /50"), ["", "40"]);
    course.regrade(&["--without", "hold"]).success().stdout(contains("1 unreviewed score went into the upload"));
    course.edit("mine.csv", ",2,", ",6,");
    course.regrade(&[]).success().stdout(contains("92 to 96 (decided: static-members 6; no longer: static-members 2)"));
    assert_eq!(course.grades(&["needs_review"]), ["false"; 2]);
}

#[test]
fn an_item_graded_by_a_person_is_asked_of_everyone() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &correct(0));
    course.write(
        "fall.toml",
        "extends = \"csc221\"\ntotal = 102.5\n[items.design]\ntitle = \"Design\"\npoints = 2.5\nmanual = true\n",
    );
    course.grade(&["--spec", "fall.toml"]).success();
    assert_eq!(course.grades(&["status", "raw_score", "score"]), ["undecided,100,"]);
    course.edit("out/review.csv", "design,,", "design,1.5,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review", "design"]), ["101.5,false,1.5"]);
    assert!(!course.read("out/students/ann/report.txt").to_lowercase().contains("undecided"));
}

#[test]
fn a_score_with_a_sign_is_a_question() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.decide("ann,raw_score,86,\nann,total,+3,");
    course.grade(&WITH_FILE).success().stderr(contains("could be a score or a change"));
    assert_eq!(course.grades(&["score", "needs_review"]), ["86,true"]);
    course.edit("out/review.csv", "adjust,,", "adjust,+3,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"]), ["89,false"]);
}

#[test]
fn the_offered_row_keeps_the_late_penalty() {
    let course = Course::new();
    course.hand_in("ann", A_DAY_LATE, PDF);
    course.grade(&DUE).success();
    assert!(course.read("out/students/ann/report.txt").starts_with("Score: Not graded yet"));
    course.edit("out/review.csv", "ann,ANN,raw_score,,", "ann,ANN,raw_score,50,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"]), ["40,false"]);
    let report = course.read("out/students/ann/report.txt");
    assert!(report.starts_with("Score: 40 / 100") && !report.contains("undecided"), "{report}");
}

#[test]
fn a_worse_resubmission_and_work_that_arrives_after_a_zero() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &correct(0));
    course.write("book.csv", "Username,Grade\nann,\nbo,\n");
    course.grade(&[DUE[0], DUE[1], "--gradebook", "book.csv"]).success();
    course.edit("out/review.csv", "bo,,total,,", "bo,,total,0,");
    course.hand_in("ann", "2024-12-14-10-00-00", &correct(0));
    course.hand_in("bo", A_DAY_LATE, PDF);
    course
        .regrade(&[])
        .success()
        .stderr(contains("no longer applies"))
        .stdout(contains("100 to 60 (new work; days late 0 to 2)"));
    assert_eq!(course.grades(&["score", "needs_review"]), ["60,true", ",true"]);
    assert!(course.read("out/review-2.csv").contains("Attempt 2 of 2 counts, and scores 60. Attempt 1 scores 100."));
    course.edit("out/review-2.csv", "attempt,,", "attempt,1,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"])[0], "100,false");
}

#[test]
fn new_rows_are_checked_like_the_others() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    for (rows, cause) in [
        ("ann,waive,races-onn,", "is races-on meant?"),
        ("*,total,5,", "only waive, adjust and means"),
        ("ann,adjust,lots,", "such as +3"),
        ("ann,excuse,no,", "excuse takes ok"),
        ("ann,line 3,2,", "only a comment"),
    ] {
        course.decide(rows);
        course.grade(&WITH_FILE).code(2).stderr(contains(cause).and(contains("row 2")));
    }
}

#[test]
fn a_score_and_the_classs_waiver_in_one_file_are_a_question() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &twice_faulty(0));
    course.write("fall.toml", spec(["3", "3"]));
    course.decide("ann,static-members,7,\n*,waive,constant-name,");
    let arguments = [&WITH_FILE[..], &["--spec", "fall.toml"]].concat();
    course.grade(&arguments).success().stderr(contains("would make it 10"));
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"]), ["97,true"]);
}

#[test]
fn a_review_of_new_work_confirms_the_total_for_the_old() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &faulty(0));
    course.decide("ann,total,40,");
    course.grade(&WITH_FILE).success();
    course.hand_in("ann", A_DAY_LATE, PDF);
    course.regrade(&[]).success();
    assert_eq!(course.column("out/review.csv", "item"), ["total", "attempt"]);
    course.decide("ann,total,40,\nann,attempt,2,\nann,reviewed,ok,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"]), ["40,false"]);
}

#[test]
fn an_undecided_report_gives_no_score_in_the_gradebook() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &correct(0));
    course.write("book.csv", "Username,Race /50\nann,\n");
    course.write(
        "fall.toml",
        "extends = \"csc221\"\ntotal = 105\n[items.design]\ntitle = \"Design\"\npoints = 5\nmanual = true\n",
    );
    course.grade(&["--spec", "fall.toml", "--gradebook", "book.csv"]).success();
    let report = course.read("out/students/ann/report.txt");
    assert!(report.contains("undecided") && !report.contains("In the gradebook"), "{report}");
}
