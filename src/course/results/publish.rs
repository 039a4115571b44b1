//! Writes the results of a checked class, under the decisions that have been made.

use std::borrow::Cow;
use std::path::Path;

use super::changes::History;
use super::summary::Summary;
use super::{page, questions, tables};
use crate::core::SourceFile;
use crate::core::error::Result;
use crate::core::report::Report;
use crate::course::folder::store::Store;
use crate::course::folder::{ResultsFolder, WrittenFiles};
use crate::course::grade::{self, Grade};
use crate::course::gradebook::{Extent, UploadedCells};
use crate::course::grading::{GradedAttempt, GradedClass};
use crate::course::ledger::ReviewFiles;
use crate::render::{self, Feedback};

/// What one student is handed.
pub struct Handout<'a> {
    told: GradedAttempt,
    /// The checker's own report, as `racecheck check` gives it.
    own: Report,
    files: Vec<SourceFile>,
    spec: Cow<'a, str>,
}

impl<'a> Handout<'a> {
    /// `None` if they handed in nothing.
    pub fn new(graded: &'a GradedClass, student: usize, store: &Store) -> Result<Option<Self>> {
        let (class, policy, grade) = (&graded.class, graded.policy(student), &graded.grades[student]);
        let Some(attempt) = grade.attempt.map(|index| &policy.student.attempts[index]) else { return Ok(None) };
        let checked = attempt.work.report.as_ref().map(|key| store.report(key)).transpose()?;
        let files = store.files(attempt.work.sources.as_ref())?;
        let checked = checked.map(|report| render::cited(&report, &files));
        Ok(Some(Handout {
            told: policy.tell(grade, checked.as_ref()),
            own: policy.own_report(attempt, checked.as_ref()),
            files,
            // A student has their own copy of a spec file, if any.
            spec: Path::new(&class.settings.spec).file_name().unwrap_or_default().to_string_lossy(),
        }))
    }

    pub fn text(&self) -> String {
        self.feedback().plain_text()
    }

    pub fn html(&self, title: &str) -> String {
        self.feedback().html(title)
    }

    fn feedback(&self) -> Feedback<'_> {
        Feedback {
            adjustment: Some(&self.told.adjustment),
            spec: &self.spec,
            ..Feedback::new(&self.told.report, &self.files)
        }
    }
}

/// Removes the reports of those who have no work any more, and returns their folders' names.
pub fn folders(graded: &GradedClass, written: &mut WrittenFiles) -> Result<Vec<String>> {
    written.set_folders(
        graded.grades.iter().filter(|grade| grade.has_report()).map(|grade| grade.folder.clone()).collect(),
    )
}

/// Writes one student's reports and sources. Returns warnings.
pub fn student(graded: &GradedClass, student: usize, output: &ResultsFolder) -> Result<Vec<String>> {
    let Some(handout) = Handout::new(graded, student, &Store::of(output))? else { return Ok(Vec::new()) };
    let grade = &graded.grades[student];
    let reports = [handout.text(), handout.html(&grade.label), render::json::render(&handout.own)];
    output.write_student(&grade.folder, &reports, &handout.files)
}

/// The files about the whole class.
pub fn tables(
    graded: &GradedClass,
    files: &ReviewFiles,
    output: &ResultsFolder,
    mut written: WrittenFiles,
) -> Result<Summary> {
    let (class, grades, hold) = (&graded.class, &graded.grades, !graded.class.settings.no_hold);
    let mut summary = Summary::new(output.root(), graded, files);
    let history = History::read(output);
    if let Some(gradebook) = class.gradebook(&Store::of(output))? {
        let filled = gradebook.fill(grades, class.scheme.max().into(), hold);
        UploadedCells::add(output.root(), &gradebook, &filled)?;
        let report_of = |grade: &Grade| output.report_text(&grade.folder);
        let names = [Extent::Whole, Extent::Column].map(|extent| (gradebook.upload_name(extent), extent));
        for (name, extent) in &names {
            written.write_with(name, |out| gradebook.write(&filled, *extent, report_of, out))?;
        }
        summary.add_gradebook(names.map(|(name, _)| name), filled, hold);
    }
    let by_urgency = grade::by_urgency(grades);
    let questions = questions::write(files, &by_urgency, &mut written, &class.scheme)?;
    written.write("grades.csv", &tables::grades(grades, &class.scheme))?;
    written.write("sources/info.csv", &tables::source_info(graded))?;
    if !class.copies.pairs.is_empty() {
        written.write("copies.csv", &tables::copies(class))?;
        written.write("copies.html", page::copies(class, &Store::of(output))?.as_bytes())?;
    }
    written.write_with("index.html", |out| page::write(out, class, &summary, grades, &by_urgency, &questions))?;
    summary.add_run(questions, history.changes(grades), written.close()?);
    History::of(grades).save(output).map(|()| summary)
}
