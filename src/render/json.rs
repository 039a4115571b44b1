//! The report for scripts.

use serde::Serialize;

use super::Report;
use super::layout::is_printable;

pub fn render(report: &Report) -> String {
    pretty(report)
}

/// Escapes more than JSON needs, since it is also printed to terminals and CI logs. The values do not change.
pub(super) fn pretty(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("reports have only strings as keys");
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_printable(character) {
            escaped.push(character);
        } else {
            escaped += &format!("\\u{:04x}", u32::from(character));
        }
    }
    escaped.replace("##[", "##\\u005b") + "\n"
}
