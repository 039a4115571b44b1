//! Grades a program from its output alone, when its dice cannot be controlled.

use std::ffi::OsString;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::report::Report;
use crate::rules::Scorecard;
use crate::spec::Spec;

const NOT_BUILT: &str = "grading from the output alone is not built in";

/// Runs `command` from the current folder, as often as `budget` allows.
pub fn grade_command(_spec: &Spec, _command: &[OsString], _budget: Duration) -> Result<Report> {
    Err(Error::Machine(NOT_BUILT.into()))
}

/// Grades saved output, which may hold several races.
pub fn grade_transcript(_spec: &Spec, _name: &str, _text: &str) -> Result<Report> {
    Err(Error::Machine(NOT_BUILT.into()))
}

/// Charges the complete outputs of separate runs onto `card`.
pub fn judge(_spec: &Spec, _runs: &[&str], card: &mut Scorecard) {
    card.review(NOT_BUILT);
}
