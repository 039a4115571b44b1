//! Writes the results of a checked class, under the decisions that have been made.

use std::borrow::Cow;
use std::path::Path;

use super::changes::History;
use super::class::ClassRecord;
use super::grade::{self, Grade};
use super::gradebook::Extent;
use super::output::store::Store;
use super::output::{Ledger, ResultsFolder, page, tables};
use super::policy::{GradedAttempt, Policy};
use super::review::Review;
use super::student::Student;
use super::summary::Summary;
use crate::core::SourceFile;
use crate::core::error::Result;
use crate::core::report::Report;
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
    pub fn new(
        class: &'a ClassRecord,
        student: &Student,
        policy: &Policy,
        grade: &Grade,
        store: &Store,
    ) -> Result<Option<Self>> {
        let Some(attempt) = grade.attempt.map(|index| &student.attempts[index]) else { return Ok(None) };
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

/// Writes one student's reports and sources. Returns warnings.
pub fn student(
    class: &ClassRecord,
    student: &Student,
    policy: &Policy,
    grade: &Grade,
    output: &ResultsFolder,
) -> Result<Vec<String>> {
    let Some(handout) = Handout::new(class, student, policy, grade, &output.store())? else { return Ok(Vec::new()) };
    let reports = [handout.text(), handout.html(&grade.label), render::json::render(&handout.own)];
    output.write_student(&student.folder, &reports, &handout.files)
}

/// The files about the whole class.
pub fn tables(
    class: &ClassRecord,
    review: &Review,
    grades: &[Grade],
    output: &ResultsFolder,
    mut ledger: Ledger,
) -> Result<Summary> {
    let mut summary = Summary::new(&output.path(""), class, review, grades);
    let history = History::read(output);
    if let Some(gradebook) = class.gradebook(&output.store())? {
        let filled = gradebook.fill(grades, class.scheme.max().into(), class.settings.hold);
        let report_of = |grade: &Grade| output.report_text(&grade.folder);
        let names = [Extent::Whole, Extent::Column].map(|extent| (gradebook.upload_name(extent), extent));
        for (name, extent) in &names {
            ledger.write_with(name, |out| gradebook.write(&filled, *extent, report_of, out))?;
        }
        summary.add_gradebook(names.map(|(name, _)| name), filled, class.settings.hold);
    }
    let by_urgency = grade::by_urgency(grades);
    let questions = review.close(&by_urgency, &mut ledger, &class.scheme)?;
    ledger.write("grades.csv", &tables::grades(grades, &class.scheme))?;
    ledger.write("sources/info.csv", &tables::source_info(grades, class.students()))?;
    if !class.copies.pairs.is_empty() {
        ledger.write("copies.csv", &tables::copies(class))?;
        ledger.write("copies.html", page::copies(class, &output.store())?.as_bytes())?;
    }
    ledger.write_with("index.html", |out| page::write(out, class, &summary, grades, &by_urgency, &questions))?;
    summary.add_run(questions, history.changes(grades), ledger.close()?);
    History::of(grades).save(output).map(|()| summary)
}
