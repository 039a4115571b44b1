//! Output can be read in several ways. The reading that finds the least fault is believed.

use std::collections::{BTreeMap, BTreeSet};

use super::Watched;
use super::sheets::Sheet;
use crate::kinds::race::evidence::Evidence;
use crate::kinds::race::reading::{Drawing, Layout, Line, Mark, Who, commonest};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::table::StepTable;

#[derive(Debug, Clone, PartialEq)]
pub struct DrawingReading {
    pub layout: Layout,
    /// The letter of this racer takes an extra column, which pushes a letter to its right off its square.
    pub pushes: [bool; 2],
    /// The leader's gap is counted from the start, but drawn from the other letter.
    pub adds_up: bool,
    /// The shared mark is drawn, but not on the square.
    pub mark_elsewhere: bool,
    /// Lines with nobody on them are frames.
    pub blanks: bool,
    /// Ticks pass between any two frames.
    pub thinned: bool,
}

impl Watched {
    /// `faults` is 0 for evidence that shows none.
    pub fn likeliest(&self, spec: &RaceSpec, faults: impl Fn(&Evidence) -> usize) -> Evidence {
        let weigh = |reading: DrawingReading| {
            let evidence = self.follow(spec, &reading);
            (faults(&evidence), reading, evidence)
        };
        let layouts = self.layouts(spec);
        let blanks = self.hides_frames() || self.sheets.iter().all(opens_with_an_empty_track);
        let plain = DrawingReading {
            layout: layouts[0].clone(),
            pushes: [false; 2],
            adds_up: false,
            mark_elsewhere: self.has_a_place_for_the_mark(),
            blanks,
            thinned: false,
        };
        let mut best = weigh(plain);
        let relaid = |best: &DrawingReading| -> Vec<DrawingReading> {
            let swapped = best.layout.swapped;
            layouts
                .iter()
                .map(|layout| DrawingReading { layout: Layout { swapped, ..layout.clone() }, ..best.clone() })
                .collect()
        };
        let flawed = |best: &DrawingReading| {
            let pushes =
                [[true, false], [false, true], [true, true]].map(|pushes| DrawingReading { pushes, ..best.clone() });
            let others = [
                DrawingReading { blanks: true, ..best.clone() },
                DrawingReading { adds_up: true, ..best.clone() },
                DrawingReading { mark_elsewhere: true, ..best.clone() },
                DrawingReading { layout: Layout { swapped: true, ..best.layout.clone() }, ..best.clone() },
                DrawingReading { thinned: self.sheets.iter().any(counts_more_ticks), ..best.clone() },
            ];
            others.into_iter().chain(pushes).collect()
        };
        // Layouts come first as well as last, for a wrong one would make any other guess look bad.
        // Frames with nobody on them come before even those, since a shifted track excuses them too.
        let first =
            |best: &DrawingReading| [vec![DrawingReading { blanks: true, ..best.clone() }], relaid(best)].concat();
        let variations = [&first as &dyn Fn(&DrawingReading) -> Vec<DrawingReading>, &flawed, &relaid];
        let mut tried = vec![best.1.clone()];
        for vary in variations {
            for other in vary(&best.1) {
                if best.0 > 0 && !tried.contains(&other) {
                    tried.push(other.clone());
                    best = std::cmp::min_by_key(best, weigh(other), |(faults, ..)| *faults);
                }
            }
        }
        best.2
    }

    /// Whether the shared mark always stands in one column past the start, as when it follows the track.
    fn has_a_place_for_the_mark(&self) -> bool {
        let marks =
            self.sheets.iter().flat_map(|sheet| sheet.drawings.iter().skip(1)).flat_map(|drawing| &drawing.marks);
        let columns = Vec::from_iter(marks.filter(|mark| mark.who == Who::Both).map(|mark| mark.column));
        let is_its_place = |column: i64| {
            columns.iter().all(|own| *own == column)
                && self.letters().filter(|mark| mark.column <= column).count() * 10 >= self.letters().count() * 9
        };
        !self.lanes && columns.first().is_some_and(|&column| is_its_place(column)) && columns.len() > 2
    }

    fn letters(&self) -> impl Iterator<Item = &Mark> + Clone {
        let marks = self.sheets.iter().flat_map(|sheet| &sheet.drawings).flat_map(|drawing| &drawing.marks);
        marks.filter(|mark| mark.who != Who::Both)
    }

    /// The likeliest first. A short race may never touch the first square, and its columns may be even by chance.
    fn layouts(&self, spec: &RaceSpec) -> Vec<Layout> {
        let reach = StepTable::of(spec).iter().map(|table| table.ahead).max().unwrap_or(0);
        let mut layouts = Vec::new();
        let labels_vary = self.letters().map(|mark| mark.label).collect::<BTreeSet<_>>().len() > 1;
        for after_label in [false, true].into_iter().take(1 + usize::from(labels_vary)) {
            let layout = Layout { after_label, ..Layout::plain(0) };
            let columns = |who: &dyn Fn(Who) -> bool| -> BTreeSet<i64> {
                self.letters().filter(|mark| who(mark.who)).map(|mark| layout.column(mark)).collect()
            };
            let (all, own) = (columns(&|_| true), [0, 1].map(|racer| columns(&|who| who == Who::Racer(racer))));
            let gaps = own.iter().flat_map(|columns| columns.iter().zip(columns.iter().skip(1)).map(|(a, b)| b - a));
            let widest = gaps.clone().fold(0, greatest_common_divisor).max(1);
            let firsts =
                self.sheets.iter().filter_map(|sheet| sheet.drawings.first()).flat_map(|drawing| &drawing.marks);
            let starts = firsts.map(|mark| layout.column(mark)).min();
            let leftmost = all.first().copied().or(starts).unwrap_or(0);
            let mut cells: Vec<i64> = (1..=widest).rev().filter(|cell| widest % cell == 0).collect();
            if all.len() < 12 {
                cells.reverse();
            }
            for cell in cells {
                // The shared mark of the start may lie to the left of every letter.
                let drawn_start = leftmost - starts.map_or(0, |start| (leftmost - start).max(0) / cell * cell);
                let further_left = (1..=reach).map(|squares| leftmost - squares * cell).filter(|&margin| margin >= 0);
                let margins =
                    [drawn_start, leftmost].into_iter().chain(further_left).chain(starts).chain([leftmost + cell]);
                layouts.extend(margins.map(|margin| Layout { margins: [margin; 2], cell, ..layout.clone() }));
                if let (true, [Some(&first), Some(&second)]) = (self.lanes, own.each_ref().map(BTreeSet::first)) {
                    let margins =
                        (0..=reach).flat_map(|a| (0..=reach).map(move |b| [first - a * cell, second - b * cell]));
                    let margins =
                        margins.filter(|[a, b]| a != b && *a.min(b) >= 0).take(if all.len() < 60 { 40 } else { 1 });
                    layouts.extend(margins.map(|margins| Layout { margins, cell, ..layout.clone() }));
                }
            }
            if (all.len() as i64).abs_diff(spec.race.squares) <= 1 && gaps.clone().any(|gap| gap > widest) {
                layouts.push(Layout { uneven: all.iter().copied().zip(1..).collect(), ..layout });
            }
        }
        layouts
    }

    /// Whether the shared mark is never drawn, and something else stands alone on the track at several places.
    fn hides_frames(&self) -> bool {
        let indents = self.sheets.iter().flat_map(|sheet| {
            let lone = blanks(sheet).into_iter().map(|at| sheet.lines[at].text.as_str());
            lone.filter_map(|text| text.chars().position(|c| !text.starts_with(c))).collect::<Vec<_>>()
        });
        !self.shows_shared && indents.collect::<BTreeSet<_>>().len() > 2
    }
}

fn opens_with_an_empty_track(sheet: &Sheet) -> bool {
    let is_empty_track = |at: usize| sheet.lines[at].text.len() > 9 && sheet.lines[at].text.trim().is_empty();
    blanks(sheet).into_iter().any(|at| at < sheet.drawings[0].line && is_empty_track(at))
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Whether the time line or the frames' numbers count far more ticks than were drawn.
fn counts_more_ticks(sheet: &Sheet) -> bool {
    let counted = sheet.lines.iter().rev().find_map(|line| line.elapsed.or(line.header));
    counted.is_some_and(|ticks| ticks as f64 > 1.2 * sheet.drawings.len() as f64 + 2.0)
}

/// The frames with no letter on them, up to the last that has one.
fn blanks(sheet: &Sheet) -> Vec<usize> {
    sheet.drawings.last().map_or(Vec::new(), |last| blanks_before(sheet, last.line))
}

/// How many frames with no letter on them may follow the last that has one.
pub fn closing_blanks(sheet: &Sheet) -> usize {
    let Some(last) = sheet.drawings.last() else { return 0 };
    let end = (last.line..sheet.lines.len()).find(|&at| sheet.lines[at].announces()).unwrap_or(sheet.lines.len());
    blanks_before(sheet, end).into_iter().filter(|&at| at > last.line && !sheet.lines[at].text.is_empty()).count()
}

/// The lines that may be frames with no letter on them: those of a word at most, unless most ticks print them.
fn blanks_before(sheet: &Sheet, end: usize) -> Vec<usize> {
    let is_bare = |line: &Line| {
        let words = line.text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        !line.is_track() && line.header.is_none() && !line.announces() && words.count() <= 1
    };
    let bare: Vec<usize> = (0..end).filter(|&at| is_bare(&sheet.lines[at])).collect();
    let mut times: BTreeMap<&str, usize> = BTreeMap::new();
    bare.iter().for_each(|&at| *times.entry(&sheet.lines[at].text).or_default() += 1);
    let width = |at: usize| sheet.lines[at].text.chars().count();
    let usual = commonest(sheet.drawings.iter().map(|drawing| width(drawing.line))).unwrap_or(0);
    let is_frame = |&at: &usize| {
        let text = sheet.lines[at].text.as_str();
        let is_rare = times[text] * 2 < sheet.drawings.len() || text.trim().is_empty() && width(at) == usual;
        is_rare && (at > sheet.drawings[0].line || width(at).abs_diff(usual) <= 1 && !sheet.lines[at].is_prose())
    };
    bare.iter().copied().filter(is_frame).collect()
}

impl DrawingReading {
    /// One entry for each tick; `None` where a tick passed undrawn.
    pub fn ticks(&self, sheet: &Sheet) -> Vec<Option<Drawing>> {
        let mut drawings = sheet.drawings.clone();
        if self.blanks {
            drawings.extend(blanks(sheet).into_iter().map(|line| Drawing { line, marks: Vec::new() }));
            drawings.sort_by_key(|drawing| drawing.line);
        }
        let number =
            |pair: &[Drawing]| sheet.lines[pair[0].line + 1..=pair[1].line].iter().rev().find_map(|line| line.header);
        let numbers: Vec<Option<i64>> = drawings.windows(2).map(number).collect();
        let rises: Vec<Option<i64>> = numbers.windows(2).map(|pair| pair[1]?.checked_sub(pair[0]?)).collect();
        // Frame numbers are often wrong, so only a jump in numbers that otherwise count up by one is believed.
        let counts_up =
            commonest(rises.iter()) == Some(&Some(1)) && rises.iter().flatten().all(|rise| (1..=50).contains(rise));
        let skipped = |at: usize| match at.checked_sub(2).and_then(|at| rises[at]) {
            Some(rise) if counts_up => rise as usize - 1,
            _ => usize::from(self.thinned && at > 0),
        };
        let with_gap = |(at, drawing)| std::iter::repeat_n(None, skipped(at)).chain([Some(drawing)]);
        drawings.into_iter().enumerate().flat_map(with_gap).collect()
    }
}
