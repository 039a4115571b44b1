//! Applies the rules of the race to the evidence, causes first, so that later rules can pass over their echoes.

use super::boundaries::{self, Ends};
use super::case::RaceCase;
use super::ending::RaceEnding;
use super::{Rule, Scorecard, drawing, liberties, looping, messages, moves, output, race, seen, verdicts};
use crate::core::Points;
use crate::kinds::race::evidence::{Blame, Origin};

/// The rules that look at a race, as opposed to the class around it.
pub fn racing_rules() -> Vec<&'static Rule> {
    [race::RULES, boundaries::RULES, drawing::RULES, moves::RULES, output::RULES].concat()
}

pub fn blame(case: &RaceCase) -> Blame {
    let mut card = Scorecard::new(case.spec.rubric());
    judge_track(case, &mut card);
    let report = card.finish();
    let faults = report.items.iter().flat_map(|item| &item.findings).filter(|finding| finding.price > Points::ZERO);
    // A reading under which the racers cannot be followed finds few faults, but explains nothing.
    // So does one that makes steps of a drawing's mistakes, since an unsound move excuses much else.
    let is_unheard_of = |racer: &usize| {
        case.inside().is_none()
            && case.evidence.odds[*racer].chances.keys().any(|&step| !case.tables[*racer].allows(step))
    };
    let unexplained = if case.is_legible() { (0..2).filter(is_unheard_of).count() } else { 9 };
    Blame { faults: faults.clone().count() + unexplained, price: faults.map(|finding| finding.price).sum() }
}

/// Returns the lines with which the program announces its results.
pub fn judge(case: &RaceCase, card: &mut Scorecard) -> Vec<String> {
    let endings = judge_track(case, card);
    seen::record(case, &endings, card);
    if case.looped().next().is_none() {
        return Vec::new();
    } else if case.looped().all(|race| race.lines.iter().all(|line| line.text.trim().is_empty())) {
        card.forfeit(output::RULES, case.claim(&output::LINE_MISSING, "The program prints nothing at all"));
    } else {
        card.extend(case.java.map_or_else(|| messages::banner(case), |java| super::running::banner(&java)));
        card.extend(messages::wording(case, &endings));
        let drawn = case.looped().find(|race| race.frames.len() > 2);
        card.extend(
            drawn.into_iter().flat_map(|race| output::frame_notes(case.spec, &case.evidence.grounds, &race.lines)),
        );
    }
    card.extend(liberties::taken(case, &endings));

    if endings.is_empty() && !card.has_charged(race::RULES) {
        let unseen = if case.evidence.is_sharp {
            race::RULES.to_vec()
        } else {
            [race::RULES, boundaries::RULES, output::RULES].concat()
        };
        card.unknown(&unseen, "No race was seen to its end.");
    }
    endings
        .iter()
        .flat_map(|ending| ending.said.verdicts.iter().map(|(_, line)| ending.race.lines[*line].text.clone()))
        .collect()
}

/// Everything that depends on how the squares are read.
fn judge_track<'a>(case: &RaceCase<'a>, card: &mut Scorecard) -> Vec<RaceEnding<'a>> {
    let drawing_is_sound = drawing::judge(case, card);
    if !case.is_legible() {
        let unseen = [race::RULES, boundaries::RULES, if drawing_is_sound { drawing::RULES } else { &[] }].concat();
        card.unknown(&unseen, "The racers cannot be followed from what is drawn.");
        match case.inside() {
            Some(_) => (0..2).for_each(|racer| _ = moves::judge(case, racer, false, card)),
            None => card.unknown(moves::RULES, "The racers cannot be followed from what is drawn."),
        }
        return RaceEnding::all(case);
    }
    let calls = case.inside().map_or([None; 2], |inside| inside.calls_per_tick);
    let sound = [0, 1].map(|racer| {
        moves::judge(case, racer, drawing_is_sound, card)
            && calls[racer].is_none()
            && !case.inside().is_some_and(|inside| inside.trespasses[1 - racer])
    });
    let mut ends = boundaries::judge(&Ends { case, sound, drawing_is_sound }, card);
    let stand_still = case.evidence.odds.iter().all(|odds| odds.chances.keys().eq(&[0]));
    if stand_still && case.inside().is_some_and(|inside| inside.always_failing.is_empty()) {
        card.forfeit(
            boundaries::RULES,
            case.claim(&boundaries::START_WALL, "Nobody ever moves, so nothing keeps the racers on the track"),
        );
    }
    if case.looped().next().is_none() {
        case.java.inspect(|java| super::running::without_a_loop(java, sound, card));
        return Vec::new();
    }
    let prints = case.looped().any(|race| race.lines.iter().any(|line| !line.text.trim().is_empty()));
    let missing_frame = messages::missing_frame(case, drawing_is_sound).filter(|_| prints);
    // Some drawings and moves count the ticks, and one that fails or is left out then stops the count.
    let drawing_may_count = case
        .java
        .is_some_and(|java| java.study.roles.draw.is_some_and(|method| java.program.method(method).writes_fields));
    let is_left_out = missing_frame.is_some() && case.evidence.races.iter().any(|race| race.origin == Origin::Apart);
    let count_is_lost = case.inside().is_some_and(|inside| inside.lacks_a_move)
        || drawing_may_count && (is_left_out || drawing::fails(case));
    // Each of these may hide frames, which are all that there is to count a watched race's ticks by.
    let is_countable = case.evidence.is_sharp || drawing_is_sound && !ends.start && !ends.finish;
    let of_the_loop = looping::claims(case, &ends, sound, count_is_lost);
    let counter_is_charged = count_is_lost || of_the_loop.iter().any(|claim| claim.is(&race::TICK_LIMIT));
    // A loop that lets a racer run past the line has paid for what follows from that.
    ends.overshoot |= of_the_loop.iter().any(|claim| claim.is(&race::RACES_ON));
    card.extend(of_the_loop);
    let endings = RaceEnding::all(case);
    verdicts::judge(case, &endings, &ends, card);
    card.extend(
        messages::time(case, &endings, counter_is_charged, is_countable)
            .filter(|_| prints)
            .into_iter()
            .chain(missing_frame),
    );
    endings
}
