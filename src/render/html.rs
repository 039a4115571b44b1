//! The report as one page that needs no other file.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::feedback::ListedFinding;
use super::layout::{diff_lines, narrowest, number, one_line, percent, printable, prose, share};
use super::listing::{self, ListingLine};
use super::parts::LONGEST_QUOTE;
use super::{Feedback, Finding, ItemReport, RacerOdds, Replay, ReplayTick, Report};
use crate::core::SourceFile;

/// Colours, type, cards and tables, for every page that we write.
pub const STYLE: &str = include_str!("templates/base.css");
const REPORT_STYLE: &str = include_str!("templates/report.css");
const SCRIPT: &str = include_str!("templates/replay.js");

/// Lines shown on each side of a fault.
const CONTEXT: usize = 5;
/// Lines of a file that are listed at the end.
const LONGEST_LISTING: usize = 1500;
/// The columns of output that a phone shows.
const SLIM: usize = 36;

/// A Content-Security-Policy under which a page fetches nothing, and runs only this inline style and script.
pub fn security_policy(style: &str, script: &str) -> String {
    let (style, script) = (source_hash(style), source_hash(script));
    format!("default-src 'none'; style-src '{style}'; script-src '{script}'; base-uri 'none'; form-action 'none'")
}

fn source_hash(source: &str) -> String {
    // Browsers hash what they have parsed, and they parse CRLF as LF.
    let digest = Sha256::digest(source.replace("\r\n", "\n"));
    format!("sha256-{}", BASE64_STANDARD.encode(digest))
}

impl Feedback<'_> {
    pub fn html(&self, title: &str) -> String {
        let style = [STYLE, REPORT_STYLE].concat();
        let policy = security_policy(&style, SCRIPT);
        let page =
            ReportPage { feedback: self, report: self.report, deductions: self.deductions(), title, style, policy };
        // Escaping leaves control characters and bidi marks alone, wherever they came from.
        printable(&page.to_string().replace("\r\n", "\n"))
    }
}

#[derive(Template)]
#[template(path = "render/templates/report.html")]
struct ReportPage<'a> {
    feedback: &'a Feedback<'a>,
    report: &'a Report,
    deductions: Vec<ListedFinding<'a>>,
    title: &'a str,
    style: String,
    policy: String,
}

impl ReportPage<'_> {
    /// The number of the first deduction that `item` pays for.
    fn first_deduction(&self, item: &ItemReport) -> Option<usize> {
        let pays = |entry: &ListedFinding| entry.costs.iter().any(|(payer, _)| payer.id == item.id);
        self.deductions.iter().position(pays).map(|index| index + 1)
    }

    /// The number of the first deduction that points at a line.
    fn deduction_at(&self, file: &SourceFile, line: &ListingLine) -> Option<usize> {
        let points_here =
            |entry: &ListedFinding| self.feedback.file(entry.finding) == Some(file) && is_at(entry.finding, line);
        self.deductions.iter().position(points_here).map(|index| index + 1)
    }

    fn context(&self, finding: &Finding) -> Vec<ListingLine> {
        let (Some(file), Some(line)) = (self.feedback.file(finding), finding.line_or_near()) else { return Vec::new() };
        let mut lines = listing::lines(file, (line as usize).saturating_sub(CONTEXT + 1)..line as usize + CONTEXT);
        listing::dedent(&mut lines);
        lines
    }

    fn shows_steps(&self) -> bool {
        self.other_odds().iter().all(|odds| odds.noun() == "step")
    }

    /// The odds that no deduction shows.
    fn other_odds(&self) -> Vec<&RacerOdds> {
        let shown =
            |odds: &RacerOdds| self.deductions.iter().any(|entry| entry.finding.racer.as_ref() == Some(&odds.racer));
        self.report.odds.iter().filter(|odds| !shown(odds)).collect()
    }
}

fn is_at(finding: &Finding, line: &ListingLine) -> bool {
    finding.line.is_some_and(|number| number as usize == line.number)
}

impl SourceFile {
    fn listing(&self) -> Vec<ListingLine> {
        listing::lines(self, 0..LONGEST_LISTING)
    }

    fn unlisted_lines(&self) -> usize {
        self.text.lines().count().saturating_sub(LONGEST_LISTING)
    }
}

impl RacerOdds {
    /// A bar's length, as a percentage of the longest.
    fn bar(&self, chance: &f64) -> String {
        let longest = self.steps.iter().map(|step| step.expected.max(step.measured)).fold(f64::MIN_POSITIVE, f64::max);
        number(100.0 * chance / longest)
    }
}

fn slim(lines: &[String]) -> String {
    // Sentences may wrap, but in a track a racer would seem to be elsewhere.
    let is_prose = |line: &String| line.chars().filter(|letter| letter.is_alphabetic()).count() * 4 > line.len();
    let fit =
        |line: String| if is_prose(&line) && line.len() > SLIM { super::layout::wrap(&line, SLIM) } else { vec![line] };
    Vec::from_iter(narrowest(lines, SLIM).into_iter().flat_map(fit)).join("\n")
}

/// One tick of a replay, as templates/replay.js reads it.
#[derive(serde::Serialize)]
struct ReplayFrame {
    places: [String; 2],
    words: String,
    skipped: String,
    /// What the program drew, in full and for a phone.
    wide: String,
    slim: String,
}

impl Replay {
    /// How far along the drawn track a square lies, in percent. Squares off the track stop just past its ends.
    fn place(&self, square: i64) -> String {
        number(((square as f64 - 1.0) / (self.squares - 1).max(1) as f64 * 100.0).clamp(-3.0, 103.0))
    }

    fn frames(&self) -> Vec<ReplayFrame> {
        let racer = |index: usize, square: i64| {
            let off = if (1..=self.squares).contains(&square) { "" } else { " (off the track)" };
            format!("{} on {square}{off}", self.names[index])
        };
        let befores = [None].into_iter().chain(self.ticks.iter().map(|tick| Some(tick.tick)));
        let frame = |(tick, before): (&ReplayTick, Option<usize>)| {
            let [first, second] = tick.squares;
            let skipped = match before.map(|before| (before + 1, tick.tick.saturating_sub(before + 1))) {
                Some((only, 1)) => format!("Tick {only} is skipped."),
                Some((from, 2..)) => format!("Ticks {from} to {} are skipped.", tick.tick - 1),
                _ => String::new(),
            };
            let rows = tick.line.iter().flat_map(|rows| rows.lines());
            let mut drawn: Vec<String> = rows.map(|row| one_line(row.trim_end(), LONGEST_QUOTE)).collect();
            if drawn.iter().all(String::is_empty) {
                let why = if tick.line.is_some() { "(an empty line)" } else { "(no track at this tick)" };
                drawn = vec![why.to_owned()];
            }
            ReplayFrame {
                places: [self.place(first), self.place(second)],
                words: printable(&format!("Tick {}: {}, {}", tick.tick, racer(0, first), racer(1, second))),
                skipped,
                wide: drawn.join("\n"),
                slim: slim(&drawn),
            }
        };
        self.ticks.iter().zip(befores).map(frame).collect()
    }

    fn has_lines(&self) -> bool {
        self.ticks.iter().any(|tick| tick.line.is_some())
    }

    fn frames_json(&self) -> String {
        serde_json::json!(self.frames()).to_string()
    }
}
