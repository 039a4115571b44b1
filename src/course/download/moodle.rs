//! Moodle: `<Full Name>_<id>_assignsubmission_file`, as a folder or as the start of a file's name, with no times.

use std::sync::LazyLock;

use regex::Regex;

use super::roster::Roster;
use crate::course::files::{Files, ListedFile};
use crate::course::student::Student;

/// The default group has no number.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|/)(?<name>[^/]*?)(?:_(?<id>[0-9]*))?_assignsubmission_[a-z]+(?:_/|/|_)(?<file>.*)$").unwrap()
});

pub fn read(listed: &[ListedFile], files: &Files) -> Option<Roster> {
    let mut roster = Roster::default();
    for file in listed {
        let Some(path) = PATH.captures(&file.path) else { continue };
        let (name, number) = (&path["name"], path.name("id").map_or("", |id| id.as_str()));
        // Groups and participants are numbered apart, so one number may stand for one of each.
        let is_taken = roster.students.get(number).is_some_and(|student| student.name != name);
        let id =
            if is_taken || number.is_empty() { format!("{number} {name}").trim().to_owned() } else { number.into() };
        if id.is_empty() {
            continue;
        }
        let attempt = roster.hand_in(&id, name, file, &path["file"]);
        if &path["file"] == "onlinetext.html" {
            attempt.comment = files.words_of_page(file.index);
        }
    }
    roster.if_most_of(listed)
}

/// An older Moodle gives each member of a team a copy of its work, under `<team>-<Full Name>`.
pub fn find_teams(students: &mut [Student]) {
    if students.iter().all(|student| student.name.contains('-')) {
        let teams =
            Vec::from_iter(students.iter().map(|one| students.iter().find_map(|other| shared_team(one, other))));
        students.iter_mut().zip(teams).for_each(|(student, team)| student.team = team);
    }
}

fn shared_team(one: &Student, other: &Student) -> Option<String> {
    let starts = one.name.rmatch_indices('-').map(|(at, _)| &one.name[..=at]);
    let mut starts = starts.filter(|_| one.id != other.id && one.stamp() == other.stamp());
    let (team, member) =
        starts.find(|start| other.name.starts_with(start)).map(|start| one.name.split_at(start.len()))?;
    // "Team-1-Ann" and "Team-2-Bo" start alike too, but what is left of them is no person's name.
    let is_person =
        !member.split(' ').next().unwrap_or_default().contains(|letter: char| letter.is_numeric() || letter == '-');
    is_person.then(|| team.trim_end_matches('-').to_owned())
}
