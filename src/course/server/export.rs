//! What leaves the page. It is made from the decisions as they stand, never from the folder's files.

use std::io::{self, Cursor, Write};

use serde::Deserialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::refusal::{Answer, Refusal};
use super::state::ServerState;
use super::view::ClassView;
use crate::core::error::{Error, Result};
use crate::course::folder;
use crate::course::grade::Grade;
use crate::course::gradebook::{Extent, UploadedCells};
use crate::course::results::publish::Handout;
use crate::course::results::tables;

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
            Ok(Handout::new(&view, student, &self.store())
                .map_err(io::Error::other)?
                .map_or_else(String::new, |handout| handout.text()))
        };
        let (filled, mut bytes) = (gradebook.fill(&view.grades, class.scheme.max().into(), hold), Vec::new());
        UploadedCells::add(&self.out, &gradebook, &filled)?;
        gradebook.write(&filled, extent, report_of, &mut bytes).map_err(Error::from)?;
        Ok((gradebook.upload_name(extent), bytes))
    }

    fn hand_back(&self, view: &ClassView, hold: bool) -> Result<Vec<u8>> {
        let names = folder::safe_names(&Vec::from_iter(view.grades.iter().map(|grade| grade.label.as_str())));
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (student, grade) in view.grades.iter().enumerate().filter(|(_, grade)| !(hold && grade.needs_review())) {
            let Some(handout) = Handout::new(view, student, &self.store())? else { continue };
            for (ending, text) in [("html", handout.html(&grade.label)), ("txt", handout.text())] {
                zip.start_file(format!("{}.{ending}", names[student]), SimpleFileOptions::default())
                    .map_err(io::Error::from)?;
                zip.write_all(text.as_bytes())?;
            }
        }
        Ok(zip.finish().map_err(io::Error::from)?.into_inner())
    }
}
