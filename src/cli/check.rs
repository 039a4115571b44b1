//! `racecheck check`

use std::path::PathBuf;

use super::{Exit, print};
use crate::error::Result;
use crate::grader::Grader;
use crate::report::{Feedback, json};
use crate::spec::Spec;
use crate::submission::Submission;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .java file, a folder or a zip
    path: PathBuf,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
    spec: String,
    /// The score that earns exit code 0, undecided points included [default: full marks]
    #[arg(long, value_name = "N")]
    min_score: Option<u32>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let spec = Spec::load(&arguments.spec)?;
    let submission = Submission::open(&arguments.path, &spec)?;
    let report = Grader::new(&spec)?.grade(&submission)?;
    let path = arguments.path.to_string_lossy();
    let feedback = Feedback { path: &path, spec: &arguments.spec, ..Feedback::new(&report, &submission.files) };
    print(&match arguments.format {
        Format::Text => feedback.styled_text(),
        Format::Json => json::render(&report),
        Format::Html => feedback.html(&spec.title),
    })?;
    let needed = arguments.min_score.unwrap_or(report.max);
    Ok(if report.score + report.undecided >= needed { Exit::Success } else { Exit::FellShort })
}
