//! Ordinary weeks in which a wrong grade could reach the gradebook.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;

use crate::course::{A_DAY_LATE, Course, DUE, ON_TIME, die};
use crate::served::Served;

pub const OPTIONS: [&str; 6] = ["--spec", "loaded-die", "--gradebook", "book.csv", DUE[0], DUE[1]];

/// Ann has 65 and Bo 100, and Cy has handed in nothing.
pub fn small_class() -> Course {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &die(6, 0));
    course.hand_in("bo", ON_TIME, &die(8, 1));
    course.write("book.csv", "Username,Grade\nann,\nbo,\ncy,\n");
    course.grade(&OPTIONS).success();
    course
}

/// Ann has 65, Bo is excused, and Cy and Di have handed in nothing.
fn canvas_class(anns_file: &str) -> Course {
    let course = Course::new();
    course.write(&format!("download/{anns_file}"), die(6, 0));
    let rows = "\"Ash, Ann\",401,ann,\n\"Bay, Bo\",402,bo,EX\n\"Coe, Cy\",403,cy,\n\"Dee, Di\",404,di,\n";
    course.write("book.csv", format!("Student,ID,SIS Login ID,Die (7)\n{rows}"));
    course.grade(&OPTIONS[..4]).success();
    course
}

fn email(course: &Course, student: &str, program: &str, time: &str) {
    course.write("Die.java", program);
    course.regrade(&["Die.java", "--student", student, "--submitted", time]).success();
    fs::remove_file(course.path("Die.java")).unwrap();
}

#[test]
fn a_zero_for_absence_gives_way_to_work_that_arrives_in_the_same_run() {
    let course = small_class();
    course.append("cy,total,0,Nothing handed in");
    course.hand_in("cy", A_DAY_LATE, &die(8, 2));
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["65", "100", "80"]);
}

#[test]
fn a_chosen_attempt_stays_chosen_when_an_earlier_one_arrives() {
    let course = small_class();
    course.hand_in("bo", A_DAY_LATE, &die(6, 1));
    course.regrade(&[]).success();
    // The answer is written only after the numbers have shifted, in the row that was asked before.
    course.append("ann,comment,,Keep this file.");
    email(&course, "bo", &die(6, 2), "2024-12-10 09:00");
    course.edit("out/review.csv", "attempt,,", "attempt,1,");
    course.regrade(&[]).success();
    email(&course, "bo", &die(6, 3), "2024-12-09 09:00");
    assert_eq!(course.uploaded()[1], "100");
    assert!(course.read("out/students/bo/report.txt").contains("attempt 3 of 4"));
}

#[test]
fn days_late_belong_to_the_late_attempt() {
    let course = canvas_class("ashann_401_501_Die.java");
    course.write("later/ashann_LATE_401_601_Die-1.java", die(8, 0));
    course.regrade(&["later"]).success();
    course.edit("out/review.csv", "days_late,,", "days_late,3,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"])[0], "40,true");
    course.regrade(&["--attempt", "best"]).success();
    assert_eq!(course.uploaded()[0], "65");
}

#[test]
fn a_members_own_decisions_come_on_top_of_the_groups_work() {
    let course = canvas_class("teamred_401_501_Die.java");
    assert!(course.read("out/review.csv").contains("They may belong to a group"));
    course.append("401,row,401 402 403 404,\n401,adjust,+5,\n403,total,50,\n404,adjust,-20,Missed the demo");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["70", "EX", "55", "50"]);
    assert!(course.read("out/students/404/report.txt").contains("Missed the demo"));
    course.write("later/deedi_404_701_Die.java", die(8, 1));
    course.regrade(&["later"]).success();
    assert_eq!(course.uploaded(), ["70", "EX", "55", ""]);
}

#[test]
fn equal_adjustments_add_up_and_a_copied_row_is_a_question() {
    let course = small_class();
    course.append("ann,adjust,+2,For the diagram\nbo,adjust,-1,Untidy");
    course.decide("ann,adjust,+2,You were right\nbo,adjust,-1,Untidy");
    course.regrade(&["--overrides", "mine.csv"]).success().stderr(contains("taken for a copy"));
    assert_eq!(course.grades(&["score", "needs_review"])[..2], ["69,false", "99,true"]);
    course.regrade(&["--without", "overrides"]).success();
    assert_eq!(course.uploaded(), ["67", "99", ""]);
}

#[test]
fn rewording_a_withdrawn_row_does_not_revive_it() {
    let course = small_class();
    course.append("ann,adjust,+5,Nice digram");
    let served = Served::start(&course.path("out"));
    served.save(&served.form("student?id=ann", "from review.csv"), &[]);
    assert!(!served.page("decisions").contains("In force"));
    drop(served);
    course.edit("out/review.csv", "digram", "diagram");
    course.regrade(&[]).success().stderr(contains("stays so"));
    assert_eq!(course.uploaded()[0], "65");
}

#[test]
fn an_extension_never_brings_the_deadline_forward() {
    let course = small_class();
    course.hand_in("cy", A_DAY_LATE, &die(8, 2));
    course.append("bo,extension,2024-01-14,\ncy,extension,2024-01-14,");
    course.regrade(&[]).success().stderr(contains("before the deadline"));
    assert_eq!(course.grades(&["score", "needs_review"])[1..], ["100,false", "80,true"]);
}

#[test]
fn a_final_score_is_asked_about_when_a_later_decision_would_have_changed_it() {
    for later in ["cy,waive,fact-odds,", "*,waive,fact-odds,", "cy,extension,1,"] {
        let course = small_class();
        course.hand_in("cy", A_DAY_LATE, &die(6, 2));
        course.regrade(&[]).success();
        course.append(&format!("cy,total,60,\n{later}"));
        course.regrade(&[]).success().stderr(contains("the same allowance"));
        assert_eq!(course.uploaded()[2], "", "{later}");
        course.edit("out/review-2.csv", "total,,", "total,ok,");
        course.regrade(&[]).success();
        assert_eq!(course.uploaded()[2], "60", "{later}");
    }
}

#[test]
fn a_bonus_past_full_marks_is_pointed_out() {
    let course = small_class();
    course.append("*,adjust,+5,");
    course.regrade(&[]).success().stderr(contains("past the full marks of 100").and(contains("bo to 105")));
}

#[test]
fn emailed_work_outlasts_a_repeated_grade() {
    let course = small_class();
    email(&course, "ann", &die(8, 2), "2024-12-12 20:00");
    course.grade(&OPTIONS).success();
    assert_eq!(course.uploaded(), ["100", "100", ""]);
}

#[test]
fn the_next_assignment_under_the_same_names_is_not_mixed_in() {
    let course = canvas_class("ashann_401_501_Die.java");
    course.append("*,adjust,+1,");
    fs::remove_dir_all(course.path("download")).unwrap();
    course.write("download/coecy_403_903_Die.java", die(8, 1));
    course.edit("book.csv", "Die (7)", "Craps (8)");
    let done = course.regrade(&[]).success();
    done.stderr(contains("so it was not read").and(contains("the copy kept of it")));
    assert_eq!(course.column("out/upload.csv", "Die (7)"), ["66", "EX", "", ""]);
    course.grade(&OPTIONS[..4]).code(2).stderr(contains("another assignment"));
}

#[test]
fn only_our_own_grades_are_replaced_without_a_question() {
    let course = small_class();
    course.write("book.csv", "Username,Grade\nann,65.00\nbo,90\ncy,\n");
    course.append("*,adjust,-1,");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["64", "90", ""]);
    course.edit("out/review-2.csv", "replace,,", "replace,yes,");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["64", "99", ""]);
    course.edit("book.csv", "90", "91");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["64", "91", ""]);
    course.regrade(&["--replace-grades"]).success();
    assert_eq!(course.uploaded(), ["64", "99", ""]);
}

#[test]
fn a_folder_with_decisions_of_the_released_page_opens_whole() {
    let course = Course::released("released-with-page");
    let (grades, upload) = (course.read("out/grades.csv"), course.read("out/upload.csv"));
    let served = Served::start(&course.path("out"));
    assert_eq!(
        (served.page("download?file=grades"), served.page("download?file=upload")),
        (grades.clone(), upload.clone())
    );
    assert!(served.page("report?id=ann").contains("Tidy.") && served.page("report?id=ed").contains("From your PDF."));
    served.save(&served.form("decisions", "adjust -30"), &[]);
    assert!(served.page("").contains("BO (bo) 74 → 44"));
    drop(served);

    let options = ["--spec", "loaded-die", "--gradebook", "gradebook.csv", "--overrides", "mine.csv", DUE[0], DUE[1]];
    for is_regrade in [true, false] {
        let course = Course::released("released-with-page");
        if is_regrade { course.regrade(&[]) } else { course.grade(&options) }.success();
        course.edit("out/review.csv", "digram", "diagram");
        course.regrade(&[]).success();
        assert_eq!((course.read("out/grades.csv"), course.read("out/upload.csv")), (grades.clone(), upload.clone()));
    }
}

#[test]
fn a_row_is_about_the_spec_and_the_gradebook_that_its_writer_saw() {
    let course = small_class();
    course.write("book.csv", "Username,Grade\nann,\nbo,50\ncy,\n");
    course.regrade(&[]).success();
    course.append("ann,total,80,");
    course.write("double.toml", "extends = \"loaded-die\"\ntotal = 200\nitems.face.points = 170\n");
    course.edit("book.csv", "50", "95");
    course.regrade(&["--spec", "double.toml"]).success();
    course.edit("out/review.csv", "replace,,", "replace,yes,");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["", "95", ""]);
}

#[test]
fn ok_keeps_a_score_only_while_its_row_stands() {
    let course = small_class();
    course.append("ann,face,20,");
    course.hand_in("ann", "2024-12-12-11-00-00", &die(6, 2));
    course.regrade(&[]).success();
    course.edit("out/review-2.csv", "face,,", "face,ok,");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded()[0], "50");
    course.edit("out/review.csv", "face,20,", "face,,");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded()[0], "65");
}

#[test]
fn a_file_is_known_by_its_rows_and_not_by_its_name() {
    let course = small_class();
    let write = |name: &str, rows: &str| course.write(name, format!("student,item,value,comment\n{rows}\n"));
    write("a/v1.csv", "cy,total,0,Nothng\nann,total,90,");
    course.hand_in("cy", ON_TIME, &die(8, 2));
    course.regrade(&["--overrides", "a/v1.csv"]).success();
    write("a/v2.csv", "cy,total,0,Nothing\nann,total,90,");
    course.regrade(&["--overrides", "a/v2.csv"]).success();
    assert_eq!(course.uploaded(), ["90", "100", "100"]);
    write("b/v2.csv", "bo,adjust,-1,");
    course.regrade(&["--overrides", "b/v2.csv"]).success();
    assert_eq!(course.uploaded()[..2], ["", "99"]);
}

#[test]
fn a_group_follows_its_one_score_and_may_hand_in_under_another_member() {
    let course = canvas_class("team1_401_501_Die.java");
    course.append("401,row,401 403 404,\n401,total,70,");
    course.write("later/team1_401_601_Die-1.java", die(8, 0));
    course.regrade(&["later"]).success();
    course.write(
        "out/review-2.csv",
        course.read("out/review-2.csv").replace("total,,", "total,ok,").replace("reviewed,,", "reviewed,ok,"),
    );
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["70", "EX", "70", "70"]);
    course.edit("out/review.csv", ",70,", ",90,");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["90", "EX", "90", "90"]);

    let course = canvas_class("team1_401_501_Die.java");
    course.append("401,row,401 403 404,");
    course.write("later/team1_403_601_Die.java", die(8, 0));
    course.regrade(&["later"]).success();
    course.append("403,row,401 403 404,");
    course.regrade(&[]).success();
    assert_eq!(course.uploaded(), ["100", "EX", "100", "100"]);
}

#[test]
fn canvas_attempts_are_in_the_order_of_their_numbers() {
    let course = canvas_class("ashann_401_501_Die.java");
    for (file, sides, latest) in
        [("a/ashann_401_401", 8, "65"), ("b/ashann_401_601", 8, "100"), ("c/ashann_401_701", 6, "65")]
    {
        course.write(&format!("{file}_Die.java"), die(sides, 0));
        course.regrade(&[&file[..1]]).success();
        assert_eq!(course.grades(&["score"])[0], latest, "{file}");
    }
}

#[test]
fn an_extension_after_counted_days_is_a_question() {
    let course = canvas_class("ashann_LATE_401_501_Die.java");
    course.append("401,days_late,2,\n401,extension,2,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"])[0], "39,true");
}
