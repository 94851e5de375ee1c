//! The search page and its server. No request is ever turned into a file name.

mod api;
mod guard;
mod person;
mod upload;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};

use self::api::{Api, ApiError};
use self::guard::guard;
use super::detection::DetectorConfig;
use super::index::IndexOptions;
use super::store::Store;
use crate::error::Error;

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// For JSON. A photo has a limit of its own.
const MAX_BODY_BYTES: usize = 64 << 10;

#[derive(Clone)]
struct Shared {
    api: Arc<Mutex<Api>>,
    describe: fn(&anyhow::Error) -> String,
}

impl Shared {
    fn ask<T>(&self, question: impl FnOnce(&mut Api) -> Result<T, ApiError>) -> Result<T, ApiError> {
        question(&mut self.api.lock().unwrap_or_else(PoisonError::into_inner)).map_err(|error| match error {
            ApiError::Failed(cause) => ApiError::Failed(anyhow::Error::msg((self.describe)(&cause))),
            other => other,
        })
    }
}

/// Serves until the process ends. `ready` gets the page's address. Port 0 takes a free one.
/// `describe` puts a failure into words for the page.
pub fn serve(
    store: Store,
    options: IndexOptions,
    detection: DetectorConfig,
    port: u16,
    describe: fn(&anyhow::Error) -> String,
    ready: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|source| Error::CannotListen { port, source })?;
    listener.set_nonblocking(true)?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| anyhow::anyhow!("the system gave no random token: {error}"))?;
    let token = format!("{:032x}", u128::from_le_bytes(secret));
    let routes =
        routes(Shared { api: Arc::new(Mutex::new(Api::new(store, options, detection)?)), describe }, &token);
    ready(&format!("http://{}/{token}/", listener.local_addr()?))?;
    // One user asks one thing at a time, so handlers simply block this one thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })?)
}

fn routes(shared: Shared, token: &str) -> Router {
    type Open = State<Shared>;
    let at = |path: &str| format!("/{token}{path}");
    let file =
        |kind: &'static str, text: &'static str| get(async move || ([(header::CONTENT_TYPE, kind)], text));
    let home = Redirect::temporary(&at("/"));
    Router::new()
        .route(&at(""), get(home))
        .route(&at("/"), file("text/html; charset=utf-8", include_str!("page.html")))
        .route(&at("/page.css"), file("text/css; charset=utf-8", include_str!("page.css")))
        .route(&at("/page.js"), file(SCRIPT, include_str!("page.js")))
        .route(&at("/shell.js"), file(SCRIPT, include_str!("shell.js")))
        .route(&at("/found.js"), file(SCRIPT, include_str!("found.js")))
        .route(&at("/gallery"), get(async |shared: Open| shared.ask(|api| api.overview()).map(Json)))
        .route(
            &at("/start"),
            post(async |shared: Open, Json(asked)| shared.ask(|api| api.start(asked)).map(Json)),
        )
        .route(
            &at("/search/{search}"),
            get(async |shared: Open, Path(search)| shared.ask(|api| api.round(search)).map(Json)),
        )
        .route(
            &at("/next"),
            post(async |shared: Open, Json(asked)| shared.ask(|api| api.next(asked)).map(Json)),
        )
        .route(
            &at("/undo"),
            post(async |shared: Open, Json(asked)| shared.ask(|api| api.undo(asked)).map(Json)),
        )
        .route(
            &at("/similar/{face}"),
            get(async |shared: Open, Path(face)| shared.ask(|api| api.similar(face)).map(Json)),
        )
        .route(
            &at("/find"),
            post(async |shared: Open, request: Request| {
                let photo = upload::receive(request).await.ok_or(ApiError::PhotoTooLarge)?;
                shared.ask(|api| api.find(photo)).map(Json)
            }),
        )
        .route(
            &at("/crop/{face}"),
            get(async |shared: Open, Path(face)| {
                shared.ask(|api| api.crop(face)).map(|jpeg| ([(header::CONTENT_TYPE, "image/jpeg")], jpeg))
            }),
        )
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::<str>::from(token), guard))
        .with_state(shared)
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Gone(_) => StatusCode::NOT_FOUND,
            Self::PhotoTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::BadPhoto(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Failed(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, format!("{self:#}")).into_response()
    }
}
