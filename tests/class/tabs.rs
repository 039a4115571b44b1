//! What the review page says will change, and what it refuses from a tab that is out of date.

use crate::common::reference_with;
use crate::course::{Course, ON_TIME, PDF, die, faulty};
use crate::ledger::{OPTIONS, small_class};
use crate::served::Served;

#[test]
fn a_change_to_the_class_is_shown_before_it_is_made() {
    let course = small_class();
    let served = Served::start(&course.path("out"));
    let form = served.form("findings", "fact-odds");
    let proposal = served.submit(&form, &[]).text();
    assert!(proposal.contains("would move 1 grade") && proposal.contains("ANN (ann)</th><td class=\"number\">65<"));
    assert!(!course.path("out/decisions.json").exists());
    served.save(&form, &[]);
    assert!(served.page("").contains("ANN (ann) 65 → 100"));
    served.save(&served.form("", "Undo"), &[]);
    let page = served.page("");
    assert!(page.contains("Undone: The class: waive fact-odds") && page.contains("ANN (ann) 100 → 65"), "{page}");
}

#[test]
fn an_older_tab_overrides_no_comment_and_no_mend() {
    let course = Course::new();
    course.hand_in("ann", ON_TIME, &die(6, 0).replace("; }", " }"));
    course.write("book.csv", "Username,Grade\nann,\n");
    course.grade(&OPTIONS).success();
    let served = Served::start(&course.path("out"));
    let total = [("item", "total"), ("value", "50")];
    let old = served.form("student?id=ann", "any-item");
    served.save(&served.form("student?id=ann", "Grade the mended copy"), &[]);
    assert_eq!(served.submit(&old, &total).status, 409);
    let old = served.form("student?id=ann", "any-item");
    served.save(&old, &[total[0], total[1], ("comment", "See me.")]);
    assert_eq!(served.submit(&old, &total).status, 409);
    assert!(served.page("report?id=ann").contains("See me."));

    let run = served.form("student?id=ann", "id=\"run\"");
    let printed = served.submit(&run, &[("scenario", "ordinary")]).text();
    assert!(printed.starts_with(['1', '2', '3', '4', '5', '6']), "{printed}");
    assert!(served.submit(&run.sent_to("fixes"), &[]).text().contains("fact-odds"));
}

#[test]
fn verdicts_on_pairs_and_notes_stay_private() {
    let course = Course::new();
    ["ann", "bo"].iter().for_each(|user| course.hand_in(user, ON_TIME, &faulty(0)));
    course.hand_in("cy", ON_TIME, &reference_with(&[]));
    course.grade(&[]).success();
    let served = Served::start(&course.path("out"));
    let pair_with = |words: &str| {
        (1..=2).map(|pair| format!("copies?pair={pair}")).find(|page| served.page(page).contains(words)).unwrap()
    };
    served.save(
        &served.form(&pair_with("value=\"copy of bo\""), "verdict-note"),
        &[("value", "no"), ("comment", "Secret.")],
    );
    served.save(&served.form("student?id=bo", "id=\"note\""), &[("comment", "Secret too.")]);
    let reference = pair_with("<h2>The public reference solution");
    served.save(&served.form(&reference, "verdict-note"), &[("value", "yes")]);
    assert!(served.page("student?id=cy").contains("You marked it as a copy of the reference"));
    assert!(served.page("").contains("1 student<") && served.page("student?id=bo").contains("Secret too."));
    drop(served);
    course.regrade(&[]).success();
    for (path, bytes) in course.snapshot("out/students") {
        assert!(!String::from_utf8(bytes).unwrap().contains("Secret"), "{}", path.display());
    }
}

#[test]
fn a_pdf_opens_where_its_score_is_asked_for_and_new_work_shows_its_own() {
    let course = small_class();
    course.hand_in("cy", ON_TIME, PDF);
    course.edit(&format!("download/Assignment 2_cy_attempt_{ON_TIME}.txt"), "CY", "Luz López");
    course.regrade(&[]).success();
    let served = Served::start(&course.path("out"));
    assert!(served.page("student?id=cy").contains(">race.pdf</a>"));
    let file = served.get("file?id=cy&attempt=1&file=1");
    assert!(file.head.contains("content-type: application/pdf") && file.text() == PDF);
    assert!(served.page("?show=all&q=Lopez%2C+Luz").contains("Luz López (cy)"));
    assert_eq!(served.decide("cy", "total", "40").status, 303);
    course.hand_in("cy", "2024-12-12-11-00-00", &die(8, 2));
    course.regrade(&[]).success();
    assert!(served.page("student?id=cy").contains("the work that counts now scores 100"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_address_given_to_the_browser_works_once() {
    use std::os::unix::fs::PermissionsExt;

    let course = small_class();
    course.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > \"$0.address\"\n");
    std::fs::set_permissions(course.path("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let served = Served::start_with(&course.path("out"), |command| command.env("PATH", course.path("bin")));
    let given = || std::fs::read_to_string(course.path("bin/xdg-open.address")).unwrap_or_default();
    crate::review::eventually("the browser is started", || given().ends_with('\n'));
    assert!(!given().contains(&served.key));
    let start = format!("GET /{}/", given().split('/').nth(3).unwrap());
    let visit = || served.request(&start, &format!("Host: {}", served.host), "");
    assert!(visit().head.contains(&format!("location: /{}/", served.key)));
    assert_eq!(visit().status, 403);
}
