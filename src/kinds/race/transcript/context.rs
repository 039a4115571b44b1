//! Settles what a line alone leaves open, by looking at its neighbours.

use std::collections::{BTreeMap, BTreeSet};

use super::messages::Said;
use super::track::Label;
use super::{Line, Track, Who};

pub(super) struct Draft {
    pub line: Line,
    pub said: Said,
    pub label: Option<Label>,
}

pub(super) fn settle(mut drafts: Vec<Draft>) -> Vec<Line> {
    drop_introduction(&mut drafts);
    drop_legends(&mut drafts);
    align_lanes(&mut drafts);
    let counts_frames = drafts.iter().filter(|draft| draft.said.counter.is_some()).nth(1).is_some();
    let mut start = 0;
    while start < drafts.len() {
        let next_track = (start + 1..drafts.len()).find(|&at| drafts[at].line.track.is_some());
        let end = next_track.unwrap_or(drafts.len());
        settle_messages(&mut drafts[start..end], next_track.is_some(), counts_frames);
        start = end;
    }
    drafts.into_iter().map(|draft| draft.line).collect()
}

/// A table or an example above the banner may look like a track. The start may be drawn there too, and stays.
fn drop_introduction(drafts: &mut [Draft]) {
    const MOST_EXAMPLES: usize = 4;
    let banner = drafts.iter().position(|draft| draft.said.banner).unwrap_or(0);
    let (introduction, race) = drafts.split_at_mut(banner);
    let examples = introduction.iter().filter(|draft| draft.line.track.is_some()).count();
    if examples > MOST_EXAMPLES || race.iter().all(|draft| draft.line.track.is_none()) {
        return;
    }
    for draft in introduction {
        let shows_start = |track: &Track| track.marks.iter().all(|mark| mark.who == Who::Both || mark.column == 0);
        if draft.line.track.take_if(|track| !shows_start(track)).is_some() {
            (draft.line.header, draft.label) = (false, None);
        }
    }
}

/// "Tortoise: T" is a lane only if the other tracks have that label too.
fn drop_legends(drafts: &mut [Draft]) {
    let tracks = drafts.iter().filter(|draft| draft.line.track.is_some());
    let sure: BTreeSet<Option<String>> = tracks
        .filter(|draft| draft.label.as_ref().is_none_or(|label| !label.doubtful))
        .map(|draft| draft.label.as_ref().map(|label| label.words.clone()))
        .collect();
    let in_lanes = sure.iter().all(Option::is_some);
    for draft in drafts {
        if let Some(label) = draft.label.as_ref().filter(|label| label.doubtful) {
            let expected = in_lanes && (label.numbered || label.names_racer);
            if !expected && !sure.contains(&Some(label.words.clone())) {
                (draft.line.track, draft.line.header, draft.label) = (None, false, None);
            }
        }
    }
}

/// Takes the padding that lines up "Hare:" with "Tortoise:" for part of the label, where the filler is blank too.
fn align_lanes(drafts: &mut [Draft]) {
    let padded = |draft: &Draft| draft.label.as_ref().and_then(|label| label.blank_track_at);
    let mut first_marks: BTreeMap<usize, usize> = BTreeMap::new();
    for draft in drafts.iter() {
        if let (Some(start), Some(track)) = (padded(draft), &draft.line.track) {
            let first = first_marks.entry(start).or_insert(usize::MAX);
            *first = (start + track.marks[0].column).min(*first);
        }
    }
    let Some(&longest) = first_marks.keys().next_back() else { return };
    if first_marks.values().any(|&first| first < longest) {
        return;
    }
    for draft in drafts {
        if let (Some(start), Some(track)) = (padded(draft), &mut draft.line.track) {
            track.width -= longest - start;
            track.marks.iter_mut().for_each(|mark| mark.column -= longest - start);
        }
    }
}

/// `stretch` runs from one track up to the next.
fn settle_messages(stretch: &mut [Draft], track_follows: bool, counts_frames: bool) {
    let plain = stretch.iter().any(|draft| !draft.said.verdicts.is_empty());
    let timeout = stretch.iter().any(|draft| draft.said.timeout);
    if !plain
        && (timeout || !track_follows)
        && let Some(draft) = stretch.iter_mut().rfind(|draft| draft.said.implied.is_some())
    {
        draft.said.verdicts.extend(draft.said.implied);
    }
    let result = stretch.iter().position(|draft| !draft.said.verdicts.is_empty() || draft.said.timeout);
    let ends = result.is_some() || !track_follows;
    let last_words = stretch.iter().rposition(|draft| !draft.line.ruler && !draft.line.text.trim().is_empty());
    let mut timed = stretch.iter().any(|draft| draft.said.elapsed.is_some());
    for (at, Draft { line, said, .. }) in stretch.iter_mut().enumerate() {
        line.verdicts = std::mem::take(&mut said.verdicts);
        line.timeout = said.timeout;
        line.elapsed = said.elapsed.filter(|_| ends);
        let heads_next_frame = track_follows && Some(at) == last_words;
        let with_result = result.is_some_and(|result| at >= result || !counts_frames);
        if !timed && with_result && !heads_next_frame && said.counter.is_some() {
            (line.elapsed, timed) = (said.counter, true);
        }
        line.header |= line.elapsed.is_none() && said.counter.or(said.elapsed).is_some();
    }
}
