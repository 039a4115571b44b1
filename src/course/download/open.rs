//! Opens a download with the reader of its platform.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::roster::{NameHints, Platform, Roster, file_name};
use super::{blackboard, brightspace, canvas, moodle, plain, repositories};
use crate::core::error::{Error, Result};
use crate::course::files::{Files, ListedFile};
use crate::course::student::{Student, StudentAttempt, stamp_of};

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

impl Roster {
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
        for attempts in students.iter_mut().map(|student| &mut student.attempts) {
            // The same files, sent twice with no time, may still differ in being late.
            for at in 0..attempts.len() {
                if attempts[at + 1..].iter().any(|later| later.stamp == attempts[at].stamp) {
                    attempts[at].stamp = stamp_of([&attempts[at].stamp, &at.to_string()]);
                }
            }
        }
        if platform == Platform::Moodle {
            moodle::find_teams(&mut students);
        }
        Download { platform, strays, assignments: self.assignments, students, anonymous: self.anonymous }
    }
}
