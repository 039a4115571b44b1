//! Each fault is charged once, to its cause.

use super::program::Fault::{self, *};
use super::program::{Program, Style};
use super::{Exit, Report, charged, dice, grade, grade_enough, output, report, specs};
use crate::kinds::race::spec::RaceSpec;

const FAULTS: &[(Fault, &str)] = &[
    (StartsOnSquare(0), "start-square"),
    (StartsOnSquare(2), "start-square"),
    (NoStartWall, "start-wall"),
    (WallOnSquareTwo, "start-wall"),
    (SlipIgnoredAtWall, "start-wall"),
    (FinishOffBy(1), "finish-square"),
    (FinishOffBy(-1), "finish-square"),
    (FinishOffBy(-20), "finish-square"),
    (WinnerVanishes, "overshoot"),
    (DrawnPastFinish, "overshoot"),
    (WaitsForBoth, "races-on"),
    (StopsAfter(50), "tick-limit"),
    (OneDrawForBoth, "shared-draw"),
    (SecondSkipsLastTick, "racer-not-moved"),
    (LettersSwapped, "letters-swapped"),
    (SharedHidesLetter, "shared-square"),
    (SharedOtherMark, "shared-square"),
    (SharedAtMargin, "shared-square"),
    (SharedAfterTrack, "shared-square"),
    (LeavesTrail, "letter-repeated"),
    (VerdictsSwapped, "wrong-winner"),
    (NoVerdict, "wrong-winner"),
    (TimeoutAlways, "timeout-after-finish"),
    (TimeOffBy(1), "wrong-time"),
    (TimeOffBy(-1), "wrong-time"),
    (NoStartFrame, "frame-missing"),
    (EveryOtherFrame, "frame-missing"),
];

fn applies(fault: Fault, spec: &RaceSpec) -> bool {
    match fault {
        TimeoutAlways => spec.output.timeout.is_some(),
        TimeOffBy(_) | EveryOtherFrame => spec.output.elapsed.is_some(),
        NoStartFrame => spec.output.start_frame,
        _ => true,
    }
}

fn faulty(spec: &RaceSpec, fault: Fault) -> Program {
    Program { fault: Some(fault), ..Program::new(spec, Style::plain(spec)) }
}

/// Describes each fault that is not charged to its rule alone.
fn mischarged(grade: impl Fn(&RaceSpec, &Program) -> Report) -> Vec<String> {
    let mut wrong = Vec::new();
    for spec in &specs() {
        for &(fault, rule) in FAULTS.iter().filter(|(fault, _)| applies(*fault, spec)) {
            let report = grade(spec, &faulty(spec, fault));
            let charged = charged(&report);
            if !matches!(charged[..], [(only, _)] if only == rule) {
                wrong.push(format!("{} {fault:?}: {charged:?}", spec.name));
            }
        }
    }
    wrong
}

#[test]
fn each_fault_is_charged_to_its_rule_alone() {
    let races = |spec: &RaceSpec| match spec.name.as_str() {
        "csc221" => 25,
        "deitel" => 40,
        _ => 45,
    };
    assert_eq!(mischarged(|spec, program| grade(spec, program, races(spec), &mut dice(0))), [""; 0]);
}

#[test]
fn a_silent_timeout_is_charged_when_one_comes_up() {
    let [spec, ..] = specs();
    let style = Style { limit: spec.race.tick_limits.iter().min().copied(), ..Style::plain(&spec) };
    let program = Program { fault: Some(TimeoutSilent), ..Program::new(&spec, style) };
    let report = grade(&spec, &program, 5, &mut dice(1));
    assert!(matches!(charged(&report)[..], [("timeout-not-announced", _)]), "{:?}", charged(&report));
}

#[test]
fn a_wrong_row_is_charged_to_its_racer_alone() {
    for spec in specs() {
        for racer in 0..2 {
            let mut program = Program::new(&spec, Style::plain(&spec));
            let row = &mut program.spec.racers[racer].moves[1];
            (row.from, row.to) = (row.from + 1, row.to + 1);
            let report = grade_enough(&spec, &program, &mut dice(2));
            let paying: Vec<_> =
                report.items.iter().filter(|item| item.score < item.max).map(|item| &item.id).collect();
            assert_eq!(paying, [&spec.racer(racer).item], "{} {:?}", spec.name, charged(&report));
        }
    }
}

#[test]
fn a_race_that_ends_on_wrongly_drawn_shared_squares_is_charged_once() {
    let [_, spec, _] = specs();
    for (fault, mark) in [(SharedAfterTrack, spec.output.shared.as_str()), (SharedOtherMark, "@")] {
        let (program, mut dice) = (faulty(&spec, fault), dice(0));
        let mut races = Vec::from_iter((0..40).map(|_| program.run(&mut dice)));
        let ends_level = |race: &String| race.lines().rev().skip(1).take(2).all(|frame| frame.contains(mark));
        races.extend(std::iter::repeat_with(|| program.run(&mut dice)).filter(ends_level).take(5));
        let report = report(&spec, &Vec::from_iter(races.iter().map(|race| output(race, Exit::Returned))), 0);
        assert!(matches!(charged(&report)[..], [("shared-square", _)]), "{fault:?}: {:?}", charged(&report));
    }
}

#[test]
fn frames_with_both_racers_behind_the_start_do_not_move_the_start() {
    let [.., spec] = specs();
    let report = grade_enough(&spec, &faulty(&spec, NoStartWall), &mut dice(2));
    assert!(matches!(charged(&report)[..], [("start-wall", _)]), "{:?}", charged(&report));
}

/// A command's dice are its own, so a rare turn of a race must not change the verdict.
#[test]
#[ignore = "a measurement"]
fn each_fault_is_charged_alike_whatever_the_dice() {
    let wrong = (1..=12).flat_map(|seed| mischarged(|spec, program| grade_enough(spec, program, &mut dice(seed))));
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}
