//! Makes other people's text safe to show, and fits it to a page.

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
    let rows: Vec<Vec<char>> = lines.iter().map(|line| line.chars().collect()).collect();
    let widest = rows.iter().map(Vec::len).max().filter(|&widest| widest > width)?;
    let quiet: Vec<usize> =
        (1..widest).filter(|&column| rows.iter().all(|row| row.get(column) == row.get(column - 1))).collect();
    let stretch = quiet.chunk_by(|left, right| left + 1 == *right).max_by_key(|stretch| stretch.len())?;
    let cut = widest - width + GAP.len();
    let start = stretch[0] + stretch.len().checked_sub(cut)? / 2;
    let shorten = |row: &Vec<char>| match row.get(start + cut..) {
        Some(rest) => row[..start].iter().copied().chain(GAP.chars()).chain(rest.iter().copied()).collect(),
        None => row.iter().collect(),
    };
    Some(rows.iter().map(shorten).collect())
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
        assert_eq!(narrow(&["ab".repeat(20)], 20), None);
    }
}
