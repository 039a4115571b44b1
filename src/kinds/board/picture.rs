//! Finds the boards in a program's output, however they are spaced, framed, labelled or folded.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anstream::adapter::strip_str;

use super::spec::Board;
use crate::engine::runner::{PrintedLine, Transcript};

/// These frame, pad and number the cells.
const FILLERS: &str = "[](){}<>|,.:;+-_/'\"\u{fe0f}";
const NARROWEST: usize = 4;
const RACERS: usize = 2;
const OPENING: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BoardCell {
    Plain,
    Special(usize),
    Racer(usize),
    /// Two marks at once, or one that the spec does not list.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct RowLayout {
    width: usize,
    /// Whether a `|` stands between the cells, which a symbol may look like.
    fenced: bool,
}

pub struct Picture {
    pub cells: Vec<BoardCell>,
    /// The indices of its first and last line.
    pub lines: [usize; 2],
}

#[derive(Clone)]
enum BoardRow {
    Cells(Rc<[BoardCell]>),
    Text,
    Unread,
}

/// Rules and borders, which may look like rows.
#[derive(Default)]
struct Decor {
    /// By text and call.
    lines: HashSet<(usize, usize)>,
    calls: HashSet<usize>,
}

pub struct Scanner<'a> {
    spec: &'a Board,
    layout: RowLayout,
    decor: Decor,
    rows: RefCell<HashMap<(usize, usize, bool), BoardRow>>,
}

/// One way to read the text beside or between symbols, and how far-fetched it is.
type GapReading = (Vec<BoardCell>, usize);

impl<'a> Scanner<'a> {
    /// In the layout that finds the most boards. `transcripts` are random runs.
    pub fn fit(spec: &'a Board, transcripts: &[Rc<Transcript>]) -> Self {
        let layout = RowLayout { width: spec.squares, fenced: false };
        let mut scanner = Scanner { spec, layout, decor: Decor::default(), rows: RefCell::default() };
        scanner.decor = scanner.find_decor(transcripts);
        let mut layouts = Vec::new();
        for fenced in [false, true] {
            let counts = transcripts[0].lines.iter().take(200).map(|line| scanner.split(&line.text, fenced).0.len());
            let mut widths: Vec<usize> = counts.flat_map(|count| count..=count + 2).collect();
            widths.sort_unstable_by(|a, b| b.cmp(a));
            widths.dedup();
            widths.retain(|width| (NARROWEST..=spec.squares).contains(width));
            layouts.extend(widths.into_iter().map(|width| RowLayout { width, fenced }));
        }
        let mut found = |layout: &RowLayout| {
            scanner.layout = *layout;
            let pictures = transcripts.iter().take(3).flat_map(|transcript| scanner.pictures(transcript).0);
            // A fence that is taken for a symbol leaves no plain squares.
            std::cmp::Reverse(
                pictures.flat_map(|picture| picture.cells).filter(|cell| *cell == BoardCell::Plain).count(),
            )
        };
        scanner.layout = layouts.into_iter().min_by_key(|layout| found(layout)).unwrap_or(layout);
        scanner
    }

    /// Lines of one symbol alone, if every run opens with them or their call prints no other kind.
    fn find_decor(&self, transcripts: &[Rc<Transcript>]) -> Decor {
        let is_rule = |line: &PrintedLine| {
            let (symbols, gaps) = self.split(&line.text, false);
            let has_a_mark = gaps.iter().flat_map(|gap| gap.split(is_filler)).any(|word| self.racer(word).is_some());
            symbols.windows(2).all(|pair| pair[0] == pair[1]) && !has_a_mark
        };
        // Only the start of a run, since among all its rows some plain one is sure to come.
        let opening = |transcript: &'_ Transcript| {
            Vec::from_iter(transcript.lines.iter().take(OPENING).map(|line| (line.id, line.site)))
        };
        let openings: Vec<_> = transcripts.iter().map(|transcript| opening(transcript)).collect();
        let rules = transcripts[0].lines.iter().take(OPENING).enumerate().filter(|(_, line)| is_rule(line));
        let rules = rules.map(|(index, line)| (index, (line.id, line.site)));
        // A narrow row that is all plain may be in every opening, but not in the same place.
        let is_fixed = |(index, key): &(usize, (usize, usize))| openings.iter().all(|all| all.get(*index) == Some(key));
        let mut calls: HashMap<usize, bool> = HashMap::new();
        for line in transcripts.iter().take(8).flat_map(|transcript| &transcript.lines) {
            let only_rules = calls.entry(line.site).or_insert(true);
            *only_rules = *only_rules && is_rule(line);
        }
        Decor {
            lines: rules.filter(is_fixed).map(|(_, key)| key).collect(),
            calls: calls.into_iter().filter(|(_, only_rules)| *only_rules).map(|(site, _)| site).collect(),
        }
    }

    /// The boards of a run, up to the first line that looks like a part of one but cannot be read, if there is one.
    pub fn pictures(&self, transcript: &Transcript) -> (Vec<Picture>, Option<usize>) {
        let (mut pictures, mut rows) = (Vec::<Picture>::new(), Vec::<(usize, Rc<[BoardCell]>)>::new());
        let Decor { lines, calls } = &self.decor;
        let mut unread = None;
        for (index, line) in transcript.lines.iter().enumerate() {
            if calls.contains(&line.site) || lines.contains(&(line.id, line.site)) {
                continue;
            } else if rows.first().is_some_and(|(first, _)| transcript.lines[*first].asked != line.asked) {
                break;
            }
            let left = self.spec.squares - rows.len() * self.layout.width;
            match self.row(line, left.min(self.layout.width)) {
                BoardRow::Cells(cells) => rows.push((index, cells)),
                BoardRow::Text => {}
                BoardRow::Unread => {
                    unread = Some(index);
                    break;
                }
            }
            if rows.len() * self.layout.width >= self.spec.squares {
                let cells: Vec<BoardCell> = rows.iter().flat_map(|(_, row)| row.iter().copied()).collect();
                pictures.push(Picture { cells, lines: [rows[0].0, index] });
                rows.clear();
            }
        }
        // With rows left over, one of those before them may have been no row.
        let unread = unread.or(rows.first().map(|(first, _)| *first));
        pictures.retain(|picture| {
            unread.is_none_or(|at| transcript.lines[picture.lines[1]].asked < transcript.lines[at].asked)
        });
        (pictures, unread)
    }

    fn row(&self, line: &PrintedLine, width: usize) -> BoardRow {
        let read = || {
            let (symbols, gaps) = self.split(&line.text, self.layout.fenced);
            // A narrow row may have no plain square, and is then known by having no words.
            let is_bare = || {
                gaps.iter()
                    .flat_map(|gap| gap.split(is_filler))
                    .all(|word| word.is_empty() || self.racer(word).is_some())
            };
            let is_narrow = width <= self.spec.specials.len() + RACERS;
            if !(symbols.contains(&BoardCell::Plain) || is_narrow && is_bare()) {
                return BoardRow::Text;
            }
            let is_wide = symbols.len() > self.spec.specials.len() + 1 && symbols.len() + 3 >= width;
            let unread = if is_wide { BoardRow::Unread } else { BoardRow::Text };
            self.read_row(&symbols, &gaps, width).map_or(unread, |cells| BoardRow::Cells(cells.into()))
        };
        self.rows.borrow_mut().entry((line.id, width, self.layout.fenced)).or_insert_with(read).clone()
    }

    /// The least far-fetched reading that has just so many cells.
    fn read_row(&self, symbols: &[BoardCell], gaps: &[String], width: usize) -> Option<Vec<BoardCell>> {
        let spare = width.checked_sub(symbols.len()).filter(|spare| *spare < width / 2 || *spare <= RACERS)?;
        // By the number of cells that are no symbols.
        let mut best: Vec<Option<GapReading>> = vec![None; spare + 1];
        best[0] = Some((Vec::new(), 0));
        for (index, gap) in gaps.iter().enumerate() {
            if !gap.chars().all(is_filler) {
                let readings = match index {
                    0 => self.edge(gap, true),
                    _ if index == symbols.len() => self.edge(gap, false),
                    _ => self.inner(gap),
                };
                let before = std::mem::replace(&mut best, vec![None; spare + 1]);
                for (count, (cells, strain)) in (0..).zip(before).filter_map(|(count, own)| Some((count, own?))) {
                    for (more, extra) in &readings {
                        let slot = best.get_mut(count + more.len());
                        if let Some(slot) = slot.filter(|slot| slot.as_ref().is_none_or(|old| old.1 > strain + extra)) {
                            *slot = Some(([&cells[..], more].concat(), strain + extra));
                        }
                    }
                }
            }
            best.iter_mut().flatten().for_each(|(cells, _)| cells.extend(symbols.get(index)));
        }
        Some(best.pop()??.0)
    }

    /// The symbols of a line, and the text before, between and after them.
    fn split(&self, text: &str, fenced: bool) -> (Vec<BoardCell>, Vec<String>) {
        let text = strip_str(text).to_string();
        let specials = self.spec.specials.values().enumerate().map(|(at, own)| (&own.symbol, BoardCell::Special(at)));
        let known: Vec<(&String, BoardCell)> =
            [(&self.spec.plain, BoardCell::Plain)].into_iter().chain(specials).collect();
        let is_fence = |letter: Option<char>| !fenced || letter.is_none_or(|own| own == '|' || own.is_whitespace());
        let (mut symbols, mut gaps, mut at) = (Vec::new(), vec![String::new()], 0);
        while let Some(letter) = text[at..].chars().next() {
            let stands_here = |(symbol, _): &&(&String, BoardCell)| {
                text[at..].strip_prefix(*symbol).is_some_and(|rest| is_fence(rest.chars().next()))
                    && is_fence(text[..at].chars().next_back())
                    && !(fenced && at > 0 && gaps[symbols.len()].is_empty())
            };
            if let Some((symbol, cell)) = known.iter().find(stands_here) {
                symbols.push(*cell);
                gaps.push(String::new());
                at += symbol.len();
            } else {
                gaps[symbols.len()].push(letter);
                at += letter.len_utf8();
            }
        }
        (symbols, gaps)
    }

    /// Marks in the spec's own case come first, since `Tu` and `tu` may be different racers.
    fn racer(&self, mark: &str) -> Option<usize> {
        let find = |is_same: fn(&str, &str) -> bool| {
            self.spec.racers.values().position(|racer| racer.marks.iter().any(|own| is_same(own, mark)))
        };
        find(|own, mark| own == mark).or_else(|| find(str::eq_ignore_ascii_case))
    }

    fn inner(&self, gap: &str) -> Vec<GapReading> {
        let words: Vec<&str> = gap.split(is_filler).filter(|word| !word.is_empty()).collect();
        let text = words.concat();
        let mut readings = Vec::new();
        let pairs =
            text.char_indices().filter_map(|(at, _)| Some([self.racer(&text[..at])?, self.racer(&text[at..])?]));
        readings.extend(pairs.filter(|[one, other]| one != other).map(|pair| (pair.map(BoardCell::Racer).into(), 1)));
        readings
            .push(self.racer(&text).map_or((vec![BoardCell::Other], 2), |racer| (vec![BoardCell::Racer(racer)], 0)));
        // A trail of marks that were never erased.
        let marks = |size: usize| -> Option<Vec<BoardCell>> {
            let letters: Vec<char> = text.chars().collect();
            letters.chunks(size).map(|mark| self.racer(&String::from_iter(mark)).map(BoardCell::Racer)).collect()
        };
        readings.extend([1, 2].into_iter().filter_map(marks).map(|cells| (cells, 3)));
        readings
    }

    /// A label or a remark may stand at either end of a row, with or without a mark next to the symbols.
    fn edge(&self, gap: &str, is_start: bool) -> Vec<GapReading> {
        let gap = if is_start { gap.rsplit(':').next().unwrap_or(gap) } else { gap };
        let cuts = gap.char_indices().map(|(at, _)| at).chain([gap.len()]);
        let mut readings = vec![(Vec::new(), 2)];
        for at in cuts {
            let (own, neighbours) = (if is_start { &gap[at..] } else { &gap[..at] }, gap.split_at(at));
            if own.chars().all(is_filler) || own.chars().filter(|&letter| !is_filler(letter)).count() > 8 {
                continue;
            }
            let cuts_a_word =
                neighbours.0.ends_with(char::is_alphabetic) && neighbours.1.starts_with(char::is_alphabetic);
            let extra = if cuts_a_word { 3 } else { 0 };
            readings.extend(self.inner(own).into_iter().map(|(cells, strain)| (cells, 2 * strain + extra)));
        }
        readings
    }
}

pub fn is_filler(letter: char) -> bool {
    letter.is_whitespace() || letter.is_ascii_digit() || FILLERS.contains(letter) || ('─'..='╿').contains(&letter)
}
