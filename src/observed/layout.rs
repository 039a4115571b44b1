//! Learns how a program lays out its track, and gathers its lines into frames.

use std::collections::{BTreeMap, BTreeSet};

use super::run::{End, Run};
use crate::spec::Spec;
use crate::transcript::{Line, Track, Who};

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
    padded: Option<usize>,
    filler: char,
    /// With lanes: a shared square shows the two letters, so the shared mark is only a remark.
    shared_is_remark: bool,
    /// With lanes: a shared square shows the shared mark in both.
    shared_in_both: bool,
    loses_letters: bool,
}

impl Layout {
    pub fn learn(spec: &Spec, runs: &[Run]) -> Self {
        let lines = || runs.iter().flat_map(|run| &run.lines).filter(|line| line.track.is_some());
        let count = lines().count();
        let full = lines().flat_map(|line| &line.track).filter(|track| track.width as i64 + 2 >= spec.race.squares);
        let padded = commonest(lines().map(|line| line.text.chars().count())).filter(|_| full.count() * 10 > count * 7);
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
        Self {
            lanes,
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
        }
    }

    pub fn frames(&self, spec: &Spec, run: &Run) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        let mut tracks = tracks(run, self.padded).peekable();
        while let Some((line, track)) = tracks.next() {
            let Some(first) = self.lanes else {
                if !frames.last().is_some_and(|last| is_remark(spec, last, track)) {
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
        if self.lanes.is_none() { self.with_empty_frames(&run.lines, &frames) } else { frames }
    }

    /// Adds the frames in which neither letter is to be seen.
    fn with_empty_frames(&self, lines: &[Line], frames: &[Frame]) -> Vec<Frame> {
        let gaps = || frames.windows(2).map(|pair| pair[0].line + 1..pair[1].line);
        let headers = |gap: std::ops::Range<usize>| lines[gap].iter().filter(|line| line.header).count();
        let numbered = commonest(gaps().map(headers)) == Some(1);
        let usual = commonest(gaps().map(|gap| lines[gap].iter().filter(|line| self.is_empty_track(line)).count()));
        let mut all = Vec::with_capacity(frames.len());
        for (at, next) in frames.iter().enumerate() {
            let gap = at.checked_sub(1).map_or(0, |previous| frames[previous].line + 1)..next.line;
            let other_mark = |line: usize| Some((line, self.other_mark(&lines[line])?)).filter(|_| !self.marks_shared);
            let others: Vec<_> = gap.clone().filter_map(other_mark).collect();
            let empty: Vec<_> = gap.clone().filter(|&line| self.is_empty_track(&lines[line])).collect();
            let unseen = if announces(&lines[gap.clone()]) {
                0
            } else if numbered {
                headers(gap.clone()).saturating_sub(1)
            } else if at == 0 && self.filler == ' ' && usual == Some(0) {
                empty.iter().filter(|&&line| self.loses_letters || lines[line].text.trim().is_empty()).count()
            } else if (self.loses_letters || !self.marks_shared) && (at > 0 || self.filler == ' ') {
                empty.len().saturating_sub(usual.unwrap_or(0)) / (usual.unwrap_or(0) + 1)
            } else {
                0
            };
            if !others.is_empty() && (others.len() == unseen || !numbered && at > 0 && !announces(&lines[gap.clone()]))
            {
                let flaw = Some(Flaw::OtherMark);
                all.extend(others.iter().map(|&(line, column)| Frame { line, columns: [Some(column); 2], flaw }));
            } else {
                let line = empty.get(usual.unwrap_or(0).min(at)).copied().unwrap_or(gap.start);
                let drawn = self.padded.is_none() || empty.len() > usual.unwrap_or(0) || !self.marks_shared;
                all.extend(vec![Frame { line, columns: [None; 2], flaw: (!drawn).then_some(Flaw::Skipped) }; unseen]);
            }
            all.push(*next);
        }
        all
    }

    fn is_empty_track(&self, line: &Line) -> bool {
        let as_long = |length: usize| line.text.len() + 1 >= length && line.text.chars().count().abs_diff(length) <= 1;
        line.track.is_none()
            && self.padded.is_some_and(as_long)
            && line.text.chars().filter(|&c| c != self.filler).count() <= 2
    }

    /// The column of the one short word on a line that is otherwise filler.
    fn other_mark(&self, line: &Line) -> Option<usize> {
        let text = line.text.trim_matches('|');
        let mark = text.trim_matches(self.filler);
        let in_place = match self.padded {
            Some(length) => line.text.chars().count() >= length,
            None => text.starts_with(self.filler) || mark.chars().count() == 1,
        };
        let short = (1..=8).contains(&mark.chars().count()) && !mark.contains([self.filler, ' ']);
        (line.track.is_none() && !line.header && in_place && short)
            .then(|| text.chars().take_while(|&c| c == self.filler).count())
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
fn is_remark(spec: &Spec, last: &Frame, track: &Track) -> bool {
    let furthest_slip = spec.racers.values().map(|racer| racer.step_odds().into_keys().next().unwrap_or(0)).max();
    let collided_far_off =
        matches!(last.columns, [Some(a), Some(b)] if a == b && a as i64 > -furthest_slip.unwrap_or(0));
    collided_far_off && spec.output.shared.chars().count() > 1 && column(track, Who::Both) == Some(0)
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
