//! Reports kept between runs, so that only what has changed is graded again.

use std::collections::HashSet;
use std::fs;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::{FORMAT, Output, REPORTS_FOLDER};
use crate::core::Late;
use crate::core::error::Result;
use crate::core::report::Report;
use crate::course::words::digest;
use crate::engine::java::Jdk;
use crate::engine::submission::Submission;
use crate::kinds::Spec;

pub struct Store<'a> {
    output: &'a Output,
    /// A hash of everything but the sources that a report depends on.
    checker: String,
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    format: u32,
    pub fingerprint: String,
    pub report: Report,
}

impl Stored {
    pub fn new(report: Report, fingerprint: String) -> Self {
        Self { format: FORMAT, fingerprint, report }
    }
}

impl<'a> Store<'a> {
    pub fn new(output: &'a Output, spec: &Spec) -> Result<Self> {
        // Lateness is applied afterwards, so a new policy needs no grading.
        let spec =
            serde_json::to_string(&Spec { late: Late::default(), ..spec.clone() }).map_err(std::io::Error::from)?;
        let program = fs::metadata(std::env::current_exe()?)?;
        let built = program.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let build = format!("{} {} {built:?}", env!("CARGO_PKG_VERSION"), program.len());
        // What one JDK refuses to compile, a newer one may take.
        let jdk = format!("{:?}", Jdk::find().ok().map(|jdk| jdk.version));
        Ok(Self { output, checker: digest([spec, build, jdk]) })
    }

    pub fn key(&self, submission: &Submission) -> String {
        let files = submission.files.iter().flat_map(|file| [&file.name, &file.saved_as, &file.text]);
        digest([&self.checker].into_iter().chain(files).chain(&submission.notes))
    }

    /// A damaged report is as good as none.
    pub fn get(&self, key: &str) -> Option<Stored> {
        let bytes = fs::read(self.output.path(&format!("{REPORTS_FOLDER}/{key}"))).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|stored: &Stored| stored.format == FORMAT)
    }

    pub fn put(&self, key: &str, stored: &Stored) -> Result<()> {
        let bytes = serde_json::to_vec(stored).map_err(std::io::Error::from)?;
        self.output.write(&format!("{REPORTS_FOLDER}/{key}"), &bytes)
    }

    pub fn keep_only(&self, keys: &HashSet<&str>) -> Result<()> {
        self.output.sweep(REPORTS_FOLDER, |name| !keys.contains(name))
    }
}
