//! Source files as numbered, coloured lines.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::layout::one_line;
use crate::core::SourceFile;

const LONGEST_LINE: usize = 400;

/// Only colours depend on this, so it need not be a parser.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "abstract|boolean|break|byte|case|catch|char|class|continue|default|do|double|else|enum|extends|false|\
        final|finally|float|for|if|implements|import|instanceof|int|interface|long|new|null|package|private|protected|\
        public|record|return|short|static|super|switch|this|throw|throws|true|try|var|void|while|yield";
    let comment = r"//.*|/\*(?s:.*?)\*/";
    let literal = r#""""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?-u:\b[0-9][\w.]*)"#;
    Regex::new(&format!(r"(?<comment>{comment})|(?<literal>{literal})|(?<keyword>(?-u:\b(?:{keywords})\b))")).unwrap()
});

#[derive(Clone)]
pub struct ListingLine {
    pub number: usize,
    /// Each piece's CSS class, or none, and its text.
    pub pieces: Vec<(&'static str, String)>,
}

/// The lines of `file` in `range`, which counts from 0 and may pass the end.
pub fn lines(file: &SourceFile, range: Range<usize>) -> Vec<ListingLine> {
    // From the top, since a comment may have begun there.
    let rows: Vec<_> = file.text.lines().take(range.end).map(|line| one_line(line, LONGEST_LINE)).collect();
    if rows.is_empty() {
        return Vec::new();
    }
    let text = rows.join("\n");
    let mut lines = vec![ListingLine { number: 1, pieces: Vec::new() }];
    for (class, piece) in pieces(&text) {
        for (index, part) in piece.split('\n').enumerate() {
            if index > 0 {
                lines.push(ListingLine { number: lines.len() + 1, pieces: Vec::new() });
            }
            if let Some(line) = lines.last_mut().filter(|_| !part.is_empty()) {
                line.pieces.push((class, part.to_owned()));
            }
        }
    }
    lines.retain(|line| line.number > range.start);
    lines
}

/// Takes away the indentation that all of `lines` share.
pub fn dedent(lines: &mut [ListingLine]) {
    let spaces = |text: &str| text.len() - text.trim_start_matches(' ').len();
    let written = lines.iter().filter(|line| line.pieces.iter().any(|(_, text)| !text.trim().is_empty()));
    let shared = written.map(|line| spaces(&line.pieces[0].1)).min().unwrap_or(0);
    for (_, text) in lines.iter_mut().filter_map(|line| line.pieces.first_mut()) {
        text.drain(..spaces(text).min(shared));
    }
}

fn pieces(text: &str) -> Vec<(&'static str, &str)> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for found in TOKEN.captures_iter(text) {
        let class = ["comment", "literal"].into_iter().find(|class| found.name(class).is_some()).unwrap_or("keyword");
        let token = found.get_match();
        pieces.extend([("", &text[done..token.start()]), (class, token.as_str())]);
        done = token.end();
    }
    pieces.push(("", &text[done..]));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_carry_over_lines_and_stop_at_quotes() {
        let text = "/* if\n  if */ if\n  \"// if\" + 12\nlast".to_owned();
        let file = SourceFile { name: "A.java".into(), saved_as: "A.java".into(), text };
        let mut shown = lines(&file, 1..3);
        dedent(&mut shown);
        let describe =
            |line: &ListingLine| line.pieces.iter().map(|(class, text)| format!("{class}<{text}>")).collect::<String>();
        let described: Vec<_> = shown.iter().map(|line| format!("{} {}", line.number, describe(line))).collect();
        assert_eq!(described, ["2 comment<if */>< >keyword<if>", "3 <>literal<\"// if\">< + >literal<12>"]);
        assert!(lines(&file, 9..12).is_empty());
    }
}
