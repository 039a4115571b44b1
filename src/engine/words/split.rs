//! Text as lower-case words, whatever its spacing and punctuation.

/// A run of letters, or of digits.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub text: String,
    /// The mark that ends the sentence after this word.
    pub stop: Option<char>,
}

/// Any apostrophe, also one that was decoded wrongly.
fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '`' | '´' | '‘' | '’' | '‛' | 'ʼ' | '′' | '＇' | '\u{92}' | '\u{fffd}')
}

/// `text` with one `'` for each apostrophe, however it was mangled on its way.
pub fn plain_apostrophes(text: &str) -> Vec<char> {
    let chars: Vec<char> = text.replace("â€™", "'").chars().collect();
    let mut plain = Vec::with_capacity(chars.len());
    for (at, &c) in chars.iter().enumerate() {
        // An ASCII console prints "It?s".
        let ends_word = |ending: &[char]| {
            let letters = ending.iter().take_while(|c| c.is_alphabetic()).count();
            (1..=2).contains(&letters)
        };
        let lost = c == '?' && at > 0 && chars[at - 1].is_alphabetic() && ends_word(&chars[at + 1..]);
        if !is_apostrophe(c) && !lost {
            plain.push(c);
        } else if plain.last() != Some(&'\'') {
            plain.push('\'');
        }
    }
    plain
}

pub fn words(text: &str) -> Vec<Word> {
    let chars = plain_apostrophes(text);
    let mut words: Vec<Word> = Vec::new();
    let mut previous = ' ';
    for (at, &c) in chars.iter().enumerate() {
        let digits_follow = chars[at + 1..].iter().take(4).take_while(|c| c.is_ascii_digit()).count();
        if c == '\'' || (c == ',' && previous.is_ascii_digit() && digits_follow == 3) {
            continue;
        }
        if c.is_alphanumeric() {
            // Two messages with no line end between them meet as "tieTime".
            let joined = previous.is_alphanumeric()
                && previous.is_ascii_digit() == c.is_ascii_digit()
                && !(previous.is_lowercase() && c.is_uppercase());
            match words.last_mut() {
                Some(word) if joined => word.text.extend(c.to_lowercase()),
                _ => words.push(Word { text: c.to_lowercase().collect(), stop: None }),
            }
        } else if let ('.' | '!' | '?' | ';', Some(word)) = (c, words.last_mut()) {
            let decimal_point = c == '.' && previous.is_ascii_digit() && digits_follow > 0;
            if !decimal_point && word.stop != Some('?') {
                word.stop = Some(c);
            }
        }
        previous = c;
    }
    words
}

/// The letters and digits of `text` in lower case, with nothing between them.
pub fn letters(text: &str) -> String {
    words(text).into_iter().map(|word| word.text).collect()
}

/// How many of the first `words` spell `letters`.
pub fn spelling(words: &[Word], letters: &str) -> Option<usize> {
    let mut rest = letters;
    for (at, word) in words.iter().enumerate() {
        rest = rest.strip_prefix(word.text.as_str())?;
        if rest.is_empty() {
            return Some(at + 1);
        }
    }
    None
}

/// Whether `text` has at least half of the words of `phrase`, give or take a slip of the keyboard.
pub fn resembles(text: &str, phrase: &str) -> bool {
    let (printed, wanted) = (words(text), words(phrase));
    let whole = letters(phrase);
    let close = |a: &str, b: &str| a == b || (a.len() < 40 && strsim::normalized_damerau_levenshtein(a, b) >= 0.75);
    let found = wanted.iter().filter(|word| printed.iter().any(|other| close(&other.text, &word.text))).count();
    let enough = found * 2 >= wanted.len() && found >= wanted.len().min(2);
    !wanted.is_empty() && (enough || (0..printed.len()).any(|at| spelling(&printed[at..], &whole).is_some()))
}

/// `text` without the minus signs of its numbers. The dash in "Time - 12" is none.
pub fn unsigned(text: &str) -> String {
    let is_sign = |at: usize| text[..at].ends_with([' ', '=', ':']) && text[at + 1..].starts_with(char::is_numeric);
    text.char_indices().filter(|&(at, c)| c != '-' || !is_sign(at)).map(|(_, c)| c).collect()
}
