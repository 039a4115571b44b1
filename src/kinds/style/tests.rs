//! Each source rule with a faulty program and an innocent near miss.

use std::collections::BTreeMap;

use crate::core::SourceFile;
use crate::core::report::Finding;
use crate::engine::source::tokens::{TokenKind, tokens};
use crate::engine::source::{Facts, fingerprint};
use crate::engine::submission::Submission;
use crate::engine::verdict::Scorecard;
use crate::kinds::Spec;

const REFERENCE: &str = include_str!("../../../fixtures/reference/TortoiseAndHare.java");
const CONSTANT: &str = "private static final int MAX_MOVES = 100;";
const CONSTRUCTOR: &str = "public TortoiseAndHare() {";
const MAIN_DOC: &str = "/** Starts one race. */";
const RACE_LOOP: &str = "while (!someoneFinished() && iteration < MAX_ITERATIONs) {";

fn submission(texts: &[&str]) -> Submission {
    let file = |(index, text): (usize, &&str)| SourceFile {
        name: format!("F{index}.java"),
        saved_as: String::new(),
        text: (*text).into(),
    };
    Submission { files: texts.iter().enumerate().map(file).collect(), ..Submission::default() }
}

fn findings(texts: &[&str], renamed: &BTreeMap<String, String>) -> Vec<Finding> {
    static SPEC: std::sync::LazyLock<Spec> = std::sync::LazyLock::new(|| Spec::load("csc221").unwrap());
    let mut card = Scorecard::new(SPEC.rubric());
    card.extend(super::charges(&Facts::read(&submission(texts), &SPEC.sought()), SPEC.class.as_ref(), 100, renamed));
    card.finish().items.into_iter().flat_map(|item| item.findings).collect()
}

/// Such as "constant-value 3, member-signature 0".
fn charged(texts: &[&str]) -> String {
    let found = findings(texts, &BTreeMap::new());
    found.iter().map(|finding| format!("{} {}", finding.rule, finding.points)).collect::<Vec<_>>().join(", ")
}

fn is_free(charged: &str) -> bool {
    charged.split(", ").all(|finding| finding.is_empty() || finding.ends_with(" 0"))
}

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(REFERENCE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "nothing to replace for {old:?}");
        text.replace(old, new)
    })
}

#[track_caller]
fn expect(edits: &[(&str, &str)], expected: &str) {
    assert_eq!(charged(&[&edited(edits)]), expected, "{edits:?}");
}

#[test]
fn javadoc_is_charged_in_proportion() {
    expect(&[], "");
    expect(&[("/**", "/*")], "javadoc-missing 7");
    expect(&[("/** Moves", "/* Moves")], "javadoc-missing 2");
    expect(&[(MAIN_DOC, "/**\n * @param args the command line arguments\n */")], "javadoc-missing 1");
    expect(&[(MAIN_DOC, "/** */")], "javadoc-missing 1");
    expect(&[("public class", "import java.util.List;\npublic class")], "javadoc-missing 1");
    expect(&[(MAIN_DOC, "/** Starts. */\n@SuppressWarnings(\"unused\")\n// a remark\n")], "");
    expect(&[(MAIN_DOC, "@Deprecated /** Starts. */")], "");
    expect(&[("/** Tells whether either animal stands on the last square. */", "")], "");
}

#[test]
fn a_near_miss_is_told_what_is_wrong_with_it() {
    let main = "public static void main(String[] args) {";
    for (edits, words) in [
        (&[("public class", "import java.util.List;\npublic class")][..], "must go below the package and import"),
        (&[(MAIN_DOC, ""), (main, &format!("{main}\n{MAIN_DOC}"))], "above its first line"),
        (&[(MAIN_DOC, ""), ("args) {", &format!("args) {MAIN_DOC} {{"))], "above its first line"),
        (&[(MAIN_DOC, ""), ("/** Draws", "/* Draws")], "is not Javadoc"),
        (&[("MAX_MOVES", "FINISH_LINE")], "FINISH_LINE is 100, but"),
    ] {
        let message = &findings(&[&edited(edits)], &BTreeMap::new())[0].message;
        assert!(message.contains(words), "{message}");
    }
    expect(&[("import java", "/** Homework 2, by a student. */ import java")], "");
}

#[test]
fn a_missing_member_costs_no_javadoc_but_an_empty_class_earns_none() {
    let renamed = edited(&[("/** Draws", "/* Draws"), ("printPositions", "show")]);
    assert_eq!(charged(&[&renamed]), "");
    let known = BTreeMap::from([("printPositions".to_owned(), "show".to_owned())]);
    assert_eq!(
        findings(&[&renamed], &known)[0].message.split('.').next(),
        Some("There is no Javadoc directly above show")
    );
    expect(&[("/** Draws", "/* Draws"), ("printPositions", "printPosition")], "javadoc-missing 1");
    let empty = "/** A race. */ class TortoiseAndHare { /** Starts. */ public static void main(String[] a) {\n// a\n// b\n// c\n} }";
    assert!(charged(&[empty]).starts_with("javadoc-missing 7, step-comments-missing 3, constant-missing 10"));
}

#[test]
fn step_comments_are_prose_inside_bodies() {
    let slip = "// A slip stops at the start, and a jump at the finish.";
    expect(&[(slip, "// TODO Auto-generated method stub\n// iteration++;\n//")], "step-comments-missing 3");
    expect(&[(slip, ""), (CONSTANT, &format!("// the track\n{CONSTANT} // its length"))], "step-comments-missing 3");
    expect(&[(slip, "/* 保持在跑道上 */")], "");
}

#[test]
fn the_constant_is_charged_once_for_each_cause() {
    expect(&[("MAX_MOVES", "LENGTH")], "constant-missing 10");
    expect(&[("MAX_MOVES", "MAX_MOVE")], "constant-name 1");
    expect(
        &[(CONSTANT, "private static int maxMoves = 70;")],
        "constant-name 1, constant-not-final 3, constant-value 3",
    );
    expect(&[(CONSTANT, "private final int MAX_MOVES = 100;")], "constant-not-static 3");
    expect(
        &[(CONSTANT, "private int MAX_MOVES;"), (CONSTRUCTOR, "public TortoiseAndHare() { MAX_MOVES = 100;")],
        "constant-not-static 3",
    );
    expect(
        &[(CONSTANT, ""), (CONSTRUCTOR, "public TortoiseAndHare() { final int MAX_MOVES = 100;")],
        "constant-not-static 3",
    );
    expect(&[(CONSTANT, "final static private int TEN = 10, MAX_MOVES = TEN * TEN;")], "");
    expect(&[(CONSTANT, "private static final int MAX_MOVES; static { MAX_MOVES = 100; }")], "");
    expect(&[(CONSTANT, "private static final int MAX_MOVES = Integer.parseInt(\"100\");")], "");
}

#[test]
fn main_the_class_and_the_constructor() {
    expect(&[("static void main", "void main")], "main-not-static 3");
    expect(&[("void main", "void Main")], "main-missing 3");
    expect(&[("String[] args", "final String... args")], "");
    expect(&[("String[] args", "String args[]")], "");
    expect(&[("TortoiseAndHare", "TortoiseAndHair")], "class-name 1");
    expect(&[("TortoiseAndHare", "Main")], "class-name 1");
    expect(&[(CONSTRUCTOR, "public void TortoiseAndHare() {")], "constructor-missing 5");
    expect(&[(CONSTRUCTOR, "public TortoiseAndHare(int squares) {")], "constructor-missing 5");
    expect(&[(MAIN_DOC, &format!("TortoiseAndHare(int squares) {{}}\n{MAIN_DOC}"))], "");
}

#[test]
fn notes_are_free_and_merged() {
    expect(&[("MAX_ITERATIONs", "MAX_ITERATIONS")], "limit-constant 0");
    let found = findings(&[&edited(&[("private void simulate", "public static void simulate")])], &BTreeMap::new());
    let both = "simulateTortoiseMove and simulateHareMove are";
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].message, format!("Unlike in the assignment, {both} not private; {both} static."));
}

#[test]
fn constructs_count_only_in_code() {
    expect(&[(RACE_LOOP, "for (/* while (x) */; \"while\".isEmpty();) {")], "while-missing 5");
    expect(&[("for (int square = 1; square <= MAX_MOVES; square++)", "/* for */ while (format())")], "for-missing 5");
    expect(&[("for (int square = 1; square <= MAX_MOVES; square++)", "for (int square : squares)")], "");
    expect(&[(RACE_LOOP, "do { } while (false); {")], "");
    let cases = REFERENCE
        .lines()
        .filter(|line| !line.contains("case ") && !line.contains("default:"))
        .collect::<Vec<_>>()
        .join("\n");
    assert_eq!(charged(&[&cases.replace("switch (", "if (0 < ")]), "switch-missing 5");
}

#[test]
fn members_may_lie_in_other_files() {
    let race = edited(&[(CONSTANT, ""), ("void main", "void start")]);
    let driver = "class Driver { /** Starts. */ public static void main(String[] a) { new TortoiseAndHare(); } }";
    assert_eq!(charged(&[driver, &race, "interface Rules { int MAX_MOVES = 100; }"]), "member-signature 0");
}

#[test]
fn a_compact_source_file_has_members_but_no_constructor() {
    let body = edited(&[
        ("public class TortoiseAndHare {", ""),
        (CONSTRUCTOR, "void race() {"),
        ("public static void main", "void main"),
    ]);
    let compact = format!("import module java.base;\n{}", body.trim_end().strip_suffix('}').unwrap());
    assert_eq!(charged(&[&compact]), "main-not-static 3, member-signature 0, constructor-missing 5");
}

#[test]
fn no_one_lost_or_doubled_mark_costs_a_source_item() {
    let mut wrong = Vec::new();
    for token in tokens(REFERENCE)
        .filter(|token| token.kind == TokenKind::Quoted || ["{", "}", ";", "(", ")"].contains(&token.text))
    {
        let last = token.end() - 1;
        for (change, mark) in [("lost", " "), ("doubled", &REFERENCE[last..=last].repeat(2))] {
            let found = charged(&[&[&REFERENCE[..last], mark, &REFERENCE[token.end()..]].concat()]);
            if !is_free(&found) {
                wrong.push(format!("{change} {} on line {}: {found}", token.text, REFERENCE[..last].lines().count()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_pasting_and_typing_do_to_a_file_costs_no_source_item() {
    for edits in [
        &[("(\"", "(“"), ("\")", "”)")][..],
        &[("    ", "\u{a0} \u{a0} ")],
        &[(" - ", " – "), ("'", "’")],
        &[("import java.util.Random;", "```java\nimport java.util.Random;"), ("\n}\n", "\n}\n```\n")],
        &[("import java.util.Random;", "Ann Example\nHomework 2\n\nimport java.util.Random;")],
        &[("\n}\n", "\n}\n\nSample output:\nBANG !!!!!\nAND THEY'RE OFF !!!!!\nB\n-----\n")],
        &[("public class", "Public class")],
        &[("public class", "public Class")],
        &[("private void", "Private void")],
        &[("private static final", "private Static Final")],
        &[("while (", "While ("), ("for (", "For ("), ("switch (", "Switch (")],
        &[("switch (randomBetween(0, 9))", "switch")],
        &[("import java.util.Random;", "package homework 2;\nimport java.util.Random")],
        &[("// A slip", "# A slip"), ("iteration++;", "iteration++; // count\n// the tick")],
        &[("private void print", "private print")],
        &[("private void", "private Void")],
        &[("int low, int high", "low, high")],
        &[("int low, int high", "int low, high")],
        &[("printPositions() {", "printPositions {")],
        &[("public class TortoiseAndHare", "public class TortoiseAndHare()")],
        &[("= 100;", "== 100;")],
        &[("final int MAX_MOVES", "final MAX_MOVES")],
        &[("else if", "elif")],
        &[(" && ", " and ")],
        &[("case 0: case 1: case 2: case 3:", "case 0-3;")],
        &[("; square <= MAX_MOVES; ", ", square <= MAX_MOVES, ")],
    ] {
        let found = charged(&[&edited(edits)]);
        assert!(is_free(&found), "{edits:?}: {found}");
    }
}

#[test]
fn a_syntax_error_hides_no_fault() {
    expect(
        &[
            ("iteration++;", "iteration++"),
            ("= 100;", "= 90"),
            ("return low + random.nextInt(high - low + 1);\n    }", ""),
        ],
        "constant-value 3",
    );
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for (open, close) in [("(", ")"), ("-", ""), ("new A() { int a = ", "; }"), ("(", "")] {
        let text = edited(&[(
            "= 100;",
            &format!("= {} 100 {};", open.repeat(10_000).replace('-', "- "), close.repeat(10_000)),
        )]);
        assert_eq!(charged(&[&text]), "", "{open}");
        assert_ne!(fingerprint(&submission(&[&text])), fingerprint(&submission(&[REFERENCE])));
    }
}
