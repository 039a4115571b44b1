//! Learns how a program lays out its track, and gathers its lines into frames.

use std::collections::{BTreeMap, BTreeSet};

use super::run::{End, Run};
use super::unseen;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::{Line, Track, Who};

/// One drawing of both racers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// Its last line.
    pub line: usize,
    pub columns: [Option<usize>; 2],
    pub flaw: Option<Flaw>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    Repeated(usize),
    /// The shared mark stands beside a racer's own letter.
    SharedAndLetter,
    /// Something other than the shared mark stands alone on the track.
    OtherMark,
    /// The frames' numbers show that a tick was not drawn here.
    Skipped,
}

pub struct Layout {
    /// The racer whose lane comes first, if each has a line of its own.
    pub lanes: Option<usize>,
    /// Columns to a square.
    pub cell: usize,
    /// The widest cell that the columns allow, which a few frames may do by chance.
    pub widest_cell: usize,
    pub leftmost: usize,
    /// Whether the shared mark is ever drawn, the first frame of a run aside.
    pub marks_shared: bool,
    /// The length of a track line, if all have about the same.
    pub padded: Option<usize>,
    pub filler: char,
    /// What is drawn in place of the shared mark.
    pub other_mark: Option<String>,
    /// With lanes: a shared square shows the two letters, so the shared mark is only a remark.
    shared_is_remark: bool,
    /// With lanes: a shared square shows the shared mark in both.
    shared_in_both: bool,
    /// Whether a line ever shows one racer alone, without lanes.
    pub loses_letters: bool,
}

impl Layout {
    pub fn learn(spec: &RaceSpec, runs: &[Run]) -> Self {
        let lines = || runs.iter().flat_map(|run| &run.lines).filter(|line| line.track.is_some());
        let count = lines().count();
        let full = lines().flat_map(|line| &line.track).filter(|track| track.width as i64 + 2 >= spec.race.squares);
        // Wide cells make an unpadded track long too, but it ends with a mark.
        let runs_on = |track: &&Track| track.marks.last().is_some_and(|last| track.width > last.column + 8);
        let padded =
            full.count() * 10 > count * 7 && lines().flat_map(|line| &line.track).filter(runs_on).count() * 3 > count;
        let padded = commonest(lines().map(|line| line.text.chars().count())).filter(|_| padded);
        let drawn = |run| tracks(run, padded);
        let all = || runs.iter().flat_map(drawn).map(|(_, track)| track);
        let neighbours = || runs.iter().flat_map(|run| drawn(run).zip(drawn(run).skip(1)).map(|(a, b)| (a.1, b.1)));
        let two_lanes = |(a, b): &(&Track, &Track)| matches!((lane(a), lane(b)), (Some(a), Some(b)) if a != b);
        let in_lanes = neighbours().filter(two_lanes).count() > all().filter(|track| track.marks.len() > 1).count()
            && neighbours().filter(two_lanes).count() * 4 >= count;
        let first_lanes = runs.iter().filter_map(|run| drawn(run).find_map(|(_, track)| lane(track)));
        let lanes = commonest(first_lanes).filter(|_| in_lanes);
        let level = |(a, b): &(&Track, &Track)| a.marks[0].column == b.marks[0].column;
        let shared = |track: &Track| track.marks.iter().all(|mark| mark.who == Who::Both);
        let doubled = neighbours().filter(|pair| shared(pair.0) && shared(pair.1) && level(pair)).count();

        let columns: Vec<usize> =
            all().filter(|track| !in_lanes || !shared(track)).map(|t| t.marks[0].column).collect();
        let columns =
            [columns, all().filter(|_| !in_lanes).filter_map(|t| Some(t.marks.get(1)?.column)).collect()].concat();
        let fits = |cell: &usize| {
            let rest = commonest(columns.iter().map(|column| column % cell));
            columns.iter().filter(|&column| Some(column % cell) != rest).count() * 20 <= columns.len()
        };
        let widest_cell = (2..=6).rev().find(fits).unwrap_or(1);
        let sure = columns.iter().collect::<BTreeSet<_>>().len() >= 12
            || all().any(|track| track.width as i64 >= widest_cell as i64 * (spec.race.squares - 1));
        let mut layout = Self {
            lanes,
            other_mark: None,
            cell: if sure { widest_cell } else { 1 },
            widest_cell,
            leftmost: columns.iter().copied().min().unwrap_or(0),
            marks_shared: in_lanes
                || runs.iter().flat_map(|run| drawn(run).skip(1)).any(|(_, track)| column(track, Who::Both).is_some()),
            padded,
            filler: commonest(all().filter_map(|track| track.filler)).unwrap_or(' '),
            shared_is_remark: neighbours().any(|pair| two_lanes(&pair) && lane(pair.0) == lanes && level(&pair)),
            shared_in_both: doubled * 2 >= all().filter(|track| shared(track)).count(),
            loses_letters: !in_lanes && all().any(|track| lane(track).is_some()),
        };
        if !layout.marks_shared {
            layout.other_mark = unseen::other_mark(&layout, runs.iter().flat_map(|run| &run.lines));
        }
        layout
    }

    pub fn frames(&self, spec: &RaceSpec, run: &Run) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        let mut tracks = tracks(run, self.padded).peekable();
        while let Some((line, track)) = tracks.next() {
            let Some(first) = self.lanes else {
                if !frames.last().is_some_and(|last| is_remark(spec, self.cell, last, track)) {
                    frames.push(frame(line, track));
                }
                continue;
            };
            let own = |track: &Track, racer| column(track, Who::Racer(racer)).or(column(track, Who::Both));
            let mut frame = Frame { line, columns: [None; 2], flaw: repeated(track) };
            if lane(track).is_none() && self.shared_is_remark && track.marks.len() == 1 {
                continue;
            }
            frame.columns[first] = own(track, first);
            let pairs = |(_, next): &(usize, &Track)| match (lane(track), lane(next)) {
                (Some(racer), _) if racer != first => false,
                (_, Some(racer)) => racer != first,
                (Some(_), None) => own(next, first) == own(track, first),
                (None, None) => self.shared_in_both,
            };
            if let Some((line, next)) = tracks.next_if(pairs) {
                (frame.line, frame.columns[1 - first]) = (line, own(next, 1 - first));
                frame.flaw = frame.flaw.or(repeated(next));
            } else if tracks.peek().is_none() && !matches!(run.end, End::Exited) && !announces(&run.lines[line..]) {
                break;
            } else {
                frame.columns[1 - first] = own(track, 1 - first);
            }
            if let Some(Flaw::Repeated(racer)) = frame.flaw {
                frame.columns[racer] = None;
            }
            frames.push(frame);
        }
        // Cut off after one line, which may be the first of two lanes.
        if matches!(frames[..], [only] if only.columns.contains(&None)) && matches!(run.end, End::Stopped | End::Saved)
        {
            frames.clear();
        }
        if self.lanes.is_none() { unseen::with_unseen_frames(spec, self, &run.lines, &frames) } else { frames }
    }
}

/// The track lines of a run. Among padded tracks, a short one is a stray piece of prose.
fn tracks(run: &Run, padded: Option<usize>) -> impl Iterator<Item = (usize, &Track)> {
    run.lines.iter().enumerate().filter_map(move |(at, line)| {
        let track = line.track.as_ref()?;
        let shared = track.marks[0].who == Who::Both && (track.marks[0].column > 0 || track.marks.len() == 1);
        let alone = line.text.trim().chars().count() <= track.width;
        (padded.is_none_or(|length| line.text.len() * 2 >= length) || shared && alone).then_some((at, track))
    })
}

/// A shared mark at the margin, right after a frame that shows the collision far from it, only repeats the news.
fn is_remark(spec: &RaceSpec, cell: usize, last: &Frame, track: &Track) -> bool {
    let furthest_slip = || spec.racers.values().map(|racer| racer.step_odds().into_keys().next().unwrap_or(0)).max();
    let collided_far_off =
        || matches!(last.columns, [Some(a), Some(b)] if a == b && (a / cell) as i64 > -furthest_slip().unwrap_or(0));
    column(track, Who::Both) == Some(0) && spec.output.shared.chars().count() > 1 && collided_far_off()
}

fn frame(line: usize, track: &Track) -> Frame {
    if let Some(shared) = column(track, Who::Both) {
        let flaw = (track.marks.len() > 1).then_some(Flaw::SharedAndLetter);
        let beside = track.marks.len() <= 3 && track.marks.windows(2).all(|pair| pair[1].column - pair[0].column <= 8);
        let columns = [Some(shared.min(track.marks[0].column)).filter(|_| beside); 2];
        return Frame { line, columns, flaw: if beside { flaw } else { repeated(track).or(flaw) } };
    }
    let flaw = repeated(track);
    let columns = [0, 1].map(|racer| column(track, Who::Racer(racer)).filter(|_| flaw.is_none()));
    Frame { line, columns, flaw }
}

fn repeated(track: &Track) -> Option<Flaw> {
    let twice = |&racer: &usize| track.marks.iter().filter(|mark| mark.who == Who::Racer(racer)).count() > 1;
    [0, 1].into_iter().find(twice).map(Flaw::Repeated)
}

/// The racer whose letter is the only one on the track.
fn lane(track: &Track) -> Option<usize> {
    match [0, 1].map(|racer| column(track, Who::Racer(racer))) {
        [Some(_), None] => Some(0),
        [None, Some(_)] => Some(1),
        _ => None,
    }
}

fn column(track: &Track, who: Who) -> Option<usize> {
    track.marks.iter().find(|mark| mark.who == who).map(|mark| mark.column)
}

pub fn announces(lines: &[Line]) -> bool {
    lines.iter().any(Line::announces)
}

pub fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_insert(0_usize) += 1;
    }
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(item, _)| item)
}
