//! Settles what a line alone leaves open, by looking at its neighbours.

use super::Line;
use super::messages::LineMeaning;

pub(super) fn settle(mut lines: Vec<(Line, LineMeaning)>) -> Vec<Line> {
    let counts_frames = lines.iter().filter(|(_, said)| said.counter.is_some()).nth(1).is_some();
    let mut stretches = lines.chunk_by_mut(|_, (next, _)| !next.is_track()).peekable();
    while let Some(stretch) = stretches.next() {
        settle_stretch(stretch, stretches.peek().is_some(), counts_frames);
    }
    lines.into_iter().map(|(line, _)| line).collect()
}

/// `stretch` runs from one track up to the next.
fn settle_stretch(stretch: &mut [(Line, LineMeaning)], track_follows: bool, counts_frames: bool) {
    let plain = stretch.iter().any(|(_, said)| !said.verdicts.is_empty());
    let timeout = stretch.iter().any(|(_, said)| said.timeout);
    if !plain
        && (timeout || !track_follows)
        && let Some((_, said)) = stretch.iter_mut().rfind(|(_, said)| said.implied.is_some())
    {
        said.verdicts.extend(said.implied);
    }
    let result = stretch.iter().position(|(_, said)| !said.verdicts.is_empty() || said.timeout);
    let ends = result.is_some() || !track_follows;
    let last_words = stretch.iter().rposition(|(line, _)| !line.ruler && !line.text.trim().is_empty());
    let mut timed = stretch.iter().any(|(_, said)| said.elapsed.is_some());
    for (at, (line, said)) in stretch.iter_mut().enumerate() {
        line.verdicts = std::mem::take(&mut said.verdicts);
        line.timeout = said.timeout;
        line.elapsed = said.elapsed.filter(|_| ends);
        let heads_next_frame = track_follows && Some(at) == last_words;
        let with_result = result.is_some_and(|result| at >= result || !counts_frames);
        if !timed && with_result && !heads_next_frame && said.counter.is_some() {
            (line.elapsed, timed) = (said.counter, true);
        }
        line.header = said.counter.or(said.elapsed).filter(|_| line.elapsed.is_none());
    }
}
