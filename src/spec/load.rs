//! Finds a spec by name or path.

use super::Spec;
use crate::error::{Error, Result};

const BUILT_IN: [(&str, &str); 2] =
    [("csc221", include_str!("../../spec/csc221.toml")), ("deitel", include_str!("../../spec/deitel.toml"))];

impl Spec {
    pub const DEFAULT: &str = BUILT_IN[0].0;

    pub fn load(name_or_path: &str) -> Result<Spec> {
        let text = match BUILT_IN.iter().find(|(name, _)| *name == name_or_path) {
            Some((_, text)) => (*text).to_owned(),
            None => std::fs::read_to_string(name_or_path)
                .map_err(|error| Error::Input(format!("cannot read the spec {name_or_path}: {error}")))?,
        };
        toml::from_str(&text).map_err(|error| Error::Input(format!("{name_or_path}: {error}")))
    }
}
