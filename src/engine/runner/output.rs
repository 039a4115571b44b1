//! Cuts output into lines as a terminal would show them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::engine::verdict::{Sighted, Witness};

/// A form feed clears the screen, so what follows it begins a line too.
pub const LINE_ENDS: [char; 3] = ['\n', '\r', '\x0c'];

/// Splits at `\n`, `\r\n`, a bare `\r`, a form feed and an escape that clears the screen. Each line comes with its
/// offset and its number.
pub fn lines(output: &str) -> impl Iterator<Item = (usize, u32, &str)> {
    // Editors count line feeds, unless the file has none.
    let counted = if output.contains('\n') { '\n' } else { '\r' };
    let (mut next, has_escapes) = ((0, 1), output.contains('\x1b'));
    let pieces = output.split_inclusive('\n').flat_map(|line| line.split_inclusive('\r'));
    let pieces = pieces.flat_map(|line| line.split_inclusive('\x0c')).flat_map(move |line| {
        let clearing = has_escapes.then(|| line.split_inclusive(CLEAR_SCREEN));
        clearing.into_iter().flatten().chain((!has_escapes).then_some(line))
    });
    pieces.filter_map(move |piece| {
        let (start, number) = next;
        next = (start + piece.len(), number + u32::from(piece.ends_with(counted)));
        // A terminal turns "\r\n" into "\r\r\n", which is still one line end.
        let rest_of_line_end = matches!(piece, "\n" | "\r") && output[..start].ends_with('\r');
        let text = piece.trim_end_matches(LINE_ENDS);
        let only_clears =
            (piece.ends_with('\x0c') || piece.ends_with(CLEAR_SCREEN)) && without_escapes(text).is_empty();
        (!rest_of_line_end && !only_clears).then_some((start, number, text))
    })
}

const CLEAR_SCREEN: &str = "\x1b[2J";

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])?").expect("a valid pattern")
});

/// Those that are no part of a colour or a cursor movement, with their offsets.
pub fn visible_chars(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escapes = text.contains('\x1b').then(|| ESCAPE.find_iter(text)).into_iter().flatten().peekable();
    text.char_indices().filter(move |(at, _)| {
        escapes.next_if(|escape| escape.end() <= *at);
        escapes.peek().is_none_or(|escape| *at < escape.start())
    })
}

/// Without colours and cursor movements.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { ESCAPE.replace_all(text, "") } else { Cow::Borrowed(text) }
}

/// For output that did not come through the probe: a command's, or a file that was handed in.
pub fn recorded(output: &str) -> Witness {
    Witness::new(Sighted::Output { bytes: output.len() })
}
