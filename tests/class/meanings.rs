//! Questions about what students' words mean.

use predicates::str::contains;

use crate::common::{check, edited, in_package, racecheck};
use crate::course::Course;
use crate::review::eventually;
use crate::served::Served;

/// Ann and Bo say "Glory" for a win and "Ruin" for a loss, Cy has them the wrong way round, and Di uses known words.
fn class() -> Course {
    let course = Course::new();
    let solution = std::fs::read_to_string(in_package("fixtures/assignments/craps/Solution.java")).unwrap();
    let verdicts =
        [r#""Glory!" : "Ruin.""#, r#""GLORY" : "ruin...""#, r#""Ruin!" : "Glory!""#, r#""You won" : "You lost""#];
    for (student, words) in ["ann", "bo", "cy", "di"].into_iter().zip(verdicts) {
        let source = edited(solution.clone(), &[(r#""You win" : "You lose""#, words)]);
        course.write(&format!("download/{student}/Solution.java"), source);
    }
    course.grade(&["--spec", "craps"]).success();
    course
}

fn scores(course: &Course) -> Vec<String> {
    course.column("out/grades.csv", "score")
}

#[test]
fn words_are_asked_about_once_and_the_answer_regrades_all_who_use_them() {
    let course = class();
    let asked = course.table("out/review.csv");
    let asked =
        Vec::from_iter(asked.iter().map(|row| ["student", "name", "item"].map(|column| &*row[column]).join(" ")));
    assert_eq!(asked, ["* glory means", "* ruin means"]);
    assert_eq!(scores(&course), ["", "", "", "100"]);

    course.edit("out/review.csv", "glory,means,", "glory,means,sometimes");
    course.regrade(&[]).code(2).stderr(contains("win, lose or nothing"));
    course.edit("out/review.csv", "sometimes", "Win");
    course.edit("out/review.csv", "ruin,means,", "ruin,means,lose");
    course.regrade(&[]).success().stdout(contains("3 submissions checked"));
    assert_eq!(scores(&course), ["100", "100", "80", "100"]);
    assert!(course.read("out/students/cy/report.txt").contains("took \"glory\" to mean win"));
    course.regrade(&[]).success().stdout(contains("0 submissions checked"));

    let learn =
        |more: &[&str]| racecheck().current_dir(course.path("")).args(["spec", "learn", "out"]).args(more).assert();
    learn(&[]).code(2).stderr(contains("--into"));
    course.write("ours.toml", "# Our own.\nextends = \"craps\"\n\n[means]\n\"Glory!\" = \"lose\"\n");
    learn(&["--into", "ours.toml"]).success();
    assert_eq!(
        course.read("ours.toml"),
        "# Our own.\nextends = \"craps\"\n\n[means]\n\"Glory!\" = \"win\"\nruin = \"lose\"\n"
    );
    assert_eq!(
        check(&course.path("download/bo"), &["--spec", course.path("ours.toml").to_str().unwrap()])["score"],
        100
    );
}

#[test]
fn an_answer_on_the_review_page_regrades_and_can_be_withdrawn() {
    let course = class();
    let served = Served::start(&course.path("out"));
    served.save(&served.form("findings", "means glory"), &[("value", "win")]);
    served.save(&served.form("student?id=bo", "means ruin"), &[("value", "lose")]);
    eventually("all three are graded", || scores(&course) == ["100", "100", "80", "100"]);
    assert!(!served.page("findings").contains("does not know"));

    served.save(&served.form("findings", "means lose"), &[]);
    eventually("they wait again", || scores(&course)[..2] == ["", ""]);
    assert_eq!(course.column("out/review.csv", "name")[0], "ruin");
}
