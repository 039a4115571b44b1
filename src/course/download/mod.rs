//! Works out whose files are whose in a class download.

mod blackboard;
mod brightspace;
mod canvas;
mod files;
mod merge;
mod moodle;
mod plain;
mod repositories;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::files::AttemptFiles;
use self::files::{Files, ListedFile};
pub use self::repositories::Logins;
use super::dates;
use super::student::{Student, StudentAttempt};
use super::words::{digest, loose_id};
use crate::core::error::{Error, Result};
use crate::engine::source::Sought;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Blackboard,
    Brightspace,
    Canvas,
    Moodle,
    Repositories,
    #[default]
    Plain,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Download {
    pub platform: Platform,
    /// The assignments' titles, where the platform gives them.
    pub assignments: BTreeSet<String>,
    /// Sorted by id.
    pub students: Vec<Student>,
    /// Files that belong to nobody.
    pub strays: Vec<String>,
    /// The platform hides who is who.
    pub anonymous: bool,
}

/// What helps to read names that could be read in several ways.
pub struct NameHints<'a> {
    pub sought: &'a Sought,
    /// Whatever a gradebook or an earlier run has that may be an id, as [`loose_id`] gives it.
    pub ids: &'a HashSet<String>,
    pub logins: Option<&'a Logins>,
}

/// What one platform's reader made of the files.
#[derive(Default)]
struct Roster {
    students: BTreeMap<String, Student>,
    assignments: BTreeSet<String>,
    claimed: HashSet<usize>,
    anonymous: bool,
}

impl Download {
    pub fn open(path: &Path, clues: &NameHints) -> Result<Download> {
        let (files, listed) = Files::open(path)?;
        let no_class = |why: &str| Error::Input(format!("{} is no class: {why}", path.display()));
        let (platform, roster) = match of_a_platform(&listed, &files, clues) {
            Some(known) => known,
            None => {
                let (roster, top) = plain::read(&listed, clues.sought).map_err(|why| no_class(&why))?;
                repositories::rename(roster, &top, path, (&listed, &files), clues)?
            }
        };
        Ok(roster.finish(platform, path, files, listed))
    }

    /// As [`Download::open`], for a platform's files only, of which there may be a single one.
    pub fn open_if_of_a_platform(path: &Path, clues: &NameHints) -> Result<Option<Download>> {
        let (files, listed) = Files::open_any(path)?;
        let own = ListedFile { path: file_name(path), index: 0 };
        if path.is_file()
            && let Some((platform, roster)) = of_a_platform(&[own], &Files::single(path), clues)
        {
            return Ok(Some(roster.finish(platform, path, Files::single(path), Vec::new())));
        }
        Ok(of_a_platform(&listed, &files, clues).map(|(platform, roster)| roster.finish(platform, path, files, listed)))
    }

    /// A file, folder or zip that is all one student's work.
    pub fn of_one(path: &Path, id: &str) -> Result<Download> {
        let (files, listed) = if path.is_file() {
            (Files::single(path), vec![ListedFile { path: file_name(path), index: 0 }])
        } else {
            Files::open(path)?
        };
        let mut roster = Roster::default();
        roster.student(id, "").attempts.push(StudentAttempt::default());
        for file in &listed {
            roster.hand_in(id, "", file, &file.path);
        }
        Ok(roster.finish(Platform::Plain, path, files, listed))
    }

    /// The student's name, if a person named the file after them.
    pub fn stem(file_name: &str) -> &str {
        plain::stem(file_name)
    }

    /// Whether what passed for students are the classes of one program: each file declares the class that it is named for.
    pub fn is_one_program(&self) -> bool {
        let declares_itself = |student: &Student| {
            let entries = student.attempts.iter().flat_map(|attempt| attempt.handed.read().0);
            let own = entries.filter(|entry| plain::stem(&entry.path) == student.id);
            own.into_iter()
                .any(|entry| String::from_utf8_lossy(&entry.bytes).contains(&format!("class {}", student.id)))
        };
        self.students.iter().any(declares_itself)
    }

    pub fn sort(&mut self) {
        self.students.sort_by(|a, b| a.id.cmp(&b.id));
    }
}

fn of_a_platform(listed: &[ListedFile], files: &Files, clues: &NameHints) -> Option<(Platform, Roster)> {
    (blackboard::read(listed, files).map(|roster| (Platform::Blackboard, roster)))
        .or_else(|| moodle::read(listed, files).map(|roster| (Platform::Moodle, roster)))
        .or_else(|| brightspace::read(listed, files).map(|roster| (Platform::Brightspace, roster)))
        .or_else(|| canvas::read(listed, files, clues).map(|roster| (Platform::Canvas, roster)))
}

fn file_name(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl NameHints<'_> {
    fn knows(&self, id: &str) -> bool {
        self.ids.contains(&loose_id(id))
    }
}

impl Platform {
    pub fn download(self) -> &'static str {
        match self {
            Platform::Blackboard => "a Blackboard download",
            Platform::Brightspace => "a Brightspace download",
            Platform::Canvas => "a Canvas download",
            Platform::Moodle => "a Moodle download",
            Platform::Repositories => "a folder of repositories",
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
    fn hand_in(&mut self, id: &str, name: &str, file: &ListedFile, saved_as: &str) -> &mut StudentAttempt {
        self.claimed.insert(file.index);
        let attempts = &mut self.student(id, name).attempts;
        attempts.resize_with(1, StudentAttempt::default);
        if !file.is_folder() {
            attempts[0].handed.files.push(file.renamed(saved_as));
        }
        &mut attempts[0]
    }

    /// A few names that happen to fit a platform's pattern do not make its download.
    fn if_most_of(self, listed: &[ListedFile]) -> Option<Roster> {
        let programs = listed.iter().filter(|file| plain::may_be_program(&file.path));
        let (own, other): (Vec<_>, Vec<_>) = programs.partition(|file| self.claimed.contains(&file.index));
        let is_most = other.is_empty() || own.len() > other.len();
        if !is_most && !own.is_empty() {
            tracing::debug!(fitting = own.len(), others = other.len(), "too few names fit a platform's pattern");
        }
        (!self.students.is_empty() && is_most).then_some(self)
    }

    fn finish(self, platform: Platform, path: &Path, files: Files, listed: Vec<ListedFile>) -> Download {
        let strays = listed.into_iter().filter(|file| !file.is_folder() && !self.claimed.contains(&file.index));
        let strays: Vec<String> = strays.map(|file| file.path).collect();
        let (count, layout) = (self.students.len(), platform.download());
        tracing::debug!(students = count, files_of_nobody = strays.len(), "read {} as {layout}", path.display());
        let (mut students, files) = (Vec::from_iter(self.students.into_values()), Arc::new(files));
        for attempt in students.iter_mut().flat_map(|student| &mut student.attempts) {
            attempt.handed.source = Some(files.clone());
            attempt.origin = file_name(path);
            attempt.restamp();
        }
        Download { platform, strays, assignments: self.assignments, students, anonymous: self.anonymous }
    }
}

impl StudentAttempt {
    /// The stamp starts with a letter, so that no spreadsheet takes it for a number.
    pub fn restamp(&mut self) {
        let time = self.submitted.map(dates::show).unwrap_or_default();
        let files = self.handed.read().0.into_iter().map(|entry| entry.bytes);
        self.stamp = format!("s{}", &digest(files.chain([time.into_bytes()]))[..10]);
    }
}

#[cfg(test)]
mod tests;
