//! The words for each part of a report: an item, a finding, and odds.

use super::layout::one_line;
use super::{Finding, ItemReport, RacerOdds, Ruling, StepOdds};
use crate::core::{Certainty, Points};

/// Where a line of output is cut off.
pub(super) const LONGEST_QUOTE: usize = 400;

impl ItemReport {
    /// Whether a finding would cost points, if the item had any left.
    pub(super) fn caps(&self, finding: &Finding) -> bool {
        finding.points == 0 && finding.price > 0 && !finding.waived && self.ruling.is_none()
    }

    /// A question mark where a 0 would read as points lost.
    pub(super) fn shown_score(&self) -> String {
        match self.ruling {
            Some(Ruling::InTotal) => "-".to_owned(),
            None if self.score == 0 && self.undecided > 0 => "?".to_owned(),
            _ => self.score.to_string(),
        }
    }

    pub(super) fn lost(&self) -> Points {
        match self.ruling {
            Some(Ruling::InTotal) => self.findings.iter().map(|finding| finding.points).sum(),
            _ => self.max - self.score - self.undecided,
        }
    }

    /// An instructor's hand in its score.
    pub(super) fn decision(&self) -> Option<&'static str> {
        match self.ruling {
            Some(Ruling::Scored) => Some("set by your instructor"),
            Some(Ruling::InTotal) => Some("part of the total"),
            None => self.findings.iter().any(|finding| finding.waived).then_some("points given back"),
        }
    }
}

impl Finding {
    pub(super) fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(match (self.line, self.near_line) {
            (Some(line), _) => format!("{file}:{line}"),
            (None, Some(line)) => format!("{file}: start looking at line {line}"),
            (None, None) => file.clone(),
        })
    }

    /// Expected and found, with their labels.
    pub(super) fn comparison(&self) -> Vec<(&'static str, &str)> {
        let sides = [("Expected", self.expected.as_deref()), ("Found", self.actual.as_deref())];
        let shown = |text| if str::trim(text).is_empty() { "(nothing)" } else { text };
        sides.into_iter().filter_map(|(label, text)| Some((label, shown(text?)))).collect()
    }

    /// What it rests on, unless that is proof.
    pub(super) fn grounds(&self) -> Option<&'static str> {
        (self.certainty == Certainty::Tested).then_some(
            "This was found by statistics on many runs, not proven. They accuse a correct program less than once in \
             10,000 gradings.",
        )
    }

    /// The short form, for a finding that costs nothing.
    pub(super) fn remark(&self) -> String {
        let place = self.place().map_or(String::new(), |place| format!("{place}; "));
        let cost = if self.waived { "waived by your instructor" } else { "no points lost" };
        format!("{} ({place}{cost})", self.message)
    }

    pub(super) fn excerpt_lines(&self) -> Vec<String> {
        let lines = self.excerpt.iter().flat_map(|lines| lines.split('\n'));
        lines.map(|line| one_line(line.trim_end(), LONGEST_QUOTE)).collect()
    }

    /// Whose words the excerpt holds.
    pub(super) fn excerpt_title(&self) -> &'static str {
        if self.rule == "does-not-compile" { "The compiler says" } else { "Your program printed" }
    }
}

impl RacerOdds {
    pub(super) fn caption(&self) -> String {
        let (noun, trials) = (self.noun(), if self.noun() == "step" { "moves" } else { "runs" });
        let replaced = self.replaced.iter().map(|helper| format!(", with a correct {helper} in place of yours"));
        let replaced: String = replaced.collect();
        match self.samples {
            Some(samples) => format!("{}: the share of each {noun}, in {samples} {trials}{replaced}", self.racer),
            None => format!("{}: the exact chance of each {noun}{replaced}", self.racer),
        }
    }

    /// The heading of the measured chances. They are not the student's own if a method was replaced.
    pub(super) fn whose(&self) -> &'static str {
        if self.replaced.is_some() { "measured" } else { "yours" }
    }

    pub(super) fn noun(&self) -> &'static str {
        if self.steps.iter().any(|step| step.label.is_some()) { "outcome" } else { "step" }
    }

    /// How a step differs from the table. A sample gets leeway, so that chance is not called a fault.
    pub(super) fn verdict(&self, step: &StepOdds) -> Option<&'static str> {
        let noise = |samples| 4.0 * (step.expected * (1.0 - step.expected) / samples as f64).sqrt();
        if (step.measured - step.expected).abs() <= self.samples.map_or(0.00005, noise) {
            None
        } else if step.expected == 0.0 {
            Some("should not happen")
        } else if step.measured == 0.0 {
            Some("never happens")
        } else if step.measured > step.expected {
            Some("too often")
        } else {
            Some("too seldom")
        }
    }
}

impl StepOdds {
    pub(super) fn label(&self) -> String {
        self.label.clone().unwrap_or_else(|| if self.step == 0 { "0".to_owned() } else { format!("{:+}", self.step) })
    }
}
