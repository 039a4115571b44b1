//! `decisions.json`: what was decided on the review page, in order. It is read with the review files.
//!
//! A person's own files are never rewritten, so an entry names the decisions that it takes the place of.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{DecisionText, Overrides};
use crate::core::Points;
use crate::core::error::{Error, Result};
use crate::course::output::{self, STATE_FOLDER};
use crate::course::settings::Scheme;
use crate::course::student::Students;

pub const FILE: &str = "decisions.json";
const FORMAT: u32 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Journal {
    format: u32,
    pub entries: Vec<JournalEntry>,
}

/// One action, which is undone as one.
#[derive(Clone, Serialize, Deserialize)]
pub struct JournalEntry {
    pub number: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
    /// What was done, for the list of decisions.
    pub summary: String,
    /// As in `review.csv`. Without an item, the entry only withdraws.
    #[serde(flatten)]
    pub written: DecisionText,
    pub students: Vec<AffectedStudent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AffectedStudent {
    pub id: String,
    pub submission: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Points>,
    /// The keys of the decisions that it takes the place of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
}

impl Journal {
    pub fn read(out: &Path) -> Result<Journal> {
        Ok(output::read_json(&out.join(FILE), FORMAT, "mend it, or move it away")?.unwrap_or_default())
    }

    /// Whoever holds this may read, change and save the journal without losing another's entry.
    pub fn lock(out: &Path) -> Result<File> {
        let lock = File::create(out.join(STATE_FOLDER).join("decisions.lock"))?;
        // Some network drives have no locks at all, which is no reason to refuse.
        lock.lock().ok();
        Ok(lock)
    }

    /// Whole or not at all, and on the disk when it returns.
    pub fn save(&mut self, out: &Path) -> Result<()> {
        self.format = FORMAT;
        let (draft, path) = (out.join(STATE_FOLDER).join("decisions.draft"), out.join(FILE));
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.sync_all()?;
            std::fs::rename(&draft, &path)
        };
        write().map_err(|error| Error::Machine(format!("cannot write {}: {error}", path.display())))
    }

    /// An entry that no longer fits the class or the spec is a warning, since no row can be mended here.
    pub fn apply(&self, overrides: &mut Overrides, students: &Students, scheme: &Scheme) {
        for entry in self.entries.iter().filter(|entry| !entry.undone) {
            let place = format!("Decision {} of the review page", entry.number);
            for concerned in &entry.students {
                let id = students.find(&concerned.id).map_or(&concerned.id, |student| &student.id);
                let all = overrides.decisions.entry(id.clone()).or_default();
                all.retain(|old| !concerned.replaces.contains(&old.key));
                if entry.written.item.is_empty() {
                    continue;
                }
                let mut new = match entry.written.decision(id, students, scheme) {
                    Ok((_, decision)) => decision,
                    Err(why) => {
                        overrides.warnings.push(format!("{place} is not applied to {id}: {why}."));
                        continue;
                    }
                };
                (new.stamp, new.basis) = (concerned.submission.clone(), concerned.basis);
                (new.place, new.key) = (place.clone(), entry.number.to_string());
                // A row that this entry does not name was written after it.
                if let Some(later) = all.iter().find(|old| old.file.is_some() && old.rivals(&new)) {
                    let warning =
                        format!("{} is used in place of decision {} of the review page.", later.place, entry.number);
                    overrides.warnings.extend(later.contradicts(&new).then_some(warning));
                    continue;
                }
                all.retain(|old| !old.rivals(&new));
                all.push(new);
            }
        }
    }
}
