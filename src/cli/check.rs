//! `racecheck check`

use std::path::PathBuf;

use super::Exit;
use crate::error::Result;
use crate::grader::Grader;
use crate::spec::Spec;
use crate::submission::Submission;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .java file, a folder or a zip
    path: PathBuf,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
    spec: String,
    #[arg(long, value_parser = ["json"])]
    format: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let spec = Spec::load(&arguments.spec)?;
    let submission = Submission::open(&arguments.path, &spec)?;
    let report = Grader::new(&spec)?.grade(&submission)?;
    println!("{}", serde_json::to_string_pretty(&report).map_err(std::io::Error::from)?);
    Ok(if report.score + report.undecided >= report.max { Exit::Success } else { Exit::FellShort })
}
