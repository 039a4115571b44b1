//! Finds the frames of a one-track layout that show neither racer's letter.

use std::collections::BTreeSet;
use std::ops::Range;

use super::layout::{Flaw, Frame, Layout, announces, commonest};
use crate::kinds::race::rules::output::banner_line;
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::Line;

/// `frames`, and between them those that are empty, skipped or drawn with a mark that is not the assignment's.
pub fn with_unseen_frames(spec: &RaceSpec, layout: &Layout, lines: &[Line], frames: &[Frame]) -> Vec<Frame> {
    let Some(first) = frames.first() else { return Vec::new() };
    let gaps = || frames.windows(2).map(|pair| pair[0].line + 1..pair[1].line);
    // A remark such as "The hare naps for 2 seconds" holds a number too.
    let opening = |line: usize| lines[line].text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let heading = commonest((0..lines.len()).filter(|&line| lines[line].header).map(opening));
    let headers = |gap: Range<usize>| gap.filter(|&line| lines[line].header && Some(opening(line)) == heading);
    let empty_tracks = |gap: Range<usize>| gap.filter(|&line| is_empty_track(layout, &lines[line]));
    let numbered = commonest(gaps().map(|gap| headers(gap).count())) == Some(1);
    // Rulers may look like empty tracks.
    let rulers = commonest(gaps().map(|gap| empty_tracks(gap).count())).unwrap_or(0);

    let after_banner = banner_line(spec, &lines[..first.line]).unwrap_or(0)..first.line;
    let mut all = Vec::with_capacity(frames.len());
    for (at, (gap, next)) in [after_banner].into_iter().chain(gaps()).zip(frames).enumerate() {
        let others = gap.clone().filter_map(|line| {
            let wanted = layout.other_mark.as_ref()?;
            let (_, column) = lone_mark(layout, &lines[line]).filter(|(mark, _)| mark == wanted)?;
            Some(Frame { line, columns: [Some(column); 2], flaw: Some(Flaw::OtherMark) })
        });
        let others: Vec<_> = others.collect();
        let empty: Vec<_> = empty_tracks(gap.clone()).collect();
        let hides = layout.loses_letters || !layout.marks_shared;
        let unseen: Vec<usize> = if !others.is_empty() || announces(&lines[gap.clone()]) {
            Vec::new()
        } else if numbered {
            headers(gap).skip(1).map(|header| header - 1).collect()
        } else if at == 0 {
            // Before the race, a line of filler is more likely a part of the banner's box.
            empty.iter().copied().filter(|&line| rulers == 0 && lines[line].text.trim().is_empty()).collect()
        } else {
            empty.iter().copied().skip(rulers).step_by(rulers + 1).filter(|_| hides).collect()
        };
        let drawn = layout.padded.is_none() || empty.len() > rulers || !layout.marks_shared;
        let flaw = (!drawn).then_some(Flaw::Skipped);
        all.extend(others);
        all.extend(unseen.into_iter().map(|line| Frame { line, columns: [None; 2], flaw }));
        all.push(*next);
    }
    all
}

/// The mark that stands alone on the track at several places, where the assignment's shared mark never does.
pub fn other_mark<'a>(layout: &Layout, lines: impl Iterator<Item = &'a Line>) -> Option<String> {
    let placed: BTreeSet<_> = lines.filter_map(|line| lone_mark(layout, line)).collect();
    let mark = commonest(placed.iter().map(|(mark, _)| *mark))?;
    (placed.iter().filter(|(other, _)| *other == mark).count() > 1).then(|| mark.to_owned())
}

fn is_empty_track(layout: &Layout, line: &Line) -> bool {
    let as_long = |length: usize| line.text.len() + 1 >= length && line.text.chars().count().abs_diff(length) <= 1;
    line.track.is_none()
        && layout.padded.is_some_and(as_long)
        && line.text.chars().filter(|&c| c != layout.filler).nth(2).is_none()
}

/// The one short word on a line that is otherwise filler, and its column.
fn lone_mark<'a>(layout: &Layout, line: &'a Line) -> Option<(&'a str, usize)> {
    if line.track.is_some() || line.header {
        return None;
    }
    let text = line.text.trim_matches(['|', '[', ']']);
    let mark = text.trim_matches([layout.filler, ' ']);
    let short = (1..=8).contains(&mark.chars().count()) && !mark.contains([layout.filler, ' ']);
    let in_place = || layout.padded.is_none_or(|length| line.text.chars().count() >= length);
    (short && in_place()).then(|| (mark, text.chars().take_while(|&c| c == layout.filler || c == ' ').count()))
}
