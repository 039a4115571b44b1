//! Adds a later download to a class, dropping nobody and no attempt.

use super::{Download, Platform};
use crate::course::names;
use crate::course::student::{Lateness, Student, StudentAttempt, Students};

impl Download {
    /// Returns the ids of the students who are new to the class.
    pub fn add_attempts_of(&mut self, later: Download) -> Vec<String> {
        // A file that a person has named may bear the student's name. A platform's ids are exact.
        let is_named_by_hand = later.platform == Platform::Plain && self.platform != Platform::Plain;
        let known = Students::new(&self.students);
        let place = |new: &Student| match is_named_by_hand {
            true => known.position_of_either(&new.id),
            false => known.position(&new.id).filter(|at| is_one_person(&self.students[*at], new, &later)),
        };
        let places = Vec::from_iter(later.students.iter().map(place));
        let mut added = Vec::new();
        for (student, place) in later.students.into_iter().zip(places) {
            match place {
                Some(place) => self.students[place].add(student, is_named_by_hand),
                None => {
                    added.push(student.id.clone());
                    self.students.push(student);
                }
            }
        }
        self.sort();
        if self.platform == Platform::Plain {
            self.platform = later.platform;
        }
        self.assignments.extend(later.assignments);
        self.anonymous |= later.anonymous;
        self.strays.extend(later.strays);
        self.strays.sort();
        self.strays.dedup();
        added
    }
}

/// Two ids that differ only in letter case are two students if one download has both.
fn is_one_person(known: &Student, new: &Student, later: &Download) -> bool {
    known.id == new.id || later.students.binary_search_by(|other| other.id.cmp(&known.id)).is_err()
}

impl Student {
    fn add(&mut self, later: Student, is_named_by_hand: bool) {
        let is_renamed = self.has_name() && later.has_name() && !names::agree(&later.name, &self.name);
        // The gradebook is then asked about the new name.
        if !is_named_by_hand && later.has_name() && (is_renamed || !self.has_name()) {
            self.name = later.name;
        }
        self.team = later.team.or(self.team.take());
        later.aliases.iter().for_each(|alias| self.add_alias(alias));
        let stamps = Vec::from_iter(later.attempts.iter().map(|attempt| attempt.stamp.clone()));
        later.attempts.into_iter().for_each(|attempt| self.add_attempt(attempt, &stamps));
    }

    /// `current` holds the stamps of all their attempts in the new one's download.
    fn add_attempt(&mut self, mut new: StudentAttempt, current: &[String]) {
        let is_recovered_from = |old: &StudentAttempt| old.origin.is_empty() && old.submitted == new.submitted;
        let is_download = new.lateness != Lateness::Undated;
        let same =
            self.attempts.iter().position(|old| old.stamp == new.stamp || (is_recovered_from(old) && is_download));
        if let Some(at) = same {
            let old = self.attempts.remove(at);
            if matches!(new.lateness, Lateness::Unmarked | Lateness::Undated) {
                (new.lateness, new.draft) = (old.lateness, old.draft);
            }
            // Unless a file was changed and then changed back, the same work keeps its place.
            let is_undone = |later: &StudentAttempt| later.origin == new.origin && !current.contains(&later.stamp);
            if new.submitted.is_some() || !self.attempts[at..].iter().any(is_undone) {
                return self.attempts.insert(at, new);
            }
        }
        let later = self.attempts.iter().position(|old| new.submitted.is_some() && old.submitted > new.submitted);
        self.attempts.insert(later.unwrap_or(self.attempts.len()), new);
    }
}
