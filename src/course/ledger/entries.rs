//! `decisions.json`: every decision, from the review page or a file, in the order in which it was made.
//!
//! Entries are only ever added. To undo one, or to follow its row, is a further entry that names it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::decision::{DecisionGrounds, DecisionText};
use crate::core::error::Result;
use crate::course::folder;

pub const FILE: &str = "decisions.json";
const FORMAT: u32 = 2;
/// The file is written whole at each decision, so an entry for a large class does not name everyone.
const MOVES_KEPT: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    format: u32,
    entries: Vec<LedgerEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub number: usize,
    /// What was done, for the list of decisions.
    pub summary: String,
    pub action: EntryAction,
    /// Whose grade it changed, if it was made on the review page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moves: Option<KeptMoves>,
}

/// A number names an earlier entry that decides something.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryAction {
    /// At most one decision for each student. They are undone as one.
    Decide {
        decisions: Vec<RecordedDecision>,
        row: Option<RowOrigin>,
    },
    Undo(usize),
    Redo(usize),
    /// Its row has this comment and stands in this file now. That is no new ruling.
    Follow {
        entry: usize,
        comment: String,
        file: String,
    },
    /// Its row was deleted or given another value.
    Remove(usize),
    /// Its file is no longer read. It holds again if the file comes back.
    Suspend {
        entry: usize,
        was_asked_for: bool,
    },
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedDecision {
    pub student: String,
    /// As in `review.csv`. Without an item, it only withdraws.
    #[serde(flatten)]
    pub written: DecisionText,
    /// The entry whose value `ok` keeps, for as long as that entry stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keeps: Option<usize>,
    pub about: DecisionGrounds,
    /// The entries whose decisions about this student it withdraws.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RowOrigin {
    pub file: String,
    /// What the row says under `submission`.
    pub submission: String,
    /// The entry of the same row in another file. It counts once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptMoves {
    pub first: Vec<GradeMove>,
    pub count: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GradeMove {
    pub student: String,
    pub from: String,
    pub to: String,
}

/// An entry that decides something, as later entries have left it.
pub struct EntryState<'a> {
    pub entry: &'a LedgerEntry,
    pub decisions: &'a [RecordedDecision],
    pub row: Option<RowOrigin>,
    reworded: Option<&'a str>,
    pub is_undone: bool,
    pub is_removed: bool,
    /// The entry that suspended it, and whether a person asked for that.
    pub suspension: Option<(usize, bool)>,
}

impl Default for Ledger {
    fn default() -> Self {
        Ledger { format: FORMAT, entries: Vec::new() }
    }
}

impl Ledger {
    /// Whoever holds this may read, add to and save the ledger without losing another's entry.
    pub fn lock(out: &Path) -> Result<File> {
        folder::lock(out, "decisions")
    }

    /// The file in whichever format it is, if there is one.
    pub fn read_json(out: &Path) -> Result<Option<serde_json::Value>> {
        folder::read_json(&out.join(FILE), FORMAT, "mend it, or move it away")
    }

    pub fn save(&self, out: &Path) -> Result<()> {
        folder::save_json(out, FILE, self)
    }

    pub fn entries(&self) -> &[LedgerEntry] {
        &self.entries
    }

    pub fn next_number(&self) -> usize {
        self.entries.last().map_or(1, |last| last.number + 1)
    }

    pub fn add(&mut self, summary: String, action: EntryAction) -> &LedgerEntry {
        self.entries.push(LedgerEntry { number: self.next_number(), summary, action, moves: None });
        &self.entries[self.entries.len() - 1]
    }

    /// Completes the entry that was just added, before it is saved.
    pub fn note_moves(&mut self, moves: &[GradeMove]) {
        if let Some(entry) = self.entries.last_mut() {
            entry.moves =
                Some(KeptMoves { first: moves.iter().take(MOVES_KEPT).cloned().collect(), count: moves.len() });
        }
    }

    /// By number.
    pub fn states(&self) -> BTreeMap<usize, EntryState<'_>> {
        let mut states = BTreeMap::new();
        for entry in &self.entries {
            states.extend(EntryState::new(entry).map(|state| (entry.number, state)));
            let Some(state) = states.get_mut(&entry.target()) else { continue };
            match &entry.action {
                EntryAction::Decide { .. } => {}
                EntryAction::Undo(_) => state.is_undone = true,
                EntryAction::Redo(_) => state.is_undone = false,
                EntryAction::Follow { comment, file, .. } => {
                    (state.reworded, state.suspension) = (Some(comment.as_str()), None);
                    state.row.iter_mut().for_each(|row| row.file.clone_from(file));
                }
                EntryAction::Remove(_) => state.is_removed = true,
                EntryAction::Suspend { was_asked_for, .. } => state.suspension = Some((entry.number, *was_asked_for)),
            }
        }
        states
    }
}

impl LedgerEntry {
    /// The number of the deciding entry that it is, or is about.
    pub fn target(&self) -> usize {
        match self.action {
            EntryAction::Decide { .. } => self.number,
            EntryAction::Undo(entry) | EntryAction::Redo(entry) | EntryAction::Remove(entry) => entry,
            EntryAction::Follow { entry, .. } | EntryAction::Suspend { entry, .. } => entry,
        }
    }
}

impl<'a> EntryState<'a> {
    pub fn new(entry: &'a LedgerEntry) -> Option<Self> {
        let EntryAction::Decide { decisions, row } = &entry.action else { return None };
        let row = row.clone();
        Some(EntryState {
            entry,
            decisions,
            row,
            reworded: None,
            is_undone: false,
            is_removed: false,
            suspension: None,
        })
    }

    /// Whether its row, if it has one, is still read.
    pub fn is_present(&self) -> bool {
        !self.is_removed && self.suspension.is_none()
    }

    pub fn comment_of(&self, decision: &'a RecordedDecision) -> &'a str {
        self.reworded.unwrap_or(&decision.written.comment)
    }
}
