//! The most alike programs, side by side, each pair with a person's verdict.

use askama::Template;

use super::frame::PageFrame;
use crate::course::copies::Pair;
use crate::course::grade::Grade;
use crate::course::ledger::{Decision, DecisionSubject, DecisionValue};
use crate::course::results::page::{SideBySide, encoded};
use crate::course::server::filter::StudentFilter;
use crate::course::server::query::PageQuery;
use crate::course::server::refusal::{Answer, Refusal};
use crate::course::server::state::ServerState;
use crate::course::server::view::ClassView;
use crate::course::student::Student;

#[derive(Template)]
#[template(path = "course/server/templates/copies.html")]
struct CopiesTab<'a> {
    frame: PageFrame<'a>,
    /// The pair that is shown, counted from 1.
    number: usize,
    compared: Option<(&'a Pair, SideBySide)>,
}

pub fn copies(state: &ServerState, view: &ClassView, filter: &StudentFilter, choice: &PageQuery) -> Answer<String> {
    let (pairs, number) = (&view.class.copies.pairs, choice.pair.max(1));
    let compared = match pairs.get(number - 1) {
        Some(pair) => Some((pair, SideBySide::new(pair, &view.class, &state.store(), link)?)),
        None if pairs.is_empty() => None,
        None => return Err(Refusal::missing("pair")),
    };
    let frame = PageFrame::new(state, view, filter, "copies", format!("copies?pair={number}"));
    Ok(CopiesTab { frame, number, compared }.to_string())
}

fn link(student: &Student) -> String {
    format!("student?show=all&id={}", encoded(&student.id))
}

impl<'a> CopiesTab<'a> {
    /// Each side's label, and the address of its student.
    fn sides(&self, pair: &Pair) -> Vec<(String, Option<String>)> {
        let students = self.frame.view.class.students();
        pair.labels(students)
            .into_iter()
            .zip(pair.sides.iter().map(|side| side.student.map(|index| link(&students[index]))))
            .collect()
    }

    /// The student whom the pair's form is about, and its item.
    fn form(&self, pair: &Pair) -> (&'a Grade, String) {
        let view = self.frame.view;
        let item = DecisionSubject::Copy(pair.ids(view.class.students())[1].to_owned()).name(&view.class.scheme);
        (&view.grades[pair.sides[0].student.unwrap_or_default()], item)
    }

    /// What was decided about the work that is compared, the oldest first.
    fn decisions(&self, pair: &Pair) -> Vec<&'a Decision> {
        let (view, ids) = (self.frame.view, pair.ids(self.frame.view.class.students()));
        let of_side = |at: usize| {
            let policy = pair.sides[at].student.map(|student| view.policy(student).on(view.grades[student].attempt));
            let subject = DecisionSubject::Copy(ids[1 - at].to_owned());
            policy.into_iter().flat_map(|policy| policy.decisions).filter(move |decision| decision.subject == subject)
        };
        let mut decisions = Vec::from_iter((0..2).flat_map(of_side));
        decisions.sort_by_key(|decision| decision.number);
        decisions
    }

    fn verdict(&self, pair: &Pair) -> Option<&'a Decision> {
        self.decisions(pair).into_iter().rfind(|decision| decision.value != DecisionValue::Unset)
    }

    fn note(&self, pair: &Pair) -> &'a str {
        self.decisions(pair).last().map_or("", |decision| &decision.comment)
    }

    /// Its words and its colour.
    fn badge(&self, pair: &Pair) -> (&'static str, &'static str) {
        match self.verdict(pair).map(|verdict| &verdict.value) {
            Some(DecisionValue::Accepted) => ("a copy", "bad"),
            Some(_) => ("not a copy", "good"),
            None => ("no verdict", ""),
        }
    }
}
