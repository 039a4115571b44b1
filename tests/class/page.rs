//! The class page in a real browser, and names that try to be something else.

use predicates::prelude::*;
use predicates::str::contains;

use crate::browser::Browser;
use crate::course::{Course, ON_TIME, PDF, attempt, faulty};

const MARKUP: &str = "<img src=x onerror=alert(1)>\"&amp;";

#[test]
#[ignore = "needs Chromium; .ci/run runs it"]
fn the_page_sorts_and_hostile_names_stay_text() {
    let course = Course::new();
    let names = [("ann", MARKUP), ("Ann", "=1+1\u{1b}[2J"), ("c#?%41", &"W".repeat(200)), ("di", "Di")];
    for (minute, (user, name)) in names.into_iter().enumerate() {
        for (file, bytes) in
            attempt(user, name, &format!("2024-12-12-10-0{minute}-00"), Some(("a.pdf", PDF.as_bytes())))
        {
            course.write(&format!("download/{file}"), bytes);
        }
    }
    course.hand_in("ed", ON_TIME, &faulty(0));
    course.write("download/<script>\u{1b}[2J\n::error::x", "");
    course.write("mine.csv", "student,item,value\nann,total,9\nAnn,total,100\nc#?%41,total,20\n");
    course.grade(&["--overrides", "mine.csv"]).success().stdout(contains('\u{1b}').or(contains("\n::")).not());
    assert_eq!(course.grades(&["student", "name"])[..2], ["Ann,'=1+1\\u{1b}[2J", &format!("ann,{MARKUP}")]);

    let mut browser = Browser::start();
    browser.open(&course.path("out/index.html"));
    assert_eq!(browser.texts("#students tbody th")[1], format!("{MARKUP} (ann)"));
    assert_eq!(browser.eval("document.querySelectorAll('img, script').length"), 1);
    assert_eq!(browser.texts("#review a"), ["Di (di)"]);
    assert_eq!(browser.texts("#histogram b"), ["1", "", "1", "", "", "", "", "", "", "2"]);
    assert_eq!(browser.texts("#faults code"), ["constant-not-final"]);
    for expected in [["9", "20", "97", "100", ""], ["100", "97", "20", "9", ""]] {
        browser.click("#students thead th:nth-child(2) button");
        assert_eq!(browser.texts("#students tbody td:nth-child(2)"), expected);
    }
    assert_eq!(browser.texts("#faults details a"), ["ED (ed)"]);
    for (words, found) in [("constant, Éd", "ED (ed)"), ("no-program", "Di (di)")] {
        browser.eval(&format!("search.value = '{words}'; search.dispatchEvent(new Event('input'))"));
        assert_eq!(browser.texts("#students tr:not([hidden]) th[scope=row]"), [found]);
    }
    browser.resize(360);
    assert!(!browser.scrolls_sideways());
    assert_eq!(browser.problems(), [""; 0]);

    let links = browser.eval("[...document.querySelectorAll('#students a')].map(a => decodeURIComponent(a.pathname))");
    let links: std::collections::BTreeSet<String> = serde_json::from_value(links).unwrap();
    assert_eq!(links.iter().filter(|path| std::path::Path::new(path).is_file()).count(), 5);
}
