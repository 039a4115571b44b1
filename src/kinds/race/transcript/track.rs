//! Tells a drawing of the track from prose, and finds the racers on it.
//!
//! A track line is `label? border? body border? annotation?`, where the body holds only marks and filler.

use std::ops::Range;

use super::words::letters;
use super::{Mark, Track, Who};
use crate::kinds::race::spec::RaceSpec;

pub(super) struct Tracks {
    letters: [char; 2],
    shared: Vec<char>,
    /// The shared mark without its closing punctuation.
    shared_word: Vec<char>,
    names: Vec<String>,
    squares: usize,
}

pub(super) struct Drawing {
    pub track: Track,
    pub label: Option<Label>,
    pub annotation: String,
}

pub(super) struct Label {
    /// Its letters, without any number.
    pub words: String,
    pub numbered: bool,
    pub names_racer: bool,
    /// So little follows it that the line may be a legend.
    pub doubtful: bool,
    /// Where the track begins in the line, if nothing visible shows that.
    pub blank_track_at: Option<usize>,
}

/// A mark, or with no `who`, a word or number.
struct Piece {
    who: Option<Who>,
    at: Range<usize>,
}

impl Tracks {
    pub fn new(spec: &RaceSpec) -> Self {
        let shared: Vec<char> = spec.output.shared.trim().chars().collect();
        let word_end = shared.iter().rposition(|c| c.is_alphanumeric()).map_or(shared.len(), |last| last + 1);
        let racers = spec.racers.values();
        let names = racers
            .flat_map(|racer| racer.aliases.iter().cloned().chain([racer.name.clone(), racer.letter.to_string()]));
        Self {
            letters: [spec.racer(0).letter, spec.racer(1).letter],
            shared_word: shared[..word_end].to_vec(),
            shared,
            names: names.map(|name| letters(&name)).collect(),
            squares: spec.race.squares.max(1) as usize,
        }
    }

    /// `chars` is scratch space.
    pub fn read(&self, text: &str, chars: &mut Vec<char>) -> Option<Drawing> {
        let opening = self.shared.first().copied().unwrap_or(self.letters[0]);
        let starts_mark = [self.letters[0], self.letters[1], opening, opening.to_ascii_lowercase()];
        if !starts_mark.iter().any(|&c| text.contains(c)) && !text.contains(opening.to_ascii_uppercase()) {
            return None;
        }
        chars.clear();
        chars.extend(text.chars());
        let line = chars.as_slice();
        let mut pieces = self.pieces(line, self.lettered_filler(line));
        demote_lane_letter(line, &mut pieces);
        let first = pieces.iter().position(|piece| piece.who.is_some())?;
        let count = pieces[first..].iter().take_while(|piece| piece.who.is_some()).count();
        let (before, marks, after) = (&pieces[..first], &pieces[first..first + count], &pieces[first + count..]);
        let marked = marks[0].at.start..marks[count - 1].at.end;

        let (label_end, separated) =
            before.last().map_or((0, false), |word| label_end(line, word.at.end, marked.start));
        let end = after.first().map_or(line.len(), |word| annotation_start(line, marked.end, word.at.start));
        let (body, bordered) = inside_borders(line, label_end..end, &marked);
        let filler = filler(line, body.clone(), marks);
        let visible = filler.is_some_and(|c| !c.is_whitespace());
        let body = self.without_padding(line, body, &marked, visible, !before.is_empty() && !bordered);
        let drawn = line[body.clone()].iter().filter(|&&c| Some(c) == filler).count();
        let plainly_a_track = (visible || bordered) && drawn >= 8 || body.len() >= self.squares;

        if !after.is_empty() && !plainly_a_track && !self.annotates(line, body.start, marks, after, end, bordered) {
            return None;
        }
        let mut label = None;
        if !before.is_empty() {
            let text: String = line[..label_end].iter().collect();
            let words: String = letters(&text).chars().filter(|c| !c.is_ascii_digit()).collect();
            let numbered = text.contains(|c: char| c.is_ascii_digit());
            let names_racer = self.names.contains(&words);
            let short = before.len() <= 3 && (separated || bordered || numbered || names_racer);
            let spaced = separated || bordered || visible || line[label_end].is_whitespace();
            if !(short || plainly_a_track) || !spaced {
                return None;
            }
            let blank_track_at = (!visible && !bordered).then_some(body.start);
            let doubtful = !plainly_a_track && drawn < 8;
            label = Some(Label { words, numbered, names_racer, doubtful, blank_track_at });
        }
        let marks = marks.iter().filter_map(|mark| Some(Mark { who: mark.who?, column: mark.at.start - body.start }));
        let track = Track { marks: marks.collect(), width: body.len(), filler, bordered };
        Some(Drawing { track, label, annotation: line[end..].iter().collect() })
    }

    /// The letter or digit that fills the track, if one does.
    fn lettered_filler(&self, line: &[char]) -> Option<char> {
        let is_mark = |c: &char| self.letters.contains(c) || self.shared.contains(c);
        let others = || line.iter().copied().filter(|c| c.is_alphanumeric() && !is_mark(c));
        let candidate = majority(others())?;
        let (count, all) = (others().filter(|&c| c == candidate).count(), others().count());
        // Near the start an unpadded track is as short as "oTH".
        let ends_on_mark = line.iter().rfind(|&&c| !is_bar(c)).is_some_and(is_mark);
        let alone =
            count == all && ends_on_mark && line.iter().all(|&c| c.is_alphanumeric() || is_mark(&c) || is_bar(c));
        (count >= 8 && count * 2 > all || alone && (candidate.is_lowercase() || candidate == '0')).then_some(candidate)
    }

    fn pieces(&self, line: &[char], filler: Option<char>) -> Vec<Piece> {
        let wordy = |at: usize| line.get(at).is_some_and(|&c| c.is_alphanumeric() && Some(c) != filler);
        let mut pieces: Vec<Piece> = Vec::new();
        let mut at = 0;
        while at < line.len() {
            if line[at] == ' ' {
                at += 1;
            } else if let Some((who, length)) = self.mark_at(line, at) {
                let states_square = states_square(&line[at + length..], filler);
                pieces.push(Piece { who: (!states_square).then_some(who), at: at..at + length });
                at += length;
            } else if wordy(at) || (line[at].is_ascii_digit() && line.get(at + 1) == Some(&':')) {
                // The marks just before it were the first letters of this word.
                let mut start = at;
                while let Some(piece) =
                    pieces.pop_if(|piece| piece.at.end == start && line[start - 1].is_alphanumeric())
                {
                    start = piece.at.start;
                }
                at += line[at..].iter().take_while(|c| c.is_alphanumeric()).count();
                pieces.push(Piece { who: None, at: start..at });
            } else {
                at += 1;
            }
        }
        pieces
    }

    fn mark_at(&self, line: &[char], at: usize) -> Option<(Who, usize)> {
        let (rest, word) = (&line[at..], self.shared_word.as_slice());
        if word.len() > 1 {
            let same = rest.iter().zip(word).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
            if same == word.len() {
                let closing = |c: &&char| **c == '!' || self.shared[same..].contains(c);
                return Some((Who::Both, same + rest[same..].iter().take_while(closing).count()));
            }
            // Written into a row of fixed length, it is cut short at the finish.
            let cut = at + same >= self.squares && rest.get(same).is_none_or(|&c| is_bar(c));
            if same > 0 && cut && rest[..same] == word[..same] && !self.letters.contains(&rest[0]) {
                return Some((Who::Both, same));
            }
        } else if !word.is_empty() && rest[0] == word[0] {
            return Some((Who::Both, if rest.starts_with(&self.shared) { self.shared.len() } else { 1 }));
        }
        self.letters.iter().position(|&letter| letter == rest[0]).map(|racer| (Who::Racer(racer), 1))
    }

    /// Leaves out the blanks that are no squares.
    fn without_padding(
        &self,
        line: &[char],
        body: Range<usize>,
        marked: &Range<usize>,
        visible: bool,
        after_label: bool,
    ) -> Range<usize> {
        let start = body.start + line[body.start..marked.start].iter().take_while(|c| c.is_whitespace()).count();
        if !visible {
            return body.start + usize::from(after_label && start > body.start)..body.end;
        }
        let end = body.end - line[marked.end..body.end].iter().rev().take_while(|c| c.is_whitespace()).count();
        // Blanks before the first mark may be the squares that it has passed.
        let indented = after_label || start < marked.start || end - start >= self.squares;
        let gaps = line[start..end].windows(3).any(|three| three == [' '; 3]);
        (if indented && !gaps { start } else { body.start })..end
    }

    /// Whether the words after a short track remark on it, rather than make the line a legend or a sentence.
    fn annotates(
        &self,
        line: &[char],
        start: usize,
        marks: &[Piece],
        after: &[Piece],
        end: usize,
        bordered: bool,
    ) -> bool {
        let last = &marks[marks.len() - 1];
        let between = &line[last.at.end..after[0].at.start];
        let numbers = line[end..].iter().any(char::is_ascii_digit);
        if !numbers && after.iter().all(|word| word.at.len() == 1) {
            return false;
        }
        let mentions = |letter: char| after.iter().any(|word| line[word.at.clone()] == [letter]);
        if let [Piece { who: Some(Who::Racer(racer)), .. }] = marks
            && mentions(self.letters[1 - racer])
            && !mentions(self.letters[*racer])
        {
            return false;
        }
        let blank = between.first().is_some_and(|c| c.is_whitespace());
        let defines = between.iter().any(|c| matches!(c, '=' | ':')) || between.starts_with(&[' ', '-']);
        let listed = line[marks[0].at.start..last.at.start].iter().any(|c| matches!(c, ',' | '&' | '/'));
        let far_along = marks[0].at.start - start >= 9;
        let unmistakable = marks.len() > 1 && !listed || last.at.len() > 1 || far_along;
        !defines && !between.is_empty() && (unmistakable || numbers && between.len() > 1 && (blank || bordered))
    }
}

fn is_bar(c: char) -> bool {
    matches!(c, '|' | '[' | ']' | '{' | '}' | '│' | '┃' | '║' | '¦' | '▌' | '▐' | '🏁')
}

/// Whether `rest` goes on like the "T" of "T: 5" or "T=5".
fn states_square(rest: &[char], filler: Option<char>) -> bool {
    let mut rest = rest.iter().take(8).filter(|&&c| c != ' ');
    matches!(rest.next(), Some(':' | '=' | '@'))
        && rest.find(|&&c| c != '-').is_some_and(|&c| c.is_ascii_digit() && Some(c) != filler)
}

/// In "T |  T  |" and "T: --T--" the first letter names the lane.
fn demote_lane_letter(line: &[char], pieces: &mut [Piece]) {
    let Some(first) = pieces.iter().position(|piece| piece.who.is_some()) else { return };
    let Piece { who, at } = &pieces[first];
    let lead = &line[first.checked_sub(1).map_or(0, |word| pieces[word].at.end)..at.start];
    if *who == Some(Who::Both) || lead.len() > 2 || lead.iter().any(|c| !matches!(c, ' ' | '(' | '[')) {
        return;
    }
    let again = pieces[first + 1..].iter().any(|piece| piece.who == *who || piece.who == Some(Who::Both));
    let rest = &line[at.end..];
    let closed = matches!(rest.first(), Some(')' | ']'));
    let blanks = rest[usize::from(closed)..].iter().take_while(|&&c| c == ' ').count();
    let rest = &rest[usize::from(closed) + blanks..];
    let names_lane = match rest {
        [] => false,
        _ if blanks > 3 => closed && again,
        [':', ':', ..] => false,
        [':', ..] => again || rest.len() > 8,
        [next, ..] if is_bar(*next) => again || rest.iter().filter(|&&c| is_bar(c)).count() == 2 && rest.len() > 8,
        _ => again && (closed || blanks > 0 && rest.len() > 8 && !rest.contains(&' ')),
    };
    if names_lane {
        pieces[first].who = None;
    }
}

/// Where a label ends whose last word ends at `word_end`, and whether it closes with a separator.
fn label_end(line: &[char], word_end: usize, first_mark: usize) -> (usize, bool) {
    let closed = word_end + usize::from(word_end < first_mark && matches!(line[word_end], ')' | ']'));
    let next = closed + line[closed..first_mark].iter().take_while(|&&c| c == ' ').count();
    match line[next..first_mark] {
        ['-' | '=', '>', ..] => (next + 2, true),
        [':' | '>', ..] => (next + 1, true),
        ['.', ' ', ..] if next == word_end && line[word_end - 1].is_ascii_digit() => (next + 1, true),
        _ => (closed, closed > word_end),
    }
}

/// Where an annotation begins whose first word starts at `word`.
fn annotation_start(line: &[char], last_mark_end: usize, word: usize) -> usize {
    let between = &line[last_mark_end..word];
    let opener = between.iter().rposition(|c| matches!(c, '(' | '[' | '<' | '{')).filter(|at| between.len() - at <= 4);
    last_mark_end + opener.unwrap_or(between.len())
}

fn inside_borders(line: &[char], span: Range<usize>, marked: &Range<usize>) -> (Range<usize>, bool) {
    let left = (span.start..marked.start).find(|&at| !line[at].is_whitespace());
    let right = (marked.end..span.end).rfind(|&at| !line[at].is_whitespace());
    let is_border = |&at: &usize| {
        let count = line[span.clone()].iter().filter(|&&c| c == line[at]).count();
        let others = span.len() - count;
        if is_bar(line[at]) {
            count <= 4 || others * 3 > count
        } else {
            matches!(line[at], '#' | '*' | '+' | ':' | '!' | '<' | '>' | '(' | ')' | '/' | '\\')
                && count <= 2
                && others > 4
        }
    };
    let (left, right) = (left.filter(is_border), right.filter(is_border));
    let doubled = |at: usize, next: usize| usize::from(line[next] == line[at]);
    let start = left.map_or(span.start, |at| at + 1 + doubled(at, at + 1));
    let end = right.map_or(span.end, |at| at - doubled(at, at - 1));
    (start.min(marked.start)..end.max(marked.end), left.is_some() || right.is_some())
}

/// The commonest char of the body besides its marks. Blanks that only indent or space it out count for little.
fn filler(line: &[char], body: Range<usize>, marks: &[Piece]) -> Option<char> {
    let mut counts: Vec<(char, usize)> = Vec::new();
    let starts = [body.start].into_iter().chain(marks.iter().map(|mark| mark.at.end));
    let ends = marks.iter().map(|mark| mark.at.start).chain([body.end]);
    for run in starts.zip(ends).flat_map(|(start, end)| line[start..end].chunk_by(|a, b| a == b)) {
        let weight = match run[0] {
            ' ' if counts.is_empty() => 1,
            ' ' if run.len() <= 2 => run.len(),
            c if is_bar(c) && run.len() <= 2 => 0,
            _ => run.len() * 4,
        };
        match counts.iter_mut().take(16).find(|(c, _)| *c == run[0]) {
            Some((_, count)) => *count += weight,
            None => counts.push((run[0], weight)),
        }
    }
    counts.into_iter().max_by_key(|&(c, count)| (count, c == ' ')).map(|(c, _)| c)
}

/// The item that makes up more than half of `items`, if one does; otherwise any.
fn majority(items: impl Iterator<Item = char>) -> Option<char> {
    let vote = |(leader, lead): (Option<char>, usize), item| match lead {
        0 => (Some(item), 1),
        _ if leader == Some(item) => (leader, lead + 1),
        _ => (leader, lead - 1),
    };
    items.fold((None, 0), vote).0
}
