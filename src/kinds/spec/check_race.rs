//! Checks that a spec describes a race that can be run, and output that can be read back.

use std::ops::RangeInclusive;

use super::mistake::{KeyPath, Mistake, Mistakes, keys};
use crate::kinds::race::{RaceSpec, Racer};

const SQUARES: RangeInclusive<i64> = 5..=1000;
const TICKS: RangeInclusive<usize> = 1..=100_000;
const STEP: RangeInclusive<i64> = -100..=100;
const MAX_TICK_LIMITS: usize = 8;
const MAX_ROWS: usize = 20;
/// A race that is likely to outlast this many ticks is taken to have no end.
const ENDLESS: f64 = 1e6;

pub fn check(spec: &RaceSpec, mistakes: &mut Mistakes) {
    let before = mistakes.0.len();
    mistakes.within(spec.race.squares, SQUARES, "the number of squares", keys!["race", "squares"]);
    mistakes.within(
        spec.race.tick_limits.len(),
        0..=MAX_TICK_LIMITS,
        "the number of tick limits",
        keys!["race", "tick_limits"],
    );
    for (index, limit) in spec.race.tick_limits.iter().enumerate() {
        mistakes.within(*limit, TICKS, "a tick limit", keys!["race", "tick_limits", index]);
    }
    if spec.racers.len() != 2 {
        let mistake = Mistake::new(format!("a race has exactly two racers, and this one has {}", spec.racers.len()));
        let mistake = spec.racers.keys().fold(mistake, |mistake, id| mistake.at_key(keys!["racers", id]));
        mistakes.add(
            mistake.help("to replace an inherited racer, name it in `drop`, or keep its id and change its `name`"),
        );
    }
    for (id, racer) in &spec.racers {
        moves(id, racer, mistakes);
    }
    // The odds mean something only once the tables are sound.
    if mistakes.0.len() == before {
        has_an_end(spec, mistakes);
    }
    if let Some(racer) = &spec.race.tie_may_go_to {
        mistakes.one_of(racer, spec.racers.keys(), "racer", keys!["race", "tie_may_go_to"]);
    }
    names(spec, mistakes);
    letters(spec, mistakes);
    messages(spec, mistakes);
}

fn moves(id: &str, racer: &Racer, mistakes: &mut Mistakes) {
    let table = keys!["racers", id, "moves"];
    if !mistakes.within(racer.moves.len(), 1..=MAX_ROWS, "the number of moves", table.clone()) {
        return;
    }
    let cell = |row: usize, key: &str| keys!["racers", id, "moves", row, key];
    let mut shares_are_sound = true;
    for (index, row) in racer.moves.iter().enumerate() {
        mistakes.line(&row.name, cell(index, "name"));
        shares_are_sound &= mistakes.within(row.percent, 0.0..=100.0, "a share", cell(index, "percent"));
        mistakes.within(row.from, STEP, "a step", cell(index, "from"));
        mistakes.within(row.to, STEP, "a step", cell(index, "to"));
    }
    let sum: f64 = racer.moves.iter().map(|row| row.percent).sum();
    if shares_are_sound && (sum - 100.0).abs() > 1e-6 {
        let mistake = Mistake::new(format!("the shares of `{id}` add up to {}%, not 100%", (sum * 1e6).round() / 1e6));
        let mistake = mistake.at_all((0..racer.moves.len()).map(|row| cell(row, "percent")));
        mistakes.add(mistake.help(match (sum - 100.0).abs() {
            ..1.0 => "give more digits: a third is 33.3333333",
            _ => "`moves` replaces the whole inherited list, and a share of 40% is written 40",
        }));
    } else if !racer.moves.iter().any(|row| row.percent > 0.0 && *row.steps().end() > 0) {
        mistakes.add(Mistake::new(format!("`{id}` never moves forward, so it can never finish")).at(table));
    }
}

/// A racer that drifts backwards takes about e^(θ × squares) ticks to finish, where θ > 0 solves E[e^(θ × step)] = 1.
/// That mean is below 1 only short of the solution, so one evaluation tells whether the time is past `ENDLESS`.
fn has_an_end(spec: &RaceSpec, mistakes: &mut Mistakes) {
    let theta = ENDLESS.ln() / spec.race.squares as f64;
    let stuck = |racer: &Racer| {
        racer.step_odds().iter().map(|(step, chance)| chance * (theta * *step as f64).exp()).sum::<f64>() < 1.0
    };
    if spec.race.tick_limits.is_empty() && spec.racers.values().all(stuck) {
        let mistake = Mistake::new(
            "this race cannot be expected to end: both racers drift backwards, and there is no tick limit",
        );
        let tables = spec.racers.keys().map(|id| keys!["racers", id, "moves"]);
        mistakes.add(
            mistake
                .at_all(tables)
                .at(keys!["race", "tick_limits"])
                .help("change a move table, or set race.tick_limits"),
        );
    }
}

fn names(spec: &RaceSpec, mistakes: &mut Mistakes) {
    let mut names = Vec::new();
    for (id, racer) in &spec.racers {
        mistakes.id(id, keys!["racers", id]);
        let aliases =
            racer.aliases.iter().enumerate().map(|(index, alias)| (alias, keys!["racers", id, "aliases", index]));
        let mut own: Vec<(String, KeyPath)> = Vec::new();
        for (name, path) in [(&racer.name, keys!["racers", id, "name"])].into_iter().chain(aliases) {
            mistakes.line(name, path.clone());
            own.push((words(name), path));
        }
        // One racer may repeat itself, as when it is renamed to an inherited alias.
        own.sort_by(|a, b| a.0.cmp(&b.0));
        own.dedup_by(|a, b| a.0 == b.0);
        names.extend(own);
    }
    mistakes.distinct(&names, "give both racers the same name");
}

fn letters(spec: &RaceSpec, mistakes: &mut Mistakes) {
    let mut marks: Vec<_> =
        spec.racers.iter().map(|(id, racer)| (racer.letter.to_string(), keys!["racers", id, "letter"])).collect();
    marks.push((spec.output.shared.clone(), keys!["output", "shared"]));
    marks.extend(spec.output.ruler.map(|ruler| (ruler.to_string(), keys!["output", "ruler"])));
    for (mark, path) in &marks {
        if mark.trim().is_empty() || mark.contains(char::is_control) {
            mistakes.add(Mistake::new("this is drawn on the track, so it must be visible").at(path.clone()));
        }
    }
    mistakes.distinct(&marks, "are the same, so a frame could not be read");
}

fn messages(spec: &RaceSpec, mistakes: &mut Mistakes) {
    let output = &spec.output;
    let mut lines: Vec<_> = spec.racers.iter().map(|(id, racer)| (&racer.wins, keys!["racers", id, "wins"])).collect();
    let others = [
        ("tie", Some(&output.tie)),
        ("timeout", output.timeout.as_ref()),
        ("elapsed", output.elapsed.as_ref()),
        ("header", output.header.as_ref()),
    ];
    lines.extend(others.into_iter().filter_map(|(key, line)| Some((line?, keys!["output", key]))));
    let mut banner: Vec<_> =
        output.banner.iter().enumerate().map(|(index, line)| (line, keys!["output", "banner", index])).collect();
    let mut seen = std::collections::HashSet::new();
    banner.retain(|(line, _)| seen.insert(words(line)));
    lines.extend(banner);
    for (line, path) in &lines {
        mistakes.line(line, path.clone());
    }
    let spoken: Vec<_> = lines.into_iter().map(|(line, path)| (words(line), path)).collect();
    mistakes.distinct(&spoken, "have the same words, so they could not be told apart");
    if output.elapsed.as_ref().is_some_and(|line| line.matches("{ticks}").count() != 1) {
        mistakes.add(
            Mistake::new("the time line must hold {ticks} once, where the number goes").at(keys!["output", "elapsed"]),
        );
    }
}

/// What is left of a text once case and punctuation, which students vary, are gone.
fn words(text: &str) -> String {
    let words: String = text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if words.is_empty() { text.to_owned() } else { words }
}
