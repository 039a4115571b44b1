//! What every page has around it.

use crate::course::grade::Grade;
use crate::course::ledger::{EVERYONE, EntryAction, LedgerEntry};
use crate::course::results::page;
use crate::course::server::filter::StudentFilter;
use crate::course::server::state::{Notices, ServerState, locked};
use crate::course::server::view::ClassView;

pub struct PageFrame<'a> {
    pub view: &'a ClassView,
    pub filter: &'a StudentFilter,
    /// The tab that is open.
    pub tab: &'static str,
    /// This page's own address.
    pub here: String,
    pub notices: Notices,
}

/// What a person may decide besides the items' scores: its name in `review.csv`, its label, and an example.
const SUBJECTS: [(&str, &str, &str); 13] = [
    ("adjust", "Adjust", "+3 or -2"),
    ("comment", "Comment only", "no value"),
    ("private_note", "Private note", "no value"),
    ("raw_score", "Points before lateness", "points"),
    ("total", "Final score", "points"),
    ("extension", "Extension", "days, or a date"),
    ("days_late", "Days late", "days, or ok"),
    ("excuse", "Excuse", "no value"),
    ("reviewed", "Accept as it stands", "no value"),
    ("waive", "Waive a rule", "its id"),
    ("attempt", "Attempt that counts", "its number"),
    ("row", "Gradebook row", "its id, or ok"),
    ("replace", "Replace the gradebook's grade", "yes or no"),
];

impl<'a> PageFrame<'a> {
    pub fn new(
        state: &ServerState,
        view: &'a ClassView,
        filter: &'a StudentFilter,
        tab: &'static str,
        here: String,
    ) -> Self {
        PageFrame { view, filter, tab, here, notices: locked(&state.notices).clone() }
    }

    pub fn waiting(&self) -> usize {
        self.view.grades.iter().filter(|grade| grade.needs_review()).count()
    }

    pub fn seen(&self) -> usize {
        self.view.ledger.entries().len()
    }

    /// The last thing that was done on the review page.
    pub fn last_action(&self) -> Option<&'a LedgerEntry> {
        self.view.ledger.entries().iter().rfind(|entry| entry.moves.is_some())
    }

    /// The last decision of the review page that can be undone.
    pub fn last_decision(&self) -> Option<&'a LedgerEntry> {
        self.view
            .ledger
            .states()
            .into_values()
            .rfind(|state| state.row.is_none() && !state.is_undone)
            .map(|state| state.entry)
    }

    pub fn is_undoing(&self, entry: &LedgerEntry) -> bool {
        matches!(entry.action, EntryAction::Undo(_))
    }

    pub fn verb(&self, entry: &LedgerEntry) -> &'static str {
        match entry.action {
            EntryAction::Decide { .. } => "Saved",
            EntryAction::Undo(_) => "Undone",
            EntryAction::Redo(_) => "Redone",
            EntryAction::Follow { .. } => "Its row was reworded or moved",
            EntryAction::Remove(_) => "Its row was changed or deleted",
            EntryAction::Suspend { .. } => "Its file is no longer read",
        }
    }

    /// Names so many of those whose grade it changed.
    pub fn moves(&self, entry: &LedgerEntry, shown: usize) -> String {
        let Some(moves) = &entry.moves else { return String::new() };
        let named = Vec::from_iter(
            moves.first.iter().take(shown).map(|one| format!("{} {} → {}", one.student, one.from, one.to)),
        );
        match (moves.count, moves.count.saturating_sub(named.len())) {
            (0, _) => "No grade moved.".to_owned(),
            (_, 0) => format!("{}.", named.join(", ")),
            (_, more) => format!("{} and {more} more.", named.join(", ")),
        }
    }

    /// Undoing leads to the student whom it is about, so that its effect is seen.
    pub fn after_undoing(&self, entry: &LedgerEntry) -> String {
        let only = match &entry.action {
            EntryAction::Decide { decisions, .. } if decisions.len() == 1 => Some(&decisions[0].student),
            _ => None,
        };
        let student =
            only.filter(|id| *id != EVERYONE && self.tab == "students").and_then(|id| self.view.position(id).ok());
        student.map_or_else(|| self.here.clone(), |student| self.filter.link(&self.view.grades[student]))
    }

    pub fn tone(&self, grade: &Grade) -> &'static str {
        page::tone(grade, &self.view.class.scheme)
    }

    pub fn subjects(&self) -> Vec<(String, String, String)> {
        let own = SUBJECTS.iter().map(|(name, label, example)| ((*name).into(), (*label).into(), (*example).into()));
        let items = self.view.class.scheme.items.iter();
        own.chain(
            items.map(|(id, item)| (id.clone(), format!("Item: {}", item.title), format!("0 to {}", item.points))),
        )
        .collect()
    }
}
