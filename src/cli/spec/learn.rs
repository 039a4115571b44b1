//! `racecheck spec learn`

use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use super::verify::say;
use crate::core::error::{Error, Result};
use crate::course::StoredClass;
use crate::engine::words::gist;
use crate::kinds::Spec;

/// Adds the class's answers to `[means]`, and leaves the rest of the file as it was written.
pub fn run(results: &Path, into: Option<&Path>) -> Result<()> {
    let class = StoredClass::open(results)?;
    let (meanings, settings) = (class.meanings(results)?, class.settings());
    if meanings.is_empty() {
        return say(&format!("No question about words has been answered in {}.", results.display()));
    }
    let name = &settings.spec;
    let own_file = (!settings.spec_is_built_in()).then(|| PathBuf::from(name));
    let path = into.map(Path::to_owned).or(own_file).ok_or_else(|| {
        Error::Input(format!("{name} is built in; name a file of your own with --into, such as --into ours.toml"))
    })?;
    let mut spec = DocumentMut::new();
    if path.exists() {
        Spec::load(&path.to_string_lossy())?;
        spec = std::fs::read_to_string(&path)?.parse().map_err(|error| Error::Input(format!("{error}")))?;
    } else {
        spec["extends"] = toml_edit::value(name);
    }
    let means = spec.entry("means").or_insert(toml_edit::table());
    for (words, meaning) in meanings.iter() {
        let mut keys = means.as_table_like().into_iter().flat_map(|table| table.iter().map(|(key, _)| key));
        let key = keys.find(|key| gist(key) == *words).unwrap_or(words).to_owned();
        drop(keys);
        means[&key] = toml_edit::value(meaning);
    }
    super::write(&path, spec.to_string())?;
    let path = path.display();
    say(&format!("Saved the answers under [means] in {path}. Grade with --spec {path}, and they are not asked again."))
}
