//! One student: what is asked, what was found, and the source beside it.

use askama::Template;
use indexmap::IndexMap;

use super::frame::PageFrame;
use crate::core::report::{Finding, Mended, Report};
use crate::core::{Points, SourceFile};
use crate::course::dates;
use crate::course::grade::Grade;
use crate::course::grading::{GradedAttempt, Policy};
use crate::course::ledger::{Decision, DecisionSubject, DecisionValue};
use crate::course::results::page::{LONGEST_LISTING, encoded};
use crate::course::results::questions::advice;
use crate::course::server::filter::{StudentFilter, neighbours};
use crate::course::server::query::PageQuery;
use crate::course::server::refusal::{Answer, Refusal};
use crate::course::server::state::ServerState;
use crate::course::server::view::ClassView;
use crate::course::student::{Student, StudentAttempt};
use crate::course::words::count;
use crate::render::listing::{self, ListingLine};

#[derive(Template)]
#[template(path = "course/server/templates/student.html")]
struct StudentPage<'a> {
    frame: PageFrame<'a>,
    student: &'a Student,
    grade: &'a Grade,
    /// For the attempt that counts.
    policy: Policy<'a>,
    /// Each attempt with only the scores that were given to it.
    alone: Vec<GradedAttempt>,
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
    /// The decision that is in doubt, which the field starts with.
    value: String,
    comment: String,
    replaces: String,
}

pub fn student(state: &ServerState, view: &ClassView, filter: &StudentFilter, choice: &PageQuery) -> Answer<String> {
    let index = view.position(&choice.id)?;
    let (student, grade, policy) = (view.student(index), &view.grades[index], view.policy(index));
    let shown = choice.attempt.map(|number| number.wrapping_sub(1)).or(grade.attempt);
    let attempt = shown.map(|at| student.attempts.get(at).ok_or_else(|| Refusal::missing("attempt"))).transpose()?;
    let (store, work) = (state.store(), attempt.map(|attempt| &attempt.work));
    let checked = work.and_then(|work| work.report.as_ref()).map(|key| store.report(key)).transpose()?;
    let told = &policy.mark(shown, checked.as_ref());
    let is_mended = policy.on(shown).decision(&DecisionSubject::Mend).is_some();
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
        policy: policy.on(grade.attempt),
        alone: (0..student.attempts.len()).map(|attempt| policy.mark_alone(attempt)).collect(),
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
            self.grade.own_concerns().partition(|(subject, _)| matches!(subject, DecisionSubject::Item(_)));
        for (subject, reasons) in items.into_iter().chain(others) {
            // A doubt that only asks for a look is answered by the button.
            let fields = questions.entry(&reasons[..]).or_default();
            if *subject == DecisionSubject::Reviewed {
                continue;
            }
            let mut own = self.frame.view.decisions.of(&self.student.id).iter();
            let old = match subject {
                DecisionSubject::Adjust => own.find(|old| matches!(old.value, DecisionValue::Unclear(_))),
                _ => self.policy.decision(subject).filter(|old| old.sets_a_value() && self.policy.is_own(old)),
            };
            let [value, comment, replaces] =
                old.map(|old| [old.text(), old.comment.clone(), old.number.to_string()]).unwrap_or_default();
            let item = subject.name(scheme);
            let label = self
                .frame
                .subjects()
                .into_iter()
                .find(|(name, ..)| *name == item)
                .map_or(item.clone(), |known| known.1);
            let advice = advice(subject, self.grade, scheme);
            fields.push(Field { item, label, advice, value, comment, replaces });
        }
        questions
    }

    /// Whether a look is all that some question asks for.
    fn can_be_accepted(&self) -> bool {
        let asks_for_a_look = |subject| self.grade.concerns.contains_key(subject);
        let has_outcome = self.grade.score.is_some() || !self.grade.has_report();
        let looks = [DecisionSubject::Total, DecisionSubject::RawScore, DecisionSubject::Attempt];
        asks_for_a_look(&DecisionSubject::Reviewed) || (has_outcome && looks.iter().any(asks_for_a_look))
    }

    /// The name and the address of each file that is no source.
    fn attachments(&self) -> Vec<(&str, String)> {
        let files = self.shown.iter().flat_map(|shown| &self.student.attempts[*shown].work.attachments);
        let link = |file: usize| {
            format!("file?id={}&attempt={}&file={file}", encoded(&self.student.id), self.attempt_number())
        };
        files.zip(1..).map(|((name, _), file)| (name.as_str(), link(file))).collect()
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

    fn attempts(&self) -> Vec<(&StudentAttempt, &GradedAttempt)> {
        self.student.attempts.iter().zip(&self.alone).collect()
    }

    fn when(&self, grade: &Grade) -> String {
        let late = grade.days_late.filter(|days| *days > 0).map(|days| format!("{} late", count(days as usize, "day")));
        Vec::from_iter(grade.submitted.map(dates::show).into_iter().chain(late)).join(", ")
    }

    /// Their own, each with a remark if it does not apply or is not shown to them.
    fn decisions(&self) -> Vec<(&Decision, &'static str)> {
        let remark = |decision: &Decision| match self.policy.lapsed.contains(&decision) {
            true => "about other work, so it does not apply",
            false if decision.subject.is_private() => "not shown to them",
            false => "",
        };
        self.frame.view.decisions.of(&self.student.id).iter().map(|decision| (decision, remark(decision))).collect()
    }

    /// The decision that took this finding's cost away, and whose it is.
    fn waiver(&self, finding: &Finding) -> Option<(&Decision, &str)> {
        let own =
            self.frame.view.decisions.of(&self.student.id).iter().map(|decision| (decision, self.student.id.as_str()));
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
        Some(format!("L{file}-{}", finding.line_or_near()?))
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
    fn pairs(&self) -> Vec<(usize, u32, String)> {
        let (class, students) = (&self.frame.view.class, self.frame.view.class.students());
        let own = class.copies.pairs.iter().zip(1..).filter_map(|(pair, number)| {
            let side = pair.ids(students).iter().position(|id| *id == self.student.id)?;
            Some((number, pair.percent, pair.labels(students)[1 - side].clone()))
        });
        own.take(3).collect()
    }
}
