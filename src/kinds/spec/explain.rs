//! Puts serde's complaints about the shape of a file in an instructor's words.

use std::ops::Range;

use toml::de::DeTable;

use super::mistake::{Mistake, nearest};
use super::{Spec, layers};

/// The span of the merged table, which is in no one file.
pub const WHOLE_SPEC: Range<usize> = usize::MAX..usize::MAX;

pub fn explain(message: &str, span: Range<usize>, table: &DeTable) -> Mistake {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let mistake = match (message.split(" `").next().unwrap_or_default(), &quoted[..]) {
        ("unknown field", [key @ ("extends" | "drop" | "total" | "format"), ..]) => {
            Mistake::new(format!("`{key}` must stand above the first [table] of the file"))
        }
        ("unknown field", [key, known @ ..]) => {
            let at_top = known.contains(&"format").then_some(["extends", "drop"]).into_iter().flatten();
            let mistake = Mistake::new(format!("unknown key `{key}`"));
            match layers::keys(table)
                .find(|name| table[*name].get_ref().get(*key).is_some() && known.contains(&"format"))
            {
                Some(home) => mistake.help(format!("write it under [{home}], or as {home}.{key}")),
                None => mistake.suggest(key, known.iter().copied().chain(at_top)),
            }
        }
        ("unknown variant", [word, known @ ..]) => {
            Mistake::new(format!("unknown value `{word}`")).suggest(word, known.iter().copied())
        }
        ("missing field", [key]) => match layers::table_at(table, &span) {
            Some((name, holder)) => {
                let mistake = Mistake::new(format!("`{name}` lacks the key `{key}`"));
                match nearest(name, layers::keys(holder).filter(|other| *other != name)) {
                    Some(other) => mistake.help(format!("did you mean `{other}`?")),
                    None => mistake,
                }
            }
            None if span == WHOLE_SPEC => Mistake::new(format!("the key `{key}` is missing"))
                .help(format!("to change only some lines, begin the file with extends = \"{}\"", Spec::DEFAULT)),
            None => Mistake::new(format!("the key `{key}` is missing")),
        },
        _ => Mistake::new(in_plain_words(message)),
    };
    mistake.at_span(span)
}

fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.to_owned() };
    let expected = match expected {
        "i64" => "a whole number",
        "u32" | "u64" | "usize" => "a whole number that is not negative",
        "f64" => "a number",
        "a string" => "text in quotes",
        "a character" => "one character in quotes",
        "a boolean" => "true or false",
        "a sequence" => "a list in [brackets]",
        table if table == "a map" || table.starts_with("struct ") => "a table",
        other => other,
    };
    format!("expected {expected}, found {}", found.split_once(": ").map_or(found, |(_, found)| found))
}
