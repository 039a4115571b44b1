//! The correct programs that are mutated, and which rubric items each part of them serves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;

use crate::Outcome;

pub const CLASS: &str = "TortoiseAndHare";

/// One table of styles.toml, which explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Style {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub source: String,
    pub positions: [String; 2],
    #[serde(default)]
    pub backwards: bool,
    pub moves: Option<[String; 2]>,
    pub limits: [String; 2],
    #[serde(default)]
    pub high_first: bool,
    pub swaps: Vec<[String; 2]>,
    #[serde(default)]
    methods: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    lines: BTreeMap<String, Vec<String>>,
}

/// Further items for a line of any style that holds the text.
const LINES: [(&str, &[&str]); 4] = [
    ("int MAX_MOVES", &["static-members"]),
    ("void main(", &["static-members"]),
    ("MAX_MOVES", &["boundaries", "race"]),
    ("Random(", &["random-between"]),
];

pub fn load() -> Outcome<Vec<Style>> {
    let tables: BTreeMap<String, Style> = toml::from_str(include_str!("styles.toml"))?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/styles");
    let with_source = |(name, style): (String, Style)| {
        let source = std::fs::read_to_string(folder.join(&name).join(format!("{CLASS}.java")))?;
        if let Some(stale) = style.lines.keys().chain(style.methods.keys()).find(|text| !source.contains(*text)) {
            return Err(format!("styles.toml names {stale:?}, which {name} does not hold").into());
        }
        Ok(Style { name, source, ..style })
    };
    tables.into_iter().map(with_source).collect()
}

impl Style {
    /// The items that a fault on this line can belong to. `method` is `None` among the fields.
    pub fn items_served(&self, method: Option<&str>, line: usize) -> BTreeSet<String> {
        let mut items: Vec<&str> = match method {
            Some(name) if self.methods.contains_key(name) => self.methods[name].iter().map(String::as_str).collect(),
            Some("main") => vec!["constructor"],
            Some("randomBetween") => vec!["random-between"],
            Some("printPositions") => vec!["print-positions"],
            Some("simulateTortoiseMove") => vec!["tortoise-move"],
            Some("simulateHareMove") => vec!["hare-move"],
            Some(_) => vec!["race", "output"],
            None => vec!["race", "output", "boundaries"],
        };
        let text = self.source.lines().nth(line - 1).unwrap_or_default();
        items.extend(LINES.iter().filter(|(part, _)| text.contains(part)).flat_map(|(_, more)| *more));
        let own_lines = self.lines.iter().filter(|(part, _)| text.contains(*part));
        items.extend(own_lines.flat_map(|(_, more)| more).map(String::as_str));
        items.into_iter().map(String::from).collect()
    }
}
