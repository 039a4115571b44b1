//! Moodle: `<Full Name>_<id>_assignsubmission_file`, as a folder or as the start of a file's name, with no times.

use std::sync::LazyLock;

use regex::Regex;

use super::{Listed, Roster};

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|/)(?<name>[^/]*?)_(?<id>[0-9]+)_assignsubmission_[a-z]+(?:_/|/|_)(?<file>.*)$").unwrap()
});

pub fn read(listed: &[Listed]) -> Option<Roster> {
    let mut roster = Roster::default();
    for file in listed {
        if let Some(path) = PATH.captures(&file.path) {
            roster.hand_in(&path["id"], &path["name"], file, &path["file"]);
        }
    }
    roster.if_most_of(listed)
}
