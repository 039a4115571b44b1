//! Rules for the wording of the output.

use super::Rule;

pub const RULES: &[&Rule] = &[];
