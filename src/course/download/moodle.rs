//! Moodle: `<Full Name>_<id>_assignsubmission_file`, as a folder or as the start of a file's name, with no times.

use std::sync::LazyLock;

use regex::Regex;

use super::{Files, ListedFile, Roster};

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|/)(?<name>[^/]*?)_(?<id>[0-9]+)_assignsubmission_[a-z]+(?:_/|/|_)(?<file>.*)$").unwrap()
});

pub fn read(listed: &[ListedFile], files: &Files) -> Option<Roster> {
    let mut roster = Roster::default();
    for file in listed {
        let Some(path) = PATH.captures(&file.path) else { continue };
        // Groups and participants are numbered apart, so one number may stand for one of each.
        let is_taken = roster.students.get(&path["id"]).is_some_and(|student| student.name != path["name"]);
        let id = if is_taken { format!("{} {}", &path["id"], &path["name"]) } else { path["id"].to_owned() };
        let attempt = roster.hand_in(&id, &path["name"], file, &path["file"]);
        if &path["file"] == "onlinetext.html" {
            attempt.comment = files.words_of_page(file.index);
        }
    }
    roster.if_most_of(listed)
}
