//! The pages. Each is whole HTML with plain forms; the script only adds keys and saves a reload.

mod class;
mod student;

pub use self::class::{copies, decisions, findings, gradebook, list};
pub use self::student::student;
use super::filter::StudentFilter;
use super::view::ClassView;
use super::{Notices, ServerState, locked};
use crate::course::grade::Grade;
use crate::course::output::page;
use crate::course::review::EVERYONE;
use crate::course::review::journal::JournalEntry;
use crate::course::words::points;

/// What every page has around it.
struct PageFrame<'a> {
    view: &'a ClassView,
    filter: &'a StudentFilter,
    /// The tab that is open.
    tab: &'static str,
    /// This page's own address.
    here: String,
    notices: Notices,
}

/// What a person may decide besides the items' scores: its name in `review.csv`, its label, and an example.
const SUBJECTS: [(&str, &str, &str); 11] = [
    ("adjust", "Adjust", "+3 or -2"),
    ("comment", "Comment only", "no value"),
    ("raw_score", "Points before lateness", "points"),
    ("total", "Final score", "points"),
    ("extension", "Extension", "days, or a date"),
    ("days_late", "Days late", "days, or ok"),
    ("excuse", "Excuse", "no value"),
    ("reviewed", "Accept as it stands", "no value"),
    ("waive", "Waive a rule", "its id"),
    ("attempt", "Attempt that counts", "its number"),
    ("row", "Gradebook row", "its id, or ok"),
];

impl<'a> PageFrame<'a> {
    fn new(
        state: &ServerState,
        view: &'a ClassView,
        filter: &'a StudentFilter,
        tab: &'static str,
        here: String,
    ) -> Self {
        PageFrame { view, filter, tab, here, notices: locked(&state.notices).clone() }
    }

    fn waiting(&self) -> usize {
        self.view.grades.iter().filter(|grade| grade.needs_review()).count()
    }

    fn seen(&self) -> usize {
        self.view.review.journal.entries.len()
    }

    fn last_decision(&self) -> Option<&'a JournalEntry> {
        self.view.review.journal.entries.iter().rfind(|entry| !entry.undone)
    }

    /// Undoing leads to the student whom it is about, so that its effect is seen.
    fn after_undoing(&self, entry: &JournalEntry) -> String {
        let only = if let [only] = &entry.students[..] { Some(&only.id) } else { None };
        let student =
            only.filter(|id| *id != EVERYONE && self.tab == "students").and_then(|id| self.view.position(id).ok());
        student.map_or_else(|| self.here.clone(), |student| self.filter.link(&self.view.grades[student]))
    }

    fn outcome(&self, grade: &Grade) -> String {
        grade.score.map_or_else(|| grade.status.name().to_owned(), points)
    }

    fn tone(&self, grade: &Grade) -> &'static str {
        page::tone(grade, &self.view.class.scheme)
    }

    fn subjects(&self) -> Vec<(String, String, String)> {
        let own = SUBJECTS.iter().map(|(name, label, example)| ((*name).into(), (*label).into(), (*example).into()));
        let items = self.view.class.scheme.items.iter();
        own.chain(
            items.map(|(id, item)| (id.clone(), format!("Item: {}", item.title), format!("0 to {}", item.points))),
        )
        .collect()
    }
}
