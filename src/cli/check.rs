//! `racecheck check`

mod transcript;
mod values;
mod watch;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{ExitReason, complain, print, waiting};
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::core::{Points, SourceFile};
use crate::engine::submission::Submission;
use crate::kinds;
use crate::kinds::Grader;
use crate::kinds::Spec;
use crate::render::{Feedback, cited, file_named, gradescope, json};
use crate::repair;
use values::MinScore;

const USAGE: &str = "\
racecheck check [OPTIONS] <PATH>
       racecheck check [OPTIONS] -- <COMMAND>...
       racecheck check [OPTIONS] --transcript <FILE>";

const EXAMPLES: &str = "\
Examples:
  racecheck check TortoiseAndHare.java
  racecheck check TortoiseAndHare.java --fix
  racecheck check TortoiseAndHare.java --watch
  racecheck check project.zip --format html > report.html
  racecheck check src --format github --min-score 90
  racecheck check --spec deitel -- python3 race.py
  ./race | racecheck check --transcript -

Exit codes:
  0  The score reaches --min-score; items that a person grades count in full
  1  Graded, and fell short even with the undecided points
  2  A wrong call, or input that is no submission
  3  The checker or this machine failed; never the student's fault
  4  --min-score is reached only by counting undecided points";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(group = clap::ArgGroup::new("program").required(true).args(["path", "command", "transcript"]))]
pub struct CheckArguments {
    /// A .java file, a folder or a zip
    path: Option<PathBuf>,
    /// A program in any language, graded by its output
    #[arg(last = true, value_hint = clap::ValueHint::Other)]
    command: Vec<OsString>,
    /// Grade saved output; - is standard input
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,
    /// How long to keep running COMMAND, at most
    #[arg(long, value_name = "DURATION", default_value = "20s", value_parser = values::budget)]
    #[arg(allow_hyphen_values = true, conflicts_with_all = ["path", "transcript"])]
    budget: Duration,
    /// The assignment: a built-in name or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Spec::DEFAULT, value_hint = clap::ValueHint::FilePath)]
    spec: String,
    /// The score that earns exit code 0
    #[arg(long, value_name = "N", default_value = "max", allow_negative_numbers = true)]
    min_score: MinScore,
    /// How to write the report
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Add to each finding an edit that a regrade has verified, where one is found
    #[arg(long, conflicts_with_all = ["command", "transcript"])]
    fix: bool,
    /// Check again at every save, until Ctrl-C
    #[arg(long, conflicts_with_all = ["command", "transcript", "metadata"])]
    watch: bool,
    /// Let the program use all of Java; on macOS and Windows it can then reach your files and the network
    #[arg(long, conflicts_with_all = ["command", "transcript"])]
    unconfined: bool,
    /// Gradescope's submission_metadata.json, for the late penalty and the total
    #[arg(long, value_name = "FILE")]
    metadata: Option<PathBuf>,
    /// The autograder's points in Gradescope, without those graded by hand
    #[arg(long, value_name = "POINTS", value_parser = super::positive, requires = "metadata")]
    out_of: Option<f64>,
    /// When Gradescope shows students their results
    #[arg(long, value_enum, value_name = "WHEN", default_value = "visible")]
    visibility: gradescope::Visibility,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
    Junit,
    Github,
    Gradescope,
}

pub fn run(arguments: &CheckArguments) -> Result<ExitReason> {
    if arguments.visibility != gradescope::Visibility::Visible && arguments.format != Format::Gradescope {
        return Err(Error::Input("--visibility goes with --format gradescope".into()));
    }
    let spec = super::load_spec(&arguments.spec)?.unconfined(arguments.unconfined);
    let terms = arguments.terms(&spec)?;
    if arguments.fix && spec.withhold_fixes {
        complain("warning", super::fix::WITHHELD);
    }
    if let Some(path) = arguments.path.as_ref().filter(|_| arguments.watch) {
        if arguments.format != Format::Text {
            return Err(Error::Input("--watch goes with --format text".into()));
        }
        return watch::run(arguments, path, &spec);
    }
    let (report, files) = arguments.grade(&spec)?;
    let report = cited(&report, &files);

    let penalty = terms.adjustment(&report, &spec.late);
    let feedback = arguments.feedback(Feedback { adjustment: penalty.as_ref(), ..Feedback::new(&report, &files) });
    print(&match arguments.format {
        Format::Text => feedback.styled_text(),
        Format::Json => json::render(&report),
        Format::Html => feedback.html(&spec.title),
        Format::Junit => feedback.junit(),
        Format::Github => feedback.github(|name| in_workspace(&arguments.find(name, &files)?)),
        Format::Gradescope => feedback.gradescope(arguments.visibility),
    })?;
    if arguments.format == Format::Github {
        append_step_summary(&feedback);
    }

    let needed = arguments.min_score.of(report.max.into());
    if needed > f64::from(report.max) {
        complain("warning", &format!("--min-score {needed} is out of reach: full marks here are {}", report.max));
    }
    Ok(exit_for(&report, needed))
}

/// No program can earn the items that a person grades, so they count as earned: otherwise none could pass.
fn exit_for(report: &Report, needed: f64) -> ExitReason {
    let manual: Points = report.items.iter().filter(|item| item.manual).map(|item| item.undecided).sum();
    if f64::from(report.score + manual) >= needed {
        ExitReason::Success
    } else if f64::from(report.score + report.undecided) >= needed {
        ExitReason::Undecided
    } else {
        ExitReason::FellShort
    }
}

impl CheckArguments {
    fn grade(&self, spec: &Spec) -> Result<(Report, Vec<SourceFile>)> {
        if let Some(path) = &self.transcript {
            let (name, text) = transcript::read(path)?;
            return Ok((kinds::grade_transcript(spec, &name, &text)?, Vec::new()));
        }
        let Some(path) = &self.path else {
            return Ok((
                waiting::during("Running the command", || kinds::grade_command(spec, &self.command, self.budget))?,
                Vec::new(),
            ));
        };
        let opened = Submission::open(path, &spec.sought());
        // On Gradescope, a student who uploads the wrong file sees nothing but the results.
        if let Err(Error::Input(why)) = &opened
            && self.format == Format::Gradescope
            && path.exists()
        {
            print(&gradescope::refusal(why))?;
        }
        let submission = opened?;
        Ok((self.graded(&Grader::new(spec)?, &submission)?, submission.files))
    }

    fn graded(&self, grader: &Grader, submission: &Submission) -> Result<Report> {
        let mut report = waiting::during("Running the program", || repair::grade(grader, submission))?;
        if self.fix && !grader.spec().withhold_fixes {
            waiting::during("Looking for fixes", || repair::add_fixes(grader, submission, &mut report))?;
        }
        Ok(report)
    }

    /// Gives a report's commands the path and the spec as they were typed.
    fn feedback<'a>(&'a self, feedback: Feedback<'a>) -> Feedback<'a> {
        match self.path.as_deref().and_then(Path::to_str) {
            // Gradescope's folders are not the student's.
            _ if self.format == Format::Gradescope => {
                Feedback { spec: self.spec.rsplit(['/', '\\']).next().unwrap_or(&self.spec), ..feedback }
            }
            path => Feedback { path: path.unwrap_or(feedback.path), spec: &self.spec, ..feedback },
        }
    }

    fn terms(&self, spec: &Spec) -> Result<gradescope::Terms> {
        let Some(path) = &self.metadata else { return Ok(gradescope::Terms::default()) };
        if self.format != Format::Gradescope {
            return Err(Error::Input("--metadata goes with --format gradescope".into()));
        }
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        text.and_then(|text| gradescope::Terms::read(&text, &spec.late))
            .map(|terms| gradescope::Terms { out_of: self.out_of.or(terms.out_of), ..terms })
            .map_err(|why| Error::Input(format!("cannot read the dates in {}: {why}", path.display())))
    }

    /// Where the file that a finding names lies on the disk. One inside a zip lies nowhere.
    fn find(&self, name: &str, files: &[SourceFile]) -> Option<PathBuf> {
        let Some(path) = &self.path else { return self.transcript.clone() };
        let saved_as = &file_named(files, name)?.saved_as;
        let folder = if path.is_dir() { path } else { path.parent()? };
        let zipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
        (!zipped).then(|| folder.join(saved_as))
    }
}

/// A file's path as GitHub wants it: from the top of the repository, with `/` between the parts.
fn in_workspace(file: &Path) -> Option<String> {
    let workspace = PathBuf::from(std::env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into())).canonicalize().ok()?;
    let file = file.canonicalize().ok()?;
    let parts: Vec<_> = file.strip_prefix(workspace).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}

fn append_step_summary(feedback: &Feedback) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return };
    let file = std::fs::File::options().create(true).append(true).open(&path);
    // The log has the whole report, so the grade stands without its summary.
    if let Err(error) = file.and_then(|mut file| file.write_all(feedback.github_summary().as_bytes())) {
        complain("warning", &format!("cannot write the step summary {}: {error}", path.display()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::report::ItemReport;

    #[test]
    fn manual_points_count_as_earned_and_other_undecided_points_give_exit_code_4() {
        let item = |score: u32, undecided: u32, manual| ItemReport {
            score: score.into(),
            undecided: undecided.into(),
            manual,
            ..ItemReport::default()
        };
        let items = vec![item(50, 0, false), item(0, 10, true), item(0, 20, false)];
        let mut report = Report { items, ..Report::default() };
        report.add_up();
        let codes = [50.0, 60.0, 60.5, 80.0, 80.5].map(|needed| exit_for(&report, needed) as u8);
        assert_eq!(codes, [0, 0, 4, 4, 1]);
    }
}
