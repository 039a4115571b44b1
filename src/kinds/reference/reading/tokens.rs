//! Cuts a line into numbers, words and marks, and matches it against a spec's patterns.

use std::ops::Range;

use anstream::adapter::strip_str;

/// A longer line is read only so far.
const MOST_TOKENS: usize = 400;

#[derive(Debug, Clone, PartialEq)]
pub enum LineToken {
    /// In one spelling for each value, so that `6`, `06` and `6.0` are equal.
    Number(String),
    /// In lower case, without apostrophes.
    Word(String),
    Mark(char),
}

impl LineToken {
    pub fn word(&self) -> Option<&str> {
        if let LineToken::Word(word) = self { Some(word) } else { None }
    }

    pub fn number(&self) -> Option<&str> {
        if let LineToken::Number(number) = self { Some(number) } else { None }
    }

    pub fn is_mark(&self) -> bool {
        matches!(self, LineToken::Mark(_))
    }
}

pub fn tokens(line: &str) -> Vec<LineToken> {
    spanned(line).into_iter().map(|(token, _)| token).collect()
}

/// With the places of their characters in the line, once its colours are gone.
pub fn spanned(line: &str) -> Vec<(LineToken, Range<usize>)> {
    let chars: Vec<char> = strip_str(line).flat_map(str::chars).map(|c| if c == '−' { '-' } else { c }).collect();
    let is = |at: usize, test: fn(&char) -> bool| chars.get(at).is_some_and(test);
    let past = |at: usize, test: fn(&char) -> bool| (at..).find(|&at| !is(at, test)).unwrap_or(at);
    let (mut found, mut at) = (Vec::new(), 0);
    while at < chars.len() && found.len() < MOST_TOKENS {
        let is_sign = chars[at] == '-' && (at == 0 || !is(at - 1, |&c| c.is_alphanumeric() || c == '-'));
        let digits = at + usize::from(is_sign);
        let mut end = at + 1;
        if is(digits, char::is_ascii_digit) {
            end = past(digits, char::is_ascii_digit);
            if is(end, |&c| c == '.') && is(end + 1, char::is_ascii_digit) {
                end = past(end + 1, char::is_ascii_digit);
                let exponent = end + 1 + usize::from(is(end + 1, |&c| c == '-'));
                if is(end, |&c| c == 'E') && is(exponent, char::is_ascii_digit) {
                    end = past(exponent, char::is_ascii_digit);
                }
            }
            let value: f64 = String::from_iter(&chars[at..end]).parse().unwrap_or_default();
            // Adding zero turns -0 into 0.
            found.push((LineToken::Number(((value * 1e6).round() / 1e6 + 0.0).to_string()), at..end));
        } else if chars[at].is_alphabetic() {
            end = past(at, |&c| c.is_alphabetic() || c == '\'' || c == '’');
            let letters = chars[at..end].iter().filter(|c| c.is_alphabetic());
            found.push((LineToken::Word(letters.flat_map(|c| c.to_lowercase()).collect()), at..end));
        } else if !chars[at].is_whitespace() && found.last().is_none_or(|(last, _)| *last != LineToken::Mark(chars[at]))
        {
            found.push((LineToken::Mark(chars[at]), at..end));
        }
        at = end;
    }
    found
}

#[derive(Debug, Clone, PartialEq)]
enum PatternPart {
    Is(LineToken),
    Value,
    AnyOne,
    Anything,
}

/// A whole line, in which case, spacing and punctuation are free.
#[derive(Debug, Clone)]
pub struct Pattern(Vec<PatternPart>);

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        let mut parts = Vec::new();
        let literal = |stretch: &str| {
            tokens(stretch).into_iter().filter_map(|token| match token {
                LineToken::Mark('*') => Some(PatternPart::Anything),
                LineToken::Mark(_) => None,
                token => Some(PatternPart::Is(token)),
            })
        };
        for (index, between_values) in text.split("{}").enumerate() {
            parts.extend((index > 0).then_some(PatternPart::Value));
            for (index, stretch) in between_values.split("{*}").enumerate() {
                parts.extend((index > 0).then_some(PatternPart::AnyOne).into_iter().chain(literal(stretch)));
            }
        }
        Pattern(parts)
    }

    /// What stands in the place of each `{}`, which must be a token that `is_value`.
    pub fn values<'t>(
        &self,
        line: &'t [LineToken],
        is_value: &dyn Fn(&LineToken) -> bool,
    ) -> Option<Vec<&'t LineToken>> {
        let line: Vec<&LineToken> = line.iter().filter(|token| !token.is_mark()).collect();
        // For each length of the line's start that the parts so far can match, the values taken.
        let mut reached: Vec<Option<Vec<&LineToken>>> = vec![None; line.len() + 1];
        reached[0] = Some(Vec::new());
        for part in &self.0 {
            let mut next = vec![None; line.len() + 1];
            for (at, values) in reached.iter().enumerate().filter_map(|(at, values)| Some((at, values.as_ref()?))) {
                match (part, line.get(at)) {
                    (PatternPart::Anything, _) => {
                        next[at..].fill(Some(values.clone()));
                        break;
                    }
                    (PatternPart::Is(wanted), Some(&token)) if wanted == token => next[at + 1] = Some(values.clone()),
                    (PatternPart::Value, Some(&token)) if is_value(token) => {
                        next[at + 1] = Some([values, &[token][..]].concat())
                    }
                    (PatternPart::AnyOne, Some(_)) => next[at + 1] = Some(values.clone()),
                    _ => {}
                }
            }
            reached = next;
        }
        reached.pop().flatten().filter(|_| !self.0.is_empty())
    }

    pub fn matches(&self, line: &[LineToken]) -> bool {
        self.values(line, &|_| true).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(line: &str) -> String {
        tokens(line).iter().filter_map(LineToken::number).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_number_has_one_spelling() {
        assert_eq!(numbers("6.0, 06 and \u{1b}[31m6\u{1b}[0m."), "6 6 6");
        assert_eq!(numbers("(-0.0,-1) 12.999999999999998 1.2E-16 −3"), "0 -1 13 0 -3");
        assert_eq!(numbers("3-4 --7-- roll-2 ->5 - 8"), "3 4 7 2 5 8");
    }

    #[test]
    fn a_pattern_takes_its_values_whatever_the_case_and_punctuation() {
        let values = |pattern: &str, line: &str| {
            let line = tokens(line);
            let values = Pattern::new(pattern).values(&line, &|token| token.number().is_some())?;
            Some(values.iter().filter_map(|token| token.number()).collect::<Vec<_>>().join(" "))
        };
        assert_eq!(values("At ({}, {})", "AT: 1 -2!").unwrap(), "1 -2");
        assert_eq!(values("Dice * = {}", "Dice 3 + 4 = 7").unwrap(), "7");
        assert_eq!(values("{*} {*} {} {*}", "1 2 3 4").unwrap(), "3");
        assert_eq!(values("Rolled {}", "Rolled 7 again"), None);
        assert_eq!(values("Rolled {}", "Rolled badly"), None);
    }
}
