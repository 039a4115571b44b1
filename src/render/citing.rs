//! Names files as the student saved them, and not as the compiler wanted them.

use super::Report;
use crate::core::SourceFile;

impl SourceFile {
    pub(crate) fn own_name(&self) -> &str {
        self.saved_as.rsplit('/').next().unwrap_or(&self.name)
    }
}

/// The file that a report names, before or after [`cited`].
pub fn file_named<'a>(files: &'a [SourceFile], name: &str) -> Option<&'a SourceFile> {
    files.iter().find(|file| file.own_name() == name).or_else(|| files.iter().find(|file| file.name == name))
}

/// The report as it is for the student who has these files.
pub fn cited(report: &Report, files: &[SourceFile]) -> Report {
    let own = |name: &str| files.iter().find(|file| file.name == name).map_or(name, SourceFile::own_name).to_owned();
    let rename = |text: &mut String| {
        let in_name = |letter: char| letter.is_alphanumeric() || "_$.".contains(letter);
        let word = |piece: &str| {
            let name = piece.trim_end_matches(|letter| !in_name(letter)).trim_end_matches('.');
            own(name) + &piece[name.len()..]
        };
        *text = text.split_inclusive(|letter| !in_name(letter)).map(word).collect();
    };
    let mut report = report.clone();
    report.review.iter_mut().for_each(rename);
    for item in &mut report.items {
        item.undecided_reason.iter_mut().for_each(rename);
        for finding in &mut item.findings {
            finding.file = finding.file.as_deref().map(own);
            rename(&mut finding.message);
            let is_the_compilers = finding.rule == "does-not-compile";
            finding.excerpt.iter_mut().filter(|_| is_the_compilers).for_each(rename);
        }
    }
    if let Some(mended) = &mut report.mended {
        mended.report = cited(&mended.report, files);
    }
    report
}
