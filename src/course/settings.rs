//! What a class is graded with, as the results folder remembers it.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use super::dates;
use crate::core::error::Result;
use crate::core::{Item, Late, Points};
use crate::kinds::Spec;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub download: Option<PathBuf>,

    /// A built-in's name, or a file.
    pub spec: String,
    /// On the LMS's wall clock.
    #[serde(with = "dates::saved")]
    pub due: Option<DateTime>,
    pub counted: CountedAttempt,
    pub gradebook: Option<GradebookOptions>,
    pub overrides: Option<PathBuf>,
    pub roster: Option<PathBuf>,
    pub starters: Vec<PathBuf>,
    /// Scores that need review go into the upload too.
    pub no_hold: bool,
    /// Grades that racecheck did not write are replaced without a question.
    pub replace_grades: bool,
    /// The stored key `unconfined` only said that the system had no confinement, so it is not read.
    #[serde(rename = "allows_all_of_java")]
    pub unconfined: bool,
    /// The folder that held the results folder.
    pub home: PathBuf,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GradebookOptions {
    pub path: PathBuf,
    pub column: Option<String>,
    pub out_of: Option<f64>,
    pub feedback: bool,
}

/// Which of a student's attempts counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CountedAttempt {
    #[default]
    Latest,
    First,
    /// The highest score after the late penalty
    Best,
}

/// The part of the spec that turns reports into grades.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scheme {
    pub name: String,
    pub title: String,
    pub items: IndexMap<String, Item>,
    pub late: Late,
    /// What a student's words may be said to mean.
    #[serde(default)]
    pub meanings: Vec<String>,
}

impl Scheme {
    pub fn of(spec: &Spec) -> Scheme {
        Scheme {
            name: spec.name.clone(),
            title: spec.title.clone(),
            items: spec.items.clone(),
            late: spec.late.clone(),
            meanings: spec.meanings(),
        }
    }

    pub fn max(&self) -> Points {
        self.items.values().map(|item| item.points).sum()
    }
}

impl Settings {
    pub fn spec_is_built_in(&self) -> bool {
        Spec::built_in_names().any(|name| name.eq_ignore_ascii_case(&self.spec))
    }

    pub fn load_spec(&self) -> Result<Spec> {
        Spec::load(&self.spec).map(|spec| spec.unconfined(self.unconfined))
    }

    /// With paths that mean the same from any folder.
    pub fn anchored(mut self, out: &Path) -> Settings {
        self.map_paths(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        Settings { home: home_of(out), ..self }
    }

    /// Follows the files that were moved or copied together with the results.
    pub fn follow(&mut self, out: &Path) {
        let (old, new) = (self.home.clone(), home_of(out));
        self.map_paths(|path| {
            let mut bases = old.ancestors().zip(new.ancestors());
            let moved = bases.find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)));
            moved.filter(|moved| moved.exists()).unwrap_or_else(|| path.to_owned())
        });
        self.home = new;
    }

    fn map_paths(&mut self, map: impl Fn(&Path) -> PathBuf) {
        if !self.spec_is_built_in() {
            self.spec = map(Path::new(&self.spec)).to_string_lossy().into_owned();
        }
        let gradebook = self.gradebook.as_mut().map(|book| &mut book.path);
        let single = [self.download.as_mut(), self.overrides.as_mut(), self.roster.as_mut(), gradebook];
        single.into_iter().flatten().chain(&mut self.starters).for_each(|path| *path = map(path));
    }

    /// Each option that differs from `last`, with both values. Adding `--overrides` is routine, and a
    /// forgotten one is a question.
    pub fn differences(&self, last: &Settings) -> Vec<String> {
        let both = last.options().into_iter().zip(self.options());
        let changed = both.filter(|((name, old), (_, new))| {
            old != new && !(*name == "--overrides" && (old.is_none() || new.is_none()))
        });
        let shown = |value: Option<String>| value.unwrap_or_else(|| "not given".into());
        changed.map(|((name, old), (_, new))| format!("{name} was {} and is {}", shown(old), shown(new))).collect()
    }

    fn options(&self) -> [(&'static str, Option<String>); 12] {
        let path = |path: &PathBuf| path.display().to_string();
        let flag = |is_set: bool| is_set.then(|| "given".to_owned());
        let book = self.gradebook.clone().unwrap_or_default();
        [
            ("the download", self.download.as_ref().map(path)),
            ("--spec", Some(self.spec.clone())),
            ("--due", self.due.map(dates::show)),
            ("--attempt", Some(format!("{:?}", self.counted).to_lowercase())),
            ("--overrides", self.overrides.as_ref().map(path)),
            ("--roster", self.roster.as_ref().map(path)),
            ("--no-hold", flag(self.no_hold)),
            ("--gradebook", self.gradebook.as_ref().map(|book| path(&book.path))),
            ("--column", book.column),
            ("--out-of", book.out_of.map(|total| total.to_string())),
            ("--feedback", flag(book.feedback)),
            ("--replace-grades", flag(self.replace_grades)),
        ]
    }
}

fn home_of(out: &Path) -> PathBuf {
    let out = out.canonicalize().unwrap_or_else(|_| out.to_owned());
    out.parent().unwrap_or(&out).to_owned()
}
