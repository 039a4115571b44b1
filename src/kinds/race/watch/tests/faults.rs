//! Each fault is charged once, to its cause.

use super::program::Fault::{self, *};
use super::program::{Program, Style};
use super::{charged, dice, grade, specs};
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

#[test]
fn each_fault_is_charged_to_its_rule_alone() {
    let mut wrong = Vec::new();
    for (spec, races) in specs().iter().zip([25, 40, 45]) {
        for &(fault, rule) in FAULTS.iter().filter(|(fault, _)| applies(*fault, spec)) {
            let program = Program { fault: Some(fault), ..Program::new(spec, Style::plain(spec)) };
            let report = grade(spec, &program, races, &mut dice(0));
            let charged = charged(&report);
            if !matches!(charged[..], [(only, _)] if only == rule) {
                wrong.push(format!("{} {fault:?}: {charged:?}", spec.name));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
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
            let report = super::grade_enough(&spec, &program, &mut dice(2));
            let paying: Vec<_> =
                report.items.iter().filter(|item| item.score < item.max).map(|item| &item.id).collect();
            assert_eq!(paying, [&spec.racer(racer).item], "{} {:?}", spec.name, charged(&report));
        }
    }
}
