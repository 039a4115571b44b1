//! Remedies for what is announced when time runs out.

use super::{RaceCode, RaceConditions, ResultText, choices};
use crate::repair::ast::AstNode;
use crate::repair::edit::{if_then, indentation, println};
use crate::repair::revision::Patch;

/// Lets the results be tested after a timeout too.
pub fn unchained_timeout(race: &RaceCode) -> Option<Patch> {
    let choice = race.saying(ResultText::Timeout).first()?.guard()?;
    let is_about_results =
        race.verdicts().iter().any(|text| choice.get("alternative").is_some_and(|rest| rest.contains(*text)));
    let word =
        choice.pieces().find(|piece| piece.is("else")).filter(|_| is_about_results && choice.role().is_empty())?;
    let edit = match word.source()[..word.range().start].trim_end_matches([' ', '\t']).ends_with('\n') {
        true => word.remove(),
        false => word.splice(
            choice.get("consequence")?.range().end..choice.get("alternative")?.range().start,
            choice.laid_out("\n ").trim_end_matches(' ').to_owned()
                + indentation(choice.source(), choice.range().start),
        ),
    };
    Some(Patch::new("Announce the result after a timeout too.", [edit]))
}

pub fn leader_after_timeout(race: &RaceCode) -> Option<Patch> {
    let timeout = race.saying(ResultText::Timeout).first()?.statement()?;
    let results_follow = timeout.following().flat_map(AstNode::downwards).any(|text| race.verdicts().contains(&text));
    let goes_on_to_lead = choices(race).iter().any(|choice| {
        timeout.precedes(*choice)
            && choice.condition().is_some_and(|test| test.children().all(|side| race.is_position(side)))
            && !timeout.guard().is_some_and(|guard| guard.contains(*choice))
    });
    let code = RaceConditions::at(race, timeout)?.leader(race);
    let edit = match timeout.parent().is_some_and(AstNode::is_block) {
        true => timeout.insert_after(&code),
        false => timeout.replace(timeout.laid_out(&format!(
            "{{\n\t{}\n\t{}\n}}",
            timeout.text(),
            code.replace('\n', "\n\t")
        ))),
    };
    (!results_follow && !goes_on_to_lead)
        .then(|| Patch::new("After a timeout, announce the racer that is ahead.", [edit]))
}

pub fn timeout(race: &RaceCode) -> Vec<Option<Patch>> {
    let (Some(text), Some(race_loop)) = (&race.spec.output.timeout, race.race_loop) else { return Vec::new() };
    let words = format!("Print \"{text}\" just when the race ends before anyone has finished.");
    let guarded = |site: AstNode| Some(if_then(&RaceConditions::at(race, site)?.both("<"), &println(text)));
    let added = guarded(race_loop).map(|code| race_loop.insert_after(&code));
    let Some(own) = race.saying(ResultText::Timeout).first().and_then(|text| text.statement()) else {
        let in_arm = race.counter().and_then(|counter| {
            let tests_time = |choice: &AstNode| {
                choice.condition().is_some_and(|test| {
                    test.downwards().any(|name| name.key() == counter.key())
                        && !test.downwards().any(|part| race.is_position(part))
                })
            };
            Some(
                race.code
                    .all("if_statement")
                    .find(tests_time)?
                    .get("consequence")?
                    .statements()
                    .first()?
                    .insert_before(&println(text)),
            )
        });
        return [in_arm, added].into_iter().map(|edit| Some(Patch::new(&words, [edit?]))).collect();
    };
    let in_place = match own.guard().filter(|_| !race_loop.contains(own)) {
        Some(guard) => RaceConditions::at(race, guard)
            .zip(guard.condition())
            .map(|(phrases, test)| test.replace(phrases.both("<"))),
        None if race_loop.contains(own) => None,
        None => guarded(own).map(|code| own.replace(own.laid_out(&code))),
    };
    let whole = own.guard().filter(|guard| {
        guard.get("alternative").is_none()
            && guard.role().is_empty()
            && guard.get("consequence").is_some_and(|arm| arm.statements().len() == 1)
    });
    let moved = added.map(|added| Patch::indivisible(&words, [added, whole.unwrap_or(own).remove()]));
    let is_hidden = race.verdicts().first().is_some_and(|first| first.precedes(own));
    let mut patches = vec![in_place.map(|edit| Patch::new(&words, [edit])), moved];
    patches.rotate_left(usize::from(is_hidden));
    patches
}
