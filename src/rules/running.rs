//! Whether the program can be run at all.

use super::{Case, Rule, Scorecard};
use crate::java::CompileError;
use crate::probe::{Effect, End, Power, Program};

pub static RULES: &[&Rule] = &[&DOES_NOT_COMPILE, &NOT_SIMULATED];

pub static DOES_NOT_COMPILE: Rule = Rule {
    id: "does-not-compile",
    about: "The compiler rejects the program. It keeps the items that can be read from source, loses the rest \
        and is marked for review.",
    hint: "Fix the first error and compile again: later errors often follow from it.",
};

pub static NOT_SIMULATED: Rule = Rule {
    id: "not-simulated",
    about: "The program prints the same race without drawing any random number. It loses the items that need a \
        race.",
    hint: "The moves must come from random numbers drawn while the program runs.",
};

/// The items that need a running program.
pub fn items(card: &Scorecard) -> Vec<String> {
    let is_read = |rule: &&Rule| super::source::RULES.iter().any(|read| read.id == rule.id);
    card.items_of(&super::all().filter(|rule| !is_read(rule)).collect::<Vec<_>>())
}

pub fn does_not_compile(errors: &[CompileError], card: &mut Scorecard) {
    const SHOWN: usize = 5;
    let located = |error: &CompileError| match &error.place {
        Some(place) => format!("{}:{}: {}", place.file, place.line, error.message),
        None => error.message.clone(),
    };
    let first = errors.first().map_or("", |error| error.message.lines().next().unwrap_or_default());
    let words =
        errors.iter().take(SHOWN).map(located).flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>());
    let more = errors.len().checked_sub(SHOWN + 1).map(|more| format!("... and {} more", more + 1));
    let charge = DOES_NOT_COMPILE
        .charge(format!("The program does not compile: {first}"))
        .at(errors.first().and_then(|error| error.place.clone()))
        .excerpt(words.chain(more).collect());
    items(card).iter().for_each(|item| card.forfeit(item, charge.clone()));
    card.review("The program does not compile.");
}

pub fn leave_undecided(reason: &str, card: &mut Scorecard) {
    items(card).iter().for_each(|item| card.undecided(item, reason));
}

pub fn review_powers(program: &Program, card: &mut Scorecard) {
    let mut powers: Vec<_> = program.powers.iter().collect();
    powers.sort_by_key(|used| used.power);
    powers.dedup_by_key(|used| used.power);
    for used in powers {
        let what = match used.power {
            Power::Reflection => "reflection",
            Power::NativeCode => "native code",
            Power::Processes => "other processes",
            Power::Network => "the network",
            Power::Files => "files",
        };
        let place = used.place.as_ref().map_or(String::new(), |place| format!(", {} line {}", place.file, place.line));
        card.review(format!("The program uses {what} ({}{place}), which a race has no need of.", used.through));
    }
}

/// Whatever its parts score, a person should see a program that does not simply work.
pub fn review_ordinary_run(case: &Case, card: &mut Scorecard) {
    let ordinary = &case.study.ordinary;
    let announced = ordinary.lines.iter().any(|line| !line.verdicts.is_empty());
    let background = || ordinary.run.faults().find(|fault| fault.effect == Effect::Background);
    if let Some(fault) = ordinary.run.fatal().or_else(background) {
        let who = if fault.effect == Effect::Background { "A thread of an ordinary run" } else { "An ordinary run" };
        let place =
            fault.place.as_ref().map_or(String::new(), |place| format!(", at {} line {}", place.file, place.line));
        card.review(format!("{who} {}{place}.", case.trouble(fault)));
    } else if !announced && ordinary.run.end == End::CutShort {
        card.review("An ordinary run goes on and on without a result.");
    } else if !announced {
        card.review("An ordinary run ends without a result.");
    }
}
