//! The page's addresses. All of them lie directly under the key, so every link is relative.

use std::sync::Arc;

use axum::extract::{Form, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};

use super::filter::{StudentFilter, neighbours};
use super::query::PageQuery;
use super::refusal::{Answer, Refusal};
use super::runs::Fixes;
use super::state::ServerState;
use super::view::ClassView;
use super::{decide, export, guard, pages};
use crate::course::ledger::DecisionSubject;
use crate::course::results::publish::Handout;
use crate::render::html::STYLE;
use crate::render::printable;

const SOURCE_STYLE: &str = include_str!("../results/templates/source.css");
const OWN_STYLE: &str = include_str!("templates/review.css");
const SCRIPTS: [&str; 3] = [
    include_str!("../results/templates/pair.js"),
    include_str!("templates/drafts.js"),
    include_str!("templates/review.js"),
];

type SharedState = State<Arc<ServerState>>;

pub fn router(state: Arc<ServerState>) -> Router {
    let page = |show: fn(&ServerState, &ClassView, &StudentFilter, &PageQuery) -> Answer<String>| {
        get(move |State(state): SharedState, Query(filter): Query<StudentFilter>, Query(choice): Query<PageQuery>| {
            blocking(move || show(&state, &*state.view()?, &filter, &choice).map(html))
        })
    };
    let asset = |kind: &'static str, text: String| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
    Router::new()
        .route("/{key}", get(|State(state): SharedState| async move { state.redirect("") }))
        .route("/{key}/", page(pages::list))
        .route("/{key}/student", page(pages::student))
        .route("/{key}/findings", page(pages::findings))
        .route("/{key}/copies", page(pages::copies))
        .route("/{key}/decisions", page(pages::decisions))
        .route("/{key}/gradebook", page(pages::gradebook))
        .route("/{key}/report", get(report))
        .route("/{key}/file", get(attachment))
        .route("/{key}/download", get(download))
        .route("/{key}/decide", post(decide))
        .route("/{key}/undo", post(undo))
        .route("/{key}/output", post(output))
        .route("/{key}/fixes", post(fixes))
        .route("/{key}/review.css", asset("text/css; charset=utf-8", [STYLE, SOURCE_STYLE, OWN_STYLE].concat()))
        .route("/{key}/review.js", asset("text/javascript; charset=utf-8", SCRIPTS.concat()))
        .fallback(|| async { Refusal::missing("page") })
        .layer(middleware::from_fn_with_state(state.clone(), guard::guard))
        .with_state(state)
}

/// Escaping leaves control characters and bidi marks alone, wherever they came from.
fn html(page: String) -> Response {
    Html(printable(&page.replace("\r\n", "\n"))).into_response()
}

async fn blocking(work: impl FnOnce() -> Answer<Response> + Send + 'static) -> Answer<Response> {
    let bug = |_| Err(Refusal(StatusCode::INTERNAL_SERVER_ERROR, "a bug in racecheck; the terminal has more".into()));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(bug)
}

async fn decide(
    State(state): SharedState,
    Query(filter): Query<StudentFilter>,
    Form(form): Form<decide::DecisionForm>,
) -> Answer<Response> {
    blocking(move || {
        let (proposal, view) = (state.decide(&form, &filter)?, state.settled_view()?);
        if let Some(proposal) = proposal {
            return Ok(html(pages::preview(&state, &view, &filter, &proposal, "decide", &form)));
        }
        let settled = view.position(&form.student).ok().filter(|at| form.advance && !view.grades[*at].needs_review());
        Ok(state.redirect(&match settled.map(|student| neighbours(&view, &filter.students(&view), student)) {
            Some([_, Some(next)]) => filter.link(&view.grades[next]),
            Some(_) => format!("?{}", filter.query()),
            None => form.back,
        }))
    })
    .await
}

async fn undo(State(state): SharedState, Form(undo): Form<decide::Undo>) -> Answer<Response> {
    blocking(move || {
        Ok(match state.undo(&undo)? {
            Some(proposal) => {
                html(pages::preview(&state, &*state.view()?, &StudentFilter::default(), &proposal, "undo", &undo))
            }
            None => state.settled_view().map(|_| state.redirect(&undo.back))?,
        })
    })
    .await
}

/// A PDF opens in the browser's own viewer. Any other file is saved, so that no student's page runs under our address.
async fn attachment(State(state): SharedState, Query(choice): Query<PageQuery>) -> Answer<Response> {
    blocking(move || {
        let view = state.view()?;
        let files = &view.attempt(&choice)?.work.attachments;
        let (name, key) = files.get(choice.file.wrapping_sub(1)).ok_or_else(|| Refusal::missing("file"))?;
        let bytes = state.store().bytes(key)?;
        let (kind, place) = if bytes.starts_with(b"%PDF") {
            ("application/pdf", "inline")
        } else {
            ("application/octet-stream", "attachment")
        };
        let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")];
        Ok((headers, [disposition(place, name)], bytes).into_response())
    })
    .await
}

fn disposition(place: &str, name: &str) -> (header::HeaderName, String) {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !".-".contains(letter), "_");
    (header::CONTENT_DISPOSITION, format!("{place}; filename=\"{name}\""))
}

/// The student's own page, which brings a stricter policy with it.
async fn report(State(state): SharedState, Query(choice): Query<PageQuery>) -> Answer<Response> {
    blocking(move || {
        let view = state.view()?;
        let student = view.position(&choice.id)?;
        let handout = Handout::new(&view, student, &state.store())?.ok_or_else(|| Refusal::missing("report"))?;
        let policy = [(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")];
        Ok((policy, Html(handout.html(&view.grades[student].label))).into_response())
    })
    .await
}

async fn download(State(state): SharedState, Query(wanted): Query<export::ExportRequest>) -> Answer<Response> {
    blocking(move || {
        let (name, bytes) = state.export(&wanted)?;
        Ok(([disposition("attachment", &name)], bytes).into_response())
    })
    .await
}

async fn output(State(state): SharedState, Form(choice): Form<PageQuery>) -> Answer<Response> {
    blocking(move || {
        let view = state.view()?;
        let program = state.runnable(&view, &choice, true)?;
        Ok(state.output(&view, &program, &choice.scenario)?.into_response())
    })
    .await
}

async fn fixes(State(state): SharedState, Form(choice): Form<PageQuery>) -> Answer<Response> {
    blocking(move || {
        let view = state.view()?;
        // Until the mends are accepted, they are the fix.
        let policy = view.policy(view.position(&choice.id)?).on(choice.attempt.map(|number| number.wrapping_sub(1)));
        let program = state.runnable(&view, &choice, policy.decision(&DecisionSubject::Mend).is_some())?;
        Ok(html(Fixes::find(&view, &view.attempt(&choice)?.work.means, &program)?.to_string()))
    })
    .await
}

impl ServerState {
    /// Whatever a form says, this leads to one of our own pages.
    fn redirect(&self, page: &str) -> Response {
        let page = if page.bytes().all(|byte| byte.is_ascii_graphic()) { page } else { "" };
        Redirect::to(&format!("/{}/{page}", self.key)).into_response()
    }
}
