//! Tells comments that explain from empty ones, templates and commented-out code.

use std::sync::LazyLock;

use regex::Regex;

use super::Doc;
use super::tokens::{JavaToken, TokenKind, tokens};

/// Whole lines that Eclipse, NetBeans, IntelliJ, BlueJ, VS Code, Maven and online editors write.
static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    let lines = [
        r"(todo|fixme|xxx)",
        r"(todo:? )?auto-generated( (\w+ ){0,2}(stub|block|javadoc|code|method|constructor))?",
        r"todo:? (code application logic here|handle exception|implement( this)?( method)?|add your handling code here)",
        r"(todo:? )?((write|put|add|insert|enter) )?(your )?(code|description|comments?) (goes )?here",
        r"to change (this (license header|template|generated comment)|the template for this generated).*",
        r"to change body of (generated|implemented|overridden|created|catch) \w+,? (use|choose) .*",
        r"and open the template in the editor",
        r"(generated from )?(click )?nbfs://.*",
        r"created by (\S+ ){1,4}on [0-9]([^a-z]|st|nd|rd|th|of|at|[ap]\.?m|(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*)*",
        r"created (with|by) intellij( idea)?",
        r"(the )?command[ -]line arguments",
        r"write a description of (class|interface) .* here",
        r"constructor for objects of class [^ ]+",
        r"an example of a method - replace.*",
        r"instance variables - replace.*",
        r"initialise instance variables",
        r"a sample parameter for a method|the sum of x and y",
        r"tip (press|to) <.*|click the <icon.*",
        r"press \S+ (to start debugging your|or click the green arrow|with your caret|twice to open the search).*",
        r"to see how intellij.*|intellij idea suggests.*|(for you, but you can always add more )?by pressing (<|ctrl).*",
        r"then press enter\. you can now see whitespace.*",
        r"hello,? world",
        r"\(non-javadoc\)|\{@inheritdoc\}|</?editor-fold.*|noinspection .*|\$[a-z0-9-]+\$",
    ];
    Regex::new(&format!("^(?:{})[.:!]*$", lines.join("|"))).expect("the pattern is valid")
});

/// Tags that record who and when, not what.
const CREDIT_TAGS: [&str; 7] = ["author", "version", "since", "date", "see", "created", "serial"];

pub fn as_doc(comment: &str) -> Doc {
    let opens_with = |mark: &str| comment.strip_prefix(mark).is_some_and(|rest| !rest.starts_with('/'));
    // Three slashes open a Markdown documentation comment.
    match opens_with("/**") || opens_with("///") {
        true if says_something(comment) => Doc::Real,
        true => Doc::Hollow,
        false => Doc::PlainComment,
    }
}

pub fn says_something(comment: &str) -> bool {
    let inside = comment.strip_suffix("*/").unwrap_or(comment).get(2..).unwrap_or_default();
    let lines: Vec<&str> = inside.lines().map(|line| line.trim().trim_matches(['*', '/']).trim()).collect();
    lines.into_iter().map(without_tag).any(|line| {
        // Text in an encoding other than UTF-8 arrives as replacement characters.
        let has_words = line.chars().any(|letter| letter.is_alphanumeric() || letter == char::REPLACEMENT_CHARACTER);
        has_words
            && !matches!(line, "<p>" | "</p>" | "<br>")
            && !TEMPLATE.is_match(&line.to_lowercase())
            && !is_code(line)
    })
}

/// What a line says once its Javadoc tag, and the name that the tag is about, are gone.
fn without_tag(line: &str) -> &str {
    fn first_word(text: &str) -> (&str, &str) {
        text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
    }
    let is_plain_word = |word: &&str| word.starts_with(char::is_lowercase);
    let Some((tag, rest)) = line.strip_prefix('@').map(first_word) else { return line };
    match tag.trim_end_matches(':').to_lowercase().as_str() {
        "param" | "throws" | "exception" => first_word(rest).1,
        "return" if matches!(rest, "int" | "void") => "",
        // Eclipse's formatter joins a description to the tag above it.
        tag if CREDIT_TAGS.contains(&tag) && rest.split(' ').filter(is_plain_word).count() < 3 => "",
        _ => rest,
    }
}

/// Code has a statement's punctuation, and no two words side by side as only a sentence has them.
fn is_code(line: &str) -> bool {
    let line: Vec<JavaToken> = tokens(line).filter(|token| token.kind != TokenKind::Comment).collect();
    let words: Vec<&str> = line.iter().map(|token| token.text).collect();
    let calls = line
        .windows(2)
        .any(|pair| pair[0].kind == TokenKind::Name && pair[1].text == "(" && pair[0].end() == pair[1].start);
    let has_string = line.iter().any(|token| token.kind == TokenKind::Quoted);
    let punctuated = match words[..] {
        [_, ";"] => line[0].kind == TokenKind::Keyword,
        [.., ";" | "{" | "}"] | ["}", ..] | ["else" | "do" | "try"] | ["case" | "default", .., ":" | "->"] => true,
        ["if" | "while" | "for" | "switch", "(", .., ")" | "&" | "|"] | ["else", "if", "(", .., ")" | "&" | "|"] => {
            true
        }
        ["&", "&", ..] | ["|", "|", ..] => true,
        ["+" | ".", ..] | [.., "+" | "," | "("] => calls || has_string,
        // Without a semicolon, "slip(1-6)" and "Jump(40%)" are labels.
        [name, "(", first, .., ")"] if first != ")" && !name.chars().skip(1).any(char::is_uppercase) => false,
        [.., ")"] => calls,
        _ => false,
    };
    let is_header = matches!(words[..], [.., "{"] | ["public" | "private" | "protected" | "static", ..]);
    punctuated && !(0..line.len()).any(|at| reads_as_prose(&line[at..], is_header))
}

/// Only in a method's header is "Calls move()" a type and a name.
fn reads_as_prose(rest: &[JavaToken], is_header: bool) -> bool {
    let [first, second, after @ ..] = rest else { return false };
    let after = after.first().map_or("", |token| token.text);
    match (first.kind, second.kind) {
        // Some scripts put no spaces between words.
        (TokenKind::Name, _) if first.text.chars().any(|letter| letter >= '\u{0e00}' && letter.is_alphabetic()) => {
            second.text != "="
        }
        (TokenKind::Name, TokenKind::Name) => {
            let declares = match after {
                "=" | "," | ")" | ":" => true,
                "(" => is_header,
                ";" => first.text == "String" || first.text.to_lowercase().contains(second.text),
                _ => false,
            };
            !(declares && first.text.starts_with(char::is_uppercase))
        }
        (TokenKind::Name, TokenKind::Keyword) => {
            !matches!(second.text, "instanceof" | "extends" | "implements" | "throws")
        }
        (TokenKind::Keyword, TokenKind::Name) => matches!(first.text, "do" | "for" | "if" | "switch" | "while"),
        (TokenKind::Name, TokenKind::Number | TokenKind::Quoted)
        | (TokenKind::Number | TokenKind::Quoted, TokenKind::Name) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_counts_in_any_language_even_when_it_mentions_code() {
        for comment in [
            "// sleep",
            "// 40%",
            "// jump (fast)",
            "// T = tortoise",
            "// move hare;",
            "// Move hare;",
            "// check for winner;",
            "// Call randomBetween(1, 3);",
            "// randomBetween(0, 9) picks the move",
            "// pick the move with randomBetween(0, 9)",
            "// if (nobody has won)",
            "// case 1: jump",
            "// while racing",
            "// Calls printPositions()",
            "// Jump(40%)",
            "// slip(1-6)",
            "// do nothing;",
            "// print \"B\",",
            "// the hare's turn",
            "// 乌龟移动",
            "// 调用randomBetween(1, 3);",
            "// двигаем зайца;",
            "// \u{fffd}\u{fffd}\u{fffd}",
            "// Press Ctrl+C to leave a long race",
            "// Auto-generated rolls decide each move",
            "// To change body of the track, edit WIDTH",
            "// TODO: the hare must not pass the finish",
            "/* x = 1;\n * That was too slow. */",
        ] {
            assert!(says_something(comment), "{comment}");
        }
    }

    #[test]
    fn code_templates_and_decoration_do_not_count() {
        for comment in [
            "//",
            "/**/",
            "// ------",
            "// TODO Auto-generated method stub",
            "// TODO code application logic here",
            "// TODO Auto-generated catch block",
            "// Press Shift+F9 to start debugging your code. We have set one breakpoint",
            "//To change body of generated methods, choose Tools | Templates.",
            "// write your code here",
            "// ticks++;",
            "// break;",
            "// }",
            "// } else {",
            "// case 1:",
            "// printPositions()",
            "// new TortoiseAndHare();",
            "// Random random = new Random();",
            "// Random random;",
            "// String draw(int square) {",
            "// private String draw()",
            "// Thread.sleep(100)",
            "// randomBetween(1, 3)",
            "// int x = 5; // the old start",
            "// if (hare < 1)",
            "// System.out.println(\"the hare is at \" + hare);",
            "// System.out.println(\"the hare is at \" +",
            "/* for (String line : lines) {\n  print(line);\n } */",
        ] {
            assert!(!says_something(comment), "{comment}");
        }
    }

    #[test]
    fn javadoc_must_describe_something() {
        for (comment, doc) in [
            ("/** Moves. */", Doc::Real),
            ("/// Moves.", Doc::Real),
            ("/**\n * @author A\n * Runs the race.\n */", Doc::Real),
            ("/** Method printPositions() */", Doc::Real),
            ("/** @author A B This class runs the race. */", Doc::Real),
            ("/** @author Anna van der Berg, Section 2, Fall 2024 */", Doc::Hollow),
            ("/** @return a number between the limits */", Doc::Real),
            ("/**\n *\n * @author A B\n * @version 1.0\n */", Doc::Hollow),
            ("/**\n * @param low\n * @param high\n * @return\n */", Doc::Hollow),
            ("/**\n * @param args the command line arguments\n */", Doc::Hollow),
            ("/**\n * Write a description of class Race here.\n */", Doc::Hollow),
            ("/** Created by a on 1/2/24. */", Doc::Hollow),
            ("/** Created by Ana Li on 3rd March 2024 at 4:10 PM. */", Doc::Hollow),
            ("/** Created by Ana on 3 March to race two animals. */", Doc::Real),
            ("/** Created by Ana to race two animals on 70 squares. */", Doc::Real),
            ("/* Moves. */", Doc::PlainComment),
            ("////// Moves.", Doc::PlainComment),
        ] {
            assert_eq!(as_doc(comment), doc, "{comment}");
        }
    }
}
