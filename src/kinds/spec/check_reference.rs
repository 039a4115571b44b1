//! Checks a spec's facts and trials, and that what was measured still answers to them.

use super::Spec;
use super::mistake::{Mistake, Mistakes, keys};
use crate::kinds::reference::{Fact, LETTERS, LIST, MEASURED_VERSION, MOST_TRIALS, Reference, parse_answers};

pub fn check(spec: &Spec, reference: &Reference, mistakes: &mut Mistakes) {
    mistakes.within(reference.facts.len(), 1..=20, "the number of facts", keys!["reference", "facts"]);
    mistakes.within(reference.trials.len(), 1..=MOST_TRIALS, "the number of trials", keys!["reference", "trials"]);
    mistakes.within(reference.runs, 50..=20_000, "the number of runs", keys!["reference", "runs"]);
    for (index, trial) in reference.trials.iter().enumerate() {
        if trial.typed.iter().any(|line| line.contains(['\n', '\r'])) {
            mistakes.add(Mistake::new("each text in `typed` is one line").at(keys!["reference", "trials", index]));
        }
    }
    for (id, fact) in &reference.facts {
        mistakes.id(id, keys!["reference", "facts", id]);
        mistakes.one_of(&fact.item, spec.items.keys(), "item", keys!["reference", "facts", id, "item"]);
        fact.name.iter().for_each(|name| mistakes.line(name, keys!["reference", "facts", id, "name"]));
        shape(id, fact, mistakes);
        let is_a_sequence = fact.lines.iter().any(|line| line.contains(LIST) || line.contains(LETTERS));
        let mistake = match reference.sampled {
            true => (!fact.says.is_empty()).then_some("a statement cannot be sampled"),
            false => is_a_sequence.then_some("a list or a string needs reference.sampled = true"),
        };
        mistake.into_iter().for_each(|why| mistakes.add(Mistake::new(why).at_key(keys!["reference", "facts", id])));
    }
    if let Some(Err(why)) = reference.answers.as_deref().map(parse_answers) {
        mistakes.add(Mistake::new(why).at(keys!["reference", "answers"]));
    }
    if reference.solution.is_none() {
        measurement(reference, mistakes);
    }
}

fn shape(id: &str, fact: &Fact, mistakes: &mut Mistakes) {
    let key = |key: &str| keys!["reference", "facts", id, key];
    for (table, values) in [("words", &fact.words), ("says", &fact.says)] {
        values.keys().for_each(|value| mistakes.id(value, keys!["reference", "facts", id, table, value]));
    }
    let mut spellings = fact.words.iter().flat_map(|(value, others)| others.iter().chain([value]));
    let slots = |line: &String| line.matches("{}").count() + line.matches(LETTERS).count();
    let mistake = if !fact.words.is_empty() && !fact.says.is_empty() {
        Mistake::new("a fact has `words` or `says`, not both").at(key("words")).at(key("says"))
    } else if let Some(word) =
        spellings.find(|word| !word.chars().all(char::is_alphabetic) && word.parse::<u32>().is_err())
    {
        Mistake::new(format!("`{word}` is not one word")).at(key("words")).help("for phrases, use `says`")
    } else if !fact.says.is_empty() {
        return;
    } else if fact.lines.is_empty() || fact.lines.iter().any(|line| slots(line) == 0) {
        Mistake::new(format!("`{id}` needs `lines` that show where the solution prints its value"))
            .at(key("lines"))
            .help("for example, lines = [\"Rolled {}\"]")
    } else if fact.lines.iter().any(|line| slots(line) != fact.numbers().max(1)) {
        Mistake::new("each line needs the same number of {}, and just one for `words`").at(key("lines"))
    } else {
        return;
    };
    mistakes.add(mistake);
}

fn measurement(reference: &Reference, mistakes: &mut Mistakes) {
    let needs_solution = |why: &str| Mistake::new(why).help("name a solution: reference.solution = \"Solution.java\"");
    let Some(measured) = &reference.measured else {
        return mistakes.add(needs_solution("there is nothing to compare programs with").at_key(keys!["reference"]));
    };
    if !(1..=MEASURED_VERSION).contains(&measured.version) {
        let message = format!(
            "this spec was packed in version {}, and this racecheck reads {MEASURED_VERSION}",
            measured.version
        );
        let mistake = Mistake::new(message).at(keys!["reference", "measured", "version"]);
        return mistakes.add(mistake.help("install a newer racecheck"));
    }
    let is_known = |id: &str, value: &str| {
        reference.facts.get(id).is_some_and(|fact| match fact.numbers() {
            0 => fact.words.contains_key(value) || fact.says.contains_key(value),
            numbers => value.split(',').count() == numbers,
        })
    };
    let mut said = measured.trials.iter().flat_map(|trial| trial.states.said());
    if !measured.facts.iter().eq(reference.facts.keys())
        || measured.any_order != reference.any_order
        || reference.answers.is_some()
        || !measured.trials.iter().all(|trial| trial.is_sound(reference))
        || !said.all(|said| said.is_end() || is_known(said.fact(), said.value()))
    {
        mistakes.add(needs_solution("these are not the facts that were measured").at_key(keys!["reference", "facts"]));
    }
    for index in (0..reference.trials.len()).filter(|&index| reference.measured(&reference.trials[index]).is_none()) {
        mistakes.add(needs_solution("this trial has not been measured").at(keys!["reference", "trials", index]));
    }
}
