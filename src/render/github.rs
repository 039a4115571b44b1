//! The report for GitHub Actions: annotations, a log and a step summary.

use super::layout::{one_line, printable};
use super::{Feedback, Finding};

/// GitHub drops a summary of more than 1 MiB, and a character may take four bytes.
const LONGEST_SUMMARY: usize = 200_000;

impl Feedback<'_> {
    /// Workflow commands, then the text report. `locate` gives a named file's path in the repository.
    pub fn github(&self, locate: impl Fn(&str) -> Option<String>) -> String {
        let annotate = |level: &str, title: &str, finding: &Finding| {
            let mut properties = Vec::new();
            if let Some(path) = finding.file.as_deref().and_then(&locate) {
                properties.push(("file", path));
                properties.extend(finding.line_or_near().map(|line| ("line", line.to_string())));
            }
            properties.push(("title", title.to_owned()));
            command(level, &properties, &self.finding_text(finding))
        };
        let unplaced = |level: &str, title: &str, text: &str| command(level, &[("title", title.to_owned())], text);

        let mut log = unplaced("notice", "racecheck", &self.score_line());
        for entry in self.deductions() {
            log += &annotate("error", &format!("{} ({})", entry.title(), entry.cost()), entry.finding);
        }
        for (reason, items) in self.undecided() {
            log += &unplaced("warning", "Undecided", &format!("{reason}\n{items}"));
        }
        for reason in self.review() {
            log += &unplaced("warning", "For a person to review", reason);
        }
        for entry in self.remarks() {
            log += &annotate("notice", &format!("{} (no points lost)", entry.title()), entry.finding);
        }
        log + &self.plain_text()
    }

    /// Markdown in which all but the score stands in a code block, where nothing is markup.
    pub fn github_summary(&self) -> String {
        let text: String = self.plain_text().chars().take(LONGEST_SUMMARY).collect();
        let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        format!("## racecheck: {}\n\n{fence}text\n{}\n{fence}\n", self.headline(), text.trim_end())
    }
}

fn command(name: &str, properties: &[(&str, String)], message: &str) -> String {
    let escape = |text: &str| text.replace('%', "%25").replace('\n', "%0A").replace("##[", "##\\[");
    let property = |(key, value): &(&str, String)| {
        format!("{key}={}", escape(&one_line(value, usize::MAX)).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<_> = properties.iter().map(property).collect();
    format!("::{name} {}::{}\n", properties.join(","), escape(printable(message).trim()))
}
