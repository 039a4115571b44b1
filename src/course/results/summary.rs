//! What the instructor is told about a run, in the terminal and on the class page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use crate::course::class::ClassRecord;
use crate::course::dates;
use crate::course::download::Platform;
use crate::course::grade::Grade;
use crate::course::gradebook::GradebookFill;
use crate::course::grading::GradedClass;
use crate::course::ledger::ReviewFiles;
use crate::course::student::GradeStatus;
use crate::course::student::Lateness;
use crate::course::words::{count, points, some_of};
use crate::render::printable;

/// The class page lists them all.
const NAMES_IN_TERMINAL: usize = 20;

#[derive(Default)]
pub struct Summary {
    /// Sentences about the class and how it was graded.
    pub(in crate::course) facts: Vec<String>,
    pub(in crate::course) lists: Vec<(&'static str, Vec<String>)>,
    pub(in crate::course) warnings: Vec<String>,
    /// Those of the warnings that are about files which were moved or removed.
    pub(in crate::course) about_files: Vec<String>,
    /// Since the folder's last grades, if it had any.
    changes: Option<Vec<String>>,
    /// The files to open next, and what each is for.
    files: Vec<(String, String)>,
    out: PathBuf,
    to_review: usize,
    /// How many students the checker itself failed on.
    pub failures: usize,
}

impl Summary {
    pub(in crate::course) fn new(out: &Path, graded: &GradedClass, files: &ReviewFiles) -> Self {
        let (class, grades, download) = (&graded.class, &graded.grades, &graded.class.download);
        let mut statuses: BTreeMap<GradeStatus, usize> = BTreeMap::new();
        grades.iter().for_each(|grade| *statuses.entry(grade.status).or_default() += 1);
        let mut summary = Summary {
            out: out.components().collect(),
            to_review: grades.iter().filter(|grade| grade.needs_review()).count(),
            failures: statuses.get(&GradeStatus::Error).copied().unwrap_or(0),
            ..Summary::default()
        };
        let mut statuses = Vec::from_iter(statuses);
        statuses.sort_by_key(|(status, _)| *status != GradeStatus::Graded);
        let statuses = Vec::from_iter(statuses.iter().map(|(status, n)| format!("{n} {}", status.name()))).join(", ");
        let students = count(grades.len(), "student");
        let source = if class.settings.download.is_some() { download.platform.download() } else { "earlier results" };
        summary.facts.push(format!("{students}, from {source}: {statuses}."));
        let file =
            if class.settings.spec_is_built_in() { String::new() } else { format!(" in {}", class.settings.spec) };
        summary.facts.push(format!("Graded on the spec {}{file}, out of {}.", class.scheme.name, class.scheme.max()));
        let scores: Vec<f64> = grades.iter().filter_map(|grade| grade.score).collect();
        if !scores.is_empty() {
            let (mean, median) = (scores.iter().sum::<f64>() / scores.len() as f64, median(scores));
            summary.facts.push(format!("The mean score is {} and the median {}.", points(mean), points(median)));
        }
        summary.add_lateness(class, grades);
        summary.facts.extend(Self::in_force(graded, files).iter().map(|overrides| format!("Applied {overrides}.")));
        let writers =
            class.students().iter().filter(|one| one.attempts.iter().any(|attempt| !attempt.comment.is_empty()));
        if let writers @ 1.. = writers.count() {
            summary
                .facts
                .push(format!("{} wrote to you with their work; the class page shows it.", count(writers, "student")));
        }
        if let Some(pair) = class.copies.pairs.first() {
            summary.files.push(("copies.html".into(), format!("the most alike programs, from {}% down", pair.percent)));
        }
        if download.assignments.len() > 1 {
            let titles = some_of(&download.assignments, 5);
            summary.warnings.push(format!("The download mixes assignments, taken as attempts at one: {titles}."));
        }
        summary
            .warnings
            .extend(class.warnings.iter().chain(&files.warnings).chain(&graded.decisions.warnings).cloned());
        let past_full_marks = grades
            .iter()
            .filter(|grade| grade.status == GradeStatus::Graded && grade.score > Some(class.scheme.max().into()));
        let past_full_marks =
            Vec::from_iter(past_full_marks.map(|grade| format!("{} to {}", grade.id, grade.outcome())));
        if !past_full_marks.is_empty() {
            let (max, students) = (class.scheme.max(), some_of(past_full_marks, 5));
            summary
                .warnings
                .push(format!("Adjustments take scores past the full marks of {max}, also in the upload: {students}."));
        }
        summary.warnings.extend(grades.iter().flat_map(|grade| grade.warnings.iter().cloned()));
        if !download.strays.is_empty() {
            summary.lists.push(("Files that belong to nobody", download.strays.clone()));
        }
        summary
    }

    /// How many decisions hold, from each file and from the review page.
    pub(in crate::course) fn in_force(graded: &GradedClass, files: &ReviewFiles) -> Vec<String> {
        let from = |file: Option<&String>| {
            let own = graded.decisions.all().filter(|(_, decision)| decision.file.as_ref() == file);
            Some(BTreeSet::from_iter(own.map(|(_, decision)| decision.number)).len()).filter(|holding| *holding > 0)
        };
        let rows = files.read.iter().filter_map(|(name, path)| {
            Some(format!("{} from {}", count(from(Some(name))?, "override"), path.display()))
        });
        rows.chain(from(None).map(|made| format!("{} from the review page", count(made, "decision")))).collect()
    }

    fn add_lateness(&mut self, class: &ClassRecord, grades: &[Grade]) {
        let download = &class.download;
        let attempts = || download.students.iter().flat_map(|student| &student.attempts);
        let is_given = |lateness| matches!(lateness, Lateness::Seconds(_) | Lateness::Days(_));
        let times = || grades.iter().filter_map(|grade| grade.submitted);
        let late = grades.iter().filter(|grade| grade.days_late > Some(0)).count();
        let is_marked = attempts().any(|attempt| attempt.lateness == Lateness::Marked);
        if download.platform == Platform::Canvas && (is_marked || late > 0) {
            self.warnings.push(
                "If the course has a late policy, Canvas takes its own penalty off an uploaded score too. \
                 Then answer the days_late questions with ok, or turn that policy off."
                    .into(),
            );
        }
        match (class.settings.due, times().min().zip(times().max())) {
            (None, _) | (_, None) if attempts().any(|attempt| is_given(attempt.lateness)) => {
                let source =
                    if download.platform == Platform::Moodle { "the worksheet" } else { "the earlier results" };
                self.facts.push(format!("Lateness is taken from {source}: {late} late."));
            }
            (Some(_), None) => self.warnings.push(format!(
                "There are no submission times in {}, so --due takes nothing off. Set days_late in review.csv.",
                download.platform.download()
            )),
            (Some(due), Some((first, last))) => {
                self.facts.push(format!("Due {} by the LMS's clock: {late} late.", dates::show(due)));
                let is_far = |from, to| jiff::civil::DateTime::duration_until(from, to).as_hours() > 28 * 24;
                if due < first || is_far(last, due) {
                    let (first, last) = (dates::show(first), dates::show(last));
                    self.warnings.push(format!("Is --due right? The submissions run from {first} to {last}."));
                }
            }
            (None, Some(_)) => self.facts.push("Without --due, lateness is not counted.".into()),
            (None, None) => {}
        }
    }

    pub(in crate::course) fn add_gradebook(&mut self, [whole, column]: [String; 2], filled: GradebookFill, hold: bool) {
        self.facts.push(format!("Gradebook: {}.", filled.summary));
        let unreviewed = count(filled.unreviewed, "unreviewed score");
        match (filled.unreviewed, hold) {
            (0, _) => {}
            (_, true) => self.facts.push(format!("{unreviewed} held out of the upload until you review them.")),
            (_, false) => self.facts.push(format!("{unreviewed} went into the upload, because of --no-hold.")),
        }
        self.files.push((whole, "the gradebook, to upload".into()));
        self.files.push((column, "or only the cells that were filled, if the LMS has newer grades".into()));
        self.lists.extend(filled.lists);
    }

    /// Adds what depends on earlier runs. It stays off the class page, so that a resumed run ends with the same files.
    pub(in crate::course) fn add_run(
        &mut self,
        questions: String,
        changes: Option<Vec<String>>,
        warnings: Vec<String>,
    ) {
        self.changes = changes;
        self.about_files.clone_from(&warnings);
        self.warnings.extend(warnings);
        let to_review = format!("{} to review", count(self.to_review, "student"));
        let mut files = vec![
            ("index.html".to_owned(), format!("the class at a glance, with {to_review}")),
            ("grades.csv".to_owned(), "every student's scores".to_owned()),
            ("students".to_owned(), "the reports to hand back".to_owned()),
        ];
        if self.to_review > 0 {
            files.insert(1, (questions, "what needs you: fill in values, then regrade".to_owned()));
        }
        self.files.splice(0..0, files);
    }

    pub(in crate::course) fn add_checking(&mut self, checked: usize, gone: Vec<String>, warnings: Vec<String>) {
        self.facts.push(format!("{} checked in this run.", count(checked, "submission")));
        self.warnings.extend(warnings);
        if !gone.is_empty() {
            self.lists.push(("No longer in the download, so their reports were removed", gone));
        }
    }

    /// A line for each grade that has changed.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        self.changes.iter().flatten().map(|change| one_line(change))
    }

    /// Safe for a terminal.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        indexmap::IndexSet::<_>::from_iter(self.warnings.iter().map(|warning| one_line(warning))).into_iter()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.facts.iter().try_for_each(|fact| writeln!(out, "{}", one_line(fact)))?;
        match self.changes.as_deref() {
            None => {}
            Some([]) => writeln!(out, "No grade has changed.")?,
            Some(changes) => {
                writeln!(out, "\nGrades that changed:")?;
                changes.iter().try_for_each(|change| writeln!(out, "  - {}", one_line(change)))?;
            }
        }
        for (heading, names) in &self.lists {
            writeln!(out, "\n{heading}:")?;
            // The dash keeps a name such as `::error` from being a command to a CI log.
            names.iter().take(NAMES_IN_TERMINAL).try_for_each(|name| writeln!(out, "  - {}", one_line(name)))?;
            if names.len() > NAMES_IN_TERMINAL {
                writeln!(out, "  and {} more", names.len() - NAMES_IN_TERMINAL)?;
            }
        }
        let paths = Vec::from_iter(self.files.iter().map(|(name, _)| self.out.join(name).display().to_string()));
        let width = paths.iter().map(|path| path.chars().count()).max().unwrap_or(0);
        writeln!(out)?;
        paths.iter().zip(&self.files).try_for_each(|(path, (_, purpose))| writeln!(out, "{path:width$}  {purpose}"))?;
        writeln!(out, "\nTo decide it all in your browser: racecheck review {}", one_line(&self.out.to_string_lossy()))
    }
}

fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ")
}

fn median(mut scores: Vec<f64>) -> f64 {
    scores.sort_by(f64::total_cmp);
    f64::midpoint(scores[(scores.len() - 1) / 2], scores[scores.len() / 2])
}
