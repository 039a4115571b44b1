//! Rules that read the source.

use super::Rule;

pub const RULES: &[&Rule] = &[];
