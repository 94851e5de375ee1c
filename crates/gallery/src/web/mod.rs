//! The search page and its server. Faces are biometric data, so only this machine, with this run's
//! token, gets an answer, and no request is ever turned into a file name.

mod desk;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use subtle::ConstantTimeEq;

use self::desk::{Desk, Refusal};
use super::catalogue::Choices;
use super::store::Store;

const MAX_BODY_BYTES: usize = 64 << 10;
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
];

#[derive(Clone)]
struct Shared(Arc<Mutex<Desk>>);

impl Shared {
    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Serves until the process ends. `ready` gets the page's address. Port 0 takes a free one.
pub fn serve(
    store: Store,
    choices: Choices,
    port: u16,
    ready: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port} (leave out --port to take a free one)"))?;
    listener.set_nonblocking(true)?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| anyhow::anyhow!("the system gave no random token: {error}"))?;
    let token = format!("{:032x}", u128::from_le_bytes(secret));
    let routes = routes(Desk::new(store, choices)?, &token);
    ready(&format!("http://{}/{token}/", listener.local_addr()?))?;
    // One user asks one thing at a time, so handlers simply block this one thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })?)
}

fn routes(desk: Desk, token: &str) -> Router {
    type Open = State<Shared>;
    let at = |path: &str| format!("/{token}{path}");
    let file =
        |kind: &'static str, text: &'static str| get(async move || ([(header::CONTENT_TYPE, kind)], text));
    let home = Redirect::temporary(&at("/"));
    Router::new()
        .route(&at(""), get(home))
        .route(&at("/"), file("text/html; charset=utf-8", include_str!("page.html")))
        .route(&at("/page.css"), file("text/css; charset=utf-8", include_str!("page.css")))
        .route(&at("/page.js"), file("text/javascript; charset=utf-8", include_str!("page.js")))
        .route(&at("/gallery"), get(async |shared: Open| shared.desk().overview().map(Json)))
        .route(&at("/start"), post(async |shared: Open, Json(asked)| shared.desk().start(asked).map(Json)))
        .route(&at("/next"), post(async |shared: Open, Json(asked)| shared.desk().next(asked).map(Json)))
        .route(&at("/undo"), post(async |shared: Open, Json(asked)| shared.desk().undo(asked).map(Json)))
        .route(
            &at("/similar/{face}"),
            get(async |shared: Open, Path(face)| shared.desk().similar(face).map(Json)),
        )
        .route(
            &at("/crop/{face}"),
            get(async |shared: Open, Path(face)| {
                shared.desk().crop(face).map(|jpeg| ([(header::CONTENT_TYPE, "image/jpeg")], jpeg))
            }),
        )
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::<str>::from(token), guard))
        .with_state(Shared(Arc::new(Mutex::new(desk))))
}

async fn guard(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let offered = request.uri().path().split('/').nth(1).unwrap_or("");
    let mut response = if !host.is_some_and(is_this_machine) {
        (StatusCode::FORBIDDEN, "This page answers only as 127.0.0.1 or localhost.\n").into_response()
    } else if !bool::from(offered.as_bytes().ct_eq(token.as_bytes())) {
        (
            StatusCode::FORBIDDEN,
            "Open the whole address that `faceswarm gallery serve` printed. It changes with each run.\n",
        )
            .into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Stops a site whose name was pointed at this machine. Any port will do, as an SSH tunnel changes it.
fn is_this_machine(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Gone(_) => StatusCode::NOT_FOUND,
            Self::Failed(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, format!("{self:#}")).into_response()
    }
}
