//! How each race may have ended, given all that is known of its last squares.

use super::case::RaceCase;
use super::looping::breaks_instead_of_timing_out;
use super::results::{self, ClosingLines};
use crate::kinds::race::evidence::{Race, State};
use crate::kinds::race::reading::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EndingKind {
    Finish(usize),
    Tie,
    /// With the leader, if there is one.
    Timeout(Option<usize>),
}

pub struct RaceEnding<'a> {
    pub race: &'a Race,
    /// Never empty, and the likeliest first. A steered race has just one.
    pub kinds: Vec<EndingKind>,
    /// The verdicts that would be right for any of them, the usual one first.
    pub allowed: Vec<Verdict>,
    pub said: ClosingLines,
}

impl EndingKind {
    pub fn is_timeout(self) -> bool {
        matches!(self, EndingKind::Timeout(_))
    }

    fn usual_verdict(self) -> Verdict {
        match self {
            EndingKind::Finish(racer) | EndingKind::Timeout(Some(racer)) => Verdict::Winner(racer),
            EndingKind::Tie | EndingKind::Timeout(None) => Verdict::Tie,
        }
    }
}

impl<'a> RaceEnding<'a> {
    /// The races that stopped when they should.
    pub fn all(case: &RaceCase<'a>) -> Vec<RaceEnding<'a>> {
        let over = case.looped().filter(|race| race.is_over() && !case.course.goes_on(race));
        let mut endings: Vec<RaceEnding> = over.filter_map(|race| RaceEnding::read(case, race)).collect();
        results::read(case.spec, &mut endings);
        endings
    }

    fn read(case: &RaceCase, race: &'a Race) -> Option<RaceEnding<'a>> {
        let (State { at, aim }, finish) = (race.last(), case.course.finish);
        let has_limit = !case.spec.race.tick_limits.is_empty();
        let may_time_out = has_limit && case.course.is_at_limit(race) && !breaks_instead_of_timing_out(case, race);
        // A tick that fails undrawn is not known to have brought anyone home.
        if race.fatal().is_some() && race.sure_turns() < race.turns.len() && case.course.deciding_turn(race).is_none() {
            return None;
        }
        let favoured = case.spec.race.tie_may_go_to.as_ref().and_then(|id| case.spec.racers.get_index_of(id));
        let mut possible: Vec<(i64, EndingKind, Vec<usize>)> = Vec::new();
        for squares in
            (at[0].low..=at[0].high).flat_map(|first| (at[1].low..=at[1].high).map(move |second| [first, second]))
        {
            let ahead = |[first, second]: [i64; 2]| (first != second).then_some(usize::from(second > first));
            let aims = [0, 1].map(|racer| aim[racer].exact().map_or(squares[racer], |aim| aim.max(squares[racer])));
            let (kind, winners) = match [0, 1].map(|racer| squares[racer] >= finish[racer]) {
                [true, true] => {
                    (EndingKind::Tie, [ahead(aims), ahead(squares), favoured].into_iter().flatten().collect())
                }
                [false, false] if !may_time_out => continue,
                [false, false] => (
                    EndingKind::Timeout(ahead(squares)),
                    if squares[0] == squares[1] { vec![0, 1] } else { Vec::new() },
                ),
                [first, _] => (EndingKind::Finish(usize::from(!first)), Vec::new()),
            };
            possible.push((
                (0..2).map(|racer| (2 * squares[racer] - at[racer].low - at[racer].high).abs()).sum(),
                kind,
                winners,
            ));
        }
        possible.sort();
        let kinds: indexmap::IndexSet<EndingKind> = possible.iter().map(|(_, kind, _)| *kind).collect();
        let verdicts = possible.iter().flat_map(|(_, kind, winners)| {
            [kind.usual_verdict()].into_iter().chain(winners.iter().copied().map(Verdict::Winner))
        });
        let allowed: indexmap::IndexSet<Verdict> = verdicts.collect();
        (!kinds.is_empty()).then(|| RaceEnding {
            race,
            kinds: kinds.into_iter().collect(),
            allowed: allowed.into_iter().collect(),
            said: ClosingLines::default(),
        })
    }

    /// The likeliest kind that agrees with what the program said.
    pub fn kind(&self) -> EndingKind {
        let disagrees = |kind: &&EndingKind| {
            (
                kind.is_timeout() != self.said.timeout.is_some(),
                self.said.verdicts.iter().all(|said| said.0 != kind.usual_verdict()),
            )
        };
        *self.kinds.iter().min_by_key(disagrees).unwrap_or(&self.kinds[0])
    }

    pub fn surely(&self, is: impl Fn(EndingKind) -> bool) -> bool {
        self.kinds.iter().all(|&kind| is(kind))
    }

    pub fn overshot(&self, case: &RaceCase) -> bool {
        (0..2).any(|racer| self.race.last().past(racer, case.course.finish[racer]))
    }

    pub fn has_right_verdict(&self) -> bool {
        matches!(self.said.verdicts[..], [(verdict, _)] if self.allowed.contains(&verdict))
    }
}
