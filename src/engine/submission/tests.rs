//! Which of the files that were handed in make up the program.

use std::sync::LazyLock;

use crate::kinds::Spec;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec::load("csc221").unwrap());

const RACE: &str = "public class TortoiseAndHare { public static void main(String[] a) { Dice.roll(); } }";
const DICE: &str = "class Dice { static void roll() { int a; } }";
const HELLO: &str = "public class Hello { public static void main(String[] a) { System.out.println(); } }";

fn chosen_by(spec: &Spec, files: &[(&str, &str)]) -> Submission {
    let entries =
        files.iter().map(|(path, text)| SubmittedFile { path: (*path).into(), bytes: text.as_bytes().into() });
    Submission::from_entries(entries.collect(), &spec.sought()).unwrap()
}

fn paths(submission: &Submission) -> Vec<&str> {
    submission.files.iter().map(|file| file.saved_as.as_str()).collect()
}

#[test]
fn only_what_the_race_refers_to_is_taken() {
    let found = chosen_by(&SPEC, &[("Dice (2).java", DICE), ("Hello.java", HELLO), ("hw2.txt", RACE)]);
    assert_eq!(paths(&found), ["hw2.txt", "Dice (2).java"]);
    assert_eq!([&found.files[0].name, &found.files[1].name], ["TortoiseAndHare.java", "Dice.java"]);
    assert!(found.notes.is_empty());
}

#[test]
fn of_several_versions_the_tidiest_is_taken_and_the_others_are_named() {
    let draft = RACE.replace("Dice.roll();", "int draft;");
    for other in ["backup/TortoiseAndHare.java", "src/TortoiseAndHare - Copy.java", "src/TortoiseAndHare.java~"] {
        let found = chosen_by(&SPEC, &[(other, &draft), ("src/TortoiseAndHare.java", RACE)]);
        assert_eq!(paths(&found), ["src/TortoiseAndHare.java"]);
        assert!(found.notes[0].ends_with(&format!("Left out: {other}.")), "{:?}", found.notes);
    }
    assert!(chosen_by(&SPEC, &[("a/TortoiseAndHare.java", RACE), ("b/TortoiseAndHare.java", RACE)]).notes.is_empty());
}

#[test]
fn an_ides_empty_skeleton_loses_to_the_finished_race() {
    let skeleton = "public class TortoiseAndHare { public static void main(String[] a) {} }";
    let finished = "public class Main { void printPositions() { int a; } public static void main(String[] a) {} }";
    assert_eq!(paths(&chosen_by(&SPEC, &[("TortoiseAndHare.java", skeleton), ("Main.java", finished)])), ["Main.java"]);
}

#[test]
fn another_exercises_class_does_not_stand_in_for_the_jdks() {
    let race = format!("import java.util.*; {}", RACE.replace("Dice.roll()", "new Random()"));
    let files = [("hw2/TortoiseAndHare.java", race.as_str()), ("lab1/Random.java", "class Random { int a; }")];
    assert_eq!(paths(&chosen_by(&SPEC, &files)), ["hw2/TortoiseAndHare.java"]);
}

#[test]
fn without_a_required_class_the_program_that_names_the_racers_is_the_race() {
    let race = "public class Week7 { public static void main(String[] a) { int turtle, hare; } }";
    let found = chosen_by(&Spec::load("deitel").unwrap(), &[("Hello.java", HELLO), ("Week7.java", race)]);
    assert_eq!(paths(&found), ["Week7.java"]);
}

#[test]
fn saved_output_does_not_count_towards_the_limit_on_sources() {
    let output = "Iteration: 1\nH T\n".repeat(28_000);
    let names: Vec<String> = (0..10).map(|run| format!("run{run}.txt")).collect();
    let mut files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), output.as_str())).collect();
    files.push(("Race.java", RACE));
    assert_eq!(paths(&chosen_by(&SPEC, &files)), ["Race.java"]);
}

#[test]
fn a_single_file_brings_the_classes_that_it_imports_from_its_project() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("race/TortoiseAndHare.java", format!("package race; import tools.Dice; {RACE}")),
        ("race/Hello.java", format!("package race; {HELLO}")),
        ("tools/Dice.java", format!("package tools; public {DICE}")),
    ] {
        std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    let found = Submission::open(&folder.path().join("race/TortoiseAndHare.java"), &SPEC.sought()).unwrap();
    assert_eq!(paths(&found), ["TortoiseAndHare.java", "tools/Dice.java"]);
}

/// Pieces that open, close or confuse something in Java's grammar.
fn any_piece() -> impl Strategy<Value = &'static [u8]> {
    const PIECES: &[u8] = b"{ } ( ) ; \" ' \"\"\" /* */ /** // \\ \\u @ = . 1 A main class Public void static int new \
        for switch case package import \n \r \0 \xA0 \xE9 \xC2\xA0 \xE4\xB9\x8C \xFF\xFE";
    prop::sample::select(PIECES.split(|byte| *byte == b' ').chain([&b" "[..]; 12]).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_makes_reading_a_source_panic(pieces in prop::collection::vec(any_piece(), 0..40), at in 0..RACE.len()) {
        let bytes = [&RACE.as_bytes()[..at], &pieces.concat(), &RACE.as_bytes()[at..][..(RACE.len() - at) * (at % 2)]].concat();
        match Submission::from_entries(vec![SubmittedFile { path: "A.java".into(), bytes }], &SPEC.sought()) {
            Ok(found) => {
                crate::kinds::style::charges(&crate::engine::source::Facts::read(&found, &SPEC.sought()), SPEC.class.as_ref(), 100, &Default::default());
                prop_assert_eq!(paths(&found), ["A.java"]);
                prop_assert!(!crate::engine::source::fingerprint(&found).is_empty());
                prop_assert!(!found.files[0].name.contains(['/', '\\', '\0', '\n']));
            }
            Err(error) => prop_assert!(error.to_string().contains("A.java is "), "{error}"),
        }
    }
}
