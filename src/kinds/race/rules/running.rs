//! Whether a Java program runs a race at all, and what can be said of one that does not.

use super::behaviour::racing_rules;
use super::java::Java;
use super::output::{self, FRAME_MISSING, LINE_MISSING, Message};
use super::race::{self, ENDS_EARLY, RACE_BREAKS, RACE_MISSING};
use super::{Rule, Scorecard, constructor, drawing, moves, random};
use crate::core::Urgency;
use crate::core::Value;
use crate::engine::probe::{Effect, End};
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::{Failure, RacePart};
use crate::kinds::race::reading::Line;
use crate::kinds::race::steer::{ORDINARY, UnsteeredRun};

pub static RULES: &[&Rule] = &[&NOT_SIMULATED];

pub static NOT_SIMULATED: Rule = Rule {
    id: "not-simulated",
    urgency: Urgency::Hides,
    about: "The program prints the same race without drawing any random number. It loses the items that need a \
        race.",
    hint: "The moves must come from random numbers drawn while the program runs.",
};

/// Whatever its parts score, a program that does not simply work has no full marks, and a person should see it.
/// `results` are the lines that announce one in the program's own words.
pub fn judge_ordinary_run(java: &Java, results: &[String], card: &mut Scorecard) {
    let ordinary = &java.study.ordinary;
    let is_announced = ordinary.lines.iter().any(|line| !line.verdicts.is_empty() || results.contains(&line.text));
    let background = || ordinary.run.faults().find(|fault| fault.effect == Effect::Background);
    let trouble = if let Some(fault) = ordinary.run.fatal().or_else(background) {
        let who = if fault.effect == Effect::Background { "A thread of an ordinary run" } else { "An ordinary run" };
        let place =
            fault.place.as_ref().map_or(String::new(), |place| format!(", at {} line {}", place.file, place.line));
        format!("{who} {}{place}.", fault.describe(&java.spec.limits))
    } else if is_announced {
        return;
    } else if ordinary.run.end == End::CutShort {
        "An ordinary run goes on and on without a result.".to_owned()
    } else {
        "An ordinary run ends without a result.".to_owned()
    };
    card.review(&trouble);
    // What happens after the result and a made-up answer is no part of the race.
    let is_its_own = !is_announced || ordinary.failure.is_some() && ordinary.run.prompts.is_empty();
    if is_its_own && !card.has_charged(&[&racing_rules(), constructor::RULES, random::RULES, RULES].concat()) {
        match ordinary.failure.as_ref().filter(|_| !ordinary.run.faults().any(|fault| fault.is_a_gap())) {
            Some(failure) => card.file(breaks(java, failure)),
            // A run that the checker stopped has no ending.
            None if ordinary.run.end == End::CutShort => {}
            None => card.unknown(&[&RACE_BREAKS], &trouble),
        }
    }
}

fn breaks(java: &Java, failure: &Failure) -> Claim {
    java.seen_in_ordinary_run(&RACE_BREAKS, format!("The program {}", failure.what)).fails_at(failure.place.clone())
}

fn no_race(java: &Java) -> Claim {
    match java.exit_place(&java.study.sample.run) {
        Some(exit) => java
            .seen_in_ordinary_run(&RACE_MISSING, "No race is run: System.exit ends the program first")
            .at(Some(exit)),
        None => java
            .seen_in_ordinary_run(&RACE_MISSING, "No race is run: no loop ever moves the racers")
            .at(java.loop_place()),
    }
}

pub fn banner(java: &Java) -> Vec<Claim> {
    let first_line = |sample: &UnsteeredRun| output::banner_line(java.spec, sample.before_the_race());
    let is_whole = |sample: &&UnsteeredRun| sample.run.prelude.faults.is_empty() && first_line(sample).is_some();
    let sample = Some(&java.study.ordinary).filter(is_whole).unwrap_or(&java.study.sample);
    let printed_at = |line: usize| java.program.place_of(sample.run.printed_by(sample.lines[line].offset));
    let placed = |(claim, line): (Claim, Option<usize>)| {
        let place = line.or_else(|| first_line(sample)).and_then(printed_at).or_else(|| java.loop_place());
        // Another answer may lead to a line that is missing, but cannot change the words of one that is there.
        let claim = if line.is_some() { claim.at(place) } else { claim.near(place).given(java.study.grounds.clone()) };
        claim.scenario(ORDINARY)
    };
    output::banner(java.spec, &sample.run.grounds(), sample.before_the_race()).into_iter().map(placed).collect()
}

/// For a program whose members work on their own, but whose loop runs no race. `sound` tells whose move is right.
pub fn without_a_loop(java: &Java, sound: [bool; 2], card: &mut Scorecard) {
    let (sample, has_loop) = (&java.study.sample, java.study.race_loop.is_some());
    let ticks = sample.run.ticks.iter().filter(|tick| !tick.draws.is_empty()).count();
    let exit = java.exit_place(&sample.run);
    match &sample.failure {
        Some(failure) if failure.part == RacePart::Race => card.file(breaks(java, failure)),
        None if !has_loop => card.file(no_race(java)),
        None if ticks < 4 && sample.run.finished() && sound == [true; 2] => {
            let stops = if exit.is_some() { "System.exit stops the race" } else { "The race stops" };
            let message = format!("{stops} after tick {ticks}, with nobody at the finish");
            card.file(java.seen_in_ordinary_run(&ENDS_EARLY, message).at(exit.or_else(|| java.loop_place())));
        }
        _ => card.unknown(race::RULES, "The race could not be steered into its endings."),
    }
    if sample.failure.is_some() {
        return card.unknown(output::RULES, "The program fails before it has printed a whole race.");
    }
    card.extend(banner(java));
    let time = Message::Elapsed.text(java.spec);
    let is_timed = sample.lines.iter().any(|line| line.elapsed.is_some());
    if !has_loop && !is_timed && sample.lines.iter().all(|line| line.verdicts.is_empty()) {
        card.forfeit(output::RULES, java.claim(&LINE_MISSING, "No race and no result are ever printed"));
    } else if sample.run.finished() {
        let is_drawn = sample.lines.iter().any(Line::is_track)
            || java.study.roles.draw.is_some_and(|method| java.program.method(method).called);
        card.extend((!is_timed && !time.is_empty()).then(|| {
            java.claim(&LINE_MISSING, format!("The line \"{time}\" is never printed"))
                .compare(Value::line(&time), Value::described("no such line"))
        }));
        card.extend((!is_drawn).then(|| java.claim(&FRAME_MISSING, "The track is never drawn")));
    }
}

/// Nothing that the program prints depends on a die.
pub fn without_dice(java: &Java, card: &mut Scorecard) {
    let mut moves = java.study.roles.moves.iter().flatten().map(|&method| java.program.method(method));
    if java.study.sample.lines.iter().filter(|line| line.is_track()).count() > 1 {
        card.review("The program prints the same race every time, without rolling dice.");
        let claim = java
            .seen_in_ordinary_run(&NOT_SIMULATED, "The program prints the same race whatever the random numbers are");
        card.forfeit(&racing_rules(), claim.at(java.loop_place()));
    } else if moves.any(|method| !method.takes_nothing() || !method.returns_nothing()) {
        card.file(no_race(java));
        card.unknown(&racing_rules(), "The moves take or return values, so they cannot be tested without a race.");
    } else {
        card.forfeit(&racing_rules(), no_race(java));
    }
}

pub fn fails_at_once(java: &Java, card: &mut Scorecard) {
    let Some(failure) = &java.study.sample.failure else { return };
    let failing = |rule: &'static Rule, role: Option<usize>, otherwise: &str| {
        java.seen_in_ordinary_run(
            rule,
            format!("{} {}", role.map_or(otherwise, |method| java.name(method)), failure.what),
        )
        .fails_at(failure.place.clone())
    };
    let claim = match failure.part {
        RacePart::Drawing => failing(&drawing::DRAWING_BROKEN, java.study.roles.draw, "The drawing"),
        RacePart::Move(racer) => failing(&moves::MOVE_BROKEN, java.study.roles.moves[racer], "The move")
            .paid_by(&java.spec.racer(racer).item),
        RacePart::Race => breaks(java, failure),
    };
    card.file(claim);
    card.unknown(&racing_rules(), "The program fails so early that its other parts could not be tested.");
}
