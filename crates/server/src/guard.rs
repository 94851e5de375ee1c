//! Faces are biometric data, so only this machine, with this run's token, gets an answer.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, PreEscaped, html};
use subtle::ConstantTimeEq;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         media-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// Without the token not even the style sheet is served, so the page that says so carries its own.
const REFUSAL_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";
const WRONG_HOST: &str = "This page answers only as 127.0.0.1 or localhost.";
const WRONG_TOKEN: &str = "Open the whole address that faceswarm printed. It changes with each run.";

/// What every page starts from.
pub(crate) const BASE_STYLE: &str = include_str!("base.css");

pub(crate) struct Gate {
    pub token: String,
    /// Of what lies behind it.
    pub name: &'static str,
}

pub(crate) async fn guard(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let text_of = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("");
    let wants_page = text_of(header::ACCEPT).contains("text/html");
    let offered = request.uri().path().split('/').nth(1).unwrap_or("");
    let refusal = if is_this_machine(text_of(header::HOST)) {
        bool::from(offered.as_bytes().ct_ne(gate.token.as_bytes())).then_some(WRONG_TOKEN)
    } else {
        Some(WRONG_HOST)
    };
    let mut response = match refusal {
        None => next.run(request).await,
        Some(reason) if wants_page => refusal_page(gate.name, reason),
        Some(reason) => (StatusCode::FORBIDDEN, format!("{reason}\n")).into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Stops a site whose name was pointed at this machine. Any port will do, as an SSH tunnel changes it.
fn is_this_machine(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}

fn refusal_page(name: &str, reason: &str) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { "Wrong address · faceswarm" }
            link rel="icon" href="data:,";
            style { (PreEscaped(BASE_STYLE)) }
            header { span.brand { "faceswarm" } }
            main {
                section.narrow {
                    h1 { "This address does not open " (name) }
                    p { (reason) }
                    p { "Look in the terminal where the server runs, for a line of this form:" }
                    pre { "http://127.0.0.1:PORT/TOKEN/" }
                    p.quiet { "The token keeps other people and programs on this machine away from the faces." }
                }
            }
        }
    };
    let policy = [(header::CONTENT_SECURITY_POLICY, REFUSAL_POLICY)];
    (StatusCode::FORBIDDEN, policy, Html(page.into_string())).into_response()
}
