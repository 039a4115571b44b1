//! Reads a rules file, and refuses one that cannot work.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;

use anstyle::AnsiColor;
use indexmap::IndexMap;
use serde::Deserialize;

use super::rules::{Animal, LudoRules, Square, SquareReaction};
use super::{classic, plain};
use crate::core::error::Error;

const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_LENGTH: i32 = 10_000;
const MAX_SQUARES: usize = 64;
// These three keep every line of the default view within 80 columns.
const MAX_ANIMALS: usize = 8;
const MAX_NAME: usize = 16;
const MAX_PHRASE: usize = 28;

type Checked<T> = Result<T, String>;

#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    #[serde(rename = "format")]
    _format: u32,
    track: TrackEntry,
    #[serde(default)]
    squares: IndexMap<String, SquareEntry>,
    animals: IndexMap<String, AnimalEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TrackEntry {
    length: i32,
    block: i32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SquareEntry {
    symbol: String,
    name: Option<String>,
    meets: Option<String>,
    per_block: Option<u16>,
    #[serde(default, alias = "color")]
    colour: Colour,
    classic: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AnimalEntry {
    top_speed: i32,
    name: Option<String>,
    letter: Option<char>,
    #[serde(default, alias = "color")]
    colour: Colour,
    classic: Option<String>,
    #[serde(default)]
    reactions: IndexMap<String, SquareReaction>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Colour {
    Red,
    Green,
    Yellow,
    #[default]
    Blue,
    Magenta,
    Cyan,
}

impl LudoRules {
    pub const BUILT_IN: &str = include_str!("../../../spec/ludo.toml");

    pub fn built_in() -> LudoRules {
        LudoRules::parse(LudoRules::BUILT_IN).expect("the built-in rules are valid")
    }

    pub fn read(path: &Path) -> crate::core::error::Result<LudoRules> {
        let refuse = |reason: String| Error::Input(format!("{}: {}", path.display(), reason.trim_end()));
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(format!("cannot read the rules: {error}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(refuse(format!("a rules file holds at most {MAX_FILE_BYTES} bytes")));
        }
        LudoRules::parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(refuse)
    }

    pub(super) fn parse(text: &str) -> Checked<LudoRules> {
        // The version comes first, since a newer file may have keys that are unknown here.
        let Versioned { format } = toml::from_str(text).map_err(|error| error.to_string())?;
        if format != FORMAT {
            return Err(format!("the file has format {format}, but this tortoise-hare reads only format {FORMAT}"));
        }
        let file: RulesFile = toml::from_str(text).map_err(|error| error.to_string())?;
        within("the number of animals", file.animals.len(), 1..=MAX_ANIMALS)?;
        within("the number of kinds of square", file.squares.len(), 0..=MAX_SQUARES)?;

        let kinds: Vec<&str> = file.squares.keys().map(String::as_str).collect();
        let squares =
            file.squares.iter().map(|(id, entry)| entry.check(id).map_err(|why| format!("square {id:?}: {why}")));
        let animals = file
            .animals
            .iter()
            .map(|(id, entry)| entry.check(id, &kinds).map_err(|why| format!("animal {id:?}: {why}")));
        let length = within("the track's length", file.track.length, 1..=MAX_LENGTH)?;
        let rules = LudoRules {
            length,
            block: within("the track's block", file.track.block, 1..=length)?,
            squares: squares.collect::<Checked<_>>()?,
            animals: animals.collect::<Checked<_>>()?,
        };
        check_blocks(&rules)?;
        distinct("squares", "symbol", rules.squares.iter().map(|square| &square.symbol))?;
        distinct("animals", "name", rules.animals.iter().map(|animal| &animal.name))?;
        distinct("animals", "letter", rules.animals.iter().map(|animal| animal.letter))?;
        Ok(rules)
    }
}

impl SquareEntry {
    fn check(&self, id: &str) -> Checked<Square> {
        let name = words("name", self.name.as_deref().unwrap_or(id), MAX_NAME)?;
        let meets = words("meets", self.meets.as_ref().unwrap_or(&format!("lands on {name}")), MAX_PHRASE)?;
        Ok(Square {
            symbol: symbol("symbol", &self.symbol)?,
            colour: self.colour.into(),
            per_block: self.per_block.unwrap_or(1).into(),
            classic: words("classic", self.classic.as_ref().unwrap_or(&format!(" {meets}")), MAX_PHRASE + 1)?,
            name,
            meets,
        })
    }
}

impl AnimalEntry {
    fn check(&self, id: &str, kinds: &[&str]) -> Checked<Animal> {
        let name = words("name", self.name.as_deref().unwrap_or(id), MAX_NAME)?;
        let initial = || deunicode::deunicode(&name).chars().next().unwrap_or_default().to_ascii_uppercase();
        let letter = self.letter.unwrap_or_else(initial);
        if !letter.is_ascii_alphanumeric() {
            return Err("`letter` must be one of A to Z, a to z or 0 to 9".into());
        }
        if let Some(unknown) = self.reactions.keys().find(|kind| !kinds.contains(&kind.as_str())) {
            return Err(format!("it reacts to {unknown:?}, but the squares are {kinds:?}"));
        }
        self.check_reactions()?;
        let reaction_to = |kind: &&str| self.reactions.get(*kind).copied().unwrap_or(SquareReaction::Nothing {});
        Ok(Animal {
            name,
            letter,
            colour: self.colour.into(),
            classic: symbol("classic", self.classic.as_ref().unwrap_or(&format!("{letter}{letter}")))?,
            top_speed: within("`top_speed`", self.top_speed, 1..=MAX_LENGTH)?,
            reactions: kinds.iter().map(reaction_to).collect(),
        })
    }

    /// A chain that runs one way only ends at home or at the start. Any other may go round in a circle.
    fn check_reactions(&self) -> Checked<()> {
        let chaining = |direction| {
            self.reactions.iter().find(|(_, reaction)| reaction.chains() == Some(direction)).map(|(kind, _)| kind)
        };
        if let Some(kind) = chaining(0) {
            return Err(format!("an endless chain: {kind:?} leaves it where it is, and is judged again"));
        }
        if let (Some(on), Some(back)) = (chaining(1), chaining(-1)) {
            return Err(format!(
                "an endless chain: {on:?} can send it on to {back:?}, and {back:?} back again; \
                 keep `again = true` for one direction only"
            ));
        }
        match self.reactions.iter().find(|(_, reaction)| matches!(reaction, SquareReaction::Rest { rounds: 0 })) {
            Some((kind, _)) => Err(format!("the rest at {kind:?} must last at least 1 round")),
            None => Ok(()),
        }
    }
}

impl From<Colour> for AnsiColor {
    fn from(colour: Colour) -> Self {
        match colour {
            Colour::Red => AnsiColor::Red,
            Colour::Green => AnsiColor::Green,
            Colour::Yellow => AnsiColor::Yellow,
            Colour::Blue => AnsiColor::Blue,
            Colour::Magenta => AnsiColor::Magenta,
            Colour::Cyan => AnsiColor::Cyan,
        }
    }
}

fn check_blocks(rules: &LudoRules) -> Checked<()> {
    let (length, block, specials) = (rules.length, rules.block, rules.specials_per_block());
    if length % block != 0 {
        return Err(format!(
            "a track of {length} squares cannot be cut into blocks of {block}; change `length` or `block`"
        ));
    }
    if specials > block as usize {
        return Err(format!("{specials} special squares do not fit in a block of {block}"));
    }
    Ok(())
}

fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Checked<T> {
    if !range.contains(&value) {
        return Err(format!("{what} must be from {} to {}, not {value}", range.start(), range.end()));
    }
    Ok(value)
}

fn words(key: &str, text: &str, longest: usize) -> Checked<String> {
    if text.trim().is_empty() || text.chars().count() > longest || text.contains(char::is_control) {
        return Err(format!("`{key}` must be 1 to {longest} printable characters, not {text:?}"));
    }
    Ok(text.to_owned())
}

fn symbol(key: &str, text: &str) -> Checked<String> {
    if text.len() != 2 || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!("`{key}` must be two visible ASCII characters, not {text:?}"));
    }
    if [classic::ORDINARY, plain::ORDINARY].contains(&text) {
        return Err(format!("`{key}` cannot be {text:?}, which is how an ordinary square is drawn"));
    }
    Ok(text.to_owned())
}

fn distinct<T: PartialEq + Display>(owners: &str, key: &str, values: impl Iterator<Item = T>) -> Checked<()> {
    let mut seen = Vec::new();
    for value in values {
        if seen.contains(&value) {
            return Err(format!("two {owners} have the {key} {value}; give one of them another `{key}`"));
        }
        seen.push(value);
    }
    Ok(())
}
