//! The pages about the whole class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use indexmap::IndexSet;

use super::Frame;
use crate::core::Points;
use crate::course::Summary;
use crate::course::grade::Grade;
use crate::course::output::page::{self, Compared};
use crate::course::review::journal::Entry;
use crate::course::review::{Decision, EVERYONE, Subject};
use crate::course::server::filter::{Filter, Show, charged, listing_key, question_key};
use crate::course::server::routes::Choice;
use crate::course::server::view::View;
use crate::course::server::{Answer, Desk, Refusal};
use crate::course::words::count;

const ROWS_ON_A_PAGE: usize = 100;
const MESSAGES_SHOWN: usize = 4;
const NAMES_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "course/server/templates/list.html")]
struct List<'a> {
    frame: Frame<'a>,
    rows: Vec<&'a Grade>,
    listed: usize,
    listing_key: String,
    pager: Pager,
    /// The one question that the list is of, and what it is about.
    question: Option<(&'a str, String)>,
}

#[derive(Template)]
#[template(path = "course/server/templates/findings.html")]
struct Findings<'a> {
    frame: Frame<'a>,
    rules: Vec<(&'a str, Charged<'a>)>,
    /// Each question that is asked about several students, and how many.
    questions: Vec<(&'a str, usize)>,
    of_the_class: &'a [Decision],
}

#[derive(Default)]
struct Charged<'a> {
    students: usize,
    points: Points,
    /// How many students are told each thing.
    messages: BTreeMap<&'a str, usize>,
}

#[derive(Template)]
#[template(path = "course/server/templates/copies.html")]
struct Copies<'a> {
    frame: Frame<'a>,
    /// The pair that is shown, counted from 1.
    number: usize,
    compared: Option<Compared>,
}

#[derive(Template)]
#[template(path = "course/server/templates/decisions.html")]
struct Decisions<'a> {
    frame: Frame<'a>,
    entries: Vec<&'a Entry>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "course/server/templates/gradebook.html")]
struct Gradebook<'a> {
    frame: Frame<'a>,
    summary: Summary,
    /// What an upload holds, if there is a gradebook.
    filled: Option<String>,
    out: String,
}

#[derive(Template)]
#[template(path = "course/server/templates/pager.html")]
struct Pager {
    address: String,
    page: usize,
    pages: usize,
}

pub fn list(desk: &Desk, view: &View, filter: &Filter, choice: &Choice) -> Answer<String> {
    let listed = filter.students(view);
    let pager = Pager::new(format!("?{}&", filter.query()), listed.len(), choice);
    let rows = pager.cut(listed.iter().map(|index| &view.grades[*index]));
    let asked = rows.iter().take(1).flat_map(|grade| &grade.concerns);
    let mut asked = asked.flat_map(|(subject, reasons)| reasons.iter().map(move |why| (why.as_str(), subject)));
    let question = asked.find(|(why, _)| question_key(why) == filter.why);
    let question = question.map(|(why, subject)| (why, subject.name(&view.class.scheme)));
    let frame = Frame::new(desk, view, filter, "students", pager.link(pager.page));
    Ok(List { frame, rows, listed: listed.len(), listing_key: listing_key(view, &listed), pager, question }.to_string())
}

pub fn findings(desk: &Desk, view: &View, filter: &Filter, _: &Choice) -> Answer<String> {
    let (mut rules, mut questions) = (BTreeMap::<&str, Charged>::new(), BTreeMap::<&str, usize>::new());
    for (student, grade) in view.class.students().iter().zip(view.grades.iter()) {
        for (rule, points) in &grade.faults {
            let all = rules.entry(rule).or_default();
            (all.students, all.points) = (all.students + 1, all.points + *points);
        }
        for (rule, message) in BTreeSet::from_iter(charged(student, grade).map(|found| (&*found.rule, &*found.message)))
        {
            *rules.entry(rule).or_default().messages.entry(message).or_default() += 1;
        }
        for why in BTreeSet::from_iter(grade.concerns.values().flatten()) {
            *questions.entry(why).or_default() += 1;
        }
    }
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_key(|(_, charged)| Reverse(charged.students));
    let questions =
        commonest(questions).into_iter().filter(|(_, students)| *students > 1).take(ROWS_ON_A_PAGE).collect();
    let frame = Frame::new(desk, view, filter, "findings", "findings".into());
    Ok(Findings { frame, rules, questions, of_the_class: view.review.overrides.of(EVERYONE) }.to_string())
}

pub fn copies(desk: &Desk, view: &View, filter: &Filter, choice: &Choice) -> Answer<String> {
    let (pairs, number) = (&view.class.copies.pairs, choice.pair.max(1));
    let compared = match pairs.get(number - 1) {
        None if !pairs.is_empty() => return Err(Refusal::missing("pair")),
        pair => pair.map(|pair| Compared::new(pair, &view.class, &desk.store())).transpose()?,
    };
    let frame = Frame::new(desk, view, filter, "copies", format!("copies?pair={number}"));
    Ok(Copies { frame, number, compared }.to_string())
}

pub fn decisions(desk: &Desk, view: &View, filter: &Filter, choice: &Choice) -> Answer<String> {
    let all = &view.review.journal.entries;
    let pager = Pager::new("decisions?".into(), all.len(), choice);
    let frame = Frame::new(desk, view, filter, "decisions", pager.link(pager.page));
    Ok(Decisions { frame, entries: pager.cut(all.iter().rev()), pager }.to_string())
}

pub fn gradebook(desk: &Desk, view: &View, filter: &Filter, _: &Choice) -> Answer<String> {
    let mut summary = Summary::new(&desk.out, &view.class, &view.review, &view.grades);
    let book = view.class.gradebook(&desk.store())?;
    let filled = book.map(|book| book.fill(&view.grades, view.class.scheme.max().into(), true)).map(|filled| {
        summary.lists.extend(filled.lists);
        filled.summary
    });
    summary.warnings = IndexSet::<String>::from_iter(summary.warnings).into_iter().collect();
    let frame = Frame::new(desk, view, filter, "gradebook", "gradebook".into());
    Ok(Gradebook { frame, summary, filled, out: desk.out.display().to_string() }.to_string())
}

fn commonest<'a>(counts: impl IntoIterator<Item = (&'a str, usize)>) -> Vec<(&'a str, usize)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, students)| Reverse(*students));
    counts
}

impl Pager {
    fn new(address: String, rows: usize, choice: &Choice) -> Pager {
        let pages = rows.div_ceil(ROWS_ON_A_PAGE).max(1);
        Pager { address, page: choice.page.unwrap_or(1).clamp(1, pages), pages }
    }

    fn cut<T>(&self, rows: impl Iterator<Item = T>) -> Vec<T> {
        rows.skip((self.page - 1) * ROWS_ON_A_PAGE).take(ROWS_ON_A_PAGE).collect()
    }

    fn link(&self, page: usize) -> String {
        format!("{}page={page}", self.address)
    }
}

impl List<'_> {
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

impl Charged<'_> {
    fn commonest(&self) -> Vec<(&str, usize)> {
        commonest(self.messages.clone()).into_iter().take(MESSAGES_SHOWN).collect()
    }
}

impl Findings<'_> {
    fn is_waiver(&self, decision: &Decision) -> bool {
        matches!(decision.subject, Subject::Waive(_))
    }

    /// How many students a waiver has given points back to.
    fn relieved(&self, decision: &Decision) -> usize {
        self.frame.view.grades.iter().filter(|grade| grade.waived.contains(&decision.text())).count()
    }
}
