//! Every format, on a report in which each text is as awkward as a student could make it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::layout::{is_printable, unstyled};
use super::*;
use crate::core::Late;
use crate::core::SourceFile;

const AWKWARD: &str =
    "<b id=\"x\">'&]]>\n::error::a\r::error::b\n  ::stop-commands::c ##[error]d %0A\x1b[2J\x07\0\u{9b}\u{202e}\n````\n";

/// A report and its one file, with `text` wherever there is room for text.
fn filled_with(text: &str) -> (Report, Vec<SourceFile>) {
    let (own, some) = (|| text.to_owned(), || Some(text.to_owned()));
    let ticks = vec![
        ReplayTick { tick: 0, squares: [1, 1], line: None },
        ReplayTick { tick: 1, squares: [-4, 101], line: some() },
    ];
    let finding = |points: u32| Finding {
        rule: format!("{points}{text}"),
        points: points.into(),
        message: own(),
        hint: own(),
        file: some(),
        line: Some(1),
        scenario: some(),
        expected: some(),
        actual: some(),
        excerpt: vec![own(), text.repeat(9)],
        replay: Some(Replay { squares: 100, names: [own(), own()], letters: ['<', '&'], ticks: ticks.clone() }),
        racer: some(),
        fix: Some(Fix { diff: format!("+{}", text.replace('\n', " ")), summary: own(), points: points.into() }),
        ..Finding::default()
    };
    let item = |id: &str, score: u32, undecided: u32, findings| ItemReport {
        id: id.to_owned(),
        title: own(),
        score: score.into(),
        max: 5.into(),
        undecided: undecided.into(),
        undecided_reason: some().filter(|_| undecided > 0),
        findings,
        ..ItemReport::default()
    };
    let report = Report {
        spec: own(),
        score: 7.into(),
        max: 15.into(),
        undecided: 5.into(),
        needs_review: true,
        review: vec![own(), format!("Also {text}")],
        notes: vec![own()],
        items: vec![item("a", 2, 0, vec![finding(3)]), item("b", 5, 0, vec![finding(0)]), item("c", 0, 5, vec![])],
        odds: vec![RacerOdds {
            racer: own(),
            samples: None,
            replaced: some(),
            steps: vec![StepOdds { step: 1, label: None, expected: 0.5, measured: 0.0 }],
            moves: vec![MoveRow { name: own(), chance: 0.5, step: own(), is_wrong: true }],
        }],
        ..Report::default()
    };
    (report, vec![SourceFile { name: own(), saved_as: own(), text: text.replace('\n', " ") }])
}

fn assert_inert(log: &str) {
    assert!(log.chars().all(is_printable), "{log:?}");
    assert!(log.lines().all(|line| !line.trim_start().starts_with("::") && !line.contains("##[")), "{log}");
}

fn assert_stays_text(text: &str) {
    let (report, files) = filled_with(text);
    let feedback = Feedback::new(&report, &files);

    let colours = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    assert_inert(&colours.replace_all(&feedback.styled_text(), ""));

    let json = json::render(&report);
    assert_inert(&json);
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
    assert_inert(&feedback.gradescope(gradescope::Visibility::Visible));

    // The score, a deduction, an undecided item, a reason for review and a note: no command more or less.
    let github = feedback.github(|name| Some(name.to_owned()));
    let command =
        regex::Regex::new(r"^(?:::(?:error|warning|notice) (?:(?:file|line)=[^,:\n]*,)*title=[^,:\n]*::.*\n){5}");
    let commands = command.unwrap().find(&github).unwrap_or_else(|| panic!("{github}"));
    assert!(commands.as_str().chars().all(is_printable));
    assert_inert(&github[commands.end()..]);

    let summary = feedback.github_summary();
    assert_eq!(summary.matches(summary.lines().last().unwrap()).count(), 2, "{summary}");

    let junit = feedback.junit();
    let document = roxmltree::Document::parse(&junit).unwrap();
    let tags: Vec<_> =
        document.descendants().filter(|node| node.is_element()).map(|node| node.tag_name().name()).collect();
    let expected = "testsuites testsuite properties property property property \
        testcase failure testcase system-out testcase skipped system-out";
    assert_eq!(tags.join(" "), expected);

    let html = feedback.html(text);
    assert!(html.chars().all(is_printable));
    let (harmless, harmless_files) = filled_with("x");
    let markup = |html: &str| {
        // Source is coloured by what it says.
        let spans =
            regex::Regex::new(r#"<span class="(comment|literal|keyword)">|</span>|<code class="typed">|</code>"#)
                .unwrap();
        spans.replace_all(html, "").matches(['<', '>', '"']).collect::<String>()
    };
    assert_eq!(markup(&html), markup(&Feedback::new(&harmless, &harmless_files).html("x")));
}

#[test]
fn awkward_text_stays_text_in_every_format() {
    assert_stays_text(AWKWARD);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_stays_text(text in r#"(::|##\[|```|\[\.\.\]|[<>&"'%,: \n\r\t\x00\x1b\u{85}\u{a0}\u{2028}]|.){1,50}"#) {
        assert_stays_text(&text);
    }
}

#[test]
fn one_cause_under_several_items_is_told_once() {
    let (mut report, files) = filled_with("Same");
    report.items[1] = ItemReport { id: "b".into(), ..report.items[0].clone() };
    let text = unstyled(&Feedback::new(&report, &files).styled_text());
    assert_eq!(text.matches("Hint:").count(), 1);
    assert!(text.contains("-6 points") && text.contains("Same (3), Same (3)"), "{text}");
}

/// A report of one item, which has each of these faults.
fn charged_with(faults: &[(&str, &str, u32)]) -> Report {
    let finding = |&(rule, message, points): &(&str, &str, u32)| Finding {
        rule: rule.into(),
        message: message.into(),
        points: points.into(),
        price: 3.into(),
        ..Finding::default()
    };
    let item = ItemReport { max: 6.into(), findings: faults.iter().map(finding).collect(), ..ItemReport::default() };
    Report { max: 6.into(), items: vec![item], ..Report::default() }
}

#[test]
fn what_stops_the_program_comes_first_and_comments_last() {
    use crate::core::Urgency::{Behaviour, Comments, Hides, Stops, Wording};
    let mut report = charged_with(&[
        ("javadoc-missing", "Fifth", 1),
        ("wording", "Fourth, \"crash\"", 1),
        ("move-odds", "Third", 1),
        ("random-range", "Second", 1),
        ("overshoot", "First, a crash", 1),
    ]);
    for (finding, urgency) in report.items[0].findings.iter_mut().zip([Comments, Wording, Behaviour, Hides, Stops]) {
        finding.urgency = urgency;
    }
    let text = Feedback::new(&report, &[]).plain_text();
    assert!(text.contains("Start here\n   First, a crash\n"), "{text}");
    assert!(
        ["First", "Second", "Third", "Fourth", "Fifth"].map(|word| text.rfind(word).unwrap()).is_sorted(),
        "{text}"
    );
}

#[test]
fn a_fault_in_an_item_with_no_points_left_is_still_a_fault() {
    let report = charged_with(&[("tick-limit", "Paid", 6), ("wrong-winner", "Capped", 0)]);
    let feedback = Feedback::new(&report, &[]);
    for shown in [feedback.plain_text(), feedback.html("x"), feedback.item_text(&report.items[0])] {
        assert!(shown.contains("item already at 0") && !shown.to_lowercase().contains("no points lost"), "{shown}");
    }
}

#[test]
fn a_tested_finding_says_so_and_backticks_are_not_shown() {
    let mut report = charged_with(&[("move-odds", "Look at `switch`", 3)]);
    assert!(!Feedback::new(&report, &[]).plain_text().contains("not proven"));
    report.items[0].findings[0].certainty = crate::core::Certainty::Tested;
    let feedback = Feedback::new(&report, &[]);
    for shown in [feedback.plain_text(), feedback.html("x").split("<script>").next().unwrap().to_owned()] {
        assert!(shown.contains("not proven") && !shown.contains('`'), "{shown}");
    }
}

#[test]
fn a_file_is_cited_by_the_name_that_the_student_gave_it() {
    let mut report = charged_with(&[("does-not-compile", "See Race.java, not MyRace.java.", 3)]);
    report.items[0].findings[0].file = Some("Race.java".into());
    let files = [SourceFile { name: "Race.java".into(), saved_as: "src/Race-2.java".into(), text: String::new() }];
    let finding = cited(&report, &files).items.remove(0).findings.remove(0);
    assert_eq!(
        (finding.file.as_deref(), &*finding.message),
        (Some("Race-2.java"), "See Race-2.java, not MyRace.java.")
    );
}

#[test]
fn the_replay_command_survives_a_shell() {
    let (report, files) = filled_with("tie");
    let feedback = Feedback { path: "-it's $(here) (1).java", spec: "my spec.toml", ..Feedback::new(&report, &files) };
    let command = feedback.replay_command(&report.items[0].findings[0]).unwrap();
    let script = format!("racecheck() {{ printf '%s|' \"$@\"; }}; {command}");
    let words = std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
    assert_eq!(String::from_utf8(words).unwrap(), "replay|./-it's $(here) (1).java|tie|--spec|my spec.toml|");
}

#[test]
fn lateness_on_gradescope_follows_the_latest_due_date() {
    let days = |due: &str, users: &str| {
        let created = r#""created_at": "2024-12-13T00:30:32.365935-08:00""#;
        gradescope::Terms::read(
            &format!(r#"{{{created}, "assignment": {{"due_date": {due}}}{users}}}"#),
            &Late::default(),
        )
        .map(|terms| terms.days_late)
    };
    let due = r#""2024-12-12T23:59:00.000000-05:00""#;
    assert_eq!(days(due, ""), Ok(1));
    assert_eq!(days(due, r#", "users": [{"assignment": {"due_date": "2024-12-14T00:00:00Z"}}, {}]"#), Ok(0));
    assert_eq!(days("null", ""), Ok(0));
    assert!(days(r#""Thursday""#, "").unwrap_err().contains("Thursday"));
}

#[test]
fn gradescope_never_awards_the_points_that_are_graded_by_hand() {
    let out_of = |assignment: &str| {
        let metadata = format!(r#"{{"created_at": "2024-12-12T10:00:00Z", "assignment": {{{assignment}}}}}"#);
        let terms = gradescope::Terms::read(&metadata, &Late::default()).unwrap();
        terms.adjustment(&filled_with("x").0, &Late::default()).unwrap().out_of
    };
    assert_eq!([out_of(r#""total_points": "35.0""#), out_of(r#""total_points": 5"#)], [Some(15.0), Some(5.0)]);
}

#[test]
fn gradescope_scales_to_the_autograders_points_and_lets_the_due_minute_end() {
    let metadata = r#"{"created_at": "2024-12-12T23:59:20-05:00",
        "assignment": {"due_date": "2024-12-12T23:59:00.000000-05:00", "total_points": "50.0",
        "outline": [{"type": "FreeResponseQuestion", "weight": "20.0"}, {"type": "ProgrammingQuestion", "weight": "30.0"}]}}"#;
    let (report, files) = filled_with("x");
    let adjustment = gradescope::Terms::read(metadata, &Late::default()).unwrap().adjustment(&report, &Late::default());
    let feedback = Feedback { adjustment: adjustment.as_ref(), ..Feedback::new(&report, &files) };
    let results: Value = serde_json::from_str(&feedback.gradescope(gradescope::Visibility::Visible)).unwrap();
    assert_eq!(results["score"], 14.0);
    assert_eq!([&results["tests"][0]["score"], &results["tests"][0]["max_score"]], [4, 10]);
    assert!(results["output"].as_str().unwrap().contains("In the gradebook this is 14 / 30."));
}

#[test]
fn the_published_schemas_match_the_types() {
    let generator = || SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schemas = [
        ("report", generator().into_root_schema_for::<Report>()),
        ("gradescope", generator().into_root_schema_for::<gradescope::Results>()),
    ];
    for (name, schema) in schemas {
        let path = format!("{}/spec/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, json::pretty(&schema)).unwrap();
        }
        let published: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(schema == published, "{path} is out of date: run `UPDATE_SCHEMAS=1 cargo test --lib schemas`");
    }
}
