//! What can be said of a command that draws no race and announces no result.

use super::Scorecard;
use super::behaviour::racing_rules;
use super::case::RaceCase;
use super::drawing::DRAWING_BROKEN;
use super::race::{RACE_BREAKS, RACE_MISSING};
use crate::kinds::race::evidence::RacePart;

/// `question` is one that the checker may have answered wrongly.
pub fn judge(case: &RaceCase, question: Option<&str>, card: &mut Scorecard) {
    let reason = if let Some(question) = question {
        format!(
            "The program asks \"{question}\" and draws no track after our answer. Save its output and use --transcript."
        )
    } else if let Some((race, failure)) = case.evidence.failures().next() {
        let rule = if failure.part == RacePart::Drawing { &DRAWING_BROKEN } else { &RACE_BREAKS };
        let message = format!("The program {}, before it draws the track", failure.what);
        card.file(case.seen_at_end(rule, message, race).fails_at(None));
        "The program breaks before it draws the track.".to_owned()
    } else if let Some(race) = case.looped().find(|race| race.finished()) {
        let [first, second] = [0, 1].map(|racer| case.spec.racer(racer).letter);
        let message = format!("The program runs no race: it prints no result, and no track with {first} or {second}");
        return card.forfeit(&racing_rules(), case.seen_at_end(&RACE_MISSING, message, race));
    } else {
        "The program drew no track in the time allowed. A longer --budget gives it more.".to_owned()
    };
    card.unknown(&racing_rules(), &reason);
}
