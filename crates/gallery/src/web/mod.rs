//! The search page and its server. No request is ever turned into a file name.

mod api;
mod person;
mod upload;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use faceswarm_server::Server;

use self::api::{Api, ApiError};
use super::detection::DetectorConfig;
use super::index::IndexOptions;
use super::store::Store;

const FILES: [(&str, &str); 5] = [
    ("", include_str!("page.html")),
    ("page.css", include_str!("page.css")),
    ("page.js", include_str!("page.js")),
    ("shell.js", include_str!("shell.js")),
    ("found.js", include_str!("found.js")),
];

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
    let server = Server::bind(port, "the gallery")?;
    let shared = Shared { api: Arc::new(Mutex::new(Api::new(store, options, detection)?)), describe };
    ready(&server.address)?;
    // One user asks one thing at a time, so handlers simply block.
    server.serve(routes(shared), &FILES)
}

fn routes(shared: Shared) -> Router {
    type Open = State<Shared>;
    Router::new()
        .route("/gallery", get(async |shared: Open| shared.ask(|api| api.overview()).map(Json)))
        .route("/start", post(async |shared: Open, Json(asked)| shared.ask(|api| api.start(asked)).map(Json)))
        .route(
            "/search/{search}",
            get(async |shared: Open, Path(search)| shared.ask(|api| api.round(search)).map(Json)),
        )
        .route("/next", post(async |shared: Open, Json(asked)| shared.ask(|api| api.next(asked)).map(Json)))
        .route("/undo", post(async |shared: Open, Json(asked)| shared.ask(|api| api.undo(asked)).map(Json)))
        .route(
            "/similar/{face}",
            get(async |shared: Open, Path(face)| shared.ask(|api| api.similar(face)).map(Json)),
        )
        .route(
            "/find",
            post(async |shared: Open, request: Request| {
                let photo = upload::receive(request).await.ok_or(ApiError::PhotoTooLarge)?;
                shared.ask(|api| api.find(photo)).map(Json)
            }),
        )
        .route(
            "/crop/{face}",
            get(async |shared: Open, Path(face)| {
                shared.ask(|api| api.crop(face)).map(|jpeg| ([(header::CONTENT_TYPE, "image/jpeg")], jpeg))
            }),
        )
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
