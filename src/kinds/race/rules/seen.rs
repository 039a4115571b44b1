//! Which rules of the race were seen to hold: the races must have come into a rule's situations.
//!
//! Any claim outweighs what is recorded here. Where one fault speaks for several rules, the others hold only if their
//! own situations came out right.

use super::boundaries::{self, FINISH_SQUARE, OVERSHOOT, START_SQUARE, START_WALL};
use super::case::RaceCase;
use super::course::is_right_limit;
use super::ending::{EndingKind, RaceEnding};
use super::output::{self, FRAME_HEADER, FRAME_MISSING, FRAME_RULER, LINE_MISSING, WORDING, WRONG_TIME};
use super::race::{
    self, ENDS_EARLY, RACE_BREAKS, RACE_MISSING, RACE_REPEATS, RACER_NOT_MOVED, RACES_ON, SHARED_DRAW, TICK_LIMIT,
    TIE_NOT_ANNOUNCED, TIMEOUT_AFTER_FINISH, TIMEOUT_NOT_ANNOUNCED, TIMEOUT_VERDICT, WRONG_WINNER,
};
use super::{Rule, Scorecard, behaviour, constructor, drawing, liberties, methods, moves, random, running};
use crate::kinds::race::evidence::{Race, Turn};

pub fn record(case: &RaceCase, endings: &[RaceEnding], card: &mut Scorecard) {
    let endings: Vec<&RaceEnding> = endings.iter().filter(|ending| ending.race.grounds.is_ok()).collect();
    let mut holds = |rules: &[&Rule], race: Option<&Race>| {
        race.and_then(|race| race.grounds.clone().ok()).inspect(|witness| card.holds(rules, *witness));
    };
    let looped = || case.looped().filter(|race| race.grounds.is_ok() && !race.turns.is_empty());
    let ended = endings.iter().map(|ending| ending.race).find(|race| race.finished());
    holds(&[&RACE_MISSING, &RACER_NOT_MOVED, &SHARED_DRAW, &running::NOT_SIMULATED], looped().next());
    holds(&[&RACE_BREAKS, &RACE_REPEATS, &ENDS_EARLY], ended);
    holds(&[&RACES_ON], ended.filter(|_| !looped().any(|race| case.course.goes_on(race))));
    let announced = endings.iter().find(|ending| !ending.said.verdicts.is_empty()).map(|ending| ending.race);
    holds(&[&WORDING, &LINE_MISSING, &WRONG_TIME], announced);
    holds(&[&FRAME_MISSING, &FRAME_HEADER, &FRAME_RULER], looped().find(|race| !race.frames.is_empty()));
    holds(liberties::RULES, ended.filter(|_| case.evidence.is_sharp));

    let real = || case.evidence.races.iter().filter(|race| race.grounds.is_ok());
    let for_each_racer = |reaches: &dyn Fn(&Turn, usize) -> bool, may: &dyn Fn(usize) -> bool| {
        let race = |racer: usize| real().find(|race| race.turns.iter().any(|turn| !may(racer) || reaches(turn, racer)));
        race(0).and(race(1))
    };
    // Frames alone do not show where a step was heading, so there it is enough to have stood within its reach.
    let slips = |turn: &Turn, racer: usize| match case.evidence.is_sharp {
        true => turn.aim[racer].high < 1,
        false => turn.before[racer].low <= case.tables[racer].back,
    };
    let overshoots = |turn: &Turn, racer: usize| turn.aim[racer].low > case.course.finish[racer];
    let won = endings.iter().find(|ending| !ending.kind().is_timeout()).map(|ending| ending.race);
    holds(&[&START_SQUARE], real().next());
    holds(&[&START_WALL], for_each_racer(&slips, &|racer| case.tables[racer].back > 0));
    holds(&[&FINISH_SQUARE], won);
    holds(
        &[&OVERSHOOT],
        if case.evidence.is_sharp { for_each_racer(&overshoots, &|racer| case.tables[racer].ahead > 1) } else { won },
    );

    record_endings(case, &endings, card);
    drawing::record_seen(case, card);
}

fn record_endings(case: &RaceCase, endings: &[&RaceEnding], card: &mut Scorecard) {
    let has_limit = !case.spec.race.tick_limits.is_empty();
    let mut judge = |rules: &[&Rule], kinds: &[EndingKind], is_right: &dyn Fn(&RaceEnding) -> bool| {
        let own = || endings.iter().filter(|ending| kinds.contains(&ending.kind()));
        // Nobody can steer a command or a transcript, so those are graded on the endings that came up.
        let has_all = case.java.is_none() || kinds.iter().all(|kind| own().any(|ending| ending.kind() == *kind));
        match own().next() {
            Some(first) if has_all && own().all(|ending| is_right(ending)) => {
                card.holds(rules, first.race.grounds.clone())
            }
            None if case.java.is_none() => card.leave_out(rules),
            _ => {}
        }
    };
    let (finishes, leads) = ([0, 1].map(EndingKind::Finish), [0, 1].map(|racer| EndingKind::Timeout(Some(racer))));
    let is_in_time = |ending: &RaceEnding| !ending.said.means_timeout || case.course.is_at_limit(ending.race);
    judge(&[&WRONG_WINNER], &finishes, &|ending| ending.has_right_verdict());
    judge(&[&TIMEOUT_AFTER_FINISH], &finishes, &is_in_time);
    judge(&[&TIE_NOT_ANNOUNCED], &[EndingKind::Tie], &|ending| ending.has_right_verdict());
    if has_limit {
        judge(&[&TIMEOUT_VERDICT], &leads, &|ending| ending.has_right_verdict());
        judge(&[&TIMEOUT_NOT_ANNOUNCED], &leads, &|ending| {
            ending.said.timeout.is_some() || case.spec.output.timeout.is_none()
        });
        judge(&[&TICK_LIMIT], &leads, &|_| case.course.limit.is_some_and(|limit| is_right_limit(case.spec, limit)));
    } else {
        judge(&[&TICK_LIMIT], &finishes, &|_| case.course.limit.is_none());
        card.leave_out(&[&TIMEOUT_VERDICT, &TIMEOUT_NOT_ANNOUNCED]);
    }
}

/// A fault in how the race runs may keep any of its other situations out of reach, and is paid for once.
pub fn hide_echoes(card: &mut Scorecard) {
    let causes = [race::RULES, boundaries::RULES, drawing::RULES, moves::RULES, random::RULES, running::RULES].concat();
    let causes = [&causes[..], &[&methods::METHOD_MISSING]].concat();
    let others = [running::RULES, constructor::RULES, random::RULES, liberties::RULES].concat();
    card.hidden_by(&causes, &[behaviour::racing_rules(), others].concat());
    card.hidden_by(&[&LINE_MISSING, &FRAME_MISSING], output::RULES);
}
