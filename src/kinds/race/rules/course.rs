//! Works out where and when a program ends its races, so that a wrong finish is one fault and not one for each ending.

use crate::engine::statistics::Shortfall;
use crate::engine::verdict::Witness;
use crate::kinds::race::counting::OTHER_ALARMS;
use crate::kinds::race::evidence::{Evidence, Origin, Race, Span, State, exactly};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::table::StepTable;

pub struct OwnFinish {
    /// The spec's last square, unless the program follows a wrong constant of its own, which a source rule charges.
    pub last: i64,
    /// The square on which each racer wins.
    pub finish: [i64; 2],
    /// Whether each was seen to end a race alone.
    pub wins_alone: [bool; 2],
    /// Of the test that showed where the finish is, if no race did.
    pub tested: Option<Witness>,
    /// The tick after which the program stops a race that nobody has won.
    pub limit: Option<Span>,
}

impl OwnFinish {
    pub fn of(spec: &RaceSpec, evidence: &Evidence, constant: Option<i64>) -> OwnFinish {
        let races: Vec<&Race> = evidence.races.iter().filter(|race| race.origin != Origin::Apart).collect();
        let squares = spec.race.squares;
        let mut course =
            OwnFinish { last: squares, finish: [squares; 2], wins_alone: [false; 2], tested: None, limit: None };
        course.limit = limit(spec, &races, [squares; 2]);
        let won: Vec<&Race> =
            races.iter().copied().filter(|race| race.is_over() && !course.is_at_limit(race)).collect();
        let went_on = [0, 1].map(|racer| {
            let turns = races.iter().flat_map(|race| &race.turns[..race.sure_turns().saturating_sub(1)]);
            turns.map(|turn| turn.after[racer].low).max().unwrap_or(0)
        });
        let mut own = [0, 1].map(|racer| own_finish(&won, went_on, racer, squares));
        if !evidence.is_sharp {
            // Chance leaves gaps, and the racer that won more often has left fewer.
            let furthest = own.into_iter().flatten().filter(|&finish| finish != squares).max();
            own = own.map(|finish| finish.map(|finish| furthest.unwrap_or(finish)));
            if furthest.is_none()
                && went_on[0].max(went_on[1]) < squares - 1
                && let Some(witness) = shuns(spec, &races, &course, squares - 1)
            {
                (own, course.tested) = ([Some(squares - 1); 2], Some(witness));
            }
        }
        course.last = constant.filter(|length| races.is_empty() || own.contains(&Some(*length))).unwrap_or(squares);
        course.finish = [0, 1].map(|racer| own[racer].or(own[1 - racer]).unwrap_or(course.last));
        course.wins_alone = own.map(|finish| finish.is_some());
        course.limit = limit(spec, &races, course.finish);
        course
    }

    pub fn is_at_limit(&self, race: &Race) -> bool {
        self.limit.is_some_and(|limit| race.ticks.high >= limit.low)
    }

    pub fn is_home(&self, state: &State, racer: usize) -> bool {
        state.at[racer].low >= self.finish[racer]
    }

    pub fn may_be_won(&self, state: &State) -> bool {
        (0..2).any(|racer| state.at[racer].high >= self.finish[racer])
    }

    /// The first turn after which somebody is surely home.
    pub fn deciding_turn(&self, race: &Race) -> Option<usize> {
        race.turns.iter().position(|turn| (0..2).any(|racer| self.is_home(&turn.state(), racer)))
    }

    pub fn goes_on(&self, race: &Race) -> bool {
        self.deciding_turn(race).is_some_and(|turn| turn + 1 < race.sure_turns())
    }
}

pub fn is_right_limit(spec: &RaceSpec, ticks: Span) -> bool {
    let slack = spec.tolerances.ticks as i64;
    spec.race.tick_limits.iter().any(|&limit| Span::between(ticks.low - slack, ticks.high + slack).holds(limit as i64))
}

fn limit(spec: &RaceSpec, races: &[&Race], finish: [i64; 2]) -> Option<Span> {
    let longest = races.iter().map(|race| race.ticks.low).max()?;
    let ended = races.iter().filter(|race| race.is_over() && race.ticks.high >= longest);
    if let Some(race) = ended.clone().find(|race| is_right_limit(spec, race.ticks)) {
        return Some(race.ticks);
    }
    let mut unwon = ended.filter(|race| (0..2).all(|racer| race.last().at[racer].high < finish[racer]));
    let first = unwon.next()?;
    let says_so = first.lines[first.closing..].iter().any(|line| line.timeout);
    (says_so || longest > 2 && unwon.any(|other| other.last().at != first.last().at)).then_some(first.ticks)
}

/// It lies between the furthest square that the racer `went_on` from and the nearest on which it ended a race alone.
fn own_finish(won: &[&Race], went_on: [i64; 2], racer: usize, squares: i64) -> Option<i64> {
    let is_explained = |race: &Race| (0..2).any(|each| race.last().at[each].high > went_on[each]);
    // A crash past the last square ends a race too, unless races are seen to end in some other way.
    let crashes_count = won.iter().all(|race| !race.finished() || is_explained(race));
    let alone = |race: &&Race| {
        let [own, other] = [racer, 1 - racer].map(|each| race.last().at[each].high);
        let counts = race.finished() || crashes_count && race.last().at[racer].low > squares;
        (counts && other < own && (other < squares || went_on[1 - racer] > other)).then_some(own)
    };
    let ends: Vec<i64> = won.iter().filter_map(alone).collect();
    let beyond = || ends.iter().filter(|&&end| end > went_on[racer]);
    let home = || ends.iter().filter(|&&end| end >= squares);
    let is_late = went_on[racer] >= squares && home().count() > 0 && home().count() == beyond().count();
    let mut by_chance = won.iter().filter(|race| race.origin == Origin::Chance && race.finished());
    let is_early =
        beyond().any(|&end| end < squares) && beyond().count() > 1 && by_chance.all(|race| is_explained(race));
    if is_late || is_early { Some(went_on[racer] + 1) } else { home().next().map(|_| squares) }
}

/// Where the last frame is not drawn, a finish that comes too soon shows only in that nobody is ever seen on `square`.
fn shuns(spec: &RaceSpec, races: &[&Race], course: &OwnFinish, square: i64) -> Option<Witness> {
    let (tables, mut landings) = (StepTable::of(spec), Shortfall::default());
    for race in races.iter().filter(|race| race.origin == Origin::Chance) {
        let turns = if race.finished() && !course.is_at_limit(race) { race.turns.len() } else { race.sure_turns() };
        for turn in race.turns[..turns]
            .iter()
            .filter(|turn| !turn.seen || turn.after.iter().all(|at| at.exact().is_some() || at.low > square))
        {
            let Some(from) =
                exactly(turn.before).filter(|from| (0..2).any(|racer| from[racer] + tables[racer].ahead >= square))
            else {
                continue;
            };
            let both_short_of =
                |goal: i64| (0..2).map(|racer| tables[racer].chance(from[racer], |to| to < goal)).product::<f64>();
            landings.record(both_short_of(square + 1) - both_short_of(square), turn.after.contains(&Span::of(square)));
        }
    }
    landings.refutation(OTHER_ALARMS)
}
