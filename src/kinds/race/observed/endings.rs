//! Holds the tick limit and the announced result to what the frames show.

use std::collections::BTreeSet;

use super::case::{Case, Findings};
use super::course::Course;
use super::moves::is_home;
use super::table::Table;
use super::timing::{near_limit, ticks};
use crate::kinds::race::rules::output::Message;
use crate::kinds::race::rules::race::{
    ENDS_EARLY, RACES_ON, TICK_LIMIT, TIE_NOT_ANNOUNCED, TIMEOUT_AFTER_FINISH, TIMEOUT_NOT_ANNOUNCED, TIMEOUT_VERDICT,
    WRONG_WINNER,
};
use crate::kinds::race::spec::RaceSpec;
use crate::kinds::race::transcript::words::letters;
use crate::kinds::race::transcript::{Line, Verdict};

pub fn check(case: &Case, tables: &[Table; 2], finish: i64, found: &mut Findings) {
    let uncounted = case.loses_frames(found);
    let limits = if uncounted { Vec::new() } else { own_limits(case, tables, finish, found) };
    let decides = case.courses.iter().any(|course| !verdicts(case.spec, course.race.ending_lines()).is_empty());
    let mut seen = BTreeSet::new();
    // Finishes come first, so that a fault that also spoils the timeouts is charged to them.
    let mut over: Vec<_> = case.courses.iter().filter(|course| course.race.is_over()).collect();
    over.sort_by_key(|course| course.race.timed_out());
    for course in over {
        let went_on = course.find(|spot| is_home(spot, finish)).is_some_and(|(at, _)| at + 1 < course.spots.len());
        if went_on || !decides && found.has(&[&WRONG_WINNER, &TIE_NOT_ANNOUNCED, &TIMEOUT_VERDICT]) {
            continue;
        }
        if uncounted && !course.last().iter().any(|&spot| is_home(spot, finish)) {
            continue;
        }
        let at_limit = limits.iter().any(|&limit| near_limit(case, course, limit));
        seen.extend(check_ending(case, course, tables, finish, at_limit, found));
    }
    check_early_results(case, finish, found);
    let finishes = [Verdict::Winner(0), Verdict::Winner(1), Verdict::Tie].map(Message::Verdict);
    let timeout = (!case.spec.race.tick_limits.is_empty()).then_some(Message::Timeout);
    let name = |ending| match ending {
        Message::Verdict(Verdict::Winner(racer)) => format!("a win for {}", case.name(racer)),
        Message::Verdict(Verdict::Tie) => "a tie".to_owned(),
        _ => "a timeout".to_owned(),
    };
    let unseen: Vec<_> =
        finishes.into_iter().chain(timeout).filter(|ending| !seen.contains(ending)).map(name).collect();
    if !unseen.is_empty() {
        found.notes.push(format!("These endings did not come up, so they were not checked: {}.", unseen.join(", ")));
    }
}

/// The tick limits that the program may be using. Charges a wrong or missing one.
fn own_limits(case: &Case, tables: &[Table; 2], finish: i64, found: &mut Findings) -> Vec<usize> {
    let (spec, mut limits) = (case.spec, case.spec.race.tick_limits.clone());
    let expected = limits.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ");
    let expected = if limits.is_empty() { "no limit".to_owned() } else { expected };
    let length = |course: &&Course| course.spots.len();
    let Some(longest) = case.courses.iter().max_by_key(length) else { return limits };
    let stopped = |course: &&Course| {
        course.race.is_over() && length(course) == length(&longest) && !may_finish(case, course, tables, finish)
    };
    let stopped: Vec<_> = case.courses.iter().filter(stopped).collect();
    let count = *ticks(case, longest, None).start();
    if limits.iter().any(|&limit| near_limit(case, longest, limit)) {
        return limits;
    } else if let Some(course) =
        stopped.first().filter(|course| course.race.timed_out() || stopped.len() > 1 && count > 2)
    {
        let message = format!("The race is stopped after {count} ticks; expected {expected}");
        found.once(&TICK_LIMIT, message, |charge| course.at_ending(spec, charge.compare(expected, count.to_string())));
        limits = vec![count];
    } else if limits.iter().max().is_some_and(|&limit| count > limit) {
        let message = format!("A race lasts more than {} ticks; it should time out at {expected}", count - 1);
        found.once(&TICK_LIMIT, message, |charge| longest.at_frame(spec, charge, longest.spots.len() - 1));
    }
    limits
}

fn may_finish(case: &Case, course: &Course, tables: &[Table; 2], finish: i64) -> bool {
    (0..2).any(|racer| course.last()[racer].rank(case.spec).is_none_or(|from| from + tables[racer].ahead >= finish))
}

/// Returns the kind of ending that it was.
fn check_ending(
    case: &Case,
    course: &Course,
    tables: &[Table; 2],
    finish: i64,
    at_limit: bool,
    found: &mut Findings,
) -> Option<Message> {
    let spec = case.spec;
    let at_ending = |charge| course.at_ending(spec, charge);
    let said = verdicts(spec, course.race.ending_lines());
    let last = [course.last()[0].rank(spec)?, course.last()[1].rank(spec)?];
    let drawn_home = last.iter().any(|&square| square >= finish);
    // Where each racer may really be: the drawing holds a finisher back, and the last frame may be left out.
    let really = [0, 1].map(|racer| {
        let before = course.spots.len().checked_sub(2).and_then(|at| course.spots[at][racer].square());
        let moved_on = tables[racer].landings(last[racer]).filter(|_| !drawn_home);
        let overshot = before.into_iter().flat_map(|from| tables[racer].landings(from));
        let overshot = overshot.filter(|&to| last[racer] >= finish.min(spec.race.squares) && to >= last[racer]);
        moved_on.chain(overshot).chain([last[racer]]).collect::<Vec<_>>()
    });
    let outcomes = || really[0].iter().flat_map(|&a| really[1].iter().map(move |&b| [a, b]));
    let finished = |squares: &[i64; 2]| squares.iter().any(|&square| square >= finish);
    let may_finish = outcomes().any(|squares| finished(&squares));
    let squares = format!("{} on square {} and {} on {}", case.name(0), last[0], case.name(1), last[1]);

    if !at_limit && !may_finish {
        let count = course.spots.len();
        found.once(&ENDS_EARLY, format!("The race stops after {count} frames, with {squares}"), at_ending);
        return None;
    }
    let printed =
        said.iter().map(|&verdict| format!("\"{}\"", Message::Verdict(verdict).text(spec))).collect::<Vec<_>>();
    let printed = if said.is_empty() { "no result".to_owned() } else { printed.join(" and ") };
    if course.race.timed_out() && !at_limit {
        found.once(
            &TIMEOUT_AFTER_FINISH,
            format!("You announce a timeout when the race is won, with {squares}"),
            at_ending,
        );
    } else if !course.race.timed_out() && !may_finish && spec.output.timeout.is_some() {
        let expected = Message::Timeout.text(spec);
        found.once(
            &TIMEOUT_NOT_ANNOUNCED,
            format!("The race stops at the tick limit without \"{expected}\""),
            at_ending,
        );
        if said.is_empty() {
            return Some(Message::Timeout);
        }
    }

    let possible = outcomes().filter(|squares| at_limit || finished(squares));
    let right: BTreeSet<Verdict> = possible.flat_map(|squares| fair_verdicts(spec, squares, finish)).collect();
    let both_home = last.iter().all(|&square| square >= finish);
    let leader = Verdict::Winner(usize::from(last[1] > last[0]));
    let expected = if both_home || !right.contains(&leader) { *right.last()? } else { leader };
    let is_timeout = at_limit && !drawn_home && (course.race.timed_out() || !may_finish);
    if !matches!(said[..], [verdict] if right.contains(&verdict)) {
        let (rule, when) = match (is_timeout, both_home) {
            (true, _) => (&TIMEOUT_VERDICT, format!("After a timeout with {squares}")),
            (_, true) => (&TIE_NOT_ANNOUNCED, format!("When both reach square {finish} in the same tick")),
            _ => (&WRONG_WINNER, format!("When the race ends, with {squares} in the last frame,")),
        };
        let expected = Message::Verdict(expected).text(spec);
        let echo = is_timeout && !said.is_empty() && found.has(&[&WRONG_WINNER]);
        if !echo {
            let message = format!("{when} you print {printed}; expected \"{expected}\"");
            found.once(rule, message, |charge| at_ending(charge.compare(expected, printed.replace('"', ""))));
        }
    }
    Some(if is_timeout { Message::Timeout } else { Message::Verdict(expected) })
}

fn fair_verdicts(spec: &RaceSpec, squares: [i64; 2], finish: i64) -> Vec<Verdict> {
    let [a, b] = squares;
    let mut fair = vec![if a == b { Verdict::Tie } else { Verdict::Winner(usize::from(b > a)) }];
    if a.min(b) >= finish {
        let favoured = spec.race.tie_may_go_to.as_ref().and_then(|id| spec.racers.get_index_of(id));
        fair.extend([Verdict::Tie].into_iter().chain(favoured.map(Verdict::Winner)));
    } else if a == b {
        fair.extend([Verdict::Winner(0), Verdict::Winner(1)]);
    }
    fair
}

/// The results of an ending. The same one counts twice only if the assignment's own words are repeated.
pub fn verdicts(spec: &RaceSpec, ending: &[Line]) -> Vec<Verdict> {
    let mut said: Vec<Verdict> = ending.iter().flat_map(|line| &line.verdicts).copied().collect();
    said.sort();
    said.dedup();
    if let [verdict] = said[..]
        && ending.iter().filter(|line| spells(spec, line, verdict)).count() > 1
    {
        said.push(verdict);
    }
    said
}

fn spells(spec: &RaceSpec, line: &Line, verdict: Verdict) -> bool {
    line.verdicts.contains(&verdict) && letters(&line.text) == letters(&Message::Verdict(verdict).text(spec))
}

/// A winner named while the race is still on.
fn check_early_results(case: &Case, finish: i64, found: &mut Findings) {
    for course in case.courses.iter().filter(|_| !found.has(&[&RACES_ON])).collect::<Vec<_>>() {
        let (race, run) = (course.race, course.race.run);
        let running = race.frames[0].line..race.frames[race.frames.len().saturating_sub(2)].line;
        let names_winner =
            |&line: &usize| (0..2).any(|racer| spells(case.spec, &run.lines[line], Verdict::Winner(racer)));
        if let Some(line) = running.into_iter().find(names_winner) {
            let message =
                format!("You print \"{}\" before anyone has reached square {finish}", run.lines[line].text.trim());
            found.once(&WRONG_WINNER, message, |charge| run.locate(charge, line));
        }
    }
}
