//! What each platform's reader is given, and what it makes of the files.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::logins::Logins;
use crate::course::files::ListedFile;
use crate::course::student::{Student, StudentAttempt};
use crate::course::words::loose_id;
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

/// What helps to read names that could be read in several ways.
pub struct NameHints<'a> {
    pub sought: &'a Sought,
    /// Whatever a gradebook or an earlier run has that may be an id, as [`loose_id`] gives it.
    pub ids: &'a HashSet<String>,
    pub logins: Option<&'a Logins>,
}

/// What one platform's reader made of the files.
#[derive(Default)]
pub struct Roster {
    pub students: BTreeMap<String, Student>,
    pub assignments: BTreeSet<String>,
    pub claimed: HashSet<usize>,
    pub anonymous: bool,
}

impl NameHints<'_> {
    pub fn knows(&self, id: &str) -> bool {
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
    pub fn student(&mut self, id: &str, name: &str) -> &mut Student {
        let student = self.students.entry(id.to_owned()).or_default();
        id.clone_into(&mut student.id);
        if !name.is_empty() {
            name.clone_into(&mut student.name);
        }
        student
    }

    /// Adds a file, under the name that its student gave it, where a platform has one attempt each.
    pub fn hand_in(&mut self, id: &str, name: &str, file: &ListedFile, saved_as: &str) -> &mut StudentAttempt {
        self.claimed.insert(file.index);
        let attempts = &mut self.student(id, name).attempts;
        attempts.resize_with(1, StudentAttempt::default);
        if !file.is_folder() {
            attempts[0].handed.files.push(file.renamed(saved_as));
        }
        &mut attempts[0]
    }

    /// A few names that happen to fit a platform's pattern do not make its download.
    pub fn if_most_of(self, listed: &[ListedFile]) -> Option<Roster> {
        let programs = listed.iter().filter(|file| may_be_program(&file.path));
        let (own, other): (Vec<_>, Vec<_>) = programs.partition(|file| self.claimed.contains(&file.index));
        let is_most = other.is_empty() || own.len() > other.len();
        if !is_most && !own.is_empty() {
            tracing::debug!(fitting = own.len(), others = other.len(), "too few names fit a platform's pattern");
        }
        (!self.students.is_empty() && is_most).then_some(self)
    }
}

pub fn file_name(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn may_be_program(path: &str) -> bool {
    let path = path.to_lowercase();
    [".java", ".java.txt", ".zip"].iter().any(|ending| path.ends_with(ending))
}
