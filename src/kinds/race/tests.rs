//! Lets the tests of this kind read spec files, which belong to the layer above.

use super::RaceSpec;
use crate::core::error::Result;
use crate::kinds::Spec;

impl RaceSpec {
    pub fn load(name_or_path: &str) -> Result<RaceSpec> {
        Spec::load(name_or_path)?.race_spec()
    }
}
