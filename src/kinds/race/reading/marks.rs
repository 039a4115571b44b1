//! Finds the racers' letters on a line, without knowing yet whether the line is a track.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::{Mark, Who};
use crate::kinds::race::spec::RaceSpec;

pub(super) struct Marks {
    pub letters: [char; 2],
    /// The shared mark without its closing punctuation, and that punctuation.
    shared: Vec<char>,
    closing: Vec<char>,
    squares: usize,
}

/// One text, however many `times` it was printed.
#[derive(Default)]
pub(super) struct Sighting {
    pub text: String,
    pub times: usize,
    pub marks: Vec<Mark>,
    /// Whether some mark stands clear of words and numbers.
    pub clear: bool,
    pub shape: Rc<str>,
    /// The shape up to the last mark, and the byte after that mark.
    pub opening: String,
    pub end: usize,
}

/// The likeliest to be drawn on a track comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    Clear,
    /// Next to another letter, as in "ooToo" but also in "To".
    Touching,
    /// Before a number or a word, as in "T: 5" and "T leads".
    Subject,
    /// After another mark and a word, as in "lead: T".
    Object,
}

impl Marks {
    pub fn new(spec: &RaceSpec) -> Self {
        let mut shared: Vec<char> = spec.output.shared.trim().chars().collect();
        let word_end = shared.iter().rposition(|c| c.is_alphanumeric()).map_or(shared.len(), |last| last + 1);
        let closing = shared.split_off(word_end);
        let letters = [spec.racer(0).letter, spec.racer(1).letter];
        Self { letters, shared, closing, squares: spec.race.squares.max(1) as usize }
    }

    /// A word that opens or closes many tracks is a border, and hides no letter that touches it.
    pub fn find_beside_borders(&self, sightings: &mut [Sighting]) {
        let ends = |text: &str| {
            let is_no_letter = |c: char| !c.is_alphabetic();
            [text.trim_start().split(is_no_letter).next(), text.trim_end().rsplit(is_no_letter).next()]
                .map(|word| word.unwrap_or_default().to_owned())
        };
        let marked: Vec<[String; 2]> =
            sightings.iter().filter(|each| each.clear).map(|each| ends(&each.text)).collect();
        let borders = [0, 1].map(|end| {
            let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
            marked.iter().for_each(|words| *counts.entry(&words[end]).or_default() += 1);
            counts.retain(|word, count| {
                *count * 4 > marked.len().max(20)
                    && word.chars().any(|c| !word.starts_with(c))
                    && word.chars().any(|c| !self.letters.contains(&c))
                    && !word.contains(&String::from_iter(&self.shared))
            });
            counts.into_keys().collect::<Vec<&str>>()
        });
        for sighting in sightings.iter_mut().filter(|_| borders.iter().any(|words| !words.is_empty())) {
            let text = &sighting.text;
            let head = borders[0].iter().find_map(|word| text.trim_start().strip_prefix(word));
            let tail = borders[1].iter().find_map(|word| text.trim_end().strip_suffix(word));
            let widths = [head, tail].map(|rest| rest.map_or(0, |rest| text.chars().count() - rest.chars().count()));
            *sighting = Sighting { times: sighting.times, ..self.find(text.clone(), widths) };
        }
    }

    /// `borders` are the widths at either end of the line in which nobody stands.
    pub fn find(&self, text: String, borders: [usize; 2]) -> Sighting {
        let mut line: Vec<char> = text.chars().collect();
        let length = line.len();
        line[..borders[0]].fill('|');
        line[length - borders[1]..].fill('|');
        let mut found: Vec<(Who, Range<usize>)> = Vec::new();
        let mut at = 0;
        while at < line.len() {
            let mark = self.mark_at(&line, at);
            found.extend(mark.map(|(who, length)| (who, at..at + length)));
            at += mark.map_or(1, |(_, length)| length);
        }
        if found.is_empty() {
            return Sighting { text, ..Sighting::default() };
        }
        let mut rest: Vec<Option<char>> = line.iter().copied().map(Some).collect();
        found.iter().for_each(|(_, at)| rest[at.clone()].fill(None));
        let neighbours = neighbouring_letters(&rest);
        let mut standing = found.iter().filter(|(_, at)| neighbours[at.start] == 0);
        let opening = standing.next().cloned();
        let first_word = opening.as_ref().and_then(|(_, at)| {
            (at.end..length).find(|&column| line[column].is_alphabetic() && neighbours[column] > 1)
        });
        // A lane may open with its letter, and close with a number right after the racer.
        let is_lane = standing.clone().count() == 1
            && opening.as_ref().zip(standing.next()).is_some_and(|((own, label), (who, at))| {
                own == who
                    && line.get(label.end) == Some(&':')
                    && (self.squares / 2..self.squares + 6).contains(&at.start)
            });
        let setting = |(who, at): (Who, Range<usize>)| match neighbours[at.start] {
            0 if at.len() == 1 && first_word.is_some_and(|word| word < at.start) => Some((Setting::Object, who, at)),
            0 if at.len() == 1 && is_subject(&rest[at.end..]) && !is_lane => Some((Setting::Subject, who, at)),
            0 => Some((Setting::Clear, who, at)),
            1 => Some((Setting::Touching, who, at)),
            _ => None,
        };
        let mut found: Vec<_> = found.into_iter().filter_map(setting).collect();
        let Some(best) = found.iter().map(|(setting, ..)| *setting).min() else {
            return Sighting { text, ..Sighting::default() };
        };
        // A less likely letter counts only for a racer that is not seen otherwise.
        let mut seen: Vec<Who> = found.iter().filter(|mark| mark.0 == best).map(|mark| mark.1).collect();
        seen.sort_unstable();
        seen.dedup();
        found.retain(|&(setting, who, _)| {
            let needed = !seen.contains(&who) && !seen.contains(&Who::Both) && (who != Who::Both || seen.len() < 2);
            seen.extend(needed.then_some(who));
            setting == best || needed
        });
        let (first, last) = (found[0].2.start, found[found.len() - 1].2.end);
        // Where digits fill the track, those that run up to the mark are no part of the label.
        let is_numbered = line.iter().filter(|c| c.is_ascii_digit()).count() * 2 > self.squares.max(40);
        let filled = line[..first].iter().rev().take_while(|c| is_numbered && c.is_ascii_digit()).count();
        let label = line[..first - filled].iter().rposition(|c| c.is_alphanumeric()).map_or(0, |at| at as i64 + 1);
        Sighting {
            marks: found.iter().map(|(_, who, at)| Mark { who: *who, column: at.start as i64, label }).collect(),
            clear: best == Setting::Clear,
            shape: shape(&rest).into(),
            opening: shape(&rest[..last]),
            end: line[..last].iter().map(|c| c.len_utf8()).sum(),
            times: 0,
            text,
        }
    }

    fn mark_at(&self, line: &[char], at: usize) -> Option<(Who, usize)> {
        let (rest, word) = (&line[at..], self.shared.as_slice());
        let alike = |(a, b): &(&char, &char)| a == b || word.len() > 1 && a.eq_ignore_ascii_case(b);
        let same = rest.iter().zip(word).take_while(alike).count();
        // Written into a row of fixed length, it is cut short at the finish.
        let cut = || at + same >= self.squares && rest[..same] == word[..same] && !self.letters.contains(&rest[0]);
        if same > 0 && (same == word.len() || cut() && rest.get(same).is_none_or(|c| !c.is_alphanumeric())) {
            let closes = |c: &&char| self.closing.contains(c) || word.len() > 1 && **c == '!';
            return Some((Who::Both, same + rest[same..].iter().take_while(closes).count()));
        }
        self.letters.iter().position(|&letter| letter == rest[0]).map(|racer| (Who::Racer(racer), 1))
    }
}

/// For each column, how many different letters other than marks its word has, counted up to 2.
fn neighbouring_letters(rest: &[Option<char>]) -> Vec<u8> {
    let in_word = |c: &Option<char>| c.is_none_or(char::is_alphabetic);
    let count = |word: &[Option<char>]| {
        let mut letters = word.iter().flatten();
        let different = letters.next().map_or(0, |first| 1 + u8::from(letters.any(|other| other != first)));
        std::iter::repeat_n(different, word.len())
    };
    rest.chunk_by(|a, b| in_word(a) == in_word(b)).flat_map(count).collect()
}

fn is_subject(after: &[Option<char>]) -> bool {
    let next = after.iter().take(4).position(|c| c.is_none_or(char::is_alphanumeric));
    next.is_some_and(|at| at > 0 && after[at].is_some_and(|c| c.is_ascii_digit() || at == 1 && c.is_lowercase()))
}

fn shape(rest: &[Option<char>]) -> String {
    let mut chars: Vec<char> = Vec::new();
    for c in rest.iter().flatten().filter(|c| !c.is_whitespace()).map(|&c| if c.is_numeric() { '0' } else { c }) {
        if let Err(at) = chars.binary_search(&c) {
            chars.insert(at, c);
        }
    }
    chars.into_iter().collect()
}
