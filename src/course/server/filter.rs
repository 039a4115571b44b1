//! Which students a page is about. It travels in the address, from the list to each student and back.

use serde::Deserialize;

use super::view::ClassView;
use crate::core::report::Finding;
use crate::course::grade::Grade;
use crate::course::results::page::encoded;
use crate::course::student::Student;
use crate::course::words::digest;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct StudentFilter {
    pub show: Show,
    /// Words to search for.
    pub q: String,
    /// Only those who are charged for this rule.
    pub rule: String,
    /// Only those of whom this is asked, by its [`question_key`].
    pub why: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    #[default]
    Queue,
    All,
    Unscored,
    Low,
    Late,
    Wrote,
    Decided,
    Absent,
}

impl Show {
    pub const ALL: [(Show, &str); 8] = [
        (Show::Queue, "Needs you"),
        (Show::All, "Everyone"),
        (Show::Unscored, "No score yet"),
        (Show::Low, "Under 60%"),
        (Show::Late, "Late"),
        (Show::Wrote, "Wrote to you"),
        (Show::Decided, "Decided by you"),
        (Show::Absent, "Handed in nothing"),
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl StudentFilter {
    /// Indexes into the students. No decision changes their order, so "next" always moves on.
    pub fn students(&self, view: &ClassView) -> Vec<usize> {
        let words = Vec::from_iter(self.q.split([' ', ',', ';']).flat_map(str::split_whitespace).map(folded));
        let max = f64::from(view.class.scheme.max());
        let is_listed = |index: &usize| {
            let (student, grade) = (view.student(*index), &view.grades[*index]);
            let is_shown = match self.show {
                Show::Queue => grade.needs_review(),
                Show::All => true,
                Show::Unscored => grade.score.is_none(),
                Show::Low => grade.score.is_some_and(|score| score < 0.6 * max),
                Show::Late => grade.may_be_late,
                Show::Wrote => student.attempts.iter().any(|attempt| !attempt.comment.is_empty()),
                Show::Decided => !view.decisions.of(&student.id).is_empty(),
                Show::Absent => student.attempts.is_empty(),
            };
            is_shown
                && (self.rule.is_empty() || grade.faults.contains_key(&self.rule))
                && (self.why.is_empty() || grade.concerns.values().flatten().any(|why| question_key(why) == self.why))
                && (words.is_empty() || mentions(student, grade, &words))
        };
        let mut listed = Vec::from_iter((0..view.grades.len()).filter(is_listed));
        listed.sort_by_key(|index| rank(view, *index));
        listed
    }

    pub fn query(&self) -> String {
        let parts = [("q", &self.q), ("rule", &self.rule), ("why", &self.why)].into_iter();
        let parts =
            parts.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("&{name}={}", encoded(value)));
        format!("show={}{}", self.show.name(), String::from_iter(parts))
    }

    pub fn link(&self, grade: &Grade) -> String {
        format!("student?id={}&{}", encoded(&grade.id), self.query())
    }
}

/// The listed students before and after one who need not be listed any more, going round at the ends.
pub fn neighbours(view: &ClassView, listed: &[usize], student: usize) -> [Option<usize>; 2] {
    let (before, after) = listed.split_at(listed.partition_point(|other| rank(view, *other) < rank(view, student)));
    let mut others = after.iter().chain(before).copied().filter(|other| *other != student);
    [others.clone().next_back(), others.next()]
}

/// Changes when other students are listed, or one of them hands in something else.
pub fn listing_key(view: &ClassView, listed: &[usize]) -> String {
    digest(listed.iter().flat_map(|index| [&view.grades[*index].id, &view.grades[*index].stamp]))
}

pub fn question_key(why: &str) -> String {
    digest([why])[..12].to_owned()
}

/// Those that cost the student points.
pub fn charged<'a>(student: &'a Student, grade: &'a Grade) -> impl Iterator<Item = &'a Finding> {
    let own = grade.attempt.and_then(|index| student.attempts[index].work.brief.as_deref());
    let reports = own.into_iter().chain(own.and_then(|report| Some(&report.mended.as_ref()?.report)));
    let findings = reports.flat_map(|report| &report.items).flat_map(|item| &item.findings);
    findings.filter(|finding| grade.faults.contains_key(&finding.rule))
}

fn rank(view: &ClassView, student: usize) -> (bool, usize) {
    (!view.grades[student].has_report(), student)
}

fn mentions(student: &Student, grade: &Grade, words: &[String]) -> bool {
    let names = [&grade.label].into_iter().chain(&student.aliases).chain(&student.team);
    let about = grade.concerns.values().flatten().chain(student.attempts.iter().map(|attempt| &attempt.comment));
    let findings = charged(student, grade).flat_map(|finding| [&finding.rule, &finding.message]);
    let text = folded(&Vec::from_iter(names.chain(about).chain(findings).map(String::as_str)).join("\n"));
    words.iter().all(|word| text.contains(word))
}

fn folded(text: &str) -> String {
    deunicode::deunicode(text).to_ascii_lowercase()
}
