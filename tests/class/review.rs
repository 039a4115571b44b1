//! `racecheck review`, used through its own forms.

use std::io::{Cursor, Read};
use std::time::{Duration, Instant};

use predicates::str::contains;

use crate::course::{A_DAY_LATE, Course, DUE, ON_TIME, PDF, faulty};
use crate::served::Served;

/// Ann and Bo hand in PDFs, Bo a day late, and Cy nothing.
fn class_of_pdfs() -> (Course, Served) {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, PDF);
    course.hand_in("bo", A_DAY_LATE, PDF);
    course.write("book.csv", "Username,Lab,Race /50\nann,1,\nbo,2,\ncy,3,\n");
    course.grade(&[DUE[0], DUE[1], "--gradebook", "book.csv", "--column", "Race /50"]).success();
    let served = Served::start(&course.path("out"));
    (course, served)
}

fn column(served: &Served, query: &str, name: &str) -> Vec<String> {
    let table = served.page(&format!("download?{query}"));
    let rows = csv::Reader::from_reader(table.as_bytes()).into_deserialize::<crate::course::Record>();
    rows.map(|row| row.unwrap()[name].clone()).collect()
}

fn scores(served: &Served) -> Vec<String> {
    column(served, "file=grades", "score")
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never came true: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn the_queue_is_worked_through_to_an_upload_and_a_zip() {
    let (course, served) = class_of_pdfs();
    let next =
        served.save(&served.form("student?id=ann", "answer-total"), &[("value", "80"), ("comment", "From your PDF.")]);
    assert_eq!(next, "student?id=bo&show=queue");
    let next = served.save(&served.form(&next, "answer-raw_score"), &[("value", "50")]);
    assert_eq!(served.save(&served.form(&next, "Accept as it stands <"), &[]), "?show=queue");
    assert!(served.page("").contains("Nothing needs you"));
    assert_eq!(served.page("download?file=upload"), "Username,Lab,Race /50\nann,1,40\nbo,2,20\ncy,3,\n");
    assert!(!served.page("download?file=column").contains("Lab"));
    eventually("the folder follows", || course.column("out/upload.csv", "Race /50") == ["40", "20", ""]);

    // New work puts Ann's score in doubt, so it is held until it is confirmed.
    let old_form = served.form("student?id=ann", "any-item");
    course.hand_in("ann", "2024-12-12-11-00-00", PDF);
    course.regrade(&[]).success().stdout(contains("Applied 3 decisions from the review page"));
    assert_eq!(served.submit(&old_form, &[("item", "total"), ("value", "1")]).status, 409);
    assert_eq!(column(&served, "file=upload", "Race /50"), ["", "20", ""]);
    assert_eq!(column(&served, "file=upload&unreviewed=true", "Race /50"), ["40", "20", ""]);
    let zip = || zip::ZipArchive::new(Cursor::new(served.get("download?file=reports").body)).unwrap();
    assert_eq!(zip().len(), 2);
    served.save(&served.form("student?id=ann", "answer-total"), &[("value", "ok"), ("comment", "Still.")]);
    assert_eq!(column(&served, "file=upload", "Race /50"), ["40", "20", ""]);
    let mut report = String::new();
    zip().by_name("ANN (ann).txt").unwrap().read_to_string(&mut report).unwrap();
    assert!(report.contains("80 / 100") && report.contains("Still."), "{report}");
}

#[test]
fn one_decision_settles_everyone_who_has_it_and_can_be_undone() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &faulty(0));
    course.hand_in("bo", ON_TIME, &faulty(1));
    ["cy", "di"].iter().for_each(|user| course.hand_in(user, ON_TIME, PDF));
    course.grade(&[]).success();
    let served = Served::start(&course.path("out"));
    served.save(&served.form("findings", "constant-not-final"), &[]);
    assert_eq!(scores(&served), ["100", "100", "", ""]);
    assert_eq!(served.decide("ann", "TortoiseAndHare.java:3", "").status, 422);
    served.save(
        &served.form("student?id=ann", "line-comment"),
        &[("item", "TortoiseAndHare.java:3"), ("comment", "Neat.")],
    );
    eventually("the report follows", || course.read("out/students/ann/report.txt").contains("Neat."));
    served.save(&served.form("decisions", "waive"), &[]);
    assert_eq!(scores(&served), ["97", "97", "", ""]);

    let listed = |query: &str| served.page(&format!("?show=all&{query}")).matches(" data-row").count();
    assert_eq!(
        ["q=", "q=B%C3%96", "q=max_moves+final", "rule=constant-not-final", "q=zed"].map(listed),
        [4, 1, 2, 2, 0]
    );
    let findings = served.page("findings");
    let question =
        findings.split("href=\"./").find_map(|rest| rest.split('"').next().filter(|link| link.starts_with("?why")));
    let together = served.form(question.unwrap(), "any-item");
    served.save(&together, &[("item", "total"), ("value", "10")]);
    assert_eq!(scores(&served), ["97", "97", "10", "10"]);
    assert_eq!(served.submit(&together, &[("item", "total"), ("value", "20")]).status, 409);
    served.save(&served.form("", "Undo"), &[]);
    served.save(&served.form("decisions", "waive"), &[]);
    assert_eq!(scores(&served), ["100", "100", "", ""]);

    let run = served.submit(&served.form("student?id=ann", "id=\"run\""), &[("scenario", "tie")]).text();
    assert!(run.contains("It's a tie"), "{run}");
    assert!(served.page("copies").contains("row match"));
}

#[test]
fn a_mended_copy_is_graded_only_once_it_is_accepted() {
    let course = Course::new();
    course.hand_in("ann", A_DAY_LATE, &faulty(0).replace("OFF !!!!!\");", "OFF !!!!!\")"));
    course.grade(&DUE).success();
    let served = Served::start(&course.path("out"));
    assert!(scores(&served)[0].parse::<f64>().unwrap() < 50.0);
    assert!(served.page("student?id=ann").contains("it compiles, and earns 97 of 100"));
    served.save(&served.form("student?id=ann", "Grade the mended copy"), &[]);
    assert_eq!(scores(&served), ["77.6"]);
    assert!(served.page("").contains("Nothing needs you"));
    assert!(served.page("report?id=ann").contains("graded a copy that compiles"));
    served.save(&served.form("findings", "constant-not-final"), &[]);
    drop(served);
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "needs_review"]), ["80,false"]);
}

#[test]
fn two_tabs_two_servers_and_a_kill_lose_nothing() {
    let (course, served) = class_of_pdfs();
    let other = Served::start(&course.path("out"));
    let tab = served.form("student?id=ann", "any-item");
    assert_eq!(other.decide("ann", "raw_score", "50").status, 303);
    assert!(served.submit(&tab, &[("item", "raw_score"), ("value", "60")]).text().contains("another tab"));
    for _ in 0..2 {
        served.save(&tab, &[("item", "adjust"), ("value", "+2")]);
    }
    assert_eq!(scores(&other)[0], "52");
    std::thread::scope(|scope| {
        for (number, server) in [&served, &other].into_iter().cycle().take(12).enumerate() {
            let tab = &tab;
            scope.spawn(move || {
                server.save(tab, &[("item", "adjust"), ("value", "+1"), ("comment", &format!("No. {number}"))])
            });
        }
    });
    drop((served, other));
    let _served = Served::start(&course.path("out"));
    eventually("the folder catches up", || course.grades(&["score"])[0] == "64");
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_folder_up_to_date() {
    let (course, mut served) = class_of_pdfs();
    assert_eq!(served.decide("ann", "total", "80").status, 303);
    let process = rustix::process::Pid::from_child(&served.process);
    rustix::process::kill_process(process, rustix::process::Signal::INT).unwrap();
    assert_eq!(served.process.wait().unwrap().code(), Some(130));
    assert_eq!(course.column("out/upload.csv", "Race /50"), ["40", "", ""]);
}

#[test]
fn the_page_and_the_review_files_share_their_decisions() {
    let (course, served) = class_of_pdfs();
    assert_eq!(served.decide("bo", "excuse", "").status, 303);
    eventually("Bo's question is gone", || course.column("out/review.csv", "student") == ["ann", "cy"]);
    course.edit("out/review.csv", "ann,ANN,total,,", "ann,ANN,total,lots,");
    assert!(served.get("").text().contains("review.csv"));
    course.edit("out/review.csv", "lots", "70");
    assert_eq!(scores(&served)[0], "70");
    assert_eq!(served.decide("ann", "total", "75").status, 303);
    assert_eq!(scores(&served)[0], "75");
    served.save(&served.form("", "Undo"), &[]);
    served.save(&served.form("student?id=ann", "from review.csv"), &[]);
    assert_eq!(scores(&served)[0], "");
    for (item, value, cause) in [
        ("total", "+3", "choose Adjust"),
        ("total", "101", "0 to 100"),
        ("total", "", "a value"),
        ("x", "1", "no item"),
    ] {
        let reply = served.decide("ann", item, value);
        assert!(reply.status == 422 && reply.text().contains(cause), "{}", reply.text());
    }
    drop(served);
    course.edit("out/review.csv", ",70,", ",71,");
    course.regrade(&[]).success();
    assert_eq!(course.grades(&["score", "status"]), ["71,graded", ",excused", ",absent"]);
}

#[test]
fn it_answers_only_its_own_address_key_and_origin() {
    let (course, served) = class_of_pdfs();
    assert!(served.host.starts_with("127.0.0.1:"));
    let (own, key) = (format!("Host: {}", served.host), &served.key);
    let decide = format!("POST /{key}/decide");
    for (start, headers, status) in [
        (format!("GET /{key}/"), own.replace("127.0.0.1", "localhost"), 200),
        ("GET /".into(), own.clone(), 403),
        (format!("GET /{}/", &key[1..]), own.clone(), 403),
        (format!("GET /{key}/"), own.replace("127.0.0.1", "site.example"), 403),
        (decide.clone(), format!("{own}\r\nOrigin: http://site.example"), 403),
        (decide.clone(), format!("{own}\r\nOrigin: http://127.0.0.1"), 403),
        (decide.clone(), format!("{own}\r\nOrigin: null"), 403),
        (format!("GET /{key}/decide"), own.clone(), 405),
        (format!("GET /{key}/../grades.csv"), own.clone(), 404),
    ] {
        let reply =
            served.request(&start, &headers, if start == decide { "student=*&item=adjust&value=1" } else { "" });
        assert!(reply.status == status && reply.head.contains("default-src 'none'"), "{start}: {}", reply.head);
    }
    assert!(!course.path("out/decisions.json").exists());
    assert_ne!(Served::start(&course.path("out")).key, served.key);

    let review = |arguments: &[&str]| {
        crate::common::racecheck().current_dir(course.path("")).arg("review").args(arguments).assert()
    };
    review(&["out", "--port", served.host.rsplit(':').next().unwrap()]).code(2).stderr(contains("another --port"));
    review(&["download"]).code(2).stderr(contains("holds no results"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_of_the_released_version_opens_on_the_page() {
    let course = Course::released("released");
    let (before, upload) = (course.grades(&["score"]), course.read("out/upload.csv"));
    let served = Served::start(&course.path("out"));
    assert_eq!((scores(&served), course.read("out/earlier-upload.csv")), (before, upload));
    assert!(served.page("student?id=bo").contains("Graded from your PDF."));
}
