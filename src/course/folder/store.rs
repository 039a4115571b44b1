//! Reports, sources, attachments and gradebooks kept between runs, so that only what has changed is graded again.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::results::ResultsFolder;
use crate::core::error::{Error, Result};
use crate::core::report::{Finding, ItemReport, Mended, Report};
use crate::core::{Late, Points, SourceFile};
use crate::course::words::digest;
use crate::engine::java::Jdk;
use crate::engine::submission::Submission;
use crate::kinds::Spec;

const FORMAT: u32 = 1;
const REPORTS: &str = ".racecheck/reports";
/// Named by their contents.
const INPUTS: &str = ".racecheck/inputs";

#[derive(Clone)]
pub struct Store(PathBuf);

#[derive(Serialize, Deserialize)]
pub struct StoredReport {
    format: u32,
    pub fingerprint: String,
    pub report: Report,
    /// What a report's JSON leaves out and a waiver needs: for each item, its findings' prices and why it is unjudged.
    unpublished: Vec<(Vec<Points>, Option<String>)>,
}

#[derive(Serialize, Deserialize)]
struct Sources {
    /// Each file's name, where it was saved and its text.
    files: Vec<[String; 3]>,
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    resources: Vec<(String, Vec<u8>)>,
}

impl StoredReport {
    pub fn new(mut report: Report, fingerprint: String) -> Self {
        let prices = |item: &ItemReport| item.findings.iter().map(|finding| finding.price).collect();
        let unpublished = all_items(&mut report).map(|item| (prices(item), item.unjudged.clone())).collect();
        Self { format: FORMAT, fingerprint, report, unpublished }
    }
}

fn all_items(report: &mut Report) -> impl Iterator<Item = &mut ItemReport> {
    report.items.iter_mut().chain(report.mended.iter_mut().flat_map(|mended| &mut mended.report.items))
}

impl Report {
    /// Without the evidence, which is most of its size.
    pub(in crate::course) fn brief(&self) -> Report {
        let finding = |all: &Finding| Finding {
            rule: all.rule.clone(),
            message: all.message.clone(),
            points: all.points,
            price: all.price,
            ..Finding::default()
        };
        let item =
            |all: &ItemReport| ItemReport { findings: all.findings.iter().map(finding).collect(), ..all.clone() };
        let mended =
            self.mended.as_ref().map(|all| Box::new(Mended { report: all.report.brief(), ..Mended::default() }));
        let (items, review) = (self.items.iter().map(item).collect(), self.review.clone());
        Report {
            items,
            review,
            mended,
            questions: self.questions.clone(),
            score: self.score,
            max: self.max,
            undecided: self.undecided,
            ..Report::default()
        }
    }
}

/// A hash of everything but the sources that a report depends on.
pub fn checker(spec: &Spec) -> Result<String> {
    let is_unconfined = spec.limits.is_unconfined.to_string();
    // Lateness is applied afterwards, so a new policy needs no grading.
    let spec = serde_json::to_string(&Spec { late: Late::default(), ..spec.clone() }).map_err(std::io::Error::from)?;
    let program = fs::metadata(std::env::current_exe()?)?;
    let built = program.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    let build = format!("{} {} {built:?}", env!("CARGO_PKG_VERSION"), program.len());
    // What one JDK refuses to compile, a newer one may take.
    let jdk = format!("{:?}", Jdk::find().ok().map(|jdk| jdk.version));
    Ok(digest([spec, build, jdk, is_unconfined]))
}

impl Store {
    pub fn new(out: &Path) -> Store {
        Store(out.to_owned())
    }

    pub fn of(output: &ResultsFolder) -> Store {
        Store::new(output.root())
    }

    /// A damaged report is as good as none.
    pub fn get(&self, key: &str) -> Option<StoredReport> {
        let mut stored: StoredReport = serde_json::from_slice(&self.read(REPORTS, key).ok()?).ok()?;
        for (item, (prices, unjudged)) in all_items(&mut stored.report).zip(std::mem::take(&mut stored.unpublished)) {
            item.findings.iter_mut().zip(prices).for_each(|(finding, price)| finding.price = price);
            item.unjudged = unjudged;
        }
        (stored.format == FORMAT).then_some(stored)
    }

    pub fn report(&self, key: &str) -> Result<Report> {
        self.get(key).map(|stored| stored.report).ok_or_else(|| self.lost("a report", "run `racecheck regrade` on it"))
    }

    pub fn put(output: &ResultsFolder, key: &str, stored: &StoredReport) -> Result<()> {
        output.write(&format!("{REPORTS}/{key}"), &serde_json::to_vec(stored).map_err(std::io::Error::from)?)
    }

    pub fn bytes(&self, key: &str) -> Result<Vec<u8>> {
        let bytes = self.read(INPUTS, key).ok().filter(|bytes| digest([bytes]) == key);
        bytes.ok_or_else(|| self.lost("its copy of an input", "run `racecheck grade` on the download again"))
    }

    /// Returns their key.
    pub fn put_bytes(output: &ResultsFolder, bytes: &[u8]) -> Result<String> {
        let key = digest([bytes]);
        output.write(&format!("{INPUTS}/{key}"), bytes).map(|()| key)
    }

    pub fn submission(&self, key: &str) -> Result<Submission> {
        let Sources { files, notes, resources } =
            serde_json::from_slice(&self.bytes(key)?).map_err(std::io::Error::from)?;
        let files = files.into_iter().map(|[name, saved_as, text]| SourceFile { name, saved_as, text }).collect();
        Ok(Submission { files, notes, resources })
    }

    pub fn put_submission(output: &ResultsFolder, submission: &Submission) -> Result<String> {
        let files = submission.files.iter().map(|file| [&file.name, &file.saved_as, &file.text].map(String::clone));
        let sources = Sources {
            files: files.collect(),
            notes: submission.notes.clone(),
            resources: submission.resources.clone(),
        };
        Self::put_bytes(output, &serde_json::to_vec(&sources).map_err(std::io::Error::from)?)
    }

    /// None if there was no program.
    pub fn files(&self, key: Option<&String>) -> Result<Vec<SourceFile>> {
        key.map_or(Ok(Vec::new()), |key| Ok(self.submission(key)?.files))
    }

    pub fn keep_only(output: &ResultsFolder, keys: &HashSet<&str>) -> Result<()> {
        [REPORTS, INPUTS].iter().try_for_each(|folder| output.sweep(folder, |name| !keys.contains(name)))
    }

    fn read(&self, folder: &str, key: &str) -> std::io::Result<Vec<u8>> {
        fs::read(self.0.join(folder).join(Path::new(key).file_name().unwrap_or_default()))
    }

    fn lost(&self, what: &str, remedy: &str) -> Error {
        Error::Input(format!("{} has lost {what}; {remedy}", self.0.display()))
    }
}
