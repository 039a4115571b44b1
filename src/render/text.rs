//! The report for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::feedback::Entry;
use super::layout::{GAP, log_line, narrow, one_line, percent, points, unstyled, wrap};
use super::{Feedback, Finding, ItemReport, RacerOdds};

/// Fixed, so that a report is the same bytes in every window.
const WIDTH: usize = 80;
const INDENT: &str = "   ";

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const LOST: Style = AnsiColor::Red.on_default();
const OPEN: Style = AnsiColor::Yellow.on_default();
const HELP: Style = AnsiColor::Cyan.on_default();

impl Feedback<'_> {
    pub fn styled_text(&self) -> String {
        let mut page = Page { feedback: self, text: String::new() };
        page.score();
        page.table();
        page.comments();
        page.deductions();
        page.open_questions();
        page.notes();
        // After a long report the table has scrolled away.
        if !self.deductions().is_empty() {
            page.heading(&self.score_line());
        }
        page.text
    }

    pub fn plain_text(&self) -> String {
        unstyled(&self.styled_text())
    }

    /// What belongs to no one item.
    pub(super) fn overview_text(&self) -> String {
        let mut page = Page { feedback: self, text: String::new() };
        page.score();
        page.open_questions();
        page.notes();
        unstyled(&page.text)
    }

    /// One finding in full, for formats that have a place of their own for it.
    pub(super) fn finding_text(&self, finding: &Finding) -> String {
        let mut page = Page { feedback: self, text: String::new() };
        page.finding(finding);
        unstyled(&page.text)
    }

    /// All that there is to say of one item.
    pub(super) fn item_text(&self, item: &ItemReport) -> String {
        let mut page = Page { feedback: self, text: String::new() };
        for finding in &item.findings {
            page.heading(&if finding.points == 0 {
                "No points lost".into()
            } else {
                format!("-{}", points(finding.points))
            });
            page.finding(finding);
        }
        if let Some(reason) = item.undecided_reason.as_ref().filter(|_| item.undecided > 0) {
            page.heading(&format!("{} undecided", points(item.undecided)));
            page.paragraph(INDENT, PLAIN, reason);
        }
        unstyled(page.text.trim_start())
    }
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

struct Page<'a> {
    feedback: &'a Feedback<'a>,
    text: String,
}

impl Page<'_> {
    fn line(&mut self, line: &str) {
        self.text += &log_line(line.trim_end());
        self.text.push('\n');
    }

    fn heading(&mut self, title: &str) {
        self.line("");
        self.line(&paint(BOLD, title));
    }

    /// Wrapped text that hangs from `lead`.
    fn paragraph(&mut self, lead: &str, style: Style, text: &str) {
        let hang = " ".repeat(unstyled(lead).chars().count());
        for (index, line) in wrap(text, WIDTH - hang.len()).iter().enumerate() {
            self.line(&format!("{}{}", if index == 0 { lead } else { &hang }, paint(style, line)));
        }
    }

    fn field(&mut self, label: &str, style: Style, text: &str) {
        self.paragraph(&format!("{INDENT}{}", paint(style, &format!("{label:<10}"))), PLAIN, text);
    }

    fn score(&mut self) {
        let feedback = self.feedback;
        let spec = paint(FAINT, &format!("({})", one_line(&feedback.report.spec, 40)));
        self.line(&format!("{}  {spec}", paint(BOLD, &format!("Score: {}", feedback.headline()))));
        feedback.summary().iter().for_each(|line| self.paragraph("", PLAIN, line));
    }

    fn table(&mut self) {
        let report = self.feedback.report;
        self.line("");
        let titles: Vec<_> = report.items.iter().map(|item| one_line(&item.title, 44)).collect();
        let width = titles.iter().map(|title| title.chars().count()).max().unwrap_or(0);
        for (item, title) in report.items.iter().zip(titles) {
            let mut marks = Vec::new();
            if item.lost() > 0 {
                marks.push(paint(LOST, &format!("-{}", item.lost())));
            }
            if item.undecided > 0 {
                marks.push(paint(OPEN, &format!("{} undecided", item.undecided)));
            }
            marks.extend(item.decision().map(|decision| paint(HELP, decision)));
            let marks = if marks.is_empty() { paint(GOOD, "ok") } else { marks.join(", ") };
            self.line(&format!("{INDENT}{title:<width$}  {:>3} / {:<3} {marks}", item.shown_score(), item.max));
        }
    }

    fn comments(&mut self) {
        if !self.feedback.comments().is_empty() {
            self.heading("Your instructor's comments");
        }
        for comment in self.feedback.comments() {
            self.source(&Finding { file: Some(comment.file.clone()), line: Some(comment.line), ..Finding::default() });
            self.paragraph(INDENT, PLAIN, &comment.text);
        }
    }

    fn deductions(&mut self) {
        for (index, entry) in self.feedback.deductions().iter().enumerate() {
            let title = paint(BOLD, &format!("{}. {}", index + 1, one_line(&entry.title(), 44)));
            let cost = paint(LOST.bold(), &format!("-{}", points(entry.points())));
            self.line("");
            self.line(&paint(FAINT, &"_".repeat(WIDTH)));
            self.line(&format!(
                "{title}  {cost}  {}",
                paint(FAINT, &format!("[{}]", one_line(&entry.finding.rule, 40)))
            ));
            self.line("");
            self.finding(entry.finding);
            if let Some(items) = entry.shared_cost() {
                self.field("Costs:", FAINT, &items);
            }
        }
    }

    fn finding(&mut self, finding: &Finding) {
        self.paragraph(INDENT, PLAIN, &finding.message);
        self.source(finding);
        let comparison = finding.comparison();
        if !comparison.is_empty() {
            self.line("");
        }
        for (label, text) in comparison {
            self.field(&format!("{label}:"), BOLD, text);
        }
        self.excerpt(finding);
        if let Some(odds) = self.feedback.odds(finding) {
            self.odds(odds);
        }
        let replay = self.feedback.replay_command(finding);
        if !finding.hint.is_empty() || replay.is_some() {
            self.line("");
        }
        self.field("Hint:", HELP, &finding.hint);
        if let Some(command) = replay {
            self.line(&format!("{INDENT}{} {command}", paint(HELP, "Watch it:")));
        }
    }

    fn source(&mut self, finding: &Finding) {
        let Some(place) = finding.place() else { return };
        self.line("");
        self.line(&format!("{INDENT}{}", paint(HELP, &one_line(&place, 2 * WIDTH))));
        let (Some(file), Some(number @ 1..)) = (self.feedback.file(finding), finding.line) else { return };
        let Some(line) = file.text.lines().nth(number as usize - 1).filter(|line| !line.trim().is_empty()) else {
            return;
        };

        let gutter = INDENT.len() + format!("{number} | ").len();
        let code = one_line(line.trim(), WIDTH - gutter);
        let snippet =
            Snippet::source(&code).line_start(number as usize).annotation(AnnotationKind::Primary.span(0..code.len()));
        let renderer = Renderer::styled().term_width(4 * WIDTH).line_num(FAINT).error(LOST);
        for row in renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]).lines() {
            if unstyled(row).trim() != "|" {
                self.line(&format!("{INDENT}{row}"));
            }
        }
    }

    fn excerpt(&mut self, finding: &Finding) {
        if finding.excerpt.is_empty() {
            return;
        }
        let lines = finding.excerpt_lines();
        let narrowed = narrow(&lines, WIDTH - INDENT.len() - "| ".len());
        let remark = if narrowed.is_some() { format!(" (shortened at {GAP} to fit)") } else { String::new() };
        self.line("");
        self.line(&format!("{INDENT}{}{remark}:", finding.excerpt_title()));
        for line in narrowed.unwrap_or(lines) {
            self.line(&format!("{INDENT}{} {}", paint(FAINT, "|"), line.replace(GAP, &paint(FAINT, GAP))));
        }
    }

    fn odds(&mut self, odds: &RacerOdds) {
        self.line("");
        self.paragraph(INDENT, PLAIN, &odds.caption());
        self.line(&paint(FAINT, &format!("{INDENT}{:>6}{:>11}{:>10}", "step", "expected", "yours")));
        for step in &odds.steps {
            let row =
                format!("{INDENT}{:>6}{:>11}{:>10}", step.label(), percent(step.expected), percent(step.measured));
            self.line(&odds.verdict(step).map_or(row.clone(), |verdict| paint(LOST, &format!("{row}   {verdict}"))));
        }
    }

    fn open_questions(&mut self) {
        let (undecided, review) = (self.feedback.undecided(), self.feedback.review());
        if !undecided.is_empty() {
            self.heading("Undecided");
        }
        for (reason, items) in undecided {
            self.paragraph(" - ", OPEN, reason);
            self.paragraph(INDENT, PLAIN, &items);
        }
        if !review.is_empty() {
            self.heading("For a person to review");
        }
        review.iter().for_each(|reason| self.paragraph(" - ", OPEN, reason));
    }

    fn notes(&mut self) {
        let (remarks, notes) = (self.feedback.remarks(), &self.feedback.report.notes);
        if !remarks.is_empty() || !notes.is_empty() {
            self.heading("Notes");
        }
        for Entry { finding, .. } in remarks {
            self.paragraph(" - ", PLAIN, &finding.remark());
            self.paragraph(INDENT, FAINT, &finding.hint);
        }
        notes.iter().for_each(|note| self.paragraph(" - ", PLAIN, note));
    }
}
