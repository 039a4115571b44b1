//! Spec files as instructors write them: extending, dropping, and each mistake underlined.

mod common;

use assert_cmd::assert::Assert;
use common::{in_package, racecheck};
use predicates::prelude::*;
use predicates::str::contains;
use toml::{Table, Value};

/// Runs `racecheck spec ACTION` on the first of the files.
fn spec(action: &str, files: &[(&str, &[u8])], more: &[&str]) -> Assert {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    racecheck().current_dir(&folder).args(["spec", action, files[0].0]).args(more).assert()
}

fn extending(lines: &str) -> Vec<u8> {
    format!("extends = \"csc221\"\n{lines}\n").into_bytes()
}

fn shown(files: &[(&str, &[u8])]) -> Table {
    String::from_utf8_lossy(&spec("show", files, &[]).success().get_output().stdout).parse().unwrap()
}

/// The message for a faulty spec, and the pieces of text that it underlines.
fn refusal(files: &[(&str, &[u8])]) -> (String, Vec<String>) {
    let message = String::from_utf8(spec("verify", files, &[]).code(2).get_output().stderr.clone()).unwrap();
    let lines: Vec<&str> = message.lines().collect();
    let marked = lines.windows(2).filter(|pair| pair[1].contains('^'));
    let underlined = marked.map(|pair| {
        pair[0].chars().zip(pair[1].chars()).filter(|(_, mark)| *mark == '^').map(|(letter, _)| letter).collect()
    });
    (message.clone(), underlined.collect())
}

#[test]
fn the_built_in_specs_are_listed_shown_with_comments_and_valid() {
    racecheck().args(["spec", "list"]).assert().success().stdout(contains("csc221").and(contains("70 squares")));
    racecheck().args(["spec", "show"]).assert().success().stdout(include_str!("../spec/csc221.toml"));
    racecheck().args(["spec", "show", "Deitel"]).assert().success().stdout(include_str!("../spec/deitel.toml"));
    spec("verify", &[("copy.toml", include_bytes!("../spec/csc221.toml"))], &[])
        .success()
        .stdout(contains("100 points in 13 items"));
    racecheck().args(["spec", "show", "csc21"]).assert().code(2).stderr(contains("csc221, deitel, craps"));
}

#[test]
fn tables_merge_and_arrays_replace() {
    let file = extending("race.squares = 60\nrace.tick_limits = [500]\nitems.race.rules.races-on = \"off\"");
    let spec = shown(&[("spring.toml", &file)]);
    assert_eq!(spec["name"].as_str(), Some("spring"));
    assert_eq!(spec["race"]["squares"].as_integer(), Some(60));
    assert_eq!(spec["race"]["tick_limits"], Value::from(vec![500]));
    assert_eq!(spec["items"]["race"]["rules"]["races-on"].as_str(), Some("off"));
    assert_eq!(spec["items"]["race"]["rules"]["ends-early"].as_integer(), Some(3));
    assert_eq!(spec["items"].as_table().unwrap().keys().position(|id| id == "race"), Some(5));
    assert_eq!(shown(&[("flat.toml", spec.to_string().as_bytes())]), spec);
}

#[test]
fn a_path_is_relative_to_the_file_that_names_it() {
    let spec = shown(&[
        ("terms/fall.toml", b"extends = \"../base/course.toml\"\nname = \"Fall\"\nracers.hare.letter = \"R\""),
        ("base/course.toml", b"extends = \"school.toml\"\nracers.hare.letter = \"X\""),
        ("base/school.toml", &extending("race.squares = 60")),
    ]);
    assert_eq!(spec["name"].as_str(), Some("Fall"));
    assert_eq!(spec["racers"]["hare"]["letter"].as_str(), Some("R"));
    assert_eq!(spec["race"]["squares"].as_integer(), Some(60));
}

#[test]
fn inherited_parts_can_be_dropped() {
    let file = extending("total = 95\ndrop = [\"items.switch\", \"output.elapsed\", \"class.methods.printPositions\"]");
    let spec = shown(&[("a.toml", &file)]);
    assert!(spec["items"].get("switch").is_none() && spec["output"].get("elapsed").is_none());
    assert_eq!(spec["class"]["methods"].as_table().unwrap().len(), 3);
    let file = extending("total = 80\ndrop = [\"class\", \"items.comments\", \"items.static-members\"]");
    assert!(!shown(&[("a.toml", &file)]).contains_key("class"));
}

#[test]
fn a_file_saved_by_windows_reads_the_same() {
    let text = "\u{feff}extends = \"csc221\"\r\ntitle = \"Le lièvre\"\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(shown(&[("a.toml", bytes)])["title"].as_str(), Some("Le lièvre"));
    }
}

#[test]
fn each_mistake_is_named_and_underlined() {
    let one_move = |row: &str| format!("racers.hare.moves = [{{ name = \"hop\", {row} }}]");
    let backwards = "moves = [{ name = \"a\", percent = 100, from = -3, to = 1 }]";
    for (lines, words, underlined) in [
        ("race.sqares = 60", "did you mean `squares`?", "sqares"),
        ("squares = 60", "write it under [race]", "squares"),
        ("[racers.tortise]\nletter = \"X\"", "did you mean `tortoise`?", "[racers.tortise]"),
        ("[race]\ntotal = 5", "above the first [table]", "total"),
        ("race.squares = \"60\"", "expected a whole number", "\"60\""),
        ("title = “Race”", "straight quotes", "“Race”"),
        ("total\u{a0}= 100", "no-break space", ""),
        ("late.percent_per_day = 10%", "without %", "10%"),
        ("late.percent_per_day = 0.2", "for 20% a day, write 20", "0.2"),
        ("title = \"C:\\Users\"", "single quotes", ""),
        (&one_move("percent = 100, from = 1, to = –1"), "plain hyphen", ""),
        (&one_move("percent = 99.9, from = 1, to = 1"), "more digits", "99.9"),
        ("items.switch.rules.switch-missing = \"off\"", "everyone would get its points", "switch"),
        ("format = 2\nnew_key = 1", "newer than this racecheck", "2"),
        ("late.of = \"earnt\"", "did you mean `earned`?", "\"earnt\""),
        ("drop = [\"items.swich\"]", "did you mean `switch`?", "\"items.swich\""),
        ("drop = [\"class\"]", "the spec has no [class]", "comments"),
        (&one_move("percent = 95, from = 1, to = 1"), "add up to 95%, not 100%", "95"),
        (&one_move("percent = nan, from = 1, to = 1"), "from 0 to 100", "nan"),
        (&one_move("percent = 100, from = 1, to = 9999999999"), "from -100 to 100", "9999999999"),
        (&one_move("percent = 100, from = 0, to = -1"), "never moves forward", "[{"),
        (
            &format!("race.tick_limits = []\nracers.hare.{backwards}\nracers.tortoise.{backwards}"),
            "expected to end",
            "[]",
        ),
        ("race.squares = 0", "from 5 to 1000", "0"),
        ("race.tick_limits = [200, 9999999]", "from 1 to 100000", "9999999"),
        ("race.tie_may_go_to = \"hair\"", "no racer `hair`", "\"hair\""),
        ("drop = [\"racers.hare\"]", "exactly two racers", "tortoise"),
        ("racers.hare.letter = \"B\"", "a frame could not be read", "\"B\""),
        ("racers.hare.name = \"Turtle\"", "the same name", "\"Turtle\""),
        ("racers.hare.item = \"hare-moves\"", "did you mean `hare-move`?", "\"hare-moves\""),
        ("output.tie = \"hare wins, yuch\"", "could not be told apart", "\"hare wins, yuch\""),
        ("output.elapsed = \"Time\"", "{ticks}", "\"Time\""),
        ("items.race.points = 15", "add up to 105, not to the total of 100", "15"),
        ("items.race.rules.races-on = 11", "more than the 10 points", "11"),
        ("items.race.rules.races-on = 1.25", "points are whole or half", "1.25"),
        ("items.race.rules.race-on = 1", "did you mean `races-on`?", "race-on"),
        ("items.race.rules.wording = 1", "listed by both", "wording"),
        ("hints.wordnig = \"Look again.\"", "did you mean `wording`?", "wordnig"),
        ("class.name = \"My Race\"", "not a name that Java allows", "\"My Race\""),
        ("class.methods.roll = { does = \"random\", item = \"random-between\" }", "do the same thing", "{ does"),
        ("limits.heap_mb = 0", "from 16 to", "0"),
    ] {
        let (message, marks) = refusal(&[("ours.toml", &extending(lines))]);
        assert!(message.contains(words), "{lines}\n{message}");
        assert!(marks.first().is_some_and(|mark| mark.starts_with(underlined)), "{lines}\n{message}");
    }
}

#[test]
fn a_mistake_is_shown_in_the_file_that_has_it() {
    let files: [(&str, &[u8]); 2] = [
        ("a.toml", b"extends = \"b.toml\"\nrace.squares = 60"),
        ("b.toml", &extending("\nlate.percent_per_day = 200")),
    ];
    assert!(refusal(&files).0.contains("b.toml:3:24"));
    assert!(refusal(&[("a.toml", b"[race]\nsquares = 60")]).0.contains("extends = \"csc221\""));
}

#[test]
fn a_circle_of_files_and_an_endless_file_are_refused() {
    let (message, _) = refusal(&[("a.toml", b"extends = \"b.toml\""), ("b.toml", b"extends = \"./a.toml\"")]);
    assert!(message.contains("a.toml extends b.toml extends ./a.toml"), "{message}");
    assert!(refusal(&[("a.toml", &[b'#'; 300_000])]).0.contains("256 KB"));
}

#[test]
fn the_examples_in_the_reference_are_valid() {
    let page = std::fs::read_to_string(in_package("docs/spec.md")).unwrap();
    let examples: Vec<&str> = page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        spec("verify", &[("example.toml", example.as_bytes())], &[]).success();
    }
}

#[test]
fn verify_grades_the_instructors_solution() {
    let reference = in_package("fixtures/reference/TortoiseAndHare.java");
    let solution = ["--solution", reference.to_str().unwrap()];
    spec("verify", &[("a.toml", &extending("late.percent_per_day = 10"))], &solution).success();
    spec("verify", &[("a.toml", &extending("class.name = \"Race\""))], &solution).code(1).stdout(contains("not Race"));
}

#[test]
fn an_ending_that_the_spec_rules_out_is_not_required() {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    // The tortoise cannot finish in 30 ticks, and nobody can in 20.
    for limit in [30, 20] {
        std::fs::write(&file, extending(&format!("race.tick_limits = [{limit}]"))).unwrap();
        let source = common::reference_with(&[("= 2000;", &format!("= {limit};"))]);
        assert_eq!(common::check_source(&source, &["--spec", file.path().to_str().unwrap()])["score"], 100, "{limit}");
    }
}

#[test]
fn out_replaces_a_file_only_with_force() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("submissions.zip");
    let package = cfg!(all(target_os = "linux", target_arch = "x86_64")).then_some(&["package", "gradescope"][..]);
    for command in package.into_iter().chain([&["spec", "pack", "craps"][..]]) {
        std::fs::write(&file, "mine").unwrap();
        racecheck().args(command).arg("--out").arg(&file).assert().code(2).stderr(contains("--force"));
        assert_eq!(std::fs::read(&file).unwrap(), b"mine");
        racecheck().args(command).arg("--out").arg(&file).arg("--force").assert().success();
        assert_ne!(std::fs::read(&file).unwrap(), b"mine");
    }
}
