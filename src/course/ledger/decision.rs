//! What a person decided about one student or the class, and what they had before them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::subject::{DecisionSubject, DecisionValue};
use crate::core::Points;
use crate::course::dates;
use crate::course::settings::Scheme;
use crate::course::student::{Students, unknown_student};
use crate::course::words::{change, points};

/// Stands for the class in the place of a student.
pub const EVERYONE: &str = "*";

/// A decision as a person writes it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DecisionText {
    pub item: String,
    pub value: String,
    pub comment: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    pub subject: DecisionSubject,
    pub value: DecisionValue,
    pub comment: String,
    pub grounds: DecisionGrounds,
    /// That of its entry in the ledger.
    pub number: usize,
    /// The name of its file; none if it was made on the review page.
    pub file: Option<String>,
}

/// What a decision was about. If that changes, it is a question.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DecisionGrounds {
    /// The student's stamp, which tells the attempts that had come in.
    pub submission: String,
    /// The stamp of the attempt that was judged or chosen.
    pub attempt: Option<String>,
    /// The attempt was a group's, and filed under another member.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_lent: bool,
    /// Other attempts that it was about before `ok` or a review carried it over.
    #[serde(skip)]
    pub earlier_attempts: Vec<String>,
    /// By the name of each score that it sets or confirms.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bases: BTreeMap<String, ScoreBasis>,
    /// The stamp of the grade in the gradebook that is kept or replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
}

/// What the work came to without the score that a person gave it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ScoreBasis {
    pub points: Points,
    pub out_of: Points,
}

impl DecisionText {
    pub fn subject(&self, scheme: &Scheme) -> Result<DecisionSubject, String> {
        match (&*self.item, &*self.value) {
            ("" | "comment", "") => Ok(DecisionSubject::Total),
            ("", _) => Err("it has a value but no item".to_owned()),
            (item, _) => DecisionSubject::parse(item, scheme),
        }
    }

    /// With the student's own id. The caller gives it its grounds and its place in the ledger.
    pub fn decision(&self, id: &str, students: &Students, scheme: &Scheme) -> Result<(String, Decision), String> {
        let student = students.find(id);
        if student.is_none() && id.trim_start_matches('\'') != EVERYONE {
            return Err(unknown_student(id, students.all));
        }
        let subject = self.subject(scheme)?;
        // A note's words may stand in either column.
        let (value, comment) = match subject {
            DecisionSubject::Note => ("", format!("{} {}", self.value, self.comment).trim().to_owned()),
            _ => (&*self.value, self.comment.clone()),
        };
        let (subject, value) = subject.read(value, student, students, scheme)?;
        let decision = Decision { subject, value, comment, grounds: DecisionGrounds::default(), number: 0, file: None };
        Ok((student.map_or(EVERYONE, |student| &student.id).to_owned(), decision))
    }
}

impl Decision {
    /// The value as it is written.
    pub fn text(&self) -> String {
        match (&self.subject, &self.value) {
            (DecisionSubject::Waive(rule), _) => rule.clone(),
            (_, DecisionValue::Unset) => String::new(),
            (DecisionSubject::Replace | DecisionSubject::Copy(_), DecisionValue::Accepted) => "yes".to_owned(),
            (_, DecisionValue::Accepted) => "ok".to_owned(),
            (_, DecisionValue::Declined) => "no".to_owned(),
            (_, DecisionValue::Points(value)) => points(*value),
            (_, DecisionValue::Count(count)) => count.to_string(),
            (_, DecisionValue::Date(date)) => dates::show(*date),
            (_, DecisionValue::Change(amount) | DecisionValue::Unclear(amount)) => change(*amount),
            (_, DecisionValue::Students(ids)) => ids.join(" "),
            (_, DecisionValue::Meaning(meaning)) => meaning.clone(),
        }
    }

    /// In one spelling, however it was typed.
    pub fn written(&self, scheme: &Scheme) -> DecisionText {
        DecisionText { item: self.subject.name(scheme), value: self.text(), comment: self.comment.clone() }
    }

    pub fn describe(&self, scheme: &Scheme) -> String {
        let name = self.subject.name(scheme);
        match (&self.subject, &self.value) {
            (DecisionSubject::Note, _) => "private note".to_owned(),
            (DecisionSubject::Total, DecisionValue::Unset) => "comment".to_owned(),
            (_, DecisionValue::Unset) => format!("comment on {name}"),
            (DecisionSubject::Means(words), _) => format!("\"{words}\" means {}", self.text()),
            (DecisionSubject::Copy(_), DecisionValue::Declined) => format!("no {name}"),
            (
                DecisionSubject::Excuse | DecisionSubject::Reviewed | DecisionSubject::Mend | DecisionSubject::Copy(_),
                _,
            ) => name,
            _ => format!("{name} {}", self.text()),
        }
    }

    /// Names it in a sentence, with where it was made.
    pub fn cited(&self, scheme: &Scheme) -> String {
        format!("\"{}\" from {}", self.describe(scheme), self.file.as_deref().unwrap_or("the review page"))
    }

    /// Whether it does more than comment or agree.
    pub fn sets_a_value(&self) -> bool {
        !matches!(self.value, DecisionValue::Unset | DecisionValue::Accepted | DecisionValue::Unclear(_))
    }

    /// Both cannot hold.
    pub fn contradicts(&self, other: &Decision) -> bool {
        self.value != other.value && self.rivals(other)
    }

    /// Both give a value to one thing. Adjustments add up, and comments stand beside anything.
    pub fn rivals(&self, other: &Decision) -> bool {
        let is_value = |value: &DecisionValue| !matches!(value, DecisionValue::Unset | DecisionValue::Change(_));
        let is_about_another = self.subject.is_of_one_attempt() && self.grounds.attempt != other.grounds.attempt;
        self.subject == other.subject && is_value(&self.value) && is_value(&other.value) && !is_about_another
    }
}
