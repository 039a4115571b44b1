//! Works out whose files are whose in a class download.

mod blackboard;
mod canvas;
mod files;
mod moodle;
mod plain;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use jiff::civil::DateTime;

use self::files::{Files, Listed};
use super::words::loose_id;
use crate::core::error::{Error, Result};
use crate::engine::submission::Entry;
use crate::kinds::Spec;

const MAX_ATTEMPT_MB: u64 = 100;
const MAX_ATTEMPT_FILES: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Blackboard,
    Canvas,
    Moodle,
    Plain,
}

pub struct Download {
    pub platform: Platform,
    /// The assignments' titles, where the platform gives them.
    pub assignments: BTreeSet<String>,
    /// Sorted by id.
    pub students: Vec<Student>,
    /// Files that belong to nobody.
    pub strays: Vec<String>,
    files: Files,
}

#[derive(Default)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// Oldest first. Only a student who is not in the download has none.
    pub attempts: Vec<Attempt>,
}

#[derive(Default)]
pub struct Attempt {
    /// On the LMS's wall clock.
    pub submitted: Option<DateTime>,
    /// The platform calls it late, without saying by how much.
    pub marked_late: bool,
    /// What a person should know about it.
    pub doubts: Vec<String>,
    files: Vec<Listed>,
}

/// Looks students up by id.
pub struct Students<'a>(HashMap<String, Vec<&'a Student>>);

/// What one platform's reader made of the files.
#[derive(Default)]
struct Roster {
    students: BTreeMap<String, Student>,
    assignments: BTreeSet<String>,
    claimed: HashSet<usize>,
}

impl Download {
    pub fn open(path: &Path, spec: &Spec) -> Result<Download> {
        let (files, listed) = Files::open(path)?;
        let no_class = |why: &str| Error::Input(format!("{} is no class: {why}", path.display()));
        let known = (blackboard::read(&listed, &files).map(|roster| (Platform::Blackboard, roster)))
            .or_else(|| moodle::read(&listed).map(|roster| (Platform::Moodle, roster)))
            .or_else(|| canvas::read(&listed).map(|roster| (Platform::Canvas, roster)));
        let (platform, roster) = match known {
            Some(known) => known,
            None => (Platform::Plain, plain::read(&listed, spec).map_err(|why| no_class(&why))?),
        };
        let strays = listed.into_iter().filter(|file| !file.is_folder() && !roster.claimed.contains(&file.index));
        Ok(Download {
            platform,
            strays: strays.map(|file| file.path).collect(),
            assignments: roster.assignments,
            students: roster.students.into_values().collect(),
            files,
        })
    }

    /// An attempt's files, and a sentence for each that had to be left out.
    pub fn read(&self, attempt: &Attempt) -> (Vec<Entry>, Vec<String>) {
        if attempt.files.len() > MAX_ATTEMPT_FILES {
            return (Vec::new(), vec![format!("It is over the limit of {MAX_ATTEMPT_FILES} files.")]);
        }
        // Sources come first, so that a video beside them cannot use up the room.
        let mut files: Vec<&Listed> = attempt.files.iter().collect();
        files.sort_by_key(|file| !file.path.to_lowercase().contains(".java"));
        let (mut entries, mut left_out, mut room) = (Vec::new(), Vec::new(), MAX_ATTEMPT_MB << 20);
        for file in files {
            match self.files.read(file.index, room + 1) {
                Ok(bytes) if bytes.len() as u64 > room => {
                    let path = &file.path;
                    left_out
                        .push(format!("It passes the limit of {MAX_ATTEMPT_MB} MB at {path}; the rest was not read."));
                    break;
                }
                Ok(bytes) => {
                    room -= bytes.len() as u64;
                    entries.push(Entry { path: file.path.clone(), bytes });
                }
                Err(error) => left_out.push(format!("{} was not read: {error}.", file.path)),
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        (entries, left_out)
    }
}

impl<'a> Students<'a> {
    pub fn new(students: &'a [Student]) -> Self {
        let mut by_id: HashMap<_, Vec<_>> = HashMap::new();
        students.iter().for_each(|student| by_id.entry(loose_id(&student.id)).or_default().push(student));
        Students(by_id)
    }

    /// The student with that very id, or the only one whose id a spreadsheet could have changed into it.
    pub fn find(&self, id: &str) -> Option<&'a Student> {
        match &self.0.get(&loose_id(id))?[..] {
            [only] => Some(only),
            several => several.iter().copied().find(|student| student.id == id),
        }
    }
}

impl Platform {
    pub fn download(self) -> &'static str {
        match self {
            Platform::Blackboard => "a Blackboard download",
            Platform::Canvas => "a Canvas download",
            Platform::Moodle => "a Moodle download",
            Platform::Plain => "a plain folder",
        }
    }
}

impl Roster {
    fn student(&mut self, id: &str, name: &str) -> &mut Student {
        let student = self.students.entry(id.to_owned()).or_default();
        id.clone_into(&mut student.id);
        if !name.is_empty() {
            name.clone_into(&mut student.name);
        }
        student
    }

    /// Adds a file, under the name that its student gave it, where a platform has one attempt each.
    fn hand_in(&mut self, id: &str, name: &str, file: &Listed, saved_as: &str) -> &mut Attempt {
        self.claimed.insert(file.index);
        let attempts = &mut self.student(id, name).attempts;
        attempts.resize_with(1, Attempt::default);
        if !file.is_folder() {
            attempts[0].files.push(file.renamed(saved_as));
        }
        &mut attempts[0]
    }

    /// A few names that happen to fit a platform's pattern do not make its download.
    fn if_most_of(self, listed: &[Listed]) -> Option<Roster> {
        let programs = listed.iter().filter(|file| plain::may_be_program(&file.path));
        let (own, other): (Vec<_>, Vec<_>) = programs.partition(|file| self.claimed.contains(&file.index));
        (!self.students.is_empty() && (other.is_empty() || own.len() > other.len())).then_some(self)
    }
}

#[cfg(test)]
mod tests;
