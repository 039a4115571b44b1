//! Holds each ending to its one right verdict, and traces the wrong ones to as few causes as explain them.

use super::case::Part;
use super::ending::{Ending, Kind};
use super::output::Message;
use super::race::{TIE_NOT_ANNOUNCED, TIMEOUT_AFTER_FINISH, TIMEOUT_NOT_ANNOUNCED, TIMEOUT_VERDICT, WRONG_WINNER};
use super::{Case, Charge, Rule, Scorecard, boundaries};
use crate::kinds::race::study::Track;

pub fn judge(case: &Case, track: &Track, endings: &[Ending], ends: &boundaries::Charged, card: &mut Scorecard) {
    let cut_off =
        |ending: &Ending| ending.race.run.fatal().is_some_and(|fault| case.part(fault) != Part::Race || ends.finish);
    let judged: Vec<&Ending> =
        endings.iter().filter(|ending| !(cut_off(ending) || ending.overshot && ends.overshoot)).collect();
    // With a wrong finish, the loop and the result may disagree about it. That is the same mistake.
    let failing = |kind: &dyn Fn(Kind) -> bool, fails: &dyn Fn(&Ending) -> bool| {
        let always =
            |ending: &Ending| judged.iter().filter(|other| other.kind == ending.kind).all(|other| fails(other));
        let wrong = judged
            .iter()
            .copied()
            .filter(|ending| kind(ending.kind) && fails(ending) && (!ends.finish || always(ending)));
        wrong.min_by_key(|ending| ending.forced)
    };
    let is_timeout = |kind: Kind| matches!(kind, Kind::Timeout(_));
    let wrong_verdict = |ending: &Ending| !ending.has_right_verdict(case);
    let too_soon =
        |ending: &Ending| ending.timeout.is_some() && track.limit.is_none_or(|limit| ending.race.turns.len() < limit);

    let mut winner = failing(&|kind| matches!(kind, Kind::Finish(_)), &wrong_verdict);
    let mut tie = failing(&|kind| kind == Kind::Tie, &wrong_verdict);
    let mut leader = failing(&|kind| matches!(kind, Kind::Timeout(Some(_))), &wrong_verdict);
    let level = failing(&|kind| kind == Kind::Timeout(None), &wrong_verdict);
    let mut silent = failing(&is_timeout, &|ending| ending.timeout.is_none() && case.spec.output.timeout.is_some());
    let mut needless = failing(&|kind| !is_timeout(kind), &too_soon);
    // Every finish of a racer may fall short of the square that the result code expects.
    let short = |ending: &&Ending| ends.finish && ending.race.end.iter().all(|&square| square < case.spec.race.squares);
    if needless.as_ref().is_some_and(short) && winner.is_none_or(|winner| winner.timeout.is_some()) {
        (needless, winner, tie) = (None, None, None);
    }

    leader = leader.or(level.filter(|_| tie.is_none()));
    if winner.is_some() {
        (tie, leader) = (None, None);
        needless = needless.filter(|ending| ending.has_right_verdict(case));
    }
    if needless.is_some() {
        silent = None;
        tie = tie.filter(|ending| ending.timeout.is_none() || !ending.verdicts.is_empty());
    }
    // A program without any code for the timeout neither announces it nor names the leader.
    if silent.is_some() {
        leader = None;
    }

    let verdicts = [(&WRONG_WINNER, winner), (&TIE_NOT_ANNOUNCED, tie), (&TIMEOUT_VERDICT, leader)];
    let verdicts = verdicts.into_iter().filter_map(|(rule, ending)| Some((wrong_result(case, rule, ending?), ending?)));
    let silent = silent.map(|ending| (not_announced(case, ending), ending));
    let needless = needless.map(|ending| (announced_needlessly(case, ending), ending));
    for (charge, ending) in verdicts.chain(silent).chain(needless) {
        if ending.forced {
            leave_undecided(
                "A racer cannot reach the finish by its own moves, so its endings could not be tested.",
                card,
            );
        } else {
            card.add(case.shown(
                charge.or_at(result_place(case, endings)),
                ending.race,
                Some(ending.race.run.ticks.len().saturating_sub(1)),
            ));
        }
    }
    if endings.iter().any(|ending| !ending.overshot && ending.verdicts.is_empty() && cut_off(ending) && !ends.finish) {
        leave_undecided("The program fails before it gives a result, so not every ending could be tested.", card);
    }
}

fn leave_undecided(reason: &str, card: &mut Scorecard) {
    card.items_of(&[&WRONG_WINNER]).iter().for_each(|item| card.undecided(item, reason));
}

/// Where results are printed, for a fault that prints nothing.
fn result_place(case: &Case, endings: &[Ending]) -> Option<crate::core::Place> {
    let printed = endings
        .iter()
        .flat_map(|ending| ending.verdicts.iter().filter_map(|(_, line)| case.printed_at(ending.race, *line)));
    printed.min_by_key(|place| place.line).or_else(|| case.loop_place())
}

fn situation(case: &Case, ending: &Ending) -> String {
    let at = ending.race.end;
    match ending.kind {
        Kind::Finish(racer) if ending.overshot => format!("When {} jumps past the finish", case.the(racer)),
        Kind::Finish(racer) => format!("When {} reaches square {} first", case.the(racer), at[racer]),
        Kind::Tie if ending.overshot => "When both reach or pass the finish in the same tick".to_owned(),
        Kind::Tie => format!("When both reach square {} in the same tick", at[0].min(at[1])),
        Kind::Timeout(_) => format!("When time runs out while {}", case.standing(at)),
    }
}

fn wrong_result(case: &Case, rule: &'static Rule, ending: &Ending) -> Charge {
    let allowed = ending.allowed(case);
    let expected = format!("\"{}\"", Message::Verdict(allowed[0]).text(case.spec));
    let quoted =
        ending.verdicts.iter().take(3).map(|(_, line)| format!("\"{}\"", ending.race.lines[*line].text.trim()));
    let mut quoted: Vec<String> = quoted.collect();
    if ending.verdicts.len() > 1 && ending.verdicts[0].1 == ending.verdicts[1].1 {
        quoted.dedup();
    }
    let fault =
        ending.race.faults().last().filter(|(tick, _)| tick.is_some_and(|tick| tick + 1 >= ending.race.turns.len()));
    let fault = fault.map(|(_, fault)| fault).filter(|fault| quoted.is_empty() && case.part(fault) == Part::Race);
    let actual = if quoted.is_empty() { "no result".to_owned() } else { quoted.join(" and ") };
    let what = fault.map_or(format!("you print {actual}"), |fault| format!("the program {}", case.trouble(fault)));
    let only = if ending.verdicts.len() > 1 { "only " } else { "" };
    let stray = ending.verdicts.iter().min_by_key(|(verdict, _)| *verdict == allowed[0]);
    let place = fault.and_then(|fault| fault.place.clone()).or_else(|| case.printed_at(ending.race, stray?.1));
    rule.charge(crate::core::Witness::PROVEN, format!("{}, {what}; expected {only}{expected}", situation(case, ending)))
        .compare(expected, actual)
        .at(place)
}

fn not_announced(case: &Case, ending: &Ending) -> Charge {
    let (expected, ticks) = (Message::Timeout.text(case.spec), ending.race.turns.len());
    let nor = if ending.has_right_verdict(case) { "" } else { ", and the leader is not named as the one winner" };
    let message =
        format!("When the race stops after {ticks} ticks with nobody home, \"{expected}\" is not printed{nor}");
    let literal = case.facts.string_literals().iter().find(|(text, _)| text.contains(&expected));
    TIMEOUT_NOT_ANNOUNCED.charge(crate::core::Witness::PROVEN, message).at(literal.map(|(_, place)| place.clone()))
}

fn announced_needlessly(case: &Case, ending: &Ending) -> Charge {
    let line = ending.timeout.unwrap_or_default();
    let (text, ticks) = (ending.race.lines[line].text.trim(), ending.race.turns.len());
    let message = format!("{}, after {ticks} ticks, you print \"{text}\"", situation(case, ending));
    TIMEOUT_AFTER_FINISH.charge(crate::core::Witness::PROVEN, message).at(case.printed_at(ending.race, line))
}
