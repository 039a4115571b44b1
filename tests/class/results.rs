//! Nothing is lost, and nothing is graded twice.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use predicates::prelude::*;
use predicates::str::contains;

use crate::course::{A_DAY_LATE, Course, DUE, ON_TIME, PDF, correct, faulty};

#[test]
fn a_killed_run_resumes_and_ends_with_the_same_files() {
    let course = Course::new();
    (0..4).for_each(|seed| course.hand_in(&format!("s{seed}"), ON_TIME, &faulty(seed)));
    let inputs = course.snapshot("download");
    course.command(&["download", "--out", "whole"]).assert().success();

    let mut command = course.command(&["download", "--out", "out", "--jobs", "1"]);
    let mut run = command.stdout(Stdio::null()).spawn().unwrap();
    let has_a_report = || fs::read_dir(course.path("out/.racecheck/reports")).is_ok_and(|mut all| all.next().is_some());
    while !has_a_report() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(2));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(!course.path("out/grades.csv").exists(), "the run was over before the kill");

    course.grade(&[]).success().stdout(predicate::str::is_match("[123] submissions? checked").unwrap());
    assert!(course.snapshot("out") == course.snapshot("whole"));
    assert!(course.snapshot("download") == inputs);
}

#[test]
fn only_what_changed_is_graded_again() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &correct(0));
    course.hand_in("bo", ON_TIME, &faulty(1));
    course.grade(&DUE).success().stdout(contains("2 submissions checked"));
    let first = course.snapshot("out");

    course.grade(&DUE).success().stdout(contains("0 submissions checked"));
    assert!(course.snapshot("out") == first);

    course.hand_in("bo", A_DAY_LATE, &correct(1));
    course.grade(&DUE).success().stdout(contains("1 submission checked"));
    assert_eq!(course.grades(&["score"]), ["100", "80"]);

    course.write("mine.toml", "extends = \"csc221\"\n");
    course.grade(&["--spec", "mine.toml"]).success();
    course.write("mine.toml", "extends = \"csc221\"\n[late]\npercent_per_day = 10\n");
    course.grade(&[DUE[0], DUE[1], "--spec", "mine.toml"]).success().stdout(contains("0 submissions checked"));
    assert_eq!(course.grades(&["score"]), ["100", "90"]);
    course.write("mine.toml", "extends = \"csc221\"\n[output]\ntie = \"Dead heat\"\n");
    // Both of Bo's attempts are checked, to tell which scores more.
    course.grade(&["--spec", "mine.toml"]).success().stdout(contains("3 submissions checked"));
}

#[cfg(unix)]
#[test]
fn another_build_or_jdk_does_not_use_the_stored_reports() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &correct(0));
    course.grade(&[]).success();
    let arguments = ["download", "--out", "out"];

    // This JDK cannot run, so only a stored report would let the command pass.
    ["bin/java", "bin/javac"].into_iter().for_each(|tool| course.write(&format!("jdk/{tool}"), ""));
    course.write("jdk/release", "JAVA_VERSION=\"99\"\n");
    course.command(&arguments).env("JAVA_HOME", course.path("jdk")).assert().code(3);
    course.grade(&[]).success();

    // A copy made by this process could still be open for writing in another test's child.
    let other = course.path("racecheck");
    Command::new("cp").arg(env!("CARGO_BIN_EXE_racecheck")).arg(&other).assert().success();
    let done = Command::new(other).current_dir(course.path("")).arg("grade").args(arguments).assert();
    done.success().stdout(contains("1 submission checked"));
}

#[test]
fn without_a_jdk_nobody_gets_a_grade() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &correct(0));
    let mut command = course.command(&["download", "--out", "out"]);
    command.env_clear().env("HOME", course.path("")).env("RACECHECK_JDK_FOLDERS", course.path("none"));
    command.assert().code(3).stderr(contains("no JDK"));
    assert!(!course.path("out/grades.csv").exists());
}

#[test]
fn a_damaged_stored_report_is_made_again() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &correct(0));
    course.grade(&[]).success();
    for path in course.snapshot("out/.racecheck/reports").keys() {
        course.write(&format!("out/.racecheck/reports/{}", path.display()), "{");
    }
    course.grade(&[]).success().stdout(contains("1 submission checked"));
    course.grade(&["--regrade"]).success().stdout(contains("1 submission checked"));
    course.edit("out/.racecheck/ledger", "\"format\":2", "\"format\":3");
    course.grade(&[]).code(2).stderr(contains("format 3"));
}

#[test]
fn stale_results_go_and_a_persons_files_stay() {
    let course = Course::new();
    course.write("download/ann.java", correct(0));
    course.write("download/bo.java", PDF);
    course.write("book.csv", "student,score\nann,\n");
    course.write("out/notes.txt", "mine");
    course.grade(&["--gradebook", "book.csv"]).success();
    course.write("out/students/ann/remarks.txt", "mine");
    course.edit("out/grades.csv", "no-program", "seen");

    fs::remove_file(course.path("download/ann.java")).unwrap();
    let done = course.grade(&[]).success().stdout(contains("removed:\n  - ann"));
    done.stderr(contains("grades.csv was edited by hand").and(contains("upload.csv of an earlier run")));
    let left = course.snapshot("out");
    let named = |part: &str| Vec::from_iter(left.iter().filter(|(path, _)| path.to_str().unwrap().contains(part)));
    assert_eq!(named("ann").len(), 1);
    assert!(named("upload.").is_empty() && named("reports").is_empty());
    assert_eq!([course.read("out/notes.txt"), course.read("out/students/ann/remarks.txt")], ["mine", "mine"]);
    assert!(String::from_utf8_lossy(named("grades-edited-")[0].1).contains("seen"));
}

#[test]
fn the_results_folder_never_changes_an_input_or_a_strangers_file() {
    let course = Course::new();
    course.write("download/ann/a.java", PDF);
    course.write("download/bo/a.java", PDF);
    course.write("site/index.html", "mine");
    let into = |out: &str| course.command(&["download", "--out", out]).assert();
    into("download").code(2).stderr(contains("would change the input"));
    into("download/ann").code(2).stderr(contains("did not write"));
    into("site").code(2).stderr(contains("index.html"));
    into("site/index.html").code(2).stderr(contains("not a folder"));
    for _ in 0..2 {
        into("download/results").success().stdout(contains("2 students").and(contains("nobody").not()));
    }
    course.write("book.csv", "student,score\nann,\n");
    course.grade(&["--gradebook", "book.csv"]).success();
    course.grade(&["--gradebook", "out/upload.csv"]).code(2).stderr(contains("would change the input"));
}

#[test]
fn no_submission_stops_the_class() {
    let course = Course::new();
    course.write("download/ann.java", correct(0).replace("TortoiseAndHare", &"T".repeat(300)));
    course.write("download/bo/new/TortoiseAndHare.java", correct(1));
    course.write("download/bo/old/TortoiseAndHare.java", faulty(1));
    course.write("download/cy.zip", "PK\x03\x04");
    course.grade(&[]).success();
    assert_eq!(course.grades(&["student"]), ["ann", "bo", "cy"]);
    for source in course.table("out/sources/info.csv") {
        assert!(course.read(&format!("out/sources/{}", source["filename"])).contains("printPositions"));
    }
    let review = course.read("out/review.csv");
    assert!(review.contains("more than one version") && review.contains("damaged"), "{review}");
}

#[test]
fn a_second_run_at_once_is_refused() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.grade(&[]).success();
    let lock = fs::File::open(course.path("out/.racecheck/lock")).unwrap();
    lock.lock().unwrap();
    course.grade(&[]).code(2).stderr(contains("another racecheck"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_progress() {
    use std::io::Read;

    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = openpt(flags).unwrap();
    unlockpt(&screen).unwrap();
    let mut command = course.command(&["download", "--out", "out"]);
    command.env("TERM", "xterm").stderr(ioctl_tiocgptpeer(&screen, flags).unwrap()).assert().success();
    drop(command);
    let mut shown = Vec::new();
    // The end of a terminal's output is an error.
    fs::File::from(screen).read_to_end(&mut shown).ok();
    assert!(String::from_utf8_lossy(&shown).contains("1/1"), "{}", shown.escape_ascii());
}

#[test]
fn one_submission_is_no_class() {
    let course = Course::new();
    course.write("download", correct(0));
    course.grade(&[]).code(2).stderr(contains("racecheck check"));
}
