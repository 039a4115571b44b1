//! Folds the ledger into the decisions that hold. Of two about one thing, the later does.

use std::collections::HashMap;

use super::decision::{Decision, DecisionText, EVERYONE};
use super::entries::{EntryState, Ledger, RecordedDecision};
use super::subject::{DecisionSubject, DecisionValue};
use crate::course::settings::Scheme;
use crate::course::student::{Student, Students};
use crate::engine::words::Meanings;

#[derive(Clone, Default, PartialEq)]
pub struct Decisions {
    /// By student id, the oldest first.
    in_force: HashMap<String, Vec<Decision>>,
    /// By student id, what a person has to see, each with the number of the entry that brought it about.
    doubts: HashMap<String, Vec<(usize, String)>>,
    pub warnings: Vec<String>,
}

impl Decisions {
    pub fn in_force(ledger: &Ledger, students: &Students, scheme: &Scheme) -> Decisions {
        let states = ledger.states();
        let fold = |counts: &dyn Fn(&EntryState) -> bool| {
            let mut decisions = Decisions::default();
            for state in states.values().filter(|state| counts(state) && !state.is_undone) {
                let original = state.row.as_ref().and_then(|row| states.get(&row.repeats?));
                match original.filter(|original| counts(original)) {
                    Some(original) => decisions.add_repeat(state, original, students, scheme),
                    None => decisions.add(state, students, scheme),
                }
            }
            decisions
        };
        let mut decisions = fold(&|state| state.is_present());
        let is_forgotten = |state: &EntryState| !state.is_removed && matches!(state.suspension, Some((_, false)));
        if states.values().any(is_forgotten) {
            for (id, lost) in fold(&|state| state.is_present() || is_forgotten(state)).all() {
                if let Some((since, _)) = states[&lost.number].suspension.filter(|_| lost.value != DecisionValue::Unset)
                {
                    let why = format!("{} no longer applies, since that file is no longer read.", lost.cited(scheme));
                    decisions.doubt(id, since, why);
                }
            }
        }
        decisions
    }

    pub fn of(&self, id: &str) -> &[Decision] {
        self.in_force.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn doubts_of(&self, id: &str) -> &[(usize, String)] {
        self.doubts.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn meanings(&self) -> Meanings {
        let answer = |decision: &Decision| match (&decision.subject, &decision.value) {
            (DecisionSubject::Means(words), DecisionValue::Meaning(meaning)) => Some((words.clone(), meaning.clone())),
            _ => None,
        };
        self.of(EVERYONE).iter().filter_map(answer).collect()
    }

    /// Each with its student's id.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Decision)> {
        self.in_force.iter().flat_map(|(id, decisions)| decisions.iter().map(move |decision| (id.as_str(), decision)))
    }

    /// Takes one further entry into account.
    pub fn add(&mut self, state: &EntryState, students: &Students, scheme: &Scheme) {
        let number = state.entry.number;
        for recorded in state.decisions {
            self.tell_heirs(recorded, number, students);
            let Some(id) = id_of(recorded, students) else {
                self.warnings
                    .push(format!("Decision {number} is about {}, who is not in the class.", recorded.student));
                continue;
            };
            let all = self.in_force.entry(id.to_owned()).or_default();
            let kept = all.iter().find(|old| Some(old.number) == recorded.keeps).cloned();
            all.retain(|old| !recorded.replaces.contains(&old.number));
            if recorded.written.item.is_empty() {
                continue;
            }
            match read(recorded, state, students, scheme) {
                Ok(mut new) => {
                    if let Some(Decision { value, grounds, .. }) = kept {
                        new.value = value;
                        new.grounds.earlier_attempts =
                            grounds.earlier_attempts.into_iter().chain(grounds.attempt).collect();
                    }
                    enter(new, all, scheme);
                }
                Err(why) => {
                    self.doubt(id, number, format!("Decision {number} no longer fits, so it is not applied: {why}."))
                }
            }
        }
    }

    /// A team's folder is a student until a worksheet names its members, who then have its work but not its decisions.
    fn tell_heirs(&mut self, recorded: &RecordedDecision, number: usize, students: &Students) {
        let Some(stamp) = recorded.about.attempt.as_ref().filter(|_| !recorded.about.was_lent) else { return };
        let holds = |student: &Student| student.attempts.iter().any(|attempt| attempt.stamp == *stamp);
        if students.find(&recorded.student).is_none_or(|named| !named.attempts.is_empty() && !holds(named)) {
            for heir in students.all.iter().filter(|student| student.team.is_some() && holds(student)) {
                let (DecisionText { item, value, .. }, then) = (&recorded.written, &recorded.student);
                self.doubt(
                    &heir.id,
                    number,
                    format!("\"{item} {value}\" was decided about this work under the id {then}, and does not apply."),
                );
            }
        }
    }

    /// A copy of a row counts once. Where a second ruling may have been meant, that is asked.
    fn add_repeat(&mut self, copy: &EntryState, original: &EntryState, students: &Students, scheme: &Scheme) {
        for recorded in copy.decisions {
            let Some((id, new)) = id_of(recorded, students).zip(read(recorded, copy, students, scheme).ok()) else {
                continue;
            };
            let holds = self.of(id).iter().any(|old| old.number == original.entry.number);
            if new.value != DecisionValue::Unset && (!holds || new.subject == DecisionSubject::Adjust) {
                let (what, file) = (new.cited(scheme), original.row.as_ref().map_or("", |row| &row.file));
                let why = format!(
                    "{what} was taken for a copy of the row in {file}. If it is meant as a new decision, add it as a row with another comment."
                );
                self.doubt(id, new.number, why);
            }
        }
    }

    fn doubt(&mut self, id: &str, since: usize, why: String) {
        self.doubts.entry(id.to_owned()).or_default().push((since, why));
    }
}

fn id_of<'a>(recorded: &RecordedDecision, students: &Students<'a>) -> Option<&'a str> {
    if recorded.student == EVERYONE { Some(EVERYONE) } else { Some(&students.find(&recorded.student)?.id) }
}

fn read(
    recorded: &RecordedDecision,
    state: &EntryState,
    students: &Students,
    scheme: &Scheme,
) -> Result<Decision, String> {
    let mut written = DecisionText { comment: state.comment_of(recorded).into(), ..recorded.written.clone() };
    // An attempt is known by its stamp, since its number changes when an earlier one arrives.
    if let Some((student, stamp)) = students.find(&recorded.student).zip(recorded.about.attempt.as_ref())
        && written.subject(scheme) == Ok(DecisionSubject::Attempt)
        && !written.value.is_empty()
    {
        written.value = (student.attempt_named(stamp).ok_or("the attempt that it chose is gone")? + 1).to_string();
    }
    let decision = written.decision(&recorded.student, students, scheme)?.1;
    let file = state.row.as_ref().map(|row| row.file.clone());
    Ok(Decision { grounds: recorded.about.clone(), number: state.entry.number, file, ..decision })
}

/// Puts a decision among a student's earlier ones.
fn enter(mut new: Decision, all: &mut Vec<Decision>, scheme: &Scheme) {
    if let Some(confirmed) = all.iter().find(|old| new.comment.is_empty() && old.rivals(&new) && old.value == new.value)
    {
        new.comment.clone_from(&confirmed.comment);
    }
    all.retain(|old| !old.rivals(&new));
    if (&new.subject, &new.value) == (&DecisionSubject::Reviewed, &DecisionValue::Accepted) {
        // A review confirms the decisions that it had in view, for the work as it is now.
        for old in all.iter_mut().filter(|old| old.subject.is_doubted_by_new_work()) {
            let basis = new.grounds.bases.get_key_value(&old.subject.name(scheme));
            if basis.is_some() || !(old.subject.is_a_score() && old.sets_a_value()) {
                old.grounds.submission.clone_from(&new.grounds.submission);
                old.grounds.bases.extend(basis.map(|(name, basis)| (name.clone(), *basis)));
                if old.subject != DecisionSubject::Attempt {
                    let earlier = std::mem::replace(&mut old.grounds.attempt, new.grounds.attempt.clone());
                    old.grounds.earlier_attempts.extend(earlier);
                }
            }
        }
    }
    all.push(new);
}
