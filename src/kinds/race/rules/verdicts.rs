//! Holds each ending to its one right verdict, and traces the wrong ones to as few causes as explain them.

use super::boundaries::Charged;
use super::case::RaceCase;
use super::ending::{EndingKind, RaceEnding};
use super::output::Message;
use super::race::{TIE_NOT_ANNOUNCED, TIMEOUT_AFTER_FINISH, TIMEOUT_NOT_ANNOUNCED, TIMEOUT_VERDICT, WRONG_WINNER};
use super::{Rule, Scorecard};
use crate::core::Place;
use crate::core::Value;
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::RacePart;

pub const NOT_STEERED: &str = "The racers could not be steered into every ending.";

pub fn judge(case: &RaceCase, endings: &[RaceEnding], ends: &Charged, card: &mut Scorecard) {
    let is_cut_off =
        |ending: &RaceEnding| ending.race.fatal().is_some_and(|failure| failure.part != RacePart::Race || ends.finish);
    // An overshoot that is charged may cost a result, but never makes a second one.
    let is_an_echo = |ending: &RaceEnding| ends.overshoot && ending.overshot(case) && ending.said.verdicts.len() < 2;
    let judged: Vec<&RaceEnding> = endings.iter().filter(|ending| !is_cut_off(ending) && !is_an_echo(ending)).collect();
    // With a wrong finish, the loop and the result may disagree about it. That is the same mistake.
    let failing = |kind: &dyn Fn(EndingKind) -> bool, fails: &dyn Fn(&RaceEnding) -> bool| {
        let always =
            |ending: &RaceEnding| judged.iter().filter(|other| other.kind() == ending.kind()).all(|other| fails(other));
        judged.iter().copied().find(|ending| kind(ending.kind()) && fails(ending) && (!ends.finish || always(ending)))
    };
    let wrong_verdict = |ending: &RaceEnding| !ending.has_right_verdict();
    let is_silent = |ending: &RaceEnding| ending.said.timeout.is_none() && case.spec.output.timeout.is_some();
    let is_too_soon = |ending: &RaceEnding| ending.said.means_timeout && !case.course.is_at_limit(ending.race);

    let mut winner = failing(&|kind| matches!(kind, EndingKind::Finish(_)), &wrong_verdict);
    let mut tie = failing(&|kind| kind == EndingKind::Tie, &wrong_verdict);
    let mut leader = failing(&|kind| matches!(kind, EndingKind::Timeout(Some(_))), &wrong_verdict);
    let level = failing(&|kind| kind == EndingKind::Timeout(None), &wrong_verdict);
    let mut silent = failing(&EndingKind::is_timeout, &is_silent);
    let mut needless = failing(&|kind| !kind.is_timeout(), &is_too_soon);
    // Every finish of a racer may fall short of the square that the result code expects.
    let is_short = |ending: &&RaceEnding| {
        ends.finish && ending.race.last().at.iter().all(|square| square.low < case.spec.race.squares)
    };
    if needless.as_ref().is_some_and(is_short) && winner.is_none_or(|winner| winner.said.timeout.is_some()) {
        (needless, winner, tie) = (None, None, None);
    }
    leader = leader.or(level.filter(|_| tie.is_none()));
    if winner.is_some() {
        (tie, leader) = (None, None);
        needless = needless.filter(|ending| ending.has_right_verdict());
    }
    if needless.is_some() {
        silent = None;
        tie = tie.filter(|ending| ending.said.timeout.is_none() || !ending.said.verdicts.is_empty());
    }
    // A program without any code for the timeout neither announces it nor names the leader.
    leader = leader.filter(|_| silent.is_none());

    let verdicts = [(&WRONG_WINNER, winner), (&TIE_NOT_ANNOUNCED, tie), (&TIMEOUT_VERDICT, leader)];
    let verdicts = verdicts.into_iter().filter_map(|(rule, ending)| Some(wrong_result(case, rule, ending?)));
    let claims = verdicts
        .chain(silent.map(|ending| not_announced(case, ending)))
        .chain(needless.map(|ending| announced_needlessly(case, ending)));
    card.extend(claims.map(|claim| claim.or_near(result_place(case, endings))));
    if !ends.finish
        && endings.iter().any(|ending| is_cut_off(ending) && !ending.overshot(case) && ending.said.verdicts.is_empty())
    {
        card.unknown(
            &[&WRONG_WINNER],
            "The program fails before it gives a result, so not every ending could be tested.",
        );
    }
    note_unseen(case, endings, card);
}

fn note_unseen(case: &RaceCase, endings: &[RaceEnding], card: &mut Scorecard) {
    let seen = |is: &dyn Fn(EndingKind) -> bool| endings.iter().any(|ending| is(ending.kind()));
    let wins = (0..2).map(|racer| {
        (seen(&|kind| kind == EndingKind::Finish(racer)), format!("a win for {}", case.spec.racer(racer).name))
    });
    let others = [
        (seen(&|kind| kind == EndingKind::Tie), "a tie"),
        (case.spec.race.tick_limits.is_empty() || seen(&EndingKind::is_timeout), "a timeout"),
    ];
    let unseen: Vec<String> = wins
        .chain(others.map(|(seen, name)| (seen, name.to_owned())))
        .filter(|(seen, _)| !seen)
        .map(|(_, name)| name)
        .collect();
    if !unseen.is_empty() && !case.evidence.is_sharp {
        card.note(format!("These endings did not come up, so they were not checked: {}.", unseen.join(", ")));
        if case.java.is_some() {
            card.review(NOT_STEERED);
        }
    }
}

/// Where results are printed, for a fault that prints nothing.
fn result_place(case: &RaceCase, endings: &[RaceEnding]) -> Option<Place> {
    let printed = endings
        .iter()
        .flat_map(|ending| ending.said.verdicts.iter().filter_map(|(_, line)| case.printed_at(ending.race, *line)));
    printed.min_by_key(|place| place.line).or_else(|| case.loop_place())
}

fn situation(case: &RaceCase, ending: &RaceEnding) -> String {
    let (state, finish) = (ending.race.last(), case.course.finish);
    match ending.kind() {
        EndingKind::Finish(racer) if ending.overshot(case) => format!("When {} jumps past the finish", case.the(racer)),
        EndingKind::Finish(racer) => format!("When {} reaches square {} first", case.the(racer), finish[racer]),
        EndingKind::Tie if ending.overshot(case) => "When both reach or pass the finish in the same tick".to_owned(),
        EndingKind::Tie => format!("When both reach square {} in the same tick", finish[0].min(finish[1])),
        EndingKind::Timeout(_) => format!("When time runs out while {}", case.standing(&state)),
    }
}

/// A line that was not understood may be the very one that seems to be missing.
fn unless_unread(claim: Claim, ending: &RaceEnding) -> Claim {
    if ending.said.has_unread_line {
        claim.doubted("The last lines of the race could not be read as a result.")
    } else {
        claim
    }
}

fn wrong_result(case: &RaceCase, rule: &'static Rule, ending: &RaceEnding) -> Claim {
    let (race, verdicts) = (ending.race, &ending.said.verdicts);
    let expected = Message::Verdict(ending.allowed[0]).text(case.spec);
    let mut lines: Vec<usize> = verdicts.iter().rev().take(3).rev().map(|(_, line)| *line).collect();
    lines.dedup();
    let quoted: Vec<String> = lines.iter().map(|&line| format!("\"{}\"", race.lines[line].words())).collect();
    let failure = race.failures.last().filter(|failure| failure.turn.is_some_and(|turn| turn + 1 >= race.turns.len()));
    let failure = failure.filter(|failure| quoted.is_empty() && failure.part == RacePart::Race);
    let actual = if quoted.is_empty() { "no result".to_owned() } else { quoted.join(" and ") };
    let what = failure.map_or(format!("you print {actual}"), |failure| format!("the program {}", failure.what));
    let early = if verdicts.first().is_some_and(|(_, line)| *line < race.closing) { ", also in mid-race" } else { "" };
    let only = if verdicts.len() > 1 { "only " } else { "" };
    let stray = verdicts.iter().min_by_key(|(verdict, _)| *verdict == ending.allowed[0]);
    let place = failure.and_then(|failure| failure.place.clone()).or_else(|| case.printed_at(race, stray?.1));
    let claim = case.seen_at_end(
        rule,
        format!("{}, {what}{early}; expected {only}\"{expected}\"", situation(case, ending)),
        race,
    );
    let printed = lines.iter().map(|&line| race.lines[line].words().to_owned()).collect();
    let claim = claim.compare(
        Value::line(expected),
        if quoted.is_empty() { Value::Described(actual) } else { Value::Lines(printed) },
    );
    let claim = if failure.is_some() { claim.fails_at(place) } else { case.printed_there(claim, place) };
    if verdicts.is_empty() && failure.is_none() { unless_unread(claim, ending) } else { claim }
}

fn not_announced(case: &RaceCase, ending: &RaceEnding) -> Claim {
    let (expected, ticks) = (Message::Timeout.text(case.spec), ending.race.ticks.low);
    let nor = if ending.has_right_verdict() { "" } else { ", and the leader is not named as the one winner" };
    let message =
        format!("When the race stops after {ticks} ticks with nobody home, \"{expected}\" is not printed{nor}");
    let literal =
        case.java.and_then(|java| java.facts.string_literals().iter().find(|(text, _)| text.contains(&expected)));
    unless_unread(
        case.seen_at_end(&TIMEOUT_NOT_ANNOUNCED, message, ending.race).near(literal.map(|(_, place)| place.clone())),
        ending,
    )
}

fn announced_needlessly(case: &RaceCase, ending: &RaceEnding) -> Claim {
    let (race, line) = (ending.race, ending.said.timeout.unwrap_or_default());
    let message = format!(
        "{}, after {} ticks, you print \"{}\"",
        situation(case, ending),
        race.ticks.low,
        race.lines[line].words()
    );
    case.printed_there(case.seen_at_end(&TIMEOUT_AFTER_FINISH, message, race), case.printed_at(race, line))
}
