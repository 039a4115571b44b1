//! A report arranged for reading. Every format but JSON shows this, so that they all say the same.

use super::layout::{number, one_line, points};
use super::{Finding, ItemReport, Mended, RacerOdds, Report, Ruling};
use crate::core::{DEFAULT_SPEC, Points, SourceFile, Urgency};

/// What a late penalty or an instructor made of the score.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Adjustment {
    pub final_score: f64,
    /// Why, a sentence each.
    pub lines: Vec<String>,
    /// The work does not count.
    pub excused: bool,
    /// What the gradebook's column is out of.
    pub out_of: Option<f64>,
    pub comments: Vec<Comment>,
}

/// An instructor's words on one line of the source.
#[derive(Debug, Clone, PartialEq)]
pub struct Comment {
    pub file: String,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct Feedback<'a> {
    pub report: &'a Report,
    pub files: &'a [SourceFile],
    pub adjustment: Option<&'a Adjustment>,
    /// The submission and the spec as `racecheck replay` needs them.
    pub path: &'a str,
    pub spec: &'a str,
}

/// A finding, once, with every item that it is listed under and what it costs there.
pub struct ListedFinding<'a> {
    pub finding: &'a Finding,
    pub costs: Vec<(&'a ItemReport, Points)>,
}

impl<'a> Feedback<'a> {
    /// For a reader who stands in the folder that holds the sources.
    pub fn new(report: &'a Report, files: &'a [SourceFile]) -> Self {
        let path = if let [only] = files { only.own_name() } else { "." };
        Self { report, files, adjustment: None, path, spec: &report.spec }
    }

    /// The grade that counts.
    pub fn score(&self) -> f64 {
        self.adjustment.map_or(f64::from(self.report.score), |adjustment| adjustment.final_score)
    }

    pub(super) fn headline(&self) -> String {
        self.no_score().map_or_else(|| format!("{} / {}", number(self.score()), self.report.max), str::to_owned)
    }

    /// What stands in place of a score, where a 0 would read as a failure.
    pub(super) fn no_score(&self) -> Option<&'static str> {
        if self.adjustment.is_some_and(|adjustment| adjustment.excused) {
            Some("Excused")
        } else {
            (self.report.undecided > 0 && self.report.undecided == self.report.max).then_some("Not graded yet")
        }
    }

    /// What a point of the rubric is worth in the gradebook.
    pub(super) fn scale(&self) -> f64 {
        let out_of = self.adjustment.and_then(|adjustment| adjustment.out_of);
        out_of.filter(|_| self.report.max > 0).map_or(1.0, |total| total / f64::from(self.report.max))
    }

    pub(super) fn comments(&self) -> &'a [Comment] {
        self.adjustment.map_or(&[], |adjustment| &adjustment.comments)
    }

    /// The headline for a place where the summary does not follow it.
    pub(super) fn score_line(&self) -> String {
        match self.report.undecided {
            Points::ZERO => format!("Score: {}", self.headline()),
            undecided => format!("Score: {}, with {} undecided", self.headline(), points(undecided)),
        }
    }

    /// The sentences that go under the headline.
    pub(super) fn summary(&self) -> Vec<String> {
        let report = self.report;
        let mut lines = Vec::new();
        let has_no_sum = report.items.iter().any(|item| item.ruling == Some(Ruling::InTotal));
        if self.no_score().is_none() && !has_no_sum && self.score() != f64::from(report.score) {
            lines.push(format!("The rubric gives {} / {}.", report.score, report.max));
        }
        lines.extend(self.adjustment.iter().flat_map(|adjustment| adjustment.lines.clone()));
        if report.undecided > 0 {
            lines.push(format!(
                "{} undecided: not lost, but racecheck could not judge that part.",
                points(report.undecided)
            ));
        } else if lines.is_empty() && report.score == report.max && !report.needs_review {
            lines.push("Full marks. Well done!".to_owned());
        }
        if self.no_score().is_none() && self.scale() != 1.0 {
            let [score, max] = [self.score(), report.max.into()].map(|points| number(points * self.scale()));
            lines.push(format!("In the gradebook this is {score} / {max}."));
        }
        lines
    }

    /// The faults, in the order in which they are best fixed.
    pub(super) fn deductions(&self) -> Vec<ListedFinding<'a>> {
        let mut faults: Vec<ListedFinding> = self.entries().into_iter().filter(ListedFinding::is_fault).collect();
        faults.sort_by_key(|entry| entry.finding.urgency);
        faults
    }

    /// The first of several faults, and why it is.
    pub(super) fn start_here(&self) -> Option<(ListedFinding<'a>, &'static str)> {
        let mut faults = self.deductions();
        let first = (faults.len() > 1).then(|| faults.swap_remove(0))?;
        let why = match first.finding.urgency {
            Urgency::Compiling => "Nothing can be run until the program compiles.",
            Urgency::Stops => "This keeps your program from running to its end.",
            Urgency::Hides => "Other parts depend on this one, so it may hide other faults.",
            Urgency::Behaviour | Urgency::Wording => {
                "Get what the program does right before its form and its comments."
            }
            Urgency::Form | Urgency::Comments => "Only the form of the code and its comments are left.",
        };
        Some((first, why))
    }

    /// The copy that compiles, and what it is worth.
    pub(super) fn mended(&self) -> Option<(&'a Mended, String)> {
        let mended = self.report.mended.as_deref()?;
        let score = Feedback::new(&mended.report, self.files).score_line().replace("Score: ", "");
        let rest = match self.hidden_deductions().len() {
            0 => "",
            1 => " The fault below is in that copy too.",
            _ => " The faults below are in that copy too.",
        };
        Some((mended, format!("With that, your program compiles and would score {score}.{rest}")))
    }

    /// The faults that show only in the copy that compiles.
    pub(super) fn hidden_deductions(&self) -> Vec<ListedFinding<'a>> {
        let (Some(mended), told) = (self.report.mended.as_deref(), self.entries()) else { return Vec::new() };
        let is_told = |entry: &ListedFinding| told.iter().any(|told| told.finding.message == entry.finding.message);
        Feedback { report: &mended.report, ..*self }.deductions().into_iter().filter(|entry| !is_told(entry)).collect()
    }

    /// The findings that cost nothing.
    pub(super) fn remarks(&self) -> Vec<ListedFinding<'a>> {
        self.entries().into_iter().filter(|entry| !entry.is_fault()).collect()
    }

    /// Each reason for undecided points, with the items that it holds up.
    pub(super) fn undecided(&self) -> Vec<(&'a str, String)> {
        let mut reasons = indexmap::IndexMap::<&str, Vec<_>>::new();
        for item in self.report.items.iter().filter(|item| item.undecided > 0) {
            let reason = item.undecided_reason.as_deref().unwrap_or("It could not be established.");
            reasons.entry(reason).or_default().push((item, item.undecided));
        }
        reasons.into_iter().map(|(reason, items)| (reason, list_items(&items))).collect()
    }

    /// The reasons for review that [`Self::undecided`] does not give.
    pub(super) fn review(&self) -> Vec<&'a str> {
        let told = self.undecided();
        self.report.review.iter().map(String::as_str).filter(|why| told.iter().all(|(told, _)| told != why)).collect()
    }

    pub(super) fn file(&self, finding: &Finding) -> Option<&'a SourceFile> {
        super::file_named(self.files, finding.file.as_ref()?)
    }

    /// A file's name as the student has it.
    pub(super) fn own_name(&self, name: &'a str) -> &'a str {
        self.files.iter().find(|file| file.name == name).map_or(name, SourceFile::own_name)
    }

    pub(super) fn odds(&self, finding: &Finding) -> Option<&'a RacerOdds> {
        let of_copy = self.report.mended.iter().flat_map(|mended| &mended.report.odds);
        self.report.odds.iter().chain(of_copy).find(|odds| Some(&odds.racer) == finding.racer.as_ref())
    }

    pub(super) fn replay_command(&self, finding: &Finding) -> Option<String> {
        let path = if self.path.starts_with('-') { format!("./{}", self.path) } else { self.path.to_owned() };
        let mut command = format!("racecheck replay {} {}", quote(&path), quote(finding.scenario.as_ref()?));
        if self.spec != DEFAULT_SPEC {
            command += if self.spec.starts_with('-') { " --spec=" } else { " --spec " };
            command += &quote(self.spec);
        }
        Some(one_line(&command, usize::MAX))
    }

    fn entries(&self) -> Vec<ListedFinding<'a>> {
        let unpriced = |finding: &Finding| Finding { points: Points::ZERO, price: Points::ZERO, ..finding.clone() };
        let mut entries: Vec<ListedFinding> = Vec::new();
        for item in &self.report.items {
            for finding in &item.findings {
                match entries.iter_mut().find(|entry| unpriced(entry.finding) == unpriced(finding)) {
                    Some(entry) => entry.costs.push((item, finding.points)),
                    None => entries.push(ListedFinding { finding, costs: vec![(item, finding.points)] }),
                }
            }
        }
        entries
    }
}

impl ListedFinding<'_> {
    pub fn points(&self) -> Points {
        self.costs.iter().map(|(_, points)| *points).sum()
    }

    fn is_fault(&self) -> bool {
        self.points() > 0 || self.costs.iter().any(|(item, _)| item.caps(self.finding))
    }

    pub fn cost(&self) -> String {
        cost(self.points())
    }

    pub fn title(&self) -> String {
        match self.costs.as_slice() {
            [(item, _)] => item.title.clone(),
            several => format!("One cause, {} items", several.len()),
        }
    }

    /// What each item loses, where the title does not say.
    pub fn shared_cost(&self) -> Option<String> {
        (self.costs.len() > 1).then(|| list_items(&self.costs))
    }
}

/// What a fault takes, which is nothing if others have taken all of its item.
pub(super) fn cost(taken: Points) -> String {
    if taken > 0 { format!("-{}", points(taken)) } else { "item already at 0".to_owned() }
}

fn list_items(items: &[(&ItemReport, Points)]) -> String {
    items.iter().map(|(item, points)| format!("{} ({points})", item.title)).collect::<Vec<_>>().join(", ")
}

/// One word for this platform's shell: PowerShell on Windows, else a POSIX shell.
fn quote(word: &str) -> String {
    let plain =
        |letter: char| letter.is_alphanumeric() || "-_./:".contains(letter) || (cfg!(windows) && letter == '\\');
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else if cfg!(windows) {
        // PowerShell takes curly quotes for straight ones.
        let doubled =
            ["'", "‘", "’", "‚", "‛"].iter().fold(word.to_owned(), |word, mark| word.replace(mark, &mark.repeat(2)));
        format!("'{doubled}'")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
