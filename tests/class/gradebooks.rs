//! Gradebooks come back as they were, but for the cells filled. The scores here are set by an override.

use predicates::str::contains;

use crate::course::{Course, ON_TIME, PDF};

const ARGUMENTS: [&str; 4] = ["--gradebook", "book.csv", "--overrides", "mine.csv"];

/// The student `id` has 87.5, and any others are undecided.
fn course(id: &str, files: &[&str]) -> Course {
    let course = Course::new();
    files.iter().for_each(|file| course.write(&format!("download/{file}"), PDF));
    if files.is_empty() {
        course.hand_in(id, ON_TIME, PDF);
        course.hand_in("bo", ON_TIME, PDF);
    }
    course.write("mine.csv", format!("student,item,value,comment\n{id},total,87.5,<b>Très bien\n"));
    course
}

/// `§` marks the cell, which holds `before` and must come back as `after`. The book is saved in Windows-1252.
#[track_caller]
fn fills(course: &Course, book: &str, [before, after]: [&str; 2], more: &[&str]) -> assert_cmd::assert::Assert {
    let saved = |cell| encoding_rs::WINDOWS_1252.encode(&book.replace('§', cell)).0.into_owned();
    course.write("book.csv", saved(before));
    let done = course.grade(&[&ARGUMENTS, more].concat()).success();
    let upload = std::fs::read(course.path("out/upload.csv")).unwrap();
    assert_eq!(upload.escape_ascii().to_string(), saved(after).escape_ascii().to_string());
    done
}

#[test]
fn blackboard_books_as_spreadsheets_save_them() {
    let course = course("007", &[]);
    let book = "Last Name,Username,Total [Total Pts: up to 200 Score] |1,Lab [Total Pts: 100 Score] |2,\
                Assignment 2 [Total Pts: 100] |3\r\nNúñez,007,1,2,§\r\nB,bo,,,Needs Grading\r\n";
    fills(&course, book, ["Needs Grading", "87.5"], &[]).stdout(contains("undecided:\n  - BO (bo)")).stderr("");
    fills(&course, book, ["70", "87.5"], &["--replace-grades"]).stdout(contains("007: 70 to 87.5"));
    fills(&course, book, ["70", "70"], &[]).stdout(contains("graded already"));
    fills(&course, &book.replace("007", "7"), ["", "87.5"], &[]).stderr(contains("leading zeros"));
    fills(&course, &book.replace(',', ";"), ["", "87,5"], &[]);
    fills(&course, &book.replace(',', ";").replace(";1;", ";1.5;"), ["", "87.5"], &[]);
    fills(&course, &format!("Fall term\r\n\r\n{book},,,,\r\n").replace("100]", "20]"), ["", "17.5"], &[]);
    fills(&course, "Gebruikersnaam\tOpdracht [Totaal: 10,00 Score] |3\n007\t§", ["", "8,75"], &[]);
    fills(&course, &book.replace("100]", "100 Letter]"), ["", "87.5"], &[]).stderr(contains("not shown as a score"));
    fills(&course, &format!("{book}X,007,,,\r\n"), ["", ""], &[]).stdout(contains("in several rows"));
}

#[test]
fn canvas_books_keep_their_special_rows() {
    let course = course("12", &["exampleann_12_9_a.pdf", "bo_13_10_a.pdf"]);
    let book = "Student,ID,SIS User ID,SIS Login ID,Section,Lab (8),Race (9),Current Score\n\
                ,,,,,,Manual Posting,\n    Points Possible,,,,,5.00,50.00,(read only)\n\
                \"Example, Ann\",12,13,,S,4,§,80\nBo,13,12,,S,,EX,\nCy,14,,,S,,,\n";
    for column in ["race", "9", "Race (9)"] {
        fills(&course, book, ["", "43.75"], &["--column", column]).stdout(contains("excused:\n  - Bo (13)"));
    }
    assert_eq!(course.grades(&["name", "status"]), ["Example, Ann,graded", "Bo,excused", "Cy,absent"]);
    fills(&course, book, ["", "8.75"], &["--column", "race", "--out-of", "10"]);
    course.grade(&ARGUMENTS).code(2).stderr(contains("--column")).stderr(contains("\"Lab (8)\", \"Race (9)\""));
}

#[test]
fn moodle_worksheets_in_any_language() {
    let course = course("12", &["Ann_12_assignsubmission_file/a.pdf"]);
    let english = "Identifier,\"Full name\",Status,Grade,\"Maximum Grade\",\"Grade can be changed\",\"Feedback comments\"\n\
                   \"Participant 12\",Ann,Submitted,§,100.00,Yes,\n";
    fills(&course, english, ["", "87.5"], &[]);
    fills(&course, &english.replace("Yes", "No"), ["", ""], &[]).stdout(contains("locked"));
    course.write("mine.csv", "student,item,value\n12,raw_score,87.5\n");
    fills(&course, &english.replace("Submitted", "Submitted late"), ["", "87.5"], &["--no-hold"])
        .stdout(contains("Filled, but marked for review:\n  - Ann (12)"));
    assert_eq!(course.table("out/review.csv")[0]["item"], "days_late");
    let french = "Identifiant,\"Nom complet\",Statut,Note,\"Note maximale\",Modifiable,\"Dernière modification\"\n\
                  Participant12,Ann,Remis,§,\"20,00\",Oui,\"jeudi 12 décembre 2024, 13:22\"\n";
    fills(&course, french, ["", "\"17,5\""], &[]);
}

#[test]
fn a_plain_folder_matches_whichever_column_names_it() {
    let course = course("ann", &["ann.java"]);
    fills(&course, "ID,Login,Grade (out of 10)\n1,Ann,§\n", ["", "8.75"], &[]).stdout(contains("on \"Login\""));
    fills(&course, "Who,HW 1,HW 2\nann,1,§\n", ["", "87.5"], &["--column", "hw2"]).stdout(contains("names no total"));
    fills(&course, "Who,Due 12/10\nann,§\n", ["", "87.5"], &["--column", "Due 12/10"]);
    fills(&course, "Who,Race /20\nann,§\nAverage,3\n---,\n", ["", "17.5"], &[]);
    assert_eq!(course.grades(&["student"]), ["ann"]);
}

#[test]
fn feedback_is_text_and_follows_the_instructors_own() {
    let course = course("ann", &[]);
    let header = "Username,Assignment 2 [Total Pts: 100 Score] |3,Grading Notes,Notes Format,Feedback to Learner,Feedback Format";
    course.write("book.csv", format!("{header}\nann,,private,,\"Hello, \"\"Ann\"\"\",\nbo,,,,,\n"));
    course.grade(&[&ARGUMENTS[..], &["--feedback"]].concat()).success();
    let rows = course.table("out/upload.csv");
    let feedback = &rows[0]["Feedback to Learner"];
    assert!(feedback.starts_with("Hello, \"Ann\"<pre") && feedback.contains("&#60;b&#62;Tr&#232;s"), "{feedback}");
    assert_eq!([&rows[0]["Grading Notes"], &rows[0]["Feedback Format"]], ["private", "SMART_TEXT"]);
    assert_eq!(rows[1]["Feedback to Learner"], "");

    let first = course.read("out/upload.csv");
    course.write("book.csv", &first);
    course.grade(&[&ARGUMENTS[..], &["--feedback"]].concat()).success();
    assert_eq!(course.read("out/upload.csv"), first);
    fills(&course, "Username,Assignment 2 |3\nann,§\n", ["", "87.5"], &["--feedback"]).stderr(contains("no feedback"));
}

#[test]
fn a_wrong_gradebook_stops_the_run_before_it_starts() {
    let course = course("ann", &[]);
    let cases: [(&[u8], &str); 4] = [
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "binary Excel workbook"),
        (b"Username,A [Total Pts: 100] |3\nzed,\n", "none of the students"),
        (b"Username,A [Total Pts: 1.000] |3\nann,\n", "--out-of"),
        (b"Username,Email\nann,\n", "no grade column"),
    ];
    for (book, cause) in cases {
        course.write("book.csv", book);
        course.grade(&ARGUMENTS).code(2).stderr(contains(cause));
    }
    assert!(!course.path("out").exists());
}
