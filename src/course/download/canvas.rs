//! Canvas: `<lastfirst>[_LATE]_<user id>_<attachment id>_<file>`, with no times.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::roster::{NameHints, Roster};
use crate::course::files::{AttemptFiles, Files, ListedFile};
use crate::course::student::{Lateness, StudentAttempt};
use crate::engine::source::tokens::{TokenKind, tokens};

const MAX_SOURCE_BYTES: u64 = 1 << 19;

static ANONYMOUS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?<late>LATE_)?anon_(?<id>[[:alnum:]]+)_(?<upload>[0-9]+)_(?<file>.+)$").unwrap());
static REPEAT_MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:-[0-9]+)+(\.[^.]*)?$").unwrap());

/// The uploads of one file, by attachment id, and whether each was late.
type Versions = BTreeMap<u64, (ListedFile, bool)>;

#[derive(Default)]
struct CanvasFileName {
    owner: String,
    late: bool,
    id: String,
    upload: u64,
    file: String,
}

pub fn read(listed: &[ListedFile], files: &Files, clues: &NameHints) -> Option<Roster> {
    let mut roster = Roster::default();
    let mut uploads: BTreeMap<String, BTreeMap<_, Versions>> = BTreeMap::new();
    let mut typed = BTreeMap::new();
    for file in listed {
        let hidden = anonymous(file.file_name());
        roster.anonymous |= hidden.is_some();
        let Some(name) = hidden.or_else(|| named(file.file_name(), clues)) else { continue };
        // Several people under one id: the numbers are something else, such as a date.
        if roster.students.get(&name.id).is_some_and(|student| student.name != name.owner) {
            return None;
        }
        roster.student(&name.id, &name.owner);
        roster.claimed.insert(file.index);
        if name.file == "text.html" {
            typed.insert(name.id.clone(), files.words_of_page(file.index));
        }
        // `Ex7-28.java` and `Ex7-29.java` look like two versions of one file, but for what they declare.
        let original = (REPEAT_MARK.replace(&name.file, "$1").into_owned(), first_class(file, files));
        let versions = uploads.entry(name.id).or_default().entry(original).or_default();
        versions.insert(name.upload, (file.renamed(&name.file), name.late));
    }
    for (id, files) in uploads {
        let (versions, comment) = (Vec::from_iter(files.into_values()), typed.remove(&id).unwrap_or_default());
        let attempts = 0..versions.iter().map(Versions::len).max().unwrap_or(0);
        let attempt = |number| StudentAttempt { comment: comment.clone(), ..attempt(&versions, number) };
        roster.student(&id, "").attempts = attempts.map(attempt).collect();
    }
    roster.if_most_of(listed)
}

fn anonymous(name: &str) -> Option<CanvasFileName> {
    let parts = ANONYMOUS.captures(name)?;
    let (id, file, upload) = (parts["id"].to_owned(), parts["file"].to_owned(), parts["upload"].parse().unwrap_or(0));
    Some(CanvasFileName { late: parts.name("late").is_some(), id, upload, file, ..CanvasFileName::default() })
}

/// A group's name may end in a number, and a file's may start with one, so the id can stand in several places.
fn named(name: &str, clues: &NameHints) -> Option<CanvasFileName> {
    let parts: Vec<&str> = name.split('_').collect();
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let reading = |at: usize| {
        let (upload, file) = match parts[at + 1..] {
            [typed @ ("text.html" | "link.html")] => (0, typed.to_owned()),
            [upload, ref file @ ..] if is_number(upload) && !file.is_empty() => (upload.parse().ok()?, file.join("_")),
            _ => return None,
        };
        let late = at > 1 && parts[at - 1].eq_ignore_ascii_case("late");
        Some(CanvasFileName {
            owner: parts[..at - usize::from(late)].join("_"),
            late,
            id: parts[at].to_owned(),
            upload,
            file,
        })
    };
    let readings = (1..parts.len()).filter(|at| is_number(parts[*at])).filter_map(reading);
    readings.rev().max_by_key(|name| (clues.knows(&name.id), name.late, name.id.len() > 2))
}

fn first_class(file: &ListedFile, files: &Files) -> Option<String> {
    let is_source = file.path.to_lowercase().contains(".java");
    let bytes = is_source.then(|| files.read(file.index, MAX_SOURCE_BYTES).ok())??;
    let text = String::from_utf8_lossy(&bytes);
    let mut after_keyword = tokens(&text).skip_while(|token| token.text != "class");
    after_keyword.find(|token| token.kind == TokenKind::Name).map(|token| token.text.to_owned())
}

/// Takes that version of each file, or its last.
fn attempt(files: &[Versions], number: usize) -> StudentAttempt {
    let chosen = || files.iter().filter_map(|versions| versions.iter().take(number + 1).next_back());
    StudentAttempt {
        lateness: if chosen().any(|(_, (_, late))| *late) { Lateness::Marked } else { Lateness::Unmarked },
        handed: AttemptFiles::of(chosen().map(|(_, (file, _))| file.clone())),
        sequence: chosen().map(|(upload, _)| *upload).max().filter(|upload| *upload > 0),
        ..StudentAttempt::default()
    }
}
