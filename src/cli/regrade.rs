//! `racecheck regrade`

use std::path::{Path, PathBuf};

use jiff::civil::DateTime;

use super::ExitReason;
use super::grade::{ClassOptions, tell};
use crate::core::error::{Error, Result};
use crate::course::{self, Additions, Settings, StoredClass, Summary};

const EXAMPLES: &str = "\
Examples:
  racecheck regrade results                         After editing the spec or review.csv
  racecheck regrade results second-download.zip     Add the late work
  racecheck regrade results Race.java --student ann --submitted \"2024-12-13 09:30\"

Options are remembered. One that you give here takes the place of the remembered one, and its default does not apply.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RegradeArguments {
    /// The results of `racecheck grade`
    #[arg(value_name = "DIR")]
    out: PathBuf,
    /// Further downloads, or a student's file, folder or zip
    #[arg(value_name = "DOWNLOAD")]
    downloads: Vec<PathBuf>,
    /// Whose work it is, if its name does not say
    #[arg(long, value_name = "ID", requires = "downloads")]
    student: Option<String>,
    /// When it was handed in, if its name does not say
    #[arg(long, value_name = "TIME", value_parser = course::dates::deadline, requires = "downloads")]
    submitted: Option<DateTime>,
    /// Forget a remembered option; may be repeated
    #[arg(long, value_name = "OPTION")]
    without: Vec<Remembered>,
    #[command(flatten)]
    options: ClassOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Remembered {
    Due,
    Overrides,
    Starter,
    Roster,
    Gradebook,
    Column,
    OutOf,
    Feedback,
    KeepGrades,
    ReplaceGrades,
    Hold,
    NoHold,
    Unconfined,
}

pub fn run(arguments: &RegradeArguments) -> Result<ExitReason> {
    let RegradeArguments { out, downloads, student, submitted, without, options } = arguments;
    if student.is_some() && downloads.len() > 1 {
        return Err(Error::Input("--student takes one file, folder or zip; put several files in a folder".into()));
    }
    let kept = StoredClass::open(out)?;
    let mut settings = kept.settings().clone();
    without.iter().for_each(|option| option.forget(&mut settings));
    let more = Additions {
        paths: downloads.clone(),
        student: student.clone(),
        submitted: *submitted,
        names_gradebook: options.gradebook.is_some(),
        forgets_overrides: without.contains(&Remembered::Overrides),
    };
    again(kept, settings, &more, options, out).map(|summary| tell(&summary))
}

pub fn again(
    kept: StoredClass,
    settings: Settings,
    more: &Additions,
    options: &ClassOptions,
    out: &Path,
) -> Result<Summary> {
    if kept.is_recovered && options.spec.is_none() && !settings.spec_is_built_in() {
        let (out, name) = (out.display(), &settings.spec);
        return Err(Error::Input(format!(
            "{out} is from a version that did not remember the file of its spec, {name}; \
             name it once with `racecheck regrade {out} --spec FILE`"
        )));
    }
    let settings = options.over(settings)?;
    if let Some(path) = settings.overrides.as_ref().filter(|path| !path.exists()) {
        let path = path.display();
        return Err(Error::Input(format!(
            "the overrides in {path} are gone; give `racecheck regrade` either --overrides FILE or --without overrides"
        )));
    }
    options.carry_out(settings, out, |settings, spec, run| course::regrade(kept, settings, more, spec, run))
}

impl Remembered {
    fn forget(self, settings: &mut Settings) {
        let mut none = Default::default();
        let book = settings.gradebook.as_mut().unwrap_or(&mut none);
        match self {
            Remembered::Due => settings.due = None,
            Remembered::Overrides => settings.overrides = None,
            Remembered::Starter => settings.starters.clear(),
            Remembered::Roster => settings.roster = None,
            Remembered::Gradebook => settings.gradebook = None,
            Remembered::Column => book.column = None,
            Remembered::OutOf => book.out_of = None,
            Remembered::Feedback => book.feedback = false,
            Remembered::KeepGrades | Remembered::ReplaceGrades => {
                settings.replace_grades = self == Remembered::KeepGrades
            }
            Remembered::Hold | Remembered::NoHold => settings.no_hold = self == Remembered::Hold,
            Remembered::Unconfined => settings.unconfined = false,
        }
    }
}
