//! The report for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::feedback::{ListedFinding, cost};
use super::layout::{GAP, log_line, narrow, one_line, percent, points, prose, share, unstyled, wrap};
use super::{Feedback, Finding, ItemReport, RacerOdds};

/// Fixed, so that a report is the same bytes in every window.
pub(super) const WIDTH: usize = 80;
pub(super) const INDENT: &str = "   ";

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const LOST: Style = AnsiColor::Red.on_default();
const OPEN: Style = AnsiColor::Yellow.on_default();
pub(super) const HELP: Style = AnsiColor::Cyan.on_default();

impl Feedback<'_> {
    pub fn styled_text(&self) -> String {
        let mut page = TextPage::on(self);
        page.score();
        page.start_here(true);
        page.table();
        page.comments();
        page.entries(&self.deductions(), 0);
        page.mended();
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
        let mut page = TextPage::on(self);
        page.score();
        page.start_here(false);
        page.mended();
        page.open_questions();
        page.notes();
        unstyled(&page.text)
    }

    /// One finding in full, for formats that have a place of their own for it.
    pub(super) fn finding_text(&self, finding: &Finding) -> String {
        let mut page = TextPage::on(self);
        page.finding(finding);
        unstyled(&page.text)
    }

    /// All that there is to say of one item.
    pub(super) fn item_text(&self, item: &ItemReport) -> String {
        let mut page = TextPage::on(self);
        for finding in &item.findings {
            let is_fault = finding.points > 0 || item.caps(finding);
            page.heading(&if is_fault { cost(finding.points) } else { "No points lost".into() });
            page.finding(finding);
        }
        if let Some(reason) = item.undecided_reason.as_ref().filter(|_| item.undecided > 0) {
            page.heading(&format!("{} undecided", points(item.undecided)));
            page.prose(INDENT, PLAIN, reason);
        }
        unstyled(page.text.trim_start())
    }
}

pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

fn plain(text: &str) -> String {
    prose(text)
        .into_iter()
        .map(|(is_code, piece)| if is_code { format!("\"{piece}\"") } else { piece.to_owned() })
        .collect()
}

pub(super) struct TextPage<'a> {
    pub feedback: &'a Feedback<'a>,
    pub text: String,
}

impl<'a> TextPage<'a> {
    pub(super) fn on(feedback: &'a Feedback<'a>) -> Self {
        TextPage { feedback, text: String::new() }
    }

    pub(super) fn line(&mut self, line: &str) {
        self.text += &log_line(line.trim_end());
        self.text.push('\n');
    }

    pub(super) fn heading(&mut self, title: &str) {
        self.line("");
        self.line(&paint(BOLD, title));
    }

    /// Wrapped text that hangs from `lead`.
    pub(super) fn paragraph(&mut self, lead: &str, style: Style, text: &str) {
        let hang = " ".repeat(unstyled(lead).chars().count());
        for (index, line) in wrap(text, WIDTH - hang.len()).iter().enumerate() {
            self.line(&format!("{}{}", if index == 0 { lead } else { &hang }, paint(style, line)));
        }
    }

    /// A paragraph of the checker's own words, in which code may stand between backticks.
    pub(super) fn prose(&mut self, lead: &str, style: Style, text: &str) {
        self.paragraph(lead, style, &plain(text));
    }

    pub(super) fn field(&mut self, label: &str, style: Style, text: &str) {
        self.paragraph(&format!("{INDENT}{}", paint(style, &format!("{label:<10}"))), PLAIN, text);
    }

    fn score(&mut self) {
        let feedback = self.feedback;
        let spec = paint(FAINT, &format!("({})", one_line(&feedback.report.spec, 40)));
        self.line(&format!("{}  {spec}", paint(BOLD, &format!("Score: {}", feedback.headline()))));
        feedback.summary().iter().for_each(|line| self.prose("", PLAIN, line));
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
            let file = Some(self.feedback.own_name(&comment.file).to_owned());
            self.source(&Finding { file, line: Some(comment.line), ..Finding::default() });
            self.paragraph(INDENT, PLAIN, &comment.text);
        }
    }

    /// Faults in full, numbered on from `before`.
    pub(super) fn entries(&mut self, entries: &[ListedFinding], before: usize) {
        for (index, entry) in (before..).zip(entries) {
            let title = paint(BOLD, &format!("{}. {}", index + 1, one_line(&entry.title(), 44)));
            let cost = paint(LOST.bold(), &entry.cost());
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
        self.prose(INDENT, PLAIN, &finding.message);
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
        self.field("Tested:", HELP, finding.grounds().unwrap_or_default());
        self.field("Hint:", HELP, &plain(&finding.hint));
        if let Some(command) = replay {
            self.line(&format!("{INDENT}{} {command}", paint(HELP, "Watch it:")));
        }
        // The mending of a program that does not compile has a section of its own.
        if let Some(fix) = finding.fix.as_ref().filter(|_| self.feedback.report.mended.is_none()) {
            self.fix(fix);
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
        let labels: Vec<String> = odds.steps.iter().map(|step| one_line(&step.label(), 36)).collect();
        let width = labels.iter().map(|label| label.chars().count()).fold(6, usize::max);
        self.line(&paint(FAINT, &format!("{INDENT}{:>width$}{:>11}{:>10}", odds.noun(), "expected", odds.whose())));
        for (step, label) in odds.steps.iter().zip(labels) {
            let row = format!("{INDENT}{label:>width$}{:>11}{:>10}", percent(step.expected), percent(step.measured));
            self.line(&odds.verdict(step).map_or(row.clone(), |verdict| paint(LOST, &format!("{row}   {verdict}"))));
        }
        if !odds.moves.is_empty() {
            self.line("");
            self.line(&format!("{INDENT}The assignment's table:"));
        }
        for row in &odds.moves {
            let (name, step) = (one_line(&row.name, 20), one_line(&row.step, 40));
            let shown = format!("{INDENT}{:>6}  {name:<12} {step}", share(row.chance));
            self.line(&if row.is_wrong { paint(LOST, &format!("{shown}   <- yours differs")) } else { shown });
        }
    }

    fn open_questions(&mut self) {
        let (undecided, review) = (self.feedback.undecided(), self.feedback.review());
        if !undecided.is_empty() {
            self.heading("Undecided");
        }
        for (reason, items) in undecided {
            self.prose(" - ", OPEN, reason);
            self.paragraph(INDENT, PLAIN, &items);
        }
        if !review.is_empty() {
            self.heading("For a person to review");
        }
        review.iter().for_each(|reason| self.prose(" - ", OPEN, reason));
    }

    fn notes(&mut self) {
        let (remarks, notes) = (self.feedback.remarks(), &self.feedback.report.notes);
        if !remarks.is_empty() || !notes.is_empty() {
            self.heading("Notes");
        }
        for ListedFinding { finding, .. } in remarks {
            self.prose(" - ", PLAIN, &finding.remark());
            self.prose(INDENT, FAINT, &finding.hint);
        }
        notes.iter().for_each(|note| self.prose(" - ", PLAIN, note));
    }
}
