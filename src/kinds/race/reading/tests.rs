use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Verdict::{Tie, Winner};
use super::*;
use crate::engine::runner::output::recorded;
use crate::kinds::race::rules::output::{self, Message};

fn read(spec: &str, text: &str) -> Vec<Line> {
    RaceReader::new(&RaceSpec::load(spec).unwrap()).lines(text)
}

/// The marks of each track, such as "T0 H2".
fn marks(spec: &str, text: &str) -> String {
    let tracks = read(spec, text).into_iter();
    let name = |who| if let Who::Racer(racer) = who { ["T", "H"][racer] } else { "B" };
    let marks = tracks.flat_map(|track| track.marks).map(|mark| format!("{}{}", name(mark.who), mark.column));
    marks.collect::<Vec<_>>().join(" ")
}

#[test]
fn lines_end_in_any_way_and_lose_their_escapes() {
    let lines = read("csc221", "a\r\nb\rc\n\n\x1b[1;32md\x1b[0m\r\r\ne");
    let seen: Vec<_> = lines.iter().map(|line| (line.offset, line.text.as_str())).collect();
    assert_eq!(seen, [(0, "a"), (3, "b"), (5, "c"), (7, ""), (8, "d"), (23, "e")]);
}

/// How far each mark is from the first line's first.
fn distances(spec: &str, lines: &[String]) -> Vec<Vec<(Who, i64)>> {
    let lines = read(spec, &lines.join("\n"));
    let margin = lines[0].marks.first().map_or(0, |mark| mark.column);
    lines.iter().map(|line| line.marks.iter().map(|mark| (mark.who, mark.column - margin)).collect()).collect()
}

#[test]
fn every_style_of_track_is_learnt_from_its_moving_letters() {
    let mut squares = vec![(0, 0), (0, 1), (1, 0), (99, 0), (98, 99), (2, 2), (40, 70)];
    squares.extend((2..30).map(|tick| (tick, 2 * tick + 1)));
    let expected = |&(tortoise, hare): &(i64, i64)| match tortoise.cmp(&hare) {
        std::cmp::Ordering::Less => vec![(Who::Racer(0), tortoise), (Who::Racer(1), hare)],
        std::cmp::Ordering::Equal => vec![(Who::Both, hare)],
        std::cmp::Ordering::Greater => vec![(Who::Racer(1), hare), (Who::Racer(0), tortoise)],
    };
    for filler in [' ', '.', '-', '_', '~', '0', '\0', 'o', 'x', '·', '░', '=', '*'] {
        for (left, right) in [
            ("", ""),
            ("|", "|"),
            ("[", "]"),
            ("Tick 12: ", ""),
            ("", "  (T=5, H=7)"),
            (" 7 |", "| 9"),
            ("START", "HOME"),
        ] {
            if filler.is_alphanumeric() && left == "START" {
                continue;
            }
            let line = |&(tortoise, hare): &(i64, i64)| {
                let square = |at| match (at == tortoise, at == hare) {
                    (true, true) => 'B',
                    (true, false) => 'T',
                    (false, true) => 'H',
                    _ => filler,
                };
                format!("{left}{}{right}", (0..100).map(square).collect::<String>())
            };
            let lines: Vec<String> = squares.iter().map(line).collect();
            assert_eq!(distances("csc221", &lines), squares.iter().map(expected).collect::<Vec<_>>(), "{:?}", lines[1]);
        }
    }
}

#[test]
fn long_marks_and_wide_cells_are_read() {
    for (text, expected) in [
        (". . T . H . .", "T4 H8"),
        ("[ ][T][ ][H]", "T4 H10"),
        ("TTT  H", "T0 T1 T2 H5"),
        ("   OUCH!!!   ", "B3"),
        ("--Ouch!--", "B2"),
    ] {
        assert_eq!(marks("deitel", text), expected, "{text:?}");
    }
}

#[test]
fn prose_is_no_track() {
    let prose = "T = tortoise|T: 5 H: 7|IT'S A TIE|Plan B is...|BANG !!!!!|AND THEY'RE OFF !!!!!|T - Tortoise|T 5 H 7|\
                 T=5, H=7|B means both|Hare wins. Yuch!|T and H race|Winner: T|T (5) H (7)|I CAN'T|Tick  T  H|\
                 T: tortoise, H: hare|(T) Tortoise|T H E  E N D|  B = both on one square|Ha!|Time: 12|Hmm|H: 0";
    for text in prose.split('|') {
        assert_eq!(marks("csc221", text), "", "{text:?}");
    }
}

#[test]
fn results_are_recognised_in_any_wording() {
    let cases: [(&str, &[Verdict]); 4] = [
        (
            "TORTOISE WINS!!! YAY!!!|The winner is the turtle|Hare loses|Tortoise has won the race|Winner: Tortoise|\
             The winner is:\nTortoise|Tortoise wins! Hare loses.|Time Out!Tortoise wins in 2000 seconds",
            &[Winner(0)],
        ),
        ("Hare wins. Yuch!|Hare beats the tortoise|Tortoise loses|The rabbit is the winner!|HareWins", &[Winner(1)]),
        ("It's a tie|It\u{fffd}s a tie|It?s a tie|Tie!|It's a draw|DRAW|They tied|Tortoise and Hare win", &[Tie]),
        (
            "Who will win?|The hare is in the lead|First to square 70 wins|Hare loses 2 squares|Tortoise is winning|\
             If both finish, it's a tie|Tortoise wins: 3|They are tied\n T H|Will the tortoise win|It's a tie so far",
            &[],
        ),
    ];
    for (texts, expected) in cases {
        for text in texts.split('|') {
            let verdicts: Vec<_> = read("csc221", text).into_iter().flat_map(|line| line.verdicts).collect();
            assert_eq!(verdicts, expected, "{text:?}");
        }
    }
    assert_eq!(read("csc221", "It's a tieHare wins. Yuch!")[0].verdicts, [Winner(1), Tie]);
}

#[test]
fn the_specs_own_messages_are_always_results() {
    let mut spec = RaceSpec::load("csc221").unwrap();
    spec.racers[0].wins = "Slow and steady will do it!".into();
    spec.output.tie = "Photo finish".into();
    let lines = RaceReader::new(&spec).lines("slow and steady will do it\nPhoto finish");
    assert_eq!([&lines[0].verdicts[..], &lines[1].verdicts[..]], [[Winner(0)], [Tie]]);
}

#[test]
fn timeouts_times_and_headers_are_told_apart() {
    for text in ["Time Out!", "Times Out!", "Maximum Iterations!", "Time's up", "Timed out after 200 ticks", "TIMEOUT"]
    {
        assert!(read("csc221", text)[0].timeout, "{text}");
    }
    for text in ["Time limit: 2000", "The race times out after 200 seconds", "Time Elapsed = 5 seconds"] {
        assert!(!read("csc221", text)[0].timeout, "{text}");
    }
    assert_eq!(read("csc221", "T H\nThe hare naps for 2 seconds")[1].elapsed, None);
    for text in ["Time Elapsed = 1305 seconds", "Elapsed time: 1,305", "It took 1305 ticks.", "Time: 1305"] {
        let lines = read("csc221", &format!("Time: 12\nT H\nTime elapsed: 13 seconds\nT H\nHare wins\n{text}"));
        let seen: Vec<_> = lines.iter().map(|line| (line.header.is_some(), line.elapsed)).collect();
        assert_eq!([seen[0], seen[2], seen[5]], [(true, None), (true, None), (false, Some(1305))], "{text}");
    }
}

#[test]
fn a_replay_prompt_is_no_wait_for_enter() {
    for text in ["Hare wins\nPlay again? (y/n): ", "Another race?\n1 = yes, 0 = no", "Enter Y to race again"] {
        assert!(asks_to_play_again(text), "{text}");
    }
    for text in ["Press Enter to start", "The hare slips again", "Ready?", ""] {
        assert!(!asks_to_play_again(text), "{text}");
    }
}

#[test]
fn wording_is_exact_up_to_the_free_readings() {
    let spec = RaceSpec::load("csc221").unwrap();
    let fault = |message, text: &str| {
        let lines = read("csc221", text);
        (!output::is_exact(&spec, message, &lines, 0))
            .then(|| format!("{:?}", output::wording(&spec, &Ok(recorded("")), message, &lines[0])))
    };
    let (hare, tie) = (Message::Verdict(Winner(1)), Message::Verdict(Tie));
    for (message, text) in [
        (hare, "  Hare wins.\n\nYuch !"),
        (hare, "Maximum Iterations! Hare wins. Yuch! Time Elapsed = 5 seconds"),
        (tie, "It`s a tieTime Elapsed = 5 seconds"),
        (Message::Elapsed, "Time Elapsed: 1,305 seconds"),
        (Message::Elapsed, "It's a tie Time Elapsed 5 seconds"),
    ] {
        assert_eq!(fault(message, text), None, "{text}");
    }
    for (message, text, difference) in [
        (hare, "Hare wins. Yuch!!", "is 2, not 1"),
        (hare, "HARE WINS. YUCH!", "only the capitals"),
        (hare, "The Hare wins. Yuch!", "expected"),
        (tie, "Its a tie", "only the punctuation"),
        (tie, "It's a tie.", "only the punctuation"),
        (tie, "It's a tie game", "expected"),
        (Message::Elapsed, "Time elapsed = 5 seconds", "only the capitals"),
    ] {
        assert!(fault(message, text).is_some_and(|charge| charge.contains(difference)), "{text}");
    }
}

#[test]
fn each_banner_line_is_charged_once() {
    let spec = RaceSpec::load("csc221").unwrap();
    let faults = |text: &str| {
        let charges = output::banner(&spec, &Ok(recorded("")), &read("csc221", text));
        charges
            .into_iter()
            .map(|(charge, line)| (if charge.is(&output::WORDING) { "wording" } else { "line-missing" }, line))
            .collect::<Vec<_>>()
    };
    assert_eq!(faults("Welcome\nON YOUR MARK,\nGET SET BANG!!!!!\nAND THEY\u{2019}RE OFF !!!!!\nB"), []);
    assert_eq!(faults("ON YOUR MARK, GET SET\nBANG !!!!!!\nAND THEY'RE OFF !!!!!"), [("wording", Some(1))]);
    assert_eq!(faults("ON YOUR MARKS, GET SET\nAND THEY'RE OFF !!!!!"), [("wording", Some(0)), ("line-missing", None)]);
    assert_eq!(faults("The tortoise and the hare\nB"), [("line-missing", None)]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Default::default() })]

    #[test]
    fn no_bytes_make_the_reader_panic(
        bytes in prop::collection::vec(any::<u8>(), 0..60),
        near_miss in "(T|H|B|OUCH|Hare|wins|Time|[ |:=()\\[\\]<>#!?.'0o7é░\r\n\x1b-]| {9}){0,24}",
    ) {
        static SPECS: LazyLock<[(RaceReader, RaceSpec); 2]> =
            LazyLock::new(|| ["csc221", "deitel"].map(|name| RaceSpec::load(name).unwrap()).map(|spec| (RaceReader::new(&spec), spec)));
        for (reader, spec) in SPECS.iter() {
            for text in [&*encoding_rs::UTF_8.decode(&bytes).0, &near_miss] {
                let lines = reader.lines(text);
                for line in &lines {
                    prop_assert!(line.marks.iter().all(|mark| mark.column < line.text.chars().count() as i64));
                }
                output::banner(spec, &Ok(recorded("")), &lines);
                output::frame_notes(spec, &Ok(recorded("")), &lines);
                output::is_exact(spec, Message::Elapsed, &lines, 0);
                asks_to_play_again(text);
            }
        }
    }
}
