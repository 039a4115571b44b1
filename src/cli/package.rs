//! `racecheck package`

use std::path::PathBuf;

use super::{ExitReason, print};
use crate::core::error::{Error, Result};
use crate::course::package;
use crate::kinds::Spec;
use crate::render::gradescope::Visibility;
use crate::render::printable;

const EXAMPLES: &str = "\
Examples:
  racecheck package gradescope --out autograder.zip
  racecheck package gradescope --out autograder.zip --spec fall.toml --visibility after_published
  racecheck package gradescope --out autograder.zip --binary linux/racecheck";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PackageArguments {
    /// Where the autograder will run
    #[arg(value_enum)]
    platform: AutograderPlatform,
    /// The zip to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Replace the file if it is there
    #[arg(long)]
    force: bool,

    /// The autograder's points in Gradescope, without those graded by hand [default: the spec's, or the assignment's if fewer]
    #[arg(long, value_name = "POINTS", value_parser = super::positive)]
    out_of: Option<f64>,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
    spec: String,
    /// A Linux x86-64 build of racecheck to pack; needed on any other system [default: this program]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// When students see their results
    #[arg(long, value_enum, value_name = "WHEN", default_value = "visible")]
    visibility: Visibility,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AutograderPlatform {
    Gradescope,
}

pub fn run(arguments: &PackageArguments) -> Result<ExitReason> {
    let PackageArguments { platform: AutograderPlatform::Gradescope, out, force, out_of, spec, binary, visibility } =
        arguments;
    if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        return Err(Error::Input(format!("--out must end in .zip, and {} does not", out.display())));
    }
    super::refuse_to_replace(out, *force)?;
    let binary = binary.clone().map_or_else(std::env::current_exe, Ok)?;
    package::gradescope(spec, &binary, *visibility, *out_of, out)?;
    let out = printable(&out.to_string_lossy());
    print(&format!("Wrote {out}. In Gradescope, upload it under Configure Autograder.\n"))?;
    Ok(ExitReason::Success)
}
