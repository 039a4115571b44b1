//! Reads how each steered race ended, and what the program said about it.

use std::collections::BTreeSet;

use super::Case;
use super::output::{Message, wording};
use super::race::breaks_instead_of_timing_out;
use crate::kinds::race::study::{Race, Track};
use crate::kinds::race::transcript::words::letters;
use crate::kinds::race::transcript::{Line, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Finish(usize),
    Tie,
    /// With the leader, if there is one.
    Timeout(Option<usize>),
}

pub struct Ending<'a> {
    pub race: &'a Race,
    pub kind: Kind,
    /// Where the last steps were heading.
    pub aims: [i64; 2],
    pub overshot: bool,
    /// Whether a racer had to be put on the finish, which no real race does.
    pub forced: bool,
    /// Each with its line.
    pub verdicts: Vec<(Verdict, usize)>,
    pub timeout: Option<usize>,
    pub elapsed: Option<usize>,
    /// The first line of the last tick.
    from: usize,
}

impl<'a> Ending<'a> {
    /// The first turn after which somebody is home. It is past the last turn if a racer was put there.
    pub fn deciding_turn(case: &Case, track: &Track, race: &Race) -> Option<usize> {
        let finish = [0, 1].map(|racer| case.finish_square(track, racer));
        let mut squares = race.turns.iter().map(|turn| turn.after).chain([race.end]);
        squares.position(|at| at[0] >= finish[0] || at[1] >= finish[1])
    }

    /// The races that stopped when they should.
    pub fn all(case: &Case, track: &'a Track) -> Vec<Ending<'a>> {
        let mut endings: Vec<Ending> = track.races.iter().filter_map(|race| Ending::read(case, track, race)).collect();
        learn_own_words(&mut endings);
        endings
    }

    fn read(case: &Case, track: &Track, race: &'a Race) -> Option<Ending<'a>> {
        let finish = [0, 1].map(|racer| case.finish_square(track, racer));
        let (ticks, at) = (race.turns.len(), race.end);
        let kind = match (Ending::deciding_turn(case, track, race), at[0] >= finish[0], at[1] >= finish[1]) {
            _ if !race.run.finished() && race.run.fatal().is_none() => return None,
            (Some(turn), ..) if turn + 1 < ticks => return None,
            (Some(_), true, true) => Kind::Tie,
            (Some(_), first, _) => Kind::Finish(usize::from(!first)),
            (None, ..) if breaks_instead_of_timing_out(case, race) => return None,
            (None, ..) if track.limit == Some(ticks) && !case.spec.race.tick_limits.is_empty() => {
                Kind::Timeout((at[0] != at[1]).then_some(usize::from(at[1] > at[0])))
            }
            (None, ..) => return None,
        };
        let aims = race.turns.last().filter(|turn| turn.after == at).map_or(at, |turn| [turn.aim(0), turn.aim(1)]);
        let forced = (0..2).any(|racer| at[racer] >= finish[racer] && !track.can_finish[racer]);

        // A program that collects its output prints the whole race after the last roll.
        let last_frames = (0..race.lines.len()).rev().filter(|&line| race.lines[line].track.is_some()).nth(3);
        let from = race.line_after_roll(ticks.saturating_sub(1)).max(last_frames.unwrap_or(0));
        let exact = |message: Message, line: usize| wording(case.spec, message, &race.lines, line).is_none();
        // Before the end, only the very words of a result are more than commentary.
        let racing = race.line_after_roll(0).min(from)..race.lines.len();
        let said =
            racing.clone().flat_map(|line| race.lines[line].verdicts.iter().map(move |&verdict| (verdict, line)));
        let mut said: Vec<(Verdict, usize, bool)> =
            said.map(|(verdict, line)| (verdict, line, exact(Message::Verdict(verdict), line))).collect();
        said.retain(|&(_, line, exact)| exact || line >= from);
        // Saying the same again in other words is no second result.
        let restates = |&(verdict, line, exact): &(Verdict, usize, bool)| {
            !exact && said.iter().any(|other| other.0 == verdict && (other.2 || other.1 < line))
        };
        let verdicts = said.iter().filter(|said| !restates(said)).map(|&(verdict, line, _)| (verdict, line)).collect();
        let timeouts = racing.filter(|&line| race.lines[line].timeout);
        let timeout = timeouts
            .clone()
            .find(|&line| exact(Message::Timeout, line))
            .or(timeouts.into_iter().find(|&line| line >= from));
        let times = (from..race.lines.len()).filter(|&line| race.lines[line].elapsed.is_some());
        let elapsed = times.min_by_key(|&line| !exact(Message::Elapsed, line));
        let overshot = (0..2).any(|racer| aims[racer] > finish[racer]);
        Some(Ending { race, kind, aims, overshot, forced, verdicts, timeout, elapsed, from })
    }

    /// The verdicts that are right, the usual one first.
    pub fn allowed(&self, case: &Case) -> Vec<Verdict> {
        match self.kind {
            Kind::Finish(racer) | Kind::Timeout(Some(racer)) => vec![Verdict::Winner(racer)],
            Kind::Timeout(None) => vec![Verdict::Tie, Verdict::Winner(0), Verdict::Winner(1)],
            Kind::Tie => {
                let further = (self.aims[0] != self.aims[1]).then_some(usize::from(self.aims[1] > self.aims[0]));
                let favoured = case.spec.race.tie_may_go_to.as_ref().and_then(|id| case.spec.racers.get_index_of(id));
                [Verdict::Tie].into_iter().chain(further.into_iter().chain(favoured).map(Verdict::Winner)).collect()
            }
        }
    }

    pub fn has_right_verdict(&self, case: &Case) -> bool {
        matches!(self.verdicts[..], [(verdict, _)] if self.allowed(case).contains(&verdict))
    }

    /// The closing lines that were not understood, by their letters.
    fn prose(&self) -> impl Iterator<Item = (String, usize)> {
        let is_prose = |line: &Line| line.track.is_none() && !line.ruler && !line.header && !line.announces();
        let lines = (self.from..self.race.lines.len()).filter(move |&line| is_prose(&self.race.lines[line]));
        let words =
            |line: usize| letters(&self.race.lines[line].text).replace(|letter: char| letter.is_ascii_digit(), "");
        lines.map(move |line| (words(line), line)).filter(|(words, _)| !words.is_empty())
    }
}

/// A line that only one kind of ending prints announces that ending, whatever its words or language.
fn learn_own_words(endings: &mut [Ending]) {
    let printed = |wanted: &dyn Fn(Kind) -> bool| -> Vec<BTreeSet<String>> {
        let chosen = endings.iter().filter(|ending| wanted(ending.kind));
        chosen.map(|ending| ending.prose().map(|(words, _)| words).collect()).collect()
    };
    let only_in = |wanted: &dyn Fn(Kind) -> bool, others: &dyn Fn(Kind) -> bool| -> BTreeSet<String> {
        let (own, others) = (printed(wanted), printed(others));
        let first = own.first().filter(|_| !others.is_empty()).cloned().unwrap_or_default();
        first.into_iter().filter(|words| others.iter().all(|other| !other.contains(words))).collect()
    };
    let is_finish = |kind: Kind| matches!(kind, Kind::Finish(_));
    let is_timeout = |kind: Kind| matches!(kind, Kind::Timeout(_));
    let wins =
        [0, 1].map(|racer| only_in(&|kind| kind == Kind::Finish(racer), &|kind| kind == Kind::Finish(1 - racer)));
    let tie = only_in(&|kind| kind == Kind::Tie, &is_finish);
    let timeout = only_in(&is_timeout, &|kind| !is_timeout(kind));

    for ending in endings {
        let find =
            |known: &BTreeSet<String>| ending.prose().find(|(words, _)| known.contains(words)).map(|(_, line)| line);
        let own = [(Verdict::Winner(0), &wins[0]), (Verdict::Winner(1), &wins[1]), (Verdict::Tie, &tie)];
        let verdicts: Vec<(Verdict, usize)> =
            own.iter().filter_map(|(verdict, known)| Some((*verdict, find(known)?))).collect();
        ending.timeout = ending.timeout.or(find(&timeout));
        if ending.verdicts.is_empty() {
            ending.verdicts = verdicts;
        }
    }
}
