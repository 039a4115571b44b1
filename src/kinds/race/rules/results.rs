//! Reads what a program says at the end of each race.
//!
//! The spec's own words always count. Others count by contrast: a line is a result if it follows the ending.

use std::collections::BTreeSet;

use super::ending::{EndingKind, RaceEnding};
use super::output::{Message, is_exact};
use crate::kinds::race::evidence::{Race, Span};
use crate::kinds::race::reading::Verdict;
use crate::kinds::race::spec::RaceSpec;

/// Each with its line.
#[derive(Default)]
pub struct ClosingLines {
    pub verdicts: Vec<(Verdict, usize)>,
    pub timeout: Option<usize>,
    /// Whether the timeout's line is known to be one, and may not be a remark.
    pub means_timeout: bool,
    pub elapsed: Option<usize>,
    /// Whether there is a closing line that no other ending shows to be a mere remark.
    pub has_unread_line: bool,
}

/// What tells the lines of one print call from others'.
type Words = String;

fn words(race: &Race, line: usize) -> Words {
    race.lines[line].text.chars().filter(|c| c.is_alphabetic()).collect()
}

pub fn read(spec: &RaceSpec, endings: &mut [RaceEnding]) {
    let mid_race = |race: &Race| {
        (race.opening..race.closing)
            .filter(|&line| race.lines[line].is_prose())
            .map(|line| words(race, line))
            .collect::<Vec<_>>()
    };
    let narration: BTreeSet<Words> = endings.iter().flat_map(|ending| mid_race(ending.race)).collect();
    let closing: Vec<Vec<usize>> = endings
        .iter()
        .map(|RaceEnding { race, .. }| {
            (race.closing..race.lines.len()).filter(|&line| !narration.contains(&words(race, line))).collect()
        })
        .collect();
    read_verdicts(spec, endings, &closing);
    read_timeouts(spec, endings, &closing);
    learn_own_words(endings, &closing);
    for RaceEnding { race, said, .. } in endings {
        let times =
            (race.closing..race.lines.len()).filter_map(|line| Some((line, race.lines[line].elapsed?))).take(20);
        let rank = |&(line, time): &(usize, i64)| {
            (!is_exact(spec, Message::Elapsed, &race.lines, line), !race.ticks.holds(time))
        };
        said.elapsed = times.min_by_key(rank).map(|(line, _)| line);
    }
}

fn read_verdicts(spec: &RaceSpec, endings: &mut [RaceEnding], closing: &[Vec<usize>]) {
    const MOST: usize = 40;
    let mut loose: Vec<Vec<(Verdict, usize)>> = Vec::new();
    for (RaceEnding { race, said, .. }, closing) in endings.iter_mut().zip(closing) {
        let heard = |line: usize| race.lines[line].verdicts.iter().map(move |&verdict| (verdict, line));
        // To call level racers tied in mid-race is commentary, even in the very words of the result.
        let is_commentary = |&(verdict, line): &(Verdict, usize)| {
            let turn = race.turns.partition_point(|turn| turn.lines.end <= line);
            let is_level =
                |turn: Option<usize>| matches!(race.after(turn).at.map(Span::exact), [Some(a), Some(b)] if a == b);
            let frames_follow = race.frames.last().is_some_and(|last| line < last.line) && race.turns.len() > 1;
            verdict == Verdict::Tie
                && (line < race.closing || frames_follow && !is_level(Some(race.turns.len())))
                && (is_level(Some(turn)) || is_level(turn.checked_sub(1)))
        };
        let all = (race.opening.min(race.closing)..race.lines.len())
            .rev()
            .flat_map(heard)
            .filter(|each| !is_commentary(each))
            .take(MOST);
        let (mut exact, mut others): (Vec<_>, Vec<_>) =
            all.partition(|&(verdict, line)| is_exact(spec, Message::Verdict(verdict), &race.lines, line));
        others.retain(|(_, line)| closing.contains(line));
        exact.reverse();
        others.reverse();
        said.verdicts = exact;
        loose.push(others);
    }
    let alone =
        endings.iter().zip(&loose).filter(|(ending, loose)| ending.said.verdicts.is_empty() && loose.len() == 1);
    let sole_results: BTreeSet<Words> = alone.map(|(ending, loose)| words(ending.race, loose[0].1)).collect();
    for (RaceEnding { race, said, allowed, .. }, loose) in endings.iter_mut().zip(loose) {
        for &(verdict, line) in loose.iter().filter(|(_, line)| sole_results.contains(&words(race, *line))) {
            // Saying the same again in other words is no second result.
            if said.verdicts.iter().all(|other| other.0 != verdict) {
                said.verdicts.push((verdict, line));
            }
        }
        if said.verdicts.is_empty() {
            said.verdicts.extend(loose.into_iter().min_by_key(|(verdict, _)| !allowed.contains(verdict)));
        }
        said.verdicts.sort_by_key(|(_, line)| *line);
    }
}

fn read_timeouts(spec: &RaceSpec, endings: &mut [RaceEnding], closing: &[Vec<usize>]) {
    if spec.output.timeout.is_none() {
        return;
    }
    for (RaceEnding { race, said, .. }, closing) in endings.iter_mut().zip(closing) {
        let heard = (race.opening.min(race.closing)..race.lines.len()).rev().filter(|&line| race.lines[line].timeout);
        let exact = heard.take(20).find(|&line| is_exact(spec, Message::Timeout, &race.lines, line));
        said.timeout = exact.or(closing.iter().copied().find(|&line| race.lines[line].timeout));
        said.means_timeout = exact.is_some();
    }
    let said = |ending: &RaceEnding| ending.said.timeout.map(|line| words(ending.race, line));
    let at_timeouts: BTreeSet<Option<Words>> =
        endings.iter().filter(|ending| ending.surely(EndingKind::is_timeout)).map(said).collect();
    for ending in endings {
        ending.said.means_timeout |= ending.said.timeout.is_some() && at_timeouts.iter().eq([&said(ending)]);
        if !ending.said.means_timeout && ending.surely(|kind| !kind.is_timeout()) {
            ending.said.timeout = None;
        }
    }
}

/// A line that only one kind of ending prints announces that ending, whatever its words or language.
fn learn_own_words(endings: &mut [RaceEnding], closing: &[Vec<usize>]) {
    let unread = |(ending, closing): (&RaceEnding, &Vec<usize>)| {
        let lines = closing
            .iter()
            .copied()
            .filter(|&line| ending.race.lines[line].is_prose() && !ending.race.lines[line].announces());
        // A lone letter is more likely a racer that is drawn with the wrong one.
        lines.map(|line| (words(ending.race, line), line)).filter(|(words, _)| words.len() > 2).collect::<Vec<_>>()
    };
    let prose: Vec<Vec<(Words, usize)>> = endings.iter().zip(closing).map(unread).collect();
    let printed = |wanted: &dyn Fn(EndingKind) -> bool| -> Vec<BTreeSet<&Words>> {
        let chosen = endings.iter().zip(&prose).filter(|(ending, _)| ending.surely(wanted));
        chosen.map(|(_, prose)| prose.iter().map(|(words, _)| words).collect()).collect()
    };
    let only_in = |wanted: &dyn Fn(EndingKind) -> bool, others: &dyn Fn(EndingKind) -> bool| -> Vec<Words> {
        let (own, others) = (printed(wanted), printed(others));
        let usual = own
            .iter()
            .flatten()
            .filter(|words| own.iter().filter(|each| each.contains(*words)).count() * 3 >= own.len());
        usual
            .filter(|words| !others.is_empty() && others.iter().all(|other| !other.contains(*words)))
            .map(|&words| words.clone())
            .collect()
    };
    let is_finish = |kind: EndingKind| matches!(kind, EndingKind::Finish(_));
    let wins = |racer: usize| {
        let at_timeout = only_in(&|kind| kind == EndingKind::Timeout(Some(racer)), &|kind| {
            kind == EndingKind::Timeout(Some(1 - racer)) || is_finish(kind)
        });
        [only_in(&|kind| kind == EndingKind::Finish(racer), &|kind| kind == EndingKind::Finish(1 - racer)), at_timeout]
            .concat()
    };
    let level = only_in(&|kind| kind == EndingKind::Timeout(None), &|kind| {
        is_finish(kind) || matches!(kind, EndingKind::Timeout(Some(_)))
    });
    let own = [
        (Verdict::Winner(0), wins(0)),
        (Verdict::Winner(1), wins(1)),
        (Verdict::Tie, [only_in(&|kind| kind == EndingKind::Tie, &is_finish), level].concat()),
    ];
    let mut timeout = only_in(&EndingKind::is_timeout, &|kind| !kind.is_timeout());
    timeout.retain(|words| own.iter().all(|(_, known)| !known.contains(words)));
    let has_contrast = (0..2).all(|racer| endings.iter().any(|ending| ending.kinds == [EndingKind::Finish(racer)]));
    for (ending, prose) in endings.iter_mut().zip(&prose) {
        let find = |known: &[Words]| prose.iter().find(|(words, _)| known.contains(words)).map(|(_, line)| *line);
        let said = &mut ending.said;
        said.timeout = said.timeout.or(find(&timeout));
        if said.verdicts.is_empty() {
            said.verdicts = own.iter().filter_map(|(verdict, known)| Some((*verdict, find(known)?))).collect();
        }
        said.has_unread_line = !has_contrast && !prose.is_empty();
    }
}
