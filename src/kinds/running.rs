//! Whether the program can be run at all.

use super::Spec;
use crate::core::Urgency;
use crate::core::report::{Finding, Report};
use crate::engine::java::CompileError;
use crate::engine::probe::{Power, Program};
use crate::engine::verdict::{Rule, Scorecard, Witness};

pub static RULES: &[&Rule] = &[&DOES_NOT_COMPILE];

pub static DOES_NOT_COMPILE: Rule = Rule {
    id: "does-not-compile",
    urgency: Urgency::Compiling,
    about: "The compiler rejects the program. It keeps the items that can be read from source, loses the rest \
        and is marked for review. If an item lists this rule and small mends make the program compile, the mended \
        copy is graded in its place, and pays that price.",
    hint: "Fix the first error and compile again: later errors often follow from it.",
};

fn source_rules() -> Vec<&'static Rule> {
    [super::style::RULES, super::members::RULES, RULES].concat()
}

/// The items that need a running program.
pub fn items<'a>(card: &Scorecard<'a>) -> Vec<&'a str> {
    let is_read = |rule: &&Rule| source_rules().iter().any(|read| read.id == rule.id);
    card.items_of(&super::rules().filter(|rule| !is_read(rule)).collect::<Vec<_>>())
}

/// A program that was refused a call may have caught that and gone another way, so no run of it is held against it.
pub fn excuse_refusal(program: &Program, card: &mut Scorecard) {
    let Some(what) = program.refused.get() else { return };
    let reason = format!("The program uses {what}, which is not allowed while it is graded.");
    card.doubt(|claim| !source_rules().iter().any(|rule| claim.is(rule)), &reason);
    card.review(reason);
}

pub fn compiles(report: &Report) -> bool {
    report.items.iter().flat_map(|item| &item.findings).all(|found| found.rule != DOES_NOT_COMPILE.id)
}

pub fn does_not_compile(errors: &[CompileError], witness: Witness, card: &mut Scorecard) {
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
        .claim(witness, format!("The program does not compile: {first}"))
        .at(errors.first().and_then(|error| error.place.clone()))
        .excerpt(words.chain(more).collect());
    let untested = items(card);
    untested.iter().for_each(|item| card.forfeit_item(item, charge.clone()));
    for item in card.items_of(RULES).iter().filter(|item| !untested.contains(item)) {
        card.file(charge.clone().paid_by(item));
    }
    card.review("The program does not compile.");
}

/// The grade of a mended copy less the price of the mending, if the spec has one.
pub fn priced_repair(spec: &Spec, rejected: &Report, mended: &Report) -> Option<Report> {
    let (id, price) = spec.items.iter().find_map(|(id, item)| Some((id, item.price(DOES_NOT_COMPILE.id)?)))?;
    let refusal =
        rejected.items.iter().flat_map(|item| &item.findings).find(|found| found.rule == DOES_NOT_COMPILE.id)?;
    let mut report = mended.clone();
    let item = report.items.iter_mut().find(|item| item.id == *id)?;
    let points = price.min(item.score + item.undecided);
    item.undecided -= points - item.score;
    item.score -= points;
    item.undecided_reason.take_if(|_| item.undecided == 0);
    item.findings.push(Finding { points, price, ..refusal.clone() });
    report.add_up();
    Some(report)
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
        card.review(format!("The program uses {what} ({}{place}), which the assignment has no need of.", used.through));
    }
}
