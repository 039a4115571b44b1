//! Cuts output into lines as a terminal would show them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::engine::verdict::{Sighted, Witness};

/// Splits at `\n`, `\r\n` and a bare `\r`. Each line comes with its offset and its number.
pub fn lines(output: &str) -> impl Iterator<Item = (usize, u32, &str)> {
    // Editors count line feeds, unless the file has none.
    let counted = if output.contains('\n') { '\n' } else { '\r' };
    let mut next = (0, 1);
    output.split_inclusive('\n').flat_map(|line| line.split_inclusive('\r')).filter_map(move |piece| {
        let (start, number) = next;
        next = (start + piece.len(), number + u32::from(piece.ends_with(counted)));
        // A terminal turns "\r\n" into "\r\r\n", which is still one line end.
        let rest_of_line_end = matches!(piece, "\n" | "\r") && output[..start].ends_with('\r');
        (!rest_of_line_end).then(|| (start, number, piece.trim_end_matches(['\r', '\n'])))
    })
}

/// Without colours and cursor movements.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])?").expect("a valid pattern")
    });
    if text.contains('\x1b') { ESCAPE.replace_all(text, "") } else { Cow::Borrowed(text) }
}

/// For output that did not come through the probe: a command's, or a file that was handed in.
pub fn recorded(output: &str) -> Witness {
    Witness::new(Sighted::Output { bytes: output.len() })
}
