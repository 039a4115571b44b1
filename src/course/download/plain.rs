//! A plain folder, with a file, a folder or a zip for each student.

use std::collections::{BTreeMap, BTreeSet};

use super::roster::{Roster, may_be_program};
use crate::course::files::ListedFile;
use crate::engine::source::Sought;

/// An instructor's own files, by extension or by name.
const NOT_HANDED_IN: [&str; 11] =
    ["csv", "tsv", "xls", "xlsx", "ods", "toml", "md", "json", "readme", "notes", "instructions"];
/// Folders that show their parent to be one project.
const PROJECT_PARTS: [&str; 5] = ["src", "bin", "out", "build", "target"];

/// Also returns the folder that holds the students' entries.
pub fn read(listed: &[ListedFile], sought: &Sought) -> Result<(Roster, String), String> {
    if !listed.iter().any(|file| may_be_program(&file.path)) {
        return Err("it holds no .java or .zip file".into());
    }
    let mut top = String::new();
    while let Some(wrapper) = wrapper(listed, &top, sought) {
        top = wrapper;
    }
    let mut roster = Roster::default();
    let mut origins: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for file in listed {
        let Some(path) = file.path.strip_prefix(&top) else { continue };
        let (origin, id, saved_as) = match path.split_once('/') {
            Some((folder, rest)) => (folder, folder, rest),
            None if is_instructors(path) => continue,
            None => (path, stem(path), path),
        };
        if !id.is_empty() && !id.starts_with('.') {
            roster.hand_in(id, id, file, saved_as);
            origins.entry(id).or_default().insert(origin);
        }
    }
    match Vec::from_iter(origins.keys())[..] {
        [] => return Err("it has no file, folder or zip for any student".into()),
        [id] if id.starts_with("gradebook_") || id.starts_with("submissions") => {
            return Err(format!("name the download in it, {id}, instead"));
        }
        ref ids if ids.iter().all(|id| is_project_part(id, sought)) => {
            return Err("it is one program; grade that with `racecheck check`".into());
        }
        ref ids
            if ids.len() > 1
                && ids.iter().all(|id| unnumbered(id) == unnumbered(ids[0]))
                && is_project_part(unnumbered(ids[0]), sought) =>
        {
            return Err("its files do not say whose they are, as in a zip of a Google Classroom folder; \
                        put each student's work in a folder named after them"
                .into());
        }
        _ => {}
    }
    for (id, origins) in origins.into_iter().filter(|(_, origins)| origins.len() > 1) {
        let origins = Vec::from_iter(origins).join(" and ");
        roster.student(id, id).attempts[0].doubts.push(format!("{origins} were taken as one submission."));
    }
    Ok((roster, top))
}

/// The one folder below `top`, if it holds the class rather than one student's work.
fn wrapper(listed: &[ListedFile], top: &str, sought: &Sought) -> Option<String> {
    let children = |folder: &str| -> BTreeSet<&str> {
        let names = listed.iter().filter_map(|file| file.path.strip_prefix(folder)?.split_inclusive('/').next());
        names.filter(|name| !name.starts_with('.') && !is_instructors(name)).collect()
    };
    let [only] = Vec::from_iter(children(top))[..] else { return None };
    let folder = format!("{top}{}/", only.strip_suffix('/')?);
    let inside = children(&folder);
    let is_project = inside.iter().any(|name| is_project_part(stem(name.trim_end_matches('/')), sought));
    (!is_project && (inside.len() > 1 || wrapper(listed, &folder, sought).is_some())).then_some(folder)
}

fn is_project_part(name: &str, sought: &Sought) -> bool {
    PROJECT_PARTS.contains(&name) || sought.class.as_ref().is_some_and(|class| class.name == name)
}

/// Without the `(2)` that tells files of one name apart.
fn unnumbered(name: &str) -> &str {
    name.rsplit_once('(').filter(|_| name.ends_with(')')).map_or(name, |(name, _)| name.trim_end())
}

fn is_instructors(name: &str) -> bool {
    let name = name.to_lowercase();
    let own = |part: Option<&str>| part.is_some_and(|part| NOT_HANDED_IN.contains(&part));
    !may_be_program(&name) && (own(name.split('.').next()) || own(name.rsplit('.').next()))
}

/// Without its extension, or both of `.java.txt` and `.tar.gz`. Other dots are part of a user name.
pub fn stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    match stem.rsplit_once('.') {
        Some((inner, extension)) if ["java", "tar"].contains(&extension.to_lowercase().as_str()) => inner,
        _ => stem,
    }
}
