//! Enters decisions in the ledger, each with what it was about.

mod recorder;
mod rows;
mod upgrade;

use std::path::Path;

pub use self::recorder::Recorder;
pub use self::rows::Occasion;
use super::class::ClassRecord;
use super::ledger::{Ledger, ReviewFiles};
use crate::core::error::Result;

/// The folder's ledger, with whatever has changed in `files` entered and saved. The caller holds [`Ledger::lock`].
pub fn catch_up(out: &Path, class: &ClassRecord, files: &mut ReviewFiles, occasion: &Occasion) -> Result<Ledger> {
    let (mut ledger, saved) = upgrade::open(out, class, files, occasion)?;
    let warnings = rows::enter(&mut ledger, class, files, occasion);
    files.warnings.extend(warnings);
    if Some(ledger.entries().len()) != saved {
        ledger.save(out)?;
    }
    Ok(ledger)
}
