//! Numbers and ids as people write them, and lists as people read them.

use sha2::{Digest, Sha256};

/// Reads a decimal point or a decimal comma. `1,234` and `1.234` could be either, so they are no number.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim().trim_start_matches(['\'', '+']);
    let (whole, decimals) = text.rsplit_once(['.', ',']).unwrap_or((text, ""));
    let point = text[whole.len()..].chars().next();
    let digits = whole.replace(|mark| point.is_some_and(|point| point != mark) && ",. ".contains(mark), "");
    let may_group = decimals.len() == 3 && digits == whole && !whole.is_empty() && !whole.starts_with('0');
    let plain = digits.chars().chain(decimals.chars()).all(|digit| digit.is_ascii_digit());
    if plain && !may_group { format!("{digits}.{decimals}").parse().ok() } else { None }
}

/// A number that is written with its sign.
pub fn signed(text: &str) -> Option<f64> {
    let text = text.trim().trim_start_matches('\'');
    let size = number(text.strip_prefix(['+', '-', '−', '–'])?)?;
    Some(if text.starts_with('+') { size } else { -size })
}

/// As [`points`], with its sign.
pub fn change(value: f64) -> String {
    format!("{}{}", if value < 0.0 { "" } else { "+" }, points(value))
}

/// To two decimals, without trailing zeros.
pub fn points(value: f64) -> String {
    // Adding zero turns the -0 of an empty sum into 0.
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

/// An id without what a spreadsheet may change: letter case, leading zeros and the `'` or `#` that marks text.
pub fn loose_id(id: &str) -> String {
    let id = id.trim().trim_start_matches(['\'', '#']);
    let id = id.strip_prefix("=\"").and_then(|id| id.strip_suffix('"')).unwrap_or(id);
    let whole = id.strip_suffix(".0").unwrap_or(id);
    if whole.bytes().all(|byte| byte.is_ascii_digit()) && !whole.is_empty() {
        format!("0{}", whole.trim_start_matches('0'))
    } else {
        id.to_lowercase()
    }
}

/// A heading without case, spaces or punctuation.
pub fn squeezed(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn count(how_many: usize, noun: &str) -> String {
    format!("{how_many} {noun}{}", if how_many == 1 { "" } else { "s" })
}

/// With a full stop, so that it can be followed by another.
pub fn sentence(text: &str) -> String {
    format!("{text}{}", if text.ends_with(['.', '!', '?']) { "" } else { "." })
}

/// A file's name at the start stays as it is.
pub fn capitalised(text: &str) -> String {
    match text.split_once(' ') {
        Some((word, _)) if word.bytes().all(|letter| letter.is_ascii_lowercase()) => {
            text[..1].to_ascii_uppercase() + &text[1..]
        }
        _ => text.to_owned(),
    }
}

/// The first few names, and how many more there are.
pub fn some_of(names: impl IntoIterator<Item = impl AsRef<str>>, shown: usize) -> String {
    let mut names = names.into_iter();
    let first: Vec<String> = names.by_ref().take(shown).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A hash of `parts` that also tells where each ends.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_either_decimal_mark() {
        for (text, value) in [("87.5", 87.5), (" 87,5 ", 87.5), ("100.00000", 100.0), ("1,000.00", 1000.0), ("7", 7.0)]
        {
            assert_eq!(number(text), Some(value), "{text}");
        }
        for text in ["", "1,000", "1.234", "-3", "NaN", "1e3", "8/10", "80%", "1.2.3", "8 5"] {
            assert_eq!(number(text), None, "{text}");
        }
    }

    #[test]
    fn ids_survive_a_spreadsheet() {
        assert_eq!(loose_id("00123"), loose_id("123"));
        assert_eq!(loose_id("'=Ann "), loose_id("=ann"));
        assert_ne!(loose_id("0ann"), loose_id("ann"));
        assert_ne!(loose_id("0"), loose_id(""));
    }
}
