//! Tells tracks from other lines by how their letters move, and joins lanes into drawings.

use std::collections::{BTreeMap, BTreeSet};

use super::marks::Sighting;
use super::{Line, Mark, Who, commonest};

/// A growing number pushes a letter along by a few columns too, but not by this many.
const TRAVEL: i64 = 9;
/// Words that come this often with their letters in the same place are no remark on a track.
const MANY_TIMES: usize = 8;
/// Two lanes may have a few lines between them.
const LANE_GAP: usize = 4;

/// Which sightings are tracks: those of a shape whose letters move, and those that are made of the same things.
pub(super) fn among(sightings: &[Sighting]) -> Vec<bool> {
    let mut shapes: BTreeMap<&str, Vec<&Sighting>> = BTreeMap::new();
    for sighting in sightings.iter().filter(|sighting| !sighting.marks.is_empty()) {
        shapes.entry(&sighting.shape).or_default().push(sighting);
    }
    let mut moving: Vec<&str> =
        shapes.iter().filter(|(shape, all)| moves(shape, all)).map(|(shape, _)| *shape).collect();
    // The lane of a racer that hardly moves is printed as often as the other.
    let in_lane = |shape: &str, racer: usize| -> usize {
        shapes[shape].iter().filter(|each| lane(&each.marks) == Some(racer)).map(|each| each.times).sum()
    };
    let printed = [0, 1].map(|racer| moving.iter().map(|shape| in_lane(shape, racer)).sum::<usize>());
    let partners = |shape: &&str| {
        let is_other_lane = |racer: usize| printed[1 - racer] >= 3 && in_lane(shape, racer) * 2 > printed[1 - racer];
        shapes[shape].iter().any(|each| each.clear) && (0..2).any(|racer| is_other_lane(racer) && printed[racer] == 0)
    };
    moving.extend(shapes.keys().copied().filter(partners).collect::<Vec<_>>());
    let is_familiar = |shape: &str| {
        let is_plain = !shape.contains(char::is_alphanumeric);
        is_plain || moving.iter().any(|track| shape.chars().all(|c| track.contains(c)))
    };
    let is_a_title = |shape: &str| {
        let all = &shapes[shape];
        all.iter().map(|each| each.times).sum::<usize>() >= MANY_TIMES
            && all.iter().all(|each| each.marks == all[0].marks)
    };
    let titles: BTreeSet<&str> = shapes.keys().copied().filter(|shape| is_a_title(shape)).collect();
    // "T 5" is made of the same things as a numbered track, but its letter stays at the margin.
    let has_status_lines = |shape: &&str| {
        let (clear, others): (Vec<&Sighting>, Vec<&Sighting>) = shapes[shape].iter().partition(|each| each.clear);
        moves(shape, &clear) && others.iter().all(|each| each.marks[0].column == 0)
    };
    let with_status: BTreeSet<&str> = moving.iter().copied().filter(has_status_lines).collect();
    let is_track = |sighting: &Sighting| {
        let Some(first) = sighting.marks.first() else { return false };
        // A rare remark may follow a track, but words after one letter near the margin are a legend.
        let is_explained = sighting.text[sighting.end..].trim_start().starts_with(['=', ':', '-']);
        let is_spelt_out = sighting.text[sighting.end..]
            .split_whitespace()
            .next()
            .is_some_and(|word| word.len() == 1 && word != word.to_lowercase());
        let is_placed = sighting.marks.len() > 1 && !is_spelt_out
            || first.column >= if first.who == Who::Both && !is_explained { 2 } else { TRAVEL };
        moving.contains(&&*sighting.shape) && (sighting.clear || !with_status.contains(&*sighting.shape))
            || sighting.clear
                && (is_familiar(&sighting.shape)
                    || is_placed && is_familiar(&sighting.opening) && !titles.contains(&*sighting.shape))
    };
    sightings.iter().map(is_track).collect()
}

fn moves(shape: &str, sightings: &[&Sighting]) -> bool {
    let is_prose = shape.chars().filter(|c| c.is_alphabetic()).count() > 10;
    [Who::Racer(0), Who::Racer(1), Who::Both].into_iter().any(|who| {
        let marks = || sightings.iter().flat_map(|each| &each.marks).filter(|mark| mark.who == who);
        let firsts = sightings.iter().map(|each| each.marks[0]).filter(|mark| mark.who == who);
        let gaps: BTreeSet<i64> = firsts.map(|mark| mark.column - mark.label).collect();
        let columns: BTreeSet<i64> = marks().map(|mark| mark.column).collect();
        let travel = columns.last().zip(columns.first()).map_or(0, |(last, first)| last - first);
        gaps.len() >= 4 || !is_prose && columns.len() >= 3 && travel >= TRAVEL
    })
}

/// The racer whose letter is the only one among `marks`.
fn lane(marks: &[Mark]) -> Option<usize> {
    let has = |racer: usize| marks.iter().any(|mark| mark.who == Who::Racer(racer));
    (has(0) != has(1)).then_some(usize::from(has(1)))
}

/// What one frame holds, on one line or in two lanes.
#[derive(Debug, Clone)]
pub struct Drawing {
    /// The index of its last line.
    pub line: usize,
    pub marks: Vec<Mark>,
}

/// How a program that gives each racer a line of its own draws them.
#[derive(Debug, Clone, Copy)]
pub struct Lanes {
    first: usize,
    /// Whether each lane opens with its racer's letter, as a label.
    lettered: bool,
    /// Whether both letters are drawn on a shared square, so that a line with the shared mark is only a remark.
    level_letters: bool,
    /// Whether the shared mark is drawn in both lanes.
    shared_in_both: bool,
}

impl Lanes {
    pub fn learn<'a>(outputs: impl Iterator<Item = &'a [Line]>) -> Option<Lanes> {
        let marks = |lines: &'a [Line]| lines.iter().filter(|line| line.is_track()).map(|line| line.marks.as_slice());
        let outputs: Vec<Vec<&[Mark]>> = outputs.map(|lines| marks(lines).collect()).collect();
        let is_shared = |marks: &[Mark]| marks[marks.len() - 1].who == Who::Both;
        let apart = || outputs.iter().flatten().filter(|marks| !is_shared(marks));
        let alone = |racer: usize| apart().filter(|marks| lane(marks) == Some(racer)).count();
        if alone(0).min(alone(1)) * 3 < apart().count().max(4) {
            return None;
        }
        let first = commonest(outputs.iter().filter_map(|tracks| tracks.iter().find_map(|marks| lane(marks))))?;
        let lettered = apart().filter(|marks| marks.len() == 2).count() * 10 >= apart().count() * 9
            && apart().map(|marks| (marks[0].who, marks[0].column)).collect::<BTreeSet<_>>().len() <= 2;
        let column = |marks: &[Mark]| marks[marks.len() - 1].column;
        let level_letters = outputs.iter().any(|tracks| {
            let lettered: Vec<&&[Mark]> = tracks.iter().filter(|marks| !is_shared(marks)).collect();
            let in_order = |pair: &&[&&[Mark]]| [lane(pair[0]), lane(pair[1])] == [Some(first), Some(1 - first)];
            lettered.windows(2).skip(1).filter(in_order).any(|pair| column(pair[0]) == column(pair[1]))
        });
        let one_lane_shows_it = alone(0).abs_diff(alone(1)) > outputs.len();
        let pairs = outputs.iter().flat_map(|tracks| tracks.windows(2));
        let doubled = pairs.filter(|pair| is_shared(pair[0]) && is_shared(pair[1])).count();
        let shared_in_both = doubled * 2 >= outputs.iter().flatten().count() - apart().count();
        Some(Lanes { first, lettered, level_letters: level_letters && !one_lane_shows_it, shared_in_both })
    }
}

impl Drawing {
    pub fn all(lines: &[Line], lanes: Option<Lanes>) -> Vec<Drawing> {
        let lettered = lanes.is_some_and(|lanes| lanes.lettered);
        let drawing = |(line, each): (usize, &Line)| {
            let marks = each.marks.get(usize::from(lettered && each.marks.len() > 1)..)?;
            (!marks.is_empty()).then(|| Drawing { line, marks: marks.to_vec() })
        };
        // A coin may choose the order of the lanes for each race.
        let mut opening = lines.iter().filter(|line| line.is_track()).map(|line| lane(&line.marks));
        let lanes = match (lanes, opening.next().flatten(), opening.next().flatten()) {
            (Some(lanes), Some(first), Some(second)) if first != second => Some(Lanes { first, ..lanes }),
            _ => lanes,
        };
        let mut tracks = lines.iter().enumerate().filter_map(drawing).peekable();
        let (mut drawings, mut remark): (Vec<Drawing>, Option<Drawing>) = Default::default();
        while let Some(mut drawing) = tracks.next() {
            let own = lane(&drawing.marks);
            let completes = |next: &Drawing| match (lanes, own, lane(&next.marks)) {
                _ if next.line - drawing.line > LANE_GAP => false,
                // The start may be pictured in two lines.
                (None, own, other) => drawings.is_empty() && own.zip(other).is_some_and(|(own, other)| own != other),
                (Some(lanes), Some(own), other) => own == lanes.first && other != Some(own),
                (Some(lanes), None, Some(other)) => other != lanes.first,
                (Some(lanes), None, None) => lanes.shared_in_both,
            };
            let is_remark = |track: &Drawing| {
                lanes.is_some_and(|lanes| lanes.level_letters) && track.marks.iter().all(|mark| mark.who == Who::Both)
            };
            if is_remark(&drawing) {
                remark = Some(drawing);
                continue;
            }
            remark = remark.or_else(|| tracks.next_if(is_remark));
            if let Some(next) = tracks.next_if(completes) {
                drawing.line = next.line;
                drawing.marks.extend(next.marks);
            }
            // It stands above, between or below the lanes, and belongs to the frame in which the letters are level.
            let is_level = drawing.marks.iter().all(|mark| mark.column == drawing.marks[0].column);
            let remark =
                remark.take().filter(|_| is_level).or_else(|| tracks.next_if(|next| is_level && is_remark(next)));
            drawing.marks.extend(remark.into_iter().flat_map(|line| line.marks));
            drawings.push(drawing);
        }
        drawings
    }
}
