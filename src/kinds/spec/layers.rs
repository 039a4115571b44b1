//! Lays a file over the ones that it extends, keeping track of where each value was written.

use std::ops::Range;
use std::path::PathBuf;

use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

use super::mistake::Mistake;

/// One file or built-in spec of a chain. The user's own comes first.
pub struct Layer {
    pub label: String,
    /// `None` for a built-in.
    pub path: Option<PathBuf>,
    pub text: String,
    /// Added to every span in the text, so that a span in the merged table also tells its layer.
    pub offset: usize,
}

impl Layer {
    pub fn parse(&self) -> Result<DeTable<'_>, Mistake> {
        match DeTable::parse(&self.text) {
            Ok(table) => Ok(self.shift_table(table.into_inner())),
            Err(error) => {
                let span = error.span().unwrap_or_default();
                let line = self.text[..span.start].matches('\n').count();
                let mistake = Mistake::new(error.message()).at_span(self.shift(span));
                let help = self.text.lines().nth(line).and_then(slip_in);
                Err(Mistake { help: help.map(String::from), ..mistake })
            }
        }
    }

    fn shift(&self, span: Range<usize>) -> Range<usize> {
        span.start + self.offset..span.end + self.offset
    }

    fn shift_table<'a>(&self, table: DeTable<'a>) -> DeTable<'a> {
        table
            .into_iter()
            .map(|(key, value)| (Spanned::new(self.shift(key.span()), key.into_inner()), self.shift_value(value)))
            .collect()
    }

    fn shift_value<'a>(&self, value: Spanned<DeValue<'a>>) -> Spanned<DeValue<'a>> {
        let span = self.shift(value.span());
        let value = match value.into_inner() {
            DeValue::Table(table) => DeValue::Table(self.shift_table(table)),
            DeValue::Array(array) => {
                DeValue::Array(array.into_iter().map(|item| self.shift_value(item)).collect::<DeArray>())
            }
            plain => plain,
        };
        Spanned::new(span, value)
    }
}

/// What people type that TOML does not take, where the parser's own words would not tell them.
fn slip_in(line: &str) -> Option<&'static str> {
    let before_percent = line.split_once('%').map(|(before, _)| before.trim_end());
    if line.contains(['“', '”', '‘', '’']) {
        Some("TOML takes only straight quotes (\"), not a word processor's curly ones")
    } else if line.contains('\u{a0}') {
        Some("this line has a no-break space, as text copied from a web page does; type its spaces again")
    } else if line.contains(['–', '−']) {
        Some("a minus is the plain hyphen (-), not a word processor's dash")
    } else if line.contains('\\') {
        Some("write a path with /, or put text that has a backslash in 'single quotes'")
    } else if before_percent.is_some_and(|before| before.ends_with(|last: char| last.is_ascii_digit())) {
        Some("write the number without %")
    } else {
        None
    }
}

/// Tables merge key by key; anything else replaces what was there, and keeps its position.
pub fn merge<'a>(base: DeTable<'a>, mut over: DeTable<'a>) -> DeTable<'a> {
    let mut merged = DeTable::new();
    for (key, inherited) in base {
        let (key, value) = match over.remove_entry(key.get_ref().as_ref()) {
            None => (key, inherited),
            Some((key, own)) => {
                let span = own.span();
                let value = match (inherited.into_inner(), own.into_inner()) {
                    (DeValue::Table(inherited), DeValue::Table(own)) => DeValue::Table(merge(inherited, own)),
                    (_, own) => own,
                };
                (key, Spanned::new(span, value))
            }
        };
        merged.insert(key, value);
    }
    merged.extend(over);
    merged
}

/// Removes each dotted key that a `drop` list names.
pub fn drop_keys(base: &mut DeTable, list: &Spanned<DeValue>) -> Result<(), Mistake> {
    let not_a_list =
        || Mistake::new("`drop` is a list of keys").at_span(list.span()).help("for example, drop = [\"items.switch\"]");
    for item in list.get_ref().as_array().ok_or_else(not_a_list)?.iter() {
        let dotted = item.get_ref().as_str().ok_or_else(not_a_list)?;
        remove(base, dotted).map_err(|mistake| {
            Mistake { message: format!("there is no `{dotted}` to drop"), ..mistake }.at_span(item.span())
        })?;
    }
    Ok(())
}

fn remove(table: &mut DeTable, dotted: &str) -> Result<(), Mistake> {
    let (key, rest) = dotted.split_once('.').map_or((dotted, None), |(key, rest)| (key, Some(rest)));
    match (table.get_mut(key).map(Spanned::get_mut), rest) {
        (Some(DeValue::Table(inner)), Some(rest)) => remove(inner, rest),
        (Some(_), Some(_)) => Err(Mistake::new("")),
        (Some(_), None) => {
            table.remove(key);
            Ok(())
        }
        (None, _) => Err(Mistake::new("").suggest(key, keys(table))),
    }
}

pub fn keys<'a>(table: &'a DeTable) -> impl Iterator<Item = &'a str> {
    table.keys().map(|key| key.get_ref().as_ref())
}

/// Where the value at `path` was written, or its key; failing that, the nearest thing around it.
pub fn span_of(root: &DeTable, path: &[String], in_key: bool) -> Option<Range<usize>> {
    let (first, rest) = path.split_first()?;
    let (key, mut value) = root.get_key_value(first.as_str())?;
    let mut key = key.span();
    for step in rest {
        let next = match value.get_ref() {
            DeValue::Table(table) => table.get_key_value(step.as_str()).map(|(key, value)| (key.span(), value)),
            DeValue::Array(array) => {
                step.parse().ok().and_then(|index: usize| array.get(index)).map(|item| (item.span(), item))
            }
            _ => None,
        };
        let Some(next) = next else { break };
        (key, value) = next;
    }
    Some(if in_key { key } else { value.span() })
}

/// The key of the table that was written at `span`, and the table that holds it.
pub fn table_at<'a>(table: &'a DeTable<'a>, span: &Range<usize>) -> Option<(&'a str, &'a DeTable<'a>)> {
    table.iter().find_map(|(key, value)| {
        let inner = table_at(value.get_ref().as_table()?, span);
        inner.or((value.span() == *span).then_some((key.get_ref().as_ref(), table)))
    })
}
