//! The one list of decisions, which only grows, and what it comes to.
//!
//! `entries` is the list, and `in_force` folds it. `table` and `files` read the rows that people write, each of which
//! `deciding` enters once.

mod decision;
mod entries;
mod files;
mod in_force;
mod subject;
mod table;

pub use self::decision::{Decision, DecisionGrounds, DecisionText, EVERYONE, ScoreBasis};
pub use self::entries::{EntryAction, EntryState, FILE, GradeMove, Ledger, LedgerEntry, RecordedDecision, RowOrigin};
pub use self::files::ReviewFiles;
pub use self::in_force::Decisions;
pub use self::subject::{DecisionSubject, DecisionValue, MEANS, REFERENCE};
pub use self::table::{COLUMNS, DecisionRow, FORMAT as TABLE_FORMAT};
