//! The report for scripts.

use serde::Serialize;

use super::Report;

pub fn render(report: &Report) -> String {
    pretty(report)
}

pub(super) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports have only strings as keys") + "\n"
}
