//! Cuts a line into numbers, words and marks, and matches it against a spec's patterns.

use std::ops::Range;

use crate::engine::runner::LinePiece;
use crate::engine::runner::output::visible_chars;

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

/// For a text whose pieces are not known, such as a spec's.
pub fn tokens(text: &str) -> Vec<LineToken> {
    spanned(text, &[LinePiece::WHOLE]).into_iter().map(|(token, _)| token).collect()
}

/// With their bytes in the line. A number that the program had as one is taken as it is, and only text is cut up.
pub fn spanned(text: &str, pieces: &[LinePiece]) -> Vec<(LineToken, Range<usize>)> {
    let piece_at = |offset: usize| pieces.partition_point(|piece| piece.start <= offset).saturating_sub(1);
    let letter = |(offset, c)| Letter { c: if c == '−' { '-' } else { c }, offset, piece: piece_at(offset) };
    let line = Letters { all: visible_chars(text).map(letter).collect(), pieces };
    let (mut found, mut at) = (Vec::<(LineToken, Range<usize>)>::new(), 0);
    while at < line.all.len() {
        let Letter { c, offset, .. } = line.all[at];
        let (token, end) = match line.number(at) {
            // Adding zero turns -0 into 0.
            Some((value, end)) => (LineToken::Number(((value * 1e6).round() / 1e6 + 0.0).to_string()), end),
            None if c.is_alphabetic() => line.word(at),
            None => (LineToken::Mark(c), at + 1),
        };
        let is_idle = token.is_mark() && (c.is_whitespace() || found.last().is_some_and(|(last, _)| *last == token));
        if !is_idle {
            found.push((token, offset..line.all.get(end).map_or(text.len(), |next| next.offset)));
        }
        at = end;
    }
    found
}

#[derive(Clone, Copy)]
struct Letter {
    c: char,
    offset: usize,
    /// Its index.
    piece: usize,
}

struct Letters<'a> {
    all: Vec<Letter>,
    pieces: &'a [LinePiece],
}

impl Letters<'_> {
    fn is(&self, at: usize, test: impl Fn(char) -> bool) -> bool {
        self.all.get(at).is_some_and(|letter| test(letter.c))
    }

    fn is_digit(&self, at: usize) -> bool {
        self.is(at, |c| c.is_ascii_digit())
    }

    fn past_digits(&self, from: usize) -> usize {
        (from..).find(|&at| !self.is_digit(at)).unwrap_or(from)
    }

    fn begins_a_piece(&self, at: usize) -> bool {
        at == 0 || self.all.get(at).is_none_or(|letter| letter.piece != self.all[at - 1].piece)
    }

    /// The number that begins here, and its end.
    fn number(&self, at: usize) -> Option<(f64, usize)> {
        self.computed(at).or_else(|| {
            let is_sign = self.all[at].c == '-' && (at == 0 || !self.is(at - 1, |c| c.is_alphanumeric() || c == '-'));
            if is_sign && self.is(at + 1, |c| "$€£".contains(c)) {
                return self.computed(at + 2).or_else(|| self.written(at + 2)).map(|(value, end)| (-value, end));
            }
            match self.computed(at + 1).filter(|_| is_sign) {
                // The end of a longer text is a dash.
                Some((value, end)) => self.begins_a_piece(at).then_some((-value, end)),
                None => self.written(at + usize::from(is_sign)).map(|(n, end)| (if is_sign { -n } else { n }, end)),
            }
        })
    }

    /// A piece that is a number, unless the screen shows it as the start of a longer one.
    fn computed(&self, at: usize) -> Option<(f64, usize)> {
        let first = self.all.get(at).filter(|letter| !letter.c.is_whitespace())?;
        let value = self.pieces.get(first.piece)?.number()?;
        let end = (at + 1..).find(|&at| self.begins_a_piece(at))?;
        let goes_on = self.is_digit(end)
            || self.is_digit(end + 1) && self.is(end, |c| c == '.' || c == ',' && !self.begins_a_piece(end + 1));
        (!goes_on || !self.is_digit(end - 1)).then_some((value, end))
    }

    fn written(&self, at: usize) -> Option<(f64, usize)> {
        let mut end = Some(self.past_digits(at)).filter(|end| *end > at)?;
        let is_a_group = |at: usize| self.is(at, |c| c == ',') && self.is_digit(at + 1) && !self.begins_a_piece(at + 1);
        let groups =
            Vec::from_iter(std::iter::successors(Some(end), |&at| is_a_group(at).then(|| self.past_digits(at + 1))));
        if end - at <= 3 && groups.windows(2).all(|pair| pair[1] - pair[0] == 4) {
            end = groups[groups.len() - 1];
        }
        if self.is(end, |c| c == '.') && self.is_digit(end + 1) {
            end = self.past_digits(end + 1);
        }
        let digits = self.all[at..end].iter().map(|letter| letter.c).filter(|c| *c != ',');
        Some((String::from_iter(digits).parse().ok()?, end))
    }

    /// Two pieces that are run together, as in "paperYou", are two words. An "s" that is added is none.
    fn word(&self, from: usize) -> (LineToken, usize) {
        let is_next_word = |at: usize| {
            at > from + 1
                && self.begins_a_piece(at)
                && !self.begins_a_piece(at + 1)
                && self.is(at + 1, char::is_alphabetic)
        };
        let is_inside = |at: usize| self.is(at, |c| c.is_alphabetic() || c == '\'' || c == '’') && !is_next_word(at);
        let end = (from..).find(|&at| !is_inside(at)).unwrap_or(from);
        let letters = self.all[from..end].iter().map(|letter| letter.c).filter(|c| c.is_alphabetic());
        (LineToken::Word(letters.flat_map(char::to_lowercase).collect()), end)
    }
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
        assert_eq!(numbers("(-0.0,-1) 12.999999999999998 −3 $4,000.50 5,100,20"), "0 -1 13 -3 4000.5 5 100 20");
        assert_eq!(numbers("3-4 --7-- roll-2 ->5 - 8"), "3 4 7 2 5 8");
        assert_eq!(numbers("-$1 $-2 $3-$4 - $5"), "-1 -2 3 4 5");
    }

    #[test]
    fn the_pieces_of_a_line_decide_where_its_numbers_and_words_end() {
        // A piece after `=` is a number.
        let read = |line: &str| {
            let (mut text, mut pieces) = (String::new(), Vec::new());
            for (shown, number) in line.split('|').map(|piece| piece.split_once('=').unwrap_or((piece, ""))) {
                pieces.push(LinePiece::new(text.len(), number.parse().ok(), 0));
                text += shown;
            }
            let tokens = spanned(&text, &pieces);
            tokens.iter().filter_map(|(token, _)| token.number().or(token.word())).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(read("(|1=1|,|200=200|)"), "1 200");
        assert_eq!(read("€| 4.000,5=4000.5| and |1.2E-16=1.2e-16"), "4000.5 and 0");
        assert_eq!(read("total -|7=7| |-|3=3"), "total 7 -3");
        assert_eq!(read("3=3|4=4| |4=4|.|50=50| |2=2|,000"), "34 4.5 2000");
        assert_eq!(read("paper|You have |rock|s"), "paper you have rocks");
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
