//! The review page in real browsers, worked by keyboard alone.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::course::{A_DAY_LATE, Course, DUE, ON_TIME, PDF, attempt, faulty};
use crate::firefox::Firefox;
use crate::review::eventually;
use crate::served::Served;

const MARKUP: &str = "<img src=x onerror=alert(1)>";
const ESCAPE: char = '\u{1b}';

trait Tab {
    fn visit(&mut self, address: &str);
    /// Null while the page is changing.
    fn value(&mut self, expression: &str) -> Value;
    fn press(&mut self, key: char);

    fn type_in(&mut self, keys: &str) {
        keys.chars().for_each(|key| self.press(key));
    }

    /// Waits until the first element of that kind has those words.
    fn sees(&mut self, selector: &str, words: &str) {
        let ready = "document.readyState == 'complete' && !document.querySelector('[aria-busy]')";
        let holds =
            format!("{ready} && document.querySelector({})?.textContent.includes({})", json!(selector), json!(words));
        eventually(&format!("{selector} has {words}"), || self.value(&holds) == true);
        assert_ne!(self.value("document.images.length > 0 || document.scripts.length > 1"), true);
    }
}

impl Tab for Browser {
    fn visit(&mut self, address: &str) {
        self.call("Page.navigate", json!({"url": address}));
    }

    fn value(&mut self, expression: &str) -> Value {
        let answer = self.try_call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        answer["result"]["result"]["value"].clone()
    }

    fn press(&mut self, key: char) {
        let (name, text) = match key {
            '\n' => ("Enter".into(), "\r".into()),
            '\t' => ("Tab".into(), String::new()),
            ESCAPE => ("Escape".into(), String::new()),
            _ => (key.to_string(), key.to_string()),
        };
        let code = if key == '\n' {
            13
        } else if key.is_control() {
            key as u32
        } else {
            0
        };
        for kind in ["keyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": name, "text": text, "windowsVirtualKeyCode": code}),
            );
        }
    }
}

impl Tab for Firefox {
    fn visit(&mut self, address: &str) {
        self.call("WebDriver:Navigate", json!({"url": address})).unwrap();
    }

    fn value(&mut self, expression: &str) -> Value {
        self.call("WebDriver:ExecuteScript", json!({"script": format!("return {expression}"), "args": []}))
            .unwrap_or_default()
    }

    fn press(&mut self, key: char) {
        let key = match key {
            '\n' => '\u{e006}',
            '\t' => '\u{e004}',
            ESCAPE => '\u{e00c}',
            _ => key,
        };
        let actions = ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        self.call("WebDriver:PerformActions", json!({"actions": [{"type": "key", "id": "keys", "actions": actions}]}))
            .unwrap();
    }
}

fn work_the_queue(tab: &mut dyn Tab) -> (Course, Served) {
    let course = Course::new();
    for (file, bytes) in attempt("ann", MARKUP, A_DAY_LATE, Some(("a.pdf", PDF.as_bytes()))) {
        course.write(&format!("download/{file}"), bytes);
    }
    let program = faulty(0).replace("AND THEY'RE OFF", &format!("AND THEY'RE OFF{MARKUP}")) + "// </code>" + MARKUP;
    ["bo", "cy"].iter().for_each(|user| course.hand_in(user, ON_TIME, &program));
    course.write("book.csv", "Username,Grade\nann,\nbo,\ncy,\n");
    course.grade(&[DUE[0], DUE[1], "--gradebook", "book.csv"]).success();
    let served = Served::start(&course.path("out"));

    tab.visit(&served.address);
    tab.sees("h1", "3 students");
    tab.type_in("j\n");
    tab.sees("h1", MARKUP);
    tab.type_in("500\tFrom the PDF.\n");
    tab.sees("#asked .error", "0 to 100");
    tab.type_in(&format!("{ESCAPE}50\n"));
    tab.sees("h1", "BO");
    tab.sees("#last", "raw_score 50");
    tab.sees("#source", MARKUP);
    tab.type_in("o");
    tab.sees("#output", MARKUP);
    tab.type_in("f");
    tab.sees("#output", "static final int MAX_MOVES");
    tab.type_in("nW");
    tab.sees("dialog", "would move 2 grades");
    tab.type_in("\n");
    tab.sees("#last", "Saved: The class: waive");
    tab.type_in("u");
    tab.sees("dialog", "Undo The class");
    tab.type_in("\n");
    tab.sees("#last", "Undone: The class: waive");
    tab.type_in("d+2\n");
    tab.sees("#last", "adjust +2");
    tab.type_in(&format!("nl{MARKUP}\n"));
    tab.sees("#source .charged + .remark", MARKUP);
    tab.type_in("a");
    tab.sees("h1", "CY");
    tab.type_in("C");
    tab.sees(".pair", MARKUP);
    tab.type_in("F");
    tab.sees(".rule", "2 students");
    tab.type_in("q");
    tab.sees("h1", "1 student");
    tab.type_in("/onerror\n");
    tab.sees("#students", "Decided: raw_score 50");
    tab.type_in("G");
    tab.sees("#filled", "2 cells");

    let lost = 100.0 - course.column("out/grades.csv", "raw_score")[2].parse::<f64>().unwrap();
    let upload = format!("Username,Grade\nann,40\nbo,{}\ncy,\n", 102.0 - lost);
    assert_eq!(served.page("download?file=upload"), upload);
    assert!(served.page("report?id=ann").contains("From the PDF."));
    (course, served)
}

/// Ann, Bo and Cy are in the queue with PDFs, and Di with two questions and a long program.
fn lose_nothing_typed(tab: &mut dyn Tab) -> (Course, Served) {
    let course = Course::new();
    ["ann", "bo", "cy"].iter().for_each(|user| course.hand_in(user, ON_TIME, PDF));
    let own = String::from_iter((0..200).map(|line| format!("// {line}\n")));
    course.hand_in("di", ON_TIME, &(own + &faulty(0)));
    let manual = |id| format!("[items.{id}]\ntitle = \"{id}\"\npoints = 5\nmanual = true\n");
    course.write("fall.toml", format!("extends = \"csc221\"\ntotal = 110\n{}{}", manual("design"), manual("tests")));
    course.grade(&["--spec", "fall.toml"]).success();
    let served = Served::start(&course.path("out"));
    let value_of = |id: &str| format!("document.getElementById('{id}').value");

    tab.visit(&format!("{}student?id=di", served.address));
    tab.sees("h1", "DI");
    tab.value(&format!("{} = 'extension'", value_of("any-item")));
    tab.value("document.querySelector('#L0-7 .line').click()");
    tab.type_in(&format!("On this line.{ESCAPE}d2{ESCAPE}nw"));
    tab.sees("#last", "waive");
    let kept = ["any-item", "any-value", "line", "line-comment"].map(|id| tab.value(&value_of(id)));
    assert_eq!(kept, ["extension", "2", "TortoiseAndHare.java:7", "On this line."]);

    // Another tab decides something, so this one is refused, and shown the news with what it had typed.
    assert_eq!(served.decide("di", "adjust", "+1").status, 303);
    tab.type_in("e4\t\t\t3\n");
    tab.sees(".error", "another tab");
    tab.sees("#decided", "adjust +1");
    tab.value("document.getElementById('answer-tests').focus()");
    tab.type_in("\n");
    tab.sees("h1", "ANN");
    let page = served.page("student?id=di");
    assert!(["108 / 110", "extension 2", "On this line."].iter().all(|words| page.contains(words)), "{page}");

    tab.visit(&format!("{}copies", served.address));
    tab.sees(".pair", "reference solution");
    assert_eq!(tab.value("document.querySelector('.pair .listing').scrollTop > 1000"), true);
    (course, served)
}

#[test]
#[ignore = "needs Chromium; .ci/run runs it"]
fn nothing_typed_is_lost_in_chromium() {
    let mut browser = Browser::start();
    let (course, served) = lose_nothing_typed(&mut browser);
    let pdf = |user: &str| format!("download/Assignment 2_{user}_attempt_2024-12-12-11-00-00_race.pdf");
    for user in ["ann", "bo"] {
        assert_eq!(served.decide(user, "total", "40").status, 303);
        course.write(&pdf(user), PDF);
    }
    course.regrade(&[]).success();

    browser.visit(&format!("{}student?id=ann", served.address));
    browser.sees("#asked", "has changed");
    browser.type_in("70\tBetter now.");
    let place =
        browser.eval("(box => [box.x + 5, box.y + 5])(document.querySelector('[data-key=a]').getBoundingClientRect())");
    for clicks in [1, 2] {
        for kind in ["mousePressed", "mouseReleased"] {
            let click = json!({"type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": clicks});
            browser.call("Input.dispatchMouseEvent", click);
        }
        browser.sees("h1", "BO");
    }
    let report = served.page("report?id=ann");
    assert!(report.contains("final score to 70") && report.contains("Better now."));
    assert!(served.page("student?id=bo").contains("id=\"asked\""));
}

#[test]
#[ignore = "needs Firefox; .ci/run runs it"]
fn nothing_typed_is_lost_in_firefox() {
    lose_nothing_typed(&mut Firefox::start());
}

#[test]
#[ignore = "needs Chromium; .ci/run runs it"]
fn in_chromium() {
    let mut browser = Browser::start();
    let (_course, served) = work_the_queue(&mut browser);
    browser.resize(360);
    for page in ["", "student?id=bo", "findings", "copies", "decisions", "gradebook", "report?id=bo"] {
        browser.visit(&format!("{}{page}", served.address));
        browser.sees("h1", "");
        assert!(!browser.scrolls_sideways(), "{page}");
    }
    // The browser logs the one refusal that was asked for.
    let is_own =
        |problem: &String| problem.contains(&format!("\"url\":\"{}", served.address)) && !problem.contains("\"level\"");
    let problems = Vec::from_iter(browser.problems().into_iter().filter(|problem| !is_own(problem)));
    assert!(problems.len() == 1 && problems[0].contains("422"), "{problems:#?}");
}

#[test]
#[ignore = "needs Firefox; .ci/run runs it"]
fn in_firefox() {
    work_the_queue(&mut Firefox::start());
}
