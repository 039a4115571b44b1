//! The page's addresses. All of them lie directly under the key, so every link is relative.

use std::sync::Arc;

use axum::extract::{Form, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};
use serde::Deserialize;

use super::filter::{Filter, neighbours};
use super::runs::Fixes;
use super::view::View;
use super::{Answer, Desk, Refusal, decide, export, guard, pages};
use crate::course::words::{capitalised, sentence};
use crate::render::html::STYLE;
use crate::render::printable;

const SOURCE_STYLE: &str = include_str!("../output/templates/source.css");
const OWN_STYLE: &str = include_str!("templates/review.css");
const SCRIPT: &str = include_str!("templates/review.js");

type Shared = State<Arc<Desk>>;

/// What an address says besides its filter.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    pub id: String,
    /// These three count from 1.
    pub attempt: Option<usize>,
    pub page: Option<usize>,
    pub pair: usize,
    pub scenario: String,
}

pub fn router(desk: Arc<Desk>) -> Router {
    let page = |show: fn(&Desk, &View, &Filter, &Choice) -> Answer<String>| {
        get(move |State(desk): Shared, Query(filter): Query<Filter>, Query(choice): Query<Choice>| {
            blocking(move || show(&desk, &*desk.view()?, &filter, &choice).map(html))
        })
    };
    let asset = |kind: &'static str, text: String| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
    Router::new()
        .route("/{key}", get(|State(desk): Shared| async move { desk.redirect("") }))
        .route("/{key}/", page(pages::list))
        .route("/{key}/student", page(pages::student))
        .route("/{key}/findings", page(pages::findings))
        .route("/{key}/copies", page(pages::copies))
        .route("/{key}/decisions", page(pages::decisions))
        .route("/{key}/gradebook", page(pages::gradebook))
        .route("/{key}/report", get(report))
        .route("/{key}/download", get(download))
        .route("/{key}/decide", post(decide))
        .route("/{key}/undo", post(undo))
        .route("/{key}/output", post(output))
        .route("/{key}/fixes", post(fixes))
        .route("/{key}/review.css", asset("text/css; charset=utf-8", [STYLE, SOURCE_STYLE, OWN_STYLE].concat()))
        .route("/{key}/review.js", asset("text/javascript; charset=utf-8", SCRIPT.to_owned()))
        .fallback(|| async { Refusal::missing("page") })
        .layer(middleware::from_fn_with_state(desk.clone(), guard::guard))
        .with_state(desk)
}

/// Escaping leaves control characters and bidi marks alone, wherever they came from.
fn html(page: String) -> Response {
    Html(printable(&page.replace("\r\n", "\n"))).into_response()
}

async fn blocking(work: impl FnOnce() -> Answer<Response> + Send + 'static) -> Answer<Response> {
    let bug = |_| Err(Refusal(StatusCode::INTERNAL_SERVER_ERROR, "a bug in racecheck; the terminal has more".into()));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(bug)
}

async fn decide(State(desk): Shared, Query(filter): Query<Filter>, Form(form): Form<decide::Form>) -> Answer<Response> {
    blocking(move || {
        desk.decide(&form, &filter)?;
        let view = desk.view()?;
        let settled = view.position(&form.student).ok().filter(|at| form.advance && !view.grades[*at].needs_review());
        Ok(desk.redirect(&match settled.map(|student| neighbours(&view, &filter.students(&view), student)) {
            Some([_, Some(next)]) => filter.link(&view.grades[next]),
            Some(_) => format!("?{}", filter.query()),
            None => form.back,
        }))
    })
    .await
}

async fn undo(State(desk): Shared, Form(undo): Form<decide::Undo>) -> Answer<Response> {
    blocking(move || desk.undo(&undo).map(|()| desk.redirect(&undo.back))).await
}

/// The student's own page, which brings a stricter policy with it.
async fn report(State(desk): Shared, Query(choice): Query<Choice>) -> Answer<Response> {
    blocking(move || {
        let view = desk.view()?;
        let student = view.position(&choice.id)?;
        let handout = desk.handout(&view, student)?.ok_or_else(|| Refusal::missing("report"))?;
        let policy = [(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")];
        Ok((policy, Html(handout.html(&view.grades[student].label))).into_response())
    })
    .await
}

async fn download(State(desk): Shared, Query(wanted): Query<export::Wanted>) -> Answer<Response> {
    blocking(move || {
        let (name, bytes) = desk.export(&wanted)?;
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !".-".contains(letter), "_");
        Ok(([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], bytes).into_response())
    })
    .await
}

async fn output(State(desk): Shared, Form(choice): Form<Choice>) -> Answer<Response> {
    blocking(move || {
        let view = desk.view()?;
        let program = desk.runnable(&view, &choice.id, choice.attempt.unwrap_or(0))?;
        Ok(desk.output(&view, &program, &choice.scenario)?.into_response())
    })
    .await
}

async fn fixes(State(desk): Shared, Form(choice): Form<Choice>) -> Answer<Response> {
    blocking(move || {
        let view = desk.view()?;
        let program = desk.runnable(&view, &choice.id, choice.attempt.unwrap_or(0))?;
        Ok(html(Fixes::find(&view, &program)?.to_string()))
    })
    .await
}

impl Desk {
    /// Whatever a form says, this leads to one of our own pages.
    fn redirect(&self, page: &str) -> Response {
        let page = if page.bytes().all(|byte| byte.is_ascii_graphic()) { page } else { "" };
        Redirect::to(&format!("/{}/{page}", self.key)).into_response()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, printable(&sentence(&capitalised(&self.1)))).into_response()
    }
}
