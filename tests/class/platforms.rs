//! The platforms' odd corners: teams, reserved titles and workbooks.

use std::io::Write;

use predicates::str::contains;

use crate::course::{Course, DUE, PDF, die};
use crate::owners::{SENT, course, worksheet};

const DIE: [&str; 4] = ["--spec", "loaded-die", "--gradebook", "book.csv"];

#[test]
fn moodle_teams_are_known_by_their_exact_names() {
    let teams = ["Team 1.1", "Team 11", "Default group", "Di D", "Di D", "R&D_2"];
    let names = ["Ann A", "Bo B", "Cy C", "Di D", "Ed E", "Flo F"];
    let people = Vec::from_iter((0..6).map(|at| (at as u32 + 1, names[at], SENT, teams[at])));
    let course = course(&[], &worksheet(&people));
    for (seed, (folder, sides)) in
        [("Team 1.1_7", 8), ("Team 11_8", 6), ("Default group", 8), ("Di D_4", 6), ("RD 2_9", 8)]
            .into_iter()
            .enumerate()
    {
        course.write(&format!("download/{folder}_assignsubmission_file/Die.java"), die(sides, seed));
    }
    for done in [course.grade(&DIE), course.regrade(&[])] {
        done.success();
        assert_eq!(course.column("out/upload.csv", "Grade"), ["100", "65", "100", "65", "65", "100"]);
    }
}

#[test]
fn in_the_older_moodle_layout_teammates_are_no_copies() {
    let book = worksheet(&[(1, "Ann A", SENT, "Team-1"), (2, "Bo B", SENT, "Team-1"), (3, "Cy C", SENT, "Team-2")]);
    let course = course(&[], &book);
    let hand_in = |folder: &str| course.write(&format!("download/{folder}_assignsubmission_file_/Die.java"), die(8, 0));
    ["Team-1-Ann A_1", "Team-1-Bo B_2"].into_iter().for_each(hand_in);
    for options in [&DIE[..2], &DIE] {
        course.grade(options).success();
        assert_eq!(course.grades(&["needs_review"])[..2], ["false"; 2]);
    }
    hand_in("Team-2-Cy C_3");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["needs_review"]), ["true"; 3]);
}

#[test]
fn a_canvas_column_keeps_no_heading_that_its_importer_drops() {
    let course =
        course(&["ashann_401_5_a.pdf"], "Student,ID,SIS Login ID,Dice Final Points (9)\n\"Ash, Ann\",401,ann,\n");
    course.decide("401,total,80,");
    course.grade(&["--gradebook", "book.csv", "--overrides", "mine.csv"]).success().stderr(contains("Canvas drops"));
    for upload in ["out/upload.csv", "out/upload-column.csv"] {
        assert_eq!(course.column(upload, "Dice Final-Points (9)"), ["80"]);
    }
}

#[test]
fn a_brightspace_program_is_late_only_by_its_own_files() {
    let course = Course::new();
    for (seed, (student, second)) in [("1-9 - Ann A", "run.png"), ("2-9 - Bo B", "Notes.java")].into_iter().enumerate()
    {
        course.write(&format!("download/{student} - Dec 12, 2024 1157 PM/Die.java"), die(8, seed));
        course.write(&format!("download/{student} - Dec 13, 2024 1201 AM/{second}"), "class Notes {}");
    }
    course.grade(&[DIE[0], DIE[1], DUE[0], DUE[1]]).success();
    assert_eq!(course.grades(&["score", "needs_review"]), ["100,false", "80,true"]);
}

/// A workbook of three sheets, the first hidden. A cell that starts with `=` is a number, with `@` a date, and with `%`
/// a percentage.
fn workbook(hidden: &[&[&str]], rows: &[&[&str]], more: &[&[&str]]) -> Vec<u8> {
    let cell = |text: &&str| match text.split_at(text.len().min(1)) {
        ("=", number) => format!("<c><v>{number}</v></c>"),
        ("@", days) => format!("<c s=\"1\"><v>{days}</v></c>"),
        ("%", share) => format!("<c s=\"2\"><v>{share}</v></c>"),
        _ => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let sheet = |rows: &[&[&str]]| {
        let rows = rows.iter().map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell))));
        format!("<worksheet><sheetData>{}</sheetData></worksheet>", String::from_iter(rows))
    };
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: u32| format!("<Relationship Id=\"r{id}\" Type=\"{kind}/worksheet\" Target=\"worksheets/{id}.xml\"/>");
    let sheets = "<sheets><sheet name=\"a\" state=\"hidden\" r:id=\"r1\"/><sheet name=\"b\" r:id=\"r2\"/>\
        <sheet name=\"c\" r:id=\"r3\"/></sheets>";
    let top = format!(
        "<Relationships><Relationship Id=\"r\" Type=\"{kind}/officeDocument\" Target=\"xl/workbook.xml\"/></Relationships>"
    );
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", top),
        ("xl/workbook.xml", format!("<workbook xmlns:r=\"{kind}\">{sheets}</workbook>")),
        (
            "xl/_rels/workbook.xml.rels",
            format!("<Relationships>{}</Relationships>", String::from_iter((1..=3).map(link))),
        ),
        (
            "xl/styles.xml",
            "<styleSheet><cellXfs><xf numFmtId=\"0\"/><xf numFmtId=\"14\"/><xf numFmtId=\"9\"/></cellXfs></styleSheet>"
                .into(),
        ),
        ("xl/worksheets/1.xml", sheet(hidden)),
        ("xl/worksheets/2.xml", sheet(rows)),
        ("xl/worksheets/3.xml", sheet(more)),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn workbooks_are_read_as_their_visible_sheets_show_them() {
    let course = Course::new();
    course.hand_in("1207", "2024-12-13-10-00-00", PDF);
    let (columns, decisions) = (["Username", "Quiz", "Race /20"], ["Student", "Item", "Value"]);
    let book =
        workbook(&[&columns, &["=1207", "=1"]], &[&["Fall term"], &columns, &["=1207", "%0.85"]], &[&columns, &["=9"]]);
    course.write("book.xlsx", book);
    let rows = |last: &[&str]| {
        workbook(
            &[&decisions, &["=1207", "total", "=1"]],
            &[&decisions, &["=1207", "raw_score", "%0.875"]],
            &[&decisions, last],
        )
    };
    course.write("out/review.xlsx", rows(&["=1207", "extension", "@45639"]));
    course.grade(&["--gradebook", "book.xlsx", "--due", "2024-12-12"]).success().stderr(contains("sheet \"c\""));
    assert_eq!(course.read("out/upload.csv"), "\u{feff}Fall term,,\nUsername,Quiz,Race /20\n1207,85%,17.5\n");
    course.write("out/review.xlsx", rows(&["=1207", "adjust", "%-0.1"]));
    course.regrade(&[]).code(2).stderr(contains("sheet \"c\", row 2: adjust takes points, since a percentage"));
}

#[test]
fn a_worksheets_lateness_stays_with_the_attempt_that_it_came_with() {
    let book = |status: &str| worksheet(&[(5, "Ann A", &format!("{SENT}{status}"), "")]);
    let course = course(&[], &book(""));
    course.write("download/Ann A_5_assignsubmission_file/Die.java", die(8, 0));
    course.grade(&DIE).success();
    course.write("late/Ann A_5_assignsubmission_file/Die.java", die(8, 1));
    course.write("late.csv", book(" - 3 hours late"));
    course.regrade(&["late", "--gradebook", "late.csv"]).success();
    assert_eq!(course.grades(&["score"]), ["80"]);
    course.grade(&DIE).success();
    assert_eq!(course.grades(&["score"]), ["80"]);
    assert!(course.read("out/review.csv").contains("unlike the one that came with the work"));
}

#[test]
fn a_decision_about_a_teams_folder_is_a_question_for_its_members() {
    let course = course(&[], &worksheet(&[(1, "Ann A", SENT, "Red"), (2, "Bo B", SENT, "Red")]));
    course.write("download/Red_7_assignsubmission_file/Die.java", die(8, 0));
    course.grade(&DIE[..2]).success();
    assert_eq!(crate::served::Served::start(&course.path("out")).decide("7", "total", "40").status, 303);
    course.regrade(&DIE[2..]).success();
    assert_eq!(course.grades(&["student", "needs_review"]), ["1,true", "2,true"]);
}
