//! Reads and checks every input of a run, before anything is graded or written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;

use super::class::ClassRecord;
use super::download::{Download, Logins, NameHints, Platform};
use super::gradebook::{self, Gradebook, worksheet};
use super::output::folders;
use super::output::store::Store;
use super::review::unknown_student;
use super::settings::{Scheme, Settings};
use super::sheet::{self, Spreadsheet};
use super::student::{Lateness, Students};
use super::words::{digest, loose_id, some_of};
use crate::core::error::{Error, Result};
use crate::kinds::Spec;

/// Work that joins a class which has been graded.
#[derive(Default)]
pub struct Additions {
    pub paths: Vec<PathBuf>,
    /// Whose they are.
    pub student: Option<String>,
    pub submitted: Option<DateTime>,
}

pub struct Intake {
    pub class: ClassRecord,
    /// The gradebook's file, its key column and its total.
    pub gradebook: Option<(Vec<u8>, usize, Option<f64>)>,
    /// About this run only.
    pub remarks: Vec<String>,
}

/// What has been read so far.
struct IntakeReader<'a> {
    clues: NameHints<'a>,
    sheet: Option<&'a Spreadsheet>,
    /// The gradebook was made after the work that it is to describe.
    has_new_gradebook: bool,
}

/// `kept` is the class that the work is added to, if any.
pub fn read(
    settings: Settings,
    spec: &Spec,
    kept: Option<ClassRecord>,
    more: &Additions,
    store: &Store,
) -> Result<Intake> {
    let mut remarks = Vec::new();
    let kept_copy =
        kept.as_ref().and_then(|class| Some((&class.book.as_ref()?.copy, &class.settings.gradebook.as_ref()?.path)));
    let bytes = match (&settings.gradebook, kept_copy) {
        (Some(options), Some((copy, path))) if options.path == *path && !path.exists() => {
            remarks.push(format!("{} is gone, so the copy kept of it was used.", path.display()));
            Some(store.bytes(copy)?)
        }
        (options, _) => options.as_ref().map(|options| sheet::read(&options.path)).transpose()?,
    };
    let has_new_gradebook =
        bytes.as_ref().is_some_and(|bytes| kept_copy.is_none_or(|(copy, _)| *copy != digest([bytes])));
    let table = settings.gradebook.as_ref().zip(bytes.clone());
    let sheet = table.map(|(options, bytes)| gradebook::sheet(options, bytes)).transpose()?;
    let logins = settings
        .roster
        .as_ref()
        .map(|path| Logins::parse(path.display().to_string(), sheet::read(path)?))
        .transpose()?;

    let mut ids: HashSet<String> = sheet.iter().flat_map(gradebook::ids).collect();
    ids.extend(kept.iter().flat_map(ClassRecord::students).map(|student| loose_id(&student.id)));
    let clues = NameHints { sought: &spec.sought(), ids: &ids, logins: logins.as_ref() };
    let reader = IntakeReader { clues, sheet: sheet.as_ref(), has_new_gradebook };
    let mut download = match (kept, &settings.download) {
        (Some(kept), path) => reader.reopen(kept.download, path.as_deref(), &mut remarks),
        (None, Some(path)) => reader.shared(Download::open(path, &reader.clues)?),
        (None, None) => return Err(Error::Input("there is no download to grade".into())),
    };
    reader.add(&mut download, more)?;

    let (mut gradebook, mut warnings) = (None, Vec::new());
    if let Some(((options, sheet), bytes)) = settings.gradebook.as_ref().zip(sheet).zip(bytes) {
        let mut book = Gradebook::new(options, sheet, &download)?;
        book.enrol(&mut download)?;
        (gradebook, warnings) = (Some((bytes, book.key, book.total)), book.warnings);
    } else {
        download.students.iter_mut().for_each(|student| student.enrolment.forget_gradebook());
    }
    let names = folders::names(&Vec::from_iter(download.students.iter().map(|student| student.id.as_str())));
    download.students.iter_mut().zip(names).for_each(|(student, folder)| student.folder = folder);
    let mut class = ClassRecord::new(settings, Scheme::of(spec), download);
    class.warnings = warnings;
    Ok(Intake { class, gradebook, remarks })
}

impl IntakeReader<'_> {
    fn shared(&self, mut download: Download) -> Download {
        self.sheet.iter().for_each(|sheet| worksheet::share_teams_work(sheet, &mut download));
        download
    }

    /// The first download is read again if it is still there, since it may have been renewed.
    fn reopen(&self, kept: Download, path: Option<&Path>, remarks: &mut Vec<String>) -> Download {
        let mut class = self.shared(kept);
        match path.map(|path| (path, Download::open(path, &self.clues))) {
            Some((_, Ok(fresh))) if fresh.platform == class.platform || class.platform == Platform::Plain => {
                class.strays.clear();
                class.add_attempts_of(self.dated(fresh, false));
            }
            Some((path, _)) => {
                remarks.push(format!("{} is gone or unlike it was, so the work kept from it was used.", path.display()))
            }
            None => {}
        }
        class
    }

    /// Marks the work of which nothing says whether it was late.
    fn dated(&self, download: Download, is_by_hand: bool) -> Download {
        let mut download = self.shared(download);
        let tells_lateness = match download.platform {
            Platform::Canvas => true,
            Platform::Moodle => self.has_new_gradebook || self.sheet.is_none(),
            _ => false,
        };
        for attempt in download.students.iter_mut().flat_map(|student| &mut student.attempts) {
            if is_by_hand || attempt.submitted.is_none() && !tells_lateness {
                attempt.lateness = Lateness::Undated;
            }
        }
        download
    }

    fn add(&self, class: &mut Download, more: &Additions) -> Result<()> {
        for path in &more.paths {
            let (mut later, is_by_hand) = match &more.student {
                Some(id) => (Download::of_one(path, &known_id(class, id)?)?, true),
                None => self.open_any(class, path)?,
            };
            let attempts = later.students.iter_mut().flat_map(|student| &mut student.attempts);
            for attempt in attempts.filter(|attempt| attempt.submitted.is_none() && more.submitted.is_some()) {
                attempt.submitted = more.submitted;
                attempt.restamp();
            }
            let (platform, own) = (class.platform, later.platform);
            if ![platform, Platform::Plain].contains(&own) && platform != Platform::Plain {
                let (path, own, platform) = (path.display(), own.download(), platform.download());
                return Err(Error::Input(format!("{path} is {own}, but the class came from {platform}")));
            }
            let new = class.add_attempts_of(self.dated(later, is_by_hand));
            if own == Platform::Plain && platform != Platform::Plain && !new.is_empty() {
                return Err(whose(path, &format!("the class has no {}", some_of(new, 5))));
            }
        }
        Ok(())
    }

    /// Also tells whether a person, rather than a platform, named the files.
    fn open_any(&self, class: &Download, path: &Path) -> Result<(Download, bool)> {
        if let Some(download) = Download::open_if_of_a_platform(path, &self.clues)? {
            return Ok((download, false));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = if path.is_dir() { &name } else { Download::stem(&name) };
        if let Some(student) = Students::new(&class.students).position_of_either(stem) {
            return Ok((Download::of_one(path, &class.students[student].id)?, true));
        }
        let is_archive = path.is_dir() || name.to_lowercase().ends_with(".zip");
        match Download::open(path, &self.clues) {
            Ok(download) if is_archive && !download.is_one_program() => Ok((download, true)),
            _ => Err(whose(path, "its name is no student's")),
        }
    }
}

/// Only a class that no platform named takes a student that it does not know.
fn known_id(class: &Download, id: &str) -> Result<String> {
    match Students::new(&class.students).position_of_either(id) {
        Some(student) => Ok(class.students[student].id.clone()),
        None if class.platform == Platform::Plain => Ok(id.to_owned()),
        None => Err(Error::Input(unknown_student(id, &class.students))),
    }
}

fn whose(path: &Path, why: &str) -> Error {
    Error::Input(format!("cannot tell whose work {} is: {why}. Say so with --student ID", path.display()))
}
