//! The ledger as a list, and a change to several students before it is made.

use std::collections::{BTreeMap, HashSet};

use askama::Template;
use serde::Serialize;

use super::frame::PageFrame;
use super::pager::Pager;
use crate::course::ledger::{EntryState, LedgerEntry};
use crate::course::results::Summary;
use crate::course::server::decide::Proposal;
use crate::course::server::filter::StudentFilter;
use crate::course::server::query::PageQuery;
use crate::course::server::refusal::Answer;
use crate::course::server::state::ServerState;
use crate::course::server::view::ClassView;
use crate::course::words::count;

#[derive(Template)]
#[template(path = "course/server/templates/decisions.html")]
struct DecisionsTab<'a> {
    frame: PageFrame<'a>,
    sources: Vec<String>,
    entries: Vec<&'a LedgerEntry>,
    states: BTreeMap<usize, EntryState<'a>>,
    /// The numbers of the entries that hold for somebody.
    in_force: HashSet<usize>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "course/server/templates/preview.html")]
struct PreviewPage<'a> {
    frame: PageFrame<'a>,
    proposal: &'a Proposal,
    /// Where the form goes again, and its fields.
    action: &'a str,
    fields: BTreeMap<String, String>,
}

pub fn decisions(state: &ServerState, view: &ClassView, filter: &StudentFilter, choice: &PageQuery) -> Answer<String> {
    let all = view.ledger.entries();
    let pager = Pager::new("decisions?".into(), all.len(), choice);
    let page = DecisionsTab {
        frame: PageFrame::new(state, view, filter, "decisions", pager.link(pager.page)),
        sources: Summary::in_force(view, &view.files),
        entries: pager.cut(all.iter().rev()),
        states: view.ledger.states(),
        in_force: view.decisions.all().map(|(_, decision)| decision.number).collect(),
        pager,
    };
    Ok(page.to_string())
}

pub fn preview(
    state: &ServerState,
    view: &ClassView,
    filter: &StudentFilter,
    proposal: &Proposal,
    action: &str,
    form: &impl Serialize,
) -> String {
    let sent = serde_json::to_value(form).unwrap_or_default();
    let text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let mut fields =
        BTreeMap::from_iter(sent.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), text(value))));
    fields.insert("consent".to_owned(), proposal.key());
    let frame = PageFrame::new(state, view, filter, "decisions", "decisions".to_owned());
    PreviewPage { frame, proposal, action, fields }.to_string()
}

impl DecisionsTab<'_> {
    fn standing(&self, state: &EntryState) -> &'static str {
        match self.in_force.contains(&state.entry.number) {
            true => "in force",
            false if state.is_undone => "undone",
            false if !state.is_present() => "its row is gone",
            false if state.decisions.iter().all(|one| one.written.item.is_empty()) => "withdrawal",
            false => "withdrawn or replaced",
        }
    }
}
