//! Writes a drafted spec, with the comments that explain it.

use super::{CPU_SECONDS, DraftOptions};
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

/// `measured` is `reference` with the trials that its answers give.
pub fn write(options: &DraftOptions, reference: &Reference, measured: &Reference) -> String {
    let (DraftOptions { name, solution, .. }, has_a_loop) = (options, !reference.any_order);
    let optional = |why: &str, key: &str, value: Option<String>| {
        value.map_or(String::new(), |value| format!("# {why}\n{key} = {value}\n"))
    };
    let members = options.members.iter().map(|(class, signatures)| format!("{} = {}\n", key(class), list(signatures)));
    let members = Some(String::from_iter(members)).filter(|members| !members.is_empty());
    let settings = [
        optional("The provided class whose main is run.", "driver", reference.driver.as_deref().map(quoted)),
        optional("What may be typed at any prompt.", "answers", reference.answers.as_deref().map(quoted)),
        optional(
            "The odds are too many to list, so samples of the runs are compared.",
            "sampled",
            reference.sampled.then(|| "true".to_owned()),
        ),
    ];
    let trial = |trial: &Trial| {
        let parts = [("arguments", &trial.arguments), ("typed", &trial.typed)];
        let parts = parts
            .iter()
            .filter(|(_, texts)| !texts.is_empty())
            .map(|(key, texts)| format!(" {key} = {} ", list(texts)));
        format!("  {{{}}},\n", parts.collect::<Vec<_>>().join(",").replace(" , ", ", "))
    };
    let each = (100 - FOR_RUNNING) / reference.facts.len() / 2 * 2;
    let facts: String = reference.facts.iter().map(|(id, own)| fact(id, own, measured)).collect();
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
{provided}{members}
[reference]
solution = {solution}
{settings}# Whether the facts of a run may come in any order.
any_order = {any_order}
# The ways to start a program, such as {{ arguments = ["5"], typed = ["2", "y"] }}.
trials = [
{trials}]

# The facts: what every program must tell, in its own words. All other output is free.
#   lines  how the solution prints it: {{}} is the value, {{*}} another value and * anything.
#          If samples are compared, {{}}... is a list of values and {{letters}} a string
#   cues   what often stands before the value
#   words  for a value that is one word: the other spellings of each
#   says   for a value that is a statement: the phrases that can only mean each
# Lines that students may word alike belong in one fact, and statements that mean the same in one list.
{facts}
# The rubric. A price is a number, "all" for the whole item, or 0 for a note.

[items.program]
title = "Running{dice}{stopping}"
points = {running}
[items.program.rules]
program-fails = "all"
{random}{required}{length}{items}
# The comparison may take thousands of runs.
[limits]
cpu_seconds = {CPU_SECONDS}
"#,
        title = quoted(&capitalised(&name.replace(['-', '_'], " "))),
        name = quoted(name),
        provided = optional(
            "What every submission is compiled and run with.",
            "provided",
            Some(list(&options.provided_paths)).filter(|_| !options.provided_paths.is_empty())
        ),
        required = if members.is_some() { "member-missing = 10\n" } else { "" },
        members = members
            .as_ref()
            .map_or(String::new(), |members| format!("\n# What each class must have.\n[members]\n{members}")),
        settings = settings.concat(),
        dice = if measured.has_dice() { ", with fresh dice each time" } else { "" },
        random = if measured.has_dice() { "not-random = \"all\"\nsame-seed = \"all\"\n" } else { "" },
        solution = quoted(solution),
        any_order = reference.any_order,
        trials = reference.trials.iter().map(trial).collect::<String>(),
        running = 100 - each * reference.facts.len(),
        stopping = if has_a_loop { ", and stopping when it should" } else { "" },
        length = if has_a_loop { "wrong-length = \"all\"\n" } else { "" },
    )
}

fn fact(id: &str, fact: &Fact, reference: &Reference) -> String {
    let mut text = format!(
        "\n# {}\n[reference.facts.{}]\nitem = {}\n",
        reference.odds_of(id).replace(char::is_control, " "),
        key(id),
        quoted(id)
    );
    text.extend(fact.name.iter().map(|name| format!("name = {}\n", quoted(name))));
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
