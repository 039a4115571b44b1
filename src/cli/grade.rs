//! `racecheck grade`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use jiff::civil::DateTime;

use super::Exit;
use crate::core::error::{Error, Result};
use crate::course::{self, Counted, gradebook};
use crate::kinds::Spec;
use crate::render::printable;

const EXAMPLES: &str = "\
Examples:
  racecheck grade submissions/ --out results
  racecheck grade download.zip --due \"2024-12-12 23:59\" --gradebook gc.xls --out results

To decide what needs you, fill in results/review.csv and run the same command again.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A Blackboard, Canvas or Moodle download, or a folder with a file, folder or zip per student
    #[arg(value_name = "ZIP|FOLDER")]
    download: PathBuf,
    /// The folder for the results; use the same one again to resume or to regrade
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT)]
    spec: String,
    /// The deadline as the LMS shows it, such as "2024-12-12 23:59"
    #[arg(long, value_name = "TIME", value_parser = course::dates::deadline)]
    due: Option<DateTime>,
    /// Which of a student's attempts counts
    #[arg(long, value_name = "WHICH", default_value = "latest")]
    attempt: Counted,
    /// Your decisions, laid out like review.csv; an edited review.csv in --out applies without this
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// How many submissions to grade at once [default: one per processor]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Check every submission again, even unchanged ones
    #[arg(long)]
    regrade: bool,
    /// Run the programs even though this machine cannot keep them from your files and the network
    #[arg(long)]
    unconfined: bool,

    /// The gradebook as downloaded from the LMS, to be handed back with the scores
    #[arg(long, value_name = "FILE", help_heading = "Gradebook")]
    gradebook: Option<PathBuf>,
    /// The column to fill, by title or id
    #[arg(long, value_name = "NAME", requires = "gradebook", help_heading = "Gradebook")]
    column: Option<String>,
    /// Scale scores to this total [default: the column's own]
    #[arg(long, value_name = "POINTS", value_parser = positive, requires = "gradebook", help_heading = "Gradebook")]
    out_of: Option<f64>,
    /// Also put each report in the feedback column, where there is one
    #[arg(long, requires = "gradebook", help_heading = "Gradebook")]
    feedback: bool,
    /// Leave cells that already hold a grade
    #[arg(long, requires = "gradebook", help_heading = "Gradebook")]
    keep_grades: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let spec = Spec::load(&arguments.spec)?;
    if let Err(missing) = crate::engine::sandbox::confines_files_and_network()
        && !arguments.unconfined
    {
        return Err(Error::Input(format!(
            "this machine does not confine students' programs: {missing}.\n\
             To grade the class anyway, add --unconfined."
        )));
    }
    let style = ProgressStyle::with_template("Grading {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    let progress = ProgressBar::no_length().with_style(style);
    let summary = course::grade(&arguments.options(), &spec, &progress);
    progress.finish_and_clear();
    // Errors quote file names and cells, which students may have chosen.
    let summary = summary.map_err(|error| match error {
        Error::Input(why) => Error::Input(printable(&why).replace('\n', " ")),
        machine => machine,
    })?;
    // The results are on disk, so a closed pipe is no failure.
    write!(anstream::stdout(), "{summary}").ok();
    summary.warnings().for_each(|warning| anstream::eprintln!("warning: {warning}"));
    Ok(if summary.failures == 0 { Exit::Success } else { Exit::MachineFailed })
}

impl Arguments {
    fn options(&self) -> course::Options {
        let gradebook = self.gradebook.clone().map(|path| gradebook::Options {
            path,
            column: self.column.clone(),
            out_of: self.out_of,
            feedback: self.feedback,
            keep_grades: self.keep_grades,
        });
        course::Options {
            download: self.download.clone(),
            out: self.out.clone(),
            due: self.due,
            counted: self.attempt,
            gradebook,
            overrides: self.overrides.clone(),
            jobs: self.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN),
            regrade: self.regrade,
        }
    }
}

fn positive(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|total: &f64| total.is_finite() && *total > 0.0).ok_or("give a number above 0")
}
