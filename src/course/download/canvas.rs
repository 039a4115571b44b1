//! Canvas: `<lastfirst>[_LATE]_<user id>_<attachment id>_<file>`, with no times.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Attempt, Listed, Roster};

static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let upload = r"(?:(?<upload>[0-9]+)_(?<file>.+)|(?<typed>text|link)\.html)";
    Regex::new(&format!(r"^(?<name>[^0-9]*?|[^_]*)_(?<late>(?i:late)_)?(?<id>[0-9]+)_{upload}$")).unwrap()
});
static ANONYMOUS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?<late>LATE_)?anon_(?<id>[[:alnum:]]+)_(?<upload>[0-9]+)_(?<file>.+)$").unwrap());
static REPEAT_MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:-[0-9]+)+(\.[^.]*)?$").unwrap());

/// The uploads of one file, by attachment id, and whether each was late.
type Versions = BTreeMap<u64, (Listed, bool)>;

pub fn read(listed: &[Listed]) -> Option<Roster> {
    let mut roster = Roster::default();
    let mut uploads: BTreeMap<String, BTreeMap<String, Versions>> = BTreeMap::new();
    for file in listed {
        let Some(name) = ANONYMOUS.captures(file.file_name()).or_else(|| NAMED.captures(file.file_name())) else {
            continue;
        };
        let part = |part| name.name(part).map_or("", |text| text.as_str());
        // Several people under one id: the numbers are something else, such as a date.
        if roster.students.get(part("id")).is_some_and(|student| student.name != part("name")) {
            return None;
        }
        roster.student(part("id"), part("name"));
        roster.claimed.insert(file.index);
        let saved_as = name.name("file").map_or_else(|| format!("{}.html", part("typed")), |file| file.as_str().into());
        let first_name = REPEAT_MARK.replace(&saved_as, "$1").into_owned();
        let versions = uploads.entry(part("id").to_owned()).or_default().entry(first_name).or_default();
        versions.insert(part("upload").parse().unwrap_or(0), (file.renamed(&saved_as), !part("late").is_empty()));
    }
    for (id, files) in uploads {
        let attempts = files.values().map(Versions::len).max().unwrap_or(0);
        roster.student(&id, "").attempts = (0..attempts).map(|number| attempt(&files, number)).collect();
    }
    roster.if_most_of(listed)
}

/// Takes that version of each file, or its last.
fn attempt(files: &BTreeMap<String, Versions>, number: usize) -> Attempt {
    let chosen = || files.values().filter_map(|versions| versions.values().take(number + 1).next_back());
    Attempt {
        marked_late: chosen().any(|(_, late)| *late),
        files: chosen().map(|(file, _)| file.clone()).collect(),
        ..Attempt::default()
    }
}
