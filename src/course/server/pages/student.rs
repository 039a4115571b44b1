//! One student: what is asked, what was found, and the source beside it.

use askama::Template;
use indexmap::IndexMap;

use super::PageFrame;
use crate::core::report::{Finding, Mended, Report};
use crate::core::{Points, SourceFile};
use crate::course::dates;
use crate::course::grade::Grade;
use crate::course::output::page::LONGEST_LISTING;
use crate::course::policy::{GradedAttempt, Policy};
use crate::course::review::{Decision, DecisionSubject, DecisionValue};
use crate::course::server::filter::{StudentFilter, neighbours};
use crate::course::server::routes::PageQuery;
use crate::course::server::view::ClassView;
use crate::course::server::{Answer, Refusal, ServerState};
use crate::course::student::{Student, StudentAttempt};
use crate::course::words::count;
use crate::render::listing::{self, ListingLine};

#[derive(Template)]
#[template(path = "course/server/templates/student.html")]
struct StudentPage<'a> {
    frame: PageFrame<'a>,
    student: &'a Student,
    grade: &'a Grade,
    policy: Policy<'a>,
    /// The attempt that is shown, which need not be the one that counts.
    shown: Option<usize>,
    told: &'a GradedAttempt,
    files: Vec<SourceFile>,
    faults: Vec<FindingCard<'a>>,
    /// A copy that compiles, which has not been accepted yet.
    mended: Option<&'a Mended>,
    neighbours: [Option<&'a Grade>; 2],
    /// Their place in the list, from 1, and its length.
    place: (Option<usize>, usize),
}

/// A finding, once, however many items it is listed under.
struct FindingCard<'a> {
    finding: &'a Finding,
    points: Points,
    items: Vec<&'a str>,
}

/// A field that answers a question.
struct Field {
    item: String,
    label: String,
    advice: String,
    /// The decision that new work has put in doubt, which the field starts with.
    value: String,
    comment: String,
    replaces: String,
}

pub fn student(state: &ServerState, view: &ClassView, filter: &StudentFilter, choice: &PageQuery) -> Answer<String> {
    let index = view.position(&choice.id)?;
    let (student, grade, policy) = (&view.class.students()[index], &view.grades[index], view.policy(index));
    let shown = choice.attempt.map(|number| number.wrapping_sub(1)).or(grade.attempt);
    let attempt = shown.map(|at| student.attempts.get(at).ok_or_else(|| Refusal::missing("attempt"))).transpose()?;
    let (store, work) = (state.store(), attempt.map(|attempt| &attempt.work));
    let checked = work.and_then(|work| work.report.as_ref()).map(|key| store.report(key)).transpose()?;
    let told = &policy.mark(shown, checked.as_ref());
    let is_mended = policy.decisions.iter().any(|decision| decision.subject == DecisionSubject::Mend);
    let listed = filter.students(view);
    let here = filter.link(grade) + &choice.attempt.map_or(String::new(), |number| format!("&attempt={number}"));
    let page = StudentPage {
        frame: PageFrame::new(state, view, filter, "students", here),
        files: store.files(work.and_then(|work| work.sources.as_ref()))?,
        faults: faults(&told.report),
        mended: checked.as_ref().and_then(|report| report.mended.as_deref()).filter(|_| !is_mended),
        neighbours: neighbours(view, &listed, index).map(|other| Some(&view.grades[other?])),
        place: (listed.iter().position(|other| *other == index).map(|at| at + 1), listed.len()),
        student,
        grade,
        policy,
        shown,
        told,
    };
    Ok(page.to_string())
}

/// Those that cost points come first.
fn faults(report: &Report) -> Vec<FindingCard<'_>> {
    let mut faults = IndexMap::new();
    for item in &report.items {
        for finding in &item.findings {
            let new = FindingCard { finding, points: Points::ZERO, items: Vec::new() };
            let fault = faults.entry((&finding.rule, &finding.message, &finding.file, finding.line)).or_insert(new);
            fault.points += finding.points;
            fault.items.push(&item.title);
        }
    }
    let mut faults = Vec::from_iter(faults.into_values());
    faults.sort_by_key(|fault| fault.points == 0 && !fault.finding.waived);
    faults
}

impl StudentPage<'_> {
    /// The reasons, with the fields that answer them. Items that are open for one reason stand together.
    fn questions(&self) -> IndexMap<&[String], Vec<Field>> {
        let (scheme, mut questions) = (&self.frame.view.class.scheme, IndexMap::<_, Vec<_>>::new());
        // A typed number goes to the first field, and must not be taken for the total when an item is meant.
        let (items, others): (Vec<_>, Vec<_>) =
            self.grade.concerns.iter().partition(|(subject, _)| matches!(subject, DecisionSubject::Item(_)));
        for (subject, reasons) in items.into_iter().chain(others) {
            let is_stale =
                |old: &&&Decision| old.stamp.as_ref().is_some_and(|stamp| self.student.has_changed_since(stamp));
            let old = self.policy.decisions.iter().filter(|old| old.subject == *subject).find(is_stale);
            let old = old.filter(|old| !matches!(old.value, DecisionValue::Unclear(_)));
            let [value, comment, replaces] =
                old.map(|old| [old.text(), old.comment.clone(), old.key.clone()]).unwrap_or_default();
            let item = subject.name(scheme);
            let label = self
                .frame
                .subjects()
                .into_iter()
                .find(|(name, ..)| *name == item)
                .map_or(item.clone(), |known| known.1);
            let advice = subject.advice(self.grade, scheme);
            questions.entry(&reasons[..]).or_default().push(Field { item, label, advice, value, comment, replaces });
        }
        questions
    }

    /// Whether a look is all that some question asks for.
    fn can_be_accepted(&self) -> bool {
        let asks_for_a_look = |subject| self.grade.concerns.contains_key(subject);
        let has_outcome = self.grade.score.is_some() || !self.grade.has_report();
        !self.grade.accepted
            && has_outcome
            && [DecisionSubject::Total, DecisionSubject::RawScore, DecisionSubject::Attempt].iter().any(asks_for_a_look)
    }

    fn is_asked(&self, why: &str) -> bool {
        self.grade.concerns.values().flatten().any(|asked| asked == why)
    }

    fn counts(&self) -> bool {
        self.shown == self.grade.attempt
    }

    fn attempt_number(&self) -> usize {
        self.shown.map_or(0, |index| index + 1)
    }

    fn attempts(&self) -> Vec<(&StudentAttempt, GradedAttempt)> {
        self.student.attempts.iter().zip(self.policy.marks()).collect()
    }

    fn when(&self, grade: &Grade) -> String {
        let late = grade.days_late.filter(|days| *days > 0).map(|days| format!("{} late", count(days as usize, "day")));
        Vec::from_iter(grade.submitted.map(dates::show).into_iter().chain(late)).join(", ")
    }

    /// Their own, each with a remark if it has lapsed.
    fn decisions(&self) -> Vec<(&Decision, &'static str)> {
        let own = self.policy.decisions.iter().map(|decision| (*decision, ""));
        let lapsed = self.policy.lapsed.iter().map(|decision| (*decision, "no longer applies"));
        own.chain(lapsed).collect()
    }

    /// The decision that took this finding's cost away, and whose it is.
    fn waiver(&self, finding: &Finding) -> Option<(&Decision, &str)> {
        let own = self.policy.decisions.iter().map(|decision| (*decision, self.student.id.as_str()));
        let mut all = own.chain(self.policy.of_the_class.iter().map(|decision| (decision, "*")));
        all.find(|(decision, _)| {
            finding.waived && matches!(&decision.subject, DecisionSubject::Waive(rule) if *rule == finding.rule)
        })
    }

    fn sharers(&self, finding: &Finding) -> usize {
        self.frame.view.grades.iter().filter(|grade| grade.faults.contains_key(&finding.rule)).count()
    }

    /// The id of the line that a finding points at.
    fn anchor(&self, finding: &Finding) -> Option<String> {
        let file = self.files.iter().position(|file| Some(&file.name) == finding.file.as_ref())?;
        Some(format!("L{file}-{}", finding.line?))
    }

    /// Each line, with whether it costs points and what the instructor wrote on it.
    fn listing(&self, file: &SourceFile) -> Vec<(ListingLine, bool, Vec<&str>)> {
        let row = |line: ListingLine| {
            let here = |name: Option<&String>, number| name == Some(&file.name) && number == Some(line.number as u32);
            let is_charged = self
                .faults
                .iter()
                .any(|fault| fault.points > 0 && here(fault.finding.file.as_ref(), fault.finding.line));
            let comments =
                self.told.adjustment.comments.iter().filter(|comment| here(Some(&comment.file), Some(comment.line)));
            let comments = comments.map(|comment| comment.text.as_str()).collect();
            (line, is_charged, comments)
        };
        listing::lines(file, 0..LONGEST_LISTING).into_iter().map(row).collect()
    }

    /// The numbers of the pairs of alike programs that theirs is in, with the share and the other student.
    fn pairs(&self) -> Vec<(usize, u32, &Grade)> {
        let view = self.frame.view;
        let pairs = view.class.copies.pairs.iter().zip(1..).filter(|(pair, _)| pair.percent >= 50);
        let own = pairs.filter_map(|(pair, number)| {
            let [one, other] = pair.sides.each_ref().map(|side| &view.grades[side.student]);
            let other = [(one, other), (other, one)].into_iter().find(|(own, _)| own.id == self.student.id)?.1;
            Some((number, pair.percent, other))
        });
        own.take(3).collect()
    }
}
