//! The class and the members that an assignment requires.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub name: String,
    pub track_constant: Option<String>,
    pub limit_constant: Option<String>,
    #[serde(default)]
    pub step_comments: usize,
    #[serde(default)]
    pub methods: IndexMap<String, RequiredMethod>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequiredMethod {
    /// `random`, `draw` or a racer's id.
    pub does: String,
    pub item: String,
}
