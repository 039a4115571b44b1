//! Enters what has changed in the review files. A row is known by what it says, and is entered once.

use std::collections::HashMap;

use super::recorder::Recorder;
use crate::course::class::ClassRecord;
use crate::course::ledger::{
    DecisionRow, DecisionSubject, DecisionText, EVERYONE, EntryAction, EntryState, Ledger, ReviewFiles, RowOrigin,
};
use crate::course::student::Students;

/// What a run knows that the files do not say.
#[derive(Default)]
pub struct Occasion {
    /// By student id, their stamp before this run. A row was written before the work that arrives with it was seen.
    pub earlier_stamps: HashMap<String, String>,
    /// A person has asked that the file of `--overrides` be forgotten.
    pub forgets_overrides: bool,
    /// It is another file than last time, whatever its name.
    pub has_other_overrides: bool,
}

/// What makes a row one ruling: its student, item, value and submission.
type RulingKey = [String; 4];

/// Returns warnings.
pub fn enter(ledger: &mut Ledger, class: &ClassRecord, files: &ReviewFiles, occasion: &Occasion) -> Vec<String> {
    let students = Students::new(class.students());
    let (mut entries, following) = follow(ledger, files, occasion, class, &students);
    let reworded = Vec::from_iter(following.iter().filter_map(|(_, action)| match action {
        EntryAction::Follow { entry, .. } => Some(*entry),
        _ => None,
    }));
    for (summary, action) in following {
        ledger.add(summary, action);
    }
    let mut new = Vec::from_iter((0..files.rows.len()).filter(|at| entries[*at].is_none()));
    if new.is_empty() && reworded.is_empty() {
        return Vec::new();
    }
    let (mut recorder, mut warnings) = (Recorder::new(class, ledger), Vec::new());
    for (row, entry) in files.rows.iter().zip(&entries).filter_map(|(row, entry)| Some((row, (*entry)?))) {
        if reworded.contains(&entry) && !recorder.decisions.of(&row.student).iter().any(|old| old.number == entry) {
            warnings.push(format!(
                "{} was withdrawn or replaced, and stays so. To decide it again, add a new row.",
                row.place
            ));
        }
    }
    new.sort_by_key(|at| turn(&files.rows[*at]));
    for at in new {
        let row = &files.rows[at];
        let mut recorded = recorder.record(&row.student, &row.decision, &occasion.stamp_for(row, &recorder));
        let repeats = original_of(at, &files.rows).and_then(|original| entries[original]);
        let mut decision = row.decision.clone();
        decision.grounds = recorded.about.clone();
        for old in recorder.decisions.of(&row.student).iter().filter(|_| repeats.is_none()) {
            // An adjustment that is written again, in answer to a question about newer work, is confirmed.
            let is_confirmed = (&old.subject, &old.value) == (&DecisionSubject::Adjust, &decision.value)
                && !row.why.is_empty()
                && old.grounds.submission != decision.grounds.submission;
            if is_confirmed && recorded.replaces.is_empty() {
                recorded.replaces.push(old.number);
            } else if old.contradicts(&decision) && recorded.keeps.is_none() {
                warnings.push(format!("{} is used in place of {}.", row.place, old.cited(&class.scheme)));
            }
        }
        let origin = RowOrigin { file: row.file.clone(), submission: row.submission.clone(), repeats };
        entries[at] = Some(recorder.enter(ledger, summary(row, class, &students), vec![recorded], Some(origin)));
    }
    warnings
}

impl Occasion {
    pub(super) fn stamp_for(&self, row: &DecisionRow, recorder: &Recorder) -> String {
        match recorder.student(&row.student) {
            Some(student) if row.submission.is_empty() => {
                let mut ids = student.lender.iter().chain([&student.id]).chain(&student.aliases);
                ids.find_map(|id| self.earlier_stamps.get(id)).map_or(student.stamp(), String::as_str).to_owned()
            }
            _ => row.submission.clone(),
        }
    }
}

/// Rows that say whose work counts come before those that judge it. The class's come last, since whoever wrote them
/// with a student's score had not yet seen their effect on it.
pub(super) fn turn(row: &DecisionRow) -> usize {
    match row.decision.subject {
        _ if row.student == EVERYONE => 4,
        DecisionSubject::Row => 0,
        DecisionSubject::Attempt => 1,
        DecisionSubject::Reviewed => 3,
        _ => 2,
    }
}

pub(super) fn summary(row: &DecisionRow, class: &ClassRecord, students: &Students) -> String {
    let whom = students.find(&row.student).map_or_else(|| "The class".to_owned(), |student| student.label());
    format!("{whom}: {}", row.decision.describe(&class.scheme))
}

/// The same row in an earlier file. The files that racecheck starts are never copies.
fn original_of(at: usize, rows: &[DecisionRow]) -> Option<usize> {
    let row = &rows[at];
    if ReviewFiles::is_own(&row.file) {
        return None;
    }
    let is_alike = |other: &usize| {
        let other = &rows[*other];
        (&other.student, &other.decision, &other.submission, &other.why)
            == (&row.student, &row.decision, &row.submission, &row.why)
    };
    let (own, others): (Vec<_>, Vec<_>) = (0..at).filter(is_alike).partition(|other| rows[*other].file == row.file);
    others.get(own.len()).copied()
}

/// Finds the entry of each row that has one, and says what has become of the rows that the ledger knows.
fn follow(
    ledger: &Ledger,
    files: &ReviewFiles,
    occasion: &Occasion,
    class: &ClassRecord,
    students: &Students,
) -> (Vec<Option<usize>>, Vec<(String, EntryAction)>) {
    let key = |student: &str, written: &DecisionText, submission: &str| -> RulingKey {
        let id = students.find(student).map_or(student, |student| &student.id);
        [id, &written.item, &written.value, submission].map(String::from)
    };
    let mut known: HashMap<RulingKey, Vec<(EntryState, String, &str)>> = HashMap::new();
    for state in ledger.states().into_values().filter(|state| !state.is_removed) {
        if let (Some(row), [recorded]) = (state.row.clone(), state.decisions) {
            let comment = state.comment_of(recorded);
            known
                .entry(key(&recorded.student, &recorded.written, &row.submission))
                .or_default()
                .push((state, row.file, comment));
        }
    }
    let keys = files.rows.iter().map(|row| key(&row.student, &row.decision.written(&class.scheme), &row.submission));
    let (keys, mut entries, mut following) = (Vec::from_iter(keys), vec![None; files.rows.len()], Vec::new());
    let is_still_read = |file: &str| {
        files.has(file)
            && (!occasion.has_other_overrides
                || files.edited.iter().any(|own| own == file)
                || ReviewFiles::is_own(file))
    };
    // Whether its file and its comment differ. The closest match is taken first.
    for may_differ in [(false, false), (true, false), (false, true), (true, true)] {
        for (at, row) in files.rows.iter().enumerate() {
            let Some(alike) = known.get_mut(&keys[at]).filter(|_| entries[at].is_none()) else { continue };
            let is_it = |(state, file, comment): &(EntryState, String, &str)| {
                // A new answer is no forgotten file that has come back.
                let may_move = *file == row.file || state.is_present() || !ReviewFiles::is_own(&row.file);
                // Only its comment tells an adjustment from an equal one in another file.
                let is_elsewhere = *file != row.file || !is_still_read(file);
                let is_another = is_elsewhere
                    && may_differ.1
                    && (row.decision.subject == DecisionSubject::Adjust || is_still_read(file));
                may_move && !is_another && (*file != row.file, *comment != row.decision.comment) == may_differ
            };
            let Some(found) = alike.iter().position(is_it) else { continue };
            let state = alike.remove(found).0;
            entries[at] = Some(state.entry.number);
            if may_differ != (false, false) || state.suspension.is_some() {
                let (entry, comment, file) = (state.entry.number, row.decision.comment.clone(), row.file.clone());
                following.push((state.entry.summary.clone(), EntryAction::Follow { entry, comment, file }));
            }
        }
    }
    let mut missing = Vec::from_iter(known.into_values().flatten());
    missing.sort_by_key(|(state, ..)| state.entry.number);
    for (state, file, _) in missing.into_iter().filter(|(state, ..)| state.suspension.is_none()) {
        let was_asked_for = occasion.forgets_overrides && !ReviewFiles::is_own(&file);
        let entry = state.entry.number;
        let action = if is_still_read(&file) {
            EntryAction::Remove(entry)
        } else {
            EntryAction::Suspend { entry, was_asked_for }
        };
        following.push((state.entry.summary.clone(), action));
    }
    (entries, following)
}
