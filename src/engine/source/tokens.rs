//! Splits text into Java's tokens, for text that is too broken or too short to parse.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Comment,
    /// A string or a character.
    Quoted,
    /// A string whose line ends before its closing quote.
    Unclosed,
    Number,
    Keyword,
    Name,
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub struct JavaToken<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl JavaToken<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Keyword | TokenKind::Name)
    }
}

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class continue default do double else enum \
    extends false final finally float for if implements import instanceof int interface long new null package private \
    protected public return short static super switch synchronized this throw throws true try var void volatile while yield";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        //[^\n]* | /\*(?s:.*?)(?:\*/|\z)
        | """(?s:\\.|[^\\])*?""" | "(?:\\.|[^"\\\n])*"? | '(?:\\u+[0-9a-fA-F]{4}|\\[0-7]{1,3}|\\.|[^'\\\n]|\x{FFFD}[^'\\\n]{1,3})'
        | [0-9][0-9a-zA-Z_.]* | [a-zA-Z_$\x{C0}-\x{1FFF}\x{3040}-\x{FEFE}\x{FFFD}][0-9a-zA-Z_$\x{C0}-\x{1FFF}\x{3040}-\x{FEFE}\x{FFFD}]*
        | \+\+ | -- | -> | [^\x20\t\r\n\x0C]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn tokens(text: &str) -> impl Iterator<Item = JavaToken<'_>> {
    TOKEN.find_iter(text).map(|found| JavaToken {
        kind: kind_of(found.as_str()),
        text: found.as_str(),
        start: found.start(),
    })
}

fn kind_of(token: &str) -> TokenKind {
    match token.chars().next().unwrap_or(' ') {
        '/' if token.len() > 1 => TokenKind::Comment,
        '"' => {
            let inside = token[1..].strip_suffix('"');
            let closed =
                inside.is_some_and(|inside| inside.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0);
            if closed { TokenKind::Quoted } else { TokenKind::Unclosed }
        }
        '\'' if token.len() > 1 => TokenKind::Quoted,
        '0'..='9' => TokenKind::Number,
        'a'..='z' if KEYWORDS.split(' ').any(|keyword| keyword == token) => TokenKind::Keyword,
        first if first.is_alphabetic() || matches!(first, '_' | '$' | char::REPLACEMENT_CHARACTER) => TokenKind::Name,
        _ => TokenKind::Symbol,
    }
}
