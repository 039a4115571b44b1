//! Tells a lone letter that is cheered from one that is drawn, where the call that printed it is known.

use std::collections::HashMap;

use super::output::Output;
use crate::engine::probe::SiteId;
use crate::kinds::race::evidence::Source;
use crate::kinds::race::reading::{Line, Mark, Who};

/// What one call printed in mid-race.
struct Printed {
    marks: Vec<Mark>,
    varies: bool,
    times: usize,
}

/// The call that printed a line with letters, unless that was before the first die.
fn printer<'a>(output: &'a Output, line: &Line) -> Option<&'a [SiteId]> {
    let Source::Probe(run) = &output.source else { return None };
    let is_lettered = line.is_track() && line.marks.iter().all(|mark| mark.who != Who::Both);
    (is_lettered && run.draws().next()?.offset <= line.offset).then(|| run.printed_by(line.offset))
}

/// A call draws no racer if its letters never move, and it prints far less often than those whose letters do.
pub fn unmark(outputs: &[Output], lines: &mut [Vec<Line>]) {
    let mut calls: HashMap<&[SiteId], Printed> = HashMap::new();
    for (output, line) in
        outputs.iter().zip(&*lines).flat_map(|(output, all)| all.iter().map(move |line| (output, line)))
    {
        let Some(call) = printer(output, line) else { continue };
        let printed =
            calls.entry(call).or_insert_with(|| Printed { marks: line.marks.clone(), varies: false, times: 0 });
        printed.varies |= printed.marks != line.marks;
        printed.times += 1;
    }
    let frames: usize = calls.values().filter(|call| call.varies).map(|call| call.times).sum();
    // One that prints just once may well have drawn a rare moment.
    calls.retain(|_, call| !call.varies && call.times > 2 && call.times * 3 < frames);
    for (output, lines) in outputs.iter().zip(lines) {
        for line in lines {
            if printer(output, line).is_some_and(|call| calls.contains_key(call)) {
                line.marks.clear();
            }
        }
    }
}
