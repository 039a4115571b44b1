//! Checks a form against the class as it is now, and saves it as an entry of the journal.

use serde::Deserialize;

use super::filter::{StudentFilter, listing_key};
use super::view::ClassView;
use super::{Answer, Refusal, ServerState, locked};
use crate::course::review::journal::{AffectedStudent, Journal, JournalEntry};
use crate::course::review::{Decision, DecisionSubject, DecisionText, DecisionValue, EVERYONE};
use crate::course::student::Students;
use crate::course::words::{count, some_of};

const LONGEST_COMMENT: usize = 5000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DecisionForm {
    /// An id, `*` for the class, or nothing for those whom the filter lists.
    pub student: String,
    /// What the page showed: the stamp of the student's work, or the key of the list.
    stamp: String,
    /// How many entries the journal had then.
    seen: usize,
    /// Without one, the decision named by `replaces` is only withdrawn.
    item: String,
    value: String,
    comment: String,
    /// The key of a decision.
    replaces: String,
    /// Go on to the next student if nothing more is asked about this one.
    pub advance: bool,
    /// The page that the form is on.
    pub back: String,
}

#[derive(Deserialize)]
pub struct Undo {
    number: usize,
    /// False to make the decision again.
    undone: bool,
    #[serde(default)]
    pub back: String,
}

impl ServerState {
    pub(super) fn decide(&self, form: &DecisionForm, filter: &StudentFilter) -> Answer<()> {
        self.change(|view, entries| {
            let entry = form.entry(view, &form.concerned(view, filter)?)?;
            let repeats = |other: &JournalEntry| {
                let ids =
                    |entry: &JournalEntry| Vec::from_iter(entry.students.iter().map(|student| student.id.clone()));
                !other.undone
                    && other.written == entry.written
                    && other.summary == entry.summary
                    && ids(other) == ids(&entry)
            };
            // A form that is sent twice must not adjust twice.
            if !entries.iter().skip(form.seen).any(repeats) {
                entries.push(entry);
            }
            Ok(())
        })
    }

    pub(super) fn undo(&self, undo: &Undo) -> Answer<()> {
        self.change(|_, entries| {
            let entry = entries.iter_mut().find(|entry| entry.number == undo.number);
            entry.map(|entry| entry.undone = undo.undone).ok_or_else(|| Refusal::missing("decision"))
        })
    }

    fn change(&self, edit: impl FnOnce(&ClassView, &mut Vec<JournalEntry>) -> Answer<()>) -> Answer<()> {
        let _alone = (locked(&self.deciding), Journal::lock(&self.out)?);
        let (view, mut journal) = (self.view()?, Journal::read(&self.out)?);
        edit(&view, &mut journal.entries)?;
        journal.save(&self.out)?;
        locked(&self.loaded).forget_decisions();
        self.view()?;
        Ok(())
    }
}

impl DecisionForm {
    /// Indexes into the students, with `None` for the class.
    fn concerned(&self, view: &ClassView, filter: &StudentFilter) -> Answer<Vec<Option<usize>>> {
        match self.student.as_str() {
            EVERYONE => Ok(vec![None]),
            "" => match filter.students(view) {
                listed if listing_key(view, &listed) != self.stamp => Err(Refusal::overtaken("the list has changed")),
                listed if listed.is_empty() => Err(Refusal::unfit("nobody is listed")),
                listed => Ok(listed.into_iter().map(Some).collect()),
            },
            id => match view.position(id)? {
                student if view.grades[student].stamp == self.stamp => Ok(vec![Some(student)]),
                _ => Err(Refusal::overtaken("new work has come in")),
            },
        }
    }

    fn entry(&self, view: &ClassView, concerned: &[Option<usize>]) -> Answer<JournalEntry> {
        let (mut written, students, scheme) =
            (self.written()?, Students::new(view.class.students()), &view.class.scheme);
        let id = |student: Option<usize>| student.map_or(EVERYONE, |index| view.grades[index].id.as_str());
        let (mut about, mut what) = (Vec::new(), String::new());
        for &student in concerned {
            let (id, grade) = (id(student), student.map(|index| &view.grades[index]));
            let earlier = view.review.overrides.of(id);
            let named = earlier.iter().find(|old| old.key == self.replaces);
            let (mut replaces, mut basis) = (Vec::from_iter(named.map(|old| old.key.clone())), None);
            match named {
                None if !self.replaces.is_empty() => return Err(Refusal::overtaken("that decision was changed")),
                Some(old) if written.item.is_empty() => what = format!("withdrew {}", old.describe(scheme)),
                _ => {
                    let read = |written: &DecisionText| written.decision(id, &students, scheme).map_err(Refusal::unfit);
                    let mut new = read(&written)?.1;
                    if let Some(kept) = student.and_then(|index| kept_by(&new, view, index)) {
                        if concerned.len() > 1 {
                            return Err(Refusal::unfit(format!("ok would undo {} for {id}", kept.describe(scheme))));
                        }
                        written.value = kept.text();
                        new = read(&written)?.1;
                    }
                    replaces.extend(self.displaced(&new, earlier, view)?);
                    if let (DecisionSubject::Item(item), DecisionValue::Points(_), Some(grade)) =
                        (&new.subject, &new.value, grade)
                    {
                        basis = Some(grade.uncharged[*item]);
                    }
                    what = new.describe(scheme);
                }
            }
            replaces.dedup();
            about.push(AffectedStudent {
                id: id.into(),
                submission: grade.map(|grade| grade.stamp.clone()),
                basis,
                replaces,
            });
        }
        let whom = match concerned {
            [None] => "The class".to_owned(),
            [Some(only)] => view.grades[*only].label.clone(),
            several => {
                format!("{} ({})", count(several.len(), "student"), some_of(several.iter().map(|one| id(*one)), 3))
            }
        };
        let number = view.review.journal.entries.last().map_or(1, |last| last.number + 1);
        Ok(JournalEntry { number, undone: false, summary: format!("{whom}: {what}"), written, students: about })
    }

    fn written(&self) -> Answer<DecisionText> {
        let [item, mut value, comment] = [&self.item, &self.value, &self.comment].map(|text| text.trim().to_owned());
        if value.is_empty() && ["excuse", "reviewed", "mend"].contains(&item.as_str()) {
            value = "ok".to_owned();
        }
        if comment.chars().count() > LONGEST_COMMENT {
            Err(Refusal::unfit(format!("a comment may have {LONGEST_COMMENT} characters")))
        } else if item.is_empty() && self.replaces.is_empty() {
            Err(Refusal::unfit("say what the decision is about"))
        } else if !item.is_empty() && value.is_empty() && comment.is_empty() {
            Err(Refusal::unfit("write a value or a comment"))
        } else {
            Ok(DecisionText { item, value, comment })
        }
    }

    /// The keys of the decisions that cannot stand beside the new one.
    fn displaced(&self, new: &Decision, earlier: &[Decision], view: &ClassView) -> Answer<Vec<String>> {
        if matches!(new.value, DecisionValue::Unclear(_)) {
            let why =
                format!("{} could be a score or a change; leave out the sign, or choose Adjust", self.value.trim());
            return Err(Refusal::unfit(why));
        }
        let clears_up =
            |old: &Decision| new.subject == DecisionSubject::Adjust && matches!(old.value, DecisionValue::Unclear(_));
        let displaced = Vec::from_iter(earlier.iter().filter(|old| old.rivals(new) || clears_up(old)));
        let mut unseen = view.review.journal.entries.iter().skip(self.seen);
        let overrules = |entry: &&JournalEntry| {
            displaced.iter().any(|old| old.key == entry.number.to_string() && old.contradicts(new))
        };
        match unseen.find(overrules) {
            Some(entry) => Err(Refusal::overtaken(&format!("\"{}\" was decided in another tab", entry.summary))),
            None => Ok(displaced.into_iter().map(|old| old.key.clone()).collect()),
        }
    }
}

/// "ok" keeps what the page showed, which may be a person's own value.
fn kept_by<'a>(new: &Decision, view: &'a ClassView, student: usize) -> Option<&'a Decision> {
    let mut in_force = view.policy(student).decisions.into_iter();
    in_force.find(|old| {
        new.value == DecisionValue::Accepted && old.contradicts(new) && !matches!(old.value, DecisionValue::Unclear(_))
    })
}
