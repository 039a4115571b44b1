//! Applies the rules of output.rs to the closing lines and the frames.

use crate::core::Value;
use std::collections::BTreeMap;

use super::case::RaceCase;
use super::ending::RaceEnding;
use super::output::{self, FRAME_MISSING, LINE_MISSING, Message, WRONG_TIME, is_exact};
use crate::engine::verdict::Claim;
use crate::kinds::race::evidence::{Race, Source, Span};
use crate::kinds::race::reading::{Mark, Who};

/// A program whose source is known has its banner read from an ordinary run instead.
pub fn banner(case: &RaceCase) -> Vec<Claim> {
    // A run that was cut off may not have come to a banner that follows its first frame.
    let Some(race) = case.looped().find(|race| race.frames.len() > 1 || race.finished()) else { return Vec::new() };
    let end = race.frames.get(1).map_or(race.lines.len(), |frame| frame.line);
    let shown =
        |(claim, line): (Claim, Option<usize>)| case.shown(claim, race, line.map_or(end.min(8), |line| line + 1), None);
    output::banner(case.spec, &case.evidence.grounds, &race.lines[..end]).into_iter().map(shown).collect()
}

/// One claim for each message that is ever worded wrongly.
pub fn wording(case: &RaceCase, endings: &[RaceEnding]) -> Vec<Claim> {
    let mut claims = BTreeMap::new();
    let said = endings.iter().map(|RaceEnding { race, said, .. }| {
        let verdicts = said.verdicts.iter().map(|&(verdict, line)| (Message::Verdict(verdict), Some(line)));
        (*race, Vec::from_iter(verdicts.chain([(Message::Timeout, said.timeout), (Message::Elapsed, said.elapsed)])))
    });
    // A loop that never stops where it should has no endings, but still words its results.
    let misplaced = case.looped().filter(|race| endings.is_empty() && race.finished()).filter_map(|race| {
        let heard = (race.closing..race.lines.len())
            .flat_map(|line| race.lines[line].verdicts.iter().map(move |own| (*own, line)));
        let [(verdict, line)] = Vec::from_iter(heard)[..] else { return None };
        Some((race, vec![(Message::Verdict(verdict), Some(line))]))
    });
    for (race, messages) in said.chain(misplaced) {
        for (message, line) in messages {
            let Some(line) =
                line.filter(|&line| !claims.contains_key(&message) && !is_exact(case.spec, message, &race.lines, line))
            else {
                continue;
            };
            // The text is in the program, however it was made to print it.
            let claim =
                output::wording(case.spec, &race.source.grounds(&case.evidence.grounds), message, &race.lines[line])
                    .at(case.printed_at(race, line));
            claims.insert(
                message,
                if matches!(race.source, Source::Probe(_)) && race.grounds.is_ok() {
                    claim.scenario(&race.name)
                } else {
                    claim
                },
            );
        }
    }
    claims.into_values().chain(shared_mark(case)).collect()
}

/// A mark of several letters that is known for what it is, but never has its own capitals and punctuation.
fn shared_mark(case: &RaceCase) -> Option<Claim> {
    let wanted = case.spec.output.shared.trim();
    let (length, letters) = (wanted.chars().count(), wanted.chars().filter(|c| c.is_alphanumeric()).count());
    let tracks = case.evidence.real_races().flat_map(|race| (0..race.lines.len()).map(move |line| (race, line)));
    let mut marks = tracks.filter(|_| letters > 1).filter_map(|(race, line)| {
        // Near the finish it may be cut short.
        let is_whole = |mark: &&Mark| mark.who == Who::Both && mark.column + (length as i64) < case.spec.race.squares;
        let column = race.lines[line].marks.iter().find(is_whole)?.column as usize;
        let mut rest = race.lines[line].text.chars().skip(column);
        let word = String::from_iter(rest.by_ref().take(letters));
        Some((race, line, word + &String::from_iter(rest.take_while(|c| *c == '!' || wanted.ends_with(*c)))))
    });
    let (race, line, printed) = marks.clone().next().filter(|_| marks.all(|(.., printed)| printed != wanted))?;
    let claim = output::misworded(&race.source.grounds(&case.evidence.grounds), wanted, wanted, &printed);
    Some(case.printed_there(claim, case.printed_at(race, line)))
}

/// A counter that is already charged for a wrong limit also makes the time wrong.
pub fn time(case: &RaceCase, endings: &[RaceEnding], counter_is_charged: bool, is_countable: bool) -> Option<Claim> {
    case.spec.output.elapsed.as_ref()?;
    let whole = || endings.iter().filter(|ending| ending.race.fatal().is_none());
    let never = endings.iter().all(|ending| ending.said.elapsed.is_none());
    if let Some(ending) = whole().find(|ending| ending.said.elapsed.is_none() && (never || ending.has_right_verdict()))
    {
        let message = format!("The line \"{}\" is not printed after the result", Message::Elapsed.text(case.spec));
        let place = ending.said.verdicts.first().and_then(|(_, line)| case.printed_at(ending.race, *line));
        let claim = case.seen_at_end(&LINE_MISSING, message, ending.race);
        let claim = claim.compare(Value::line(Message::Elapsed.text(case.spec)), Value::described("no such line"));
        return Some(case.printed_there(claim, place));
    }
    let printed = |ending: &RaceEnding| ending.race.lines[ending.said.elapsed?].elapsed;
    let error = |ending: &RaceEnding| {
        printed(ending).map(|time| time - time.clamp(ending.race.ticks.low, ending.race.ticks.high))
    };
    let ending = whole().find(|ending| is_countable && error(ending).is_some_and(|error| error != 0))?;
    let is_off_by_one = whole().filter_map(error).all(|each| Some(each) == error(ending) && each.abs() == 1);
    let (race, line, time) = (ending.race, ending.said.elapsed?, printed(ending)?);
    // In other words than the spec's, a number that does not follow the ticks may be about something else.
    let is_the_time = is_exact(case.spec, Message::Elapsed, &race.lines, line)
        || whole().filter_map(error).all(|each| each.abs() <= 2);
    let ticks = time - error(ending)?;
    let claim = case
        .claim(&WRONG_TIME, format!("After a race of {ticks} ticks you print a time of {time}"))
        .compare(Value::Number(ticks), Value::Number(time));
    (is_the_time && (is_off_by_one || !counter_is_charged)).then(|| {
        case.printed_there(case.shown(claim, race, line + 1, Some(race.turns.len())), case.printed_at(race, line))
    })
}

pub fn missing_frame(case: &RaceCase, drawing_is_sound: bool) -> Option<Claim> {
    let calls = |race: &Race| match &race.source {
        Source::Probe(run) => Some(run.visits[case.java?.drawing()?]),
        _ => None,
    };
    let undrawn = |race: &Race| {
        // A drawing that is called but shows nothing is the drawing's fault.
        let is_an_echo = !drawing_is_sound && calls(race).is_none_or(|calls| calls >= race.turns.len());
        // A program that collects its output shows nothing of a race that is cut short.
        if is_an_echo || case.evidence.style.buffered && !race.finished() {
            return None;
        }
        let is_drawn = |turn: usize| race.frames.binary_search_by_key(&Some(turn), |frame| frame.turn).is_ok();
        let mut inner = 1..race.sure_turns().saturating_sub(1);
        let turn = inner
            .find(|&turn| !is_drawn(turn) && !race.fails_in(Some(turn)) && case.edge_in(race, Some(turn)).is_none())?;
        Some(case.seen(&FRAME_MISSING, format!("The track is not drawn in tick {}", turn + 1), race, Some(turn)))
    };
    let claim = case
        .looped()
        .filter(|race| race.grounds.is_ok())
        .find_map(undrawn)
        .or_else(|| missing_start(case, drawing_is_sound))?;
    Some(claim.near(case.loop_place()))
}

fn missing_start(case: &RaceCase, drawing_is_sound: bool) -> Option<Claim> {
    let race = case
        .looped()
        .filter(|race| race.grounds.is_ok() && case.spec.output.start_frame)
        .min_by_key(|race| race.frames.is_empty())?;
    let drawing = case.java.and_then(|java| java.drawing());
    let is_by_drawing = |line: usize| match (&race.source, case.java) {
        (Source::Probe(run), Some(java)) => {
            java.program.methods_on(run.printed_by(race.lines[line].offset)).any(|on| Some(on) == drawing)
        }
        _ => false,
    };
    let is_drawn =
        race.pictures_start || (0..race.opening).any(is_by_drawing) || race.fails_in(None) || race.fails_in(Some(0));
    // A start that is off the track, or a shared square that shows nothing, leaves only a blank line.
    let may_be_blank = race.start != [Span::of(1); 2] || !drawing_is_sound;
    let is_unprovable = may_be_blank
        && (drawing.is_none() || !case.evidence.is_sharp || race.frames.iter().all(|frame| frame.marks.is_empty()));
    (!is_drawn && !is_unprovable)
        .then(|| case.seen(&FRAME_MISSING, "The start is not drawn before the first move", race, Some(0)))
}
