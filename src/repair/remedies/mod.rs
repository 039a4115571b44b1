//! The edits that a finding calls for. Each has been seen to win: docs/figures.md has the counts.

mod dice;
mod drawing;
mod endings;
mod evident;
mod members;
mod moves;
mod ticks;
mod track;
mod words;

pub use evident::evident;

use super::finding::FindingInCode;
use super::revision::Patch;

/// The likeliest first.
pub fn patches(fault: &FindingInCode) -> Vec<Patch> {
    let mut patches = Vec::from_iter(members::renamed(fault));
    patches.extend(fault.slips().into_iter().map(|slip| slip.patch));
    for remedies in [members::declarations, dice::remedies, moves::remedies, words::reworded] {
        patches.extend(remedies(fault));
    }
    if let Some(race) = &fault.race {
        for remedies in [words::added_lines, endings::remedies, ticks::remedies, track::remedies, drawing::remedies] {
            patches.extend(remedies(fault, race));
        }
    }
    patches
}
