//! `racecheck grade`, and the options that `regrade` shares with it.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use jiff::civil::DateTime;

use super::ExitReason;
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::course::{self, CountedAttempt, RunOptions, Settings, Summary};
use crate::kinds::{Grader, Spec};
use crate::render::printable;

const EXAMPLES: &str = "\
Examples:
  racecheck grade submissions/ --out results
  racecheck grade download.zip --due \"2024-12-12 23:59\" --gradebook gc.xls --out results

Then decide what needs you with `racecheck review results`, and add late work with `racecheck regrade results`.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct GradeArguments {
    /// A Blackboard, Brightspace, Canvas or Moodle download, or a folder with a file, folder, repository or zip per student
    #[arg(value_name = "ZIP|FOLDER")]
    download: PathBuf,
    /// The folder for the results; use the same one again to resume
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    options: ClassOptions,
}

#[derive(clap::Args, Default)]
pub struct ClassOptions {
    /// The assignment: a built-in name or a TOML file [default: csc221]
    #[arg(long, value_name = "NAME|FILE")]
    pub spec: Option<String>,
    /// The deadline as the LMS shows it, such as "2024-12-12 23:59"
    #[arg(long, value_name = "TIME", value_parser = course::dates::deadline)]
    due: Option<DateTime>,
    /// Which of a student's attempts counts [default: latest]
    #[arg(long, value_name = "WHICH")]
    attempt: Option<CountedAttempt>,
    /// Your decisions, laid out like review.csv; an edited review.csv in the results applies without this
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Starter code or a handout, which counts neither as work nor as copying; may be repeated
    #[arg(long, value_name = "PATH")]
    starter: Vec<PathBuf>,
    /// For repositories: a table of github_username and identifier
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// How many submissions to grade at once [default: one per processor]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Check every submission again, even unchanged ones
    #[arg(long)]
    regrade: bool,
    /// Let the programs use all of Java; on macOS and Windows they can then reach your files and the network
    #[arg(long)]
    pub unconfined: bool,

    /// The gradebook as downloaded from the LMS, to be handed back with the scores
    #[arg(long, value_name = "FILE", help_heading = "Gradebook")]
    pub gradebook: Option<PathBuf>,
    /// The column to fill, by title or id
    #[arg(long, value_name = "NAME", help_heading = "Gradebook")]
    column: Option<String>,
    /// Scale scores to this total [default: the column's own]
    #[arg(long, value_name = "POINTS", value_parser = super::positive, help_heading = "Gradebook")]
    out_of: Option<f64>,
    /// Also put each report in the feedback column, where there is one
    #[arg(long, help_heading = "Gradebook")]
    feedback: bool,
    /// Ask before replacing a grade that racecheck did not write [default]
    #[arg(long, overrides_with = "replace_grades", help_heading = "Gradebook")]
    keep_grades: bool,

    /// Replace such grades without asking
    #[arg(long, help_heading = "Gradebook")]
    replace_grades: bool,

    /// Leave unreviewed scores out of the upload [default]
    #[arg(long, overrides_with = "no_hold", help_heading = "Gradebook")]
    hold: bool,

    /// Put unreviewed scores in the upload too
    #[arg(long, help_heading = "Gradebook")]
    no_hold: bool,
}

pub fn run(arguments: &GradeArguments) -> Result<ExitReason> {
    let GradeArguments { download, out, options } = arguments;
    let defaults = Settings { download: Some(download.clone()), spec: Spec::DEFAULT.into(), ..Settings::default() };
    let settings = options.over(defaults)?;
    options.carry_out(settings, out, course::grade).map(|summary| tell(&summary))
}

pub fn tell(summary: &Summary) -> ExitReason {
    // The results are on disk, so a closed pipe is no failure.
    write!(anstream::stdout(), "{summary}").ok();
    summary.warnings().for_each(|warning| super::complain("warning", &warning));
    if summary.failures == 0 { ExitReason::Success } else { ExitReason::MachineFailed }
}

impl ClassOptions {
    /// What is given here takes the place of what `settings` has.
    pub fn over(&self, mut settings: Settings) -> Result<Settings> {
        settings.spec = self.spec.clone().unwrap_or(settings.spec);
        settings.due = self.due.or(settings.due);
        settings.counted = self.attempt.unwrap_or(settings.counted);
        settings.overrides = self.overrides.clone().or(settings.overrides);
        settings.roster = self.roster.clone().or(settings.roster);
        if !self.starter.is_empty() {
            settings.starters.clone_from(&self.starter);
        }
        settings.no_hold = (settings.no_hold || self.no_hold) && !self.hold;
        settings.replace_grades = (settings.replace_grades || self.replace_grades) && !self.keep_grades;
        settings.unconfined |= self.unconfined;
        if let Some(path) = &self.gradebook {
            settings.gradebook.get_or_insert_default().path.clone_from(path);
        }
        match &mut settings.gradebook {
            Some(book) => {
                (book.column, book.out_of) = (self.column.clone().or(book.column.take()), self.out_of.or(book.out_of));
                book.feedback |= self.feedback;
            }
            None if self.column.is_some() || self.out_of.is_some() || self.feedback => {
                return Err(Error::Input("--column, --out-of and --feedback need --gradebook".into()));
            }
            None => {}
        }
        Ok(settings)
    }

    pub fn carry_out(
        &self,
        settings: Settings,
        out: &Path,
        work: impl FnOnce(Settings, &Spec, &RunOptions) -> Result<Summary>,
    ) -> Result<Summary> {
        let spec = settings.load_spec()?;
        if let Some(solution) = spec.solution.as_ref() {
            let report = Grader::new(&spec)?.grade(solution)?;
            if !report.is_faultless() {
                let (name, Report { score, max, .. }) = (&settings.spec, report);
                return Err(Error::Input(format!(
                    "the solution of {name} earns only {score} of {max} on it; see why with `racecheck spec verify {name}`"
                )));
            }
        }
        let style =
            ProgressStyle::with_template("Grading {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
        // The bar would be drawn over the lines of --verbose.
        let is_verbose = tracing::enabled!(tracing::Level::DEBUG);
        let progress = if is_verbose { ProgressBar::hidden() } else { ProgressBar::no_length().with_style(style) };
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        let summary = work(settings, &spec, &RunOptions { out, jobs, afresh: self.regrade, progress: &progress });
        progress.finish_and_clear();
        // Errors quote file names and cells, which students may have chosen.
        summary.map_err(|error| match error {
            Error::Input(why) => Error::Input(printable(&why).replace('\n', " ")),
            machine => machine,
        })
    }
}
