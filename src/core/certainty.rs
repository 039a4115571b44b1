//! How sure a finding is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// Read in the source, or seen in a run that the program can make.
    #[default]
    Proven,
    /// Shown by statistics, with under 1 false alarm in 10,000 gradings.
    Tested,
}
