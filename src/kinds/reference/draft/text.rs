//! Writes a drafted spec, with the comments that explain it.

use crate::core::prose::capitalised;
use crate::engine::runner::Trial;
use crate::kinds::reference::spec::{Fact, Reference};

/// The least that the item for running is worth. The facts share the rest of 100.
const FOR_RUNNING: usize = 20;

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list(texts: &[String]) -> String {
    format!("[{}]", texts.iter().map(|text| quoted(text)).collect::<Vec<_>>().join(", "))
}

fn key(id: &str) -> String {
    if id.is_ascii() { id.to_owned() } else { quoted(id) }
}

pub fn write(name: &str, solution: &str, reference: &Reference, has_a_loop: bool) -> String {
    let trial = |trial: &Trial| {
        let parts = [("arguments", &trial.arguments), ("typed", &trial.typed)];
        let parts = parts
            .iter()
            .filter(|(_, texts)| !texts.is_empty())
            .map(|(key, texts)| format!(" {key} = {} ", list(texts)));
        format!("  {{{}}},\n", parts.collect::<Vec<_>>().join(",").replace(" , ", ", "))
    };
    let each = (100 - FOR_RUNNING) / reference.facts.len() / 2 * 2;
    let facts: String = reference.facts.iter().map(|(id, own)| fact(id, own, reference)).collect();
    let items: String = reference.facts.keys().map(|id| item(id, each, reference)).collect();
    format!(
        r#"# A draft. Read the facts below, delete those that students need not print, and then run
#   racecheck spec verify spec.toml
format = 1
name = {name}
title = {title}
# What the points of the items below must add up to.
total = 100
# The rules in your own words, in Markdown. `racecheck spec kit` adds the facts, a sample run and the rubric.
handout = """
"""

[reference]
solution = {solution}
# Whether the facts of a run may come in any order.
any_order = {any_order}
# The ways to start a program, such as {{ arguments = ["5"], typed = ["2", "y"] }}.
trials = [
{trials}]

# The facts: what every program must tell, in its own words. All other output is free.
#   lines  how the solution prints it: {{}} is the value, {{*}} another value and * anything
#   cues   what often stands before the value
#   words  for a value that is one word: the other spellings of each
#   says   for a value that is a statement: the phrases that can only mean each
# Lines that students may word alike belong in one fact, and statements that mean the same in one list.
{facts}
# The rubric. A price is a number, "all" for the whole item, or 0 for a note.

[items.program]
title = "Running, with fresh dice each time{stopping}"
points = {running}
[items.program.rules]
program-fails = "all"
not-random = "all"
same-seed = "all"
{length}{items}
# The comparison may take thousands of runs.
[limits]
cpu_seconds = 30
"#,
        title = quoted(&capitalised(&name.replace(['-', '_'], " "))),
        name = quoted(name),
        solution = quoted(solution),
        any_order = reference.any_order,
        trials = reference.trials.iter().map(trial).collect::<String>(),
        running = 100 - each * reference.facts.len(),
        stopping = if has_a_loop { ", and stopping when it should" } else { "" },
        length = if has_a_loop { "wrong-length = \"all\"\n" } else { "" },
    )
}

fn fact(id: &str, fact: &Fact, reference: &Reference) -> String {
    let mut text = format!("\n# {}\n[reference.facts.{}]\nitem = {}\n", reference.odds_of(id), key(id), quoted(id));
    for (name, texts) in [("lines", &fact.lines), ("cues", &fact.cues)].iter().filter(|(_, texts)| !texts.is_empty()) {
        text += &format!("{name} = {}\n", list(texts));
    }
    for (table, values) in [("words", &fact.words), ("says", &fact.says)] {
        text.extend(values.iter().map(|(value, texts)| format!("{table}.{} = {}\n", key(value), list(texts))));
    }
    text
}

fn item(id: &str, points: usize, reference: &Reference) -> String {
    let (title, id) = (quoted(&capitalised(&reference.name_of(id))), key(id));
    let rules = ["wrong", "odds", "missing", "extra"].map(|rule| format!("fact-{rule} = {}\n", points / 2)).concat();
    format!("\n[items.{id}]\ntitle = {title}\npoints = {points}\n[items.{id}.rules]\n{rules}")
}
