//! Applies the rules that need a running program, causes first, so that later rules can pass over their echoes.

use super::case::Part;
use super::ending::Ending;
use super::{Case, Charge, Rule, Scorecard};
use super::{
    boundaries, constructor, drawing, liberties, messages, methods, moves, output, race, random, running, verdicts,
};
use crate::kinds::race::study::{Racing, Shape};

pub fn judge(case: &Case, card: &mut Scorecard) {
    running::review_ordinary_run(case, card);
    methods::judge(case, card);
    random::judge(case, card);
    match &case.study.shape {
        Shape::Steerable(racing) => steered(case, racing, card),
        Shape::Opaque(runs) => {
            card.note("The racers could not be steered, so the race was judged from its output alone.");
            card.review("Endings that do not come up by chance could not be tested.");
            crate::kinds::race::observed::judge(case.spec, &runs.iter().map(String::as_str).collect::<Vec<_>>(), card);
        }
        Shape::Fixed => never_written(case, card),
        Shape::Broken => broken(case, card),
        Shape::Untestable(reason) => return leave_undecided(reason, card),
    }
    card.extend(constructor::judge(case));
}

/// The rules that look at a race, as opposed to the class around it.
fn racing_rules() -> Vec<&'static Rule> {
    [race::RULES, boundaries::RULES, drawing::RULES, moves::RULES, output::RULES].concat()
}

fn leave_undecided(reason: &str, card: &mut Scorecard) {
    card.items_of(&racing_rules()).iter().for_each(|item| card.undecided(item, reason));
}

fn steered(case: &Case, racing: &Racing, card: &mut Scorecard) {
    let sound = [0, 1].map(|racer| moves::judge(case, racing, racer, card));
    let drawing_is_sound = drawing::judge(case, racing, card);
    let ends = boundaries::judge(
        case,
        racing,
        [0, 1].map(|racer| sound[racer] && racing.calls_per_tick[racer].is_none()),
        card,
    );
    if racing.moves.odds.iter().all(|odds| odds.chances.keys().eq(&[0])) && racing.always_failing.is_empty() {
        let charge = boundaries::START_WALL
            .charge(crate::core::Witness::PROVEN, "Nobody ever moves, so nothing keeps the racers on the track");
        forfeit(boundaries::RULES, &charge, card);
    }
    let Some(track) = &racing.looped else {
        race::without_scenarios(case, sound, card);
        return output_without_scenarios(case, card);
    };

    // Some drawings and moves count the ticks, and one that fails or is left out then stops the count.
    let missing_frame = messages::missing_frame(case, track, drawing_is_sound);
    let drawing_may_count = case.study.roles.draw.is_some_and(|method| case.program.method(method).writes_fields);
    let count_is_lost = track.lacks_a_move
        || drawing_may_count
            && (missing_frame.is_some() && racing.apart.is_some() || drawing::fails(case, racing, track));
    let limit = race::limit_fault(case, track).filter(|_| !(count_is_lost && track.limit.is_none()));
    let endings = Ending::all(case, track);
    let time = messages::time(case, &endings, limit.is_some() || count_is_lost);

    let loop_faults = race::loop_faults(case, racing, track, &ends);
    // A loop that joins its tests wrongly goes on past the finish and past the limit alike.
    let races_on = loop_faults.iter().any(|charge| charge.rule.id == race::RACES_ON.id);
    card.extend(loop_faults.into_iter().chain(limit.filter(|_| !(races_on && track.limit.is_none()))));
    verdicts::judge(case, track, &endings, &ends, card);
    if track.races.iter().all(|race| race.run.output.trim().is_empty()) {
        forfeit(
            output::RULES,
            &output::LINE_MISSING.charge(crate::core::Witness::PROVEN, "The program prints nothing at all"),
            card,
        );
        return card.extend(liberties::taken(case, racing, track, &endings));
    }
    card.extend(messages::banner(case));
    card.extend(messages::wording(case, &endings).into_iter().chain(time).chain(missing_frame));
    card.extend(track.races.iter().take(1).flat_map(|race| output::frame_notes(case.spec, &race.lines)));
    card.extend(liberties::taken(case, racing, track, &endings));
}

fn output_without_scenarios(case: &Case, card: &mut Scorecard) {
    if case.study.sample.run.fatal().is_some() {
        let reason = "The program fails before it has printed a whole race.";
        return card.items_of(output::RULES).iter().for_each(|item| card.undecided(item, reason));
    }
    card.extend(messages::banner(case));
    if case.study.sample.lines.iter().all(|line| line.verdicts.is_empty() && line.elapsed.is_none())
        && case.study.race_loop.is_none()
    {
        forfeit(
            output::RULES,
            &output::LINE_MISSING.charge(crate::core::Witness::PROVEN, "No race and no result are ever printed"),
            card,
        );
    } else if case.study.sample.run.finished() {
        card.extend(messages::never_written(case));
    }
}

/// Nothing that the program prints depends on a die.
fn never_written(case: &Case, card: &mut Scorecard) {
    let prints_a_race = case.study.sample.lines.iter().filter(|line| line.track.is_some()).count() > 1;
    let charge = if prints_a_race {
        card.review("The program prints the same race every time, without rolling dice.");
        running::NOT_SIMULATED
            .charge(crate::core::Witness::PROVEN, "The program prints the same race whatever the random numbers are")
    } else {
        race::RACE_MISSING.charge(crate::core::Witness::PROVEN, "No race is run: no loop ever moves the racers")
    };
    let charge = case.shown_in_ordinary_run(charge.at(case.loop_place()));
    let mut moves = case.study.roles.moves.iter().flatten().map(|&method| case.program.method(method));
    if !prints_a_race && moves.any(|method| !method.takes_nothing() || !method.returns_nothing()) {
        card.add(charge);
        return leave_undecided("The moves take or return values, so they cannot be tested without a race.", card);
    }
    forfeit(&racing_rules(), &charge, card);
}

fn broken(case: &Case, card: &mut Scorecard) {
    let Some(fault) = case.study.sample.run.fatal() else { return };
    let failing = |who: String| format!("{who} {}", case.trouble(fault));
    let charge = match case.part(fault) {
        Part::Drawing => drawing::DRAWING_BROKEN.charge(crate::core::Witness::PROVEN, failing(case.drawer())),
        Part::Move(racer) => moves::MOVE_BROKEN
            .charge(crate::core::Witness::PROVEN, failing(case.mover(racer)))
            .paid_by(&case.spec.racer(racer).item),
        Part::Race => race::breaks(case, fault),
    };
    card.add(case.shown_in_ordinary_run(charge.at(fault.place.clone())));
    leave_undecided("The program fails so early that its other parts could not be tested.", card);
}

fn forfeit(rules: &[&Rule], charge: &Charge, card: &mut Scorecard) {
    card.items_of(rules).iter().for_each(|item| card.forfeit(item, charge.clone()));
}
