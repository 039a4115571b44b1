//! What leaves the page. It is made from the decisions as they stand, never from the folder's files.

use std::io::{self, Cursor, Write};

use serde::Deserialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::view::ClassView;
use super::{Answer, Refusal, ServerState};
use crate::core::error::{Error, Result};
use crate::course::grade::Grade;
use crate::course::gradebook::Extent;
use crate::course::output::{folders, tables};
use crate::course::publish::Handout;

#[derive(Deserialize)]
pub struct ExportRequest {
    file: File,
    /// Scores that nobody has reviewed go in too.
    #[serde(default)]
    unreviewed: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum File {
    Upload,
    Column,
    Grades,
    Reports,
}

impl ServerState {
    /// The file's name and its contents.
    pub(super) fn export(&self, wanted: &ExportRequest) -> Answer<(String, Vec<u8>)> {
        let view = self.view()?;
        let (class, hold) = (&view.class, !wanted.unreviewed);
        let extent = match wanted.file {
            File::Grades => return Ok(("grades.csv".into(), tables::grades(&view.grades, &class.scheme))),
            File::Reports => return Ok(("hand-back.zip".into(), self.hand_back(&view, hold)?)),
            File::Upload => Extent::Whole,
            File::Column => Extent::Column,
        };
        let gradebook = class.gradebook(&self.store())?.ok_or_else(|| Refusal::missing("gradebook"))?;
        let report_of = |grade: &Grade| {
            let student = view.grades.element_offset(grade).expect("only the class's own grades are filled in");
            Ok(self
                .handout(&view, student)
                .map_err(io::Error::other)?
                .map_or_else(String::new, |handout| handout.text()))
        };
        let (filled, mut bytes) = (gradebook.fill(&view.grades, class.scheme.max().into(), hold), Vec::new());
        gradebook.write(&filled, extent, report_of, &mut bytes).map_err(Error::from)?;
        Ok((gradebook.upload_name(extent), bytes))
    }

    pub(super) fn handout<'a>(&self, view: &'a ClassView, student: usize) -> Result<Option<Handout<'a>>> {
        let (class, grade) = (&view.class, &view.grades[student]);
        Handout::new(class, &class.students()[student], &view.policy(student), grade, &self.store())
    }

    fn hand_back(&self, view: &ClassView, hold: bool) -> Result<Vec<u8>> {
        let names = folders::names(&Vec::from_iter(view.grades.iter().map(|grade| grade.label.as_str())));
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (student, grade) in view.grades.iter().enumerate().filter(|(_, grade)| !(hold && grade.needs_review())) {
            let Some(handout) = self.handout(view, student)? else { continue };
            for (ending, text) in [("html", handout.html(&grade.label)), ("txt", handout.text())] {
                zip.start_file(format!("{}.{ending}", names[student]), SimpleFileOptions::default())
                    .map_err(io::Error::from)?;
                zip.write_all(text.as_bytes())?;
            }
        }
        Ok(zip.finish().map_err(io::Error::from)?.into_inner())
    }
}
