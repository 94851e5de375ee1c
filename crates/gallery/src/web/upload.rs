//! A photo that the page sends. It is searched in memory, and kept nowhere.

use anyhow::{Context, Result};
use axum::body::{self, HttpBody};
use axum::extract::Request;
use faceswarm_pictures::picture::Pages;
use faceswarm_pictures::pixels::Picture;

pub(super) const MAX_PHOTO_BYTES: usize = 32_000_000;

/// `None` past the limit, which a request that states its length is told before any of it is read.
pub(super) async fn receive(request: Request) -> Option<Vec<u8>> {
    let body = request.into_body();
    if body.size_hint().lower() > MAX_PHOTO_BYTES as u64 {
        return None;
    }
    body::to_bytes(body, MAX_PHOTO_BYTES).await.ok().map(Vec::from)
}

/// Upright, as a viewer shows it.
pub(super) fn decode(bytes: Vec<u8>) -> Result<Picture> {
    let first = |mut pages: Pages| pages.next().context("it has no picture")?;
    Pages::from_bytes(bytes, "it").and_then(first).context("That file cannot be read as a photo")
}
