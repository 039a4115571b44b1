//! Checks a form against the class as it is now, and adds it to the ledger.

use serde::{Deserialize, Serialize};

use super::filter::{StudentFilter, listing_key};
use super::refusal::{Answer, Refusal};
use super::state::{ServerState, locked};
use super::view::ClassView;
use crate::course::deciding::Recorder;
use crate::course::grading::GradedClass;
use crate::course::ledger::{
    Decision, DecisionSubject, DecisionText, DecisionValue, EVERYONE, EntryAction, GradeMove, Ledger, MEANS, REFERENCE,
    RecordedDecision,
};
use crate::course::words::{count, digest, some_of};

const LONGEST_COMMENT: usize = 5000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DecisionForm {
    /// An id, `*` for the class, or nothing for those whom the filter lists.
    pub student: String,
    /// What the page showed: the stamp of the student's grade, or the key of the list.
    pub stamp: String,
    /// What the class was graded by then.
    pub terms: String,
    /// How many entries the ledger had then.
    pub seen: usize,
    /// Without one, the decision named by `replaces` is only withdrawn.
    pub item: String,
    pub value: String,
    pub comment: String,
    /// The number of a decision.
    pub replaces: String,
    /// Go on to the next student if nothing more is asked about this one.
    pub advance: bool,
    /// More forms of the same page follow, which rely on nothing having been missed.
    pub is_one_of_several: bool,
    /// The page that the form is on.
    pub back: String,
    /// The key of the proposal that was shown, or any other text to be shown one.
    pub consent: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Undo {
    pub number: usize,
    /// False to make the decision again.
    pub undone: bool,
    pub back: String,
    pub consent: String,
}

/// A change to several students that is shown before it is made.
pub struct Proposal {
    pub summary: String,
    pub moves: Vec<GradeMove>,
}

/// An entry that is about to be added.
struct PendingEntry {
    summary: String,
    action: EntryAction,
    is_for_several: bool,
}

impl Proposal {
    pub fn key(&self) -> String {
        digest(self.moves.iter().flat_map(|one| [&one.student, &one.from, &one.to]).chain([&self.summary]))
    }
}

impl ServerState {
    /// With a proposal, nothing has been saved yet.
    pub(super) fn decide(&self, form: &DecisionForm, filter: &StudentFilter) -> Answer<Option<Proposal>> {
        self.change(&form.consent, |view| form.entry(view, filter))
    }

    pub(super) fn undo(&self, undo: &Undo) -> Answer<Option<Proposal>> {
        self.change(&undo.consent, |view| {
            let states = view.ledger.states();
            let state = states.get(&undo.number).ok_or_else(|| Refusal::missing("decision"))?;
            let action = if undo.undone { EntryAction::Undo(undo.number) } else { EntryAction::Redo(undo.number) };
            let is_for_several = match state.decisions {
                [only] => only.student == EVERYONE && !only.written.item.starts_with(MEANS),
                several => !several
                    .iter()
                    .all(|one| matches!(one.written.subject(&view.class.scheme), Ok(DecisionSubject::Copy(_)))),
            };
            let entry = PendingEntry { summary: state.entry.summary.clone(), action, is_for_several };
            Ok((state.is_undone != undo.undone).then_some(entry))
        })
    }

    /// `pending` gives `None` if what is asked for has been done already.
    fn change(
        &self,
        consent: &str,
        pending: impl FnOnce(&ClassView) -> Answer<Option<PendingEntry>>,
    ) -> Answer<Option<Proposal>> {
        let (mut loaded, alone) = (locked(&self.loaded), Ledger::lock(&self.out)?);
        if loaded.refresh_under(&self.out, &alone)? {
            self.publish();
        }
        let Some(PendingEntry { summary, action, is_for_several }) = pending(&loaded.view)? else { return Ok(None) };
        let verb = match action {
            EntryAction::Undo(_) => "Undo ",
            EntryAction::Redo(_) => "Redo ",
            _ => "",
        };
        let mut ledger = loaded.view.ledger.clone();
        let summary = format!("{verb}{}", ledger.add(summary, action).summary);
        let mut after = GradedClass::new(loaded.view.class.clone(), ledger);
        let proposal = Proposal { summary, moves: loaded.view.moves_to(&after) };
        if is_for_several && !consent.is_empty() && consent != proposal.key() {
            return Ok(Some(proposal));
        }
        after.ledger.note_moves(&proposal.moves);
        loaded.save(after, &self.out)?;
        self.publish();
        Ok(None)
    }
}

impl DecisionForm {
    fn entry(&self, view: &ClassView, filter: &StudentFilter) -> Answer<Option<PendingEntry>> {
        let (written, scheme) = (self.written()?, &view.class.scheme);
        let recorder = Recorder::new(&view.class, &view.ledger);
        let read =
            |id: &str, written: &DecisionText| written.decision(id, &recorder.students, scheme).map_err(Refusal::unfit);
        let replaces = Vec::from_iter(self.replaces.parse::<usize>().ok());
        let (mut decisions, mut last) = (Vec::new(), None);
        for (id, stamp) in self.concerned(view, filter)? {
            last = (!written.item.is_empty()).then(|| read(id, &written)).transpose()?.map(|(_, new)| new);
            let recorded = match &last {
                Some(new) => recorder.record(id, new, stamp),
                None => RecordedDecision { student: id.to_owned(), ..RecordedDecision::default() },
            };
            decisions.push(RecordedDecision { replaces: replaces.clone(), ..recorded });
            // A verdict on a pair is about both.
            if let Some(new @ Decision { subject: DecisionSubject::Copy(other), .. }) = &last
                && other != REFERENCE
            {
                let mirrored = Decision { subject: DecisionSubject::Copy(id.to_owned()), ..new.clone() };
                decisions.push(recorder.record(other, &mirrored, &view.grades[view.position(other)?].stamp));
            }
        }
        if self.was_sent_before(view, &decisions) {
            return Ok(None);
        }
        let named = view.decisions.of(&decisions[0].student).iter().find(|old| replaces.contains(&old.number));
        let what = match (named, &last) {
            (None, _) if !self.replaces.is_empty() => return Err(Refusal::overtaken("that decision was changed")),
            (_, Some(new)) => self.check(new, view, &decisions).map(|()| new.describe(scheme))?,
            (old, None) => format!("withdrew {}", old.map(|old| old.describe(scheme)).unwrap_or_default()),
        };
        let whom = match (self.student.as_str(), &decisions[..]) {
            (EVERYONE, _) => "The class".to_owned(),
            ("", several @ [_, _, ..]) => {
                format!("{} ({})", count(several.len(), "student"), some_of(several.iter().map(|one| &one.student), 3))
            }
            _ => view.grades[view.position(&decisions[0].student)?].label.clone(),
        };
        // What an answer about words does to the grades is known only once the programs have run again.
        let is_an_answer = named.or(last.as_ref()).is_some_and(|one| matches!(one.subject, DecisionSubject::Means(_)));
        let is_for_several = ["", EVERYONE].contains(&self.student.as_str()) && !is_an_answer;
        let action = EntryAction::Decide { decisions, row: None };
        Ok(Some(PendingEntry { summary: format!("{whom}: {what}"), action, is_for_several }))
    }

    /// Each one's id and stamp.
    fn concerned<'v>(&self, view: &'v ClassView, filter: &StudentFilter) -> Answer<Vec<(&'v str, &'v str)>> {
        let named = |index: usize| (view.grades[index].id.as_str(), view.grades[index].stamp.as_str());
        match self.student.as_str() {
            _ if !self.terms.is_empty() && self.terms != view.terms() => {
                Err(Refusal::overtaken("the spec or the deadline has changed"))
            }
            EVERYONE => Ok(vec![(EVERYONE, "")]),
            "" => match filter.students(view) {
                listed if listing_key(view, &listed) != self.stamp => Err(Refusal::overtaken("the list has changed")),
                listed if listed.is_empty() => Err(Refusal::unfit("nobody is listed")),
                listed => Ok(listed.into_iter().map(named).collect()),
            },
            id => match view.position(id)? {
                student if view.grades[student].stamp == self.stamp => Ok(vec![named(student)]),
                _ => Err(Refusal::overtaken("other work has come to count")),
            },
        }
    }

    fn written(&self) -> Answer<DecisionText> {
        let [item, mut value, comment] = [&self.item, &self.value, &self.comment].map(|text| text.trim().to_owned());
        if value.is_empty() && ["excuse", "reviewed", "mend"].contains(&item.as_str()) {
            value = "ok".to_owned();
        }
        if comment.chars().count() + value.chars().count() > LONGEST_COMMENT {
            Err(Refusal::unfit(format!("a comment may have {LONGEST_COMMENT} characters")))
        } else if item.is_empty() && self.replaces.is_empty() {
            Err(Refusal::unfit("say what the decision is about"))
        } else if !item.is_empty() && value.is_empty() && comment.is_empty() {
            Err(Refusal::unfit("write a value or a comment"))
        } else {
            Ok(DecisionText { item, value, comment })
        }
    }

    /// A form that is sent twice must not adjust twice.
    fn was_sent_before(&self, view: &ClassView, decisions: &[RecordedDecision]) -> bool {
        let says = |one: &RecordedDecision| (one.student.clone(), one.written.clone(), one.replaces.clone());
        let mut unseen = view.ledger.states().into_values().filter(|state| state.entry.number > self.seen);
        unseen.any(|state| {
            !state.is_undone && state.row.is_none() && state.decisions.iter().map(says).eq(decisions.iter().map(says))
        })
    }

    /// Only what adds to a student's decisions, and can override none, is taken from a page that is out of date.
    fn check(&self, new: &Decision, view: &ClassView, decisions: &[RecordedDecision]) -> Answer<()> {
        if matches!(new.value, DecisionValue::Unclear(_)) {
            let why =
                format!("{} could be a score or a change; leave out the sign, or choose Adjust", self.value.trim());
            return Err(Refusal::unfit(why));
        }
        let only_adds =
            matches!(new.value, DecisionValue::Unset | DecisionValue::Change(_)) && self.replaces.is_empty();
        if only_adds && !self.is_one_of_several {
            return Ok(());
        }
        let lender = |id: &str| view.position(id).ok().and_then(|index| view.student(index).lender.as_deref());
        let is_concerned = |other: &RecordedDecision| {
            let id = other.student.as_str();
            id == EVERYONE || decisions.iter().any(|own| own.student == id || lender(&own.student) == Some(id))
        };
        let states = view.ledger.states();
        let mut unseen = view.ledger.entries().iter().skip(self.seen).filter_map(|entry| states.get(&entry.target()));
        match unseen.find(|state| state.decisions.iter().any(is_concerned)) {
            Some(state) => Err(Refusal::overtaken(&format!(
                "\"{}\" was decided or changed in another tab or a file",
                state.entry.summary
            ))),
            None => Ok(()),
        }
    }
}
