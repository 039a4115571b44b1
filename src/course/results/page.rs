//! The class at a glance.

use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;

use super::summary::Summary;
use crate::core::error::Result;
use crate::course::class::ClassRecord;
use crate::course::copies::{Pair, Side};
use crate::course::dates;
use crate::course::folder::store::Store;
use crate::course::grade::Grade;
use crate::course::ledger::DecisionSubject;
use crate::course::settings::Scheme;
use crate::course::student::{GradeStatus, Student};
use crate::course::words::points;
use crate::render::html::STYLE;
use crate::render::listing::{self, ListingLine};
use crate::render::printable;

const BINS: usize = 10;
const FAULTS_SHOWN: usize = 8;
const NAMES_UNFOLDED: usize = 6;
const PAIRS_NAMED: usize = 5;
const PAIRS_SHOWN: usize = 20;
pub const LONGEST_LISTING: usize = 3000;

#[derive(Template)]
#[template(path = "course/results/templates/index.html")]
struct ClassPage<'a> {
    class: &'a ClassRecord,
    scheme: &'a Scheme,
    summary: &'a Summary,
    grades: &'a [Grade],
    to_review: Vec<&'a Grade>,
    /// The file that holds the newest questions.
    questions: &'a str,
    histogram: Vec<Bar>,
    faults: Vec<Bar>,
}

#[derive(Template)]
#[template(path = "course/results/templates/copies.html")]
struct CopiesPage<'a> {
    class: &'a ClassRecord,
    pairs: Vec<SideBySide>,
}

/// Two programs side by side.
#[derive(Template)]
#[template(path = "course/results/templates/pair.html")]
pub struct SideBySide {
    pub percent: u32,
    pub sides: Vec<Column>,
}

pub struct Column {
    pub label: String,
    /// The address of the student's page; none for the reference solution.
    link: Option<String>,
    /// Each file's name, and its lines with whether they match.
    files: Vec<(String, Vec<(bool, ListingLine)>)>,
}

struct Bar {
    label: String,
    about: &'static str,
    students: usize,
    /// Of the longest bar.
    percent: usize,
}

pub fn write(
    mut out: &mut dyn Write,
    class: &ClassRecord,
    summary: &Summary,
    grades: &[Grade],
    by_urgency: &[&Grade],
    questions: &str,
) -> io::Result<()> {
    let to_review = by_urgency.iter().copied().filter(|grade| grade.needs_review()).collect();
    let (histogram, faults) = (histogram(grades, class.scheme.max().into()), faults(grades));
    ClassPage { class, scheme: &class.scheme, summary, grades, to_review, questions, histogram, faults }
        .write_into(&mut out)
}

pub fn copies(class: &ClassRecord, store: &Store) -> Result<String> {
    let link = |student: &Student| format!("students/{}/report.html", encoded(&student.folder));
    let pairs = class.copies.pairs.iter().take(PAIRS_SHOWN).map(|pair| SideBySide::new(pair, class, store, link));
    Ok(printable(&CopiesPage { class, pairs: pairs.collect::<Result<_>>()? }.to_string().replace("\r\n", "\n")))
}

impl SideBySide {
    pub fn new(pair: &Pair, class: &ClassRecord, store: &Store, link: fn(&Student) -> String) -> Result<SideBySide> {
        let column = |(side, label): (&Side, String)| {
            let sources = store.files(side.student.map(|_| &side.sources))?;
            let files = sources.into_iter().zip(&side.lines).map(|(file, matching)| {
                let lines = listing::lines(&file, 0..LONGEST_LISTING).into_iter();
                (file.name, lines.map(|line| (matching.binary_search(&line.number).is_ok(), line)).collect())
            });
            Ok(Column { label, link: side.student.map(|index| link(&class.students()[index])), files: files.collect() })
        };
        Ok(SideBySide {
            percent: pair.percent,
            sides: pair.sides.iter().zip(pair.labels(class.students())).map(column).collect::<Result<_>>()?,
        })
    }
}

/// For a part of an address.
pub fn encoded(text: &str) -> String {
    askama::filters::urlencode_strict(text).map(|text| text.to_string()).unwrap_or_default()
}

/// The first sentence of what a rule charges for.
pub fn about(rule: &str) -> &'static str {
    let about = crate::kinds::rules().find(|known| known.id == rule).map_or("", |rule| rule.about);
    about.split_inclusive(". ").next().unwrap_or(about)
}

/// A score's colour says how good it is, and a status's how pressing.
pub fn tone(grade: &Grade, scheme: &Scheme) -> &'static str {
    match (grade.status, grade.score.map(|score| score / f64::from(scheme.max()))) {
        (GradeStatus::Graded, Some(0.8..)) => "good",
        (GradeStatus::Graded, Some(0.6..))
        | (GradeStatus::Undecided | GradeStatus::Absent | GradeStatus::Excused, _) => "warn",
        _ => "bad",
    }
}

fn histogram(grades: &[Grade], max: f64) -> Vec<Bar> {
    let mut bins = [0; BINS];
    for score in grades.iter().filter_map(|grade| grade.score) {
        bins[((score * BINS as f64 / max) as usize).min(BINS - 1)] += 1;
    }
    let from = |bin: usize| format!("{}+", points(max * bin as f64 / BINS as f64));
    bars(bins.into_iter().enumerate().map(|(bin, students)| (from(bin), "", students)).collect())
}

fn faults(grades: &[Grade]) -> Vec<Bar> {
    let mut students: BTreeMap<&str, usize> = BTreeMap::new();
    grades.iter().flat_map(|grade| grade.faults.keys()).for_each(|rule| *students.entry(rule).or_default() += 1);
    let mut commonest = Vec::from_iter(students);
    commonest.sort_by_key(|(_, students)| std::cmp::Reverse(*students));
    bars(commonest.into_iter().map(|(id, students)| (id.to_owned(), about(id), students)).collect())
}

fn bars(counts: Vec<(String, &'static str, usize)>) -> Vec<Bar> {
    let most = counts.iter().map(|(_, _, students)| *students).max().unwrap_or(0).max(1);
    let bar = |(label, about, students)| Bar { label, about, students, percent: students * 100 / most };
    counts.into_iter().map(bar).collect()
}

impl ClassPage<'_> {
    fn shown(&self, text: &str) -> String {
        printable(text)
    }

    fn score(&self, score: &Option<f64>) -> String {
        score.map(points).unwrap_or_default()
    }

    fn submitted(&self, grade: &Grade) -> String {
        grade.submitted.map(dates::show).unwrap_or_default()
    }

    fn tone(&self, grade: &Grade) -> &'static str {
        tone(grade, self.scheme)
    }

    fn charged_for(&self, rule: &str) -> Vec<&Grade> {
        self.grades.iter().filter(|grade| grade.faults.contains_key(rule)).collect()
    }

    /// Who wrote something beside their work, and what.
    fn comments(&self) -> Vec<(&Grade, String)> {
        let attempts = self.grades.iter().zip(self.class.students()).flat_map(|(grade, student)| {
            indexmap::IndexSet::<_>::from_iter(student.attempts.iter().map(|attempt| &attempt.comment))
                .into_iter()
                .map(move |comment| (grade, printable(comment)))
        });
        attempts.filter(|(_, comment)| !comment.is_empty()).collect()
    }

    /// Each item's score, and whether it falls short.
    fn items(&self, grade: &Grade) -> Vec<(String, bool)> {
        let cell = |(score, max): (&Option<f64>, crate::core::Points)| {
            (self.score(score), score.is_some_and(|score| score < max.into()))
        };
        grade.items.iter().zip(self.scheme.items.values().map(|item| item.points)).map(cell).collect()
    }

    /// Each reason once, with the undecided items named together.
    fn reasons(&self, grade: &Grade) -> Vec<String> {
        let mut about: indexmap::IndexMap<&str, Vec<String>> = indexmap::IndexMap::new();
        for (subject, reasons) in &grade.concerns {
            for why in reasons {
                let items = about.entry(why).or_default();
                items.extend(matches!(subject, DecisionSubject::Item(_)).then(|| subject.name(self.scheme)));
            }
        }
        let line = |(why, items): (&str, Vec<String>)| match items.join(", ") {
            items if items.is_empty() => printable(why),
            items => printable(&format!("{items}: {why}")),
        };
        about.into_iter().map(line).collect()
    }
}
