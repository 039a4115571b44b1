//! Makes other people's text safe to show, and fits it to a page.

use std::sync::LazyLock;

use regex::Regex;

const LONGEST_DIFF_LINE: usize = 400;

/// Spells out control characters and the marks that hide or reorder text. Line feeds and tabs stay.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if !is_printable(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

pub fn is_printable(character: char) -> bool {
    match character {
        '\n' | '\t' => true,
        '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => false,
        '\u{feff}' | '\u{fffe}' | '\u{ffff}' => false,
        _ => !character.is_control(),
    }
}

/// A printable line, styled or not, that CI runners will not obey: they look for `##[` anywhere and `::` at the start.
pub fn log_line(line: &str) -> String {
    let line = line.replace("##[", "##\\[");
    if unstyled(&line).trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line }
}

pub fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// A printable line of at most `width` characters.
pub fn one_line(text: &str, width: usize) -> String {
    let line = printable(text).replace('\n', "\\n").replace('\t', "    ");
    if line.chars().nth(width).is_none() {
        return line;
    }
    line.chars().take(width.saturating_sub(3)).chain("...".chars()).collect()
}

/// Printable lines, broken between words. Runs of spaces stay, since they may be the very fault.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in printable(text).lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.trim().is_empty() && line.chars().count() + word.trim_end().chars().count() > width {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
            line.push_str(word);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

/// Stands for the columns that [`narrow`] left out.
pub const GAP: &str = "[..]";

/// Fits frames into `width` by leaving out, from all lines alike, columns in which nothing happens.
/// Returns `None` if they fit already, or if that would not be enough.
pub fn narrow(lines: &[String], width: usize) -> Option<Vec<String>> {
    let fits = |lines: &[String]| lines.iter().all(|line| line.chars().count() <= width);
    Some(narrowest(lines, width)).filter(|narrowed| !fits(lines) && fits(narrowed))
}

/// Frames brought as near to `width` as leaving out such columns can, the longest stretch first.
pub fn narrowest(lines: &[String], width: usize) -> Vec<String> {
    let mut rows: Vec<Vec<char>> = lines.iter().map(|line| line.chars().collect()).collect();
    loop {
        let widest = rows.iter().map(Vec::len).max().unwrap_or(0);
        // A track may have cells of two columns.
        let repeats =
            |column: usize, by: usize| rows.iter().all(|row| row.get(column) == row.get(column.wrapping_sub(by)));
        let quiet: Vec<usize> = (1..widest)
            .filter(|&column| repeats(column, 1) || (repeats(column, 2) && repeats(column + 1, 2)))
            .collect();
        let stretch =
            quiet.chunk_by(|left, right| left + 1 == *right).max_by_key(|stretch| stretch.len()).unwrap_or_default();
        let cut = (widest + GAP.len()).saturating_sub(width).min(stretch.len());
        if cut <= GAP.len() {
            return rows.into_iter().map(String::from_iter).collect();
        }
        let start = stretch[0] + (stretch.len() - cut) / 2;
        for row in rows.iter_mut().filter(|row| row.len() >= start + cut) {
            row.splice(start..start + cut, GAP.chars());
        }
    }
}

/// The pieces of a sentence, each with whether it is code that stood between backticks. Quoted words are left alone.
pub fn prose(text: &str) -> Vec<(bool, &str)> {
    static SPAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|`([^`\n]+)`"#).expect("the pattern is valid"));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for code in SPAN.captures_iter(text).filter_map(|found| found.get(1)) {
        pieces.extend([(false, &text[done..code.start() - 1]), (true, code.as_str())]);
        done = code.end() + 1;
    }
    pieces.push((false, &text[done..]));
    pieces
}

/// The lines of a unified diff for a beginner, each with its kind: `where`, `added`, `removed` or `same`.
pub fn diff_lines(diff: &str) -> Vec<(&'static str, String)> {
    let (mut lines, mut file, mut left) = (Vec::new(), "", 0usize);
    for line in diff.lines().filter(|line| !line.starts_with('\\')) {
        let shown = one_line(line, LONGEST_DIFF_LINE);
        if let Some(ranges) = line.strip_prefix("@@ -") {
            let old = ranges.split(' ').next().unwrap_or_default();
            let (first, count) = old.split_once(',').unwrap_or((old, "1"));
            left = count.parse().unwrap_or(0);
            lines.push(("where", one_line(&format!("{file}:{first}"), LONGEST_DIFF_LINE)));
        } else if left == 0 && (line.starts_with("--- a/") || line.starts_with("+++ b/")) {
            file = &line["--- a/".len()..];
        } else if line.starts_with('+') {
            lines.push(("added", shown));
        } else {
            left = left.saturating_sub(1);
            lines.push((if line.starts_with('-') { "removed" } else { "same" }, shown));
        }
    }
    lines
}

/// A chance as a table in a handout would give it.
pub fn share(chance: f64) -> String {
    format!("{}%", number(chance * 100.0))
}

/// A number with at most two decimals and no trailing zeros.
pub fn number(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

pub fn percent(chance: f64) -> String {
    if chance > 0.0 && chance < 0.00005 { "<0.01%".to_owned() } else { format!("{:.2}%", chance * 100.0) }
}

pub fn points(count: crate::core::Points) -> String {
    if count == 1 { "1 point".to_owned() } else { format!("{count} points") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_reordering_marks_become_visible() {
        assert_eq!(printable("a\x1b[2J\0\r\u{9b}\u{202e}é\tb\n"), "a\\u{1b}[2J\\u{0}\\r\\u{9b}\\u{202e}é\tb\n");
    }

    #[test]
    fn a_long_line_is_cut_between_characters() {
        assert_eq!(one_line("éééééé", 6), "éééééé");
        assert_eq!(one_line("ééééééé", 6), "ééé...");
        assert_eq!(one_line("a\nb", 6), "a\\nb");
    }

    #[test]
    fn wrapping_keeps_spaces_inside_a_line() {
        assert_eq!(wrap("one  two three\nfour", 8), ["one  two", "three", "four"]);
    }

    #[test]
    fn narrowing_keeps_lines_aligned() {
        let lines = ["Tick 7".to_owned(), format!("{:>9}{:>21}", "T", "H"), format!("{:>29}", "B"), "-".repeat(30)];
        let narrowed = ["Tick 7", "        T   [..]   H", "            [..]  B", "------------[..]----"];
        assert_eq!(narrow(&lines, 20).unwrap(), narrowed);
        assert_eq!(narrow(&lines, 30), None);
        assert_eq!(narrow(&["abc".repeat(20)], 20), None);
    }

    #[test]
    fn letters_far_apart_both_stay_in_sight() {
        assert_eq!(narrowest(&[format!("{:>33}{:>33}{:>34}", "T", "H", "|")], 17), [" [..]T [..]H [..]|"]);
    }

    #[test]
    fn backticks_mark_code_but_not_in_quoted_output() {
        assert_eq!(prose("Use `a` for \"`b`\" and `"), [(false, "Use "), (true, "a"), (false, " for \"`b`\" and `")]);
    }
}
