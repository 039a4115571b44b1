//! Lists, numbers and chances as they stand in a sentence.

/// The most of a student's line that a message quotes.
const QUOTED_CHARS: usize = 80;
/// The most runs of numbers that a message lists.
const LISTED_RANGES: usize = 8;

/// Such as `a`, `a or b` and `a, b or c`.
pub fn listed(parts: &[impl AsRef<str>], last_joint: &str) -> String {
    let parts: Vec<&str> = parts.iter().map(AsRef::as_ref).collect();
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {last_joint} {last}", others.join(", ")),
        _ => parts.concat(),
    }
}

/// Ascending numbers, such as `0, 3 to 7`.
pub fn ranges(values: &[i64]) -> String {
    let range = |run: &[i64]| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        few => few.iter().map(i64::to_string).collect::<Vec<_>>().join(", "),
    };
    values.chunk_by(|a, b| a + 1 == *b).take(LISTED_RANGES).map(range).collect::<Vec<_>>().join(", ")
}

/// Two chances, with as many digits as it takes to tell them apart.
pub fn percents(first: f64, second: f64) -> [String; 2] {
    let written = |digits: usize| {
        [first, second].map(|chance| {
            format!("{:.digits$}", chance * 100.0).trim_end_matches('0').trim_end_matches('.').to_owned() + "%"
        })
    };
    (1..8).map(written).find(|[first, second]| first != second).unwrap_or_else(|| written(1))
}

/// Squares count from 1, so there is no square 0.
pub fn on_square(square: i64) -> String {
    match 1 - square {
        ..=0 => format!("on square {square}"),
        1 => "one square behind the start".to_owned(),
        behind => format!("{behind} squares behind the start"),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The start of a printed line, in quotation marks.
pub fn quoted(line: &str) -> String {
    format!("\"{}\"", line.trim().chars().take(QUOTED_CHARS).collect::<String>())
}
