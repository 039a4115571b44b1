//! The pages about the whole class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use indexmap::IndexSet;

use super::frame::PageFrame;
use super::pager::{Pager, ROWS_ON_A_PAGE};
use crate::core::Points;
use crate::core::report::WordsInQuestion;
use crate::course::grade::{Grade, words_in_question};
use crate::course::ledger::{Decision, DecisionSubject, EVERYONE};
use crate::course::results::{Summary, page};
use crate::course::server::filter::{Show, StudentFilter, charged, listing_key, question_key};
use crate::course::server::query::PageQuery;
use crate::course::server::refusal::Answer;
use crate::course::server::state::ServerState;
use crate::course::server::view::ClassView;
use crate::course::words::count;

const MESSAGES_SHOWN: usize = 4;
const NAMES_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "course/server/templates/list.html")]
struct StudentsTab<'a> {
    frame: PageFrame<'a>,
    rows: Vec<&'a Grade>,
    listed: usize,
    listing_key: String,
    pager: Pager,
    /// The one question that the list is of, and what it is about.
    question: Option<(&'a str, String)>,
}

#[derive(Template)]
#[template(path = "course/server/templates/findings.html")]
struct FindingsTab<'a> {
    frame: PageFrame<'a>,
    rules: Vec<(&'a str, RuleCharges<'a>)>,
    /// Each question that is asked about several students, and how many.
    questions: Vec<(&'a str, usize)>,
    words: Vec<(&'a WordsInQuestion, usize)>,
    of_the_class: &'a [Decision],
}

#[derive(Default)]
struct RuleCharges<'a> {
    students: usize,
    points: Points,
    /// How many students are told each thing.
    messages: BTreeMap<&'a str, usize>,
}

#[derive(Template)]
#[template(path = "course/server/templates/gradebook.html")]
struct GradebookTab<'a> {
    frame: PageFrame<'a>,
    summary: Summary,
    /// What an upload holds, if there is a gradebook.
    filled: Option<String>,
    out: String,
}

pub fn list(state: &ServerState, view: &ClassView, filter: &StudentFilter, choice: &PageQuery) -> Answer<String> {
    let listed = filter.students(view);
    let pager = Pager::new(format!("?{}&", filter.query()), listed.len(), choice);
    let rows = pager.cut(listed.iter().map(|index| &view.grades[*index]));
    let asked = rows.iter().take(1).flat_map(|grade| &grade.concerns);
    let mut asked = asked.flat_map(|(subject, reasons)| reasons.iter().map(move |why| (why.as_str(), subject)));
    let question = asked.find(|(why, _)| question_key(why) == filter.why);
    let question = question.map(|(why, subject)| (why, subject.name(&view.class.scheme)));
    let frame = PageFrame::new(state, view, filter, "students", pager.link(pager.page));
    Ok(StudentsTab { frame, rows, listed: listed.len(), listing_key: listing_key(view, &listed), pager, question }
        .to_string())
}

pub fn findings(state: &ServerState, view: &ClassView, filter: &StudentFilter, _: &PageQuery) -> Answer<String> {
    let (mut rules, mut questions) = (BTreeMap::<&str, RuleCharges>::new(), BTreeMap::<&str, usize>::new());
    for (student, grade) in view.students() {
        for (rule, points) in &grade.faults {
            let all = rules.entry(rule).or_default();
            (all.students, all.points) = (all.students + 1, all.points + *points);
        }
        for (rule, message) in BTreeSet::from_iter(charged(student, grade).map(|found| (&*found.rule, &*found.message)))
        {
            *rules.entry(rule).or_default().messages.entry(message).or_default() += 1;
        }
        for why in BTreeSet::from_iter(grade.own_concerns().flat_map(|(_, reasons)| reasons)) {
            *questions.entry(why).or_default() += 1;
        }
    }
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(_, charged)| Reverse(charged.students));
    let questions =
        commonest(questions).into_iter().filter(|(_, students)| *students > 1).take(ROWS_ON_A_PAGE).collect();
    let frame = PageFrame::new(state, view, filter, "findings", "findings".into());
    let words = words_in_question(&view.grades);
    Ok(FindingsTab { frame, rules, questions, words, of_the_class: view.decisions.of(EVERYONE) }.to_string())
}

pub fn gradebook(state: &ServerState, view: &ClassView, filter: &StudentFilter, _: &PageQuery) -> Answer<String> {
    let mut summary = Summary::new(&state.out, view, &view.files);
    let book = view.class.gradebook(&state.store())?;
    let filled = book.map(|book| book.fill(&view.grades, view.class.scheme.max().into(), true)).map(|filled| {
        summary.lists.extend(filled.lists);
        filled.summary
    });
    summary.warnings = IndexSet::<String>::from_iter(summary.warnings).into_iter().collect();
    let frame = PageFrame::new(state, view, filter, "gradebook", "gradebook".into());
    Ok(GradebookTab { frame, summary, filled, out: state.out.display().to_string() }.to_string())
}

fn commonest<'a>(counts: impl IntoIterator<Item = (&'a str, usize)>) -> Vec<(&'a str, usize)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, students)| Reverse(*students));
    counts
}

impl StudentsTab<'_> {
    fn reasons<'a>(&self, grade: &'a Grade) -> IndexSet<&'a String> {
        grade.concerns.values().flatten().collect()
    }

    /// What the form for everyone listed starts with: its item and its value.
    fn suggestion(&self) -> (&str, &str) {
        match &self.question {
            Some((_, item)) => (item, ""),
            None if self.frame.filter.rule.is_empty() => ("adjust", ""),
            None => ("waive", &self.frame.filter.rule),
        }
    }
}

impl RuleCharges<'_> {
    fn commonest(&self) -> Vec<(&str, usize)> {
        commonest(self.messages.clone()).into_iter().take(MESSAGES_SHOWN).collect()
    }
}

impl FindingsTab<'_> {
    fn is_waiver(&self, decision: &Decision) -> bool {
        matches!(decision.subject, DecisionSubject::Waive(_))
    }

    /// How many students a waiver has given points back to.
    fn relieved(&self, decision: &Decision) -> usize {
        self.frame.view.grades.iter().filter(|grade| grade.waived.contains(&decision.text())).count()
    }
}
