//! Each racer's table of moves.

use super::case::{percent, signed};
pub use super::move_rows::{odds_table, wrong_rows};
use super::{Case, Charge, Rule, Scorecard};
use crate::engine::probe::FaultKind;
use crate::kinds::race::spec::Move;
use crate::kinds::race::study::{Odds, Racing, home, reach};

pub static RULES: &[&Rule] = &[&MOVE_BROKEN, &MOVE_ODDS];

pub static MOVE_BROKEN: Rule = Rule {
    id: "move-broken",
    about: "A move crashes or hangs in the middle of the track, or never moves its racer.",
    hint: "Follow the move by hand for each random number, and check that it changes this racer's position.",
};

pub static MOVE_ODDS: Rule = Rule {
    id: "move-odds",
    about: "The chances of the steps differ from the table, both as written and with a correct random helper in \
        place. Each wrong row is charged.",
    hint: "List the random numbers that lead to each move, and the distances that each can give. Watch for a \
        missing break.",
};

/// Returns whether the racer's move is sound in the middle of the track.
pub fn judge(case: &Case, racing: &Racing, racer: usize, card: &mut Scorecard) -> bool {
    let (table, tolerance) = (case.spec.racer(racer), case.spec.tolerances.odds);
    let versions = || [&racing.moves.odds].into_iter().chain(&racing.as_written).map(|odds| &odds[racer]);
    let right = versions().find(|odds| odds.fit(&table.step_odds(), tolerance));
    let odds = right.unwrap_or(&racing.moves.odds[racer]);
    card.odds(odds_table(table, &odds.chances, odds.samples));

    let charge = if right.is_some() {
        let message = format!("{} also moves {}", case.mover(racer), case.the(1 - racer));
        racing.moves.trespasses[racer].then(|| {
            MOVE_ODDS.charge(crate::core::Witness::PROVEN, message).hint("Check which position each line changes.")
        })
    } else if let Some(reason) = doubt(case, racing, racer) {
        card.undecided(&table.item, &reason);
        return false;
    } else {
        // A correct helper may clear a row, but never adds one.
        let rows = |odds: &Odds| wrong_rows(table, &odds.chances, |chance| odds.slack(chance, tolerance));
        let fewest = versions().map(|odds| rows(odds).len()).min().unwrap_or(1);
        broken(case, racing, racer)
            .or_else(|| Some(wrong_odds(case, racer, odds, &rows(odds)).times(fewest.max(1) as f64)))
    };
    let sound = charge.is_none();
    card.extend(charge.map(|charge| charge.paid_by(&table.item).or_at(case.move_place(racer))));
    sound
}

/// Why wrong odds may not be the move's fault.
fn doubt(case: &Case, racing: &Racing, racer: usize) -> Option<String> {
    let (study, odds) = (case.study, &racing.moves.odds[racer]);
    let finish = racing.looped.as_ref().and_then(|track| track.finish?[racer].square());
    let irreplaceable = study.roles.random.is_some_and(|helper| case.program.method(helper).descriptor != "(II)I");
    let cause = if finish.is_some_and(|finish| finish <= home(case.spec)[racer] + reach(case.spec).1)
        && odds.chances.len() > 1
    {
        "the track is too short"
    } else if irreplaceable && study.helper.as_ref().is_some_and(|helper| !helper.is_right(case.spec.tolerances.odds)) {
        "the faulty random helper cannot be replaced"
    } else if racing.calls_per_tick[racer].is_some() && racing.apart.is_none() {
        "the race does not make that move once in each tick"
    } else if odds.failure > 0.0 && odds.fault.is_none() {
        "the race ends while they are measured"
    } else {
        return None;
    };
    Some(format!("The odds of {} cannot be judged, because {cause}.", case.the(racer)))
}

fn broken(case: &Case, racing: &Racing, racer: usize) -> Option<Charge> {
    let odds = &racing.moves.odds[racer];
    let always = racing.always_failing.iter().find(|(method, _)| Some(*method) == case.study.roles.moves[racer]);
    let serious = odds.fault.as_ref().filter(|fault| fault.kind != FaultKind::Crash || odds.chances.is_empty());
    if let Some(fault) = always.map(|(_, fault)| fault).or(serious) {
        return Some(
            MOVE_BROKEN
                .charge(crate::core::Witness::PROVEN, format!("{} {}", case.mover(racer), case.trouble(fault)))
                .at(fault.place.clone()),
        );
    }
    let instead =
        if racing.moves.trespasses[racer] { format!(", but moves {}", case.the(1 - racer)) } else { String::new() };
    let message = format!("{} never moves {}{instead}", case.mover(racer), case.the(racer));
    odds.chances.keys().eq(&[0]).then(|| MOVE_BROKEN.charge(crate::core::Witness::PROVEN, message))
}

fn wrong_odds(case: &Case, racer: usize, odds: &Odds, rows: &[&Move]) -> Charge {
    let table = case.spec.racer(racer);
    let expected = table.step_odds();
    let chance = |odds: &std::collections::BTreeMap<i64, f64>, step: &i64| odds.get(step).copied().unwrap_or(0.0);
    let error = |step: &&i64| (chance(&odds.chances, step) - chance(&expected, step)).abs();
    let worst = expected.keys().chain(odds.chances.keys()).max_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(&0);
    let names: Vec<&str> = rows.iter().map(|row| row.name.as_str()).collect();
    let symptom = match &odds.fault {
        Some(fault) => format!("in {} of ticks the move {}", percent(odds.failure), case.trouble(fault)),
        None => {
            let (measured, wanted) = (percent(chance(&odds.chances, worst)), percent(chance(&expected, worst)));
            format!("a step of {} happens in {measured} of ticks; expected {wanted}", signed(*worst))
        }
    };
    let message =
        format!("The odds of {} do not fit the table (look at: {}): {symptom}", case.the(racer), names.join(", "));
    MOVE_ODDS
        .charge(crate::core::Witness::PROVEN, message)
        .racer(&table.name)
        .at(odds.fault.as_ref().and_then(|fault| fault.place.clone()))
}
