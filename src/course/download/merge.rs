//! Adds a later download to a class, dropping nobody and no attempt.

use indexmap::IndexSet;

use super::open::Download;
use super::roster::Platform;
use crate::course::names;
use crate::course::student::{Lateness, Student, StudentAttempt, Students};

/// Whether two downloads are of one assignment. Where the platform names none, that is judged by how many of the
/// students who are in both have an attempt in common.
#[derive(PartialEq)]
pub enum Kinship {
    Same,
    Another,
    Unknown,
}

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

    pub fn kinship(&self, other: &Download) -> Kinship {
        if !self.assignments.is_empty() && !other.assignments.is_empty() {
            return if self.assignments.is_disjoint(&other.assignments) { Kinship::Another } else { Kinship::Same };
        }
        let known = Students::new(&self.students);
        let in_both = other.students.iter().filter_map(|new| Some((known.find(&new.id)?, new)));
        let in_both = Vec::from_iter(in_both.filter(|(old, _)| !old.attempts.is_empty()));
        let has_files = |attempt: &&StudentAttempt| !attempt.handed.files.is_empty();
        let is_alike = |(old, new): &&(&Student, &Student)| {
            new.attempts.iter().filter(has_files).any(|attempt| old.attempt_named(&attempt.stamp).is_some())
        };
        match (in_both.iter().filter(is_alike).count(), in_both.len()) {
            (alike @ 1.., both) if alike * 2 >= both && [other.platform, Platform::Plain].contains(&self.platform) => {
                Kinship::Same
            }
            (0, 0 | 2..) => Kinship::Another,
            _ => Kinship::Unknown,
        }
    }

    pub fn has_added_work(&self) -> bool {
        self.students.iter().flat_map(|student| &student.attempts).any(|attempt| attempt.is_added)
    }

    /// Takes over from the folder's last class when each attempt arrived, and the work that was added to it.
    pub fn carry_on_from(&mut self, last: Download) {
        let known = Students::new(&self.students);
        let places = Vec::from_iter(last.students.iter().map(|old| known.position(&old.id)));
        for (mut old, place) in last.students.into_iter().zip(places) {
            match place {
                Some(place) => self.students[place].carry_on_from(old, self.platform),
                None => {
                    old.attempts.retain(|attempt| attempt.is_added);
                    self.students.extend((!old.attempts.is_empty()).then_some(old));
                }
            }
        }
        self.sort();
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
        let arrival = self.next_arrival();
        for attempt in later.attempts {
            self.add_attempt(StudentAttempt { arrival, ..attempt }, &stamps);
        }
    }

    fn next_arrival(&self) -> usize {
        self.attempts.iter().map(|attempt| attempt.arrival + 1).max().unwrap_or(0)
    }

    /// `current` holds the stamps of all their attempts in the new one's download.
    fn add_attempt(&mut self, mut new: StudentAttempt, current: &[String]) {
        let is_recovered_from = |old: &StudentAttempt| old.is_recovered() && old.submitted == new.submitted;
        let is_download = new.lateness != Lateness::Undated;
        let same =
            self.attempts.iter().position(|old| old.stamp == new.stamp || (is_recovered_from(old) && is_download));
        if let Some(at) = same {
            let (old, is_named) = (self.attempts.remove(at), new.is_added);
            new.former_stamp = if old.is_recovered() { Some(old.stamp) } else { old.former_stamp };
            new.is_added |= old.is_added;
            new.doubts = Vec::from_iter(IndexSet::<_>::from_iter([old.doubts, new.doubts].concat()));
            if matches!(new.lateness, Lateness::Unmarked | Lateness::Undated) {
                (new.lateness, new.draft, new.has_status) = (old.lateness, old.draft, old.has_status);
            }
            let is_sent_again = old.sequence.is_some() && new.sequence > old.sequence;
            new.sequence = new.sequence.max(old.sequence);
            // Unless a file was changed and then changed back, the same work keeps its place.
            let is_undone = |later: &StudentAttempt| {
                later.origin == new.origin && later.is_added == is_named && !current.contains(&later.stamp)
            };
            let is_in_order = new.submitted.is_some() || new.sequence.is_some();
            if !is_sent_again && (is_in_order || !self.attempts[at..].iter().any(is_undone)) {
                return self.attempts.insert(at, StudentAttempt { arrival: old.arrival, ..new });
            }
        }
        self.insert_attempt(new);
    }

    /// By its time or its number, and where neither is known, by when it arrived.
    fn insert_attempt(&mut self, new: StudentAttempt) {
        let is_later = |old: &StudentAttempt| match (old.submitted.zip(new.submitted), old.sequence.zip(new.sequence)) {
            (Some((old, new)), _) => old > new,
            (_, Some((old, new))) => old > new,
            _ => old.arrival > new.arrival,
        };
        self.attempts.insert(self.attempts.iter().position(is_later).unwrap_or(self.attempts.len()), new);
    }

    fn carry_on_from(&mut self, last: Student, platform: Platform) {
        let arrival = last.next_arrival();
        self.attempts.iter_mut().for_each(|attempt| attempt.arrival = arrival);
        for old in last.attempts {
            match self.attempts.iter_mut().find(|new| new.stamp == old.stamp) {
                Some(new) => {
                    (new.arrival, new.is_added, new.former_stamp) = (old.arrival, old.is_added, old.former_stamp);
                    // Moodle's download says nothing of lateness.
                    if platform == Platform::Moodle {
                        (new.lateness, new.has_status) = (old.lateness, old.has_status);
                    }
                }
                None if old.is_added => self.insert_attempt(old),
                None => {}
            }
        }
    }
}
