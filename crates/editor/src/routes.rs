//! What the page may ask.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use faceswarm_redact::{Entry, Session};

use crate::jobs::Jobs;

pub(crate) struct Shared {
    pub session: Arc<Session>,
    pub jobs: Jobs,
    pub describe: fn(&anyhow::Error) -> String,
}

type Open = State<Arc<Shared>>;

pub(crate) fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/overview", get(|open| answer(open, |it| Ok(Json(it.session.overview())))))
        .route(
            "/times/{input}",
            get(|open, Path(input)| answer(open, move |it| it.session.times(input).map(Json))),
        )
        .route(
            "/original/{input}/{frame}",
            get(|open, Path((input, frame))| {
                answer(open, move |it| it.session.original(input, frame).map(jpeg))
            }),
        )
        .route(
            "/result/{input}/{frame}",
            get(|open, Path((input, frame))| {
                answer(open, move |it| it.session.result(input, frame).map(jpeg))
            }),
        )
        .route(
            "/frame/{input}/{frame}",
            get(|open, Path((input, frame))| {
                answer(open, move |it| it.session.frame(input, frame).map(Json))
            }),
        )
        .route(
            "/portrait/{track}",
            get(|open, Path(track)| answer(open, move |it| it.session.portrait(track).map(jpeg))),
        )
        .route(
            "/alike/{track}",
            get(|open, Path(track)| answer(open, move |it| it.session.alike(track).map(Json))),
        )
        .route("/entry", post(|open, Json(entry)| answer(open, |it| add(it, entry).map(Json))))
        .route(
            "/job",
            get(async |open: Open| Json(open.jobs.status()))
                .post(|open, Json(job)| answer(open, |it| it.jobs.start(job).map(Json))),
        )
        .route("/enough", post(async |open: Open| Json(open.jobs.is_enough.swap(true, Relaxed))))
        .with_state(shared)
}

fn add(Shared { session, jobs, .. }: &Shared, entry: Entry) -> Result<()> {
    let _idle =
        if matches!(entry, Entry::Look { .. } | Entry::Check { .. }) { None } else { Some(jobs.idle()?) };
    session.add(entry)
}

/// On a thread of its own, so that the frames of a video are painted side by side.
async fn answer<T: IntoResponse>(
    State(shared): Open,
    work: impl FnOnce(&Shared) -> Result<T> + Send + 'static,
) -> Response {
    let respond = move || {
        work(&shared).map_err(|error| (StatusCode::CONFLICT, (shared.describe)(&error))).into_response()
    };
    tokio::task::spawn_blocking(respond)
        .await
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn jpeg(bytes: Vec<u8>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "image/jpeg")], bytes)
}
