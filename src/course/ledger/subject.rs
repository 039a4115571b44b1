//! What a decision may be about, and the values that each takes.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;

use crate::core::Points;
use crate::core::prose::listed;
use crate::course::dates;
use crate::course::settings::Scheme;
use crate::course::student::{Student, StudentAttempt, Students, unknown_student};
use crate::course::words::{number, signed, squeezed};
use crate::engine::words::gist;

const MAX_DAYS: u32 = 366;
const YES: [&str; 7] = ["ok", "yes", "true", "x", "ex", "excused", "exempt"];

const COPY: &str = "copy of ";
pub const MEANS: &str = "means";
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:(?<file>.+\.java)\s*[: ]\s*(?:line\s*)?|line\s*)(?<line>[1-9][0-9]{0,6})$").unwrap()
});

/// Results folders in format 1 know a row by how its subject and value print, so the variants keep their names.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DecisionSubject {
    /// Which row of the gradebook is theirs.
    Row,
    /// The final score, with no late penalty to follow.
    Total,
    /// The score before the late penalty.
    RawScore,
    /// A rubric item, by its place in the spec.
    Item(usize),
    DaysLate,
    Extension,
    Attempt,
    /// A rule's findings cost nothing.
    Waive(String),
    Adjust,
    Excuse,
    /// A person has looked at the doubts.
    Reviewed,
    /// The copy that compiles is graded in place of the program.
    Mend,
    /// A line of a file; of the first file, if none is named.
    Line(String, u32),
    /// Whether a grade that racecheck did not write is replaced.
    Replace,
    /// Whether the program is a copy of that student's, or of [`REFERENCE`].
    Copy(String),
    /// A remark that only instructors see.
    Note,
    /// What these words mean, in the program of everyone who prints them.
    Means(String),
}

/// Stands for the public reference solution in the place of a student.
pub const REFERENCE: &str = "the reference";

const NAMES: [(&str, DecisionSubject); 16] = [
    ("total", DecisionSubject::Total),
    ("raw_score", DecisionSubject::RawScore),
    ("days_late", DecisionSubject::DaysLate),
    ("extension", DecisionSubject::Extension),
    ("attempt", DecisionSubject::Attempt),
    ("waive", DecisionSubject::Waive(String::new())),
    ("adjust", DecisionSubject::Adjust),
    ("excuse", DecisionSubject::Excuse),
    ("reviewed", DecisionSubject::Reviewed),
    ("mend", DecisionSubject::Mend),
    ("row", DecisionSubject::Row),
    ("replace", DecisionSubject::Replace),
    ("note", DecisionSubject::Note),
    ("score", DecisionSubject::Total),
    ("excused", DecisionSubject::Excuse),
    ("private_note", DecisionSubject::Note),
];
/// How many of `NAMES`, at its end, are second names for a subject. Messages do not list those.
const SYNONYMS: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub enum DecisionValue {
    /// The row holds a comment and nothing else.
    Unset,
    /// `ok`: a person has looked, and agrees.
    Accepted,
    /// `no`
    Declined,
    Points(f64),
    /// Days, or the number of an attempt.
    Count(u32),
    Date(DateTime),
    /// Points to add.
    Change(f64),
    /// A score with a sign, which may be meant as a change.
    Unclear(f64),
    Students(Vec<String>),
    Meaning(String),
}

impl DecisionSubject {
    /// Takes an item's id or title, in any letter case and with any punctuation.
    pub fn parse(text: &str, scheme: &Scheme) -> Result<DecisionSubject, String> {
        let is = |name: &str| squeezed(name) == squeezed(text);
        let item = scheme.items.keys().position(|id| is(id));
        let other = || NAMES.into_iter().find(|(name, _)| is(name)).map(|(_, subject)| subject);
        let titled = || scheme.items.values().position(|item| is(&item.title)).map(DecisionSubject::Item);
        let line = || {
            let found = LINE.captures(text)?;
            Some(DecisionSubject::Line(
                found.name("file").map_or("", |file| file.as_str()).into(),
                found["line"].parse().ok()?,
            ))
        };
        let copy = || {
            let (start, other) = text.split_at_checked(COPY.len())?;
            start.eq_ignore_ascii_case(COPY).then(|| DecisionSubject::Copy(other.trim().to_owned()))
        };
        let means = || {
            let (start, words) = text.split_once(' ').unwrap_or((text, ""));
            (squeezed(start) == MEANS).then(|| DecisionSubject::Means(gist(words)))
        };
        let subject = item.map(DecisionSubject::Item).or_else(other).or_else(titled);
        subject.or_else(line).or_else(copy).or_else(means).ok_or_else(|| {
            let own = NAMES.into_iter().take(NAMES.len() - SYNONYMS).map(|(name, _)| name).chain([MEANS]);
            let known = Vec::from_iter(own.chain(scheme.items.keys().map(String::as_str))).join(", ");
            format!("there is no item \"{text}\"; the items are {known}, and a line such as Race.java:12")
        })
    }

    pub fn name(&self, scheme: &Scheme) -> String {
        match self {
            DecisionSubject::Item(index) => scheme.items.get_index(*index).map_or("", |(id, _)| id).to_owned(),
            DecisionSubject::Waive(_) => "waive".to_owned(),
            DecisionSubject::Copy(other) => format!("{COPY}{other}"),
            DecisionSubject::Means(words) => format!("{MEANS} {words}"),
            DecisionSubject::Line(file, line) if file.is_empty() => format!("line {line}"),
            DecisionSubject::Line(file, line) => format!("{file}:{line}"),
            _ => {
                // An item of the spec may have taken its first name.
                let names =
                    Vec::from_iter(NAMES.into_iter().filter(|(_, subject)| subject == self).map(|(name, _)| name));
                let is_free = |name: &&&str| scheme.items.keys().all(|id| !id.eq_ignore_ascii_case(name));
                names.iter().find(is_free).or(names.first()).map_or(String::new(), |name| (*name).to_owned())
            }
        }
    }

    /// Whether it sets points.
    pub fn is_a_score(&self) -> bool {
        matches!(self, DecisionSubject::Total | DecisionSubject::RawScore | DecisionSubject::Item(_))
    }

    /// Whether it holds for one attempt, and says nothing of any other.
    pub fn is_of_one_attempt(&self) -> bool {
        use DecisionSubject::{Copy, DaysLate, Line, Mend, Reviewed};
        matches!(self, DaysLate | Mend | Reviewed | Line(..) | Copy(_))
    }

    /// Whether it outlasts new work, which puts it in doubt. An extension, for one, is given for work yet to come.
    pub fn is_doubted_by_new_work(&self) -> bool {
        self.is_a_score()
            || matches!(self, DecisionSubject::Adjust | DecisionSubject::Excuse | DecisionSubject::Attempt)
    }

    /// Whether the student is told nothing of it.
    pub fn is_private(&self) -> bool {
        use DecisionSubject::{Copy, Means, Note, Replace};
        matches!(self, Note | Copy(_) | Replace | Means(_))
    }

    /// Whether a column of this name must be a value in the wrong place, rather than a person's own notes.
    pub fn is_never_a_column(&self) -> bool {
        use DecisionSubject::{Line, Mend, Reviewed, Row};
        !self.is_private() && !matches!(self, Row | Reviewed | Mend | Line(..))
    }

    /// Reads the value. `student` is none for the class. Some values say more closely what the row is about.
    pub fn read(
        self,
        text: &str,
        student: Option<&Student>,
        students: &Students,
        scheme: &Scheme,
    ) -> Result<(DecisionSubject, DecisionValue), String> {
        let says = |words: &[&str]| words.contains(&text.to_lowercase().as_str());
        let whole = |range: std::ops::RangeInclusive<u32>| {
            let lower = text.to_lowercase();
            let count = number(lower.trim_end_matches("days").trim_end_matches("day"))?;
            (count.fract() == 0.0 && range.contains(&(count as u32))).then_some(DecisionValue::Count(count as u32))
        };
        let points = |max: Points| {
            let share = text
                .strip_suffix('%')
                .and_then(number)
                .map(|percent| Points::nearest(percent / 100.0 * f64::from(max)));
            let points = number(text).or(share.map(f64::from));
            let points = points.filter(|points| *points <= f64::from(max)).map(DecisionValue::Points);
            signed(text)
                .map(DecisionValue::Unclear)
                .or(points)
                .ok_or(format!("points from 0 to {max}, with at most two decimals"))
        };
        let max = scheme.max();
        let value = match (&self, student) {
            (DecisionSubject::Waive(_), _) => {
                return Ok((DecisionSubject::Waive(rule(text)?), DecisionValue::Accepted));
            }
            (DecisionSubject::Adjust, _) if text.ends_with('%') => {
                Err("points, since a percentage could be of the score or of full marks".to_owned())
            }
            (DecisionSubject::Adjust, _) if !text.is_empty() => {
                let amount = signed(text).or(number(text)).filter(|amount| amount.abs() <= f64::from(max));
                amount.map(DecisionValue::Change).ok_or(format!("points from -{max} to +{max}, such as +3"))
            }
            _ if text.is_empty() => Ok(DecisionValue::Unset),
            (DecisionSubject::Means(words), None) if !words.is_empty() => {
                let meaning = scheme.meanings.iter().find(|meaning| squeezed(meaning) == squeezed(text));
                meaning.cloned().map(DecisionValue::Meaning).ok_or(listed(&scheme.meanings, "or"))
            }
            (DecisionSubject::Means(_), _) => {
                return Err(format!("{MEANS} is for the class: write * under student, and the words under name"));
            }
            (_, None) => return Err(format!("only waive, adjust and {MEANS} apply to the whole class")),
            (DecisionSubject::Total | DecisionSubject::RawScore, _) if says(&YES[4..]) => {
                return Ok((DecisionSubject::Excuse, DecisionValue::Accepted));
            }
            (
                DecisionSubject::Total
                | DecisionSubject::RawScore
                | DecisionSubject::DaysLate
                | DecisionSubject::Row
                | DecisionSubject::Item(_)
                | DecisionSubject::Attempt,
                _,
            ) if says(&["ok"]) => Ok(DecisionValue::Accepted),
            (DecisionSubject::Total | DecisionSubject::RawScore, _) => points(max),
            (DecisionSubject::Item(index), _) => points(scheme.items[*index].points),
            (DecisionSubject::DaysLate, _) => {
                whole(0..=MAX_DAYS).ok_or(format!("a whole number of days up to {MAX_DAYS}"))
            }
            (DecisionSubject::Attempt, Some(student)) => {
                let attempts = student.attempts.len() as u32;
                // Of a class recovered from earlier results, only the attempt that counted is known.
                let is_recovered = student.attempts.iter().any(StudentAttempt::is_recovered);
                whole(1..=if is_recovered { u32::MAX } else { attempts })
                    .ok_or(format!("the number of an attempt, and {} made {attempts}", student.id))
            }
            (DecisionSubject::Extension, _) => match whole(0..=MAX_DAYS) {
                Some(days) => Ok(days),
                None if number(text).is_some() => Err(format!("a date, or a whole number of days up to {MAX_DAYS}")),
                None => Ok(DecisionValue::Date(dates::deadline_in_cell(text)?)),
            },
            (DecisionSubject::Row, _) => {
                let enrolled = |id: &str| students.find(id).filter(|student| !student.enrolment.rows.is_empty());
                let ids = enrolled(text).map(|student| vec![student.id.clone()]).or_else(|| {
                    let words = text.split([' ', ',', ';']).filter(|word| !word.is_empty());
                    words.map(|id| Some(enrolled(id)?.id.clone())).collect()
                });
                ids.map(DecisionValue::Students).ok_or("ok, or ids from the gradebook".to_owned())
            }
            (DecisionSubject::Line(..), _) => Err("only a comment".to_owned()),
            (DecisionSubject::Replace | DecisionSubject::Copy(_), _) => match says(&YES[..4]) {
                true => Ok(DecisionValue::Accepted),
                false => says(&["no", "false"]).then_some(DecisionValue::Declined).ok_or("yes or no".to_owned()),
            },
            _ => says(&YES).then_some(DecisionValue::Accepted).ok_or("ok".to_owned()),
        };
        let name = self.name(scheme);
        let subject = match self {
            DecisionSubject::Copy(other) if other != REFERENCE => DecisionSubject::Copy(
                students.find(&other).ok_or_else(|| unknown_student(&other, students.all))?.id.clone(),
            ),
            subject => subject,
        };
        value.map(|value| (subject, value)).map_err(|wanted| format!("{name} takes {wanted}, not \"{text}\""))
    }
}

fn rule(text: &str) -> Result<String, String> {
    let ids = || crate::kinds::rules().map(|rule| rule.id);
    ids().find(|id| squeezed(id) == squeezed(text)).map(String::from).ok_or_else(|| {
        let near = ids().find(|id| strsim::normalized_damerau_levenshtein(id, text) > 0.7);
        let advice = near.map_or("a report gives it beside each finding".into(), |id| format!("is {id} meant?"));
        format!("waive takes the id of a rule, not \"{text}\"; {advice}")
    })
}
