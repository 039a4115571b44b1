//! The port against a real JVM, and the `tortoise-hare` command line.

mod common;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use common::{in_package, reference_with, tortoise_hare};
use predicates::str::contains;
use rand::{Rng, SeedableRng};
use tortoise_hare::{JavaRandom, TortoiseAndHare};

// Found by search. Each ends this way within 200 ticks.
const TORTOISE_WINS: i64 = 3675;
const TIE: i64 = 1_310_890;
const LEVEL_AT_200: i64 = 742;

fn seeds() -> Vec<i64> {
    let chosen = [TORTOISE_WINS, TIE, LEVEL_AT_200, i64::MIN, i64::MAX, 1 << 48];
    chosen.into_iter().chain(-497..497).collect()
}

/// Compiles a class of fixtures/port beside a seeded copy of the reference, and hands it every seed.
fn run_in_java(class: &str, tick_limit: u32) -> String {
    let folder = tempfile::tempdir().unwrap();
    let reference = folder.path().join("TortoiseAndHare.java");
    let limit = format!("MAX_ITERATIONs = {tick_limit}");
    let edits = [("new Random()", "new Random(SeededRaces.seed)"), ("MAX_ITERATIONs = 2000", &limit)];
    std::fs::write(&reference, reference_with(&edits)).unwrap();
    assert_cmd::Command::new("javac")
        .args(["-Xlint:all", "-Werror", "-d"])
        .args([folder.path(), &reference])
        .args(["SeededRaces", "Draws"].map(|name| in_package(&format!("fixtures/port/{name}.java"))))
        .assert()
        .success();
    let mut java = assert_cmd::Command::new("java");
    java.current_dir(&folder).args(["-cp", ".", class]).args(seeds().iter().map(i64::to_string));
    String::from_utf8(java.unwrap().stdout).unwrap()
}

/// Compares 1,000 races, and returns the endings among them.
fn endings_of_races_that_match_java(tick_limit: u32) -> Vec<String> {
    let java = run_in_java("SeededRaces", tick_limit);
    let races: Vec<&str> = java.split_terminator('\u{c}').collect();
    assert_eq!(races.len(), 1000);
    let mut endings = Vec::new();
    for (index, (seed, expected)) in seeds().into_iter().zip(races).enumerate() {
        let mut printed = Vec::new();
        TortoiseAndHare::new(JavaRandom::new(seed)).with_max_iterations(tick_limit).run(&mut printed).unwrap();
        assert!(printed == expected.as_bytes(), "seed {seed} differs");
        if index < 10 {
            let flags = ["--seed", &seed.to_string(), "--max-iterations", &tick_limit.to_string()];
            assert!(tortoise_hare().args(flags).unwrap().stdout == printed, "--seed {seed} differs");
        }
        let verdict = expected.lines().rev().skip(1).take_while(|line| !line.starts_with('-'));
        endings.push(verdict.collect::<Vec<_>>().join(" after "));
    }
    endings.sort();
    endings.dedup();
    endings
}

#[test]
fn races_of_2000_ticks_print_the_same_bytes_as_java() {
    assert_eq!(endings_of_races_that_match_java(2000), ["Hare wins. Yuch!", "It's a tie", "TORTOISE WINS!!! YAY!!!"]);
}

#[test]
fn races_of_200_ticks_print_the_same_bytes_as_java_in_all_six_endings() {
    assert_eq!(endings_of_races_that_match_java(200).len(), 6);
}

#[test]
fn the_generator_draws_what_javas_does() {
    let java = run_in_java("Draws", 2000);
    assert_eq!(java.lines().count(), 1000);
    for (seed, expected) in seeds().into_iter().zip(java.lines()) {
        let mut random = JavaRandom::seed_from_u64(seed.cast_unsigned());
        let bounded = [1, 2, 3, 10, 20, 1 << 30, (1 << 30) + 1, i32::MAX].map(|bound| random.next_int(bound));
        let mut bytes = [0; 7];
        random.fill_bytes(&mut bytes);
        let (int, long) = (random.next_u32().cast_signed(), random.next_u64().cast_signed());
        assert_eq!(format!("{bounded:?} {:?} {int} {long}", bytes.map(u8::cast_signed)), expected, "seed {seed}");
    }
}

#[test]
fn races_differ_without_a_seed() {
    assert!(tortoise_hare().unwrap().stdout != tortoise_hare().unwrap().stdout);
}

#[test]
fn a_delay_shows_each_frame_before_it_waits() {
    let mut race = Command::new(env!("CARGO_BIN_EXE_tortoise-hare"));
    let mut race = race.args(["--delay", "1 hour"]).stdout(Stdio::piped()).spawn().unwrap();
    let track = BufReader::new(race.stdout.as_mut().unwrap()).lines().nth(4).unwrap().unwrap();
    let waiting = race.try_wait().unwrap().is_none();
    race.kill().unwrap();
    race.wait().unwrap();
    assert_eq!((track.trim_end(), waiting), ("B", true));
}

#[test]
fn a_closed_pipe_ends_every_mode_quietly() {
    let ludo = ["ludo", "ludo --auto", "ludo --classic --auto", "ludo --simulate 9", "ludo --show-rules"];
    for call in ["", "--delay 1ms", "odds", "odds --json", "completions bash", "--help"].into_iter().chain(ludo) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut program = Command::new(env!("CARGO_BIN_EXE_tortoise-hare"));
        let done = program.args(call.split_whitespace()).stdout(writer).output().unwrap();
        assert_eq!((done.status.code(), String::from_utf8_lossy(&done.stderr)), (Some(0), "".into()), "{call}");
    }
}

#[test]
fn a_wrong_call_exits_2_and_names_the_flag() {
    for call in [["--seed", "9223372036854775808"], ["--max-iterations", "-1"], ["--delay", "-1s"], ["--laps", "2"]] {
        tortoise_hare().args(call).assert().code(2).stdout("").stderr(contains(call[0]));
    }
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    tortoise_hare().arg("--help").assert().success().stdout(contains("Examples:"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        tortoise_hare().args(["completions", shell]).assert().success().stdout(contains("max-iterations"));
    }
}
