//! Finds a spec by name or path, follows what it extends, and checks the result.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::explain::{WHOLE_SPEC, explain};
use super::layers::{self, Layer};
use super::mistake::{Mistake, Mistakes, keys, to_error};
use super::{Spec, check_board, check_members, check_race, check_reference, check_rubric};
use crate::core::error::{Error, Result};
use crate::engine::source::Sought;
use crate::engine::submission::Submission;
use crate::kinds::reference;

/// A spec, and what was measured from its solution.
macro_rules! measured {
    ($name:literal) => {
        (
            $name,
            concat!(
                include_str!(concat!("../../../spec/", $name, ".toml")),
                include_str!(concat!("../../../spec/measured/", $name, ".toml"))
            ),
        )
    };
}

const BUILT_IN: &[(&str, &str)] = &[
    ("csc221", include_str!("../../../spec/csc221.toml")),
    ("deitel", include_str!("../../../spec/deitel.toml")),
    measured!("craps"),
    measured!("rock-paper-scissors"),
    measured!("random-walk"),
    measured!("loaded-die"),
    ("obstacle-race", include_str!("../../../spec/obstacle-race.toml")),
];

/// The newest version of the file format that this program reads.
const FORMAT: u32 = 1;
const MAX_FILE_KB: usize = 256;
const MAX_PACKED_KB: usize = 8192;
const MAX_LAYERS: usize = 10;

impl Spec {
    pub const DEFAULT: &str = crate::core::DEFAULT_SPEC;

    /// How a file begins that [`Spec::standalone_text`] has put together.
    const WRITTEN_OUT: &str = "# A spec with everything that it inherits written out.";

    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// A spec that names a solution has it measured here, so that a faulty one stops everything at once.
    pub fn load(name_or_path: &str) -> Result<Spec> {
        build(&read_chain(name_or_path)?)
    }

    /// The spec as one file that needs no other: as it was written, comments and all, if it is one already.
    pub fn standalone_text(name_or_path: &str) -> Result<String> {
        let chain = read_chain(name_or_path)?;
        let spec = build(&chain)?;
        if let ([only], None, []) = (&chain[..], &spec.solution, &spec.provided[..]) {
            return Ok(only.text.clone());
        }
        let text = if spec.reference.is_some() { toml::to_string_pretty(&spec) } else { toml::to_string(&spec) };
        let text = text.map_err(|error| Error::Machine(error.to_string()))?;
        if text.len() > MAX_PACKED_KB * 1000 {
            return Err(Error::Input(format!(
                "{name_or_path} cannot be packed: its solution's behaviour takes {} KB, and a spec may have \
                 {MAX_PACKED_KB}; use fewer or smaller trials",
                text.len() / 1024
            )));
        }
        Ok(format!("{}\n{text}", Spec::WRITTEN_OUT))
    }
}

fn read_chain(name_or_path: &str) -> Result<Vec<Layer>> {
    let first = read_layer(name_or_path, Path::new(""), 0).map_err(|mistake| {
        Error::Input([mistake.message].into_iter().chain(mistake.help).collect::<Vec<_>>().join("; "))
    })?;
    let mut chain = vec![first];
    while let Some(base) = read_base(&chain).map_err(|mistake| to_error(&[mistake], &chain))? {
        chain.push(base);
    }
    Ok(chain)
}

fn read_layer(name_or_path: &str, folder: &Path, offset: usize) -> std::result::Result<Layer, Mistake> {
    if let Some((name, text)) = BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(name_or_path)) {
        return Ok(Layer { label: format!("{name} (built in)"), path: None, text: (*text).to_owned(), offset });
    }
    let path = folder.join(name_or_path);
    let label = path.display().to_string();
    let mut bytes = Vec::new();
    match File::open(&path).and_then(|file| file.take(MAX_PACKED_KB as u64 * 1024 + 1).read_to_end(&mut bytes)) {
        Ok(length) => {
            let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
            let most = if text.contains("[reference.measured]") || text.contains("[provided_files]") {
                MAX_PACKED_KB
            } else {
                MAX_FILE_KB
            };
            if length > most * 1024 {
                return Err(Mistake::new(format!("{label} is longer than the {most} KB that a spec may have")));
            }
            Ok(Layer { label, path: Some(path), text, offset })
        }
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            let names: Vec<&str> = Spec::built_in_names().collect();
            let mistake = Mistake::new(format!("there is no spec file {label}, and no built-in spec of that name"));
            Err(mistake.help(format!("the built-in specs are {}", names.join(", "))))
        }
        Err(error) => Err(Mistake::new(format!("cannot read the spec {label}: {error}"))),
    }
}

/// What the last layer extends. Its version is checked first, since a newer format may mean anything.
fn read_base(chain: &[Layer]) -> std::result::Result<Option<Layer>, Mistake> {
    let last = &chain[chain.len() - 1];
    let table = last.parse()?;
    table.get("format").map_or(Ok(()), check_format)?;
    let Some(extends) = table.get("extends") else { return Ok(None) };
    let refuse = |message: &str| Mistake::new(message).at_span(extends.span());
    let name =
        extends.get_ref().as_str().ok_or_else(|| refuse("`extends` is one built-in name or one path, in quotes"))?;
    let folder = last.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let base = read_layer(name, folder, last.offset + last.text.len() + 1)
        .map_err(|mistake| mistake.at_span(extends.span()))?;
    let identity = |layer: &Layer| layer.path.as_ref().and_then(|path| path.canonicalize().ok());
    if identity(&base).is_some() && chain.iter().any(|layer| identity(layer) == identity(&base)) {
        let circle: Vec<&str> = chain.iter().chain([&base]).map(|layer| layer.label.as_str()).collect();
        return Err(refuse("a spec cannot extend itself").help(circle.join(" extends ")));
    }
    if chain.len() == MAX_LAYERS {
        return Err(refuse(&format!("more than {MAX_LAYERS} specs extend one another")));
    }
    Ok(Some(base))
}

fn check_format(format: &Spanned<DeValue>) -> std::result::Result<(), Mistake> {
    let mistake = match format.get_ref().as_integer().and_then(|number| number.as_str().parse::<u64>().ok()) {
        Some(version) if version == u64::from(FORMAT) => return Ok(()),
        Some(version) if version > u64::from(FORMAT) => {
            Mistake::new(format!("this spec has format {version}, which is newer than this racecheck reads"))
                .help(format!("install a newer racecheck; this one reads format {FORMAT}"))
        }
        _ => Mistake::new(format!("`format` must be the number {FORMAT}")),
    };
    Err(mistake.at_span(format.span()))
}

fn build(chain: &[Layer]) -> Result<Spec> {
    let table = merged(chain).map_err(|mistake| to_error(&[mistake], chain))?;
    let mut spec = Spec::deserialize(Deserializer::from(Spanned::new(WHOLE_SPEC, table.clone())))
        .map_err(|error| to_error(&[explain(error.message(), error.span().unwrap_or(WHOLE_SPEC), &table)], chain))?;
    let mut mistakes = Mistakes::default();
    let is_a_race = spec.race.is_some() || !spec.racers.is_empty() || spec.output.is_some();
    match (&spec.reference, &spec.board, spec.race_spec()) {
        (reference, board, _) if usize::from(is_a_race) + reference.iter().len() + board.iter().len() > 1 => {
            let mistake = Mistake::new("a spec has just one of [race], [board] and [reference]");
            mistakes.add(mistake.at_key(keys!["reference"]).at_key(keys!["board"]));
        }
        (Some(reference), ..) => check_reference::check(&spec, reference, &mut mistakes),
        (_, Some(board), _) => check_board::check(board, &mut mistakes),
        (.., Ok(race)) => check_race::check(&race, &mut mistakes),
        (.., Err(_)) => {
            let missing = format!("missing field `{}`", if spec.race.is_none() { "race" } else { "output" });
            return Err(to_error(&[explain(&missing, WHOLE_SPEC, &table)], chain));
        }
    }
    check_rubric::check(&spec, &mut mistakes);
    check_members::check(&spec, &mut mistakes);
    let meanings = spec.meanings();
    for (words, meaning) in spec.means.iter() {
        mistakes.one_of(meaning, meanings.iter(), "meaning", keys!["means", words]);
    }
    for mistake in &mut mistakes.0 {
        mistake.spans = mistake.paths.iter().filter_map(|path| layers::span_of(&table, path, mistake.in_key)).collect();
    }
    if !mistakes.0.is_empty() {
        return Err(to_error(&mistakes.0, chain));
    }
    spec.sets_late = table.contains_key("late");
    read_named_files(&mut spec, &table, chain)?;
    Ok(spec)
}

/// Reads the provided files and the solution, each from the folder of the spec that names it, and measures the solution.
fn read_named_files(spec: &mut Spec, table: &DeTable, chain: &[Layer]) -> Result<()> {
    let span = |key: &[&str]| {
        layers::span_of(table, &Vec::from_iter(key.iter().map(|part| (*part).to_owned())), false).unwrap_or_default()
    };
    let path = |key: &[&str], name: &str| {
        let layer = chain.iter().rfind(|layer| layer.offset <= span(key).start).unwrap_or(&chain[0]);
        layer.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(name)
    };
    let refuse = |key: &[&str], error: Error| to_error(&[Mistake::new(error.to_string()).at_span(span(key))], chain);
    let [provided, driver, solution] = [&["provided"][..], &["reference", "driver"], &["reference", "solution"]];
    let paths = Vec::from_iter(spec.provided.iter().map(|name| path(provided, name)));
    spec.provided_files = spec.provided_files.with(&paths).map_err(|error| refuse(provided, error))?;
    if let Some(name) = spec.reference.as_mut().and_then(|reference| reference.driver.as_mut()) {
        let class = Path::new(name).file_stem().unwrap_or_default().display().to_string();
        if !spec.provided_files.copies().contains(&format!("{class}.java")) {
            spec.provided_files =
                spec.provided_files.with(&[path(driver, name)]).map_err(|error| refuse(driver, error))?;
        }
        *name = class;
    }
    let sought = Sought { topic: Vec::new(), ..spec.sought() };
    if let Some(reference) = &mut spec.reference
        && let Some(name) = reference.solution.take()
    {
        let source = Submission::open(&path(solution, &name), &sought).map_err(|error| refuse(solution, error))?;
        reference::add_measurements(reference, &source, &spec.provided_files, &spec.limits)?;
        spec.solution = Some(source);
    }
    Ok(())
}

fn merged(chain: &[Layer]) -> std::result::Result<DeTable<'_>, Mistake> {
    let mut merged = DeTable::new();
    for layer in chain.iter().rev() {
        let mut table = layer.parse()?;
        if let Some(list) = table.remove("drop") {
            layers::drop_keys(&mut merged, &list)?;
        }
        // Reports name their spec, and a changed one must not pass for the original.
        if let Some(extends) = table.remove("extends").filter(|_| !table.contains_key("name")) {
            let stem = layer.path.as_deref().and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
            let name = match Spec::built_in_names().any(|name| name == stem) {
                true => format!("{stem}-edited").into(),
                false => stem,
            };
            table.insert(
                Spanned::new(extends.span(), "name".into()),
                Spanned::new(extends.span(), DeValue::String(name)),
            );
        }
        merged = layers::merge(merged, table);
    }
    Ok(merged)
}
