use crate::browser::Browser;
use crate::faulty_report;

#[test]
#[ignore = "needs Chromium; .ci/run runs it"]
fn the_page_works_offline_on_any_screen_and_shows_markup_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.html");
    std::fs::write(&path, faulty_report("html")).unwrap();
    let mut browser = Browser::start();
    browser.open(&path);

    assert_eq!(browser.texts(".score"), ["93 / 100"]);
    assert_eq!(browser.texts(".rubric tr").len(), 13);
    assert_eq!(browser.texts(".deduction").len(), 3);
    assert!(browser.texts(".deduction .odds .off").concat().contains("never happens"));
    assert_eq!(browser.eval("[...document.links].filter(link => !document.querySelector(link.hash)).length"), 0);
    assert_eq!(browser.eval("getComputedStyle(document.body).margin"), "0px", "the policy blocks the page's own style");

    assert!(browser.texts(".deduction dd").concat().contains("</pre><img src=x onerror=alert(1)>"));
    assert!(browser.texts(".listing").concat().contains("// <script>alert(2)</script>"));
    assert_eq!(browser.eval("[document.images.length, document.scripts.length]"), serde_json::json!([0, 1]));

    let moment = |browser: &mut Browser| browser.texts("#deduction-1 output").concat();
    let finish = moment(&mut browser);
    assert!(finish.ends_with("Tortoise on 100, Hare on 100"), "{finish}");
    browser.eval("const play = document.querySelector('#deduction-1 button'); play.click(); play.click()");
    assert_eq!(moment(&mut browser), "Tick 0: Tortoise on 1, Hare on 1");
    browser.eval(
        "const slider = document.querySelector('#deduction-1 input');
         slider.value = slider.max - 2;
         slider.dispatchEvent(new Event('input'))",
    );
    assert_ne!(moment(&mut browser), finish);
    browser.eval("play.click(); new Promise(done => setInterval(() => play.textContent == 'Play' && done(), 20))");
    assert_eq!(moment(&mut browser), finish);

    browser.click("#deduction-1 [aria-label='One step back']");
    assert_ne!(moment(&mut browser), finish);
    browser.click("#deduction-1 [aria-label='One step on']");
    assert_eq!(moment(&mut browser), finish);

    browser.resize(320);
    let fits = "[...document.querySelectorAll('.excerpt pre')].filter(box => box.offsetParent)
        .map(box => box.scrollWidth <= box.clientWidth)";
    let fitting: Vec<bool> = serde_json::from_value(browser.eval(fits)).unwrap();
    assert!(!fitting.is_empty() && !fitting.contains(&false), "output lies off to the right on a phone");

    for width in [320, 768, 1280] {
        browser.resize(width);
        assert!(!browser.scrolls_sideways(), "at {width} pixels");
    }
    assert_eq!(browser.problems(), Vec::<String>::new());
}
