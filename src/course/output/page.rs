//! The class at a glance.

use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;

use crate::course::grade::{Grade, Status};
use crate::course::review::Subject;
use crate::course::similar::Group;
use crate::course::words::points;
use crate::course::{Summary, dates};
use crate::kinds::Spec;
use crate::render::html::STYLE;
use crate::render::printable;

const BINS: usize = 10;
const FAULTS_SHOWN: usize = 8;

#[derive(Template)]
#[template(path = "class/index.html")]
struct Page<'a> {
    spec: &'a Spec,
    summary: &'a Summary,
    grades: &'a [Grade],
    to_review: Vec<&'a Grade>,
    similar: &'a [Group],
    histogram: Vec<Bar>,
    faults: Vec<Bar>,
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
    spec: &Spec,
    summary: &Summary,
    grades: &[Grade],
    by_urgency: &[&Grade],
    similar: &[Group],
) -> io::Result<()> {
    let to_review = by_urgency.iter().copied().filter(|grade| grade.needs_review()).collect();
    let (histogram, faults) = (histogram(grades, f64::from(spec.max_score())), faults(grades));
    Page { spec, summary, grades, to_review, similar, histogram, faults }.write_into(&mut out)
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
    grades.iter().flat_map(|grade| &grade.faults).for_each(|rule| *students.entry(rule).or_default() += 1);
    let mut commonest = Vec::from_iter(students);
    commonest.sort_by_key(|(_, students)| std::cmp::Reverse(*students));
    let first_sentence = |text: &'static str| text.split_inclusive(". ").next().unwrap_or(text);
    let about = |id| crate::kinds::rules().find(|rule| rule.id == id).map_or("", |rule| first_sentence(rule.about));
    bars(commonest.into_iter().take(FAULTS_SHOWN).map(|(id, students)| (id.to_owned(), about(id), students)).collect())
}

fn bars(counts: Vec<(String, &'static str, usize)>) -> Vec<Bar> {
    let most = counts.iter().map(|(_, _, students)| *students).max().unwrap_or(0).max(1);
    let bar = |(label, about, students)| Bar { label, about, students, percent: students * 100 / most };
    counts.into_iter().map(bar).collect()
}

impl Page<'_> {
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
        match grade.status {
            Status::Graded => "good",
            Status::Undecided | Status::Absent | Status::Excused => "warn",
            Status::Error | Status::NoProgram | Status::NoFile => "bad",
        }
    }

    /// Each item's score, and whether it falls short.
    fn items(&self, grade: &Grade) -> Vec<(String, bool)> {
        let cell = |(score, max): (&Option<f64>, crate::core::Points)| {
            (self.score(score), score.is_some_and(|score| score < max.into()))
        };
        grade.items.iter().zip(self.spec.items.values().map(|item| item.points)).map(cell).collect()
    }

    /// Each reason once, with the undecided items named together.
    fn reasons(&self, grade: &Grade) -> Vec<String> {
        let mut about: indexmap::IndexMap<&str, Vec<&str>> = indexmap::IndexMap::new();
        for (subject, reasons) in &grade.concerns {
            for why in reasons {
                let items = about.entry(why).or_default();
                items.extend(matches!(subject, Subject::Item(_)).then(|| subject.name(self.spec)));
            }
        }
        let line = |(why, items): (&str, Vec<&str>)| match items.join(", ") {
            items if items.is_empty() => printable(why),
            items => printable(&format!("{items}: {why}")),
        };
        about.into_iter().map(line).collect()
    }
}
