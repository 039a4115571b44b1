//! The parts of the text report that lead on: where to start, fixes, and what has changed.

use super::layout::{diff_lines, one_line, points};
use super::text::{BOLD, FAINT, GOOD, HELP, INDENT, LOST, PLAIN, TextPage, WIDTH, paint};
use super::{Feedback, Finding, Fix, Report};

/// What `racecheck fix` did.
pub struct FixLog<'a> {
    pub before: &'a Report,
    pub fixes: &'a [Fix],
    /// On the copy.
    pub after: Feedback<'a>,
}

/// What one save changed.
pub struct Save<'a> {
    pub before: &'a Report,
    pub fixed: Vec<&'a Finding>,
    pub broken: Vec<&'a Finding>,
    pub after: Feedback<'a>,
}

impl Fix {
    pub(super) fn worth(&self) -> String {
        match self.points > 0 {
            true => format!("+{}, verified by regrading", points(self.points)),
            false => "verified by regrading; its points come back with the item's other fixes".to_owned(),
        }
    }
}

impl TextPage<'_> {
    /// `numbered` says whether the numbered faults follow.
    pub(super) fn start_here(&mut self, numbered: bool) {
        let Some((entry, why)) = self.feedback.start_here() else { return };
        self.heading("Start here");
        let place = entry.finding.place().map_or(String::new(), |place| format!(" ({place})"));
        self.prose(INDENT, PLAIN, &format!("{}{place}", entry.finding.message));
        self.paragraph(INDENT, FAINT, &format!("{why}{}", if numbered { " It is number 1 below." } else { "" }));
    }

    pub(super) fn fix(&mut self, fix: &Fix) {
        self.field("Fix:", GOOD, &format!("{} ({})", fix.summary, fix.worth()));
        self.diff(&fix.diff);
    }

    fn diff(&mut self, diff: &str) {
        self.line("");
        for (kind, line) in diff_lines(diff) {
            let style = match kind {
                "added" => GOOD,
                "removed" => LOST,
                "where" => HELP,
                _ => FAINT,
            };
            self.line(&format!("{INDENT}{}", paint(style, &line)));
        }
    }

    pub(super) fn mended(&mut self) {
        let Some((mended, words)) = self.feedback.mended() else { return };
        self.line("");
        self.line(&paint(FAINT, &"_".repeat(WIDTH)));
        self.line(&paint(BOLD, "Once it compiles"));
        self.line("");
        self.paragraph(INDENT, PLAIN, &format!("{} {words}", mended.changes.join(" ")));
        self.diff(&mended.diff);
        let of_copy = Feedback { report: &mended.report, adjustment: None, ..*self.feedback };
        let mut page = TextPage::on(&of_copy);
        page.entries(&self.feedback.hidden_deductions(), self.feedback.deductions().len());
        self.text += &page.text;
    }

    fn list(&mut self, title: &str, style: anstyle::Style, findings: &[&Finding]) {
        for finding in findings {
            let place = finding.place().map_or(String::new(), |place| format!(" ({place})"));
            self.field(title, style, &format!("{}{place}", finding.message));
        }
    }

    fn scores(&mut self, before: &Report) {
        self.heading(&format!("{} (it was {})", self.feedback.score_line(), before.score));
    }
}

impl FixLog<'_> {
    pub fn styled_text(&self) -> String {
        let mut page = TextPage::on(&self.after);
        for (index, fix) in self.fixes.iter().enumerate() {
            page.heading(&format!("Fix {}: {}", index + 1, fix.worth()));
            page.paragraph(INDENT, PLAIN, &fix.summary);
            page.diff(&fix.diff);
        }
        let left: Vec<&Finding> = self.after.deductions().iter().map(|entry| entry.finding).collect();
        if !left.is_empty() {
            page.heading("No fix was found for these");
            page.list("Left:", LOST, &left);
        }
        page.scores(self.before);
        let copy = one_line(self.after.path, usize::MAX);
        let state = if self.fixes.is_empty() { "Nothing was changed in" } else { "That is the score of" };
        page.line(&format!("{state} the copy, {copy}. Your own files are as they were."));
        page.text.trim_start_matches('\n').to_owned()
    }
}

impl Save<'_> {
    pub fn styled_text(&self) -> String {
        let mut page = TextPage::on(&self.after);
        page.heading("Since the last save");
        page.list("Fixed:", GOOD, &self.fixed);
        page.list("New:", LOST, &self.broken);
        if self.fixed.is_empty() && self.broken.is_empty() {
            page.paragraph(INDENT, PLAIN, "No fault was fixed, and none is new.");
        }
        page.scores(self.before);
        page.text
    }
}
