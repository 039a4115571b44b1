//! One row of an overrides file: what a person decided about one student.

use jiff::civil::DateTime;

use crate::course::dates;
use crate::course::download::Student;
use crate::course::grade::Grade;
use crate::course::words::{count, number, points, squeezed};
use crate::kinds::Spec;

const MAX_DAYS: u32 = 366;

/// What a row is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Subject {
    /// The final score, with no late penalty to follow.
    Total,
    /// The score before the late penalty.
    RawScore,
    /// A rubric item, by its place in the spec.
    Item(usize),
    DaysLate,
    Extension,
    Attempt,
}

const NAMES: [(&str, Subject); 6] = [
    ("total", Subject::Total),
    ("raw_score", Subject::RawScore),
    ("days_late", Subject::DaysLate),
    ("extension", Subject::Extension),
    ("attempt", Subject::Attempt),
    ("score", Subject::Total),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    /// The row holds a comment and nothing else.
    Unset,
    /// `ok`: a person has looked, and changes nothing.
    Accepted,
    Points(f64),
    /// Days, or the number of an attempt.
    Count(u32),
    Date(DateTime),
}

#[derive(Debug, Clone)]
pub struct Decision {
    pub subject: Subject,
    pub value: Value,
    pub comment: String,
    /// The stamp of the submission that it was made for, if known.
    pub stamp: Option<String>,
    /// The file and row.
    pub place: String,
}

impl Subject {
    /// Takes an item's id or title, in any letter case and with any punctuation.
    pub fn parse(text: &str, spec: &Spec) -> Result<Subject, String> {
        let is = |name: &str| squeezed(name) == squeezed(text);
        let item = spec.items.keys().position(|id| is(id));
        let other = || NAMES.iter().find(|(name, _)| is(name)).map(|(_, subject)| *subject);
        let titled = || spec.items.values().position(|item| is(&item.title)).map(Subject::Item);
        item.map(Subject::Item).or_else(other).or_else(titled).ok_or_else(|| {
            let known = NAMES[..5].iter().map(|(name, _)| *name).chain(spec.items.keys().map(String::as_str));
            format!("there is no item \"{text}\"; the items are {}", Vec::from_iter(known).join(", "))
        })
    }

    pub fn name(self, spec: &Spec) -> &str {
        match self {
            Subject::Item(index) => spec.items.get_index(index).map_or("", |(id, _)| id),
            _ => NAMES.iter().find(|(_, subject)| *subject == self).map_or("", |(name, _)| name),
        }
    }

    /// What to write under `value`.
    pub fn advice(self, grade: &Grade, spec: &Spec) -> String {
        let max = spec.max_score();
        match (self, grade.score, grade.days_late) {
            (Subject::Total, Some(score), _) => format!("Write ok to keep {}, or a score out of {max}.", points(score)),
            (Subject::Total, None, Some(days @ 1..)) => format!(
                "Write the final score out of {max}, or change the item to raw_score to have {} late taken off.",
                count(days as usize, "day")
            ),
            (Subject::Total | Subject::RawScore, ..) => format!("Write a score out of {max}."),
            (Subject::Item(index), ..) => format!("Write the item's score out of {}.", spec.items[index].points),
            (Subject::DaysLate | Subject::Extension, ..) => "Write the number of days.".into(),
            (Subject::Attempt, ..) => "Write the number of the attempt.".into(),
        }
    }

    pub fn value(self, text: &str, student: &Student, spec: &Spec) -> Result<Value, String> {
        let whole = |range: std::ops::RangeInclusive<u32>| {
            let lower = text.to_lowercase();
            let count = number(lower.trim_end_matches("days").trim_end_matches("day"))?;
            (count.fract() == 0.0 && range.contains(&(count as u32))).then_some(Value::Count(count as u32))
        };
        let points = |max: crate::core::Points| {
            let points = number(text).filter(|points| *points <= f64::from(max));
            points.map(Value::Points).ok_or(format!("points from 0 to {max}, with at most two decimals"))
        };
        let value = match self {
            _ if text.is_empty() => Ok(Value::Unset),
            Subject::Total | Subject::DaysLate if text.eq_ignore_ascii_case("ok") => Ok(Value::Accepted),
            Subject::Total | Subject::RawScore => points(spec.max_score()),
            Subject::Item(index) => points(spec.items[index].points),
            Subject::DaysLate => whole(0..=MAX_DAYS).ok_or(format!("a whole number of days up to {MAX_DAYS}")),
            Subject::Attempt => {
                let attempts = student.attempts.len() as u32;
                whole(1..=attempts).ok_or(format!("the number of an attempt, and {} made {attempts}", student.id))
            }
            Subject::Extension => match whole(0..=MAX_DAYS) {
                Some(days) => Ok(days),
                None if number(text).is_some() => Err(format!("a date, or a whole number of days up to {MAX_DAYS}")),
                None => return dates::deadline_in_cell(text).map(Value::Date),
            },
        };
        value.map_err(|wanted| format!("{} takes {wanted}, not \"{text}\"", self.name(spec)))
    }
}
