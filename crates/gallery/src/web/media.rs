//! The routes that show a face: its crop, its whole picture and its video. Each takes a face's number, never a name.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use faceswarm_ffmpeg::excerpt;
use faceswarm_pictures::picture::Pages;
use faceswarm_pictures::pixels::Size;
use image::codecs::jpeg::JpegEncoder;
use tower_http::services::ServeFile;

use super::api::Shared;
use super::error::{ApiError, NO_FACE};
use crate::place::{Digest, PictureKey};
use crate::store::Store;

/// The longer side, in pixels.
const THUMBNAIL: u32 = 560;
const WHOLE: u32 = 2560;
const CLIP: u32 = 960;
const CLIP_SECONDS: u32 = 20;
const JPEG_QUALITY: u8 = 85;

/// Where a face is, in a file that is still the one that was added.
struct Moment {
    file: PathBuf,
    time: Option<f64>,
    page: Option<Digest>,
}

impl Moment {
    fn of(store: &Store, face: i64) -> Result<Self, ApiError> {
        let (seen, file) = (store.face_source(face)?.ok_or(NO_FACE)?, store.file_of(face)?.ok_or(NO_FACE)?);
        let gone =
            ApiError::Gone("Its file has moved or changed since it was added, or it came from a live run.");
        let file = file.path_if_unchanged().ok().filter(|file| file.is_file()).ok_or(gone)?;
        Ok(Self { file, time: seen.time, page: store.square(face)?.picture.map(|(digest, _)| digest) })
    }

    /// Upright and as a JPEG, whatever the file's format.
    fn picture(&self, side: u32) -> Result<Vec<u8>> {
        if let Some(time) = self.time {
            return excerpt::still(&self.file, time, side);
        }
        let mut pages = Pages::open(&self.file)?;
        let wanted = self.page.filter(|_| pages.len() > 1);
        let page = pages.find(|page| {
            wanted
                .zip(page.as_ref().ok())
                .is_none_or(|(wanted, page)| PictureKey::of(page.gray()).digest() == wanted)
        });
        let (mut page, mut jpeg) = (page.context("that page is no longer in it")??, Vec::new());
        let longer = page.width().max(page.height());
        let shrunk = |length: usize| (length * longer.min(side as usize) / longer).max(1) as _;
        page.resize(Size { width: shrunk(page.width()), height: shrunk(page.height()) });
        page.into_rgb().write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY))?;
        Ok(jpeg)
    }

    fn clip(&self) -> Result<Vec<u8>> {
        ensure!(self.time.is_some(), "it is a photo");
        excerpt::clip(&self.file, self.time.unwrap_or_default(), CLIP_SECONDS, CLIP)
    }
}

/// On a thread of its own, so that the page goes on working while pictures are decoded.
async fn made(
    shared: State<Shared>,
    face: i64,
    kind: &'static str,
    make: impl FnOnce(&Moment) -> Result<Vec<u8>> + Send + 'static,
) -> Result<Response, ApiError> {
    let moment = shared.ask(|api| Moment::of(&api.store, face))?;
    let bytes = tokio::task::spawn_blocking(move || make(&moment)).await.map_err(anyhow::Error::from)?;
    Ok(([(header::CONTENT_TYPE, kind)], bytes.context("It cannot be shown")?).into_response())
}

/// The file as it is, in the ranges that a player asks for.
async fn video(shared: State<Shared>, Path(face): Path<i64>, request: Request) -> Result<Response, ApiError> {
    let Moment { file, time, .. } = shared.ask(|api| Moment::of(&api.store, face))?;
    time.ok_or(ApiError::Gone("That face is in a photo."))?;
    let mut response =
        ServeFile::new(file).try_call(request).await.map_err(anyhow::Error::from)?.into_response();
    // A player tells the container by itself. A type that went by the file's name could be that of a page.
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("video/mp4"));
    Ok(response)
}

pub(super) fn routes() -> Router<Shared> {
    let picture =
        |side| get(move |open, Path(face)| made(open, face, "image/jpeg", move |it| it.picture(side)));
    let crop = async |shared: State<Shared>, Path(face)| {
        let jpeg = shared.ask(|api| api.store.crop(face))?.ok_or(NO_FACE)?;
        Ok::<_, ApiError>(([(header::CONTENT_TYPE, "image/jpeg")], jpeg))
    };
    Router::new()
        .route("/crop/{face}", get(crop))
        .route("/thumbnail/{face}", picture(THUMBNAIL))
        .route("/picture/{face}", picture(WHOLE))
        .route("/video/{face}", get(video))
        .route("/clip/{face}", get(|open, Path(face)| made(open, face, "video/mp4", Moment::clip)))
}
