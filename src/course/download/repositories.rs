//! One repository for each student, named `<assignment>-<login>`. Only its files are read: `git` is never run.

use std::collections::BTreeMap;
use std::path::Path;

use super::logins::Logins;
use super::roster::{NameHints, Platform, Roster, file_name};
use crate::core::error::Result;
use crate::course::files::{Files, ListedFile};
use crate::course::words::loose_id;

const ROSTER: &str = "classroom_roster.csv";
const MAX_ROSTER_BYTES: u64 = 1 << 24;

/// Takes the assignment's name off the front of each student's, if the folders of `top` are repositories.
pub fn rename(
    mut roster: Roster,
    top: &str,
    path: &Path,
    (listed, files): (&[ListedFile], &Files),
    clues: &NameHints,
) -> Result<(Platform, Roster)> {
    let beside = listed.iter().find(|file| file.file_name() == ROSTER && !roster.claimed.contains(&file.index));
    let mut own = None;
    if let Some(file) = beside.filter(|_| clues.logins.is_none()) {
        own = Some(Logins::parse(file.path.clone(), files.read(file.index, MAX_ROSTER_BYTES)?)?);
        roster.claimed.insert(file.index);
    }
    let logins = clues.logins.or(own.as_ref());
    let person = |login: &str| logins.and_then(|logins| logins.0.get(&loose_id(login)));
    let folder = top.trim_end_matches('/').rsplit('/').next().filter(|name| !name.is_empty());
    let folder = folder.map_or_else(|| file_name(path), String::from);
    let is_cloned = |id: &str| path.join(top).join(id).join(".git").symlink_metadata().is_ok();
    let prefix = prefix(&roster, &folder, |id| clues.knows(id) || person(id).is_some(), is_cloned);
    if prefix.is_empty() && logins.is_none() {
        return Ok((Platform::Plain, roster));
    }
    let taken = Vec::from_iter(roster.students.keys().cloned());
    for (repository, mut student) in std::mem::take(&mut roster.students) {
        let login = repository.strip_prefix(&prefix).filter(|login| !login.is_empty());
        student.id = login.filter(|login| taken.iter().all(|id| id != login)).unwrap_or(&repository).to_owned();
        student.name.clone_from(&student.id);
        student.add_alias(&repository);
        if let Some((identifier, name)) = person(&student.id) {
            student.add_alias(identifier);
            // The name on an account is whatever its owner typed, so the instructor's own word for them comes first.
            let is_name = identifier.contains([' ', ',']);
            student.name.clone_from(if is_name || name.is_empty() { identifier } else { name });
        }
        roster.students.insert(student.id.clone(), student);
    }
    Ok((Platform::Repositories, roster))
}

/// Both the assignment's name and a login may hold hyphens, so what most names start with is only a candidate.
fn prefix(roster: &Roster, folder: &str, is_known: impl Fn(&str) -> bool, is_cloned: impl Fn(&str) -> bool) -> String {
    let ids = || roster.students.keys();
    let mut starts: BTreeMap<&str, usize> = BTreeMap::new();
    for id in ids() {
        id.match_indices(['-', '_']).for_each(|(at, _)| *starts.entry(&id[..=at]).or_default() += 1);
    }
    starts.retain(|_, sharers| *sharers * 2 > ids().len());
    let known = |start: &&str| ids().filter_map(|id| id.strip_prefix(start)).filter(|rest| is_known(rest)).count();
    let by_ids = starts.keys().copied().chain([""]).max_by_key(known).filter(|start| known(start) > 0);
    let by_folder = || starts.keys().copied().find(|start| folder.strip_prefix(start) == Some("submissions"));
    let are_clones = || ids().len() > 1 && ids().all(|id| is_cloned(id));
    let shared_by_all = || starts.iter().rfind(|(_, sharers)| **sharers == ids().len()).map(|(start, _)| *start);
    by_ids.or_else(by_folder).or_else(|| shared_by_all().filter(|_| are_clones())).unwrap_or_default().to_owned()
}
