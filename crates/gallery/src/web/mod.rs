//! The gallery's page and its server. No request is ever turned into a file name.

mod api;
mod error;
mod found;
mod kept;
mod media;
mod people;
mod rounds;
mod upload;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use axum::extract::{Path, Request, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use faceswarm_server::Server;

use self::api::{Api, Shared};
use self::error::ApiError;
use super::detection::DetectorConfig;
use super::index::IndexOptions;
use super::store::Store;

const FILES: [(&str, &str); 12] = [
    ("", include_str!("page/page.html")),
    ("page.css", include_str!("page/page.css")),
    ("page.js", include_str!("page/page.js")),
    ("shell.js", include_str!("page/shell.js")),
    ("address.js", include_str!("page/address.js")),
    ("people.js", include_str!("page/people.js")),
    ("person.js", include_str!("page/person.js")),
    ("review.js", include_str!("page/review.js")),
    ("viewer.js", include_str!("page/viewer.js")),
    ("setup.js", include_str!("page/setup.js")),
    ("rounds.js", include_str!("page/rounds.js")),
    ("found.js", include_str!("page/found.js")),
];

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
    server.serve(search_routes().merge(people::routes()).merge(media::routes()).with_state(shared), &FILES)
}

fn search_routes() -> Router<Shared> {
    type Open = State<Shared>;
    let search = get(async |open: Open, Path(number)| {
        open.ask(|api| api.searches.visit(number).map(|it| Json(it.view())))
    })
    .delete(async |open: Open, Path(number)| {
        open.ask(|api| {
            api.searches.remove(number);
            anyhow::Ok(Json(()))
        })
    });
    let photo = get(async |open: Open, Path(number)| {
        open.ask(|api| Ok::<_, ApiError>(Json(api.photos.visit(number)?.view(&api.store)?)))
    })
    .delete(async |open: Open, Path(number)| {
        open.ask(|api| {
            api.photos.remove(number);
            anyhow::Ok(Json(()))
        })
    });
    let find = async |open: Open, request: Request| {
        let name = request.uri().query().unwrap_or_default().to_owned();
        let photo = upload::receive(request).await.ok_or(ApiError::PhotoTooLarge)?;
        open.ask(|api| api.find(photo, name)).map(Json)
    };
    Router::new()
        .route("/gallery", get(async |open: Open| open.ask(Api::overview).map(Json)))
        .route("/start", post(async |open: Open, Json(asked)| open.ask(|api| api.start(asked)).map(Json)))
        .route("/search/{number}", search)
        .route(
            "/next",
            post(async |open: Open, Json(asked)| open.ask(|api| api.searches.next(&asked)).map(Json)),
        )
        .route(
            "/undo",
            post(async |open: Open, Json(asked)| open.ask(|api| api.searches.undo(&asked)).map(Json)),
        )
        .route(
            "/similar/{face}",
            get(async |open: Open, Path(face)| open.ask(|api| found::in_gallery(&api.store, face)).map(Json)),
        )
        .route("/find", post(find))
        .route("/photo/{number}", photo)
}
