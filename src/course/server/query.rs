//! What an address says besides its filter.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PageQuery {
    pub id: String,
    /// These four count from 1.
    pub attempt: Option<usize>,
    pub page: Option<usize>,
    pub pair: usize,
    pub file: usize,
    pub scenario: String,
}
