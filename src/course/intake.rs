//! Reads and checks every input of a run, before anything is graded or written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;

use super::class::ClassRecord;
use super::download::{Download, Kinship, Logins, NameHints, Platform};
use super::folder;
use super::folder::store::Store;
use super::gradebook::{self, Gradebook, worksheet};
use super::ledger;
use super::settings::{Scheme, Settings};
use super::sheet::{self, Spreadsheet};
use super::student::{Lateness, Students, unknown_student};
use super::words::{digest, loose_id, some_of};
use crate::core::error::{Error, Result};
use crate::kinds::Spec;

/// What `regrade` brings to a class which has been graded.
#[derive(Default)]
pub struct Additions {
    pub paths: Vec<PathBuf>,
    /// Whose they are.
    pub student: Option<String>,
    pub submitted: Option<DateTime>,
    /// The gradebook was named in this run, rather than remembered.
    pub names_gradebook: bool,
    /// The remembered file of overrides is to be forgotten.
    pub forgets_overrides: bool,
}

pub struct Intake {
    pub class: ClassRecord,
    /// The gradebook's file, its key book and its total.
    pub gradebook: Option<(Vec<u8>, usize, Option<f64>)>,
    pub has_new_gradebook: bool,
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

/// A class from its download. `last` is the one that the folder held, whose added work and decisions stay.
pub fn of_download(settings: Settings, spec: &Spec, last: Option<ClassRecord>, out: &Path) -> Result<Intake> {
    let path = settings.download.clone().ok_or_else(|| Error::Input("there is no download to grade".into()))?;
    let book = settings.gradebook.as_ref().map(|options| sheet::read(&options.path)).transpose()?;
    let mut would_mix = false;
    let is_new = is_new_gradebook(book.as_ref(), last.as_ref());
    let intake = read(settings, spec, book, is_new, HashSet::new(), |reader| {
        let download = Download::open(&path, &reader.clues)?;
        // A worksheet that is not new knows nothing of new work.
        let mut download =
            if download.platform == Platform::Moodle { reader.dated(download, false) } else { reader.shared(download) };
        if let Some(last) = last.map(|class| class.download) {
            let has_more = last.has_added_work() || out.join(ledger::FILE).exists();
            would_mix = has_more && last.kinship(&download) == Kinship::Another;
            download.carry_on_from(last);
        }
        Ok(download)
    })?;
    if would_mix {
        let (out, path) = (out.display(), path.display());
        return Err(Error::Input(format!(
            "{out} holds decisions or added work, and {path} seems to be of another assignment. Choose another --out, \
             or if it is more work for this one, run `racecheck regrade {out} {path}`"
        )));
    }
    Ok(intake)
}

/// A stored class, with what has been renewed or added since.
pub fn of_stored(
    settings: Settings,
    spec: &Spec,
    kept: ClassRecord,
    more: &Additions,
    store: &Store,
) -> Result<Intake> {
    let (mut remarks, first) = (Vec::new(), settings.download.clone());
    let book = gradebook_to_use(&settings, &kept, more, store, &mut remarks)?;
    let is_new = is_new_gradebook(book.as_ref(), Some(&kept));
    let ids = kept.students().iter().map(|student| loose_id(&student.id)).collect();
    let intake = read(settings, spec, book, is_new, ids, |reader| {
        let mut class = reader.shared(kept.download);
        let is_named = |first: &PathBuf| more.paths.iter().any(|path| path.canonicalize().ok().as_ref() == Some(first));
        if let Some(first) = first.filter(|first| !is_named(first)) {
            remarks.extend(reader.renew(&mut class, &first));
        }
        reader.add(&mut class, more).map(|()| class)
    })?;
    Ok(Intake { remarks, ..intake })
}

fn is_new_gradebook(bytes: Option<&Vec<u8>>, last: Option<&ClassRecord>) -> bool {
    bytes.is_some_and(|bytes| last.and_then(|last| last.book.as_ref()).is_none_or(|last| last.copy != digest([bytes])))
}

/// A remembered path may have come to hold the gradebook of the next assignment.
fn gradebook_to_use(
    settings: &Settings,
    kept: &ClassRecord,
    more: &Additions,
    store: &Store,
    remarks: &mut Vec<String>,
) -> Result<Option<Vec<u8>>> {
    let Some(options) = &settings.gradebook else { return Ok(None) };
    let Some(copy) = kept.book.as_ref().filter(|_| !more.names_gradebook) else {
        return sheet::read(&options.path).map(Some);
    };
    let book =
        |bytes: &[u8]| Gradebook::new(options, gradebook::sheet(options, bytes.to_vec()).ok()?, &kept.download).ok();
    let (path, copy) = (options.path.display(), store.bytes(&copy.copy));
    if !options.path.exists() {
        remarks.push(format!("{path} is gone, so the copy kept of it was used."));
        return copy.map(Some);
    }
    let bytes = sheet::read(&options.path)?;
    let Some(copy) = copy.ok().filter(|copy| *copy != bytes) else { return Ok(Some(bytes)) };
    let may_be_another =
        book(&copy).zip(book(&bytes)).is_some_and(|(old, new)| new.is_of_another_assignment_than(&old));
    if may_be_another {
        remarks.push(format!("{path} has changed and may be another assignment's, so the copy kept of it was used. To use it, name it with --gradebook."));
    }
    Ok(Some(if may_be_another { copy } else { bytes }))
}

/// `ids` are those of the students who are known already.
fn read(
    settings: Settings,
    spec: &Spec,
    bytes: Option<Vec<u8>>,
    has_new_gradebook: bool,
    mut ids: HashSet<String>,
    work: impl FnOnce(&IntakeReader) -> Result<Download>,
) -> Result<Intake> {
    let table = settings.gradebook.as_ref().zip(bytes.clone());
    let sheet = table.map(|(options, bytes)| gradebook::sheet(options, bytes)).transpose()?;
    let roster = settings.roster.as_ref();
    let logins = roster.map(|path| Logins::parse(path.display().to_string(), sheet::read(path)?)).transpose()?;
    ids.extend(sheet.iter().flat_map(gradebook::ids));
    let clues = NameHints { sought: &spec.sought(), ids: &ids, logins: logins.as_ref() };
    let mut download = work(&IntakeReader { clues, sheet: sheet.as_ref(), has_new_gradebook })?;

    let (mut gradebook, mut warnings) = (None, Vec::new());
    if let Some(((options, sheet), bytes)) = settings.gradebook.as_ref().zip(sheet).zip(bytes) {
        let mut book = Gradebook::new(options, sheet, &download)?;
        book.enrol(&mut download)?;
        (gradebook, warnings) = (Some((bytes, book.key, book.total)), book.warnings);
    } else {
        download.students.iter_mut().for_each(|student| student.enrolment.forget_gradebook());
    }
    let names = folder::safe_names(&Vec::from_iter(download.students.iter().map(|student| student.id.as_str())));
    download.students.iter_mut().zip(names).for_each(|(student, folder)| student.folder = folder);
    let mut class = ClassRecord::new(settings, Scheme::of(spec), download);
    class.warnings = warnings;
    Ok(Intake { class, gradebook, has_new_gradebook, remarks: Vec::new() })
}

impl IntakeReader<'_> {
    fn shared(&self, mut download: Download) -> Download {
        self.sheet.iter().for_each(|sheet| worksheet::share_teams_work(sheet, &mut download));
        download
    }

    /// Reads the first download again if its contents show it to be this assignment's still. Otherwise says why not.
    fn renew(&self, class: &mut Download, path: &Path) -> Option<String> {
        let fresh = Download::open(path, &self.clues).map(|fresh| self.dated(fresh, false));
        let path = path.display();
        match fresh {
            Ok(fresh) if class.kinship(&fresh) == Kinship::Same => {
                class.strays.clear();
                class.add_attempts_of(fresh);
                None
            }
            Ok(_) => Some(format!(
                "{path} has changed so much that it may be another assignment's, so it was not read. \
                 To add its work, name it after the results folder."
            )),
            Err(_) => Some(format!("{path} is gone or unlike it was, so the work kept from it was used.")),
        }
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
            let titles = [&later, &*class].map(|download| some_of(&download.assignments, 3));
            let is_another = titles.iter().all(|title| !title.is_empty()) && class.kinship(&later) == Kinship::Another;
            for attempt in later.students.iter_mut().flat_map(|student| &mut student.attempts) {
                attempt.is_added = true;
                attempt
                    .doubts
                    .extend(is_another.then(|| format!("It was handed in for {}, not for {}.", titles[0], titles[1])));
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
