//! Turns a source's bytes into text that compiles wherever the original did.

use crate::engine::source::tokens::{TokenKind, tokens};

const UNREADABLE: char = char::REPLACEMENT_CHARACTER;

pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    if text.contains(UNREADABLE) { make_compilable(&text) } else { text }
}

/// Java takes the replacement character in comments and strings, but not in names, nor several in a character.
fn make_compilable(text: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for token in tokens(text).filter(|token| token.text.contains(UNREADABLE)) {
        result.push_str(&text[copied..token.start]);
        copied = token.end();
        match token.kind {
            TokenKind::Name => result.push_str(&token.text.replace(UNREADABLE, "$")),
            TokenKind::Quoted if token.text.starts_with('\'') => result.extend(['\'', UNREADABLE, '\'']),
            _ => result.push_str(token.text),
        }
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unreadable_bytes_leave_legal_java() {
        let text = decode(b"int li\xE8vre; // \xE9\rchar c = '\xB9\xEA'; String s = \"It\x92s\";\r\n");
        assert_eq!(text, "int li$vre; // \u{fffd}\nchar c = '\u{fffd}'; String s = \"It\u{fffd}s\";\n");
    }
}
