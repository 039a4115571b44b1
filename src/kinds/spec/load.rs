//! Finds a spec by name or path, follows what it extends, and checks the result.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::explain::{WHOLE_SPEC, explain};
use super::layers::{self, Layer};
use super::mistake::{Mistake, Mistakes, to_error};
use super::{Spec, check_members, check_race, check_rubric};
use crate::core::error::{Error, Result};

const BUILT_IN: [(&str, &str); 2] =
    [("csc221", include_str!("../../../spec/csc221.toml")), ("deitel", include_str!("../../../spec/deitel.toml"))];

/// The newest version of the file format that this program reads.
const FORMAT: u32 = 1;
const MAX_FILE_KB: usize = 256;
const MAX_LAYERS: usize = 10;

impl Spec {
    pub const DEFAULT: &str = crate::core::DEFAULT_SPEC;

    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    pub fn load(name_or_path: &str) -> Result<Spec> {
        build(&read_chain(name_or_path)?)
    }

    /// The spec as one file that extends nothing: as it was written, comments and all, if it is one already.
    pub fn standalone_text(name_or_path: &str) -> Result<String> {
        let chain = read_chain(name_or_path)?;
        let spec = build(&chain)?;
        if let [only] = &chain[..] {
            return Ok(only.text.clone());
        }
        let text = toml::to_string(&spec).map_err(|error| Error::Machine(error.to_string()))?;
        Ok(format!("# A spec with everything that it inherits written out.\n{text}"))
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
    let limit = MAX_FILE_KB * 1024;
    match File::open(&path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes)) {
        Ok(length) if length <= limit => {
            Ok(Layer { label, path: Some(path), text: encoding_rs::UTF_8.decode(&bytes).0.into_owned(), offset })
        }
        Ok(_) => Err(Mistake::new(format!("{label} is longer than the {MAX_FILE_KB} KB that a spec may have"))),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            let names: Vec<&str> = Spec::built_in_names().collect();
            let mistake = Mistake::new(format!("there is no spec file {label}, and no built-in spec of that name"));
            Err(mistake.help(format!("the built-in specs are {}", names.join(" and "))))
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
    let spec = Spec::deserialize(Deserializer::from(Spanned::new(WHOLE_SPEC, table.clone())))
        .map_err(|error| to_error(&[explain(error.message(), error.span().unwrap_or(WHOLE_SPEC), &table)], chain))?;
    let mut mistakes = Mistakes::default();
    match spec.race_spec() {
        Ok(race) => check_race::check(&race, &mut mistakes),
        Err(_) => {
            let missing = format!("missing field `{}`", if spec.race.is_none() { "race" } else { "output" });
            return Err(to_error(&[explain(&missing, WHOLE_SPEC, &table)], chain));
        }
    }
    check_rubric::check(&spec, &mut mistakes);
    check_members::check(&spec, &mut mistakes);
    for mistake in &mut mistakes.0 {
        mistake.spans = mistake.paths.iter().filter_map(|path| layers::span_of(&table, path, mistake.in_key)).collect();
    }
    if mistakes.0.is_empty() { Ok(spec) } else { Err(to_error(&mistakes.0, chain)) }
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
