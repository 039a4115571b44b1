//! `racecheck fix`

use std::path::PathBuf;

use super::{ExitReason, print};
use crate::core::error::{Error, Result};
use crate::engine::submission::Submission;
use crate::kinds::{Grader, Spec};
use crate::render::{Feedback, FixLog};
use crate::repair;

const EXAMPLES: &str = "\
Examples:
  racecheck fix TortoiseAndHare.java --out fixed
  racecheck fix project.zip --out fixed --spec deitel

Exit codes:
  0  The copy earns every point that the checker can give
  1  The copy was written, and has faults that you must fix yourself
  2  A wrong call, input that is no submission, or a spec that withholds fixes
  3  The checker or this machine failed
  4  The copy loses no points, but some are undecided";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Arguments {
    /// A .java file, a folder or a zip. It is never changed
    path: PathBuf,
    /// The folder for the mended copy. No file in it is replaced
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT, value_hint = clap::ValueHint::FilePath)]
    spec: String,
}

pub const WITHHELD: &str = "this assignment's spec withholds fixes; each finding's hint says where to look";

pub fn run(arguments: &Arguments) -> Result<ExitReason> {
    let spec = super::load_spec(&arguments.spec)?;
    if spec.withhold_fixes {
        return Err(Error::Input(WITHHELD.into()));
    }
    let submission = Submission::open(&arguments.path, &spec.sought())?;
    let repaired = super::waiting::during("Looking for fixes", || repair::repair(&Grader::new(&spec)?, &submission))?;
    let written = repair::write_copy(&arguments.path, &submission.files, &repaired.files, &arguments.out)?;

    let copy = if let [only] = &written[..] { only } else { &arguments.out }.to_string_lossy();
    let after = Feedback { path: &copy, spec: &arguments.spec, ..Feedback::new(&repaired.after, &repaired.files) };
    print(&FixLog { before: &repaired.before, fixes: &repaired.fixes, after }.styled_text())?;
    let after = &repaired.after;
    Ok(if after.is_faultless() {
        ExitReason::Success
    } else if after.score + after.undecided >= after.max {
        ExitReason::Undecided
    } else {
        ExitReason::FellShort
    })
}
