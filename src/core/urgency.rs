//! The order in which faults are best fixed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Earlier ones come first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Urgency {
    Compiling,
    /// The program does not start, or does not come to its end.
    Stops,
    /// Other parts depend on this one, and cannot be seen to work until it does.
    Hides,
    #[default]
    Behaviour,
    Wording,
    Form,
    Comments,
}
