//! Remembers what racecheck has put in uploads, to tell its own grades from others' in a later gradebook.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::book::Gradebook;
use super::fill::{GradebookFill, is_grade, is_same_grade};
use crate::core::error::Result;
use crate::course::folder;
use crate::course::words::loose_id;

const FILE: &str = ".racecheck/uploaded";
const FORMAT: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct UploadedCells {
    format: u32,
    /// By the id of their row, the oldest first.
    cells: BTreeMap<String, Vec<String>>,
}

impl UploadedCells {
    pub fn read(out: &Path) -> Result<UploadedCells> {
        Ok(folder::read_json(&out.join(FILE), FORMAT, "remove it")?.unwrap_or_default())
    }

    /// Call it before the upload is handed over.
    pub fn add(out: &Path, book: &Gradebook, filled: &GradebookFill) -> Result<()> {
        Self::change(out, |uploaded| {
            // A grade that only agrees with ours is still somebody else's.
            for (row, (_, cell)) in
                filled.cells.iter().filter(|(row, (_, cell))| !is_same_grade(&book.shown(**row), cell))
            {
                let own = uploaded.cells.entry(book.row_id(*row)).or_default();
                own.retain(|earlier| earlier != cell);
                own.push(cell.clone());
            }
        })
    }

    /// Forgets what a new gradebook shows to be past. If such a grade comes back, a person has typed it.
    pub fn catch_up(out: &Path, book: &Gradebook) -> Result<()> {
        Self::change(out, |uploaded| {
            for row in (0..book.sheet.rows.len()).filter(|row| is_grade(&book.shown(*row))) {
                if let Some(own) = uploaded.cells.get_mut(&book.row_id(row)) {
                    own.drain(..own.iter().position(|cell| is_same_grade(&book.shown(row), cell)).unwrap_or(own.len()));
                }
            }
        })
    }

    /// By row, the grades that an upload could replace and that racecheck did not write.
    pub fn others_grades(&self, book: &Gradebook) -> BTreeMap<usize, String> {
        let is_ours = |row: usize, cell: &str| {
            self.cells.get(&book.row_id(row)).is_some_and(|own| own.iter().any(|own| is_same_grade(cell, own)))
        };
        let cells = (0..book.sheet.rows.len()).map(|row| (row, book.shown(row)));
        cells
            .filter(|(row, cell)| {
                is_grade(cell) && !is_ours(*row, cell) && !book.excuses(*row) && !book.is_locked(*row)
            })
            .collect()
    }

    fn change(out: &Path, edit: impl FnOnce(&mut UploadedCells)) -> Result<()> {
        let _alone = folder::lock(out, "uploaded")?;
        let before = Self::read(out)?;
        let mut after = before.clone();
        edit(&mut after);
        if after == before { Ok(()) } else { folder::save_json(out, FILE, &UploadedCells { format: FORMAT, ..after }) }
    }
}

impl Gradebook {
    pub(super) fn shown(&self, row: usize) -> String {
        self.sheet.cell(&self.sheet.rows[row], self.layout.grade)
    }

    fn row_id(&self, row: usize) -> String {
        loose_id(&self.sheet.cell(&self.sheet.rows[row], self.key))
    }
}
