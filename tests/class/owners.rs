//! Each grade reaches its own student's cell, or a person is asked. The scores here are set by an override.

use predicates::prelude::*;
use predicates::str::contains;

use crate::course::{Course, ON_TIME, PDF, attempt};

pub const SENT: &str = "Submitted for grading";

/// Each file holds a PDF of its own.
pub fn course(files: &[&str], book: &str) -> Course {
    let course = Course::new();
    files.iter().for_each(|file| course.write(&format!("download/{file}"), format!("{PDF}{file}")));
    course.write("book.csv", book);
    course
}

fn upload(course: &Course, rows: &str, column: &str) -> Vec<String> {
    course.decide(rows);
    course.grade(&["--gradebook", "book.csv", "--overrides", "mine.csv"]).success();
    course.column("out/upload.csv", column)
}

pub fn worksheet(people: &[(u32, &str, &str, &str)]) -> String {
    let rows = people
        .iter()
        .map(|(id, name, status, group)| format!("Participant {id},{name},{status},{group},,100.00,Yes,\n"));
    format!(
        "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,Feedback comments\n{}",
        String::from_iter(rows)
    )
}

fn canvas(people: &str) -> String {
    format!("Student,ID,SIS User ID,SIS Login ID,Section,Lab (8),Race (9)\n    Points Possible,,,,,5,100\n{people}")
}

#[test]
fn a_moodle_teams_work_goes_to_its_members() {
    let book =
        worksheet(&[(5, "Ann A", SENT, "Team Red"), (6, "Bo B", SENT, "Team Red"), (7, "Cy C", SENT, "Team Blue")]);
    let course =
        course(&["Team Red_7_assignsubmission_file/red.pdf", "Team Blue_6_assignsubmission_file/blue.pdf"], &book);
    let files = |course: &Course| {
        Vec::from_iter(course.column("out/review.csv", "why").iter().map(|why| why.contains("red.pdf")))
    };
    course.grade(&["--gradebook", "book.csv"]).success();
    assert_eq!(
        (course.grades(&["name"]), files(&course)),
        (["Ann A", "Bo B", "Cy C"].map(String::from).into(), vec![true, true, false])
    );
    course.regrade(&[]).success();
    assert_eq!(files(&course), [true, true, false]);

    // Without the groups, the names disagree, and a person says which rows are whose.
    std::fs::remove_dir_all(course.path("out")).unwrap();
    course.write("book.csv", book.replace("Team Red,", ",").replace("Team Blue,", ","));
    assert_eq!(upload(&course, "7,total,100,\n6,total,96,", "Grade"), ["", "", ""]);
    assert!(course.read("out/review.csv").contains("calls 7 \"\"Team Red\"\", but the gradebook \"\"Cy C\"\""));
    assert_eq!(upload(&course, "7,total,100,\n6,total,96,\n7,row,5 6,\n6,row,7,", "Grade"), ["100", "100", "96"]);
    assert_eq!(course.grades(&["needs_review"]), ["false"; 3]);
}

#[test]
fn names_that_disagree_hold_the_cell_until_confirmed() {
    let course = course(&[], "Last Name,First Name,Username,Race [Total Pts: 100] |3\nExample,Robert,bob,\n");
    for (file, bytes) in attempt("bob", "Bob Example", ON_TIME, Some(("a.pdf", PDF.as_bytes()))) {
        course.write(&format!("download/{file}"), bytes);
    }
    assert_eq!(upload(&course, "bob,total,90,", "Race [Total Pts: 100] |3"), [""]);
    assert_eq!(upload(&course, "bob,total,90,\nbob,row,ok,", "Race [Total Pts: 100] |3"), ["90"]);
}

#[test]
fn a_worksheet_gives_lateness_drafts_and_locks() {
    let late = format!("{SENT} - 2 days 3 hours late");
    let book = worksheet(&[(5, "Ann A", &late, ""), (6, "Bo B", "Draft (not submitted)", "")]);
    let course = course(&["Ann A_5_assignsubmission_file/a.pdf", "Bo B_6_assignsubmission_file/a.pdf"], &book);
    assert_eq!(upload(&course, "5,raw_score,100,", "Grade"), ["40", ""]);
    assert!(course.column("out/review.csv", "why")[0].contains("Does the draft count?"));
    assert_eq!(upload(&course, "5,raw_score,100,\n5,extension,2,\n6,total,50,", "Grade"), ["80", "50"]);

    let german = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Bewertung kann geändert werden\n\
                  Teilnehmer/in5,Ann A,Abgegeben,,\"100,00\",Nein\nTeilnehmer/in6,Bo B,Abgegeben,,\"100,00\",Ja\n";
    course.write("book.csv", german);
    assert_eq!(upload(&course, "5,total,90,\n6,total,50,", "Bewertung"), ["", "50"]);
    course.regrade(&[]).stdout(contains("locked in the gradebook:\n  - Ann A (5)"));
}

#[test]
fn a_report_replaces_the_last_one_even_after_moodle_has_stripped_its_markup() {
    let course = course(&["Ann A_5_assignsubmission_file/a.pdf"], &worksheet(&[(5, "Ann A", SENT, "")]));
    course.decide("5,total,50,");
    let mut cell = "Well tried. Score: 40 / 100  (csc221) Comments 10 / 10 ok".to_owned();
    let tag = regex::Regex::new("<[^>]*>").unwrap();
    for _ in 0..2 {
        course.write("book.csv", worksheet(&[(5, "Ann A", SENT, "")]).replace("Yes,\n", &format!("Yes,\"{cell}\"\n")));
        course.grade(&["--gradebook", "book.csv", "--overrides", "mine.csv", "--feedback"]).success();
        let html = course.column("out/upload.csv", "Feedback comments").remove(0);
        cell = tag.replace_all(&html, "\n").into_owned();
        assert!(cell.starts_with("Well tried.") && cell.matches("(csc221)").count() == 1, "{cell}");
    }
}

#[test]
fn canvas_groups_anonymity_and_its_own_late_policy() {
    let course = course(
        &["team_1_LATE_1234_900_a.pdf"],
        &canvas("\"Example, Ann\",1234,,,S,4,\n\"Sample, Bo\",1235,,,S,3,70\n"),
    );
    course.decide("1234,total,100,");
    let arguments = ["--gradebook", "book.csv", "--overrides", "mine.csv", "--column", "race"];
    course.grade(&arguments).success().stderr(contains("Canvas takes its own penalty"));
    assert_eq!(course.column("out/upload.csv", "Race (9)"), ["100", "100", "70"]);
    assert!(course.column("out/review.csv", "why")[0].contains("team_1 (1234)"));
    let own = "Student,ID,SIS User ID,SIS Login ID,Section,Race (9)\r\n    Points Possible,,,,,100\r\n";
    assert_eq!(course.read("out/upload-column.csv"), format!("{own}\"Example, Ann\",1234,,,S,100\r\n"));
    course.decide("1235,excuse,yes,\n1235,replace,yes,");
    course.regrade(&[]).success();
    assert_eq!(course.column("out/upload.csv", "Race (9)"), ["100", "", "EX"]);

    std::fs::remove_dir_all(course.path("download")).unwrap();
    course.write("download/anon_aB3xY_900_a.pdf", PDF);
    course.grade(&arguments).code(2).stderr(contains("anonymous grading").and(contains("another class").not()));
}

#[test]
fn brightspace_matches_on_names_and_asks_about_namesakes() {
    let column = "Race Points Grade <Numeric MaxPoints:20 Weight:10>";
    let rows = "#1,#aex,Example,Ann,,#\n#2,#bo1,Sample,Bo,,#\n#3,#bo2,Sample,Bo,,#\n";
    let book = format!("OrgDefinedId,Username,Last Name,First Name,{column},End-of-Line Indicator\n{rows}");
    let course = course(
        &["31-44 - Ann Example - Dec 12, 2024 122 PM/a.pdf", "32-44 - Bo Sample - Dec 12, 2024 123 PM/a.pdf"],
        &book,
    );
    assert_eq!(upload(&course, "aex,total,100,\n32,total,50,", column), ["20", "", ""]);
    assert!(course.read("out/review.csv").contains("Bo Sample (bo1), Bo Sample (bo2)"));
    assert_eq!(upload(&course, "31,total,100,\n32,total,50,\n32,row,bo2,", column), ["20", "", "10"]);
    assert_eq!(course.column("out/review.csv", "student"), ["bo1"]);
}

#[test]
fn repositories_are_joined_to_the_gradebook_by_login_or_roster() {
    let course = course(&["race-annx/src/A.java", "race-bo-s/src/A.java"], "Username,Grade\nannx,\nbo-s,\n");
    assert_eq!(upload(&course, "annx,total,100,\nrace-bo-s,total,96,", "Grade"), ["100", "96"]);
    course
        .write("download/classroom_roster.csv", "identifier,github_username\n\"Example, Ann\",annx\nSample Bo,bo-s\n");
    course.write("book.csv", "ID,Name,Grade\n1,Bo Sample,\n2,Ann Example,\n");
    assert_eq!(upload(&course, "annx,total,100,\nbo-s,total,96,", "Grade"), ["96", "100"]);
}

#[test]
fn an_earlier_grade_in_parentheses_is_kept() {
    let course = course(&[], "Username,Race [Total Pts: 100 Score] |77\nann,Needs Grading(88.00)\n");
    course.hand_in("ann", ON_TIME, PDF);
    course.decide("ann,total,50,");
    course
        .grade(&["--gradebook", "book.csv", "--overrides", "mine.csv", "--keep-grades"])
        .stdout(contains("graded already"));
    assert_eq!(course.read("out/upload.csv"), course.read("book.csv"));
}

#[test]
fn an_emailed_file_does_not_take_the_worksheets_lateness() {
    let book = worksheet(&[(5, "Ann A", "Submitted for grading - 2 days late", "")]);
    let course = course(&["Ann A_5_assignsubmission_file/race.pdf"], &book);
    course.grade(&["--gradebook", "book.csv"]).success();
    assert_eq!(course.grades(&["days_late"]), ["3"]);
    course.write("TortoiseAndHare.java", crate::course::correct(0));
    course.regrade(&["TortoiseAndHare.java", "--student", "5", "--submitted", "2024-12-10 09:00"]).success();
    assert_eq!(course.grades(&["days_late", "score", "needs_review"]), [",100,true"]);
    course.regrade(&["--due", "2024-12-12"]).success();
    assert_eq!(course.grades(&["days_late", "score"]), ["0,100"]);
}
