//! Keeps other sites, and other users of this machine, from the grades.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::state::{ServerState, locked};
use crate::course::words::digest;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const NO_KEY: &str = "Open the whole address that racecheck printed: it holds the key.\n\n\
    The address that a browser is started with works only once. If yours has just started and shows this, another \
    user of this machine may have taken it: stop racecheck with Ctrl-C, and start it again with --no-open.\n";
const HEADERS: [(header::HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // With no referrer at all, a browser would call a form's origin "null".
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub async fn guard(State(state): State<Arc<ServerState>>, request: Request, next: Next) -> Response {
    let mut response = match objection(&state, &request) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None if holds(&request, &state.key) => next.run(request).await,
        None if locked(&state.ticket).take_if(|ticket| holds(&request, ticket)).is_some() => {
            Redirect::to(&format!("/{}/", state.key)).into_response()
        }
        None => (StatusCode::FORBIDDEN, NO_KEY).into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn objection(state: &ServerState, request: &Request) -> Option<&'static str> {
    let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
    // A browser leaves out the default port.
    let port = if state.port == 80 { String::new() } else { format!(":{}", state.port) };
    let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}{port}"));
    let Some(host) = hosts.iter().find(|host| header(header::HOST) == Some(host.as_bytes())) else {
        return Some("This page answers only at the address that racecheck printed.\n");
    };
    if header(header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}").as_bytes()) {
        return Some("This page takes no requests from other sites.\n");
    }
    None
}

fn holds(request: &Request, secret: &str) -> bool {
    // Comparing hashes takes no longer for a nearly right key.
    digest([request.uri().path().split('/').nth(1).unwrap_or_default()]) == digest([secret])
}
